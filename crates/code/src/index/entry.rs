//! One file's share of the index: its facts, and the keys under which it is found.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::manifest::{Manifest, is_manifest};
use crate::{Facts, Kind, Language, Skip};

/// Code and templates that no grammar here reads, and that may yet use a name.
const OTHER_ENDINGS: &str = "adb ads apex asm cbl clj cljc cljs cls cmake coffee cr cshtml cu d ejs \
    eex el elm erb erl f f90 fish fs fsx gd glsl gradle groovy haml handlebars hbs heex hrl hs hx inl \
    ino j2 jinja jinja2 jl jsp lisp liquid marko mdx ml mli mojo mustache nim nix njk odin pas pl pm \
    ps1 psm1 pug purs pyx qml razor re res rkt s scm slim sol sv tcl templ tmpl gohtml twig v vala vb \
    vim xaml zsh";

/// A file's size and time of change; `None` while its time cannot be trusted to show the next edit.
pub type Stamp = Option<(u64, SystemTime)>;

/// Why a file is sought.
#[derive(Clone, Copy)]
pub(crate) enum Key {
    Uses,
    Defines,
    Extends,
    /// Something in it derives from the name, or stands for it.
    Follows,
    /// The word is in text that could not be parsed.
    Unread,
    Routes,
    Mounts,
}

impl Key {
    pub fn of(self, name: &str) -> u32 {
        xxh3_64_with_seed(name.as_bytes(), self as u64) as u32
    }
}

/// What is known of a file without loading its facts.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Label {
    pub stamp: Stamp,
    /// Of the text.
    pub hash: u64,
    /// Its place in [`Language::all`].
    pub language: Option<u8>,
    pub is_manifest: bool,
}

/// A file, ready to be packed.
pub struct Entry {
    pub path: String,
    pub(super) label: Label,
    pub(super) facts: Vec<u8>,
    pub(super) keys: Vec<u32>,
}

/// Whether the index has a place for the file.
pub fn is_source(path: &str) -> bool {
    let is_other = |(_, ending): (&str, &str)| {
        OTHER_ENDINGS.split(' ').any(|other| other.eq_ignore_ascii_case(ending))
    };
    Language::of(path).is_some() || is_manifest(path) || path.rsplit_once('.').is_some_and(is_other)
}

/// What may be names in a text of any language.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn keys(facts: &Result<Facts, Skip>, text: &str) -> Vec<u32> {
    let unread = |word| Key::Unread.of(word);
    let Ok(facts) = facts else { return words(text).map(unread).collect() };
    let used = facts.sites.chunk_by(|a, b| a.name == b.name);
    let mut keys: Vec<u32> = used.map(|run| Key::Uses.of(facts.name(run[0].name))).collect();
    for symbol in facts.symbols.iter().skip(1).filter(|symbol| symbol.kind.is_definition()) {
        let key = if symbol.kind == Kind::Extension { Key::Extends } else { Key::Defines };
        keys.push(key.of(facts.name(symbol.name)));
    }
    keys.extend(facts.followers().map(|(name, _)| Key::Follows.of(name)));
    keys.extend(facts.routes.first().map(|_| Key::Routes.of("")));
    keys.extend(facts.mounts.first().map(|_| Key::Mounts.of("")));
    if !facts.broken.is_empty() {
        let lines: Vec<&str> = text.lines().collect();
        for &(first, last) in &facts.broken {
            let broken = lines.iter().take(last as usize).skip(first as usize - 1);
            keys.extend(broken.flat_map(|line| words(line)).map(unread));
        }
    }
    keys
}

impl Entry {
    pub fn of(path: String, stamp: Stamp, text: &str) -> Self {
        let facts = match is_manifest(&path) {
            true => Ok(Facts { manifest: Some(Manifest::of(&path, text)), ..Facts::default() }),
            false => Facts::of(&path, text),
        };
        Self::with(path, stamp, text, &facts)
    }

    /// `text` is as much of the file as could be made out.
    pub fn skipped(path: String, stamp: Stamp, text: &str, reason: Skip) -> Self {
        Self::with(path, stamp, text, &Err(reason))
    }

    pub(super) fn with(
        path: String,
        stamp: Stamp,
        text: &str,
        facts: &Result<Facts, Skip>,
    ) -> Self {
        let mut keys = keys(facts, text);
        keys.sort_unstable();
        keys.dedup();
        keys.shrink_to_fit();
        let place = |own: &Language| Language::all().iter().position(|one| std::ptr::eq(one, own));
        let label = Label {
            stamp,
            hash: xxh3_64(text.as_bytes()),
            language: Language::of(&path).and_then(place).map(|place| place as u8),
            is_manifest: is_manifest(&path),
        };
        Self { path, label, facts: postcard::to_stdvec(facts).unwrap_or_default(), keys }
    }
}
