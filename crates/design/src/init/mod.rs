//! `init`: derives a new vault, adopts a folder of notes, or registers a vault that exists.

mod adopt;
mod reply;
mod team;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rutter_context::{Context, Cx, Error, Op, Publish, TIMEOUT};
use rutter_core::path;
use rutter_core::plan::Plan;
use rutter_derive::{Answers, Design, File};
use rutter_gate::{Gate, Purpose};
use rutter_records::Manifest;
use rutter_records::inherited::hooks;
use rutter_vault::device::ConfigEditor;
use rutter_vault::git::Git;
use rutter_vault::{Vault, git, settings};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::answers;
use reply::{InitReply, Initialised};

/// Make a vault that fits your work, adopt a folder of notes, or register a clone
///
/// In a terminal it asks a few questions, and shows the design before it writes anything. No file is
/// ever overwritten or moved. In a folder that has a rutter.toml, such as a clone of your vault,
/// nothing is written at all. The first vault becomes the home vault, where sessions are recorded.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Init {
    /// The vault's folder, which is made if need be [default: the current folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Ask nothing
    #[arg(short, long)]
    yes: bool,
    /// coding, research, personal (a journal), team (a wiki), custom, or engineers (four files, for a
    /// repository's context/) [default: coding, but engineers there]
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// A file of answers, as JSON or YAML; - reads standard input
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// One answer, such as note=claim, granularity=atomic or dashboards=on; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Only show the design, with its reasons, and the files
    #[arg(long)]
    dry_run: bool,
    /// Make this the home vault, even if there is one
    #[arg(long)]
    home: bool,
    /// Only print the JSON Schema of a file of answers
    #[arg(long)]
    schema: bool,
}

impl Op for Init {
    const NAME: &'static str = "init";
    type Access = Publish;
    type Reply = InitReply;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<InitReply, Error> {
        if self.schema {
            return Ok(InitReply::Schema(Answers::schema()));
        }
        let named = self.folder.as_ref().map(|folder| cx.environment.absolute(folder));
        let folder = named
            .or_else(|| cx.environment.named_vault())
            .unwrap_or_else(|| cx.environment.folder.clone());
        let answers = self.answers(cx)?;
        let is_new = folder.join(settings::FILE_NAME).symlink_metadata().is_err();
        if is_new {
            refuse_empty_clone(&folder)?;
        }
        if is_new && !self.yes && !self.dry_run {
            let message = format!("this would lay out a vault in {}", folder.display());
            return Err(Error::usage(message).hint(
                "add --yes to go ahead, --dry-run to see the design, or --interview to be asked",
            ));
        }
        // Hooks write to the home vault, and must not write into a code repository unasked.
        let is_teams = folder.ends_with(rutter_vault::PROJECT_FOLDER)
            && folder.parent().is_some_and(|parent| parent.join(".git").exists());
        let mut reply = Initialised {
            vault: folder.display().to_string(),
            home: self.home || cx.config.home.is_none() && !is_teams,
            dry_run: self.dry_run,
            ..Initialised::default()
        };
        let mut plan = Plan::new("init", "Lay out a new vault");
        let is_empty = folder.read_dir().map_or(true, |mut entries| entries.next().is_none());
        let is_asked_for = self.preset.as_deref() == Some(team::PRESET);
        if is_asked_for && is_new && (!is_empty || answers != Answers::default()) {
            return Err(Error::usage(
                "the preset `engineers` needs an empty folder, and takes no answers",
            ));
        } else if is_new
            && is_empty
            && (is_asked_for || is_teams && !self.home && answers == Answers::default())
        {
            team::lay_out(&mut plan);
        } else if is_new {
            let redaction = answers.redaction();
            let (design, files) = adopt::derive_for(&folder, answers)?;
            reply.kept = lay_out(&folder, &design, &files, &mut plan);
            reply.notices = adopt::consequences(&folder, &design, &reply.kept);
            reply.notices.extend(redaction);
            (reply.adopted, reply.design) = (design.answers.adopted, Some(design));
        } else if answers != Answers::default() {
            let derived = self.dry_run.then(|| rutter_derive::derive(&answers)).transpose()?;
            reply.design = derived.map(|(design, _)| design);
            reply.notices.push(
                "this is a vault already, so the answers are not applied; `rutter evolve set` \
                 proposes them"
                    .into(),
            );
        }
        reply.created = plan.edits.iter().map(|edit| edit.path.clone()).collect();
        reply.notices.extend(hooks::remarks(cx, &folder));
        if self.dry_run {
            return Ok(InitReply::Made(Box::new(reply)));
        }
        rutter_vault::disk::create_folder(&folder)?;
        let vault = Vault::open(&folder)?;
        reply.vault = vault.root().display().to_string();
        reply.receipt = Gate::open(cx, &vault, TIMEOUT)?.apply(Purpose::Setup, plan)?;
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
        Ok(InitReply::Made(Box::new(reply)))
    }
}

impl Init {
    fn answers(&self, cx: &Context<'_>) -> Result<Answers, Error> {
        let given = self.answers.as_deref().map(|file| answers::read_answers(cx, file));
        let mut answers = given.transpose()?.unwrap_or_default();
        answers.preset = self
            .preset
            .as_deref()
            .filter(|name| *name != team::PRESET)
            .map(str::parse)
            .transpose()?
            .or(answers.preset);
        self.set.iter().try_for_each(|assignment| answers.assign(assignment))?;
        // Whether a folder is adopted is for its files to say.
        Ok(Answers { adopted: None, ..answers })
    }
}

/// Git checks nothing out if the remote's default branch is not the one that was pushed. A second
/// vault made there would share no history with the first.
fn refuse_empty_clone(folder: &Path) -> Result<(), Error> {
    let repo =
        folder.join(".git").exists().then(|| git::Repo::discover(folder, Instant::now() + TIMEOUT));
    let empty = repo.flatten().filter(|repo| repo.head.is_none());
    let Some(branch) = empty.and_then(|repo| repo.remote_branch_with(settings::FILE_NAME)) else {
        return Ok(());
    };
    let message = format!("{} is a clone of a vault, with nothing checked out", folder.display());
    Err(Error::usage(message).hint(format!("run `git switch {branch}` there, then try again")))
}

/// Plans the files that `folder` lacks, and gives the paths of those that it has.
fn lay_out(folder: &Path, design: &Design, files: &[File], plan: &mut Plan) -> Vec<String> {
    let exists = |place: &str| folder.join(place).symlink_metadata().is_ok();
    let needed =
        files.iter().filter(|file| !file.text.is_empty() || !exists(path::parent(&file.path)));
    let (kept, new): (Vec<&File>, Vec<&File>) = needed.partition(|file| exists(&file.path));
    new.iter().for_each(|file| plan.create(&file.path, &file.text));
    let placed: Vec<_> = new.into_iter().map(|file| (file, file.path.clone())).collect();
    let records = Manifest::records(design, BTreeMap::new(), &placed);
    for (file, text) in records.into_iter().filter(|(file, _)| !exists(file)) {
        plan.create(file, text);
    }
    let mut kept: Vec<String> = kept.into_iter().map(|file| file.path.clone()).collect();
    kept.sort_by_key(|file| file.starts_with('.'));
    kept
}

fn start_repository(root: &Path) -> bool {
    let run = |arguments: &[&str]| Git::new(root, arguments).text(Instant::now() + TIMEOUT).is_ok();
    if git::checkout_around(root).is_some() {
        return false;
    }
    if run(&["config", "init.defaultBranch"]) {
        run(&["init"])
    } else {
        run(&["init", "--initial-branch=main"])
    }
}
