//! The git repository of a vault, and which of its files are the vault's own.

use crate::withdrawal;
use std::time::Instant;

use rutter_context::{Cause, Context, Error};
use rutter_core::finding::Code;
use rutter_core::note::Note;
use rutter_core::text::fold;
use rutter_core::{path, secrets};
use rutter_index::read_note;
use rutter_records::manifest;
use rutter_vault::git::Worktree;
use rutter_vault::settings::Role;
use rutter_vault::{Vault, settings};

const ROOT_FILES: [&str; 4] =
    [settings::FILE_NAME, ".gitignore", ".gitattributes", ".rutterignore"];

/// Whether the path is that of a file which a vault shares.
pub(crate) fn is_own(vault: &Vault, file: &str) -> bool {
    // Git lists a repository inside the vault as a folder, and would commit none of its files.
    let is_repository = file.ends_with('/');
    !is_repository
        && !vault.is_private(file)
        && (is_settings(file)
            || manifest::is_generated_path(vault, file)
            || is_content(vault, file)
            || path::parent(file) == withdrawal::folder(vault))
}

pub(crate) fn is_settings(file: &str) -> bool {
    ROOT_FILES.contains(&path::conflict_original(file).as_deref().unwrap_or(file))
}

fn is_content(vault: &Vault, file: &str) -> bool {
    let name = path::file_name(file);
    let role_folder = vault.role_of(file).map_or("", |role| vault.folder(role));

    let is_hidden = file.split('/').any(|part| part.starts_with('.') && !part.starts_with(".git"));
    let is_in_hidden_role = role_folder.starts_with('.') && !name.starts_with('.');
    (!role_folder.is_empty() || path::is_markdown(file) || path::is_attachment(name))
        && (!is_hidden || is_in_hidden_role)
        && !file.starts_with(".git")
}

/// Whether a sync would commit the file as it is now, as far as the file itself tells.
pub fn would_sync(vault: &Vault, file: &str) -> bool {
    let text =
        || vault.locate(file).ok().filter(|at| !at.is_symlink()).and_then(|at| read_note(&at).ok());
    is_own(vault, file) && objection(vault, file, &text().unwrap_or_default()).is_none()
}

pub(crate) const MARKED: &str = "it is marked as private";

/// Why a file with this text must not leave the device.
pub(crate) fn objection(vault: &Vault, file: &str, text: &str) -> Option<&'static str> {
    let is_named_so = |folder: &str| fold(folder) == fold(vault.folder(Role::Private));
    let role_folder = vault.role_of(file).map_or("", |role| vault.folder(role));
    let below_role = file.strip_prefix(role_folder).unwrap_or(file).trim_start_matches('/');
    let is_in_lookalike = vault.settings().is_some()
        && below_role.split_once('/').is_some_and(|(folder, _)| is_named_so(folder));
    let finding = Code::SECRET.at(file, 1, String::new(), String::new());
    if is_in_lookalike {
        Some("its folder is named like the private one")
    } else if path::is_note(file) && Note::parse(file, text).is_marked_private {
        Some(MARKED)
    } else if has_private_span(text) {
        Some("it holds a <private> span")
    } else if !rutter_gate::is_ignored(vault, &finding)
        && secrets::unmistakable(text).next().is_some()
    {
        Some("it holds a key, token or password")
    } else {
        None
    }
}

/// In a code span, the tag is only being talked about.
fn has_private_span(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let mut tags = text.match_indices("<private>").filter_map(|(at, _)| text.split_at_checked(at));
    tags.any(|(before, after)| {
        let ticks = before.rsplit('\n').next().unwrap_or_default().matches('`').count();
        ticks % 2 == 0 && after.contains("</private>")
    })
}

/// A repository of dotfiles often ignores everything, and a sync would then succeed with nothing.
pub fn refuse_if_ignored(vault: &Vault, git: &Worktree) -> Result<(), Error> {
    if !git.is_shared() || !git.ignores(settings::FILE_NAME) || !git.tracked(".")?.is_empty() {
        return Ok(());
    }
    Err(Cause::SyncRefused
        .error(format!("the repository around {} ignores it, so none of its files would sync", vault.root().display()))
        .hint("run `git init` in the vault to give it a repository of its own, or change the ignore rules"))
}

pub fn worktree(cx: &Context<'_>, vault: &Vault, deadline: Instant) -> Result<Worktree, Error> {
    Worktree::around(vault.root(), &cx.machine(), deadline)?.ok_or_else(|| {
        Cause::Git
            .error(format!("{} is in no git repository", vault.root().display()))
            .hint("run `git init` there, and `git remote add origin URL`")
    })
}
