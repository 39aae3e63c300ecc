//! How likely it is that a turn or a commit bears on a prompt.
//!
//! No count of shared words tells that: a long prompt shares many with anything, and "commit this"
//! matches perfectly. So five signs are weighed by logistic regression. `tools/fit_recall.py` fits
//! the weights, and docs/measurements.md says on what.

use rutter_corpus::{Candidate, Found};
use schemars::JsonSchema;
use serde::Serialize;

const LEAST_WORDS: f32 = 0.01;

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub(super) struct Signs {
    /// The share of the prompt's words that it has, each weighed by its rarity.
    pub words: f32,
    /// That share, over what an ordinary match gets.
    pub lead: f32,
    /// How much the prompt says, counted in rare words.
    pub information: f32,
    /// The share of the prompt's words that occur anywhere in the history.
    pub known: f32,
    /// How close it is in meaning. Absent without the model.
    pub cosine: Option<f32>,
}

/// A constant, then the weights of the logarithms of the first three signs, and of the other two.
const WITH_MEANING: [f32; 6] = [-4.49, 3.89, 1.58, 2.44, 2.32, 7.58];
const BY_WORDS: [f32; 6] = [-0.69, 5.67, 0.78, 3.46, 3.01, 0.0];

impl Signs {
    pub fn of(found: &Found, candidate: &Candidate) -> Self {
        let words = candidate.words.max(LEAST_WORDS);
        Self {
            words,
            lead: words / found.crowd,
            information: found.weights.information(),
            known: found.weights.known(),
            cosine: candidate.cosine,
        }
    }

    /// From 0 to 1.
    pub fn chance(self) -> f32 {
        let weights = if self.cosine.is_some() { WITH_MEANING } else { BY_WORDS };
        let (words, lead, information) = (self.words.ln(), self.lead.ln(), self.information.ln());
        let signs = [1.0, words, lead, information, self.known, self.cosine.unwrap_or(0.0)];
        let odds: f32 = weights.iter().zip(signs).map(|(weight, sign)| weight * sign).sum();
        (1.0 + (-odds).exp()).recip()
    }
}
