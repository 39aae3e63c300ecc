//! Chooses the part of a long text that best shows why it matched.

use rutter_core::text::{slice, truncate};

use super::Query;

impl Query {
    /// At most `most` characters of `text`, holding as many of the query's words as they can,
    /// with `…` where text is left out.
    pub fn excerpt(&self, text: &str, most: usize) -> String {
        if text.chars().nth(most).is_none() {
            return text.to_owned();
        }
        let matches = self.matches_in(text);
        let reach = |start: usize| {
            let ahead = slice(text, start..text.len());
            start
                + ahead.char_indices().nth(most.saturating_sub(2)).map_or(ahead.len(), |(at, _)| at)
        };
        let variety = |&start: &usize| {
            let end = reach(start);
            let inside = matches.iter().filter(|found| start <= found.start && found.end <= end);
            let words: foldhash::HashSet<String> =
                inside.map(|found| slice(text, found.clone()).to_lowercase()).collect();
            words.len()
        };
        // A sentence's start reads best, so those come first and win ties.
        let sentences = text.match_indices(". ").map(|(at, _)| at + 2);
        let before_matches = matches.iter().map(|found| {
            let from = text.floor_char_boundary(found.start.saturating_sub(most / 4));
            slice(text, from..found.start).find(' ').map_or(from, |space| from + space + 1)
        });
        let starts: Vec<usize> =
            std::iter::once(0).chain(sentences).chain(before_matches).collect();
        let start = starts.into_iter().rev().max_by_key(variety).unwrap_or(0);
        let mark = if start > 0 { "…" } else { "" };
        truncate(&format!("{mark}{}", slice(text, start..text.len())), most).into_owned()
    }
}
