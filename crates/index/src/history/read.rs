//! Finds a history's records, by a key or by a query's words. A damaged history finds nothing, and
//! is built again by its next writer.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use tantivy::columnar::Column;
use tantivy::postings::{Postings, SegmentPostings};
use tantivy::schema::{Field, IndexRecordOption, Value};
use tantivy::store::StoreReader;
use tantivy::{DocId, DocSet, SegmentReader, TERMINATED, TantivyDocument, Term};

use super::words::{Level, Weights};
use super::{DATA, HAS_WORDS, KEYS, PART_WORDS, Store, WHOLE_WORDS, whole_key};
use crate::checked::Damage;
use crate::lexical::{Commit, guarded};
use crate::lowest;
use crate::search::Query;
use crate::start::Start;

/// The rarest terms choose the candidates, until this many postings have been read. The commoner
/// ones would cost the most and tell the least.
const POSTINGS_READ: u32 = 150_000;
const COMPLETIONS: usize = 32;
const RECORDS_PER_SOURCE: usize = 3;

/// One commit of one or more histories. Later commits do not disturb it.
#[derive(Default)]
pub struct Reader {
    segments: Vec<Segment>,
    mark: String,
}

struct Segment {
    reader: SegmentReader,
    store: StoreReader,
    source: Column<u64>,
    damage: Damage,
}

/// A record that holds some of a query's words.
pub struct Match {
    pub source: u64,
    pub data: Vec<u8>,
    /// How well its source matches as a whole. `None` if the source has only this record.
    pub of_source: Option<f32>,
}

impl Store {
    /// The last commit, or `None` if there is none that can be read.
    pub fn reader(&self) -> Option<Reader> {
        let open = || {
            let Commit { index, meta, damage } = Commit::open(&self.records_folder())?;
            let segment = |meta: &tantivy::index::SegmentMeta| {
                let reader = SegmentReader::open(&index.segment(meta.clone())).ok()?;
                let (store, source) =
                    (reader.get_store_reader(0).ok()?, reader.fast_fields().u64("source").ok()?);
                Some(Segment { reader, store, source, damage: damage.clone() })
            };
            let segments = meta.segments.iter().map(segment).collect::<Option<_>>()?;
            Some(Reader { segments, mark: meta.payload? })
        };
        // A writer may delete this commit's files meanwhile; a retry finds the newer commit.
        (0..3).find_map(|_| guarded(open))
    }
}

impl Segment {
    fn postings(&self, field: Field, term: &str) -> Option<SegmentPostings> {
        let term = Term::from_field_text(field, term);
        let inverted = self.reader.inverted_index(field).ok()?;
        inverted.read_postings(&term, IndexRecordOption::WithFreqs).ok()?
    }

    /// Calls `found` with each live document that holds `term`, and how often.
    fn each(&self, field: Field, term: &str, mut found: impl FnMut(DocId, u32)) {
        let Some(mut list) = self.postings(field, term) else { return };
        while list.doc() != TERMINATED {
            if !self.reader.is_deleted(list.doc()) {
                found(list.doc(), list.term_freq());
            }
            list.advance();
        }
    }

    /// Deleted documents are left out, so that an updated history ranks as a rebuilt one does.
    fn holders(&self, field: Field, term: &str) -> u32 {
        let count = |list: SegmentPostings| match self.reader.alive_bitset() {
            Some(alive) => list.doc_freq_given_deletes(alive),
            None => list.doc_freq(),
        };
        self.postings(field, term).map_or(0, count)
    }

    fn data(&self, document: DocId) -> Option<Vec<u8>> {
        let document: TantivyDocument = self.store.get(document).ok()?;
        Some(document.get_first(DATA)?.as_bytes()?.to_vec())
    }
}

impl Reader {
    /// Several histories as one.
    pub fn join(readers: impl Iterator<Item = Self>) -> Self {
        Self { segments: readers.flat_map(|reader| reader.segments).collect(), mark: String::new() }
    }

    /// Whether any answer so far was cut short by damage.
    pub fn has_met_damage(&self) -> bool {
        self.segments.iter().any(|segment| segment.damage.is_found())
    }

    /// What the writer noted at its last commit.
    pub fn mark(&self) -> &str {
        &self.mark
    }

    /// The stamp of each source, by its number.
    pub fn stamps(&self) -> HashMap<u64, u64> {
        let read = || {
            let mut stamps = HashMap::default();
            for segment in &self.segments {
                let stamp = segment.reader.fast_fields().u64("stamp").ok()?;
                for document in segment.reader.doc_ids_alive() {
                    stamps.insert(segment.source.first(document)?, stamp.first(document)?);
                }
            }
            Some(stamps)
        };
        guarded(read).unwrap_or_default()
    }

    /// How many records have `key`.
    pub fn count(&self, key: &str) -> usize {
        guarded(|| Some(self.holders(KEYS, key) as usize)).unwrap_or(0)
    }

    /// The data of the latest records that have `key`, latest first.
    pub fn newest(&self, key: &str, most: usize) -> Vec<Vec<u8>> {
        let read = || {
            let mut found = Vec::new();
            for (number, segment) in self.segments.iter().enumerate() {
                let mut documents = Vec::new();
                segment.each(KEYS, key, |document, _| documents.push(document));
                if !documents.is_empty() {
                    let time = segment.reader.fast_fields().i64("time").ok()?;
                    found.extend(documents.into_iter().map(|at| (time.first(at), number, at)));
                }
            }
            let latest = lowest(found, most, |&place| Reverse(place));
            latest.into_iter().map(|(_, number, at)| self.segments[number].data(at)).collect()
        };
        guarded(read).unwrap_or_default()
    }

