//! Everything that rutter does, as operations: a request goes in, a reply comes out, nothing prints.

mod brief;
mod capture;
mod check;
mod collection;
mod connect;
mod context;
mod environment;
mod error;
pub mod hook;
mod index;
mod init;
mod library;
mod operation;
mod project;
mod screen;
mod search;
mod sessions;
mod show;
mod status;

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
    Operation::of::<check::Check>(),
    Operation::of::<init::Init>(),
    Operation::of::<connect::Connect>(),
    Operation::of::<connect::Disconnect>(),
    Operation::of::<collection::Add>(),
    Operation::of::<collection::Remove>(),
    Operation::of::<status::Status>(),
    Operation::of::<index::Index>(),
    Operation::of::<capture::Capture>(),
];

/// The first words of operations with two-word names, and what each is for.
pub const GROUPS: &[(&str, &str)] =
    &[("collection", "Search other folders together with the vault")];
