//! Checks each change to a vault, keeps it as a proposal if a person must decide, and writes it.
//! It never knows how a change came about: from a command, a model or a mined session.

mod accepting;
pub mod check;
mod checked;
pub mod diff;
pub mod directives;
mod filing;
mod flow;
pub mod generated;
mod guard;
pub mod history;
pub mod inbox;
mod leaks;
pub mod ledger;
mod limits;
pub mod mending;
pub mod notes;
mod offering;
pub mod outcome;
mod placement;
pub mod policy;
mod proposal;
mod rejection;
pub mod spool;
mod undo;
mod withdrawal;

use rutter_context::Operation;

pub use check::{
    Checker, Tally, advice, is_hub, is_ignored, is_knowledge, mapped, place_in, repin,
};
pub use checked::Purpose;
pub use filing::Filing;
pub use guard::Inspection;
pub use inbox::{Entry, pages_of};
pub use leaks::refuse_private_words;
pub use ledger::Gate;
pub use limits::{require_device_writer, require_writer};
pub use mending::Moves;
pub use notes::MODALITIES;
pub use offering::{Offer, Offered};
pub use outcome::{FileChange, Outcome};
pub use placement::Placement;
pub use proposal::{Intent, Migration, Proposal, ProposalKind};

/// The commands of this crate.
pub static OPERATIONS: &[Operation] = &[Operation::of::<undo::Undo>()];
