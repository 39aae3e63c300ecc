//! `learn changes`: takes in again every source that is watched, and the new files in `sources/`.

use std::path::PathBuf;

use rutter_context::{Cx, Depth, Error, Op, Publish};
use rutter_core::path;
use rutter_evidence::Evidence;
use rutter_gate::Placement;
use rutter_records::{Availability, Format, Source};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Deserialize;

use super::intake::{Change, Intake, Taken};
use super::{Learnt, with_intake};

/// Open work for the sources that have changed, and for new files in sources/
///
/// An order holds only the spans that are new, and names the pages that rested on the old ones.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Changes {
    /// Only list what has changed
    #[arg(long)]
    dry_run: bool,
}

impl Op for Changes {
    const NAME: &'static str = "learn changes";
    type Access = Publish;
    type Reply = Learnt;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Learnt, Error> {
        with_intake(cx, &Placement::default(), self.dry_run, |intake, reply| {
            let mut files: Vec<PathBuf> =
                watched(intake).into_iter().map(|(_, file)| file).collect();
            files.extend(unregistered(intake));
            files.retain(|file| file.is_file());
            reply.take_all(intake, &files, None)?;
            let all = reply.sources.len();
            reply
                .sources
                .retain(|taken| taken.change != Change::Unchanged || !taken.orders.is_empty());
            reply.unchanged = all - reply.sources.len();

            for (source, file) in watched(intake) {
                // A copied source stays usable after its original has gone.
                if !file.exists() && !source.copied {
                    let source = Source { status: Availability::Missing, ..source };
                    source.save(&mut intake.view)?;
                    reply.sources.push(Taken {
                        source,
                        change: Change::Missing,
                        orders: Vec::new(),
                    });
                }
            }
            Ok(())
        })
    }
}

/// The sources that are not retired, each with the place where its file should be on this device.
fn watched(intake: &Intake<'_>) -> Vec<(Source, PathBuf)> {
    let vault = &intake.view.vault;

    let is_watched = |source: &&Source| !source.is_retired();
    let sources = intake.registry.sources.iter().filter(is_watched);
    sources
        .filter_map(|source| {
            Some((
                source.clone(),
                Evidence::new(intake.cx, vault, Depth::Thorough).original_of(source)?,
            ))
        })
        .collect()
}

/// The documents in `sources/` that the registry does not know.
fn unregistered(intake: &Intake<'_>) -> Vec<PathBuf> {
    let Intake { view, registry, .. } = intake;
    let vault = &view.vault;

    let is_document = |file: &str| {
        let is_readme = path::stem(file).eq_ignore_ascii_case("readme")
            && path::parent(file) == vault.folder(Role::Sources);
        vault.is_in(Role::Sources, file) && Format::of_name(file).is_some() && !is_readme
    };
    let is_registered = |file: &str| {
        registry.sources.iter().any(|one| one.path == file || one.original.as_deref() == Some(file))
    };
    view.paths()
        .filter(|file| is_document(file) && !is_registered(file))
        .filter_map(|file| vault.locate(file).ok())
        .collect()
}
