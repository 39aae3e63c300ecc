//! `rutter --help`: the commands by job, with the everyday ones first.

use clap::Command;
use clap::builder::{StyledStr, Styles};

/// `capture` is left out, since only hooks call it.
pub const JOBS: [(&str, &[&str]); 8] = [
    ("Every day", &["search", "show", "remember", "inbox", "next", "check"]),
    ("Set up", &["help", "tour", "init", "connect", "disconnect", "import", "trust", "doctor"]),
    ("Decide and write", &["accept", "reject", "undo", "note", "task", "cite", "why"]),
    ("Learn and tend", &["learn", "sources", "work", "mine", "consolidate", "rethink"]),
    (
        "Look around",
        &["ui", "code", "graph", "brief", "recall", "sessions", "stats", "status", "eval"],
    ),
    ("Shape the vault", &["ask", "evolve", "upgrade", "collection"]),
    ("Share and protect", &["sync", "privacy", "backup", "forget"]),
    ("For hosts and scripts", &["index", "mcp", "hook", "completions", "man"]),
];

/// clap lists subcommands under one heading only, so the list is part of the template.
pub fn grouped(root: Command) -> Command {
    let styles = Styles::default();
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (job, names) in JOBS {
        template += &format!("\n{heading}{job}:{heading:#}\n");
        for command in names.iter().filter_map(|name| root.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            template += &format!("  {literal}{:<12}{literal:#} {about}\n", command.get_name());
        }
    }
    root.help_template(StyledStr::from(format!(
        "{template}\n{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    )))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_is_listed_once() {
        let mut listed: Vec<&str> = super::JOBS
            .iter()
            .flat_map(|(_, names)| names.iter().copied())
            .chain(["capture"])
            .collect();
        let root = crate::cli::command();
        let mut all: Vec<&str> = root.get_subcommands().map(clap::Command::get_name).collect();
        listed.sort();
        all.sort();
        assert_eq!(listed, all);
    }
}
