//! The names that a text itself declares to mean the same, such as "write-ahead log (WAL)".
//!
//! Each pair is indexed both ways as one term, so it comes and goes with its note, and only those
//! who may read the note are helped by it.

use crate::outline::without_markup;
use crate::terms::{Analyzer, is_stop_word};

/// Starts such a term, and parts its two names. No word has it.
pub const MARK: char = '=';
/// Joins the words of one name.
pub const JOINT: char = '_';
const MOST_WORDS: usize = 6;
/// An abbreviation may leave these out.
const LINKING: [&str; 7] = ["of", "the", "and", "for", "to", "a", "in"];
const DEFINING: [&str; 3] = [" stands for ", " is short for ", " is our name for "];

/// The rarer ways to declare a name that one note may use, so that its lines are not searched for others.
pub struct Forms {
    verbs: Vec<&'static str>,
    is_glossary: bool,
}

impl Forms {
    pub fn of(path: &str, text: &str) -> Self {
        Self {
            verbs: DEFINING.into_iter().filter(|verb| text.contains(verb)).collect(),
            is_glossary: rutter_core::path::stem(path).eq_ignore_ascii_case("glossary"),
        }
    }
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_abbreviation(word: &str) -> bool {
    (2..=MOST_WORDS).contains(&word.len()) && word.bytes().all(|c| c.is_ascii_uppercase())
}

/// The first of `words` whose initials are `letters`.
fn spelt_out<'a>(
    letters: impl Iterator<Item = char>,
    mut words: impl Iterator<Item = &'a str>,
) -> Option<Vec<&'a str>> {
    let mut taken = Vec::new();
    for letter in letters {
        let fits = |word: &str| word.starts_with([letter, letter.to_ascii_lowercase()]);
        let mut word = words.next()?;
        if !fits(word) && !taken.is_empty() && LINKING.contains(&word) {
            taken.push(std::mem::replace(&mut word, words.next()?));
        }
        taken.push(fits(word).then_some(word)?);
    }
    Some(taken)
}

fn in_brackets(before: &str, within: &str) -> Option<(String, String)> {
    let short = within.strip_suffix('s').unwrap_or(within);
    if is_abbreviation(short) {
        let mut long = spelt_out(short.chars().rev(), words(before).rev())?;
        long.reverse();
        return Some((short.into(), long.join(" ")));
    }
    let short = words(before).next_back().filter(|word| is_abbreviation(word))?;
    Some((short.into(), spelt_out(short.chars(), words(within))?.join(" ")))
}

fn pairs_in(line: &str, Forms { verbs, is_glossary }: &Forms) -> Vec<(String, String)> {
    let bracketed = line.match_indices('(').filter_map(|(at, _)| {
        let (before, rest) = line.split_at(at);
        in_brackets(before, rest.strip_prefix('(')?.split_once([')', '('])?.0)
    });
    // `contains` is vectorised, and `split_once` is not.
    let defined = verbs.iter().filter_map(|verb| {
        let (before, after) = line.split_once(verb)?;
        let long = after.split(['.', ',', ';', ':', '(']).next()?;
        let long = long.strip_prefix("the ").unwrap_or(long);
        let short = words(before).next_back()?;
        (!is_stop_word(&short.to_lowercase())).then(|| (short.into(), long.into()))
    });
    let mut pairs: Vec<(String, String)> = bracketed.chain(defined).collect();
    // As the generated glossary has it: `- Postgres: system; also pg, psql`.
    let entry = is_glossary.then(|| line.split_once("; also ")).flatten();
    if let Some((name, others)) =
        entry.and_then(|(head, rest)| Some((head.rsplit_once(": ")?.0, rest)))
    {
        let name = without_markup(name);
        pairs.extend(others.split(", ").map(|other| (name.clone(), other.into())));
    }
    pairs
}

/// The terms for all that the note at `path` declares.
pub fn terms(forms: &Forms, text: &str, analyzer: &mut Analyzer) -> Vec<String> {
    let mut joined = |name: &str| {
        let mut terms = Vec::new();
        analyzer.words(name, |word| terms.push(word.main().to_owned()));
        (1..=MOST_WORDS).contains(&terms.len()).then(|| terms.join(&JOINT.to_string()))
    };
    let pairs = text.lines().flat_map(|line| pairs_in(line, forms));
    let both_ways = |(a, b)| [format!("{MARK}{a}{MARK}{b}"), format!("{MARK}{b}{MARK}{a}")];
    pairs.filter_map(|(a, b)| joined(&a).zip(joined(&b))).flat_map(both_ways).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_declared_name_is_learned() {
        for (line, expected) in [
            ("Keep a write-ahead log (WAL) there.", "WAL=write ahead log"),
            ("Our times to live (TTLs) are short", "TTL=times to live"),
            ("The DLQ (dead letter queue) fills up", "DLQ=dead letter queue"),
            ("Note that hb is short for the harbour board, too.", "hb=harbour board"),
            ("- [Postgres](pg.md): system; also pg, psql", "Postgres=pg Postgres=psql"),
            ("It is slow (TODO), and it stands for nothing. Use TLS (see below).", ""),
        ] {
            let pairs = pairs_in(line, &Forms::of("glossary.md", line))
                .into_iter()
                .map(|(a, b)| format!("{a}={b}"));
            assert_eq!(pairs.collect::<Vec<_>>().join(" "), expected, "{line}");
        }
    }
}
