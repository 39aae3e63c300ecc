//! `connect` and `disconnect`: rutter's hooks, MCP server, skills and rules in an agent host's settings.

mod change;
mod installed;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rutter_context::{Context, Cx, Environment, Error, Op, Read, Reply, Screen};
use rutter_core::text::printable;
use rutter_hosts::{Host, Program, SettingsFile};
use rutter_vault::git::Repo;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use change::{Change, Outcome};

pub use installed::installed;

const PROGRAM: &str = "rutter";
const GIT_TIME: Duration = Duration::from_secs(5);

/// Give an agent host rutter's hooks, MCP server and skills
///
/// The host is also told to ask you before an agent runs `rutter accept`, `trust`, `forget`, `undo`
/// or `ui`. Your settings are kept as they are, and backed up first. Running this again changes nothing.
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Connect {
    /// The host to connect
    host: Host,
    /// Use this repository's settings instead of your own; rutter must then be on PATH
    #[arg(long)]
    #[serde(default)]
    project: bool,
    /// Only list the files that would change
    #[arg(long)]
    #[serde(default)]
    dry_run: bool,
}

/// Remove what `connect` added to an agent host's settings, and nothing else
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Disconnect {
    /// The host to disconnect
    host: Host,
    /// Use this repository's settings instead of your own
    #[arg(long)]
    #[serde(default)]
    project: bool,
}

/// What `connect` or `disconnect` changed.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Connection {
    host: Host,
    connected: bool,
    dry_run: bool,
    files: Vec<Outcome>,
    /// What the user still has to do, or should know.
    next_steps: Vec<String>,
}

impl Op for Connect {
    const NAME: &'static str = "connect";
    type Access = Read;
    type Reply = Connection;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Connection, Error> {
        rutter_gate::require_device_writer(cx)?;
        let Self { host, project, dry_run } = self;
        rutter_gate::require_device_writer(cx)?;
        let program = program(cx, project)?;
        let files = files(cx, host, project)?;
        let changes = files.iter().map(|file| Change::connecting(file, &program));
        let changes = changes.collect::<Result<Vec<_>, _>>()?;

        let mut next_steps = Vec::new();
        if cx.home_folder().is_err() {
            next_steps.push(
                "Make a home vault with `rutter init ~/vault --yes`; until then nothing is \
                 recorded."
                    .into(),
            );
        }
        if project && on_path(cx.environment, PROGRAM).next().is_none() {
            next_steps.push(
                "Put rutter on PATH: a project's settings call it by name, and do nothing until \
                 it is found."
                    .into(),
            );
        }
        next_steps.extend(host.next_steps(project).iter().map(|step| step.to_string()));
        next_steps.extend(left_alone(&changes));
        if let Some(place) = installed::elsewhere(cx, host, project) {
            next_steps
                .push(format!("Hooks will run twice, because {place}; remove one of the two."));
        }
        let files = if dry_run {
            changes.iter().map(Change::outcome).collect()
        } else {
            change::apply(cx, &changes, !project)?
        };
        Ok(Connection { host, dry_run, connected: true, files, next_steps })
    }
}

impl Op for Disconnect {
    const NAME: &'static str = "disconnect";
    type Access = Read;
    type Reply = Connection;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Connection, Error> {
        rutter_gate::require_device_writer(cx)?;
        let Self { host, project } = self;
        // It serves only to recognise a backup, so a vault that is gone is no obstacle.
        let program = program(cx, project).ok();
        let files = files(cx, host, project)?;
        let changes = files.iter().map(|file| Change::disconnecting(cx, file, program.as_ref()));
        let changes = changes.collect::<Result<Vec<_>, _>>()?;

        let mut next_steps: Vec<_> = left_alone(&changes).collect();
        next_steps.extend(
            installed::elsewhere(cx, host, project)
                .map(|place| format!("Hooks will still run, because {place}.")),
        );
        let files = change::apply(cx, &changes, !project)?;
        Ok(Connection { host, connected: false, dry_run: false, files, next_steps })
    }
}

fn files(cx: &Context<'_>, host: Host, project: bool) -> Result<Vec<SettingsFile>, Error> {
    let environment = cx.environment;
    if !project {
        return Ok(host.user_files(&environment.folders()?));
    }
    let here = &environment.folder;
    let repo = Repo::discover(here, Instant::now() + GIT_TIME);
    // A home folder that is kept in git is not a project: its settings are the user's own.
    let home = environment.home().ok().and_then(|home| dunce::canonicalize(home).ok());
    let is_home = |folder: &Path| home.is_some() && dunce::canonicalize(folder).ok() == home;
    if is_home(here) {
        return Err(Error::usage("the home folder is not a project")
            .hint("run this in a repository, or leave out --project"));
    }
    let root = repo.as_ref().map(|repo| &repo.root).filter(|root| !is_home(root));
    Ok(host.project_files(root.unwrap_or(here)))
}

fn program(cx: &Context<'_>, project: bool) -> Result<Program, Error> {
    // A project's settings are shared, so they hold no path of this machine.
    if project {
        return Ok(Program { path: PROGRAM.into(), ..Program::default() });
    }
    let home = cx.config.home_path().and_then(|home| dunce::canonicalize(home).ok());
    let named = cx.environment.named_vault().map(|_| cx.home_vault()).transpose()?;
    let vault = named.filter(|vault| Some(vault.root()) != home.as_deref());
    Ok(Program {
        path: full_path(cx.environment),
        vault: vault.map(|vault| vault.root().display().to_string()),
        key_variable: cx.config.models.key_variable.clone(),
    })
}

/// This program's full path, since a host started from a desktop has another PATH. A link to it on
/// PATH is preferred, as that survives an upgrade.
fn full_path(environment: &Environment) -> String {
    let Some(executable) = &environment.executable else { return PROGRAM.into() };
    let link = on_path(environment, PROGRAM)
        .find(|link| dunce::canonicalize(link).is_ok_and(|target| target == *executable));
    link.as_ref().unwrap_or(executable).display().to_string()
}

fn on_path(environment: &Environment, name: &str) -> impl Iterator<Item = PathBuf> {
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let folders = environment.variable("PATH").map(std::env::split_paths).into_iter().flatten();
    let files = folders.filter(|folder| folder.is_absolute()).map(move |folder| folder.join(&name));
    files.filter(|file| file.is_file())
}

fn left_alone(changes: &[Change<'_>]) -> impl Iterator<Item = String> {
    changes.iter().filter(|change| change.foreign).map(|Change { file, .. }| {
        let path = file.path.display();
        if file.is_shared() {
            format!(
                "The MCP server called rutter in {path} runs another program, and was left alone."
            )
        } else {
            format!("{path} is not as rutter wrote it, and was left alone.")
        }
    })
}

impl Reply for Connection {
    fn render(&self, _: &Screen) -> String {
        let state = match (self.connected, self.files.iter().any(|file| file.changed)) {
            (true, true) if self.dry_run => "would be connected",
            (true, true) => "is connected, from its next session on",
            (true, false) => "was already connected",
            (false, true) => "is disconnected",
            (false, false) => "was not connected",
        };
        let mut text = format!("{} {state}.\n", self.host.title());
        for file in self.files.iter().filter(|file| file.changed) {
            let verb = if self.dry_run {
                "would write"
            } else if file.removed {
                "removed"
            } else {
                "wrote"
            };
            text += &format!("  {verb} {}\n", file.path);
            text.extend(file.backup.iter().map(|backup| format!("    the old one is {backup}\n")));
        }
        text.extend(self.next_steps.iter().map(|step| format!("{step}\n")));
        printable(&text).into_owned()
    }
}
