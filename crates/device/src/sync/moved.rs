//! The shared files that have gone into `private/`, by rutter or by hand, and the receipts that name them.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};

use rutter_context::View;
use rutter_core::path;
use rutter_vault::disk;
use rutter_vault::settings::Role;
use rutter_vault::write::FileHashes;

use crate::receipts;

/// What has been moved, under each name that it has had, a proposal's included.
#[derive(Default)]
pub(super) struct Moved {
    paths: HashSet<String>,
    /// Of the files in `private/`. A file that was moved by hand is known only by its name.
    names: HashSet<OsString>,
    /// The shared receipts that name one of them.
    pub receipts: Vec<String>,
}

impl Moved {
    /// `view` must hold every project.
    pub fn of(view: &View) -> Self {
        let vault = &view.vault;
        let private = disk::files_below(&vault.root().join(vault.folder(Role::Private)));
        let names = private.iter().filter_map(|file| Some(file.file_name()?.to_owned())).collect();
        let mut moved = Self { names, ..Self::default() };
        if private.len() < 2 && private.iter().all(|file| file.ends_with(".gitignore")) {
            return moved;
        }
        // Latest first, since a later receipt tells what a file was called before.
        for (file, receipt) in receipts::all(view).into_iter().rev() {
            let is_made = |one: &FileHashes| {
                one.before.is_none()
                    && path::is_note(&one.path)
                    && (vault.is_private(&one.path) || moved.holds(view, &one.path))
            };
            if receipt.files.iter().any(is_made) {
                let gone = receipt.files.iter().filter(|one| one.after.is_none());
                moved.paths.extend(gone.map(|one| one.path.clone()));
            }
            if !vault.is_private(&file)
                && receipt.files.iter().any(|one| moved.holds(view, &one.path))
            {
                moved.receipts.push(file);
            }
        }
        moved
    }

    pub fn holds(&self, view: &View, file: &str) -> bool {
        (self.paths.contains(file) || self.names.contains(OsStr::new(path::file_name(file))))
            && view.vault.root().join(file).symlink_metadata().is_err()
    }
}
