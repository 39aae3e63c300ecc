//! Helpers for plain text and Markdown, none of which cuts inside a character.

pub(crate) mod comment;

use std::borrow::Cow;
use std::ops::Range;

pub use comment::without_comments;
use pulldown_cmark::Options;
use unicode_normalization::UnicodeNormalization;

/// The Markdown that notes are written in.
pub const SYNTAX: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_WIKILINKS);

/// Lines of a file, counted from 1, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LineSpan {
    pub start: u32,
    pub end: u32,
}

impl LineSpan {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }
}

/// Converts between byte offsets and line numbers.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let after_breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let starts = std::iter::once(0).chain(after_breaks.filter(|&at| at < text.len()));
        Self { text, starts: starts.collect() }
    }

    /// An empty text has one line.
    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The bytes of `span`, without its last line break.
    pub fn range(&self, span: LineSpan) -> Range<usize> {
        let start_of = |index: u32| self.starts.get(index as usize).copied();
        let start = start_of(span.start.saturating_sub(1)).unwrap_or(self.text.len());
        let end = start_of(span.end).unwrap_or(self.text.len());
        let whole = slice(self.text, start..end);
        start..start + whole.strip_suffix('\n').unwrap_or(whole).len()
    }

    pub fn text(&self, span: LineSpan) -> &'a str {
        slice(self.text, self.range(span))
    }

    pub fn line(&self, number: u32) -> &'a str {
        self.text(LineSpan::new(number, number))
    }
}

/// `text[range]`, with each end moved back to a character boundary.
#[inline]
pub fn slice(text: &str, range: Range<usize>) -> &str {
    let end = text.floor_char_boundary(range.end);
    text.get(text.floor_char_boundary(range.start)..end).unwrap_or_default()
}

/// At most `max` characters, the last being `…` if any were cut.
pub fn truncate(text: &str, max: usize) -> Cow<'_, str> {
    if text.chars().nth(max).is_none() {
        return Cow::Borrowed(text);
    }
    let kept: String = text.chars().take(max.saturating_sub(1)).collect();
    let mark = if max == 0 { "" } else { "…" };
    Cow::Owned(format!("{}{mark}", kept.trim_end()))
}

/// The composed Unicode form.
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { Cow::Borrowed(text) } else { Cow::Owned(text.nfc().collect()) }
}

/// The form in which names are compared: composed and lower case.
pub fn fold(text: &str) -> String {
    nfc(text).to_lowercase()
}

/// Lower-case letters and digits, with one hyphen for each run of anything else.
pub fn slug(text: &str) -> String {
    let folded = fold(text);
    let words = folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-")
}

/// Replaces the control characters with which a note could drive a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let unsafe_char = |c: char| c.is_control() && c != '\n' && c != '\t';
    if text.contains(unsafe_char) {
        Cow::Owned(text.replace(unsafe_char, "\u{fffd}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// Printable text on one line, with single spaces.
pub fn one_line(text: &str) -> String {
    // Most text is so already, and indexing asks this of all of it.
    let is_plain = text.bytes().fold(true, |all, byte| all & (b' '..=b'~').contains(&byte));
    let is_kept = |c: char| c == ' ' || !c.is_whitespace() && !c.is_control();
    if !text.contains("  ") && (is_plain || text.chars().all(is_kept)) {
        return text.trim().to_owned();
    }
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// "1 note", "2 notes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c".
pub fn listed(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// One line of someone's text as a Markdown code span, so that it cannot become a link or a tag.
pub fn code_span(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", one_line(text))
}
