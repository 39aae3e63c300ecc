//! The ways through the gate. A change waits for a person, unless a person made it or the vault's
//! policy accepts it.

use std::collections::{BTreeMap, HashMap};

use rutter_context::{Content, Error, View};
use rutter_core::path;
use rutter_core::plan::Plan;
use rutter_records::{order, review};

use crate::checked::{Checked, Purpose};
use crate::guard::Inspection;
use crate::inbox::Entry;
use crate::ledger::Gate;
use crate::outcome::Outcome;
use crate::policy::Verdict;
use crate::proposal::{Intent, Proposal, ProposalKind};
use crate::{filing, generated, inbox, mending, policy, rejection};

/// The proposals in the inbox, with which a new one is compared.
pub(crate) struct Waiting {
    by_gist: BTreeMap<String, Vec<Proposal>>,
}

impl Waiting {
    pub fn of(view: &View) -> Self {
        let mut by_gist: BTreeMap<String, Vec<Proposal>> = BTreeMap::new();
        for proposal in Proposal::waiting(view) {
            by_gist.entry(proposal.gist.clone()).or_default().push(proposal);
        }
        Self { by_gist }
    }

    fn answering(&self, order: &str) -> impl Iterator<Item = &Proposal> {
        self.by_gist.values().flatten().filter(move |one| one.order.as_deref() == Some(order))
    }
}

