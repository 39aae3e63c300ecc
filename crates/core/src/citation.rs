//! Citations: which pinned references a note holds, and whether a text still has what one pinned.

use std::collections::HashSet;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::hash;
use crate::note::Note;
use crate::reference::{Part, Reference};
use crate::text::{LineSpan, Lines, slice};

pub const PIN_MARK: &str = "&pin=";

/// A pinned reference, as a note's `sources` or a row's lists it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    pub written: String,
    pub line: u32,
    /// The id of the row that cites.
    pub row: Option<String>,
}

impl Citation {
    /// A note's citations. Superseded notes and rows give none, since their evidence may change.
    pub fn all_in(note: &Note, text: &str) -> Vec<Self> {
        let listed =
            if note.is_superseded() { Vec::new() } else { note.frontmatter.list("sources") };
        let in_fields = listed.into_iter().filter(|one| one.contains(PIN_MARK)).map(|written| {
            let fields = slice(text, note.frontmatter.source.clone());
            let index = fields.lines().position(|line| line.contains(&written));
            let line =
                index.map_or_else(|| note.frontmatter.line_of(text, "sources"), |at| at as u32 + 2);
            Self { written, line, row: None }
        });
        let in_rows = note.rows.iter().filter(|row| !row.is_retired()).flat_map(|row| {
            let pinned = row.sources().into_iter().filter(|one| one.contains(PIN_MARK));
            pinned.map(|one| Self {
                written: one.into(),
                line: row.line,
                row: row.id().map(Into::into),
            })
        });
        in_fields.chain(in_rows).collect()
    }

    /// `None` if it is not well formed.
    pub fn reference(&self) -> Option<Reference> {
        let reference = Reference::parse(&self.written).ok()?;
        let is_pinned = reference.pin.as_ref().is_some_and(|pin| pin.len() == hash::PIN_LENGTH);
        is_pinned.then_some(reference)
    }
}

/// `text` with the citation `old` replaced wherever it is written, plainly or in quotes.
pub fn rewrite(text: &str, old: &str, new: &str) -> String {
    let [quoted_old, quoted_new] = [old, new].map(crate::frontmatter::quote);
    let pieces = text.split(&quoted_old).map(|piece| rewrite_unquoted(piece, old, new));
    pieces.collect::<Vec<_>>().join(&quoted_new)
}

fn rewrite_unquoted(text: &str, old: &str, new: &str) -> String {
    let (mut result, mut at) = (String::new(), 0);
    for (start, _) in text.match_indices(old) {
        let before = slice(text, 0..start).chars().next_back();
        if before.is_none_or(|c| c.is_whitespace() || "\"'`[,".contains(c)) {
            result.extend([slice(text, at..start), new]);
            at = start + old.len();
        }
    }
    result + slice(text, at..text.len())
}

/// A file's text, ready to be asked about many citations.
pub struct Cited {
    pub text: String,
    path: String,
    note: Note,
    outliner: Outliner,
    symbols: OnceLock<Vec<(String, LineSpan)>>,
}

/// From a file's path and text to the names and lines of what it defines.
pub type Outliner = fn(&str, &str) -> Vec<(String, LineSpan)>;

impl Cited {
    /// `outliner` runs only if a symbol is asked for.
    pub fn new(path: &str, text: String, outliner: Outliner) -> Self {
        Self {
            note: Note::parse(path, &text),
            text,
            path: path.into(),
            outliner,
            symbols: OnceLock::new(),
        }
    }

    pub fn symbols(&self) -> &[(String, LineSpan)] {
        self.symbols.get_or_init(|| (self.outliner)(&self.path, &self.text))
    }

    /// By its full name, or by the end of that if only one symbol ends so.
    pub fn symbol(&self, name: &str) -> Option<&(String, LineSpan)> {
        let (all, dotted) = (self.symbols(), name.replace("::", "."));
        all.iter().find(|(known, _)| *known == name || *known == dotted).or_else(|| {
            let mut ending_so =
                all.iter().filter(|(known, _)| known.ends_with(&format!(".{dotted}")));
            ending_so.next().filter(|_| ending_so.next().is_none())
        })
    }

    pub fn note(&self) -> &Note {
        &self.note
    }

