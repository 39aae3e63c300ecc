//! `work`: lists the work orders that wait for an answer.

use rutter_context::{Context, Cx, Error, FAINT, Op, PLACE, Read, Reply, Screen, Skipped, View};
use rutter_core::text::{count, printable};
use rutter_records::{Damaged, Order, OrderKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::lease::{Leases, OrderState, Standing};

/// List the open work orders; `work show` prints one, and `work submit` answers it
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Work {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Queue {
    orders: Vec<Queued>,
    /// The orders and batches that cannot be read.
    damaged: Vec<Skipped>,
}

#[derive(Serialize, JsonSchema)]
struct Queued {
    id: String,
    kind: OrderKind,
    title: String,
    /// The result that waits in the inbox.
    proposal: Option<String>,
    state: OrderState,
    /// How often a runner has failed at it, and why last.
    attempts: u32,
    error: Option<String>,
}

/// What to tell whoever has just opened `orders`, if there are any.
pub fn how_to_answer(orders: &[String]) -> Option<String> {
    let first = orders.first()?;
    let number = count(orders.len(), "work order");
    Some(format!(
        "{number} open. Next: rutter work run, or have your agent answer rutter work show {first}"
    ))
}

/// The state of each order that the caller may see.
pub fn states(cx: &Context<'_>, view: &View) -> Result<Vec<OrderState>, Error> {
    let leases = Leases::of(cx, view)?;
    Ok(Order::all(view).iter().map(|order| leases.state(order)).collect())
}

/// The ids of the failed orders that are not private.
pub fn failed(cx: &Context<'_>, view: &View) -> Result<Vec<String>, Error> {
    let leases = Leases::of(cx, view)?;
    let orders = Order::all(view)
        .into_iter()
        .filter(|order| !order.private && leases.state(order) == OrderState::Failed);
    Ok(orders.map(|order| order.id).collect())
}

impl Op for Work {
    const NAME: &'static str = "work";
    type Access = Read;
    type Reply = Queue;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Queue, Error> {
        let view = View::open(cx, &cx.writable_vault()?)?;
        let leases = Leases::of(cx, &view)?;
        let queued = |order: Order| {
            let Standing { attempts, error, .. } = leases.standing(&order);
            Queued {
                proposal: leases.proposal(&order).cloned(),
                state: leases.state(&order),
                attempts,
                error,
                id: order.id,
                kind: order.kind,
                title: order.title,
            }
        };
        let damaged = Damaged::orders(&view).into_iter().chain(Damaged::batches(&view));
        Ok(Queue {
            orders: Order::all(&view).into_iter().map(queued).collect(),
            damaged: damaged.map(|one| Skipped { reason: one.message(), path: one.file }).collect(),
        })
    }
}

impl Reply for Queue {
    fn render(&self, screen: &Screen) -> String {
        let line = |order: &Queued| {
            let remark = match order.state {
                OrderState::Open => None,
                OrderState::Leased => Some("leased".to_owned()),
                OrderState::Answered => {
                    order.proposal.as_ref().map(|id| format!("answered: {id} waits in the inbox"))
                }
                OrderState::Failed => order.error.as_ref().map(|error| format!("failed: {error}")),
            };
            let answered = remark.map(|remark| screen.paint(FAINT, &format!("  ({remark})")));
            format!(
                "{}  {}{}\n",
                screen.paint(PLACE, &order.id),
                printable(&order.title),
                answered.unwrap_or_default()
            )
        };
        let open: Vec<&Queued> =
            self.orders.iter().filter(|order| order.state == OrderState::Open).collect();
        let foot = match open.first() {
            Some(first) => format!(
                "{} to answer. Next: rutter work run, or rutter work show {}\n",
                count(open.len(), "work order"),
                printable(&first.id)
            ),
            None if self.orders.iter().any(|order| order.state == OrderState::Failed) => {
                "`rutter work retry` opens the failed ones again; `work drop ID` gives one up.\n"
                    .into()
            }
            None => "No work order needs an answer.\n".into(),
        };
        let damaged = self.damaged.iter().map(|one| one.line(screen, "Damaged:"));
        self.orders.iter().map(line).chain(damaged).chain([foot]).collect()
    }
}
