//! Finds an item of the inbox, and what reviews have said of it.

use rutter_context::{Error, View, operation};
use rutter_core::path;
use rutter_records::{Record, ReviewState, review};

use crate::proposal::Proposal;

/// A file of the inbox, with its proposal or why that cannot be read.
pub type Entry = (String, Result<Proposal, Error>);

pub fn id_of((file, parsed): &Entry) -> String {
    parsed.as_ref().map_or_else(|_| Proposal::id_at(file), |proposal| proposal.id.clone())
}

/// The item whose id is `given`, or starts with it.
pub fn find(view: &View, given: &str) -> Result<Entry, Error> {
    let mut entries = Proposal::all(view);
    let ids: Vec<String> = entries.iter().map(id_of).collect();
    let hint = "`rutter inbox` lists those that wait";
    let id = operation::pick(given, ids.iter().map(String::as_str), "proposal", hint)?;
    Ok(entries.swap_remove(ids.iter().position(|known| known == id).unwrap_or_default()))
}

/// The path and new text of each page that `proposal` writes.
pub fn pages_of<'a>(
    view: &'a View,
    proposal: &'a Proposal,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    proposal
        .shown_files(view)
        .filter(|file| path::is_markdown(&file.path))
        .filter_map(|file| Some((file.path.as_str(), file.text.as_deref()?)))
}

/// The review state of the proposal's worst page.
pub fn review_of(view: &View, proposal: &Proposal) -> Option<ReviewState> {
    pages_of(view, proposal).filter_map(|(page, text)| review::review_state(view, page, text)).max()
}

pub fn review_remarks(view: &View, proposal: &Proposal) -> Vec<String> {
    let current = |(page, text): (&str, &str)| {
        Record::of(view, page).filter(|record| record.state(view, text) != ReviewState::Lapsed)
    };
    let remarks = |record: Record| {
        let remarks = record.remarks().into_iter();
        remarks.map(move |remark| format!("review of {}: {remark}", record.path))
    };
    pages_of(view, proposal).filter_map(current).flat_map(remarks).collect()
}
