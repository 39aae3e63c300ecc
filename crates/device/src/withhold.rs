//! Brings a vault in line with all that is known to be private or forgotten, wherever that was decided.

use std::time::Duration;

use rutter_context::{Cx, Error, Projects, Publish, View};
use rutter_gate::Gate;
use rutter_sessions::Archive;
use rutter_vault::Vault;
use rutter_vault::git::Clash;
use rutter_vault::settings::PrivateRemotes;

use crate::privacy::{self, PrivateProjects, Quarantine};
use crate::withdrawal::{Key, Withdrawal};
use crate::{forget, naming};

/// What was done, and which projects are private.
pub(crate) struct Withheld {
    pub notices: Vec<String>,
    pub private: PrivateProjects,
}

/// For a capture, since a repository may have gained a remote, or `git pull` may have brought news.
/// `cx` must see every project.
pub fn unasked(cx: &Cx<'_, Publish>, vault: &Vault, timeout: Duration) -> Result<(), Error> {
    let (patterns, all) = (vault.private_remotes(), Withdrawal::all(vault, None)?);
    let has_news = all.iter().any(|one| !one.private.is_empty() || !one.is_followed(cx, vault));
    if has_news || !patterns.is_empty() || Projects::load(vault).pages().any(|page| page.private) {
        apply(&Gate::open(cx, vault, timeout)?, &patterns, &all, &mut Vec::new())?;
    }
    Ok(())
}

/// Takes out of `clashes` those that this settles. `gate` must see every project.
pub(crate) fn apply(
    gate: &Gate<'_>,
    patterns: &PrivateRemotes,
    all: &[Withdrawal],
    clashes: &mut Vec<Clash>,
) -> Result<Withheld, Error> {
    let (cx, vault, known) = (gate.cx, &gate.vault, Withdrawal::joined(all));
    let mut notices = forget::follow(gate, all, clashes)?;

    let is_private = |clash: &mut Clash| {
        clash.copy.is_none() && known.private.contains(&Key::Path(&clash.path).hash())
    };
    let edited: Vec<String> = clashes.extract_if(.., is_private).map(|clash| clash.path).collect();
    if !edited.is_empty() {
        let mut view = View::open(cx, vault)?;
        privacy::move_files(&mut view, edited.iter())?;
        gate.withdraw(&view, "Keep edits of private notes out of git")?;
        notices.extend(edited.iter().map(|file| {
            format!("{file} was made private on one machine and edited on another; the edit is in private/")
        }));
    }

    let Quarantine { view, moved, private } = Quarantine::plan(gate, patterns, &known)?;
    gate.withdraw(&view, "Move private projects out of git")?;
    clashes.retain(|clash| view.exists(&clash.path));
    notices.extend(moved.iter().map(|project| {
        let files = rutter_core::text::count(project.files.len(), "file");
        format!("{} is private, so {files} of it moved to private/", project.name)
    }));
    if naming::is_recording_vault(cx, vault) && !private.is_empty() {
        Archive::of(cx)?.reclassify(cx, vault)?;
    }
    Ok(Withheld { notices, private })
}
