//! Reads English sentences without a model: whether a remark is worth keeping, what a rule asks
//! for and forbids, and whether two say the same or the opposite. A person decides on all of it.

macro_rules! cue {
    ($(#[$doc:meta])* $name:ident, $($pattern:literal),+) => {
        $(#[$doc])*
        static $name: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(&[$($pattern),+].join("|").replace(r"\b", r"(?-u:\b)")).expect("the cues are tested")
        });
    };
}

mod classifier;
mod cues;
mod remark;
mod report;
mod rule;
mod statement;
mod typed;
mod word_sets;
mod wording;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use remark::{Exchange, Remark, worth_keeping};
pub use report::{Report, does, gives_up, is_one_step, left_open};
pub use rule::{Oppositions, Rule};
pub use statement::{Statement, Statements, are_variants};
pub use typed::typed;
pub use word_sets::{Sharing, WordSets};
pub use wording::without_subject;

use crate::text::{one_line, slug};

const FILLER: &str = "a about actually again all already also always am an and any anything are \
                      as at avoid be been but by can could did didn do does doesn don done dont \
                      ever every everything fix for from future get go going had has have here \
                      how i if in instead into is isn it its just keep know let like ll m make me \
                      more must my need never no nope not now of ok okay on one only or our out \
                      please prefer project rather re really remember repo s said should so still \
                      stop sure t than that the their them then there these they this those time \
                      to told too up us use used uses using ve want was way we were what when \
                      which while will with would wrong yes you your";

/// What sort of lasting remark a user made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Correction,
    Preference,
    Decision,
    /// The agent said it, and the user asked for it to be kept.
    Lesson,
}

/// The words that tell what a text is about, without their commonest endings.
pub fn topic(text: &str) -> BTreeSet<String> {
    static SKIPPED: std::sync::LazyLock<BTreeSet<&str>> =
        std::sync::LazyLock::new(|| FILLER.split_whitespace().collect());
    let stem = |word: &str| {
        let cut = ["ing", "ion", "ies", "ied", "ed", "es", "s", "e", "y"]
            .iter()
            .find_map(|end| word.strip_suffix(end).filter(|rest| rest.len() > 2));
        let mut stem: Vec<char> = cut.unwrap_or(word).chars().collect();
        stem.dedup_by(|a, b| a == b && !a.is_ascii_digit());
        stem.into_iter().collect()
    };
    slug(text)
        .split('-')
        .filter(|word| !word.is_empty() && !SKIPPED.contains(word))
        .map(stem)
        .collect()
}

/// The share of the smaller set that the other holds.
pub fn overlap(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f32 {
    Sharing::of(a, b).overlap()
}

/// The share of all their words that two sets have in common.
pub fn likeness(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f32 {
    Sharing::of(a, b).likeness()
}

/// A name from the code keeps its case.
fn capitalised(text: &str) -> String {
    let first = text.split(' ').next().unwrap_or_default().trim_end_matches([',', '.', ':']);
    match first.chars().all(|c| c.is_lowercase() || c == '\'') {
        true => {
            text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
        }
        false => text.to_owned(),
    }
}

/// The speaker's own sentences: not code blocks, quotations or pasted output.
pub fn sentences(text: &str) -> Vec<String> {
    let is_prose = |line: &&str| {
        let plain = line.chars().filter(|c| c.is_alphabetic() || " ,.'’`-\"".contains(*c)).count();
        let is_log =
            ["error", "warning", "fatal", "panic", "traceback", "note:", "hint:", "$ ", "at "]
                .iter()
                .any(|start| line.to_lowercase().starts_with(start))
                && line.contains(':');
        !line.starts_with(['>', '\t', '|'])
            && !line.starts_with("    ")
            && !is_log
            && plain * 5 >= line.chars().count() * 4
    };
    let mut found = Vec::new();
    for line in text.split("```").step_by(2).flat_map(str::lines).filter(is_prose) {
        let mut sentence = String::new();
        for word in one_line(line.replace("**", "").trim_start_matches(['-', '*', '#', ' ']))
            .replace('’', "'")
            .split(' ')
        {
            sentence.extend([word, " "]);
            if word.ends_with(['.', '?', '!']) && !["e.g.", "i.e.", "vs.", "etc."].contains(&word) {
                found.push(std::mem::take(&mut sentence).trim().to_owned());
            }
        }
        found.extend(Some(sentence.trim().to_owned()).filter(|rest| !rest.is_empty()));
    }
    found
}
