//! The hosts' own memory files, as things to offer for promotion. They are only read.

use std::path::Path;

use rutter_context::{Context, Error, Projects, state};
use rutter_core::frontmatter::Frontmatter;
use rutter_core::text::{printable, slug, truncate};
use rutter_core::{hash, path, prompt, remarks, secrets};
use rutter_hosts::Host;
use rutter_index::read_note;
use rutter_sessions::Archive;
use rutter_vault::{Vault, disk};

use super::find::{Find, FindKind};
use super::finds::{FindList, Stored};

const LONGEST_CHARS: usize = 2_000;

pub(super) fn finds(cx: &Context<'_>, vault: &Vault) -> Result<Vec<FindList>, Error> {
    #[expect(
        clippy::disallowed_methods,
        reason = "a hidden session must still tell whose a folder is; `run` then drops it"
    )]
    let archive = Archive::of(&cx.for_all_projects())?;
    let projects = Projects::load(vault);
    let user = cx.environment.folders()?;
    let (summaries, mut lists) = (archive.summaries(), Vec::new());
    let projects_folders = Host::ALL.into_iter().filter_map(|host| host.memories_folder(&user));
    let folders =
        projects_folders.flat_map(|folder| disk::list(&folder)).map(|it| (it.join("memory"), it));
    // The user may have given Claude Code one folder for the memory of all projects.
    let settings =
        read_note(&Host::Claude.user_folder(&user).join("settings.json")).unwrap_or_default();
    let settings: serde_json::Value = serde_json::from_str(&settings).unwrap_or_default();
    let moved =
        settings["autoMemoryDirectory"].as_str().map(|folder| cx.environment.absolute(folder));
    for (memory, folder) in folders.chain(moved.map(|folder| (folder.clone(), folder))) {
        let items: Vec<String> =
            disk::list(&memory).iter().flat_map(|file| items_in(file)).collect();
        // Claude Code names the folder after the repository's root, and Gemini CLI writes that in a file.
        let named = read_note(&folder.join(".project_root"))
            .unwrap_or_else(|_| folder.file_name().unwrap_or_default().to_string_lossy().into());
        let session = summaries.iter().find(|summary| {
            let place = summary.origin.folder.as_ref().map(std::path::Path::new);
            let root = place.and_then(|place| cx.checkout_around(place));
            place
                .into_iter()
                .chain(root)
                .any(|place| slug(&place.to_string_lossy()) == slug(&named))
        });
        let known = session.map(|summary| FindList::of(&archive, &projects, summary));
        let file = cx
            .state_folder(vault)?
            .join("memories")
            .join(hash::short(folder.as_os_str().as_encoded_bytes(), 16));
        let mut stored: Stored = state::load(&file)?.unwrap_or_default();
        stored.finds.retain(|find| find.settled);
        for words in items {
            let is_rule = remarks::worth_keeping("", &words).is_some_and(|remark| {
                matches!(remark.kind.into(), FindKind::Correction | FindKind::Preference)
            });
            if stored.finds.iter().all(|find| find.words != words) {
                let kind = if is_rule { FindKind::Preference } else { FindKind::Lesson };
                stored.finds.push(Find::new(kind, words));
            }
        }
        // A project that cannot be identified may be a private one.
        let private =
            known.as_ref().map_or(!vault.private_remotes().is_empty(), |known| known.private);
        lists.push(FindList {
            file,
            session: None,
            project: known.and_then(|known| known.project),
            private,
            stored,
        });
    }
    Ok(lists)
}

/// A topic's file is one memory. The main file is a list, whose links only name those files.
fn items_in(file: &Path) -> Vec<String> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let text = read_note(file).ok().filter(|_| path::is_markdown(&name)).unwrap_or_default();
    let body = text.get(Frontmatter::parse(&text).body_start..).unwrap_or_default();
    let items: Vec<&str> = match name == "MEMORY.md" {
        true => body
            .lines()
            .filter(|line| !line.starts_with('#') && !line.contains(".md)"))
            .map(|line| line.trim_start_matches(['-', '*', ' ']))
            .collect(),
        false => vec![body],
    };
    let clean = |item: &str| {
        truncate(&printable(secrets::redact(&prompt::strip(item)).trim()), LONGEST_CHARS)
            .into_owned()
    };
    items.into_iter().map(clean).filter(|item| remarks::topic(item).len() > 1).collect()
}
