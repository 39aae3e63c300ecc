//! Which notes a search looks at. Filters apply before ranking, so a narrow one still fills a page.

use jiff::civil::Date;
use rutter_core::path;
use rutter_core::text::{count, fold};
use rutter_index::Entry;
use rutter_index::search::Corpus;
use rutter_vault::settings::{Patterns, Role};
use schemars::JsonSchema;
use serde::Deserialize;

use super::access::Access;
use super::field::FieldTest;
use crate::context::Context;
use crate::library::{Collection, Library, Refreshed, Shelf};
use crate::{Error, inherited, period};

#[derive(Default, PartialEq, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
#[command(next_help_heading = "Filters")]
pub(super) struct Filters {
    /// Which part of the vault [default: curated]
    #[arg(long)]
    scope: Option<Scope>,
    /// Only below this folder, or matching this glob (repeatable: any)
    #[arg(long, value_name = "PATH")]
    path: Vec<String>,
    /// Only in this collection (repeatable: any)
    #[arg(long, value_name = "NAME")]
    collection: Vec<String>,
    /// Only with this tag, or one nested below it (repeatable: all)
    #[arg(long)]
    tag: Vec<String>,
    /// Only with this frontmatter: FIELD=VALUE, FIELD!=VALUE, FIELD for any value, or <, <=, > or >= and a number or date (repeatable: all)
    #[arg(long = "where", value_name = "FIELD=VALUE")]
    #[serde(rename = "where")]
    fields: Vec<String>,
    /// Only notes dated on or after: 2026-03-14, 2026-03, 2026, today, yesterday, 10d or 3w
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only notes dated on or before
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
}

#[derive(Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Scope {
    /// All but sources, tasks, inbox and ops; everything, if there is no rutter.toml
    #[default]
    Curated,
    /// Past sessions: this device's digests, and every machine's records
    Sessions,
    /// Raw evidence
    Sources,
    /// Open and finished tasks
    Tasks,
    /// Everything
    All,
}

pub(super) struct Filter<'a> {
    library: &'a Library,
    access: Access<'a>,
    scope: Scope,
    paths: Patterns,
    /// The paths as given, for names that only look like globs.
    folders: Vec<String>,
    collections: Vec<&'a Collection>,
    tags: Vec<String>,
    fields: Vec<FieldTest>,
    since: Option<Date>,
    until: Option<Date>,
}

impl Filters {
    pub fn reach_archive(&self) -> bool {
        matches!(self.scope, Some(Scope::Sessions | Scope::All))
    }

    pub fn want_only_sessions(&self) -> bool {
        self.scope == Some(Scope::Sessions)
    }

    /// Whether the user has left it to rutter where to look.
    pub fn leave_place_open(&self) -> bool {
        self.scope.is_none() && self.path.is_empty() && self.collection.is_empty()
    }

    pub fn compile<'a>(
        &self,
        cx: &'a Context<'a>,
        library: &'a Library,
    ) -> Result<Filter<'a>, Error> {
        let period =
            |text: &Option<String>| text.as_deref().map(|text| period::parse(text, cx)).transpose();
        let within_vault =
            |given: &String| match std::path::Path::new(given).strip_prefix(library.vault.root()) {
                Ok(inside) => inside.to_string_lossy().into_owned(),
                Err(_) => given.clone(),
            };
        let (globs, folders): (Vec<String>, Vec<String>) =
            self.path.iter().map(within_vault).partition(|given| path::is_glob(given));
        Ok(Filter {
            library,
            access: Access::new(cx),
            scope: self.scope.unwrap_or_default(),
            paths: Patterns::new(&globs).map_err(Error::usage)?,
            folders: folders
                .iter()
                .chain(&globs)
                .map(|folder| fold(&path::inside(folder).unwrap_or_else(|| folder.clone())))
                .collect(),
            collections: self
                .collection
                .iter()
                .map(|name| library.collection(name))
                .collect::<Result<_, _>>()?,
            tags: self.tag.iter().map(|tag| fold(tag.trim_start_matches('#'))).collect(),
            fields: self
                .fields
                .iter()
                .map(|test| FieldTest::parse(test, cx))
                .collect::<Result<_, _>>()?,
            since: period(&self.since)?.map(|(first, _)| first),
            until: period(&self.until)?.map(|(_, last)| last),
        })
    }
}