    /// The numbers of the sources that have a record with `key`.
    pub fn sources_with(&self, key: &str) -> HashSet<u64> {
        let read = || {
            let mut sources = HashSet::default();
            for segment in &self.segments {
                segment.each(KEYS, key, |at, _| sources.extend(segment.source.first(at)));
            }
            Some(sources)
        };
        guarded(read).unwrap_or_default()
    }

    pub fn weigh(&self, query: &Query) -> Weights {
        let records = || self.holders(KEYS, HAS_WORDS);
        let holders = |term: &str| self.holders(PART_WORDS, term);
        guarded(|| Some(Weights::new(query, records(), holders, |term| self.completions(term))))
            .unwrap_or_default()
    }

    /// The commonest terms that `term` starts; none if it is a whole word.
    fn completions(&self, term: &str) -> Vec<String> {
        let segments = self.segments.iter().filter(|_| Start::of(term).is_some());
        let listed =
            |it: &Segment| Start::completions(term, &*it.reader.inverted_index(PART_WORDS).ok()?);
        let terms: HashSet<String> = segments.filter_map(listed).flatten().collect();
        let counted =
            terms.into_iter().map(|term| (Reverse(self.holders(PART_WORDS, &term)), term));
        let held = counted.filter(|(holders, _)| holders.0 > 0).collect();
        lowest(held, COMPLETIONS, Clone::clone).into_iter().map(|(_, term)| term).collect()
    }

    /// The records that best match, a few of each source at most. `admit` is asked about each
    /// one's source and time.
    pub fn best(
        &self,
        weights: &Weights,
        most: usize,
        admit: impl Fn(u64, i64) -> bool,
    ) -> Vec<Match> {
        let read = || {
            let mut scored = Vec::new();
            for (number, segment) in self.segments.iter().enumerate() {
                let time = segment.reader.fast_fields().i64("time").ok()?;
                let mut own = Self::scores(segment, weights)?;
                // The bits of a positive float sort as the float does.
                own = lowest(own, 64 * most, |&(score, at)| Reverse((score.to_bits(), at)));
                for (score, at) in own {
                    let (source, time) = (segment.source.first(at)?, time.first(at)?);
                    scored.extend(admit(source, time).then_some((score, time, source, number, at)));
                }
            }
            scored
                .sort_by_key(|&(score, time, source, ..)| Reverse((score.to_bits(), time, source)));
            let mut taken: HashMap<u64, usize> = HashMap::default();
            scored.retain(|&(_, _, source, ..)| {
                let taken = taken.entry(source).or_default();
                *taken += 1;
                *taken <= RECORDS_PER_SOURCE
            });
            scored.truncate(most);
            let wholes = self.whole_scores(weights, scored.iter().map(|one| one.2).collect())?;
            let found = |(_, _, source, number, at): (f32, i64, u64, usize, DocId)| {
                let of_source = wholes.get(&source).copied();
                Some(Match { source, data: self.segments[number].data(at)?, of_source })
            };
            scored.into_iter().map(found).collect()
        };
        guarded(read).unwrap_or_default()
    }

    fn scores(segment: &Segment, weights: &Weights) -> Option<Vec<(f32, DocId)>> {
        let lengths = segment.reader.get_fieldnorms_reader(PART_WORDS).ok()?;
        let mut terms: Vec<_> = weights.terms.iter().filter(|one| one.holders > 0).collect();
        terms.sort_by_key(|one| one.holders);
        let (mut scores, mut read) = (vec![0.0; segment.reader.max_doc() as usize], 0);
        for one in terms {
            if read > 0 && read + one.holders > POSTINGS_READ {
                break;
            }
            read += one.holders;
            segment.each(PART_WORDS, &one.term, |at, count| {
                scores[at as usize] +=
                    one.weight * Level::Record.share(count, lengths.fieldnorm(at));
            });
        }
        Some(scores.into_iter().zip(0..).filter(|(score, _)| *score > 0.0).collect())
    }

    fn whole_scores(&self, weights: &Weights, sources: HashSet<u64>) -> Option<HashMap<u64, f32>> {
        let mut scores = HashMap::default();
        for segment in &self.segments {
            let mut documents = Vec::new();
            for &source in &sources {
                segment.each(KEYS, &whole_key(source), |at, _| documents.push((at, source)));
            }
            if documents.is_empty() {
                continue;
            }
            documents.sort_unstable();
            let lengths = segment.reader.get_fieldnorms_reader(WHOLE_WORDS).ok()?;
            for one in &weights.terms {
                let Some(mut list) = segment.postings(WHOLE_WORDS, &one.term) else { continue };
                for &(at, source) in &documents {
                    if list.doc() <= at && list.seek(at) == at {
                        let share = Level::Source.share(list.term_freq(), lengths.fieldnorm(at));
                        *scores.entry(source).or_default() += one.weight * share / weights.total();
                    }
                }
            }
        }
        Some(scores)
    }

    fn holders(&self, field: Field, term: &str) -> u32 {
        self.segments.iter().map(|segment| segment.holders(field, term)).sum()
    }
}
