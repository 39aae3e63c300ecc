//! Cuts a note into spans, which are cited, and passages, which are embedded.
//!
//! A span is a field, a heading, a list item, a table row or a paragraph; long ones are split. A
//! passage is a run of spans from one section.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};
use rutter_core::citation::PIN_MARK;
use rutter_core::note::{BlockKind, Note, QUESTIONS};
use rutter_core::secrets::opens_private_span;
use rutter_core::text::{LineSpan, Lines, one_line, slice, truncate};

use crate::dialogue::{self, Role};
use crate::span::{Span, SpanKind};

/// Lines stop joining a span at this size.
const SPAN_BYTES: usize = 400;
/// A line that ends a sentence ends its span, once that has this size.
const SENTENCE_BYTES: usize = 100;
/// About 130 tokens of English, and within the model's 256 for Chinese.
const PASSAGE_BYTES: usize = 640;
/// Bounds a run of steps, which have no text to embed.
const PASSAGE_SPANS: usize = 16;
const CONTEXT_CHARS: usize = 120;
const MOST_QUESTIONS: usize = 12;
/// Fields that name a note and so answer nothing.
const LABEL_FIELDS: [&str; 6] = ["title", "aliases", "alias", "tags", "tag", QUESTIONS];

/// Text to embed.
#[derive(Debug, Clone)]
pub struct Passage {
    pub(crate) spans: Range<usize>,
    /// The title and heading, then the spans without markup. Empty if nothing is worth embedding.
    pub text: String,
}

impl Passage {
    /// Keys the vector cache; 0 for a passage that has no vector.
    pub fn key(&self) -> u64 {
        if self.text.is_empty() {
            0
        } else {
            xxhash_rust::xxh3::xxh3_64(self.text.as_bytes()).max(1)
        }
    }
}

/// A parsed note, cut into spans.
pub struct Outline {
    pub note: Note,
    pub title: String,
    /// Never empty, so that any note can be cited.
    pub spans: Vec<Span>,
    field_spans: usize,
    /// By span, in a session's digest. Empty in any other note.
    pub roles: Vec<Role>,
    /// The text with its comments blanked, if it has any.
    visible: Option<String>,
}

impl Outline {
    pub fn of(path: &str, text: &str) -> Self {
        let note = Note::parse(path, text);
        let visible = note.visible(text);
        let lines = Lines::new(&visible);
        let mut spans = field_spans(&note, &lines);
        let field_spans = spans.len();
        body_spans(&note, &visible, &lines, &mut spans);
        if spans.is_empty() {
            let lines = LineSpan::new(1, 1);
            spans.push(Span { kind: SpanKind::Label, lines, bytes: 0..0, continues: false });
        }
        let is_digest = dialogue::is_digest(&note, &visible);
        let roles = if is_digest { dialogue::roles(&visible, &spans) } else { Vec::new() };
        let visible = match visible {
            Cow::Owned(blanked) => Some(blanked),
            Cow::Borrowed(_) => None,
        };
        Self { title: note.title(path), note, spans, field_spans, roles, visible }
    }

    /// What `span` of the note's `text` says, which leaves out comments.
    pub fn words<'a>(&'a self, text: &'a str, span: &Span) -> &'a str {
        slice(self.visible.as_deref().unwrap_or(text), span.bytes.clone())
    }

    /// The span that best stands for the whole note: its description, else its first lines.
    pub fn opening(&self, text: &str) -> usize {
        let field = |name: &str| {
            self.note.frontmatter.text(name)?;
            self.spans[..self.field_spans].iter().position(|span| {
                let key = self.note.frontmatter.syntax.key_of(self.words(text, span));
                key.is_some_and(|key| key.eq_ignore_ascii_case(name))
            })
        };
        field("description")
            .or_else(|| field("summary"))
            .or_else(|| self.spans.iter().position(|span| span.kind == SpanKind::Body))
            .unwrap_or(if self.field_spans < self.spans.len() { self.field_spans } else { 0 })
    }

