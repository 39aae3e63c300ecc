//! The proposals that the caller may see, and what reviews have said of them.

use rutter_context::{Context, Error, Reader, View, pick};
use rutter_core::path;
use rutter_core::text::fold;
use rutter_records::{Record, ReviewState, review_state};

use crate::proposal::Proposal;

pub type Entry = (String, Result<Proposal, Error>);

/// Without other projects' private ones.
pub fn visible(cx: &Context<'_>, view: &View) -> Vec<Entry> {
    let reader = Reader::new(cx, &view.vault);
    let fields = |parsed: &Result<Proposal, Error>| {
        parsed
            .iter()
            .filter_map(|one| Some(("project".to_owned(), fold(one.project.as_ref()?))))
            .collect()
    };
    // What was mined in an open project lies in private/ only so that it does not sync yet.
    let is_open = |parsed: &Result<Proposal, Error>| {
        parsed.as_ref().is_ok_and(|one| one.files.iter().all(|file| !view.is_private(&file.path)))
    };
    Proposal::all(view)
        .into_iter()
        .filter(|(file, parsed)| is_open(parsed) || reader.may_read(file, || fields(parsed)))
        .collect()
}

pub fn id_of((file, parsed): &Entry) -> String {
    parsed.as_ref().map_or_else(|_| Proposal::id_at(file), |proposal| proposal.id.clone())
}

pub fn find(cx: &Context<'_>, view: &View, given: &str) -> Result<Entry, Error> {
    let mut entries = visible(cx, view);
    let ids: Vec<String> = entries.iter().map(id_of).collect();
    let id = pick(
        given,
        ids.iter().map(String::as_str),
        "proposal",
        "`rutter inbox` lists those that wait",
    )?;
    Ok(entries.swap_remove(ids.iter().position(|known| known == id).unwrap_or_default()))
}

pub fn pages_of(proposal: &Proposal) -> impl Iterator<Item = (&str, &str)> {
    proposal
        .files
        .iter()
        .filter(|file| path::is_markdown(&file.path))
        .filter_map(|file| Some((file.path.as_str(), file.text.as_deref()?)))
}

/// That of its worst page.
pub fn review_of(view: &View, proposal: &Proposal) -> Option<ReviewState> {
    pages_of(proposal).filter_map(|(page, text)| review_state(view, page, text)).max()
}

pub fn review_remarks(view: &View, proposal: &Proposal) -> Vec<String> {
    let current = |(page, text): (&str, &str)| {
        Record::of(view, page).filter(|record| record.state(view, text) != ReviewState::Lapsed)
    };
    let remarks = |record: Record| {
        record
            .remarks()
            .into_iter()
            .map(move |remark| format!("review of {}: {remark}", record.path))
    };
    pages_of(proposal).filter_map(current).flat_map(remarks).collect()
}
