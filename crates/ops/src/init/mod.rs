//! `init`: lays out a new vault, or registers one that exists.

use std::path::{Path, PathBuf};
use std::time::Instant;

use rutter_core::plan::{Change, Plan};
use rutter_core::text::printable;
use rutter_vault::device::ConfigEditor;
use rutter_vault::git::{self, Git};
use rutter_vault::settings::{self, Role};
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::{Cx, PATIENCE, Publish};
use crate::operation::{Op, Reply};
use crate::screen::{FAINT, STRONG};
use crate::{Error, Screen, sessions};

/// Make a vault, or register an existing one on this device
///
/// No file is ever overwritten. In a folder that already has a rutter.toml, such as a fresh clone
/// of your vault, nothing is written at all. The first vault becomes the home vault, where
/// sessions are recorded.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Init {
    /// The vault's folder, which is made if need be [default: the current folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Go ahead with the default layout
    #[arg(short, long)]
    yes: bool,
    /// Only list what would be written
    #[arg(long)]
    dry_run: bool,
    /// Make this the home vault, even if there is one
    #[arg(long)]
    home: bool,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Initialised {
    vault: String,
    home: bool,
    dry_run: bool,
    created: Vec<String>,
    /// Files of the layout that were there already, and are untouched.
    kept: Vec<String>,
    /// Whether a git repository was started.
    git_initialised: bool,
    receipt: Option<String>,
    /// What changes for folders that were there already.
    notices: Vec<String>,
}

impl Op for Init {
    const NAME: &'static str = "init";
    type Access = Publish;
    type Reply = Initialised;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Initialised, Error> {
        let folder = self
            .folder
            .map(|folder| cx.environment.absolute(folder))
            .or_else(|| cx.environment.named_vault());
        let folder = folder.unwrap_or_else(|| cx.environment.folder.clone());
        let is_new = folder.join(settings::FILE_NAME).symlink_metadata().is_err();
        if is_new && !self.yes && !self.dry_run {
            let message = format!("this would lay out a vault in {}", folder.display());
            return Err(
                Error::usage(message).hint("add --yes to go ahead, or --dry-run to see the files")
            );
        }
        // Hooks write to the home vault, and must not write into a code repository unasked.
        let is_teams = folder.ends_with(rutter_vault::PROJECT_FOLDER)
            && folder.parent().is_some_and(|parent| parent.join(".git").exists());
        let (plan, kept) =
            if is_new { layout(&folder) } else { (Plan::new("init", ""), Vec::new()) };
        let mut reply = Initialised {
            vault: folder.display().to_string(),
            home: self.home || cx.config.home.is_none() && !is_teams,
            dry_run: self.dry_run,
            created: plan.edits.iter().map(|edit| edit.path.clone()).collect(),
            kept,
            git_initialised: false,
            receipt: None,
            notices: if is_new { consequences(&folder) } else { Vec::new() },
        };
        if self.dry_run {
            return Ok(reply);
        }
        std::fs::create_dir_all(&folder).map_err(rutter_vault::Error::io("create", &folder))?;
        let vault = Vault::open(&folder)?;
        reply.vault = vault.root().display().to_string();
        reply.receipt =
            cx.door(&vault, PATIENCE)?.apply(&plan, cx.now())?.map(|receipt| receipt.id);
        reply.git_initialised = is_new && start_repository(vault.root());

        let mut editor = ConfigEditor::open(&cx.environment.config_file()?)?;
        let name = editor.register(vault.root())?;
        editor.trust(&name, true);
        reply.home =
            self.home || editor.config().home.as_ref().map_or(!is_teams, |home| *home == name);
        if reply.home {
            editor.set_home(&name);
        }
        editor.save()?;
        Ok(reply)
    }
}

/// The files at a vault's root that hosts read as standing instructions.
pub(crate) fn is_house_rules(path: &str) -> bool {
    ["AGENTS.md", "CLAUDE.md", "GEMINI.md"].iter().any(|name| name.eq_ignore_ascii_case(path))
}

