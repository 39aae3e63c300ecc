//! What the last survey of a checkout found, kept so that a hook can mark text without asking git.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::cache;
use crate::survey::{Gone, Text, line_hash};

const MOST_NAMED: usize = 3;

#[derive(Serialize, Deserialize)]
struct Mark {
    /// Of the line, so that the mark ends with any edit to it.
    line: String,
    words: String,
}

/// The outdated lines of the texts about one checkout, by their files.
#[derive(Default, Serialize, Deserialize)]
pub struct Marks(HashMap<PathBuf, Vec<Mark>>);

impl Marks {
    pub fn load(cache: &Path, checkout: &Path) -> Self {
        cache::load(&cache::file(cache, checkout, "marks"))
    }

    /// Replaces what was known of `texts`.
    pub fn record(cache: &Path, checkout: &Path, texts: &[Text], gone: &[Gone]) {
        let mut marks = Self::load(cache, checkout);
        if marks.0.is_empty() && gone.is_empty() {
            return;
        }
        for text in texts {
            marks.0.remove(&text.root.join(&text.path));
        }
        marks.0.retain(|file, _| file.exists());
        for one in gone {
            let words = format!("{} ({})", one.claim(), one.cause());
            let mark = Mark { line: one.line_hash.clone(), words };
            marks.0.entry(one.root.join(&one.path)).or_default().push(mark);
        }
        cache::save(&cache::file(cache, checkout, "marks"), &marks);
    }

    /// What is outdated in some whole lines of `file`, which are fetched only if it has marks.
    pub fn on(&self, file: &Path, lines: impl FnOnce() -> Option<String>) -> Option<String> {
        let marks = self.0.get(file)?;
        let lines: Vec<String> = lines()?.lines().map(line_hash).collect();
        let mut words: Vec<&str> = Vec::new();
        for mark in marks.iter().filter(|mark| lines.contains(&mark.line)) {
            if !words.contains(&mark.words.as_str()) {
                words.push(&mark.words);
            }
        }
        let more = words.len().saturating_sub(MOST_NAMED);
        words.truncate(MOST_NAMED);
        let more = if more > 0 { format!(", and {more} more") } else { String::new() };
        (!words.is_empty()).then(|| words.join(", and ") + &more)
    }
}
