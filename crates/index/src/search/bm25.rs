//! BM25 for every span, passage and note of a corpus, from one pass over the postings.

use super::query::Sought;
use super::{Corpus, Query};
use crate::Error;
use crate::lexical::{BODY, HEAD};

const SPAN_CURVE: Curve = Curve { k1: 0.9, b: 0.4 };
const PASSAGE_CURVE: Curve = Curve { k1: 0.9, b: 0.5 };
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
    pub note: Vec<f32>,
    pub head: Vec<f32>,
    /// The spans in which a quoted phrase starts.
    pub quoting: Vec<u32>,
}

/// Where one term occurs: pairs of a number and a count.
#[derive(Default)]
struct Counts {
    spans: Vec<(u32, u32)>,
    passages: Vec<(u32, u32)>,
    notes: Vec<(u32, u32)>,
    heads: Vec<(u32, u32)>,
}

impl WordScores {
    pub fn of(corpus: &Corpus<'_>, query: &Query) -> Result<Self, Error> {
        let (spans, passages, notes) =
            (corpus.spans.len(), corpus.passage_lengths.len(), corpus.notes.len());
        let words =
            corpus.notes.iter().map(|note| f64::from(note.length)).sum::<f64>().max(1.0) as f32;
        let mut scores = Self {
            span: vec![0.0; spans],
            passage: vec![0.0; passages],
            note: vec![0.0; notes],
            head: vec![0.0; notes],
            quoting: Vec::new(),
        };
        let mut attainable = 0.0;
        for sought in query.sought() {
            let counts = Counts::of(corpus, &sought)?;
            if counts.notes.is_empty() && counts.heads.is_empty() && sought.terms.len() > 1 {
                continue;
            }
            let weight =
                sought.weight * rarity(counts.passages.len().max(counts.heads.len()), passages);
            attainable += weight;
            let add = |scores: &mut [f32],
                       counts: &[(u32, u32)],
                       curve: Curve,
                       length: &dyn Fn(usize) -> u32| {
                let average = words / scores.len() as f32;
                for &(number, count) in counts {
                    scores[number as usize] +=
                        weight * curve.at(count as f32, length(number as usize) as f32 / average);
                }
            };
            add(&mut scores.span, &counts.spans, SPAN_CURVE, &|span| corpus.spans[span].length);
            add(&mut scores.passage, &counts.passages, PASSAGE_CURVE, &|passage| {
                corpus.passage_lengths[passage]
            });
            add(&mut scores.note, &counts.notes, NOTE_CURVE, &|note| corpus.notes[note].length);
            add(&mut scores.head, &counts.heads, HEAD_CURVE, &|_| 0);
            if sought.quoted {
                scores.quoting.extend(counts.spans.iter().map(|&(span, _)| span));
            }
        }
        for level in [&mut scores.span, &mut scores.passage, &mut scores.note, &mut scores.head] {
            level.iter_mut().filter(|score| **score > 0.0).for_each(|score| *score /= attainable);
        }
        scores.quoting.sort_unstable();
        Ok(scores)
    }
}

/// The inverse document frequency of a term that `holders` of `total` passages have.
fn rarity(holders: usize, total: usize) -> f32 {
    (1.0 + ((total - holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln()
}

impl Counts {
    fn of(corpus: &Corpus<'_>, sought: &Sought) -> Result<Self, Error> {
        fn count(counts: &mut Vec<(u32, u32)>, number: u32) {
            match counts.last_mut() {
                Some((last, count)) if *last == number => *count += 1,
                _ => counts.push((number, 1)),
            }
        }
        let mut counts = Self::default();
        corpus.find(BODY, &sought.terms, |note, positions| {
            counts.notes.push((note as u32, positions.len() as u32));
            let mut span = corpus.notes[note].spans.start;
            let mut end = corpus.spans[span].length;
            for &position in positions {
                while position >= end {
                    span += 1;
                    end += corpus.spans[span].length;
                }
                count(&mut counts.spans, span as u32);
                count(&mut counts.passages, corpus.spans[span].passage);
            }
        })?;
        corpus.find(HEAD, &sought.terms, |note, positions| {
            counts.heads.push((note as u32, positions.len() as u32))
        })?;
        Ok(counts)
    }
}
