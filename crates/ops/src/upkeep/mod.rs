//! Keeping a vault in order: `consolidate`, `rethink`, `next` and `stats`. All that they would
//! change is a proposal, and nothing is deleted.

mod account;
mod consolidate;
mod history;
mod injected;
pub(crate) mod judgment;
pub(crate) mod next;
pub(crate) mod pages;
mod recount;
mod rethink;
mod session;
mod stats;
mod tidy;
pub(crate) mod triage;

pub(crate) use consolidate::Consolidate;
pub(crate) use next::Next;
pub(crate) use rethink::Rethink;
pub(crate) use stats::Stats;
