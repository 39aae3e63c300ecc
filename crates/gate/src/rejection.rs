//! What was rejected, so that it returns only with new evidence. Only hashes of it are kept.

use std::collections::BTreeSet;

use rutter_context::view::places;
use rutter_context::{Cause, Error, ParsedNote, View};
use rutter_core::secrets::{self, Redacted};
use rutter_records::Damaged;
use rutter_vault::Vault;
use serde::{Deserialize, Serialize};

use crate::proposal::{FileEdit, Proposal, hash_of};

#[derive(Default, Serialize, Deserialize)]
struct Rejection {
    proposal: String,
    reason: Option<Redacted>,
    /// The pins of all that was cited for it.
    evidence: BTreeSet<String>,
}

const REJECTED: &str = "rejected";

pub fn damaged(view: &View) -> Vec<Damaged> {
    Damaged::among::<Rejection>(view, REJECTED, "rejection")
}

pub fn is_known(vault: &Vault, gist: &str) -> bool {
    let file =
        |private| format!("{}/{}.json", places::records(vault, REJECTED, private), hash_of(gist));
    [false, true].map(file).iter().any(|file| vault.locate(file).is_ok_and(|at| at.exists()))
}

pub fn folder(view: &View, proposal: &Proposal) -> String {
    places::records(&view.vault, REJECTED, view.vault.is_private(&proposal.path))
}

fn file(view: &View, proposal: &Proposal) -> String {
    format!("{}/{}.json", folder(view, proposal), proposal.gist)
}

fn evidence(proposal: &Proposal) -> BTreeSet<String> {
    let parse = |file: &FileEdit| Some(ParsedNote::of(&file.path, file.text.clone()?));
    let citations = proposal.files.iter().filter_map(parse).flat_map(|note| note.citations());
    citations.filter_map(|one| one.reference()?.pin).collect()
}

pub fn record(view: &mut View, proposal: &Proposal, reason: Option<&str>) -> Result<(), Error> {
    let file = file(view, proposal);
    let mut rejection: Rejection = view.load(&file)?.unwrap_or_default();
    rejection.evidence.extend(evidence(proposal));
    rejection.proposal.clone_from(&proposal.id);
    rejection.reason = reason.map(secrets::redact);
    view.store(&file, &rejection)
}

/// The reason for rejecting the proposal `id`, if one of `files` records it.
pub(crate) fn reason_among<'a>(
    view: &View,
    files: impl Iterator<Item = &'a str>,
    id: &str,
) -> Option<String> {
    let mut records = files.filter_map(|file| view.load::<Rejection>(file).ok()?);
    Some(records.find(|record| record.proposal == id)?.reason?.to_string())
}

pub(crate) fn refuse_if_repeated(view: &View, proposal: &Proposal) -> Result<(), Error> {
    match view.load::<Rejection>(&file(view, proposal))? {
        Some(Rejection { proposal: id, reason, evidence: known })
            if evidence(proposal).is_subset(&known) =>
        {
            let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
            Err(Cause::RejectedBefore.error(format!("the same was rejected as {id}{reason}")).hint(
                format!(
                    "it may return with a source that it did not cite then; `rutter undo {id}` \
                     takes the rejection back"
                ),
            ))
        }
        _ => Ok(()),
    }
}
