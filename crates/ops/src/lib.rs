//! The list of all operations, and the few that join several features.
//! It never prints, and never knows which surface a request came from.

mod accept;
mod capture;
mod orders;
mod setup;

pub use rutter_context::{
    Answer, Cause, Environment, Error, Exit, Operation, Progress, Screen, Unit,
};
pub use rutter_core::text::printable;
pub use rutter_recall::hook;
pub use rutter_vault::pdf;

static OPERATIONS: &[Operation] = &[
    Operation::of::<accept::Accept>(),
    Operation::of::<orders::Show>(),
    Operation::of::<orders::Submit>(),
    Operation::of::<orders::Run>(),
    Operation::of::<orders::Take>(),
    Operation::of::<orders::Abandon>(),
    Operation::of::<capture::Capture>(),
    Operation::of::<setup::Setup>(),
];

/// Every operation but those that only the web page uses. Each surface is derived from this list.
pub fn operations() -> impl Iterator<Item = &'static Operation> {
    let tables = [
        rutter_recall::OPERATIONS,
        rutter_evidence::OPERATIONS,
        rutter_sessions::OPERATIONS,
        rutter_edit::OPERATIONS,
        rutter_gate::OPERATIONS,
        rutter_health::OPERATIONS,
        rutter_explore::OPERATIONS,
        rutter_learn::OPERATIONS,
        rutter_work::OPERATIONS,
        OPERATIONS,
        rutter_upkeep::OPERATIONS,
        rutter_eval::OPERATIONS,
        rutter_design::OPERATIONS,
        rutter_device::OPERATIONS,
        rutter_corpus::OPERATIONS,
    ];
    tables.into_iter().flatten()
}

/// The operation called `name`, the web page's included.
pub fn operation(name: &str) -> Option<&'static Operation> {
    operations().chain(rutter_page::OPERATIONS).find(|known| known.name == name)
}

/// The first words of operations with two-word names, and what each is for.
pub const GROUPS: &[(&str, &str)] = &[
    ("archive", "Share what was said in sessions between your machines, encrypted"),
    ("backup", "Save and restore what git does not hold: private/ and the archive"),
    ("code", "Ask what code calls, what a change breaks, and why the code is as it is"),
    ("eval", "Measure how well search finds, and whether memory helps"),
    ("graph", "See how notes connect: backlinks, paths, communities, missing links"),
    ("learn", "Turn documents and completed tasks into cited pages"),
    ("note", "Make, change, move and supersede notes"),
    ("task", "Add, list, order and finish tasks and reminders"),
    ("collection", "Search other folders together with the vault"),
];
