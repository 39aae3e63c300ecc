//! Streams a transcript into its session's digest. Each entry is stored once, however often and
//! from however many copies it is read, and a run that dies is taken back by the next.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::time::Duration;

use foldhash::HashSet;
use jiff::Timestamp;
use rutter_context::{Cause, Context, Error, state};
use rutter_core::hash;
use rutter_core::text::{one_line, slice, truncate};
use rutter_hosts::Host;
use rutter_hosts::transcript::{Content, Entry};
use rutter_vault::disk;
use xxhash_rust::xxh3::xxh3_64;

use super::origin::{Origin, Places};
use super::source::Source;
use super::summary::Summary;
use super::visits::Visits;
use super::{Archive, body_of, compose, drift, forks, id_of, lines, part_name};

/// A digest goes on in a new file past this size, which bounds memory here and in the index.
const PART_BYTES: usize = 2 << 20;
const TITLE_CHARS: usize = 100;

/// A host's transcript that is to be digested, and the session that it is of.
pub struct Transcript<'a> {
    pub host: Host,
    pub file: &'a Path,
    pub session: &'a str,
    pub origin: Origin,
    pub places: &'a Places<'a>,
    /// Where the hooks last saw the checkout, for a host whose transcripts do not say.
    pub branch: Option<String>,
}

/// What reading one transcript added.
#[derive(Default)]
pub struct Ingested {
    /// Entries that the digest did not have.
    pub entries: usize,
    /// Records that could not be understood.
    pub skipped: u64,
    /// Some of their types.
    pub unknown: BTreeSet<String>,
    /// It went on to a project whose capture level keeps no words, so nothing was added.
    pub is_withheld: bool,
}

struct Writer<'a> {
    archive: &'a Archive,
    /// As it was saved, until the first write marks it unfinished.
    committed: Option<Summary>,
    summary: Summary,
    /// Of the last part, without its provisional ending.
    body: String,
    seen: HashSet<u64>,
    keys: Vec<u8>,
    /// The keys of the sessions that this one begins with a copy of.
    copied: HashSet<u64>,
    /// The marks of the new prompts.
    prompts: Vec<u64>,
    /// Whether the summary has its times from entries, and not from the file.
    is_dated: bool,
}

impl Archive {
    /// `progress` hears how many bytes of the file are read.
    pub fn ingest(
        &self,
        cx: &Context<'_>,
        transcript: Transcript<'_>,
        timeout: Duration,
        progress: &dyn Fn(u64),
    ) -> Result<Ingested, Error> {
        let _lock = self.lock(timeout)?;
        self.finish_enriching()?;
        self.whole(cx).ingest_locked(cx, transcript, progress)
    }

