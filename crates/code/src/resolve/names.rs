//! What a name means in a scope, a module or a type.

use super::modules::closeness;
use super::{Id, Resolver, Value, Want};
use crate::Kind;
use crate::facts::{DEFAULT, Expr};

/// How many imports in a row are followed.
const LONGEST_TRAIL: usize = 12;

impl<'a> Resolver<'a> {
    pub(super) fn look_up(&mut self, scope: Id, name: &'a str, want: Want) -> Value {
        let (language, mut at) = (self.language(scope.file), scope);
        loop {
            let found = match self.symbol(at).kind {
                kind if kind.has_members() && language.has("implicit-this") => {
                    let owner = self.own_type(at);
                    // A constructor has the name of its type.
                    let member =
                        (self.name(owner) != name).then(|| self.member_of_type(owner, name, want));
                    member.flatten().map(|id| Value::Of(id, 0))
                }
                kind if kind.has_members() || kind == Kind::Variable => None,
                _ => self.declared_in(at, name, want),
            };
            match found {
                Some(value) => return value,
                None if at.symbol == 0 => break,
                None => at = self.parent(at),
            }
        }
        let Some(own) = self.modules.of_file(scope.file, language) else { return Value::Unknown };
        if language.lists("top-module", name) {
            return Value::Module(self.modules.top(own, language));
        } else if language.lists("parent-module", name) {
            let here = self.module_around(scope);
            return self.parent_module(here);
        }
        let beside = language.has("folder-modules").then(|| self.declared_beside(own, name, want));
        beside
            .flatten()
            .or_else(|| {
                let may_be_module = language.has("top-module") && want == Want::Object;
                may_be_module.then(|| self.nested_module(own, language.family(), name))?
            })
            .or_else(|| self.imported_package(scope.file, name))
            .or_else(|| {
                let component =
                    self.children(at, DEFAULT).iter().filter(|_| language.has("sees-default"));
                Some(Value::Of(*component.flat_map(|&it| self.children(it, name)).next()?, 0))
            })
            .or_else(|| {
                let mut all = self.visible_everywhere(scope.file, name);
                // What merely has the name of a library's function, or serves tests, is not meant.
                all.retain(|&id| {
                    let one = self.symbol(id);
                    (want == Want::Object || one.kind != Kind::Variable || language.has("tables"))
                        && (!self.symbol(Id { symbol: 0, ..id }).in_tests
                            || self.symbol(scope).in_tests
                            || !language.has("implicit-this"))
                });
                Some(Value::Of(self.choose(&self.nearest(scope.file, &all), want)?, 0))
            })
            .unwrap_or(if language.has("implicit-this") && want == Want::Function {
                Value::Unknown
            } else {
                Value::Foreign
            })
    }

    fn nested_module(&mut self, own: u32, family: &'static str, name: &str) -> Option<Value> {
        let modules = &mut self.modules;
        let found = modules.child(own, name).or_else(|| modules.package(family, name));
        found.or_else(|| modules.child(own, &format!("../{name}"))).map(Value::Module)
    }

    /// An imported package that calls itself `name`, though its folder is `go-name` or `v2`.
    fn imported_package(&mut self, file: u32, name: &str) -> Option<Value> {
        let facts = self.facts(file);
        facts.package?;
        facts.symbols.iter().filter(|symbol| symbol.kind == Kind::Import).find_map(|import| {
            let Expr::Module(written) = *self.expr(file, import.value) else { return None };
            let is_alike = facts.name(written).replace('-', "").contains(name);
            let found = is_alike.then(|| self.evaluate(file, import.value, Want::Object))?;
            let Value::Module(module) = found else { return None };
            let files = &self.modules.get(module).files;
            files.iter().take(2).any(|&it| self.index.package(it) == Some(name)).then_some(found)
        })
    }

    /// Those of `all` whose files lie closest to `file`.
    pub(super) fn nearest(&self, file: u32, all: &[Id]) -> Vec<Id> {
        let path = |file: u32| self.index.path(file);
        let nearness = |id: &Id| closeness(path(id.file), path(file));
        let best = all.iter().map(nearness).max();
        all.iter().filter(|id| Some(nearness(id)) == best).copied().collect()
    }

    fn choose(&self, namesakes: &[Id], want: Want) -> Option<Id> {
        let fits = |id: &&Id| self.symbol(**id).kind.is_function() == (want == Want::Function);
        let property = namesakes.iter().find(|id| self.symbol(**id).is_property);
        property.or(namesakes.iter().find(fits)).or(namesakes.first()).copied()
    }

