//! The lists of commands: the daily ones in `rutter --help`, and all in `rutter help --all`.

use anstyle::Style;
use clap::{Arg, Command, arg};

const HEADING: Style = Style::new().bold().underline();
const NAME: Style = Style::new().bold();

/// A heading, and the names of the commands under it.
type Group = (&'static str, &'static [&'static str]);

const DAILY: [Group; 4] = [
    ("Set up", &["setup"]),
    ("Find", &["search", "show", "handover", "ui"]),
    ("Keep", &["remember", "inbox", "accept"]),
    ("Maintain", &["next", "check", "sync"]),
];

/// Every command, in the order of the manual.
pub const ALL: [Group; 8] = [
    (
        "Set up",
        &["setup", "init", "connect", "disconnect", "import", "trust", "doctor", "tour", "help"],
    ),
    (
        "Find",
        &[
            "search", "show", "ui", "code", "graph", "brief", "recall", "mute", "sessions",
            "handover",
        ],
    ),
    ("Keep", &["remember", "inbox", "accept", "reject", "undo", "note", "task", "cite"]),
    ("Maintain", &["next", "check", "consolidate", "rethink", "stats", "status", "eval"]),
    ("Learn from documents and sessions", &["learn", "sources", "work", "mine"]),
    ("Design the vault", &["evolve", "upgrade", "why", "ask", "collection"]),
    ("Share and protect", &["sync", "archive", "privacy", "backup", "forget"]),
    ("For hosts and scripts", &["index", "mcp", "hook", "capture", "completions", "man"]),
];

const DIFFERENCES: &str = "\
`check` finds faults in files, such as broken links and stale citations. `next` weighs faults, tasks
and whatever is waiting, and names the one thing to do now. The other three propose changes for you
to accept: `consolidate` to project pages and notes, `rethink` to rules when observations recur, and
`evolve` to the vault's design, which is its folders, words and settings.
";

/// The flag of `rutter help` that asks for [`all`].
pub fn flag() -> Arg {
    arg!(--all "List every command, by group").conflicts_with("json")
}

/// clap lists subcommands under one heading only, so the list is part of the template.
pub fn with_daily_commands(root: Command) -> Command {
    let commands = listed(&root, &DAILY);
    root.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{commands}\
         {HEADING}Options:{HEADING:#}\n{{options}}{{after-help}}"
    ))
}

/// The text of `rutter help --all`.
pub fn all(root: &Command) -> String {
    format!("{}{HEADING}Which command for upkeep?{HEADING:#}\n{DIFFERENCES}", listed(root, &ALL))
}

fn listed(root: &Command, groups: &[Group]) -> String {
    let mut text = String::new();
    for (heading, names) in groups {
        text += &format!("{HEADING}{heading}:{HEADING:#}\n");
        for command in names.iter().filter_map(|name| root.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            text += &format!("  {NAME}{:<12}{NAME:#} {about}\n", command.get_name());
            let inner: Vec<_> = command.get_subcommands().map(Command::get_name).collect();
            for row in inner.chunks(6) {
                text += &format!("{:17}{}\n", "", row.join(" | "));
            }
        }
        text += "\n";
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_is_listed_once() {
        let mut listed = super::ALL.map(|(_, names)| names).concat();
        let root = crate::cli::command();
        let mut all: Vec<&str> = root.get_subcommands().map(clap::Command::get_name).collect();
        listed.sort();
        all.sort();
        assert_eq!(listed, all);
    }
}
