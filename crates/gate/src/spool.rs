//! Writes into the vault the session records that wait in the spool.

use std::path::Path;
use std::time::Duration;

use rutter_context::{Context, Cx, Error, Publish, state};
use rutter_sessions::{Archive, Spooled, archive, folder, waiting};
use rutter_vault::write::Door;
use rutter_vault::{Vault, disk};

#[derive(Default)]
pub struct Drained {
    pub recorded: usize,
    /// Why each of the others still waits.
    pub faults: Vec<String>,
}

/// Writes the records that wait for `vault`, oldest first.
pub fn drain(cx: &Cx<'_, Publish>, vault: &Vault, patience: Duration) -> Result<Drained, Error> {
    let mut drained = Drained::default();
    if waiting(cx) == 0 {
        return Ok(drained);
    }
    let door = cx.door(vault, patience)?;
    for file in disk::list(&folder(cx)?) {
        match store(cx, vault, &door, &file) {
            Ok(recorded) => drained.recorded += usize::from(recorded),
            Err(error) => drained.faults.push(error.message),
        }
    }
    Ok(drained)
}

fn store(cx: &Context<'_>, vault: &Vault, door: &Door<'_>, file: &Path) -> Result<bool, Error> {
    let Some(spooled) = state::load::<Spooled>(file)? else { return Ok(false) };
    let meant = spooled.vault.or_else(|| Some(cx.environment.absolute(cx.config.home_path()?)));
    if meant.and_then(|folder| dunce::canonicalize(folder).ok()).as_deref() != Some(vault.root()) {
        return Ok(false);
    }
    let is_wanted = !Archive::of(cx)?.is_forgotten(&archive::id_of(&spooled.record.session));
    let plan =
        spooled.record.plan(&spooled.id, spooled.identity.as_ref(), vault).filter(|_| is_wanted);
    if let Some(plan) = &plan {
        door.apply(plan, cx.now())?;
    }
    disk::remove(file)?;
    Ok(plan.is_some())
}
