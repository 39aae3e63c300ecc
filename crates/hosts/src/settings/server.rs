//! rutter's MCP server, and its entry in JSON settings.

use serde_json::json;

use super::json_file::{JsonFile, set};
use super::{Found, Program, SettingsError, is_rutter};

pub(super) const NAME: &str = "rutter";
const SERVERS: &str = "mcpServers";

pub(super) fn arguments(program: &Program) -> Vec<&str> {
    let vault = program.vault.iter().flat_map(|vault| ["--vault", vault]);
    std::iter::once("mcp").chain(vault).collect()
}

/// Whatever else the user has added to the entry stays.
pub(super) fn add(file: &JsonFile, program: &Program) -> Result<(), SettingsError> {
    if is_ours(file) != Some(false) {
        let entry = file.make_object(&[SERVERS, NAME])?;
        set(&entry, "command", &json!(program.path));
        set(&entry, "args", &json!(arguments(program)));
    }
    Ok(())
}

pub(super) fn remove(file: &JsonFile) {
    if is_ours(file) == Some(true)
        && let Some(entry) = file.object(&[SERVERS]).and_then(|servers| servers.get(NAME))
    {
        entry.remove();
        file.prune(&[SERVERS]);
    }
}

pub(super) fn inspect(file: &JsonFile, found: &mut Found) {
    let ours = is_ours(file);
    (found.server, found.foreign) = (ours == Some(true), ours == Some(false));
}

/// `None` if no server has rutter's name.
fn is_ours(file: &JsonFile) -> Option<bool> {
    Some(file.value(&[SERVERS, NAME])?["command"].as_str().is_some_and(is_rutter))
}
