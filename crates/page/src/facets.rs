//! `page facets`: the folders, tags and fields by which a search can be narrowed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rutter_context::{Cx, Error, Op, Read, View};
use rutter_core::path;
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::standpoint;

const MOST: usize = 2000;
/// A longer value is a description, by which nobody filters.
const VALUE_BYTES: usize = 40;

/// List what the filters of a search may be given
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Facets {}

/// In each list, what most notes have comes first.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Known {
    folders: Vec<String>,
    tags: Vec<String>,
    /// As `FIELD=VALUE`.
    fields: Vec<String>,
}

#[derive(Default)]
struct Counts(BTreeMap<String, usize>);

impl Counts {
    fn add(&mut self, names: impl IntoIterator<Item = impl Into<String>>) {
        names.into_iter().for_each(|name| *self.0.entry(name.into()).or_default() += 1);
    }

    fn commonest(self) -> Vec<String> {
        let mut counts = Vec::from_iter(self.0);
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts.into_iter().take(MOST).map(|(name, _)| name).collect()
    }
}

impl Op for Facets {
    const NAME: &'static str = "page facets";
    type Access = Read;
    type Reply = Data<Known>;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Self::Reply, Error> {
        let [mut folders, mut tags, mut fields] = <[Counts; 3]>::default();
        for vault in standpoint::vaults(cx)? {
            let view = View::open(cx, &vault)?;
            view.preload();
            let is_own = |file: &str| !vault.is_in(Role::Ops, file) && !path::is_proposal(file);
            for (file, parsed) in view.notes_where(is_own) {
                let above = std::iter::successors(Some(file), |inner| Some(path::parent(inner)));
                folders.add(above.skip(1).take_while(|folder| !folder.is_empty()));
                tags.add(&parsed.note.tags);
                let short =
                    parsed.note.frontmatter.flatten().into_iter().filter(|(name, value)| {
                        (1..=VALUE_BYTES).contains(&value.len())
                            && !["tags", "title"].contains(&&**name)
                    });
                fields.add(short.map(|(name, value)| format!("{name}={value}")));
            }
        }
        let [folders, tags, fields] = [folders, tags, fields].map(Counts::commonest);
        Ok(Data(Known { folders, tags, fields }))
    }
}
