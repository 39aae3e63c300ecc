//! The [`Gate`], which holds the write lock and is the one way to write. It keeps the bytes that a
//! change replaces on this device, for `undo`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rutter_context::{Cause, Content, Context, Cx, Error, Publish, TIMEOUT, View, background};
use rutter_core::{hash, path};
use rutter_vault::settings::{AutoSync, Role};
use rutter_vault::write::VaultWriter;
use rutter_vault::{Vault, disk};

use crate::checked::Checked;
use crate::limits::Limits;
use crate::outcome::Outcome;

/// After this, `undo` depends on git.
const KEPT: Duration = Duration::from_hours(90 * 24);

/// Holds a vault's write lock. Every change to a vault goes through one of its methods.
pub struct Gate<'a> {
    pub cx: &'a Context<'a>,
    pub vault: Vault,
    writer: VaultWriter,
    pub(crate) limits: Limits,
    /// Whether the bytes that are too old for `undo` have been dropped.
    has_expired: AtomicBool,
}

#[expect(clippy::disallowed_methods, reason = "the gate owns the vault's writer")]
impl<'a> Gate<'a> {
    /// Waits up to `timeout` for another process to finish.
    pub fn open(cx: &'a Cx<'a, Publish>, vault: &Vault, timeout: Duration) -> Result<Self, Error> {
        if cx.environment.is_worker() {
            return Err(Cause::Worker.error("a worker of `work run` cannot write to a vault"));
        }
        let writer = VaultWriter::open(vault, &cx.state_folder(vault)?, timeout)?;
        let (limits, has_expired) = Default::default();
        Ok(Self { cx, vault: vault.clone(), writer, limits, has_expired })
    }

    /// The gate, and a view of the vault taken under its lock.
    pub fn begin(cx: &'a Cx<'a, Publish>, vault: &Vault) -> Result<(Self, View), Error> {
        Ok((Self::open(cx, vault, TIMEOUT)?, View::open(cx, vault)?))
    }

    pub(crate) fn write(&self, checked: Checked) -> Result<Outcome, Error> {
        self.admit(&checked)?;
        self.write_for_anyone(checked)
    }

    /// Refuses what the caller may not write.
    pub(crate) fn admit(&self, checked: &Checked) -> Result<(), Error> {
        let (plan, view) = checked.parts();
        self.limits.admit(self.cx, &self.vault, plan, view)
    }

    /// Without the limits on agents, for what rutter records of a session whoever ran it.
    pub(crate) fn write_for_anyone(&self, checked: Checked) -> Result<Outcome, Error> {
        let (plan, view) = checked.parts();
        if view.is_some() && !self.has_expired.swap(true, Ordering::Relaxed) {
            expire(self.cx, &self.vault)?;
        }
        let apply = || Ok(self.writer.apply(plan, self.cx.now())?.map(|receipt| receipt.id));
        let receipt = view.map_or_else(apply, |view| with_undo(self.cx, view, apply))?;
        Ok(Outcome { receipt, ..view.map(Outcome::of).unwrap_or_default() })
    }
}

fn expire(cx: &Context<'_>, vault: &Vault) -> Result<(), Error> {
    let is_old = |file: &PathBuf| {
        file.metadata()
            .and_then(|file| file.modified())
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT))
    };
    let mut old = disk::list(&folder(cx, vault)?).into_iter().filter(is_old);
    Ok(old.try_for_each(|file| disk::remove(&file))?)
}

/// Keeps the old bytes, applies the change, and carries over the modes of files that moved.
fn with_undo(
    cx: &Context<'_>,
    view: &View,
    apply: impl FnOnce() -> Result<Option<String>, Error>,
) -> Result<Option<String>, Error> {
    let folder = folder(cx, &view.vault)?;
    disk::create_private_folder(&folder)?;
    for old in view.changes().filter_map(|(_, change)| change.old.as_deref()) {
        disk::write(&folder.join(hash::sha256(old)), old)?;
    }
    let mode = |(to, from): (&str, &str)| {
        let mode = view.vault.locate(from).ok()?.metadata().ok()?.permissions();
        Some((view.vault.locate(to).ok()?, mode))
    };
    let modes: Vec<_> = view.moves().filter(|(to, _)| view.exists(to)).filter_map(mode).collect();
    let receipt = apply()?;
    for (file, mode) in modes {
        disk::set_mode(&file, mode)?;
    }
    prune(view);
    if view.vault.settings().is_some_and(|settings| settings.sync.auto != AutoSync::Off)
        && cx.is_home(&view.vault)
    {
        // The change is made, and the next session's start commits it if this fails.
        let _ = background::request_capture(cx);
    }
    Ok(receipt)
}

/// Removes the folders that the changes have emptied, unless one plays a role.
fn prune(view: &View) {
    let vault = &view.vault;
    let has_role = |folder: &str| {
        let private = format!("{}/", vault.folder(Role::Private));
        Role::ALL
            .iter()
            .any(|role| vault.folder(*role) == folder.strip_prefix(&private).unwrap_or(folder))
    };
    for (file, _) in view.changes().filter(|(_, change)| matches!(change.new, Content::Gone)) {
        let above =
            std::iter::successors(Some(path::parent(file)), |folder| Some(path::parent(folder)));
        for folder in above.take_while(|folder| !folder.is_empty() && !has_role(folder)) {
            if !disk::remove_if_empty(&vault.root().join(folder)) {
                break;
            }
        }
    }
}

fn folder(cx: &Context<'_>, vault: &Vault) -> Result<PathBuf, Error> {
    Ok(cx.state_folder(vault)?.join("undo"))
}

pub fn kept(cx: &Context<'_>, vault: &Vault, sha256: &str) -> Option<Vec<u8>> {
    let file = disk::locate(&dunce::canonicalize(folder(cx, vault).ok()?).ok()?, sha256).ok()?;
    disk::read(&file).ok()?.filter(|bytes| hash::sha256(bytes) == sha256)
}

/// The old texts that are kept for `undo`, each in a file that is named by its SHA-256.
pub fn kept_files(cx: &Context<'_>, vault: &Vault) -> Result<Vec<PathBuf>, Error> {
    Ok(disk::list(&folder(cx, vault)?))
}

/// What a receipt has in place of the path of a file that was forgotten.
pub fn nameless(vault: &Vault) -> String {
    rutter_context::view::places::records(vault, "forgotten", false)
}
