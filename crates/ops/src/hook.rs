//! What rutter does at each point of a session. Nothing here uses the network or waits for a lock.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use rutter_core::secrets;
use rutter_core::text::one_line;
use rutter_hosts::{Event, Moment};
use rutter_vault::git::Repo;
use rutter_vault::{Vault, disk};

use crate::context::{Cx, Publish};
use crate::{Environment, Error, brief, sessions};

/// Git gets this share of a hook's time, which leaves enough to store what it has said.
const GIT_SHARE: f32 = 0.6;
const LOG_BYTES: u64 = 256 << 10;

/// How long a hook may take. Claude Code ends one at the end of a session after 1.5 seconds.
pub fn time_allowed(moment: Moment) -> Duration {
    match moment {
        Moment::Start => Duration::from_millis(2_000),
        _ => Duration::from_millis(1_200),
    }
}

/// Acts on `event`, and gives the text to put before the model, if any.
pub fn handle(environment: &Environment, event: &Event) -> Result<Option<String>, Error> {
    let deadline = Instant::now() + time_allowed(event.moment).mul_f32(GIT_SHARE);
    let cx = Cx::<Publish>::new(environment)?;
    cx.home_folder()?;
    let folder = event.folder.as_ref().unwrap_or(&environment.folder);
    let discover = |checkout: Option<&Path>| Repo::discover(checkout.unwrap_or(folder), deadline);
    match event.moment {
        Moment::Start => {
            let repo = discover(None);
            let or_log = |outcome: Result<(), Error>| {
                outcome.unwrap_or_else(|error| log_failure(environment, &error.message))
            };
            or_log(sessions::observe_start(&cx, event, repo.as_ref()));
            let vault = cx.home_vault()?;
            if sessions::is_waiting(&cx) {
                or_log(store_waiting(&cx, &vault));
            }
            Ok(brief::for_session(&vault, repo.as_ref()))
        }
        Moment::End => {
            sessions::observe_end(&cx, event, discover, |record, identity| {
                sessions::spool(&cx, record, identity)
            })?;
            store_waiting(&cx, &cx.home_vault()?).map(|()| None)
        }
        _ => Ok(None),
    }
}

/// If another process is writing to the vault, a detached one waits for it in the hook's place.
fn store_waiting(cx: &Cx<'_, Publish>, vault: &Vault) -> Result<(), Error> {
    match sessions::drain(cx, vault, Duration::ZERO) {
        Ok(drained) if drained.faults.is_empty() => Ok(()),
        Ok(drained) => Err(Error::failure("capture", drained.faults.join("; "))),
        Err(error) if error.code == "busy" => {
            cx.environment.detach(vault.root(), &["capture"]);
            Ok(())
        }
        Err(error) => Err(error),
    }
}

/// Adds a line to `hooks.log` in the data folder. A hook has nowhere else to report to, so a
/// failure to log is dropped.
pub fn log_failure(environment: &Environment, message: &str) {
    let Ok(folder) = environment.data_folder() else { return };
    let file = folder.join("hooks.log");
    if file.metadata().is_ok_and(|file| file.len() > LOG_BYTES) {
        let _ = std::fs::rename(&file, folder.join("hooks.old.log"));
    }
    let line = format!("{:.0} {}\n", (environment.clock)(), one_line(&secrets::redact(message)));
    let _ = disk::create_private_folder(&folder);
    let _ = std::fs::File::options()
        .create(true)
        .append(true)
        .open(file)
        .and_then(|mut log| log.write_all(line.as_bytes()));
}
