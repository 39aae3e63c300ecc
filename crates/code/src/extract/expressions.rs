//! Expressions, with each local name replaced by what was put into it.

use std::ops::Range;

use foldhash::HashSet;

use super::definitions::Defined;
use super::{Binding, Extractor, spelling};
use crate::Kind;
use crate::facts::{Expr, FOREIGN, Symbol, UNKNOWN};
use crate::parse::{Match, Matches};

/// Longer chains lose their start, so that no text can exhaust the stack.
const DEEPEST: u32 = 48;
const FORMS: [&str; 7] = ["access", "call", "same", "unwrap", "typed", "path", "require"];
/// Of the bindings of one name, only this many are looked through.
const NAMESAKES: usize = 256;

impl<'a> Extractor<'a> {
    pub(super) fn gather_forms(&mut self, matches: &'a Matches, defined: &Defined<'a>) {
        let is_field = |symbol: u32| self.facts.symbols[symbol as usize].kind == Kind::Field;
        let mut named: HashSet<Range<usize>> = defined
            .iter()
            .filter(|(symbol, _)| !is_field(*symbol))
            .filter_map(|(_, found)| found.bytes("name"))
            .collect();
        for found in matches.iter() {
            if let Some(piece) = found.pieces.iter().find(|piece| FORMS.contains(&piece.role)) {
                // A call without brackets is no more than its name, nor is a node that only holds another.
                if found.bytes("callee").or(found.bytes("inner")).as_ref() != Some(&piece.bytes) {
                    self.forms.entry(piece.bytes.clone()).or_insert(found);
                }
            } else if let Some(name) =
                found.bytes("binding").filter(|name| named.insert(name.clone()))
            {
                let scope = self.scope_at(name.start).bytes.clone();
                // In `let x = x.next()`, the new `x` starts after its value.
                let value_end =
                    found.bytes("value").or(found.bytes("element")).map_or(0, |value| value.end);
                let start = if self.setting(found, "hoisted").is_some() {
                    scope.start
                } else {
                    name.end.max(value_end)
                };
                let binding = Binding { visible: start..scope.end, source: found, value: None };
                self.bindings.entry(self.slice(name)).or_default().push(binding);
            }
        }
        self.bindings.values_mut().for_each(|all| all.sort_by_key(|binding| binding.visible.start));
    }

    pub(super) fn binding_at(&self, name: &str, byte: usize) -> Option<usize> {
        let all = self.bindings.get(name)?;
        let before = all.partition_point(|binding| binding.visible.start <= byte);
        (0..before).rev().take(NAMESAKES).find(|&index| byte < all[index].visible.end)
    }

    fn nested(&mut self, build: impl FnOnce(&mut Self) -> u32) -> u32 {
        if self.depth >= DEEPEST {
            return UNKNOWN;
        }
        self.depth += 1;
        let built = build(self);
        self.depth -= 1;
        built
    }

    /// What a definition or a binding holds: its declared type, else its value.
    pub(super) fn value_of(&mut self, found: Match<'a>) -> u32 {
        let declared = found
            .bytes("type")
            .map(|bytes| self.type_at(bytes))
            .filter(|&declared| declared != UNKNOWN);
        let whole = match (declared, found.bytes("value"), found.bytes("element")) {
            (Some(declared), ..) => declared,
            (_, Some(value), _) => self.expression(value),
            (_, _, Some(container)) => {
                let container = self.expression(container);
                self.push(Expr::Element(container))
            }
            _ => return UNKNOWN,
        };
        let part =
            found.bytes("member").map(|bytes| self.slice(bytes)).or(self.setting(found, "member"));
        part.map_or(whole, |name| self.member(whole, name, false))
    }

    pub(super) fn type_at(&mut self, bytes: Range<usize>) -> u32 {
        self.nested(|this| spelling::of_type(this, this.slice(bytes.clone()), bytes.start))
    }

    pub(super) fn expression(&mut self, bytes: Range<usize>) -> u32 {
        if let Some(&known) = self.built.get(&bytes) {
            return known;
        }
        let built = self.nested(|this| match this.forms.get(&bytes).copied() {
            Some(form) => this.compound(form),
            None => this.leaf(bytes.clone()),
        });
        self.built.insert(bytes, built);
        built
    }

    fn leaf(&mut self, bytes: Range<usize>) -> u32 {
        match self.slice(bytes.clone()) {
            text if spelling::is_name(text) || self.respelled.contains_key(&bytes) => {
                self.name(text, bytes.start)
            }
            text if text.starts_with(|c: char| c.is_ascii_digit() || "\"'`[".contains(c)) => {
                FOREIGN
            }
            _ => UNKNOWN,
        }
    }