    /// Defined or imported directly in `scope`.
    fn declared_in(&mut self, scope: Id, name: &'a str, want: Want) -> Option<Value> {
        let named = self.children(scope, name).to_vec();
        let (defined, imported): (Vec<Id>, Vec<Id>) =
            named.into_iter().partition(|&id| self.symbol(id).kind.is_definition());
        let own = self.choose(&defined, want);
        // Where paths name modules, `parse::x` is no member of the function `parse`.
        let wants_module = want == Want::Object && self.language(scope.file).has("top-module");
        if let Some(id) = own.filter(|&id| !(wants_module && self.symbol(id).kind.is_function())) {
            return Some(Value::Of(id, 0));
        }
        let mut outside = None;
        for import in imported {
            match self.following(import, |this| {
                Some(this.evaluate(import.file, this.symbol(import).value, want))
            }) {
                Some(Value::Of(id, 0)) if wants_module && self.symbol(id).kind.is_function() => {}
                Some(found @ (Value::Of(..) | Value::Module(_))) => return Some(found),
                other => outside = outside.or(other),
            }
        }
        outside.or_else(|| {
            let globs = self.children(scope, "").to_vec();
            globs.into_iter().find_map(|glob| {
                self.following(glob, |this| {
                    match this.evaluate(glob.file, this.symbol(glob).value, Want::Object) {
                        Value::Module(module) => this.member_of_module(module, name, want),
                        Value::Of(id, 0) => this.declared_in(id, name, want),
                        _ => None,
                    }
                })
            })
        })
    }

    fn following<T>(&mut self, id: Id, follow: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.following.contains(&id) || self.following.len() >= LONGEST_TRAIL {
            return None;
        }
        self.following.push(id);
        let found = follow(self);
        self.following.pop();
        found
    }

    /// In the module's own files. Of a folder, only those that define the name are loaded.
    fn declared_beside(&mut self, module: u32, name: &'a str, want: Want) -> Option<Value> {
        let files = self.modules.get(module).files.clone();
        let is_folder = self.language(*files.first()?).has("folder-modules");
        let sought = if is_folder { self.defining(files[0], name) } else { files.clone() };
        let mut own = sought.iter().filter(|file| !is_folder || files.binary_search(file).is_ok());
        own.find_map(|&file| self.declared_in(Id { file, symbol: 0 }, name, want))
    }

    pub(super) fn member_of_module(
        &mut self,
        module: u32,
        name: &'a str,
        want: Want,
    ) -> Option<Value> {
        match self.declared_beside(module, name, want) {
            declared @ (None | Some(Value::Unknown | Value::Foreign)) if want == Want::Object => {
                self.modules.child(module, name).map(Value::Module).or(declared)
            }
            declared => declared,
        }
    }

    pub(super) fn member_of_inline_module(
        &mut self,
        module: Id,
        name: &'a str,
        want: Want,
    ) -> Option<Value> {
        // A namespace may be opened again in other files.
        let all = [vec![module], self.visible_everywhere(module.file, self.name(module))].concat();
        all.into_iter().find_map(|module| self.declared_in(module, name, want))
    }

    pub(super) fn module_around(&mut self, mut at: Id) -> Value {
        while at.symbol != 0 && self.symbol(at).kind != Kind::Module {
            at = self.parent(at);
        }
        if at.symbol != 0 {
            return Value::Of(at, 0);
        }
        self.modules.of_file(at.file, self.language(at.file)).map_or(Value::Unknown, Value::Module)
    }

    pub(super) fn parent_module(&mut self, module: Value) -> Value {
        match module {
            Value::Of(inline, _) => self.module_around(self.parent(inline)),
            Value::Module(module) => {
                self.modules.child(module, "..").map_or(Value::Unknown, Value::Module)
            }
            other => other,
        }
    }

    /// The type that an extension adds to, if that is defined here; else the symbol itself.
    pub(super) fn own_type(&mut self, id: Id) -> Id {
        match (self.symbol(id).kind == Kind::Extension)
            .then(|| self.instance(id.file, self.symbol(id).value))
        {
            Some(Value::Of(extended, 0)) => extended,
            _ => id,
        }
    }

    /// Without inherited ones. A type's own method hides one that it has from an interface.
    pub(super) fn own_members(&mut self, owner: Id, name: &'a str) -> Vec<Id> {
        let holders = self.holders(owner);
        let named = holders.iter().flat_map(|&holder| self.children(holder, name));
        let mut members: Vec<Id> = named.copied().collect();
        let is_plain = |id: Id| {
            self.symbol(id).kind.is_function()
                && (self.parent(id) == owner || self.symbol(self.parent(id)).bases.is_empty())
        };
        if members.iter().any(|&id| is_plain(id)) {
            members.retain(|&id| is_plain(id) || !self.symbol(id).kind.is_function());
        }
        members
    }

    pub(super) fn member_of_type(&mut self, owner: Id, name: &'a str, want: Want) -> Option<Id> {
        let own = self.own_members(owner, name);
        self.choose(&own, want).or_else(|| {
            self.following(owner, |this| {
                let language = this.language(owner.file);
                this.holders(owner)
                    .iter()
                    .find_map(|&holder| this.inherited(holder, name, want))
                    .or_else(|| {
                        let mut words = language.words("delegate");
                        let delegate = words.find_map(|word| this.own_members(owner, word).pop());
                        let is_variant = this.symbol(owner).kind == Kind::Variant;
                        let next = delegate.or(is_variant.then(|| this.parent(owner)))?;
                        let Value::Of(next, 0) = this.settle(Value::Of(next, 0)) else {
                            return None;
                        };
                        this.member_of_type(next, name, want)
                    })
            })
        })
    }

    pub(super) fn inherited(&mut self, holder: Id, name: &'a str, want: Want) -> Option<Id> {
        self.symbol(holder).bases.iter().find_map(|&base| match self.instance(holder.file, base) {
            Value::Of(base, 0) => self.member_of_type(base, name, want),
            _ => None,
        })
    }
}
