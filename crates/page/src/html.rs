//! Markdown as HTML that is safe to put in the page. Every tag is written here, and all that comes
//! from the note is escaped, its own HTML included.
//!
//! A block carries its place in the file as `data-lines="first last"`, and so does each line of a long
//! one. A link within the vault carries `data-ref`, and the page gives it an address.

use std::ops::Range;

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Alignment, Event, LinkType, Parser, Tag, TagEnd, TextMergeWithOffset};
use rutter_core::note::{Link, SYNTAX};
use rutter_core::text::{Lines, slice};

const OPEN_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];
/// In a block of more lines than this, a hit is marked by its own lines.
const SHORT_BLOCK: u32 = 6;

pub(crate) enum Target {
    Reference(String),
    /// A `data:` address.
    Image(String),
    Missing,
}

pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    // Writing to a string cannot fail.
    let _ = pulldown_cmark_escape::escape_html(&mut escaped, text);
    escaped
}

/// Renders `text` from the byte `start` on.
pub(crate) fn render(text: &str, start: usize, resolve: &dyn Fn(&Link) -> Target) -> String {
    let mut writer = Writer {
        text,
        lines: Lines::new(text),
        resolve,
        html: String::new(),
        closers: Vec::new(),
        alignments: Vec::new(),
        column: 0,
        is_in_head: false,
        long_until: 0,
        verbatim: 0,
    };
    let parser = Parser::new_ext(slice(text, start..text.len()), SYNTAX);
    for (event, bytes) in TextMergeWithOffset::new(parser.into_offset_iter()) {
        writer.event(event, bytes.start + start..bytes.end + start);
    }
    writer.html
}

fn is_open(address: &str) -> bool {
    let lowered = address.to_ascii_lowercase();
    OPEN_SCHEMES.iter().any(|scheme| lowered.starts_with(scheme))
}

fn is_verbatim(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Link | TagEnd::Image | TagEnd::CodeBlock | TagEnd::HtmlBlock)
}