    fn compound(&mut self, form: Match<'a>) -> u32 {
        let inner =
            |this: &mut Self| form.bytes("inner").map_or(UNKNOWN, |inner| this.expression(inner));
        let piece = form.pieces.iter().find(|piece| FORMS.contains(&piece.role));
        match piece.map(|piece| (piece.role, piece.bytes.clone())) {
            Some(("access", _)) => self.callee(form),
            Some(("call", _)) => {
                let callee = self.callee(form);
                self.push(Expr::Call(callee))
            }
            Some(("same", _)) => inner(self),
            Some(("unwrap", _)) => {
                let container = inner(self);
                self.push(Expr::Element(container))
            }
            Some(("typed", _)) => self.value_of(form),
            Some(("path", bytes)) => {
                self.path(spelling::segments(self.slice(bytes.clone())), bytes.start)
            }
            _ => form.bytes("source").map_or(UNKNOWN, |source| {
                let module = self.module(self.slice(source).trim_matches(['"', '\'']));
                self.setting(form, "member").map_or(module, |name| self.member(module, name, true))
            }),
        }
    }

    /// The match's `@callee`, or its `@member` of its `@object`.
    pub(super) fn callee(&mut self, found: Match<'a>) -> u32 {
        match (found.bytes("callee"), found.bytes("object"), found.bytes("member")) {
            (Some(callee), ..) if self.setting(found, "type").is_some() => self.type_at(callee),
            (Some(callee), ..) => self.expression(callee),
            (_, object, Some(member)) => {
                let object = match (object, self.setting(found, "object")) {
                    (Some(object), _) => match self.expression(object.clone()) {
                        UNKNOWN if spelling::is_name(self.slice(object.clone())) => {
                            let name = self.intern(self.slice(object));
                            self.push(Expr::Untyped(name))
                        }
                        known => known,
                    },
                    (_, Some(implied)) => self.name(implied, member.start),
                    _ => return UNKNOWN,
                };
                let name = self.steps(member).first().copied().unwrap_or_default();
                self.member(object, name, false)
            }
            _ => UNKNOWN,
        }
    }

    pub(super) fn member(&mut self, object: u32, name: &'a str, is_path: bool) -> u32 {
        let name = self.intern(self.language.without_sigil(name));
        self.push(Expr::Member { object, name, is_path })
    }

    pub fn path(&mut self, segments: impl Iterator<Item = &'a str>, byte: usize) -> u32 {
        segments
            .fold(None, |so_far, segment| Some(self.step(so_far, segment, byte)))
            .unwrap_or(UNKNOWN)
    }

    /// One more segment of a path. Its first is never a local variable, though it may be a type's parameter.
    pub(super) fn step(&mut self, so_far: Option<u32>, segment: &'a str, byte: usize) -> u32 {
        let scope = self.scope_at(byte).symbol;
        match so_far {
            Some(object) => self.member(object, segment, true),
            None if self.language.lists("this-module", segment) => self.push(Expr::Here(scope)),
            None if self.language.lists("transparent", segment) => UNKNOWN,
            None if segment.starts_with(char::is_lowercase)
                && !self.language.lists("this", segment) =>
            {
                let name = self.intern(segment);
                self.push(Expr::Name { name, scope })
            }
            None => self.name(segment, byte),
        }
    }

    fn name(&mut self, name: &'a str, byte: usize) -> u32 {
        let scope = self.scope_at(byte).symbol;
        let is_own = self.language.lists("this", name);
        if is_own || self.language.lists("super", name) {
            let holds_methods = |&at: &u32| {
                let kind = self.facts.symbols[at as usize].kind;
                kind.has_members() || at != scope && matches!(kind, Kind::Variable | Kind::Module)
            };
            let owner = self.outwards(scope).find(holds_methods);
            return owner.map_or(UNKNOWN, |owner| {
                self.push(if is_own { Expr::This(owner) } else { Expr::Super(owner) })
            });
        } else if self.language.lists("unknown", name) {
            return UNKNOWN;
        }
        let Some(index) = self.binding_at(name, byte) else {
            let (is_builtin, name) = (self.language.lists("builtin", name), self.intern(name));
            let is_own = |symbol: &Symbol| {
                symbol.name == name && self.outwards(scope).chain([0]).any(|at| at == symbol.parent)
            };
            if is_builtin && !self.facts.symbols.iter().any(is_own) {
                return FOREIGN;
            }
            return self.push(Expr::Name { name, scope });
        };
        let Binding { source, value, .. } = self.bindings[name][index];
        value.unwrap_or_else(|| {
            self.bind(name, index, UNKNOWN);
            let value = self.value_of(source);
            self.bind(name, index, value);
            value
        })
    }

    fn bind(&mut self, name: &str, index: usize, value: u32) {
        if let Some(all) = self.bindings.get_mut(name) {
            all[index].value = Some(value);
        }
    }

    pub fn either(&mut self, choices: Vec<u32>) -> u32 {
        match choices[..] {
            [] => UNKNOWN,
            [only] => only,
            _ => self.push(Expr::Either(choices)),
        }
    }
}
