//! Which notes a search looks at. Filters apply before ranking, so a narrow one still fills a page.

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rutter_core::note::Link;
use rutter_core::text::{count, fold};
use rutter_core::{date, path};
use rutter_index::Entry;
use rutter_index::search::Corpus;
use rutter_vault::settings::{Patterns, Role};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Error;
use crate::context::Context;
use crate::library::{Collection, Library, Refreshed};

#[derive(Default, clap::Args, Deserialize, JsonSchema)]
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
    /// Only with this frontmatter: FIELD=VALUE, FIELD!=VALUE, or FIELD for any value (repeatable: all)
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
    /// The records of past sessions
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

struct FieldTest {
    name: String,
    value: Option<String>,
    negated: bool,
}

impl Filters {
    pub fn compile<'a>(&self, cx: &Context<'_>, library: &'a Library) -> Result<Filter<'a>, Error> {
        let period =
            |text: &Option<String>| text.as_deref().map(|text| period(text, cx)).transpose();
        let within_vault =
            |given: &String| match std::path::Path::new(given).strip_prefix(library.vault.root()) {
                Ok(inside) => inside.to_string_lossy().into_owned(),
                Err(_) => given.clone(),
            };
        let (globs, folders): (Vec<String>, Vec<String>) =
            self.path.iter().map(within_vault).partition(|given| path::is_glob(given));
        Ok(Filter {
            library,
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
            fields: self.fields.iter().map(|test| FieldTest::parse(test)).collect(),
            since: period(&self.since)?.map(|(first, _)| first),
            until: period(&self.until)?.map(|(_, last)| last),
        })
    }
}

impl Filter<'_> {
    pub fn admits(&self, shelf: usize, entry: &Entry) -> bool {
        self.in_scope(shelf, entry) && self.passes(shelf, entry) && self.in_period(entry)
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
                entry.date.is_none()
                    && !self.in_period(entry)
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
        } else if notes().any(|(shelf, entry)| self.passes(shelf, entry) && self.in_period(entry)) {
            Some("nothing in this scope passes the filters; try --scope all".into())
        } else {
            Some("no note passes the filters".into())
        }
    }

    fn in_scope(&self, shelf: usize, entry: &Entry) -> bool {
        let has_role = |role| shelf == 0 && self.library.vault.role_of(&entry.path) == Some(role);
        let has_type =
            |kind: &str| entry.fields.iter().any(|(name, value)| name == "type" && value == kind);
        match self.scope {
            Scope::Curated => self.library.is_curated(shelf, &entry.path),
            Scope::Sessions => has_type("session"),
            Scope::Sources => has_role(Role::Sources),
            Scope::Tasks => has_role(Role::Tasks) || has_type("task"),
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
            && self
                .tags
                .iter()
                .all(|wanted| entry.tags.iter().any(|tag| path::is_within(tag, wanted)))
            && self.fields.iter().all(|test| test.passes(entry))
    }

    fn in_period(&self, entry: &Entry) -> bool {
        self.since.is_none_or(|first| entry.date.is_some_and(|date| date >= first))
            && self.until.is_none_or(|last| entry.date.is_some_and(|date| date <= last))
    }
}

impl FieldTest {
    fn parse(test: &str) -> Self {
        let (name, value) = test
            .split_once('=')
            .map_or((test, None), |(name, value)| (name, Some(fold(value.trim()))));
        Self { name: fold(name.trim_end_matches('!').trim()), value, negated: name.ends_with('!') }
    }

    /// `director=Ada` also matches the link `[[Ada]]`.
    fn passes(&self, entry: &Entry) -> bool {
        let equals = |value: &String| {
            self.value.as_ref().is_none_or(|wanted| {
                value == wanted || value.starts_with("[[") && Link::wiki(value).target == *wanted
            })
        };
        entry.fields.iter().any(|(name, value)| *name == self.name && equals(value)) != self.negated
    }
}

/// The first and last day of the period that `text` names.
fn period(text: &str, cx: &Context<'_>) -> Result<(Date, Date), Error> {
    let ago = |days: i32| {
        cx.now()
            .to_zoned_datetime(TimeZone::system())
            .date()
            .checked_sub(days.clamp(0, 1_000_000).days())
            .ok()
    };
    let units = |suffix: char| {
        text.strip_suffix(suffix).and_then(|number| number.parse::<u16>().ok()).map(i32::from)
    };
    let day = match text {
        "today" => ago(0),
        "yesterday" => ago(1),
        _ => units('d').or_else(|| Some(units('w')? * 7)).map_or_else(|| date::parse(text), ago),
    };
    let month = || date::parse(&format!("{text}-01")).map(|first| (first, first.last_of_month()));
    let year = || date::parse(&format!("{text}-01-01")).map(|first| (first, first.last_of_year()));
    let period = day.map(|day| (day, day)).or_else(|| {
        if text.len() == 4 {
            year()
        } else if text.len() <= 7 {
            month()
        } else {
            None
        }
    });
    period.ok_or_else(|| {
        Error::usage(format!("`{text}` is not a date"))
            .hint("write 2026-03-14, 2026-03, 2026, today, yesterday, 10d or 3w")
    })
}
