//! The shell lines that run some tests, for the runner that each one's package uses.

use std::collections::{BTreeMap, BTreeSet};

use rutter_code::{Id, Kind as SymbolKind};
use rutter_core::path::{file_name, parent};

use super::Codebase;

/// How a runner is told which tests to run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Takes {
    Files,
    /// One command for each file.
    File,
    Names,
    /// One pattern of the names, in one package.
    Pattern,
    /// The files' own names, each after the first text, and joined by the second; or apart.
    Classes(&'static str, Option<&'static str>),
}

/// The endings of its tests, the file that marks a package and a text in that, the command, and what
/// follows it. The first that fits the nearest package is taken. No mark means the repository's root.
type Runner = (&'static str, &'static str, &'static str, &'static str, Takes);

const JS: &str = "js jsx mjs cjs ts tsx mts cts";
const JVM: &str = "java kt scala";
const GRADLE: Takes = Takes::Classes("--tests=*", None);

const RUNNERS: [Runner; 26] = [
    ("go", "go.mod", "", "go test", Takes::Pattern),
    ("rs", "Cargo.toml", "", "cargo test --", Takes::Names),
    ("py", "pyproject.toml", "", "pytest", Takes::Files),
    ("py", "", "", "pytest", Takes::Files),
    (JS, "package.json", "vitest", "npx vitest run", Takes::Files),
    (JS, "package.json", "jest", "npx jest --runTestsByPath", Takes::Files),
    (JS, "package.json", "mocha", "npx mocha", Takes::Files),
    (JS, "package.json", "bun test", "bun test", Takes::Files),
    (JS, "deno.json", "", "deno test", Takes::Files),
    (JS, "", "", "node --test", Takes::Files),
    (JVM, "pom.xml", "", "mvn test", Takes::Classes("-Dtest=", Some(","))),
    (JVM, "build.gradle", "", "gradle test", GRADLE),
    (JVM, "build.gradle.kts", "", "gradle test", GRADLE),
    (JVM, "build.sbt", "", "sbt", Takes::Classes("testOnly *", Some(" *"))),
    ("rb", ".rspec", "", "bundle exec rspec", Takes::Files),
    ("rb", "Gemfile", "rspec", "bundle exec rspec", Takes::Files),
    ("rb", "bin/rails", "", "bin/rails test", Takes::Files),
    ("rb", "", "", "ruby -Ilib -Itest", Takes::File),
    ("php", "composer.json", "", "vendor/bin/phpunit", Takes::Files),
    ("cs", "", "", "dotnet test --filter", Takes::Classes("", Some("|"))),
    ("exs", "mix.exs", "", "mix test", Takes::Files),
    ("dart", "pubspec.yaml", "flutter_test", "flutter test", Takes::Files),
    ("dart", "pubspec.yaml", "", "dart test", Takes::Files),
    ("swift", "Package.swift", "", "swift test --filter", Takes::Classes("", Some("|"))),
    ("zig", "", "", "zig test", Takes::File),
    ("bats", "", "", "bats", Takes::Files),
];

/// A name that starts with a dash would be taken for an option.
fn as_argument(path: &str) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path.into() }
}

fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

impl Codebase {
    fn runner<'p>(&self, path: &'p str) -> Option<(&'p str, &'static Runner)> {
        let ending = path.rsplit('.').next()?;
        let outer = |folder: &&'p str| (!folder.is_empty()).then(|| parent(folder));
        std::iter::successors(Some(parent(path)), outer).find_map(|folder| {
            let fits = |(endings, mark, text, ..): &&Runner| {
                let marked = || std::fs::read_to_string(self.root.join(folder).join(mark));
                endings.split(' ').any(|known| known == ending)
                    && if mark.is_empty() {
                        folder.is_empty()
                    } else {
                        marked().is_ok_and(|it| it.contains(text))
                    }
            };
            RUNNERS.iter().find(fits).map(|runner| (folder, runner))
        })
    }

    /// To be run in the repository's root. Also gives the files for which no runner is known.
    pub(super) fn test_commands(&self, tests: &[Id]) -> (Vec<String>, BTreeSet<&str>) {
        // By package, runner and the part of the package that needs a command of its own.
        let mut groups = BTreeMap::<_, BTreeSet<(&str, Option<&str>)>>::new();
        let mut unknown = BTreeSet::new();
        for &id in tests {
            let (path, one) = (self.index.path(id.file), self.index.get(id));
            let Some((folder, &(.., command, takes))) = self.runner(path) else {
                unknown.insert(path);
                continue;
            };
            let inside = path.strip_prefix(folder).unwrap_or(path).trim_start_matches('/');
            let part = match takes {
                Takes::Pattern => parent(inside),
                Takes::File => inside,
                _ => "",
            };
            let has_tests = || self.index.definitions(id.file).any(|it| self.index.get(it).is_test);
            // What a file of helpers does as it loads may bear on every test beside it.
            let is_helper = takes == Takes::Files && one.kind == SymbolKind::File && !has_tests();
            let file = if is_helper && inside.ends_with(".py") { parent(inside) } else { inside };
            let name = (one.kind == SymbolKind::Function).then_some(one.plain_name);
            groups.entry((folder, command, takes, part)).or_default().insert((file, name));
        }
        let line =
            |((folder, command, takes, part), tests): ((&str, &str, _, &str), BTreeSet<_>)| {
                let files: BTreeSet<&str> = tests.iter().map(|(file, _)| *file).collect();
                // Without a name for each, the whole package is run.
                let names: Option<Vec<&str>> = tests.iter().map(|(_, name)| *name).collect();
                let arguments: Vec<String> = match takes {
                    Takes::Files | Takes::File => files
                        .iter()
                        .map(|it| as_argument(if it.is_empty() { "." } else { it }))
                        .collect(),
                    Takes::Names => names.into_iter().flatten().map(Into::into).collect(),
                    Takes::Pattern => {
                        let pattern =
                            names.map(|names| ["-run".into(), format!("^({})$", names.join("|"))]);
                        [format!("./{part}")]
                            .into_iter()
                            .chain(pattern.into_iter().flatten())
                            .collect()
                    }
                    Takes::Classes(start, None) => {
                        files.iter().map(|it| format!("{start}{}", stem(it))).collect()
                    }
                    Takes::Classes(start, Some(joint)) => {
                        vec![format!(
                            "{start}{}",
                            files.iter().map(|it| stem(it)).collect::<Vec<_>>().join(joint)
                        )]
                    }
                };
                let arguments = shlex::try_join(arguments.iter().map(String::as_str)).ok()?;
                let line = format!("{command} {arguments}").trim_end().to_owned();
                let folder = (!folder.is_empty()).then(|| format!("./{folder}"));
                Some(match folder {
                    Some(folder) => format!("(cd {} && {line})", shlex::try_quote(&folder).ok()?),
                    None => line,
                })
            };
        (groups.into_iter().filter_map(line).collect(), unknown)
    }
}
