//! The language of a note, which decides how its words are stemmed.

use frostem::{Algorithm, Stemmer};
use rutter_core::note::Note;
use rutter_core::text::{fold, slice};
use serde::{Deserialize, Serialize};
use whatlang::{Detector, Lang};

const SAMPLE_BYTES: usize = 1_500;
/// No other language here has these words, and a text with this share of them is English.
const ENGLISH_WORDS: [&str; 12] =
    ["the", "and", "that", "with", "this", "from", "it", "are", "not", "which", "when", "you"];
const ENGLISH_SHARE: f32 = 0.04;
const SURE_ENOUGH: f64 = 0.5;

const LANGUAGES: [(&str, Lang, Algorithm); 22] = [
    ("en", Lang::Eng, Algorithm::English),
    ("ar", Lang::Ara, Algorithm::Arabic),
    ("ca", Lang::Cat, Algorithm::Catalan),
    ("cs", Lang::Ces, Algorithm::Czech),
    ("da", Lang::Dan, Algorithm::Danish),
    ("de", Lang::Deu, Algorithm::German),
    ("el", Lang::Ell, Algorithm::Greek),
    ("es", Lang::Spa, Algorithm::Spanish),
    ("fi", Lang::Fin, Algorithm::Finnish),
    ("fr", Lang::Fra, Algorithm::French),
    ("hi", Lang::Hin, Algorithm::Hindi),
    ("hu", Lang::Hun, Algorithm::Hungarian),
    ("id", Lang::Ind, Algorithm::Indonesian),
    ("it", Lang::Ita, Algorithm::Italian),
    ("no", Lang::Nob, Algorithm::Norwegian),
    ("nl", Lang::Nld, Algorithm::Dutch),
    ("pl", Lang::Pol, Algorithm::Polish),
    ("pt", Lang::Por, Algorithm::Portuguese),
    ("ro", Lang::Ron, Algorithm::Romanian),
    ("ru", Lang::Rus, Algorithm::Russian),
    ("sv", Lang::Swe, Algorithm::Swedish),
    ("tr", Lang::Tur, Algorithm::Turkish),
];

/// A language that has a stemmer; English by default.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Language(u8);

impl Language {
    pub const ENGLISH: Self = Self(0);

    /// As its `lang` or `language` field says, else as its first lines read.
    pub fn of(note: &Note, text: &str) -> Self {
        let stated = ["lang", "language"].iter().find_map(|field| note.frontmatter.text(field));
        let stated = fold(&stated.unwrap_or_default());
        let is_stated = |(code, language, _): &(&str, Lang, Algorithm)| {
            stated.split(['-', '_']).next() == Some(code)
                || !stated.is_empty()
                    && [language.eng_name(), language.name()].map(fold).contains(&stated)
        };
        let detected = || {
            let start = note.frontmatter.body_start;
            let sample = slice(text, start..start + SAMPLE_BYTES);
            let (mut words, mut english) = (0.0, 0.0);
            for word in sample.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
                words += 1.0;
                english += f32::from(ENGLISH_WORDS.iter().any(|it| word.eq_ignore_ascii_case(it)));
            }
            let is_english = english >= ENGLISH_SHARE * words;
            let found = (!is_english).then(|| {
                Detector::with_allowlist(LANGUAGES.map(|(_, language, _)| language).into())
                    .detect(sample)
            })??;
            LANGUAGES.iter().position(|(_, language, _)| {
                *language == found.lang() && found.confidence() >= SURE_ENOUGH
            })
        };
        Self(LANGUAGES.iter().position(is_stated).or_else(detected).unwrap_or(0) as u8)
    }

    pub fn stem(self, lower_case: &str) -> String {
        Stemmer::new(LANGUAGES.get(usize::from(self.0)).unwrap_or(&LANGUAGES[0]).2)
            .stem(lower_case)
            .into_owned()
    }
}
