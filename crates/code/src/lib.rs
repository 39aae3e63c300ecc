//! Source text to symbols and their uses. [`Facts`] are what one file says by itself, an [`Index`]
//! holds those of a repository, and a [`Graph`] ties uses to definitions as it is asked about them.
//! This crate never does I/O or knows about notes.

mod dialects;
mod embedded;
mod extract;
mod facts;
mod graph;
mod index;
mod language;
mod manifest;
mod parse;
mod query;
mod resolve;

pub use extract::holds_tests;
pub use facts::{Facts, Kind};
pub use graph::{Call, Graph, Implementation, Reach, Uses};
pub use index::{Definition, Entry, Id, Index, Pack, Stamp, is_source, words};
pub use language::{Language, rules};
pub use parse::{MAX_SOURCE_BYTES, Skip, without_comments};
pub use resolve::Basis;