/// The plan for the files that `folder` lacks, and the paths of those that it has.
fn layout(folder: &Path) -> (Plan, Vec<String>) {
    // Another tool's vault keeps its folders.
    let existing = Vault::open(folder).ok();
    let place = |role: Role| existing.as_ref().map_or(role.name(), |vault| vault.folder(role));
    let within = |role: Role, name: &str| format!("{}/{name}", place(role));
    let settings =
        Role::ALL.iter().fold(include_str!("layout/settings.toml").to_owned(), |text, role| {
            text.replace(&format!("= \"{}\"", role.name()), &format!("= \"{}\"", place(*role)))
        });
    let empty_folders = [Role::Notes, Role::Projects, Role::Tasks, Role::Sources, Role::Inbox];
    let mut files = vec![
        (settings::FILE_NAME.to_owned(), settings.as_str()),
        ("AGENTS.md".into(), include_str!("layout/house-rules.md")),
        ("CLAUDE.md".into(), "@AGENTS.md\n"),
        ("GEMINI.md".into(), "@AGENTS.md\n"),
        (".gitignore".into(), "/private/\n"),
        (within(Role::Private, ".gitignore"), "*\n"),
        (within(Role::Identity, "identity.md"), include_str!("layout/identity.md")),
        (within(Role::Identity, "goals.md"), include_str!("layout/goals.md")),
        (within(Role::Ops, sessions::LOG_ATTRIBUTES.0), sessions::LOG_ATTRIBUTES.1),
    ];
    files.extend(
        empty_folders
            .into_iter()
            .filter(|role| !folder.join(place(*role)).exists())
            .map(|role| (within(role, ".gitkeep"), "")),
    );
    let (mut plan, mut kept) = (Plan::new("init", "Lay out a new vault"), Vec::new());
    for (path, text) in files {
        if folder.join(&path).symlink_metadata().is_ok() {
            kept.push(path);
        } else {
            plan.push(path, Change::Create { text: text.into() });
        }
    }
    (plan, kept)
}

fn consequences(folder: &Path) -> Vec<String> {
    let in_use = |role: &Role| !disk::list(&folder.join(role.name())).is_empty();
    let consequence = |role: Role| match role {
        Role::Private => {
            Some("git will ignore new files in private/, and `sync` will not carry them".into())
        }
        role if role.is_curated() => None,
        role => Some(format!(
            "{}/ is now searched only with --scope all; [roles] in rutter.toml can change that",
            role.name()
        )),
    };
    Role::ALL.into_iter().filter(in_use).filter_map(consequence).collect()
}

fn start_repository(root: &Path) -> bool {
    let run =
        |arguments: &[&str]| Git::new(root, arguments).text(Instant::now() + PATIENCE).is_ok();
    if git::checkout_around(root).is_some() {
        return false;
    }
    if run(&["config", "init.defaultBranch"]) {
        run(&["init"])
    } else {
        run(&["init", "--initial-branch=main"])
    }
}

impl Reply for Initialised {
    fn render(&self, screen: &Screen) -> String {
        let verb = match (self.dry_run, self.created.is_empty()) {
            (true, true) => "Would register",
            (true, false) => "Would make",
            (false, true) => "Registered",
            (false, false) => "Made",
        };
        let kind = if self.home { "the home vault" } else { "a vault" };
        let mut text = format!("{verb} {kind} in {}\n", screen.paint(STRONG, &self.vault));
        text.extend(self.created.iter().map(|path| format!("  + {}\n", printable(path))));
        text.extend(
            self.kept
                .iter()
                .map(|path| screen.paint(FAINT, &format!("  = {path} (yours, untouched)")) + "\n"),
        );
        if self.git_initialised {
            text += "Started a git repository there; nothing is committed yet.\n";
        }
        if self.home && !self.dry_run {
            text += "Next: `rutter connect claude` records your sessions here and briefs the next one.\n";
        }
        text
    }

    fn notices(&self) -> Vec<String> {
        self.notices.clone()
    }
}
