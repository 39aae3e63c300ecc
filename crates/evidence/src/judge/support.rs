//! Whether a change to cited prose leaves alone the sentences on which one claim rests.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use rutter_core::reference::Reference;
use rutter_core::remarks::topic;
use rutter_core::text::fold;

use super::{Evidence, excerpt, meaning};
use crate::claims;

/// Words with which a new sentence takes back its neighbours.
const RETRACTING: [&str; 5] = ["deprecat", "no longer", "removed", "obsolete", "supersede"];
/// They do so only in a sentence on the same subject.
const QUALIFYING: [&str; 3] = ["instead", "except", "unless"];
/// Words that change what a sentence says when they come or go.
const TURNING: &str = "not no never none cannot without only always unless except instead if when \
    but until formerly previously true false";
/// How far from a claim's best sentence the rest is sought, beyond the old text's own length.
const SLACK: usize = 8;
/// The lines by which a file is sought that has taken the text over.
const CLUES: usize = 3;

type Words = BTreeSet<String>;

/// A sentence, a heading, an item, a row or a line of code, without its layout.
struct Unit {
    words: Vec<String>,
    is_code: bool,
    /// Its words that the claim has too.
    shared: Words,
}

impl Unit {
    fn text(&self) -> String {
        fold(&self.words.join(" "))
    }

    fn is(&self, other: &Self) -> bool {
        let pairs = self.words.iter().zip(&other.words);
        let mut different = pairs.filter(|(old, new)| old != new);
        self.words.len() == other.words.len()
            && different.next().is_none_or(|(old, new)| {
                !self.is_code && meaning::is_respelt(old, new) && different.next().is_none()
            })
    }
}

/// An example's strings are not what it shows, unless the claim speaks of them.
fn without_other_strings(line: &str, asked: &Words) -> String {
    let parts = line.split(['"', '\'']).enumerate();
    let kept = parts.filter(|(at, part)| at % 2 == 0 || !topic(part).is_disjoint(asked));
    kept.map(|(_, part)| part).collect::<Vec<_>>().join(" ")
}

fn units(text: &str, asked: &Words) -> Vec<Unit> {
    // Each paragraph, heading, item, row and block of code or HTML.
    let mut blocks = vec![(String::new(), false)];
    for event in Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_WIKILINKS) {
        let last = blocks.len() - 1;
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) => blocks.push((String::new(), true)),
            Event::Start(
                Tag::Paragraph | Tag::Heading { .. } | Tag::Item | Tag::TableHead | Tag::TableRow,
            ) => blocks.push((String::new(), false)),
            Event::Text(text) | Event::Code(text) | Event::Html(text) => blocks[last].0 += &text,
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => {
                blocks[last].0 += " "
            }
            _ => {}
        }
    }
    let mut units = Vec::<(Vec<String>, bool)>::new();
    for (block, is_code) in blocks {
        if is_code {
            let lines = block.lines().map(|line| without_other_strings(line, asked));
            units.extend(
                lines.map(|line| (line.split_whitespace().map(Into::into).collect(), true)),
            );
            continue;
        }
        for sentence in
            meaning::of_prose(&block).split_inclusive(|(word, _)| word.ends_with(['.', '!', '?']))
        {
            let words = sentence.iter().map(|(word, _)| word.trim_end_matches(['.', ':']).into());
            units.push((words.collect(), false));
        }
    }
    units.retain(|(words, _)| !words.is_empty());
    let unit = |(words, is_code): (Vec<String>, bool)| Unit {
        shared: &topic(&words.join(" ")) & asked,
        words,
        is_code,
    };
    units.into_iter().map(unit).collect()
}

/// Whether `now` still has all of `old` that bears on `claim`, and nothing new beside it that does.
fn is_untouched(claim: &str, old: &str, now: &str) -> bool {
    let asked = topic(claim);
    let (old, now) = (units(old, &asked), units(now, &asked));
    let most = old.iter().map(|unit| unit.shared.len()).max().unwrap_or_default();
    let Some(best) = old.iter().position(|unit| unit.shared.len() == most) else { return false };
    let goes_on_as = |old: &Unit, new: &Unit| {
        old.is(new) || takes_the_place(claim, old, new, old.shared.len() == most)
    };
    let stands_at = |at: usize| {
        let reach = |before: usize, after: usize| {
            let end = at + old.len() - best + after;
            &now[at.saturating_sub(best + before)..end.min(now.len())]
        };
        let near = reach(old.len() + SLACK, old.len() + SLACK);
        let (kept, lost): (Vec<&Unit>, Vec<&Unit>) =
            old.iter().partition(|unit| near.iter().any(|new| goes_on_as(unit, new)));
        let covered: Words = kept.iter().flat_map(|unit| unit.shared.clone()).collect();
        let is_needed = |unit: &&Unit| {
            unit.shared.len() == most && !unit.is_code
                || !unit.shared.is_subset(&covered)
                || names(claim).any(|name| {
                    mentions(&[unit], &name) > 0
                        && mentions(&Vec::from_iter(near), &name)
                            < mentions(&Vec::from_iter(&old), &name)
                })
        };
        let takes_back = |new: &Unit| {
            let has = |words: &[&str]| words.iter().any(|word| new.text().contains(word));
            // An edit of a sentence that the claim does not need speaks of that sentence.
            let is_edit = lost.iter().any(|old| new.words.starts_with(&old.words));
            has(&RETRACTING) && !is_edit
                || !new.is_code && new.shared.len() >= most
                || !new.is_code && new.shared.len() > 1 && has(&QUALIFYING)
        };
        // What has been put within the cited text, or just after it.
        let mut added =
            reach(0, 1).iter().filter(|new| !old.iter().any(|old| goes_on_as(old, new)));
        // If the claim has few of the text's words, any sentence may be the one that it rests on.
        let is_traced = 2 * covered.len() >= asked.len() || lost.iter().all(|unit| unit.is_code);
        is_traced && !lost.iter().any(is_needed) && !added.any(takes_back)
    };
    (0..now.len()).any(|at| goes_on_as(&old[best], &now[at]) && stands_at(at))
}

