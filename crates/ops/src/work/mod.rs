//! Work orders: where judgment is needed, a bounded packet goes to an agent, and its result is
//! checked before it becomes a proposal.

mod order;
mod page;
mod publish;
mod result;
mod review;
mod show;
mod stale;
mod submit;
mod verify;

pub(crate) use order::{Order, queue};
pub(crate) use review::{
    Review, ReviewState, review_findings, review_of, review_remarks, review_state, withdraw_reviews,
};
use rutter_core::text::{count, printable};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(crate) use show::Show;
pub(crate) use stale::Stale;
pub(crate) use submit::Submit;
pub(crate) use verify::occurs;

use crate::context::{Cx, Read};
use crate::gate::Proposal;
use crate::operation::{Op, Reply};
use crate::screen::{FAINT, PLACE};
use crate::view::View;
use crate::{Error, Screen};

/// List the open work orders; `work show` prints one, and `work submit` answers it
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Work {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Queue {
    orders: Vec<Queued>,
}

#[derive(Serialize, JsonSchema)]
struct Queued {
    id: String,
    kind: order::Kind,
    title: String,
    /// The result that waits in the inbox.
    proposal: Option<String>,
}

impl Op for Work {
    const NAME: &'static str = "work";
    type Access = Read;
    type Reply = Queue;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Queue, Error> {
        let view = View::open(&cx.vault_of_ours()?)?;
        let waiting: Vec<Proposal> =
            Proposal::all(&view).into_iter().filter_map(|(_, parsed)| parsed.ok()).collect();
        let queued = |Order { id, kind, title, .. }| {
            let proposal = waiting
                .iter()
                .find(|one| one.order.as_ref() == Some(&id))
                .map(|one| one.id.clone());
            Queued { id, kind, title, proposal }
        };
        Ok(Queue { orders: Order::visible(cx, &view).into_iter().map(queued).collect() })
    }
}

impl Reply for Queue {
    fn render(&self, screen: &Screen) -> String {
        let line = |order: &Queued| {
            let answered = order
                .proposal
                .as_ref()
                .map(|id| screen.paint(FAINT, &format!("  (answered: {id} waits in the inbox)")));
            format!(
                "{}  {}{}\n",
                screen.paint(PLACE, &order.id),
                printable(&order.title),
                answered.unwrap_or_default()
            )
        };
        let open: Vec<&Queued> =
            self.orders.iter().filter(|order| order.proposal.is_none()).collect();
        let foot = match open.first() {
            Some(first) => format!(
                "{} to answer. Next: rutter work show {}\n",
                count(open.len(), "work order"),
                printable(&first.id)
            ),
            None => "No work order needs an answer.\n".into(),
        };
        self.orders.iter().map(line).chain([foot]).collect()
    }
}
