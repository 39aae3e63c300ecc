//! What rutter does at each point of a session. Nothing here uses the network or waits for a lock.

use std::path::Path;
use std::time::{Duration, Instant};

use rutter_context::{Cause, Context, Cx, Environment, Error, Publish, Read, background, hook_log};
use rutter_core::failure;
use rutter_gate::spool;
use rutter_hosts::{Event, Host, Moment, Source};
use rutter_sessions::{Archive, Injection, InjectionKind, Occasion, archive, marks};
use rutter_vault::git::Repo;

use crate::brief::{Given, Recipient};
use crate::moments::{Cue, Listener};
use crate::resume::Session;
use crate::{brief, edited, moments, opened};

pub use rutter_context::hook_log::log_failure;
pub use rutter_vault::git::ExitDeadline;

pub use crate::moments::Told;

/// Git gets this share of a hook's time, which leaves enough to store what it has said.
const GIT_SHARE: f32 = 0.6;
/// Codex may report a resumed session and its compaction as two starts, one right after the other.
const REPEATED_START: jiff::SignedDuration = jiff::SignedDuration::from_secs(2);

/// How long a hook may take. At the end of a session, hosts allow as little as one second.
pub fn time_allowed(moment: Moment) -> Duration {
    Duration::from_millis(match moment {
        Moment::Start | Moment::Subagent => 2_000,
        Moment::Prompt | Moment::BeforeTool | Moment::AfterTool => 1_500,
        Moment::Compact | Moment::Idle | Moment::End => 900,
    })
}

/// Acts on `event`, and gives what to put before the model, if anything.
pub fn handle(environment: &Environment, event: &Event) -> Result<Option<Told>, Error> {
    if environment.is_worker() {
        return Ok(None);
    }
    let deadline = Instant::now() + time_allowed(event.moment).mul_f32(GIT_SHARE);
    let folder = event.folder.clone().unwrap_or_else(|| environment.folder.clone());
    let environment = &Environment { folder, ..environment.clone() };
    let cx = Cx::<Publish>::new(environment)?;
    if event.moment != Moment::BeforeTool {
        hook_log::note_firing(&cx, event.host);
    }
    if cx.home_folder().is_err()
        && let Some(team) = cx.trusted_project_vault()?
    {
        return as_guest(environment, team.root(), event, deadline);
    }
    cx.home_folder()?;
    let or_log = |outcome: Result<(), Error>| {
        outcome.unwrap_or_else(|error| log_failure(environment, &error.message));
    };
    let observe = || {
        let repo = Repo::discover(&environment.folder, deadline);
        or_log(marks::observe(&cx, event, repo.as_ref(), deadline));
        repo
    };
    let session = archive::id_of(&event.session);
    let usage = Archive::of(&cx)?.usage(&session).of_agent(event.agent.as_deref());
    let listener = Listener { host: event.host, session: &session, usage: &usage };
    match event.moment {
        Moment::Start => {
            let repo = observe();
            or_log(record_waiting(&cx));
            let brief = brief_once(&cx, event, &listener, repo.as_ref(), Recipient::Session);
            or_log(background::request_capture(&cx));
            brief
        }
        Moment::Subagent => {
            let repo = Repo::discover(&environment.folder, deadline);
            brief_once(&cx, event, &listener, repo.as_ref(), Recipient::Subagent)
        }
        Moment::Prompt => match event.prompt.as_deref().filter(|_| event.can_inject()) {
            Some(prompt) => moments::at_prompt(&cx, &listener, prompt, observe),
            None => Ok(observe().and(None)),
        },
        Moment::BeforeTool | Moment::AfterTool if !event.can_inject() => Ok(None),
        Moment::BeforeTool => before_tool(&cx, event, &listener, &event.edited),
        Moment::AfterTool => after_tool(&cx, event, &listener),
        Moment::Compact | Moment::Idle | Moment::End => {
            observe();
            if event.moment == Moment::Compact && !event.host.starts_again() {
                or_log(usage.note_compaction(cx.now()));
            }
            or_log(background::request_capture(&cx));
            record_waiting(&cx).map(|()| None)
        }
    }
}

/// For someone who has only the team's vault. It is read as if it were theirs, and nothing is recorded,
/// since their sessions must not end up in it.
fn as_guest(
    environment: &Environment,
    team: &Path,
    event: &Event,
    deadline: Instant,
) -> Result<Option<Told>, Error> {
    let mut environment = Environment { vault: Some(team.into()), ..environment.clone() };
    environment.variables.insert("RUTTER_NO_BACKGROUND".into(), "1".into());
    let cx = Cx::<Read>::new(&environment)?;
    let session = archive::id_of(&event.session);
    let usage = Archive::of(&cx)?.usage(&session).of_agent(event.agent.as_deref());
    let listener = Listener { host: event.host, session: &session, usage: &usage };
    let repo = || Repo::discover(&environment.folder, deadline);
    match (event.moment, event.prompt.as_deref()) {
        _ if !event.can_inject() => Ok(None),
        (Moment::Start, _) => {
            brief_once(&cx, event, &listener, repo().as_ref(), Recipient::Session)
        }
        (Moment::Subagent, _) => {
            brief_once(&cx, event, &listener, repo().as_ref(), Recipient::Subagent)
        }
        (Moment::Prompt, Some(prompt)) => moments::at_prompt(&cx, &listener, prompt, repo),
        (Moment::BeforeTool, _) => before_tool(&cx, event, &listener, &event.edited),
        (Moment::AfterTool, _) => after_tool(&cx, event, &listener),
        _ => Ok(None),
    }
}

