//! `next`: the one most useful thing to do, from a full check of the vault.

use rutter_context::{
    Context, Cx, Error, FAINT, Op, PLACE, Projects, Read, Reply, STRONG, Screen, View,
};
use rutter_core::date;
use rutter_core::finding::Code;
use rutter_core::text::{one_line, printable, truncate, without_comments};
use rutter_design::reshape;
use rutter_gate::{Proposal, check};
use rutter_records::{Manifest, RecordFile, Task, tasks};
use rutter_signals::{Backlog, Facts, OpenTask, Signal, Surface};
use rutter_upkeep::rethink::triage;
use rutter_upkeep::{History, Home, rethink};
use rutter_vault::settings::Role;
use rutter_work::{OrderState, queue};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const GOAL_CHARS: usize = 160;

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

/// A signal, as the reply shows it.
#[derive(Serialize, JsonSchema)]
struct Action {
    code: &'static str,
    action: String,
    reason: String,
    command: String,
    /// The file to start with, as `rutter show` takes it.
    #[serde(rename = "ref")]
    reference: Option<String>,
}

impl Op for Next {
    const NAME: &'static str = "next";
    type Access = Read;
    type Reply = Advice;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Advice, Error> {
        let vaults = cx.deciding_vaults()?;
        let (mut own, mut signals) = (Facts::default(), Vec::new());
        for vault in &vaults {
            let mut facts = facts(cx, &View::open(cx, vault)?)?;
            if cx.writable_vault().is_ok_and(|own| own.root() == vault.root()) {
                own = facts;
                continue;
            }
            own.limits = vaults[0].thresholds();
            own.inbox_items += std::mem::take(&mut facts.inbox_items);
            own.inbox_days = own.inbox_days.max(facts.inbox_days);
            // Sessions are not recorded there.
            facts.backlogs.clear();
            let folder = vault.root().strip_prefix(&cx.environment.folder).unwrap_or(vault.root());
            let there = format!(
                "rutter --vault {} ",
                shlex::try_quote(&folder.to_string_lossy()).unwrap_or_default()
            );
            signals.extend(facts.signals(Surface::Next).into_iter().map(|mut signal| {
                signal.command = signal.command.replacen("rutter ", &there, 1);
                if !signal.finding.path.is_empty() {
                    signal.finding.path.insert_str(0, &cx.root_of(vault).to_string());
                }
                signal.finding.message += ", in the team's vault";
                signal
            }));
        }
        signals.splice(..0, own.signals(Surface::Next));
        signals.sort_by_key(|signal| signal.rank);
        let action = |Signal { finding, command, .. }| Action {
            code: finding.code.name,
            action: finding.remedy,
            reason: finding.message,
            command,
            reference: Some(finding.path).filter(|path| !path.is_empty()),
        };
        let shown = signals.into_iter().take(if self.all { usize::MAX } else { 1 });
        Ok(Advice { actions: shown.map(action).collect() })
    }
}

/// The facts about what waits for a decision or an answer, which `help` shows too.
pub(crate) fn waiting(cx: &Context<'_>, view: &View) -> Result<Facts, Error> {
    let inbox = Proposal::all(view);
    let days = inbox
        .iter()
        .filter_map(|(_, parsed)| date::parse(parsed.as_ref().ok()?.created.get(..10)?));
    let states = queue::states(cx, view)?;
    let orders = |wanted| states.iter().filter(|state| **state == wanted).count();
    Ok(Facts {
        limits: view.vault.thresholds(),
        inbox_items: inbox.len(),
        inbox_days: days.min().map_or(0, |day| (cx.today() - day).get_days()),
        open_orders: orders(OrderState::Open),
        failed_orders: orders(OrderState::Failed),
        can_upgrade: Manifest::if_sound(view).as_ref().is_some_and(reshape::is_behind),
        ..Facts::default()
    })
}

fn facts(cx: &Context<'_>, view: &View) -> Result<Facts, Error> {
    let (vault, projects) = (&view.vault, Projects::load(&view.vault));
    let task = |(task, record): (Task, RecordFile)| OpenTask {
        due: task.due().filter(|_| task.is_due(cx.today(), vault.thresholds().reminder_days)),
        queue: record
            .is_queued()
            .then_some(record.inherited)
            .flatten()
            .map(|item| (item.file.to_string(), item.command.unwrap_or_default())),
        id: task.id,
        place: task.place,
        title: task.title,
    };
    let backlog = |history: &History<'_>| Backlog {
        project: history.home.title().into(),
        sessions: history.behind(),
        has_page: matches!(history.home, Home::Paged(_)),
    };
    let manifest = Manifest::if_sound(view);
    let strays = manifest.iter().flat_map(|manifest| reshape::strays(vault, manifest));
    let findings = check::faults(cx, view)?;
    let is_record = |file| vault.is_in(Role::Ops, file) || vault.is_in(Role::Inbox, file);
    let damaged =
        findings.iter().filter(|one| one.is(Code::FILE_UNREADABLE) && is_record(&one.path));
    Ok(Facts {
        damaged: damaged.map(|one| (one.path.clone(), one.message.clone())).collect(),
        findings,
        allows_dangling_links: vault.settings().is_none()
            || vault.root().join(".obsidian").is_dir(),
        drift: rethink::drift(cx, view)?.into_iter().map(|one| (one.path, one.message)).collect(),
        tasks: tasks::open_tasks(cx, vault, false)?.into_iter().map(task).collect(),
        observations: triage::pending(view).len(),
        backlogs: History::all(cx, view, &projects)?.iter().map(backlog).collect(),
        stray_folders: strays
            .map(|(folder, role)| (folder.to_string(), role.to_string()))
            .collect(),
        goal: first_goal(view),
        ..waiting(cx, view)?
    })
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
