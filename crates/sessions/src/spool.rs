//! Records that wait on the device until the vault can be written: it may be locked, on a drive
//! that is not mounted, or have settings that cannot be read.

use std::path::{Path, PathBuf};

use rutter_context::{Context, Error, Identity, Projects, names, state};
use rutter_core::plan::Plan;
use rutter_vault::{Vault, disk};
use serde::{Deserialize, Serialize};

use crate::archive::{self, Archive};
use crate::record::Record;

#[derive(Serialize, Deserialize)]
struct Spooled {
    id: String,
    /// The vault that was named; absent for the home vault, wherever that is by then.
    vault: Option<PathBuf>,
    record: Record,
    identity: Option<Identity>,
}

fn folder(cx: &Context<'_>) -> Result<PathBuf, Error> {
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

/// How many records were written.
#[derive(Default)]
pub struct Drained {
    pub recorded: usize,
    /// Why each of the others still waits.
    pub faults: Vec<String>,
}

type Write<'a> = dyn Fn(Plan) -> Result<(), Error> + 'a;

/// Gives `write` the plan of each record that waits for `vault`, oldest first, and drops those written.
pub fn hand_over(cx: &Context<'_>, vault: &Vault, write: &Write<'_>) -> Result<Drained, Error> {
    let mut drained = Drained::default();
    for file in disk::list(&folder(cx)?) {
        match store(cx, vault, write, &file) {
            Ok(recorded) => drained.recorded += usize::from(recorded),
            Err(error) => drained.faults.push(error.message),
        }
    }
    Ok(drained)
}

fn store(cx: &Context<'_>, vault: &Vault, write: &Write<'_>, file: &Path) -> Result<bool, Error> {
    let Some(spooled) = state::load::<Spooled>(file)? else { return Ok(false) };
    let meant = spooled.vault.or_else(|| Some(cx.environment.absolute(cx.config.home_path()?)));
    if meant.and_then(|folder| dunce::canonicalize(folder).ok()).as_deref() != Some(vault.root()) {
        return Ok(false);
    }
    let is_wanted = !Archive::of(cx)?.is_forgotten(&archive::id_of(&spooled.record.session));
    let projects = Projects::load(vault);
    let identity = spooled.identity.map(|identity| match projects.of_identity(&identity) {
        Some(_) => identity,
        None => Identity { name: names::of(cx, &projects, &identity), ..identity },
    });
    let plan = spooled.record.plan(&spooled.id, identity.as_ref(), vault).filter(|_| is_wanted);
    let is_written = plan.map(write).transpose()?.is_some();
    disk::remove(file)?;
    Ok(is_written)
}
