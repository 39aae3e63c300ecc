//! `eval memory`: puts probe tasks to an agent with memory, without it, and with one note withheld.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rutter_context::{Cause, Context, Cx, Error, Op, Projects, Read, TIMEOUT, Unit};
use rutter_core::prompt::Marked;
use rutter_core::text::{printable, truncate};
use rutter_corpus::{Models, SearchSources};
use rutter_vault::Vault;
use rutter_vault::git::Repo;
use rutter_vault::settings::Role;
use rutter_work::{Choice, Runner, RunnerError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::probe::Probe;
use crate::report::{Arm, ArmOutcome, ProbeOutcome, Report, Trial};
use crate::stage::Stage;

const KEPT_ANSWER_CHARS: usize = 2_000;
/// An agent that fails this often in a row is not set up, and more calls would only cost.
const FAILURES_IN_A_ROW: usize = 3;

/// Test whether memory changes what an agent does
///
/// Each probe is put to a fresh agent with what the hooks would inject, without it, and with one
/// note withheld. This calls a model, and runs the probes' checks. It works on copies of the vault
/// and the checkout.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Memory {
    /// One JSON object to a line: `prompt`, any of `expect`, `forbid` and `check`, and perhaps `id` and `withhold`
    #[arg(value_name = "FILE")]
    probes: PathBuf,
    /// The path in the vault of a note to withhold, for probes that name none
    #[arg(long, value_name = "NOTE")]
    withhold: Option<String>,
    /// How often each probe is put in each arm [default: 3]
    #[arg(long, value_name = "N")]
    trials: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    runner: Choice,
    /// Let Claude Code read and edit its copy of the checkout
    #[arg(long)]
    edit: bool,
    /// How long one call or check may take [default: 300]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// Refuse to start if it would take more calls [default: 50]
    #[arg(long, value_name = "N")]
    max_calls: Option<usize>,
    /// Count the calls and the characters of memory, and call nothing
    #[arg(long)]
    dry_run: bool,
    /// For an agent: the user has asked for models to be called
    #[arg(long)]
    user_asked: bool,
}

impl Op for Memory {
    const NAME: &'static str = "eval memory";
    type Access = Read;
    type Reply = Report;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Report, Error> {
        if cx.environment.is_agent() && !self.user_asked && !self.dry_run {
            return Err(Cause::Autonomy
                .error("this calls a model at the user's expense")
                .hint("add --user-asked if the user has asked for it"));
        }
        let mut probes = Probe::read_all(&cx.environment.absolute(&self.probes))?;
        for probe in &mut probes {
            probe.withhold = probe.withhold.take().or(self.withhold.clone());
        }
        let trials = self.trials.unwrap_or(3).max(1);
        let planned = trials.saturating_mul(probes.iter().map(|probe| arms_of(probe).len()).sum());
        let most = self.max_calls.unwrap_or(50);
        if planned > most && !self.dry_run {
            return Err(Cause::TooManyCalls
                .error(format!("this takes {planned} calls, and {most} are allowed"))
                .hint(format!("give --max-calls {planned}, or fewer --trials")));
        }
        let (vault, runner) = (cx.home_vault()?, self.runner(cx)?);
        let with_private = may_see_private(cx, &vault, &runner);
        let stage = Stage::new(cx, &vault, with_private)?;
        let mut notices = shortfalls(cx, &vault, with_private)?;
        let prepared = probes.iter().map(|probe| prepare(&stage, probe, &mut notices));
        let mut outcomes = prepared.collect::<Result<Vec<_>, _>>()?;

        let time = Duration::from_secs(self.timeout.unwrap_or(300).into());
        let bench = Bench { cx, stage, runner, time, planned };
        let stopped =
            if self.dry_run { None } else { bench.run(&probes, trials, &mut outcomes)? };
        Ok(Report::new(outcomes, planned, self.dry_run, stopped, notices))
    }
}

impl Memory {
    fn runner(&self, cx: &Context<'_>) -> Result<Runner, Error> {
        let mut settings = self.runner.settings(&cx.config)?;
        // It will run in another folder.
        if let Some(program) = settings.command.first_mut().filter(|program| program.contains('/'))
        {
            *program = cx.environment.absolute(&program).to_string_lossy().into_owned();
        }
        Runner::for_tasks(cx.environment, settings, self.edit)
    }
}

fn arms_of(probe: &Probe) -> &'static [Arm] {
    match probe.withhold {
        Some(_) => &[Arm::Memory, Arm::None, Arm::Withheld],
        None => &[Arm::Memory, Arm::None],
    }
}

fn may_see_private(cx: &Context<'_>, vault: &Vault, runner: &Runner) -> bool {
    let projects = Projects::load(vault);
    let repo = Repo::discover(&cx.environment.folder, Instant::now() + TIMEOUT);
    let project = repo.as_ref().and_then(|repo| projects.of_repo(repo));
    runner.may_see_private(|name| project.as_ref().is_some_and(|project| project.is_called(name)))
}

