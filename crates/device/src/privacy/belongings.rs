//! Finds the files outside `private/` that belong to private projects: those that say so, and the
//! records that only name such a file.

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use rayon::prelude::*;
use rutter_context::view::places;
use rutter_context::{Context, Error, TIMEOUT, View};
use rutter_core::decode::decode;
use rutter_core::path;
use rutter_core::reference::{Reference, Root};
use rutter_evidence::judge::excerpt;
use rutter_gate::{Proposal, ledger};
use rutter_vault::git::Worktree;
use rutter_vault::settings::Role;
use rutter_vault::write::Receipt;
use serde_json::Value;

use super::projects::PrivateProjects;

/// By path, the title of its project.
pub(crate) type Belongings = BTreeMap<String, String>;

/// What has been read of files that git has deleted is kept to this size each.
const LONGEST_DELETED: usize = 1 << 20;

/// The files that say whose they are, or lie in a project's folders.
pub(crate) fn declared(view: &View, private: &PrivateProjects) -> Belongings {
    if private.is_empty() {
        return Belongings::new();
    }
    let vault = &view.vault;
    let receipts = places::records(vault, "receipts", false);
    let files =
        view.paths().filter(|file| !vault.is_private(file) && !path::is_within(file, &receipts));
    let owned = |file: &str| {
        let is_read = path::is_note(file) || path::is_rows(file) || file.ends_with(".json");
        let text = is_read.then(|| view.text(file)).flatten().unwrap_or_default();
        let title =
            private.owning(file, &text).filter(|_| !vault.root().join(file).is_symlink())?;
        Some((file.to_owned(), title))
    };
    files.collect::<Vec<_>>().into_par_iter().filter_map(owned).collect()
}

/// Adds what goes with the `found` files.
pub(super) fn complete(
    cx: &Context<'_>,
    view: &View,
    private: &PrivateProjects,
    found: &mut Belongings,
) -> Result<(), Error> {
    add_sources(view, found);
    add_attachments(view, found);
    add_excerpts(view, found);
    add_history(cx, view, private, found)
}

fn record(view: &View, file: &str) -> Value {
    view.text(file).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

/// The copies of sources, what was made of them, and the reviews of pages.
fn add_sources(view: &View, found: &mut Belongings) {
    let (vault, registry) = (&view.vault, places::records(&view.vault, "sources", false));
    for (file, title) in
        found.clone().into_iter().filter(|(file, _)| path::parent(file) == registry)
    {
        let source = record(view, &file);
        let texts = ["path", "original"].into_iter().filter_map(|field| source[field].as_str());
        let copies = texts.filter(|text| {
            vault.is_in(Role::Sources, text) && !vault.is_private(text) && view.exists(text)
        });
        let results = view.files_in(file.trim_end_matches(".json"));
        found.extend(copies.map(Into::into).chain(results).map(|file| (file, title.clone())));
    }
    for file in view.files_in(&places::records(vault, "reviews", false)) {
        let title = record(view, &file)["path"].as_str().and_then(|page| found.get(page)).cloned();
        found.extend(title.map(|title| (file, title)));
    }
}

/// The pictures and other attachments that no shared note links to.
fn add_attachments(view: &View, found: &mut Belongings) {
    let links = rutter_context::Links::new(view);
    let mut owners = HashMap::<&str, Option<String>>::new();
    for (file, parsed) in view.notes_where(|file| !view.vault.is_private(file)) {
        let targets = parsed.note.links.iter().filter_map(|link| links.target(file, link));
        for target in targets.filter(|it| !path::is_note(it) && !path::is_rows(it)) {
            let owner = owners.entry(target).or_insert_with(|| found.get(file).cloned());
            owner.take_if(|_| !found.contains_key(file));
        }
    }
    let is_movable = |file: &str| {
        let vault = &view.vault;
        !vault.is_private(file)
            && !vault.is_in(Role::Ops, file)
            && !crate::repository::is_settings(file)
            && !vault.root().join(file).is_symlink()
    };
    let owned = owners.into_iter().filter(|(file, _)| is_movable(file));
    found.extend(owned.filter_map(|(file, title)| Some((file.to_owned(), title?))));
}

/// The excerpts that only these files cite, and all excerpts of these files.
fn add_excerpts(view: &View, found: &mut Belongings) {
    let mut owners = HashMap::<String, (Option<String>, bool)>::new();
    for (file, parsed) in view.notes_where(|file| !view.vault.is_private(file)) {
        for Reference { root, path, pin, .. } in
            parsed.citations().iter().filter_map(|one| one.reference())
        {
            let of_text = match root {
                Root::ThisVault => found.get(&path).cloned(),
                Root::Repo(name) => found.values().find(|title| **title == name).cloned(),
                _ => None,
            };
            let (owner, is_shared) = owners.entry(pin.unwrap_or_default()).or_default();
            *is_shared |= of_text.is_none() && !found.contains_key(file);
            *owner = of_text.or(found.get(file).cloned()).or(owner.take());
        }
    }
    let owned = owners.into_iter().filter_map(|(pin, (title, is_shared))| {
        Some((excerpt::file(&view.vault, &pin, false), title.filter(|_| !is_shared)?))
    });
    found.extend(owned.filter(|(file, _)| view.exists(file)));
}

/// The receipts and rejections of these files, and of the project's files that are gone.
fn add_history(
    cx: &Context<'_>,
    view: &View,
    private: &PrivateProjects,
    found: &mut Belongings,
) -> Result<(), Error> {
    let (vault, mut named) = (&view.vault, found.clone());
    let owning = |file: &str, bytes: &[u8]| private.owning(file, &decode(bytes).ok()?);
    if let Some(git) = Worktree::around(vault.root(), &cx.machine(), Instant::now() + TIMEOUT)? {
        git.read(&git.deleted()?, |_, file, bytes| {
            let title = (bytes.len() < LONGEST_DELETED && !view.exists(&file))
                .then(|| owning(&file, bytes));
            named.extend(title.flatten().map(|title| (file, title)));
        })?;
    }
    let receipts =
        crate::receipts::all(view).into_iter().filter(|(file, _)| !vault.is_private(file));
    let receipts: Vec<(String, Receipt)> = receipts.collect();
    let gone = receipts
        .iter()
        .flat_map(|(_, receipt)| &receipt.files)
        .filter(|file| !view.exists(&file.path));
    for file in gone {
        let kept = file.before.as_ref().and_then(|sha256| ledger::kept(cx, vault, sha256));
        let title = private.holding(&file.path).or_else(|| owning(&file.path, &kept?));
        named.extend(title.map(|title| (file.path.clone(), title)));
    }
    // Latest first, since only the receipt that accepts a proposal ties its file to a note.
    let rejected = places::records(vault, "rejected", false);
    for (file, receipt) in receipts.iter().rev() {
        let Some(title) = receipt.files.iter().find_map(|one| named.get(&one.path)).cloned() else {
            continue;
        };
        for one in &receipt.files {
            let is_decided = receipt.proposal.as_ref() == Some(&Proposal::id_at(&one.path));
            if path::parent(&one.path) == rejected && view.exists(&one.path) {
                found.insert(one.path.clone(), title.clone());
            } else if is_decided && !view.exists(&one.path) {
                named.insert(one.path.clone(), title.clone());
            }
        }
        found.insert(file.clone(), title);
    }
    Ok(())
}
