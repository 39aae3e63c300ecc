//! What every operation is given: who calls it, what that caller may read, and a view of the vault.
//! It never knows transcripts, indexes or proposals.

pub mod background;
pub mod checkouts;
mod context;
mod environment;
mod error;
pub mod hook_log;
mod identity;
pub mod ids;
mod kept_names;
pub mod kinds;
pub mod names;
pub mod operation;
pub mod period;
mod policy;
pub mod project;
mod reader;
mod scope;
mod screen;
pub mod state;
pub mod view;

pub use background::{QUEUE_TIME, Queue};
pub use checkouts::{Depth, Found};
pub use context::{Context, Cx, Publish, Read, in_main_checkout};
pub use environment::{Environment, Progress, TIMEOUT, Unit};
pub use error::{Cause, Error, Exit, require_unchanged};
pub use identity::Identity;
pub use kinds::{GLOSSARY, INDEX, MAP_TYPES, is_map, is_withheld};
pub use operation::{Answer, Op, Operation, Reply, Skipped, beyond_limit, one_or_many};
pub use policy::Policy;
pub use project::{Page, Project, Projects};
pub use reader::{Audience, Reader};
pub use scope::AccessScope;
pub use screen::{BAD, CAUTION, FAINT, GOOD, MATCH, PLACE, STRONG, Screen};
pub use view::{Content, Entity, Graph, Links, ParsedNote, Pending, View};
