//! The facts of a repository's files, each loaded when it is first needed. They lie in two packs, so
//! that an edit writes only a small one.

mod entry;
mod pack;

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use entry::Key;
pub use entry::{Entry, Stamp, is_source, words};
pub use pack::Pack;

use crate::facts::Symbol;
use crate::{Facts, Kind, Language, Skip};

const BASE: usize = 0;
const RECENT: usize = 1;

/// A symbol, by its file and its place there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    pub file: u32,
    pub(crate) symbol: u32,
}

/// A function, type or other symbol, and where it is defined.
#[derive(Debug, Clone, Copy)]
pub struct Definition<'a> {
    pub plain_name: &'a str,
    pub kind: Kind,
    /// Where its name stands.
    pub name_line: u32,
    pub start: u32,
    pub end: u32,
    pub signature: &'a str,
    pub is_test: bool,
    /// It is a test, or serves one.
    pub in_tests: bool,
}

#[derive(Default)]
struct Loaded {
    facts: Facts,
    skipped: Option<Skip>,
    names: OnceLock<Vec<String>>,
}

/// Files are numbered in the order of their paths.
pub struct Index {
    /// The name of the repository's folder, which imports may start with.
    pub(crate) root: String,
    packs: [Pack; 2],
    /// By file: its pack and row.
    places: Vec<(usize, u32)>,
    /// By pack and row: its file, unless it is replaced or removed.
    numbers: [Vec<Option<u32>>; 2],
    loaded: Vec<OnceLock<Box<Loaded>>>,
    is_damaged: AtomicBool,
}

impl Index {
    /// `removed` are sorted paths of `base`. A file in `recent` replaces its namesake there.
    pub fn new(root: String, base: Pack, recent: Pack, removed: &[String]) -> Self {
        let mut places = Vec::with_capacity(base.files() + recent.files());
        let mut newer = (0..recent.files() as u32).peekable();
        for row in 0..base.files() as u32 {
            let path = base.path(row);
            let mut is_gone = removed.binary_search_by(|one| one.as_str().cmp(path)).is_ok();
            while let Some(new) = newer.next_if(|&new| recent.path(new) <= path) {
                is_gone |= recent.path(new) == path;
                places.push((RECENT, new));
            }
            places.extend((!is_gone).then_some((BASE, row)));
        }
        places.extend(newer.map(|new| (RECENT, new)));
        let mut numbers = [vec![None; base.files()], vec![None; recent.files()]];
        for (&(pack, row), file) in places.iter().zip(0..) {
            numbers[pack][row as usize] = Some(file);
        }
        let loaded = places.iter().map(|_| OnceLock::new()).collect();
        Self { root, packs: [base, recent], places, numbers, loaded, is_damaged: false.into() }
    }

    /// An index that is kept in memory alone.
    pub fn of(root: &str, entries: Vec<Entry>) -> Self {
        let pack = Pack::open(Pack::write(entries, &[])).unwrap_or_default();
        Self::new(root.into(), pack, Pack::default(), &[])
    }

    /// The base and the recent pack.
    pub fn into_packs(self) -> [Pack; 2] {
        self.packs
    }

    /// The entries of the files that are in the recent pack, or of all.
    pub fn entries(&self, with_base: bool) -> Vec<Entry> {
        let of_pack = |pack: usize| {
            let entries = self.checked(self.packs[pack].entries()).into_iter();
            entries.zip(&self.numbers[pack]).filter_map(|(entry, file)| file.map(|_| entry))
        };
        with_base.then_some(BASE).into_iter().chain([RECENT]).flat_map(of_pack).collect()
    }

    /// The file's entry with a new stamp, if it still has this text.
    pub fn renewed(&self, file: u32, stamp: Stamp, text: &str) -> Option<Entry> {
        let (pack, row) = self.place(file);
        let is_same = pack.label(row).hash == xxhash_rust::xxh3::xxh3_64(text.as_bytes());
        let facts = postcard::from_bytes(pack.facts(row).filter(|_| is_same && !text.is_empty())?);
        Some(Entry::with(self.path(file).into(), stamp, text, &facts.ok()?))
    }