/// The tags around a link to somewhere outside the vault. An image there is never loaded.
pub(crate) fn outward(address: &str, is_image: bool) -> (String, &'static str) {
    let class = if is_image { "outward unloaded" } else { "outward" };
    let (is_open, address) = (is_open(address), escape(address));
    if is_open {
        let attributes = r#"target="_blank" rel="noopener noreferrer""#;
        (format!(r#"<a class="{class}" href="{address}" title="{address}" {attributes}>"#), "</a>")
    } else {
        (format!(r#"<span class="inert" title="Not opened from here: {address}">"#), "</span>")
    }
}

pub(crate) fn inward(link: &Link, target: Target) -> (String, &'static str) {
    match target {
        Target::Reference(reference) => {
            (format!(r#"<a data-ref="{}">"#, escape(&reference)), "</a>")
        }
        Target::Image(data) => {
            (format!(r#"<span class="figure"><img alt="" src="{data}"><span>"#), "</span></span>")
        }
        Target::Missing => (
            format!(r#"<span class="dangling" title="No such note: {}">"#, escape(&link.target)),
            "</span>",
        ),
    }
}

struct Writer<'a> {
    text: &'a str,
    lines: Lines<'a>,
    resolve: &'a dyn Fn(&Link) -> Target,
    html: String,
    /// What ends each element that is open.
    closers: Vec<String>,
    alignments: Vec<Alignment>,
    column: usize,
    is_in_head: bool,
    /// The byte at which the long block ends that is being written.
    long_until: usize,
    /// How many links and blocks of code are open, in which an address stays text.
    verbatim: usize,
}

impl Writer<'_> {
    fn event(&mut self, event: Event<'_>, bytes: Range<usize>) {
        let html = match event {
            Event::Start(tag) => {
                self.verbatim += usize::from(is_verbatim(tag.to_end()));
                let (opener, closer) = self.tags(tag, bytes);
                self.closers.push(closer);
                opener
            }
            Event::End(tag) => {
                self.verbatim -= usize::from(is_verbatim(tag));
                self.closers.pop().unwrap_or_default()
            }
            Event::Text(text) | Event::Html(text) if bytes.start < self.long_until => {
                let line = |(line, at): (&str, u32)| {
                    format!(r#"<span data-lines="{at} {at}">{}</span>"#, self.words(line))
                };
                text.split_inclusive('\n')
                    .zip(self.lines.line_at(bytes.start)..)
                    .map(line)
                    .collect()
            }
            Event::Text(text) | Event::Html(text) => self.words(&text),
            Event::InlineHtml(html) if ["<br>", "<br/>", "<br />"].contains(&&*html) => {
                "<br>".into()
            }
            Event::InlineHtml(html) => {
                format!(r#"<span class="{}">{}</span>"#, class_of_html(&html), escape(&html))
            }
            Event::Code(code) => format!("<code>{}</code>", escape(&code)),
            Event::InlineMath(_) | Event::DisplayMath(_) => escape(slice(self.text, bytes)),
            Event::FootnoteReference(name) => format!("<sup>[{}]</sup>", escape(&name)),
            Event::SoftBreak => "\n".into(),
            Event::HardBreak => "<br>".into(),
            Event::Rule => "<hr>".into(),
            Event::TaskListMarker(true) => "☑ ".into(),
            Event::TaskListMarker(false) => "☐ ".into(),
        };
        self.html += &html;
    }

    /// Escaped, with each bare address as a link.
    fn words(&self, text: &str) -> String {
        if self.verbatim > 0 || !text.contains("://") {
            return escape(text);
        }
        let piece = |span: linkify::Span<'_>| {
            let words = escape(span.as_str());
            if span.kind().is_none() || !is_open(span.as_str()) {
                return words;
            }
            let (opener, closer) = outward(span.as_str(), false);
            format!("{opener}{words}{closer}")
        };
        LinkFinder::new().kinds(&[LinkKind::Url]).spans(text).map(piece).collect()
    }

    fn tags(&mut self, tag: Tag<'_>, bytes: Range<usize>) -> (String, String) {
        let source = slice(self.text, bytes.clone());
        let last = bytes.start + source.trim_end().len().saturating_sub(1);
        let (first, last) = (self.lines.line_at(bytes.start), self.lines.line_at(last));
        let holds_text = matches!(tag, Tag::Paragraph | Tag::CodeBlock(_) | Tag::HtmlBlock);
        if holds_text && last - first >= SHORT_BLOCK {
            self.long_until = bytes.end;
        }
        let element = |name: &str, more: &str| (format!("<{name}{more}>"), format!("</{name}>"));
        let block = |name: &str, more: &str| {
            element(name, &format!(r#" data-lines="{first} {last}"{more}"#))
        };
        match tag {
            Tag::Paragraph => block("p", ""),
            Tag::Heading { level, .. } => block(&level.to_string(), ""),
            Tag::CodeBlock(_) => block("pre", r#" tabindex="0""#),
            Tag::HtmlBlock => block("div", &format!(r#" class="{}""#, class_of_html(source))),
            Tag::Item => block("li", ""),
            Tag::BlockQuote(_) => element("blockquote", ""),
            Tag::List(Some(start)) => element("ol", &format!(r#" start="{start}""#)),
            Tag::List(None) => element("ul", ""),
            Tag::FootnoteDefinition(name) => (
                format!(r#"<div class="footnote"><sup>[{}]</sup>"#, escape(&name)),
                "</div>".into(),
            ),
            Tag::Table(alignments) => {
                self.alignments = alignments;
                element("table", r#" tabindex="0""#)
            }
            Tag::TableHead | Tag::TableRow => {
                (self.column, self.is_in_head) = (0, tag == Tag::TableHead);
                block("tr", "")
            }
            Tag::TableCell => {
                let class = match self.alignments.get(self.column) {
                    Some(Alignment::Right) => r#" class="right""#,
                    Some(Alignment::Center) => r#" class="centre""#,
                    _ => "",
                };
                self.column += 1;
                element(if self.is_in_head { "th" } else { "td" }, class)
            }
            Tag::Emphasis => element("em", ""),
            Tag::Strong => element("strong", ""),
            Tag::Strikethrough => element("del", ""),
            Tag::Link { link_type, dest_url, .. } => self.link(link_type, &dest_url, source, false),
            Tag::Image { link_type, dest_url, .. } => self.link(link_type, &dest_url, source, true),
            _ => element("span", ""),
        }
    }

    fn link(&self, kind: LinkType, address: &str, source: &str, embed: bool) -> (String, String) {
        let link = match kind {
            LinkType::WikiLink { .. } => Some(Link::wiki(source)),
            LinkType::Autolink | LinkType::Email => None,
            _ => Link::markdown(address, embed),
        };
        let (opener, closer) = match link {
            Some(link) => inward(&link, (self.resolve)(&link)),
            None if kind == LinkType::Email => outward(&format!("mailto:{address}"), false),
            None => outward(address, embed),
        };
        (opener, closer.into())
    }
}

/// The page hides a comment in a note, but not in a proposal, where a reviewer must see every word.
fn class_of_html(html: &str) -> &'static str {
    let inside = html.trim().strip_prefix("<!--").and_then(|rest| rest.strip_suffix("-->"));
    if inside.is_some_and(|inside| !inside.contains("-->")) { "comment" } else { "raw" }
}
