//! Keeps in `private/` what a sync can neither share nor leave where it is, so that nothing is lost.

use std::collections::HashSet;

use rutter_context::{Content, Error, View};
use rutter_core::text::count;
use rutter_gate::Gate;
use rutter_vault::disk;
use rutter_vault::git::{Upstream, Worktree};
use rutter_vault::settings::{self, Role};

use super::fitness::Fitness;
use super::moved::Moved;
use crate::privacy;
use crate::repository::{self, MARKED};
use crate::withdrawal::{self, Key, Withdrawal, hash_of_text};

/// Acts on the shared files that were moved into `private/`. The receipts that name them follow,
/// and the other clones are told, so that an edit made there does not bring one back.
pub(super) fn follow_moves(
    gate: &Gate<'_>,
    git: &Worktree,
    fitness: &Fitness,
) -> Result<(), Error> {
    let (vault, mut deleted) = (&gate.vault, git.status()?.changed);
    let mut view = View::open(gate.cx, vault)?;
    let moved = Moved::of(&view);
    deleted.retain(|file| {
        !vault.is_private(file) && !vault.is_in(Role::Ops, file) && moved.holds(&view, file)
    });
    if deleted.is_empty() && moved.receipts.is_empty() {
        return Ok(());
    }
    let pushed =
        git.upstream().map(|upstream| git.files_at(&upstream.reference(), ".")).transpose()?;
    let pushed: HashSet<String> =
        pushed.iter().flatten().filter_map(|it| git.own(&it.path)).collect();
    privacy::move_files(&mut view, moved.receipts.iter())?;
    let private = deleted
        .iter()
        .filter(|file| pushed.contains(*file))
        .map(|file| Key::Path(file).hash())
        .collect();
    Withdrawal { private, ..Withdrawal::default() }.without(&fitness.withdrawn).save(&mut view)?;
    gate.withdraw(&view, "Follow what has become private").map(drop)
}

/// Moves aside each file that cannot be committed and that the merge would change, since git would
/// refuse the merge. Says what it did.
pub(super) fn clear_the_way(
    gate: &Gate<'_>,
    git: &Worktree,
    fitness: &Fitness,
    upstream: &Upstream,
) -> Result<Vec<String>, Error> {
    let (vault, mut notices) = (&gate.vault, Vec::new());
    for file in git.status()?.changed.into_iter().filter(|file| repository::is_own(vault, file)) {
        let Some(reason) = fitness.objection_on_disk(&file)? else { continue };
        let committed = git.file_at("HEAD", &file);
        if committed == git.file_at(&upstream.reference(), &file) {
            continue;
        }
        let mut view = View::open(gate.cx, vault)?;
        let bytes = disk::read(&vault.locate(&file)?)?.unwrap_or_default();
        let target = privacy::place_in_private(&view, &file, &bytes)?;
        let goes = committed.is_none() || reason == MARKED;
        if goes {
            privacy::move_files(&mut view, [&file].into_iter())?;
        } else {
            view.change(&target, Content::Bytes(bytes))?;
        }
        gate.withdraw(&view, "Keep a version that cannot sync")?;
        if !goes {
            git.restore(&file)?;
        }
        notices.push(format!("{file} has changed on the remote, and yours cannot sync since {reason}; yours is now {target}"));
    }
    Ok(notices)
}

/// After following a rewritten history: keeps the texts that it has dropped, and this clone's privacy
/// patterns. `before` is the commit at which the clone stood. Says what happened.
pub(super) fn after_rewrite(
    gate: &Gate<'_>,
    git: &Worktree,
    upstream: &Upstream,
    before: &str,
) -> Result<String, Error> {
    let vault = &gate.vault;
    let (mut view, known) = (View::open(gate.cx, vault)?, git.objects_of(&upstream.reference())?);
    let base = git.files_at(upstream.rewritten_from.as_deref().unwrap_or(before), ".")?;
    let dropped: Vec<_> = base
        .into_iter()
        .filter(|it| it.blob.as_ref().is_some_and(|id| !known.contains(id)))
        .map(|it| it.path)
        .collect();
    let changed = git.differences(before, "HEAD")?.into_iter().map(|[old, _]| old);
    let lost: Vec<_> = changed.filter(|old| dropped.contains(&old.path)).collect();
    let forgotten = Withdrawal::joined(&Withdrawal::all(vault, None)?).forgotten;
    let (folder, mut texts) = (format!("{}/set-aside", vault.folder(Role::Private)), Vec::new());
    git.read(&lost, |_, file, bytes| texts.push((file, bytes.to_vec())))?;
    texts.retain(|(file, bytes)| {
        !file.starts_with(&withdrawal::folder(vault))
            && !forgotten.contains(&hash_of_text(vault, file, bytes))
    });
    for (file, bytes) in &texts {
        let target = privacy::place_in_private(&view, &format!("set-aside/{file}"), bytes)?;
        view.change(&target, Content::Bytes(bytes.clone()))?;
    }
    let patterns = vault
        .settings()
        .map(|settings| settings.privacy.private_remotes.clone())
        .unwrap_or_default();
    if !patterns.is_empty() {
        view.change(settings::FILE_NAME, Content::Bytes(privacy::adding(vault, &patterns)?))?;
    }
    gate.withdraw(&view, "Keep what a rewritten history has dropped")?;
    let kept = match texts.len() {
        0 => String::new(),
        number => format!("; {folder}/ keeps {} that it dropped or changed", count(number, "file")),
    };
    Ok(format!("the remote's history was rewritten, and this clone has followed it{kept}"))
}
