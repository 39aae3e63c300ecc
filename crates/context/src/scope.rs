//! The rules for which notes and sessions are one project's business. They keep private work out
//! of other projects' sessions by accident, and are no barrier to an agent that reads files itself.

use rutter_core::path;
use rutter_core::text::fold;
use rutter_vault::Vault;
use rutter_vault::git::Repo;
use rutter_vault::settings::{PrivateRemotes, Role};

use crate::kinds::{Fields, owners, values};

use crate::project::{Project, Projects};

/// The names by which a project is known, and which projects are private.
#[derive(Default)]
pub struct AccessScope {
    /// Names that only this project has.
    sure_names: Vec<String>,
    /// Names that another project may share, which open no private note.
    loose_names: Vec<String>,
    areas: Vec<String>,
    private_ids: Vec<String>,
    private_remotes: PrivateRemotes,
}

impl AccessScope {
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

        let names = pages.iter().flat_map(|page| page.sure_names());
        Self {
            sure_names: names
                .chain(unique)
                .chain(remotes.first().map(|remote| fold(remote)))
                .collect(),
            loose_names: shared,
            areas: pages.iter().filter_map(|page| page.area()).collect(),
            private_ids: projects
                .pages()
                .filter(|page| page.private)
                .map(|page| fold(&page.id))
                .collect(),
            private_remotes: vault.map(Vault::private_remotes).unwrap_or_default(),
        }
    }

    /// The same, for a checkout whose project may have no page, but has been given a name.
    pub fn with_name(mut self, name: Option<String>) -> Self {
        self.loose_names.extend(name.as_deref().map(fold));
        self
    }

    /// The scope of the project that a record calls `name`, which may have no page.
    pub(crate) fn of_named(vault: &Vault, projects: &Projects, name: Option<&str>) -> Self {
        let named = name.map(|name| projects.named(name)).filter(|found| found.len() == 1);
        let mut scope =
            Self::of_session(Some(vault), projects, named.iter().flatten().next(), None);
        scope.sure_names.extend(name.map(fold));
        scope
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
    pub(crate) fn may_read(&self, vault: &Vault, note: &str, fields: &Fields) -> bool {
        if !vault.is_private(note) {
            return true;
        }
        let owners = owners(note, fields);
        // The private log and receipts name every private project.
        self.owns(vault, note, &owners)
            || owners.is_empty() && vault.role_of(note) != Some(Role::Ops)
    }

    /// Whether a private file is this project's, or there is no private project whose it could be.
    pub(crate) fn is_surely_open(&self, vault: &Vault, file: &str, fields: &Fields) -> bool {
        self.owns(vault, file, &owners(file, fields))
            || self.private_ids.is_empty() && self.private_remotes.is_empty()
    }

    /// Whether a session was private when it ran, or its project has become so since.
    pub(crate) fn is_private_session(&self, fields: &Fields) -> bool {
        let remotes: Vec<String> = values(fields, "remotes").cloned().collect();
        values(fields, "private").any(|flag| flag == "true")
            || values(fields, "project").any(|id| self.private_ids.contains(id))
            || !remotes.is_empty() && self.private_remotes.covers(&remotes)
    }

    pub(crate) fn may_read_session(&self, fields: &Fields) -> bool {
        let mut names = values(fields, "project").chain(values(fields, "remotes").take(1));
        !self.is_private_session(fields) || names.any(|name| self.sure_names.contains(name))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_work_opens_only_to_a_name_that_no_other_project_has() {
        let vault = Vault::open(tempfile::tempdir().unwrap().path()).unwrap();
        let [sure_names, loose_names, areas, private_ids] =
            [&["own"][..], &["api"], &["work"], &["own", "api"]]
                .map(|names| names.iter().map(|&name| name.into()).collect());
        let scope =
            AccessScope { sure_names, loose_names, areas, private_ids, ..Default::default() };
        let of =
            |project: Option<&str>| Vec::from_iter(project.map(|id| ("project".into(), id.into())));
        for (note, project, concerns, may_read) in [
            ("notes/a.md", None, true, true),
            ("notes/a.md", Some("api"), true, true),
            ("notes/a.md", Some("other"), false, true),
            ("private/a.md", Some("own"), true, true),
            ("private/a.md", Some("api"), false, false),
            ("private/a.md", None, false, true),
            ("private/work/a.md", None, true, true),
            ("private/work/a.md", Some("other"), false, false),
        ] {
            assert_eq!(scope.concerns(&vault, note, &of(project)), concerns, "{note} {project:?}");
            assert_eq!(scope.may_read(&vault, note, &of(project)), may_read, "{note} {project:?}");
        }
        let sessions = ["own", "api", "open"].map(|id| scope.may_read_session(&of(Some(id))));
        assert_eq!(sessions, [true, false, true]);
        assert!(!scope.may_read_session(&[("private".into(), "true".into())]));
    }
}
