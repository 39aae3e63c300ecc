//! Everything that rutter does, as operations: a request goes in, a reply comes out, nothing prints.

mod archive;
mod backup;
mod brief;
mod capture;
mod charter;
mod check;
mod collection;
mod connect;
mod context;
mod doctor;
mod environment;
mod error;
mod forget;
pub mod hook;
mod import;
mod index;
mod init;
mod library;
mod operation;
mod period;
mod privacy;
mod project;
mod screen;
mod search;
mod sessions;
mod show;
mod standpoint;
mod state;
mod status;
mod sync;
mod trust;

pub use environment::{Environment, Progress, Unit};
pub use error::{Error, Exit};
pub use operation::{Answer, Operation};
pub use rutter_core::text::printable;
pub use screen::Screen;

/// Every operation, in the order of `rutter --help`. Each surface is derived from this list.
pub const OPERATIONS: &[Operation] = &[
    Operation::of::<search::Search>(),
    Operation::of::<show::Show>(),
    Operation::of::<brief::Brief>(),
    Operation::of::<sessions::Sessions>(),
    Operation::of::<check::Check>(),
    Operation::of::<init::Init>(),
    Operation::of::<connect::Connect>(),
    Operation::of::<connect::Disconnect>(),
    Operation::of::<import::Import>(),
    Operation::of::<trust::Trust>(),
    Operation::of::<sync::Sync>(),
    Operation::of::<privacy::Privacy>(),
    Operation::of::<privacy::Add>(),
    Operation::of::<backup::Save>(),
    Operation::of::<backup::Restore>(),
    Operation::of::<forget::Forget>(),
    Operation::of::<doctor::Doctor>(),
    Operation::of::<collection::Add>(),
    Operation::of::<collection::Remove>(),
    Operation::of::<status::Status>(),
    Operation::of::<index::Index>(),
    Operation::of::<capture::Capture>(),
];

/// The first words of operations with two-word names, and what each is for.
pub const GROUPS: &[(&str, &str)] = &[
    ("backup", "Save and restore what git does not hold: private/ and the archive"),
    ("collection", "Search other folders together with the vault"),
];
