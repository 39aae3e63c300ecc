//! The git repository of a vault, and which of its files are the vault's own.

use std::time::Instant;

use rutter_context::{Cause, Context, Error, kinds};
use rutter_core::note::Note;
use rutter_core::path;
use rutter_index::read_note;
use rutter_records::manifest;
use rutter_vault::git::Worktree;
use rutter_vault::{Vault, settings};

const ATTACHMENTS: [&str; 16] = [
    "png",
    "jpg",
    "jpeg",
    "gif",
    "webp",
    "avif",
    "svg",
    "pdf",
    "mp3",
    "m4a",
    "wav",
    "mp4",
    "webm",
    "canvas",
    "base",
    "excalidraw",
];
const ROOT_FILES: [&str; 4] =
    [settings::FILE_NAME, ".gitignore", ".gitattributes", ".rutterignore"];

pub fn is_own(vault: &Vault, file: &str) -> bool {
    // Git lists a repository inside the vault as a folder, and would commit none of its files.
    let is_repository = file.ends_with('/');
    !is_repository
        && !vault.is_private(file)
        && (is_settings(file)
            || manifest::is_generated_path(vault, file)
            || is_content(vault, file))
        && !asks_for_privacy(vault, file)
}

fn is_settings(file: &str) -> bool {
    ROOT_FILES.contains(&path::conflict_original(file).as_deref().unwrap_or(file))
}

fn is_content(vault: &Vault, file: &str) -> bool {
    let name = path::file_name(file);
    let role_folder = vault.role_of(file).map_or("", |role| vault.folder(role));
    let is_attachment = name
        .rsplit_once('.')
        .is_some_and(|(_, kind)| ATTACHMENTS.contains(&kind.to_lowercase().as_str()));
    let is_hidden = file.split('/').any(|part| part.starts_with('.') && !part.starts_with(".git"));
    let is_in_hidden_role = role_folder.starts_with('.') && !name.starts_with('.');
    (!role_folder.is_empty() || path::is_markdown(file) || is_attachment)
        && (!is_hidden || is_in_hidden_role)
        && !file.starts_with(".git")
}

fn asks_for_privacy(vault: &Vault, file: &str) -> bool {
    let location = vault.locate(file).ok().filter(|_| path::is_markdown(file));
    let Some(text) = location.and_then(|location| read_note(&location).ok()) else { return false };
    // Few notes have the field, and parsing every one would slow `privacy` down.
    text.to_ascii_lowercase().contains("visibility")
        && kinds::asks_for_privacy(&Note::parse(file, &text).folded_fields())
}

pub fn worktree(cx: &Context<'_>, vault: &Vault, deadline: Instant) -> Result<Worktree, Error> {
    Worktree::around(vault.root(), &cx.machine(), deadline)?.ok_or_else(|| {
        Cause::Git
            .error(format!("{} is in no git repository", vault.root().display()))
            .hint("run `git init` there, and `git remote add origin URL`")
    })
}
