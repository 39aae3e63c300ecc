//! What rutter does at each point of a session. Nothing here uses the network or waits for a lock.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rutter_core::secrets;
use rutter_core::text::one_line;
use rutter_hosts::{Event, Host, Moment, Source};
use rutter_vault::disk;
pub use rutter_vault::git::Curfew;
use rutter_vault::git::Repo;

use crate::archive::{self, Archive, Injection, InjectionKind};
use crate::brief::{self, Audience};
use crate::context::{Context, Cx, Publish};
use crate::{Environment, Error, capture, edited, opened, search, sessions};

/// Git gets this share of a hook's time, which leaves enough to store what it has said.
const GIT_SHARE: f32 = 0.6;
const LOG_BYTES: u64 = 256 << 10;
/// Codex may report a resumed session and its compaction as two starts, one right after the other.
const REPEATED_START: jiff::SignedDuration = jiff::SignedDuration::from_secs(2);

/// How long a hook may take. At the end of a session, hosts allow as little as one second.
pub fn time_allowed(moment: Moment) -> Duration {
    Duration::from_millis(match moment {
        Moment::Start | Moment::Subagent => 2_000,
        Moment::Prompt | Moment::BeforeTool | Moment::AfterTool => 1_500,
        Moment::Compact | Moment::End => 900,
    })
}

/// Acts on `event`, and gives the text to put before the model, if any.
pub fn handle(environment: &Environment, event: &Event) -> Result<Option<String>, Error> {
    if environment.is_worker() {
        return Ok(None);
    }
    let deadline = Instant::now() + time_allowed(event.moment).mul_f32(GIT_SHARE);
    let folder = event.folder.clone().unwrap_or_else(|| environment.folder.clone());
    let environment = &Environment { folder, ..environment.clone() };
    let cx = Cx::<Publish>::new(environment)?;
    note_firing(&cx, event.host);
    cx.home_folder()?;
    let or_log = |outcome: Result<(), Error>| {
        outcome.unwrap_or_else(|error| log_failure(environment, &error.message));
    };
    let observe = || {
        let repo = Repo::discover(&environment.folder, deadline);
        or_log(sessions::observe(&cx, event, repo.as_ref(), deadline));
        repo
    };
    match event.moment {
        Moment::Start => {
            let repo = observe();
            or_log(record_waiting(&cx));
            let brief = brief_once(&cx, event, repo.as_ref(), Audience::Session);
            or_log(capture::request(&cx));
            brief
        }
        Moment::Subagent => {
            let repo = Repo::discover(&environment.folder, deadline);
            brief_once(&cx, event, repo.as_ref(), Audience::Subagent)
        }
        Moment::Prompt => match event.prompt.as_deref().filter(|_| event.can_inject()) {
            Some(prompt) => search::recall(&cx, &archive::id_of(&event.session), prompt, observe),
            None => Ok(observe().and(None)),
        },
        Moment::AfterTool if event.can_inject() => {
            let session = archive::id_of(&event.session);
            match event.edited.is_empty() {
                true => opened::report(&cx, &session, &event.read),
                false => edited::report(&cx, &session, &event.edited),
            }
        }
        Moment::BeforeTool | Moment::AfterTool => Ok(None),
        Moment::Compact | Moment::End => {
            observe();
            or_log(capture::request(&cx));
            record_waiting(&cx).map(|()| None)
        }
    }
}

fn brief_once(
    cx: &Context<'_>,
    event: &Event,
    repo: Option<&Repo>,
    audience: Audience,
) -> Result<Option<String>, Error> {
    let Some((text, directives)) = brief::for_session(cx, repo, audience, event.host)? else {
        return Ok(None);
    };
    let usage = Archive::of(cx)?.usage(&archive::id_of(&event.session));
    let injection = Injection::new(InjectionKind::Brief, &text, cx.now());
    let may_repeat = event.host == Host::Codex && event.source == Source::Compact;
    if may_repeat && was_just_given(&injection, usage.injections()) {
        return Ok(None);
    }
    let given = |(place, line): (String, String)| Injection {
        reference: Some(place),
        ..Injection::new(InjectionKind::Directive, &line, cx.now())
    };
    let injections: Vec<Injection> =
        [injection].into_iter().chain(directives.into_iter().map(given)).collect();
    usage.add(&injections).unwrap_or_else(|error| log_failure(cx.environment, &error.message));
    Ok(Some(text))
}

/// Whether the last injection was this brief, a moment ago, at a resume: that is, not the first.
fn was_just_given(brief: &Injection, mut earlier: Vec<Injection>) -> bool {
    earlier.retain(|one| one.kind != InjectionKind::Directive);
    let [_, .., last] = &earlier[..] else { return false };
    (last.kind, last.chars) == (brief.kind, brief.chars)
        && brief.time.duration_since(last.time) < REPEATED_START
}

/// If another process is writing to the vault, the detached capture waits in the hook's place.
fn record_waiting(cx: &Cx<'_, Publish>) -> Result<(), Error> {
    if sessions::waiting(cx) == 0 {
        return Ok(());
    }
    match sessions::drain(cx, &cx.home_vault()?, Duration::ZERO) {
        Ok(drained) if !drained.faults.is_empty() => {
            Err(Error::failure("capture", drained.faults.join("; ")))
        }
        Err(error) if error.code != "busy" => Err(error),
        _ => Ok(()),
    }
}

/// Holds the time at which a hook of `host` last fired.
pub(crate) fn firing_file(environment: &Environment, host: Host) -> Result<PathBuf, Error> {
    Ok(environment.data_folder()?.join("fired").join(host.name()))
}

fn note_firing(cx: &Context<'_>, host: Host) {
    if let Ok(file) = firing_file(cx.environment, host) {
        // Only `doctor` reads it.
        let _ = disk::jot(&file, format!("{:.0}\n", cx.now()).as_bytes());
    }
}

pub(crate) fn log_file(environment: &Environment) -> Result<PathBuf, Error> {
    Ok(environment.data_folder()?.join("hooks.log"))
}

/// The failures logged within `period`, oldest first.
pub(crate) fn recent_failures(cx: &Context<'_>, period: jiff::SignedDuration) -> Vec<String> {
    let log = log_file(cx.environment).ok().and_then(|file| std::fs::read_to_string(file).ok());
    let recent = |line: &str| {
        let (time, message) = line.split_once(' ')?;
        (cx.now().duration_since(time.parse().ok()?) < period).then(|| message.to_owned())
    };
    log.unwrap_or_default().lines().filter_map(recent).collect()
}

/// A hook has nowhere else to report to, so a failure to log is dropped.
pub fn log_failure(environment: &Environment, message: &str) {
    let Ok(file) = log_file(environment) else { return };
    if file.metadata().is_ok_and(|file| file.len() > LOG_BYTES) {
        let _ = std::fs::rename(&file, file.with_extension("old.log"));
    }
    let line = format!("{:.0} {}\n", (environment.clock)(), one_line(&secrets::redact(message)));
    let _ = disk::append(&file, line.as_bytes());
}
