//! Remembers where a checkout stood when a session started, to tell at its end what it did.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::SignedDuration;
use rutter_core::text::{one_line, truncate};
use rutter_core::{hash, secrets};
use rutter_hosts::Event;
use rutter_vault::disk;
use rutter_vault::git::{Commit, Mark, Repo};
use serde::{Deserialize, Serialize};

use super::Record;
use crate::Error;
use crate::context::Context;
use crate::project::Identity;

const FORMAT: u32 = 1;
/// With no mark at all, commits this recent count as the session's.
const UNMARKED_SESSION: SignedDuration = SignedDuration::from_hours(12);
const KEPT_FOR: Duration = Duration::from_secs(45 * 24 * 3600);
const SUBJECT_CHARS: usize = 200;

#[derive(Serialize, Deserialize)]
struct Marker {
    format: u32,
    /// The checkout in which the session started.
    checkout: PathBuf,
    mark: Option<Mark>,
    /// Set once an end has been recorded; a host may send it again.
    ended: bool,
    dirty_files: Option<usize>,
}

impl Marker {
    /// Marks are kept by session, and by checkout for sessions whose start was missed.
    fn file(cx: &Context<'_>, key: &[u8]) -> Result<PathBuf, Error> {
        Ok(cx.environment.data_folder()?.join("marks").join(hash::short(key, 24)))
    }

    fn load(file: &Path) -> Option<Self> {
        serde_json::from_slice::<Self>(&std::fs::read(file).ok()?)
            .ok()
            .filter(|marker| marker.format == FORMAT)
    }

    /// Not flushed: a session start cannot wait for the disk, and a lost mark has a fallback.
    fn save(&self, file: &Path) -> Result<(), Error> {
        disk::create_private_folder(file.parent().unwrap_or(file))?;
        let json = serde_json::to_vec(self).map_err(|error| Error::failure("io", error))?;
        Ok(std::fs::write(file, json).map_err(rutter_vault::Error::io("write", file))?)
    }
}

/// A start in the middle of a session, as after compaction, keeps the earlier mark.
pub(crate) fn observe_start(
    cx: &Context<'_>,
    event: &Event,
    repo: Option<&Repo>,
) -> Result<(), Error> {
    let file = Marker::file(cx, event.session.as_bytes())?;
    let checkout = repo.map(|repo| repo.root.clone()).unwrap_or_default();
    if Marker::load(&file).is_some_and(|marker| !marker.ended) {
        return Ok(());
    }
    Marker { format: FORMAT, checkout, mark: repo.map(Repo::mark), ended: false, dirty_files: None }
        .save(&file)
}

/// Hands `keep` what the session did, unless this end repeats an earlier one. The marks move on
/// only once `keep` has succeeded.
pub(crate) fn observe_end(
    cx: &Context<'_>,
    event: &Event,
    discover: impl Fn(Option<&Path>) -> Option<Repo>,
    keep: impl FnOnce(Record, Option<Identity>) -> Result<(), Error>,
) -> Result<(), Error> {
    let file = Marker::file(cx, event.session.as_bytes())?;
    let marker = Marker::load(&file);
    // The agent may have left the checkout by the time the session ends.
    let started_in = marker
        .as_ref()
        .filter(|marker| marker.mark.is_some())
        .map(|marker| marker.checkout.as_path());
    let repo = started_in.and_then(|checkout| discover(Some(checkout))).or_else(|| discover(None));
    let checkout = repo.as_ref().map(|repo| repo.root.clone()).unwrap_or_default();
    let checkout_file = Marker::file(cx, checkout.as_os_str().as_encoded_bytes())?;
    let repeated = marker.as_ref().filter(|marker| marker.ended).map(|marker| marker.dirty_files);
    let mark = marker
        .filter(|marker| marker.checkout == checkout)
        .or_else(|| Marker::load(&checkout_file))
        .and_then(|marker| marker.mark);

    let commits = repo.as_ref().map(|repo| {
        mark.map_or_else(
            || repo.commits_after(cx.now() - UNMARKED_SESSION),
            |mark| repo.commits_since(&mark),
        )
    });
    let clean =
        |text: &str| truncate(&one_line(&secrets::redact(text)), SUBJECT_CHARS).into_owned();
    let branch = repo.as_ref().and_then(Repo::branch);
    let identity = repo.as_ref().map(Identity::of).filter(Identity::is_recognisable);
    let dirty_files = repo.as_ref().and_then(Repo::dirty_files);
    let record = Record {
        host: event.host.name().into(),
        session: clean(&event.session),
        machine: cx.machine(),
        branch: branch.as_deref().map(clean),
        ended: cx.now(),
        commits: commits
            .into_iter()
            .flatten()
            .map(|commit| Commit { subject: clean(&commit.subject), ..commit })
            .collect(),
        dirty_files,
    };
    if repeated != Some(dirty_files) || !record.commits.is_empty() {
        keep(record, identity)?;
    }
    let marker = Marker {
        format: FORMAT,
        checkout,
        mark: repo.as_ref().map(Repo::mark),
        ended: true,
        dirty_files,
    };
    marker.save(&file)?;
    marker.save(&checkout_file)?;
    forget_old(file.parent().unwrap_or(&file));
    Ok(())
}

fn forget_old(folder: &Path) {
    for file in disk::list(folder) {
        if file
            .metadata()
            .and_then(|file| file.modified())
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR))
        {
            // One that stays is tried again after the next session.
            let _ = disk::remove(&file);
        }
    }
}
