//! `page history`: the changes that can be undone, and what became of a proposal.

use std::cmp::Reverse;

use rutter_context::{Cx, Error, Op, Read, View};
use rutter_gate::history::{self, Action};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::standpoint;

/// List the changes to the vaults, newest first
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct History {
    /// How many to list
    limit: usize,
    /// Only the last decision on this proposal
    proposal: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Changes {
    changes: Vec<Change>,
    /// There are earlier ones.
    more: bool,
}

#[derive(Serialize, JsonSchema)]
struct Change {
    receipt: String,
    #[schemars(with = "String")]
    time: jiff::Timestamp,
    actor: String,
    action: Action,
    title: String,
    /// Why it was rejected.
    reason: Option<String>,
    /// References to the notes that it wrote.
    notes: Vec<String>,
    undone: bool,
    /// It was made in the team's vault.
    team: bool,
}

impl Op for History {
    const NAME: &'static str = "page history";
    type Access = Read;
    type Reply = Data<Changes>;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Self::Reply, Error> {
        let mut changes = Vec::new();
        for vault in standpoint::vaults(cx)? {
            let (view, root) = (View::open(cx, &vault)?, standpoint::root_of(cx, &vault));
            let (all, team) = (history::History::of(cx, &view), cx.is_project_vault(&vault));
            let found: Vec<history::Change> = match &self.proposal {
                Some(id) => all.decision_on(id).into_iter().collect(),
                None => all.changes().take(self.limit.saturating_add(1)).collect(),
            };
            changes.extend(found.into_iter().map(|one| Change {
                receipt: one.receipt,
                time: one.time,
                actor: one.actor,
                action: one.action,
                title: one.title,
                reason: one.reason,
                notes: one.notes.iter().map(|file| format!("{root}{file}")).collect(),
                undone: one.is_undone,
                team,
            }));
        }
        changes.sort_by_key(|change| Reverse(change.time));
        let more = changes.len() > self.limit;
        changes.truncate(self.limit);
        Ok(Data(Changes { changes, more }))
    }
}
