//! One parsed note. Search, `show` and `check` all read notes through this type.

mod link;
mod markdown;

use jiff::civil::Date;

pub use link::{Link, LinkStyle};

use crate::frontmatter::Frontmatter;
use crate::text::{LineSpan, Lines, fold, one_line, slug};
use crate::{date, path};

/// In order of preference. File times are never used: a clone or a `touch` resets them.
const DATE_FIELDS: [&str; 3] = ["date", "created", "published"];
const FALLBACK_DATE_FIELDS: [&str; 2] = ["updated", "modified"];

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
    /// The last line that is not blank.
    last_line: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Heading {
    pub level: u8,
    pub text: String,
    /// From the heading to the last text before the next heading of its level or higher.
    pub section: LineSpan,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    Heading,
    Prose,
    Code,
}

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
    /// Parses decoded `text`. `path` decides between Markdown and plain text.
    pub fn parse(path: &str, text: &str) -> Self {
        let lines = Lines::new(text);
        let last_line = lines.line_at(text.trim_end().len().saturating_sub(1));
        let mut note = Self { last_line, ..Self::default() };
        if !path::is_markdown(path) {
            note.blocks =
                vec![Block { kind: BlockKind::Prose, lines: LineSpan::new(1, last_line) }];
            return note;
        }
        note.frontmatter = Frontmatter::parse(text);
        note.links = link::in_frontmatter(text, &note.frontmatter);
        for listed in ["tags", "tag"].into_iter().flat_map(|name| note.frontmatter.list(name)) {
            let tags = listed.split([',', ' ']).map(|tag| fold(tag.trim_start_matches('#')));
            note.tags.extend(tags.filter(|tag| !tag.is_empty()));
        }
        markdown::scan(text, &lines, &mut note);
        note.tags.sort();
        note.tags.dedup();
        note
    }

    /// The `title` field, else a first heading of level one, else the file's name.
    pub fn title(&self, path: &str) -> String {
        let heading =
            self.headings.first().filter(|first| first.level == 1 && !first.text.is_empty());
        let title = self.frontmatter.text("title").or_else(|| heading.map(|h| h.text.clone()));
        one_line(title.as_deref().unwrap_or(path::stem(path)))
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

    pub fn is_superseded(&self) -> bool {
        let by_status = self
            .frontmatter
            .text("status")
            .is_some_and(|status| fold(&status).starts_with("superseded"));
        by_status || self.successor_field().is_some()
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

    /// The heading called `name`, given as its text, its slug or a GitHub anchor. `Outer#Inner`
    /// names a subsection, and `name-1` the second heading of that name.
    pub fn section(&self, name: &str) -> Option<&Heading> {
        let within = |span: LineSpan, name: &str| {
            let matching = move |same: fn(&str) -> String, name: &str| {
                let wanted = same(name);
                let inside = move |h: &&Heading| (span.start..=span.end).contains(&h.section.start);
                self.headings.iter().filter(inside).filter(move |h| same(&h.text) == wanted)
            };
            let repeated = || {
                let (name, number) = name.rsplit_once('-')?;
                matching(letters, name).nth(number.parse().ok()?)
            };
            matching(fold, name).next().or_else(|| matching(letters, name).next()).or_else(repeated)
        };
        let whole = LineSpan::new(1, self.last_line);
        within(whole, name).or_else(|| {
            let mut parts = name.split('#');
            let outer = within(whole, parts.next()?)?;
            parts.try_fold(outer, |outer, part| within(outer.section, part))
        })
    }

    pub fn section_slugs(&self) -> Vec<String> {
        self.headings.iter().map(|heading| slug(&heading.text)).collect()
    }

    pub fn block(&self, id: &str) -> Option<&BlockId> {
        self.block_ids.iter().find(|block| block.id.eq_ignore_ascii_case(id))
    }
}

/// Tools slug headings differently, but all keep the letters and digits.
fn letters(text: &str) -> String {
    fold(text).chars().filter(|c| c.is_alphanumeric()).collect()
}
