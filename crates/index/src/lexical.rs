//! The inverted index, on tantivy: one document per note, with positions.
//!
//! Positions tell which span a match is in, so one pass scores spans, passages and notes. Ranking
//! reads the postings itself because tantivy's statistics count deleted documents, which would
//! make an updated index rank differently from a rebuilt one.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use foldhash::HashMap;
use tantivy::index::{SegmentComponent, SegmentMeta};
use tantivy::indexer::LogMergePolicy;
use tantivy::postings::Postings;
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};
use tantivy::{DocSet, IndexMeta, IndexWriter, SegmentReader, TERMINATED, TantivyDocument, Term};

use crate::checked::{CheckedFolder, Damage};
use crate::start::{self, Start};
use crate::terms::{Analyzer, SAME_POSITION};
use crate::{Entry, Error};

const ID: Field = Field::from_field_id(0);
/// The whole text, frontmatter included.
pub const BODY: Field = Field::from_field_id(1);
/// What the note is about: its path, title, aliases, description and date.
pub const HEAD: Field = Field::from_field_id(2);
pub(crate) const TOKENIZER: &str = "terms";
const BYTES_PER_THREAD: usize = 40 << 20;
/// tantivy's smallest memory budget. A larger one takes longer to clear, which slows a single edit.
pub(crate) const LEAST_BYTES: usize = 15_000_000;
const MAX_THREADS: usize = 4;

fn schema() -> Schema {
    let indexing = TextFieldIndexing::default().set_tokenizer(TOKENIZER).set_fieldnorms(false);
    let text = TextOptions::default()
        .set_indexing_options(indexing.set_index_option(IndexRecordOption::WithFreqsAndPositions));
    let mut schema = Schema::builder();
    schema.add_u64_field("id", INDEXED | FAST);
    schema.add_text_field("body", text.clone());
    schema.add_text_field("head", text);
    schema.build()
}

/// A note's terms, analysed ahead so that it happens in parallel. A space ends each position.
pub struct Document {
    id: u64,
    body: String,
    head: String,
}

impl Document {
    /// `bytes` is the length of the note.
    pub fn new(id: u64, bytes: usize) -> Self {
        Self { id, body: String::with_capacity(bytes), head: String::new() }
    }

    /// Gives the number of positions taken.
    pub fn add_body(&mut self, text: &str, continues: bool, analyzer: &mut Analyzer) -> u32 {
        append(&mut self.body, text, continues, analyzer)
    }

    pub fn add_head(&mut self, text: &str, analyzer: &mut Analyzer) {
        append(&mut self.head, text, false, analyzer);
    }

    /// A term that is not made of a text's words.
    pub fn add_term(&mut self, term: &str) {
        self.head.extend([term, " "]);
    }
}

fn append(stream: &mut String, text: &str, continues: bool, analyzer: &mut Analyzer) -> u32 {
    let mut positions = 0;
    for (index, line) in text.split('\n').enumerate() {
        // An empty position keeps a phrase from matching across two paragraphs, items or rows.
        if index == 0 && !continues || starts_item(line) {
            stream.push(' ');
            positions += 1;
        }
        analyzer.words(line, |word| {
            stream.push_str(word.terms);
            stream.push(' ');
            positions += 1;
        });
    }
    positions
}

/// Lists and tables in frontmatter, plain text and HTML are not cut into a span for each item.
fn starts_item(line: &str) -> bool {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "+ ", "• ", "|", "<li", "<tr", "<p>"].iter().any(|mark| line.starts_with(mark))
        || (1..=3).contains(&(line.len() - after_number.len()))
            && (after_number.starts_with(". ") || after_number.starts_with(") "))
}

#[derive(Clone, Default)]
pub(crate) struct Analysed(Token);

pub(crate) struct AnalysedStream<'a> {
    rest: &'a str,
    position: usize,
    token: &'a mut Token,
}

impl Tokenizer for Analysed {
    type TokenStream<'a> = AnalysedStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> AnalysedStream<'a> {
        self.0.reset();
        AnalysedStream { rest: text, position: 0, token: &mut self.0 }
    }
}