impl Gate<'_> {
    /// A direct edit. A person's is made at once; an agent's becomes a proposal.
    pub fn edit(&self, mut view: View, intent: Intent) -> Result<Outcome, Error> {
        filing::file_new_notes(&mut view)?;
        let only_renews_pages = intent.kind == ProposalKind::Upkeep
            && view.changes().all(|(path, _)| generated::is_at(&view, path));
        if self.cx.environment.is_agent() && !only_renews_pages || intent.dry_run {
            return self.propose(view, intent);
        }
        let author = (self.cx.actor(), intent.title.as_str());
        let (checked, notices) = Checked::knowledge(self.cx, &view, intent.kind, author)?;
        Ok(Outcome { notices, ..self.write(checked)? })
    }

    /// Puts the changes of `view` in the inbox, if they pass the checks.
    pub fn propose(&self, mut view: View, intent: Intent) -> Result<Outcome, Error> {
        filing::file_new_notes(&mut view)?;
        let mut notices = Inspection::of(self.cx, &view, intent.kind)?.passed()?;
        if intent.dry_run || view.changes().next().is_none() && intent.records.is_empty() {
            return Ok(Outcome { dry_run: intent.dry_run, notices, ..Outcome::of(&view) });
        }
        let outcome = self.put_in_inbox(&view, intent, &Waiting::of(&view.afresh()?))?;
        notices.extend(outcome.notices);
        Ok(Outcome { notices, ..outcome })
    }

    /// For changes that have passed the checks.
    pub(crate) fn put_in_inbox(
        &self,
        view: &View,
        intent: Intent,
        waiting: &Waiting,
    ) -> Result<Outcome, Error> {
        let (mut inbox, mut notices) = (view.unlisted(), Vec::new());
        for (file, text) in &intent.records {
            inbox.change(file, text.clone().map_or(Content::Gone, Content::Text))?;
        }
        if view.changes().next().is_none() {
            return self.record(&inbox, "Close a work order");
        }
        let (on_device, proposal) = (intent.on_device, Proposal::of(self.cx, view, intent)?);
        for file in &proposal.files {
            self.limits.admit_file(self.cx, &self.vault, &file.path, proposal.project.clone())?;
        }
        // A person who asks again for a change that they turned down has changed their mind.
        if proposal.kind != ProposalKind::Evolution || self.cx.environment.is_agent() {
            rejection::refuse_if_repeated(&inbox, &proposal)?;
        }
        let twins = waiting.by_gist.get(&proposal.gist).into_iter().flatten();
        let mut twins = twins.filter(|other| inbox.exists(&other.path));
        if let Some(twin) = twins.find(|other| other.hash() == proposal.hash()) {
            notices.push("the same proposal was waiting already".into());
            self.record(&inbox, "Close a work order")?;
            return Ok(Outcome { notices, is_repeat: true, ..Outcome::waiting(view, twin) });
        }
        for outdated in proposal.order.iter().flat_map(|order| waiting.answering(order)) {
            notices.push(format!("this replaces the proposal {}", outdated.id));
            inbox.remove(&outdated.path)?;
        }
        proposal.save(&mut inbox)?;
        self.record(&inbox, &format!("Propose {}", proposal.id))?;
        let verdict = (!on_device).then(|| policy::consult(self.cx, view, &proposal));
        let outcome = match verdict.unwrap_or(Verdict::Wait(None)) {
            Verdict::Accept => self.accept(view.afresh()?, &proposal, "policy")?,
            Verdict::Wait(reason) => {
                notices.extend(reason);
                Outcome::waiting(view, &proposal)
            }
        };
        Ok(Outcome { notices, ..outcome })
    }

    /// Applies `proposal` to the vault as it is now, after checking it again.
    pub fn accept(
        &self,
        mut view: View,
        proposal: &Proposal,
        actor: &str,
    ) -> Result<Outcome, Error> {
        let work = order::by_subject(&view);
        let reason = Self::settle(&mut view, proposal, &work)?;
        let (checked, notices) =
            Checked::knowledge(self.cx, &view, proposal.kind, (actor, &reason))?;
        let outcome = self.write(checked.deciding(&proposal.id))?;
        Ok(Outcome { id: Some(proposal.id.clone()), notices, ..outcome })
    }

    /// Makes in `view` all the changes of accepting `proposal`, and gives the receipt's reason.
    pub(crate) fn settle(
        view: &mut View,
        proposal: &Proposal,
        work: &HashMap<String, Vec<String>>,
    ) -> Result<String, Error> {
        proposal.stage(view)?;
        let subjects = proposal.order.iter().chain([&proposal.id]);
        let spent = subjects.filter_map(|id| work.get(id)).flatten();
        spent.chain([&proposal.path]).try_for_each(|file| view.remove(file))?;
        Ok(format!("Accept the {} from {}", proposal.kind.name(), proposal.actor))
    }

    /// Turns down an item of the inbox. A note that a person put there is kept.
    pub fn reject(&self, entry: Entry, reason: Option<&str>) -> Result<Outcome, Error> {
        let mut view = View::open(self.cx, &self.vault)?;
        let (id, (file, parsed)) = (inbox::id_of(&entry), entry);
        let project = parsed.as_ref().ok().and_then(|proposal| proposal.project.clone());
        let targets = parsed.iter().flat_map(|proposal| &proposal.files).map(|it| &it.path);
        for target in targets.chain([&file]) {
            self.limits.admit_file(self.cx, &self.vault, target, project.clone())?;
        }
        match parsed {
            Ok(capture) if capture.kind == ProposalKind::Capture => {
                let (folder, name) = (rejection::folder(&view, &capture), path::file_name(&file));
                mending::relocate(&mut view, &file, &format!("{folder}/{id}-{name}"))?;
                if reason.is_some() {
                    rejection::record(&mut view, &capture, reason)?;
                }
            }
            Ok(proposal) => {
                rejection::record(&mut view, &proposal, reason)?;
                order::close_batch(&mut view, proposal.order.as_deref())?;
            }
            Err(_) => {}
        }
        view.remove(&file)?;
        review::withdraw_reviews(&mut view, &id)?;
        let checked = Checked::of_the_gate(&view, self.cx.actor(), "Reject")?.deciding(&id);
        let notices = Vec::from_iter(rutter_core::secrets::notice(reason));
        Ok(Outcome { id: Some(id), notices, ..self.write(checked)? })
    }

    /// Writes rutter's own bookkeeping, which holds no claim and needs no approval.
    pub fn record(&self, view: &View, reason: &str) -> Result<Outcome, Error> {
        self.write(Checked::bookkeeping(view, self.cx.actor(), reason)?)
    }

    /// Writes a plan that does no more than its `purpose` allows. Gives the receipt's id.
    pub fn apply(&self, purpose: Purpose, plan: Plan) -> Result<Option<String>, Error> {
        let checked = Checked::for_purpose(&self.vault, purpose, plan)?;
        let outcome = match purpose {
            Purpose::Session => self.write_for_anyone(checked),
            _ => self.write(checked),
        };
        Ok(outcome?.receipt)
    }
}
