//! Open tasks, in the order in which the brief and `task list` give them. A reminder is a task with a date.

use std::collections::HashMap;

use jiff::civil::Date;
use rutter_context::{Context, Error};
use rutter_core::text::{fold, truncate};
use rutter_core::{date, path};
use rutter_vault::Vault;

use crate::survey::{RecordFile, RecordKind, Survey};

const TITLE_CHARS: usize = 160;
const CLOSED: [&str; 10] = [
    "done",
    "dropped",
    "completed",
    "complete",
    "closed",
    "cancelled",
    "canceled",
    "superseded",
    "archived",
    "wontfix",
];
/// Where a task without a priority stands among those numbered from 0, the most urgent.
const ORDINARY: u32 = 2;

/// A task or a reminder.
pub struct Task {
    /// Its file's name, or its path if another task has that name.
    pub id: String,
    pub is_open: bool,
    pub place: String,
    pub title: String,
    pub priority: Option<String>,
    /// From `task reorder`.
    position: Option<u32>,
    due: Option<Date>,
}

impl Task {
    pub fn open(record: &RecordFile, place: String) -> Option<Self> {
        Some(Self::of(record, place)).filter(|task| task.is_open)
    }

    fn of(record: &RecordFile, place: String) -> Self {
        let field = |name| record.field(name).map(|value| fold(&value));
        let is_completed = field("completed").is_some_and(|when| when != "false" && when != "no");
        let is_closed = field("status").map_or(is_completed, |status| CLOSED.contains(&&*status));
        Self {
            is_open: !is_closed && !record.note.is_superseded(),
            id: record.inherited.as_ref().map_or(path::stem(&place), |item| &item.id).into(),
            place,
            title: truncate(&record.gist(), TITLE_CHARS).into_owned(),
            priority: record.field("priority"),
            position: record.field("position").and_then(|number| number.parse().ok()),
            due: record.field("due").and_then(|due| date::parse(&due)),
        }
    }

    pub fn is_due(&self, today: Date, notice_days: i32) -> bool {
        self.due.is_some_and(|due| (due - today).get_days() <= notice_days)
    }

    /// Smallest first: by position, then by priority, with a stated one before the default, then by date.
    pub fn order(&self) -> impl Ord + use<> {
        let rank = |priority: &String| match fold(priority).as_str() {
            "urgent" | "critical" | "highest" | "top" => 0,
            "high" => 1,
            "low" => 3,
            "lowest" | "someday" => 4,
            other => other.trim_start_matches('p').parse().unwrap_or(ORDINARY),
        };
        (
            self.position.unwrap_or(u32::MAX),
            self.priority.as_ref().map_or(ORDINARY, rank),
            self.priority.is_none(),
            self.due.unwrap_or(Date::MAX),
        )
    }

    pub fn due(&self) -> Option<Date> {
        self.due
    }

    pub fn line(&self, today: Date) -> String {
        let due = self.due.map(|due| match (due - today).get_days() {
            0 => "due today".to_owned(),
            days if days < 0 => format!("overdue since {due}"),
            _ => format!("due {due}"),
        });
        let priority = self.priority.as_ref().map(|priority| format!("priority {priority}"));
        let facts: Vec<String> =
            [priority, due, Some(self.place.clone())].into_iter().flatten().collect();
        format!("- {} ({})", self.title, facts.join(", "))
    }
}

/// The open tasks that the caller may see, in order. Inside a project and unless `everywhere`,
/// only its own and the global ones.
pub fn open_tasks(
    cx: &Context<'_>,
    vault: &Vault,
    everywhere: bool,
) -> Result<Vec<(Task, RecordFile)>, Error> {
    let reader = cx.reader(vault);
    let checkout = cx.checkout_around(&cx.environment.folder);
    let is_in_project = !everywhere && checkout.is_some_and(|root| !vault.root().starts_with(root));
    let mut tasks = all(cx, vault)?;
    tasks.retain(|(task, record)| {
        let is_own = || reader.scope().concerns(vault, &record.path, &record.note.folded_fields());
        task.is_open && (!is_in_project || is_own())
    });
    Ok(tasks)
}

/// Every task that the caller may see, open or not, in order.
pub fn all(cx: &Context<'_>, vault: &Vault) -> Result<Vec<(Task, RecordFile)>, Error> {
    let records = Survey::of(cx, vault)?.records.into_iter();
    let mut tasks: Vec<_> = records
        .filter(|record| record.kind == RecordKind::Task)
        .map(|record| (Task::of(&record, record.path.clone()), record))
        .collect();
    let mut namesakes: HashMap<String, usize> = HashMap::new();
    tasks.iter().for_each(|(task, _)| *namesakes.entry(task.id.clone()).or_default() += 1);
    for (task, _) in tasks.iter_mut().filter(|(task, _)| namesakes[&task.id] > 1) {
        task.id.clone_from(&task.place);
    }
    tasks.sort_by_cached_key(|(task, _)| task.order());
    Ok(tasks)
}
