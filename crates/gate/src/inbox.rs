//! Finds an item of the inbox, and what reviews have said of it.

use std::cell::OnceCell;
use std::collections::HashMap;

use rutter_context::{Cause, Context, Error, View};
use rutter_core::path;
use rutter_records::{Damaged, Record, ReviewState, review};
use rutter_vault::Vault;
use rutter_vault::write::Receipt;

use crate::proposal::Proposal;

/// A file of the inbox, with its proposal or why that cannot be read.
pub type Entry = (String, Result<Proposal, Error>);

pub fn id_of((file, parsed): &Entry) -> String {
    parsed.as_ref().map_or_else(|_| Proposal::id_at(file), |proposal| proposal.id.clone())
}

/// The inbox, read once.
pub struct Items<'a> {
    view: &'a View,
    /// Oldest first.
    pub entries: Vec<Entry>,
    places: HashMap<String, usize>,
    /// What became of each proposal that has left the inbox.
    past: OnceCell<HashMap<String, &'static str>>,
}

impl<'a> Items<'a> {
    pub fn of(view: &'a View) -> Self {
        let entries = Proposal::all(view);
        let places = entries.iter().map(id_of).zip(0..entries.len()).rev().collect();
        Self { view, entries, places, past: OnceCell::new() }
    }

    /// The proposal whose id is `given`, or starts with it.
    pub fn proposal(&self, given: &str) -> Result<&Proposal, Error> {
        self.entries[self.place(given)?].1.as_ref().map_err(Error::clone)
    }

    /// The id of a proposal that has left the inbox never leads to another.
    fn place(&self, given: &str) -> Result<usize, Error> {
        if let Some(place) = self.places.get(given) {
            return Ok(*place);
        }
        let past = self.past.get_or_init(|| past(self.view));
        let ids = self.places.keys().chain(past.keys()).map(String::as_str);
        let hint = "`rutter inbox` lists those that wait";
        let id = rutter_context::ids::pick(given, ids, "proposal", hint)?;
        self.places.get(id).copied().ok_or_else(|| {
            Cause::NotFound.error(format!("the proposal {id} was already {}", past[id])).hint(hint)
        })
    }
}

fn past(view: &View) -> HashMap<String, &'static str> {
    let mut past = HashMap::new();
    for receipt in Receipt::all(&view.vault) {
        // One that is still there and was not listed is another project's.
        let proposals =
            receipt.files.iter().filter(|it| path::is_proposal(&it.path) && !view.exists(&it.path));
        past.extend(proposals.map(|file| (Proposal::id_at(&file.path), "withdrawn")));
        let fate = if receipt.reason.starts_with("Reject") { "rejected" } else { "accepted" };
        past.extend(receipt.proposal.map(|id| (id, fate)));
    }
    past
}

/// The caller's own vault or the team's, whichever has or had this item in its inbox.
pub fn vault_of(cx: &Context<'_>, given: &str) -> Result<Vault, Error> {
    cx.vault_with_id(given, |vault| {
        let view = View::open(cx, vault)?;
        Ok(Proposal::all(&view).iter().map(id_of).chain(past(&view).into_keys()).collect())
    })
}

/// The item whose id is `given`, or starts with it.
pub fn find(view: &View, given: &str) -> Result<Entry, Error> {
    let mut items = Items::of(view);
    let place = items.place(given)?;
    Ok(items.entries.swap_remove(place))
}

/// A review of one of the proposal's pages that cannot be read, and may have asked for rework.
pub fn damaged_review(view: &View, proposal: &Proposal) -> Option<Damaged> {
    let files = |(page, _)| [false, true].map(|private| review::record_file(view, page, private));
    let mut files = pages_of(view, proposal).flat_map(files);
    files.find_map(|file| Damaged::at(view, file, "review", |_: &Record, _| true))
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
