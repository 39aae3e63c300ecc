//! What has been forgotten or made private, as hashes that sync, so that it holds on every clone.
//! Each file under `ops/withdrawn/` is named by its content, so two clones never disagree about one.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rutter_context::view::places;
use rutter_context::{Context, Error, View, state};
use rutter_core::{hash, path};
use rutter_sessions::archive::barred_name;
use rutter_vault::git::Worktree;
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk};
use serde::{Deserialize, Serialize};

/// Hashes of [`Key`]s.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Withdrawal {
    /// Sessions, their records, and the texts that are removed wherever they are found.
    pub forgotten: BTreeSet<String>,
    /// Earlier texts of files that stay, from which something forgotten was struck.
    pub struck: BTreeSet<String>,
    /// Projects that no pattern covers, and paths whose files were moved into `private/`.
    pub private: BTreeSet<String>,
}

/// What a hash stands for.
pub(crate) enum Key<'a> {
    Session(&'a str),
    /// A session's record, by its path.
    Record(&'a str),
    /// A path and the SHA-256 of a text. A later note at that path is another one.
    Text(&'a str, &'a str),
    /// A project's id, or its first commit.
    Project(&'a str),
    Path(&'a str),
}

impl Key<'_> {
    pub fn hash(&self) -> String {
        barred_name(&match self {
            Self::Session(id) => (*id).into(),
            Self::Record(file) => format!("record:{}", path::file_name(file)),
            Self::Text(file, sha256) => format!("text:{file}:{sha256}"),
            Self::Project(name) => format!("project:{name}"),
            Self::Path(file) => format!("path:{file}"),
        })
    }
}

/// The same for a file and its counterpart in `private/`, and in a clone with other line ends.
pub(crate) fn hash_of_text(vault: &Vault, file: &str, bytes: &[u8]) -> String {
    let bytes: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != b'\r').collect();
    Key::Text(outside_private(vault, file), &hash::sha256(&bytes)).hash()
}

pub(crate) fn outside_private<'a>(vault: &Vault, file: &'a str) -> &'a str {
    let below = file.strip_prefix(vault.folder(Role::Private));
    below.and_then(|below| below.strip_prefix('/')).unwrap_or(file)
}

pub(crate) fn folder(vault: &Vault) -> String {
    places::records(vault, "withdrawn", false)
}

/// Holds a copy of each file that this device has acted on.
fn followed_folder(cx: &Context<'_>, vault: &Vault) -> Result<PathBuf, Error> {
    Ok(cx.state_folder(vault)?.join("withdrawn"))
}

impl Withdrawal {
    /// Those of the vault, and of `commit` in its repository. One that cannot be read is an error,
    /// since what it holds back would sync.
    pub fn all(vault: &Vault, commit: Option<(&Worktree, &str)>) -> Result<Vec<Self>, Error> {
        let mut texts = Vec::new();
        for file in disk::list(&vault.locate(&folder(vault))?) {
            texts.extend(disk::read(&file)?.map(|bytes| (file, bytes)));
        }
        if let Some((git, commit)) = commit {
            let mut files = git.files_at(commit, &folder(vault))?;
            files.retain(|file| {
                git.own(&file.path).is_some_and(|own| !vault.root().join(own).exists())
            });
            // One that was deleted here is meant to hold no longer.
            files.retain(|file| git.own(&file.path).is_some_and(|own| !git.has_had(&own)));
            git.read(&files, |_, file, bytes| texts.push((file.into(), bytes.into())))?;
        }
        texts.retain(|(file, _)| file.extension().is_some_and(|ending| ending == "json"));
        texts.iter().map(|(file, bytes)| state::parse(file, bytes)).collect()
    }

    pub fn joined<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut joined = Self::default();
        for one in all {
            joined.forgotten.extend(one.forgotten.clone());
            joined.struck.extend(one.struck.clone());
            joined.private.extend(one.private.clone());
        }
        joined
    }

    pub fn without(self, known: &Self) -> Self {
        Self {
            forgotten: &self.forgotten - &known.forgotten,
            struck: &self.struck - &known.struck,
            private: &self.private - &known.private,
        }
    }

    fn name(&self) -> String {
        format!("{}.json", hash::short(&state::encode(self), 16))
    }

    pub fn file(&self, vault: &Vault) -> String {
        format!("{}/{}", folder(vault), self.name())
    }

    /// Does nothing if it is empty.
    pub fn save(&self, view: &mut View) -> Result<(), Error> {
        if *self == Self::default() { Ok(()) } else { view.store(&self.file(&view.vault), self) }
    }

    pub fn is_followed(&self, cx: &Context<'_>, vault: &Vault) -> bool {
        followed_folder(cx, vault).is_ok_and(|folder| folder.join(self.name()).exists())
    }

    pub fn mark_as_followed(&self, cx: &Context<'_>, vault: &Vault) -> Result<(), Error> {
        state::save(&followed_folder(cx, vault)?.join(self.name()), self)
    }

    /// Those that this device has acted on, and that a rewrite of the history has dropped.
    pub fn dropped(cx: &Context<'_>, vault: &Vault, git: &Worktree) -> Result<Vec<Self>, Error> {
        let followed = disk::list(&followed_folder(cx, vault)?);
        let followed = followed.iter().filter_map(|file| state::load::<Self>(file).ok()?);
        let is_dropped = |one: &Self| {
            !one.forgotten.is_empty()
                && !vault.root().join(one.file(vault)).exists()
                && !git.has_had(&one.file(vault))
        };
        Ok(followed.filter(is_dropped).collect())
    }
}
