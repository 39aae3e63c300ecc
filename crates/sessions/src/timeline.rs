//! `sessions`: this device's digests and every machine's records, as one timeline.

use std::collections::HashMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rutter_context::{
    Context, Cx, Error, FAINT, Op, PLACE, Projects, Read, Reply, STRONG, Screen, period,
};
use rutter_core::reference::Part;
use rutter_core::text::{count, fold, printable, slice, truncate};
use rutter_hosts::Host;
use rutter_vault::Vault;
use rutter_vault::git::Commit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::archive::{self, Archive, Injection, Summary};
use crate::record::{Record, record_files};

const DEFAULT_LIMIT: usize = 20;
const SHORT_ID: usize = 8;
const TITLE_CHARS: usize = 80;

/// List past sessions, newest first, or show one
///
/// What was said is there for the sessions of this device; other machines' have their commits.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sessions {
    /// Show this session: its id, or the start of it
    id: Option<String>,
    /// Only this project's: a name, id or remote
    #[arg(long)]
    project: Option<String>,
    /// Only this host's
    #[arg(long)]
    host: Option<Host>,
    /// Only on or after: 2026-03-14, 2026-03, today, yesterday, 10d or 3w
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// How many to list [default: 20]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

/// The sessions that `sessions` lists.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Timeline {
    sessions: Vec<Session>,
    /// How many older ones the limit left out.
    more: usize,
    /// Why some digests are not listed.
    degraded: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Session {
    id: String,
    host: String,
    machine: String,
    project: Option<String>,
    branch: Option<String>,
    #[schemars(with = "Option<String>")]
    started: Option<Timestamp>,
    #[schemars(with = "String")]
    ended: Timestamp,
    /// The first thing that the user said.
    title: Option<String>,
    turns: u32,
    commits: Vec<Commit>,
    private: bool,
    /// What `rutter show` takes; absent if this device has no digest.
    #[serde(rename = "ref")]
    reference: Option<String>,
    /// Only when one session is shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<Detail>,
    #[serde(skip)]
    names: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Detail {
    digest: Option<String>,
    injected: Vec<Injection>,
}

impl Op for Sessions {
    const NAME: &'static str = "sessions";
    type Access = Read;
    type Reply = Timeline;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Timeline, Error> {
        let archive = Archive::of(cx)?;
        archive.catch_up_briefly(cx);
        let vault = cx.home_vault_if_any()?;
        let projects = vault.as_ref().map(Projects::load).unwrap_or_default();
        let (mut summaries, mut faults) = (Vec::new(), Vec::new());
        for summary in archive.summaries_or_faults() {
            match summary {
                Ok(summary) => summaries.push(summary),
                Err(fault) => faults.push(fault),
            }
        }
        let degraded = faults.first().map(|first| {
            format!("left out {} that cannot be read: {first}", count(faults.len(), "digest"))
        });
        let mut sessions = gather(cx, summaries, vault.as_ref(), &projects);
        if let Some(given) = &self.id {
            archive.refuse_forgotten(given)?;
            let id = archive::pick(given, sessions.iter().map(|session| session.id.as_str()))?;
            sessions.retain(|session| session.id == id);
            let pieces = archive.read(&id, &Part::Whole).unwrap_or_default();
            let bodies = pieces.iter().map(|piece| archive::body_of(&piece.text));
            let digest = bodies.collect::<Vec<_>>().join("\n");
            let digest = Some(digest.trim().to_owned()).filter(|text| !text.is_empty());
            sessions[0].detail = Some(Detail { digest, injected: archive.usage(&id).injections() });
            return Ok(Timeline { sessions, more: 0, degraded });
        }
        let since = self.since.as_deref().map(|text| period::parse(text, cx)).transpose()?;
        let wanted = self.project.as_ref().map(|name| {
            let pages = projects.named(name).into_iter().flat_map(|project| project.pages);
            pages.flat_map(|page| page.sure_names()).chain([fold(name)]).collect::<Vec<_>>()
        });
        sessions.retain(|session| {
            self.host.is_none_or(|host| host.name() == session.host)
                && since.is_none_or(|(first, _)| local(session.ended).date() >= first)
                && wanted
                    .as_ref()
                    .is_none_or(|names| names.iter().any(|name| session.names.contains(name)))
        });
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT);
        let more = sessions.len().saturating_sub(limit);
        sessions.truncate(limit);
        Ok(Timeline { sessions, more, degraded })
    }
}

