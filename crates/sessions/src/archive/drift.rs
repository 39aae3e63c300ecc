//! The records that rutter did not understand in recent sessions, which tell that a host has changed
//! its format. They are kept apart from the digests, since such a session may yield none.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use rutter_context::{Context, Error, state};
use rutter_hosts::Host;
use rutter_hosts::transcript::Cursor;
use serde::{Deserialize, Serialize};

use super::barred_name;

const RECENT: SignedDuration = SignedDuration::from_hours(14 * 24);

/// What was passed over in one session.
#[derive(Serialize, Deserialize)]
pub struct Drift {
    time: Timestamp,
    pub records: u64,
    /// Some of their types.
    pub kinds: BTreeSet<String>,
}

/// By a hash of the session's id.
#[derive(Default, Serialize, Deserialize)]
struct Noted {
    sessions: BTreeMap<String, Drift>,
}

/// A later version may understand them, so each has a file of its own.
fn file(cx: &Context<'_>, host: Host) -> Result<PathBuf, Error> {
    let name = format!("{}-{}.json", host.name(), env!("CARGO_PKG_VERSION"));
    Ok(cx.environment.data_folder()?.join("drift").join(name))
}

fn load(cx: &Context<'_>, host: Host) -> Result<Noted, Error> {
    let mut noted: Noted = state::load(&file(cx, host)?).ok().flatten().unwrap_or_default();
    noted.sessions.retain(|_, one| cx.now().duration_since(one.time) < RECENT);
    Ok(noted)
}

/// Under the archive's lock.
pub(super) fn note(
    cx: &Context<'_>,
    host: Host,
    id: &str,
    time: Timestamp,
    cursor: &Cursor,
) -> Result<(), Error> {
    if cx.now().duration_since(time) >= RECENT {
        return Ok(());
    }
    let mut noted = load(cx, host)?;
    noted.sessions.insert(
        barred_name(id),
        Drift { time, records: cursor.skipped, kinds: cursor.unknown.clone() },
    );
    state::write_unflushed(&file(cx, host)?, &noted)
}

/// For each session of the last two weeks in which something was passed over.
pub fn recent(cx: &Context<'_>, host: Host) -> Result<Vec<Drift>, Error> {
    Ok(load(cx, host)?.sessions.into_values().collect())
}
