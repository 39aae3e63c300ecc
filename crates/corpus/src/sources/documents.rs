//! The Markdown files of the repository around the current folder, indexed as one more folder.

use std::path::Path;

use rutter_context::{Context, Error, checkouts};
use rutter_core::path;
use rutter_core::reference::Root;
use rutter_vault::walk::Listing;
use rutter_vault::{disk, git, settings};

use super::folder::IndexedFolder;
use super::{SearchSources, folder};

/// What lies in these is another project's, or a test's.
const NOT_OWN: [&str; 6] =
    ["node_modules", "vendor", "third_party", "site-packages", "testdata", "fixtures"];

impl SearchSources {
    /// Whether a plain search also covers the project's documents, sessions and commits. Someone
    /// who names a plain folder of notes, or stands in one, asks that folder alone.
    pub fn has_history(&self, cx: &Context<'_>) -> bool {
        let is_named = cx.environment.named_vault().is_some();
        match cx.code_checkout() {
            Some(_) => !is_named || self.vault.settings().is_some(),
            None => cx.is_home(&self.vault),
        }
    }

    /// The folder's root has no name until [`documents_root`](Self::documents_root) has asked git.
    pub fn with_documents(mut self, cx: &Context<'_>) -> Result<Self, Error> {
        let root = cx.code_checkout().and_then(|root| dunce::canonicalize(root).ok());
        let is_covered = |root: &Path| self.folders.iter().any(|one| root.starts_with(&one.folder));
        if let Some(folder) = root.filter(|root| !is_covered(root)) {
            let index = folder::index_at(cx, &format!("{}-documents", disk::key_of(&folder)))?;
            let root = Root::Repo(String::new());
            self.folders.push(IndexedFolder { root, folder, index, vault: None });
        }
        Ok(self)
    }

    pub fn documents_root(&self, cx: &Context<'_>) -> Root {
        let repo = checkouts::around(&cx.environment.folder);
        Root::Repo(repo.map(|repo| checkouts::name_of(cx, &self.vault, &repo)).unwrap_or_default())
    }

    /// Whether a folder is a repository of code that is searched as a vault, for want of another.
    pub fn is_checkout(&self, folder_id: usize) -> bool {
        let IndexedFolder { folder, vault, .. } = &self.folders[folder_id];
        vault.as_ref().is_some_and(|vault| vault.settings().is_none())
            && git::checkout_around(folder).is_some()
    }

    /// Leaves out what is not the repository's own prose, and every vault in it: a vault has rules
    /// of its own for what may be read, and may not be trusted.
    pub(super) fn keep_documents(&self, root: &Path, listing: &mut Listing) {
        let vaults: Vec<&str> = (listing.attachments.iter())
            .filter(|file| path::file_name(file) == settings::FILE_NAME)
            .map(|file| path::parent(file))
            .collect();
        let others = || self.folders.iter().filter(|indexed| !indexed.is_documents());
        listing.notes.retain(|note| {
            path::is_markdown(&note.path)
                && !note.path.split('/').any(|folder| NOT_OWN.contains(&folder))
                && !vaults.iter().any(|vault| path::is_within(&note.path, vault))
                && !others().any(|indexed| note.location.starts_with(&indexed.folder))
                && git::checkout_around(&note.location) == Some(root)
        });
        listing.pdfs.clear();
        listing.skipped.clear();
    }
}
