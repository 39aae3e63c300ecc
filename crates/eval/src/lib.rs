//! Measures how well search finds, and whether memory helps an agent with real tasks.
//! It never changes a vault.

mod effect;
mod memory;
mod probe;
mod recall;
mod report;
mod sets;
mod stage;

use rutter_context::Operation;

/// The commands of this crate.
pub static OPERATIONS: &[Operation] =
    &[Operation::of::<memory::Memory>(), Operation::of::<recall::Recall>()];
