//! What part a file plays in a repository, going by its path.

use rutter_core::path;

/// Folders of other people's code, or of what a build made.
pub(crate) const FOREIGN: [&str; 7] =
    ["node_modules", "vendor", "vendored", "third_party", "third-party", "dist", ".yarn"];
const SAMPLES: [&str; 14] = [
    "test",
    "tests",
    "__tests__",
    "spec",
    "testdata",
    "fixtures",
    "__fixtures__",
    "example",
    "examples",
    "samples",
    "demo",
    "snapshots",
    "docs",
    "docs_src",
];
const PROSE: [&str; 9] = ["md", "mdx", "markdown", "mdc", "rst", "adoc", "org", "po", "jsonl"];
const SOURCE: [&str; 48] = [
    "rs", "go", "py", "pyi", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte",
    "astro", "java", "kt", "kts", "scala", "groovy", "cs", "fs", "c", "h", "cc", "cpp", "cxx",
    "hpp", "m", "mm", "swift", "rb", "rake", "php", "ex", "exs", "lua", "dart", "zig", "r", "R",
    "jl", "pl", "sh", "bash", "zsh", "ps1", "proto",
];

/// How a file's definitions are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Source,
    /// A test or an example. Its names are made up, except those of the tests themselves.
    Sample,
    Package,
    Targets,
    /// Settings or data, which define nothing but keep a name alive.
    Other,
    Prose,
}

pub(crate) fn ending(file: &str) -> &str {
    path::file_name(file).rsplit_once('.').map_or("", |(_, ending)| ending)
}

pub(crate) fn is_foreign(file: &str) -> bool {
    path::parent(file).split('/').any(|folder| FOREIGN.contains(&folder))
}

pub(crate) fn is_sample(file: &str) -> bool {
    let name = path::file_name(file);
    path::parent(file).split('/').any(|folder| SAMPLES.contains(&folder))
        || name.starts_with("test_")
        || ["_test.", ".test.", ".spec.", "_spec."].iter().any(|mark| name.contains(mark))
}

pub(crate) fn is_source(file: &str) -> bool {
    SOURCE.contains(&ending(file))
}

pub(crate) fn syntax(file: &str) -> Syntax {
    let (name, ending) = (path::file_name(file).to_lowercase(), ending(file));
    let is_script = ending.is_empty()
        && path::parent(file)
            .split('/')
            .any(|folder| ["bin", "script", "scripts"].contains(&folder));
    let is_record = !is_source(file)
        && ["changelog", "changes", "news", "history", "readme"].contains(&path::stem(&name));
    match name.as_str() {
        _ if PROSE.contains(&ending) || is_record => Syntax::Prose,
        _ if ending == "txt" && (name.starts_with("llms") || file.starts_with("doc")) => {
            Syntax::Prose
        }
        _ if is_foreign(file) => Syntax::Other,
        "package.json" => Syntax::Package,
        "makefile" | "gnumakefile" | "justfile" | ".justfile" => Syntax::Targets,
        _ if matches!(ending, "mk" | "just") => Syntax::Targets,
        _ if !is_source(file) && !is_script => Syntax::Other,
        _ if is_sample(file) => Syntax::Sample,
        _ => Syntax::Source,
    }
}

/// Whether it tells agents or people how to work on this very code.
pub(crate) fn is_instructions(file: &str) -> bool {
    ["AGENTS", "CLAUDE", "CLAUDE.local", "GEMINI", "CONTRIBUTING", "copilot-instructions"]
        .contains(&path::stem(file))
        || ending(file) == "mdc"
}

/// Whether it is Markdown that the repository's authors wrote for a reader.
pub(crate) fn is_document(file: &str) -> bool {
    let is_data =
        |folder| ["testdata", "fixtures", "__fixtures__", "snapshots", "evals"].contains(&folder);
    (path::is_markdown(file) || matches!(ending(file), "mdx" | "mdc"))
        && !is_foreign(file)
        && !path::parent(file).split('/').any(is_data)
}
