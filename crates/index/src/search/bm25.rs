//! BM25: roughly for every note of a corpus, and for each span, passage and note of a shortlist.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::query::Sought;
use super::shortlist::Shortlist;
use super::{Corpus, Query};
use crate::Error;
use crate::language::Language;
use crate::lexical::{BODY, HEAD};
use crate::terms::foreign_term;

/// A long note may hold one line that answers, so length counts for little in choosing the shortlist.
const OVERVIEW_CURVE: Curve = Curve { k1: 0.9, b: 0.3 };
const SPAN_CURVE: Curve = Curve { k1: 0.9, b: 0.4 };
const PASSAGE_CURVE: Curve = Curve { k1: 0.9, b: 0.5 };
const TURN_CURVE: Curve = Curve { k1: 1.2, b: 0.6 };
const USUAL_TURN_WORDS: f32 = 400.0;
const NOTE_CURVE: Curve = Curve { k1: 1.2, b: 0.75 };
const HEAD_CURVE: Curve = Curve { k1: 0.5, b: 0.0 };

/// How a term's count is weighed: how soon more occurrences stop helping, and how much a long
/// text is discounted.
#[derive(Clone, Copy)]
struct Curve {
    k1: f32,
    b: f32,
}

impl Curve {
    /// From 0 to 1.
    fn at(self, count: f32, relative_length: f32) -> f32 {
        count / (count + self.k1 * (1.0 - self.b + self.b * relative_length))
    }
}

/// Each score is a share of what a text full of every sought term would get.
pub(super) struct WordScores {
    pub span: Vec<f32>,
    pub passage: Vec<f32>,
    pub turn: Vec<f32>,
    pub note: Vec<f32>,
    pub head: Vec<f32>,
    /// By span: how much of the query stands in it word by word.
    pub pairs: Vec<f32>,
    /// The spans in which a quoted phrase starts.
    pub quoting: Vec<u32>,
}

/// Where one term occurs: pairs of a number and a count.
#[derive(Default)]
struct Counts {
    spans: Vec<(u32, u32)>,
    passages: Vec<(u32, u32)>,
    turns: Vec<(u32, u32)>,
    notes: Vec<(u32, u32)>,
    heads: Vec<(u32, u32)>,
}

/// What is known of a whole corpus without reading positions.
pub(super) struct Overview {
    /// Each with its weight by rarity; `None` for a phrase, whose rarity needs positions.
    sought: Vec<(Sought, Option<f32>)>,
    languages: BTreeSet<Language>,
    words: f32,
    spans: usize,
    passages: usize,
    /// By note.
    pub scores: Vec<f32>,
}

impl Overview {
    pub fn of(corpus: &Corpus<'_>, query: &Query) -> Result<Self, Error> {
        let mut all = Self {
            sought: Vec::new(),
            languages: BTreeSet::new(),
            words: 0.0,
            spans: 0,
            passages: 0,
            scores: vec![0.0; corpus.notes.len()],
        };
        let (mut words, summary) = (1, |note: usize| &corpus.notes[note].1.summary);
        for one in (0..corpus.notes.len()).map(summary) {
            words += u64::from(one.length);
            all.spans += one.spans as usize;
            all.passages += one.passages as usize;
            all.languages
                .extend(Some(one.language).filter(|language| *language != Language::ENGLISH));
        }
        all.words = words as f32;
        let average = all.words / corpus.notes.len() as f32;
        for sought in query.sought() {
            if sought.terms.len() > 1 {
                all.sought.push((sought, None));
                continue;
            }
            let [mut in_body, mut in_head]: [Vec<(usize, u32)>; 2] = Default::default();
            for (field, found) in [(BODY, &mut in_body), (HEAD, &mut in_head)] {
                all.each_form(corpus, &sought, |term, is_new| {
                    corpus.count(field, &term[0], |note, times| {
                        found.extend(is_new(note).then_some((note, times)))
                    })
                })?;
            }
            // Occurrences that fell at random would land in this many passages.
            let spread = |&(note, times): &(usize, u32)| {
                let passages = summary(note).passages as f32;
                passages * (1.0 - (1.0 - passages.recip()).powi(times as i32))
            };
            // In single precision, the sum would depend on the order in which notes were indexed.
            let holders: f64 = in_body.iter().map(spread).map(f64::from).sum();
            let holders = (holders as f32).max(in_head.len() as f32);
            let weight = sought.weight * rarity(holders, all.passages);
            for (note, times) in in_body {
                let length = summary(note).length as f32 / average;
                all.scores[note] += weight * OVERVIEW_CURVE.at(times as f32, length);
            }
            for (note, times) in in_head {
                all.scores[note] += weight * HEAD_CURVE.at(times as f32, 0.0);
            }
            all.sought.push((sought, Some(weight)));
        }
        Ok(all)
    }

    /// Has `search` look for a word's stem in each language, then for its main term. `search` must
    /// count a note only if its second argument returns true for that note.
    fn each_form(
        &self,
        corpus: &Corpus<'_>,
        sought: &Sought,
        mut search: impl FnMut(&[String], &mut dyn FnMut(usize) -> bool) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut counted = foldhash::HashSet::default();
        for (&language, spelling) in
            self.languages.iter().filter_map(|language| Some((language, sought.spelling.as_ref()?)))
        {
            search(&[foreign_term(spelling, language)], &mut |note| {
                corpus.notes[note].1.summary.language == language && counted.insert(note)
            })?;
        }
        search(&sought.terms, &mut |note| !counted.contains(&note))
    }
}

