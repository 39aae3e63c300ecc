//! The notes that were moved on this clone while another forgot them, and so have a path that no
//! hash names.

use std::collections::{BTreeSet, HashSet};
use std::time::Instant;

use rutter_context::{Context, Error, TIMEOUT, View};
use rutter_core::decode::decode;
use rutter_core::path;
use rutter_vault::git::{Clash, Worktree};

use crate::withdrawal::hash_of_text;

/// Each note that is new here and holds every line of a `forgotten` one that has left its place.
pub(super) fn find(
    cx: &Context<'_>,
    view: &View,
    forgotten: &BTreeSet<String>,
) -> Result<Vec<Clash>, Error> {
    let vault = &view.vault;
    let git = Worktree::around(vault.root(), &cx.machine(), Instant::now() + TIMEOUT)?;
    let Some((shared, git)) = git.and_then(|git| Some((git.last_shared(&git.upstream()?)?, git)))
    else {
        return Ok(Vec::new());
    };
    let (files, mut bases) = (git.files_at(&shared, ".")?, Vec::new());
    let is_plain =
        |file: &str| path::is_note(file) && !path::is_proposal(file) || path::is_pdf(file);
    let gone = files
        .iter()
        .filter(|one| git.own(&one.path).is_some_and(|it| is_plain(&it) && !view.exists(&it)));
    git.read(gone, |_, file, bytes| {
        bases
            .extend(forgotten.contains(&hash_of_text(vault, &file, bytes)).then(|| bytes.to_vec()));
    })?;
    let (old, mut found): (HashSet<String>, _) =
        (files.iter().filter_map(|one| git.own(&one.path)).collect(), Vec::new());
    for base in bases {
        let has_its_bytes = |file: &&str| {
            let bytes =
                vault.locate(file).ok().and_then(|at| rutter_vault::disk::read(&at).ok()?);
            bytes.as_ref() == Some(&base)
        };
        let pdfs = view.paths().filter(|file| path::is_pdf(file) && !old.contains(*file));
        let clash = |file: &str| Clash { path: file.into(), copy: None, base: Some(base.clone()) };
        found.extend(pdfs.filter(has_its_bytes).map(clash));
        let text = decode(&base).unwrap_or_default();
        let lines: Vec<&str> =
            text.lines().filter(|line| line.contains(char::is_alphanumeric)).collect();
        for (file, parsed) in view.notes_where(|file| is_plain(file) && !old.contains(file)) {
            let own: HashSet<&str> = parsed.text.lines().collect();
            if !lines.is_empty() && lines.iter().all(|line| own.contains(line)) {
                found.push(clash(file));
            }
        }
    }
    Ok(found)
}
