//! Keeps the indexes level with what can be searched: folders of notes, sessions and commits.
//! It never decides what to tell an agent, and never writes a vault.

pub mod history;
mod index;
pub mod sources;
mod status;

use rutter_context::Operation;

pub use history::{
    Candidate, Entry, Found, History, Key, Pending, Place, Remedy, Said, Source, Standing, Voice,
};
pub use sources::{
    Collection, Coverage, Embedding, IndexWait, IndexedFolder, Models, Openings, Refreshed,
    SearchSources,
};

/// The commands of this crate.
pub static OPERATIONS: &[Operation] =
    &[Operation::of::<status::Status>(), Operation::of::<index::Index>()];
