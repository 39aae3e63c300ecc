//! Runs a language's grammar and query over a text, within limits of size and time.

use std::fmt;
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tree_sitter::{
    Node, ParseOptions, Parser, QueryCursor, QueryCursorOptions, StreamingIterator, Tree,
};

use crate::Language;

pub const MAX_SOURCE_BYTES: u64 = 2 << 20;
const TIME_PER_FILE: Duration = Duration::from_secs(5);
/// A file whose lines are this long on average was not written for people.
const MINIFIED_LINE_BYTES: usize = 1_000;
const MACRO_DEPTH: usize = 3;
/// Nothing is sought deeper in a tree than this.
const TREE_DEPTH: u32 = 400;

/// Why a file was not read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Skip {
    TooLarge,
    Minified,
    TooSlow,
    Unreadable(String),
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => write!(f, "it is larger than {} MiB", MAX_SOURCE_BYTES >> 20),
            Self::Minified => f.write_str("it is minified"),
            Self::TooSlow => write!(f, "parsing it takes more than {TIME_PER_FILE:?}"),
            Self::Unreadable(reason) => f.write_str(reason),
        }
    }
}

/// A captured node.
#[derive(Clone)]
pub(crate) struct Piece {
    pub role: &'static str,
    pub bytes: Range<usize>,
    /// For a list of parameters or arguments: its length.
    pub items: u8,
}

/// The matches of a query, each a run of pieces.
#[derive(Default)]
pub(crate) struct Matches {
    pieces: Vec<Piece>,
    runs: Vec<(usize, Range<usize>)>,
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
        let (query, mut parser, mut cursor) = (language.query(), Parser::new(), QueryCursor::new());
        parser
            .set_language(&(language.grammar)())
            .map_err(|error| Skip::Unreadable(error.to_string()))?;
        cursor.set_max_start_depth(Some(TREE_DEPTH));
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
            let mut carry_on = |_: &_| in_time();
            let options = QueryCursorOptions::new().progress_callback(&mut carry_on);
            let mut matches =
                cursor.matches_with_options(query, tree.root_node(), text.as_bytes(), options);
            while let Some(one) = matches.next() {
                let first = found.pieces.len();
                for capture in one.captures() {
                    let (role, node) =
                        (query.capture_names()[capture.index as usize], capture.node);
                    if role == "code" && depth < MACRO_DEPTH && holds_a_call(text, node) {
                        waiting.push((Some(node.range()), depth + 1));
                    }
                    let items =
                        if matches!(role, "parameters" | "arguments") { items_in(node) } else { 0 };
                    found.pieces.push(Piece { role, bytes: node.byte_range(), items });
                }
                found.runs.push((one.pattern_index, first..found.pieces.len()));
            }
            in_time().continue_value().ok_or(Skip::TooSlow)?;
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

fn holds_a_call(text: &str, node: Node<'_>) -> bool {
    text.get(node.start_byte() + 1..node.end_byte()).is_some_and(|inside| inside.contains('('))
}

fn items_in(list: Node<'_>) -> u8 {
    if !list.has_error() && list.named_child_count() == 0 {
        return 0;
    }
    let mut cursor = list.walk();
    let items = list
        .named_children(&mut cursor)
        .filter(|item| !item.is_extra() && !item.kind().contains("attribute_"));
    items.take(u8::MAX.into()).count() as u8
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