impl WordScores {
    pub fn of(shortlist: &Shortlist<'_>, all: &Overview, query: &Query) -> Result<Self, Error> {
        let (spans, passages, notes) =
            (shortlist.spans.len(), shortlist.passage_lengths.len(), shortlist.notes.len());
        let mut scores = Self {
            span: vec![0.0; spans],
            passage: vec![0.0; passages],
            turn: vec![0.0; shortlist.turn_lengths.len()],
            note: vec![0.0; notes],
            head: vec![0.0; notes],
            pairs: vec![0.0; spans],
            quoting: Vec::new(),
        };
        let (pairs, share) = query.pairs();
        let pairs: Vec<Sought> = pairs
            .into_iter()
            .map(|pair| Sought { terms: pair.into(), spelling: None, weight: share, quoted: false })
            .collect();
        let wanted = all.sought.par_iter().map(|(sought, _)| sought).chain(&pairs);
        let counted: Vec<Counts> =
            wanted.map(|sought| Counts::of(shortlist, all, sought)).collect::<Result<_, _>>()?;
        let (of_terms, of_pairs) = counted.split_at(all.sought.len());

        let mut attainable = 0.0;
        for ((sought, weight), counts) in all.sought.iter().zip(of_terms) {
            let holders = counts.passages.len().max(counts.heads.len());
            let Some(weight) = weight
                .or((holders > 0).then(|| sought.weight * rarity(holders as f32, all.passages)))
            else {
                continue;
            };
            attainable += weight;
            let add = |scores: &mut [f32],
                       counts: &[(u32, u32)],
                       curve: Curve,
                       units: usize,
                       length: &dyn Fn(usize) -> u32| {
                for &(number, count) in counts {
                    let length = length(number as usize) as f32 * units as f32 / all.words;
                    scores[number as usize] += weight * curve.at(count as f32, length);
                }
            };
            add(&mut scores.span, &counts.spans, SPAN_CURVE, all.spans, &|span| {
                shortlist.spans[span].length
            });
            add(&mut scores.passage, &counts.passages, PASSAGE_CURVE, all.passages, &|passage| {
                shortlist.passage_lengths[passage]
            });
            add(&mut scores.note, &counts.notes, NOTE_CURVE, all.scores.len(), &|note| {
                shortlist.notes[note].entry.summary.length
            });
            for &(turn, count) in &counts.turns {
                let length = shortlist.turn_lengths[turn as usize] as f32 / USUAL_TURN_WORDS;
                scores.turn[turn as usize] += weight * TURN_CURVE.at(count as f32, length);
            }
            add(&mut scores.head, &counts.heads, HEAD_CURVE, 0, &|_| 0);
            if sought.quoted {
                scores.quoting.extend(counts.spans.iter().map(|&(span, _)| span));
            }
        }
        let Self { span, passage, turn, note, head, .. } = &mut scores;
        for level in [span, passage, turn, note, head] {
            level.iter_mut().filter(|score| **score > 0.0).for_each(|score| *score /= attainable);
        }
        for &(span, _) in of_pairs.iter().flat_map(|counts| &counts.spans) {
            scores.pairs[span as usize] += share;
        }
        scores.quoting.sort_unstable();
        Ok(scores)
    }
}

/// The inverse document frequency of a term that `holders` of `total` passages have.
fn rarity(holders: f32, total: usize) -> f32 {
    (1.0 + (total as f32 - holders + 0.5).max(0.0) / (holders + 0.5)).ln()
}

impl Counts {
    fn of(shortlist: &Shortlist<'_>, all: &Overview, sought: &Sought) -> Result<Self, Error> {
        fn count(counts: &mut Vec<(u32, u32)>, number: u32) {
            match counts.last_mut() {
                Some((last, count)) if *last == number => *count += 1,
                _ => counts.push((number, 1)),
            }
        }
        let mut counts = Self::default();
        let (corpus, spans) = (&shortlist.corpus, &shortlist.spans);
        let mut in_body = |note: usize, positions: &[u32]| {
            counts.notes.push((note as u32, positions.len() as u32));
            let mut span = shortlist.notes[note].spans.start;
            let mut end = spans[span].length;
            for &position in positions {
                while position >= end {
                    span += 1;
                    end += spans[span].length;
                }
                count(&mut counts.spans, span as u32);
                count(&mut counts.passages, spans[span].passage);
                count(&mut counts.turns, spans[span].turn);
            }
        };
        all.each_form(corpus, sought, |terms, is_new| {
            corpus.find(BODY, terms, |note, positions| {
                _ = is_new(note).then(|| in_body(note, positions))
            })
        })?;
        all.each_form(corpus, sought, |terms, is_new| {
            corpus.find(HEAD, terms, |note, positions| {
                counts.heads.extend(is_new(note).then_some((note as u32, positions.len() as u32)))
            })
        })?;
        Ok(counts)
    }
}
