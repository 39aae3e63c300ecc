//! Which files connect a host to rutter, and what goes into each.

mod ask;
mod hooks;
mod json_file;
mod own_file;
mod plugin_file;
mod server;
mod toml_file;

use std::path::{Path, PathBuf};

pub(crate) use ask::{COMMANDS, REASON, is_the_users};
pub(crate) use hooks::Hooks;
use json_file::JsonFile;
pub(crate) use own_file::OwnFile;
pub(crate) use server::Server;

const SKILLS: &[(&str, &str)] = &[
    ("rutter-recall", include_str!("../../plugin/skills/rutter-recall/SKILL.md")),
    ("rutter-keep", include_str!("../../plugin/skills/rutter-keep/SKILL.md")),
    ("rutter-tend", include_str!("../../plugin/skills/rutter-tend/SKILL.md")),
    ("rutter-setup", include_str!("../../plugin/skills/rutter-setup/SKILL.md")),
    ("rutter-research", include_str!("../../plugin/skills/rutter-research/SKILL.md")),
];

/// Why a host's settings file cannot be edited.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("{0}")]
    Unreadable(String),
    #[error("`{0}` holds another kind of value than the host documents")]
    Shape(String),
}

/// How a host is to call rutter.
#[derive(Debug, Clone, Default)]
pub struct Program {
    pub path: String,
    /// A vault to use in place of the home vault.
    pub vault: Option<String>,
    /// The environment variable that holds the key of the embedding endpoint.
    pub key_variable: Option<String>,
}

/// A file that `connect` writes or adds to.
#[derive(Clone)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// The host's settings folder, which holds most of these files.
    pub folder: PathBuf,
    /// As in `--host`.
    host: &'static str,
    kind: FileFormat,
}

#[derive(Clone)]
pub(crate) enum FileFormat {
    Json(&'static [Part]),
    /// JSON in which the host allows comments.
    CommentedJson(&'static [Part]),
    /// Codex's `config.toml`, for the MCP server.
    Toml,
    Own(OwnFile),
    /// The source of a plugin, which stands in for hooks.
    Plugin(&'static str),
}

pub(crate) enum Part {
    Hooks(Hooks),
    Server(Server),
    /// For the tools with these names.
    AskRules(&'static [&'static str]),
}

/// Which parts of rutter's setup a settings file contains.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Found {
    /// Every hook that `connect` would add is there.
    pub all_hooks: bool,
    /// The programs that rutter's hooks name.
    pub hook_programs: Vec<String>,
    pub server: bool,
    /// Whether the file turns rutter's plugin on or off, if it does either.
    pub plugin: Option<bool>,
    /// Where rutter's skill, rules or server would go, there is something that it did not write.
    pub foreign: bool,
}

/// rutter's skills, in a host's settings folder.
pub(crate) fn skills(folder: &Path) -> impl Iterator<Item = (PathBuf, FileFormat)> {
    SKILLS.iter().map(move |(name, text)| {
        (
            folder.join("skills").join(name).join("SKILL.md"),
            FileFormat::Own(OwnFile::markdown(text)),
        )
    })
}

/// In each method, a file that does not exist is an empty `text`.
impl SettingsFile {
    pub(crate) fn new(path: PathBuf, folder: &Path, host: &'static str, kind: FileFormat) -> Self {
        Self { path, folder: folder.into(), host, kind }
    }

    /// Whether the user's own settings share the file with rutter's.
    pub fn is_shared(&self) -> bool {
        !matches!(self.kind, FileFormat::Own(_) | FileFormat::Plugin(_))
    }

    /// `text` with rutter's part in it. Already so, it is unchanged.
    pub fn connect(&self, text: &str, program: &Program) -> Result<String, SettingsError> {
        match &self.kind {
            FileFormat::Own(file) => Ok(file.connect(text)),
            FileFormat::Plugin(source) => {
                Ok(plugin_file::of(source, self.host, program).connect(text))
            }
            FileFormat::Toml => toml_file::connect(text, program),
            FileFormat::Json(parts) | FileFormat::CommentedJson(parts) => {
                let file = self.parse(text)?;
                for part in *parts {
                    match part {
                        Part::Hooks(hooks) => hooks.add(&file, self.host, program)?,
                        Part::Server(server) => server.add(&file, self.host, program)?,
                        Part::AskRules(tools) => ask::add(&file, tools)?,
                    }
                }
                Ok(file.text())
            }
        }
    }

    /// `text` without rutter's part; empty if there was nothing else.
    pub fn disconnect(&self, text: &str) -> Result<String, SettingsError> {
        match &self.kind {
            FileFormat::Own(_) | FileFormat::Plugin(_) => Ok(OwnFile::disconnect(text)),
            FileFormat::Toml => toml_file::disconnect(text),
            FileFormat::Json(parts) | FileFormat::CommentedJson(parts) => {
                let file = self.parse(text)?;
                let before = file.text();
                for part in *parts {
                    match part {
                        Part::Hooks(_) => hooks::remove(&file),
                        Part::Server(server) => server.remove(&file),
                        Part::AskRules(tools) => ask::remove(&file, tools),
                    }
                }
                let after = file.text();
                let bare: String = after.split_whitespace().collect();
                let is_versioned =
                    |part: &Part| matches!(part, Part::Hooks(hooks) if hooks.is_versioned);
                let only_version = parts.iter().any(is_versioned) && bare == r#"{"version":1}"#;
                Ok(match after {
                    after if after == before => text.to_owned(),
                    _ if bare == "{}" || only_version => String::new(),
                    after => after,
                })
            }
        }
    }

    pub fn inspect(&self, text: &str) -> Result<Found, SettingsError> {
        match &self.kind {
            FileFormat::Own(_) => {
                Ok(Found { foreign: OwnFile::is_foreign(text), ..Found::default() })
            }
            FileFormat::Plugin(source) => Ok(plugin_file::inspect(source, self.host, text)),
            FileFormat::Toml => toml_file::inspect(text),
            FileFormat::Json(parts) | FileFormat::CommentedJson(parts) => {
                let (file, mut found) = (self.parse(text)?, Found::default());
                for part in *parts {
                    match part {
                        Part::Hooks(hooks) => hooks.inspect(&file, &mut found),
                        Part::Server(server) => server.inspect(&file, &mut found),
                        Part::AskRules(_) => {}
                    }
                }
                let plugins = file.value(&["enabledPlugins"]).unwrap_or_default();
                let plugins = plugins.as_object().into_iter().flatten();
                // Plugins are known as `name@marketplace`.
                let ours = plugins.filter(|(name, _)| name.starts_with("rutter@"));
                found.plugin = ours.map(|(_, enabled)| *enabled == true).max();
                Ok(found)
            }
        }
    }

    fn parse(&self, text: &str) -> Result<JsonFile, SettingsError> {
        JsonFile::parse(text, matches!(self.kind, FileFormat::CommentedJson(_)))
    }
}

/// Also true of `rutter.exe`, and of a build that carries its version in its name.
fn is_rutter(program: &str) -> bool {
    program.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with("rutter"))
}
