//! The entities that a vault's rows define. Rows that share an id are one entity.

use std::collections::{BTreeMap, HashMap};

use rutter_core::path;
use rutter_core::row::{Kind as RowKind, Row};
use rutter_core::text::{fold, one_line};
use schemars::JsonSchema;
use serde::Serialize;

use super::View;

/// A person, thing or concept that rows define, with all its names.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Entity {
    pub id: String,
    pub label: String,
    pub kind: String,
    pub aliases: Vec<String>,
    pub page: Option<String>,
    pub possibly_same_as: Vec<String>,
    /// No row outside `private/` defines it.
    #[serde(skip)]
    pub private: bool,
    /// Every row that defines it is kept only as history.
    #[serde(skip)]
    pub retired: bool,
}

/// A vault's entities, by id and by name.
#[derive(Default)]
pub struct Graph {
    pub entities: BTreeMap<String, Entity>,
    owners: HashMap<String, Vec<String>>,
}

impl Graph {
    /// From the files whose paths are `wanted`.
    pub fn of(view: &View, wanted: impl Fn(&str) -> bool) -> Self {
        let files = view.notes_where(|file| path::is_rows(file) && wanted(file));
        let rows =
            files.flat_map(|(file, parsed)| parsed.note.rows.iter().map(move |row| (file, row)));
        Self::of_rows(rows.map(|(file, row)| (row, view.vault.is_private(file))).collect())
    }

    /// Each row comes with whether it is private.
    pub fn of_rows(mut rows: Vec<(&Row, bool)>) -> Self {
        rows.sort_by_key(|(row, _)| (row.kind() == RowKind::Alias, row.is_retired()));
        let mut graph = Self::default();
        for (row, private) in rows {
            let entity = match (row.kind(), row.id(), row.text("entity")) {
                (RowKind::Entity, Some(id), _) => {
                    graph.entities.entry(id.into()).or_insert_with(|| Entity {
                        id: id.into(),
                        label: one_line(row.label().unwrap_or(id)),
                        kind: row.text("kind").or(row.text("type")).unwrap_or_default().into(),
                        private,
                        retired: row.is_retired(),
                        ..Entity::default()
                    })
                }
                (RowKind::Alias, _, Some(id)) => match graph.entities.get_mut(id) {
                    Some(entity) => entity,
                    None => continue,
                },
                _ => continue,
            };
            entity.private &= private;
            if !row.is_retired() {
                let page = row.text("page").or(row.text("target_path"));
                entity.page = entity.page.take().or(page.map(Into::into));
                let doubts = row.list("possibly_same_as");
                entity.possibly_same_as.extend(doubts.into_iter().map(Into::into));
                for alias in row.list("aliases").into_iter().map(one_line) {
                    if !entity.names().any(|name| fold(name) == fold(&alias)) {
                        entity.aliases.push(alias);
                    }
                }
            }
        }
        for entity in graph.entities.values().filter(|entity| !entity.retired) {
            for name in entity.names() {
                graph.owners.entry(fold(name)).or_default().push(entity.id.clone());
            }
        }
        graph
    }

    /// The entities that have `name` as their label or an alias.
    pub fn called(&self, name: &str) -> impl Iterator<Item = &Entity> {
        self.owners.get(&fold(&one_line(name))).into_iter().flatten().map(|id| &self.entities[id])
    }
}

impl Entity {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.label).chain(&self.aliases)
    }
}
