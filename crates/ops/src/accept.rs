//! `accept`: a person's approval of a proposal.

use std::collections::BTreeMap;

use rutter_context::{
    BAD, Cause, Cx, Error, Exit, Op, Publish, Reply, Screen, TIMEOUT, Unit, View, one_or_many,
};
use rutter_core::path;
use rutter_core::text::printable;
use rutter_gate::{Gate, Outcome, Proposal, inbox};
use rutter_learn::Batch;
use rutter_records::{BATCHES, ReviewState};
use rutter_vault::Vault;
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
    /// Every proposal that `rutter inbox` lists, oldest first; each stands or falls alone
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
        let mut parts: Vec<(Vault, Vec<String>)> = Vec::new();
        for id in &self.id {
            let vault = inbox::vault_of(cx, id)?;
            match parts.iter_mut().find(|(known, _)| known.root() == vault.root()) {
                Some((_, ids)) => ids.push(id.clone()),
                None => parts.push((vault, vec![id.clone()])),
            }
        }
        if self.id.is_empty() {
            parts.extend(cx.deciding_vaults()?.into_iter().map(|vault| (vault, Vec::new())));
        }
        let (mut items, mut refused) = (Vec::new(), Vec::new());
        for (vault, ids) in parts {
            for (id, result) in self.in_vault(cx, vault, &ids)? {
                match result {
                    result if self.id.len() == 1 => return result.map(Accepted::One),
                    Ok(outcome) => items.push(outcome),
                    Err(Error { mut message, hint, .. }) => {
                        message.extend(hint.map(|hint| format!("\n  {hint}")));
                        refused.push(Refusal { id, message });
                    }
                }
            }
        }
        Ok(Accepted::Many { items, refused })
    }
}

/// An id as it was given, and what became of it.
type Decided = (String, Result<Outcome, Error>);

impl Accept {
    fn in_vault(
        &self,
        cx: &Cx<'_, Publish>,
        vault: Vault,
        ids: &[String],
    ) -> Result<Vec<Decided>, Error> {
        let gate = Gate::open(cx, &vault, TIMEOUT)?;
        let view = View::open(cx, &vault)?;
        let items = inbox::Items::of(&view);
        let given: Vec<String> = match ids {
            [] if self.all => {
                let proposals = items.entries.iter().filter(|(file, _)| path::is_proposal(file));
                proposals.map(inbox::id_of).collect()
            }
            [] => return Err(Error::usage("name a proposal, or give --all")),
            ids => ids.to_vec(),
        };
        let (mut results, mut admitted) = (BTreeMap::new(), Vec::new());
        for (at, id) in given.iter().enumerate() {
            match items.proposal(id).and_then(|one| self.admit(&view, one).map(|()| one)) {
                Ok(proposal) => admitted.push((at, proposal)),
                Err(error) => drop(results.insert(at, Err(error))),
            }
        }
        let ids: Vec<&str> = admitted.iter().map(|(_, proposal)| proposal.id.as_str()).collect();
        gate.accept_each(&ids, &mut |index, result| {
            results.insert(admitted[index].0, result);
            if given.len() > 1 {
                cx.environment.report("Accepting", Unit::Items, results.len(), given.len());
            }
        })?;
        let batches: Vec<String> = view.record_files(BATCHES).collect();
        for (at, proposal) in admitted {
            let batch = proposal.order.as_deref();
            if let Some(Err(error)) = results.get_mut(&at)
                && error.cause == Cause::Conflict
                && batches.iter().any(|file| Some(path::stem(file)) == batch)
                && let Some(Ok(Outcome { id: Some(id), .. })) =
                    Batch::propose_again(&gate, &View::open(cx, &vault)?, batch)
            {
                let replayed = "its batch has been replayed on your edits";
                error.hint = Some(format!("no note was changed; {replayed}, and waits as {id}"));
            }
        }
        Ok(given.into_iter().zip(results.into_values()).collect())
    }

    /// Refuses a proposal that is not as it was seen, or that a review holds back.
    fn admit(&self, view: &View, proposal: &Proposal) -> Result<(), Error> {
        let id = &proposal.id;
        proposal.require_hash(self.seen.as_deref())?;
        if self.despite_review {
            Ok(())
        } else if let Some(damaged) = inbox::damaged_review(view, proposal) {
            Err(Cause::ReviewRework
                .error(damaged.named())
                .hint("restore it from git; --despite-review accepts the proposal anyway"))
        } else if inbox::review_of(view, proposal) == Some(ReviewState::Rework) {
            Err(Cause::ReviewRework
                .error(format!("a review of {id} asks for rework"))
                .hint(format!("`rutter inbox {id}` shows why; --despite-review accepts it anyway")))
        } else {
            Ok(())
        }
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
