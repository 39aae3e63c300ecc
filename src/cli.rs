//! Builds the command line from the list of operations, and runs the one that is asked for.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, Command, arg, value_parser};
use rutter_ops::{Environment, Error, Exit, GROUPS, Operation};

use crate::arguments::{protect_exclusions, route_help, subcommand_position};
use crate::progress::Bars;
use crate::{help, hook, interview, manual, mcp, output, review, setup, tour, ui};

const GLOBAL: &str = "Global options";
const AFTER_HELP: &str = "\
`rutter help --all` lists every command, and `rutter help COMMAND` explains one.
New here? `rutter` alone says what to do next, and `rutter tour` is a short tutorial.

Exit status: 0 done, 1 findings or a refused change, 2 wrong usage, 3 failure.";

pub fn command() -> Command {
    command_with(|_| true)
}

/// Has only the `wanted` operations, since building all would add a tenth to a search's time.
fn command_with(wanted: impl Fn(&Operation) -> bool) -> Command {
    let vault = arg!(--vault <DIR>).value_parser(value_parser!(PathBuf)).help(
        "The vault [default: RUTTER_VAULT, the one around this folder, the home vault, this \
         folder]",
    );
    let json = arg!(--json "Reply in JSON");
    let mut root = Command::new("rutter")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Memory for coding agents that you own: Markdown in git")
        .after_help(AFTER_HELP)
        .max_term_width(100)
        .subcommand_required(true)
        .disable_help_subcommand(true)
        .args([vault, json].map(|option| option.global(true).help_heading(GLOBAL)));
    for operation in rutter_ops::operations().filter(|one| wanted(one)) {
        root = match operation.name.split_once(' ') {
            None => {
                let command = (operation.describe)(Command::new(operation.name));
                root.subcommand(command.args(terminal_flag(operation.name)))
            }
            Some((group, name)) => {
                if root.find_subcommand(group).is_none() {
                    let about = GROUPS.iter().find(|(name, _)| *name == group);
                    let group = Command::new(group).about(about.map_or("", |(_, about)| about));
                    root = root
                        .subcommand(group.subcommand_required(true).arg_required_else_help(true));
                }
                root.mut_subcommand(group, |group| {
                    group.subcommand((operation.describe)(Command::new(name)))
                })
            }
        };
    }
    let others = [hook::command(), mcp::command(), tour::command(), ui::command()];
    help::with_daily_commands(root.subcommands(others).subcommands(manual::commands()))
}

/// The flag that an operation has only on the command line, if it has one.
fn terminal_flag(operation: &str) -> Option<Arg> {
    match operation {
        "help" => Some(help::flag()),
        "inbox" => Some(review::flag()),
        "init" => Some(interview::flag()),
        _ => None,
    }
}

pub fn run(arguments: Vec<OsString>) -> Exit {
    let asks_for_json =
        arguments.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    let arguments = protect_exclusions(route_help(arguments));
    let named = subcommand_position(&arguments).and_then(|at| arguments[at].to_str());
    let parsed = command_with(|operation| operation.name.split(' ').next() == named)
        .try_get_matches_from(&arguments);
    // Help and complaints may name any command.
    let matches = match parsed.or_else(|_| command().try_get_matches_from(&arguments)) {
        Ok(matches) => matches,
        Err(error) => match text_taken_for_flag(&error, &arguments) {
            Some(error) => return output::error(&error, asks_for_json),
            None if asks_for_json && error.use_stderr() => {
                return output::error(&usage(&error), true);
            }
            None => error.exit(),
        },
    };
    let (mut words, mut innermost) = (Vec::new(), &matches);
    while let Some((word, inner)) = innermost.subcommand() {
        words.push(word);
        innermost = inner;
    }
    let json = innermost.get_flag("json");
    let bars = Arc::new(Bars::default());
    let environment = Environment {
        vault: innermost.get_one("vault").cloned(),
        progress: Some(bars.clone()),
        ..Environment::of_process()
    };
    let outcome = match rutter_ops::operation(&words.join(" ")) {
        Some(_) if words == ["help"] && innermost.get_flag("all") => {
            output::print(&help::all(&command())).map(|()| Exit::Done)
        }
        Some(_) if words == ["inbox"] && innermost.get_flag("review") => review::run(&environment),
        Some(_) if words == ["init"] && interview::is_wanted(innermost) => {
            interview::run(&environment, innermost)
        }
        Some(_) if words == ["setup"] && setup::is_asked(innermost) => {
            setup::run(&environment, innermost)
        }
        Some(operation) => {
            let answer = output::guarded(|| {
                (operation.run_arguments)(&environment, innermost, &output::screen())
            });
            bars.clear();
            answer.and_then(|answer| output::answer(&answer, json))
        }
        None if words == ["completions"] => manual::completions(command(), innermost),
        None if words == ["man"] => manual::man(command()),
        None if words == ["mcp"] => mcp::run(&environment, innermost),
        None if words == ["ui"] => ui::run(&environment, innermost),
        None => tour::run(&environment, innermost),
    };
    outcome.unwrap_or_else(|error| output::error(&error, json))
}

/// clap quotes only the first two characters of `- a bullet`, which makes its tip confusing.
fn text_taken_for_flag(error: &clap::Error, arguments: &[OsString]) -> Option<Error> {
    let unknown = error
        .get(ContextKind::InvalidArg)
        .filter(|_| error.kind() == ErrorKind::UnknownArgument)?
        .to_string();
    let mut words = arguments.iter().filter_map(|argument| argument.to_str());
    let is_text = |word: &str| word.split('=').next().is_some_and(|name| name.contains(' '));
    let text =
        words.find(|word| word.starts_with('-') && word.starts_with(&unknown) && is_text(word))?;
    let message = format!("`{text}` starts with a dash, so it was taken for a flag");
    Some(
        Error::usage(message)
            .hint("put it last, after `--`; or, as a flag's value, write --flag=TEXT"),
    )
}

/// clap's complaint as an error of our own: its first paragraph, and its tip if it has one.
fn usage(error: &clap::Error) -> Error {
    let text = error.render().to_string();
    let complaint = text.strip_prefix("error: ").and_then(|rest| rest.split("\n\n").next());
    let words: Vec<&str> =
        complaint.unwrap_or("a subcommand is needed").split_whitespace().collect();
    let tip = text.lines().find_map(|line| line.trim().strip_prefix("tip: "));
    Error::usage(words.join(" ")).hint(tip.unwrap_or("--help lists the arguments"))
}
