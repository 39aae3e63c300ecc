//! The first of two steps: from all notes to the few hundred that are worth scoring line by line.
//! It reads counts of words and sketches of vectors, so its cost grows slowly with the vault.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use rutter_encoder::Embedder;

use super::bm25::Overview;
use super::{Corpus, Query};
use crate::entry::SpanEntry;
use crate::span::SpanKind;
use crate::vectors::Quantised;
use crate::{Entry, Vectors};

/// How many notes beyond the wanted hits are chosen in each way.
const BY_WORDS: usize = 120;
const BY_MEANING: usize = 50;
const PASSAGES_PER_NOTE: usize = 4;
/// The usual cosine between two passages of one turn.
const ALIKE: f32 = 0.45;
const MOST_SKETCHES: usize = 20_000;

/// A question's vector, and the stored vectors of each snapshot.
#[derive(Clone, Copy)]
pub struct Meaning<'a> {
    pub question: &'a [f32],
    pub vectors: &'a [Vectors],
    /// It tells which words are close in meaning. A model at an endpoint cannot.
    pub model: Option<&'a Embedder>,
}

/// Notes, their passages and their spans are each numbered across the whole shortlist.
pub(super) struct Shortlist<'a> {
    pub corpus: Corpus<'a>,
    pub notes: Vec<Member<'a>>,
    pub spans: Vec<SpanInfo>,
    pub passage_lengths: Vec<u32>,
    /// A note that is no digest is one turn.
    pub turn_lengths: Vec<u32>,
}

pub(super) struct Member<'a> {
    /// Which of the snapshots it comes from.
    pub source: usize,
    pub entry: &'a Entry,
    pub spans: Range<usize>,
    pub passages: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct SpanInfo {
    pub kind: SpanKind,
    pub length: u32,
    pub asks: bool,
    pub form: i8,
    pub passage: u32,
    pub turn: u32,
    /// It lies in a session, and not in a turn of the query's period.
    pub is_untimely: bool,
}

/// The numbers of the `most` notes with the lowest keys.
fn first_notes<K: Ord + Copy>(keyed: Vec<(K, usize)>, most: usize) -> impl Iterator<Item = usize> {
    crate::lowest(keyed, most, |&pair| pair).into_iter().map(|(_, note)| note)
}

impl<'a> Shortlist<'a> {
    pub fn of(
        corpus: &Corpus<'a>,
        query: &Query,
        overview: &Overview,
        meaning: Option<Meaning<'_>>,
        wanted: usize,
    ) -> Self {
        let most = wanted.saturating_add(BY_WORDS);
        let mut kept = vec![corpus.notes.len() <= most; corpus.notes.len()];
        let mut chosen: Vec<usize> = Vec::new();
        if !query.has_words() {
            let by_date = corpus.notes().map(|(_, entry)| Reverse(entry.summary.date)).zip(0..);
            chosen.extend(first_notes(by_date.collect(), most));
        } else if corpus.notes.len() > most {
            // The bits of a positive float sort as the float does.
            let matching = overview.scores.iter().zip(0..).filter(|(score, _)| **score > 0.0);
            let by_score = matching.map(|(score, note)| (Reverse(score.to_bits()), note));
            chosen.extend(first_notes(by_score.collect(), most));
            chosen.extend((0..corpus.notes.len()).filter(|&note| corpus.likeness(note) > 0.0));
            chosen.extend(
                meaning.iter().flat_map(|meaning| {
                    closest(corpus, *meaning, wanted.saturating_add(BY_MEANING))
                }),
            );
        }
        // A superseded note brings its successor along, which holds the current answer.
        while let Some(note) = chosen.pop() {
            if !std::mem::replace(&mut kept[note], true) {
                chosen.extend(corpus.successor(note));
            }
        }
        let corpus = corpus.only(&kept);
        // Entries are decoded lazily; touching them here does that on all cores.
        corpus.notes.par_iter().with_min_len(16).for_each(|(_, entry)| _ = entry.spans.len());
        let mut spans = Vec::with_capacity(corpus.notes().map(|(_, it)| it.spans.len()).sum());
        let (mut notes, mut passage_lengths) = (Vec::new(), Vec::new());
        let mut turn_lengths = Vec::new();
        for (source, entry) in corpus.notes() {
            turn_lengths.push(0);
            let (first_span, first_passage, mut own) =
                (spans.len(), passage_lengths.len(), entry.spans.iter());
            let period = query.period.as_ref().filter(|it| entry.has_turn_in(it).is_some());
            let (mut times, mut is_untimely) = (entry.turn_times.iter(), period.is_some());
            for &count in &entry.passages {
                let (passage, first) = (passage_lengths.len() as u32, spans.len());
                for span in own.by_ref().take(count as usize) {
                    let SpanEntry { kind, length, asks, form, opens_turn } = *span;
                    turn_lengths.extend(opens_turn.then_some(0));
                    let turn = turn_lengths.len() - 1;
                    turn_lengths[turn] += length;
                    if opens_turn && let (Some(period), Some(Some(time))) = (period, times.next()) {
                        is_untimely = !period.contains(time);
                    }
                    let turn = turn as u32;
                    spans.push(SpanInfo { kind, length, asks, form, passage, turn, is_untimely });
                }
                passage_lengths.push(spans[first..].iter().map(|span| span.length).sum());
            }
            notes.push(Member {
                source,
                entry,
                spans: first_span..spans.len(),
                passages: first_passage..passage_lengths.len(),
            });
        }
        Self { corpus, notes, spans, passage_lengths, turn_lengths }
    }

