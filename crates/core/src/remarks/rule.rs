//! A rule taken apart: what to do, what to avoid, and why.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::wording::without_subject;
use super::{Sharing, WordSets, sentences, topic};

const NEGATIONS: [&str; 13] = [
    "no",
    "never",
    "do not",
    "don't",
    "dont",
    "stop",
    "avoid",
    "instead of",
    "rather than",
    "not",
    "no longer",
    "no more",
    "shouldn't",
];
const REASONS: [&str; 5] = [" because ", " since ", " so that ", " otherwise ", " as it "];
/// A clause that has one of these asks for something; any later one explains.
const ASKING: [&str; 12] = [
    "use", "always", "should", "must", "prefer", "put", "keep", "write", "run", "ask", "only",
    "please",
];
/// Clauses that only open a remark.
const OPENINGS: &str =
    "no nope ugh actually wrong again ok okay good great thanks fine sorry wait hmm changed mind";
/// After one of these, "no" is a refusal, and not the "no" of "no emojis".
const AFTER_REFUSAL: [&str; 12] =
    ["we", "i", "you", "use", "it", "its", "it's", "that", "don't", "never", "always", "please"];
const SAME: f32 = 0.6;
/// A long rule holds the words of many short ones without saying any of them.
const LITTLE_ELSE: f32 = 0.4;

/// A rule, split into what it asks for and what it forbids.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Rule {
    pub to_do: Vec<String>,
    pub avoid: Vec<String>,
    pub why: Vec<String>,
}

/// Rules, numbered from 0, among which to find those that a rule seems to
/// contradict. It goes by shared words, so it is ground for asking a person, and for no more.
#[derive(Default)]
pub struct Oppositions {
    wanted: WordSets,
    shunned: WordSets,
}

impl Rule {
    pub fn read(text: &str) -> Self {
        let mut rule = Self::default();
        // The quoted subject of a remark is the agent's words, and no part of the rule.
        for sentence in sentences(without_subject(text)) {
            let lower = sentence.to_ascii_lowercase();
            let reason =
                REASONS.iter().filter_map(|word| Some((lower.find(word)?, word.len()))).min();
            let (end, gap) = reason.unwrap_or((sentence.len(), 0));
            for clause in sentence
                .get(..end)
                .unwrap_or_default()
                .replace(" - ", "; ")
                .replace(", ", "; ")
                .replace(": ", "; ")
                .split("; ")
            {
                rule.add(clause.trim_matches(['.', '!', ',', ' ']));
            }
            rule.why.extend(
                sentence
                    .get(end + gap..)
                    .map(|why| why.trim_end_matches('.').to_owned())
                    .filter(|why| !why.is_empty()),
            );
        }
        rule
    }

    fn add(&mut self, clause: &str) {
        let padded = format!(" {} ", clause.to_ascii_lowercase());
        static OPENING: LazyLock<BTreeSet<String>> = LazyLock::new(|| topic(OPENINGS));
        if topic(clause).is_subset(&OPENING) {
            return;
        }
        let is_refusal = padded
            .strip_prefix(" no ")
            .and_then(|rest| rest.split(' ').next())
            .is_some_and(|word| AFTER_REFUSAL.contains(&word));
        let clause = if is_refusal { clause.get(3..).unwrap_or(clause) } else { clause };
        let padded = format!(" {} ", clause.to_ascii_lowercase());
        let negation = NEGATIONS
            .iter()
            .filter_map(|word| Some((padded.find(&format!(" {word} "))?, word.len())))
            .min_by_key(|&(at, length)| (at, std::cmp::Reverse(length)));
        let is_first = self.to_do.is_empty() && self.avoid.is_empty();
        let asks = is_first || ASKING.iter().any(|word| padded.contains(&format!(" {word} ")));
        match negation.map(|(at, length)| {
            (
                clause.get(..at).unwrap_or_default().trim(),
                clause.get(at + length..).unwrap_or_default().trim(),
            )
        }) {
            Some((before, after)) if asks || topic(before).is_empty() => {
                self.to_do.extend((!topic(before).is_empty()).then(|| before.to_owned()));
                self.avoid.push(after.into());
            }
            None if asks => self.to_do.push(clause.into()),
            _ => self.why.push(clause.into()),
        }
    }

    /// The words of what it asks for, and of what it forbids.
    fn sides(&self) -> (BTreeSet<String>, BTreeSet<String>) {
        let (wanted, shunned) = (topic(&self.to_do.join(" ")), topic(&self.avoid.join(" ")));
        // "Indent with tabs, don't indent with spaces" is neither for nor against indenting.
        (&wanted - &shunned, &shunned - &wanted)
    }
}

impl Oppositions {
    pub fn among<'a>(rules: impl IntoIterator<Item = &'a Rule>) -> Self {
        let mut all = Self::default();
        for (wanted, shunned) in rules.into_iter().map(Rule::sides) {
            all.wanted.add(&wanted);
            all.shunned.add(&shunned);
        }
        all
    }

    /// The numbers, in rising order, of the rules that forbid what `rule` asks for, or the reverse.
    pub fn to(&mut self, rule: &Rule) -> Vec<usize> {
        // A word in common is a subject in common only if the rules are about little else.
        let agree = |both: Sharing| {
            both.likeness() >= SAME
                || both.overlap() > SAME
                    && both.likeness() >= LITTLE_ELSE
                    && (both.shared > 1 || both.sizes.iter().all(|size| *size <= 2))
        };
        let (wanted, shunned) = rule.sides();
        let mut found = self.shunned.find(&wanted, agree);
        found.extend(self.wanted.find(&shunned, agree));
        found.sort_unstable();
        found.dedup();
        found
    }
}
