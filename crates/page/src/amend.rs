//! `page amend`: the small changes that a note's own page offers. Unlike `note set`, it can cite
//! nothing new, and so is no way to read a repository's files.

use rutter_context::{Cause, Cx, Error, Op, Publish, period, require_unchanged};
use rutter_core::reference::Reference;
use rutter_gate::{Gate, Intent, Outcome, ProposalKind};
use rutter_records::Fields;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::standpoint;

/// Change a task's day and priority, drop a citation, or retire a note
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Amend {
    /// The reference of the whole note
    note: String,
    /// Its hash when it was shown
    seen: String,
    /// A day, or nothing to have none
    due: Option<String>,
    /// A number, or nothing to have none
    priority: Option<String>,
    /// One of its `sources`, as it is written
    uncite: Option<String>,
    /// Mark it as superseded, so that it is never recalled
    retire: bool,
}

impl Op for Amend {
    const NAME: &'static str = "page amend";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let Reference { root, path: file, .. } = Reference::of_file(&self.note);
        let mut vaults = cx.deciding_vaults()?.into_iter();
        let vault = vaults.find(|vault| standpoint::root_of(cx, vault) == root);
        let vault = vault.ok_or_else(|| Cause::PathRefused.error("this note is only read here"))?;
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let parsed = view.note(&file);
        let parsed = parsed.ok_or_else(|| Cause::NotFound.error(format!("{file} is gone")))?;
        require_unchanged(&file, Some(&self.seen), &parsed.hash())?;

        let (mut fields, mut verb) = (Fields::default(), "Schedule");
        match self.due.as_deref() {
            Some("") => fields.unset("due"),
            day => {
                let day = day.map(|day| period::due(day, cx)).transpose()?;
                fields.set("due", day.map(|day| day.to_string()));
            }
        }
        match self.priority.as_deref() {
            Some("") => fields.unset("priority"),
            number => {
                let number = number.map(str::parse::<u32>).transpose().map_err(Error::usage)?;
                fields.set("priority", number);
            }
        }
        if let Some(written) = &self.uncite {
            let mut sources = parsed.note.frontmatter.list("sources");
            let at = sources.iter().position(|source| source == written);
            sources.remove(at.ok_or_else(|| Cause::NotFound.error("it has no such source"))?);
            match sources.is_empty() {
                true => fields.unset("sources"),
                false => fields.set_list("sources", sources),
            }
            verb = "Drop a citation from";
        }
        if self.retire {
            fields.set("status", Some("superseded"));
            verb = "Retire";
        }
        let (text, project) = (fields.apply(&file, &parsed.text)?, parsed.note.field("project"));
        view.put(&file, text)?;
        let intent = Intent::new(ProposalKind::Edit, format!("{verb} {file}"));
        gate.edit(view, Intent { project, ..intent })
    }
}
