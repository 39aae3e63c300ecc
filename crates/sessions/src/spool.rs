//! Records that wait on the device until the vault can be written: it may be locked, on a drive
//! that is not mounted, or have settings that cannot be read.

use std::path::PathBuf;

use rutter_context::{Context, Error, Identity, state};
use rutter_vault::disk;
use serde::{Deserialize, Serialize};

use crate::archive;
use crate::record::Record;

#[derive(Serialize, Deserialize)]
pub struct Spooled {
    pub id: String,
    /// The vault that was named; absent for the home vault, wherever that is by then.
    pub vault: Option<PathBuf>,
    pub record: Record,
    pub identity: Option<Identity>,
}

pub fn folder(cx: &Context<'_>) -> Result<PathBuf, Error> {
    Ok(cx.environment.data_folder()?.join("spool"))
}

/// How many records wait.
pub fn waiting(cx: &Context<'_>) -> usize {
    folder(cx).map_or(0, |folder| disk::list(&folder).len())
}

/// Needs no lock, since each record has a file of its own.
pub(crate) fn add(
    cx: &Context<'_>,
    vault: Option<PathBuf>,
    record: Record,
    identity: Option<Identity>,
) -> Result<(), Error> {
    let id = disk::random_id(6);
    let file = folder(cx)?.join(format!("{}-{id}.json", record.ended.as_millisecond()));
    state::save(&file, &Spooled { id, vault, record, identity })
}

pub fn discard_waiting(cx: &Context<'_>, session: &str) -> Result<(), Error> {
    for file in disk::list(&folder(cx)?) {
        if let Ok(Some(Spooled { record, .. })) = state::load(&file)
            && archive::id_of(&record.session) == session
        {
            disk::remove(&file)?;
        }
    }
    Ok(())
}
