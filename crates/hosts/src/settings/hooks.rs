//! rutter's hooks among the user's. Cursor lists handlers under each event; the others list groups
//! of handlers.

use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::{Value, json};

use super::json_file::{JsonFile, input, set};
use super::{Found, Program, SettingsError, is_rutter};
use crate::adapter::Hook;
use crate::{Host, Moment};

/// A hook keeps a shorter deadline of its own; these only bound a machine that has stalled.
const SECONDS: u64 = 10;
/// The most that Codex allows at the end of a session.
const END_SECONDS: u64 = 3;

struct Handler {
    event: String,
    program: String,
    object: CstObject,
    group: Option<CstNode>,
}

/// A handler that is already there keeps its place and its timeout: Codex ties its trust in every
/// hook to that hook's position. It keeps its matcher too, unless an earlier `connect` wrote that.
pub(super) fn add(file: &JsonFile, host: Host, program: &Program) -> Result<(), SettingsError> {
    if host == Host::Cursor && file.value(&["version"]).is_none() {
        set(&file.make_object(&[])?, "version", &json!(1));
    }
    let hooks = host.adapter().hooks;
    // On Windows, only Claude Code gives its hooks to a POSIX shell.
    let line = if cfg!(windows) && host != Host::Claude {
        windows_line(host, program)
    } else {
        shell_line(host, program)
    };
    let mut present = Vec::new();
    for handler in ours(file) {
        let newer = handler.newer_matcher(host);
        // The matcher of a shared group also rules the user's own handlers.
        let must_move = newer.is_some() && handler.group.as_ref().is_some_and(|it| !is_alone(it));
        let is_known = hooks.iter().any(|hook| hook.event == handler.event);
        if is_known && !must_move && !present.contains(&handler.event) {
            if let Some((entry, matcher)) = handler.entry().zip(newer) {
                set(&entry, "matcher", &json!(matcher));
            }
            set(&handler.object, "command", &json!(line));
            present.push(handler.event);
        } else {
            handler.remove(file);
        }
    }
    for hook in hooks.iter().filter(|hook| hook.registered) {
        if !present.iter().any(|event| event == hook.event) {
            file.make_array(&["hooks"], hook.event)?.append(input(&entry(host, hook, &line)));
        }
    }
    Ok(())
}

pub(super) fn remove(file: &JsonFile) {
    ours(file).into_iter().for_each(|handler| handler.remove(file));
}

pub(super) fn inspect(file: &JsonFile, host: Host, found: &mut Found) {
    let handlers = ours(file);
    let mut wanted = host.adapter().hooks.iter().filter(|hook| hook.registered);
    found.all_hooks = wanted.all(|hook| handlers.iter().any(|ours| ours.event == hook.event))
        && handlers.iter().all(|handler| handler.newer_matcher(host).is_none());
    found.hook_programs = handlers.into_iter().map(|handler| handler.program).collect();
    found.hook_programs.dedup();
}

/// `|| true` keeps a session going after the program has been removed.
fn shell_line(host: Host, program: &Program) -> String {
    let quote = |path: &str| {
        let path = if cfg!(windows) { path.replace('\\', "/") } else { path.to_owned() };
        shlex::try_quote(&path).map(String::from).unwrap_or_default()
    };
    let vault = program.vault.as_deref().map(|vault| format!(" --vault {}", quote(vault)));
    let vault = vault.unwrap_or_default();
    format!("{} hook --host {}{vault} || true", quote(&program.path), host.name())
}

/// A line that cmd and PowerShell read alike. They differ on a quoted program, so one whose path
/// needs quotes is called by name.
fn windows_line(host: Host, program: &Program) -> String {
    let path = program.path.replace('\\', "/");
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || ":/._-".contains(c));
    let vault =
        program.vault.as_deref().map(|vault| format!(" --vault \"{}\"", vault.replace('\\', "/")));
    let called = if is_plain { &path } else { "rutter" };
    format!("{called} hook --host {}{}", host.name(), vault.unwrap_or_default())
}

fn entry(host: Host, hook: &Hook, line: &str) -> Value {
    let seconds = if hook.moment == Moment::End { END_SECONDS } else { SECONDS };
    let mut entry = json!({});
    if let Some(matcher) = host.adapter().matcher(hook) {
        entry["matcher"] = matcher.into();
    }
    match host {
        Host::Claude | Host::Codex => {
            entry["hooks"] = json!([{"type": "command", "command": line, "timeout": seconds}]);
        }
        Host::Gemini => {
            let timeout = seconds * 1_000;
            entry["hooks"] =
                json!([{"name": "rutter", "type": "command", "command": line, "timeout": timeout}]);
        }
        Host::Cursor => {
            entry["command"] = line.into();
            entry["timeout"] = seconds.into();
        }
    }
    entry
}

fn ours(file: &JsonFile) -> Vec<Handler> {
    let mut found = Vec::new();
    for event in file.object(&["hooks"]).map(|hooks| hooks.properties()).unwrap_or_default() {
        let (Some(name), Some(entries)) = (event.decoded_name(), event.array_value()) else {
            continue;
        };
        for entry in entries.elements() {
            let (handlers, group) = match entry.as_object().and_then(|it| it.array_value("hooks")) {
                Some(handlers) => (handlers.elements(), Some(entry)),
                None => (vec![entry], None),
            };
            found.extend(handlers.into_iter().filter_map(|handler| {
                Some(Handler {
                    event: name.clone(),
                    program: program_of(handler.to_serde_value()?["command"].as_str()?)?,
                    object: handler.as_object()?,
                    group: group.clone(),
                })
            }));
        }
    }
    found
}

/// The program, if `line` is a call of `rutter hook`.
fn program_of(line: &str) -> Option<String> {
    match &shlex::split(line)?[..] {
        [program, word, ..] if is_rutter(program) && word == "hook" => Some(program.clone()),
        _ => None,
    }
}

fn is_alone(group: &CstNode) -> bool {
    let handlers = group.as_object().and_then(|group| group.array_value("hooks"));
    handlers.is_some_and(|handlers| handlers.elements().len() == 1)
}

impl Handler {
    /// The object that holds its matcher.
    fn entry(&self) -> Option<CstObject> {
        self.group.as_ref().map_or_else(|| Some(self.object.clone()), CstNode::as_object)
    }

    /// The matcher that it should have, if it still has the one that an earlier `connect` wrote.
    fn newer_matcher(&self, host: Host) -> Option<String> {
        let adapter = host.adapter();
        let hook = adapter.hooks.iter().find(|hook| hook.event == self.event)?;
        let written = self.entry()?.get("matcher")?.value()?.to_serde_value()?;
        let is_earlier = hook.moment == Moment::AfterTool && written == adapter.files_matcher();
        adapter.matcher(hook).filter(|matcher| is_earlier && written != *matcher)
    }

    fn remove(self, file: &JsonFile) {
        match self.group.filter(is_alone) {
            Some(group) => group.remove(),
            None => self.object.remove(),
        }
        file.prune(&["hooks", &self.event]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_for_windows_needs_no_posix_shell_and_is_known_as_ours() {
        let line = |path: &str| {
            windows_line(
                Host::Gemini,
                &Program { path: path.into(), vault: Some(r"D:\my notes".into()) },
            )
        };
        assert_eq!(
            line(r"C:\bin\rutter.exe"),
            r#"C:/bin/rutter.exe hook --host gemini --vault "D:/my notes""#
        );
        assert_eq!(program_of(&line(r"C:\Program Files\rutter.exe")).as_deref(), Some("rutter"));
    }
}
