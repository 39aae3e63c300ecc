//! Applies a proposal that has been accepted.

use rutter_context::{Context, Error, View};
use rutter_records::{order, review};
use rutter_vault::write::Door;

use crate::guard::Inspection;
use crate::ledger;
use crate::outcome::Outcome;
use crate::proposal::Proposal;

pub fn accept(
    cx: &Context<'_>,
    door: &Door<'_>,
    mut view: View,
    proposal: &Proposal,
    actor: &str,
) -> Result<Outcome, Error> {
    proposal.stage(&mut view)?;
    order::close_batch(&mut view, proposal.order.as_deref())?;
    view.remove(&proposal.path)?;
    review::withdraw_reviews(&mut view, &proposal.id)?;
    let notices = Inspection::of(cx, &view, proposal.kind)?.passed()?;
    let reason = format!("Accept the {} from {}", proposal.kind.name(), proposal.actor);
    Ok(Outcome {
        notices,
        ..ledger::publish(cx, door, view, (actor, &reason), Some(&proposal.id))?
    })
}
