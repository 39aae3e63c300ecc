//! Ties each call to the definitions that it can mean: by scope, imports and the receiver's type
//! where those tell, and by name alone where they do not.

mod guess;
mod modules;
mod names;
mod values;

use foldhash::HashMap;
use modules::Modules;

use crate::facts::{Expr, Facts, Site, Symbol};
use crate::{Basis, Kind, Language};

/// A symbol, by its file and its place there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id {
    pub file: u32,
    pub symbol: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Value {
    Unknown,
    /// It is defined outside the repository.
    Foreign,
    Module(u32),
    /// A symbol or an instance of it, inside this many foreign containers.
    Of(Id, u8),
}

/// Which sort of symbol a look-up wants, since a field, module and function may share a name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Want {
    Function,
    Object,
}

#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub path: &'a str,
    pub facts: &'a Facts,
    /// `None` for a manifest.
    pub language: Option<&'static Language>,
}

pub(crate) enum Outcome<'a> {
    Tied(Vec<Id>, Basis),
    /// Too many definitions have this name.
    Untied(&'a str),
    Elsewhere,
}

pub(crate) struct Resolver<'a> {
    sources: &'a [Source<'a>],
    modules: Modules<'a>,
    children: HashMap<(Id, &'a str), Vec<Id>>,
    has_children: foldhash::HashSet<Id>,
    /// By family and name: what is defined outside any type or function.
    globals: HashMap<(&'static str, &'a str), Vec<Id>>,
    methods: HashMap<(&'static str, &'a str), Vec<Id>>,
    /// By type.
    extensions: HashMap<Id, Vec<Id>>,
    /// By file, expression and want.
    known: Vec<Vec<[Option<Value>; 2]>>,
    /// The imports that are being followed, which may form a circle.
    following: Vec<Id>,
    depth: u32,
}

impl<'a> Resolver<'a> {
    /// `root` is the name of the repository's folder.
    pub fn new(root: &'a str, sources: &'a [Source<'a>]) -> Self {
        let mut resolver = Self {
            sources,
            modules: Modules::new(root, sources),
            children: HashMap::default(),
            has_children: Default::default(),
            globals: HashMap::default(),
            methods: HashMap::default(),
            extensions: HashMap::default(),
            known: sources.iter().map(|source| vec![[None; 2]; source.facts.exprs.len()]).collect(),
            following: Vec::new(),
            depth: 0,
        };
        for id in resolver.ids() {
            let (symbol, name, parent) =
                (resolver.symbol(id), resolver.name(id), resolver.parent(id));
            if symbol.kind == Kind::Extension {
                continue;
            }
            resolver.children.entry((parent, name)).or_default().push(id);
            resolver.has_children.insert(parent);
            let key = (resolver.language(id.file).family(), name);
            if symbol.kind == Kind::Method {
                resolver.methods.entry(key).or_default().push(id);
            } else if symbol.kind.is_definition()
                && matches!(resolver.symbol(parent).kind, Kind::File | Kind::Module)
            {
                resolver.globals.entry(key).or_default().push(id);
            }
        }
        for id in resolver.ids() {
            if resolver.symbol(id).kind == Kind::Extension
                && let Value::Of(extended, 0) =
                    resolver.instance(id.file, resolver.symbol(id).value)
            {
                resolver.extensions.entry(extended).or_default().push(id);
            }
        }
        // Values cached so far were resolved without the extensions, so they are dropped.
        resolver.known.iter_mut().for_each(|known| known.fill([None; 2]));
        resolver
    }

    /// Every symbol but the files themselves.
    pub fn ids(&self) -> impl Iterator<Item = Id> + use<'a> {
        self.sources.iter().zip(0..).flat_map(|(source, file)| {
            (1..source.facts.symbols.len() as u32).map(move |symbol| Id { file, symbol })
        })
    }