    /// By turn: about the cosine of the mean of its passages' vectors, told from their own cosines.
    pub fn turn_cosines(&self, cosines: &[Option<f32>]) -> Vec<f32> {
        let mut sums = vec![(0.0_f32, 0.0_f32); self.turn_lengths.len()];
        for spans in self.spans.chunk_by(|a, b| a.passage == b.passage) {
            if let Some(cosine) = cosines[spans[0].passage as usize] {
                let (sum, count) = &mut sums[spans[0].turn as usize];
                (*sum, *count) = (*sum + cosine, *count + 1.0);
            }
        }
        let length = |count: f32| (count + count * (count - 1.0) * ALIKE).sqrt().max(1.0);
        sums.into_iter().map(|(sum, count)| sum.max(0.0) / length(count)).collect()
    }

    /// By passage: its cosine with the question, where it has a vector.
    pub fn cosines(&self, meaning: Meaning<'_>) -> Result<Vec<Option<f32>>, crate::Error> {
        let question = Quantised::new(meaning.question);
        let of_source = |(source, vectors): (usize, &Vectors)| {
            let notes = self.notes.iter().filter(|note| note.source == source);
            let keys: HashSet<u64> = notes.flat_map(|note| note.entry.keys()).collect();
            if keys.is_empty() { Ok(HashMap::default()) } else { vectors.cosines(&keys, &question) }
        };
        let known: Vec<HashMap<u64, f32>> =
            meaning.vectors.iter().enumerate().map(of_source).collect::<Result<_, _>>()?;
        let of_note = |note: &Member<'a>| {
            let known = &known[note.source];
            note.entry.all_keys().map(move |key| known.get(&key).copied())
        };
        Ok(self.notes.iter().flat_map(of_note).collect())
    }
}

fn closest(corpus: &Corpus<'_>, meaning: Meaning<'_>, most: usize) -> impl Iterator<Item = usize> {
    let question = Quantised::new(meaning.question);
    // The sketches know nothing of filters, so more are taken where a filter leaves few.
    let of_source = |(source, vectors): (usize, &Vectors)| {
        let Some(dilution) = corpus.dilution(source) else { return HashMap::default() };
        let wanted = most.saturating_mul(PASSAGES_PER_NOTE * dilution).min(MOST_SKETCHES.max(most));
        let nearest = vectors.nearest(&question, wanted);
        nearest.into_iter().map(|(distance, key)| (key, distance)).collect()
    };
    let distances: Vec<HashMap<u64, u32>> =
        meaning.vectors.iter().enumerate().map(of_source).collect();
    let best = |(note, &(source, entry)): (usize, &(usize, &Entry))| {
        Some((*entry.keys().filter_map(|key| distances[source].get(&key)).min()?, note))
    };
    let notes = corpus.notes.par_iter().with_min_len(2_048).enumerate();
    first_notes(notes.filter_map(best).collect(), most)
}
