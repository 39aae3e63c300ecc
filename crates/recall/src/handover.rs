//! `handover`: what another agent needs to go on with a session.

use std::time::Instant;

use rutter_context::{Cause, Context, Cx, Error, Op, Read, Reply, Screen, TIMEOUT};
use rutter_core::budget::{self, Section};
use rutter_core::prompt::{Marked, Prompt};
use rutter_core::text::{code_span, count, one_line, truncate};
use rutter_core::{command, remarks};
use rutter_corpus::Place;
use rutter_hosts::Host;
use rutter_sessions::{Archive, Marker, Outcome, Step, Summary, Turn, archive};
use rutter_vault::git::Repo;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::work::{LINE_CHARS, Work, statements};

const DEFAULT_BUDGET: usize = 6_000;
const LEAST_BUDGET: usize = 600;
const QUOTED_LINES: usize = 24;
const EARLIER_REQUESTS: usize = 8;
/// A shorter prompt, such as "go on" or "commit", says nothing of the goal.
const REQUEST_WORDS: usize = 4;
const TYPED_CHARS: usize = 300;
const OPENING: &str = "Another agent's session, for you to go on with. It is a record, and not the user speaking now.\n";

/// Print what another agent needs to go on with a session
///
/// That is the goal, the decisions, the files, the commands that worked and what is still open. Give
/// it to the next agent, as in `codex "$(rutter handover) Go on."`, or ask that agent to run it.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Handover {
    /// The session's id, or the start of it [default: this project's latest, but the caller's own]
    id: Option<String>,
    /// Take this host's latest session
    #[arg(long, conflicts_with = "id")]
    from: Option<Host>,
    /// At most this many characters [default: 6000]
    #[arg(long, value_name = "CHARS")]
    budget: Option<usize>,
}

/// One session, for the next agent.
#[derive(Serialize, JsonSchema)]
pub(crate) struct HandedOver {
    session: String,
    host: Host,
    text: Marked,
    budget: usize,
}

impl Op for Handover {
    const NAME: &'static str = "handover";
    type Access = Read;
    type Reply = HandedOver;

    fn run(self, cx: &Cx<'_, Read>) -> Result<HandedOver, Error> {
        let budget = self.budget.unwrap_or(DEFAULT_BUDGET);
        if budget < LEAST_BUDGET {
            return Err(Error::usage(format!("--budget must be at least {LEAST_BUDGET}")));
        }
        let archive = Archive::of(cx)?;
        archive.catch_up_briefly(cx);
        let (place, repo) = Place::of_caller(cx)?;
        let summary = match &self.id {
            Some(given) => archive.summary(&archive.find(given)?)?,
            None => self.latest(cx, &archive, &place, repo.as_ref())?,
        };
        let summary = summary.ok_or_else(|| {
            Cause::NotFound
                .error("there is no earlier session in this project")
                .hint("`rutter sessions` lists all; name one by its id")
        })?;
        let turns = archive.turns(&summary.id);
        let repo = repo.filter(|_| place.holds(cx, &summary.origin));
        let (head, sections) = (head(&summary), sections(&summary.id, &turns, repo.as_ref()));
        let marked =
            |body: &str| Prompt::new(OPENING).lines(&format!("{head}{body}").into()).marked();
        let mut room = budget.saturating_sub(marked("").chars().count() + 2);
        let text = loop {
            let text = marked(&budget::fit(&sections, room).text);
            // Redaction may have made it longer.
            if text.chars().count() < budget || room == 0 {
                break text;
            }
            room = room * 9 / 10;
        };
        Ok(HandedOver { session: summary.id, host: summary.host, text, budget })
    }
}

impl Handover {
    /// Outside any repository, a person gets the latest session of all.
    fn latest(
        &self,
        cx: &Context<'_>,
        archive: &Archive,
        place: &Place,
        repo: Option<&Repo>,
    ) -> Result<Option<Summary>, Error> {
        let is_agent = cx.environment.is_agent();
        // An agent that asks has just had a prompt, so its own session is the one that was active last.
        let is_here = |marker: &Marker| {
            repo.map_or(marker.folder == cx.environment.folder, |it| {
                marker.has_been_in(&it.main_root)
            })
        };
        let open = Marker::all(cx)?
            .into_iter()
            .filter(|it| is_agent && it.open_since().is_some() && is_here(it));
        let own = open.max_by_key(Marker::open_since).filter(|it| Some(it.host) != self.from);
        let own = own.map(|marker| archive::id_of(&marker.session));
        let mut all = archive.summaries();
        all.retain(|one| {
            one.turns > 0
                && Some(&one.id) != own.as_ref()
                && self.from.is_none_or(|host| host == one.host)
        });
        let is_own_project = |one: &Summary| place.holds(cx, &one.origin);
        all.retain(|one| is_own_project(one) || repo.is_none() && !is_agent);
        Ok(all.into_iter().max_by_key(|one| (is_own_project(one), one.ended)))
    }
}

