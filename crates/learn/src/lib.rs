//! Turns documents and finished tasks into cited pages, by way of work orders.
//! It never knows sessions or upkeep, and publishes nothing but through the gate.

pub mod batch;
pub mod lesson;
mod page;
mod publish;
pub mod questions;
mod register;
pub mod relate;
mod related;
mod research;
mod result;
mod sources;
mod spans;
mod stale;
mod verify;

use rutter_context::Operation;

pub use batch::Batch;

/// The commands of this crate.
pub static OPERATIONS: &[Operation] = &[
    Operation::of::<questions::Questions>(),
    Operation::of::<relate::Extract>(),
    Operation::of::<register::Files>(),
    Operation::of::<register::Notes>(),
    Operation::of::<register::Changes>(),
    Operation::of::<register::Tasks>(),
    Operation::of::<sources::Sources>(),
    Operation::of::<research::Add>(),
    Operation::of::<sources::Test>(),
    Operation::of::<sources::Retire>(),
];
