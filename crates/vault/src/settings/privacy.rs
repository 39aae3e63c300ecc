//! Which repositories are private. `rutter.toml` syncs, so a pattern may be stored as a hash.

use globset::{GlobBuilder, GlobMatcher};
use rutter_core::decode::{decode, encode_like};
use rutter_core::{hash, remote};
use serde::Deserialize;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use crate::disk;

const KEY: &str = "private_remotes";
const HASHED: &str = "sha256:";
const HASH_LENGTH: usize = 32;

/// `[privacy]`: the private repositories. A misspelt key would let work sync, so it is an error.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Privacy {
    pub private_remotes: Vec<String>,
}

/// The patterns, ready to match.
#[derive(Debug, Clone, Default)]
pub struct PrivateRemotes {
    rules: Vec<Rule>,
    /// Each of these matches every repository.
    pub unreadable: Vec<String>,
}

#[derive(Debug, Clone)]
enum Rule {
    Glob(GlobMatcher),
    Hashed { salt: String, digest: String },
}

impl Privacy {
    pub fn compile(&self) -> PrivateRemotes {
        let mut compiled = PrivateRemotes::default();
        for pattern in &self.private_remotes {
            match Rule::parse(pattern.trim()) {
                Some(rule) => compiled.rules.push(rule),
                None => compiled.unreadable.push(pattern.clone()),
            }
        }
        compiled
    }

    /// The patterns in the decoded text of a `rutter.toml`; `None` if it cannot be read.
    pub fn in_text(text: &str) -> Option<Self> {
        toml_edit::de::from_str::<super::Settings>(text).ok().map(|settings| settings.privacy)
    }

    /// The start of a normalised remote that `pattern` names.
    pub fn prefix_of(pattern: &str) -> String {
        remote::normalise(pattern.trim().trim_end_matches("/**").trim_end_matches("/*"))
    }

    /// The stored form of a host, owner or repository. `None` for a glob, which a hash cannot match.
    pub fn hashed(pattern: &str) -> Option<String> {
        let prefix = Self::prefix_of(pattern);
        let salt = disk::random_id(8);
        (!prefix.is_empty() && !rutter_core::path::is_glob(&prefix))
            .then(|| format!("{HASHED}{salt}:{}", digest(&salt, &prefix)))
    }
}

impl PrivateRemotes {
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty() && self.unreadable.is_empty()
    }

    /// Without the patterns that match everything only because they cannot be read.
    pub fn readable(&self) -> Self {
        Self { rules: self.rules.clone(), unreadable: Vec::new() }
    }

    /// Whether work on a repository with these normalised remotes must stay out of git.
    pub fn covers(&self, remotes: &[String]) -> bool {
        let matches = |remote: &String| {
            let ends = remote.match_indices('/').map(|(at, _)| at).chain([remote.len()]);
            let mut prefixes = ends.filter_map(|end| remote.get(..end));
            prefixes.any(|prefix| self.rules.iter().any(|rule| rule.matches(prefix)))
        };
        !self.unreadable.is_empty() || remotes.iter().any(matches)
    }
}

impl Rule {
    fn parse(pattern: &str) -> Option<Self> {
        if let Some(rest) = pattern.strip_prefix(HASHED) {
            let (salt, digest) = rest.split_once(':')?;
            let whole =
                digest.len() == HASH_LENGTH && digest.chars().all(|c| c.is_ascii_hexdigit());
            return whole
                .then(|| Self::Hashed { salt: salt.into(), digest: digest.to_lowercase() });
        }
        // In a URL, `?` starts the query, which normalising drops.
        let glob = remote::normalise(&pattern.replace('?', "\0")).replace('\0', "?");
        let glob = GlobBuilder::new(&glob).case_insensitive(true).build().ok()?;
        (!pattern.is_empty()).then(|| Self::Glob(glob.compile_matcher()))
    }

    fn matches(&self, prefix: &str) -> bool {
        match self {
            Self::Glob(glob) => glob.is_match(prefix),
            Self::Hashed { salt, digest: wanted } => digest(salt, prefix) == *wanted,
        }
    }
}

fn digest(salt: &str, prefix: &str) -> String {
    hash::short(format!("{salt}:{}", prefix.to_lowercase()).as_bytes(), HASH_LENGTH)
}

/// The bytes of a `rutter.toml` with `patterns` added. Its comments, line ends and encoding are kept.
pub fn with_patterns(old: &[u8], patterns: &[String]) -> Option<Vec<u8>> {
    let mut document: DocumentMut = decode(old).ok()?.parse().ok()?;
    let table = document["privacy"].or_insert(Item::Table(Table::new()));
    let list = table[KEY].or_insert(value(Array::new())).as_array_mut()?;
    for pattern in patterns {
        if !list.iter().any(|known| known.as_str() == Some(pattern)) {
            list.push(pattern);
        }
    }
    encode_like(old, &document.to_string()).ok()
}

/// `ours` with the patterns of `theirs`, and whether nothing else differs between them.
pub(crate) fn join_privacy(ours: &[u8], theirs: &[u8]) -> Option<(Vec<u8>, bool)> {
    let rest = |bytes: &[u8]| {
        let mut document: DocumentMut = decode(bytes).ok()?.parse().ok()?;
        document.remove("privacy");
        Some(document.to_string())
    };
    let joined = with_patterns(ours, &Privacy::in_text(&decode(theirs).ok()?)?.private_remotes)?;
    Some((joined, rest(ours)? == rest(theirs)?))
}

/// Where the patterns' key stands outside `[privacy]`, in which place it would do nothing.
pub(super) fn misplaced(table: &dyn toml_edit::TableLike, place: &str) -> Option<String> {
    table.iter().find_map(|(key, item)| {
        let here = format!("{place}{key}");
        let looks_alike = key.to_lowercase().replace('-', "_").starts_with("private_remote");
        if looks_alike && place != "privacy." {
            return Some(here);
        }
        misplaced(item.as_table_like()?, &format!("{here}."))
    })
}
