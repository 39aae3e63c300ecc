//! `learn tasks`: completed tasks as sources. History is long, so a bulk run only lists them.

use jiff::civil::Date;
use rutter_context::{Cause, Cx, Error, FAINT, Op, PLACE, ParsedNote, Publish, Screen, period};
use rutter_core::text::{fold, printable, slice};
use rutter_core::{date, hash, path};
use rutter_gate::Placement;
use rutter_records::Format;
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::intake::Intake;
use super::{Learnt, with_intake};

const DEFAULT_LIMIT: usize = 20;
const DONE: [&str; 4] = ["done", "completed", "complete", "closed"];
/// Headings and labels under which a task records what outlasts it.
const SIGNALS: [&str; 6] =
    ["decision", "lesson", "root cause", "findings", "rationale", "trade-off"];

/// List completed tasks that may hold lasting knowledge, oldest first; or open the work for some
///
/// Without an ID, nothing is written. A task that is as it was when it was learnt is skipped.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tasks {
    /// Open a work order for these: a task's id, name or path
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Only those with this tag; repeatable: any of them
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Only those completed on or after: 2026-03-14, 2026-03, 10d or 3w
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only those completed on or before
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Only those that come after this task, to carry on where a list ended
    #[arg(long, value_name = "ID")]
    after: Option<String>,
    /// How many to list [default: 20]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Only say what naming these tasks would do
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Candidate {
    pub id: String,
    path: String,
    title: String,
    #[schemars(with = "Option<String>")]
    completed: Option<Date>,
    tags: Vec<String>,
    /// What it has a heading or a label for, such as `decision`.
    signals: Vec<&'static str>,
    #[serde(skip)]
    is_learnt: bool,
}

impl Op for Tasks {
    const NAME: &'static str = "learn tasks";
    type Access = Publish;
    type Reply = Learnt;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Learnt, Error> {
        let bound = |given: &Option<String>| {
            given.as_deref().map(|given| period::parse(given, cx)).transpose()
        };
        let since = bound(&self.since)?.map(|period| period.0);
        let until = bound(&self.until)?.map(|period| period.1);
        with_intake(cx, &Placement::default(), self.dry_run, |intake, reply| {
            let mut tasks = completed(intake);
            let position = |given: &str| {
                let is_it = |task: &Candidate| {
                    [task.id.as_str(), &task.path, path::stem(&task.path)]
                        .iter()
                        .any(|name| fold(name) == fold(given))
                };
                tasks.iter().position(is_it).ok_or_else(|| {
                    Cause::NotFound
                        .error(format!("there is no completed task `{given}`"))
                        .hint("`rutter learn tasks` lists them")
                })
            };
            if !self.ids.is_empty() {
                let file =
                    |id: &String| Ok(intake.view.vault.locate(&tasks[position(id)?].path)?);
                let files = self.ids.iter().map(file).collect::<Result<Vec<_>, Error>>()?;
                return reply.take_all(intake, &files, Some(Format::Task));
            }
            let first = self.after.as_deref().map(position).transpose()?.map_or(0, |at| at + 1);
            tasks.drain(..first);
            tasks.retain(|task| {
                (self.tags.is_empty()
                    || self
                        .tags
                        .iter()
                        .any(|tag| task.tags.contains(&fold(tag.trim_start_matches('#')))))
                    && since.is_none_or(|since| task.completed.is_some_and(|day| day >= since))
                    && until.is_none_or(|until| task.completed.is_some_and(|day| day <= until))
            });
            reply.unchanged = tasks.iter().filter(|task| task.is_learnt).count();
            tasks.retain(|task| !task.is_learnt);
            reply.more = tasks.len().saturating_sub(self.limit.unwrap_or(DEFAULT_LIMIT));
            tasks.truncate(tasks.len() - reply.more);
            reply.candidates = tasks;
            Ok(())
        })
    }
}

/// Oldest first, and those without a date last.
fn completed(intake: &Intake<'_>) -> Vec<Candidate> {
    let view = &intake.view;
    view.preload();
    let candidate = |(file, parsed): (&str, &ParsedNote)| {
        let (note, field) = (&parsed.note, |name| parsed.note.frontmatter.text(name));
        let is_task =
            field("type").map_or(view.vault.is_in(Role::Tasks, file), |kind| fold(&kind) == "task");
        let status = field("status").map(|status| fold(&status));
        let is_done = status
            .map_or(field("completed").is_some_and(|when| fold(&when) != "false"), |status| {
                DONE.contains(&status.as_str())
            });
        (is_task && is_done && !path::is_template(file)).then_some(())?;
        let id = field("id").unwrap_or_else(|| path::stem(file).into());
        // Agentplane's ids start with the time at which the task was made.
        let in_id = || Date::strptime("%Y%m%d", slice(&id, 0..8)).ok();
        let finished = || {
            ["completed", "finished", "closed"]
                .into_iter()
                .find_map(|name| date::parse(&field(name)?))
        };
        let source = intake.registry.cited_as(file);
        Some(Candidate {
            completed: finished().or_else(in_id).or_else(|| note.date(file)),
            id,
            path: file.into(),
            title: note.title(file),
            tags: note.tags.clone(),
            signals: signals(parsed),
            is_learnt: source.is_some_and(|source| source.pin == hash::pin(&parsed.text)),
        })
    };
    let mut tasks: Vec<Candidate> = view.notes().filter_map(candidate).collect();
    tasks.sort_by_cached_key(|task| (task.completed.is_none(), task.completed, task.id.clone()));
    tasks
}

fn signals(parsed: &ParsedNote) -> Vec<&'static str> {
    let filled =
        parsed.note.headings.iter().filter(|heading| heading.section.end > heading.section.start);
    let labels = parsed
        .body()
        .lines()
        .filter_map(|line| Some(line.trim_start_matches(['-', '*', ' ']).split_once(':')?.0));
    let names: Vec<String> =
        filled.map(|heading| heading.text.as_str()).chain(labels).map(fold).collect();
    SIGNALS.into_iter().filter(|signal| names.iter().any(|name| name.starts_with(signal))).collect()
}

impl Candidate {
    pub(super) fn row(&self, screen: &Screen) -> [String; 3] {
        let day = self.completed.map_or("undated".into(), |day| day.to_string());
        let mut title = printable(&self.title).into_owned();
        if !self.signals.is_empty() {
            title += &screen.paint(FAINT, &format!("  ({})", self.signals.join(", ")));
        }
        [day, screen.paint(PLACE, &self.id), title]
    }
}
