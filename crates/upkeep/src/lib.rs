//! Turns past sessions and ageing notes into proposals: `mine`, `consolidate` and `rethink`.
//! It never knows sources or learning, and deletes nothing.

pub mod consolidate;
pub mod mine;
pub mod rethink;

use rutter_context::Operation;

pub use consolidate::{History, Home};
pub use rethink::Item;

/// The commands of this crate.
pub static OPERATIONS: &[Operation] = &[
    Operation::of::<mine::Mine>(),
    Operation::of::<consolidate::Consolidate>(),
    Operation::of::<rethink::Rethink>(),
];
