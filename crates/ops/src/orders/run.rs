//! `work run`: gives each open order to a fresh model. All state is in the queue, so a run that is
//! killed loses only the calls that were under way.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rutter_context::{
    BAD, Cause, Cx, Environment, Error, Exit, Op, Publish, Reply, Screen, Unit, View,
};
use rutter_core::prompt::Prompt;
use rutter_core::text::{count, printable};
use rutter_gate::Gate;
use rutter_records::Order;
use rutter_vault::Vault;
use rutter_vault::disk::Lock;
use rutter_vault::settings::Chaining;
use rutter_work::{
    Choice, Leases, MOST_ATTEMPTS, OrderState, Packet, Runner, RunnerError, Submission,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{show, submit};

/// Workers queue for the vault's lock while one of them checks a result.
const TURN: Duration = Duration::from_secs(300);

/// Have a model answer the open work orders, each in a fresh session
///
/// This calls a model. Results are checked as by `work submit`; one that
/// is refused goes back once, with its faults. Run it again to carry on after a stop.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Run {
    /// Only these orders [default: all that are open]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    runner: Choice,
    /// How many calls may run at once [default: 2]
    #[arg(short, long, value_name = "N")]
    jobs: Option<usize>,
    /// How long one call may take [default: 300]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// Stop after this many calls, second tries included [default: 50]
    #[arg(long, value_name = "N")]
    max_calls: Option<usize>,
    /// For an agent: the user has asked for models to be called
    #[arg(long)]
    user_asked: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Ran {
    calls: usize,
    /// The ids of the orders whose results were taken.
    answered: Vec<String>,
    proposals: Vec<String>,
    failures: Vec<Failure>,
    /// Private orders that this runner may not see.
    withheld: usize,
    /// Orders that are still open, or leased to another.
    remaining: usize,
    /// Orders that have failed too often to be tried again unasked.
    failed: usize,
    /// Why it stopped early.
    stopped: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Failure {
    id: String,
    title: String,
    attempts: u32,
    error: String,
}

#[derive(Default)]
struct Shared {
    reply: Ran,
    tried: HashSet<String>,
    busy: usize,
}

struct Workers<'a> {
    cx: &'a Cx<'a, Publish>,
    /// The caller's own environment, in which the runners start.
    environment: &'a Environment,
    vault: &'a Vault,
    runner: Runner,
    /// The orders to answer. `None` follows each batch to its end.
    only: Option<Vec<String>>,
    /// The orders that the workers can see from the vault's folder, and the caller cannot.
    hidden: Vec<String>,
    time: Duration,
    most_calls: usize,
    shared: Mutex<Shared>,
}

impl Op for Run {
    const NAME: &'static str = "work run";
    type Access = Publish;
    type Reply = Ran;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Ran, Error> {
        if cx.environment.is_agent() && !self.user_asked {
            return Err(Cause::Autonomy.error("this calls a model at the user's expense").hint(
                "answer the orders yourself with `rutter work take`, or add --user-asked if \
                     the user has",
            ));
        }
        let settings = self.runner.settings(&cx.config)?;
        let (vault, runner) = (cx.writable_vault()?, Runner::new(cx.environment, settings)?);
        let view = Gate::open(cx, &vault, TURN).and_then(|_gate| View::open(cx, &vault))?;
        let visible: Vec<String> = Order::all(&view).into_iter().map(|order| order.id).collect();
        let named = self
            .ids
            .iter()
            .map(|id| Ok(Order::find(&view, id)?.id))
            .collect::<Result<Vec<_>, Error>>()?;
        let is_manual =
            vault.settings().is_some_and(|settings| settings.work.chaining == Chaining::Manual);
        // What a model answers is an agent's work, whoever started the run.
        let mut as_agent =
            Environment { folder: vault.root().into(), progress: None, ..cx.environment.clone() };
        as_agent.variables.insert("RUTTER_AGENT".into(), "1".into());
        let as_agent = &Cx::new(&as_agent)?;
        [cx, as_agent].into_iter().try_for_each(|cx| rutter_gate::require_writer(cx, &vault))?;
        let workers = Workers {
            cx: as_agent,
            environment: cx.environment,
            vault: &vault,
            runner,
            hidden: Order::all(&View::open(as_agent, &vault)?)
                .into_iter()
                .map(|order| order.id)
                .filter(|id| !visible.contains(id))
                .collect(),
            only: if named.is_empty() { is_manual.then_some(visible) } else { Some(named) },
            time: Duration::from_secs(self.timeout.unwrap_or(300).into()),
            most_calls: self.max_calls.unwrap_or(50),
            shared: Mutex::default(),
        };
        std::thread::scope(|scope| {
            for _ in 0..self.jobs.unwrap_or(2).clamp(1, 32) {
                scope.spawn(|| workers.work().unwrap_or_else(|error| workers.stop(error.message)));
            }
        });
        let (_gate, view) = (Gate::open(cx, &vault, TURN)?, View::open(cx, &vault)?);
        let leases = Leases::of(cx, &view)?;
        let mut reply = std::mem::take(&mut workers.shared().reply);
        leases.sweep(&view)?;
        reply.failed = Order::all(&view)
            .iter()
            .filter(|order| leases.state(order) == OrderState::Failed)
            .count();
        let left = Order::all(&view)
            .into_iter()
            .filter(|order| matches!(leases.state(order), OrderState::Open | OrderState::Leased));
        let (allowed, withheld): (Vec<Order>, Vec<Order>) =
            left.partition(|order| workers.runner.may_see(order));
        (reply.remaining, reply.withheld) = (allowed.len(), withheld.len());
        Ok(reply)
    }
}

impl Workers<'_> {
    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stop(&self, reason: String) {
        self.shared().reply.stopped.get_or_insert(reason);
    }

    fn work(&self) -> Result<(), Error> {
        while self.shared().reply.stopped.is_none() {
            let others_were_busy = self.shared().busy > 0;
            let Some((order, _lease)) = self.take()? else {
                // Another worker's result may open the next phase.
                if !others_were_busy && self.shared().busy == 0 {
                    break;
                }
                std::thread::sleep(Duration::from_millis(200));
                continue;
            };
            let outcome = self.attempt(&order);
            self.shared().busy -= 1;
            match outcome {
                Ok(()) => {}
                Err(RunnerError::Fatal(reason)) => self.stop(reason),
                Err(RunnerError::Failed(error)) => {
                    let attempts = Leases::of(self.cx, &View::open(self.cx, self.vault)?)?
                        .note_failure(&order, &error)?;
                    self.shared().reply.failures.push(Failure {
                        id: order.id,
                        title: order.title,
                        attempts,
                        error,
                    });
                }
            }
        }
        Ok(())
    }

    /// Under the vault's lock, so that the order cannot have been answered since it was listed.
    fn take(&self) -> Result<Option<(Order, Lock)>, Error> {
        let (_gate, view) =
            (Gate::open(self.cx, self.vault, TURN)?, View::open(self.cx, self.vault)?);
        let (leases, mut shared) = (Leases::of(self.cx, &view)?, self.shared());
        let mut orders = Order::all(&view);
        orders.retain(|order| {
            let is_wanted = self.only.as_ref().is_none_or(|only| only.contains(&order.id))
                && !self.hidden.contains(&order.id);
            is_wanted
                && !shared.tried.contains(&order.id)
                && self.runner.may_see(order)
                && leases.state(order) == OrderState::Open
        });
        let done = shared.tried.len() - shared.busy;
        self.environment.report(
            "Answering work orders",
            Unit::Items,
            done,
            shared.tried.len() + orders.len(),
        );
        for order in orders {
            if let Some(lease) = leases.hold(&order)? {
                shared.tried.insert(order.id.clone());
                shared.busy += 1;
                return Ok(Some((order, lease)));
            }
        }
        Ok(None)
    }

    fn call(&self, prompt: &Prompt) -> Result<String, RunnerError> {
        let mut shared = self.shared();
        if shared.reply.calls >= self.most_calls {
            return Err(RunnerError::Fatal(format!(
                "it has made {}, which is the most that --max-calls allows",
                count(self.most_calls, "call")
            )));
        }
        shared.reply.calls += 1;
        drop(shared);
        // The mark keeps the prompt out of the archive, should a client save its transcript.
        self.runner.ask(self.environment, &prompt.marked(), "", self.time)
    }

    fn attempt(&self, order: &Order) -> Result<(), RunnerError> {
        let failed = |Error { mut message, hint, .. }| {
            message.extend(hint.map(|hint| format!("; {hint}")));
            RunnerError::Failed(message)
        };
        let packet = View::open(self.cx, self.vault)
            .and_then(|view| show::packet(self.cx, &view, order))
            .map_err(failed)?;
        let prompt = Packet { submit: String::new(), ..packet }.to_prompt();
        let first = self.call(&prompt)?;
        let Some(refusal) = self.submit(order, &first).map_err(failed)? else { return Ok(()) };
        let prompt = prompt.instruct("\n## Your first result\n\n").quote(&first.into());
        let second = self.call(&prompt.instruct("\n## Its faults\n\n").lines(&refusal.into()))?;
        self.submit(order, &second).map_err(failed)?.map_or(Ok(()), |refusal| {
            Err(RunnerError::Failed(refusal.lines().next().unwrap_or_default().into()))
        })
    }

    /// The faults, if the answer is refused.
    fn submit(&self, order: &Order, answer: &str) -> Result<Option<String>, Error> {
        let (gate, view) =
            (Gate::open(self.cx, self.vault, TURN)?, View::open(self.cx, self.vault)?);
        // Someone may have answered it by hand meanwhile.
        if !view.exists(&order.file(self.vault))
            || Leases::of(self.cx, &view)?.proposal(order).is_some()
        {
            return Ok(None);
        }
        let submission = Submission { cx: self.cx, gate: &gate, view, order, dry_run: false };
        let submitted = submit::answer(submission, answer.into())?;
        if !submitted.faults.is_empty() {
            return Ok(Some(submitted.render(&Screen::Pipe)));
        }
        let mut shared = self.shared();
        shared.reply.answered.push(order.id.clone());
        shared.reply.proposals.extend(submitted.outcome.id);
        Ok(None)
    }
}

