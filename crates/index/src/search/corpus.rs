//! The notes that one search ranks: those that pass its filters, from any number of indexes.

use std::collections::BTreeSet;

use foldhash::HashSet;
use tantivy::schema::Field;

use super::Query;
use crate::language::Language;
use crate::lexical::{BODY, HEAD};
use crate::terms::{PART_MARK, foreign_term};
use crate::{Entry, Error, Snapshot};

/// The notes that a search may return, numbered across all snapshots.
pub struct Corpus<'a> {
    snapshots: Vec<&'a Snapshot>,
    /// By snapshot and catalog entry: the note's number, if it is in the corpus.
    numbers: Vec<Vec<Option<u32>>>,
    /// Each with the number of its snapshot.
    pub(super) notes: Vec<(usize, &'a Entry)>,
    opened: Vec<Opened>,
}

/// A note that was opened after a question like the one in hand.
#[derive(Debug, Clone, Copy)]
pub struct Opened {
    /// The number of its snapshot.
    pub source: usize,
    /// See [`Entry::id_of`].
    pub note: u64,
    /// Of the two questions, from 0 to 1.
    pub likeness: f32,
}

impl<'a> Corpus<'a> {
    /// `admit` is asked about each note, with the number of its snapshot.
    pub fn new(snapshots: Vec<&'a Snapshot>, mut admit: impl FnMut(usize, &Entry) -> bool) -> Self {
        let mut corpus = Self {
            snapshots: snapshots.clone(),
            numbers: Vec::new(),
            notes: Vec::new(),
            opened: Vec::new(),
        };
        for (source, snapshot) in snapshots.into_iter().enumerate() {
            let number = |entry: &'a Entry| {
                (!entry.summary.is_unreadable && admit(source, entry)).then(|| {
                    corpus.notes.push((source, entry));
                    corpus.notes.len() as u32 - 1
                })
            };
            let numbers = snapshot.entries.iter().map(number).collect();
            corpus.numbers.push(numbers);
        }
        corpus
    }

    /// Those of them that it has will rank higher.
    pub fn favouring(self, opened: Vec<Opened>) -> Self {
        Self { opened, ..self }
    }

    /// How like this question is to the nearest after which the note was opened; 0 if there is none.
    pub(super) fn likeness(&self, note: usize) -> f32 {
        let (source, entry) = self.notes[note];
        let is_it = |one: &&Opened| one.source == source && one.note == Entry::id_of(&entry.path);
        self.opened.iter().filter(is_it).map(|one| one.likeness).fold(0.0, f32::max)
    }

    /// The notes for which `kept` is true, in the same order.
    pub(super) fn only(&self, kept: &[bool]) -> Self {
        let mut notes = Vec::new();
        let mut renumber = |old: &Option<u32>| {
            notes.push(self.notes[old.filter(|&old| kept[old as usize])? as usize]);
            Some(notes.len() as u32 - 1)
        };
        let numbers = self.numbers.iter().map(|old| old.iter().map(&mut renumber).collect());
        Self {
            snapshots: self.snapshots.clone(),
            numbers: numbers.collect(),
            notes,
            opened: self.opened.clone(),
        }
    }

    /// How many times more passages the snapshot `source` has than this corpus takes from it.
    pub(super) fn dilution(&self, source: usize) -> Option<usize> {
        let passages = |entry: &Entry| entry.summary.passages as usize;
        let taken: usize =
            self.notes().filter(|note| note.0 == source).map(|(_, entry)| passages(entry)).sum();
        self.snapshots[source].entries.iter().map(passages).sum::<usize>().checked_div(taken)
    }

    pub fn is_empty(&self) -> bool {
        self.notes.is_empty()
    }

    /// Each note, with the number of its snapshot.
    pub fn notes(&self) -> impl Iterator<Item = (usize, &'a Entry)> {
        self.notes.iter().copied()
    }

    /// Keeps the notes that hold every quoted phrase and no excluded word. A phrase that no note
    /// holds is returned instead of applied if the query has other words to go on.
    pub fn narrow(self, query: &mut Query) -> Result<(Self, Vec<String>), Error> {
        let is_written = |terms: &[String]| Ok::<_, Error>(self.holders(terms)?.contains(&true));
        query.restore_flags(is_written)?;
        query.prefer_whole_words(is_written)?;
        query
            .complete_words(|term| self.holds(term), |word| self.holds_in_another_language(word))?;
        self.add_other_names(query)?;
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
        Ok((self.only(&kept), absent))
    }

    pub(super) fn successor(&self, note: usize) -> Option<usize> {
        let (source, entry) = self.notes[note];
        self.numbers[source][entry.summary.successor? as usize].map(|number| number as usize)
    }

    /// Calls `found` with each note that holds `term`, and how often.
    pub(super) fn count(
        &self,
        field: Field,
        term: &str,
        mut found: impl FnMut(usize, u32),
    ) -> Result<(), Error> {
        for (snapshot, numbers) in self.snapshots.iter().zip(&self.numbers) {
            for segment in &snapshot.segments {
                segment.count(field, term, |entry, times| {
                    numbers[entry].into_iter().for_each(|note| found(note as usize, times))
                })?;
            }
        }
        Ok(())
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
                let is_wanted = |entry: usize| numbers[entry].is_some();
                segment.find(field, terms, is_wanted, |entry, positions| {
                    numbers[entry].into_iter().for_each(|note| found(note as usize, positions))
                })?;
            }
        }
        Ok(())
    }

    pub(super) fn holds(&self, term: &str) -> Result<bool, Error> {
        for (snapshot, numbers) in self.snapshots.iter().zip(&self.numbers) {
            for (segment, field) in snapshot.segments.iter().flat_map(|it| [(it, BODY), (it, HEAD)])
            {
                if segment.holds(field, term, |entry| numbers[entry].is_some())? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The terms of the [vocabulary](crate::vocabulary) that begin with `start`, in order.
    pub(super) fn declared(&self, start: &str) -> Result<BTreeSet<String>, Error> {
        let mut found = BTreeSet::new();
        for (snapshot, numbers) in self.snapshots.iter().zip(&self.numbers) {
            for segment in &snapshot.segments {
                for term in segment.terms_from(HEAD, start)? {
                    let is_held = segment.holds(HEAD, &term, |entry| numbers[entry].is_some())?;
                    found.extend(is_held.then_some(term));
                }
            }
        }
        Ok(found)
    }

    /// Whether a note that is not in English has some form of `word`.
    pub(super) fn holds_in_another_language(&self, word: &str) -> Result<bool, Error> {
        let languages: HashSet<Language> =
            self.notes().map(|(_, it)| it.summary.language).collect();
        let mut others = languages.into_iter().filter(|language| *language != Language::ENGLISH);
        others.try_fold(false, |found, it| Ok(found || self.holds(&foreign_term(word, it))?))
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
