//! The scripts, targets, subcommands and flags in a command line.

use rutter_core::path;

use crate::name::{Kind, is_command_word, is_in_word, split_while};

/// What `pnpm` and `yarn` do by themselves, whatever scripts there are.
const BUILT_IN: [&str; 16] = [
    "install", "add", "remove", "update", "upgrade", "publish", "pack", "link", "exec", "dlx",
    "init", "version", "audit", "create", "why", "list",
];
const LAUNCHERS: [&str; 16] = [
    "$", ">", "sudo", "time", "env", "npx", "uvx", "uv", "poetry", "run", "python", "python3",
    "-m", "node", "bash", "sh",
];

/// A name in a command line.
pub(crate) struct Part<'a> {
    pub kind: Kind,
    pub name: &'a str,
    /// As a reader would know it: `make docs`.
    pub shown: String,
    /// The program that it is given to. The name counts only if that is the project's own.
    pub program: Option<&'a str>,
}

pub(crate) fn parts(line: &str) -> Vec<Part<'_>> {
    let line = line.split(" #").next().unwrap_or_default();
    line.split(['|', ';', '&']).flat_map(of_one).collect()
}

fn of_one(command: &str) -> Vec<Part<'_>> {
    let is_lead =
        |word: &&str| LAUNCHERS.contains(word) || word.contains('=') && !word.starts_with('-');
    let words: Vec<&str> = command.split_whitespace().skip_while(is_lead).collect();
    let own = |kind, name, lead: &str| Part {
        kind,
        name,
        shown: format!("{lead} {name}"),
        program: None,
    };
    let (program, rest) = match words[..] {
        [] => return Vec::new(),
        [tool @ ("npm" | "pnpm" | "yarn" | "bun"), "run" | "run-script", name, ..] => {
            return vec![own(Kind::Script, name, &format!("{tool} run"))];
        }
        ["npm", name @ ("test" | "start"), ..] => return vec![own(Kind::Script, name, "npm")],
        [tool @ ("pnpm" | "yarn"), name, ..] if !BUILT_IN.contains(&name) => {
            return vec![own(Kind::Script, name, tool)];
        }
        [tool @ ("make" | "just"), ref rest @ ..] => {
            // What follows a recipe of just is its arguments.
            let most = if tool == "just" { 1 } else { usize::MAX };
            let rest = rest.iter().filter(|word| !word.contains('=') && !word.starts_with("-j"));
            let names = rest.take_while(|word| is_command_word(word)).take(most);
            return names.map(|name| own(Kind::Target, name, tool)).collect();
        }
        ["cargo", "run", ref rest @ ..] => {
            (None, rest.splitn(2, |word| *word == "--").nth(1).unwrap_or_default())
        }
        ["go", "run", _, ref rest @ ..] => (None, rest),
        [first, ..] if first.starts_with('-') => (None, &words[..]),
        [first, ref rest @ ..] => (Some(path::stem(first)), rest),
    };
    let verbs = rest.iter().take_while(|word| is_command_word(word)).take(2).enumerate();
    let verbs = verbs.map(|(index, name)| {
        let shown = words[..=words.len() - rest.len() + index].join(" ");
        Part { kind: Kind::Subcommand, name, shown, program }
    });
    let flags = rest.iter().take_while(|word| **word != "--").filter_map(|word| {
        let name = split_while(word.trim_start_matches('[').strip_prefix("--")?, is_in_word).0;
        let shown = format!("--{name}");
        is_command_word(name).then_some(Part { kind: Kind::Flag, name, shown, program })
    });
    verbs.chain(flags).collect()
}
