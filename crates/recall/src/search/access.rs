//! Hides other projects' private notes and sessions from a search.

use std::sync::OnceLock;

use rutter_context::{Context, Projects, Standpoint};
use rutter_corpus::Shelf;
use rutter_index::Entry;
use rutter_vault::Vault;

/// Finding out where the caller stands runs git, so that waits until something may be private.
pub(super) struct Access<'a> {
    cx: &'a Context<'a>,
    in_vault: OnceLock<Standpoint>,
    in_archive: OnceLock<Standpoint>,
}

impl<'a> Access<'a> {
    pub fn new(cx: &'a Context<'a>) -> Self {
        Self { cx, in_vault: OnceLock::new(), in_archive: OnceLock::new() }
    }

    pub fn allows(&self, shelf: &Shelf, entry: &Entry) -> bool {
        if shelf.is_archive() {
            let of_home = || self.standpoint(self.cx.home_vault().ok().as_ref());
            return self.in_archive.get_or_init(of_home).may_read_session(&entry.traits);
        }
        let Some(vault) = shelf.vault.as_ref().filter(|vault| vault.is_private(&entry.path)) else {
            return true;
        };
        self.cx.is_project_vault(vault)
            || self.in_vault.get_or_init(|| self.standpoint(Some(vault))).may_read(
                vault,
                &entry.path,
                &entry.traits,
            )
    }

    fn standpoint(&self, vault: Option<&Vault>) -> Standpoint {
        Standpoint::of_caller(self.cx, vault, &vault.map(Projects::load).unwrap_or_default())
    }
}
