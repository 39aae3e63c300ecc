//! Which types implement or derive from which: by saying so, or by having the members.

use super::{Id, Resolver, Value, Want};
use crate::Kind;

/// What an interface asks of a type.
#[derive(Default)]
struct Demands {
    members: Vec<Id>,
    /// It builds on a foreign interface, whose members are not known.
    is_partial: bool,
}

/// `start` and all that `next` leads to, each once.
fn closure(start: Vec<Id>, mut next: impl FnMut(Id) -> Vec<Id>) -> Vec<Id> {
    let (mut seen, mut all) = (foldhash::HashSet::default(), start);
    all.retain(|&id| seen.insert(id));
    let mut done = 0;
    while let Some(&id) = all.get(done) {
        all.extend(next(id).into_iter().filter(|&id| seen.insert(id)));
        done += 1;
    }
    all
}

impl<'a> Resolver<'a> {
    /// The bases that `holder` names: each a type here, or else the name of a foreign one.
    fn declared_bases(&mut self, holder: Id) -> Vec<Result<Id, &'a str>> {
        let bases = &self.symbol(holder).bases;
        let base = |&base: &u32| match self.instance(holder.file, base) {
            Value::Of(base, 0) => Ok(base),
            _ => Err(self.facts(holder.file).last_name(base).unwrap_or_default()),
        };
        bases.iter().map(base).collect()
    }

    fn bases(&mut self, owner: Id) -> Vec<Result<Id, &'a str>> {
        self.holders(owner).iter().flat_map(|&holder| self.declared_bases(holder)).collect()
    }

    /// The type and its bases, at any remove.
    fn ancestry(&mut self, owner: Id) -> Vec<Id> {
        closure(vec![owner], |id| self.bases(id).into_iter().flatten().collect())
    }

    /// The types that name `base` as one of theirs, also by another name.
    pub fn derived(&mut self, base: Id) -> Vec<Id> {
        let mut found = Vec::new();
        let aliases = closure(vec![base], |named| {
            let followers = self.followers(base.file, self.name(named));
            let is_alias = |&id: &Id| {
                if self.declared_bases(id).contains(&Ok(base)) {
                    found.push(self.own_type(id));
                }
                matches!(self.symbol(id).kind, Kind::Import | Kind::Alias)
                    && self.name(id) != self.name(named)
                    && self.instance(id.file, self.symbol(id).value) == Value::Of(base, 0)
            };
            followers.iter().copied().filter(is_alias).collect()
        });
        found.retain(|id| !aliases.contains(id));
        found
    }

    /// The types and all that derive from them.
    pub fn descent(&mut self, types: Vec<Id>) -> Vec<Id> {
        closure(types, |id| self.derived(id))
    }

    /// Whether having its members is enough to implement it.
    fn is_structural(&mut self, id: Id) -> bool {
        let language = self.language(id.file);
        let is_protocol =
            |base: &Result<Id, &str>| base.is_err_and(|it| language.lists("protocol", it));
        matches!(self.symbol(id).kind, Kind::Interface | Kind::Alias) && language.has("structural")
            || language.has("protocol") && self.declared_bases(id).iter().any(is_protocol)
    }

    fn demands(&mut self, interface: Id) -> Demands {
        let (mut demands, language) = (Demands::default(), self.language(interface.file));
        for part in self.ancestry(interface) {
            let is_unknown =
                |base: &Result<Id, &str>| base.is_err_and(|it| !language.lists("protocol", it));
            demands.is_partial |= self.declared_bases(part).iter().any(is_unknown);
            let is_demanded = |&id: &Id| {
                let symbol = self.symbol(id);
                id.symbol != 0 && symbol.parent == part.symbol && !symbol.is_optional
            };
            demands.members.extend(self.index.definitions(part.file).filter(is_demanded));
        }
        demands
    }

    fn fits(&self, member: Id, demanded: Id) -> bool {
        let (own, asked) = (self.symbol(member), self.symbol(demanded));
        let is_exact = self.language(member.file).has("methods-beside-type");
        let is_same = |shapes: Option<(u32, u32)>| shapes.is_none_or(|(a, b)| a == b);
        !is_exact || own.kind == asked.kind && is_same(own.shape.zip(asked.shape))
    }

    fn satisfies(&mut self, owner: Id, demands: &Demands) -> bool {
        demands.members.iter().all(|&asked| {
            let own = self.member_of_type(owner, self.name(asked), Want::Function);
            own.is_some_and(|own| self.fits(own, asked))
        })
    }

    /// The types that have an interface's members without naming it, and whether that is all it asks.
    pub fn lookalikes(&mut self, interface: Id) -> (Vec<Id>, bool) {
        let demands = if self.is_structural(interface) {
            self.demands(interface)
        } else {
            Demands::default()
        };
        let methods = demands.members.iter().filter(|&&id| self.symbol(id).kind == Kind::Method);
        let rarest = methods.min_by_key(|&&id| self.defining(id.file, self.name(id)).len());
        let Some(&rarest) = rarest else { return (Vec::new(), true) };
        let namesakes = self.namesakes(rarest.file, self.name(rarest));
        let fitting: Vec<Id> =
            namesakes.iter().copied().filter(|&id| self.fits(id, rarest)).collect();
        let mut owners: Vec<Id> = fitting.into_iter().map(|id| self.owner(id)).collect();
        owners.retain(|&id| id.symbol != 0 && !self.symbol(id).kind.is_function());
        let mut found = self.descent(owners);
        found.retain(|&id| !self.is_structural(id) && self.satisfies(id, &demands));
        (found, !demands.is_partial)
    }

    /// The type whose member `id` is, or whatever else holds it.
    pub fn owner(&mut self, id: Id) -> Id {
        self.own_type(self.parent(id))
    }

    fn can_override(&self, id: Id) -> bool {
        self.symbol(id).kind == Kind::Method
            && !self.language(id.file).lists("constructor", self.name(id))
    }

    /// The method of its nearest base that `id` stands in for.
    pub(super) fn overridden(&mut self, id: Id) -> Option<Id> {
        let base = self
            .can_override(id)
            .then(|| self.inherited(self.parent(id), self.name(id), Want::Function));
        base.flatten().filter(|&base| base != id)
    }

    /// Whether a call through the type can reach the methods of those that derive from it. Embedding
    /// a struct in Go does not do that.
    fn dispatches(&self, owner: Id) -> bool {
        self.symbol(owner).kind == Kind::Interface
            || !self.language(owner.file).has("methods-beside-type")
    }

    /// Every method whose calls may reach `id`.
    pub fn all_overridden(&mut self, id: Id) -> Vec<Id> {
        let (name, owner) = (self.name(id), self.owner(id));
        let mut others =
            if self.can_override(id) { self.namesakes(id.file, name).to_vec() } else { Vec::new() };
        others.retain(|&other| other != id && self.fits(id, other));
        if others.is_empty() {
            return others;
        }
        // A type that inherits the method may be the one that implements an interface with it.
        let mut heirs = self.descent(vec![owner]);
        heirs.retain(|&heir| {
            heir == owner || self.member_of_type(heir, name, Want::Function) == Some(id)
        });
        let ancestors = closure(heirs.clone(), |id| self.bases(id).into_iter().flatten().collect());
        others.retain(|&other| {
            let base = self.owner(other);
            if base == owner || !self.dispatches(base) {
                return false;
            }
            ancestors.contains(&base)
                || self.is_structural(base) && !self.is_structural(owner) && {
                    let demands = self.demands(base);
                    heirs.iter().any(|&heir| self.satisfies(heir, &demands))
                }
        });
        others
    }

    /// Every method that a call of `id` may reach in its place.
    pub fn stand_ins(&mut self, id: Id) -> Vec<Id> {
        let (name, owner) = (self.name(id), self.owner(id));
        if !self.can_override(id)
            || !self.dispatches(owner)
            || self.namesakes(id.file, name).len() < 2
        {
            return Vec::new();
        }
        let types = [self.descent(vec![owner]), self.lookalikes(owner).0].concat();
        let methods =
            types.into_iter().filter_map(|one| self.member_of_type(one, name, Want::Function));
        let mut methods: Vec<Id> = methods.collect();
        methods.retain(|&method| self.owner(method) != owner);
        closure(methods, |_| Vec::new())
    }

    /// A foreign base through which a library may call the method.
    pub fn foreign_base(&mut self, id: Id) -> Option<&'a str> {
        let (parent, language) = (self.parent(id), self.language(id.file));
        if self.symbol(id).kind != Kind::Method || language.has("methods-beside-type") {
            return None;
        }
        // A method in an extension answers to that extension's interface alone.
        let is_extension = self.symbol(parent).kind == Kind::Extension;
        let types = if is_extension { vec![parent] } else { self.ancestry(parent) };
        let mut bases = types.into_iter().flat_map(|one| self.declared_bases(one));
        bases.find_map(|base| base.err().filter(|name| !language.lists("plain-base", name)))
    }
}
