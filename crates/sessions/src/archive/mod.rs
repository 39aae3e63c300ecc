//! The device's archive: a Markdown digest of each session, and what was injected into it. It is
//! searched and backed up, and is no part of the vault's sync.
//!
//! `<id>.md` is a digest, and `<id>.2.md` its second part. `.state/` holds what capture needs to
//! carry on, `.usage/` the injections and what is muted, `.prompts/` the hashes by which forks are known, and
//! `.forgotten/` an empty file for each hash that `forget` has barred.

mod compose;
pub mod drift;
mod enrich;
mod forgetting;
mod forks;
mod ingest;
mod lines;
mod muted;
mod origin;
mod parcel;
mod reclassify;
mod source;
mod summary;
mod todo;
mod turns;
mod usage;
mod visits;

use std::path::{Path, PathBuf};
use std::time::Duration;

use rutter_context::{Cause, Context, Error, Reader, state};
use rutter_core::frontmatter::Frontmatter;
use rutter_core::hash;
use rutter_core::reference::Part;
use rutter_core::text::{LineSpan, Lines, count, slice};
use rutter_vault::disk::{self, Lock};

pub use forgetting::barred_name;
pub use ingest::Transcript;
pub use muted::{Muted, Subject};
pub use origin::{Origin, Places, identify};
pub use parcel::Parcel;
pub use source::Source;
pub use summary::Summary;
pub use turns::{Outcome, Speaker, Step, Turn, speaker_at};
pub use usage::{Injection, InjectionKind, Occasion, Shown, Usage};

const LONGEST_ID: usize = 64;

const STATE: &str = ".state";
const USAGE: &str = ".usage";
const FORGOTTEN: &str = ".forgotten";

/// The sessions of this device. It lists and reads only those that its caller may read.
pub struct Archive {
    folder: PathBuf,
    reader: Reader,
}

/// Some lines of one of a digest's files.
pub struct Piece {
    pub path: String,
    pub lines: LineSpan,
    pub text: String,
}

/// The host's id for a session, unless that cannot be a file's name.
pub fn id_of(session: &str) -> String {
    let is_plain = session.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if is_plain && (1..=LONGEST_ID).contains(&session.len()) {
        session.to_owned()
    } else {
        hash::short(session.as_bytes(), 24)
    }
}

/// The id of the session to which a file of the archive belongs.
pub fn id_in(path: &str) -> &str {
    rutter_core::path::file_name(path).split('.').next().unwrap_or_default()
}

/// The one of `ids` that `given` is, or is the start of.
pub fn pick<'a>(given: &str, ids: impl Iterator<Item = &'a str>) -> Result<String, Error> {
    Ok(rutter_context::ids::pick(bare(given), ids, "session", "`rutter sessions` lists them")?
        .into())
}

/// The id in a reference to a session.
fn bare(given: &str) -> &str {
    given.trim_start_matches("session:").split('#').next().unwrap_or_default()
}

pub fn body_of(digest: &str) -> &str {
    slice(digest, Frontmatter::parse(digest).body_start..digest.len())
}

/// The turn in which `line` of a digest stands.
pub fn turn_at(digest: &str, line: u32) -> Option<u32> {
    digest.lines().take(line as usize).filter_map(lines::turn_of).last()
}

/// When that turn began.
pub fn time_at(digest: &str, line: u32) -> Option<jiff::Timestamp> {
    let headings = digest.lines().take(line as usize).filter(|it| lines::turn_of(it).is_some());
    headings.filter_map(rutter_core::date::of_turn).last()
}

/// The lines that `wanted` names in one of a digest's files, and their text.
fn cut(text: &str, wanted: &Part, is_first: bool) -> Option<(LineSpan, String)> {
    let all = Lines::new(text);
    let span = match wanted {
        Part::Whole => LineSpan::new(1, all.count()),
        Part::Lines(span) if is_first && span.start <= all.count() => {
            LineSpan::new(span.start, span.end.min(all.count()))
        }
        Part::Turn(number) => {
            let headings =
                text.lines().zip(1..).filter_map(|(line, at)| Some((lines::turn_of(line)?, at)));
            let mut rest = headings.skip_while(|(turn, _)| turn != number);
            let (_, start) = rest.next()?;
            LineSpan::new(start, rest.next().map_or(all.count(), |(_, next)| next - 2).max(start))
        }
        _ => return None,
    };
    Some((span, all.text(span).into()))
}

