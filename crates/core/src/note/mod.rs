//! One parsed note. Search, `show` and `check` all read notes through this type.

mod anchors;
mod html;
mod link;
mod markdown;
mod names;
mod privacy_mark;
mod prose;
mod tag;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use jiff::civil::Date;

pub use link::{Link, LinkStyle};
pub use names::{Name, NameKind};
pub use prose::prose;
pub use tag::folded_tag;

use crate::frontmatter::Frontmatter;
use crate::row::{self, Row};
pub use crate::text::SYNTAX;
use crate::text::{LineSpan, Lines, comment, fold, one_line, slice, slug};
use crate::{date, pages, path};

/// The field that lists the questions which a note answers.
pub const QUESTIONS: &str = "questions";

/// In order of preference. File times are never used: a clone or a `touch` resets them.
const DATE_FIELDS: [&str; 3] = ["date", "created", "published"];
const ID_FIELDS: [&str; 3] = ["id", "uid", "slug"];
const FALLBACK_DATE_FIELDS: [&str; 2] = ["updated", "modified"];

/// The structure of a note: its fields, headings, links, tags and blocks.
#[derive(Debug, Default)]
pub struct Note {
    pub frontmatter: Frontmatter,
    pub headings: Vec<Heading>,
    pub links: Vec<Link>,
    /// From frontmatter and body: folded, sorted, without `#`.
    pub tags: Vec<String>,
    /// Paragraphs, list items, table rows, headings and code blocks, in order.
    pub blocks: Vec<Block>,
    pub block_ids: Vec<BlockId>,
    /// In a file of rows, those that can be read.
    pub rows: Vec<Row>,
    /// It says `visibility: private`, or nearly so.
    pub is_marked_private: bool,
    comments: Vec<Range<usize>>,
    /// In the text of a PDF: each page's number and lines.
    pages: Vec<(u32, LineSpan)>,
    /// Made at the first look-up, which indexing never does.
    anchors: OnceLock<anchors::Anchors>,
}

/// A heading, and the section that it opens.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Heading {
    pub level: u8,
    /// Without markup, except for `<private>` tags.
    pub text: String,
    /// From the heading to the last text before the next heading of its level or higher.
    pub section: LineSpan,
}

/// What a block holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    Heading,
    Prose,
    Code,
}

/// A paragraph, list item, table row, heading or code block.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Block {
    pub kind: BlockKind,
    pub lines: LineSpan,
}

/// A `^name` and the lines that it labels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BlockId {
    pub id: String,
    pub lines: LineSpan,
}

impl Note {
    /// Parses decoded `text`. `path` decides between Markdown, plain text and the text of a PDF.
    pub fn parse(path: &str, text: &str) -> Self {
        let lines = Lines::new(text);
        let mut note = Self::default();
        if path::is_rows(path) {
            return Self::of_rows(text, &lines);
        } else if path::is_pdf(path) {
            return Self::of_pages(&lines);
        } else if !path::is_markdown(path) {
            let last_line = lines.line_at(text.trim_end().len().saturating_sub(1));
            note.blocks =
                vec![Block { kind: BlockKind::Prose, lines: LineSpan::new(1, last_line) }];
            note.is_marked_private = privacy_mark::is_marked(text, 0);
            return note;
        }
        note.frontmatter = Frontmatter::parse(text);
        note.is_marked_private = privacy_mark::is_marked(text, note.frontmatter.body_start);
        note.links = link::in_frontmatter(text, &note.frontmatter);
        for listed in ["tags", "tag"].into_iter().flat_map(|name| note.frontmatter.list(name)) {
            let tags = listed.split([',', ' ']).map(folded_tag);
            note.tags.extend(tags.filter(|tag| !tag.is_empty()));
        }
        note.comments = comment::find(text, note.frontmatter.body_start);
        markdown::scan(text, &lines, &mut note);
        note.tags.sort();
        note.tags.dedup();
        note
    }

    /// Each row is a block, and its bookkeeping counts as a comment.
    fn of_rows(text: &str, lines: &Lines<'_>) -> Self {
        let mut note = Self { rows: row::parse(text).flatten().collect(), ..Self::default() };
        for row in &note.rows {
            let here = LineSpan::new(row.line, row.line);
            let start = lines.range(here).start;
            let silent = row.silent_bytes(lines.text(here)).into_iter();
            note.comments.extend(silent.map(|bytes| start + bytes.start..start + bytes.end));
            note.blocks.push(Block { kind: BlockKind::Prose, lines: here });
        }
        if let Some(project) = note.rows.iter().find_map(|row| row.text("project")) {
            note.frontmatter = Frontmatter::with_field("project", project);
        }
        note
    }

    /// The lines that number the pages count as comments, since the document does not say them.
    fn of_pages(lines: &Lines<'_>) -> Self {
        let mut note = Self::default();
        for at in (1..=lines.count()).filter(|&at| !lines.line(at).is_empty()) {
            let here = LineSpan::new(at, at);
            if let Some(number) = pages::number_of(lines.line(at)) {
                note.comments.push(lines.range(here));
                note.pages.push((number, LineSpan::new(at + 2, at + 2)));
            } else if let Some((_, page)) = note.pages.last_mut() {
                page.end = page.end.max(at);
            }
        }
        let block = |&(_, lines): &(u32, LineSpan)| Block { kind: BlockKind::Prose, lines };
        Self { blocks: note.pages.iter().map(block).collect(), ..note }
    }

    /// The lines of a PDF's page, if it has any text.
    pub fn page(&self, number: u32) -> Option<LineSpan> {
        self.pages.iter().find(|(known, _)| *known == number).map(|(_, lines)| *lines)
    }

