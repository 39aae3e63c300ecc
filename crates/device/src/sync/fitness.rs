//! Which files may leave the device. One test serves the files on disk and those in unpushed commits.

use std::collections::{BTreeSet, HashSet};

use rutter_context::{Cause, Context, Error, Skipped, View};
use rutter_core::decode::decode;
use rutter_core::path;
use rutter_vault::git::{Status, Unpushed, Worktree};
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk};

use super::mentions::Mentions;
use super::moved::Moved;
use crate::logs;
use crate::privacy::PrivateProjects;
use crate::repository::{self, MARKED};
use crate::withdrawal::{Key, Withdrawal, hash_of_text};

/// All that is known to be private or forgotten.
pub(super) struct Fitness {
    vault: Vault,
    private: PrivateProjects,
    pub withdrawn: Withdrawal,
    mentions: Mentions,
}

impl Fitness {
    pub fn new(
        vault: &Vault,
        private: PrivateProjects,
        withdrawn: Withdrawal,
        mentions: Mentions,
    ) -> Self {
        Self { vault: vault.clone(), private, withdrawn, mentions }
    }

    fn objection(&self, file: &str, bytes: &[u8]) -> Option<&'static str> {
        let vault = &self.vault;
        // A stray byte must not hide a mark or a key.
        let text = decode(bytes).unwrap_or_else(|_| match path::is_note(file) {
            true => String::from_utf8_lossy(bytes).into(),
            false => String::new(),
        });
        let is_withdrawn = |record: &str| {
            self.withdrawn.forgotten.contains(&Key::Record(record).hash())
                || self.private.holding(&format!("{}/{record}", vault.folder(Role::Ops))).is_some()
        };
        if self.withdrawn.forgotten.contains(&hash_of_text(vault, file, bytes)) {
            Some("this very text was forgotten; edit it or delete it")
        } else if self.private.owning(file, &text).is_some() {
            Some("it belongs to a private project")
        } else if logs::is_log(vault, file)
            && text.lines().filter_map(logs::record_of).any(is_withdrawn)
        {
            Some("it names a private or forgotten session")
        } else {
            repository::objection(vault, file, &text).or_else(|| {
                self.mentions
                    .has_new(file, &text)
                    .then_some("it links to a private note, whose name would show")
            })
        }
    }

    /// Why the file must stay here as it is now. A deletion or a symbolic link sends no text.
    pub fn objection_on_disk(&self, file: &str) -> Result<Option<&'static str>, Error> {
        let location = self.vault.root().join(file);
        let bytes = (location.is_file() && !location.is_symlink()).then(|| disk::read(&location));
        Ok(bytes.transpose()?.flatten().and_then(|bytes| self.objection(file, &bytes)))
    }

    /// The changed files that may be committed, and the others.
    pub fn sort(&self, status: Status) -> Result<(Vec<String>, Vec<Skipped>), Error> {
        let (vault, mut fit, mut left_out) = (&self.vault, Vec::new(), Vec::new());
        let mut leave = |path: String, reason: &str| {
            // These are never expected to sync.
            let is_hidden = path.split('/').any(|name| name.starts_with('.'))
                && !repository::is_own(vault, &path);
            if !vault.is_private(path.trim_end_matches('/')) && !is_hidden {
                left_out.push(Skipped { path, reason: reason.into() });
            }
        };
        let mut foreign = Vec::new();
        for file in status.changed {
            if !repository::is_own(vault, &file) {
                foreign.push(file);
            } else if let Some(reason) = self.objection_on_disk(&file)? {
                leave(file, reason);
            } else {
                fit.push(file);
            }
        }
        status
            .misnamed
            .into_iter()
            .for_each(|file| leave(file, "its name is not UTF-8; rename it"));
        for file in foreign {
            let reason = if file.ends_with('/') {
                "it is a repository of its own"
            } else {
                "it is no note or attachment, and lies in no folder of the vault's own"
            };
            leave(file, reason);
        }
        let has_own = |place: &String| match place.strip_suffix('/') {
            Some(folder) => disk::files_below(&vault.root().join(folder)).iter().any(|file| {
                file.strip_prefix(vault.root()).is_ok_and(|it| {
                    repository::is_own(vault, &it.to_string_lossy().replace('\\', "/"))
                })
            }),
            None => repository::is_own(vault, place),
        };
        let ignored =
            status.ignored.into_iter().filter(|it| !vault.is_private(it.trim_end_matches('/')));
        ignored.filter(has_own).for_each(|place| leave(place, "git ignores it"));
        Ok((fit, left_out))
    }

    /// The paths, from the repository's root, of which the commits hold a version that must stay here.
    pub fn unfit_in(
        &self,
        cx: &Context<'_>,
        git: &Worktree,
        unpushed: &Unpushed,
    ) -> Result<BTreeSet<String>, Error> {
        let vault = &self.vault;
        let added = || unpushed.versions().filter(|version| version.blob.is_some());
        let files: BTreeSet<String> =
            added().filter_map(|version| git.own(&version.path)).collect();
        let is_forced = |file: &&String| {
            vault.settings().is_some()
                && vault.is_private(file)
                && path::file_name(file) != ".gitignore"
        };
        if let Some(file) = files.iter().find(is_forced) {
            let folder = vault.folder(Role::Private);
            return Err(Cause::SyncRefused.error(format!("nothing was pushed: a commit holds {file}")).hint(format!(
                "take {folder}/ out of the commits that are not pushed yet, as with `git reset --soft` \
                 and `git rm -r --cached {folder}`"
            )));
        }
        let view = View::open(cx, vault)?;
        let moved = if files.iter().all(|file| view.exists(file)) {
            Moved::default()
        } else {
            Moved::of(&view)
        };
        let mut private: HashSet<String> =
            files.iter().filter(|file| moved.holds(&view, file)).cloned().collect();
        for file in files {
            private.extend((self.objection_on_disk(&file)? == Some(MARKED)).then_some(file));
        }
        let mut unfit = BTreeSet::new();
        git.read(added(), |version, file, bytes| {
            // A file may come back to an earlier text that held nothing of what was struck.
            let is_struck = || {
                self.withdrawn.struck.contains(&hash_of_text(vault, &file, bytes))
                    && disk::read(&vault.root().join(&file)).ok().flatten().is_none_or(|now| {
                        hash_of_text(vault, &file, &now) != hash_of_text(vault, &file, bytes)
                    })
            };
            let is_shield = vault.is_private(&file) && path::file_name(&file) == ".gitignore";
            if !is_shield
                && (private.contains(&file)
                    || self.objection(&file, bytes).is_some()
                    || is_struck())
            {
                unfit.insert(version.path.clone());
            }
        })?;
        Ok(unfit)
    }
}
