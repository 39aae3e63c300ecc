//! An index of past events, such as a session's turns or a repository's commits, for hooks.
//!
//! The index of notes decodes a catalog of every note when it is opened. This one has no catalog:
//! each record is stored beside its words and keys, so a question costs what its matches cost,
//! however long the history is.

mod read;
mod words;
mod write;

use std::path::{Path, PathBuf};

pub use read::{Match, Reader};
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions,
};
pub use words::{Counts, Level, Weights};
pub use write::Writer;

use crate::Error;
use crate::lexical::{Commit, TOKENIZER};

const SOURCE: Field = Field::from_field_id(0);
const STAMP: Field = Field::from_field_id(1);
const TIME: Field = Field::from_field_id(2);
const KEYS: Field = Field::from_field_id(3);
const PART_WORDS: Field = Field::from_field_id(4);
const WHOLE_WORDS: Field = Field::from_field_id(5);
const DATA: Field = Field::from_field_id(6);
/// The key of every record that has words, by which they are counted.
const HAS_WORDS: &str = "words";

/// A session or a commit. Its records are added and removed together.
pub struct Source {
    pub id: String,
    /// Tells whether the source has changed since it was indexed.
    pub stamp: u64,
    pub records: Vec<Record>,
}

/// One event of a history, such as a turn or a commit.
pub struct Record {
    /// What a query is matched against. Empty for a record that is found only by its keys.
    pub text: String,
    pub keys: Vec<String>,
    /// Seconds since 1970.
    pub time: i64,
    /// The caller's own encoding of the record.
    pub data: Vec<u8>,
}

/// Where one history is kept. Any number of processes may read it; the caller lets one at a time
/// write.
#[derive(Debug, Clone)]
pub struct Store {
    folder: PathBuf,
}

/// The number by which the index knows a source.
pub fn number_of(id: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(id.as_bytes())
}

fn whole_key(source: u64) -> String {
    format!("whole:{source:x}")
}

fn schema() -> Schema {
    let indexing = TextFieldIndexing::default().set_tokenizer(TOKENIZER);
    let words = TextOptions::default()
        .set_indexing_options(indexing.set_index_option(IndexRecordOption::WithFreqs));
    let mut schema = Schema::builder();
    schema.add_u64_field("source", INDEXED | FAST);
    schema.add_u64_field("stamp", FAST);
    schema.add_i64_field("time", FAST);
    schema.add_text_field("keys", STRING);
    schema.add_text_field("part", words.clone());
    schema.add_text_field("whole", words);
    schema.add_bytes_field("data", STORED);
    schema.build()
}

impl Store {
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether every file of the last commit matches its checksum.
    pub fn is_sound(&self) -> bool {
        Commit::open(&self.records_folder()).is_some_and(|commit| commit.is_sound())
    }

    /// Whether it was begun, and has no commit that can be read.
    pub fn is_lost(&self) -> bool {
        self.records_folder().exists() && self.reader().is_none()
    }

    /// Removes every record, and all trace of them.
    pub fn discard(&self) -> Result<(), Error> {
        crate::remove_folder(&self.records_folder())
    }

    fn records_folder(&self) -> PathBuf {
        self.folder.join("records")
    }
}
