//! Applies a view's changes, and keeps on this device the bytes that they replace, for `undo`.

use std::path::PathBuf;
use std::time::Duration;

use rutter_context::{Content, Context, Error, View, background};
use rutter_core::plan::Plan;
use rutter_core::{hash, path};
use rutter_evidence::judge::excerpt;
use rutter_vault::settings::{AutoSync, Role};
use rutter_vault::write::{Door, Receipt};
use rutter_vault::{Vault, disk};

use crate::generated;
use crate::outcome::Outcome;

/// After this, `undo` depends on git.
const KEPT: Duration = Duration::from_hours(90 * 24);

fn folder(cx: &Context<'_>, vault: &Vault) -> Result<PathBuf, Error> {
    Ok(cx.state_folder(vault)?.join("undo"))
}

pub fn apply(cx: &Context<'_>, door: &Door<'_>, view: &View, plan: Plan) -> Result<Outcome, Error> {
    let folder = folder(cx, &view.vault)?;
    let is_old = |file: &PathBuf| {
        file.metadata()
            .and_then(|file| file.modified())
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT))
    };
    disk::list(&folder).into_iter().filter(is_old).try_for_each(|file| disk::remove(&file))?;
    disk::create_private_folder(&folder)?;
    for old in view.changes().filter_map(|(_, change)| change.old.as_deref()) {
        disk::write(&folder.join(hash::sha256(old)), old)?;
    }
    let mode = |(to, from): (&str, &str)| {
        Some((
            view.vault.locate(to).ok()?,
            view.vault.locate(from).ok()?.metadata().ok()?.permissions(),
        ))
    };
    let modes: Vec<_> = view.moves().filter(|(to, _)| view.exists(to)).filter_map(mode).collect();
    let receipt = door.apply(&plan, cx.now())?.map(|receipt| receipt.id);
    for (file, mode) in modes {
        std::fs::set_permissions(&file, mode)
            .map_err(rutter_vault::Error::io("set the mode of", &file))?;
    }
    prune(view);
    if view.vault.settings().is_some_and(|settings| settings.sync.auto != AutoSync::Off)
        && cx.is_home(&view.vault)
    {
        // The change is made, and the next session's start commits it if this fails.
        let _ = background::request_capture(cx);
    }
    Ok(Outcome { receipt, ..Outcome::of(view) })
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
            if std::fs::remove_dir(vault.root().join(folder)).is_err() {
                break;
            }
        }
    }
}

pub(crate) fn kept(cx: &Context<'_>, vault: &Vault, sha256: &str) -> Option<Vec<u8>> {
    let file = disk::locate(&dunce::canonicalize(folder(cx, vault).ok()?).ok()?, sha256).ok()?;
    disk::read(&file).ok()?.filter(|bytes| hash::sha256(bytes) == sha256)
}

/// Drops all that was kept of the changes that touched `files`, the proposals behind them included.
pub fn purge(cx: &Context<'_>, vault: &Vault, files: &[String]) -> Result<(), Error> {
    let folder = folder(cx, vault)?;
    let receipts = Receipt::all(vault);
    let touching = receipts
        .iter()
        .filter(|receipt| receipt.files.iter().any(|file| files.contains(&file.path)));
    let hashes = touching
        .flat_map(|receipt| &receipt.files)
        .flat_map(|file| [&file.before, &file.after])
        .flatten();
    let mut plain =
        hashes.filter(|hash| hash.chars().all(|c| c.is_ascii_hexdigit()) && !hash.is_empty());
    Ok(plain.try_for_each(|hash| disk::remove(&folder.join(hash)))?)
}

/// Writes rutter's own bookkeeping, which holds no claim and needs no approval.
pub fn record(
    cx: &Context<'_>,
    door: &Door<'_>,
    view: &View,
    reason: &str,
) -> Result<Outcome, Error> {
    apply(cx, door, view, view.plan(cx.actor(), reason)?)
}

/// Writes checked changes, with the excerpts and generated pages that follow from them.
pub(crate) fn publish(
    cx: &Context<'_>,
    door: &Door<'_>,
    mut view: View,
    (actor, reason): (&str, &str),
    proposal: Option<&str>,
) -> Result<Outcome, Error> {
    excerpt::keep(cx, &mut view)?;
    generated::renew(&mut view)?;
    let mut plan = view.plan(actor, reason)?;
    plan.proposal = proposal.map(Into::into);
    Ok(Outcome { id: plan.proposal.clone(), ..apply(cx, door, &view, plan)? })
}
