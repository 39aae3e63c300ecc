//! Whether a change to cited prose leaves alone the sentences on which one claim rests.

use std::collections::BTreeSet;

use rutter_core::reference::Reference;
use rutter_core::remarks::topic;

use super::{Evidence, excerpt, meaning};
use crate::claims;

/// Words with which a new sentence takes back its neighbours.
const RETRACTING: [&str; 7] =
    ["deprecat", "no longer", "removed", "obsolete", "supersede", "instead", "except"];

/// Sentences, headings, items, rows and whole code blocks, without their layout.
fn units(text: &str) -> Vec<String> {
    let mut units = Vec::new();
    for (_, block) in claims::blocks(text) {
        let is_code = block.contains("```") || block.contains("~~~");
        units.push(String::new());
        for line in block.lines() {
            let is_item = line.trim_start().starts_with(['-', '*', '|', '#']) && !is_code;
            units.extend(is_item.then(String::new));
            for (word, _) in meaning::of_prose(line) {
                units.last_mut().into_iter().for_each(|unit| unit.extend([&word, " "]));
                units.extend((!is_code && word.ends_with(['.', '!', '?'])).then(String::new));
            }
        }
    }
    units.retain(|unit| !unit.is_empty());
    units
}

/// Whether `now` still has all of `old` that bears on `claim`, and nothing new beside it that does.
fn is_untouched(claim: &str, old: &str, now: &str) -> bool {
    let (old, now, asked) = (units(old), units(now), topic(claim));
    let shared = |unit: &String| &topic(unit) & &asked;
    let (kept, lost): (Vec<&String>, Vec<&String>) =
        old.iter().partition(|unit| now.contains(unit));
    let Some(best) = kept.iter().max_by_key(|unit| shared(unit).len()) else { return false };
    let covered: BTreeSet<String> = kept.iter().flat_map(|unit| shared(unit)).collect();
    let is_needed = |unit: &&String| {
        !shared(unit).is_subset(&covered) || shared(unit).len() >= shared(best).len()
    };
    if 2 * covered.len() < asked.len() || lost.iter().any(is_needed) {
        return false;
    }
    // What has been put within the cited text, or just after it.
    let at = now.iter().position(|unit| unit == *best).unwrap_or_default();
    let before = old.iter().position(|unit| unit == *best).unwrap_or_default();
    let around = now.iter().take(at + old.len() - before + 1).skip(at.saturating_sub(before));
    around.filter(|unit| !old.contains(unit)).all(|unit| {
        let lower = unit.to_lowercase();
        2 * shared(unit).len() < asked.len() && !RETRACTING.iter().any(|word| lower.contains(word))
    })
}

impl Evidence<'_> {
    /// For a citation whose text has changed: whether the change passes `claim` by. Code has no
    /// sentences that stand alone, so any change to it counts.
    pub fn still_supports(&self, reference: &Reference, claim: &str) -> bool {
        let texts = || {
            let old = excerpt::kept(self.vault, reference.pin.as_ref()?)?;
            Some((
                old,
                self.newer_original(reference)
                    .or_else(|| self.file(&reference.root, &reference.path))?,
            ))
        };
        meaning::is_prose(&reference.path)
            && !self.trunk_has_dropped(reference)
            && texts().is_some_and(|(old, now)| is_untouched(claim, &old.text, &now.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claim_is_touched_by_a_change_to_its_own_sentences_or_by_one_that_takes_them_back() {
        let old = "Readings are kept for ten days. The modem\nis polled hourly.";
        let claim = "A reading is kept for ten days.";
        for (now, holds) in [
            ("Readings are kept\nfor ten days. The modem is polled daily.", true),
            ("Readings are kept for nine days. The modem is polled hourly.", false),
            (
                "Readings are kept for ten days. The modem is polled hourly. This is deprecated.",
                false,
            ),
            (
                "Readings are kept for ten days. Raw readings are kept for two days. The modem is polled hourly.",
                false,
            ),
            ("The modem is polled hourly.", false),
        ] {
            assert_eq!(is_untouched(claim, old, now), holds, "{now}");
        }
    }
}