    /// Together they hold every span once, in order.
    pub fn passages(&self, text: &str) -> Vec<Passage> {
        if !self.roles.is_empty() {
            return self.speeches(text);
        }
        let mut passages = Vec::new();
        if self.field_spans > 0 {
            passages.push(Passage { spans: 0..self.field_spans, text: self.summary() });
        }
        let (mut first, mut body) = (self.field_spans, String::new());
        for (index, span) in self.spans.iter().enumerate().skip(self.field_spans) {
            let words = if span.kind == SpanKind::Body {
                without_markup(self.words(text, span))
            } else {
                String::new()
            };
            if !body.is_empty()
                && (span.kind == SpanKind::Label || body.len() + words.len() > PASSAGE_BYTES)
            {
                passages.push(self.passage(first..index, &std::mem::take(&mut body)));
                first = index;
            }
            if !words.is_empty() {
                body.extend(["\n", &words]);
            }
        }
        if first < self.spans.len() {
            passages.push(self.passage(first..self.spans.len(), &body));
        }
        // Each is compared with a query by itself, and holds no span to cite.
        let end = self.spans.len();
        passages.extend(self.questions().into_iter().map(|text| Passage { spans: end..end, text }));
        passages
    }

    /// What the note says that it answers.
    pub fn questions(&self) -> Vec<String> {
        let all = self.note.frontmatter.list(QUESTIONS).into_iter().take(MOST_QUESTIONS);
        all.map(|question| truncate(&question, PASSAGE_BYTES).into_owned()).collect()
    }

    /// The passages of a digest. None joins two speeches or two turns, and steps are found by their
    /// words alone. Its title is only its first prompt, which would blur every later subject.
    fn speeches(&self, text: &str) -> Vec<Passage> {
        let mut passages: Vec<Passage> = Vec::new();
        for (index, (span, role)) in self.spans.iter().zip(&self.roles).enumerate() {
            let words = match role.speech {
                Some(_) => without_markup(&dialogue::unquoted(self.words(text, span))),
                None => String::new(),
            };
            let goes_on = |last: &&mut Passage| {
                let is_alike = self.roles[index - 1].speech == role.speech;
                let follows_heading = dialogue::is_turn(text, &self.spans[index - 1]);
                let fits = last.text.len() + words.len() <= PASSAGE_BYTES
                    && last.spans.len() < PASSAGE_SPANS;
                !dialogue::is_turn(text, span) && (follows_heading || is_alike && fits)
            };
            match passages.last_mut().filter(goes_on) {
                Some(last) => {
                    last.spans.end = index + 1;
                    if !words.is_empty() {
                        last.text.extend(["\n", &words]);
                    }
                }
                None => passages.push(Passage { spans: index..index + 1, text: words }),
            }
        }
        passages
    }

    /// The heading above `line`, unless that is the title.
    pub fn heading_at(&self, line: u32) -> Option<&str> {
        let above = self.note.headings.partition_point(|heading| heading.section.start <= line);
        let heading = &self.note.headings[above.checked_sub(1)?];
        Some(heading.text.as_str()).filter(|text| *text != self.title)
    }

    /// What a model needs to know about where `line` stands.
    pub fn context(&self, line: u32) -> String {
        let title = truncate(&self.title, CONTEXT_CHARS);
        match self.heading_at(line) {
            Some(heading) => format!("{title}: {}", truncate(heading, CONTEXT_CHARS)),
            None => title.into_owned(),
        }
    }

    fn passage(&self, spans: Range<usize>, body: &str) -> Passage {
        Passage { text: self.context(self.spans[spans.end - 1].lines.start) + body, spans }
    }

    /// The frontmatter's passage: its description, or all its fields if the note has nothing else.
    fn summary(&self) -> String {
        let fields = &self.note.frontmatter;
        let mut parts = self.note.aliases();
        parts.extend(fields.text("description").or_else(|| fields.text("summary")));
        if self.spans.iter().all(|span| span.kind != SpanKind::Body) {
            parts.extend(
                fields.flatten().into_iter().map(|(name, value)| format!("{name}: {value}")),
            );
        } else if parts.is_empty() {
            return String::new();
        }
        format!("{}\n{}", self.context(0), truncate(&parts.join("\n"), PASSAGE_BYTES))
    }
}