    /// Whether any part that was read failed its checksum. What was answered from it is not to be used.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Ordering::Relaxed)
    }

    fn checked<T: Default>(&self, part: Option<T>) -> T {
        self.is_damaged.fetch_or(part.is_none(), Ordering::Relaxed);
        part.unwrap_or_default()
    }

    fn place(&self, file: u32) -> (&Pack, u32) {
        let (pack, row) = self.places[file as usize];
        (&self.packs[pack], row)
    }

    pub fn files(&self) -> Range<u32> {
        0..self.places.len() as u32
    }

    pub fn path(&self, file: u32) -> &str {
        let (pack, row) = self.place(file);
        pack.path(row)
    }

    pub fn stamp(&self, file: u32) -> Stamp {
        let (pack, row) = self.place(file);
        pack.label(row).stamp
    }

    pub fn language(&self, file: u32) -> Option<&'static Language> {
        let (pack, row) = self.place(file);
        Language::all().get(usize::from(pack.label(row).language?))
    }

    pub(crate) fn is_manifest(&self, file: u32) -> bool {
        let (pack, row) = self.place(file);
        pack.label(row).is_manifest
    }

    /// The files whose paths start with `start`.
    pub fn starting_with(&self, start: &str) -> Range<u32> {
        let path = |&(pack, row): &(usize, u32)| self.packs[pack].path(row);
        let first = self.places.partition_point(|place| path(place) < start);
        let count = self.places[first..].partition_point(|place| path(place).starts_with(start));
        first as u32..(first + count) as u32
    }

    pub fn file(&self, path: &str) -> Option<u32> {
        self.starting_with(path).next().filter(|&file| self.path(file) == path)
    }

    fn load(&self, file: u32) -> &Loaded {
        self.loaded[file as usize].get_or_init(|| {
            let (pack, row) = self.place(file);
            let read = pack.facts(row).and_then(|bytes| postcard::from_bytes(bytes).ok());
            Box::new(self.checked(read.map(|facts| match facts {
                Ok(facts) => Loaded { facts, ..Loaded::default() },
                Err(skip) => Loaded { skipped: Some(skip), ..Loaded::default() },
            })))
        })
    }

    pub(crate) fn facts(&self, file: u32) -> &Facts {
        &self.load(file).facts
    }

    pub fn skipped(&self, file: u32) -> Option<&Skip> {
        self.load(file).skipped.as_ref()
    }

    /// The first and last line of each stretch that could not be parsed.
    pub fn broken(&self, file: u32) -> &[(u32, u32)] {
        &self.facts(file).broken
    }

    /// What the file calls its package.
    pub fn package(&self, file: u32) -> Option<&str> {
        self.facts(file).package.map(|name| self.facts(file).name(name))
    }

    /// How many definitions and calls the file has, without keeping its facts in memory.
    pub fn summary(&self, file: u32) -> Result<(usize, usize, Option<u32>), Skip> {
        let (pack, row) = self.place(file);
        let read = pack.facts(row).and_then(|bytes| postcard::from_bytes(bytes).ok());
        let facts: Facts = self.checked(read.map(Some)).unwrap_or(Err(Skip::OtherLanguage))?;
        let calls = facts.sites.iter().filter(|site| site.role == crate::facts::Role::Call);
        let symbols = facts.symbols.iter().skip(1).filter(|symbol| symbol.is_listed());
        Ok((symbols.count(), calls.count(), facts.broken.first().map(|(line, _)| *line)))
    }

    /// Sorted. Keys are hashes, so now and then a file is among them for no reason.
    pub(crate) fn having(&self, key: Key, name: &str) -> Vec<u32> {
        let of_pack = |pack: usize| {
            let rows = self.checked(self.packs[pack].rows_with(key.of(name)));
            rows.into_iter().filter_map(move |row| self.numbers[pack][row as usize])
        };
        let mut files: Vec<u32> = [BASE, RECENT].into_iter().flat_map(of_pack).collect();
        files.sort_unstable();
        files
    }

    /// The files that have `word` where they could not be parsed.
    pub fn unread_with(&self, word: &str) -> Vec<u32> {
        self.having(Key::Unread, word)
    }

    pub(crate) fn symbol(&self, id: Id) -> &Symbol {
        &self.facts(id.file).symbols[id.symbol as usize]
    }

    pub fn get(&self, id: Id) -> Definition<'_> {
        let &Symbol { name, kind, name_line, start, end, signature, is_test, in_tests, .. } =
            self.symbol(id);
        let [plain_name, signature] = [name, signature].map(|it| self.facts(id.file).name(it));
        Definition { plain_name, kind, name_line, start, end, signature, is_test, in_tests }
    }

    /// `Type.method`; empty for a file's own code.
    pub fn name(&self, id: Id) -> &str {
        let Loaded { facts, names, .. } = self.load(id.file);
        &names.get_or_init(|| facts.qualified_names())[id.symbol as usize]
    }

    /// The file itself, and then its definitions; each after the one that holds it.
    pub fn definitions(&self, file: u32) -> impl Iterator<Item = Id> {
        let symbols = self.facts(file).symbols.iter().zip(0..);
        symbols.filter(|(one, _)| one.is_listed()).map(move |(_, symbol)| Id { file, symbol })
    }

    /// Whether the line belongs to an import.
    pub fn imports_at(&self, file: u32, line: u32) -> bool {
        let mut imports = self.facts(file).symbols.iter().filter(|one| !one.kind.is_definition());
        imports.any(|one| (one.start..=one.end).contains(&line))
    }

    /// The definitions that have this plain name.
    pub fn named(&self, name: &str) -> Vec<Id> {
        let all = self.having(Key::Defines, name).into_iter().flat_map(|it| self.definitions(it));
        all.filter(|&id| self.get(id).plain_name == name).collect()
    }

    /// The symbol itself if it is listed, else the nearest around it that is.
    pub(crate) fn listed(&self, mut id: Id) -> Id {
        while !self.symbol(id).is_listed() {
            id.symbol = self.symbol(id).parent;
        }
        id
    }
}
