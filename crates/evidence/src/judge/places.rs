//! Where on this device the root of a citation lies.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Instant;

use rutter_context::{Context, Depth, TIMEOUT, checkouts};
use rutter_core::reference::Root;
use rutter_corpus::SearchSources;
use rutter_sessions::Archive;
use rutter_vault::Vault;
use rutter_vault::git::Repo;
use rutter_vault::git::history::History;

pub(super) struct Place {
    pub folder: PathBuf,
    /// False for a checkout other than the current one, whose branch is no concern here.
    pub is_here: bool,
    /// Several projects have this name, so it may be the wrong one.
    pub is_doubtful: bool,
    kind: PlaceKind,
    trunk: OnceLock<Option<String>>,
    fork: OnceLock<Option<String>>,
    is_private_code: OnceLock<bool>,
}

enum PlaceKind {
    Vault(Box<Vault>),
    /// A repository other than the one that holds the vault.
    Code(Box<Repo>),
    Archive,
    Folder,
}

impl Place {
    /// A stranger's vault may cite only itself and the repository that holds it.
    pub fn of(cx: &Context<'_>, vault: &Vault, root: &Root, depth: Depth) -> Option<Self> {
        let place = |folder: PathBuf, kind| Self {
            folder,
            is_here: true,
            is_doubtful: false,
            kind,
            trunk: OnceLock::new(),
            fork: OnceLock::new(),
            is_private_code: OnceLock::new(),
        };
        let of_vault = |vault: Vault| place(vault.root().into(), PlaceKind::Vault(Box::new(vault)));
        let may_leave = || cx.relies_on(vault);
        match root {
            Root::ThisVault => Some(of_vault(vault.clone())),
            Root::Repo(name) => {
                let found = checkouts::find(cx, vault, name, depth)?;
                if vault.root().starts_with(&found.repo.root) {
                    return Some(place(found.repo.root, PlaceKind::Folder));
                }
                let code = place(found.repo.root.clone(), PlaceKind::Code(Box::new(found.repo)));
                may_leave().then_some(Self {
                    is_here: found.is_here,
                    is_doubtful: found.is_doubtful,
                    ..code
                })
            }
            _ if !may_leave() => None,
            Root::Vault(_) => cx.vault_at(root).ok().map(of_vault),
            Root::Collection(name) => {
                let sources = SearchSources::of(cx, vault.clone()).ok()?;
                Some(place(sources.collection(name).ok()?.folder.clone(), PlaceKind::Folder))
            }
            Root::Session => Some(place(Archive::of(cx).ok()?.folder().into(), PlaceKind::Archive)),
        }
    }

    pub fn history(&self) -> History<'_> {
        History { folder: &self.folder, deadline: Instant::now() + TIMEOUT }
    }

    /// The main branch, if this is code and on another. A vault inside the repository follows the
    /// branch with it.
    pub fn trunk(&self) -> Option<&str> {
        let find =
            || matches!(self.kind, PlaceKind::Code(_)).then(|| self.history().trunk_elsewhere())?;
        self.trunk.get_or_init(find).as_deref()
    }

    pub fn fork(&self) -> Option<&str> {
        self.fork.get_or_init(|| self.history().fork_from(self.trunk()?)).as_deref()
    }

    /// Whether the caller may read the file that `path` names here.
    pub fn shows(&self, cx: &Context<'_>, path: &str) -> bool {
        match &self.kind {
            PlaceKind::Vault(vault) => cx.reader(vault).may_read_file(path),
            PlaceKind::Code(_) => {
                self.is_here || cx.home_reader().is_unrestricted() || !self.is_private(cx, path)
            }
            // The archive hides sessions itself. A collection may hold a vault's private folder.
            PlaceKind::Archive => true,
            PlaceKind::Folder => cx.home_reader().may_read_at(&self.folder.join(path)),
        }
    }

    pub fn is_private(&self, cx: &Context<'_>, path: &str) -> bool {
        match &self.kind {
            PlaceKind::Vault(vault) => vault.is_private(path),
            PlaceKind::Code(repo) => {
                *self.is_private_code.get_or_init(|| checkouts::is_private(cx, repo))
            }
            PlaceKind::Archive => Archive::of(cx).is_ok_and(|all| all.is_private(path)),
            PlaceKind::Folder => cx.home_reader().is_private_at(&self.folder.join(path)),
        }
    }
}
