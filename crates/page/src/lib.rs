//! The operations that only the web page uses: notes, proposals, history and recall, ready to be
//! shown, and the few changes that only the page makes. It never knows HTTP.

mod amend;
mod citations;
mod data;
mod digest;
mod facets;
mod health;
mod history;
mod html;
mod image;
mod note;
mod project;
mod proposal;
mod recall;
mod rendering;
mod revision;
mod stamps;
mod standpoint;
mod text;
mod today;

use rutter_context::Operation;

/// The operations of this crate, which are not on the command line.
pub static OPERATIONS: &[Operation] = &[
    Operation::of::<stamps::Stamps>(),
    Operation::of::<today::Today>(),
    Operation::of::<project::Decisions>(),
    Operation::of::<health::Health>(),
    Operation::of::<history::History>(),
    Operation::of::<facets::Facets>(),
    Operation::of::<note::Open>(),
    Operation::of::<amend::Amend>(),
    Operation::of::<text::Text>(),
    Operation::of::<digest::Digest>(),
    Operation::of::<proposal::Preview>(),
    Operation::of::<proposal::Edit>(),
    Operation::of::<recall::Log>(),
    Operation::of::<recall::Keep>(),
    Operation::of::<recall::Try>(),
];
