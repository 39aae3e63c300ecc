//! Makes a vault from a design, explains that design, and proposes changes to it.
//! It never knows sessions, search or models.

mod answers;
mod commands;
mod describe;
mod explain;
mod init;
mod measure;
pub mod reshape;
mod why;

use rutter_context::Operation;

pub use measure::{Drift, FEWEST_NOTES, Usage};
pub use reshape::{Request, Reshaped};

/// The commands of this crate.
pub static OPERATIONS: &[Operation] = &[
    Operation::of::<why::Why>(),
    Operation::of::<commands::Set>(),
    Operation::of::<commands::Reseed>(),
    Operation::of::<commands::AddDomain>(),
    Operation::of::<commands::Upgrade>(),
    Operation::of::<init::Init>(),
];
