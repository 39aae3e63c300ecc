//! How this device's last sync of a vault went.

use jiff::Timestamp;
use rutter_context::{Context, state};
use rutter_vault::Vault;
use serde::{Deserialize, Serialize};

/// When the last sync ran, and why it failed if it did.
#[derive(Serialize, Deserialize)]
pub struct Last {
    pub time: Timestamp,
    pub error: Option<String>,
}

pub fn last(cx: &Context<'_>, vault: &Vault) -> Option<Last> {
    state::load(&cx.state_folder(vault).ok()?.join("sync.json")).ok()?
}
