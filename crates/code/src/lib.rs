//! Source text to symbols and calls. [`Facts`] are what one file says by itself; a [`Graph`] ties
//! the calls of many files to their definitions. This crate never does I/O or knows about notes.

mod dialects;
mod embedded;
mod extract;
mod facts;
mod graph;
mod language;
mod parse;
mod resolve;

pub use embedded::max_bytes;
pub use facts::{Facts, Kind};
pub use graph::{Basis, Call, Definition, Graph, Reach, SourceFile, Untied};
pub use language::{Language, is_manifest, rules};
pub use parse::{MAX_SOURCE_BYTES, Skip};
