//! The ways through the gate. A change waits for a person, unless a person made it or the vault's
//! policy accepts it.

use rutter_context::{Cause, Content, Error, Exit, PLACE, Screen, View};
use rutter_core::path;
use rutter_core::plan::Plan;
use rutter_core::text::printable;
use rutter_records::{order, review};

use crate::checked::{Checked, Purpose};
use crate::guard::Inspection;
use crate::inbox::Entry;
use crate::ledger::Gate;
use crate::outcome::Outcome;
use crate::policy::Verdict;
use crate::proposal::{Intent, Proposal, ProposalKind};
use crate::{filing, generated, inbox, mending, policy, rejection};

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
        let mut inbox = view.afresh()?;
        for (file, text) in &intent.records {
            inbox.change(file, text.clone().map_or(Content::Gone, Content::Text))?;
        }
        if view.changes().next().is_none() {
            return self.record(&inbox, "Close a work order");
        }
        let (on_device, proposal) = (intent.on_device, Proposal::of(self.cx, &view, intent)?);
        let verdict = policy::consult(self.cx, &view, &proposal)?;
        let verdict = if on_device { Verdict::Wait(None) } else { verdict };
        // A person who asks again for a change that they turned down has changed their mind.
        if proposal.kind != ProposalKind::Evolution || self.cx.environment.is_agent() {
            rejection::refuse_if_repeated(&inbox, &proposal)?;
        }
        let waiting: Vec<Proposal> = Proposal::waiting(&inbox);
        let is_twin =
            |other: &&Proposal| other.gist == proposal.gist && other.hash() == proposal.hash();
        if let Some(twin) = waiting.iter().find(is_twin) {
            notices.push("the same proposal was waiting already".into());
            self.record(&inbox, "Close a work order")?;
            return Ok(Outcome { notices, is_repeat: true, ..Outcome::waiting(&view, twin) });
        }
        for outdated in
            waiting.iter().filter(|other| other.order.is_some() && other.order == proposal.order)
        {
            notices.push(format!("this replaces the proposal {}", outdated.id));
            inbox.remove(&outdated.path)?;
        }
        proposal.save(&mut inbox)?;
        self.record(&inbox, &format!("Propose {}", proposal.id))?;
        let outcome = match verdict {
            Verdict::Accept => self.accept(view.afresh()?, &proposal, "policy")?,
            Verdict::Wait(reason) => {
                notices.extend(reason);
                Outcome::waiting(&view, &proposal)
            }
        };
        Ok(Outcome { notices, ..outcome })
    }

    /// Proposes what rutter thought of itself. It is no error if the same waits already, was rejected,
    /// or does not pass the checks.
    pub fn offer(&self, view: View, intent: Intent) -> Result<Offered, Error> {
        let title = intent.title.clone();
        match self.propose(view, intent) {
            Ok(Outcome { is_repeat: true, .. }) => Ok(Offered::Waiting),
            Ok(Outcome { id: Some(id), .. }) => Ok(Offered::New(Offer { id, title })),
            Ok(_) => Ok(Offered::Dropped(None)),
            Err(error) if error.cause == Cause::RejectedBefore => Ok(Offered::Dropped(None)),
            Err(error) if error.exit() == Exit::Objection => {
                Ok(Offered::Dropped(Some(format!("{title}: {error}"))))
            }
            Err(error) => Err(error),
        }
    }

    /// Applies `proposal` to the vault as it is now, after checking it again.
    pub fn accept(
        &self,
        mut view: View,
        proposal: &Proposal,
        actor: &str,
    ) -> Result<Outcome, Error> {
        proposal.stage(&mut view)?;
        order::close_batch(&mut view, proposal.order.as_deref())?;
        view.remove(&proposal.path)?;
        review::withdraw_reviews(&mut view, &proposal.id)?;

        let reason = format!("Accept the {} from {}", proposal.kind.name(), proposal.actor);
        let (checked, notices) =
            Checked::knowledge(self.cx, &view, proposal.kind, (actor, &reason))?;
        let outcome = self.write(checked.deciding(&proposal.id))?;
        Ok(Outcome { id: Some(proposal.id.clone()), notices, ..outcome })
    }

    /// Turns down an item of the inbox. A note that a person put there is kept.
    pub fn reject(&self, entry: Entry, reason: Option<&str>) -> Result<Outcome, Error> {
        let mut view = View::open(self.cx, &self.vault)?;
        let (id, (file, parsed)) = (inbox::id_of(&entry), entry);
        match parsed {
            Ok(capture) if capture.kind == ProposalKind::Capture => {
                let (folder, name) = (rejection::folder(&view, &capture), path::file_name(&file));
                mending::relocate(&mut view, &file, &format!("{folder}/{id}-{name}"))?;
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

    /// Deletes what `view` lacks, and keeps nothing from which `undo` could bring it back.
    pub fn forget(&self, view: &View) -> Result<(), Error> {
        self.write(Checked::bookkeeping(view, self.cx.actor(), "Forget")?.for_good()).map(drop)
    }

    /// Writes a plan that does no more than its `purpose` allows. Gives the receipt's id.
    pub fn apply(&self, purpose: Purpose, plan: Plan) -> Result<Option<String>, Error> {
        Ok(self.write(Checked::for_purpose(&self.vault, purpose, plan)?)?.receipt)
    }
}

/// What became of a change that rutter thought of itself.
pub enum Offered {
    New(Offer),
    Waiting,
    /// With the reason, if the user should hear of it.
    Dropped(Option<String>),
}

/// A proposal that rutter has just made.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Offer {
    pub id: String,
    pub title: String,
}

impl Offer {
    pub fn line(&self, screen: &Screen) -> String {
        format!("{}  {}\n", screen.paint(PLACE, &self.id), printable(&self.title))
    }
}
