//! BM25: roughly for every note of a corpus, and for each span, passage and note of a shortlist.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rutter_encoder::Embedder;

use super::query::Sought;
use super::shortlist::Shortlist;
use super::{Corpus, Query, related, standout};
use crate::Error;

use crate::language::Language;
use crate::lexical::{BODY, HEAD};
use crate::terms::foreign_term;

/// A long note may hold one line that answers, so length counts for little in choosing the shortlist.
const OVERVIEW_CURVE: Curve = Curve { k1: 0.9, b: 0.3 };
const SPAN_CURVE: Curve = Curve { k1: 0.9, b: 0.4 };
const PASSAGE_CURVE: Curve = Curve { k1: 0.9, b: 0.5 };
const TURN_CURVE: Curve = Curve { k1: 1.2, b: 0.8 };
const USUAL_TURN_WORDS: f32 = 400.0;
const NOTE_CURVE: Curve = Curve { k1: 1.2, b: 0.75 };
const HEAD_CURVE: Curve = Curve { k1: 0.5, b: 0.0 };

/// Spans, passages, turns, notes and heads.
const LEVELS: usize = 5;
/// By level: what is left of a related word's weight. A passage has its own vector.
const STAND_IN: [f32; LEVELS] = [1.0, 0.5, 1.0, 1.0, 1.0];

/// By level: the numbers of the units to whose scores a term adds, and how much.
type Gains = [Vec<(u32, f32)>; LEVELS];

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
    pub fn of(
        shortlist: &Shortlist<'_>,
        all: &Overview,
        query: &Query,
        model: Option<&Embedder>,
    ) -> Result<Self, Error> {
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

        // A name or a term is meant as it is written.
        let model = model.filter(|_| query.telling_words() >= standout::FEWEST_WORDS);
        let asked: Vec<&str> = all.sought.iter().map(|(one, _)| one.terms[0].as_str()).collect();
        let gains = |((sought, weight), counts): (&(Sought, Option<f32>), &Counts)| {
            let holders = counts.passages.len().max(counts.heads.len());
            let of_phrase = || sought.weight * rarity(holders as f32, all.passages);
            let weight = weight.or_else(|| (holders > 0).then(of_phrase)).unwrap_or(0.0);
            let stand_ins = model.map(|model| related::stand_ins(model, sought, &asked));
            let mut gains = counts.gains(shortlist, all, [weight; LEVELS]);
            for (term, share) in stand_ins.into_iter().flatten() {
                let other = Sought { terms: vec![term], spelling: None, ..*sought };
                let counts = Counts::of(shortlist, all, &other)?;
                // A common word earns little, whatever it stands for.
                let own = sought.weight * rarity(counts.passages.len() as f32, passages);
                let weights = STAND_IN.map(|level| level * share * weight.min(own));
                let more = counts.gains(shortlist, all, weights);
                gains.iter_mut().zip(more).for_each(|(gains, more)| gains.extend(more));
            }
            Ok((weight, gains))
        };
        let gains: Vec<(f32, Gains)> =
            all.sought.par_iter().zip(of_terms).map(gains).collect::<Result<_, Error>>()?;
        let mut attainable = 0.0;
        let mut best = vec![0.0; spans.max(passages).max(scores.turn.len())];
        for (((sought, _), counts), (weight, gains)) in all.sought.iter().zip(of_terms).zip(gains) {
            attainable += weight;
            let Self { span, passage, turn, note, head, .. } = &mut scores;
            for (level, gains) in [span, passage, turn, note, head].into_iter().zip(gains) {
                add_best(level, &gains, &mut best);
            }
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

/// Of a word and those that stand for it, only the best counts. `best` is all zeros, before and after.
fn add_best(scores: &mut [f32], gains: &[(u32, f32)], best: &mut [f32]) {
    for &(at, gain) in gains {
        best[at as usize] = best[at as usize].max(gain);
    }
    for &(at, _) in gains {
        scores[at as usize] += std::mem::take(&mut best[at as usize]);
    }
}

/// The inverse document frequency of a term that `holders` of `total` passages have.
fn rarity(holders: f32, total: usize) -> f32 {
    (1.0 + (total as f32 - holders + 0.5).max(0.0) / (holders + 0.5)).ln()
}

impl Counts {
    fn gains(&self, shortlist: &Shortlist<'_>, all: &Overview, weights: [f32; LEVELS]) -> Gains {
        let level =
            |level: usize, counts: &[(u32, u32)], curve: Curve, length: &dyn Fn(usize) -> f32| {
                let gain = |&(at, count): &(u32, u32)| {
                    (at, weights[level] * curve.at(count as f32, length(at as usize)))
                };
                counts.iter().map(gain).collect()
            };
        let relative = |length: u32, units: usize| length as f32 * units as f32 / all.words;
        let Shortlist { spans, passage_lengths, turn_lengths, notes, .. } = shortlist;
        [
            level(0, &self.spans, SPAN_CURVE, &|at| relative(spans[at].length, all.spans)),
            level(1, &self.passages, PASSAGE_CURVE, &|at| {
                relative(passage_lengths[at], all.passages)
            }),
            level(2, &self.turns, TURN_CURVE, &|at| turn_lengths[at] as f32 / USUAL_TURN_WORDS),
            level(3, &self.notes, NOTE_CURVE, &|at| {
                relative(notes[at].entry.summary.length, all.scores.len())
            }),
            level(4, &self.heads, HEAD_CURVE, &|_| 0.0),
        ]
    }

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
