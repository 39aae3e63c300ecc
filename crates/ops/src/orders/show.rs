//! `work show`: all that is needed to answer an order, and nothing else need be read.

use std::collections::HashSet;

use rutter_context::{Cause, Context, Cx, Error, Op, Read, View};
use rutter_gate::Proposal;
use rutter_learn::{batch, lesson, questions, relate};
use rutter_records::{Order, OrderKind, own_prompt};
use rutter_upkeep::consolidate::{judgment, pages};
use rutter_upkeep::mine::distil;
use rutter_upkeep::rethink::triage;
use rutter_work::{Packet, review};
use schemars::JsonSchema;
use serde::Deserialize;

/// Print a work order: what to do, the material, and the form of the result
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Show {
    /// The order's id [default: the oldest that has no answer]
    id: Option<String>,
}

impl Op for Show {
    const NAME: &'static str = "work show";
    type Access = Read;
    type Reply = Packet;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Packet, Error> {
        let view = View::open(cx, &cx.writable_vault()?)?;
        let answered: HashSet<String> =
            Proposal::waiting(&view).into_iter().filter_map(|one| one.order).collect();
        let order = match &self.id {
            Some(id) => Order::find(&view, id)?,
            None => {
                let is_open = |order: &Order| !answered.contains(&order.id);
                let none = || {
                    Cause::NotFound
                        .error("no work order needs an answer")
                        .hint("`rutter learn` opens some")
                };
                Order::all(&view).into_iter().find(is_open).ok_or_else(none)?
            }
        };
        packet(cx, &view, &order)
    }
}

pub(super) fn packet(cx: &Context<'_>, view: &View, order: &Order) -> Result<Packet, Error> {
    use OrderKind::*;
    let view = &view.clone().for_audience(order.audience(&view.vault));
    let mut packet = match order.kind {
        Learn => lesson::packet(cx, view, order)?,
        Review => review::packet(view, order)?,
        Extract | Create | Enrich | Reflect | Reweave | Verify | Link => {
            batch::packet(cx, view, order)?
        }
        Distil => distil::packet(cx, view, order)?,
        Consolidate => pages::packet(cx, view, order)?,
        Compare | Synthesise => judgment::packet(view, order)?,
        Relate => relate::packet(cx, view, order)?,
        Questions => questions::packet(view, order)?,
        Triage => triage::packet(view, order)?,
    };
    packet.prompt =
        prompt(cx, view, &format!("{:?}", order.kind).to_lowercase(), &packet.prompt).into();
    let vault = cx.environment.vault.as_ref().and_then(|_| {
        Some(format!(" --vault {}", shlex::try_quote(view.vault.root().to_str()?).ok()?))
    });
    let submit =
        format!("rutter work submit {} result.json{}", order.id, vault.unwrap_or_default());
    Ok(Packet {
        id: order.id.clone(),
        kind: order.kind,
        title: order.title.clone().into(),
        submit,
        ..packet
    })
}

/// The vault's own prompt, if it has one and is trusted.
fn prompt(cx: &Context<'_>, view: &View, kind: &str, default: &str) -> String {
    let own = cx.relies_on(&view.vault).then(|| view.text(&own_prompt(view, kind))).flatten();
    own.as_deref().unwrap_or(default).trim().to_owned()
}
