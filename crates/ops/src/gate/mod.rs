//! The gate: whatever is to become permanent is checked here, and waits for a person unless the
//! person made the change or the vault's policy accepts it.

mod decide;
pub(crate) mod diff;
mod format;
mod guard;
mod inbox;
mod leaks;
pub(crate) mod ledger;
mod migration;
mod outcome;
mod policy;
mod proposal;
mod rejection;
mod remember;
mod undo;

pub(crate) use decide::{Accept, Reject};
pub(crate) use guard::Inspection;
pub(crate) use inbox::{Inbox, find, visible};
pub(crate) use migration::Migration;
pub(crate) use outcome::Outcome;
pub(crate) use policy::refuse_if_read_only;
pub(crate) use proposal::{Kind, Proposal, pick};
pub(crate) use remember::{Remember, description, first_sentence, free_path};
use rutter_core::text::printable;
use rutter_vault::write::Door;
pub(crate) use undo::Undo;

use crate::context::Context;
use crate::evidence::excerpt;
use crate::screen::PLACE;
use crate::view::{Content, View};
use crate::{Error, Screen, generated, shape, standpoint};

/// Why some changes are asked for.
pub(crate) struct Intent {
    pub kind: Kind,
    pub title: String,
    /// What is claimed, by which a rejected proposal is known again. By default, the new text.
    pub gist: Option<String>,
    pub project: Option<String>,
    /// The work order that this answers.
    pub order: Option<String>,
    /// It quotes sessions, so it waits where git does not look, and always for a person.
    pub on_device: bool,
    /// rutter thought of it, not whoever ran the command.
    pub is_rutters: bool,
    /// Bookkeeping to write together with the proposal: each file's text, or none to delete it.
    pub records: Vec<(String, Option<String>)>,
    /// What has been applied to the view before its other changes.
    pub migration: Migration,
    pub dry_run: bool,
}

impl Intent {
    pub fn new(kind: Kind, title: impl Into<String>) -> Self {
        Self {
            kind,
            title: title.into(),
            gist: None,
            project: None,
            order: None,
            on_device: false,
            is_rutters: false,
            records: Vec::new(),
            migration: Migration::default(),
            dry_run: false,
        }
    }
}

/// A direct edit. A person's is made at once; an agent's becomes a proposal.
pub(crate) fn edit(
    cx: &Context<'_>,
    door: &Door<'_>,
    mut view: View,
    intent: Intent,
) -> Result<Outcome, Error> {
    shape::file_new_notes(&mut view)?;
    let only_renews_pages = intent.kind == Kind::Upkeep
        && view.changes().all(|(path, _)| generated::is_at(&view, path));
    if standpoint::is_agent(cx) && !only_renews_pages || intent.dry_run {
        return propose(cx, door, view, intent);
    }
    let notices = Inspection::of(cx, &view, intent.kind)?.passed()?;
    publish(cx, door, view, (cx.actor(), &intent.title), None)
        .map(|outcome| Outcome { notices, ..outcome })
}

