//! The names other than its file's by which a link may call a note.

use serde::{Deserialize, Serialize};

use crate::text::{fold, slug};

/// In the order in which they are tried, after the names of files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum NameKind {
    Alias,
    Id,
    Title,
    /// A title in lower case, with hyphens between its words.
    Slug,
}

/// An alias, id or title of a note.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name {
    pub kind: NameKind,
    pub text: String,
}

impl Name {
    /// Each folded text by which a link calls the note.
    pub fn spellings(&self) -> Vec<(NameKind, String)> {
        let mut spellings = vec![(self.kind, fold(&self.text))];
        if self.kind == NameKind::Title {
            // Marksman and GitHub drop punctuation, where other tools part the words at it.
            let is_kept = |c: char| c.is_alphanumeric() || c.is_whitespace() || c == '-';
            let bare: String = fold(&self.text).chars().filter(|&c| is_kept(c)).collect();
            spellings.extend([&self.text, &bare].map(|text| (NameKind::Slug, slug(text))));
        }
        spellings
    }
}

/// The time stamp that starts a Zettelkasten's file name, as in `202602031200 Anchor chain`.
pub(super) fn id_in(stem: &str) -> Option<&str> {
    let (digits, _) = stem.split_once([' ', '-', '_'])?;
    (digits.len() >= 10 && digits.chars().all(|c| c.is_ascii_digit())).then_some(digits)
}
