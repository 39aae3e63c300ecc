//! Records that wait on the device until the vault can be written: it may be locked, on a drive
//! that is not mounted, or have settings that cannot be read.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rutter_vault::write::Door;
use rutter_vault::{Vault, disk};
use serde::{Deserialize, Serialize};

use super::Record;
use crate::archive::{self, Archive};
use crate::context::{Context, Cx, Publish};
use crate::project::Identity;
use crate::{Error, state};

#[derive(Serialize, Deserialize)]
struct Spooled {
    id: String,
    /// The vault that was named; absent for the home vault, wherever that is by then.
    vault: Option<PathBuf>,
    record: Record,
    identity: Option<Identity>,
}

#[derive(Default)]
pub(crate) struct Drained {
    pub recorded: usize,
    /// Why each of the others still waits.
    pub faults: Vec<String>,
}

fn folder(cx: &Context<'_>) -> Result<PathBuf, Error> {
    Ok(cx.environment.data_folder()?.join("spool"))
}

/// How many records wait.
pub(crate) fn waiting(cx: &Context<'_>) -> usize {
    folder(cx).map_or(0, |folder| disk::list(&folder).len())
}

/// Needs no lock, since each record has a file of its own.
pub(super) fn add(
    cx: &Context<'_>,
    vault: Option<PathBuf>,
    record: Record,
    identity: Option<Identity>,
) -> Result<(), Error> {
    let id = disk::random_id(6);
    let file = folder(cx)?.join(format!("{}-{id}.json", record.ended.as_millisecond()));
    state::save(&file, &Spooled { id, vault, record, identity })
}

pub(crate) fn discard_waiting(cx: &Context<'_>, session: &str) -> Result<(), Error> {
    for file in disk::list(&folder(cx)?) {
        if let Ok(Some(Spooled { record, .. })) = state::load(&file)
            && archive::id_of(&record.session) == session
        {
            disk::remove(&file)?;
        }
    }
    Ok(())
}

/// Writes the records that wait for `vault`, oldest first.
pub(crate) fn drain(
    cx: &Cx<'_, Publish>,
    vault: &Vault,
    patience: Duration,
) -> Result<Drained, Error> {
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
