//! `next`: the one most useful thing to do. What would mislead a session comes first, then the
//! user's own commitments, then what piles up.

use rutter_context::{
    Context, Cx, Error, FAINT, Op, PLACE, Projects, Read, Reply, STRONG, Screen, View,
};
use rutter_core::date;
use rutter_core::finding::{Code, Finding, Severity};
use rutter_core::text::{count, one_line, printable, truncate, without_comments};
use rutter_design::reshape;
use rutter_gate::{Proposal, check};
use rutter_records::{Manifest, RecordFile, Task, tasks};
use rutter_upkeep::rethink::triage;
use rutter_upkeep::{Drift, History, Home, rethink};
use rutter_vault::Vault;
use rutter_vault::settings::{Role, Thresholds};
use rutter_work::{OrderState, queue};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const GOAL_CHARS: usize = 160;
const LEAKS: [Code; 2] = [Code::SECRET, Code::PRIVATE_LEAK];
const STALE: [Code; 2] = [Code::CITATION_CHANGED, Code::CITATION_MISSING];

/// Say the one most useful thing to do now, and why
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Next {
    /// List all that calls for attention, most useful first
    #[arg(long)]
    all: bool,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Advice {
    /// Empty if nothing calls for attention.
    actions: Vec<Action>,
}

#[derive(Serialize, JsonSchema)]
struct Action {
    code: &'static str,
    action: String,
    reason: String,
    command: String,
}

impl Op for Next {
    const NAME: &'static str = "next";
    type Access = Read;
    type Reply = Advice;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Advice, Error> {
        let view = View::open(cx, &cx.writable_vault()?)?;
        let mut agenda = Agenda::of(cx, &view)?;
        agenda.add_urgent()?;
        agenda.add_backlogs()?;
        agenda.add_work_in_hand();
        agenda.add_tidying();
        agenda.actions.truncate(if self.all { usize::MAX } else { 1 });
        Ok(Advice { actions: agenda.actions })
    }
}

/// What is known of the vault, and the actions so far, most useful first.
struct Agenda<'a> {
    cx: &'a Context<'a>,
    view: &'a View,
    limits: Thresholds,
    findings: Vec<Finding>,
    tasks: Vec<(Task, RecordFile)>,
    inbox_items: usize,
    /// How long the oldest has waited.
    inbox_days: i32,
    open_orders: usize,
    failed_orders: usize,
    observations: usize,
    actions: Vec<Action>,
}

fn action(
    code: &'static str,
    action: impl Into<String>,
    reason: impl Into<String>,
    command: &str,
) -> Action {
    Action {
        code,
        action: action.into(),
        reason: reason.into(),
        command: format!("rutter {command}"),
    }
}

impl<'a> Agenda<'a> {
    fn of(cx: &'a Context<'a>, view: &'a View) -> Result<Self, Error> {
        let inbox = Proposal::all(view);
        let days = inbox
            .iter()
            .filter_map(|(_, parsed)| date::parse(parsed.as_ref().ok()?.created.get(..10)?));
        let states = queue::states(cx, view)?;
        let orders = |wanted| states.iter().filter(|state| **state == wanted).count();
        Ok(Self {
            cx,
            view,
            limits: view.vault.thresholds(),
            findings: check::faults(cx, view)?,
            tasks: tasks::open_tasks(cx, &view.vault, false)?,
            inbox_items: inbox.len(),
            inbox_days: days.min().map_or(0, |day| (cx.today() - day).get_days()),
            open_orders: orders(OrderState::Open),
            failed_orders: orders(OrderState::Failed),
            observations: triage::pending(view).len(),
            actions: Vec::new(),
        })
    }

    /// The first file that has a finding with one of `codes`, and how many such findings there are.
    fn first_with(&self, codes: &[Code]) -> Option<(String, usize)> {
        let mut found = self.findings.iter().filter(|one| codes.iter().any(|code| one.is(*code)));
        Some((found.next()?.path.clone(), 1 + found.count()))
    }

    fn is_due(&self, task: &Task) -> bool {
        task.is_due(self.cx.today(), self.limits.reminder_days)
    }

