//! Who holds an order, and how its attempts went. Leases are kept on the device, as git offers no
//! lock across machines. A second answer from another machine is simply refused.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use rutter_context::{Context, Cx, Error, Op, Publish, Reply, Screen, View, state};
use rutter_core::text::count;
use rutter_gate::{Proposal, require_writer};
use rutter_records::{Order, order};
use rutter_vault::disk::Lock;
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const MOST_ATTEMPTS: u32 = 3;
pub const LEASE: SignedDuration = SignedDuration::from_mins(15);

/// How far a work order has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OrderState {
    Open,
    Leased,
    /// Its result waits in the inbox.
    Answered,
    Failed,
}

/// The failed attempts at an order on this device, and when its lease ends.
#[derive(Default, Serialize, Deserialize)]
pub struct Standing {
    pub attempts: u32,
    pub error: Option<String>,
    pub until: Option<Timestamp>,
}

/// The leases and attempts of a vault's orders on this device.
pub struct Leases {
    pub folder: PathBuf,
    now: Timestamp,
    /// The waiting proposal of each order that has one.
    answered: HashMap<String, String>,
}

impl Leases {
    pub fn of(cx: &Context<'_>, view: &View) -> Result<Self, Error> {
        let answered = Proposal::waiting(view)
            .into_iter()
            .filter_map(|proposal| Some((proposal.order?, proposal.id)))
            .collect();
        Ok(Self { folder: Self::folder(cx, &view.vault)?, now: cx.now(), answered })
    }

    fn folder(cx: &Context<'_>, vault: &Vault) -> Result<PathBuf, Error> {
        Ok(cx.state_folder(vault)?.join("leases"))
    }

    pub fn standing(&self, order: &Order) -> Standing {
        state::load(&self.folder.join(&order.id)).ok().flatten().unwrap_or_default()
    }

    pub fn proposal(&self, order: &Order) -> Option<&String> {
        self.answered.get(&order.id)
    }

    fn lock_file(&self, order: &Order) -> PathBuf {
        self.folder.join(format!("{}.lock", order.id))
    }

    pub fn state(&self, order: &Order) -> OrderState {
        let standing = self.standing(order);
        match () {
            () if self.proposal(order).is_some() => OrderState::Answered,
            () if standing.attempts >= MOST_ATTEMPTS => OrderState::Failed,
            () if standing.until.is_some_and(|until| until > self.now)
                || Lock::is_held(&self.lock_file(order)) =>
            {
                OrderState::Leased
            }
            () => OrderState::Open,
        }
    }

    /// A runner's lease is a lock of the operating system, so it ends when the runner does.
    pub fn hold(&self, order: &Order) -> Result<Option<Lock>, Error> {
        Ok(Lock::acquire(&self.lock_file(order), Duration::ZERO)?)
    }

    pub fn note_failure(&self, order: &Order, error: &str) -> Result<u32, Error> {
        let attempts = self.standing(order).attempts + 1;
        state::save(
            &self.folder.join(&order.id),
            &Standing { attempts, error: Some(error.into()), until: None },
        )
        .map(|()| attempts)
    }

    /// Drops what is kept of orders that are closed. Call it under the vault's lock.
    pub fn sweep(&self, view: &View) -> Result<(), Error> {
        // By their files, since the view hides other projects' orders.
        let is_open = |id: &str| {
            let queues = [false, true].map(|private| order::queue(&view.vault, private));
            queues.iter().any(|queue| view.exists(&format!("{queue}/{id}.json")))
        };
        let is_spent = |file: &PathBuf| {
            !is_open(&file.file_stem().unwrap_or_default().to_string_lossy())
                && !Lock::is_held(file)
        };
        Ok(disk::list(&self.folder)
            .into_iter()
            .filter(is_spent)
            .try_for_each(|file| disk::remove(&file))?)
    }
}

/// Open failed or leased work orders again
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Retry {
    /// Their ids [default: all that have failed]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Reopened {
    orders: Vec<String>,
}

impl Op for Retry {
    const NAME: &'static str = "work retry";
    type Access = Publish;
    type Reply = Reopened;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Reopened, Error> {
        let view = View::open(cx, &cx.writable_vault()?)?;
        require_writer(cx, &view.vault)?;
        let leases = Leases::of(cx, &view)?;
        let mut orders =
            self.ids.iter().map(|id| Order::find(&view, id)).collect::<Result<Vec<_>, _>>()?;
        orders.extend(
            Order::all(&view)
                .into_iter()
                .filter(|order| self.ids.is_empty() && leases.state(order) == OrderState::Failed),
        );
        orders.iter().try_for_each(|order| disk::remove(&leases.folder.join(&order.id)))?;
        Ok(Reopened { orders: orders.into_iter().map(|order| order.id).collect() })
    }
}

impl Reply for Reopened {
    fn render(&self, _: &Screen) -> String {
        format!("Opened {} again.\n", count(self.orders.len(), "work order"))
    }
}
