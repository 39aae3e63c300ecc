//! `setup` in a terminal: shows what would change, and asks once.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::ArgMatches;
use rutter_hosts::Host;
use rutter_ops::{Environment, Error, Exit};
use serde_json::json;

use crate::dialogue::{ask, call};
use crate::output;

pub fn is_asked(arguments: &ArgMatches) -> bool {
    let is_settled = ["yes", "dry_run", "undo", "json"].iter().any(|flag| arguments.get_flag(flag));
    !is_settled && io::stdin().is_terminal() && io::stdout().is_terminal()
}

pub fn run(environment: &Environment, arguments: &ArgMatches) -> Result<Exit, Error> {
    let setup = |dry_run: bool| {
        let request = json!({
            "folder": arguments.get_one::<PathBuf>("folder").map(|folder| folder.to_string_lossy()),
            "host": arguments.get_many::<Host>("host").into_iter().flatten().collect::<Vec<_>>(),
            "dry_run": dry_run,
            "yes": true,
        });
        output::answer(&call(environment, "setup", request)?, false)
    };
    setup(true)?;
    match ask("\nGo ahead? [Y/n] ")?.map(|reply| reply.to_lowercase()).as_deref() {
        Some("" | "y" | "yes") => output::print("\n").and_then(|()| setup(false)),
        _ => output::print("Nothing was changed.\n").map(|()| Exit::Done),
    }
}