    fn is_inbox_pressing(&self) -> bool {
        self.inbox_items >= self.limits.inbox_items || self.inbox_days >= self.limits.inbox_days
    }

    fn inbox(&self) -> Option<Action> {
        let mut reason =
            format!("{} cannot reach a session until you decide", count(self.inbox_items, "item"));
        if self.inbox_days > 0 {
            reason +=
                &format!("; the oldest has waited {}", count(self.inbox_days as usize, "day"));
        }
        (self.inbox_items > 0)
            .then(|| action("inbox", "Go through the inbox", reason, "inbox --review"))
    }

    /// What could leak, is due, or would mislead a session.
    fn add_urgent(&mut self) -> Result<(), Error> {
        if let Some((file, lines)) = self.first_with(&LEAKS) {
            let reason =
                format!("{} of a secret or of private work could sync", count(lines, "line"));
            self.actions.push(action("leak", format!("Mend {file}"), reason, "check"));
        }
        for (task, _) in &self.tasks {
            if let Some(day) = task.due().filter(|_| self.is_due(task)) {
                let command = format!("task done {}", task.id);
                self.actions.push(action(
                    "reminder",
                    &task.title,
                    format!("its day is {day}"),
                    &command,
                ));
            }
        }
        if let Some((file, citations)) = self.first_with(&STALE) {
            let reason =
                format!("the evidence behind {} has changed or gone", count(citations, "citation"));
            self.actions.push(action("stale", format!("Look at {file}"), reason, "check"));
        }
        for Drift { path, message } in rethink::drift(self.cx, self.view)? {
            self.actions.push(action("drift", format!("Rethink {path}"), message, "rethink"));
        }
        Ok(())
    }

    /// What has passed its threshold.
    fn add_backlogs(&mut self) -> Result<(), Error> {
        if self.is_inbox_pressing() {
            self.actions.extend(self.inbox());
        }
        if self.failed_orders > 0 {
            let reason = format!(
                "{} failed, and a batch cannot go on past one",
                count(self.failed_orders, "order")
            );
            self.actions.push(action(
                "failed-work",
                "Retry or drop the failed work",
                reason,
                "work",
            ));
        }
        let projects = Projects::load(&self.view.vault);
        for history in History::all(self.cx, self.view, &projects)? {
            if history.behind() < self.limits.unconsolidated_sessions.max(1) {
                continue;
            }
            let (title, sessions) = (history.home.title(), count(history.behind(), "session"));
            let (what, reason) = match history.home {
                Home::Paged(_) => (
                    format!("Bring {title} up to date"),
                    format!("its page, which starts every session, is {sessions} behind"),
                ),
                Home::Pageless { .. } => (
                    format!("Make a page for {title}"),
                    format!("it has {sessions}, and no page to start the next one"),
                ),
            };
            self.actions.push(action("consolidate", what, reason, "consolidate"));
        }
        if self.observations >= self.limits.observations.max(1) {
            let reason = format!("{} are pending, enough to show patterns", self.observations);
            self.actions.push(action("rethink", "Decide on the observations", reason, "rethink"));
        }
        if self.open_orders >= self.limits.open_orders.max(1) {
            let reason = format!("{} are open", count(self.open_orders, "order"));
            self.actions.push(action("work", "Work the queue down", reason, "work run"));
        }
        Ok(())
    }

    /// The first task, then what waits but is below its threshold.
    fn add_work_in_hand(&mut self) {
        let first =
            self.tasks.iter().find(|(task, record)| !self.is_due(task) && !record.is_queued());
        if let Some((task, _)) = first {
            let reason = format!("it is the first of {}", count(self.tasks.len(), "open task"));
            self.actions.push(action(
                "task",
                &task.title,
                reason,
                &format!("task done {}", task.id),
            ));
        }
        if !self.is_inbox_pressing() {
            self.actions.extend(self.inbox());
        }
        if (1..self.limits.open_orders).contains(&self.open_orders) {
            let reason = format!(
                "{} must be answered before its source is knowledge",
                count(self.open_orders, "order")
            );
            self.actions.push(action("work", "Answer the open work", reason, "work run"));
        }
        let queued = self.tasks.iter().filter(|(_, record)| record.is_queued());
        let queued: Vec<_> = queued.filter_map(|(_, record)| record.inherited.as_ref()).collect();
        if let Some(first) = queued.first() {
            let reason = format!(
                "it is the first of {} in {}; `rutter task done {}` closes it",
                count(queued.len(), "item"),
                first.file,
                first.id
            );
            let command = first.command.as_deref().unwrap_or_default();
            self.actions.push(action("inherited-queue", &first.title, reason, command));
        }
    }

