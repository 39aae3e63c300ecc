//! `init` in a terminal: a few questions, then the design, which can be changed before it is written.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anstyle::Style;
use clap::{Arg, ArgMatches, arg};
use rutter_derive::Answers;
use rutter_derive::interview::{QUESTIONS, Question};
use rutter_ops::{Answer, Environment, Error, Exit};
use serde_json::json;

use crate::dialogue::{ask, call, report};
use crate::output;

const STRONG: Style = Style::new().bold();
const PROMPT: &str = "\nEnter writes it. KEY=VALUE changes it, ? lists the keys, q leaves: ";

pub fn flag() -> Arg {
    arg!(-i --interview "Ask the questions even if this is no terminal, or with --dry-run")
        .conflicts_with_all(["yes", "json", "schema"])
}

pub fn is_wanted(arguments: &ArgMatches) -> bool {
    let is_settled =
        ["yes", "dry_run", "json", "schema"].iter().any(|flag| arguments.get_flag(flag));
    arguments.get_flag("interview")
        || !is_settled && io::stdin().is_terminal() && io::stdout().is_terminal()
}

struct Interview<'a> {
    environment: &'a Environment,
    arguments: &'a ArgMatches,
    assignments: Vec<String>,
    /// The design as it stands.
    preview: Answer,
}

fn init(
    environment: &Environment,
    arguments: &ArgMatches,
    assignments: &[String],
    dry_run: bool,
) -> Result<Answer, Error> {
    let request = json!({
        "folder": arguments.get_one::<PathBuf>("folder").map(|folder| folder.to_string_lossy()),
        "answers": arguments.get_one::<PathBuf>("answers").map(|file| file.to_string_lossy()),
        "preset": arguments.get_one::<String>("preset"),
        "home": arguments.get_flag("home"),
        "set": assignments,
        "dry_run": dry_run,
        "yes": true,
    });
    call(environment, "init", request)
}

pub fn run(environment: &Environment, arguments: &ArgMatches) -> Result<Exit, Error> {
    if arguments.get_one::<PathBuf>("answers").is_some_and(|file| file.as_os_str() == "-") {
        return Err(Error::usage(
            "the answers and your replies cannot both come from standard input",
        )
        .hint("add --yes"));
    }
    let assignments: Vec<String> =
        arguments.get_many("set").into_iter().flatten().cloned().collect();
    let preview = init(environment, arguments, &assignments, true)?;
    let is_new = preview.json["created"].as_array().is_some_and(|files| !files.is_empty());
    let is_open = preview.json["adopted"].is_null()
        && !["preset", "answers"].iter().any(|name| arguments.contains_id(name));
    let mut interview = Interview { environment, arguments, assignments, preview };
    let dry_run = arguments.get_flag("dry_run");
    let goes_ahead =
        !is_new || (!is_open || interview.question()?) && (dry_run || interview.confirm()?);
    if !goes_ahead {
        return output::print("\nNothing was written.\n").map(|()| Exit::Objection);
    }
    output::print(if is_new { "\n" } else { "" })?;
    output::answer(&init(environment, arguments, &interview.assignments, dry_run)?, false)
}

impl Interview<'_> {
    /// Keeps `more` only if a vault can still be derived; if not, it says why.
    fn attempt(&mut self, more: Vec<String>) -> bool {
        let all = [self.assignments.clone(), more].concat();
        let outcome = init(self.environment, self.arguments, &all, true);
        outcome
            .map(|preview| (self.preview, self.assignments) = (preview, all))
            .inspect_err(report)
            .is_ok()
    }

    /// False if the user leaves.
    fn question(&mut self) -> Result<bool, Error> {
        output::print(
            "A few questions decide the vault's folders, words and rules. Enter skips one, and nothing is\nwritten until you have seen the result.\n",
        )?;
        for question in &QUESTIONS {
            let answers: Answers =
                serde_json::from_value(self.preview.json["design"]["answers"].clone())
                    .unwrap_or_default();
            if question.is_needed(&answers) && !self.put(question)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn put(&mut self, question: &Question) -> Result<bool, Error> {
        let Question { text, key, choices, .. } = question;
        let proposed = self.preview.json["design"]["vocabulary"][key].as_str();
        let proposed = proposed.map(|word| format!(" [{word}]")).unwrap_or_default();
        output::print(&format!("\n{STRONG}{text}{STRONG:#}{proposed}\n"))?;
        for ((label, _), number) in choices.iter().zip(1..) {
            output::print(&format!("  {number}. {label}\n"))?;
        }
        loop {
            let Some(reply) = ask("> ")?.filter(|reply| reply != "q") else { return Ok(false) };
            let number = reply.trim_end_matches('.').parse::<usize>().ok();
            let more = match number.and_then(|number| choices.get(number.wrapping_sub(1))) {
                _ if reply.is_empty() => return Ok(true),
                Some((_, assignments)) => assignments.iter().map(|one| one.to_string()).collect(),
                None if *key == "note" => {
                    let bare = reply.strip_prefix("a ").or(reply.strip_prefix("an "));
                    vec![format!("note={}", bare.unwrap_or(&reply))]
                }
                None if choices.is_empty() => vec![format!("{key}={reply}")],
                None => {
                    let range = format!("from 1 to {}", choices.len());
                    output::print(&format!(
                        "Give a number {range}, Enter to skip, or q to leave.\n"
                    ))?;
                    continue;
                }
            };
            if self.attempt(more) {
                return Ok(true);
            }
        }
    }

    fn confirm(&mut self) -> Result<bool, Error> {
        let mut has_changed = true;
        loop {
            if has_changed {
                output::print("\n")?;
                output::answer(&self.preview, false)?;
            }
            has_changed = match ask(PROMPT)?.as_deref() {
                Some("" | "y" | "yes") => return Ok(true),
                Some("q" | "n" | "no") | None => return Ok(false),
                Some("?") => {
                    let keys = textwrap::fill(&rutter_derive::keys().join(", "), 80);
                    output::print(&format!("{keys}\n")).map(|()| false)?
                }
                Some(assignment) => self.attempt(vec![assignment.into()]),
            };
        }
    }
}
