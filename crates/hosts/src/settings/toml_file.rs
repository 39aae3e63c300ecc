//! rutter's MCP server in Codex's `config.toml`.

use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::server::{NAME, arguments};
use super::{Found, Program, SettingsError, is_rutter};

const SERVERS: &str = "mcp_servers";
/// Codex starts a server with almost no environment, which would give it other folders than the hooks,
/// and let it download where that is forbidden.
#[rustfmt::skip]
const PASSED_ON: [&str; 20] = [
    "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME",
    "RUTTER_VAULT", "RUTTER_MODELS", "RUTTER_OFFLINE", "RUTTER_EMBEDDER", "RUTTER_RERANKER", "RUTTER_NO_BACKGROUND",
    "HF_HUB_OFFLINE", "HF_ENDPOINT", "HF_TOKEN",
    "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy",
];

pub(super) fn connect(text: &str, program: &Program) -> Result<String, SettingsError> {
    edit(text, |document| {
        if is_ours(document) == Some(false) {
            return Ok(());
        }
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let servers = document.entry(SERVERS).or_insert(implicit.into()).as_table_like_mut();
        let servers = servers.ok_or_else(|| SettingsError::Shape(SERVERS.into()))?;
        if !servers.contains_key(NAME) {
            servers.insert(NAME, Table::new().into());
        }
        let entry = &mut document[SERVERS][NAME];
        if entry.get("command").and_then(Item::as_str) != Some(&program.path) {
            entry["command"] = value(&program.path);
        }
        let old = entry.get("args").and_then(Item::as_array).into_iter().flatten();
        if !old.filter_map(|argument| argument.as_str()).eq(arguments(program)) {
            entry["args"] = value(Array::from_iter(arguments(program)));
        }
        let listed = entry["env_vars"].or_insert(value(Array::new())).as_array_mut();
        let listed = listed.ok_or_else(|| SettingsError::Shape("env_vars".into()))?;
        for name in PASSED_ON.into_iter().chain(program.key_variable.as_deref()) {
            if listed.iter().all(|known| known.as_str() != Some(name)) {
                listed.push(name);
            }
        }
        Ok(())
    })
}

pub(super) fn disconnect(text: &str) -> Result<String, SettingsError> {
    edit(text, |document| {
        if is_ours(document) == Some(true)
            && let Some(servers) = document[SERVERS].as_table_like_mut()
        {
            servers.remove(NAME);
        }
        Ok(())
    })
}

pub(super) fn inspect(text: &str) -> Result<Found, SettingsError> {
    let ours = is_ours(&parse(text)?);
    Ok(Found { server: ours == Some(true), foreign: ours == Some(false), ..Found::default() })
}

/// `None` if no server has rutter's name.
fn is_ours(document: &DocumentMut) -> Option<bool> {
    let entry = document.get(SERVERS)?.get(NAME)?;
    Some(entry.get("command").and_then(Item::as_str).is_some_and(is_rutter))
}

fn parse(text: &str) -> Result<DocumentMut, SettingsError> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        // Its own message quotes the line, which may hold a key.
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        SettingsError::Unreadable(format!("{} at line {line}", error.message().trim_end()))
    })
}

/// `toml_edit` drops a byte order mark and carriage returns, so they are put back.
fn edit(
    text: &str,
    change: impl FnOnce(&mut DocumentMut) -> Result<(), SettingsError>,
) -> Result<String, SettingsError> {
    let mut document = parse(text)?;
    let before = document.to_string();
    change(&mut document)?;
    let mut after = document.to_string();
    if after == before {
        return Ok(text.to_owned());
    }
    if text.contains("\r\n") {
        after = after.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if text.starts_with('\u{feff}') && !after.starts_with('\u{feff}') {
        after.insert(0, '\u{feff}');
    }
    Ok(after)
}
