//! Uses whose receiver has no known type. They are matched by name, and labelled as guesses.

use super::{Id, Outcome, Resolver, Value};
use crate::facts::{Expr, Role, Site};
use crate::{Basis, Kind};

/// With more candidates than this, a call is tied to none.
const MOST_CANDIDATES: usize = 2;
/// A name that more files define is not looked up just to find that it is not one method alone.
const FEW_FILES: usize = 4;
const MANY_FILES: usize = 16;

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

/// Whether `short` may be short for `name`, as `c` and `ctx` are for `context`.
fn abbreviates(short: &str, name: &str) -> bool {
    let mut rest = name.chars();
    short.chars().next() == name.chars().next()
        && short.chars().all(|letter| rest.any(|it| it == letter))
}

impl<'a> Resolver<'a> {
    /// The types that the fields and properties called `name` hold.
    fn held_by(&mut self, file: u32, name: &'a str) -> Vec<Id> {
        if self.defining(file, name).len() > MANY_FILES {
            return Vec::new();
        }
        let mut holders = self.members_named(file, name, true);
        holders.retain(|&id| self.symbol(id).kind == Kind::Field || self.symbol(id).is_property);
        let held = holders.into_iter().map(|id| self.settle(Value::Of(id, 0)));
        held.filter_map(|value| if let Value::Of(id, 0) = value { Some(id) } else { None })
            .collect()
    }

    fn members_named(&self, file: u32, name: &'a str, with_fields: bool) -> Vec<Id> {
        let fits = |id: &Id| match self.symbol(*id).kind {
            Kind::Field => with_fields,
            kind => kind == Kind::Method,
        };
        self.namesakes(file, name).iter().copied().filter(fits).collect()
    }

    pub(super) fn sole_method(&self, file: u32, name: &'a str) -> Option<Id> {
        if self.is_common(file, name) || self.defining(file, name).len() > FEW_FILES {
            return None;
        }
        match self.members_named(file, name, false)[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    pub(super) fn guess(&mut self, file: u32, site: &Site, named: Value) -> Outcome {
        let is_call = site.role == Role::Call;
        let (facts, language) = (self.facts(file), self.language(file));
        let (object, name, is_path) = match *self.expr(file, site.callee) {
            Expr::Member { object, name, is_path } => (Some(object), facts.name(name), is_path),
            Expr::Key { name, .. } if named == Value::Unknown => (None, facts.name(name), false),
            Expr::Name { name, .. }
                if is_call && named == Value::Unknown && language.has("implicit-this") =>
            {
                (None, facts.name(name), true)
            }
            _ => return Outcome::Elsewhere,
        };
        let receiver = object.map(|object| self.instance(file, object));
        let is_foreign = receiver == Some(Value::Foreign) || named == Value::Foreign;

        if !is_call && (is_foreign || is_path) || is_foreign && language.has("methods-beside-type")
        {
            return Outcome::Elsewhere;
        }
        let mut all = match receiver {
            Some(Value::Module(_)) => self.globals(file, name),
            _ => self.members_named(file, name, !is_call),
        };
        if all.is_empty() && is_path {
            all = self.visible_everywhere(file, name);
        } else if all.is_empty() && !is_foreign {
            // A field may hold a function.
            all = self.members_named(file, name, true);
        }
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
            Expr::Name { name, .. } | Expr::Member { name, .. } | Expr::Untyped(name) => {
                Some(letters(facts.name(name)))
            }
            _ => None,
        });
        // And `context.request.text()` to be of a type that some field `request` holds.
        let held = match object.map(|object| self.expr(file, object)) {
            Some(&Expr::Member { name, .. }) if receiver == Some(Value::Unknown) => {
                self.held_by(file, facts.name(name))
            }
            _ => Vec::new(),
        };
        let is_called_so = |this: &Self, id: Id| {
            held.contains(&this.parent(id))
                || called.as_ref().is_some_and(|called| {
                    called.len() > 2 && letters(this.name(this.parent(id))).ends_with(called)
                })
        };
        let is_unlikely = !is_call
            && all
                .iter()
                .all(|&id| self.symbol(id).kind == Kind::Method && !self.symbol(id).is_property);
        if (is_common || is_unlikely) && !all.iter().any(|&id| is_called_so(self, id)) {
            return Outcome::Untied;
        }
        prefer(&mut all, |id| is_called_so(self, id));
        let candidates = all.clone();
        prefer(&mut all, |id| self.overridden(id).is_none_or(|base| !candidates.contains(&base)));
        if all.len() > 1 {
            let is_short_for =
                |called: &String, id| abbreviates(called, &letters(self.name(self.parent(id))));
            prefer(&mut all, |id| called.as_ref().is_some_and(|called| is_short_for(called, id)));
            prefer(&mut all, |id| {
                let owner = self.name(self.parent(id));
                id.file == file
                    || (0..facts.text_ends.len() as u32).any(|it| facts.name(it) == owner)
            });
            prefer(&mut all, |id| id.file == file);
        }
        // A property's getter and setter are one candidate.
        let owners =
            all.chunk_by(|&a, &b| self.is_property(a) && self.parent(a) == self.parent(b)).count();
        if owners > if is_call { MOST_CANDIDATES } else { 1 } {
            return Outcome::Untied;
        }
        Outcome::Tied(all.into_iter().map(|id| (id, Basis::Guess)).collect())
    }
}
