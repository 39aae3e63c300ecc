//! A reason for refusing a work order's result.

use rutter_core::secrets;
use rutter_core::text::{one_line, slug};
use rutter_index::without_markup;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Fault {
    pub code: &'static str,
    /// Where in the result, such as `pages[0].claims[2]`.
    pub at: String,
    pub message: String,
}

impl Fault {
    pub fn new(code: &'static str, at: &str, message: impl AsRef<str>) -> Self {
        Self { code, at: at.into(), message: one_line(&secrets::redact(message.as_ref())) }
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
