//! `task`: a file for each, so that two machines never disagree about a list.

mod close;
mod list;
mod naming;

use rutter_context::{Cx, Error, Op, Publish, one_or_many, period, project};
use rutter_core::text::one_line;
use rutter_gate::{Gate, Intent, Outcome, Placement, ProposalKind, notes};
use rutter_records::{Fields, RecordFile, fields};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Deserialize;

use naming::AllTasks;

pub(crate) use close::{Abandon, Done};
pub(crate) use list::List;

/// Add a task, or with --due a reminder
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Add {
    /// What is to be done
    #[arg(required = true)]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "String")]
    title: Vec<String>,
    /// The brief reminds of it from the day before: 2027-03-14, tomorrow, 10d or 3w
    #[arg(long, value_name = "DAY")]
    due: Option<String>,
    /// 0 is the most urgent, and 2 ordinary
    #[arg(long, value_name = "N")]
    priority: Option<u32>,
    /// A tag; repeatable
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    placement: Placement,
}

impl Op for Add {
    const NAME: &'static str = "task add";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let title = Some(one_line(&self.title.join(" ")))
            .filter(|title| !title.is_empty())
            .ok_or_else(|| Error::usage("a task needs a title"))?;
        let vault = cx.writable_vault()?;
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let home = self.placement.settle(cx, &vault)?;
        let folder = project::folder(&vault, Role::Tasks, home.private);
        let file = notes::free_path(&view, &folder, &title, "");
        let mut fields = Fields::default();
        fields.set("type", Some("task"));
        fields.set("title", Some(title.clone()));
        fields.set("status", Some("open"));
        fields.set("priority", self.priority);
        let due = self.due.map(|due| period::due(&due, cx)).transpose()?;
        fields.set("due", due.map(|day| day.to_string()));
        fields.set("project", home.project.clone());
        fields.set_list("tags", self.tags);
        fields.set("created", Some(cx.today().to_string()));
        view.put(&file, fields.apply(&file, "")?)?;
        gate.edit(view, Intent { project: home.project, ..Intent::new(ProposalKind::Task, title) })
    }
}

/// Put these tasks first, in this order
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Reorder {
    /// Each a task's id, or some words of its title
    #[arg(required = true, value_name = "TASK")]
    tasks: Vec<String>,
}

impl Op for Reorder {
    const NAME: &'static str = "task reorder";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let vault = cx.writable_vault()?;
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let all = AllTasks::of(cx, &vault)?;
        let file_of = |given: &String| match all.find(given)? {
            RecordFile { inherited: Some(item), .. } => {
                Err(Error::usage(format!("`{given}` is a line of {}", item.file))
                    .hint("move it there"))
            }
            task => Ok(&task.path),
        };
        let mut files = self.tasks.iter().map(file_of).collect::<Result<Vec<_>, _>>()?;
        let placed = all.tasks.iter().filter(|(task, record)| {
            task.is_open && record.field("position").is_some() && !files.contains(&&task.place)
        });
        files.extend(placed.map(|(task, _)| &task.place).collect::<Vec<_>>());
        for (file, position) in files.iter().zip(1..) {
            let mut fields = Fields::default();
            fields.set("position", Some::<u32>(position));
            view.put(file, fields.apply(file, &fields::text_of(&view, file)?)?)?;
        }
        gate.edit(view, Intent::new(ProposalKind::Task, "Reorder tasks"))
    }
}