    pub(super) fn ingest_locked(
        &self,
        cx: &Context<'_>,
        transcript: Transcript<'_>,
        progress: &dyn Fn(u64),
    ) -> Result<Ingested, Error> {
        let Transcript { host, file, session, origin, places, branch } = transcript;
        let id = id_of(session);
        if self.is_forgotten(&id) {
            return Ok(Ingested::default());
        }
        let unreadable =
            |error| Cause::TranscriptUnreadable.error(rutter_vault::Error::io("read", file)(error));
        let mut source = Source::open(host, file).map_err(unreadable)?;
        let written = source.modified().unwrap_or(cx.now());
        let mut writer = Writer::open(self, &id, host, written)?;
        let before = writer.summary.clone();
        writer.summary.origin.update(origin);
        if let Some(branch) = branch.filter(|_| host != Host::Claude) {
            writer.summary.last_branch = Some(one_line(&compose::clean(&branch)));
        }

        let name = file.to_string_lossy().into_owned();
        let (mut unopened, mut ingested) = (self.usage(&id).unopened(), Ingested::default());
        if let Some(cursor) = source.resume(before.sources.get(&name)).map_err(unreadable)? {
            // Format 1 has no keys for results, so those of calls that it lists would be added at its end.
            let repeats_format_1 = cursor.offset == 0 && !before.is_current();
            let (skipped_before, mut failure) = (cursor.skipped, None);
            let (mut visits, mut is_withheld) =
                (Visits::from(writer.summary.origin.folder.as_deref()), false);
            let outcome = source.read(cursor, progress, &mut |entry| {
                let is_old = entry.time.is_none_or(|time| time <= before.ended);
                if repeats_format_1 && is_result(&entry) && is_old {
                    return Ok(());
                }
                for identity in
                    visits.of(cx, &entry).iter().filter_map(|root| places.checkouts.identity(root))
                {
                    let origin = places.after_visit(&writer.summary.origin, identity);
                    is_withheld = origin.is_none();
                    writer.summary.origin = origin.ok_or(io::ErrorKind::PermissionDenied)?;
                }
                unopened.observe(&entry);
                let added = writer.add(&entry);
                added.map_err(|error| io::Error::other(failure.insert(error).message.clone()))
            });
            if is_withheld {
                return Ok(Ingested { is_withheld, ..Ingested::default() });
            }
            failure.map_or(Ok(()), Err)?;
            let position = outcome.map_err(unreadable)?;
            ingested.skipped = position.cursor.skipped - skipped_before;
            if ingested.skipped > 0 {
                ingested.unknown.clone_from(&position.cursor.unknown);
                drift::note(cx, host, &id, writer.summary.ended, &position.cursor)?;
            }
            writer.summary.sources.insert(name, position);
        }
        let entries = writer.summary.entries - before.entries;
        writer.summary.machine.take_if(|_| entries > 0);
        if writer.summary.entries > 0 {
            writer.commit(entries > 0, &before.origin)?;
        }
        unopened.record(cx.now())?;
        Ok(Ingested { entries, ..ingested })
    }

    /// A hash of the id of each entry that the digest has taken in.
    pub(super) fn keys(&self, summary: &Summary) -> Result<Vec<u64>, Error> {
        let bytes = disk::read(&self.state_file(&summary.id, "seen"))?.unwrap_or_default();
        let keys = bytes.as_chunks().0.iter().take(summary.entries);
        Ok(keys.map(|key| u64::from_le_bytes(*key)).collect())
    }
}

fn is_result(entry: &Entry) -> bool {
    use Content::{Answer, Ended, Plan, Report, Task, ToDo};
    matches!(entry.content, Answer { .. } | Ended(_) | Plan(_) | Report(_) | Task(_) | ToDo(_))
}

impl<'a> Writer<'a> {
    fn open(archive: &'a Archive, id: &str, host: Host, written: Timestamp) -> Result<Self, Error> {
        let parts = archive.parts(id).len() as u32;
        // A digest that was deleted by hand is made again. One whose state is lost is added to.
        let saved = archive.summary(id)?.filter(|_| parts > 0);
        let mut summary =
            saved.clone().unwrap_or_else(|| Summary::new(id, host, written, parts.max(1)));
        let last = disk::read_text(&archive.folder.join(part_name(id, summary.parts)))?
            .unwrap_or_default();
        let (whole, ending) = (body_of(&last), summary.composer.ending());
        let body = match summary.unfinished {
            Some(length) => slice(whole, 0..length),
            None => whole.strip_suffix(&ending).unwrap_or(whole),
        };
        let body = body.to_owned();
        if summary.unfinished.take().is_some() {
            for number in (summary.parts + 1..=parts).rev() {
                disk::remove(&archive.folder.join(part_name(id, number)))?;
            }
        }
        if saved.is_none() {
            summary.composer.turn =
                body.lines().filter_map(lines::turn_of).next_back().unwrap_or(0);
        }
        let seen = archive.keys(&summary)?;
        let keys = seen.iter().flat_map(|key| key.to_le_bytes()).collect();
        let committed = Some(Summary { unfinished: Some(body.len()), ..summary.clone() });
        let copied = archive.keys_of(&summary.copying);
        let seen = seen.into_iter().collect();
        let is_dated = summary.entries > 0 && (summary.copying.is_empty() || !body.is_empty());
        let prompts = Vec::new();
        Ok(Self { is_dated, archive, committed, summary, body, seen, keys, copied, prompts })
    }

