//! Matches patterns in tree-sitter's query syntax, as far as `queries/README.md` lists it. Tree-sitter's
//! own engine analyses the whole grammar for each query, which takes longer than any question should.

mod syntax;
mod tree;

use std::ops::Range;
use std::sync::OnceLock;
use std::time::Instant;

use regex::Regex;
use tree::Node;

use crate::Skip;

const ERROR: u16 = u16::MAX;
const STEPS_BETWEEN_CLOCKS: u32 = 1 << 16;

/// The patterns of one language.
pub(crate) struct Query {
    patterns: Vec<Pattern>,
    /// By kind of node: the patterns that can start there.
    starting: Vec<Vec<usize>>,
}

struct Pattern {
    root: Step,
    predicates: Vec<Predicate>,
    settings: Vec<(&'static str, &'static str)>,
}

struct Step {
    shape: Shape,
    field: u16,
    captures: Vec<&'static str>,
    is_optional: bool,
    /// No named sibling may be passed over to reach it.
    is_next: bool,
}

enum Shape {
    /// If it `is_closed`, no named child may follow the last that is matched.
    Node {
        kind: Kind,
        children: Vec<Step>,
        absent: Vec<u16>,
        is_closed: bool,
    },
    Either(Vec<Step>),
}

#[derive(Clone, Copy)]
enum Kind {
    Any,
    Named,
    Only(u16),
}

struct Predicate {
    capture: &'static str,
    test: Test,
    is_wanted: bool,
}

enum Test {
    Among(Vec<String>),
    Matches(String, OnceLock<Regex>),
}

/// A captured node.
#[derive(Clone, PartialEq)]
pub(crate) struct Piece {
    pub role: &'static str,
    pub bytes: Range<usize>,
    /// For a list of parameters or arguments: its length.
    pub items: u8,
}

impl Step {
    fn first_kinds(&self, all: usize, kinds: &mut Vec<usize>) {
        match &self.shape {
            Shape::Node { kind: Kind::Only(ERROR), .. } => kinds.push(all),
            Shape::Node { kind: Kind::Only(kind), .. } => kinds.push((*kind).into()),
            Shape::Node { .. } => kinds.extend(0..all),
            Shape::Either(choices) => choices.iter().for_each(|one| one.first_kinds(all, kinds)),
        }
    }
}

impl Predicate {
    fn holds(&self, pieces: &[Piece], text: &str) -> bool {
        pieces.iter().filter(|piece| piece.role == self.capture).all(|piece| {
            let text = text.get(piece.bytes.clone()).unwrap_or_default();
            let fits = match &self.test {
                Test::Among(words) => words.iter().any(|word| word == text),
                Test::Matches(pattern, regex) => regex
                    .get_or_init(|| Regex::new(pattern).expect("a query's pattern is valid"))
                    .is_match(text),
            };
            fits == self.is_wanted
        })
    }
}

impl Query {
    pub fn new(grammar: &tree_sitter::Language, sources: &[&'static str]) -> Result<Self, String> {
        let all = grammar.node_kind_count();
        let mut query = Self { patterns: Vec::new(), starting: vec![Vec::new(); all + 1] };
        for source in sources {
            let mut reader = syntax::Reader::new(grammar, source);
            while let Some(pattern) = reader.pattern()? {
                let mut kinds = Vec::new();
                pattern.root.first_kinds(all, &mut kinds);
                kinds.sort_unstable();
                kinds.dedup();
                kinds.into_iter().for_each(|kind| query.starting[kind].push(query.patterns.len()));
                query.patterns.push(pattern);
            }
        }
        Ok(query)
    }

    /// The value that a pattern sets with `#set!`, which may be empty.
    pub fn setting(&self, pattern: usize, key: &str) -> Option<&'static str> {
        let settings = &self.patterns[pattern].settings;
        settings.iter().find(|(known, _)| *known == key).map(|(_, value)| *value)
    }

    /// Gives `found` each match's pattern and pieces, outer nodes first.
    pub fn run(
        &self,
        tree: &tree_sitter::Tree,
        text: &str,
        deadline: Instant,
        mut found: impl FnMut(usize, &[Piece]),
    ) -> Result<(), Skip> {
        let nodes = tree::flatten(tree);
        let mut search =
            Search { nodes: &nodes, text, pieces: Vec::new(), steps: 0, deadline, is_late: false };
        let mut last = Vec::new();
        for (node, at) in nodes.iter().zip(0..) {
            for &number in &self.starting[usize::from(node.kind).min(self.starting.len() - 1)] {
                let Pattern { root, predicates, .. } = &self.patterns[number];
                last.clear();
                search.step(root, at, &mut |search| {
                    let holds = predicates.iter().all(|one| one.holds(&search.pieces, text));
                    // A step that captures nothing may match in several ways.
                    if holds && search.pieces != last {
                        found(number, &search.pieces);
                        last.clone_from(&search.pieces);
                    }
                    true
                });
            }
        }
        if search.is_late { Err(Skip::TooSlow) } else { Ok(()) }
    }
}

struct Search<'a> {
    nodes: &'a [Node],
    text: &'a str,
    pieces: Vec<Piece>,
    steps: u32,
    deadline: Instant,
    is_late: bool,
}

