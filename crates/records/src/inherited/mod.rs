//! What an Ars Contexta vault brings along, read where it lies: its task list, its reminders, its
//! queue and its hooks. None of its scripts is ever run.

pub mod hooks;
mod work;

pub(crate) use work::{Item, items};
pub use work::{close, has_closed, is_list, queue_fault};
