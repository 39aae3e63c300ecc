//! One pass over a note's body that collects its structure. Nothing inside code or a comment
//! counts.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};

use super::{Block, BlockId, BlockKind, Heading, Link, Note, html, tag};
use crate::secrets::{PRIVATE_TAGS, opens_private_span};
use crate::text::{LineSpan, Lines, SYNTAX, comment, fold, one_line, slice};

pub(super) fn scan(text: &str, lines: &Lines<'_>, note: &mut Note) {
    let offset = note.frontmatter.body_start;
    let visible = note.visible(text);
    let parser = Parser::new_ext(slice(text, offset..text.len()), SYNTAX);
    let definitions = parser.reference_definitions().iter();
    let definitions = definitions
        .map(|(label, found)| (fold(label), found.span.start + offset..found.span.end + offset));
    let mut scan = Scan {
        definitions: definitions.collect(),
        text: &visible,
        lines,
        note,
        inside: BlockKind::Prose,
        is_private: false,
        depth: 0,
        outer: Vec::new(),
        items: Vec::new(),
    };
    for (event, range) in parser.into_offset_iter() {
        scan.event(event, range.start + offset..range.end + offset);
    }
    scan.close_sections(0, lines.count() + 1);
    scan.find_block_ids();
}

struct Scan<'a> {
    /// With its comments blanked.
    text: &'a str,
    lines: &'a Lines<'a>,
    note: &'a mut Note,
    inside: BlockKind,
    /// Inside a `<private>` span.
    is_private: bool,
    depth: usize,
    /// The top-level elements: a whole list, quotation or table is one.
    outer: Vec<LineSpan>,
    /// List items, each with what is nested in it.
    items: Vec<LineSpan>,
    /// Where each `[label]: destination` stands.
    definitions: HashMap<String, Range<usize>>,
}

