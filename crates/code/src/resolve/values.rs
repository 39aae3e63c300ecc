//! What an expression stands for. This is no type checker: it follows declared types, constructors
//! and returned values, and gives up where those end.

use super::{Id, Resolver, Value, Want};
use crate::Kind;
use crate::facts::{DEFAULT, Expr};

const DEEPEST: u32 = 64;

impl<'a> Resolver<'a> {
    pub(super) fn evaluate(&mut self, file: u32, expr: u32, want: Want) -> Value {
        if let Some(&known) = self.known.get(&(file, expr, want)) {
            return known;
        } else if self.depth >= DEEPEST {
            return Value::Unknown;
        }
        // An import may start with its own name, and is then looked up again, past itself.
        let is_settled =
            self.following.is_empty() || !matches!(self.expr(file, expr), Expr::Name { .. });
        if is_settled {
            self.known.insert((file, expr, want), Value::Unknown);
        }
        self.depth += 1;
        let value = self.work_out(file, expr, want);
        self.depth -= 1;
        if is_settled || value != Value::Foreign {
            self.known.insert((file, expr, want), value);
        }
        value
    }

    fn work_out(&mut self, file: u32, expr: u32, want: Want) -> Value {
        let (facts, id) = (self.facts(file), |symbol| Id { file, symbol });
        match *self.expr(file, expr) {
            Expr::Unknown | Expr::Untyped(_) => Value::Unknown,
            Expr::Foreign => Value::Foreign,
            Expr::Name { name, scope } => self.look_up(id(scope), facts.name(name), want),
            Expr::Member { object, name, .. } => {
                let object = self.instance(file, object);
                self.member(file, object, facts.name(name), want)
            }
            Expr::Key { of, name } => self.key(file, of, facts.name(name)),
            Expr::Symbol(symbol) => Value::Of(id(symbol), 0),
            Expr::Call(callee) => self.result(file, callee),
            Expr::Element(container) => match self.instance(file, container) {
                Value::Of(id, wrapped @ 1..) => Value::Of(id, wrapped - 1),
                _ => Value::Unknown,
            },
            Expr::Generic { head, ref arguments } => {
                match (self.instance(file, head), self.first_of(file, arguments)) {
                    (own @ Value::Of(_, 0), _) => own,
                    (_, Value::Of(id, wrapped)) => Value::Of(id, wrapped.saturating_add(1)),
                    (Value::Unknown, _) => Value::Unknown,
                    _ => Value::Foreign,
                }
            }
            Expr::Either(ref choices) => self.first_of(file, choices),
            Expr::Module(name) => {
                let from = self.index.path(file);
                let found = self.modules.imported(self.language(file), from, facts.name(name));
                found.map_or(Value::Foreign, Value::Module)
            }
            Expr::This(owner) => Value::Of(self.own_type(id(owner)), 0),
            Expr::Super(owner) => {
                let owner = self.own_type(id(owner));
                self.first_of(owner.file, &self.symbol(owner).bases)
            }
            Expr::Here(scope) => self.module_around(id(scope)),
        }
    }

    /// The first choice that the repository defines. Otherwise foreign, if every choice is.
    fn first_of(&mut self, file: u32, choices: &[u32]) -> Value {
        let mut so_far = Value::Foreign;
        for &choice in choices {
            match self.instance(file, choice) {
                Value::Foreign => {}
                Value::Unknown => so_far = Value::Unknown,
                ours => return ours,
            }
        }
        so_far
    }

    /// The type or module whose members an expression has.
    pub(super) fn instance(&mut self, file: u32, expr: u32) -> Value {
        let named = self.evaluate(file, expr, Want::Object);
        self.settle(named)
    }

    /// From a variable, an alias or a property to what it holds.
    pub(super) fn settle(&mut self, mut value: Value) -> Value {
        for _ in 0..DEEPEST {
            let Value::Of(id, 0) = value else { return value };
            let symbol = self.symbol(id);
            match symbol.kind {
                Kind::Variable | Kind::Alias if self.has_children(id) => return value,
                Kind::Variable | Kind::Alias | Kind::Field | Kind::Function | Kind::Method => {}
                _ => return value,
            }
            value = self.evaluate(id.file, symbol.value, Want::Object);
        }
        Value::Unknown
    }

