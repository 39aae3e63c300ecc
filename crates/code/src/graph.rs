//! A repository's definitions and the calls between them.

use std::collections::VecDeque;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::resolve::{Id, Outcome, Resolver, Source};
use crate::{Facts, Kind, Language, Skip};

/// The definitions of a repository, and which calls which.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub files: Vec<SourceFile>,
    /// File by file, and each file's in the order of their lines.
    pub definitions: Vec<Definition>,
    pub calls: Vec<Call>,
    /// Each method that stands in for another, with that other.
    pub overrides: Vec<(u32, u32)>,
    pub untied: Vec<Untied>,
}

/// A file of the graph, and how much of it could be read.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    pub path: String,
    pub skipped: Option<Skip>,
    /// The first and last line of each stretch that could not be parsed.
    pub broken: Vec<(u32, u32)>,
}

/// A function, type or other symbol, and where it is defined.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub file: u32,
    /// `Type.method`; empty for a file's own code.
    pub name: String,
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    pub signature: String,
    pub is_test: bool,
    /// It is a test, or serves one.
    pub in_tests: bool,
}

/// Why a call is taken to mean a definition, from the surest to the least sure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Basis {
    /// By scope, imports or the receiver's type.
    Resolved,
    /// The function is handed on as a value, to be called later.
    Reference,
    /// The call is of an interface or a base type that this method stands in for.
    Dispatch,
    /// By its name alone.
    Guess,
}

/// A call from one definition to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Call {
    pub from: u32,
    pub line: u32,
    pub to: u32,
    pub basis: Basis,
}

/// A call whose name is defined here, but which could not be tied to one definition.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Untied {
    pub name: String,
    pub from: u32,
    pub line: u32,
}

/// How a walk came to a definition.
#[derive(Debug, Clone, Copy)]
pub struct Reach {
    pub definition: u32,
    pub depth: u32,
    /// The last call on the way.
    pub call: Call,
    /// The least sure basis on the way.
    pub basis: Basis,
}

impl Definition {
    pub fn plain_name(&self) -> &str {
        let name = self
            .name
            .split('~')
            .next()
            .filter(|name| !name.is_empty() && !name.ends_with('.'))
            .unwrap_or(&self.name);
        name.rsplit('.').next().unwrap_or(name)
    }
}

impl Graph {
    /// `root` is the name of the repository's folder, which imports may start with.
    pub fn resolve(root: &str, files: &[(&str, &Result<Facts, Skip>)]) -> Self {
        let nothing = Facts::default();
        let source = |&(path, facts): &(_, _)| Source {
            path,
            facts: Result::as_ref(facts).unwrap_or(&nothing),
            language: Language::of(path),
        };
        let sources: Vec<Source<'_>> = files.iter().map(source).collect();
        let (mut graph, mut resolver) = (Self::default(), Resolver::new(root, &sources));
        let numbers: Vec<Vec<u32>> = sources
            .iter()
            .zip(files)
            .map(|(source, (_, facts))| graph.add(source, facts.as_ref().err()))
            .collect();
        let number = |id: Id| numbers[id.file as usize][id.symbol as usize];
        for (source, file) in sources.iter().zip(0..) {
            for site in &source.facts.sites {
                let (from, line) = (number(Id { file, symbol: site.from }), site.line);
                match resolver.tie(file, site) {
                    Outcome::Tied(targets, basis) => {
                        graph.calls.extend(targets.into_iter().map(|to| Call {
                            from,
                            line,
                            to: number(to),
                            basis,
                        }))
                    }
                    Outcome::Untied(name) => {
                        graph.untied.push(Untied { name: name.into(), from, line })
                    }
                    Outcome::Elsewhere => {}
                }
            }
        }
        graph.calls.sort_unstable();
        graph.calls.dedup_by_key(|call| (call.from, call.line, call.to));
        graph.overrides = resolver
            .ids()
            .filter_map(|id| Some((number(id), number(resolver.overridden(id)?))))
            .collect();
        graph
    }

