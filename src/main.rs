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

use rutter_ops::{Environment, pdf};

/// A search is a few milliseconds of small allocations, which the system's allocator slows.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    if arguments.get(1).is_some_and(|first| first == pdf::COMMAND) {
        return pdf::serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let environment = Environment::of_process();
    environment.cache_root_commits();
    environment.executable.into_iter().for_each(pdf::read_with);
    // A hook never reaches clap, whose exit status for wrong usage would block the user's prompt.
    if hook::is_called(&arguments) {
        hook::run(&arguments);
        leave(0);
    }
    leave(cli::run(arguments) as u8)
}

/// Skips the handlers that run at exit: the allocator's would hand its memory back piece by piece.
fn leave(status: u8) -> ! {
    let _ = std::io::Write::flush(&mut std::io::stdout());
    // SAFETY: it only ends the process, and nothing is left in a buffer.
    #[expect(unsafe_code)]
    unsafe {
        libc::_exit(status.into())
    }
}
