//! The device's archive: a Markdown digest of each session, and what was injected into it. It is
//! searched and backed up, and never syncs.
//!
//! `<id>.md` is a digest, and `<id>.2.md` its second part. `.state/` holds what capture needs to
//! carry on, `.usage/` the injections, and `.forgotten/` an empty file for each hash that `forget`
//! has barred.

mod compose;
mod ingest;
mod origin;
mod turns;
mod usage;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) use ingest::{Summary, Transcript};
pub(crate) use origin::{Origin, Places};
use rutter_core::frontmatter::Frontmatter;
use rutter_core::hash;
use rutter_core::reference::Part;
use rutter_core::text::{LineSpan, Lines, count, slice};
use rutter_vault::disk::{self, Lock};
pub(crate) use turns::Turn;
pub(crate) use usage::{Injection, Kind as InjectionKind, Occasion, Shown, Usage};

use crate::context::Context;
use crate::sessions::Marker;
use crate::{Error, state};

const LONGEST_ID: usize = 64;
const SHORTEST_PREFIX: usize = 4;
const STATE: &str = ".state";
const USAGE: &str = ".usage";
const FORGOTTEN: &str = ".forgotten";

pub(crate) struct Archive {
    folder: PathBuf,
}

/// Some lines of one of a digest's files.
pub(crate) struct Piece {
    pub path: String,
    pub lines: LineSpan,
    pub text: String,
}

#[derive(Default)]
pub(crate) struct CaughtUp {
    pub digested: usize,
    pub faults: Vec<String>,
}

/// The host's id for a session, unless that cannot be a file's name.
pub(crate) fn id_of(session: &str) -> String {
    let is_plain = session.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if is_plain && (1..=LONGEST_ID).contains(&session.len()) {
        session.to_owned()
    } else {
        hash::short(session.as_bytes(), 24)
    }
}

/// The id of the session to which a file of the archive belongs.
pub(crate) fn id_in(path: &str) -> &str {
    rutter_core::path::file_name(path).split('.').next().unwrap_or_default()
}

/// The one of `ids` that `given` is, or is the start of.
pub(crate) fn pick<'a>(given: &str, ids: impl Iterator<Item = &'a str>) -> Result<String, Error> {
    let given = given.strip_prefix("session:").unwrap_or(given);
    let given = given.split('#').next().unwrap_or_default();
    let fits = |id: &&str| *id == given || given.len() >= SHORTEST_PREFIX && id.starts_with(given);
    let mut found: Vec<&str> = ids.filter(fits).collect();
    found.sort();
    found.dedup();
    match found[..] {
        [] => Err(Error::failure("not-found", format!("there is no session `{given}`"))
            .hint("`rutter sessions` lists them")),
        [first, ..] if first == given || found.len() == 1 => Ok(first.into()),
        _ => Err(Error::usage(format!("`{given}` starts the ids of {} sessions", found.len()))
            .hint(format!("give more of one: {}", found[..found.len().min(5)].join(", ")))),
    }
}

pub(crate) fn body_of(digest: &str) -> &str {
    slice(digest, Frontmatter::parse(digest).body_start..digest.len())
}

/// The turn in which `line` of a digest stands.
pub(crate) fn turn_at(digest: &str, line: u32) -> Option<u32> {
    digest.lines().take(line as usize).filter_map(compose::turn_of).last()
}

