//! `next`: the one most useful thing to do. What would mislead a session comes first, then the
//! user's own commitments, then what piles up.

use rutter_core::date;
use rutter_core::finding::{Code, Finding, Severity};
use rutter_core::text::{count, one_line, printable, truncate, without_comments};
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk, foreign};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{pages, rethink, triage};
use crate::check;
use crate::context::{Cx, Read};
use crate::operation::{Op, Reply};
use crate::project::{Project, Projects};
use crate::screen::{FAINT, PLACE, STRONG};
use crate::standpoint::Reader;
use crate::view::View;
use crate::work::{self, State};
use crate::{Error, Screen, gate, shape, tasks};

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

/// For the brief, which can afford to list a few folders and no more.
pub(crate) fn cheap_warnings(vault: &Vault, project: Option<&Project<'_>>) -> Vec<String> {
    let limits = vault.thresholds();
    let behind = project.map_or(0, |project| pages::backlog(vault, project).0);
    let orders =
        vault.locate(&work::queue(vault, false)).map_or(0, |folder| disk::list(&folder).len());
    let fields = |folder: &str| {
        let files = vault
            .locate(&format!("{}/{folder}", vault.folder(Role::Ops)))
            .map(|folder| disk::list(&folder))
            .unwrap_or_default();
        files.into_iter().filter_map(|file| {
            Some(rutter_core::frontmatter::Frontmatter::parse(
                &rutter_index::read_note(&file).ok()?,
            ))
        })
    };
    let is_pending = |fields: &rutter_core::frontmatter::Frontmatter| {
        fields.text("status").is_none_or(|status| status == "pending" || status == "open")
    };
    let observations = fields("observations").chain(fields("tensions")).filter(is_pending).count();
    // Its own hook would have told of them, and is to be removed.
    let observed_limit =
        if foreign::is_ars_contexta(vault.root()) { 1 } else { limits.observations };
    let signals = [
        (
            behind,
            limits.unconsolidated_sessions,
            "session",
            "not yet on this project's page: `rutter consolidate`",
        ),
        (orders, limits.open_orders, "work order", "open: `rutter work`"),
        (observations, observed_limit, "observation", "pending: `rutter rethink`"),
    ];
    signals
        .into_iter()
        .filter(|(number, limit, ..)| *number >= (*limit).max(1))
        .map(|(number, _, noun, rest)| format!("{} {rest}", count(number, noun)))
        .collect()
}

