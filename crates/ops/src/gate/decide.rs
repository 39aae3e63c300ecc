//! `accept` and `reject`: a person's word on a proposal.

use rutter_core::path;
use rutter_core::text::printable;
use rutter_vault::write::Door;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Inspection, Kind, Outcome, Proposal, inbox, ledger, rejection};
use crate::context::{Context, Cx, PATIENCE, Publish};
use crate::operation::{Op, Reply, one_or_many};
use crate::screen::BAD;
use crate::view::View;
use crate::{Error, Exit, Screen, note, work};

/// Make a proposal permanent
///
/// It is checked again, and applied whole or not at all. A file that was edited since the proposal
/// was made is never overwritten.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Accept {
    /// As `rutter inbox` lists it, or the start of it
    #[arg(value_name = "ID", required_unless_present = "all")]
    #[serde(deserialize_with = "one_or_many")]
    id: Vec<String>,
    /// Every proposal, oldest first; each stands or falls alone
    #[arg(long, conflicts_with = "id")]
    all: bool,
    /// Only if the proposal still has this hash, as `rutter inbox ID` printed it
    #[arg(long, value_name = "HASH")]
    seen: Option<String>,
    /// Even if a review asked for rework
    #[arg(long)]
    despite_review: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Accepted {
    One(Outcome),
    Many { items: Vec<Outcome>, refused: Vec<Refusal> },
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Refusal {
    id: String,
    message: String,
}

impl Op for Accept {
    const NAME: &'static str = "accept";
    type Access = Publish;
    type Reply = Accepted;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Accepted, Error> {
        let vault = cx.vault_of_ours()?;
        let door = cx.door(&vault, PATIENCE)?;
        let one = |id: &str| {
            let view = View::open(&vault)?;
            let proposal = inbox::find(cx, &view, id)?.1?;
            if self.seen.as_ref().is_some_and(|seen| *seen != proposal.hash()) {
                return Err(Error::refused(
                    "conflict",
                    format!("{} has been edited since it was shown", proposal.id),
                )
                .hint("look at it again"));
            } else if !self.despite_review
                && work::review_of(&view, &proposal) == Some(work::ReviewState::Rework)
            {
                return Err(Error::refused(
                    "review-rework",
                    format!("a review of {} asks for rework", proposal.id),
                )
                .hint(format!(
                    "`rutter inbox {}` shows why; --despite-review accepts it anyway",
                    proposal.id
                )));
            }
            accept(cx, &door, view, &proposal, cx.actor())
        };
        let ids = match &self.id[..] {
            [] if self.all => {
                let entries = inbox::visible(cx, &View::open(&vault)?);
                entries
                    .iter()
                    .filter(|(file, _)| path::is_proposal(file))
                    .map(inbox::id_of)
                    .collect()
            }
            [] => return Err(Error::usage("name a proposal, or give --all")),
            [id] => return one(id).map(Accepted::One),
            ids => ids.to_vec(),
        };
        let (mut items, mut refused) = (Vec::new(), Vec::new());
        for (done, id) in ids.iter().enumerate() {
            match one(id) {
                Ok(outcome) => items.push(outcome),
                Err(Error { message, hint, .. }) => {
                    refused.push(Refusal {
                        id: id.clone(),
                        message: [Some(message), hint]
                            .into_iter()
                            .flatten()
                            .collect::<Vec<_>>()
                            .join("\n  "),
                    });
                }
            }
            cx.environment.report("Accepting", crate::Unit::Items, done + 1, ids.len());
        }
        Ok(Accepted::Many { items, refused })
    }
}

pub(super) fn accept(
    cx: &Context<'_>,
    door: &Door<'_>,
    mut view: View,
    proposal: &Proposal,
    actor: &str,
) -> Result<Outcome, Error> {
    if let Err(clash) = proposal.stage(&mut view) {
        let again = (clash.code == "conflict").then(|| {
            work::Batch::propose_again(
                cx,
                door,
                &View::open(&view.vault).ok()?,
                proposal.order.as_deref(),
            )
        });
        return Err(match again.flatten().and_then(|outcome| outcome.ok()?.id) {
            Some(id) => clash.hint(format!(
                "no note was changed; its batch has been replayed on your edits, and waits as {id}"
            )),
            None => clash,
        });
    }
    work::close_batch(&mut view, proposal.order.as_deref())?;
    view.remove(&proposal.path)?;
    work::withdraw_reviews(&mut view, &proposal.id)?;
    let notices = Inspection::of(cx, &view, proposal.kind)?.passed()?;
    let reason = format!("Accept the {} from {}", proposal.kind.name(), proposal.actor);
    Ok(Outcome { notices, ..super::publish(cx, door, view, (actor, &reason), Some(&proposal.id))? })
}

impl Reply for Accepted {
    fn render(&self, screen: &Screen) -> String {
        match self {
            Self::One(outcome) => outcome.render(screen),
            Self::Many { items, refused } if items.is_empty() && refused.is_empty() => {
                "No proposal is waiting.\n".into()
            }
            Self::Many { items, refused } => {
                let refusal = |one: &Refusal| {
                    format!(
                        "{} {}\n",
                        screen.paint(BAD, &format!("Not accepted {}:", one.id)),
                        printable(&one.message)
                    )
                };
                items
                    .iter()
                    .map(|item| item.render(screen))
                    .chain(refused.iter().map(refusal))
                    .collect()
            }
        }
    }

    fn notices(&self) -> Vec<String> {
        match self {
            Self::One(outcome) => outcome.notices(),
            Self::Many { items, .. } => items.iter().flat_map(Reply::notices).collect(),
        }
    }

    fn exit(&self) -> Exit {
        if matches!(self, Self::Many { refused, .. } if !refused.is_empty()) {
            Exit::Objection
        } else {
            Exit::Done
        }
    }
}

/// Turn a proposal down
///
/// The same can be proposed again only with a source that it did not cite. A note that you put in
/// the inbox yourself is moved to ops/rejected/.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Reject {
    /// As `rutter inbox` lists it, or the start of it
    id: String,
    /// Told to whoever proposes it again
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Op for Reject {
    const NAME: &'static str = "reject";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let vault = cx.vault_of_ours()?;
        let (door, mut view) = (cx.door(&vault, PATIENCE)?, View::open(&vault)?);
        let entry = inbox::find(cx, &view, &self.id)?;
        let id = inbox::id_of(&entry);
        let (file, parsed) = entry;
        match parsed {
            Ok(capture) if capture.kind == Kind::Capture => {
                let place = format!(
                    "{}/{id}-{}",
                    rejection::folder(&view, &capture),
                    path::file_name(&file)
                );
                note::relocate(&mut view, &file, &place)?;
            }
            Ok(proposal) => {
                rejection::record(&mut view, &proposal, self.reason.as_deref())?;
                work::close_batch(&mut view, proposal.order.as_deref())?;
            }
            Err(_) => {}
        }
        view.remove(&file)?;
        work::withdraw_reviews(&mut view, &id)?;
        let mut plan = view.plan(cx.actor(), "Reject")?;
        plan.proposal = Some(id.clone());
        let outcome = ledger::apply(cx, &door, &view, plan)?.headed(format!("Rejected {id}:"));
        Ok(Outcome { id: Some(id), ..outcome })
    }
}