    /// What can wait, and last the first goal.
    fn add_tidying(&mut self) {
        let vault = &self.view.vault;
        if let Some((_, moved)) = self.first_with(&[Code::CITATION_MOVED]) {
            let reason = format!("{} name the wrong lines", count(moved, "citation"));
            self.actions.push(action("moved", "Re-pin what has moved", reason, "check --fix"));
        }
        let errors = self.findings.iter().filter(|one| is_other_error(vault, one)).count();
        if errors > 0 {
            let reason =
                format!("`check` finds {}; --baseline sets old ones aside", count(errors, "error"));
            self.actions.push(action("faults", "Mend the broken notes", reason, "check"));
        }
        if let Some(manifest) = Manifest::if_sound(self.view) {
            for (folder, role) in reshape::strays(vault, &manifest) {
                let what = format!("Move what is left in {folder}/");
                let reason = format!("that folder no longer holds the {role}");
                self.actions.push(action("stray-folder", what, reason, "upgrade"));
            }
            if reshape::is_behind(&manifest) {
                let reason = "this rutter has newer ones; your edits are kept";
                self.actions.push(action(
                    "upgrade",
                    "Upgrade the generated files",
                    reason,
                    "upgrade",
                ));
            }
        }
        if (1..self.limits.observations).contains(&self.observations) {
            let reason = format!("{} pending", count(self.observations, "observation"));
            self.actions.push(action(
                "observations",
                "Look over the observations",
                reason,
                "rethink",
            ));
        }
        if let Some((file, goal)) = first_goal(self.view) {
            let reason = "it is the first of your goals";
            self.actions.push(action(
                "goal",
                format!("Work towards: {goal}"),
                reason,
                &format!("show {file}"),
            ));
        }
    }
}

/// An error that no earlier advice covers. In Obsidian, and in a folder that is only being read,
/// a link to a note that is still to be written is normal.
fn is_other_error(vault: &Vault, finding: &Finding) -> bool {
    let is_covered = LEAKS.iter().chain(&STALE).any(|code| finding.is(*code));
    let is_normal = finding.is(Code::LINK_DANGLING)
        && (vault.settings().is_none() || vault.root().join(".obsidian").is_dir());
    finding.severity == Severity::Error && !is_covered && !is_normal
}

fn first_goal(view: &View) -> Option<(String, String)> {
    [Role::Identity, Role::Ops].into_iter().find_map(|role| {
        let file = format!("{}/goals.md", view.vault.folder(role));
        let body = without_comments(view.note(&file)?.body());
        let items = body
            .lines()
            .filter_map(|line| line.strip_prefix(['-', '*']).or_else(|| line.strip_prefix("1.")));
        let goal = items
            .filter(|item| item.starts_with(' ') && !item.starts_with(" [x]"))
            .map(|item| one_line(item.trim_start_matches(" [ ]")))
            .next()?;
        Some((file, truncate(&goal, GOAL_CHARS).into_owned()))
    })
}

impl Reply for Advice {
    fn render(&self, screen: &Screen) -> String {
        let block = |one: &Action| {
            format!(
                "{}\n  {} {}\n  {}\n",
                screen.paint(STRONG, &one.action),
                screen.paint(FAINT, "Why:"),
                printable(&one.reason),
                screen.paint(PLACE, &one.command)
            )
        };
        if self.actions.is_empty() {
            "Nothing calls for attention.\n".into()
        } else {
            self.actions.iter().map(block).collect::<Vec<_>>().join("\n")
        }
    }
}
