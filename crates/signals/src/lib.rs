//! Decides what needs attention, for the brief, `next`, `help` and `doctor`. Each of those gathers
//! the `Facts` that it can afford, and one table judges them. This crate never does I/O.

mod table;

use jiff::civil::Date;
use rutter_core::finding::Finding;
use rutter_vault::settings::Thresholds;

/// A place where signals are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Surface {
    Brief,
    Next,
    Help,
    Doctor,
}

/// What is known of a vault and a device. A fact that is left at its default raises no signal.
#[derive(Default)]
pub struct Facts {
    pub limits: Thresholds,
    /// What `check` finds.
    pub findings: Vec<Finding>,
    /// Whether a link to a note that is still to be written is normal here, as it is in Obsidian.
    pub allows_dangling_links: bool,
    /// References to the copies that a sync conflict has left.
    pub conflicts: Vec<String>,
    /// References to the directives and tasks whose frontmatter cannot be read.
    pub invalid_records: Vec<String>,
    /// Each of rutter's own records that cannot be read, and why.
    pub damaged: Vec<(String, String)>,
    /// Each file whose rules no longer fit the vault, and why.
    pub drift: Vec<(String, String)>,
    /// The open tasks, most important first.
    pub tasks: Vec<OpenTask>,
    pub inbox_items: usize,
    /// How long the oldest item has waited.
    pub inbox_days: i32,
    /// The vault's folder, where the reader may not know which inbox is meant.
    pub inbox_of: Option<String>,
    pub open_orders: usize,
    pub failed_orders: usize,
    pub observations: usize,
    pub backlogs: Vec<Backlog>,
    /// Each folder that still holds files of a role that has moved, and that role.
    pub stray_folders: Vec<(String, String)>,
    pub can_upgrade: bool,
    /// The file of goals, and the first goal in it.
    pub goal: Option<(String, String)>,
    pub lacks_host: bool,
    /// A host is connected, and no session is archived yet.
    pub lacks_sessions: bool,
    pub has_unreadable_privacy_pattern: bool,
    pub has_sync_failed: bool,
    /// How many sessions wait for their record in the vault.
    pub waiting_records: usize,
    /// How many hooks have failed in the last "day" or "week".
    pub hook_failures: (usize, &'static str),
    pub has_untrusted_vault: bool,
    /// Why the repository's own vault cannot be read.
    pub project_vault_fault: Option<String>,
    /// A project page that has this repository's history under another remote.
    pub related_page: Option<String>,
}

/// A task that is still to be done.
#[derive(Default)]
pub struct OpenTask {
    pub id: String,
    /// Its file, or its line in one.
    pub place: String,
    pub title: String,
    /// The task's day, if that is near enough for a reminder.
    pub due: Option<Date>,
    /// For an item of another tool's queue: the queue's file, and the command that works on it.
    pub queue: Option<(String, String)>,
}

/// The sessions of one project that its page has not taken in.
#[derive(Default)]
pub struct Backlog {
    pub project: String,
    pub sessions: usize,
    pub has_page: bool,
}

/// One thing that needs attention.
pub struct Signal {
    /// Its message says what is the matter, and its remedy what to do.
    pub finding: Finding,
    /// The command with which a person starts on it.
    pub command: String,
    /// What an agent is told after the message. It never asks for what only a person may decide.
    pub hint: Option<&'static str>,
    /// Signals with a lower rank are more useful.
    pub rank: usize,
}

impl Facts {
    /// The signals that `surface` shows, most urgent first.
    pub fn signals(&self, surface: Surface) -> Vec<Signal> {
        let rows = table::TABLE.iter().zip(0..).filter(|(row, _)| row.shown.contains(&surface));
        rows.flat_map(|(row, rank)| row.signals(self, rank)).collect()
    }
}
