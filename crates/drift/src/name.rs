//! The kinds of name that code can lose, and how names are spelled.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a name stands for.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Path,
    Symbol,
    Flag,
    /// Of a `package.json`.
    Script,
    /// Of make or just.
    Target,
    Subcommand,
}

/// A flag is held without its dashes.
pub(crate) type Name = (Kind, String);

pub(crate) fn is_in_identifier(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(crate) fn is_in_word(c: char) -> bool {
    is_in_identifier(c) || c == '-'
}

pub(crate) fn is_in_path(c: char) -> bool {
    is_in_word(c) || matches!(c, '/' | '.' | '@' | '+')
}

/// The start of `text` that `belongs`, and the rest.
pub(crate) fn split_while(text: &str, belongs: fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()))
}

pub(crate) fn runs(text: &str, belongs: fn(char) -> bool) -> impl Iterator<Item = &str> {
    text.split(move |c| !belongs(c)).filter(|run| !run.is_empty())
}

/// Whether it is made of several words, as no word of a language is.
pub(crate) fn is_compound(name: &str) -> bool {
    name.trim_matches('_').contains('_')
        || name.chars().zip(name.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase())
        || name.starts_with(char::is_uppercase)
            && name.chars().skip(1).any(char::is_uppercase)
            && name.chars().filter(|c| c.is_lowercase()).count() > 1
}

pub(crate) fn is_constant(name: &str) -> bool {
    name.contains('_') && name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
}

/// Whether it could be a flag without its dashes, or a subcommand.
pub(crate) fn is_command_word(word: &str) -> bool {
    word.len() > 1
        && word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.chars().all(is_in_word)
}

/// `DryRun`, `dryRun` and `dry_run` as `dry-run`.
pub(crate) fn kebab(name: &str) -> String {
    let (mut words, mut previous) = (String::new(), '_');
    for c in name.trim_matches('_').chars() {
        if c == '_' || c.is_uppercase() && previous.is_lowercase() {
            words.push('-');
        }
        words.extend(c.to_lowercase().filter(|&c| c != '_'));
        previous = c;
    }
    words
}

/// `a/b/c`, `b/c` and `c`.
pub(crate) fn tails(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}

/// `a/b/c`, `a/b` and `a`.
pub(crate) fn heads(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}
