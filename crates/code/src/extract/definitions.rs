//! The symbols that a file defines and imports, and the scopes that they open.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Extractor, Scope, spelling};
use crate::Kind;
use crate::facts::{Expr, Symbol, UNKNOWN};
use crate::parse::{Match, Matches};
use crate::query::Piece;

const SIGNATURE_BYTES: usize = 160;
const TEST_FOLDERS: [&str; 5] = ["test", "tests", "__tests__", "spec", "testing"];

/// A symbol, and a match that defines it. A field may be assigned in several places.
pub(super) type Defined<'a> = Vec<(u32, Match<'a>)>;

fn kind_of(role: &str) -> Option<Kind> {
    Some(match role {
        "function" => Kind::Function,
        "test" => Kind::Test,
        "class" => Kind::Type,
        "interface" => Kind::Interface,
        "alias" => Kind::Alias,
        "variant" => Kind::Variant,
        "extension" => Kind::Extension,
        "module" => Kind::Module,
        "macro" => Kind::Macro,
        "variable" => Kind::Variable,
        "field" => Kind::Field,
        _ => return None,
    })
}

/// Whether the path is that of a file of tests, or of their helpers.
pub fn holds_tests(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_test_folder = |folder: &str| {
        TEST_FOLDERS.iter().any(|known| {
            folder.rsplit('.').next().is_some_and(|end| end.eq_ignore_ascii_case(known))
        })
    };
    folders.split('/').any(is_test_folder)
        || stem.split(['_', '.', '-']).any(|word| matches!(word, "test" | "tests" | "conftest"))
        || ["Test", "Tests", "_spec", ".spec"].iter().any(|ending| stem.ends_with(ending))
}

