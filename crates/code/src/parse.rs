//! Runs a language's grammar and query over a text, within limits of size and time.

use std::fmt;
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tree_sitter::{Node, ParseOptions, Parser, Point, Tree};

use crate::Language;
use crate::query::Piece;

pub const MAX_SOURCE_BYTES: u64 = 2 << 20;
const TIME_PER_FILE: Duration = Duration::from_secs(5);
/// A file whose lines are this long on average was not written for people.
const MINIFIED_LINE_BYTES: usize = 1_000;
const MACRO_DEPTH: usize = 3;

/// Why a file was not read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Skip {
    TooLarge,
    Minified,
    TooSlow,
    Unreadable(String),
    OtherLanguage,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => write!(f, "it is larger than {} MiB", MAX_SOURCE_BYTES >> 20),
            Self::Minified => f.write_str("it is minified"),
            Self::TooSlow => write!(f, "parsing it takes more than {TIME_PER_FILE:?}"),
            Self::Unreadable(reason) => f.write_str(reason),
            Self::OtherLanguage => f.write_str("rutter does not parse its language"),
        }
    }
}

/// The matches of a query, each a run of pieces.
#[derive(Default)]
pub(crate) struct Matches {
    pieces: Vec<Piece>,
    runs: Vec<(usize, Range<usize>)>,
    /// Each `@use`. They are kept apart because they outnumber all else.
    pub uses: Vec<Range<usize>>,
    pub broken: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Match<'a> {
    pub pattern: usize,
    pub pieces: &'a [Piece],
}

impl<'a> Match<'a> {
    pub fn piece(self, role: &str) -> Option<&'a Piece> {
        self.pieces.iter().find(|piece| piece.role == role)
    }

    pub fn bytes(self, role: &str) -> Option<Range<usize>> {
        self.piece(role).map(|piece| piece.bytes.clone())
    }
}

impl Matches {
    pub fn of(language: &'static Language, text: &str) -> Result<Self, Skip> {
        if text.len() as u64 > MAX_SOURCE_BYTES {
            return Err(Skip::TooLarge);
        } else if text.len() > 5 * MINIFIED_LINE_BYTES
            && text.len() / text.lines().count() > MINIFIED_LINE_BYTES
        {
            return Err(Skip::Minified);
        }
        let mut parser = Parser::new();
        parser
            .set_language(&(language.grammar)())
            .map_err(|error| Skip::Unreadable(error.to_string()))?;

        let deadline = Instant::now() + TIME_PER_FILE;
        let in_time = || {
            if Instant::now() < deadline {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };

        // The grammar leaves a macro's arguments unparsed, so each is parsed again as code.
        let (mut found, mut waiting) = (Self::default(), vec![(None, 0)]);
        while let Some((range, depth)) = waiting.pop() {
            let _ = parser.set_included_ranges(Option::as_slice(&range));
            let tree = parser.parse_with_options(
                &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
                None,
                Some(ParseOptions::new().progress_callback(&mut |_| in_time())),
            );
            let tree = tree.ok_or(Skip::TooSlow)?;
            if depth == 0 {
                found.broken = broken_lines(&tree);
            }
            language.query().run(&tree, text, deadline, |pattern, pieces| {
                let first = found.pieces.len();
                for piece in pieces {
                    match piece.role {
                        "use" => found.uses.push(piece.bytes.clone()),
                        "code" if depth < MACRO_DEPTH && !is_one_token(text, piece) => {
                            waiting.push((Some(range_of(piece)), depth + 1));
                        }
                        "code" => {}
                        _ => found.pieces.push(piece.clone()),
                    }
                }
                if found.pieces.len() > first {
                    found.runs.push((pattern, first..found.pieces.len()));
                }
            })?;
        }
        found.runs.sort_by_key(|(pattern, _)| *pattern);
        Ok(found)
    }

    /// Earlier patterns first.
    pub fn iter(&self) -> impl Iterator<Item = Match<'_>> {
        self.runs
            .iter()
            .map(|(pattern, run)| Match { pattern: *pattern, pieces: &self.pieces[run.clone()] })
    }
}

/// `text` with blanks in place of its comments. `None` unless its language is parsed as it stands.
pub fn without_comments(path: &str, text: &str) -> Option<String> {
    let is_whole =
        |language: &&Language| !["Vue", "Svelte", "Astro", "Jupyter"].contains(&language.name);
    let language =
        Language::of(path).filter(is_whole).filter(|_| text.len() as u64 <= MAX_SOURCE_BYTES)?;
    let (mut parser, deadline) = (Parser::new(), Instant::now() + TIME_PER_FILE);
    parser.set_language(&(language.grammar)()).ok()?;
    let mut in_time = |_: &_| {
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    let tree = parser.parse_with_options(
        &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(options),
    )?;
    let (mut bytes, mut waiting) = (text.as_bytes().to_vec(), vec![tree.root_node()]);
    while let Some(node) = waiting.pop() {
        if node.kind().contains("comment") {
            bytes[node.byte_range()]
                .iter_mut()
                .filter(|byte| **byte != b'\n')
                .for_each(|byte| *byte = b' ');
        } else {
            waiting.extend(node.named_children(&mut node.walk()));
        }
    }
    String::from_utf8(bytes).ok()
}

fn is_one_token(text: &str, piece: &Piece) -> bool {
    let inside = text.get(piece.bytes.start + 1..piece.bytes.end - 1).unwrap_or_default().trim();
    inside.is_empty() || inside.starts_with('"') && inside.ends_with('"')
}

/// Only bytes are read from the trees of such ranges, so their rows and columns are left out.
fn range_of(piece: &Piece) -> tree_sitter::Range {
    let Range { start: start_byte, end: end_byte } = piece.bytes;
    let (start_point, end_point) = (Point::new(0, start_byte), Point::new(0, end_byte));
    tree_sitter::Range { start_byte, end_byte, start_point, end_point }
}

fn broken_lines(tree: &Tree) -> Vec<(u32, u32)> {
    let (mut broken, mut waiting) = (Vec::new(), vec![tree.root_node()]);
    while let Some(node) = waiting.pop() {
        if node.is_error() {
            broken.push((node.start_position().row as u32 + 1, node.end_position().row as u32 + 1));
        } else if node.has_error() {
            waiting.extend(node.children(&mut node.walk()).filter(Node::has_error));
        }
    }
    broken.sort_unstable();
    broken
}
