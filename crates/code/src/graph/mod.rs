//! What uses what. Only the files that a question touches are loaded and resolved, so an answer is
//! as quick after an edit as before, and in a large repository as in a small one.

mod walk;

use std::rc::Rc;

use foldhash::HashMap;
pub use walk::Reach;

use crate::facts::{Role, Site};
use crate::index::Key;
use crate::resolve::{Outcome, Resolver};
use crate::{Basis, Id, Index, Kind};

/// One definition's call, or other use, of another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    pub from: Id,
    pub line: u32,
    pub to: Id,
    pub basis: Basis,
    /// It names a constant, a field or a type, and calls nothing.
    pub is_use: bool,
}

/// All that may use a definition.
#[derive(Default)]
pub struct Uses {
    pub calls: Vec<Call>,
    /// Where its name is used, but could not be tied to one definition: the user, and the line.
    pub untied: Vec<(Id, u32)>,
}

/// A type that implements an interface or derives from a type; or a method that stands in for another.
pub struct Implementation {
    pub id: Id,
    /// `Resolved` if it says so, `Dispatch` if it has the members, `Guess` if it has those that are known.
    pub basis: Basis,
}

/// What the uses of one name mean.
#[derive(Default)]
struct Meanings {
    by_target: HashMap<Id, Vec<Call>>,
    untied: Vec<(Id, u32)>,
}

/// Answers questions about an [`Index`], and remembers what it has worked out.
pub struct Graph<'a> {
    index: &'a Index,
    resolver: Resolver<'a>,
    /// By family and name.
    meanings: HashMap<(&'static str, &'a str), Rc<Meanings>>,
    /// By file and name.
    sites: HashMap<u32, HashMap<&'a str, &'a [Site]>>,
}

impl<'a> Graph<'a> {
    pub fn new(index: &'a Index) -> Self {
        let (meanings, sites) = Default::default();
        Self { index, resolver: Resolver::new(index), meanings, sites }
    }

