//! `accept`: a person's approval of a proposal.

use rutter_context::{
    BAD, Cause, Cx, Error, Exit, Op, Publish, Reply, Screen, TIMEOUT, Unit, View, one_or_many,
};
use rutter_core::path;
use rutter_core::text::printable;
use rutter_gate::{Gate, Outcome, Proposal, inbox};
use rutter_learn::Batch;
use rutter_records::ReviewState;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
        let vault = cx.writable_vault()?;
        let gate = Gate::open(cx, &vault, TIMEOUT)?;
        let one = |id: &str| {
            let view = View::open(cx, &vault)?;
            let proposal = inbox::find(&view, id)?.1?;
            if self.seen.as_ref().is_some_and(|seen| *seen != proposal.hash()) {
                return Err(Cause::Conflict
                    .error(format!("{} has been edited since it was shown", proposal.id))
                    .hint("look at it again"));
            } else if !self.despite_review
                && inbox::review_of(&view, &proposal) == Some(ReviewState::Rework)
            {
                return Err(Cause::ReviewRework
                    .error(format!("a review of {} asks for rework", proposal.id))
                    .hint(format!(
                        "`rutter inbox {}` shows why; --despite-review accepts it anyway",
                        proposal.id
                    )));
            }
            gate.accept(view, &proposal, cx.actor()).map_err(|error| {
                let again = || Batch::propose_again(&gate, &View::open(cx, &vault).ok()?, proposal.order.as_deref())?.ok()?.id;
                match (error.cause == Cause::Conflict).then(again).flatten() {
                    Some(id) => error.hint(format!(
                        "no note was changed; its batch has been replayed on your edits, and waits as {id}"
                    )),
                    None => error,
                }
            })
        };
        let ids = match &self.id[..] {
            [] if self.all => {
                let entries = Proposal::all(&View::open(cx, &vault)?);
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
                Err(Error { mut message, hint, .. }) => {
                    message.extend(hint.map(|hint| format!("\n  {hint}")));
                    refused.push(Refusal { id: id.clone(), message });
                }
            }
            cx.environment.report("Accepting", Unit::Items, done + 1, ids.len());
        }
        Ok(Accepted::Many { items, refused })
    }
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
