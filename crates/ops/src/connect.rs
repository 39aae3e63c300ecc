//! `connect` and `disconnect`: rutter's hooks in an agent host's settings.

use std::path::{Path, PathBuf};

use rutter_core::text::printable;
use rutter_hosts::{HookCommand, Host, SettingsError};
use rutter_vault::disk;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::{Context, Cx, Read};
use crate::operation::{Op, Reply};
use crate::{Environment, Error, Screen};

const PROGRAM: &str = "rutter";

/// Have an agent host call rutter when a session starts and ends
///
/// Your settings are kept as they are, and backed up first. Running this again changes nothing.
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Connect {
    /// The host to connect
    host: Host,
    /// Use the current folder's settings instead of your own; rutter must then be on PATH
    #[arg(long)]
    #[serde(default)]
    project: bool,
}

/// Remove rutter's hooks from an agent host's settings, and nothing else
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Disconnect {
    /// The host to disconnect
    host: Host,
    /// Use the current folder's settings instead of your own
    #[arg(long)]
    #[serde(default)]
    project: bool,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Connection {
    host: Host,
    connected: bool,
    files: Vec<SettingsFile>,
    /// What the user still has to do.
    next_steps: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct SettingsFile {
    path: String,
    changed: bool,
    backup: Option<String>,
}

impl Op for Connect {
    const NAME: &'static str = "connect";
    type Access = Read;
    type Reply = Connection;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Connection, Error> {
        // A project's settings are shared, so they hold no path of this machine.
        let command = if self.project {
            HookCommand { program: PROGRAM.into(), vault: None }
        } else {
            let home = cx.config.home_path().and_then(|home| dunce::canonicalize(home).ok());
            let named = cx.environment.named_vault().map(|_| cx.home_vault()).transpose()?;
            let vault = named.filter(|vault| Some(vault.root()) != home.as_deref());
            HookCommand {
                program: program(cx.environment),
                vault: vault.map(|vault| vault.root().display().to_string()),
            }
        };
        let file = edit(cx, &settings_file(cx, self.host, self.project)?, |text| {
            self.host.connect(text, &command)
        })?;
        let no_vault = cx.home_folder().err().map(|_| "Make a home vault with `rutter init ~/vault --yes`; until then nothing is recorded.".to_owned());
        Ok(Connection {
            host: self.host,
            connected: true,
            files: vec![file],
            next_steps: no_vault.into_iter().collect(),
        })
    }
}

impl Op for Disconnect {
    const NAME: &'static str = "disconnect";
    type Access = Read;
    type Reply = Connection;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Connection, Error> {
        let file = edit(cx, &settings_file(cx, self.host, self.project)?, |text| {
            self.host.disconnect(text)
        })?;
        Ok(Connection {
            host: self.host,
            connected: false,
            files: vec![file],
            next_steps: Vec::new(),
        })
    }
}

fn settings_file(cx: &Context<'_>, host: Host, project: bool) -> Result<PathBuf, Error> {
    let environment = cx.environment;
    let folder = if project {
        host.project_folder(&environment.folder)
    } else {
        host.user_folder(&environment.home()?, |name| environment.path_variable(name))
    };
    Ok(folder.join(host.hooks_file()))
}

/// This program's full path, since a host started from a desktop has another PATH. A link to it on
/// PATH is preferred, as that survives an upgrade.
fn program(environment: &Environment) -> String {
    let Some(executable) = &environment.executable else { return PROGRAM.into() };
    let folders = environment.variable("PATH").map(std::env::split_paths).into_iter().flatten();
    let mut links =
        folders.filter(|folder| folder.is_absolute()).map(|folder| folder.join(PROGRAM));
    let link =
        links.find(|link| dunce::canonicalize(link).is_ok_and(|target| target == *executable));
    link.as_ref().unwrap_or(executable).display().to_string()
}

fn edit(
    cx: &Context<'_>,
    file: &Path,
    change: impl Fn(&str) -> Result<String, SettingsError>,
) -> Result<SettingsFile, Error> {
    let refuse = |reason: &dyn std::fmt::Display| {
        Error::refused("settings-unreadable", format!("cannot edit {}: {reason}", file.display()))
            .hint("nothing was changed; correct the file and try again")
    };
    let bytes = disk::read(file)?;
    let old = std::str::from_utf8(bytes.as_deref().unwrap_or_default())
        .map_err(|_| refuse(&"it is not saved as UTF-8"))?;
    let new = change(old).map_err(|error| refuse(&error))?;
    let mut edited =
        SettingsFile { path: file.display().to_string(), changed: new != old, backup: None };
    if edited.changed && bytes.is_some() {
        let backup = file.with_added_extension(format!(
            "{}-{}.bak",
            cx.now().strftime("%Y%m%d"),
            disk::random_id(4)
        ));
        // A copy keeps the permissions, and settings may hold keys.
        std::fs::copy(file, &backup).map_err(rutter_vault::Error::io("write", &backup))?;
        edited.backup = Some(backup.display().to_string());
    }
    if edited.changed {
        disk::write(file, new.as_bytes())?;
    }
    Ok(edited)
}

impl Reply for Connection {
    fn render(&self, _: &Screen) -> String {
        let state = match (self.connected, self.files.iter().any(|file| file.changed)) {
            (true, true) => "is connected, from its next session on",
            (true, false) => "was already connected",
            (false, true) => "is disconnected",
            (false, false) => "was not connected",
        };
        let mut text = format!("{} {state}.\n", self.host.title());
        for file in self.files.iter().filter(|file| file.changed) {
            text += &format!("  changed {}\n", file.path);
            text.extend(
                file.backup.iter().map(|backup| format!("  saved the old one as {backup}\n")),
            );
        }
        text.extend(self.next_steps.iter().map(|step| format!("{step}\n")));
        printable(&text).into_owned()
    }
}