impl TokenStream for AnalysedStream<'_> {
    fn advance(&mut self) -> bool {
        while let Some(end) =
            self.rest.bytes().position(|byte| byte == b' ' || byte == SAME_POSITION as u8)
        {
            let (term, after) = self.rest.split_at(end);
            self.token.position = self.position;
            self.position += usize::from(after.starts_with(' '));
            self.rest = after.split_at(1).1;
            if !term.is_empty() {
                self.token.text.clear();
                self.token.text.push_str(term);
                return true;
            }
        }
        false
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}

/// tantivy trusts its files and may panic on damaged ones.
pub(crate) fn guarded<T>(read: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(read)).ok().flatten()
}

/// The last committed state of a tantivy index.
pub struct Commit {
    pub index: tantivy::Index,
    pub meta: IndexMeta,
    pub damage: Damage,
}

impl Commit {
    pub fn open(folder: &Path) -> Option<Self> {
        let folder = CheckedFolder::open(folder).ok()?;
        let (damage, index) = (folder.damage(), tantivy::Index::open(folder).ok()?);
        Some(Self { meta: index.load_metas().ok()?, index, damage })
    }

    pub fn payload(&self) -> Option<&str> {
        self.meta.payload.as_deref()
    }

    pub fn is_sound(&self) -> bool {
        use SegmentComponent::{FastFields, FieldNorms, Positions, Postings, Store, Terms};
        // tantivy tests only the files that are there.
        let is_whole = |meta: &SegmentMeta| {
            let (segment, parts) = (
                self.index.segment(meta.clone()),
                [Postings, Positions, FastFields, FieldNorms, Terms, Store],
            );
            let mut parts =
                parts.into_iter().chain(meta.has_deletes().then_some(SegmentComponent::Delete));
            parts.all(|part| segment.open_read(part).is_ok())
        };
        let test = || {
            Some(
                self.meta.segments.iter().all(is_whole)
                    && self.index.validate_checksum().ok()?.is_empty(),
            )
        };
        guarded(test) == Some(true)
    }

    /// `None` unless the live documents are exactly the readable notes of `entries`.
    pub fn segments(&self, entries: &[Entry]) -> Option<Vec<Segment>> {
        segments(&self.index, &self.meta, entries.iter().zip(0..))
    }
}

fn segments<'a>(
    index: &tantivy::Index,
    meta: &IndexMeta,
    numbered: impl Iterator<Item = (&'a Entry, u32)>,
) -> Option<Vec<Segment>> {
    let readable = numbered.filter(|(entry, _)| !entry.summary.is_unreadable);
    let mut unseen: HashMap<u64, u32> =
        readable.map(|(entry, index)| (Entry::id_of(&entry.path), index)).collect();
    let open = |meta: &SegmentMeta| {
        let reader = SegmentReader::open(&index.segment(meta.clone())).ok()?;
        let ids = reader.fast_fields().u64("id").ok()?;
        let mut entry_of = vec![None; reader.max_doc() as usize];
        for document in reader.doc_ids_alive() {
            entry_of[document as usize] = Some(unseen.remove(&ids.first(document)?)?);
        }
        Some(Segment { reader, entry_of })
    };
    let segments = guarded(|| meta.segments.iter().map(open).collect())?;
    unseen.is_empty().then_some(segments)
}

/// A tantivy segment, with the catalog entry of each document.
pub struct Segment {
    reader: SegmentReader,
    /// By document: its catalog entry, unless it is deleted.
    entry_of: Vec<Option<u32>>,
}

impl Segment {
    /// The same segment under another catalog. `renumber` gives nothing for an entry that is gone.
    pub fn renumbered(&self, renumber: impl Fn(u32) -> Option<u32>) -> Self {
        let entry_of = self.entry_of.iter().map(|entry| entry.and_then(&renumber)).collect();
        Self { reader: self.reader.clone(), entry_of }
    }

