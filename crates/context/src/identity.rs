//! What git says about which project a checkout is.

use std::path::Path;
use std::time::Instant;

use rutter_core::path;
use rutter_core::text::one_line;
use rutter_vault::git::{self, Repo};
use serde::{Deserialize, Serialize};

use crate::environment::TIMEOUT;

/// The remotes and first commits by which a checkout is known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub name: String,
    /// Normalised, `origin` first. `None` if git did not answer in time.
    pub remotes: Option<Vec<String>>,
    pub root_commits: Vec<String>,
    /// Other names of the first remote.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// See [`Repo::clone_key`].
    #[serde(default)]
    pub clone_key: Option<String>,
}

impl Identity {
    pub fn of(repo: &Repo) -> Self {
        // The remotes first, since finding root commits may take all the time there is.
        let named = Self::of_lost(&repo.main_root, repo.remotes());
        Self {
            root_commits: repo.root_commits(),
            aliases: repo.aliases(),
            clone_key: Some(repo.clone_key()),
            ..named
        }
    }

    /// Of the checkout that holds `folder`. If git refuses to read it, its remotes are unknown.
    pub fn around(folder: &Path) -> Option<Self> {
        let root = git::checkout_around(folder)?;
        let repo = Repo::discover(root, Instant::now() + TIMEOUT);
        Some(repo.map_or_else(|| Self::of_lost(root, None), |repo| Self::of(&repo)))
    }

    /// From what was noted of a checkout that is no longer there.
    pub fn of_lost(folder: &Path, remotes: Option<Vec<String>>) -> Self {
        let name = Self::name_for(folder, remotes.as_deref().unwrap_or_default());
        Self { name, remotes, ..Self::default() }
    }

    pub fn name_for(folder: &Path, remotes: &[String]) -> String {
        let folder = folder.file_name().unwrap_or_default().to_string_lossy();
        let name = remotes.first().map_or(folder.as_ref(), |remote| path::file_name(remote));
        one_line(&name.replace(|c| "[]#<>`*".contains(c), " "))
    }

    /// Other remotes, such as a template's `upstream`, may be shared by unrelated projects.
    pub fn remote(&self) -> Option<&String> {
        self.remotes.as_ref()?.first()
    }

    /// The first remote, under each of its names.
    pub fn origins(&self) -> Vec<String> {
        self.remote().into_iter().chain(&self.aliases).cloned().collect()
    }

    /// The names that its project may be given, best first. There is no last one.
    pub fn titles(&self) -> impl Iterator<Item = String> {
        let owner =
            self.remote().and_then(|remote| remote.rsplit('/').nth(1)).map(rutter_core::text::slug);
        let with_owner = owner.map(|owner| format!("{}-{owner}", self.name));
        let numbered = (2..).map(|number| format!("{}-{number}", self.name));
        [self.name.clone()].into_iter().chain(with_owner).chain(numbered)
    }

    /// A repository with neither a remote nor a commit cannot be recognised again.
    pub fn is_recognisable(&self) -> bool {
        self.remote().is_some() || !self.root_commits.is_empty()
    }
}
