//! A plugin as one file: a host's part, the part that all share, and the command that it runs.

use serde_json::{Value, json};

use super::{Found, OwnFile, Program};

const SHARED: &str = include_str!("../plugin/hook.js");
const IMPORT: &str = "import { connect } from \"../../plugin/hook.js\";\n";
const COMMAND: &str = "const COMMAND = ";

pub(super) fn of(source: &str, host: &str, program: &Program) -> OwnFile {
    let vault = program.vault.iter().flat_map(|vault| ["--vault", vault]);
    let words: Vec<&str> =
        [&program.path, "hook", "--host", host].into_iter().chain(vault).collect();
    // Some hosts take every export for a plugin.
    let shared = SHARED.lines().map(|line| match line.starts_with(COMMAND) {
        true => format!("{COMMAND}{};\n", json!(words)),
        false => format!("{}\n", line.strip_prefix("export ").unwrap_or(line)),
    });
    OwnFile::javascript(&source.replace("\r\n", "\n").replace(IMPORT, &shared.collect::<String>()))
}

pub(super) fn inspect(source: &str, host: &str, text: &str) -> Found {
    let line = text.lines().find_map(|line| line.strip_prefix(COMMAND)?.strip_suffix(';'));
    let words: Value = line.and_then(|line| serde_json::from_str(line).ok()).unwrap_or_default();
    let [path, vault] = [0, 5].map(|at| words[at].as_str().map(String::from));
    let program = path.clone().map(|path| Program { path, vault, ..Program::default() });
    Found {
        all_hooks: program.is_some_and(|program| of(source, host, &program).connect(text) == text),
        hook_programs: path.into_iter().collect(),
        foreign: OwnFile::is_foreign(text),
        ..Found::default()
    }
}
