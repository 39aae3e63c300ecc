//! Adds to a query what else may be meant: the caller's other phrasings, the right spelling of a
//! word, and the project's own names for a thing.

use super::query::Sought;
use super::{Corpus, Query};
use crate::Error;
use crate::vocabulary::{JOINT, MARK};

/// Beside the 1 of a word that was asked for.
const OTHER_NAME: f32 = 0.7;
/// A word of all the other phrasings together weighs this much.
const PHRASINGS: f32 = 1.0;
const MOST_RESPELT: usize = 4;

impl Query {
    /// `others` say the same in other words. They add to the ranking, and rule nothing out.
    pub fn with_phrasings(mut self, others: &[String]) -> Self {
        for other in others.iter().map(|text| Self::of_prose(text)) {
            let share = |one: Sought| Sought {
                weight: one.weight * PHRASINGS / others.len() as f32,
                ..one
            };
            self.added.extend(other.sought().into_iter().map(share));
        }
        self
    }
}

impl Corpus<'_> {
    /// Replaces each word that no note has, and that is no word of the language by `is_word`, with
    /// its likeliest neighbour. Gives what was replaced, and by what.
    pub fn respell(
        &self,
        query: &mut Query,
        is_word: impl Fn(&str) -> bool,
    ) -> Result<Vec<(String, String)>, Error> {
        let mut replaced = Vec::new();
        for (word, term) in query.loose_words() {
            if replaced.len() < MOST_RESPELT
                && !self.holds(&term)?
                && !is_word(&word)
                && !self.holds_in_another_language(&word)?
                && let Some(meant) = self.meant_by(&word.to_lowercase())?
            {
                query.replace_word(&word, &meant);
                replaced.push((word, meant));
            }
        }
        Ok(replaced)
    }

    pub(super) fn add_other_names(&self, query: &mut Query) -> Result<(), Error> {
        let asked = query.main_terms();
        for (at, first) in asked.iter().enumerate() {
            for declared in self.declared(&format!("{MARK}{first}"))? {
                let mut names = declared.split(MARK).skip(1).map(|name| name.split(JOINT));
                let (Some(name), Some(other)) = (names.next(), names.next()) else { continue };
                let terms: Vec<String> = other.map(Into::into).collect();
                let is_asked = name.clone().eq(asked[at..].iter().take(name.count()));
                if is_asked && query.added.iter().all(|one| one.terms != terms) {
                    query.added.push(Sought {
                        terms,
                        spelling: None,
                        weight: OTHER_NAME,
                        quoted: false,
                    });
                }
            }
        }
        Ok(())
    }
}
