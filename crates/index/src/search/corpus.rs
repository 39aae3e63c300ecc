//! The notes that one search ranks: those that pass its filters, from any number of indexes.

use std::ops::Range;

use foldhash::HashSet;
use rayon::prelude::*;
use tantivy::schema::Field;

use super::Query;
use crate::lexical::{BODY, HEAD};
use crate::outline::Kind;
use crate::terms::PART_MARK;
use crate::vectors::Quantised;
use crate::{Entry, Error, Snapshot, Vectors};

/// Notes, their passages and their spans are each numbered across the whole corpus.
pub struct Corpus<'a> {
    snapshots: Vec<&'a Snapshot>,
    /// By snapshot and catalog entry: the note's number, if it is in the corpus.
    numbers: Vec<Vec<Option<u32>>>,
    pub(super) notes: Vec<Member<'a>>,
    pub(super) spans: Vec<SpanInfo>,
    pub(super) passage_lengths: Vec<u32>,
}

pub(super) struct Member<'a> {
    /// Which of the snapshots it comes from.
    pub source: usize,
    pub entry: &'a Entry,
    pub spans: Range<usize>,
    pub passages: Range<usize>,
    pub length: u32,
}

#[derive(Clone, Copy)]
pub(super) struct SpanInfo {
    pub kind: Kind,
    pub length: u32,
    pub passage: u32,
}

impl<'a> Corpus<'a> {
    /// `admit` is asked about each note, with the number of its snapshot.
    pub fn new(snapshots: Vec<&'a Snapshot>, mut admit: impl FnMut(usize, &Entry) -> bool) -> Self {
        Self::build(snapshots, |source, _, entry| admit(source, entry))
    }

    fn build(
        snapshots: Vec<&'a Snapshot>,
        mut admit: impl FnMut(usize, usize, &Entry) -> bool,
    ) -> Self {
        let entries = || snapshots.iter().flat_map(|snapshot| &snapshot.entries);
        let mut corpus = Self {
            snapshots: snapshots.clone(),
            numbers: Vec::new(),
            notes: Vec::new(),
            spans: Vec::with_capacity(entries().map(|entry| entry.spans.len()).sum()),
            passage_lengths: Vec::with_capacity(entries().map(|entry| entry.passages.len()).sum()),
        };
        for (source, snapshot) in snapshots.into_iter().enumerate() {
            let numbers = snapshot.entries.iter().enumerate().map(|(index, entry)| {
                (entry.problem.is_none() && admit(source, index, entry))
                    .then(|| corpus.push(source, entry))
            });
            let numbers = numbers.collect();
            corpus.numbers.push(numbers);
        }
        corpus
    }

    fn push(&mut self, source: usize, entry: &'a Entry) -> u32 {
        let (first_span, first_passage) = (self.spans.len(), self.passage_lengths.len());
        let mut spans = entry.spans.iter();
        for passage in &entry.passages {
            let (number, mut length) = (self.passage_lengths.len() as u32, 0);
            for span in spans.by_ref().take(passage.spans as usize) {
                self.spans.push(SpanInfo { kind: span.kind, length: span.length, passage: number });
                length += span.length;
            }
            self.passage_lengths.push(length);
        }
        let (spans, passages) =
            (first_span..self.spans.len(), first_passage..self.passage_lengths.len());
        let length = self.passage_lengths[passages.clone()].iter().sum();
        self.notes.push(Member { source, entry, spans, passages, length });
        self.notes.len() as u32 - 1
    }

    pub fn is_empty(&self) -> bool {
        self.notes.is_empty()
    }

    /// Each note, with the number of its snapshot.
    pub fn notes(&self) -> impl Iterator<Item = (usize, &'a Entry)> {
        self.notes.iter().map(|note| (note.source, note.entry))
    }

    /// Keeps the notes that hold every quoted phrase and no excluded word. A phrase that no note
    /// holds is returned instead of applied if the query has other words to go on.
    pub fn narrow(self, query: &mut Query) -> Result<(Self, Vec<String>), Error> {
        let is_written = |terms: &[String]| Ok::<_, Error>(self.holders(terms)?.contains(&true));
        query.restore_flags(is_written)?;
        query.prefer_whole_words(is_written)?;
        let has_loose_words = query.pieces().any(|piece| !piece.quoted && !piece.excluded);
        let (mut kept, mut absent) = (vec![true; self.notes.len()], Vec::new());
        for piece in query.pieces().filter(|piece| piece.quoted || piece.excluded) {
            let holders = if piece.excluded {
                self.holders_of_whole_words(&piece.phrase())?
            } else {
                self.holders(&piece.phrase())?
            };
            if !piece.excluded && has_loose_words && !holders.contains(&true) {
                absent.push(piece.text.clone());
            } else {
                kept.iter_mut()
                    .zip(holders)
                    .for_each(|(kept, holds)| *kept &= holds != piece.excluded);
            }
        }
        if !kept.contains(&false) {
            return Ok((self, absent));
        }
        let admit = |source: usize, index: usize, _: &Entry| {
            self.numbers[source][index].is_some_and(|note| kept[note as usize])
        };
        Ok((Self::build(self.snapshots.clone(), admit), absent))
    }

    /// By passage: its cosine with `query`, where it has a vector. `vectors` go with the snapshots.
    pub fn cosines(&self, vectors: &[Vectors], query: &[f32]) -> Vec<Option<f32>> {
        let query = &Quantised::new(query);
        let of_note = |note: &Member<'a>| {
            let cache = &vectors[note.source];
            note.entry.passages.iter().map(move |passage| cache.cosine(passage.key, query))
        };
        self.notes.par_iter().with_min_len(256).flat_map_iter(of_note).collect()
    }

    pub(super) fn successor(&self, note: usize) -> Option<usize> {
        let Member { source, entry, .. } = self.notes[note];
        self.numbers[source][entry.successor? as usize].map(|number| number as usize)
    }

    /// Calls `found` with each note that holds `terms` in a row, and where.
    pub(super) fn find(
        &self,
        field: Field,
        terms: &[String],
        mut found: impl FnMut(usize, &[u32]),
    ) -> Result<(), Error> {
        for (snapshot, numbers) in self.snapshots.iter().zip(&self.numbers) {
            for segment in &snapshot.segments {
                segment.find(field, terms, |entry, positions| {
                    if let Some(note) = numbers[entry] {
                        found(note as usize, positions);
                    }
                })?;
            }
        }
        Ok(())
    }

    fn holders(&self, terms: &[String]) -> Result<Vec<bool>, Error> {
        let mut holders = vec![false; self.notes.len()];
        for field in [BODY, HEAD] {
            self.find(field, terms, |note, _| holders[note] = true)?;
        }
        Ok(holders)
    }

    /// `sql` is a part of `PostgreSQL`, which is reason to find a note but not to leave it out.
    fn holders_of_whole_words(&self, terms: &[String]) -> Result<Vec<bool>, Error> {
        let mut holders = vec![false; self.notes.len()];
        for field in [BODY, HEAD] {
            let mut partial = HashSet::default();
            for (term, offset) in terms.iter().zip(0..) {
                self.find(field, &[format!("{PART_MARK}{term}")], |note, positions| {
                    partial.extend(positions.iter().map(|at| (note, at.wrapping_sub(offset))));
                })?;
            }
            self.find(field, terms, |note, starts| {
                holders[note] |= starts.iter().any(|&start| !partial.contains(&(note, start)));
            })?;
        }
        Ok(holders)
    }
}
