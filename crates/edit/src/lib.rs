//! The commands that add or change one thing: a note, a task, a memory or an item of the inbox.
//! It never knows sessions, search or models.

mod inbox;
mod note;
mod remember;
mod tasks;

use rutter_context::Operation;

/// The commands of this crate.
pub static OPERATIONS: &[Operation] = &[
    Operation::of::<remember::Remember>(),
    Operation::of::<inbox::Inbox>(),
    Operation::of::<inbox::Reject>(),
    Operation::of::<tasks::Add>(),
    Operation::of::<tasks::List>(),
    Operation::of::<tasks::Reorder>(),
    Operation::of::<tasks::Done>(),
    Operation::of::<tasks::Abandon>(),
    Operation::of::<note::New>(),
    Operation::of::<note::Set>(),
    Operation::of::<note::Move>(),
    Operation::of::<note::Supersede>(),
    Operation::of::<note::Confirm>(),
    Operation::of::<note::Promote>(),
];
