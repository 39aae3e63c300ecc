//! Finds the text that a reference names, and tells whether a citation still holds.
//! It never stores a verdict, and never writes a vault.

mod attached;
pub mod cite;
pub mod claims;
pub mod judge;
pub mod nearby;
pub mod show;

use rutter_context::Operation;

pub use attached::{Attached, Memory, Target, is_called};
pub use judge::shown::{Shown, for_display};
pub use judge::{Evidence, EvidenceState, Verdict};
pub use show::Excerpt;

/// The commands of this crate.
pub static OPERATIONS: &[Operation] =
    &[Operation::of::<show::Show>(), Operation::of::<cite::Cite>()];
