//! Brings memory back: `search`, the brief, and what an agent is told at five moments of a session.
//! It never calls a language model, syncs, or proposes a change.

pub mod brief;
pub mod drift;
mod edited;
mod handover;
pub mod hook;
pub mod moments;
mod opened;
mod resume;
pub mod search;
mod work;

use rutter_context::Operation;

pub use brief::Recipient;
pub use moments::Listener;
pub use search::Mode;

/// The commands of this crate.
pub static OPERATIONS: &[Operation] = &[
    Operation::of::<search::Search>(),
    Operation::of::<brief::Brief>(),
    Operation::of::<moments::Recall>(),
    Operation::of::<moments::Mute>(),
    Operation::of::<search::Ask>(),
    Operation::of::<handover::Handover>(),
];
