//! When each host's hooks last fired, and what went wrong in them.

use std::path::PathBuf;

use rutter_core::secrets;
use rutter_core::text::one_line;
use rutter_hosts::Host;
use rutter_vault::disk;

use crate::context::Context;
use crate::environment::Environment;
use crate::error::Error;

const LOG_BYTES: u64 = 256 << 10;

/// Holds the time at which a hook of `host` last fired.
pub fn firing_file(environment: &Environment, host: Host) -> Result<PathBuf, Error> {
    Ok(environment.data_folder()?.join("fired").join(host.name()))
}

pub fn note_firing(cx: &Context<'_>, host: Host) {
    // Replacing a file can wait for the disk, so a recent time is left as it is.
    let is_recent = |file: &PathBuf| {
        let noted = std::fs::read_to_string(file).ok().and_then(|time| time.trim().parse().ok());
        noted.is_some_and(|time| (0..60).contains(&cx.now().duration_since(time).as_secs()))
    };
    if let Some(file) = firing_file(cx.environment, host).ok().filter(|file| !is_recent(file)) {
        // Only `doctor` reads it.
        let _ = disk::write_unflushed(&file, format!("{:.0}\n", cx.now()).as_bytes());
    }
}

pub fn log_file(environment: &Environment) -> Result<PathBuf, Error> {
    Ok(environment.data_folder()?.join("hooks.log"))
}

/// The failures logged within `period`, oldest first.
pub fn recent_failures(cx: &Context<'_>, period: jiff::SignedDuration) -> Vec<String> {
    let log = log_file(cx.environment).ok().and_then(|file| std::fs::read_to_string(file).ok());
    let recent = |line: &str| {
        let (time, message) = line.split_once(' ')?;
        (cx.now().duration_since(time.parse().ok()?) < period).then(|| message.to_owned())
    };
    log.unwrap_or_default().lines().filter_map(recent).collect()
}

/// A hook has nowhere else to report to, so a failure to log is dropped.
pub fn log_failure(environment: &Environment, message: &str) {
    let Ok(file) = log_file(environment) else { return };
    if file.metadata().is_ok_and(|file| file.len() > LOG_BYTES) {
        let _ = disk::rename(&file, &file.with_extension("old.log"));
    }
    let line = format!("{:.0} {}\n", (environment.clock)(), one_line(&secrets::redact(message)));
    let _ = disk::append(&file, line.as_bytes());
}
