//! The `rutter` command: a thin surface over the operations, and the only code that prints.

mod arguments;
mod cli;
mod dialogue;
mod help;
mod hook;
mod interview;
mod manual;
mod mcp;
mod output;
mod progress;
mod review;
mod setup;
#[cfg(test)]
mod snapshots;
mod tour;
mod ui;

use std::process::ExitCode;

/// A search is a few milliseconds of small allocations, which the system's allocator slows.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    rutter_ops::Environment::of_process().cache_root_commits();
    // A hook never reaches clap, whose exit status for wrong usage would block the user's prompt.
    if hook::is_called(&arguments) {
        hook::run(&arguments);
        return ExitCode::SUCCESS;
    }
    ExitCode::from(cli::run(arguments) as u8)
}
