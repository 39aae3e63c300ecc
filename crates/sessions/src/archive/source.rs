//! Opens a transcript, however its host has stored it, and keeps the place to which it has been read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use rutter_core::hash;
use rutter_hosts::transcript::{Cursor, Entry, Header};
use rutter_hosts::{Host, transcript};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use serde::{Deserialize, Serialize};

/// This many bytes before a position show whether the file is still the one that was read.
const FINGERPRINT_BYTES: u64 = 256;

/// How far a transcript has been read.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Position {
    pub(super) cursor: Cursor,
    #[serde(rename = "witness")]
    fingerprint: String,
    /// Of a compressed file, in which the cursor's offset means nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    length: Option<u64>,
    /// Of a transcript that can only be read whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    version: Option<String>,
}

/// An open transcript.
pub struct Source<'a> {
    host: Host,
    path: &'a Path,
    file: File,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Lines,
    /// Codex compresses a rollout with zstd when it is a week old.
    Compressed,
    /// One JSON document, or a session in a database.
    Whole,
}

impl Position {
    pub(super) fn is_at_end_of(&self, file: &Path) -> bool {
        match &self.version {
            Some(version) => *version == transcript::version(file),
            None => file.metadata().is_ok_and(|file| file.len() == self.bytes()),
        }
    }

    fn bytes(&self) -> u64 {
        self.length.unwrap_or(self.cursor.offset)
    }
}

impl<'a> Source<'a> {
    pub(super) fn open(host: Host, path: &'a Path) -> io::Result<Self> {
        let form = match path.extension() {
            _ if !transcript::is_lines(host, path) => Form::Whole,
            Some(ending) if ending.eq_ignore_ascii_case("zst") => Form::Compressed,
            _ => Form::Lines,
        };
        Ok(Self { host, path, file: File::open(transcript::file_of(path))?, form })
    }

    /// `None` if it holds no session of `host`, or one in which nothing has been said.
    pub fn header(host: Host, path: &'a Path) -> io::Result<Option<Header>> {
        let mut source = Self::open(host, path)?;
        if source.form == Form::Whole {
            return transcript::whole(host, path)
                .map(|it| it.header.filter(|_| !it.entries.is_empty() || it.cursor.skipped > 0));
        }
        transcript::header(host, path, BufReader::new(source.lines(0, &|_| {})?))
    }

    pub(super) fn modified(&self) -> Option<jiff::Timestamp> {
        self.file.metadata().ok()?.modified().ok()?.try_into().ok()
    }

    /// Where to go on after `position`: from the start if the file is another by now. `None` if it
    /// can only be read whole, and has been.
    pub(super) fn resume(&mut self, position: Option<&Position>) -> io::Result<Option<Cursor>> {
        let Some(position) = position else { return Ok(Some(Cursor::default())) };
        let is_same = self.fingerprint(position.bytes())? == position.fingerprint;
        Ok(match self.form {
            Form::Lines if is_same => Some(position.cursor.clone()),
            Form::Compressed if is_same && position.is_at_end_of(self.path) => None,
            Form::Whole if position.version.is_some() && position.is_at_end_of(self.path) => None,
            _ => Some(Cursor::default()),
        })
    }

    /// Gives `each` the entries after `cursor`. `progress` hears how many bytes of the file are read.
    pub(super) fn read(
        &mut self,
        mut cursor: Cursor,
        progress: &dyn Fn(u64),
        each: &mut dyn FnMut(Entry) -> io::Result<()>,
    ) -> io::Result<Position> {
        if self.form == Form::Whole {
            // First, so that what is written during the reading is read next time.
            let version = Some(transcript::version(self.path));
            let whole = transcript::whole(self.host, self.path)?;
            whole.entries.into_iter().try_for_each(each)?;
            return Ok(Position { cursor: whole.cursor, version, ..Position::default() });
        }
        let host = self.host;
        let input = BufReader::with_capacity(1 << 18, self.lines(cursor.offset, progress)?);
        transcript::read(host, input, &mut cursor, each)?;
        let length = (self.form != Form::Lines).then(|| self.file.stream_position()).transpose()?;
        let fingerprint = self.fingerprint(length.unwrap_or(cursor.offset))?;
        Ok(Position { fingerprint, cursor, length, version: None })
    }

    fn lines<'b>(
        &'b mut self,
        offset: u64,
        progress: &'b dyn Fn(u64),
    ) -> io::Result<Box<dyn Read + 'b>> {
        self.file.seek(SeekFrom::Start(offset))?;
        let input = Counted { input: &mut self.file, done: offset, progress };
        Ok(match self.form {
            Form::Compressed => {
                Box::new(Frames { input: BufReader::new(input), decoder: FrameDecoder::new() })
            }
            _ => Box::new(input),
        })
    }

    fn fingerprint(&mut self, offset: u64) -> io::Result<String> {
        let (start, mut bytes) = (offset.saturating_sub(FINGERPRINT_BYTES), Vec::new());
        self.file.seek(SeekFrom::Start(start))?;
        (&mut self.file).take(offset - start).read_to_end(&mut bytes)?;
        Ok(hash::short(&bytes, 12))
    }
}

/// Reads all the zstd frames of a file. The reader in `ruzstd` stops after the first.
struct Frames<R> {
    input: R,
    decoder: FrameDecoder,
}

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoder.can_collect() == 0 {
            let step = if !self.decoder.is_finished() {
                self.decoder
                    .decode_blocks(&mut self.input, BlockDecodingStrategy::UptoBlocks(1))
                    .map(drop)
            } else if self.input.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.decoder.reset(&mut self.input)
            };
            step.map_err(|error| io::Error::other(format!("it is not whole zstd: {error}")))?;
        }
        self.decoder.read(buffer)
    }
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