fn gather(
    cx: &Context<'_>,
    summaries: Vec<Summary>,
    vault: Option<&Vault>,
    projects: &Projects,
) -> Vec<Session> {
    let reader = cx.home_reader();
    let title_of = |id: &Option<String>| Some(projects.with_id(id.as_ref()?)?.title.clone());
    let mut sessions: HashMap<String, Session> = HashMap::new();
    for Summary { id, origin, host, title, started, ended, turns, .. } in summaries {
        let names = origin.project.iter().chain(&origin.project_name).chain(&origin.remotes);
        let session = Session {
            names: names.map(|name| fold(name)).collect(),
            private: reader.is_private_session(&origin.fields()),
            reference: Some(format!("session:{id}")),
            project: title_of(&origin.project).or(origin.project_name),
            host: host.name().into(),
            machine: cx.machine(),
            branch: origin.branch,
            started: Some(started),
            id: id.clone(),
            ended,
            title: Some(title).filter(|title| !title.is_empty()),
            turns,
            ..Session::default()
        };
        sessions.insert(id, session);
    }
    for (vault, path) in vault
        .iter()
        .flat_map(|vault| record_files(vault).into_iter().map(move |path| (vault, path)))
    {
        let Some((record, project)) = Record::read(vault, &path) else { continue };
        let fields = Vec::from_iter(project.iter().map(|id| ("project".to_owned(), fold(id))));
        if !reader.may_read(&path, &fields) {
            continue;
        }
        let id = archive::id_of(&record.session);
        let session = sessions.entry(id.clone()).or_insert_with(|| Session {
            id,
            host: record.host,
            ..Session::default()
        });
        session.project = title_of(&project).or(session.project.take());
        session.names.extend(project.as_deref().map(fold));
        session.machine = record.machine;
        session.branch = record.branch.or(session.branch.take());
        session.ended = session.ended.max(record.ended);
        session.private |= vault.is_private(&path);
        session.commits.extend(record.commits);
    }
    let mut sessions: Vec<Session> = sessions.into_values().collect();
    sessions.sort_by(|a, b| (b.ended, &b.id).cmp(&(a.ended, &a.id)));
    sessions
}

fn local(time: Timestamp) -> jiff::ZonedDateTime {
    time.to_zoned_datetime(TimeZone::system())
}

impl Session {
    fn facts(&self) -> String {
        let counted = |number: usize, noun| (number > 0).then(|| count(number, noun));
        let facts = [
            Some(format!("{} on {}", self.host, self.machine)),
            self.branch.clone(),
            counted(self.turns as usize, "turn"),
            counted(self.commits.len(), "commit"),
            self.private.then(|| "private".into()),
        ];
        facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    fn in_full(&self, detail: &Detail, screen: &Screen) -> String {
        let about = format!("{} · {}", local(self.ended).strftime("%Y-%m-%d %H:%M"), self.facts());
        let project = screen.paint(STRONG, self.project.as_deref().unwrap_or("No project"));
        let id = screen.paint(PLACE, &self.id);
        let mut text = format!("{project} {id}\n{}", screen.line(FAINT, &about));
        let mut list = |title: &str, lines: Vec<String>| {
            if !lines.is_empty() {
                text += &format!("\n{}\n", screen.paint(STRONG, title));
                text.extend(lines.iter().map(|line| format!("- {}\n", printable(line))));
            }
        };
        let commits = self.commits.iter().map(|one| format!("{} {}", one.hash, one.subject));
        list("Commits", commits.collect());
        list("Injected", detail.injected.iter().map(Injection::describe).collect());
        let absent = "This device has no digest of what was said.";
        format!("{text}\n{}\n", printable(detail.digest.as_deref().unwrap_or(absent)))
    }
}

impl Reply for Timeline {
    fn render(&self, screen: &Screen) -> String {
        if let [session @ Session { detail: Some(detail), .. }] = &self.sessions[..] {
            return session.in_full(detail, screen);
        }
        let (mut text, mut day) = (String::new(), None);
        for session in &self.sessions {
            let time = local(session.ended);
            if day.replace(time.date()) != Some(time.date()) {
                text += if text.is_empty() { "" } else { "\n" };
                text += &screen.line(STRONG, &time.strftime("%A %Y-%m-%d").to_string());
            }
            text += &format!(
                "  {} {} {} {}\n",
                time.strftime("%H:%M"),
                screen.paint(PLACE, self.short_id(&session.id)),
                screen.paint(STRONG, session.project.as_deref().unwrap_or("-")),
                screen.paint(FAINT, &session.facts()),
            );
            let gist =
                session.title.as_ref().or(session.commits.last().map(|commit| &commit.subject));
            text.extend(
                gist.map(|gist| format!("        {}\n", printable(&truncate(gist, TITLE_CHARS)))),
            );
        }
        text
    }

    fn notices(&self) -> Vec<String> {
        let advice = "no sessions; `rutter connect HOST` captures new ones, and `rutter import \
                      --host HOST` brings in past ones";
        let none = (self.sessions.len() + self.more == 0).then(|| advice.to_owned());
        let more = (self.more > 0).then(|| format!("{} older; -n lists more", self.more));
        self.degraded.clone().or(none).into_iter().chain(more).collect()
    }
}

impl Timeline {
    /// Codex's ids start with the time, so those of one minute need more than the usual length.
    fn short_id<'a>(&self, id: &'a str) -> &'a str {
        let shared =
            |other: &Session| other.id.bytes().zip(id.bytes()).take_while(|(a, b)| a == b).count();
        let longest = self.sessions.iter().filter(|other| other.id != id).map(shared).max();
        slice(id, 0..longest.map_or(0, |length| length + 1).max(SHORT_ID))
    }
}
