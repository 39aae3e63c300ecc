//! Streams a transcript into its session's digest. Each entry is stored once, however often and
//! from however many copies it is read, and a run that dies is taken back by the next.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use foldhash::HashSet;
use jiff::Timestamp;
use rutter_core::frontmatter::{self, quote, quote_list};
use rutter_core::hash;
use rutter_core::text::{one_line, slice, truncate};
use rutter_hosts::Host;
use rutter_hosts::transcript::{self, Content, Cursor, Entry};
use rutter_vault::disk;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::compose::{self, Composer};
use super::{Archive, Origin, body_of, id_of, part_name};
use crate::context::Context;
use crate::{Error, state};

/// A digest goes on in a new file past this size, which bounds memory here and in the index.
const PART_BYTES: usize = 2 << 20;
const TITLE_CHARS: usize = 100;
/// This many bytes before a cursor show whether the file is still the one that was read.
const WITNESS_BYTES: u64 = 256;

pub(crate) struct Transcript<'a> {
    pub host: Host,
    pub file: &'a Path,
    pub session: &'a str,
    pub origin: Origin,
}

#[derive(Default)]
pub(crate) struct Ingested {
    /// Entries that the digest did not have.
    pub entries: usize,
    /// Records that could not be understood.
    pub skipped: u64,
}

/// What is known of a digest. Saving it commits what was written.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub id: String,
    pub host: Host,
    pub origin: Origin,
    pub title: String,
    pub started: Timestamp,
    pub ended: Timestamp,
    pub turns: u32,
    /// How many keys of the `.seen` file count.
    pub entries: usize,
    /// How far each transcript has been read, by its path.
    pub sources: BTreeMap<String, Position>,
    parts: u32,
    composer: Composer,
    /// While a run is writing: how long the last part's body was before it.
    unfinished: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Position {
    cursor: Cursor,
    witness: String,
}

impl Summary {
    pub(super) fn has_all_of(&self, file: &Path) -> bool {
        let read = self.sources.get(file.to_string_lossy().as_ref());
        read.is_some_and(|read| file.metadata().is_ok_and(|file| file.len() == read.cursor.offset))
    }

    fn frontmatter(&self) -> String {
        let Origin { project, project_name, remotes, folder, branch, private } = &self.origin;
        let quoted = |text: &Option<String>| text.as_deref().map(quote);
        let fields = [
            ("type", Some("session".into())),
            ("format", Some("1".into())),
            ("title", Some(quote(&self.title)).filter(|_| !self.title.is_empty())),
            ("date", Some(format!("{:.0}", self.started))),
            ("host", Some(self.host.name().into())),
            ("project", quoted(project)),
            ("project_name", quoted(project_name)),
            (
                "remotes",
                (!remotes.is_empty()).then(|| quote_list(remotes.iter().map(String::as_str))),
            ),
            ("folder", quoted(folder)),
            ("branch", quoted(branch)),
            ("private", private.then(|| "true".into())),
        ];
        frontmatter::block(fields)
    }
}

struct Writer<'a> {
    archive: &'a Archive,
    /// As it was saved, until the first write marks it unfinished.
    committed: Option<Summary>,
    summary: Summary,
    /// Of the last part.
    body: String,
    seen: HashSet<u64>,
    keys: Vec<u8>,
}

impl Archive {
    /// `progress` hears how many bytes of the file are read.
    pub fn ingest(
        &self,
        cx: &Context<'_>,
        transcript: Transcript<'_>,
        patience: Duration,
        progress: &dyn Fn(u64),
    ) -> Result<Ingested, Error> {
        let _lock = self.lock(patience)?;
        let Transcript { host, file, session, origin } = transcript;
        let id = id_of(session);
        if self.is_forgotten(&id) {
            return Ok(Ingested::default());
        }
        let unreadable = || rutter_vault::Error::io("read", file);
        let mut input = File::open(file).map_err(unreadable())?;
        let written = input.metadata().and_then(|file| file.modified()).ok();
        let written = written.and_then(|time| Timestamp::try_from(time).ok()).unwrap_or(cx.now());
        let mut writer = Writer::open(self, &id, host, written)?;
        let before = writer.summary.clone();
        writer.summary.origin.update(origin);

        let source = file.to_string_lossy().into_owned();
        let position = before.sources.get(&source).cloned().unwrap_or_default();
        let is_same =
            witness(&mut input, position.cursor.offset).map_err(unreadable())? == position.witness;
        let mut cursor = if is_same { position.cursor } else { Cursor::default() };
        let skipped_before = cursor.skipped;
        input.seek(SeekFrom::Start(cursor.offset)).map_err(unreadable())?;
        let (mut unopened, mut failure) = (self.usage(&id).unopened(), None);
        let counted = Counted { input: &mut input, done: cursor.offset, progress };
        let outcome = transcript::read(
            host,
            BufReader::with_capacity(1 << 18, counted),
            &mut cursor,
            &mut |entry| {
                unopened.observe(&entry);
                writer
                    .add(&entry)
                    .map_err(|error| io::Error::other(failure.insert(error).message.clone()))
            },
        );
        failure.map_or(Ok(()), Err)?;
        outcome.map_err(unreadable())?;

        let skipped = cursor.skipped - skipped_before;
        let witness = witness(&mut input, cursor.offset).map_err(unreadable())?;
        writer.summary.sources.insert(source, Position { cursor, witness });
        let entries = writer.summary.entries - before.entries;
        if writer.summary.entries > 0 {
            writer.commit(entries > 0, &before.origin)?;
        }
        unopened.record(cx.now())?;
        Ok(Ingested { entries, skipped })
    }
}