fn field_spans(note: &Note, lines: &Lines<'_>) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let (source, syntax) = (&note.frontmatter.source, note.frontmatter.syntax);
    let end = if source.is_empty() { 0 } else { lines.line_at(source.end) };
    for number in (2..end).filter(|&number| !lines.line(number).trim().is_empty()) {
        let (here, key) = (LineSpan::new(number, number), syntax.key_of(lines.line(number)));
        let bytes = lines.range(here);
        match spans.last_mut() {
            Some(last) if key.is_none() && last.bytes.len() < SPAN_BYTES => {
                (last.lines.end, last.bytes.end) = (number, bytes.end)
            }
            _ => {
                let is_label = key.is_some_and(|key| {
                    LABEL_FIELDS.iter().any(|label| key.eq_ignore_ascii_case(label))
                });
                let kind = if is_label { SpanKind::Label } else { SpanKind::Field };
                spans.push(Span { kind, lines: here, bytes, continues: false });
            }
        }
    }
    spans
}

fn body_spans(note: &Note, text: &str, lines: &Lines<'_>, spans: &mut Vec<Span>) {
    let first =
        note.frontmatter.body_start.checked_sub(1).map_or(1, |fence| lines.line_at(fence) + 1);
    let mut blocks = note.blocks.iter().peekable();
    let (mut kind, mut open) = (SpanKind::Body, false);
    for number in first..=lines.count() {
        let (here, line) = (LineSpan::new(number, number), lines.line(number));
        let opened = blocks.next_if(|block| block.lines.start <= number);
        if opened.is_some() || kind == SpanKind::Label {
            let is_heading = opened.is_some_and(|block| block.kind == BlockKind::Heading);
            (kind, open) = (if is_heading { SpanKind::Label } else { SpanKind::Body }, false);
        }
        // Blank lines, rules, fences, numbered sources and the line under a table's head say nothing.
        let is_source = line.starts_with("[^") && line.contains(PIN_MARK);
        if is_source || line.chars().all(|c| c.is_whitespace() || "-=_*`~|:>".contains(c)) {
            open = false;
            continue;
        }
        let bytes = lines.range(here);
        match spans.last_mut() {
            Some(last) if open && takes_more(slice(text, last.bytes.clone()), line) => {
                (last.lines.end, last.bytes.end) = (number, bytes.end);
            }
            _ => spans.extend(pieces(line).into_iter().map(|piece| Span {
                kind,
                lines: here,
                continues: open || piece.start > 0,
                bytes: bytes.start + piece.start..bytes.start + piece.end,
            })),
        }
        open = true;
    }
}

fn takes_more(span: &str, line: &str) -> bool {
    let finished = span.len() >= SENTENCE_BYTES && span.trim_end().ends_with(['.', '?', '!', '。']);
    !finished && span.len() + line.len() <= SPAN_BYTES
}

/// Splits a long line into similar pieces: between sentences if it can, else between words.
fn pieces(line: &str) -> Vec<Range<usize>> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    while line.len() - start > PASSAGE_BYTES {
        let rest = line.len() - start;
        let ideal = rest / rest.div_ceil(PASSAGE_BYTES);
        let from = line.floor_char_boundary(start + ideal / 2);
        let window = slice(line, from..start + ideal + ideal / 3);
        let after = |ends: fn(char, char) -> bool| {
            let pairs = window.char_indices().skip(1).zip(window.chars());
            let cuts = pairs
                .filter(|&((_, next), previous)| ends(previous, next))
                .map(|((at, _), _)| from + at);
            cuts.min_by_key(|cut| cut.abs_diff(start + ideal))
        };
        let cut = after(|previous, next| {
            ".?!".contains(previous) && next == ' ' || "。？！".contains(previous)
        })
        .or_else(|| after(|_, next| next == ' '))
        .or_else(|| after(|previous, _| !previous.is_alphanumeric()))
        .unwrap_or_else(|| line.floor_char_boundary(start + ideal));
        pieces.push(start..cut);
        start = cut;
    }
    pieces.push(start..line.len());
    pieces.retain(|piece| !slice(line, piece.clone()).trim().is_empty());
    pieces
}

/// The words of some Markdown. Link destinations would cost the model tokens and tell it nothing.
pub fn without_markup(markdown: &str) -> String {
    let markdown = markdown.trim();
    if !markdown.contains(['[', '*', '`']) || markdown.starts_with("```") {
        return one_line(markdown);
    }
    let mut words = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_WIKILINKS) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) => words.push_str(&text),
            Event::InlineHtml(tag) if opens_private_span(&tag).is_some() => words.push_str(&tag),
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            _ => {}
        }
    }
    one_line(&words)
}