/// What the claim gives as code, in lower case.
fn names(claim: &str) -> impl Iterator<Item = String> {
    claim.split('`').skip(1).step_by(2).filter(|name| !name.is_empty()).map(fold)
}

fn mentions(units: &[&Unit], name: &str) -> usize {
    units.iter().filter(|unit| unit.text().contains(name)).count()
}

/// Whether `new` is `old` after an edit that keeps all that the claim says of it. The claim may put
/// the words of its main sentence differently, so that sentence may only gain words.
fn takes_the_place(claim: &str, old: &Unit, new: &Unit, is_main: bool) -> bool {
    if old.is_code != new.is_code || old.shared.is_empty() || !old.shared.is_subset(&new.shared) {
        return false;
    }
    let (before, after) = (old.text(), new.text());
    let words = |text: &str| -> Words {
        text.split(|c: char| !c.is_alphanumeric() && c != '\'').map(Into::into).collect()
    };
    let (had, has) = (words(&before), words(&after));
    let turns =
        |word: &String| word.ends_with("n't") || TURNING.split(' ').any(|turning| turning == word);
    let lacking = claims::unsupported(claim, &before);
    (had.is_subset(&has) || !is_main && 2 * (&had & &has).len() >= had.len())
        && !had.symmetric_difference(&has).any(turns)
        && RETRACTING.iter().all(|word| before.contains(word) || !after.contains(word))
        && names(claim).all(|name| !before.contains(&name) || after.contains(&name))
        && claims::unsupported(claim, &after).iter().all(|word| lacking.contains(word))
}

impl Evidence<'_> {
    /// For a citation whose text has changed: whether the change passes `claim` by. Code has no
    /// sentences that stand alone, so any change to it counts.
    pub fn still_supports(&self, reference: &Reference, claim: &str) -> bool {
        let old = reference.pin.as_ref().and_then(|pin| excerpt::kept(self.vault, pin));
        let Some(old) = old.filter(|_| meaning::is_prose(&reference.path)) else { return false };
        let now =
            self.newer_original(reference).or_else(|| self.file(&reference.root, &reference.path));
        if let Some(now) = now {
            return !self.trunk_has_dropped(reference) && is_untouched(claim, &old.text, &now.text);
        }
        let asked = topic(claim);
        let mut lines: Vec<&str> = old.text.lines().map(str::trim).collect();
        lines.sort_by_cached_key(|line| std::cmp::Reverse((&topic(line) & &asked).len()));
        let heirs = lines.into_iter().take(CLUES).flat_map(|line| self.heirs_with(reference, line));
        heirs.into_iter().any(|heir| is_untouched(claim, &old.text, &heir.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claim_is_touched_by_a_change_to_its_own_sentences_or_by_one_that_takes_them_back() {
        let old = "Readings are kept for [ten days](a.md). The modem\nis polled hourly.";
        let claim = "A reading is kept for ten days.";
        for (now, holds) in [
            ("Readings are kept\nfor ten days. The modem is polled daily.", true),
            ("Readings are kept for [ten days](b.md). Poll the buoy instead.", true),
            ("Readings are kept for ten days (see below). The modem is polled.", true),
            ("Readings are kept for ten days only if they are raw.", false),
            ("Readings are kept for nine days. The modem is polled hourly.", false),
            ("Readings are not kept for ten days. The modem is polled hourly.", false),
            ("Readings are kept for ten days. This is deprecated.", false),
            ("Readings are kept for ten days. Raw readings are kept for two days instead.", false),
            ("The modem is polled hourly.", false),
        ] {
            assert_eq!(is_untouched(claim, old, now), holds, "{now}");
        }
    }

    #[test]
    fn an_example_may_change_in_all_but_what_the_claim_says_of_it() {
        let page = |code: &str| format!("A gauge is opened by its name:\n\n```py\n{code}\n```\n");
        let claim = "A gauge is opened by name with `open_gauge`, and tried 3 times.";
        let old = page("import tides\ngauge = open_gauge('north', tries=3)");
        for (now, holds) in [
            ("gauge = open_gauge('south', tries=3)", true),
            ("gauge = open_gauge('north', tries=3, log=1)", true),
            ("import tides\ngauge = open_gauge('north', tries=5)", false),
            ("import tides\ngauge = connect('north', tries=3)", false),
        ] {
            assert_eq!(is_untouched(claim, &old, &page(now)), holds, "{now}");
        }
    }
}