    fn member(&mut self, file: u32, object: Value, name: &'a str, want: Want) -> Value {
        let language = self.language(file);
        let found = match object {
            Value::Unknown | Value::Foreign => return object,
            _ if language.lists("parent-module", name) => return self.parent_module(object),
            Value::Module(module) => self.member_of_module(module, name, want).or_else(|| {
                // `module.exports = object` gives the module that object's members.
                let whole = self.member_of_module(module, DEFAULT, Want::Object)?;
                let Value::Of(whole, 0) = self.settle(whole) else { return None };
                self.member_of_type(whole, name, want).map(|id| Value::Of(id, 0))
            }),
            Value::Of(id, 0) if self.symbol(id).kind == Kind::Module => {
                self.member_of_inline_module(id, name, want)
            }
            // Such as `first`, where that is a property.
            Value::Of(id, wrapped @ 1..)
                if want == Want::Object && language.lists("unwraps", name) =>
            {
                return Value::Of(id, wrapped - 1);
            }
            Value::Of(_, 1..) if want == Want::Object && language.lists("keeps", name) => {
                return object;
            }
            Value::Of(_, 1..) if self.is_common(file, name) => return Value::Foreign,
            Value::Of(id, 0)
                if want == Want::Object
                    && let Some(base) = self.embedded(id, name) =>
            {
                return self.instance(id.file, base);
            }
            Value::Of(id, 0) if language.lists("instantiate", name) => Some(Value::Of(id, 0)),
            // A container that is not known may pass calls on to what it holds.
            Value::Of(id, _) => self.member_of_type(id, name, want).map(|id| Value::Of(id, 0)),
        };
        found.unwrap_or(Value::Unknown)
    }

    /// In Go, an embedded type is a field too.
    fn embedded(&self, owner: Id, name: &str) -> Option<u32> {
        let base = self
            .symbol(owner)
            .bases
            .iter()
            .find(|&&it| self.facts(owner.file).last_name(it) == Some(name));
        base.copied().filter(|_| self.language(owner.file).has("methods-beside-type"))
    }

    fn key(&mut self, file: u32, of: u32, name: &'a str) -> Value {
        let named = self.evaluate(file, of, Want::Object);
        let callee = match named {
            Value::Of(id, 0) if self.symbol(id).kind.is_function() => Some(id),
            // Where a constructor is a method, its labels are its parameters.
            Value::Of(id, 0) if self.language(file).has("constructor") => self.constructor(id),
            _ => None,
        };
        let owners: Vec<Value> = match callee {
            Some(id) => {
                self.symbol(id).takes.iter().map(|&it| self.instance(id.file, it)).collect()
            }
            None => vec![self.settle(named)],
        };
        let is_open = owners.contains(&Value::Unknown)
            || matches!(named, Value::Of(id, 0) if self.symbol(id).kind == Kind::Variable);
        let mut members =
            owners.into_iter().map(|owner| self.member(file, owner, name, Want::Object));
        let found = members.find(|member| matches!(member, Value::Of(..)));
        found.unwrap_or(if is_open { Value::Unknown } else { Value::Foreign })
    }

    /// Whether the language's own library has a method of this name.
    pub(super) fn is_common(&self, file: u32, name: &str) -> bool {
        ["common", "keeps", "unwraps"].iter().any(|list| self.language(file).lists(list, name))
    }

    fn result(&mut self, file: u32, callee: u32) -> Value {
        let (language, facts) = (self.language(file), self.facts(file));
        let (receiver, name) = match *self.expr(file, callee) {
            Expr::Member { object, name, .. } => (self.instance(file, object), facts.name(name)),
            Expr::Name { name, .. } => (Value::Unknown, facts.name(name)),
            _ => (Value::Unknown, ""),
        };
        match (self.evaluate(file, callee, Want::Function), receiver) {
            (called @ Value::Of(_, 0), _) => self.settle(called),
            (_, Value::Of(id, wrapped @ 1..)) if language.lists("unwraps", name) => {
                Value::Of(id, wrapped - 1)
            }
            (_, Value::Of(..)) if language.lists("keeps", name) => receiver,
            (Value::Foreign, _)
                if name == "new"
                    || name.starts_with(char::is_uppercase) && !language.has("folder-modules") =>
            {
                Value::Foreign
            }
            (Value::Unknown, _) => self
                .sole_method(file, name)
                .map_or(Value::Unknown, |id| self.settle(Value::Of(id, 0))),
            _ => Value::Unknown,
        }
    }
}
