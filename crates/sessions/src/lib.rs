//! Observes agent sessions, and keeps a digest of each in the device's archive.
//! It never searches, and never writes a vault: its records wait in a spool for the gate.

pub mod archive;
mod catch_up;
pub mod marks;
pub mod record;
pub mod spool;
mod timeline;

use rutter_context::Operation;

pub use archive::{
    Archive, Injection, InjectionKind, Occasion, Origin, Outcome, Piece, Places, Shown, Source,
    Speaker, Step, Summary, Transcript, Turn, Usage,
};
pub use marks::Marker;
pub use record::{RECORDS_TAKEN, Record, Tally, tally_of_records};

/// The commands of this crate.
pub static OPERATIONS: &[Operation] = &[Operation::of::<timeline::Sessions>()];
