//! The vocabulary: the user's word for each thing, and the agent's tone.

use std::collections::BTreeMap;

use rutter_core::text::{nfc, one_line};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::preset::Spec;

const LONGEST_WORD: usize = 40;

macro_rules! words {
    ($($name:ident $default:literal $meaning:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum Word { $($name),* }

        impl Word {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            fn ordinary(self) -> &'static str {
                match self { $(Self::$name => $default),* }
            }

            pub(crate) fn meaning(self) -> &'static str {
                match self { $(Self::$name => $meaning),* }
            }
        }
    };
}

words! {
    Note "note" "One note. It is also the note's type.",
    Notes "notes" "Its plural, if that is not regular English.",
    Map "map" "A note that lists the notes on a subject.",
    Hub "Home" "The title of the note that leads to every map.",
    Area "Subjects" "With three tiers, the title of the map between the hub and the others.",
    Description "Description" "The label of a note's one-line summary.",
    Topics "Topics" "The label of the maps that a note is on.",
    Related "Related" "The label of a note's links to others.",
    Capture "jot" "The verb for writing one note.",
    Extract "extract" "The verb for turning a source into notes.",
    Connect "relate" "The verb for linking a note to others.",
    Revisit "revisit" "The verb for bringing old notes up to date.",
    Tend "tend" "The verb for upkeep.",
}

impl Word {
    pub const VERBS: [Self; 5] =
        [Self::Capture, Self::Extract, Self::Connect, Self::Revisit, Self::Tend];

    pub fn name(self) -> String {
        crate::name_of(&self)
    }
}

/// The user's words, then the preset's, then the ordinary ones.
pub(crate) fn resolve(given: &BTreeMap<Word, String>, preset: &Spec) -> BTreeMap<Word, String> {
    let ordinary = Word::ALL.iter().map(|&word| (word, word.ordinary()));
    let defaults = ordinary.chain(preset.words.iter().copied());
    let mut words: BTreeMap<Word, String> = BTreeMap::new();
    words.extend(defaults.map(|(word, text)| (word, text.into())));
    words.extend(given.clone());
    if !given.contains_key(&Word::Notes) {
        words.insert(Word::Notes, plural(&words[&Word::Note]));
    }
    words
}

pub(crate) fn plural(word: &str) -> String {
    let after_consonant = |stem: &&str| !stem.ends_with(['a', 'e', 'i', 'o', 'u']);
    if !word.ends_with(|c: char| c.is_ascii_alphabetic()) {
        word.into()
    } else if let Some(stem) = word.strip_suffix('y').filter(after_consonant) {
        format!("{stem}ies")
    } else if let Some(stem) = word.strip_suffix("sis") {
        format!("{stem}ses")
    } else if ["s", "x", "z", "ch", "sh"].iter().any(|end| word.ends_with(end)) {
        format!("{word}es")
    } else {
        format!("{word}s")
    }
}

pub(crate) fn with_article(word: &str) -> String {
    let lower = word.to_lowercase();
    let is_vowel = lower.starts_with(['a', 'e', 'i', 'o', 'u'])
        && !["uni", "us", "eu"].iter().any(|start| lower.starts_with(start));
    format!("{} {word}", if is_vowel { "an" } else { "a" })
}

/// A word goes into file names, YAML and links, so it may hold nothing that means something there.
pub(crate) fn checked(what: &str, given: &str) -> Result<String, Error> {
    let word = one_line(&nfc(given));
    let is_allowed =
        |c: char| c.is_alphanumeric() || " -'".contains(c) || !c.is_ascii() && !c.is_whitespace();
    if word.starts_with(char::is_alphabetic)
        && word.chars().all(is_allowed)
        && word.chars().count() <= LONGEST_WORD
    {
        return Ok(word);
    }
    Err(Error::invalid(
        format!("`{word}` cannot be the word for {what}"),
        format!(
            "start with a letter, and use up to {LONGEST_WORD} letters, digits, spaces and hyphens"
        ),
    ))
}

type Tone = (&'static str, &'static str);

pub(crate) const TONES: [(&str, &[Tone]); 4] = [
    (
        "warmth",
        &[
            ("clinical", "Keep to the facts."),
            ("warm", "Be warm and encouraging."),
            ("playful", "A light touch is welcome."),
        ],
    ),
    (
        "opinions",
        &[
            ("neutral", "Lay out the options, and leave the choice to the user."),
            ("opinionated", "Say what you would do, and why."),
        ],
    ),
    (
        "formality",
        &[("formal", "Write in full, formal sentences."), ("casual", "Write as you would talk.")],
    ),
    (
        "attention",
        &[
            ("task-focused", "Stay on the task."),
            ("attentive", "Notice how the user is doing, and ask before you press on."),
        ],
    ),
];

pub(crate) fn tone(name: &str, value: &str) -> Result<Tone, Error> {
    let (_, tones) = TONES.iter().find(|(known, _)| *known == name).ok_or_else(|| {
        Error::invalid(
            format!("a personality has no `{name}`"),
            format!("it has {}", TONES.map(|(name, _)| name).join(", ")),
        )
    })?;
    let found = tones.iter().find(|(known, _)| known.eq_ignore_ascii_case(value.trim()));
    let choices = tones.iter().map(|(known, _)| *known);
    found.copied().ok_or_else(|| Error::not_among(format!("{name} cannot be `{value}`"), choices))
}
