//! The changes that people and agents have made to a vault, told from its receipts.

use std::collections::HashSet;

use jiff::Timestamp;
use rutter_context::{Context, Projects, View};
use rutter_core::decode::decode;
use rutter_core::note::Note;
use rutter_core::path;
use rutter_vault::settings::Role;
use rutter_vault::write::Receipt;

use crate::proposal::Proposal;
use crate::{generated, ledger, rejection};

/// The receipts of one vault.
pub struct History<'a> {
    cx: &'a Context<'a>,
    view: &'a View,
    /// Oldest first.
    receipts: Vec<Receipt>,
    undone: HashSet<String>,
    projects: Projects,
}

/// One change, as a person would name it.
pub struct Change {
    pub receipt: String,
    pub time: Timestamp,
    pub actor: String,
    pub action: Action,
    pub title: String,
    /// Why it was rejected.
    pub reason: Option<String>,
    /// The notes that it wrote, and that are still there.
    pub notes: Vec<String>,
    pub is_undone: bool,
}

/// What sort of change it was.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Accepted,
    Rejected,
    Changed,
    Undid,
}

impl<'a> History<'a> {
    pub fn of(cx: &'a Context<'a>, view: &'a View) -> Self {
        let receipts = Receipt::all(&view.vault);
        let undone = Receipt::undone(&receipts).into_iter().map(Into::into).collect();
        Self { cx, view, receipts, undone, projects: Projects::load(&view.vault) }
    }

    /// Newest first, without rutter's own bookkeeping, what was forgotten, and what the caller may not read.
    pub fn changes(&self) -> impl Iterator<Item = Change> {
        (0..self.receipts.len()).rev().filter_map(|at| self.change(at))
    }

    /// The decision that stands on a proposal which has left the inbox.
    pub fn decision_on(&self, proposal: &str) -> Option<Change> {
        self.change(self.receipts.iter().rposition(|it| it.proposal.as_deref() == Some(proposal))?)
    }

    fn change(&self, at: usize) -> Option<Change> {
        let receipt = &self.receipts[at];
        let undoes = receipt.undoes(&self.receipts[..at]);
        let (action, title) = if undoes.is_empty() {
            self.name(receipt)?
        } else {
            let titles = undoes.into_iter().map(|undone| Some(self.name(undone)?.1));
            (Action::Undid, titles.collect::<Option<Vec<_>>>()?.join("; "))
        };
        let files = || receipt.files.iter().map(|file| file.path.as_str());
        let decided = receipt.proposal.as_deref().filter(|_| action == Action::Rejected);
        let notes = files().filter(|file| self.is_content(file) && self.view.note(file).is_some());
        Some(Change {
            receipt: receipt.id.clone(),
            time: receipt.time,
            actor: receipt.actor.clone(),
            action,
            title,
            reason: decided.and_then(|id| rejection::reason_among(self.view, files(), id)),
            notes: notes.map(Into::into).collect(),
            is_undone: self.undone.contains(&receipt.id),
        })
    }

    fn name(&self, receipt: &Receipt) -> Option<(Action, String)> {
        let has_content = || receipt.files.iter().any(|file| self.is_content(&file.path));
        let is_deliberate = ["user", "agent"].contains(&receipt.actor.as_str());
        let nameless = ledger::nameless(&self.view.vault);
        let is_forgotten = receipt.files.iter().any(|file| file.path == nameless);
        if is_forgotten || receipt.proposal.is_none() && !(is_deliberate && has_content()) {
            return None;
        }
        let proposal = self.proposal(receipt);
        if !self.may_tell(receipt, proposal.as_ref()) {
            return None;
        }
        let Some(id) = &receipt.proposal else {
            return Some((Action::Changed, receipt.reason.clone()));
        };
        let action =
            if receipt.reason.starts_with("Reject") { Action::Rejected } else { Action::Accepted };
        let by_note = || {
            let mut written = receipt.files.iter().filter(|file| path::is_markdown(&file.path));
            let file =
                written.find(|file| file.after.is_some() && !self.is_generated(&file.path))?;
            Some(Note::parse(&file.path, &self.view.text(&file.path)?).title(&file.path))
        };
        let title = proposal.map(|proposal| proposal.title).or_else(by_note);
        Some((action, title.unwrap_or_else(|| format!("The proposal {id}"))))
    }

    /// The proposal that `receipt` decides, if this device still has its text.
    fn proposal(&self, receipt: &Receipt) -> Option<Proposal> {
        let id = receipt.proposal.as_ref()?;
        let mut files = receipt.files.iter().filter(|file| path::is_proposal(&file.path));
        let file = files.find(|file| Proposal::id_at(&file.path) == *id)?;
        let bytes = ledger::kept(self.cx, &self.view.vault, file.before.as_ref()?)?;
        Proposal::parse(&file.path, &decode(&bytes).ok()?).ok()
    }

    /// Nothing tells whose a private note was once it is gone, unless the proposal does. A project
    /// may also have become private since, and taken its notes along.
    fn may_tell(&self, receipt: &Receipt, proposal: Option<&Proposal>) -> bool {
        let (view, private) = (self.view, self.view.vault.folder(Role::Private));
        let is_own = proposal.is_some_and(|proposal| proposal.is_callers(view));
        let is_open = |file: &str| match view.vault.is_private(file) {
            true if view.exists(file) && !path::is_proposal(file) => !view.hides(file),
            true => is_own,
            false => view.exists(file) || !view.hides(&format!("{private}/{file}")),
        };
        let project = proposal.and_then(|proposal| proposal.project.as_ref());
        let mut named = project.into_iter().flat_map(|name| self.projects.named(name));
        let files = receipt.files.iter().map(|file| file.path.as_str());
        view.reader().is_unrestricted()
            || files.filter(|file| path::is_note(file)).all(is_open)
                && named.all(|project| !view.hides(&project.main().path))
    }

    fn is_content(&self, file: &str) -> bool {
        let is_in = |role| self.view.vault.is_in(role, file);
        (path::is_note(file) || path::is_rows(file))
            && !is_in(Role::Inbox)
            && !self.is_generated(file)
            && (path::is_markdown(file) || !is_in(Role::Ops))
    }

    fn is_generated(&self, file: &str) -> bool {
        generated::is_at(self.view, file)
    }
}
