//! `learn`: registers sources, and opens a work order for each. Nothing is published here.

mod changes;
mod intake;
mod tasks;

use std::path::{Path, PathBuf};

use rutter_context::{
    BAD, Cause, Context, Cx, Error, Exit, FAINT, Op, PLACE, Publish, Reply, Screen, Unit,
};
use rutter_core::text::{count, printable};
use rutter_gate::{Gate, Placement, generated, policy};
use rutter_records::{Availability, Format, Registry};
use rutter_vault::settings::Depth;
use rutter_vault::{Vault, walk};
use rutter_work::queue;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use intake::{Change, Intake, Taken};
use tasks::Candidate;

pub(crate) use changes::Changes;
pub(crate) use tasks::Tasks;

/// The causes for which one file is skipped, and the rest go on.
const OF_ONE_FILE: [Cause; 3] = [Cause::FileUnreadable, Cause::NotReplaced, Cause::PrivateLeak];

/// Register documents as sources, and open a work order for each
///
/// Markdown, text, HTML and PDF. A file in the vault or in a repository is cited where it lies.
/// Any other is copied to sources/, as is the text of HTML and PDF. A long one gets several orders.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Files {
    /// Files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    placement: Placement,
    /// Only list what would be registered
    #[arg(long)]
    dry_run: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Learnt {
    dry_run: bool,
    sources: Vec<Taken>,
    /// The ids of the open work orders for these sources.
    orders: Vec<String>,
    skipped: Vec<Skipped>,
    /// From `learn tasks`, when none is named.
    candidates: Vec<Candidate>,
    /// How many candidates the limit left out.
    more: usize,
    /// How many sources or tasks are as they were when they were learnt, and are not listed.
    unchanged: usize,
    notices: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Skipped {
    path: String,
    reason: String,
}

/// Runs `work` under the lock, and writes what it has registered.
fn with_intake(
    cx: &Cx<'_, Publish>,
    placement: &Placement,
    dry_run: bool,
    work: impl FnOnce(&mut Intake<'_>, &mut Learnt) -> Result<(), Error>,
) -> Result<Learnt, Error> {
    let vault = cx.writable_vault()?;
    let (gate, view) = Gate::begin(cx, &vault)?;
    let mut intake = Intake {
        cx,
        registry: Registry::of(&view),
        view,
        placement,
        dry_run,
        depth: None,
        notices: Vec::new(),
    };
    let mut reply = Learnt { dry_run, ..Learnt::default() };
    work(&mut intake, &mut reply)?;
    reply.notices = std::mem::take(&mut intake.notices);
    reply.orders = reply.sources.iter().flat_map(|taken| taken.orders.clone()).collect();
    if !dry_run && intake.view.changes().next().is_some() {
        policy::refuse_if_read_only(cx, &intake.view)?;
        generated::renew(&mut intake.view)?;
        gate.record(&intake.view, "Register sources")?;
    }
    Ok(reply)
}

impl Learnt {
    fn take_all(
        &mut self,
        intake: &mut Intake<'_>,
        files: &[PathBuf],
        format: Option<Format>,
    ) -> Result<(), Error> {
        for (done, file) in files.iter().enumerate() {
            match intake.take(file, format) {
                Ok(taken) => self.sources.push(taken),
                Err(Error { cause, message: reason, .. }) if OF_ONE_FILE.contains(&cause) => {
                    self.skipped.push(Skipped { path: file.display().to_string(), reason });
                }
                Err(error) => return Err(error),
            }
            intake.cx.environment.report("Reading sources", Unit::Items, done + 1, files.len());
        }
        Ok(())
    }
}

impl Op for Files {
    const NAME: &'static str = "learn files";
    type Access = Publish;
    type Reply = Learnt;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Learnt, Error> {
        self.take(cx, None)
    }
}

impl Files {
    fn take(self, cx: &Cx<'_, Publish>, depth: Option<Depth>) -> Result<Learnt, Error> {
        with_intake(cx, &self.placement, self.dry_run, |intake, reply| {
            intake.depth = depth;
            let mut files = Vec::new();
            for given in &self.paths {
                files.extend(documents_at(cx, &intake.view.vault, given)?);
            }
            files.retain(|file| !is_copy(intake, file));
            reply.take_all(intake, &files, None)
        })
    }
}

/// Turn documents into connected notes, one for each claim, in phases that `work run` can drive
///
/// Extract, then for each claim create or enrich, reflect (links and maps), reweave (older notes)
/// and verify, then link across. The batch ends as one proposal.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Notes {
    /// Files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    placement: Placement,
    /// Only list what would be registered
    #[arg(long)]
    dry_run: bool,
    /// quick makes no links; deep has more candidates, and rereads each description [default: `[work] depth`, else standard]
    #[arg(long, value_parser = ["quick", "standard", "deep"])]
    depth: Option<String>,
}

impl Op for Notes {
    const NAME: &'static str = "learn notes";
    type Access = Publish;
    type Reply = Learnt;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Learnt, Error> {
        let named = self.depth.map(|depth| serde_json::from_value(depth.into()));
        let named = named.transpose().map_err(Error::usage)?;
        let usual = cx.writable_vault()?.settings().map(|settings| settings.work.depth);
        Files { paths: self.paths, placement: self.placement, dry_run: self.dry_run }
            .take(cx, Some(named.or(usual).unwrap_or_default()))
    }
}

fn documents_at(cx: &Context<'_>, vault: &Vault, given: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut places = [cx.environment.absolute(given), vault.root().join(given)].into_iter();
    let place = places.find_map(|place| dunce::canonicalize(place).ok());
    let place = place.ok_or_else(|| {
        Cause::NotFound
            .error(format!("there is no file {}", given.display()))
            .hint("nothing was registered")
    })?;
    if !place.is_dir() {
        return Ok(vec![place].into_iter().filter(|file| file.is_file()).collect());
    }
    let listing = walk::walk(&place)?;
    let mut names: Vec<String> =
        listing.notes.into_iter().map(|note| note.path).chain(listing.attachments).collect();
    names.retain(|name| Format::of_name(name).is_some());
    names.sort();
    Ok(names.iter().map(|name| place.join(name)).filter(|file| !file.is_symlink()).collect())
}

/// Whether `file` is the text that was made of another source.
fn is_copy(intake: &Intake<'_>, file: &Path) -> bool {
    let mut copies = intake.registry.sources.iter().filter(|source| source.copied);
    copies.any(|source| intake.view.vault.root().join(&source.path) == file)
}

impl Reply for Learnt {
    fn render(&self, screen: &Screen) -> String {
        let source = |Taken { source, change, orders }: &Taken| {
            let mut about = count(source.lines as usize, "line");
            if matches!(source.status, Availability::Private | Availability::Redacted) {
                about += &format!(", {:?}", source.status).to_lowercase();
            }
            let work = match (change, &orders[..]) {
                (Change::Missing, _) => "restore it, or `rutter sources retire` it".into(),
                (_, []) => "nothing to do".into(),
                _ => format!("order {}", orders.join(", ")),
            };
            let (path, about) = (screen.paint(PLACE, &source.path), format!("({about})"));
            let text = format!("{path} {}: {work}", screen.paint(FAINT, &about));
            [format!("{change:?}").to_lowercase(), text]
        };
        let skipped = |Skipped { path, reason }: &Skipped| {
            [screen.paint(BAD, "skipped"), printable(&format!("{path}: {reason}")).into()]
        };
        let mut text =
            screen.table(self.sources.iter().map(source).chain(self.skipped.iter().map(skipped)));
        text += &screen.table(self.candidates.iter().map(|candidate| candidate.row(screen)));
        text.extend((self.unchanged > 0).then(|| format!("{} unchanged. ", self.unchanged)));
        let next = match (queue::how_to_answer(&self.orders), self.candidates.first()) {
            (Some(_), _) if self.dry_run => "Nothing was written.".into(),
            (Some(advice), _) => advice,
            (_, Some(first)) => {
                let mut number = count(self.candidates.len(), "candidate");
                if self.more > 0 {
                    number += &format!(", and {} more that a larger --limit lists", self.more);
                }
                format!("{number}. To open the work for one: rutter learn tasks {}", first.id)
            }
            _ => "No work to do.".into(),
        };
        format!("{text}{}\n", printable(&next))
    }

    fn notices(&self) -> Vec<String> {
        self.notices.clone()
    }

    fn exit(&self) -> Exit {
        if self.skipped.is_empty() { Exit::Done } else { Exit::Objection }
    }
}