impl Scan<'_> {
    fn event(&mut self, event: Event<'_>, range: Range<usize>) {
        match event {
            Event::Start(tag) => {
                if self.depth == 0 {
                    self.outer.push(self.span(&range));
                }
                self.depth += 1;
                self.start(tag, range);
            }
            Event::End(tag) => {
                self.depth -= 1;
                if matches!(tag, TagEnd::Heading(_) | TagEnd::CodeBlock) {
                    if self.is_private {
                        self.extend_heading(PRIVATE_TAGS[1]);
                    }
                    if self.inside == BlockKind::Heading
                        && self.is_commented(range)
                        && let Some(heading) = self.note.headings.last_mut()
                    {
                        heading.text = one_line(&heading.text);
                    }
                    self.inside = BlockKind::Prose;
                }
            }
            Event::Text(words) if self.inside != BlockKind::Code => {
                let visible =
                    self.is_commented(range.clone()).then(|| slice(self.text, range.clone()));
                self.extend_heading(visible.unwrap_or(&words));
                self.find_tags(range);
            }
            Event::Code(words) | Event::InlineMath(words) if !self.is_commented(range.clone()) => {
                self.extend_heading(&words);
            }
            Event::Html(ref html) | Event::InlineHtml(ref html) => {
                if matches!(event, Event::InlineHtml(_)) {
                    self.find_html_links(range);
                }
                if let Some(opens) = opens_private_span(html).filter(|&it| it != self.is_private) {
                    self.is_private = opens;
                    self.extend_heading(PRIVATE_TAGS[usize::from(!opens)]);
                }
            }
            Event::SoftBreak => self.extend_heading(" "),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>, range: Range<usize>) {
        let hidden = self.is_commented(range.start..range.start + 1);
        if tag == Tag::Item {
            self.items.push(self.span(&range));
        }
        match tag {
            Tag::Heading { .. } | Tag::Link { .. } | Tag::Image { .. } if hidden => {}
            Tag::Heading { level, .. } => {
                let line = self.lines.line_at(range.start);
                self.close_sections(level as u8, line);
                let section = LineSpan::new(line, 0);
                self.note.headings.push(Heading {
                    level: level as u8,
                    text: if self.is_private { PRIVATE_TAGS[0].into() } else { String::new() },
                    section,
                });
                self.open_block(BlockKind::Heading, &range);
            }
            Tag::CodeBlock(_) => self.open_block(BlockKind::Code, &range),
            Tag::HtmlBlock => {
                self.open_block(BlockKind::Prose, &range);
                // A tag may run over several lines, each of which is an event.
                self.find_html_links(range);
            }
            Tag::Paragraph | Tag::Item | Tag::TableHead | Tag::TableRow => {
                self.open_block(BlockKind::Prose, &range);
            }
            Tag::Link { link_type, dest_url, id, .. } => {
                self.link(link_type, &dest_url, &id, false, range)
            }
            Tag::Image { link_type, dest_url, id, .. } => {
                self.link(link_type, &dest_url, &id, true, range)
            }
            _ => {}
        }
    }

    fn is_commented(&self, bytes: Range<usize>) -> bool {
        comment::overlaps(&self.note.comments, bytes)
    }

    fn span(&self, range: &Range<usize>) -> LineSpan {
        let length = slice(self.text, range.clone()).trim_end().len();
        let last = range.start + length.saturating_sub(1);
        LineSpan::new(self.lines.line_at(range.start), self.lines.line_at(last))
    }

    /// Blocks never overlap: one that opens inside another ends it.
    fn open_block(&mut self, kind: BlockKind, range: &Range<usize>) {
        let lines = self.span(range);
        self.note.blocks.pop_if(|last| last.lines.start == lines.start);
        if let Some(last) = self.note.blocks.last_mut() {
            last.lines.end = last.lines.end.min(lines.start - 1);
        }
        self.note.blocks.push(Block { kind, lines });
        self.inside = kind;
    }

    fn extend_heading(&mut self, words: &str) {
        if let (BlockKind::Heading, Some(heading)) = (self.inside, self.note.headings.last_mut()) {
            heading.text.push_str(words);
        }
    }

    /// Ends the open sections of `level` or deeper at the last text before `line`.
    fn close_sections(&mut self, level: u8, line: u32) {
        let end = (1..line).rev().find(|&n| !self.lines.line(n).trim().is_empty()).unwrap_or(1);
        for heading in self.note.headings.iter_mut().rev().take_while(|h| h.level >= level) {
            let is_sibling = heading.level == level;
            if heading.section.end == 0 {
                heading.section.end = end;
            }
            if is_sibling {
                break;
            }
        }
    }

    fn link(
        &mut self,
        kind: LinkType,
        destination: &str,
        label: &str,
        embed: bool,
        range: Range<usize>,
    ) {
        let defined = (!label.is_empty()).then(|| self.definitions.get(&fold(label))).flatten();
        let bytes = defined.unwrap_or(&range).clone();
        let line = self.lines.line_at(range.start);
        let link = match kind {
            LinkType::WikiLink { .. } => Some(Link::wiki(slice(self.text, range))),
            LinkType::Autolink | LinkType::Email => None,
            _ => Link::markdown(destination, embed),
        };
        self.note.links.extend(link.map(|link| Link { line, bytes, ..link }));
    }

    fn find_html_links(&mut self, range: Range<usize>) {
        let placed = |link: Link| Link { line: self.lines.line_at(link.bytes.start), ..link };
        self.note.links.extend(html::links(self.text, range).into_iter().map(placed));
    }

    /// Reads tags from the source, since the parser splits text at underscores.
    fn find_tags(&mut self, range: Range<usize>) {
        for (at, _) in slice(self.text, range.clone()).match_indices('#') {
            let (before, after) = self.text.split_at(range.start + at);
            if before.chars().next_back().is_none_or(char::is_whitespace) {
                self.note.tags.extend(tag::at_start(slice(after, 1..after.len())));
            }
        }
    }

    fn find_block_ids(&mut self) {
        for block in self.note.blocks.iter().filter(|block| block.kind != BlockKind::Code) {
            let text = slice(self.text, self.lines.range(block.lines)).trim();
            let Some((before, id)) = text.rsplit_once('^') else { continue };
            let well_formed =
                !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            if !well_formed || before.ends_with(|c: char| !c.is_whitespace() && c != ']') {
                continue;
            }
            // An id on a line of its own labels the list, quotation or table above it.
            let above = self.outer.partition_point(|span| span.start < block.lines.start);
            let begun = self.items.partition_point(|item| item.start <= block.lines.start);
            let item = self.items[..begun].last().filter(|item| item.start == block.lines.start);
            let lines = match above.checked_sub(1) {
                Some(above) if before.is_empty() => self.outer[above],
                _ => item.copied().unwrap_or(block.lines),
            };
            self.note.block_ids.push(BlockId { id: id.to_owned(), lines });
        }
    }
}
