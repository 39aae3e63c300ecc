//! The operations that only the web page uses: notes, proposals and health, rendered as HTML.
//! It never knows HTTP.

mod citations;
mod data;
mod digest;
mod health;
mod html;
mod image;
mod note;
mod proposal;
mod rendering;
mod text;
mod today;

use rutter_context::Operation;

/// The operations of this crate, which are not on the command line.
pub static OPERATIONS: &[Operation] = &[
    Operation::of::<today::Today>(),
    Operation::of::<health::Health>(),
    Operation::of::<note::Open>(),
    Operation::of::<text::Text>(),
    Operation::of::<digest::Digest>(),
    Operation::of::<proposal::Preview>(),
    Operation::of::<proposal::Edit>(),
];
