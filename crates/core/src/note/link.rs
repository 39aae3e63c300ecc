//! Links as they are written: wikilinks, Markdown links, embeds and addresses in HTML.

use std::ops::Range;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::frontmatter::Frontmatter;
use crate::path;
use crate::text::{LineSpan, Lines, fold, nfc, slice};

const UNSAFE: &AsciiSet =
    &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'#').add(b'%').add(b'|');

/// Whether a link is written as `[[target]]`, as `[label](target)` or in an attribute of HTML.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LinkStyle {
    Wiki,
    Markdown,
    Html,
}

/// A link or embed in a note, not yet resolved to a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    pub style: LinkStyle,
    pub embed: bool,
    /// The file named; empty for a link within the same note.
    pub target: String,
    /// What follows `#`: a heading, or `^` and a block id.
    pub anchor: Option<String>,
    pub line: u32,
    /// Where the link is written, or the definition that it refers to. In HTML, only the address.
    pub bytes: Range<usize>,
}

impl Link {
    /// Reads `[[target#anchor|label]]`, with or without its brackets.
    pub fn wiki(source: &str) -> Self {
        let embed = source.starts_with("![[");
        let inner = source.trim_start_matches('!').strip_prefix("[[").unwrap_or(source);
        let inner = inner.strip_suffix("]]").unwrap_or(inner);
        // In a table the pipe is escaped, which leaves a backslash before it.
        let destination =
            inner.split_once('|').map_or(inner, |(left, _)| left.trim_end_matches('\\'));
        Self::to(destination, LinkStyle::Wiki, embed, str::to_owned)
    }

    /// Reads the destination of `[label](destination)`; `None` if it is a URL.
    pub fn markdown(destination: &str, embed: bool) -> Option<Self> {
        let has_scheme = destination.split_once(':').is_some_and(|(scheme, _)| {
            !scheme.is_empty()
                && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-".contains(c))
        });
        let is_url = has_scheme || destination.starts_with("//") || destination.starts_with("www.");
        let unescape = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        (!is_url && !destination.is_empty())
            .then(|| Self::to(destination, LinkStyle::Markdown, embed, unescape))
    }

    /// Reads a field that names a note, in any link syntax or none.
    pub fn in_field(value: &str) -> Self {
        let destination = value.strip_suffix(')').and_then(|rest| rest.split_once("]("));
        destination
            .and_then(|(_, to)| Self::markdown(to, false))
            .unwrap_or_else(|| Self::wiki(value))
    }

    fn to(
        destination: &str,
        style: LinkStyle,
        embed: bool,
        unescape: impl Fn(&str) -> String,
    ) -> Self {
        let (target, anchor) = destination.split_once('#').unwrap_or((destination, ""));
        let anchor = Some(unescape(anchor.trim())).filter(|anchor| !anchor.is_empty());
        Self { style, embed, target: unescape(target.trim()), anchor, line: 0, bytes: 0..0 }
    }

    /// Whether it reaches the file `found` only because letter case is ignored.
    pub fn is_miscased(&self, found: &str) -> bool {
        let written = self.target.rsplit('/').take_while(|name| !matches!(*name, "" | "." | ".."));
        let differs = |(index, (written, real)): (usize, (&str, &str))| {
            let spellings = [real, if index == 0 { path::stem(real) } else { real }];
            spellings.iter().any(|real| fold(real) == fold(written) && nfc(real) != nfc(written))
        };
        written.zip(found.rsplit('/')).enumerate().any(differs)
    }

    /// `path` as the destination of a Markdown link.
    pub fn escape(path: &str) -> String {
        let escape = |c: char| match c.is_ascii() {
            true => utf8_percent_encode(c.encode_utf8(&mut [0; 1]), UNSAFE).to_string(),
            false => c.to_string(),
        };
        path.chars().map(escape).collect()
    }

    /// The splice that points this link of `text` at `target`, and keeps its anchor and label.
    pub fn retarget(&self, text: &str, target: &str) -> Option<(Range<usize>, String)> {
        let source = slice(text, self.bytes.clone());
        let (start, is_end, new): (usize, fn(char) -> bool, String) = match self.style {
            LinkStyle::Wiki => (source.find("[[")? + 2, |c| "#|\\]".contains(c), target.into()),
            LinkStyle::Html => {
                // A `#` after `&` starts a character's number, and no anchor.
                let masked = source.replace("&#", "&_");
                let end = self.bytes.start + masked.find(['#', '?']).unwrap_or(source.len());
                let new = Self::escape(target).replace('&', "&amp;").replace('"', "%22");
                return Some((self.bytes.start..end, new.replace('\'', "%27").replace('?', "%3F")));
            }
            LinkStyle::Markdown => {
                let inline = source.rfind("](").filter(|_| source.ends_with(')'));
                let after = inline.or_else(|| source.find("]:"))? + 2;
                let rest = source.get(after..)?.trim_start();
                let start = source.len() - rest.len();
                match rest.starts_with('<') {
                    true => (start + 1, |c| "#>".contains(c), target.replace('%', "%25")),
                    false => (start, |c| c == '#' || c.is_whitespace(), Self::escape(target)),
                }
            }
        };
        let rest = source.get(start..)?;
        let length = rest.find(is_end).unwrap_or(rest.strip_suffix(')').unwrap_or(rest).len());
        let start = self.bytes.start + start;
        Some((start..start + length, new))
    }
}

/// Obsidian counts a property as a link when its whole value is one wikilink.
pub(super) fn in_frontmatter(text: &str, frontmatter: &Frontmatter) -> Vec<Link> {
    let block = text.get(frontmatter.source.clone()).unwrap_or_default();
    if !block.contains("[[") {
        return Vec::new();
    }
    let is_link = |value: &String| {
        value.starts_with("[[") && value.find("]]").is_some_and(|at| at + 2 == value.len())
    };
    let lines: Vec<&str> = block.lines().collect();
    let all = Lines::new(text);
    let (mut at, mut previous, mut reached) = (0, String::new(), frontmatter.source.start);
    let values = frontmatter.flatten().into_iter().map(|(_, value)| value).filter(is_link);
    let links = values.map(|value| {
        // Values come in file order, so each is sought from where the one before it was found.
        let from = at + usize::from(value == previous);
        at = (from..lines.len()).find(|&index| lines[index].contains(&value)).unwrap_or(at);
        let line = at as u32 + 2;
        let found =
            |from: usize| Some(from + slice(text, from..frontmatter.source.end).find(&value)?);
        let start = found(reached).or_else(|| found(all.range(LineSpan::new(line, line)).start));
        let bytes = start.map_or(0..0, |start| start..start + value.len());
        reached = reached.max(bytes.end);
        let link = Link { line, bytes, ..Link::wiki(&value) };
        previous = value;
        link
    });
    links.collect()
}
