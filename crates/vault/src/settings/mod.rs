//! `rutter.toml`: which folder plays which role, the vault's collections, what stays private, and
//! what hooks do.

mod privacy;
mod upkeep;

use std::collections::BTreeMap;
use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
pub(crate) use privacy::join_privacy;
pub use privacy::{Privacy, PrivateRemotes, with_patterns};
use rutter_core::{path, text};
use serde::Deserialize;
use serde::de::DeserializeOwned;
pub use upkeep::{Chaining, Depth, Thresholds, Work};

pub use crate::role::Role;
use crate::{Error, disk, foreign};

pub const FILE_NAME: &str = "rutter.toml";
pub const FORMAT: u32 = 1;

/// The contents of `rutter.toml`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    roles: BTreeMap<Role, String>,
    pub collections: BTreeMap<String, Collection>,
    pub privacy: Privacy,
    pub capture: Capture,
    pub brief: Brief,
    pub recall: Recall,
    pub search: Search,
    pub sync: Sync,
    pub policy: Policy,
    pub check: Check,
    pub thresholds: Thresholds,
    pub work: Work,
    /// For each type of note, the file of its JSON Schema.
    pub schemas: BTreeMap<String, String>,
}

/// `[policy]`: which proposals need no review.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// The kinds of proposal that are accepted unasked, as far as the charters allow.
    pub accept: Vec<String>,
}

/// `[check]`: which findings are reported.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Check {
    /// The codes of findings that are not reported.
    pub ignore: Vec<String>,
}

/// `[capture]`: what is kept of sessions.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Capture {
    pub level: Level,
}

/// `[search]`: how searches rank.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// For a search that names no mode, and for recall.
    pub mode: SearchMode,
}

/// Whether a search ranks by words, by meaning too, or with a reranker as well.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SearchMode {
    Keyword,
    #[default]
    Hybrid,
    Deep,
}

/// How much of a session is kept.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    /// Only times, branches and commits. The transcript is never opened.
    Metadata,
    #[default]
    Digest,
}

/// `[brief]`: the size of the text that opens a session.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Brief {
    /// In characters.
    pub budget: Option<usize>,
}

/// What comes back unasked. Each moment has a switch.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recall {
    pub start: bool,
    pub prompt: bool,
    pub before_tool: bool,
    pub after_failure: bool,
    pub after_compaction: bool,
    /// Whether the host shows the user a line when something is recalled.
    pub notice: bool,
    /// The most sources that one prompt brings.
    pub passages: usize,
    /// The characters that one agent is given beside its brief, until its context is compacted.
    pub budget: usize,
}

impl Default for Recall {
    fn default() -> Self {
        Self {
            start: true,
            prompt: true,
            before_tool: true,
            after_failure: true,
            after_compaction: true,
            notice: true,
            passages: 4,
            budget: 10_000,
        }
    }
}

/// `[sync]`: when git runs unasked.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sync {
    pub auto: AutoSync,
}

/// What happens unasked, in the background, when a session starts or ends.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AutoSync {
    #[default]
    Off,
    Commit,
    Sync,
}

/// A named folder that is searched with the vault.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Collection {
    pub folder: String,
    /// Globs below the folder; none means every note.
    #[serde(default)]
    pub include: Vec<String>,
    #[serde(default)]
    pub ignore: Vec<String>,
    pub description: Option<String>,
}

impl Settings {
    pub(crate) fn load(root: &Path) -> Result<Option<Self>, Error> {
        let file = disk::locate(root, FILE_NAME)?;
        disk::read_text(&file)?.map(|text| Self::parse(&file, &text)).transpose()
    }

    pub(crate) fn parse(file: &Path, text: &str) -> Result<Self, Error> {
        let mut settings: Self = parse_versioned(file, text, FORMAT)?;
        let document = text.parse::<toml_edit::DocumentMut>().ok();
        if let Some(key) = document.and_then(|document| privacy::misplaced(document.as_table(), ""))
        {
            let reason =
                format!("`{key}` has no effect there; write `private_remotes` under [privacy]");
            return Err(Error::invalid(file, reason));
        }
        for (role, folder) in &mut settings.roles {
            let (name, may_be_root) = (role.name(), *role == Role::Notes);
            let reason =
                format!("the role `{name}` needs a folder inside the vault, not `{folder}`");
            let tidy = path::inside(folder).filter(|tidy| may_be_root || !tidy.is_empty());
            *folder = tidy.ok_or_else(|| Error::invalid(file, reason))?;
        }
        Ok(settings)
    }

    /// Refuses text that would leave the vault with settings that cannot be read.
    pub fn validate(text: &str) -> Result<(), Error> {
        Self::parse(Path::new(FILE_NAME), text).map(drop)
    }

    /// The roles that another tool's marker in `root` implies.
    pub(crate) fn implied(root: &Path) -> Option<Self> {
        foreign::roles(root).map(|roles| Self { roles, ..Self::default() })
    }

    pub fn folder(&self, role: Role) -> &str {
        self.roles.get(&role).map_or(role.name(), String::as_str)
    }

    pub(crate) fn role_of(&self, file: &str) -> Option<Role> {
        let below_private =
            file.strip_prefix(self.folder(Role::Private)).and_then(|rest| rest.strip_prefix('/'));
        let file = below_private.unwrap_or(file);
        let holders =
            Role::ALL.into_iter().filter(|&role| path::is_within(file, self.folder(role)));
        holders.max_by_key(|&role| self.folder(role).len())
    }
}

/// Path patterns as in `.gitignore`: a folder covers what is below it, and a pattern with no slash
/// matches at any depth.
#[derive(Debug, Clone)]
pub struct Patterns(GlobSet);

impl Patterns {
    pub fn new(patterns: &[String]) -> Result<Self, globset::Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let pattern = text::nfc(pattern.trim_end_matches('/'));
            let depth = if pattern.contains('/') { "" } else { "**/" };
            let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
            for below in ["", "/**"] {
                let glob = format!("{depth}{pattern}{below}");
                set.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
            }
        }
        set.build().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(text::nfc(path).as_ref())
    }
}

/// Reads a TOML file that has a `format` key. That is checked first, since a newer format may
/// have changed any other key.
pub(crate) fn read_versioned<T: DeserializeOwned>(
    file: &Path,
    known: u32,
) -> Result<Option<T>, Error> {
    disk::read_text(file)?.map(|text| parse_versioned(file, &text, known)).transpose()
}

fn parse_versioned<T: DeserializeOwned>(file: &Path, text: &str, known: u32) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<u32>,
    }

    let version: Version =
        toml_edit::de::from_str(text).map_err(|error| Error::invalid(file, error))?;
    Error::check_format(file, version.format.unwrap_or(1), known)?;
    toml_edit::de::from_str(text).map_err(|error| Error::invalid(file, error))
}
