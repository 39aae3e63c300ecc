//! Which project a session or a command stands in, and so which notes are its business. This
//! keeps private work out of other projects' sessions by accident; it is no barrier to a shell.

use std::time::Instant;

use rutter_core::path;
use rutter_core::text::fold;
use rutter_vault::Vault;
use rutter_vault::git::Repo;
use rutter_vault::settings::{PrivateRemotes, Role};

use crate::context::Context;
use crate::environment::PATIENCE;
use crate::kinds::{Fields, owners, values};
use crate::project::{Identity, Project, Projects};
use crate::view::View;

#[derive(Default)]
pub struct Standpoint {
    /// A person outside any project may read everything.
    unrestricted: bool,
    /// Names that only this project has.
    sure_names: Vec<String>,
    /// Names that another project may share, which open no private note.
    loose_names: Vec<String>,
    areas: Vec<String>,
    private_ids: Vec<String>,
    private_remotes: PrivateRemotes,
}

impl Standpoint {
    pub fn of_session(
        vault: Option<&Vault>,
        projects: &Projects,
        project: Option<&Project<'_>>,
        repo: Option<&Repo>,
    ) -> Self {
        let pages = project.map(|project| project.pages.as_slice()).unwrap_or_default();
        let remotes = repo.and_then(Repo::remotes).unwrap_or_default();
        let titles = pages.iter().map(|page| fold(&page.title));
        let (unique, shared): (Vec<String>, Vec<String>) =
            titles.partition(|title| projects.named(title).len() == 1);
        let own_name = repo.map(|repo| fold(&Identity::name_for(&repo.main_root, &remotes)));
        let names = pages.iter().flat_map(|page| page.sure_names());
        Self {
            unrestricted: false,
            sure_names: names
                .chain(unique)
                .chain(remotes.first().map(|remote| fold(remote)))
                .collect(),
            loose_names: shared.into_iter().chain(own_name.filter(|_| project.is_none())).collect(),
            areas: pages.iter().filter_map(|page| page.area()).collect(),
            private_ids: projects
                .pages()
                .filter(|page| page.private)
                .map(|page| fold(&page.id))
                .collect(),
            private_remotes: vault.map(Vault::private_remotes).unwrap_or_default(),
        }
    }

    /// Of whoever runs a command in the current folder.
    pub fn of_caller(cx: &Context<'_>, vault: Option<&Vault>, projects: &Projects) -> Self {
        let folder = dunce::canonicalize(&cx.environment.folder).unwrap_or_default();
        let in_vault = vault.is_some_and(|vault| folder.starts_with(vault.root()));
        let checkout = cx.checkout_around(&folder);
        let repo = checkout
            .filter(|_| !in_vault)
            .and_then(|root| Repo::discover(root, Instant::now() + PATIENCE));
        let project = repo.as_ref().and_then(|repo| projects.of_repo(repo));
        let unrestricted = in_vault || checkout.is_none() && !cx.environment.is_agent();
        Self { unrestricted, ..Self::of_session(vault, projects, project.as_ref(), repo.as_ref()) }
    }

    pub fn is_unrestricted(&self) -> bool {
        self.unrestricted
    }

    /// Whether a note may be injected: it is this project's, or global and not private.
    pub fn concerns(&self, vault: &Vault, note: &str, fields: &Fields) -> bool {
        let owners = owners(note, fields);
        if vault.is_private(note) {
            return self.owns(vault, note, &owners);
        }
        owners.is_empty()
            || owners
                .iter()
                .any(|name| self.sure_names.contains(name) || self.loose_names.contains(name))
    }

    /// Whether a note may be found or shown when asked for: all but other projects' private ones.
    pub fn may_read(&self, vault: &Vault, note: &str, fields: &Fields) -> bool {
        if self.unrestricted || !vault.is_private(note) {
            return true;
        }
        let owners = owners(note, fields);
        // The private log and receipts name every private project.
        self.owns(vault, note, &owners)
            || owners.is_empty() && vault.role_of(note) != Some(Role::Ops)
    }

    pub fn is_private_session(&self, fields: &Fields) -> bool {
        let remotes: Vec<String> = values(fields, "remotes").cloned().collect();
        values(fields, "private").any(|flag| flag == "true")
            || values(fields, "project").any(|id| self.private_ids.contains(id))
            || !remotes.is_empty() && self.private_remotes.covers(&remotes)
    }

    pub fn may_read_session(&self, fields: &Fields) -> bool {
        let mut names = values(fields, "project").chain(values(fields, "remotes").take(1));
        self.unrestricted
            || !self.is_private_session(fields)
            || names.any(|name| self.sure_names.contains(name))
    }

    fn owns(&self, vault: &Vault, note: &str, owners: &[String]) -> bool {
        let below =
            note.strip_prefix(vault.folder(Role::Private)).unwrap_or(note).trim_start_matches('/');
        let in_area = self
            .areas
            .iter()
            .any(|area| path::is_within(note, area) || path::is_within(below, area));
        owners.iter().any(|name| self.sure_names.contains(name)) || owners.is_empty() && in_area
    }
}

/// What the caller of a command may read of one vault. Finding out where the caller stands runs
/// git, so that waits for the first private file.
pub struct Reader<'a> {
    cx: &'a Context<'a>,
    vault: &'a Vault,
    standpoint: std::sync::OnceLock<Standpoint>,
}

impl<'a> Reader<'a> {
    pub fn new(cx: &'a Context<'a>, vault: &'a Vault) -> Self {
        Self { cx, vault, standpoint: std::sync::OnceLock::new() }
    }

    pub fn may_read(&self, note: &str, fields: impl FnOnce() -> Vec<(String, String)>) -> bool {
        let find = || Standpoint::of_caller(self.cx, Some(self.vault), &Projects::load(self.vault));
        !self.vault.is_private(note)
            || self.cx.is_project_vault(self.vault)
            || self.standpoint.get_or_init(find).may_read(self.vault, note, &fields())
    }

    pub fn may_read_in(&self, view: &View, note: &str) -> bool {
        self.may_read(note, || {
            view.note(note).map(|reading| reading.note.folded_fields()).unwrap_or_default()
        })
    }

    /// For a record of rutter's that belongs to `project`.
    pub fn may_read_work(&self, private: bool, project: Option<&str>) -> bool {
        let fields =
            || project.map(|name| ("project".to_owned(), fold(name))).into_iter().collect();
        !private || self.may_read(&format!("{}/work", self.vault.folder(Role::Private)), fields)
    }
}
