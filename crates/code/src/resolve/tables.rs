//! Finds symbols by their names. Each table is made when it is first needed.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::modules::folder_of;
use super::{Id, Resolver, Value};
use crate::Kind;
use crate::index::Key;

/// The symbols of one file.
#[derive(Default)]
pub(super) struct Table<'a> {
    children: HashMap<(u32, &'a str), Vec<Id>>,
    parents: HashSet<u32>,
}

impl<'a> Resolver<'a> {
    fn table(&self, file: u32) -> &Table<'a> {
        self.tables[file as usize].get_or_init(|| {
            let (facts, mut table) = (self.facts(file), Box::<Table<'a>>::default());
            for (one, symbol) in facts.symbols.iter().zip(0..).skip(1) {
                // A test's description is no name, though it often spells one.
                if !matches!(one.kind, Kind::Extension | Kind::Test) {
                    let named = table.children.entry((one.parent, facts.name(one.name)));
                    named.or_default().push(Id { file, symbol });
                    table.parents.insert(one.parent);
                }
            }
            table
        })
    }

    pub(super) fn children(&self, parent: Id, name: &'a str) -> &[Id] {
        self.table(parent.file).children.get(&(parent.symbol, name)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn has_children(&self, parent: Id) -> bool {
        self.table(parent.file).parents.contains(&parent.symbol)
    }

    /// The files that define `name`, in the languages that `file` can call.
    pub(super) fn defining(&self, file: u32, name: &'a str) -> Rc<[u32]> {
        let family = self.language(file).family();
        let find = || {
            let files = self.index.having(Key::Defines, name).into_iter();
            files.filter(|&other| self.language(other).family() == family).collect()
        };
        self.defining.borrow_mut().entry((family, name)).or_insert_with(find).clone()
    }

    /// All their definitions of it.
    pub(super) fn namesakes(&self, file: u32, name: &'a str) -> Rc<[Id]> {
        let find = || {
            let files = self.defining(file, name);
            let all = files.iter().flat_map(|&other| self.index.definitions(other));
            all.filter(|&id| self.name(id) == name).collect()
        };
        let key = (self.language(file).family(), name);
        self.namesakes.borrow_mut().entry(key).or_insert_with(find).clone()
    }

    /// The namesakes outside any type or function.
    pub(super) fn globals(&self, file: u32, name: &'a str) -> Vec<Id> {
        let is_global = |id: &Id| {
            self.symbol(*id).kind != Kind::Method
                && matches!(self.symbol(self.parent(*id)).kind, Kind::File | Kind::Module)
        };
        self.namesakes(file, name).iter().copied().filter(is_global).collect()
    }

    /// The same, if the language of `file` sees them without an import.
    pub(super) fn visible_everywhere(&self, file: u32, name: &'a str) -> Vec<Id> {
        let is_visible = self.language(file).lists("visible", "everywhere");
        if is_visible { self.globals(file, name) } else { Vec::new() }
    }

    /// A type, and what adds members to it.
    pub fn holders(&mut self, owner: Id) -> Rc<[Id]> {
        if let Some(known) = self.holders.get(&owner) {
            return known.clone();
        }
        self.holders.insert(owner, [owner].into());
        let (name, language) = (self.name(owner), self.language(owner.file));
        let folder = |file| folder_of(self.index.path(file));
        let mut files = self.index.having(Key::Extends, name);
        files.retain(|&file| {
            self.language(file).family() == language.family()
                && (!language.has("methods-beside-type") || folder(file) == folder(owner.file))
        });
        // What is being worked out around this must not cut it short, since it is kept.
        let outer = (std::mem::take(&mut self.following), self.depth);
        self.depth /= 2;
        let mut holders = vec![owner];
        for file in files {
            for (one, symbol) in self.facts(file).symbols.iter().zip(0..) {
                let id = Id { file, symbol };
                if one.kind == Kind::Extension
                    && id != owner
                    && self.name(id) == name
                    && self.instance(file, one.value) == Value::Of(owner, 0)
                {
                    holders.push(id);
                }
            }
        }
        (self.following, self.depth) = outer;
        self.holders.insert(owner, holders.into());
        self.holders[&owner].clone()
    }

    /// The symbols that derive from something called `name`, or that hold it.
    pub fn followers(&self, file: u32, name: &'a str) -> Rc<[Id]> {
        let family = self.language(file).family();
        let in_file = |file| {
            let named = self.facts(file).followers().filter(|(other, _)| *other == name);
            named.map(move |(_, symbol)| Id { file, symbol })
        };
        let find = || {
            let files = self.index.having(Key::Follows, name).into_iter();
            files.filter(|&file| self.language(file).family() == family).flat_map(in_file).collect()
        };
        self.followers.borrow_mut().entry((family, name)).or_insert_with(find).clone()
    }
}
