//! `work take` and `work drop`: leasing an order, and giving one up.

use rutter_context::{Cause, Cx, Error, Op, Publish, View, state};
use rutter_core::path;
use rutter_gate::{Gate, Outcome, require_writer};
use rutter_learn::Batch;
use rutter_records::{Damaged, Order, order};
use rutter_work::{LEASE, Leases, OrderState, Packet, Standing};
use schemars::JsonSchema;
use serde::Deserialize;

use super::show;

/// Lease the next open work order for 15 minutes, and print it
///
/// For agents that share the queue: no other `work take` or `work run` gets it meanwhile.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Take {
    /// Only an order of this batch
    #[arg(long, value_name = "ID")]
    batch: Option<String>,
}

impl Op for Take {
    const NAME: &'static str = "work take";
    type Access = Publish;
    type Reply = Packet;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Packet, Error> {
        let vault = cx.writable_vault()?;
        require_writer(cx, &vault)?;
        let (_gate, view) = Gate::begin(cx, &vault)?;
        let leases = Leases::of(cx, &view)?;
        let all = Order::all(&view);
        let batches = all.iter().filter_map(|order| order.batch.as_deref());
        let hint = "`rutter work` lists the orders, with their batches";
        let batch = self
            .batch
            .map(|given| rutter_context::ids::pick(&given, batches, "open batch", hint))
            .transpose()?;
        let is_wanted =
            |order: &&Order| batch.is_none_or(|batch| order.batch.as_deref() == Some(batch));
        let order = all
            .iter()
            .filter(is_wanted)
            .find(|order| leases.state(order) == OrderState::Open)
            .cloned();
        let order = order.ok_or_else(|| {
            Cause::NotFound
                .error("no work order is free")
                .hint("`rutter work` lists those that are leased, answered or failed")
        })?;
        state::save(
            &leases.folder.join(&order.id),
            &Standing { until: Some(cx.now() + LEASE), ..leases.standing(&order) },
        )?;
        show::packet(cx, &view, &order)
    }
}

/// Give a work order up; a batch goes on without that step
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Abandon {
    /// The order's id
    id: String,
    /// Give its whole batch up
    #[arg(long)]
    batch: bool,
}

impl Op for Abandon {
    const NAME: &'static str = "work drop";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let vault = cx.writable_vault()?;
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let mut damaged = Damaged::orders(&view).into_iter();
        if let Some(damaged) = damaged.find(|one| path::stem(&one.file) == self.id) {
            view.remove(&damaged.file)?;
            let outcome = gate.record(&view, "Drop a work order")?;
            return Ok(outcome.headed(format!("Dropped {}:", self.id)));
        }
        let order = Order::find(&view, &self.id)?;
        if self.batch {
            order::close_batch(&mut view, order.batch.as_deref())?;
        } else if let Some(outcome) = Batch::skip(&gate, View::open(cx, &vault)?, &order) {
            let outcome =
                outcome.map_err(|error| error.hint("the batch cannot go on; --batch gives it up"));
            return outcome.map(|outcome| {
                if outcome.id.is_some() {
                    outcome
                } else {
                    outcome.headed(format!("Dropped {}:", order.id))
                }
            });
        }
        view.remove(&order.file(&vault))?;
        Ok(gate.record(&view, "Drop a work order")?.headed(format!("Dropped {}:", order.id)))
    }
}
