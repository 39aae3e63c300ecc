//! The words that may stand in a note for those of a question.

use rutter_encoder::Embedder;

use super::query::Sought;
use crate::terms::{is_stop_word, plain, term};

const MOST: usize = 12;
/// Above 1, it favours the closest words.
const STEEPNESS: f32 = 1.25;
/// The very word always counts for more.
const LARGEST_SHARE: f32 = 0.9;

/// The terms that may stand for `sought`, each with the share of its weight that they can earn.
/// None is among the terms that are `asked` for anyway.
pub(super) fn stand_ins(model: &Embedder, sought: &Sought, asked: &[&str]) -> Vec<(String, f32)> {
    let (Some(spelling), [own]) = (&sought.spelling, sought.terms.as_slice()) else {
        return Vec::new();
    };
    // A model that lacks "snowballing" or "tabulated" may have "snowball" or "tabulate".
    let forms = [plain(spelling), own.clone(), format!("{own}e")];
    let related = forms.iter().map(|form| model.related_words(form)).find(|all| !all.is_empty());
    let mut found: Vec<(String, f32)> = Vec::new();
    for (word, closeness) in related.into_iter().flatten() {
        let term = term(word);
        let is_new = !asked.contains(&term.as_str()) && found.iter().all(|one| one.0 != term);
        if is_new && !is_stop_word(word) && found.len() < MOST {
            found.push((term, closeness.powf(STEEPNESS).min(LARGEST_SHARE)));
        }
    }
    found
}
