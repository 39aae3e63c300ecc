//! The typed records in a vault: tasks, directives, charters, the design, sources and work orders.
//! It reads them and words them. It never checks, proposes or writes a change.

mod charter;
pub mod directives;
pub mod extract;
pub mod fields;
pub mod inherited;
pub mod last_sync;
pub mod manifest;
pub mod order;
pub mod registry;
pub mod review;
pub mod stored;
mod survey;
pub mod tasks;

pub use charter::{Autonomy, Charter};
pub use directives::Directive;
pub use extract::Format;
pub use fields::Fields;
pub use last_sync::Last;
pub use manifest::{Entry, Manifest, Originals};
pub use order::{BATCHES, ID_LENGTH, Order, OrderKind, own_prompt};
pub use registry::{Availability, Question, Registry, Settled, Source, SourceResult};
pub use review::{
    CRITERIA, Record, Remark, ReviewState, criteria_hash, hash_of, record_file, withdraw_reviews,
};
pub use stored::Damaged;
pub use survey::{RecordFile, RecordKind, Survey, body_lines};
pub use tasks::Task;
