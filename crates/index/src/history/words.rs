//! How well a text matches a query's words, by their rarity in one history.

use std::cell::RefCell;

use foldhash::HashMap;

use crate::Analyzer;
use crate::search::Query;

/// Records that are imagined beside the real ones and match nothing. Without them, a history of
/// one session would take every word that it holds for a common one.
const IMAGINED_RECORDS: f32 = 200.0;
const LONGEST_IDENTIFIER: usize = 64;

thread_local! {
    static ANALYZER: RefCell<Analyzer> = RefCell::default();
}

/// The size of text that is scored. Its usual length is fixed, so that a score means the same in
/// every project.
#[derive(Clone, Copy)]
pub enum Level {
    Passage,
    /// A turn or a commit.
    Record,
    /// A whole session.
    Source,
    /// A commit's subject.
    Title,
}

impl Level {
    /// BM25's share, from 0 to 1, for a term that a text of `length` terms holds `count` times.
    pub(super) fn share(self, count: u32, length: u32) -> f32 {
        let (k1, b, usual) = match self {
            Self::Passage => (0.9, 0.5, 75.0),
            Self::Record => (1.2, 0.6, 300.0),
            Self::Source => (1.2, 0.75, 1_800.0),
            Self::Title => (0.5, 0.0, 1.0),
        };
        count as f32 / (count as f32 + k1 * (1.0 - b + b * length as f32 / usual))
    }
}

/// A query's terms, each with its weight.
#[derive(Default)]
pub struct Weights {
    pub(super) terms: Vec<Weighted>,
    numbers: HashMap<String, usize>,
    /// The weight of a term that no record holds.
    rarest: f32,
}

pub(super) struct Weighted {
    pub term: String,
    pub weight: f32,
    pub holders: u32,
}

/// How often a text holds each of a query's terms.
#[derive(Clone, Default)]
pub struct Counts {
    by_term: Vec<u32>,
    length: u32,
}

/// The analyzer's terms, and each `snake_case` name as a whole.
pub(super) fn each_term(text: &str, mut emit: impl FnMut(&str)) {
    ANALYZER.with_borrow_mut(|analyzer| analyzer.terms(text, &mut emit));
    identifiers(text).for_each(|name| emit(&name));
}

fn identifiers(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .map(|word| word.trim_matches('_'))
        .filter(|word| word.contains('_') && word.len() <= LONGEST_IDENTIFIER)
        .map(str::to_lowercase)
}

impl Weights {
    /// `holders` tells how many of the history's `records` hold a term, and `completions` which
    /// terms the start of a word stands for.
    pub(super) fn new(
        query: &Query,
        records: u32,
        holders: impl Fn(&str) -> u32,
        completions: impl Fn(&str) -> Vec<String>,
    ) -> Self {
        let rarity = |holders: u32| {
            let others = records.saturating_sub(holders) as f32 + IMAGINED_RECORDS;
            (1.0 + (others + 0.5) / (holders as f32 + 0.5)).ln()
        };
        let mut weights = Self { rarest: rarity(0), ..Self::default() };
        let text = query.plain_text();
        let completed = query.terms().into_iter().flat_map(|(term, share)| {
            let terms = Some(completions(&term)).filter(|it| !it.is_empty()).unwrap_or(vec![term]);
            let share = share / (terms.len() as f32).sqrt();
            terms.into_iter().map(move |term| (term, share))
        });
        for (term, share) in completed.chain(identifiers(&text).map(|t| (t, 1.0))) {
            if !weights.numbers.contains_key(&term) {
                let holders = holders(&term);
                weights.numbers.insert(term.clone(), weights.terms.len());
                weights.terms.push(Weighted { term, weight: share * rarity(holders), holders });
            }
        }
        weights
    }

    pub(super) fn total(&self) -> f32 {
        self.terms.iter().map(|one| one.weight).sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// How much the query says, counted in words that are as rare as can be.
    pub fn information(&self) -> f32 {
        self.total() / self.rarest
    }

    /// The share of the query's weight that lies in words which the history knows.
    pub fn known(&self) -> f32 {
        let known = self.terms.iter().filter(|one| one.holders > 0);
        known.map(|one| one.weight).sum::<f32>() / self.total()
    }

    pub fn count(&self, text: &str) -> Counts {
        let mut counts = Counts { by_term: vec![0; self.terms.len()], length: 0 };
        each_term(text, |term| {
            counts.length += 1;
            self.numbers.get(term).into_iter().for_each(|&number| counts.by_term[number] += 1);
        });
        counts
    }

    /// The share of what a text full of every term would get.
    pub fn score(&self, counts: &Counts, level: Level) -> f32 {
        let terms = self.terms.iter().zip(&counts.by_term);
        terms.map(|(one, &count)| one.weight * level.share(count, counts.length)).sum::<f32>()
            / self.total()
    }

    pub fn of_passage(&self, text: &str) -> f32 {
        self.score(&self.count(text), Level::Passage)
    }
}

impl Counts {
    pub fn add(&mut self, other: &Self) {
        self.by_term.resize(other.by_term.len(), 0);
        self.by_term.iter_mut().zip(&other.by_term).for_each(|(sum, count)| *sum += count);
        self.length += other.length;
    }
}
