//! Everything that rutter does, as operations: a request goes in, a reply comes out, nothing prints.

mod archive;
mod background;
mod backup;
mod brief;
mod capture;
mod charter;
mod check;
mod code;
mod collection;
mod connect;
mod context;
mod directives;
mod doctor;
mod edited;
mod environment;
mod error;
mod eval;
mod evidence;
mod forget;
mod gate;
mod generated;
mod graph;
mod guide;
mod history;
pub mod hook;
mod hook_log;
mod import;
mod index;
mod inherited;
mod init;
mod learn;
mod library;
mod mine;
mod note;
mod opened;
mod operation;
mod page;
mod period;
mod privacy;
mod project;
mod recall;
mod resume;
mod screen;
mod search;
mod sessions;
mod shape;
mod show;
mod standpoint;
mod state;
mod status;
mod sync;
mod tasks;
mod trust;
mod upkeep;
mod view;
mod work;

pub use environment::{Environment, Progress, Unit};
pub use error::{Error, Exit};
pub use operation::{Answer, Operation};
pub use rutter_core::text::printable;
pub use screen::Screen;

/// Every operation but those that only the web page uses. Each surface is derived from this list.
pub const OPERATIONS: &[Operation] = &[
    Operation::of::<search::Search>(),
    Operation::of::<show::Show>(),
    Operation::of::<brief::Brief>(),
    Operation::of::<recall::Recall>(),
    Operation::of::<sessions::Sessions>(),
    Operation::of::<gate::Remember>(),
    Operation::of::<gate::Inbox>(),
    Operation::of::<gate::Accept>(),
    Operation::of::<gate::Reject>(),
    Operation::of::<gate::Undo>(),
    Operation::of::<upkeep::Next>(),
    Operation::of::<tasks::Add>(),
    Operation::of::<tasks::List>(),
    Operation::of::<tasks::Reorder>(),
    Operation::of::<tasks::Done>(),
    Operation::of::<tasks::Abandon>(),
    Operation::of::<note::New>(),
    Operation::of::<note::Set>(),
    Operation::of::<note::Move>(),
    Operation::of::<note::Supersede>(),
    Operation::of::<note::Confirm>(),
    Operation::of::<evidence::Cite>(),
    Operation::of::<check::Check>(),
    Operation::of::<code::Explore>(),
    Operation::of::<code::Why>(),
    Operation::of::<code::Callers>(),
    Operation::of::<code::Callees>(),
    Operation::of::<code::CallPath>(),
    Operation::of::<code::Impact>(),
    Operation::of::<code::Affected>(),
    Operation::of::<code::Symbols>(),
    Operation::of::<code::Outline>(),
    Operation::of::<code::Index>(),
    Operation::of::<graph::Backlinks>(),
    Operation::of::<graph::Neighbours>(),
    Operation::of::<graph::Route>(),
    Operation::of::<graph::Suggest>(),
    Operation::of::<graph::Mentions>(),
    Operation::of::<graph::Communities>(),
    Operation::of::<graph::Hubs>(),
    Operation::of::<graph::Bridges>(),
    Operation::of::<graph::Orphans>(),
    Operation::of::<graph::Triangles>(),
    Operation::of::<graph::Report>(),
    Operation::of::<graph::Export>(),
    Operation::of::<work::Extract>(),
    Operation::of::<learn::Files>(),
    Operation::of::<learn::Notes>(),
    Operation::of::<learn::Changes>(),
    Operation::of::<learn::Tasks>(),
    Operation::of::<work::Work>(),
    Operation::of::<work::Show>(),
    Operation::of::<work::Submit>(),
    Operation::of::<work::Review>(),
    Operation::of::<work::Run>(),
    Operation::of::<work::Take>(),
    Operation::of::<work::Retry>(),
    Operation::of::<work::Abandon>(),
    Operation::of::<learn::Sources>(),
    Operation::of::<learn::Add>(),
    Operation::of::<learn::Test>(),
    Operation::of::<learn::Retire>(),
    Operation::of::<mine::Mine>(),
    Operation::of::<upkeep::Consolidate>(),
    Operation::of::<upkeep::Rethink>(),
    Operation::of::<upkeep::Stats>(),
    Operation::of::<eval::Memory>(),
    Operation::of::<eval::Recall>(),
    Operation::of::<shape::Why>(),
    Operation::of::<search::Ask>(),
    Operation::of::<shape::Evolve>(),
    Operation::of::<shape::Set>(),
    Operation::of::<shape::Reseed>(),
    Operation::of::<shape::AddDomain>(),
    Operation::of::<shape::Upgrade>(),
    Operation::of::<guide::Help>(),
    Operation::of::<init::Init>(),
    Operation::of::<connect::Connect>(),
    Operation::of::<connect::Disconnect>(),
    Operation::of::<import::Import>(),
    Operation::of::<trust::Trust>(),
    Operation::of::<sync::Sync>(),
    Operation::of::<privacy::Privacy>(),
    Operation::of::<privacy::Add>(),
    Operation::of::<backup::Save>(),
    Operation::of::<backup::Restore>(),
    Operation::of::<forget::Forget>(),
    Operation::of::<doctor::Doctor>(),
    Operation::of::<collection::Add>(),
    Operation::of::<collection::Remove>(),
    Operation::of::<status::Status>(),
    Operation::of::<index::Index>(),
    Operation::of::<capture::Capture>(),
];

impl Operation {
    pub fn named(name: &str) -> Option<&'static Self> {
        OPERATIONS.iter().chain(page::OPERATIONS).find(|known| known.name == name)
    }
}

/// The first words of operations with two-word names, and what each is for.
pub const GROUPS: &[(&str, &str)] = &[
    ("backup", "Save and restore what git does not hold: private/ and the archive"),
    ("code", "Ask what code calls, what a change breaks, and why the code is as it is"),
    ("eval", "Measure how well search finds, and whether memory helps"),
    ("graph", "See how notes connect: backlinks, paths, communities, missing links"),
    ("learn", "Turn documents and completed tasks into cited pages"),
    ("note", "Make, change, move and supersede notes"),
    ("task", "Add, list, order and finish tasks and reminders"),
    ("collection", "Search other folders together with the vault"),
];
