//! The `note` commands: direct edits that keep every other byte of a file.

mod confirm;
mod edit;
mod mv;
mod new;
mod promote;

pub(crate) use confirm::Confirm;
pub(crate) use edit::{Set, Supersede};
pub(crate) use mv::Move;
pub(crate) use new::New;
pub(crate) use promote::Promote;
