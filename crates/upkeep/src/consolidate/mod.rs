//! `consolidate`: proposes fresh project pages and tidier notes, or opens orders for a model to.

mod account;
pub mod history;
pub mod judgment;
pub mod pages;
mod recount;
mod session;
mod tidy;

use rutter_context::{Cx, Error, Op, Publish, Reply, Screen};
use rutter_core::text::count;
use rutter_gate::{Gate, Offer, Offered, require_writer};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use tidy::LiveNotes;

pub use history::{History, Home};

/// Propose refreshed project pages, and the merging, superseding and archiving of notes
///
/// It reads the sessions, captured or imported, since each page was last brought up to date, and
/// writes only inside marked regions. No model is called, and nothing is deleted.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Consolidate {
    /// Open work orders for a model to write the pages, judge similar notes and make syntheses
    #[arg(long)]
    orders: bool,
    /// Only the project pages
    #[arg(long)]
    pages: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Consolidated {
    proposed: Vec<Offer>,
    /// How many of its proposals were waiting already.
    waiting: usize,
    /// The ids of the work orders that were opened.
    orders: Vec<String>,
    pub(crate) notices: Vec<String>,
}

impl Consolidated {
    /// Whether it is now in the inbox.
    pub(crate) fn note(&mut self, offered: Offered) -> bool {
        match offered {
            Offered::New(offer) => self.proposed.push(offer),
            Offered::Waiting => self.waiting += 1,
            Offered::Barred => {
                self.notices
                    .push("a charter sets autonomy A0 for a change, so it is left out".into());
                self.notices.dedup();
                return false;
            }
            Offered::Dropped(reason) => {
                self.notices.extend(reason);
                return false;
            }
        }
        true
    }
}

impl Op for Consolidate {
    const NAME: &'static str = "consolidate";
    type Access = Publish;
    type Reply = Consolidated;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Consolidated, Error> {
        let vault = cx.writable_vault()?;
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        require_writer(cx, &vault)?;
        let mut reply = Consolidated::default();
        let mut orders = pages::refresh(&gate, &view, self.orders, &mut reply)?;
        if !self.pages {
            let live = LiveNotes::of(&view);
            live.propose(&gate, self.orders, &mut reply)?;
            orders.extend(
                self.orders.then(|| judgment::orders(cx, &view, &live)).into_iter().flatten(),
            );
        }
        orders.retain(|order| !view.exists(&order.file(&vault)));
        orders.iter().try_for_each(|order| view.store(&order.file(&vault), order))?;
        gate.record(&view, "Open work orders")?;
        reply.orders = orders.into_iter().map(|order| order.id).collect();
        Ok(reply)
    }
}

impl Reply for Consolidated {
    fn render(&self, screen: &Screen) -> String {
        let lines: String = self.proposed.iter().map(|one| one.line(screen)).collect();
        let mut foot = vec![match self.proposed.len() {
            0 => "Nothing new to propose.".to_owned(),
            number => format!("{} made: `rutter inbox --review`.", count(number, "proposal")),
        }];
        foot.extend(
            (self.waiting > 0).then(|| format!("{} from before still in the inbox.", self.waiting)),
        );
        foot.extend((!self.orders.is_empty()).then(|| {
            format!("{} opened: `rutter work run`.", count(self.orders.len(), "work order"))
        }));
        format!("{lines}{}\n", foot.join(" "))
    }

    fn notices(&self) -> Vec<String> {
        self.notices.clone()
    }
}
