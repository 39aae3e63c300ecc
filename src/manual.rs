//! `rutter completions` and `rutter man`, both made from the command line's own definition.

use std::io::Write;

use clap::{Arg, ArgMatches, Command, arg, value_parser};
use clap_complete::Shell;
use clap_mangen::Man;
use rutter_ops::{Cause, Error, Exit};

use crate::{help, output};

pub fn commands() -> [Command; 2] {
    let shell = arg!(shell: <SHELL> "The shell").value_parser(value_parser!(Shell));
    [
        Command::new("completions")
            .about("Print a script that completes commands and flags in your shell")
            .after_help("For Bash, add `source <(rutter completions bash)` to ~/.bashrc.")
            .arg(shell),
        Command::new("man")
            .about("Print the manual page")
            .after_help("`rutter man | man -l -` shows it."),
    ]
}

pub fn completions(mut root: Command, arguments: &ArgMatches) -> Result<Exit, Error> {
    let mut script = Vec::new();
    if let Some(&shell) = arguments.get_one::<Shell>("shell") {
        clap_complete::generate(shell, &mut root, "rutter", &mut script);
    }
    output::print(&String::from_utf8_lossy(&script)).map(|()| Exit::Done)
}

/// Every command that can be run, by its words, in the order of `help --all`.
pub fn all_commands(mut root: Command) -> Vec<(String, Command)> {
    root.build();
    let names = help::ALL.iter().flat_map(|(_, names)| *names);
    let listed = names.filter_map(|name| root.find_subcommand(name));
    let with_inner = |command: &Command| {
        let own = (!command.is_subcommand_required_set())
            .then(|| (command.get_name().to_owned(), command.clone()));
        let inner = command
            .get_subcommands()
            .map(|inner| (format!("{} {}", command.get_name(), inner.get_name()), inner.clone()));
        own.into_iter().chain(inner).collect::<Vec<_>>()
    };
    let is_everywhere = |argument: &Arg| argument.is_global_set() || argument.get_id() == "help";
    let only_own = |command: Command| {
        command.mut_args(
            |argument| if is_everywhere(&argument) { argument.hide(true) } else { argument },
        )
    };
    listed.flat_map(with_inner).map(|(name, command)| (name, only_own(command))).collect()
}

/// One page for all commands, since a page for each would be a hundred files.
pub fn man(all: Command) -> Result<Exit, Error> {
    let render = || -> std::io::Result<Vec<u8>> {
        let (mut page, root) = (Vec::new(), Man::new(all.clone()));
        root.render_title(&mut page)?;
        root.render_name_section(&mut page)?;
        root.render_synopsis_section(&mut page)?;
        root.render_options_section(&mut page)?;
        root.render_extra_section(&mut page)?;
        page.extend(b".SH COMMANDS\n");
        for (name, command) in all_commands(all) {
            let (one, mut part) =
                (Man::new(command.bin_name(format!("rutter {name}"))), Vec::new());
            one.render_synopsis_section(&mut part)?;
            one.render_description_section(&mut part)?;
            one.render_options_section(&mut part)?;
            writeln!(page, ".SS {name}")?;
            for line in String::from_utf8_lossy(&part).lines() {
                writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
            }
        }
        Ok(page)
    };
    let page = render().map_err(|error| Cause::Io.error(error))?;
    output::print(&String::from_utf8_lossy(&page)).map(|()| Exit::Done)
}
