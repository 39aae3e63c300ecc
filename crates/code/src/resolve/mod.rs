//! Ties a use to the definitions that it can mean: by scope, imports and the receiver's type
//! where those tell, and by name alone where they do not.

mod guess;
mod kinship;
mod modules;
mod names;
mod routes;
mod tables;
mod values;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use modules::Modules;
use tables::Table;

use crate::facts::{DEFAULT, Expr, Facts, Role, Site, Symbol};
use crate::{Id, Index, Kind, Language};

/// How many variables and aliases in a row are seen through.
const LONGEST_CHAIN: usize = 8;

/// Why a use is taken to mean a definition, from the surest to the least sure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Want {
    Function,
    Object,
}

pub(crate) enum Outcome {
    Tied(Vec<(Id, Basis)>),
    /// Too many definitions have this name.
    Untied,
    Elsewhere,
}

/// By family and name.
type ByName<'a, T> = RefCell<HashMap<(&'static str, &'a str), Rc<[T]>>>;

pub(crate) struct Resolver<'a> {
    index: &'a Index,
    modules: Modules<'a>,
    /// By file.
    tables: Vec<OnceCell<Box<Table<'a>>>>,
    defining: ByName<'a, u32>,
    namesakes: ByName<'a, Id>,
    followers: ByName<'a, Id>,
    /// By type.
    holders: HashMap<Id, Rc<[Id]>>,
    /// By file and expression.
    known: HashMap<(u32, u32, Want), Value>,
    /// The imports that are being followed, which may form a circle.
    following: Vec<Id>,
    depth: u32,
}

impl<'a> Resolver<'a> {
    pub fn new(index: &'a Index) -> Self {
        let (defining, namesakes, followers, holders, known) = Default::default();
        let (modules, tables) =
            (Modules::new(index), index.files().map(|_| OnceCell::new()).collect());
        let (following, depth) = Default::default();
        Self {
            index,
            modules,
            tables,
            defining,
            namesakes,
            followers,
            holders,
            known,
            following,
            depth,
        }
    }

