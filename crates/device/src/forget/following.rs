//! Forgets here what was forgotten on another clone, and what a merge has brought back.

use std::collections::HashSet;

use rutter_context::{Error, View};
use rutter_core::decode::decode;
use rutter_core::text::{count, slug};
use rutter_core::{hash, path};
use rutter_gate::Gate;
use rutter_sessions::{Archive, Marker, archive};
use rutter_vault::disk;
use rutter_vault::git::Clash;
use rutter_vault::settings::Role;

use super::erasure::Erasure;
use super::target::{self, Subject};
use crate::withdrawal::{Key, Withdrawal, hash_of_text, outside_private};
use crate::{logs, naming, receipts};

/// Acts on `all` withdrawals, and takes out of `clashes` the edits of forgotten notes. Gives what the
/// user should hear. `gate` must see every project.
///
/// A text is removed only when its withdrawal first arrives. If it turns up later, someone has put it
/// back on purpose, so `sync` only leaves it out.
pub(crate) fn follow(
    gate: &Gate<'_>,
    all: &[Withdrawal],
    clashes: &mut Vec<Clash>,
) -> Result<Vec<String>, Error> {
    let (cx, vault, known) = (gate.cx, &gate.vault, Withdrawal::joined(all));
    if known.forgotten.is_empty() {
        return Ok(Vec::new());
    }
    let arrived: Vec<&Withdrawal> = all.iter().filter(|one| !one.is_followed(cx, vault)).collect();
    let (new, view) = (Withdrawal::joined(arrived.clone()).forgotten, View::open(cx, vault)?);
    let mut subject = Subject { files: texts_among(&view, &new)?, ..Subject::default() };
    let mut ids: Vec<String> = target::records(vault).into_iter().map(|(id, _)| id).collect();
    if naming::is_recording_vault(cx, vault) {
        let archive = Archive::of(cx)?;
        ids.extend(archive.ids());
        ids.extend(Marker::all(cx)?.iter().map(|marker| archive::id_of(&marker.session)));
        new.iter().try_for_each(|name| archive.bar(name))?;
    }
    subject.sessions =
        ids.into_iter().filter(|id| known.forgotten.contains(&Key::Session(id).hash())).collect();

    let is_of_forgotten = |clash: &mut Clash| {
        // A note that one side has renamed clashes under its new path.
        let paths =
            [&clash.path, ""].into_iter().filter(|path| !path.is_empty() || clash.copy.is_none());
        let mut hashes = clash
            .base
            .iter()
            .flat_map(|base| paths.clone().map(|path| hash_of_text(vault, path, base)));
        hashes.any(|hash| known.forgotten.contains(&hash))
    };
    let mut notices = Vec::new();
    let mut edited: Vec<Clash> = clashes.extract_if(.., is_of_forgotten).collect();
    if !new.is_empty() {
        edited.extend(super::moves::find(cx, &view, &new)?);
    }
    for clash in edited {
        notices.extend(keep_additions(gate, &clash, &mut subject)?);
    }
    let is_forgotten = |line: &str| {
        logs::record_of(line).is_some_and(|it| known.forgotten.contains(&Key::Record(it).hash()))
    };
    let has_old_line = logs::all(&view).iter().any(|(_, text)| text.lines().any(is_forgotten));
    if !new.is_empty() || has_old_line || !subject.files.is_empty() || !subject.sessions.is_empty()
    {
        let notes = subject
            .files
            .iter()
            .filter(|file| view.exists(file) && !vault.is_in(Role::Ops, file))
            .count();
        let counts = [(notes, "note"), (subject.sessions.len(), "session")]
            .into_iter()
            .filter(|(it, _)| *it > 0);
        notices.extend(counts.map(|(number, noun)| {
            format!("forgot {} that another machine has forgotten", count(number, noun))
        }));
        Erasure::beyond(cx, Some(vault), subject, &known)?.carry_out(cx, Some(gate))?;
    }
    arrived.iter().try_for_each(|one| one.mark_as_followed(cx, vault))?;
    Ok(notices)
}