impl<'a> Extractor<'a> {
    pub(super) fn define(&mut self, path: &str, matches: &'a Matches) -> Defined<'a> {
        let (mut openings, mut decorators, mut named) =
            (Vec::new(), Vec::new(), HashSet::default());
        for found in matches.iter() {
            for piece in found.pieces {
                match (piece.role, kind_of(piece.role)) {
                    ("scope", _) => openings.push((piece.bytes.clone(), None)),
                    ("decorator", _) => decorators.push(piece.bytes.clone()),
                    (_, Some(kind))
                        if named.insert(found.bytes("name").unwrap_or(piece.bytes.clone())) =>
                    {
                        openings.push((piece.bytes.clone(), Some((kind, found))));
                    }
                    _ => {}
                }
            }
        }
        let types: HashSet<&str> = (openings.iter().filter_map(|(_, what)| *what))
            .filter(|&(kind, found)| {
                kind.has_members() && self.setting(found, "companion").is_none()
            })
            .map(|(kind, found)| self.name_of(kind, found))
            .collect();
        decorators.sort_by_key(|bytes| bytes.end);
        openings.sort_by_key(|(bytes, what)| (bytes.start, Reverse(bytes.end), what.is_none()));

        let file = self.add("", Kind::File, 0, 0..self.text.len());
        self.facts.symbols[0].in_tests = holds_tests(path);
        self.scopes.push(Scope { bytes: 0..self.text.len() + 1, parent: 0, symbol: file });
        let (mut defined, mut around, mut slots) = (Vec::new(), 0, HashMap::default());
        for (bytes, what) in openings {
            while around > 0 && self.scopes[around].bytes.end <= bytes.start {
                around = self.scopes[around].parent;
            }
            // `var a, b int` defines two in one.
            if what.is_some()
                && self.scopes[around].bytes == bytes
                && self.facts.symbols[self.scopes[around].symbol as usize].kind == Kind::Variable
            {
                around = self.scopes[around].parent;
            }
            let mut symbol = self.scopes[around].symbol;
            if let Some((kind, found)) = what {
                let parent = match self.table_for(found, around, &slots) {
                    None if self.language.has("tables") && kind == Kind::Field
                        || self.setting(found, "entry").is_some() =>
                    {
                        None
                    }
                    table => table.or_else(|| self.parent_for(kind, symbol, found, &mut defined)),
                };
                let Some(parent) = parent else { continue };
                let name = self.name_of(kind, found);
                let is_companion =
                    self.setting(found, "companion").is_some() && types.contains(name);
                let kind = if is_companion { Kind::Extension } else { kind };
                let is_slot = matches!(kind, Kind::Field | Kind::Variable);
                let known = slots.get(&(parent, name)).filter(|_| is_slot).copied();
                let made = known.unwrap_or_else(|| {
                    self.add_defined(name, kind, parent, bytes.clone(), found, &decorators)
                });
                defined.push((made, found));
                if is_slot {
                    slots.insert((parent, name), made);
                }
                if kind == Kind::Field {
                    continue;
                }
                symbol = made;
            }
            self.scopes.push(Scope { bytes, parent: around, symbol });
            around = self.scopes.len() - 1;
        }
        defined
    }

    /// Where tables stand for types and modules: the variable of this file that a member is put into.
    fn table_for(
        &self,
        found: Match<'a>,
        scope: usize,
        slots: &HashMap<(u32, &'a str), u32>,
    ) -> Option<u32> {
        let is_table = |&at: &u32| self.facts.symbols[at as usize].kind == Kind::Variable;
        let Scope { symbol, parent, .. } = self.scopes[scope];
        if self.setting(found, "entry").is_some() {
            return Some(symbol).filter(|at| is_table(at) && self.scopes[parent].symbol != symbol);
        } else if !self.language.has("tables") {
            return None;
        }
        self.slice(found.bytes("owner")?).split('.').try_fold(0, |table, step| {
            match self.language.lists("this", step) {
                true => self.outwards(symbol).find(is_table),
                false => slots.get(&(table, step)).copied().filter(is_table),
            }
        })
    }

    /// A field belongs to the nearest type, and a method that names its owner to an extension of that.
    fn parent_for(
        &mut self,
        kind: Kind,
        around: u32,
        found: Match<'a>,
        defined: &mut Defined<'a>,
    ) -> Option<u32> {
        if let Some(owner) = found.bytes("owner") {
            let extension = self.add(
                spelling::head(self.language, self.slice(owner.clone())),
                Kind::Extension,
                around,
                owner,
            );
            defined.push((extension, found));
            return Some(extension);
        } else if self.setting(found, "top").is_some() {
            return (around == 0).then_some(around);
        } else if self.setting(found, "outside").is_some() {
            let is_open = |&at: &u32| {
                !matches!(self.facts.symbols[at as usize].kind, Kind::Type | Kind::Alias)
            };
            return self.outwards(around).find(is_open).or(Some(0));
        } else if kind != Kind::Field {
            return Some(around);
        }
        self.outwards(around).find(|&at| {
            let kind = self.facts.symbols[at as usize].kind;
            kind.has_members() || kind == Kind::Alias
        })
    }

    fn name_of(&self, kind: Kind, found: Match<'a>) -> &'a str {
        let written = found.bytes("name").map(|bytes| self.slice(bytes));
        match (kind, written.or(self.setting(found, "name")).unwrap_or_default()) {
            (Kind::Extension, written) => spelling::head(self.language, written),
            (Kind::Test, written) => {
                written.trim_matches(['"', '\'', '`']).lines().next().unwrap_or_default()
            }
            (_, written) => self.language.without_sigil(written).trim_matches(['"', '\'']),
        }
    }

    pub(super) fn add(
        &mut self,
        name: impl Into<Cow<'a, str>>,
        kind: Kind,
        parent: u32,
        bytes: Range<usize>,
    ) -> u32 {
        let last = bytes.start + self.slice(bytes.clone()).trim_end().len().saturating_sub(1);
        let symbol = Symbol {
            name: self.intern(name),
            kind,
            parent,
            name_line: self.line_at(bytes.start),
            start: self.line_at(bytes.start),
            end: self.line_at(last),
            signature: self.intern(""),
            value: UNKNOWN,
            bases: Vec::new(),
            takes: Vec::new(),
            parameters: None,
            shape: None,
            is_optional: false,
            is_property: false,
            is_decorated: false,
            is_test: kind == Kind::Test,
            in_tests: kind == Kind::Test
                || self.facts.symbols.get(parent as usize).is_some_and(|parent| parent.in_tests),
        };
        self.facts.symbols.push(symbol);
        self.facts.symbols.len() as u32 - 1
    }

    fn add_defined(
        &mut self,
        name: &'a str,
        kind: Kind,
        parent: u32,
        bytes: Range<usize>,
        found: Match<'a>,
        decorators: &[Range<usize>],
    ) -> u32 {
        let mut start = bytes.start;
        for decorator in
            decorators[..decorators.partition_point(|one| one.end <= bytes.start)].iter().rev()
        {
            if !self.slice(decorator.end..start).trim_start().is_empty() {
                break;
            }
            start = decorator.start;
        }
        let holder = self.facts.symbols[parent as usize].kind;
        let is_member = holder.has_members()
            || matches!(holder, Kind::Variable | Kind::Alias)
                && found.piece("parameters").is_some()
            || self.setting(found, "method").is_some();
        let kind = if kind == Kind::Function && is_member { Kind::Method } else { kind };
        let made = self.add(name, kind, parent, start..bytes.end);

        self.decorated.extend((start < bytes.start).then_some((start..bytes.start, made)));

        let at_name = found.bytes("name").map_or(bytes.start, |name| name.start);
        let preamble = self.slice(start..at_name);
        let is_marked = |list| self.language.words(list).any(|mark| preamble.contains(mark));
        let line = self
            .slice(self.line_starts[self.line_at(at_name) as usize - 1]..bytes.end)
            .trim_start();
        let line = line
            .get(..line.floor_char_boundary(SIGNATURE_BYTES))
            .and_then(|line| line.lines().next());
        let (is_test, is_test_code) = (is_marked("test"), is_marked("test-code"));
        let is_property = kind.is_function()
            && (self.language.has("only-calls")
                || is_marked("property")
                || preamble
                    .split_whitespace()
                    .any(|word| self.language.lists("property-word", word)));
        let signature =
            self.facts.add_text(line.unwrap_or_default().trim_end_matches([' ', '{', '\r']));
        let name_line = self.line_at(at_name);
        let mut decorators = preamble
            .split_whitespace()
            .filter_map(|word| word.strip_prefix('@').or(word.strip_prefix("#[")));
        let is_plain = |text: &str| {
            crate::words(text).next().is_some_and(|it| self.language.lists("plain-decorator", it))
        };
        let is_decorated = kind.is_function() && !decorators.all(is_plain);
        let symbol = &mut self.facts.symbols[made as usize];
        let is_called_test = name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("test"));
        symbol.is_test |= kind.is_function() && (is_test || symbol.in_tests && is_called_test);
        symbol.in_tests |= symbol.is_test || is_test_code;
        (symbol.signature, symbol.name_line, symbol.is_property) =
            (signature, name_line, is_property);
        symbol.is_decorated = is_decorated;
        symbol.parameters = found.piece("parameters").map(|list| list.items);
        made
    }

    /// What each symbol holds or returns, and what it derives from.
    pub(super) fn give_values(&mut self, matches: &'a Matches, defined: &Defined<'a>) {
        let mut values: Vec<(u32, u32)> = Vec::new();
        let (mut optional, mut shapes) = (HashSet::default(), Vec::new());
        for &(symbol, found) in defined {
            let value = match (self.facts.symbols[symbol as usize].kind, found.bytes("owner")) {
                (Kind::Extension, Some(owner)) => self.type_at(owner),
                _ => self.value_of(found),
            };
            values.push((symbol, value));
        }
        for found in matches.iter() {
            if let Some(base) = found.bytes("base") {
                let (symbol, base) = (self.scope_at(base.start).symbol, self.type_at(base));
                self.facts.symbols[symbol as usize].bases.push(base);
            } else if let Some(taken) = found.bytes("parameter") {
                let (symbol, taken) = (self.scope_at(taken.start).symbol, self.type_at(taken));
                self.facts.symbols[symbol as usize].takes.push(taken);
            } else if let Some(name) = found.bytes("package") {
                self.facts.package = Some(self.intern(self.slice(name)));
            } else if let Some(name) = found.bytes("optional") {
                optional.insert(name);
            } else if let Some(piece) = found.piece("takes").or(found.piece("gives")) {
                shapes.push(piece);
            } else if let Some(returned) = found.bytes("return") {
                values.push((self.scope_at(returned.start).symbol, self.expression(returned)));
            }
        }
        for (symbol, found) in defined.iter().filter(|_| !optional.is_empty()) {
            let is_optional = found.bytes("name").is_some_and(|name| optional.contains(&name));
            self.facts.symbols[*symbol as usize].is_optional = is_optional;
        }
        self.give_shapes(shapes);
        values.retain(|&(_, value)| value != UNKNOWN);
        values.sort_by_key(|&(symbol, _)| symbol);
        for run in values.chunk_by(|a, b| a.0 == b.0) {
            self.facts.symbols[run[0].0 as usize].value =
                self.either(run.iter().map(|&(_, value)| value).collect());
        }
    }

    /// In a language whose query captures them, a method with no types has a shape too.
    fn give_shapes(&mut self, mut types: Vec<&Piece>) {
        let methods = self.facts.symbols.iter_mut().filter(|symbol| symbol.kind == Kind::Method);
        methods.for_each(|symbol| {
            symbol.shape = self.language.has("methods-beside-type").then_some(0)
        });
        types.sort_by_key(|piece| piece.bytes.start);
        for piece in types {
            let plain = spelling::comparable(self.slice(piece.bytes.clone()));
            let symbol = self.scope_at(piece.bytes.start).symbol;
            let shape = &mut self.facts.symbols[symbol as usize].shape;
            *shape = shape.zip(plain).map(|(so_far, plain)| {
                xxh3_64_with_seed((plain + piece.role).as_bytes(), so_far.into()) as u32
            });
        }
    }

    pub(super) fn imports(&mut self, matches: &'a Matches) {
        let mut groups: Vec<_> = matches
            .iter()
            .filter_map(|found| found.bytes("group").zip(found.bytes("source")))
            .collect();
        groups.sort_by_key(|(bytes, _)| bytes.start);
        for found in matches.iter() {
            let Some(bytes) = found.bytes("import") else { continue };
            let (source, name) =
                (found.bytes("source").map(|at| self.slice(at)), found.bytes("name"));
            let source = source.map(|source| source.trim_matches(['"', '\'', '`']));
            let mut value = source.map(|source| self.module(source));
            let mut last = source.and_then(|source| source.rsplit('/').next());
            let prefixes = groups.iter().filter(|(group, _)| group.contains(&bytes.start));
            let paths = prefixes.map(|(_, prefix)| prefix.clone()).chain(name);
            let mut steps: Vec<&str> = paths.flat_map(|path| self.steps(path)).collect();
            steps.extend(self.setting(found, "member"));
            steps.pop_if(|step| self.language.lists("this-module", step));
            for step in steps {
                (value, last) =
                    (Some(self.step(value, step, bytes.start)), step.rsplit('.').next());
            }
            let alias =
                found.bytes("as").map(|alias| self.slice(alias)).or(self.setting(found, "as"));
            let kind = if self.setting(found, "all").is_some() { Kind::Glob } else { Kind::Import };
            let name = alias.or(last).filter(|_| kind == Kind::Import).unwrap_or_default();
            let made = self.add(name, kind, self.scope_at(bytes.start).symbol, bytes);
            self.facts.symbols[made as usize].value = value.unwrap_or(UNKNOWN);
        }
    }

    pub(super) fn module(&mut self, source: impl Into<Cow<'a, str>>) -> u32 {
        let name = self.intern(source);
        self.push(Expr::Module(name))
    }
}