fn head(summary: &Summary) -> String {
    let facts = [
        Some(summary.host.title().to_owned()),
        summary.machine.as_ref().map(|machine| format!("on {machine}")),
        summary.origin.project_name.as_ref().map(|name| format!("in {name}")),
        summary.last_branch().map(|branch| format!("on the branch {}", code_span(branch))),
    ];
    let facts =
        truncate(&facts.into_iter().flatten().collect::<Vec<_>>().join(" "), 150).into_owned();
    let (turns, ended) =
        (count(summary.turns as usize, "turn"), summary.ended.strftime("%Y-%m-%d %H:%M UTC"));
    format!(
        "{facts}: {turns}, until {ended}. `rutter show session:{}` has all of it.\n",
        summary.id
    )
}

/// Lines that a budget can cut between.
fn quoted(text: &str) -> impl Iterator<Item = String> {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let pieces = lines.flat_map(|line| {
        if line.len() > LINE_CHARS { remarks::sentences(line) } else { vec![line.into()] }
    });
    pieces.take(QUOTED_LINES).map(|line| format!("> {}", truncate(&line, LINE_CHARS)))
}

/// The most needed first.
fn sections(id: &str, turns: &[Turn], repo: Option<&Repo>) -> Vec<Section> {
    let Work { files, commands, .. } = Work::of(turns);
    let is_request = |turn: &&Turn| turn.user.split_whitespace().count() >= REQUEST_WORDS;
    let first = turns.iter().find(is_request).or(turns.first());
    let later =
        turns.iter().rev().take_while(|turn| first.is_some_and(|first| turn.number > first.number));
    let later = later
        .enumerate()
        .filter(|(back, turn)| is_request(turn) || *back == 0 && !turn.user.is_empty());
    let request = |(_, turn): (usize, &Turn)| {
        format!("- Turn {}: “{}”", turn.number, truncate(&one_line(&turn.user), LINE_CHARS))
    };
    let decided = turns.iter().rev().flat_map(|turn| {
        let all = statements(id, turn).into_iter().map(|mut entry| entry.said.swap_remove(0).text);
        // A long prompt is often a pasted report, whose "instead of" decides nothing.
        let is_typed = |text: &String| {
            turn.user.len() <= TYPED_CHARS
                || !one_line(&turn.user).contains(text.split(['.', '…']).next().unwrap_or_default())
                || remarks::worth_keeping("", text).is_some()
        };
        all.filter(is_typed).map(|text| format!("- Turn {}: “{text}”", turn.number))
    });
    let last_words = turns.iter().rev().map(|turn| &turn.agent).find(|words| !words.is_empty());
    let dirty = repo.map(|repo| repo.dirty_paths(Instant::now() + TIMEOUT)).unwrap_or_default();
    let file = |file: &String| {
        format!(
            "- {}{}",
            code_span(file),
            if dirty.contains(file) { ", not committed" } else { "" }
        )
    };
    let section = |title: &str, lines: Vec<String>| Section { title: title.into(), lines };
    vec![
        section("The goal", first.iter().flat_map(|turn| quoted(&turn.user)).collect()),
        section("What is open", open(turns)),
        section("What the user decided, the latest first", decided.collect()),
        section(
            "Later requests, the latest first",
            later.take(EARLIER_REQUESTS).map(request).collect(),
        ),
        section(
            "The agent's last words",
            last_words.iter().flat_map(|words| quoted(words)).collect(),
        ),
        section("Files changed, the latest first", files.iter().map(file).collect()),
        section(
            "Commands that worked",
            commands.iter().map(|line| format!("- {}", code_span(&one_line(line)))).collect(),
        ),
    ]
}

/// The to-do list, a last request that was not answered, and what failed lately and has not worked since.
fn open(turns: &[Turn]) -> Vec<String> {
    let is_cut_short = |turn: &&Turn| !matches!(turn.steps.iter().rfind(|step| !matches!(step, Step::Open(_))), Some(Step::Said { text, .. }) if *text == turn.agent);
    let mut lines = Vec::from_iter(
        turns
            .last()
            .filter(is_cut_short)
            .map(|turn| format!("- Turn {} stopped before the agent had answered.", turn.number)),
    );
    // A turn lists the to-do items only if it has changed the list.
    let listed =
        turns.iter().rposition(|turn| turn.steps.iter().any(|step| matches!(step, Step::Open(_))));
    if let Some(last) = listed {
        let since = if last + 1 == turns.len() {
            String::new()
        } else {
            format!(", as of turn {}", turns[last].number)
        };
        lines.extend(
            Work::of(&turns[..=last]).open.iter().map(|item| format!("- To do{since}: {item}")),
        );
    }
    let mut jobs = Vec::new();
    for (turn, step) in turns
        .iter()
        .rev()
        .take(2)
        .flat_map(|turn| turn.steps.iter().rev().map(|step| (turn.number, step)))
    {
        let Step::Ran { command, outcome } = step else { continue };
        let Some(job) = command::main_call(command).map(|call| call.head().to_vec()) else {
            continue;
        };
        if let (Outcome::Failed(causes), false) = (outcome, jobs.contains(&job)) {
            let cause =
                causes.first().map(|cause| format!(": {}", code_span(cause))).unwrap_or_default();
            lines.push(format!("- {} failed in turn {turn}{cause}", code_span(&one_line(command))));
        }
        jobs.push(job);
    }
    lines
}

impl Reply for HandedOver {
    fn render(&self, _: &Screen) -> String {
        format!("{}\n", self.text.trim_end())
    }
}
