//! The lines of a JSONL file that may still be growing, in bounded memory.

use std::io::{self, BufRead, Read};

use serde::de::IgnoredAny;

const LONGEST: u64 = 16 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) enum Line<'a> {
    Record(&'a [u8]),
    Blank,
    TooLong,
}

pub(super) struct Lines<R> {
    input: R,
    buffer: Vec<u8>,
}

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: Vec::new() }
    }

    /// The next whole line, and the bytes that it took. The last one is whole without a line break
    /// if it is a complete JSON object.
    pub fn next(&mut self) -> io::Result<Option<(Line<'_>, u64)>> {
        let mut bytes = self.fill()?;
        if bytes > LONGEST {
            while !self.buffer.ends_with(b"\n") {
                match self.fill()? {
                    0 => return Ok(None),
                    more => bytes += more,
                }
            }
            return Ok(Some((Line::TooLong, bytes)));
        }
        let record = self.buffer.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.buffer).trim_ascii();
        let whole = self.buffer.ends_with(b"\n")
            || record.ends_with(b"}") && serde_json::from_slice::<IgnoredAny>(record).is_ok();
        let line = if record.is_empty() { Line::Blank } else { Line::Record(record) };
        Ok(whole.then_some((line, bytes)))
    }

    fn fill(&mut self) -> io::Result<u64> {
        self.buffer.clear();
        Ok(self.input.by_ref().take(LONGEST + 1).read_until(b'\n', &mut self.buffer)? as u64)
    }
}

/// `record` with invalid UTF-8 and unpaired surrogates replaced, if it has any. JavaScript hosts
/// write those when they cut text inside an emoji, and serde refuses them.
pub(super) fn mend(record: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(record);
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = text.to_string();
    let mut next = 0;
    for (at, _) in text.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => next = at + 12,
            (Some(0xD800..0xE000), _) => mended.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    (mended.as_bytes() != record).then_some(mended)
}
