//! Records that wait on the device until the vault can be written: it may be locked, on a drive
//! that is not mounted, or have settings that cannot be read.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rutter_vault::write::Door;
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Record;
use crate::Error;
use crate::context::{Context, Cx, Publish};
use crate::project::Identity;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Spooled {
    format: u32,
    id: String,
    /// The vault that was named; absent for the home vault, wherever that is by then.
    vault: Option<PathBuf>,
    record: Record,
    identity: Option<Identity>,
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Drained {
    /// Sessions written to the vault.
    pub recorded: usize,
    /// Why each of the others still waits.
    pub faults: Vec<String>,
}

fn folder(cx: &Context<'_>) -> Result<PathBuf, Error> {
    Ok(cx.environment.data_folder()?.join("spool"))
}

pub(crate) fn is_waiting(cx: &Context<'_>) -> bool {
    folder(cx).is_ok_and(|folder| !disk::list(&folder).is_empty())
}

/// Needs no lock, since each record has a file of its own.
pub(crate) fn spool(
    cx: &Context<'_>,
    record: Record,
    identity: Option<Identity>,
) -> Result<(), Error> {
    let (folder, id) = (folder(cx)?, disk::random_id(6));
    disk::create_private_folder(&folder)?;
    let file = folder.join(format!("{}-{id}.json", record.ended.as_millisecond()));
    let spooled =
        Spooled { format: FORMAT, id, vault: cx.environment.named_vault(), record, identity };
    Ok(disk::write(
        &file,
        &serde_json::to_vec(&spooled).map_err(|error| Error::failure("io", error))?,
    )?)
}

/// Writes the records that wait for `vault`, oldest first.
pub(crate) fn drain(
    cx: &Cx<'_, Publish>,
    vault: &Vault,
    patience: Duration,
) -> Result<Drained, Error> {
    let door = cx.door(vault, patience)?;
    let mut drained = Drained::default();
    for file in disk::list(&folder(cx)?) {
        match store(cx, vault, &door, &file) {
            Ok(recorded) => drained.recorded += usize::from(recorded),
            Err(error) => drained.faults.push(error.message),
        }
    }
    Ok(drained)
}

fn store(cx: &Context<'_>, vault: &Vault, door: &Door<'_>, file: &Path) -> Result<bool, Error> {
    let Some(bytes) = disk::read(file)? else { return Ok(false) };
    let spooled: Spooled = serde_json::from_slice(&bytes)
        .map_err(|error| rutter_vault::Error::invalid(file, error))?;
    rutter_vault::Error::check_format(file, spooled.format, FORMAT)?;
    let meant = spooled.vault.or_else(|| Some(cx.environment.absolute(cx.config.home_path()?)));
    if meant.and_then(|folder| dunce::canonicalize(folder).ok()).as_deref() != Some(vault.root()) {
        return Ok(false);
    }
    door.apply(&spooled.record.plan(&spooled.id, spooled.identity.as_ref(), vault), cx.now())?;
    disk::remove(file)?;
    Ok(true)
}