/// Puts the changes of `view` in the inbox, if they pass the checks.
pub(crate) fn propose(
    cx: &Context<'_>,
    door: &Door<'_>,
    mut view: View,
    intent: Intent,
) -> Result<Outcome, Error> {
    shape::file_new_notes(&mut view)?;
    let mut notices = Inspection::of(cx, &view, intent.kind)?.passed()?;
    if intent.dry_run || view.changes().next().is_none() && intent.records.is_empty() {
        return Ok(Outcome { dry_run: intent.dry_run, notices, ..Outcome::of(&view) });
    }
    let mut inbox = view.afresh()?;
    for (file, text) in &intent.records {
        inbox.change(file, text.clone().map_or(Content::Gone, Content::Text))?;
    }
    if view.changes().next().is_none() {
        return record(cx, door, &inbox, "Close a work order");
    }
    let (on_device, proposal) = (intent.on_device, Proposal::of(cx, &view, intent)?);
    let verdict = policy::consult(cx, &view, &proposal)?;
    let verdict = if on_device { policy::Verdict::Wait(None) } else { verdict };
    // A person who asks again for a change that they turned down has changed their mind.
    if proposal.kind != Kind::Evolution || standpoint::is_agent(cx) {
        rejection::refuse_if_repeated(&inbox, &proposal)?;
    }
    let waiting: Vec<Proposal> = Proposal::waiting(&inbox);
    if let Some(twin) =
        waiting.iter().find(|other| other.gist == proposal.gist && other.hash() == proposal.hash())
    {
        notices.push("the same proposal was waiting already".into());
        record(cx, door, &inbox, "Close a work order")?;
        return Ok(Outcome { notices, is_repeat: true, ..Outcome::waiting(&view, twin) });
    }
    for outdated in
        waiting.iter().filter(|other| other.order.is_some() && other.order == proposal.order)
    {
        notices.push(format!("this replaces the proposal {}", outdated.id));
        inbox.remove(&outdated.path)?;
    }
    inbox.put(&proposal.path, proposal.to_text())?;
    record(cx, door, &inbox, &format!("Propose {}", proposal.id))?;
    let outcome = match verdict {
        policy::Verdict::Accept => decide::accept(cx, door, view.afresh()?, &proposal, "policy")?,
        policy::Verdict::Wait(reason) => {
            notices.extend(reason);
            Outcome::waiting(&view, &proposal)
        }
    };
    Ok(Outcome { notices, ..outcome })
}

/// Proposes what rutter thought of itself. It is no error if the same waits already, was rejected,
/// or does not pass the checks.
pub(crate) fn offer(
    cx: &Context<'_>,
    door: &Door<'_>,
    view: View,
    intent: Intent,
) -> Result<Offered, Error> {
    let title = intent.title.clone();
    match propose(cx, door, view, intent) {
        Ok(Outcome { is_repeat: true, .. }) => Ok(Offered::Waiting),
        Ok(Outcome { id: Some(id), .. }) => Ok(Offered::New(Offer { id, title })),
        Ok(_) => Ok(Offered::Dropped(None)),
        Err(error) if error.code == "rejected-before" => Ok(Offered::Dropped(None)),
        Err(error) if error.exit == crate::Exit::Objection => {
            Ok(Offered::Dropped(Some(format!("{title}: {error}"))))
        }
        Err(error) => Err(error),
    }
}

pub(crate) enum Offered {
    New(Offer),
    Waiting,
    /// With the reason, if the user should hear of it.
    Dropped(Option<String>),
}

#[derive(serde::Serialize, schemars::JsonSchema)]
pub(crate) struct Offer {
    pub id: String,
    pub title: String,
}

impl Offer {
    pub fn line(&self, screen: &Screen) -> String {
        format!("{}  {}\n", screen.paint(PLACE, &self.id), printable(&self.title))
    }
}

/// Writes rutter's own bookkeeping, which holds no claim and needs no approval.
pub(crate) fn record(
    cx: &Context<'_>,
    door: &Door<'_>,
    view: &View,
    reason: &str,
) -> Result<Outcome, Error> {
    ledger::apply(cx, door, view, view.plan(cx.actor(), reason)?)
}

/// Writes checked changes, with the excerpts and generated pages that follow from them.
fn publish(
    cx: &Context<'_>,
    door: &Door<'_>,
    mut view: View,
    (actor, reason): (&str, &str),
    proposal: Option<&str>,
) -> Result<Outcome, Error> {
    excerpt::keep(cx, &mut view)?;
    generated::renew(&mut view)?;
    let mut plan = view.plan(actor, reason)?;
    plan.proposal = proposal.map(Into::into);
    Ok(Outcome { id: plan.proposal.clone(), ..ledger::apply(cx, door, &view, plan)? })
}