impl Reply for Ran {
    fn render(&self, screen: &Screen) -> String {
        let failure = |Failure { id, title, attempts, error }: &Failure| {
            let next = if *attempts < MOST_ATTEMPTS {
                "the next run tries again".into()
            } else {
                format!("`rutter work retry {id}` or `work drop {id}`")
            };
            format!(
                "{} {}\n",
                screen.paint(BAD, &format!("{id} failed")),
                printable(&format!(
                    "({title}; attempt {attempts} of {MOST_ATTEMPTS}): {error}\n  {next}"
                ))
            )
        };
        let mut lines = vec![format!(
            "Answered {} in {}.",
            count(self.answered.len(), "work order"),
            count(self.calls, "call")
        )];
        let tallies = [
            (
                self.failed,
                "order",
                "failed for good; `rutter work retry` or `work drop` lets the work go on",
            ),
            (self.remaining, "order", "left; run this again to go on"),
            (
                self.withheld,
                "private order",
                "not sent: list the project under `private` of a runner in config.toml",
            ),
            (self.proposals.len(), "proposal", "made: `rutter inbox --review`"),
        ];
        lines.extend(self.stopped.iter().map(|reason| format!("Stopped: {reason}.")));
        for (number, noun, rest) in tallies.into_iter().filter(|(number, ..)| *number > 0) {
            lines.push(format!("{} {rest}.", count(number, noun)));
        }
        let summary = printable(&(lines.join("\n") + "\n")).into_owned();
        self.failures.iter().map(failure).chain([summary]).collect()
    }

    fn exit(&self) -> Exit {
        if self.failures.is_empty() && self.stopped.is_none() && self.failed == 0 {
            Exit::Done
        } else {
            Exit::Objection
        }
    }
}