    /// Whether any `wanted` entry holds `term`. It stops at the first.
    pub fn holds(
        &self,
        field: Field,
        term: &str,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<bool, Error> {
        guarded(|| {
            let inverted = self.reader.inverted_index(field).ok()?;
            for term in Start::completions(term, &inverted)? {
                let term = Term::from_field_text(field, &term);
                let list = inverted.read_postings(&term, IndexRecordOption::Basic).ok()?;
                let Some(mut list) = list else { continue };
                while list.doc() != TERMINATED {
                    if self.entry_of[list.doc() as usize].is_some_and(|it| wanted(it as usize)) {
                        return Some(true);
                    }
                    list.advance();
                }
            }
            Some(false)
        })
        .ok_or(Error::Damaged)
    }

    /// Calls `found` with each entry that holds `term`, and how often. It reads no positions.
    pub fn count(
        &self,
        field: Field,
        term: &str,
        mut found: impl FnMut(usize, u32),
    ) -> Result<(), Error> {
        if Start::of(term).is_none() {
            return self.count_exactly(field, term, found);
        }
        let mut counts: BTreeMap<usize, u32> = BTreeMap::new();
        for term in self.completions(field, term)? {
            self.count_exactly(field, &term, |entry, times| {
                *counts.entry(entry).or_default() += times
            })?;
        }
        counts.into_iter().for_each(|(entry, times)| found(entry, times));
        Ok(())
    }

    /// The terms that begin with `start`.
    pub fn terms_from(&self, field: Field, start: &str) -> Result<Vec<String>, Error> {
        guarded(|| start::terms_from(start, &*self.reader.inverted_index(field).ok()?))
            .ok_or(Error::Damaged)
    }

    fn completions(&self, field: Field, term: &str) -> Result<Vec<String>, Error> {
        guarded(|| Start::completions(term, &*self.reader.inverted_index(field).ok()?))
            .ok_or(Error::Damaged)
    }

    fn count_exactly(
        &self,
        field: Field,
        term: &str,
        mut found: impl FnMut(usize, u32),
    ) -> Result<(), Error> {
        guarded(|| {
            let inverted = self.reader.inverted_index(field).ok()?;
            let list = inverted
                .read_postings(&Term::from_field_text(field, term), IndexRecordOption::WithFreqs);
            let Some(mut list) = list.ok()? else { return Some(()) };
            while list.doc() != TERMINATED {
                self.entry_of[list.doc() as usize]
                    .into_iter()
                    .for_each(|entry| found(entry as usize, list.term_freq()));
                list.advance();
            }
            Some(())
        })
        .ok_or(Error::Damaged)
    }

    /// Calls `found` with each `wanted` entry that holds `terms` in a row, and the positions of the first.
    pub fn find(
        &self,
        field: Field,
        terms: &[String],
        wanted: impl Fn(usize) -> bool,
        mut found: impl FnMut(usize, &[u32]),
    ) -> Result<(), Error> {
        if terms.iter().all(|term| Start::of(term).is_none()) {
            return self.find_exactly(field, terms, wanted, found);
        }
        // By entry: where the terms so far start.
        let mut starts: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        for (term, offset) in terms.iter().zip(0..) {
            let mut further: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
            let is_open = |entry| wanted(entry) && (offset == 0 || starts.contains_key(&entry));
            for term in self.completions(field, term)? {
                self.find_exactly(field, &[term], is_open, |entry, positions| {
                    let follows =
                        |at: &u32| offset == 0 || starts[&entry].binary_search(at).is_ok();
                    let positions = positions.iter().filter_map(|at| at.checked_sub(offset));
                    further.entry(entry).or_default().extend(positions.filter(follows));
                })?;
            }
            further.retain(|_, positions| {
                positions.sort_unstable();
                positions.dedup();
                !positions.is_empty()
            });
            starts = further;
        }
        starts.into_iter().for_each(|(entry, positions)| found(entry, &positions));
        Ok(())
    }

    fn find_exactly(
        &self,
        field: Field,
        terms: &[String],
        wanted: impl Fn(usize) -> bool,
        mut found: impl FnMut(usize, &[u32]),
    ) -> Result<(), Error> {
        guarded(|| {
            let inverted = self.reader.inverted_index(field).ok()?;
            let read = |term: &String| {
                let term = Term::from_field_text(field, term);
                inverted.read_postings(&term, IndexRecordOption::WithFreqsAndPositions)
            };
            let lists: Option<Vec<_>> = terms.iter().map(read).collect::<Result<_, _>>().ok()?;
            let mut lists = lists.unwrap_or_default();
            let Some((first, rest)) = lists.split_first_mut() else { return Some(()) };
            let (mut starts, mut others) = (Vec::new(), Vec::new());
            while first.doc() != TERMINATED {
                let document = first.doc();
                let entry =
                    self.entry_of[document as usize].filter(|&entry| wanted(entry as usize));
                if let Some(entry) = entry
                    && rest
                        .iter_mut()
                        .all(|list| list.doc() <= document && list.seek(document) == document)
                {
                    first.positions(&mut starts);
                    for (list, offset) in rest.iter_mut().zip(1..) {
                        list.positions(&mut others);
                        starts.retain(|start| others.binary_search(&(start + offset)).is_ok());
                    }
                    if !starts.is_empty() {
                        found(entry as usize, &starts);
                    }
                }
                first.advance();
            }
            Some(())
        })
        .ok_or(Error::Damaged)
    }
}

/// The single writer of the keyword index.
pub struct Writer(IndexWriter);

impl Writer {
    /// Opens or creates the index in `folder`, with threads enough for `bytes` of notes.
    pub fn open(folder: &Path, bytes: u64) -> Result<Self, Error> {
        std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
        Self::of(tantivy::Index::open_or_create(CheckedFolder::open(folder)?, schema())?, bytes)
    }