    /// The number of the PDF's page that holds `line`.
    pub fn page_at(&self, line: u32) -> Option<u32> {
        let begun = self.pages.partition_point(|(_, lines)| lines.start <= line);
        Some(self.pages[begun.checked_sub(1)?].0)
    }

    /// A field of the note, or of the block in which Agentplane keeps a page's fields.
    pub fn field(&self, name: &str) -> Option<String> {
        let nested = || self.frontmatter.get("agentplane_context")?.get(name)?.as_str();
        self.frontmatter.text(name).or_else(|| nested().map(one_line))
    }

    /// Every name other than its file's by which a link may call the note at `path`.
    pub fn names(&self, path: &str) -> Vec<Name> {
        let named = |kind| move |text| Name { kind, text };
        let mut names: Vec<Name> =
            self.link_names().into_iter().map(named(NameKind::Alias)).collect();
        // These repeat the title and id of another note.
        if path::is_proposal(path)
            || path::is_template(path)
            || path::conflict_original(path).is_some()
        {
            return names;
        }
        let stamp = names::id_in(path::stem(path)).map(String::from);
        let ids = ID_FIELDS.iter().filter_map(|field| self.frontmatter.text(field)).chain(stamp);
        names.extend(ids.map(named(NameKind::Id)));
        names.extend(self.own_title().map(named(NameKind::Title)));
        names
    }

    /// The names that it gives itself for links to use.
    pub fn link_names(&self) -> Vec<String> {
        let by_title = self.frontmatter.get("agentplane_context").and_then(|_| self.field("title"));
        self.aliases().into_iter().chain(by_title).collect()
    }

    /// The note's `text` with spaces in place of its comments, so that offsets and lines still hold.
    pub fn visible<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.comments.is_empty() {
            return Cow::Borrowed(text);
        }
        let mut visible = String::with_capacity(text.len());
        for comment in &self.comments {
            visible += slice(text, visible.len()..comment.start);
            let bytes = slice(text, comment.clone()).bytes();
            visible.extend(bytes.map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        }
        visible += slice(text, visible.len()..text.len());
        Cow::Owned(visible)
    }

    /// The `title` field, else a first heading of level one, else the file's name.
    pub fn title(&self, path: &str) -> String {
        self.own_title().unwrap_or_else(|| one_line(path::stem(path)))
    }

    fn own_title(&self) -> Option<String> {
        let heading =
            self.headings.first().filter(|first| first.level == 1 && !first.text.is_empty());
        let title = self.field("title").or_else(|| heading.map(|h| h.text.clone()));
        title.as_deref().map(one_line)
    }

    /// Each frontmatter value with its field's name, in the form in which they are compared.
    pub fn folded_fields(&self) -> Vec<(String, String)> {
        let mut fields: Vec<_> = self
            .frontmatter
            .flatten()
            .iter()
            .map(|(name, value)| (fold(name), fold(value)))
            .collect();
        let mark = self.is_marked_private.then(|| ("visibility".into(), "private".into()));
        fields.extend(mark.filter(|mark| !fields.contains(mark)));
        fields
    }

    pub fn aliases(&self) -> Vec<String> {
        let of = |name| match self.frontmatter.get(name) {
            Some(serde_json::Value::String(text)) => {
                text.split(',').map(|a| a.trim().to_owned()).collect()
            }
            _ => self.frontmatter.list(name),
        };
        ["aliases", "alias"].into_iter().flat_map(of).filter(|alias| !alias.is_empty()).collect()
    }

    /// The day that the note is about, from its frontmatter or its file's name.
    pub fn date(&self, path: &str) -> Option<Date> {
        let first_of =
            |names: &[&str]| names.iter().find_map(|n| date::parse(&self.frontmatter.text(n)?));
        first_of(&DATE_FIELDS)
            .or_else(|| date::find(path::file_name(path)))
            .or_else(|| first_of(&FALLBACK_DATE_FIELDS))
    }

    /// The line, name and value of each date field in `text` that holds no date.
    pub fn unreadable_dates(&self, text: &str) -> Vec<(u32, &'static str, String)> {
        let unreadable = |name: &'static str| {
            let value = self.frontmatter.text(name)?;
            // Site generators use `published` as a switch, and templates are not filled in yet.
            let is_no_date = matches!(fold(&value).as_str(), "true" | "false" | "yes" | "no")
                || value.contains("{{")
                || value.contains("<%");
            (!is_no_date && date::parse(&value).is_none())
                .then(|| (self.frontmatter.line_of(text, name), name, value))
        };
        DATE_FIELDS.into_iter().chain(FALLBACK_DATE_FIELDS).filter_map(unreadable).collect()
    }

    pub fn is_superseded(&self) -> bool {
        let status = self.frontmatter.text("status").unwrap_or_default();
        fold(&status).starts_with("superseded") || self.successor_field().is_some()
    }

    /// The link target of the note that replaces this one: `superseded_by`, or, as in decision
    /// records, the link that follows the words "superseded by" in `text`.
    pub fn successor(&self, text: &str) -> Option<String> {
        if let Some(value) = self.successor_field() {
            return Some(Link::in_field(&value).target);
        }
        let lines = self.is_superseded().then(|| Lines::new(text))?;
        let announced = |link: &&Link| {
            let line = slug(lines.line(link.line).split('[').next().unwrap_or_default());
            line.ends_with("superseded-by")
        };
        self.links.iter().find(announced).map(|link| link.target.clone())
    }

    fn successor_field(&self) -> Option<String> {
        self.frontmatter.text("superseded_by").or_else(|| self.frontmatter.text("superseded-by"))
    }
}
