//! `inbox --review`: goes through the proposals with a person at the terminal.
#![expect(clippy::disallowed_methods, reason = "it starts the user's editor")]

use std::path::Path;
use std::process::Command;

use rutter_ops::{Cause, Environment, Error, Exit};
use serde_json::{Value, json};

use crate::dialogue::{ask, call, report};
use crate::output;

const CHOICES: &str = "[a]ccept, [r]eject, [e]dit, [s]kip, [q]uit? ";

pub fn flag() -> clap::Arg {
    clap::arg!(-i --review "Go through them one by one, and decide on each")
        .conflicts_with_all(["id", "json"])
}

pub fn run(environment: &Environment) -> Result<Exit, Error> {
    let inbox = call(environment, "inbox", json!({}))?;
    let items = inbox.json["items"].as_array().cloned().unwrap_or_default();
    if items.is_empty() {
        return output::answer(&inbox, false);
    }
    for (item, number) in items.iter().zip(1..) {
        loop {
            // Shown afresh each time, since an edit or an earlier decision may have changed it.
            let shown = match call(environment, "inbox", json!({"id": item["id"]})) {
                Err(error) if error.cause == Cause::NotFound => break,
                shown => shown?,
            };
            output::print(&format!("\n{number} of {}: {}", items.len(), shown.text))?;
            let current = &shown.json["items"][0];
            let decision = match ask(CHOICES)?.map(|answer| answer.to_lowercase()).as_deref() {
                Some("a" | "accept" | "y") => {
                    call(environment, "accept", json!({"id": item["id"], "seen": current["hash"]}))
                }
                Some("r" | "reject") => {
                    let reason = ask("Why? (optional) ")?.filter(|reason| !reason.is_empty());
                    call(environment, "reject", json!({"id": item["id"], "reason": reason}))
                }
                Some("e" | "edit") => {
                    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
                    let edited =
                        edit(&Path::new(&text(&current["vault"])).join(text(&current["path"])));
                    edited.err().iter().for_each(report);
                    continue;
                }
                Some("s" | "skip" | "") => break,
                Some("q" | "quit") | None => return Ok(Exit::Done),
                Some(_) => continue,
            };
            match decision {
                Ok(answer) => {
                    output::answer(&answer, false)?;
                    break;
                }
                Err(error) => report(&error),
            }
        }
    }
    Ok(Exit::Done)
}

fn edit(file: &Path) -> Result<(), Error> {
    let named = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|editor| !editor.is_empty());
    // On Windows a backslash parts folders, and escapes nothing.
    let line = match named {
        Some(line) if cfg!(windows) => line.replace('\\', "/"),
        Some(line) => line,
        None => if cfg!(windows) { "notepad" } else { "vi" }.into(),
    };
    let words = shlex::split(&line).unwrap_or_default();
    let failed = |reason: String| {
        Cause::Editor
            .error(format!("cannot run the editor: {reason}"))
            .hint(format!("set EDITOR, or edit {}", file.display()))
    };
    let (program, arguments) =
        words.split_first().ok_or_else(|| failed("its name cannot be read".into()))?;
    Command::new(program)
        .args(arguments)
        .arg(file)
        .status()
        .map(drop)
        .map_err(|error| failed(error.to_string()))
}