    fn sites_named(&mut self, file: u32, name: &str) -> &'a [Site] {
        let facts = self.index.facts(file);
        let by_name = self.sites.entry(file).or_insert_with(|| {
            let runs = facts.sites.chunk_by(|a, b| a.name == b.name);
            runs.map(|run| (facts.name(run[0].name), run)).collect()
        });
        by_name.get(name).copied().unwrap_or_default()
    }

    /// `None` if the site is untied.
    fn calls_at(&mut self, file: u32, site: &Site) -> Option<Vec<Call>> {
        let (index, line) = (self.index, site.line);
        let from = index.listed(Id { file, symbol: site.from });
        let call = |(to, basis): (Id, Basis)| {
            let is_use = site.role != Role::Call && !index.symbol(to).kind.is_function();
            Call { from, line, to, basis, is_use }
        };
        match self.resolver.tie(file, site) {
            // A type that names itself in its own definition is not used by that.
            Outcome::Tied(all) => {
                Some(all.into_iter().map(call).filter(|it| !it.is_use || it.to != from).collect())
            }
            Outcome::Untied => None,
            Outcome::Elsewhere => Some(Vec::new()),
        }
    }

    fn meanings(&mut self, beside: u32, name: &'a str) -> Rc<Meanings> {
        let family = self.resolver.language(beside).family();
        if let Some(known) = self.meanings.get(&(family, name)) {
            return known.clone();
        }
        let mut found = Meanings::default();
        for file in self.index.having(Key::Uses, name) {
            let is_kin = self.resolver.language(file).family() == family;
            for site in if is_kin { self.sites_named(file, name) } else { &[] } {
                let calls = self.calls_at(file, site).unwrap_or_else(|| {
                    found
                        .untied
                        .push((self.index.listed(Id { file, symbol: site.from }), site.line));
                    Vec::new()
                });
                calls
                    .into_iter()
                    .for_each(|call| found.by_target.entry(call.to).or_default().push(call));
            }
        }
        self.meanings.entry((family, name)).or_insert(Rc::new(found)).clone()
    }

    /// Its own name, and those of the imports, variables and classes through which it is reached.
    fn names_of(&mut self, id: Id) -> Vec<&'a str> {
        let (index, owner) = (self.index, self.resolver.owner(id));
        let one = index.get(id);
        let is_constructor = one.kind == Kind::Method
            && (index.get(owner).plain_name == one.plain_name
                || self.resolver.language(id.file).lists("constructor", one.plain_name));
        let classes = if is_constructor { self.resolver.descent(vec![owner]) } else { Vec::new() };
        let mut names = Vec::new();
        for target in [id].into_iter().chain(classes) {
            let mut own = vec![index.get(target).plain_name];
            let mut done = 0;
            while let Some(&name) = own.get(done) {
                for &holder in self.resolver.followers(id.file, name).iter() {
                    let alias = index.get(holder).plain_name;
                    if !own.contains(&alias) && self.resolver.stands_for(holder, target) {
                        own.push(alias);
                    }
                }
                done += 1;
            }
            names.extend(own);
        }
        names
    }

    /// In the order of their files and lines, with the calls of what the definition overrides.
    pub fn uses(&mut self, id: Id) -> Uses {
        let mut uses = Uses::default();
        if id.symbol == 0 {
            return uses;
        }
        for name in self.names_of(id) {
            uses.calls
                .extend(self.meanings(id.file, name).by_target.get(&id).into_iter().flatten());
        }
        let own = self.meanings(id.file, self.index.get(id).plain_name);
        let is_member = matches!(self.index.get(id).kind, Kind::Method | Kind::Field);
        uses.untied.extend(own.untied.iter().filter(|_| is_member));
        uses.untied.dedup();
        if own.by_target.keys().any(|&other| other != id) {
            for base in self.resolver.all_overridden(id) {
                let calls =
                    own.by_target.get(&base).into_iter().flatten().filter(|it| it.from != id);
                // A guess at an interface's method is not a guess at each of its implementations.
                uses.calls.extend(calls.map(|&call| Call {
                    to: id,
                    basis: Basis::Dispatch,
                    ..call
                }));
            }
        }
        uses.calls
            .sort_by_key(|call| (call.from.file, call.line, call.from, call.is_use, call.basis));
        uses.calls.dedup_by_key(|call| (call.from, call.line));
        uses
    }

    /// What the definition calls or uses, in the order of its lines.
    pub fn made_by(&mut self, id: Id) -> Vec<Call> {
        let (index, file) = (self.index, id.file);
        let is_its = |site: &&Site| index.listed(Id { file, symbol: site.from }) == id;
        let sites = index.facts(file).sites.iter().filter(is_its);
        let mut calls: Vec<Call> =
            sites.filter_map(|site| self.calls_at(file, site)).flatten().collect();
        calls.sort_unstable();
        calls.dedup_by_key(|call| (call.line, call.to));
        calls
    }

    /// The lines of a file where `name` is defined, or surely means one of `ids` or something else.
    pub fn explained_lines(&mut self, file: u32, name: &str, ids: &[Id]) -> Vec<u32> {
        let index = self.index;
        let own = index.definitions(file).filter(|&id| index.get(id).plain_name == name);
        let mut lines: Vec<u32> = own.map(|id| index.symbol(id).name_line).collect();
        let mut doubtful = Vec::new();
        for site in self.sites_named(file, name) {
            let calls = self.calls_at(file, site).unwrap_or_default();
            // A call of an interface may reach a method in a way that is not followed.
            let is_other = |call: &Call| {
                let owner = Id { symbol: index.symbol(call.to).parent, ..call.to };
                call.basis != Basis::Guess
                    && (ids.contains(&call.to) || index.symbol(owner).kind != Kind::Interface)
            };
            let is_sure = !calls.is_empty() && calls.iter().all(is_other);
            if is_sure { &mut lines } else { &mut doubtful }.push(site.line);
        }
        lines.retain(|line| !doubtful.contains(line));
        lines
    }

    /// Who may call it without naming it in this repository.
    pub fn outside_caller(&mut self, id: Id) -> Option<String> {
        let (name, language) = (self.index.get(id).plain_name, self.resolver.language(id.file));
        let is_special =
            name.starts_with("__") || language.lists("implicit", name) || name == "main";
        match self.resolver.foreign_base(id) {
            _ if !self.index.get(id).kind.is_function() => None,
            _ if self.index.get(id).is_test => Some("a test runner".into()),
            Some(base) => Some(format!("a library, through {base},")),
            None if is_special => Some("the language or its library".into()),
            None => self
                .index
                .symbol(id)
                .is_decorated
                .then(|| "a framework, through its decorator,".into()),
        }
    }

    /// In the order of their files.
    pub fn implementations(&mut self, id: Id) -> Vec<Implementation> {
        let with =
            |ids: Vec<Id>, basis| ids.into_iter().map(move |id| Implementation { id, basis });
        let is_method = self.index.get(id).kind == Kind::Method;
        let owner = if is_method { self.resolver.owner(id) } else { id };
        let (lookalikes, is_sure) = self.resolver.lookalikes(owner);
        let by_members = if is_sure { Basis::Dispatch } else { Basis::Guess };
        let declared = self.resolver.descent(vec![owner]);
        let mut found: Vec<_> = match is_method {
            true => {
                let methods = self.resolver.stand_ins(id).into_iter();
                let (own, others) =
                    methods.partition(|&it| declared.contains(&self.resolver.owner(it)));
                with(own, Basis::Resolved).chain(with(others, by_members)).collect()
            }
            false => with(declared, Basis::Resolved).chain(with(lookalikes, by_members)).collect(),
        };
        found.retain(|one| one.id != id);
        found.sort_by_key(|one| (one.id, one.basis));
        found.dedup_by_key(|one| one.id);
        found
    }

    /// Every route, with its whole address.
    pub fn routes(&mut self) -> Vec<(Id, String)> {
        let (index, mounts) = (self.index, self.resolver.mounts());
        let of_file =
            |file| index.facts(file).routes.iter().map(move |it| Id { file, symbol: it.symbol });
        let all = index.having(Key::Routes, "").into_iter().flat_map(of_file);
        all.map(|id| (id, self.resolver.address(&mounts, id))).collect()
    }

    /// What is defined inside a type or module, also in what extends it, at any depth.
    pub fn members(&mut self, owner: Id) -> Vec<Id> {
        let (index, mut members) = (self.index, Vec::new());
        for holder in self.resolver.holders(owner).iter() {
            let mut inside = foldhash::HashSet::from_iter([holder.symbol]);
            for (one, symbol) in index.facts(holder.file).symbols.iter().zip(0..).skip(1) {
                if inside.contains(&one.parent) && inside.insert(symbol) && one.is_listed() {
                    members.push(Id { symbol, ..*holder });
                }
            }
        }
        members
    }

    /// The type whose member `id` is, or whatever else holds it.
    pub fn owner(&mut self, id: Id) -> Id {
        self.resolver.owner(id)
    }
}
