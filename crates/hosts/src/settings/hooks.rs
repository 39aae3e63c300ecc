//! rutter's hooks among the user's. Some hosts list handlers under each event, and the others groups
//! of handlers.

use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::{Value, json};

use super::json_file::{JsonFile, input, set};
use super::{Found, Program, SettingsError, is_rutter};
use crate::moment::{FAILURE, Hook, Moment};
use crate::tools::Tools;

/// A hook keeps a shorter deadline of its own; these only bound a machine that has stalled.
const SECONDS: u64 = 10;
/// The most that Codex allows at the end of a session.
const END_SECONDS: u64 = 3;

/// How a host's settings list hooks.
pub(crate) struct Hooks {
    pub hooks: &'static [Hook],
    /// The tools as matchers name them.
    pub tools: &'static Tools,
    /// The entry, without its matcher, that runs a line and allows it so many seconds.
    pub entry: fn(&str, u64) -> Value,
    /// The file says `"version": 1`.
    pub is_versioned: bool,
    /// It gives its hooks to a POSIX shell on Windows too.
    pub is_always_posix: bool,
}

impl Hooks {
    /// Claude Code's layout.
    pub const fn grouped(hooks: &'static [Hook], tools: &'static Tools) -> Self {
        let entry = |line: &str, seconds| json!({"hooks": [{"type": "command", "command": line, "timeout": seconds}]});
        Self { hooks, tools, entry, is_versioned: false, is_always_posix: false }
    }

    /// The tools for which `hook` is to fire, if it is about tools.
    fn matcher(&self, hook: &Hook) -> Option<String> {
        let Tools { write, read, shell } = *self.tools;
        let mut tools = match hook.moment {
            Moment::AfterTool if hook.event == FAILURE => shell.to_vec(),
            Moment::AfterTool => [write, read, shell].concat(),
            Moment::BeforeTool => [write, shell].concat(),
            _ => return None,
        };
        tools.dedup();
        Some(tools.join("|"))
    }

    /// What `connect` wrote after a tool while it asked only for files.
    fn files_matcher(&self) -> String {
        [self.tools.write, self.tools.read].concat().join("|")
    }
}

struct Handler {
    event: String,
    program: String,
    object: CstObject,
    group: Option<CstNode>,
}

impl Hooks {
    /// A handler that is already there keeps its place and its timeout: Codex ties its trust in every
    /// hook to that hook's position. It keeps its matcher too, unless an earlier `connect` wrote that.
    pub(super) fn add(
        &self,
        file: &JsonFile,
        host: &str,
        program: &Program,
    ) -> Result<(), SettingsError> {
        if self.is_versioned && file.value(&["version"]).is_none() {
            set(&file.make_object(&[])?, "version", &json!(1));
        }
        let hooks = self.hooks;
        let line = if cfg!(windows) && !self.is_always_posix {
            windows_line(host, program)
        } else {
            shell_line(host, program)
        };
        let mut present = Vec::new();
        for handler in ours(file) {
            let newer = handler.newer_matcher(self);
            // The matcher of a shared group also rules the user's own handlers.
            let must_move =
                newer.is_some() && handler.group.as_ref().is_some_and(|it| !is_alone(it));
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
                file.make_array(&["hooks"], hook.event)?.append(input(&self.entry(hook, &line)));
            }
        }
        Ok(())
    }

    pub(super) fn inspect(&self, file: &JsonFile, found: &mut Found) {
        let handlers = ours(file);
        let mut wanted = self.hooks.iter().filter(|hook| hook.registered);
        found.all_hooks = wanted.all(|hook| handlers.iter().any(|ours| ours.event == hook.event))
            && handlers.iter().all(|handler| handler.newer_matcher(self).is_none());
        found.hook_programs = handlers.into_iter().map(|handler| handler.program).collect();
        found.hook_programs.dedup();
    }

    fn entry(&self, hook: &Hook, line: &str) -> Value {
        let seconds = if hook.moment == Moment::End { END_SECONDS } else { SECONDS };
        let matcher = self.matcher(hook).map(|matcher| ("matcher".to_owned(), matcher.into()));
        let rest = (self.entry)(line, seconds);
        matcher.into_iter().chain(rest.as_object().cloned().unwrap_or_default()).collect()
    }
}

pub(super) fn remove(file: &JsonFile) {
    ours(file).into_iter().for_each(|handler| handler.remove(file));
}

/// `|| true` keeps a session going after the program has been removed.
fn shell_line(host: &str, program: &Program) -> String {
    let quote = |path: &str| {
        let path = if cfg!(windows) { path.replace('\\', "/") } else { path.to_owned() };
        shlex::try_quote(&path).map(String::from).unwrap_or_default()
    };
    let vault = program.vault.as_deref().map(|vault| format!(" --vault {}", quote(vault)));
    let vault = vault.unwrap_or_default();
    format!("{} hook --host {host}{vault} || true", quote(&program.path))
}

/// A line that cmd and PowerShell read alike. They differ on a quoted program, so one whose path
/// needs quotes is called by name.
fn windows_line(host: &str, program: &Program) -> String {
    let path = program.path.replace('\\', "/");
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || ":/._-".contains(c));
    let vault =
        program.vault.as_deref().map(|vault| format!(" --vault \"{}\"", vault.replace('\\', "/")));
    let called = if is_plain { &path } else { "rutter" };
    format!("{called} hook --host {host}{}", vault.unwrap_or_default())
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
    fn newer_matcher(&self, layout: &Hooks) -> Option<String> {
        let hook = layout.hooks.iter().find(|hook| hook.event == self.event)?;
        let written = self.entry()?.get("matcher")?.value()?.to_serde_value()?;
        let is_earlier = hook.moment == Moment::AfterTool && written == layout.files_matcher();
        layout.matcher(hook).filter(|matcher| is_earlier && written != *matcher)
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
                "gemini",
                &Program {
                    path: path.into(),
                    vault: Some(r"D:\my notes".into()),
                    ..Program::default()
                },
            )
        };
        assert_eq!(
            line(r"C:\bin\rutter.exe"),
            r#"C:/bin/rutter.exe hook --host gemini --vault "D:/my notes""#
        );
        assert_eq!(program_of(&line(r"C:\Program Files\rutter.exe")).as_deref(), Some("rutter"));
    }
}
