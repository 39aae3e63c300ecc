//! What all work orders share: packets, leases, runners that call a model, and reviews.
//! It never knows what learning or upkeep ask for.

mod fault;
mod lease;
mod packet;
pub mod queue;
pub mod review;
pub mod runner;
mod submission;

use rutter_context::Operation;

pub use fault::{Faults, occurs};
pub use lease::{LEASE, Leases, MOST_ATTEMPTS, OrderState, Standing};
pub use packet::{Packet, Related, Span};
pub use runner::{Choice, Runner, RunnerError};
pub use submission::{Submission, Submitted, shaped};

/// The commands of this crate.
pub static OPERATIONS: &[Operation] = &[
    Operation::of::<queue::Work>(),
    Operation::of::<review::Review>(),
    Operation::of::<lease::Retry>(),
];
