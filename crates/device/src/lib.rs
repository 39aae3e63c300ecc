//! What enters and leaves this device: sync, backups, imports, forgetting, and the hosts' settings.
//! It never ranks anything, and never calls a language model.

pub mod archive;
mod backup;
mod collection;
pub mod connect;
mod forget;
mod import;
mod keys;
mod logs;
mod naming;
pub mod privacy;
mod receipts;
mod remains;
pub mod repository;
pub mod sync;
mod trust;
mod withdrawal;
pub mod withhold;

use rutter_context::Operation;

pub use import::transcripts;
pub use sync::DEADLINE;

/// The commands of this crate.
pub static OPERATIONS: &[Operation] = &[
    Operation::of::<connect::Connect>(),
    Operation::of::<connect::Disconnect>(),
    Operation::of::<import::Import>(),
    Operation::of::<trust::Trust>(),
    Operation::of::<sync::Sync>(),
    Operation::of::<archive::Link>(),
    Operation::of::<archive::Sync>(),
    Operation::of::<archive::Unlink>(),
    Operation::of::<privacy::Privacy>(),
    Operation::of::<privacy::Add>(),
    Operation::of::<backup::Save>(),
    Operation::of::<backup::Restore>(),
    Operation::of::<forget::Forget>(),
    Operation::of::<collection::Add>(),
    Operation::of::<collection::Remove>(),
];
