//! rutter's MCP server, and its entry in JSON settings.

use serde_json::json;

use super::json_file::{JsonFile, set};
use super::{Found, Program, SettingsError, is_rutter};

pub(super) const NAME: &str = "rutter";

/// How a host lists its MCP servers.
pub(crate) struct Server {
    pub key: &'static str,
    /// The program and its arguments are one list.
    pub is_one_list: bool,
    /// More fields of a new entry, as JSON.
    pub more: &'static str,
    /// No hook reports the sessions of some of its clients, so the server is to watch for them.
    pub watches: bool,
}

pub(super) fn arguments(program: &Program) -> Vec<&str> {
    let vault = program.vault.iter().flat_map(|vault| ["--vault", vault]);
    std::iter::once("mcp").chain(vault).collect()
}

impl Server {
    pub const USUAL: Self =
        Self { key: "mcpServers", is_one_list: false, more: "{}", watches: false };

    /// Whatever else the user has added to the entry stays.
    pub(super) fn add(
        &self,
        file: &JsonFile,
        host: &str,
        program: &Program,
    ) -> Result<(), SettingsError> {
        let was_ours = self.is_ours(file);
        if was_ours == Some(false) {
            return Ok(());
        }
        let (entry, mut arguments) = (file.make_object(&[self.key, NAME])?, arguments(program));
        arguments.extend(self.watches.then_some(["--watch", host]).into_iter().flatten());
        if self.is_one_list {
            set(&entry, "command", &json!([&[program.path.as_str()], &arguments[..]].concat()));
        } else {
            set(&entry, "command", &json!(program.path));
            set(&entry, "args", &json!(arguments));
        }
        let more: serde_json::Map<_, _> = serde_json::from_str(self.more).unwrap_or_default();
        more.iter().filter(|_| was_ours.is_none()).for_each(|(key, value)| set(&entry, key, value));
        Ok(())
    }

    pub(super) fn remove(&self, file: &JsonFile) {
        if self.is_ours(file) == Some(true)
            && let Some(entry) = file.object(&[self.key]).and_then(|servers| servers.get(NAME))
        {
            entry.remove();
            file.prune(&[self.key]);
        }
    }

    pub(super) fn inspect(&self, file: &JsonFile, found: &mut Found) {
        let ours = self.is_ours(file);
        (found.server, found.foreign) = (ours == Some(true), ours == Some(false));
    }

    /// `None` if no server has rutter's name.
    fn is_ours(&self, file: &JsonFile) -> Option<bool> {
        let command = &file.value(&[self.key, NAME])?["command"];
        Some(command.as_str().or(command[0].as_str()).is_some_and(is_rutter))
    }
}
