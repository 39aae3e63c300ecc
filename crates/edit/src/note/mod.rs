//! The `note` commands: direct edits that keep every other byte of a file.

mod edit;
mod mv;
mod new;

pub(crate) use edit::{Confirm, Set, Supersede};
pub(crate) use mv::Move;
pub(crate) use new::New;
