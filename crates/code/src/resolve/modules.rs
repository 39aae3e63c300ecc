//! From the name in an import to the files that it means. A module is made when it is first sought.

use std::rc::Rc;

use foldhash::HashMap;

use crate::manifest::{Manifest, expand};
use crate::{Index, Language};

/// How many settings that build on each other are followed.
const LONGEST_EXTENSION: usize = 8;

/// A file without its ending, or a folder.
pub struct Module {
    family: &'static str,
    key: String,
    pub files: Rc<[u32]>,
}

/// The modules of a repository, by the names that imports use.
pub struct Modules<'a> {
    index: &'a Index,
    all: Vec<Module>,
    by_key: HashMap<(&'static str, String), Option<u32>>,
    /// By family and last name: the keys of all modules.
    by_last_name: HashMap<&'static str, HashMap<&'a str, Vec<&'a str>>>,
    /// By folder.
    manifests: HashMap<&'a str, Vec<u32>>,
    /// By name: the package's folder and manifest.
    packages: HashMap<String, (&'a str, &'a Manifest)>,
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn stem(path: &str) -> &str {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    stem.strip_suffix(".d").unwrap_or(stem)
}

fn without_ending(path: &str) -> &str {
    if Language::of(path).is_some() { stem(path) } else { path }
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

fn stands_for_folder(language: &Language, path: &str) -> bool {
    language.has("folder-modules") || language.lists("index", last_name(stem(path)))
}

fn key_of<'p>(language: &Language, path: &'p str) -> &'p str {
    if stands_for_folder(language, path) { folder_of(path) } else { stem(path) }
}

impl<'a> Modules<'a> {
    pub fn new(index: &'a Index) -> Self {
        let (all, by_key, by_last_name, manifests, packages) = Default::default();
        let mut modules = Self { index, all, by_key, by_last_name, manifests, packages };
        for file in index.files().filter(|&file| index.is_manifest(file)) {
            let (folder, manifest) = (folder_of(index.path(file)), &index.facts(file).manifest);
            modules.manifests.entry(folder).or_default().push(file);
            if let Some(manifest @ Manifest { package: Some(name), .. }) = manifest {
                modules.packages.entry(name.replace('-', "_")).or_insert((folder, manifest));
            }
        }
        modules
    }

    fn at(&mut self, family: &'static str, key: String) -> Option<u32> {
        let key = (family, key);
        if let Some(&known) = self.by_key.get(&key) {
            return known;
        }
        let found = self.make(family, &key.1);
        self.by_key.insert(key, found);
        found
    }

    fn make(&mut self, family: &'static str, key: &str) -> Option<u32> {
        let index = self.index;
        let language = |file| index.language(file).filter(|language| language.family() == family);
        let named = index.starting_with(&format!("{key}."));
        let mut below =
            index.starting_with(&if key.is_empty() { key.into() } else { format!("{key}/") });
        let is_own = |&file: &u32| {
            let path = index.path(file);
            (stem(path) == key || folder_of(path) == key)
                && language(file).is_some_and(|language| key_of(language, path) == key)
        };
        let files: Rc<[u32]> = named.clone().chain(below.clone()).filter(is_own).collect();
        if files.is_empty() && !below.any(|file| language(file).is_some()) {
            // `./index` names the file that `.` does.
            let file =
                named.clone().find(|&it| stem(index.path(it)) == key && language(it).is_some());
            return self.at(family, folder_of(index.path(file?)).into());
        }
        self.all.push(Module { family, key: key.into(), files });
        Some(self.all.len() as u32 - 1)
    }

    pub fn get(&self, module: u32) -> &Module {
        &self.all[module as usize]
    }

    pub fn of_file(&mut self, file: u32, language: &'static Language) -> Option<u32> {
        self.at(language.family(), key_of(language, self.index.path(file)).into())
    }

    /// `name` may be `..`.
    pub fn child(&mut self, module: u32, name: &str) -> Option<u32> {
        let Module { family, key, .. } = self.get(module);
        self.at(family, join(key, name))
    }

    /// The module at the top of the package that holds `module`.
    pub fn top(&mut self, mut module: u32, language: &Language) -> u32 {
        let (start, index) = (module, self.index);
        let is_top = |&file: &u32| language.lists("top", last_name(stem(index.path(file))));
        loop {
            match self.child(module, "..") {
                _ if self.get(module).files.iter().any(is_top) => return module,
                Some(parent) if parent != module => module = parent,
                _ => return start,
            }
        }
    }

    fn first_of(
        &mut self,
        family: &'static str,
        folder: &str,
        targets: Vec<String>,
    ) -> Option<u32> {
        targets.iter().find_map(|target| self.file_or_folder(family, join(folder, target)))
    }

    fn file_or_folder(&mut self, family: &'static str, key: String) -> Option<u32> {
        self.at(family, without_ending(&key).into()).or_else(|| self.at(family, key))
    }