/// Matches the rest of the pattern, and gives whether it could.
type Rest<'r, 'a> = dyn FnMut(&mut Search<'a>) -> bool + 'r;

impl<'a> Search<'a> {
    fn children(&self, places: Range<u32>) -> impl Iterator<Item = (u32, &'a Node)> + use<'a> {
        let (nodes, end) = (self.nodes, places.end);
        let at = move |place: u32| (place < end).then(|| (place, &nodes[place as usize]));
        std::iter::successors(at(places.start), move |(_, node)| at(node.next))
    }

    /// Tries each way in which `step` matches the node at `at`.
    fn step(&mut self, step: &Step, at: u32, rest: &mut Rest<'_, 'a>) -> bool {
        let node = &self.nodes[at as usize];
        let fits = match step.shape {
            Shape::Node { kind: Kind::Only(kind), .. } => node.kind == kind,
            Shape::Node { kind: Kind::Named, .. } => node.is_named && node.kind != ERROR,
            _ => true,
        };
        if !fits || step.field != 0 && step.field != node.field || self.is_late {
            return false;
        }
        self.steps += 1;
        self.is_late =
            self.steps.is_multiple_of(STEPS_BETWEEN_CLOCKS) && Instant::now() > self.deadline;
        let (before, inside) = (self.pieces.len(), at + 1..node.next);
        for &role in &step.captures {
            let is_list = matches!(role, "parameters" | "arguments");
            let items = if is_list { self.items(inside.clone()) } else { 0 };
            self.pieces.push(Piece { role, bytes: node.bytes(), items });
        }
        let is_matched = match &step.shape {
            Shape::Either(choices) => {
                choices.iter().fold(false, |so_far, one| self.step(one, at, rest) | so_far)
            }
            Shape::Node { children, absent, is_closed, .. } => {
                let has = |field| self.children(inside.clone()).any(|(_, it)| it.field == field);
                !absent.iter().copied().any(has) && self.steps(children, inside, *is_closed, rest)
            }
        };
        self.pieces.truncate(before);
        is_matched
    }

    fn steps(
        &mut self,
        steps: &[Step],
        places: Range<u32>,
        is_closed: bool,
        rest: &mut Rest<'_, 'a>,
    ) -> bool {
        let Some((first, later)) = steps.split_first() else {
            return !(is_closed && self.children(places).any(|(_, it)| it.is_named)) && rest(self);
        };
        let mut is_matched = false;
        for (at, node) in self.children(places.clone()) {
            let after = node.next..places.end;
            is_matched |=
                self.step(first, at, &mut |this| this.steps(later, after.clone(), is_closed, rest));
            if first.is_next && node.is_named {
                break;
            }
        }
        is_matched || first.is_optional && self.steps(later, places, is_closed, rest)
    }

    fn items(&self, places: Range<u32>) -> u8 {
        let is_attribute =
            |node: &Node| self.text.get(node.bytes()).is_some_and(|text| text.starts_with("#["));
        let items = self.children(places).filter(|(_, it)| it.is_named && !is_attribute(it));
        items.take(u8::MAX.into()).count() as u8
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::time::Duration;

    use tree_sitter::{Parser, QueryCursor, StreamingIterator};

    use super::*;
    use crate::Language;

    #[test]
    fn it_matches_what_tree_sitter_does() {
        let samples = [
            ("a.rs", include_str!("../resolve/names.rs")),
            (
                "a.go",
                "package a\nvar x, y = f(T{A: 1}), 2\nfunc (t *T) f(a, b int) (int, error) { c, d := g(); return c, d }",
            ),
            (
                "a.py",
                "@app.get('/a', tags=[])\ndef f(a, b: int = 1) -> T:\n    self.x: T = g(b=a)\n    return [c for c in a.b]",
            ),
            (
                "a.js",
                "import a, { b as c } from 'd'\nexport default f(a)\nrouter.route('/a').get(x => x.y).put(c)\nlet { e, f: g } = h",
            ),
        ];
        for (path, text) in samples {
            let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            let text = lines.collect::<Vec<_>>().join("\n");
            let (language, mut parser) = (Language::of(path).unwrap(), Parser::new());
            let grammar = (language.grammar)();
            parser.set_language(&grammar).unwrap();
            let tree = parser.parse(&text, None).unwrap();

            let mut ours = BTreeSet::new();
            let found = |pattern, pieces: &[Piece]| {
                ours.insert((
                    pattern,
                    BTreeSet::from_iter(
                        pieces.iter().map(|it| (it.role, it.bytes.start, it.bytes.end)),
                    ),
                ));
            };
            language
                .query()
                .run(&tree, &text, Instant::now() + Duration::from_secs(600), found)
                .unwrap();

            let query = tree_sitter::Query::new(&grammar, &language.sources.concat()).unwrap();
            let (mut theirs, mut cursor) = (BTreeSet::new(), QueryCursor::new());
            let mut matches = cursor.matches(&query, tree.root_node(), text.as_bytes());
            while let Some(one) = matches.next() {
                let captures = one.captures().iter();
                let pieces = captures.map(|it| {
                    (
                        query.capture_names()[it.index as usize],
                        it.node.start_byte(),
                        it.node.end_byte(),
                    )
                });
                theirs.insert((one.pattern_index, BTreeSet::from_iter(pieces)));
            }
            let different: Vec<_> =
                ours.symmetric_difference(&theirs).map(|it| (ours.contains(it), it)).collect();
            assert!(different.is_empty() && ours.len() > 10, "{path}: {different:?}");
        }
    }

    #[test]
    fn every_query_and_its_regular_expressions_are_valid() {
        for language in Language::all() {
            let predicates =
                language.query().patterns.iter().flat_map(|pattern| &pattern.predicates);
            for predicate in predicates {
                if let Test::Matches(pattern, _) = &predicate.test {
                    assert!(Regex::new(pattern).is_ok(), "{}: {pattern}", language.name);
                }
            }
        }
    }
}
