//! The reasons for refusing a work order's result.

use rutter_core::finding::{Code, Finding};
use rutter_core::secrets;
use rutter_core::text::{one_line, slug};
use rutter_index::without_markup;
use schemars::JsonSchema;
use serde::Serialize;

/// All that is wrong with a result. Each finding's `path` is a place in the result.
#[derive(Default, Clone, Serialize)]
#[serde(into = "Vec<Fault>")]
pub struct Faults(pub Vec<Finding>);

/// A finding, as the reply shows it.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Fault {
    code: &'static str,
    /// Where in the result, such as `pages[0].claims[2]`.
    at: String,
    message: String,
}

impl Faults {
    /// The message goes back to a model, so secrets are taken out of it.
    pub fn add(&mut self, code: Code, at: &str, message: impl AsRef<str>) {
        self.0.push(code.at(at, 0, one_line(&secrets::redact(message.as_ref())), String::new()));
    }

    /// Adds the fault unless the condition `holds`.
    pub fn require(&mut self, holds: bool, code: Code, at: &str, message: impl AsRef<str>) {
        if !holds {
            self.add(code, at, message);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<Faults> for Vec<Fault> {
    fn from(faults: Faults) -> Self {
        let fault =
            |one: Finding| Fault { code: one.code.name, at: one.path, message: one.message };
        faults.0.into_iter().map(fault).collect()
    }
}

/// Whether `text` has the words of `phrase` in a row, whatever their case, markup and punctuation.
/// An ellipsis stands for words left out.
pub fn occurs(phrase: &str, text: &str) -> bool {
    let words = |text: &str| slug(&text.replace("n't", "nt").replace("n’t", "nt"));
    let plain: Vec<String> = text.lines().map(without_markup).collect();
    [words(text), words(&plain.join(" "))].iter().any(|text| {
        let (phrase, text) = (phrase.replace('…', "..."), format!("-{text}-"));
        let mut pieces =
            phrase.split("...").map(words).filter(|piece| !piece.is_empty()).peekable();
        pieces.peek().is_some()
            && pieces
                .try_fold(text.as_str(), |rest, piece| {
                    // Some scripts put no space between words.
                    let bounded = if piece.is_ascii() { format!("-{piece}-") } else { piece };
                    rest.get(rest.find(&bounded)? + bounded.trim_end_matches('-').len()..)
                })
                .is_some()
    })
}