    /// By symbol: its definition, or that of the symbol around it.
    fn add(&mut self, source: &Source<'_>, skipped: Option<&Skip>) -> Vec<u32> {
        let mut numbers: Vec<u32> = Vec::new();
        if source.language.is_none() {
            return numbers;
        }
        let file = self.files.len() as u32;
        self.files.push(SourceFile {
            path: source.path.into(),
            skipped: skipped.cloned(),
            broken: source.facts.broken.clone(),
        });
        for (symbol, name) in source.facts.symbols.iter().zip(source.facts.qualified_names()) {
            if !symbol.is_listed() {
                numbers.push(numbers[symbol.parent as usize]);
                continue;
            }
            numbers.push(self.definitions.len() as u32);
            self.definitions.push(Definition {
                file,
                name,
                kind: symbol.kind,
                start: symbol.start,
                end: symbol.end,
                signature: symbol.signature.clone(),
                is_test: symbol.is_test,
                in_tests: symbol.in_tests,
            });
        }
        numbers
    }

    pub fn get(&self, definition: u32) -> &Definition {
        &self.definitions[definition as usize]
    }

    pub fn path_of(&self, definition: u32) -> &str {
        &self.files[self.get(definition).file as usize].path
    }

    pub fn all(&self) -> impl Iterator<Item = (u32, &Definition)> {
        (0..).zip(&self.definitions)
    }

    /// With the calls that reach a method through what it overrides.
    pub fn calls_with_dispatch(&self) -> Vec<Call> {
        let mut stand_ins: HashMap<u32, Vec<u32>> = HashMap::default();
        self.overrides
            .iter()
            .for_each(|&(method, base)| stand_ins.entry(base).or_default().push(method));
        let mut calls = self.calls.clone();
        for call in self.calls.iter().filter(|call| stand_ins.contains_key(&call.to)) {
            let (mut reached, mut next) = (vec![call.to], 0);
            while let Some(base) = reached.get(next) {
                let new: Vec<u32> = stand_ins
                    .get(base)
                    .into_iter()
                    .flatten()
                    .filter(|method| !reached.contains(method))
                    .copied()
                    .collect();
                reached.extend(new);
                next += 1;
            }
            let others = reached.into_iter().skip(1).filter(|&to| to != call.from);
            calls.extend(others.map(|to| Call {
                to,
                basis: call.basis.max(Basis::Dispatch),
                ..*call
            }));
        }
        calls
    }

    /// All that calls any of `starts`, at any remove; the nearest first.
    pub fn dependants(&self, starts: &[u32]) -> Vec<Reach> {
        self.walk(starts, |call| (call.to, call.from))
    }

    /// All that any of `starts` calls, at any remove; the nearest first.
    pub fn dependencies(&self, starts: &[u32]) -> Vec<Reach> {
        self.walk(starts, |call| (call.from, call.to))
    }

    /// Follows sure calls before guessed ones, so that a guess never hides a sure path.
    fn walk(&self, starts: &[u32], ends: fn(&Call) -> (u32, u32)) -> Vec<Reach> {
        let mut calls = self.calls_with_dispatch();
        calls.sort_by_key(|call| (ends(call).0, call.basis));
        let (mut seen, mut reached) = (vec![false; self.definitions.len()], Vec::<Reach>::new());
        starts.iter().for_each(|&start| seen[start as usize] = true);
        for least_sure in [Basis::Dispatch, Basis::Guess] {
            let begun = starts.iter().map(|&start| (start, 0, Basis::Resolved));
            let mut waiting: VecDeque<_> = begun
                .chain(reached.iter().map(|one| (one.definition, one.depth, one.basis)))
                .collect();
            while let Some((here, depth, basis)) = waiting.pop_front() {
                let first = calls.partition_point(|call| ends(call).0 < here);
                for &call in calls[first..]
                    .iter()
                    .take_while(|call| ends(call).0 == here && call.basis <= least_sure)
                {
                    let reach = Reach {
                        definition: ends(&call).1,
                        depth: depth + 1,
                        call,
                        basis: basis.max(call.basis),
                    };
                    if !std::mem::replace(&mut seen[reach.definition as usize], true) {
                        waiting.push_back((reach.definition, reach.depth, reach.basis));
                        reached.push(reach);
                    }
                }
            }
        }
        reached.sort_by_key(|one| one.depth);
        reached
    }

    /// The shortest chain of calls from one of `starts` to one of `goals`.
    pub fn call_path(&self, starts: &[u32], goals: &[u32]) -> Option<Vec<Call>> {
        let reached = self.dependencies(starts);
        let last = reached
            .iter()
            .filter(|one| goals.contains(&one.definition))
            .min_by_key(|one| one.basis == Basis::Guess)?;
        let before = |call: &Call| {
            reached.iter().find(|one| one.definition == call.from).map(|one| one.call)
        };
        let mut calls: Vec<Call> = std::iter::successors(Some(last.call), before).collect();
        calls.reverse();
        Some(calls)
    }
}
