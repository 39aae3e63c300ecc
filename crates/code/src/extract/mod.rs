//! From a query's matches to a file's facts.

mod definitions;
mod expressions;
mod respelled;
mod routes;
mod sites;
mod spelling;

use std::borrow::Cow;
use std::ops::Range;

pub use definitions::holds_tests;
use foldhash::HashMap;

use crate::embedded::Code;
use crate::facts::{Expr, Facts, Site};
use crate::parse::{Match, Matches};
use crate::{Language, Skip};

/// A stretch of text in which names mean something of their own.
struct Scope {
    bytes: Range<usize>,
    parent: usize,
    /// The innermost symbol at or around it.
    symbol: u32,
}

/// A local name, and the match that says what it holds.
struct Binding<'a> {
    visible: Range<usize>,
    source: Match<'a>,
    value: Option<u32>,
}

struct Extractor<'a> {
    pub language: &'static Language,
    text: &'a str,
    respelled: &'a respelled::Respelled,
    line_starts: Vec<usize>,
    facts: Facts,
    names: HashMap<Cow<'a, str>, u32>,
    /// Sorted by start, the outer one first.
    scopes: Vec<Scope>,
    /// By name, sorted by where each becomes visible.
    bindings: HashMap<&'a str, Vec<Binding<'a>>>,
    /// The match that describes the expression at some bytes.
    forms: HashMap<Range<usize>, Match<'a>>,
    built: HashMap<Range<usize>, u32>,
    /// The decorators before each symbol that has any, sorted.
    decorated: Vec<(Range<usize>, u32)>,
    /// Each with the last byte of its name.
    sites: Vec<(usize, Site)>,
    depth: u32,
}

impl Facts {
    /// `path` tells the language, and whether the file holds tests.
    pub fn of(path: &str, text: &str) -> Result<Self, Skip> {
        let code = Code::of(path, text)?;
        let (language, text) = (code.language, &*code.text);
        let matches = Matches::of(language, text)?;
        let respelled = respelled::of(language, text, &matches);
        let mut extractor = Extractor {
            language,
            text,
            respelled: &respelled,
            line_starts: code.line_starts(),
            facts: Self {
                exprs: vec![Expr::Unknown, Expr::Foreign],
                broken: code.in_file(&matches.broken),
                ..Self::default()
            },
            names: HashMap::default(),
            scopes: Vec::new(),
            bindings: HashMap::default(),
            forms: HashMap::default(),
            built: HashMap::default(),
            decorated: Vec::new(),
            sites: Vec::new(),
            depth: 0,
        };
        let defined = extractor.define(path, &matches);
        extractor.gather_forms(&matches, &defined);
        extractor.give_values(&matches, &defined);
        extractor.imports(&matches);
        extractor.sites(&matches, &defined);
        extractor.routes(path, &matches);
        extractor.sites.sort_unstable_by_key(|(byte, site)| (site.name, *byte));
        extractor.facts.sites = extractor.sites.into_iter().map(|(_, site)| site).collect();
        Ok(extractor.facts)
    }
}

impl<'a> Extractor<'a> {
    fn slice(&self, bytes: Range<usize>) -> &'a str {
        let respelled = self.respelled.get(&bytes).map(String::as_str);
        respelled.or(self.text.get(bytes)).unwrap_or_default()
    }

    /// The names in a path. A respelled name is one name.
    fn steps(&self, bytes: Range<usize>) -> Vec<&'a str> {
        match self.respelled.get(&bytes) {
            Some(name) => vec![name],
            None => spelling::segments(self.slice(bytes)).collect(),
        }
    }

    fn line_at(&self, byte: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= byte) as u32
    }

    pub fn intern(&mut self, name: impl Into<Cow<'a, str>>) -> u32 {
        *self.names.entry(name.into()).or_insert_with_key(|name| self.facts.add_text(name))
    }

    pub fn push(&mut self, expr: Expr) -> u32 {
        self.facts.exprs.push(expr);
        self.facts.exprs.len() as u32 - 1
    }

    fn scope_at(&self, byte: usize) -> &Scope {
        let mut at = self.scopes.partition_point(|scope| scope.bytes.start <= byte).max(1) - 1;
        while at > 0 && self.scopes[at].bytes.end <= byte {
            at = self.scopes[at].parent;
        }
        &self.scopes[at]
    }

    /// `symbol` and those around it, without the file.
    fn outwards(&self, symbol: u32) -> impl Iterator<Item = u32> {
        let parent = |&at: &u32| Some(self.facts.symbols[at as usize].parent);
        std::iter::successors(Some(symbol), parent).take_while(|&at| at != 0)
    }

    /// The value that a pattern sets with `#set!`, which may be empty.
    fn setting(&self, found: Match<'_>, key: &str) -> Option<&'static str> {
        self.language.query().setting(found.pattern, key)
    }
}
