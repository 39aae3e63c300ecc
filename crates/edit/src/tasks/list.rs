//! `task list`: the open tasks, in the order of the brief.

use jiff::civil::Date;
use rutter_context::{CAUTION, Cx, Error, FAINT, Op, PLACE, Read, Reply, Screen};
use rutter_core::text::printable;
use rutter_records::{RecordFile, Task, tasks};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// List the open tasks, in the order of the brief
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct List {
    /// Those of every project, even inside one
    #[arg(long)]
    all: bool,
    /// Only reminders that are due
    #[arg(long)]
    due: bool,
}

/// The open tasks, in order.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Listed {
    tasks: Vec<Entry>,
}

#[derive(Serialize, JsonSchema)]
struct Entry {
    id: String,
    path: String,
    title: String,
    priority: Option<String>,
    #[schemars(with = "Option<String>")]
    due: Option<Date>,
    is_due: bool,
    project: Option<String>,
    tags: Vec<String>,
    /// For `--seen`.
    hash: String,
}

impl Op for List {
    const NAME: &'static str = "task list";
    type Access = Read;
    type Reply = Listed;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Listed, Error> {
        let vault = cx.writable_vault()?;
        let entry = |(task, record): (Task, RecordFile)| Entry {
            id: task.id.clone(),
            hash: record.hash(),
            due: task.due(),
            is_due: task.is_due(cx.today(), vault.thresholds().reminder_days),
            project: record.field("project"),
            tags: record.note.tags,
            path: task.place,
            title: task.title,
            priority: task.priority,
        };
        let tasks = tasks::open_tasks(cx, &vault, self.all)?.into_iter().map(entry);
        Ok(Listed { tasks: tasks.filter(|task| task.is_due || !self.due).collect() })
    }
}

impl Reply for Listed {
    fn render(&self, screen: &Screen) -> String {
        let line = |(task, number): (&Entry, usize)| {
            let due = task.due.map(|day| {
                screen.paint(if task.is_due { CAUTION } else { FAINT }, &format!("  due {day}"))
            });
            let priority = task.priority.iter().map(|priority| format!("priority {priority}"));
            let facts = priority.chain(task.project.clone());
            let about = facts.map(|fact| screen.paint(FAINT, &format!("  {fact}")));
            format!(
                "{number:>2}. {}{}  {}\n",
                printable(&task.title),
                due.into_iter().chain(about).collect::<String>(),
                screen.paint(PLACE, &format!("[{}]", task.id))
            )
        };
        if self.tasks.is_empty() {
            "No open task.\n".into()
        } else {
            self.tasks.iter().zip(1..).map(line).collect()
        }
    }
}
