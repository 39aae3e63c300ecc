//! Prints answers and errors. The answer goes to standard output, and remarks to standard error.

use std::io::{self, IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use anstyle::{AnsiColor, Style};
use rutter_ops::{Answer, Cause, Error, Exit, Screen, printable};
use serde_json::json;

const WIDEST: usize = 110;

pub fn screen() -> Screen {
    if !io::stdout().is_terminal() {
        return Screen::Pipe;
    }
    let columns = terminal_size::terminal_size().map_or(80, |(width, _)| usize::from(width.0));
    Screen::Terminal { width: columns.clamp(20, WIDEST) }
}

pub fn answer(answer: &Answer, json: bool) -> Result<Exit, Error> {
    if json {
        print(&format!("{}\n", answer.json))?;
    } else {
        print(&answer.text)?;
        answer.notices.iter().for_each(|notice| remark(AnsiColor::Yellow, "note", notice));
    }
    Ok(answer.exit)
}

pub fn error(error: &Error, json: bool) -> Exit {
    if json {
        // The same error follows on standard error.
        let _ = print(&format!("{}\n", json!({ "error": error })));
    }
    remark(AnsiColor::Red, "error", &error.message);
    error.hint.iter().for_each(|hint| remark(AnsiColor::Cyan, "hint", hint));
    error.exit()
}

/// A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: &str) -> Result<(), Error> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(with_c1_escaped(text).as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Cause::Io.error(format!("cannot write the reply: {error}")))
        }
        _ => Ok(()),
    }
}

/// JSON lets these controls stand in a string, and some terminals obey them.
fn with_c1_escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\u{80}'..='\u{9f}' => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn remark(colour: AnsiColor, label: &str, text: &str) {
    let style: Style = colour.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable(text));
}

/// Runs `work`, and gives a panic's message instead of printing it. A panic that a lower layer
/// recovers from, as on a damaged index, is then never seen.
pub fn catching_panics<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static LAST: Mutex<String> = Mutex::new(String::new());
    panic::set_hook(Box::new(|panic| {
        *LAST.lock().unwrap_or_else(PoisonError::into_inner) = panic.to_string()
    }));
    panic::catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| LAST.lock().unwrap_or_else(PoisonError::into_inner).clone())
}

/// Runs an operation, for which a panic is one more failure.
pub fn guarded(operation: impl FnOnce() -> Result<Answer, Error>) -> Result<Answer, Error> {
    catching_panics(operation)
        .unwrap_or_else(|panic| Err(Cause::Internal.error(panic).hint("this is a bug in rutter")))
}
