//! From a query's matches to a file's facts.

mod definitions;
mod expressions;
mod respelled;
mod spelling;

use std::ops::Range;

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
    names: HashMap<&'a str, u32>,
    /// Sorted by start, the outer one first.
    scopes: Vec<Scope>,
    /// By name, sorted by where each becomes visible.
    bindings: HashMap<&'a str, Vec<Binding<'a>>>,
    /// The match that describes the expression at some bytes.
    forms: HashMap<Range<usize>, Match<'a>>,
    built: HashMap<Range<usize>, u32>,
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
            depth: 0,
        };
        let defined = extractor.define(path, &matches);
        extractor.gather_forms(&matches, &defined);
        extractor.give_values(&matches, &defined);
        extractor.imports(&matches);
        extractor.sites(&matches);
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

    pub fn intern(&mut self, name: &'a str) -> u32 {
        *self.names.entry(name).or_insert_with(|| {
            self.facts.names.push(name.into());
            self.facts.names.len() as u32 - 1
        })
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
        self.language.setting(found.pattern, key)
    }

    fn sites(&mut self, matches: &'a Matches) {
        let mut seen = foldhash::HashSet::default();
        for found in matches.iter() {
            let (callee, named, is_call) = if let Some(bytes) = found.bytes("mention") {
                // Most arguments are local variables.
                if self.binding_at(self.slice(bytes.clone()), bytes.start).is_some() {
                    continue;
                }
                (self.expression(bytes.clone()), bytes, false)
            } else if found.piece("call").is_some() {
                let Some(named) = found.bytes("member").or(found.bytes("callee")) else { continue };
                (self.callee(found), self.name_within(named), true)
            } else {
                continue;
            };
            let may_name_code = matches!(
                self.facts.exprs[callee as usize],
                Expr::Name { .. } | Expr::Member { .. } | Expr::This(_) | Expr::Super(_)
            );
            if may_name_code && seen.insert((named.end, is_call)) {
                self.facts.sites.push(Site {
                    callee,
                    from: self.scope_at(named.start).symbol,
                    line: self.line_at(named.end.saturating_sub(1)),
                    arguments: found.piece("arguments").map(|list| list.items),
                    is_call,
                });
            }
        }
        self.facts.sites.sort_by_key(|site| site.line);
    }

    /// The name in a callee such as `parse::<u32>`.
    fn name_within(&self, callee: Range<usize>) -> Range<usize> {
        self.forms.get(&callee).and_then(|form| form.bytes("inner")).unwrap_or(callee)
    }
}
