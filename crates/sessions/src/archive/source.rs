//! Opens a transcript as lines of JSON, however its host has stored it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use rutter_core::hash;
use rutter_hosts::transcript::{Cursor, Header};
use rutter_hosts::{Host, transcript};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use serde::{Deserialize, Serialize};

/// This many bytes before a position show whether the file is still the one that was read.
const FINGERPRINT_BYTES: u64 = 256;
/// A chat that is one JSON document has to be held whole.
const LARGEST_DOCUMENT: u64 = 256 << 20;

/// How far a file has been read.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Position {
    cursor: Cursor,
    #[serde(rename = "witness")]
    fingerprint: String,
    /// Of a file that is not plain lines, in which the cursor's offset means nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    length: Option<u64>,
}

/// An open transcript file, which may be compressed.
pub struct Source {
    file: File,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Lines,
    /// Codex compresses a rollout with zstd when it is a week old.
    Compressed,
    /// Older versions of Gemini CLI kept a chat as one document.
    Document,
}

impl Position {
    pub(super) fn is_at_end_of(&self, file: &Path) -> bool {
        file.metadata().is_ok_and(|file| file.len() == self.bytes())
    }

    fn bytes(&self) -> u64 {
        self.length.unwrap_or(self.cursor.offset)
    }
}

impl Source {
    /// Whether a file in a folder of `host`'s history is named as a transcript.
    pub fn is_named_as_one(host: Host, path: &Path) -> bool {
        let name = name_of(path);
        name.ends_with(".jsonl")
            || name.ends_with(".jsonl.zst")
            || host == Host::Gemini && name.starts_with("session-") && name.ends_with(".json")
    }

    pub fn open(host: Host, path: &Path) -> io::Result<Self> {
        let form = match name_of(path) {
            name if name.ends_with(".zst") => Form::Compressed,
            name if name.ends_with(".json") && host == Host::Gemini => Form::Document,
            _ => Form::Lines,
        };
        Ok(Self { file: File::open(path)?, form })
    }

    pub fn header(host: Host, path: &Path) -> io::Result<Option<Header>> {
        let mut source = Self::open(host, path)?;
        let mut header = transcript::header(host, BufReader::new(source.lines(0, &|_| {})?))?;
        // Gemini's older chats do not name their folder, but a file beside `chats` may.
        if let Some(header) =
            header.as_mut().filter(|it| host == Host::Gemini && it.folder.is_none())
        {
            let named = path.ancestors().nth(2).map(|project| project.join(".project_root"));
            header.folder =
                named.and_then(|file| Some(std::fs::read_to_string(file).ok()?.trim().into()));
        }
        Ok(header)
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
            _ if is_same && position.bytes() == self.file.metadata()?.len() => None,
            _ => Some(Cursor::default()),
        })
    }

    /// `progress` hears how many bytes of the file are read.
    pub(super) fn lines<'a>(
        &'a mut self,
        offset: u64,
        progress: &'a dyn Fn(u64),
    ) -> io::Result<Box<dyn Read + 'a>> {
        self.file.seek(SeekFrom::Start(offset))?;
        let input = Counted { input: &mut self.file, done: offset, progress };
        Ok(match self.form {
            Form::Lines => Box::new(input),
            Form::Compressed => {
                Box::new(Frames { input: BufReader::new(input), decoder: FrameDecoder::new() })
            }
            Form::Document => {
                let mut document = Vec::new();
                if input.take(LARGEST_DOCUMENT).read_to_end(&mut document)? as u64
                    == LARGEST_DOCUMENT
                {
                    return Err(io::Error::other("it is one JSON document of more than 256 MB"));
                }
                Box::new(io::Cursor::new(
                    transcript::log_of_older_chat(&document).unwrap_or(document),
                ))
            }
        })
    }

    pub(super) fn position(&mut self, cursor: Cursor) -> io::Result<Position> {
        let length = (self.form != Form::Lines).then(|| self.file.stream_position()).transpose()?;
        let fingerprint = self.fingerprint(length.unwrap_or(cursor.offset))?;
        Ok(Position { fingerprint, cursor, length })
    }

    fn fingerprint(&mut self, offset: u64) -> io::Result<String> {
        let (start, mut bytes) = (offset.saturating_sub(FINGERPRINT_BYTES), Vec::new());
        self.file.seek(SeekFrom::Start(start))?;
        (&mut self.file).take(offset - start).read_to_end(&mut bytes)?;
        Ok(hash::short(&bytes, 12))
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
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
