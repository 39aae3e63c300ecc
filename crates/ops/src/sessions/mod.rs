//! The shape of each session's work: observed by hooks, spooled on the device, recorded in the vault.

mod marks;
mod record;
mod spool;

pub(crate) use marks::{observe_end, observe_start};
pub(crate) use record::{Record, recent};
pub(crate) use spool::{Drained, drain, is_waiting, spool};

/// Below the ops folder: has git keep both sides' lines when two clones add to one log.
pub(crate) const LOG_ATTRIBUTES: (&str, &str) = ("log/.gitattributes", "*.md merge=union\n");
