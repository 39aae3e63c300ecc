//! Says what is wrong and what to do next: `check`, `doctor`, `next`, `help`, `stats` and `evolve`.
//! It reads what the other features know, and no feature may know it.

mod advice;
mod check;
mod doctor;
mod guide;
mod injected;
mod next;
mod stats;

use rutter_context::Operation;

/// The commands of this crate.
pub static OPERATIONS: &[Operation] = &[
    Operation::of::<next::Next>(),
    Operation::of::<check::Check>(),
    Operation::of::<stats::Stats>(),
    Operation::of::<advice::Evolve>(),
    Operation::of::<guide::Help>(),
    Operation::of::<doctor::Doctor>(),
];
