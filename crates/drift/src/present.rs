//! What a checkout has now: its paths, and every word of its files that are not prose.

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;

use rayon::prelude::*;
use rutter_core::path;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::definitions::{Line, defined, imported, opens_section, strings};
use crate::files::{self, Syntax};
use crate::name::{
    Kind, heads, is_command_word, is_in_identifier, is_in_path, is_in_word, runs, tails,
};

/// A larger file is data.
const LARGEST: u64 = 4 << 20;
const MANIFESTS: [&str; 5] = ["package.json", "Cargo.toml", "pyproject.toml", "go.mod", "setup.py"];

/// The ways in which a name can stand in a checkout.
#[derive(Clone, Copy)]
pub(crate) enum As {
    /// A file or folder, or the end of its path.
    File,
    /// An identifier, a word with hyphens or the end of a path, anywhere in the code.
    Word,
    /// The whole of a string, or the first word of one that gives a command's usage.
    Quoted,
    /// What the project's own programs are called.
    Program,
    /// A module that some file imports.
    Imported,
    Defined(Kind),
}

fn key(way: As, name: &str) -> u64 {
    let seed = match way {
        As::File => 0,
        As::Word => 1,
        As::Quoted => 2,
        As::Program => 3,
        As::Imported => 4,
        As::Defined(kind) => 5 + kind as u64,
    };
    xxh3_64_with_seed(name.as_bytes(), seed)
}

/// Hashes, so that a large checkout takes little memory.
pub(crate) struct Present(HashSet<u64>);

impl Present {
    /// `None` if time ran out: with a file unread, no name is known to be gone.
    pub fn of(root: &Path, files: &[&str], deadline: Instant) -> Option<Self> {
        let add = |mut all: Self, file: &&str| {
            all.add_file(root, file);
            (Instant::now() < deadline).then_some(all)
        };
        let empty = || Self(HashSet::new());
        let mut all = files.par_iter().try_fold(empty, add).try_reduce(empty, |mut a, b| {
            a.0.extend(b.0);
            Some(a)
        })?;
        all.add(As::Program, &root.file_name().unwrap_or_default().to_string_lossy());
        Some(all)
    }

    pub fn has(&self, way: As, name: &str) -> bool {
        self.0.contains(&key(way, name))
    }

    pub fn add(&mut self, way: As, name: &str) {
        self.0.insert(key(way, name));
    }

    fn add_file(&mut self, root: &Path, file: &str) {
        let Ok(metadata) = root.join(file).symlink_metadata() else { return };
        // Texts often leave out a package's `src`.
        for file in [file, &file.replace("/src/", "/")] {
            heads(file).flat_map(tails).for_each(|path| self.add(As::File, path));
        }
        let syntax = files::syntax(file);
        if syntax == Syntax::Prose || !metadata.is_file() || metadata.len() > LARGEST {
            return;
        }
        // A module is named after its file, which need not say so.
        self.add(As::Word, path::stem(file));
        let folder = path::parent(file);
        if syntax == Syntax::Source {
            self.add(As::Program, path::stem(file));
            if path::file_name(path::parent(folder)) == "cmd" || path::stem(file) == "__main__" {
                self.add(As::Program, path::file_name(folder));
            }
            if matches!(path::file_name(folder), "commands" | "cmd") {
                self.add(As::Defined(Kind::Subcommand), &path::stem(file).replace('_', "-"));
            }
        }
        let bytes = std::fs::read(root.join(file)).unwrap_or_default();
        if bytes.contains(&0) {
            return;
        }
        let text = String::from_utf8_lossy(&bytes);
        if MANIFESTS.contains(&path::file_name(file)) && !files::is_foreign(file) {
            self.add_programs(&text);
        }
        self.add_words(&text);
        let (mut above, mut section) = ("", "");
        for text in text.lines() {
            for (kind, name) in defined(syntax, Line { text, above, section }) {
                self.add(As::Defined(kind), &name);
            }
            imported(text).into_iter().for_each(|module| self.add(As::Imported, module));
            for (_, string) in strings(text).filter(|_| syntax == Syntax::Source) {
                let word = string.split([' ']).next().unwrap_or_default();
                if is_command_word(word) && (word == string || string.contains(['[', '<'])) {
                    self.add(As::Quoted, word);
                }
            }
            (above, section) = (text, if opens_section(text) { text } else { section });
        }
    }

    fn add_words(&mut self, text: &str) {
        for run in runs(text, is_in_path).collect::<HashSet<_>>() {
            tails(run.trim_end_matches(['.', '/'])).for_each(|tail| self.add(As::Word, tail));
            let words = runs(run, is_in_word).chain(runs(run, is_in_identifier));
            words.for_each(|word| self.add(As::Word, word));
        }
    }

    /// A manifest's name, and the keys of its table of programs.
    fn add_programs(&mut self, manifest: &str) {
        let mut in_table = false;
        for line in manifest.lines().map(str::trim) {
            let mut words = runs(line, is_in_path);
            let first = words.next().unwrap_or_default();
            if line.starts_with(['[', '}']) || first == "bin" {
                in_table = first.ends_with("scripts") || first == "bin" && line.ends_with('{');
            } else if in_table {
                self.add(As::Program, first);
            }
            if let Some(name) = words.next().filter(|_| matches!(first, "name" | "module" | "bin"))
            {
                self.add(As::Program, path::file_name(name));
            }
        }
    }
}
