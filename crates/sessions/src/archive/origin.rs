//! Where a session took place: its project, and whether that is private.

use super::visits::Checkouts;
use std::path::Path;
use std::time::Instant;

use rutter_context::{Identity, Policy, Projects, TIMEOUT};
use rutter_core::remote;
use rutter_core::secrets::redact;
use rutter_core::text::{fold, one_line};
use rutter_vault::Vault;
use rutter_vault::git::Repo;
use rutter_vault::settings::Level;
use serde::{Deserialize, Serialize};

/// The project, folder and branch in which a session ran.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The id of the project's page, if it has one.
    pub project: Option<String>,
    pub project_name: Option<String>,
    /// Kept so that a pattern added later applies to this session too.
    pub remotes: Vec<String>,
    pub folder: Option<String>,
    pub branch: Option<String>,
    pub private: bool,
    /// The other repositories that it has been in, any of which may become private.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub visited: Vec<Identity>,
}

/// A vault's projects and settings, read once for many sessions.
pub struct Places<'a> {
    vault: Option<&'a Vault>,
    projects: Projects,
    pub(super) checkouts: Checkouts,
}

impl<'a> Places<'a> {
    pub fn of(vault: Option<&'a Vault>) -> Self {
        Self {
            vault,
            projects: vault.map(Projects::load).unwrap_or_default(),
            checkouts: Checkouts::default(),
        }
    }

    /// `None` if the session may not be digested. One that has been in several projects follows
    /// the strictest, and belongs to the private one.
    pub fn origin(
        &self,
        visited: &[Identity],
        folder: Option<&Path>,
        branch: Option<String>,
    ) -> Option<Origin> {
        let policy = |identity| match self.vault {
            Some(vault) => Policy::of(vault, &self.projects, identity),
            None => Policy { level: Level::Digest, private: false },
        };
        let policies: Vec<Policy> = visited.iter().map(|identity| policy(Some(identity))).collect();
        let level =
            policies.iter().map(|policy| policy.level).min().unwrap_or_else(|| policy(None).level);
        let private = policies.iter().position(|policy| policy.private);
        let identity = visited.get(private.unwrap_or(0));
        let project = identity.and_then(|identity| self.projects.of_identity(identity));
        let clean = |text: &str| one_line(&redact(text));
        (level == Level::Digest).then(|| Origin {
            project: project.map(|project| project.main().id.clone()),
            project_name: identity.map(|identity| identity.name.clone()),
            remotes: identity.and_then(|identity| identity.remotes.clone()).unwrap_or_default(),
            folder: folder.map(|folder| clean(&folder.to_string_lossy())),
            branch: branch.as_deref().map(clean),
            private: private.is_some(),
            visited: visited.iter().skip(1).cloned().collect(),
        })
    }

    /// `origin` once its session has been in the repository `identity` too. `None` if the session may
    /// then not be digested.
    pub(super) fn after_visit(&self, origin: &Origin, identity: Identity) -> Option<Origin> {
        let there = self.origin(std::slice::from_ref(&identity), None, None)?;
        let mut origin = origin.clone();
        if there.private && !origin.private {
            origin = Origin {
                folder: origin.folder,
                branch: origin.branch,
                visited: origin.visited,
                ..there
            };
        } else if there.remotes != origin.remotes || there.project != origin.project {
            origin.visit(identity);
        }
        Some(origin)
    }
}

/// The repository in which a session ran. If its folder is gone or was not recorded, its remotes
/// are unknown, and it is private wherever anything is.
pub fn identify(folder: Option<&Path>, recorded_remote: Option<&str>) -> Option<Identity> {
    let folder = folder.unwrap_or(Path::new(""));
    let nearest = folder.ancestors().find(|above| above.is_absolute() && above.is_dir());
    let repo = nearest.and_then(|folder| Repo::discover(folder, Instant::now() + TIMEOUT));
    match (repo, recorded_remote) {
        (Some(repo), recorded) if nearest == Some(folder) || recorded.is_none() => {
            Some(Identity::of(&repo))
        }
        (_, Some(url)) => Some(Identity::of_lost(folder, Some(vec![remote::normalise(url)]))),
        _ if nearest == Some(folder) => Identity::around(folder),
        _ => Some(Identity::of_lost(folder, None)),
    }
}

impl Origin {
    /// What decides who may read the session, as the index holds it.
    pub fn fields(&self) -> Vec<(String, String)> {
        let project = self.project.iter().map(|id| ("project", fold(id)));
        let remotes = self.remotes.iter().map(|remote| ("remotes", fold(remote)));
        let private = self.private.then(|| ("private", "true".to_owned()));
        project.chain(remotes).chain(private).map(|(name, value)| (name.into(), value)).collect()
    }

    pub(super) fn is_same_place(&self, other: &Self) -> bool {
        self.remotes == other.remotes && self.project_name == other.project_name
    }

    /// Takes in what is known now. What was private stays so, and stays with its project.
    pub(super) fn update(&mut self, now: Self) {
        let is_same_place = self.is_same_place(&now);
        let visited = [std::mem::take(&mut self.visited), now.visited.clone()].concat();
        if now.private && !self.private || self.project_name.is_none() {
            *self = Self { private: self.private || now.private, ..now };
        } else if is_same_place {
            self.project = self.project.take().or(now.project);
        }
        self.visited.clear();
        visited.into_iter().for_each(|identity| self.visit(identity));
    }

    fn visit(&mut self, identity: Identity) {
        if !self.visited.contains(&identity) {
            self.visited.push(identity);
        }
    }
}
