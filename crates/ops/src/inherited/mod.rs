//! What an Ars Contexta vault brings along, read where it lies: its task list, its reminders, its
//! queue and its hooks. None of its scripts is ever run.

pub(crate) mod hooks;
mod work;

pub(crate) use work::{Item, close, is_list, items, queue_fault};
