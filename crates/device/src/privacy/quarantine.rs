//! Moves all that belongs to private projects into `private/`, with the links to it mended.

use std::collections::BTreeMap;

use rutter_context::view::places;
use rutter_context::{Context, Error, Links, Projects, View, names};
use rutter_core::{hash, path};
use rutter_gate::{Gate, Moves, Proposal, generated, mending};
use rutter_vault::disk;
use rutter_vault::settings::{PrivateRemotes, Role};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::belongings::{self, Belongings};
use super::projects::{PrivateProjects, covered_checkouts};
use crate::withdrawal::Withdrawal;
use crate::{logs, naming};

/// A project whose files were moved into `private/`.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Moved {
    pub name: String,
    /// Where its files were.
    pub files: Vec<String>,
}

/// The vault as it is to be.
pub(crate) struct Quarantine {
    pub view: View,
    pub moved: Vec<Moved>,
    pub private: PrivateProjects,
}

impl Quarantine {
    /// `gate` must see every project.
    pub fn plan(
        gate: &Gate<'_>,
        patterns: &PrivateRemotes,
        withdrawn: &Withdrawal,
    ) -> Result<Self, Error> {
        let (cx, vault, patterns) = (gate.cx, &gate.vault, &patterns.readable());
        let mut checkouts = Vec::new();
        if naming::is_recording_vault(cx, vault) {
            checkouts = covered_checkouts(cx, patterns);
            let projects = Projects::load(vault);
            for identity in checkouts.iter().filter(|one| projects.of_identity(one).is_none()) {
                names::give(cx, &projects, identity);
            }
            // Only a page makes a private note readable in its own project.
            naming::make_pages(gate, |named| {
                named.remotes.as_ref().is_some_and(|all| patterns.covers(all))
            })?;
        }
        let private = PrivateProjects::of(vault, patterns, &checkouts, withdrawn);
        let mut view = View::open(cx, vault)?;
        let found =
            if private.is_empty() { Belongings::new() } else { move_all(cx, &mut view, &private)? };
        let unmatched = Withdrawal { private: private.unmatched.clone(), ..Withdrawal::default() };
        unmatched.without(withdrawn).save(&mut view)?;
        let mut by_title = BTreeMap::<String, Vec<String>>::new();
        for (file, title) in found {
            by_title.entry(title).or_default().push(file);
        }
        let moved = by_title.into_iter().map(|(name, files)| Moved { name, files }).collect();
        Ok(Self { view, moved, private })
    }

    /// The shared notes that link to what has moved, and so still name it.
    pub fn linking(&self) -> Vec<String> {
        let (view, links) = (&self.view, Links::new(&self.view));
        let has_moved =
            |target: &str| view.vault.is_private(target) && view.change_of(target).is_some();
        let shared =
            view.notes_where(|file| !self.moved.is_empty() && !view.vault.is_private(file));
        let linking = shared.filter(|(file, parsed)| {
            parsed.note.links.iter().filter_map(|link| links.target(file, link)).any(has_moved)
        });
        linking.map(|(file, _)| file.into()).collect()
    }
}

/// Where a file with these bytes goes: beside a different one that is there already.
pub(crate) fn place_in_private(view: &View, file: &str, bytes: &[u8]) -> Result<String, Error> {
    let target = format!("{}/{file}", view.vault.folder(Role::Private));
    let is_taken = disk::read(&view.vault.locate(&target)?)?.is_some_and(|there| there != bytes);
    Ok(if is_taken { path::conflict_copy(&target, &hash::sha256(bytes)) } else { target })
}

/// Moves `files` to their counterparts in `private/`. Gives the moves of those that links may name.
pub(crate) fn move_files<'a>(
    view: &mut View,
    files: impl Iterator<Item = &'a String>,
) -> Result<Moves, Error> {
    let vault = view.vault.clone();
    let unlinked =
        ["receipts", "sessions", "excerpts"].map(|name| places::records(&vault, name, false));
    let (mut linked, mut plain, mut doubles) = (Vec::new(), Vec::new(), Vec::new());
    for file in files {
        let target =
            place_in_private(view, file, &disk::read(&vault.locate(file)?)?.unwrap_or_default())?;
        if view.exists(&target) {
            doubles.push(file);
        } else if unlinked.iter().any(|folder| path::is_within(file, folder)) {
            plain.push((file.clone(), target));
        } else {
            linked.push((file.clone(), target));
        }
    }
    let moves = Moves(linked);
    if !moves.0.is_empty() {
        mending::relocate_many(view, &moves)?;
    }
    view.rename(&plain)?;
    doubles.into_iter().try_for_each(|file| view.remove(file))?;
    Ok(moves)
}

fn move_all(
    cx: &Context<'_>,
    view: &mut View,
    private: &PrivateProjects,
) -> Result<Belongings, Error> {
    let mut found = belongings::declared(view, private);
    if !found.is_empty() {
        belongings::complete(cx, view, private, &mut found)?;
    }
    let (logs, proposals) = (logs::all(view), Proposal::waiting(view));
    let bases =
        |one: &Proposal| one.files.iter().map(|file| view.text(&file.path)).collect::<Vec<_>>();
    let proposals: Vec<_> = proposals.into_iter().map(|one| (bases(&one), one)).collect();
    let moves = move_files(view, found.keys())?;
    move_log_lines(view, private, &logs)?;
    mark_records(view, private)?;
    for (old_texts, proposal) in
        proposals.into_iter().filter(|(_, one)| path::is_proposal(&one.path))
    {
        let is_private =
            proposal.project.as_ref().is_some_and(|name| private.called(name).is_some());
        proposal.follow(view, &moves, &old_texts, is_private)?;
    }
    if !found.is_empty() {
        generated::renew(view)?;
    }
    Ok(found)
}

fn move_log_lines(
    view: &mut View,
    private: &PrivateProjects,
    logs: &[(String, String)],
) -> Result<(), Error> {
    let vault = view.vault.clone();
    let goes =
        |record: &str| private.holding(&format!("{}/{record}", vault.folder(Role::Ops))).is_some();
    for (file, text) in logs.iter().filter(|(file, _)| !vault.is_private(file)) {
        let target = format!("{}/{file}", vault.folder(Role::Private));
        let mut lines = logs::strike(view, file, text, goes)?;
        let old =
            view.text(&target).unwrap_or_else(|| format!("# Sessions, {}\n\n", path::stem(file)));
        lines.retain(|line| !old.contains(line));
        if !lines.is_empty() {
            let gap = if old.ends_with('\n') { "" } else { "\n" };
            view.put(&target, format!("{old}{gap}{}\n", lines.join("\n")))?;
        }
    }
    Ok(())
}

/// Sources, work orders and batches say themselves whether they are private.
fn mark_records(view: &mut View, private: &PrivateProjects) -> Result<(), Error> {
    let folders =
        ["sources", "queue", "batches"].map(|name| places::records(&view.vault, name, true));
    for file in folders.iter().flat_map(|folder| view.files_in(folder)).collect::<Vec<_>>() {
        let Some(text) = view.text(&file).filter(|text| private.owning(&file, text).is_some())
        else {
            continue;
        };
        let mut record: Value = serde_json::from_str(&text).unwrap_or_default();
        if record["private"] == false {
            record["private"] = true.into();
            if record["status"] == "present" || record["status"] == "redacted" {
                record["status"] = "private".into();
            }
            view.put(&file, format!("{record:#}\n"))?;
        }
    }
    Ok(())
}
