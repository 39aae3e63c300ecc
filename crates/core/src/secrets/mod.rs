//! Removes secrets from text before it is stored.
//!
//! A secret is known by its own form (`providers`, `blocks`), or by what introduces it (`names`,
//! `assignments`, `commands`, `tables`) together with how it looks (`value`, `shape`). None of this
//! is a regular expression, nor a scanner's crate made of them, since compiling a few dozen takes
//! longer than a hook may. Every look ahead that finds nothing is bounded, so time is linear.

mod assignments;
mod blocks;
mod commands;
mod cursor;
mod names;
mod providers;
mod scan;
mod shape;
mod tables;
mod value;

use std::fmt;
use std::ops::{Deref, Range};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{slice, truncate};

/// What stands between these is a secret because its author says so. Whatever takes markup out of a
/// text that is yet to be redacted must leave them in.
pub const PRIVATE_TAGS: [&str; 2] = ["<private>", "</private>"];
const MARK: &str = "[redacted]";
/// Removing one secret can bring the next within reach of a name.
const MOST_ROUNDS: usize = 4;

/// Text that [`redact`] has been through, which is the only way to make one. Whatever stores a
/// session's words or puts text before a model takes this type.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(inline)]
pub struct Redacted(String);

impl Redacted {
    /// At most `most` characters of it. Cutting first could leave half a secret unrecognised.
    pub fn cut(&self, most: usize) -> Self {
        Self(truncate(&self.0, most).into_owned())
    }
}

impl Deref for Redacted {
    type Target = String;

    fn deref(&self) -> &String {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<String> for Redacted {
    fn from(text: String) -> Self {
        redact(&text)
    }
}

/// `text` with every recognised secret replaced by `[redacted]`.
pub fn redact(text: &str) -> Redacted {
    let mut text = text.to_owned();
    for _ in 0..MOST_ROUNDS {
        let found = scan::secrets(text.as_bytes());
        if found.is_empty() {
            break;
        }
        text = without(&text, found);
    }
    Redacted(text)
}

fn without(text: &str, mut secrets: Vec<Range<usize>>) -> String {
    secrets.sort_by_key(|secret| secret.start);
    let (mut kept, mut done) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        if secret.start >= done {
            kept.extend([slice(text, done..secret.start), MARK]);
        }
        done = done.max(secret.end);
    }
    kept + slice(text, done..text.len())
}

/// Whether [`redact`] would change `text`.
pub fn has_any(text: &str) -> bool {
    !scan::secrets(text.as_bytes()).is_empty()
}

/// Whether the last of the [`PRIVATE_TAGS`] in `html` opens a span, if it holds any.
pub fn opens_private_span(html: &str) -> Option<bool> {
    let html = html.to_ascii_lowercase();
    let [opened, closed] = PRIVATE_TAGS.map(|tag| html.rfind(tag));
    (opened != closed).then_some(opened > closed)
}

/// What a reply says if [`redact`] changes any of the `texts` that the user gave.
pub fn notice(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    texts.into_iter().any(|text| has_any(text.as_ref())).then(|| "a secret was redacted".into())
}

/// Where `text` holds what can only be a secret. [`redact`] also removes what merely may be one.
pub fn unmistakable(text: &str) -> impl Iterator<Item = usize> {
    scan::by_form(text.as_bytes()).into_iter().filter(|one| one.is_sure).map(|one| one.place.start)
}

/// [`redact`] for a normalised remote, which has lost its credentials already. A remote names a
/// project, so only what has a token's own form is taken from it, or is given as a parameter.
pub fn redact_tokens(remote: &str) -> String {
    if remote.contains('=') {
        return redact(remote).0;
    }
    without(remote, scan::by_form(remote.as_bytes()).into_iter().map(|one| one.place).collect())
}