impl Archive {
    pub fn of(cx: &Context<'_>) -> Result<Self, Error> {
        Ok(Self { folder: cx.environment.data_folder()?.join("archive"), reader: cx.home_reader() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Held while digests are written.
    pub fn lock(&self, timeout: Duration) -> Result<Lock, Error> {
        Lock::acquire(&self.folder.join(".lock"), timeout)?.ok_or_else(|| {
            Cause::Busy
                .error("another rutter process is writing to the archive")
                .hint("try again in a moment")
        })
    }

    /// How many sessions there are, hidden ones included.
    pub fn count(&self) -> usize {
        self.all_ids().len()
    }

    pub fn ids(&self) -> Vec<String> {
        self.all_ids().into_iter().filter(|id| self.shows(id)).collect()
    }

    /// The id that `given` is, or is the start of.
    pub fn find(&self, given: &str) -> Result<String, Error> {
        self.refuse_forgotten(given)?;
        let mut ids = self.all_ids();
        ids.retain(|id| id.starts_with(bare(given)) && self.shows(id));
        pick(given, ids.iter().map(String::as_str))
    }

    /// Whether the caller may know of the session. If its state is damaged, nothing tells whose it is.
    pub fn shows(&self, id: &str) -> bool {
        self.reader.is_unrestricted()
            || self
                .any_summary(id)
                .is_ok_and(|summary| summary.is_none_or(|one| self.may_read(&one)))
    }

    /// The same archive for writing, which must see every session to know a fork or a copy.
    #[expect(clippy::disallowed_methods, reason = "nothing that is read for writing is shown")]
    fn whole(&self, cx: &Context<'_>) -> Self {
        Self { folder: self.folder.clone(), reader: cx.for_all_projects().home_reader() }
    }

    fn may_read(&self, summary: &Summary) -> bool {
        self.reader.may_read_session(&summary.origin.fields())
    }

    /// Whether the session is private, whoever asks.
    pub fn is_private(&self, id: &str) -> bool {
        matches!(self.any_summary(id), Ok(Some(summary)) if self.is_private_at(&summary.origin))
    }

    /// Whether a session that took place at `origin` is private.
    pub fn is_private_at(&self, origin: &Origin) -> bool {
        self.reader.is_private_session(&origin.fields())
    }

    fn all_ids(&self) -> Vec<String> {
        let id =
            |file: PathBuf| Some(file.file_name()?.to_str()?.strip_suffix(".json")?.to_owned());
        disk::list(&self.folder.join(STATE)).into_iter().filter_map(id).collect()
    }

    pub fn summary(&self, id: &str) -> Result<Option<Summary>, Error> {
        Ok(self.any_summary(id)?.filter(|summary| self.may_read(summary)))
    }

    pub(crate) fn any_summary(&self, id: &str) -> Result<Option<Summary>, Error> {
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
        let digested = self.all_ids().into_iter().filter(|id| self.has_digest(id));
        digested.filter_map(|id| self.summary(&id).transpose())
    }

    pub fn usage(&self, id: &str) -> Usage {
        Usage::at(self.folder.join(USAGE).join(format!("{id}.jsonl")))
    }

    /// The sessions that have been given something, digested or not, hidden ones included.
    pub fn logged_ids(&self) -> Vec<String> {
        let id = |log: PathBuf| Some(log.file_name()?.to_str()?.strip_suffix(".jsonl")?.to_owned());
        self.usage_logs().into_iter().filter_map(id).collect()
    }

    /// The files that change when a session, what it was given, or what is muted does.
    pub fn changing_files(&self) -> Vec<PathBuf> {
        let mut states = disk::list(&self.folder.join(STATE));
        states.retain(|file| file.extension().is_some_and(|ending| ending == "json"));
        [states, self.usage_logs()].concat()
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
            self.former_file(id),
            self.usage(id).file,
        ];
        let parts = self.parts(id).into_iter().map(|name| self.folder.join(name));
        parts.chain(state.into_iter().filter(|file| file.exists())).collect()
    }

    /// The whole of a digest, part by part, or the lines of one turn.
    pub fn read(&self, id: &str, wanted: &Part) -> Result<Vec<Piece>, Error> {
        if !self.shows(id) {
            return Err(Cause::NotFound.error(format!("there is no session `{id}`")));
        }
        let (mut pieces, mut last_turn) = (Vec::new(), 0);
        for path in self.parts(id) {
            let text = disk::read_text(&self.folder.join(&path))?.unwrap_or_default();
            last_turn = text.lines().rev().find_map(lines::turn_of).unwrap_or(last_turn);
            let found = cut(&text, wanted, pieces.is_empty());
            pieces.extend(found.map(|(lines, text)| Piece { path, lines, text }));
        }
        if pieces.is_empty() {
            let turns = count(last_turn as usize, "turn");
            let message = format!("the session {id} has no such part; it has {turns}");
            return Err(Cause::NotFound.error(message).hint("use #turn=N, or no part at all"));
        }
        Ok(pieces)
    }

    fn parts(&self, id: &str) -> Vec<String> {
        let names = (1..).map(|number| part_name(id, number));
        names.take_while(|name| self.folder.join(name).exists()).collect()
    }

    fn state_file(&self, id: &str, extension: &str) -> PathBuf {
        self.folder.join(STATE).join(format!("{id}.{extension}"))
    }
}

fn part_name(id: &str, number: u32) -> String {
    if number == 1 { format!("{id}.md") } else { format!("{id}.{number}.md") }
}