    /// A package of this repository, or something in it.
    pub fn package(&mut self, family: &'static str, path: &str) -> Option<u32> {
        let cuts = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        cuts.rev().find_map(|cut| {
            let (name, rest) = path.split_at(cut);
            let name = name.replace('-', "_");
            let Some(&(folder, manifest)) = self.packages.get(&name) else {
                // The repository's own folder may be a package without a manifest.
                let is_root = name == self.index.root.replace('-', "_");
                let root = is_root.then(|| self.at(family, String::new()))??;
                return self.child(root, rest).filter(|_| !self.get(root).files.is_empty());
            };
            self.first_of(family, folder, expand(&manifest.exports, &format!(".{rest}"))).or_else(
                || {
                    let places = [join(&join(folder, "src"), rest), join(folder, rest)];
                    let found = places.map(|key| self.at(family, key));
                    found
                        .into_iter()
                        .flatten()
                        .min_by_key(|&found| self.get(found).files.is_empty())
                },
            )
        })
    }

    /// By an alias of the nearest manifest that has one for it.
    fn aliased(&mut self, family: &'static str, from: &'a str, written: &str) -> Option<u32> {
        let outer = |folder: &&'a str| (!folder.is_empty()).then(|| folder_of(folder));
        std::iter::successors(Some(folder_of(from)), outer).find_map(|folder| {
            let mut files = self.manifests.get(folder)?.clone();
            let mut next = 0;
            while let Some(&file) = files.get(next).filter(|_| next < LONGEST_EXTENSION) {
                let folder = folder_of(self.index.path(file));
                let manifest = self.index.facts(file).manifest.as_ref()?;
                if let Some(found) =
                    self.first_of(family, folder, expand(&manifest.aliases, written))
                {
                    return Some(found);
                }
                let bases = manifest.extends.iter().map(|base| join(folder, base));
                let bases = bases.map(|base| format!("{}.json", base.trim_end_matches(".json")));
                files.extend(bases.filter_map(|base| self.index.file(&base)));
                next += 1;
            }
            None
        })
    }

    /// What `written` means in an import of the file at `from`.
    pub fn imported(
        &mut self,
        language: &'static Language,
        from: &'a str,
        written: &str,
    ) -> Option<u32> {
        let (family, folder) = (language.family(), folder_of(from));
        let path = match language.has("dotted-modules") {
            true => {
                let named = written.trim_start_matches('.');
                let dots = written.len() - named.len();
                let up = if dots > 0 { format!("./{}", "../".repeat(dots - 1)) } else { "".into() };
                up + &named.replace('.', "/")
            }
            false => written.trim_start_matches("package:").into(),
        };
        if path.starts_with('.') {
            return self.file_or_folder(family, join(folder, &path));
        }
        let short = ["@/", "~/", "#/", "$lib/"].iter().find_map(|alias| path.strip_prefix(alias));
        let ending = without_ending(short.unwrap_or(&path));
        let is_exact = language.has("exact-imports") && !self.packages.is_empty();
        let may_be_ours = short.is_some() || ending.contains('/') || language.has("dotted-modules");
        (self.aliased(family, from, &path))
            .or_else(|| self.package(family, ending))
            .or_else(|| is_exact.then(|| self.at(family, join("vendor", ending)))?)
            .or_else(|| {
                (may_be_ours && !is_exact).then(|| self.by_ending(language, from, ending))?
            })
    }

    fn by_ending(&mut self, language: &'static Language, from: &str, ending: &str) -> Option<u32> {
        let (family, index) = (language.family(), self.index);
        let all = self.by_last_name.entry(family).or_insert_with(|| {
            let (mut all, mut seen) =
                (HashMap::<_, Vec<_>>::default(), foldhash::HashSet::default());
            for file in index.files() {
                let Some(own) = index.language(file).filter(|it| it.family() == family) else {
                    continue;
                };
                let mut key = key_of(own, index.path(file));
                while !key.is_empty() && seen.insert(key) {
                    all.entry(last_name(key)).or_default().push(key);
                    key = folder_of(key);
                }
            }
            all
        });
        let mut fitting = Vec::new();
        for key in all.get(last_name(ending))?.clone().into_iter().rev() {
            let root = key.strip_suffix(ending).filter(|it| it.is_empty() || it.ends_with('/'));
            let Some(root) = root else { continue };
            // `import json` does not mean `json.py` inside some package.
            let package = language.has("dotted-modules").then(|| self.at(family, join(root, "")));
            if package.flatten().is_none_or(|package| self.get(package).files.is_empty()) {
                fitting.extend(self.at(family, key.into()));
            }
        }
        fitting.into_iter().max_by_key(|&module| {
            (!self.get(module).files.is_empty(), closeness(&self.get(module).key, from))
        })
    }
}
