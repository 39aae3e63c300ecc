//! Calls whose receiver has no known type. They are matched by name, and labelled as guesses.

use super::{Id, Outcome, Resolver, Value};
use crate::facts::{Expr, Site};
use crate::{Basis, Kind};

/// With more candidates than this, a call is tied to none.
const MOST_CANDIDATES: usize = 2;

/// Keeps those that are `liked`, if any is.
pub(super) fn prefer(all: &mut Vec<Id>, mut liked: impl FnMut(Id) -> bool) {
    let kept: Vec<Id> = all.iter().copied().filter(|&id| liked(id)).collect();
    if !kept.is_empty() {
        *all = kept;
    }
}

fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl<'a> Resolver<'a> {
    pub(super) fn sole_method(&self, file: u32, name: &'a str) -> Option<Id> {
        match self.methods.get(&(self.language(file).family(), name))?[..] {
            [only] if !self.is_common(file, name) => Some(only),
            _ => None,
        }
    }

    pub(super) fn guess(&mut self, file: u32, site: &Site, named: Value) -> Outcome<'a> {
        let (facts, language) = (self.facts(file), self.language(file));
        let (object, name, is_path) = match *self.expr(file, site.callee) {
            Expr::Member { object, name, is_path } => (Some(object), facts.name(name), is_path),
            Expr::Name { name, .. } if named == Value::Unknown && language.has("implicit-this") => {
                (None, facts.name(name), true)
            }
            _ => return Outcome::Elsewhere,
        };
        let (key, receiver) =
            ((language.family(), name), object.map(|object| self.instance(file, object)));
        let mut all = match (receiver, self.methods.get(&key)) {
            (Some(Value::Module(_)), _) => self.globals.get(&key).cloned().unwrap_or_default(),
            (_, None) if is_path => self.visible_everywhere(file, name).to_vec(),
            (_, methods) => methods.cloned().unwrap_or_default(),
        };
        let is_foreign = receiver == Some(Value::Foreign) || named == Value::Foreign;
        let is_common = self.is_common(file, name);
        all.retain(|&id| {
            let (symbol, parent) = (self.symbol(id), self.parent(id));
            let takes = site.arguments.map(|given| given.saturating_add(u8::from(!is_path)));
            let extends_foreign_type =
                self.symbol(parent).kind == Kind::Extension && self.own_type(parent) == parent;
            (!language.has("exact-arity") || takes.is_none() || takes == symbol.parameters)
                && (!is_foreign || extends_foreign_type && !is_common)
                && (!symbol.in_tests || facts.symbols[site.from as usize].in_tests)
        });
        if all.is_empty() || is_common && matches!(receiver, Some(Value::Of(..))) {
            return Outcome::Elsewhere;
        }

        // `parser.parse()` is likelier to be `Parser.parse` than any other.
        let called = object.and_then(|object| match *self.expr(file, object) {
            Expr::Name { name, .. } | Expr::Member { name, .. } => Some(letters(facts.name(name))),
            _ => None,
        });
        let is_called_so = |this: &Self, id: Id| {
            called.as_ref().is_some_and(|called| {
                called.len() > 2 && letters(this.name(this.parent(id))).ends_with(called)
            })
        };
        if is_common && !all.iter().any(|&id| is_called_so(self, id)) {
            return Outcome::Untied(name);
        }
        prefer(&mut all, |id| is_called_so(self, id));
        let candidates = all.clone();
        prefer(&mut all, |id| self.overridden(id).is_none_or(|base| !candidates.contains(&base)));
        if all.len() > 1 {
            prefer(&mut all, |id| {
                id.file == file
                    || facts.names.iter().any(|known| known == self.name(self.parent(id)))
            });
            prefer(&mut all, |id| id.file == file);
        }
        if all.len() > MOST_CANDIDATES {
            Outcome::Untied(name)
        } else {
            Outcome::Tied(all, Basis::Guess)
        }
    }
}