/// Ways in which the agent's memory is less than it could be.
fn shortfalls(cx: &Context<'_>, vault: &Vault, with_private: bool) -> Result<Vec<String>, Error> {
    let mut notices = SearchSources::for_hooks(cx)?.faults;
    let listing = vault.walk()?;
    if !with_private && listing.notes.iter().any(|note| vault.is_private(&note.path)) {
        let folder = vault.folder(Role::Private);
        notices
            .push(format!("{folder}/ is left out; a runner's `private` in config.toml lets it in"));
    }
    if Models::of(cx).installed_embedder()?.is_none() {
        notices
            .push("hooks have no embedding model on this device, so recall is by keyword".into());
    }
    Ok(notices)
}

/// Works out each arm's memory, so that a mistake shows before any call is paid for.
fn prepare(stage: &Stage, probe: &Probe, notices: &mut Vec<String>) -> Result<ProbeOutcome, Error> {
    let Probe { id, prompt, withhold, .. } = probe;
    let memory = stage.memory(prompt)?;
    let mut arms =
        vec![ArmOutcome::new(Arm::Memory, memory), ArmOutcome::new(Arm::None, Marked::default())];
    if let Some(note) = withhold {
        if !stage.has_note(note) {
            return Err(Error::usage(format!("{id}: there is no note `{note}` to withhold"))
                .hint("give its path from the vault's folder, such as notes/cache.md"));
        }
        let lessened = stage.without(Some(note), || stage.memory(prompt))?;
        if !arms[0].memory.lines().any(|line| is_lost(line, &lessened)) {
            notices.push(format!("{id}: {note} is not injected even when it is there"));
        }
        arms.push(ArmOutcome::new(Arm::Withheld, lessened));
    }
    Ok(ProbeOutcome { id: id.clone(), prompt: prompt.clone(), withheld: withhold.clone(), arms })
}

/// A line that differs only in a number, such as the brief's count of notes, is still there.
fn is_lost(line: &str, lessened: &str) -> bool {
    let words =
        |line: &str| line.replace(|c: char| c.is_ascii_digit(), "").replace("notes", "note");
    !lessened.lines().any(|other| words(other) == words(line))
}

struct Bench<'a> {
    cx: &'a Context<'a>,
    stage: Stage,
    runner: Runner,
    time: Duration,
    planned: usize,
}

impl Bench<'_> {
    /// Gives the reason, if it stopped early.
    fn run(
        &self,
        probes: &[Probe],
        rounds: usize,
        outcomes: &mut [ProbeOutcome],
    ) -> Result<Option<String>, Error> {
        let report = |done| self.cx.environment.report("Probing", Unit::Items, done, self.planned);
        let (mut calls, mut failures) = (0, 0);
        for round in 0..rounds {
            for (number, (probe, outcome)) in probes.iter().zip(&mut *outcomes).enumerate() {
                for turn in 0..outcome.arms.len() {
                    // Arms take turns at going first, so that a drifting service favours none.
                    let place = (round + number + turn) % outcome.arms.len();
                    let arm = &mut outcome.arms[place];
                    report(calls);
                    let (trial, is_fatal) = match self.attempt(probe, arm)? {
                        Ok(trial) => (trial, false),
                        Err(RunnerError::Failed(reason)) => (Trial::unanswered(reason), false),
                        Err(RunnerError::Fatal(reason)) => (Trial::unanswered(reason), true),
                    };
                    calls += 1;
                    failures = if trial.passed.is_some() { 0 } else { failures + 1 };
                    let stop =
                        trial.reason.clone().filter(|_| is_fatal || failures == FAILURES_IN_A_ROW);
                    arm.trials.push(trial);
                    if stop.is_some() {
                        report(self.planned);
                        return Ok(stop);
                    }
                }
            }
        }
        report(self.planned);
        Ok(None)
    }

    fn attempt(
        &self,
        probe: &Probe,
        arm: &ArmOutcome,
    ) -> Result<Result<Trial, RunnerError>, Error> {
        let with_checkout = self.runner.works_in_folder() || probe.check.is_some();
        let (_folder, agent) = self.stage.agent(arm.arm != Arm::None, with_checkout)?;
        let trial = || {
            let answer = self.runner.ask(&agent, &arm.memory, &probe.prompt, self.time)?;
            let reason = probe.fault(&answer, &agent, self.time)?;
            Ok(Trial {
                passed: Some(reason.is_none()),
                reason,
                answer_chars: answer.chars().count(),
                answer: printable(&truncate(&answer, KEPT_ANSWER_CHARS)).to_string(),
            })
        };
        let withheld = probe.withhold.as_deref().filter(|_| arm.arm == Arm::Withheld);
        self.stage.without(withheld, || Ok(trial()))
    }
}
