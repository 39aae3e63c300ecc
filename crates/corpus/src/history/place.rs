//! Which history belongs to the place where a session or a command stands.

use std::path::{Path, PathBuf};
use std::time::Instant;

use rutter_context::{
    Context, Error, Identity, Policy, Project, Projects, TIMEOUT, in_main_checkout, state,
};
use rutter_core::text::fold;
use rutter_sessions::Origin;
use rutter_vault::git::Repo;
use rutter_vault::settings::Level;
use rutter_vault::{Vault, disk, settings};
use serde::{Deserialize, Serialize};

use super::folder;

/// The sessions and the repository that make up one project's history.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The names under which this project's sessions are indexed. None if its capture level keeps
    /// no words, even if an earlier level did.
    pub(super) session_keys: Vec<String>,
    /// The main checkout, if its commits may be indexed.
    pub(super) repository: Option<PathBuf>,
}

fn of_remote(remote: &str) -> String {
    format!("remote:{}", fold(remote))
}

fn of_project(id: &str) -> String {
    format!("project:{}", fold(id))
}

fn of_folder(folder: &Path) -> String {
    format!("folder:{}", folder.display())
}

/// The name under which a session is indexed, by the surest sign of its project.
pub(super) fn key_of(cx: &Context<'_>, origin: &Origin) -> Option<String> {
    let by_folder = || {
        // A private session may have started in another project's folder.
        let folder = Path::new(origin.folder.as_ref().filter(|_| !origin.private)?);
        let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.into());
        let root = cx.checkout_around(&folder).unwrap_or(&folder);
        Some(of_folder(&in_main_checkout(root).unwrap_or_else(|| root.into())))
    };
    let remote = origin.remotes.first().map(|remote| of_remote(remote));
    remote.or_else(|| origin.project.as_deref().map(of_project)).or_else(by_folder)
}

impl Place {
    /// Of the current folder, which lies in `repo` if in any.
    pub fn of(
        cx: &Context<'_>,
        vault: Option<&Vault>,
        projects: &Projects,
        repo: Option<&Repo>,
    ) -> Self {
        let identity = repo.map(Identity::of);
        let level = vault
            .map_or(Level::Digest, |vault| Policy::of(vault, projects, identity.as_ref()).level);
        let project = identity.as_ref().and_then(|identity| projects.of_identity(identity));
        let remote = identity.iter().flat_map(|identity| identity.remotes.iter().flatten().take(1));
        let here = dunce::canonicalize(&cx.environment.folder).unwrap_or_default();
        let is_home = |repo: &&Repo| cx.checkout_around(&repo.root).is_none();
        let folder = repo.filter(|repo| !is_home(repo)).map_or(&here, |repo| &repo.main_root);
        let keys = remote.map(|remote| of_remote(remote)).chain([of_folder(folder)]);
        // A vault's own commits only say that it was synced.
        let is_code =
            |repo: &&Repo| !is_home(repo) && !repo.root.join(settings::FILE_NAME).exists();
        Self {
            repository: repo
                .filter(|repo| level != Level::Off && is_code(repo))
                .map(|repo| repo.main_root.clone()),
            ..Self::with_keys(level, keys, project.as_ref())
        }
    }

    /// Of whoever runs a command, with the checkout around them.
    pub fn of_caller(cx: &Context<'_>) -> Result<(Self, Option<Repo>), Error> {
        let vault = cx.home_vault_if_any()?;
        let projects = vault.as_ref().map(Projects::load).unwrap_or_default();
        let root = rutter_vault::git::checkout_around(&cx.environment.folder);
        let repo = root.and_then(|root| Repo::discover(root, Instant::now() + TIMEOUT));
        Ok((Self::of(cx, vault.as_ref(), &projects, repo.as_ref()), repo))
    }

    /// Of a project that is named, and may not be checked out.
    pub fn of_named(vault: &Vault, projects: &Projects, project: &Project<'_>) -> Self {
        let identity = project.main().identity();
        let level = Policy::of(vault, projects, Some(&identity)).level;
        Self::with_keys(level, std::iter::empty(), Some(project))
    }

    fn with_keys(
        level: Level,
        own: impl Iterator<Item = String>,
        project: Option<&Project<'_>>,
    ) -> Self {
        let mut keys: Vec<String> = own.collect();
        for page in project.iter().flat_map(|project| &project.pages) {
            keys.extend(page.remotes.iter().map(|remote| of_remote(remote)));
            keys.push(of_project(&page.id));
        }
        keys.retain(|_| level == Level::Digest);
        keys.sort();
        keys.dedup();
        Self { session_keys: keys, repository: None }
    }

    pub fn has_sessions(&self) -> bool {
        !self.session_keys.is_empty()
    }

    pub fn has_commits(&self) -> bool {
        self.repository.is_some()
    }

    /// Whether a session with this origin took place here.
    pub fn holds(&self, cx: &Context<'_>, origin: &Origin) -> bool {
        key_of(cx, origin).is_some_and(|key| self.session_keys.contains(&key))
    }

    /// The same of a digest, as the index of notes knows it. That folds the letter case of folders.
    pub fn holds_digest(&self, digest: &rutter_index::Entry) -> bool {
        let first = |fields: &[(String, String)], wanted: &str| {
            fields.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.clone())
        };
        let remote = first(&digest.traits, "remotes").map(|remote| of_remote(&remote));
        match remote.or_else(|| Some(of_project(&first(&digest.traits, "project")?))) {
            Some(key) => self.session_keys.contains(&key),
            None => first(&digest.fields, "folder").is_some_and(|folder| {
                let mut own =
                    self.session_keys.iter().filter_map(|key| key.strip_prefix("folder:"));
                own.any(|own| Path::new(&folder).starts_with(fold(own)))
            }),
        }
    }

    /// The place of the current folder, as the last start or prompt there found it.
    pub fn noted(cx: &Context<'_>) -> Option<Self> {
        state::load(&note_file(cx).ok()?).ok()?
    }

    /// Notes this as the current folder's place: a hook before every tool has no time to ask git.
    pub fn note(&self, cx: &Context<'_>) {
        if Self::noted(cx).as_ref() != Some(self)
            && let Ok(file) = note_file(cx)
        {
            // Without the file, hooks at tools are only slower.
            let _ = state::write_unflushed(&file, self);
        }
    }
}

fn note_file(cx: &Context<'_>) -> Result<PathBuf, Error> {
    let here = &cx.environment.folder;
    Ok(folder(cx)?.join("places").join(disk::key_of(cx.checkout_around(here).unwrap_or(here))))
}
