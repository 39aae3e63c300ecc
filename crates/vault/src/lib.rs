//! A vault on disk: its settings, its files, the single path for writing them, git and other child
//! processes. This crate never knows about the search index or agent hosts.

pub mod device;
pub mod disk;
mod error;
pub mod foreign;
pub mod git;
pub mod pdf;
pub mod process;
mod role;
pub mod settings;
pub mod walk;
pub mod write;

use std::path::{Path, PathBuf};

pub use error::Error;

use settings::{Role, Settings};

/// Files and folders that mark the root of a vault: ours, Obsidian's, Ars Contexta's, Agentplane's.
const MARKERS: [&str; 4] =
    [settings::FILE_NAME, ".obsidian", ".arscontexta", ".agentplane/context"];

/// Where a code repository keeps its project vault.
pub const PROJECT_FOLDER: &str = "context";

/// A folder of notes. Opening and reading one never writes to it.
#[derive(Debug, Clone)]
pub struct Vault {
    root: PathBuf,
    /// `None` for a plain folder, which has no `rutter.toml`.
    settings: Option<Settings>,
    /// The roles in another tool's vault.
    implied: Option<Settings>,
}

impl Vault {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let root = match dunce::canonicalize(folder) {
            Ok(root) if root.is_dir() => root,
            Ok(_) => return Err(Error::NotAFolder(folder.into())),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Err(Error::Missing(folder.into()));
            }
            Err(error) => return Err(Error::io("open", folder)(error)),
        };
        let settings = Settings::load(&root)?;
        let implied = settings.is_none().then(|| Settings::implied(&root)).flatten();
        Ok(Self { root, settings, implied })
    }

    /// The vault as it would be with this `rutter.toml`.
    pub fn with_settings(&self, text: &str) -> Result<Self, Error> {
        let settings = Settings::parse(&self.root.join(settings::FILE_NAME), text)?;
        Ok(Self { root: self.root.clone(), settings: Some(settings), implied: None })
    }

    /// The nearest folder at or above `start` that a marker shows to be a vault.
    pub fn around(start: &Path) -> Option<&Path> {
        start.ancestors().find(|folder| MARKERS.iter().any(|marker| folder.join(marker).exists()))
    }

    /// The team's vault in the code repository that holds `folder`.
    pub fn of_project(folder: &Path) -> Option<PathBuf> {
        let checkout = git::checkout_around(folder)?;
        let vault = checkout.join(PROJECT_FOLDER);
        // A symbolic link in an untrusted clone could point to any folder of this machine.
        (!vault.is_symlink() && vault.join(settings::FILE_NAME).exists()).then_some(vault)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn settings(&self) -> Option<&Settings> {
        self.settings.as_ref()
    }

    pub fn thresholds(&self) -> settings::Thresholds {
        self.settings().map(|settings| settings.thresholds).unwrap_or_default()
    }

    pub fn recall(&self) -> settings::Recall {
        self.settings().map(|settings| settings.recall.clone()).unwrap_or_default()
    }

    pub fn search_mode(&self) -> settings::SearchMode {
        self.settings().map(|settings| settings.search.mode).unwrap_or_default()
    }

    /// Names this vault's folders in the cache and data folders.
    pub fn key(&self) -> String {
        disk::key_of(&self.root)
    }

    /// The folder that plays `role`, or would if rutter had to write there.
    pub fn folder(&self, role: Role) -> &str {
        self.layout().map_or(role.name(), |settings| settings.folder(role))
    }

    /// The role of the folder that holds `path`, which is the same inside `private/`.
    pub fn role_of(&self, path: &str) -> Option<Role> {
        self.layout()?.role_of(path)
    }

    fn layout(&self) -> Option<&Settings> {
        self.settings.as_ref().or(self.implied.as_ref())
    }

    /// Whether `path` lies in the folder of `role`, or would if rutter had written there.
    pub fn is_in(&self, role: Role, path: &str) -> bool {
        let private = format!("{}/", self.folder(Role::Private));
        rutter_core::path::is_within(path.strip_prefix(&private).unwrap_or(path), self.folder(role))
    }

    /// Whether a search looks at `path` by default. Without a `rutter.toml` it looks at all that
    /// is not a mere proposal.
    pub fn is_curated(&self, path: &str) -> bool {
        !rutter_core::path::is_proposal(path)
            && (self.settings.is_none()
                || self.role_of(path).is_none_or(Role::is_curated)
                || self.is_goals_in_ops(path))
    }

    /// A vault without a `self` folder keeps `goals.md` in its `ops` folder.
    pub fn is_goals_in_ops(&self, path: &str) -> bool {
        path.strip_suffix("/goals.md") == Some(self.folder(Role::Ops))
    }

    pub fn is_private(&self, path: &str) -> bool {
        rutter_core::path::is_within(path, self.folder(Role::Private))
    }

    pub fn private_remotes(&self) -> settings::PrivateRemotes {
        self.settings.as_ref().map(|settings| settings.privacy.compile()).unwrap_or_default()
    }

    /// Where `path` lies on disk, provided that no `..` or symbolic link takes it out of the vault.
    pub fn locate(&self, path: &str) -> Result<PathBuf, Error> {
        disk::locate(&self.root, path)
    }
}
