//! Which files connect a host to rutter, and what goes into each.

mod ask;
mod hooks;
mod json_file;
mod own_file;
mod server;
mod toml_file;

use std::path::{Path, PathBuf};

use json_file::JsonFile;
use own_file::OwnFile;

use crate::Host;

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
#[derive(Debug, Clone)]
pub struct Program {
    pub path: String,
    /// A vault to use in place of the home vault.
    pub vault: Option<String>,
}

/// A file that `connect` writes or adds to.
#[derive(Debug, Clone)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// The host's settings folder, which holds most of these files.
    pub folder: PathBuf,
    host: Host,
    kind: FileFormat,
}

#[derive(Debug, Clone)]
enum FileFormat {
    Json(&'static [Part]),
    /// Codex's `config.toml`, for the MCP server.
    Toml,
    Own(OwnFile),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Part {
    Hooks,
    Server,
    AskRules,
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

impl Host {
    /// The files that connect every session of this user.
    pub fn user_files(
        self,
        home: &Path,
        variable: impl Fn(&str) -> Option<PathBuf>,
    ) -> Vec<SettingsFile> {
        let folder = self.user_folder(home, &variable);
        let beside = variable(self.adapter().folder_variable).unwrap_or_else(|| home.into());
        self.files(&folder, beside.join(".claude.json"), true)
    }

    /// The files that connect everyone's sessions in a project.
    pub fn project_files(self, root: &Path) -> Vec<SettingsFile> {
        self.files(&self.project_folder(root), root.join(".mcp.json"), false)
    }

    fn files(self, folder: &Path, claude_servers: PathBuf, of_user: bool) -> Vec<SettingsFile> {
        let json = |name: &str, parts| (folder.join(name), FileFormat::Json(parts));
        let own = |name: &str, file| (folder.join(name), FileFormat::Own(file));
        let mut files = match self {
            Self::Claude => vec![
                json("settings.json", &[Part::Hooks, Part::AskRules]),
                (claude_servers, FileFormat::Json(&[Part::Server])),
            ],
            Self::Codex => vec![
                json("hooks.json", &[Part::Hooks]),
                (folder.join("config.toml"), FileFormat::Toml),
                own("rules/rutter.rules", OwnFile::script(&ask::codex_rules())),
            ],
            Self::Gemini => vec![json("settings.json", &[Part::Hooks, Part::Server])],
            Self::Cursor => {
                vec![json("hooks.json", &[Part::Hooks]), json("mcp.json", &[Part::Server])]
            }
        };
        // Gemini reads no policies from a project.
        if self == Self::Gemini && of_user {
            files.push(own("policies/rutter.toml", OwnFile::script(&ask::gemini_policy())));
        }
        for (name, text) in SKILLS {
            files.push(own(&format!("skills/{name}/SKILL.md"), OwnFile::markdown(text)));
        }
        let file = |(path, kind)| SettingsFile { path, folder: folder.into(), host: self, kind };
        files.into_iter().map(file).collect()
    }
}

/// In each method, a file that does not exist is an empty `text`.
impl SettingsFile {
    /// Whether the user's own settings share the file with rutter's.
    pub fn is_shared(&self) -> bool {
        !matches!(self.kind, FileFormat::Own(_))
    }

    /// `text` with rutter's part in it. Already so, it is unchanged.
    pub fn connect(&self, text: &str, program: &Program) -> Result<String, SettingsError> {
        match &self.kind {
            FileFormat::Own(file) => Ok(file.connect(text)),
            FileFormat::Toml => toml_file::connect(text, program),
            FileFormat::Json(parts) => {
                let file = self.parse(text)?;
                for part in *parts {
                    match part {
                        Part::Hooks => hooks::add(&file, self.host, program)?,
                        Part::Server => server::add(&file, program)?,
                        Part::AskRules => ask::add(&file)?,
                    }
                }
                Ok(file.text())
            }
        }
    }

    /// `text` without rutter's part; empty if there was nothing else.
    pub fn disconnect(&self, text: &str) -> Result<String, SettingsError> {
        match &self.kind {
            FileFormat::Own(file) => Ok(file.disconnect(text)),
            FileFormat::Toml => toml_file::disconnect(text),
            FileFormat::Json(parts) => {
                let file = self.parse(text)?;
                let before = file.text();
                for part in *parts {
                    match part {
                        Part::Hooks => hooks::remove(&file),
                        Part::Server => server::remove(&file),
                        Part::AskRules => ask::remove(&file),
                    }
                }
                let after = file.text();
                let bare: String = after.split_whitespace().collect();
                let only_version = self.host == Host::Cursor && bare == r#"{"version":1}"#;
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
            FileFormat::Own(file) => {
                Ok(Found { foreign: file.is_foreign(text), ..Found::default() })
            }
            FileFormat::Toml => toml_file::inspect(text),
            FileFormat::Json(parts) => {
                let file = self.parse(text)?;
                let mut found = Found::default();
                if parts.contains(&Part::Hooks) {
                    hooks::inspect(&file, self.host, &mut found);
                    let plugins = file.value(&["enabledPlugins"]).unwrap_or_default();
                    let plugins = plugins.as_object().into_iter().flatten();
                    // Plugins are known as `name@marketplace`.
                    let ours = plugins.filter(|(name, _)| name.starts_with("rutter@"));
                    found.plugin = ours.map(|(_, enabled)| *enabled == true).max();
                }
                if parts.contains(&Part::Server) {
                    server::inspect(&file, &mut found);
                }
                Ok(found)
            }
        }
    }

    fn parse(&self, text: &str) -> Result<JsonFile, SettingsError> {
        JsonFile::parse(text, self.host == Host::Gemini)
    }
}

/// Also true of `rutter.exe`, and of a build that carries its version in its name.
fn is_rutter(program: &str) -> bool {
    program.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with("rutter"))
}
