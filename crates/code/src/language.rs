//! The languages. Each is a grammar and a query file; `queries/README.md` says how to add one.

use std::sync::{LazyLock, OnceLock};

use foldhash::{HashMap, HashSet};
use rutter_grammars as grammars;

use crate::query::Query;

const ECMASCRIPT: &str = include_str!("../queries/ecmascript.scm");
const TYPESCRIPT: &str = include_str!("../queries/typescript.scm");
const JSX: &str = include_str!("../queries/jsx.scm");
const PYTHON: &str = include_str!("../queries/python.scm");
const C: &str = include_str!("../queries/c.scm");

type Grammar = fn() -> tree_sitter::Language;

/// A name, the files' endings, a grammar, and the query files, of which earlier patterns win.
const TABLE: [(&str, &str, Grammar, &[&str]); 28] = [
    ("Rust", "rs", || grammars::RUST.into(), &[include_str!("../queries/rust.scm")]),
    ("Python", "py pyi", || grammars::PYTHON.into(), &[PYTHON]),
    ("TypeScript", "ts mts cts", || grammars::TYPESCRIPT.into(), &[TYPESCRIPT, ECMASCRIPT]),
    ("TSX", "tsx", || grammars::TSX.into(), &[TYPESCRIPT, ECMASCRIPT, JSX]),
    (
        "JavaScript",
        "js jsx mjs cjs",
        || grammars::JAVASCRIPT.into(),
        &[include_str!("../queries/javascript.scm"), ECMASCRIPT, JSX],
    ),
    ("Go", "go", || grammars::GO.into(), &[include_str!("../queries/go.scm")]),
    ("Java", "java", || grammars::JAVA.into(), &[include_str!("../queries/java.scm")]),
    ("C", "c", || grammars::C.into(), &[C]),
    // A `.h` file may be C or C++, and this grammar reads both.
    (
        "C++",
        "cpp cc cxx c++ h hpp hh hxx",
        || grammars::CPP.into(),
        &[include_str!("../queries/cpp.scm"), C],
    ),
    ("C#", "cs", || grammars::C_SHARP.into(), &[include_str!("../queries/csharp.scm")]),
    ("Ruby", "rb rake", || grammars::RUBY.into(), &[include_str!("../queries/ruby.scm")]),
    ("PHP", "php", || grammars::PHP.into(), &[include_str!("../queries/php.scm")]),
    ("Bash", "sh bash bats", || grammars::BASH.into(), &[include_str!("../queries/bash.scm")]),
    ("Kotlin", "kt kts", || grammars::KOTLIN.into(), &[include_str!("../queries/kotlin.scm")]),
    ("Swift", "swift", || grammars::SWIFT.into(), &[include_str!("../queries/swift.scm")]),
    ("Dart", "dart", || grammars::DART.into(), &[include_str!("../queries/dart.scm")]),
    ("Scala", "scala sc", || grammars::SCALA.into(), &[include_str!("../queries/scala.scm")]),
    ("Lua", "lua", || grammars::LUA.into(), &[include_str!("../queries/lua.scm")]),
    ("Elixir", "ex exs", || grammars::ELIXIR.into(), &[include_str!("../queries/elixir.scm")]),
    ("Zig", "zig", || grammars::ZIG.into(), &[include_str!("../queries/zig.scm")]),
    (
        "Objective-C",
        "m mm",
        || grammars::OBJECTIVE_C.into(),
        &[include_str!("../queries/objc.scm"), C],
    ),
    ("R", "r", || grammars::R.into(), &[include_str!("../queries/r.scm")]),
    ("SQL", "sql", || grammars::SQL.into(), &[include_str!("../queries/sql.scm")]),
    ("Terraform", "tf", || grammars::HCL.into(), &[include_str!("../queries/terraform.scm")]),
    // `embedded` finds the code in these.
    (
        "Vue",
        "vue",
        || grammars::TYPESCRIPT.into(),
        &[include_str!("../queries/vue.scm"), TYPESCRIPT, ECMASCRIPT],
    ),
    ("Svelte", "svelte", || grammars::TYPESCRIPT.into(), &[TYPESCRIPT, ECMASCRIPT]),
    ("Astro", "astro", || grammars::TSX.into(), &[TYPESCRIPT, ECMASCRIPT, JSX]),
    (
        "Jupyter",
        "ipynb",
        || grammars::PYTHON.into(),
        &[include_str!("../queries/notebook.scm"), PYTHON],
    ),
];

static LANGUAGES: LazyLock<[Language; TABLE.len()]> = LazyLock::new(|| {
    TABLE.map(|(name, endings, grammar, sources)| Language {
        name,
        endings,
        grammar,
        sources,
        traits: OnceLock::new(),
        query: OnceLock::new(),
    })
});

/// A programming language: its grammar and its query.
pub struct Language {
    pub name: &'static str,
    endings: &'static str,
    pub(crate) grammar: Grammar,
    pub(crate) sources: &'static [&'static str],
    traits: OnceLock<HashMap<&'static str, HashSet<&'static str>>>,
    query: OnceLock<Query>,
}

impl Language {
    pub fn all() -> &'static [Self] {
        &*LANGUAGES
    }

    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, ending) = path.rsplit_once('.')?;
        Self::all().iter().find(|language| {
            language.endings.split(' ').any(|known| known.eq_ignore_ascii_case(ending))
        })
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|language| language.name.eq_ignore_ascii_case(name))
    }

    pub(crate) fn query(&self) -> &Query {
        self.query.get_or_init(|| {
            Query::new(&(self.grammar)(), self.sources)
                .unwrap_or_else(|error| panic!("the query for {} is wrong: {error}", self.name))
        })
    }

    /// The words of a `;; name: word word` line in the query files.
    fn listed(&self, name: &str) -> Option<&HashSet<&'static str>> {
        let read = || {
            let mut traits: HashMap<_, HashSet<_>> = HashMap::default();
            let lines = self.sources.iter().flat_map(|source| source.lines());
            for line in lines.filter_map(|line| line.strip_prefix(";; ")) {
                let (name, words) = line.split_once(": ").unwrap_or((line, ""));
                traits.entry(name).or_default().extend(words.split_whitespace());
            }
            traits
        };
        self.traits.get_or_init(read).get(name)
    }

    pub(crate) fn words(&self, list: &str) -> impl Iterator<Item = &'static str> {
        self.listed(list).into_iter().flatten().copied()
    }

    pub(crate) fn lists(&self, list: &str, word: &str) -> bool {
        self.listed(list).is_some_and(|words| words.contains(word))
    }

    /// PHP declares a field as `$name`, and reads it as `name`. Elsewhere a `$` is a letter.
    pub(crate) fn without_sigil<'a>(&self, name: &'a str) -> &'a str {
        self.words("sigil").find_map(|sigil| name.strip_prefix(sigil)).unwrap_or(name)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.listed(name).is_some()
    }

    /// Languages of one family can call each other.
    pub(crate) fn family(&self) -> &'static str {
        self.words("family").next().unwrap_or(self.name)
    }
}

/// The text of every query file. Stored facts are out of date when it changes.
pub fn rules() -> impl Iterator<Item = &'static str> {
    TABLE.iter().flat_map(|(.., sources)| sources.iter().copied())
}
