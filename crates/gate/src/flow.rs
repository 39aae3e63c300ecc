//! The gate: whatever is to become permanent is checked here, and waits for a person unless the
//! person made the change or the vault's policy accepts it.

use rutter_context::{Content, Context, Error, Exit, PLACE, Screen, View};
use rutter_core::text::printable;
use rutter_vault::write::Door;

use crate::guard::Inspection;
use crate::ledger::{publish, record};
use crate::outcome::Outcome;
use crate::policy::Verdict;
use crate::proposal::{Intent, Proposal, ProposalKind};
use crate::{decide, filing, generated, policy, rejection};

/// A direct edit. A person's is made at once; an agent's becomes a proposal.
pub fn edit(
    cx: &Context<'_>,
    door: &Door<'_>,
    mut view: View,
    intent: Intent,
) -> Result<Outcome, Error> {
    filing::file_new_notes(&mut view)?;
    let only_renews_pages = intent.kind == ProposalKind::Upkeep
        && view.changes().all(|(path, _)| generated::is_at(&view, path));
    if cx.environment.is_agent() && !only_renews_pages || intent.dry_run {
        return propose(cx, door, view, intent);
    }
    let notices = Inspection::of(cx, &view, intent.kind)?.passed()?;
    publish(cx, door, view, (cx.actor(), &intent.title), None)
        .map(|outcome| Outcome { notices, ..outcome })
}

/// Puts the changes of `view` in the inbox, if they pass the checks.
pub fn propose(
    cx: &Context<'_>,
    door: &Door<'_>,
    mut view: View,
    intent: Intent,
) -> Result<Outcome, Error> {
    filing::file_new_notes(&mut view)?;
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
    let verdict = if on_device { Verdict::Wait(None) } else { verdict };
    // A person who asks again for a change that they turned down has changed their mind.
    if proposal.kind != ProposalKind::Evolution || cx.environment.is_agent() {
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
        Verdict::Accept => decide::accept(cx, door, view.afresh()?, &proposal, "policy")?,
        Verdict::Wait(reason) => {
            notices.extend(reason);
            Outcome::waiting(&view, &proposal)
        }
    };
    Ok(Outcome { notices, ..outcome })
}

/// Proposes what rutter thought of itself. It is no error if the same waits already, was rejected,
/// or does not pass the checks.
pub fn offer(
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
        Err(error) if error.exit == Exit::Objection => {
            Ok(Offered::Dropped(Some(format!("{title}: {error}"))))
        }
        Err(error) => Err(error),
    }
}

pub enum Offered {
    New(Offer),
    Waiting,
    /// With the reason, if the user should hear of it.
    Dropped(Option<String>),
}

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