    pub fn lines_of(&self, part: &Part) -> Option<LineSpan> {
        let count = Lines::new(&self.text).count();
        match part {
            Part::Whole => Some(LineSpan::new(1, count)),
            Part::Lines(span) => {
                (span.start <= count).then(|| LineSpan::new(span.start, span.end.min(count)))
            }
            Part::Section(name) => self.note.section(name).map(|heading| heading.section),
            Part::Block(id) => self.note.block(id).map(|block| block.lines),
            Part::Fact(id) => {
                let row = self.note.rows.iter().find(|row| row.id() == Some(id))?;
                Some(LineSpan::new(row.line, row.line))
            }
            Part::Symbol(name) => self.symbol(name).map(|(_, lines)| *lines),
            Part::Page(number) => self.note.page(*number),
            Part::Turn(_) => None,
        }
    }

    pub fn text_of(&self, part: &Part) -> Option<&str> {
        Some(Lines::new(&self.text).text(self.lines_of(part)?))
    }

    /// The part that holds what `part` held when it was pinned: itself, or the nearest that does.
    /// `length` is the number of lines pinned, if the old text is known.
    pub fn find(&self, part: &Part, pin: &str, length: Option<u32>) -> Option<Part> {
        let holds = |part: &Part| self.text_of(part).is_some_and(|text| hash::pin(text) == pin);
        if holds(part) {
            return Some(part.clone());
        }
        let lines = Lines::new(&self.text);
        let (near, length) = match part {
            Part::Lines(span) => (span.start, span.end - span.start + 1),
            Part::Section(_) => {
                // A heading of the same name may have been added above, which changes the slug.
                let same = |(heading, _): &(&crate::note::Heading, String)| {
                    hash::pin(lines.text(heading.section)) == pin
                };
                match self.note.headings.iter().zip(self.note.section_slugs()).find(same) {
                    Some((_, slug)) => return Some(Part::Section(slug)),
                    // Text added to a section changes it, although its old lines are all there.
                    None if self.lines_of(part).is_some() => return None,
                    None => (1, length?),
                }
            }
            // The symbol's full name changes if it moves to another type or gains a namesake.
            Part::Symbol(_) => {
                let same =
                    self.symbols().iter().find(|(_, span)| hash::pin(lines.text(*span)) == pin);
                return same.map(|(name, _)| Part::Symbol(name.clone()));
            }
            _ => return None,
        };
        self.windows(pin, length).min_by_key(|window| window.start.abs_diff(near)).map(Part::Lines)
    }

    /// Every run of `length` lines that has `pin`.
    pub fn windows<'a>(&'a self, pin: &'a str, length: u32) -> impl Iterator<Item = LineSpan> + 'a {
        let lines = Lines::new(&self.text);
        let starts = 1..=(lines.count() + 1).saturating_sub(length.max(1));
        starts
            .map(move |start| LineSpan::new(start, start + length.max(1) - 1))
            .filter(move |window| hash::pin(lines.text(*window)) == pin)
    }

    /// Where the text that was `old` most likely stands now that it has changed; `None` if
    /// nothing is like it.
    pub fn successor(&self, part: &Part, old: Option<&str>) -> Option<Part> {
        let (Part::Lines(span), Some(old)) = (part, old) else {
            return self.lines_of(part).map(|_| part.clone());
        };
        let words = |text: &str| -> HashSet<String> {
            text.split(|c: char| !c.is_alphanumeric())
                .filter(|w| !w.is_empty())
                .map(str::to_lowercase)
                .collect()
        };
        let (wanted, lines) = (words(old), Lines::new(&self.text));
        let window = |start: u32| {
            LineSpan::new(start, start.saturating_add(span.end - span.start).min(lines.count()))
        };
        let likeness = |window: &LineSpan| {
            let found = words(lines.text(*window));
            1000 * found.intersection(&wanted).count() / found.union(&wanted).count().max(1)
        };
        let filled = (1..=lines.count()).filter(|&start| !lines.line(start).trim().is_empty());
        const RECOGNISABLE: usize = 200;
        // By words alone, a window that stops short of the changed line is more like the old text
        // than the one that holds the change.
        const SAME_START: usize = 250;
        let first = old.lines().next().map(str::trim);
        let scored = filled.map(window).map(|window| (likeness(&window), window));
        let best =
            scored.filter(|(score, _)| *score >= RECOGNISABLE).max_by_key(|(score, window)| {
                let starts_alike = Some(lines.line(window.start).trim()) == first;
                let distance = window.start.abs_diff(span.start);
                (score + SAME_START * usize::from(starts_alike), std::cmp::Reverse(distance))
            });
        best.map(|(_, window)| Part::Lines(window))
    }
}
