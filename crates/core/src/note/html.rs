//! The addresses in a note's HTML tags, each with its place, so that a move can mend it.

use std::ops::Range;

use pulldown_cmark::{Event, Parser};

use super::link::{Link, LinkStyle};
use crate::text::slice;

/// A tag, its attribute that names a file, and whether that file is shown in place.
const ADDRESSES: [(&str, &str, bool); 15] = [
    ("a", "href", false),
    ("area", "href", false),
    ("link", "href", false),
    ("audio", "src", true),
    ("embed", "src", true),
    ("iframe", "src", true),
    ("img", "src", true),
    ("img", "srcset", true),
    ("object", "data", true),
    ("script", "src", true),
    ("source", "src", true),
    ("source", "srcset", true),
    ("track", "src", true),
    ("video", "poster", true),
    ("video", "src", true),
];
/// What these hold is text, although it may look like tags.
const RAW: [&str; 3] = ["script", "style", "textarea"];
/// An address with one of these is filled in by a template.
const PLACEHOLDERS: [&str; 3] = ["{", "<%", "<?"];

/// The links in the HTML at `bytes` of `text`. Their lines are not set.
pub(super) fn links(text: &str, bytes: Range<usize>) -> Vec<Link> {
    let mut cursor = Cursor { text: slice(text, 0..bytes.end), at: bytes.start };
    let mut links = Vec::new();
    loop {
        cursor.take(|c| c != '<');
        if !cursor.skip('<') {
            return links;
        }
        let tag = cursor.word(|c| c.is_ascii_alphanumeric() || c == '-');
        if tag.is_empty() {
            continue;
        }
        while let Some((attribute, value)) = cursor.attribute() {
            let known = ADDRESSES.iter().find(|known| known.0 == tag && known.1 == attribute);
            let Some(&(_, _, embed)) = known else { continue };
            let places = if attribute == "srcset" { candidates(text, value) } else { vec![value] };
            links.extend(places.into_iter().filter_map(|place| link(text, place, embed)));
        }
        if RAW.contains(&tag.as_str()) {
            let end = cursor.rest().to_ascii_lowercase().find(&format!("</{tag}"));
            cursor.at += end.unwrap_or(cursor.rest().len());
        }
    }
}

fn link(text: &str, place: Range<usize>, embed: bool) -> Option<Link> {
    let padded = slice(text, place.clone());
    let (written, start) = (padded.trim(), place.end - padded.trim_start().len());
    let address = without_entities(written);
    let (file, anchor) = address.split_at(address.find('#').unwrap_or(address.len()));
    let file = file.split('?').next().unwrap_or_default();
    let link = Link::markdown(&format!("{file}{anchor}"), embed)?;
    let link = Link { style: LinkStyle::Html, bytes: start..start + written.len(), ..link };
    (!PLACEHOLDERS.iter().any(|mark| written.contains(mark))).then_some(link)
}

/// Markdown has the same entities, so its parser decodes each.
fn without_entities(address: &str) -> String {
    let decoded = |piece: &str| {
        let Some(start) = piece.rfind('&') else { return piece.to_owned() };
        let (before, entity) = piece.split_at(start);
        let mut events = Parser::new(entity).skip(1);
        match (events.next(), events.next()) {
            (Some(Event::Text(character)), Some(Event::End(_))) => format!("{before}{character}"),
            _ => piece.to_owned(),
        }
    };
    address.split_inclusive(';').map(decoded).collect()
}

/// The addresses in `small.png 1x, large.png 2x`.
fn candidates(text: &str, value: Range<usize>) -> Vec<Range<usize>> {
    let mut cursor = Cursor { text: slice(text, 0..value.end), at: value.start };
    let next = || {
        cursor.take(|c| c.is_whitespace() || c == ',');
        let word = cursor.take(|c| !c.is_whitespace());
        let length = slice(text, word.clone()).trim_end_matches(',').len();
        if length == word.len() {
            cursor.take(|c| c != ',');
        }
        (length > 0).then(|| word.start..word.start + length)
    };
    std::iter::from_fn(next).collect()
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl Cursor<'_> {
    fn rest(&self) -> &str {
        slice(self.text, self.at..self.text.len())
    }

    fn take(&mut self, belongs: impl Fn(char) -> bool) -> Range<usize> {
        let start = self.at;
        self.at += self.rest().find(|c| !belongs(c)).unwrap_or(self.rest().len());
        start..self.at
    }

    fn word(&mut self, belongs: impl Fn(char) -> bool) -> String {
        slice(self.text, self.take(belongs)).to_ascii_lowercase()
    }

    fn skip(&mut self, mark: char) -> bool {
        let is_next = self.rest().starts_with(mark);
        self.at += usize::from(is_next) * mark.len_utf8();
        is_next
    }

    /// The next attribute's name and the place of its value; `None` at the end of the tag.
    fn attribute(&mut self) -> Option<(String, Range<usize>)> {
        self.take(|c| c.is_whitespace() || c == '/');
        let name = self.word(|c| !c.is_whitespace() && !"=<>/".contains(c));
        self.take(char::is_whitespace);
        if !self.skip('=') {
            return (!name.is_empty()).then_some((name, self.at..self.at));
        }
        self.take(char::is_whitespace);
        let Some(quote) = ['"', '\''].into_iter().find(|&quote| self.skip(quote)) else {
            return Some((name, self.take(|c| !c.is_whitespace() && c != '>')));
        };
        let value = self.take(|c| c != quote);
        self.skip(quote).then_some((name, value))
    }
}