    fn facts(&self, file: u32) -> &'a Facts {
        self.sources[file as usize].facts
    }

    fn language(&self, file: u32) -> &'static Language {
        self.sources[file as usize].language.unwrap_or(&Language::all()[0])
    }

    fn symbol(&self, id: Id) -> &'a Symbol {
        &self.facts(id.file).symbols[id.symbol as usize]
    }

    fn name(&self, id: Id) -> &'a str {
        self.facts(id.file).name(self.symbol(id).name)
    }

    fn parent(&self, id: Id) -> Id {
        Id { symbol: self.symbol(id).parent, ..id }
    }

    /// The top-level namesakes of `name`, if the language of `file` sees them without an import.
    fn visible_everywhere(&self, file: u32, name: &'a str) -> &[Id] {
        let language = self.language(file);
        let all = self.globals.get(&(language.family(), name));
        all.filter(|_| language.lists("visible", "everywhere")).map_or(&[], Vec::as_slice)
    }

    fn expr(&self, file: u32, expr: u32) -> &'a Expr {
        &self.facts(file).exprs[expr as usize]
    }

    pub fn tie(&mut self, file: u32, site: &Site) -> Outcome<'a> {
        let named = self.evaluate(file, site.callee, Want::Function);
        let Value::Of(id, 0) = named else {
            return if site.is_call { self.guess(file, site, named) } else { Outcome::Elsewhere };
        };
        let id = match self.symbol(id) {
            Symbol { kind: Kind::Variable | Kind::Alias, value, .. } => {
                match self.evaluate(id.file, *value, Want::Function) {
                    Value::Of(held, 0) if self.symbol(held).kind.is_function() => held,
                    _ => id,
                }
            }
            _ => id,
        };
        match self.symbol(id).kind {
            Kind::Function | Kind::Method if !site.is_call => {
                Outcome::Tied(vec![id], Basis::Reference)
            }
            _ if !site.is_call => Outcome::Elsewhere,
            Kind::Type => {
                let constructor = self.constructor(id).map(|first| self.overloads(first, site));
                Outcome::Tied([vec![id], constructor.unwrap_or_default()].concat(), Basis::Resolved)
            }
            Kind::Function | Kind::Method => {
                let all = self.overloads(id, site);
                // A function that is defined once for each platform is still one function.
                let is_sure = all.iter().all(|&other| self.parent(other) == self.parent(id))
                    && (all.len() == 1 || !self.language(file).has("overloads"));
                Outcome::Tied(all, if is_sure { Basis::Resolved } else { Basis::Guess })
            }
            Kind::Module | Kind::Extension => Outcome::Elsewhere,
            _ => Outcome::Tied(vec![id], Basis::Resolved),
        }
    }

    fn constructor(&mut self, class: Id) -> Option<Id> {
        let words = self.language(class.file).words("constructor").map(|word| -> &str { word });
        let mut names = words.chain([self.name(class)]);
        names.find_map(|name| self.member_of_type(class, name, Want::Function))
    }

    /// The namesakes of `id` that a call can mean.
    fn overloads(&mut self, id: Id, site: &Site) -> Vec<Id> {
        let (parent, name) = (self.parent(id), self.name(id));
        let mut all = match self.own_type(parent) {
            owner if self.symbol(id).kind == Kind::Method => self.own_members(owner, name),
            _ if self.language(id.file).lists("visible", "everywhere") => {
                self.nearest(id.file, self.visible_everywhere(id.file, name))
            }
            _ => self.children[&(parent, name)].clone(),
        };
        all.retain(|&other| self.symbol(other).kind.is_function());
        if !all.contains(&id) {
            return vec![id];
        } else if self.language(id.file).has("redefines") {
            return all.split_off(all.len() - 1);
        }
        guess::prefer(&mut all, |other| self.symbol(other).parameters == site.arguments);
        all
    }

    /// The method of a base type or an interface that `id` stands in for.
    pub fn overridden(&mut self, id: Id) -> Option<Id> {
        let (parent, name) = (self.parent(id), self.name(id));
        if self.symbol(id).kind != Kind::Method || self.language(id.file).lists("constructor", name)
        {
            return None;
        }
        self.inherited(parent, name, Want::Function).filter(|&base| base != id)
    }
}