impl Filter<'_> {
    pub fn admits(&self, shelf: usize, entry: &Entry) -> bool {
        self.in_scope(shelf, entry) && self.admits_in_any_scope(shelf, entry)
    }

    pub fn admits_in_any_scope(&self, shelf: usize, entry: &Entry) -> bool {
        self.passes(shelf, entry) && self.in_period(entry)
    }

    /// For a digest, whose shelf is not among the library's.
    pub fn admits_session(&self, archive: &Shelf, entry: &Entry) -> bool {
        self.has_properties(entry) && self.in_period(entry) && self.access.allows(archive, entry)
    }

    /// Why there is less to search than the user may think.
    pub fn remark(&self, shelves: &[Refreshed], corpus: &Corpus<'_>) -> Option<String> {
        let notes = || {
            shelves
                .iter()
                .enumerate()
                .flat_map(|(shelf, fresh)| fresh.snapshot.notes().map(move |entry| (shelf, entry)))
        };
        let undated = notes()
            .filter(|(shelf, entry)| {
                !self.in_period(entry)
                    && entry.date().is_none()
                    && self.in_scope(*shelf, entry)
                    && self.passes(*shelf, entry)
            })
            .count();
        if undated > 0 {
            Some(format!(
                "left out {} with no date in frontmatter or file name",
                count(undated, "note")
            ))
        } else if !corpus.is_empty() {
            None
        } else if notes().next().is_none() {
            Some(format!("there are no notes in {}", self.library.vault.root().display()))
        } else if notes().any(|(shelf, entry)| self.admits_in_any_scope(shelf, entry)) {
            Some("nothing in this scope passes the filters; try --scope all".into())
        } else {
            let is_known = |name: &String| {
                notes().any(|(_, entry)| entry.fields.iter().any(|(known, _)| known == name))
            };
            Some(match self.fields.iter().find(|test| !is_known(&test.name)) {
                Some(test) => {
                    format!("no note passes the filters; none has a field `{}`", test.name)
                }
                None => "no note passes the filters".into(),
            })
        }
    }

    fn in_scope(&self, shelf: usize, entry: &Entry) -> bool {
        let has_role = |role| self.library.role_of(shelf, &entry.path) == Some(role);
        let has_type =
            |kind: &str| entry.traits.iter().any(|(name, value)| name == "type" && value == kind);
        match self.scope {
            Scope::Curated => {
                let is_withheld =
                    |vault| crate::standpoint::is_withheld(vault, &entry.path, &entry.traits);
                self.library.is_curated(shelf, &entry.path)
                    && !entry
                        .traits
                        .iter()
                        .any(|(name, value)| name == "generated_by" && value == "rutter")
                    && !self.library.shelves[shelf].vault.as_ref().is_some_and(is_withheld)
            }
            Scope::Sessions => has_type("session"),
            Scope::Sources => has_role(Role::Sources),
            Scope::Tasks => {
                has_role(Role::Tasks) || has_type("task") || inherited::is_list(&entry.path)
            }
            Scope::All => true,
        }
    }

    fn passes(&self, shelf: usize, entry: &Entry) -> bool {
        let in_folder = || {
            let folded = fold(&entry.path);
            self.folders.iter().any(|folder| path::is_within(&folded, folder))
        };
        (self.folders.is_empty() || in_folder() || self.paths.matches(&entry.path))
            && (self.collections.is_empty()
                || self.collections.iter().any(|collection| collection.holds(shelf, &entry.path)))
            && self.has_properties(entry)
            && self.access.allows(&self.library.shelves[shelf], entry)
    }

    fn has_properties(&self, entry: &Entry) -> bool {
        self.tags.iter().all(|wanted| entry.tags.iter().any(|tag| path::is_within(tag, wanted)))
            && self.fields.iter().all(|test| test.passes(entry))
    }

    fn in_period(&self, entry: &Entry) -> bool {
        self.since.is_none_or(|first| entry.date().is_some_and(|date| date >= first))
            && self.until.is_none_or(|last| entry.date().is_some_and(|date| date <= last))
    }
}