    fn facts(&self, file: u32) -> &'a Facts {
        self.index.facts(file)
    }

    pub fn language(&self, file: u32) -> &'static Language {
        self.index.language(file).unwrap_or(&Language::all()[0])
    }

    fn symbol(&self, id: Id) -> &'a Symbol {
        self.index.symbol(id)
    }

    fn name(&self, id: Id) -> &'a str {
        self.facts(id.file).name(self.symbol(id).name)
    }

    fn parent(&self, id: Id) -> Id {
        Id { symbol: self.symbol(id).parent, ..id }
    }

    fn expr(&self, file: u32, expr: u32) -> &'a Expr {
        &self.facts(file).exprs[expr as usize]
    }

    pub fn tie(&mut self, file: u32, site: &Site) -> Outcome {
        let is_call = site.role == Role::Call;
        let want = if is_call { Want::Function } else { Want::Object };
        let named = match self.evaluate(file, site.callee, want) {
            // Where paths name modules, a function is found only if it is asked for.
            Value::Of(id, 0) if self.symbol(id).kind != Kind::Module => Value::Of(id, 0),
            module @ Value::Module(_) if site.role == Role::Object => module,
            _ => self.evaluate(file, site.callee, Want::Function),
        };
        if site.role == Role::Object && matches!(named, Value::Module(_)) {
            return Outcome::Elsewhere;
        }
        let chain = self.chain(named, is_call);
        let Some((&last, holders)) = chain.split_last() else {
            return self.guess(file, site, named);
        };
        let with = |ids: Vec<Id>, basis| ids.into_iter().map(move |id| (id, basis));
        let mut tied: Vec<_> = with(holders.into(), Basis::Resolved).collect();
        match self.symbol(last).kind {
            Kind::Type if is_call => {
                let constructor =
                    self.constructor(last).map(|first| self.overloads(file, first, site));
                tied.extend(with(
                    [vec![last], constructor.unwrap_or_default()].concat(),
                    Basis::Resolved,
                ));
            }
            Kind::Function | Kind::Method => {
                let all = self.overloads(file, last, site);
                // A function that is defined once for each platform is still one function.
                let is_sure = all.len() == 1
                    || !self.language(file).has("overloads")
                        && (self.language(file).has("folder-modules")
                            || all.iter().all(|&other| self.parent(other) == self.parent(last)));
                let basis = match site.role {
                    Role::Use | Role::Object if !self.is_property(last) => Basis::Reference,
                    _ if is_sure => Basis::Resolved,
                    _ => Basis::Guess,
                };
                tied.extend(with(all, basis));
            }
            Kind::Module if is_call => {}
            Kind::Extension => {}
            _ => tied.extend(with(self.twins(file, last), Basis::Resolved)),
        }
        Outcome::Tied(tied)
    }

    /// Whether naming the method calls it.
    fn is_property(&self, id: Id) -> bool {
        self.symbol(id).is_property
    }

    /// What a name means, and then each function, or class that is called, for which that stands.
    fn chain(&mut self, mut named: Value, is_call: bool) -> Vec<Id> {
        let mut chain: Vec<Id> = Vec::new();
        while chain.len() < LONGEST_CHAIN {
            if let Value::Module(module) = named {
                let exported = self.member_of_module(module, DEFAULT, Want::Function);
                named = exported.unwrap_or(Value::Unknown);
            }
            let Value::Of(id, 0) = named else { break };
            chain.push(id);
            let symbol = self.symbol(id);
            if !symbol.kind.is_slot() {
                break;
            }
            named = self.evaluate(id.file, symbol.value, Want::Function);
            // What a call returns is no other name for its callee.
            if matches!(self.expr(id.file, symbol.value), Expr::Call(_)) {
                break;
            }
        }
        let is_called = |id: &Id| match self.symbol(*id).kind {
            Kind::Type => is_call && !self.language(id.file).has("methods-beside-type"),
            kind => kind.is_function(),
        };
        chain.truncate(if chain.last().is_some_and(is_called) { LONGEST_CHAIN } else { 1 });
        chain
    }

    /// Whether a use of the import or variable `holder` may be one of `target`.
    pub fn stands_for(&mut self, holder: Id, target: Id) -> bool {
        let value = self.symbol(holder).value;
        [Want::Function, Want::Object].into_iter().any(|want| {
            let named = self.evaluate(holder.file, value, want);
            let is_import = self.symbol(holder).kind == Kind::Import;
            let chain = self.chain(if is_import { named } else { Value::Of(holder, 0) }, true);
            chain.contains(&target)
        })
    }

    /// `id` with its namesakes in its package, of which a build takes one for each platform.
    fn twins(&self, from: u32, id: Id) -> Vec<Id> {
        if id.file == from
            || self.symbol(id).parent != 0
            || !self.language(id.file).has("folder-modules")
        {
            return vec![id];
        }
        let folder = |file| modules::folder_of(self.index.path(file));
        let files = self.defining(id.file, self.name(id));
        let beside = files.iter().filter(|&&file| {
            folder(file) == folder(id.file)
                && self.index.package(file) == self.index.package(id.file)
        });
        let all = beside.flat_map(|&file| self.children(Id { file, symbol: 0 }, self.name(id)));
        all.copied().filter(|&other| self.symbol(other).kind.is_definition()).collect()
    }

    pub fn constructor(&mut self, class: Id) -> Option<Id> {
        let words = self.language(class.file).words("constructor").map(|word| -> &str { word });
        let mut names = words.chain([self.name(class)]);
        names.find_map(|name| self.member_of_type(class, name, Want::Function))
    }

    /// The namesakes of `id` that a call can mean.
    fn overloads(&mut self, from: u32, id: Id, site: &Site) -> Vec<Id> {
        let (parent, name) = (self.parent(id), self.name(id));
        let mut all = match self.own_type(parent) {
            owner if self.symbol(id).kind == Kind::Method => self.own_members(owner, name),
            _ if self.language(id.file).lists("visible", "everywhere") => {
                self.nearest(id.file, &self.visible_everywhere(id.file, name))
            }
            _ if parent.symbol == 0 && self.language(id.file).has("folder-modules") => {
                self.twins(from, id)
            }
            _ => self.children(parent, name).into(),
        };
        all.retain(|&other| self.symbol(other).kind.is_function());
        if !all.contains(&id) {
            return vec![id];
        } else if self.language(id.file).has("redefines") && !self.is_property(id) {
            return all.split_off(all.len() - 1);
        }
        guess::prefer(&mut all, |other| self.symbol(other).parameters == site.arguments);
        all
    }
}