impl Archive {
    pub fn of(cx: &Context<'_>) -> Result<Self, Error> {
        Ok(Self { folder: cx.environment.data_folder()?.join("archive") })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Held while digests are written.
    pub fn lock(&self, patience: Duration) -> Result<Lock, Error> {
        Lock::acquire(&self.folder.join(".lock"), patience)?.ok_or_else(|| {
            Error::failure("busy", "another rutter process is writing to the archive")
                .hint("try again in a moment")
        })
    }

    pub fn ids(&self) -> Vec<String> {
        let id =
            |file: PathBuf| Some(file.file_name()?.to_str()?.strip_suffix(".json")?.to_owned());
        disk::list(&self.folder.join(STATE)).into_iter().filter_map(id).collect()
    }

    pub fn summary(&self, id: &str) -> Result<Option<Summary>, Error> {
        state::load(&self.state_file(id, "json"))
    }

    pub fn has_digest(&self, id: &str) -> bool {
        self.folder.join(part_name(id, 1)).exists()
    }

    pub fn summaries(&self) -> Vec<Summary> {
        self.summaries_or_faults().flatten().collect()
    }

    /// For each digest, its summary or why that cannot be read.
    pub fn summaries_or_faults(&self) -> impl Iterator<Item = Result<Summary, Error>> {
        let digested = self.ids().into_iter().filter(|id| self.has_digest(id));
        digested.filter_map(|id| self.summary(&id).transpose())
    }

    pub fn usage(&self, id: &str) -> usage::Usage {
        usage::Usage::at(self.folder.join(USAGE).join(format!("{id}.jsonl")))
    }

    /// What mining found in a session, and what has become of it.
    pub fn mined_file(&self, id: &str) -> PathBuf {
        self.state_file(id, "mined")
    }

    /// Every file that holds something of a session.
    pub fn files_of(&self, id: &str) -> Vec<PathBuf> {
        let state = [
            self.state_file(id, "json"),
            self.state_file(id, "seen"),
            self.mined_file(id),
            self.usage(id).file,
        ];
        let parts = self.parts(id).into_iter().map(|name| self.folder.join(name));
        parts.chain(state.into_iter().filter(|file| file.exists())).collect()
    }

    /// The whole of a digest, part by part, or the lines of one turn.
    pub fn read(&self, id: &str, wanted: &Part) -> Result<Vec<Piece>, Error> {
        let (mut pieces, mut last_turn) = (Vec::new(), 0);
        for path in self.parts(id) {
            let text = disk::read_text(&self.folder.join(&path))?.unwrap_or_default();
            let lines = Lines::new(&text);
            let turns: Vec<(u32, u32)> = text
                .lines()
                .zip(1..)
                .filter_map(|(line, at)| Some((compose::turn_of(line)?, at)))
                .collect();
            last_turn = turns.last().map_or(last_turn, |(turn, _)| *turn);
            let span = match wanted {
                Part::Whole => Some(LineSpan::new(1, lines.count())),
                Part::Lines(span) if pieces.is_empty() && span.start <= lines.count() => {
                    Some(LineSpan::new(span.start, span.end.min(lines.count())))
                }
                Part::Turn(number) => {
                    turns.iter().position(|(turn, _)| turn == number).map(|index| {
                        let end = turns.get(index + 1).map_or(lines.count(), |(_, next)| next - 2);
                        LineSpan::new(turns[index].1, end.max(turns[index].1))
                    })
                }
                _ => None,
            };
            pieces.extend(span.map(|span| Piece {
                text: lines.text(span).into(),
                lines: span,
                path,
            }));
        }
        if pieces.is_empty() {
            let message = format!(
                "the session {id} has no such part; it has {}",
                count(last_turn as usize, "turn")
            );
            return Err(Error::failure("not-found", message).hint("use #turn=N, or no part at all"));
        }
        Ok(pieces)
    }

    pub fn is_forgotten(&self, key: &str) -> bool {
        self.tombstone(key).exists()
    }

    /// Keeps the session or text that `key` names from being taken in again.
    pub fn bar(&self, key: &str) -> Result<(), Error> {
        disk::create_private_folder(&self.folder.join(FORGOTTEN))?;
        Ok(disk::write(&self.tombstone(key), b"")?)
    }

    /// Digests what the transcripts of open and recently ended sessions have gained.
    pub fn catch_up(&self, cx: &Context<'_>, patience: Duration) -> Result<CaughtUp, Error> {
        let mut done = CaughtUp::default();
        for marker in Marker::all(cx)? {
            match self.take_in(cx, &marker, patience) {
                Ok(grew) => done.digested += usize::from(grew),
                Err(error) => {
                    done.faults
                        .push(format!("the session {} waits: {error}", id_of(&marker.session)));
                    continue;
                }
            }
            if marker.is_spent(cx.now()) {
                marker.remove(cx)?;
            }
        }
        Ok(done)
    }

    /// Before the archive is read. What fails here is tried again, and logged, after the next hook.
    pub fn catch_up_briefly(&self, cx: &Context<'_>) {
        let _ = self.catch_up(cx, Duration::from_secs(2));
    }

    fn take_in(
        &self,
        cx: &Context<'_>,
        marker: &Marker,
        patience: Duration,
    ) -> Result<bool, Error> {
        let Some(file) = marker.transcript.as_ref().filter(|file| file.is_file()) else {
            return Ok(false);
        };
        let id = id_of(&marker.session);
        if self.is_forgotten(&id)
            || self.summary(&id)?.is_some_and(|summary| summary.has_all_of(file))
        {
            return Ok(false);
        }
        // Without the vault's settings, the level is not known.
        let vault = cx.recording_vault(marker.vault.as_deref())?;
        let places = Places::of(Some(&vault));
        let Some(origin) =
            places.origin(&marker.identities(), Some(&marker.folder), marker.branch())
        else {
            return Ok(false);
        };
        let transcript = Transcript { host: marker.host, file, session: &marker.session, origin };
        Ok(self.ingest(cx, transcript, patience, &|_| {})?.entries > 0)
    }

    fn parts(&self, id: &str) -> Vec<String> {
        (1..)
            .map(|number| part_name(id, number))
            .take_while(|name| self.folder.join(name).exists())
            .collect()
    }

    fn state_file(&self, id: &str, extension: &str) -> PathBuf {
        self.folder.join(STATE).join(format!("{id}.{extension}"))
    }

    fn tombstone(&self, key: &str) -> PathBuf {
        self.folder.join(FORGOTTEN).join(hash::short(key.as_bytes(), 32))
    }
}

fn part_name(id: &str, number: u32) -> String {
    if number == 1 { format!("{id}.md") } else { format!("{id}.{number}.md") }
}