fn before_tool(
    cx: &Context<'_>,
    event: &Event,
    listener: &Listener<'_>,
    files: &[std::path::PathBuf],
) -> Result<Option<Told>, Error> {
    moments::at_tool(cx, listener, &event.command.as_deref().map_or(Cue::Edit(files), Cue::Command))
}

fn after_tool(
    cx: &Context<'_>,
    event: &Event,
    listener: &Listener<'_>,
) -> Result<Option<Told>, Error> {
    let of_notes = match (&event.edited[..], &event.read[..]) {
        ([], []) => None,
        ([], read) => opened::report(cx, listener.usage, read)?,
        (edited, _) => edited::report(cx, listener.usage, edited)?,
    };
    let printed = event.command.as_deref().zip(event.output.as_deref());
    let error = printed.filter(|(line, output)| failure::has_failed(line, output, event.failed));
    let remedy = error.map(|(_, output)| moments::at_tool(cx, listener, &Cue::Failure(output)));
    // A host that takes nothing before a tool still hears of a command once it has run, and of a
    // file when it is read.
    let late = (!event.host.injects_at(Moment::BeforeTool))
        .then(|| before_tool(cx, event, listener, &[&event.read[..], &event.edited].concat()));
    let of_history = [remedy.transpose()?.flatten(), late.transpose()?.flatten()];
    let all = of_notes.map(|text| Told { text, notice: None }).into_iter();
    Ok(all.chain(of_history.into_iter().flatten()).reduce(|first, next| Told {
        text: [first.text, next.text].into_iter().collect(),
        notice: first.notice.or(next.notice),
    }))
}

fn brief_once(
    cx: &Context<'_>,
    event: &Event,
    listener: &Listener<'_>,
    repo: Option<&Repo>,
    audience: Recipient,
) -> Result<Option<Told>, Error> {
    let usage = listener.usage;
    let or_log = |outcome: Result<(), Error>| {
        outcome.unwrap_or_else(|error| log_failure(cx.environment, &error.message));
    };
    let is_compacted = event.source == Source::Compact;
    let earlier = usage.injections();
    if is_compacted || event.source == Source::Clear {
        or_log(usage.note_compaction(cx.now()));
    }
    let session = Session { id: &event.session, is_compacted, shown: usage.shown() };
    let Some(Given { text, directives, quoted }) =
        brief::for_session(cx, repo, audience, event.host, Some(&session))?
    else {
        return Ok(None);
    };
    let injection = Injection::new(InjectionKind::Brief, &text, cx.now());
    if event.host == Host::Codex && is_compacted && was_just_given(&injection, earlier) {
        return Ok(None);
    }
    let notice = quoted.first().map(|first| match first.moment {
        Some(Occasion::AfterCompaction) => "rutter recalled what you decided in this session",
        _ => "rutter recalled where the work stood",
    });
    let notice = notice.filter(|_| cx.home_vault().is_ok_and(|vault| vault.recall().notice));
    let given = |(place, line): (String, String)| Injection {
        reference: Some(place),
        hashes: Injection::hashes_of(&line),
        ..Injection::new(InjectionKind::Directive, &line, cx.now())
    };
    let parts = directives.into_iter().map(given).chain(quoted);
    or_log(usage.add(&[injection].into_iter().chain(parts).collect::<Vec<_>>()));
    Ok(Some(Told { text, notice: notice.map(Into::into) }))
}

/// Whether the last injection was this brief, a moment ago, at a resume: that is, not the first.
fn was_just_given(brief: &Injection, mut earlier: Vec<Injection>) -> bool {
    earlier.retain(|one| one.kind != InjectionKind::Directive && !one.is_in_brief());
    let [_, .., last] = &earlier[..] else { return false };
    (last.kind, last.chars) == (brief.kind, brief.chars)
        && brief.time.duration_since(last.time) < REPEATED_START
}

/// If another process is writing to the vault, the detached capture waits in the hook's place.
fn record_waiting(cx: &Cx<'_, Publish>) -> Result<(), Error> {
    if rutter_sessions::spool::waiting(cx) == 0 {
        return Ok(());
    }
    match spool::drain(cx, &cx.home_vault()?, Duration::ZERO) {
        Ok(drained) if !drained.faults.is_empty() => {
            Err(Cause::Capture.error(drained.faults.join("; ")))
        }
        Err(error) if error.cause != Cause::Busy => Err(error),
        _ => Ok(()),
    }
}