impl Op for Next {
    const NAME: &'static str = "next";
    type Access = Read;
    type Reply = Advice;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Advice, Error> {
        let view = View::open(&cx.vault_of_ours()?)?;
        let (vault, limits, mut actions) = (&view.vault, view.vault.thresholds(), Vec::new());
        let mut add = |holds: bool, code, action: String, reason: String, command: &str| {
            actions.extend(holds.then(|| Action {
                code,
                action,
                reason,
                command: format!("rutter {command}"),
            }))
        };
        let (findings, tasks) = (check::faults(cx, &view)?, tasks::open_tasks(cx, vault, false)?);
        let of = |codes: &[Code]| {
            findings
                .iter()
                .filter(|finding| codes.iter().any(|code| finding.is(*code)))
                .collect::<Vec<_>>()
        };
        let first = |found: &[&Finding]| {
            found.first().map(|finding| finding.path.clone()).unwrap_or_default()
        };

        let (leaks, stale) = (of(&LEAKS), of(&STALE));
        add(
            !leaks.is_empty(),
            "leak",
            format!("Mend {}", first(&leaks)),
            format!("{} of a secret or of private work could sync", count(leaks.len(), "line")),
            "check",
        );
        for (task, _) in
            tasks.iter().filter(|(task, _)| task.is_due(cx.today(), limits.reminder_days))
        {
            add(
                true,
                "reminder",
                task.title.clone(),
                format!("its day is {}", task.due().unwrap_or(cx.today())),
                &format!("task done {}", task.id),
            );
        }
        add(
            !stale.is_empty(),
            "stale",
            format!("Look at {}", first(&stale)),
            format!("the evidence behind {} has changed or gone", count(stale.len(), "citation")),
            "check",
        );
        for drift in rethink::drift(cx, &view)? {
            add(true, "drift", format!("Rethink {}", drift.path), drift.message, "rethink");
        }
        let inbox = gate::visible(cx, &view);
        let oldest = inbox
            .iter()
            .filter_map(|(_, parsed)| date::parse(parsed.as_ref().ok()?.created.get(..10)?))
            .min()
            .map_or(0, |day| (cx.today() - day).get_days());
        let mut waiting =
            format!("{} cannot reach a session until you decide", count(inbox.len(), "item"));
        if oldest > 0 {
            waiting += &format!("; the oldest has waited {}", count(oldest as usize, "day"));
        }
        let is_pressing =
            !inbox.is_empty() && (inbox.len() >= limits.inbox_items || oldest >= limits.inbox_days);
        add(is_pressing, "inbox", "Go through the inbox".into(), waiting.clone(), "inbox --review");
        let states = work::states(cx, &view)?;
        let [failed, open] = [State::Failed, State::Open]
            .map(|wanted| states.iter().filter(|state| **state == wanted).count());
        add(
            failed > 0,
            "failed-work",
            "Retry or drop the failed work".into(),
            format!("{} failed, and a batch cannot go on past one", count(failed, "order")),
            "work",
        );
        let (projects, reader) = (Projects::load(vault), Reader::new(cx, vault));
        for project in pages::each_project(&projects)
            .filter(|project| reader.may_read_in(&view, &project.main().path))
        {
            let behind = pages::backlog(vault, &project).0;
            add(
                behind >= limits.unconsolidated_sessions.max(1),
                "consolidate",
                format!("Bring {} up to date", project.main().title),
                format!(
                    "its page, which starts every session, is {} behind",
                    count(behind, "session")
                ),
                "consolidate",
            );
        }
        let observations = triage::pending(cx, &view).len();
        add(
            observations >= limits.observations.max(1),
            "rethink",
            "Decide on the observations".into(),
            format!("{observations} are pending, enough to show patterns"),
            "rethink",
        );
        add(
            open >= limits.open_orders.max(1),
            "work",
            "Work the queue down".into(),
            format!("{} are open", count(open, "order")),
            "work run",
        );
        if let Some((task, _)) = tasks.iter().find(|(task, record)| {
            !task.is_due(cx.today(), limits.reminder_days) && !record.is_queued()
        }) {
            add(
                true,
                "task",
                task.title.clone(),
                format!("it is the first of {}", count(tasks.len(), "open task")),
                &format!("task done {}", task.id),
            );
        }
        add(
            !inbox.is_empty() && !is_pressing,
            "inbox",
            "Go through the inbox".into(),
            waiting,
            "inbox --review",
        );
        add(
            open > 0 && open < limits.open_orders,
            "work",
            "Answer the open work".into(),
            format!("{} must be answered before its source is knowledge", count(open, "order")),
            "work run",
        );
        let queued: Vec<_> = tasks
            .iter()
            .filter_map(|(_, record)| record.inherited.as_ref().filter(|_| record.is_queued()))
            .collect();
        if let Some(first) = queued.first() {
            let reason = format!(
                "it is the first of {} in {}; `rutter task done {}` closes it",
                count(queued.len(), "item"),
                first.file,
                first.id
            );
            add(
                true,
                "inherited-queue",
                first.title.clone(),
                reason,
                first.command.as_deref().unwrap_or_default(),
            );
        }
        let (moved, errors) = (
            of(&[Code::CITATION_MOVED]).len(),
            findings.iter().filter(|finding| is_other_error(vault, finding)).count(),
        );
        add(
            moved > 0,
            "moved",
            "Re-pin what has moved".into(),
            format!("{} name the wrong lines", count(moved, "citation")),
            "check --fix",
        );
        add(
            errors > 0,
            "faults",
            "Mend the broken notes".into(),
            format!("`check` finds {}; --baseline sets old ones aside", count(errors, "error")),
            "check",
        );
        if let Some(manifest) = shape::Manifest::if_sound(&view) {
            for (folder, role) in shape::strays(vault, &manifest) {
                add(
                    true,
                    "stray-folder",
                    format!("Move what is left in {folder}/"),
                    format!("that folder no longer holds the {role}"),
                    "upgrade",
                );
            }
            add(
                shape::is_behind(&manifest),
                "upgrade",
                "Upgrade the generated files".into(),
                "this rutter has newer ones; your edits are kept".into(),
                "upgrade",
            );
        }
        add(
            observations > 0 && observations < limits.observations,
            "observations",
            "Look over the observations".into(),
            format!("{} pending", count(observations, "observation")),
            "rethink",
        );
        if let Some((file, goal)) = first_goal(&view) {
            add(
                true,
                "goal",
                format!("Work towards: {goal}"),
                "it is the first of your goals".into(),
                &format!("show {file}"),
            );
        }
        actions.truncate(if self.all { usize::MAX } else { 1 });
        Ok(Advice { actions })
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
