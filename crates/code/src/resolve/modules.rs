//! From the name in an import to the files that it means.

use foldhash::HashMap;

use super::Source;
use crate::Language;

/// A file without its ending, or a folder.
pub struct Module<'a> {
    family: &'static str,
    key: &'a str,
    pub files: Vec<u32>,
}

/// Every module of a repository, by the names that imports use.
#[derive(Default)]
pub struct Modules<'a> {
    all: Vec<Module<'a>>,
    by_key: HashMap<(&'static str, String), u32>,
    by_last_name: HashMap<(&'static str, &'a str), Vec<u32>>,
    /// By name: the package's folder.
    packages: HashMap<String, &'a str>,
    /// By file.
    own: Vec<u32>,
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn without_ending(path: &str) -> &str {
    let stem = Language::of(path).and(path.rsplit_once('.')).map_or(path, |(stem, _)| stem);
    stem.strip_suffix(".d").unwrap_or(stem)
}

fn join(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts.join("/")
}

/// How many leading folders two paths share.
pub fn closeness(a: &str, b: &str) -> usize {
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count()
}

impl<'a> Modules<'a> {
    pub fn new(root: &'a str, sources: &'a [Source<'a>]) -> Self {
        let mut modules = Self::default();
        for (source, file) in sources.iter().zip(0..) {
            let folder = folder_of(source.path);
            if let Some(name) = &source.facts.package {
                modules.packages.entry(name.replace('-', "_")).or_insert(folder);
            }
            let own = source.language.map(|language| {
                let stem = without_ending(source.path);
                let is_folder =
                    language.lists("index", last_name(stem)) || language.has("folder-modules");
                if is_folder && folder.is_empty() {
                    modules.packages.entry(root.replace('-', "_")).or_insert("");
                }
                let own = modules.make(language.family(), if is_folder { folder } else { stem });
                modules.all[own as usize].files.push(file);
                // `./index` names the file that `.` does.
                modules.by_key.entry((language.family(), stem.into())).or_insert(own);
                own
            });
            modules.own.push(own.unwrap_or(0));
        }
        modules
    }

    fn make(&mut self, family: &'static str, key: &'a str) -> u32 {
        if let Some(known) = self.at(family, key.into()).filter(|&known| self.get(known).key == key)
        {
            return known;
        }
        if !key.is_empty() {
            self.make(family, folder_of(key));
        }
        let number = self.all.len() as u32;
        self.all.push(Module { family, key, files: Vec::new() });
        self.by_key.insert((family, key.into()), number);
        self.by_last_name.entry((family, last_name(key))).or_default().push(number);
        number
    }

    fn at(&self, family: &'static str, key: String) -> Option<u32> {
        self.by_key.get(&(family, key)).copied()
    }

    pub fn get(&self, module: u32) -> &Module<'a> {
        &self.all[module as usize]
    }

    pub fn of_file(&self, file: u32) -> u32 {
        self.own[file as usize]
    }

    /// `name` may be `..`.
    pub fn child(&self, module: u32, name: &str) -> Option<u32> {
        let Module { family, key, .. } = self.get(module);
        self.at(family, join(key, name))
    }

    /// The module at the top of the package that holds `module`.
    pub fn top(&self, mut module: u32, sources: &[Source<'_>], language: &Language) -> u32 {
        let start = module;
        loop {
            let is_top = |&file: &u32| {
                language.lists("top", last_name(without_ending(sources[file as usize].path)))
            };
            match self.child(module, "..") {
                _ if self.get(module).files.iter().any(is_top) => return module,
                Some(parent) if parent != module => module = parent,
                _ => return start,
            }
        }
    }

    /// A package of this repository, or something in it.
    pub fn package(&self, family: &'static str, path: &str) -> Option<u32> {
        let cuts = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        cuts.rev().find_map(|cut| {
            let (name, rest) = path.split_at(cut);
            let folder = self.packages.get(&name.replace('-', "_"))?;
            let places = [join(&join(folder, "src"), rest), join(folder, rest)];
            places
                .into_iter()
                .filter_map(|key| self.at(family, key))
                .min_by_key(|&found| self.get(found).files.is_empty())
        })
    }

    /// What `written` means in an import of the file at `from`.
    pub fn imported(&self, language: &'static Language, from: &str, written: &str) -> Option<u32> {
        let (family, folder) = (language.family(), folder_of(from));
        let path = match language.has("dotted-modules") {
            true => {
                let named = written.trim_start_matches('.');
                let dots = written.len() - named.len();
                let up = if dots > 0 { format!("./{}", "../".repeat(dots - 1)) } else { "".into() };
                up + &named.replace('.', "/")
            }
            false => written.into(),
        };
        if path.starts_with('.') {
            let key = join(folder, &path);
            return self.at(family, without_ending(&key).into()).or_else(|| self.at(family, key));
        }
        let aliased = ["@/", "~/", "#/"].iter().find_map(|alias| path.strip_prefix(alias));
        let ending = without_ending(aliased.unwrap_or(&path));
        let may_be_ours =
            aliased.is_some() || ending.contains('/') || language.has("dotted-modules");
        // `import json` does not mean `json.py` inside some package.
        let is_below_a_root = |&module: &u32| {
            let Some(root) = self.get(module).key.strip_suffix(ending) else { return false };
            let is_package = |root: u32| !self.get(root).files.is_empty();
            (root.is_empty() || root.ends_with('/'))
                && !(language.has("dotted-modules")
                    && self.at(family, join(root, "")).is_some_and(is_package))
        };
        let by_ending = || {
            let namesakes =
                self.by_last_name.get(&(family, last_name(ending))).filter(|_| may_be_ours)?;
            let fitting = namesakes.iter().rev().copied().filter(is_below_a_root);
            fitting.max_by_key(|&module| {
                (!self.get(module).files.is_empty(), closeness(self.get(module).key, from))
            })
        };
        self.package(family, ending).or_else(by_ending)
    }
}
