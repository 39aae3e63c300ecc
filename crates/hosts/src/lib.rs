//! The formats of each agent host: its hook events, settings and transcripts. This crate never writes
//! a file or knows about vaults; callers decide what to do with what it reads.

mod adapter;
mod agents;
mod content;
mod event;
mod folders;
pub mod headless;
mod host;
mod moment;
mod plugin;
mod records;
mod results;
mod settings;
mod sqlite;
mod tools;
pub mod transcript;
mod words;

pub use adapter::Forks;
pub use agents::Host;
pub use event::Event;
pub use folders::Folders;
pub use moment::{Moment, Source};
pub use settings::{Found, Program, SettingsError, SettingsFile};
