//! `upgrade`, `evolve set`, `evolve reseed` and `evolve domain`. Each ends in one proposal.

use std::path::PathBuf;

use rutter_context::{Cause, Cx, Error, Op, Publish, View, one_or_many};
use rutter_core::path;
use rutter_core::text::{fold, one_line, slug, truncate};
use rutter_derive::{Answers, Design, Domain, Measurement};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::measure::Usage;
use crate::reshape::{Request, Reshaped};
use crate::{answers, reshape};

/// Propose the house rules, templates and skills of this version of rutter
///
/// Each generated file is merged with your edits; where both changed the same words, yours stay. A
/// file that you deleted stays deleted.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Upgrade {
    /// Also bring back the generated files that were deleted
    #[arg(long)]
    restore: bool,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
}

impl Op for Upgrade {
    const NAME: &'static str = "upgrade";
    type Access = Publish;
    type Reply = Reshaped;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Reshaped, Error> {
        let title = format!("Upgrade to rutter {}", env!("CARGO_PKG_VERSION"));
        let request = Request { restore: self.restore, ..Request::new(title, self.dry_run) };
        reshape::propose(cx, request, |_, _, _| Ok(()))
    }
}

/// Propose other answers or other words; folders, links and citations follow
///
/// Examples: note=claim, granularity=atomic, folders.inbox=drafts, topics+=Caching, dashboards=on,
/// warmth=warm. `KEY=` goes back to what would be derived. `rutter why` lists the keys.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Set {
    /// What to change
    #[arg(value_name = "KEY=VALUE", required_unless_present = "answers")]
    #[serde(deserialize_with = "one_or_many")]
    set: Vec<String>,
    /// A file of answers, whose fields replace those that the vault has; - reads standard input
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
}

impl Op for Set {
    const NAME: &'static str = "evolve set";
    type Access = Publish;
    type Reply = Reshaped;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Reshaped, Error> {
        let given =
            self.answers.as_deref().map(|file| answers::read_answers(cx, file)).transpose()?;
        let title = match (&given, rutter_core::secrets::redact(&self.set.join(", "))) {
            (None, listed) if listed.is_empty() => {
                return Err(Error::usage("give KEY=VALUE, or --answers"));
            }
            (None, listed) => format!("Set {}", truncate(&listed, 80)),
            _ => "Change the answers".into(),
        };
        reshape::propose(cx, Request::new(title, self.dry_run), |_, _, answers| {
            given.iter().for_each(|given| *answers = answers.overlaid(given));
            Ok(self.set.iter().try_for_each(|assignment| answers.assign(assignment))?)
        })
    }
}

/// Propose a design that fits how the vault is really used
///
/// `rutter evolve` shows the drift that this would follow. No note is deleted or rewritten.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Reseed {
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
}

impl Op for Reseed {
    const NAME: &'static str = "evolve reseed";
    type Access = Publish;
    type Reply = Reshaped;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Reshaped, Error> {
        let request = Request::new("Derive the vault again from its use".into(), self.dry_run);
        reshape::propose(cx, request, |view, design, answers| {
            let usage = Usage::of(view);
            let drift = usage.drift(design);
            if !drift.is_empty() {
                answers.expected_notes = Some(usage.notes.len() as u32).max(answers.expected_notes);
            }
            for one in drift {
                answers.dimensions.remove(&one.dimension);
                let measurement =
                    Measurement { value: one.measured.into(), evidence: one.evidence };
                answers.measured.insert(one.dimension, measurement);
            }
            Ok(())
        })
    }
}

/// Propose a further kind of knowledge, with a folder, a template and a map of its own
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AddDomain {
    /// Such as Recipes
    name: String,
    /// The word for one of its notes [default: the name without its final s]
    #[arg(long, value_name = "WORD")]
    note: Option<String>,
    /// A field of its template; repeatable
    #[arg(long = "field", value_name = "NAME")]
    fields: Vec<String>,
    /// Its own granularity, linking or schema; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
}

impl Op for AddDomain {
    const NAME: &'static str = "evolve domain";
    type Access = Publish;
    type Reply = Reshaped;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Reshaped, Error> {
        let (name, mut own) = (one_line(&self.name), Answers::default());
        self.set.iter().try_for_each(|assignment| own.assign(assignment))?;
        let dimensions = std::mem::take(&mut own.dimensions);
        if own != Answers::default() {
            return Err(Error::usage("--set takes only granularity, linking and schema here"));
        }
        let singular = || {
            let name = name.to_lowercase();
            name.strip_suffix("ies").map_or_else(
                || name.strip_suffix('s').unwrap_or(&name).to_owned(),
                |stem| format!("{stem}y"),
            )
        };
        let domain = Domain {
            note: self.note.unwrap_or_else(singular),
            fields: self.fields,
            dimensions,
            name: name.clone(),
        };
        let request = Request::new(format!("Add the domain {name}"), self.dry_run);
        reshape::propose(cx, request, |view, design, answers| {
            answers.domains.push(domain.clone());
            rutter_derive::derive(answers)?;
            match &collisions(view, design, &domain)[..] {
                [] => Ok(()),
                found => Err(Cause::Collision
                    .error(format!(
                        "the domain {name} collides with the vault:\n  {}",
                        found.join("\n  ")
                    ))
                    .hint("choose another name, another word with --note, or other fields")),
            }
        })
    }
}

/// What a new domain would collide with among the user's own files. `derive` checks generated ones.
fn collisions(view: &View, design: &Design, domain: &Domain) -> Vec<String> {
    view.preload();
    let (vault, stem, kind) = (&view.vault, path::stem_for(&domain.name), slug(&domain.note));
    let folder = path::join(&design.folders[Role::Notes.name()], &stem).unwrap_or_default();
    let inside = view.paths().find(|file| path::is_within(&fold(file), &fold(&folder)));
    let mut found = Vec::from_iter(inside.map(|file| format!("the folder {folder}/ holds {file}")));
    let name = slug(&domain.name);
    if vault.settings().is_some_and(|settings| settings.collections.contains_key(&name)) {
        found.push(format!("rutter.toml has a collection `{name}`"));
    }
    for (file, parsed) in view.notes_where(|file| {
        path::is_markdown(file) && !vault.is_private(file) && !path::is_proposal(file)
    }) {
        let schema = parsed.note.frontmatter.get("_schema").filter(|_| path::is_template(file));
        if fold(path::stem(file)) == stem {
            found.push(format!("{file} has the name of its map"));
        } else if path::is_template(file)
            && parsed.note.frontmatter.text("type").is_some_and(|own| slug(&own) == kind)
        {
            found.push(format!("{file} is a template for the type `{kind}`"));
        }
        let is_fixed = |field: &&String| {
            schema.is_some_and(|schema| schema["enums"].get(field.as_str()).is_some())
        };
        for field in domain.fields.iter().filter(is_fixed) {
            found.push(format!("{file} gives the field `{field}` fixed values"));
        }
    }
    found
}