    /// Whether `entry` is of the copy with which a fork begins.
    fn is_copied(&mut self, entry: &Entry, key: u64) -> bool {
        let mark = forks::mark_of(self.summary.host, entry);
        self.prompts.extend(mark);
        if let Some(mark) = mark.filter(|_| self.summary.composer.turn == 0) {
            let (kept, forgotten) = self.archive.relatives(&self.summary, mark);
            self.summary.copying = [&kept[..], &forgotten].concat();
            self.summary.shares_with = kept;
            self.copied = self.archive.keys_of(&self.summary.copying);
        }
        let is_copied = self.copied.contains(&key);
        if mark.is_some() && !is_copied {
            self.summary.copying.clear();
            self.copied.clear();
        }
        is_copied
    }

    fn add(&mut self, entry: &Entry) -> Result<(), Error> {
        let key = xxh3_64(entry.id.as_bytes());
        if !self.seen.insert(key) {
            return Ok(());
        }
        self.keys.extend(key.to_le_bytes());
        if self.committed.as_ref().is_some_and(|before| before.entries == self.summary.entries) {
            self.keep_provisional_pin();
        }
        let is_copied = self.is_copied(entry, key);
        if self.body.len() > PART_BYTES {
            self.summary.composer.finish(&mut self.body);
            self.write_part()?;
            self.summary.parts += 1;
            self.body.clear();
            self.summary.composer.break_part();
        }
        let summary = &mut self.summary;
        summary.entries += 1;
        if is_copied {
            if compose::begins_turn(entry) {
                summary.composer.pass_turn(&mut self.body);
            }
            return Ok(());
        }
        if let Some(time) = entry.time {
            let is_first = !std::mem::replace(&mut self.is_dated, true);
            summary.started = if is_first { time } else { summary.started.min(time) };
            summary.ended = if is_first { time } else { summary.ended.max(time) };
        }
        if let (Content::User(text), true) = (&entry.content, summary.title.is_empty()) {
            summary.title = truncate(&one_line(&compose::clean(text)), TITLE_CHARS).into_owned();
        }
        if let Some(branch) =
            entry.branch.as_ref().filter(|it| Some(*it) != summary.last_branch.as_ref())
        {
            summary.last_branch = Some(one_line(&compose::clean(branch)));
        }
        summary.composer.add(entry, summary.origin.folder.as_deref(), &mut self.body);
        Ok(())
    }

    /// A note may have cited the last turn with the ending that is now taken off.
    fn keep_provisional_pin(&mut self) {
        if !self.summary.composer.ending().is_empty() {
            let last = self.archive.turns(&self.summary.id).pop();
            self.summary.former_pins.extend(last.map(|turn| (turn.number, hash::pin(&turn.text))));
        }
    }

    fn write_part(&mut self) -> Result<(), Error> {
        let Summary { id, parts, .. } = &self.summary;
        if let Some(unfinished) = self.committed.take() {
            state::save(&self.archive.state_file(id, "json"), &unfinished)?;
        }
        let text = self.summary.frontmatter() + &self.body;
        Ok(disk::write(&self.archive.folder.join(part_name(id, *parts)), text.as_bytes())?)
    }

    fn commit(mut self, grew: bool, origin_before: &Origin) -> Result<(), Error> {
        self.summary.composer.finish(&mut self.body);
        self.summary.turns = self.summary.composer.turn;
        let (archive, id) = (self.archive, self.summary.id.clone());
        let moved = self.summary.origin != *origin_before;
        if grew || moved {
            self.body += &self.summary.composer.ending();
            self.write_part()?;
            archive.note_prompts(&id, &self.prompts)?;
            disk::write(&archive.state_file(&id, "seen"), &self.keys)?;
        }
        if moved {
            archive.renew_frontmatter(&self.summary)?;
        }
        state::save(&archive.state_file(&id, "json"), &self.summary)
    }
}
