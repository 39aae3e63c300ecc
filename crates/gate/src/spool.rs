//! Writes into the vault the session records that wait in the spool.

use std::time::Duration;

use rutter_context::{Cx, Error, Publish};
use rutter_sessions::spool::{self, Drained};
use rutter_vault::Vault;

use crate::checked::Purpose;
use crate::ledger::Gate;

/// Writes the records that wait for `vault`, oldest first.
pub fn drain(cx: &Cx<'_, Publish>, vault: &Vault, timeout: Duration) -> Result<Drained, Error> {
    if spool::waiting(cx) == 0 {
        return Ok(Drained::default());
    }
    let gate = Gate::open(cx, vault, timeout)?;
    spool::hand_over(cx, vault, &|plan| gate.apply(Purpose::Session, plan).map(drop))
}
