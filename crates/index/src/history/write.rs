//! Adds sources to a history, and removes them.

use rayon::prelude::*;
use tantivy::indexer::LogMergePolicy;
use tantivy::{IndexSettings, IndexWriter, TantivyDocument, Term};

use super::{
    DATA, HAS_WORDS, KEYS, PART_WORDS, SOURCE, STAMP, Source, Store, TIME, WHOLE_WORDS, number_of,
    schema, whole_key, words,
};
use crate::Error;
use crate::checked::CheckedFolder;
use crate::lexical::{Analysed, LEAST_BYTES, TOKENIZER};

/// Reading a record reads its whole block.
const BLOCK_BYTES: usize = 4 << 10;
/// A hook opens every segment, so there should be few.
const SEGMENTS_PER_MERGE: usize = 4;

/// The single writer of a history.
pub struct Writer(IndexWriter);

impl Store {
    /// A history that cannot be read is begun afresh.
    pub fn writer(&self) -> Result<Writer, Error> {
        if self.reader().is_none() {
            self.discard()?;
        }
        let folder = self.records_folder();
        std::fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
        let settings = IndexSettings { docstore_blocksize: BLOCK_BYTES, ..Default::default() };
        let index = tantivy::Index::builder()
            .schema(schema())
            .settings(settings)
            .open_or_create(CheckedFolder::open(&folder)?)?;
        index.tokenizers().register(TOKENIZER, Analysed::default());
        let writer: IndexWriter = index.writer_with_num_threads(1, 4 * LEAST_BYTES)?;
        let mut policy = LogMergePolicy::default();
        policy.set_min_layer_size(1_000);
        policy.set_min_num_segments(SEGMENTS_PER_MERGE);
        policy.set_del_docs_ratio_before_merge(0.3);
        writer.set_merge_policy(Box::new(policy));
        Ok(Writer(writer))
    }
}

impl Writer {
    pub fn remove(&self, source: u64) {
        self.0.delete_term(Term::from_field_u64(SOURCE, source));
    }

    /// Replaces whatever the history had of these sources.
    pub fn add(&self, sources: Vec<Source>) -> Result<(), Error> {
        let analysed: Vec<_> = sources.into_par_iter().map(documents).collect();
        for (source, documents) in analysed {
            self.remove(source);
            documents.into_iter().try_for_each(|one| self.0.add_document(one).map(drop))?;
        }
        Ok(())
    }

    /// `mark` is the caller's note of how far it has come.
    pub fn commit(&mut self, mark: &str) -> Result<(), Error> {
        let mut commit = self.0.prepare_commit()?;
        commit.set_payload(mark);
        Ok(commit.commit().map(drop)?)
    }

    pub fn finish(self) -> Result<(), Error> {
        Ok(self.0.wait_merging_threads()?)
    }
}

/// One for each record and, if several have words, one for all their words together.
fn documents(Source { id, stamp, records }: Source) -> (u64, Vec<TantivyDocument>) {
    let source = number_of(&id);
    let blank = || {
        let mut document = TantivyDocument::new();
        document.add_u64(SOURCE, source);
        document.add_u64(STAMP, stamp);
        document
    };
    let (mut documents, mut whole, mut parts) = (Vec::new(), String::new(), 0);
    for record in records {
        let mut document = blank();
        document.add_i64(TIME, record.time);
        document.add_bytes(DATA, &record.data);
        record.keys.iter().for_each(|key| document.add_text(KEYS, key));
        let mut terms = String::new();
        words::each_term(&record.text, |term| terms.extend([term, " "]));
        if !terms.is_empty() {
            document.add_text(KEYS, HAS_WORDS);
            document.add_text(PART_WORDS, &terms);
            whole += &terms;
            parts += 1;
        }
        documents.push(document);
    }
    // A source with no record still needs a document, to carry its stamp.
    if parts > 1 || documents.is_empty() {
        let mut document = blank();
        document.add_text(KEYS, whole_key(source));
        document.add_text(WHOLE_WORDS, whole);
        documents.push(document);
    }
    (source, documents)
}