    pub fn in_memory(bytes: u64) -> Result<Self, Error> {
        Self::of(tantivy::Index::create_in_ram(schema()), bytes)
    }

    fn of(index: tantivy::Index, bytes: u64) -> Result<Self, Error> {
        index.tokenizers().register(TOKENIZER, Analysed::default());
        let threads =
            (bytes as usize >> 22).min(rayon::current_num_threads() / 2).clamp(1, MAX_THREADS);
        let memory = (bytes as usize).saturating_mul(4).clamp(LEAST_BYTES, BYTES_PER_THREAD);
        let writer: IndexWriter = index.writer_with_num_threads(threads, threads * memory)?;
        // By default every segment under 10,000 documents is a peer, and each eighth edit would
        // rewrite the whole index.
        let mut policy = LogMergePolicy::default();
        policy.set_min_layer_size(32);
        policy.set_del_docs_ratio_before_merge(0.3);
        writer.set_merge_policy(Box::new(policy));
        Ok(Self(writer))
    }

    pub fn remove(&self, path: &str) {
        self.0.delete_term(Term::from_field_u64(ID, Entry::id_of(path)));
    }

    pub fn add(&self, document: Document) -> Result<(), Error> {
        let mut fields = TantivyDocument::new();
        fields.add_u64(ID, document.id);
        fields.add_text(BODY, document.body);
        fields.add_text(HEAD, document.head);
        Ok(self.0.add_document(fields).map(drop)?)
    }

    pub fn commit(&mut self, payload: &str) -> Result<(), Error> {
        let mut commit = self.0.prepare_commit()?;
        commit.set_payload(payload);
        Ok(commit.commit().map(drop)?)
    }

    /// Commits, and gives what was written. It must be exactly the entries that are `numbered`.
    pub fn into_segments<'a>(
        mut self,
        numbered: impl Iterator<Item = (&'a Entry, u32)>,
    ) -> Result<Vec<Segment>, Error> {
        let index = self.0.index().clone();
        self.commit("")?;
        self.finish()?;
        segments(&index, &index.load_metas()?, numbered).ok_or(Error::Damaged)
    }

    pub fn finish(self) -> Result<(), Error> {
        Ok(self.0.wait_merging_threads()?)
    }
}
