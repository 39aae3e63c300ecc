//! `rutter hook`: what an agent host runs. Whatever happens, it ends in time and exits with 0.

use std::ffi::OsString;

use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::{Command, ValueEnum, arg, value_parser};
use rutter_hosts::{Event, Host};
use rutter_ops::Environment;
use rutter_ops::hook::{ExitDeadline, handle, log_failure, time_allowed};
use serde_json::Value;

use crate::arguments::subcommand_position;
use crate::output;

/// A host writes the event as it starts the hook.
const INPUT_TIME: Duration = Duration::from_millis(500);

/// For `--help` only.
pub fn command() -> Command {
    let host = arg!(--host <HOST> "The host that sends the event").required(true);
    Command::new("hook")
        .about("Handle an agent host's event, given as JSON on standard input")
        .after_help(
            "`rutter connect` has the host run this. It always exits with 0; failures go to \
             hooks.log in rutter's data folder.",
        )
        .arg(host.value_parser(value_parser!(Host)))
}

pub fn is_called(arguments: &[OsString]) -> bool {
    let wants_help = arguments.iter().any(|argument| argument == "--help" || argument == "-h");
    // In `rutter --host claude hook`, the host stands where a subcommand would.
    let is_hook = |at: usize| {
        arguments[at] == "hook"
            || arguments[at - 1] == "--host" && arguments[at..].contains(&"hook".into())
    };
    !wants_help && subcommand_position(arguments).is_some_and(is_hook)
}

pub fn run(arguments: &[OsString]) {
    let environment = Environment {
        vault: option(arguments, "--vault").map(Into::into),
        ..Environment::of_process()
    };
    if let Err(failure) = respond(&environment, arguments) {
        log_failure(&environment, &failure);
    }
}

fn respond(environment: &Environment, arguments: &[OsString]) -> Result<(), String> {
    let name = option(arguments, "--host").ok_or("--host is missing")?;
    let host = Host::from_str(&name.to_string_lossy(), true)?;
    let payload = within(INPUT_TIME, "waiting for the event", read_event)?;
    let Some(mut event) = Event::read(host, &payload) else { return Ok(()) };
    if let Some(objection) = event.objection() {
        return output::print(&format!("{objection}\n")).map_err(|error| error.message);
    }
    environment.folders().iter().for_each(|folders| event.locate(folders));
    let environment = environment.clone();
    let time = time_allowed(event.moment);
    let exit_deadline = ExitDeadline::set(Instant::now() + time);
    let reply = within(time, "handling the event", move || {
        let told = handle(&environment, &event).map_err(|error| error.message)?;
        Ok(told.and_then(|told| event.reply(&told.text, told.notice.as_deref())))
    });
    exit_deadline.enforce();
    let Some(reply) = reply? else { return Ok(()) };
    output::print(&format!("{reply}\n")).map_err(|error| error.message)
}

/// Stops at the end of the first JSON value, since a host may leave the pipe open.
fn read_event() -> Result<Value, String> {
    let first = serde_json::Deserializer::from_reader(std::io::stdin().lock()).into_iter().next();
    first
        .ok_or("there is no event on standard input")?
        .map_err(|error| format!("the event is not JSON: {error}"))
}

/// Work that overruns is abandoned when the process ends; the next writer finishes its plan.
fn within<T: Send + 'static>(
    time: Duration,
    what: &str,
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    let (sender, receiver) = mpsc::channel();
    let worker = move || sender.send(output::catching_panics(work).flatten());
    std::thread::Builder::new().spawn(worker).map_err(|error| error.to_string())?;
    receiver.recv_timeout(time).map_err(|_| format!("gave up {what} after {time:?}"))?
}

/// Other arguments are passed over: they may be meant for a later version.
fn option(arguments: &[OsString], name: &str) -> Option<OsString> {
    let separate = arguments.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1].clone());
    separate.or_else(|| {
        arguments.iter().find_map(|argument| {
            Some(argument.to_str()?.strip_prefix(name)?.strip_prefix('=')?.into())
        })
    })
}
