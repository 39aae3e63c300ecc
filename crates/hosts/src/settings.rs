//! Adds rutter's hooks to a host's settings, and takes them away again.

use jsonc_parser::cst::CstNode;
use serde_json::{Value, json};

use crate::Host;
use crate::json_file::{JsonFile, input};

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("{0}")]
    Unreadable(String),
    #[error("`{0}` holds another kind of value than the host documents")]
    Shape(String),
}

/// How a host is to call rutter.
#[derive(Debug, Clone)]
pub struct HookCommand {
    pub program: String,
    /// A vault to use in place of the home vault.
    pub vault: Option<String>,
}

impl HookCommand {
    /// `|| true` keeps a session going after the program has been removed.
    fn shell_line(&self, host: Host) -> String {
        let quote = |path: &str| {
            let path = if cfg!(windows) { path.replace('\\', "/") } else { path.to_owned() };
            shlex::try_quote(&path).map(String::from).unwrap_or_default()
        };
        let vault = self
            .vault
            .as_deref()
            .map(|vault| format!(" --vault {}", quote(vault)))
            .unwrap_or_default();
        format!("{} hook --host {}{vault} || true", quote(&self.program), host.name())
    }
}

impl Host {
    /// `settings` with rutter's hooks, and no others of rutter's. Already so, it is unchanged.
    pub fn connect(self, settings: &str, command: &HookCommand) -> Result<String, SettingsError> {
        let file = JsonFile::parse(settings)?;
        let line = command.shell_line(self);
        let wanted = |event: &str| {
            let hook = self.adapter().hooks.iter().find(|hook| hook.event == event)?;
            Some(
                json!({"type": "command", "command": line, "timeout": if hook.moment == crate::Moment::End { 3 } else { 10 } * if self == Host::Gemini { 1000 } else { 1 }}),
            )
        };
        let kept = remove_ours(&file, |event, handler| {
            wanted(event).is_some_and(|wanted| wanted["command"] == handler["command"])
        });
        for hook in
            self.adapter().hooks.iter().filter(|hook| !kept.iter().any(|event| event == hook.event))
        {
            file.array(&["hooks"], hook.event)?
                .append(input(&json!({"hooks": [wanted(hook.event)]})));
        }
        Ok(file.text())
    }

    /// `settings` without rutter's hooks.
    pub fn disconnect(self, settings: &str) -> Result<String, SettingsError> {
        let file = JsonFile::parse(settings)?;
        let before = file.text();
        remove_ours(&file, |_, _| false);
        Ok(if file.text() == before { settings.to_owned() } else { file.text() })
    }
}

/// Removes rutter's handlers but for those that `keep` accepts, and gives the events of those.
fn remove_ours(file: &JsonFile, keep: impl Fn(&str, &Value) -> bool) -> Vec<String> {
    let mut kept = Vec::new();
    for event in file.object(&["hooks"]).map(|hooks| hooks.properties()).unwrap_or_default() {
        let (Some(name), Some(groups)) = (event.decoded_name(), event.array_value()) else {
            continue;
        };
        for group in groups.elements() {
            let Some(handlers) = group.as_object().and_then(|group| group.array_value("hooks"))
            else {
                continue;
            };
            let ours =
                |handler: CstNode| Some((handler.to_serde_value().filter(is_ours)?, handler));
            for (value, handler) in handlers.elements().into_iter().filter_map(ours) {
                if keep(&name, &value) && !kept.contains(&name) {
                    kept.push(name.clone());
                } else if handlers.elements().len() > 1 {
                    handler.remove();
                } else {
                    group.clone().remove();
                    file.prune(&["hooks", &name]);
                }
            }
        }
    }
    kept
}

fn is_ours(handler: &Value) -> bool {
    let words = handler["command"].as_str().and_then(shlex::split).unwrap_or_default();
    let program = words.first().and_then(|program| program.rsplit('/').next());
    program.is_some_and(|name| name.starts_with("rutter"))
        && words.get(1).is_some_and(|word| word == "hook")
}