/// The files that hold one of these texts, and those that did when they were deleted.
fn texts_among(
    view: &View,
    hashes: &std::collections::BTreeSet<String>,
) -> Result<std::collections::BTreeSet<String>, Error> {
    let (vault, mut files) = (&view.vault, std::collections::BTreeSet::new());
    if hashes.is_empty() {
        return Ok(files);
    }
    let may_be = |file: &&str| {
        path::is_note(file)
            || path::is_pdf(file)
            || vault.is_in(Role::Sources, file)
            || path::parent(file).ends_with("/sources")
    };
    for file in view.paths().filter(may_be) {
        let bytes =
            vault.locate(file).ok().and_then(|at| disk::read(&at).ok()?).unwrap_or_default();
        files.extend(hashes.contains(&hash_of_text(vault, file, &bytes)).then(|| file.to_owned()));
    }
    for one in receipts::all(view).into_iter().flat_map(|(_, receipt)| receipt.files) {
        let is_listed = |sha256: &String| {
            hashes.contains(&Key::Text(outside_private(vault, &one.path), sha256).hash())
        };
        if one.before.iter().chain(&one.after).any(is_listed) && !view.exists(&one.path) {
            files.insert(one.path);
        }
    }
    Ok(files)
}

/// One side forgot a note that the other edited. The note goes, and the lines that the edit added,
/// which nobody has asked to forget, are kept on this device.
fn keep_additions(
    gate: &Gate<'_>,
    clash: &Clash,
    subject: &mut Subject,
) -> Result<Option<String>, Error> {
    let (vault, mut view) = (&gate.vault, View::open(gate.cx, &gate.vault)?);
    let base = clash.base.as_deref().and_then(|bytes| decode(bytes).ok()).unwrap_or_default();
    let body = rutter_context::ParsedNote::of(&clash.path, base.clone());
    let words = |line: &str| {
        slug(line).split('-').filter(|it| !it.is_empty()).map(String::from).collect::<HashSet<_>>()
    };
    // A line that was only reworded still says what was forgotten.
    let is_from = |text: &str, line: &str| {
        let own = words(line);
        text.lines()
            .map(words)
            .any(|old| !old.is_empty() && own.intersection(&old).count() * 3 >= old.len() * 2)
    };
    let mut added = Vec::new();
    for file in [&clash.path].into_iter().chain(&clash.copy) {
        let text = view.text(file).unwrap_or_default();
        // Of two versions, one is a new note that has taken the forgotten one's path.
        if clash.copy.is_none() || text.lines().any(|line| is_from(body.body(), line)) {
            added.extend(
                text.lines()
                    .filter(|line| !words(line).is_empty() && !is_from(&base, line))
                    .map(String::from),
            );
            subject.files.insert(file.clone());
        }
    }
    if let Some(copy) = clash
        .copy
        .as_ref()
        .filter(|it| !subject.files.contains(*it) && subject.files.contains(&clash.path))
    {
        // Forgetting the path would take its conflict copy along, so the two change places.
        let texts = [&clash.path, copy].map(|file| view.text(file).unwrap_or_default());
        [copy, &clash.path]
            .into_iter()
            .zip(texts)
            .try_for_each(|(file, text)| view.put(file, text))?;
        subject.files.remove(&clash.path);
        subject.files.insert(copy.clone());
    }
    let text = added.join("\n") + "\n";
    let folder = rutter_context::project::folder(vault, Role::Inbox, true);
    let file = format!("{folder}/added-lines-{}.md", hash::short(text.as_bytes(), 8));
    let is_kept = !added.is_empty()
        && !vault.is_in(Role::Ops, &clash.path)
        && !path::is_proposal(&clash.path);
    if is_kept {
        view.put(&file, text)?;
    }
    gate.forget(&view)?;
    Ok(is_kept.then(|| format!("a note was forgotten on one machine and edited on another; the added lines are in {file}")))
}
