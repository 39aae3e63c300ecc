//! Sessions: observed by hooks, spooled on the device, and recorded in the vault.

mod marks;
mod policy;
mod record;
mod spool;
mod timeline;

pub(crate) use marks::{Marker, close_abandoned, observe};
pub(crate) use policy::Policy;
pub(crate) use record::{Record, folder_of, log_mark, number_of, recent, record_files};
pub(crate) use spool::{discard_waiting, drain, waiting};
pub(crate) use timeline::Sessions;

/// Below the ops folder: has git keep both sides' lines when two clones add to one log.
pub(crate) const LOG_ATTRIBUTES: (&str, &str) = ("log/.gitattributes", "*.md merge=union\n");