impl<'a> Writer<'a> {
    fn open(archive: &'a Archive, id: &str, host: Host, written: Timestamp) -> Result<Self, Error> {
        let parts = archive.parts(id).len() as u32;
        // A digest that was deleted by hand is made again. One whose state is lost is added to.
        let saved = archive.summary(id)?.filter(|_| parts > 0);
        let mut summary = saved.clone().unwrap_or_else(|| Summary {
            id: id.into(),
            host,
            origin: Origin::default(),
            title: String::new(),
            started: written,
            ended: written,
            turns: 0,
            entries: 0,
            sources: BTreeMap::new(),
            parts: parts.max(1),
            composer: Composer::default(),
            unfinished: None,
        });
        let last = disk::read_text(&archive.folder.join(part_name(id, summary.parts)))?
            .unwrap_or_default();
        let body = slice(body_of(&last), 0..summary.unfinished.unwrap_or(usize::MAX)).to_owned();
        if summary.unfinished.take().is_some() {
            for number in (summary.parts + 1..=parts).rev() {
                disk::remove(&archive.folder.join(part_name(id, number)))?;
            }
        }
        if saved.is_none() {
            summary.composer.turn =
                body.lines().filter_map(compose::turn_of).next_back().unwrap_or(0);
        }
        let mut keys = disk::read(&archive.state_file(id, "seen"))?.unwrap_or_default();
        keys.truncate(summary.entries.saturating_mul(8));
        let seen = keys.as_chunks().0.iter().map(|key| u64::from_le_bytes(*key)).collect();
        let committed = Some(Summary { unfinished: Some(body.len()), ..summary.clone() });
        Ok(Self { archive, committed, summary, body, seen, keys })
    }

    fn add(&mut self, entry: &Entry) -> Result<(), Error> {
        let key = xxh3_64(entry.id.as_bytes());
        if !self.seen.insert(key) {
            return Ok(());
        }
        self.keys.extend(key.to_le_bytes());
        let is_prompt = matches!(entry.content, Content::User(_));
        if self.body.len() > PART_BYTES {
            self.summary.composer.finish(&mut self.body);
            self.write_part()?;
            self.summary.parts += 1;
            self.body.clear();
            if !is_prompt {
                self.summary.composer.resume(&mut self.body);
            }
        }
        let summary = &mut self.summary;
        if let Some(time) = entry.time {
            let is_first = summary.entries == 0;
            summary.started = if is_first { time } else { summary.started.min(time) };
            summary.ended = if is_first { time } else { summary.ended.max(time) };
        }
        if let (Content::User(text), true) = (&entry.content, summary.title.is_empty()) {
            summary.title = truncate(&one_line(&compose::clean(text)), TITLE_CHARS).into_owned();
        }
        summary.entries += 1;
        summary.composer.add(entry, summary.origin.folder.as_deref(), &mut self.body);
        Ok(())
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
            self.write_part()?;
            disk::write(&archive.state_file(&id, "seen"), &self.keys)?;
        }
        for number in (1..self.summary.parts).filter(|_| moved) {
            let file = archive.folder.join(part_name(&id, number));
            let old = disk::read_text(&file)?.unwrap_or_default();
            let new = self.summary.frontmatter() + body_of(&old);
            if new != old {
                disk::write(&file, new.as_bytes())?;
            }
        }
        state::save(&archive.state_file(&id, "json"), &self.summary)
    }
}

fn witness(file: &mut File, offset: u64) -> io::Result<String> {
    let (start, mut bytes) = (offset.saturating_sub(WITNESS_BYTES), Vec::new());
    file.seek(SeekFrom::Start(start))?;
    file.take(offset - start).read_to_end(&mut bytes)?;
    Ok(hash::short(&bytes, 12))
}

struct Counted<'a> {
    input: &'a mut File,
    done: u64,
    progress: &'a dyn Fn(u64),
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.done += length as u64;
        (self.progress)(self.done);
        Ok(length)
    }
}
