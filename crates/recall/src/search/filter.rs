//! Which notes a search looks at. Filters apply before ranking, so a narrow one still fills a page.

use std::ops::Range;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use rutter_context::{Context, Error, kinds, period};
use rutter_core::path;
use rutter_core::text::{count, fold};
use rutter_corpus::sources::numbered;
use rutter_corpus::{Collection, Place, Refreshed, SearchSources};
use rutter_index::Entry;
use rutter_index::search::Corpus;
use rutter_records::inherited;
use rutter_vault::settings::{Patterns, Role};
use schemars::JsonSchema;
use serde::Deserialize;

use super::field::FieldTest;

#[derive(Default, PartialEq, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
#[command(next_help_heading = "Filters")]
pub(super) struct Filters {
    /// Where to look [default: project; curated, with a filter that only notes have]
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
    /// Only notes dated, and turns begun, on or after: 2026-03-14, 2026-03, 2026, today, yesterday, 10d or 3w
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only those on or before
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scope {
    /// Curated notes, and this project's documents, sessions and commits
    Project,
    /// Notes: all but sources, tasks, inbox and ops; everything, if there is no rutter.toml
    Curated,
    /// The current repository's own Markdown files
    Documents,
    /// The current repository's commits
    Commits,
    /// Past sessions of all projects: this device's digests, and every machine's records
    Sessions,
    /// Raw evidence
    Sources,
    /// Open and finished tasks
    Tasks,
    /// Everything
    All,
}

pub(super) struct Filter<'a> {
    sources: &'a SearchSources,

    scope: Scope,
    /// Whose sessions the scope `project` holds; if absent, every project's.
    /// The project to whose sessions it keeps, once that is known.
    pub place: Option<&'a Place>,
    paths: Patterns,
    /// The paths as given, for names that only look like globs.
    folders: Vec<String>,
    collections: Vec<&'a Collection>,
    tags: Vec<String>,
    fields: Vec<FieldTest>,
    since: Option<Date>,
    until: Option<Date>,
    /// The same period, in seconds since 1970.
    pub seconds: Option<Range<i64>>,
}

impl Filters {
    pub fn of_scope(scope: Scope) -> Self {
        Self { scope: Some(scope), ..Self::default() }
    }

    /// A listing, and a filter that only notes can pass, ask for notes.
    pub fn scope(&self, has_words: bool) -> Scope {
        let usual =
            if has_words && !self.are_for_files() { Scope::Project } else { Scope::Curated };
        self.scope.unwrap_or(usual)
    }

    /// Whether any is of a kind that no commit passes.
    pub fn are_for_files(&self) -> bool {
        [&self.path, &self.collection, &self.tag, &self.fields]
            .iter()
            .any(|given| !given.is_empty())
    }

    pub fn compile<'a>(
        &self,
        cx: &'a Context<'a>,
        sources: &'a SearchSources,
        scope: Scope,
    ) -> Result<Filter<'a>, Error> {
        let period =
            |text: &Option<String>| text.as_deref().map(|text| period::parse(text, cx)).transpose();
        let within_vault =
            |given: &String| match std::path::Path::new(given).strip_prefix(sources.vault.root()) {
                Ok(inside) => inside.to_string_lossy().into_owned(),
                Err(_) => given.clone(),
            };
        let (globs, folders): (Vec<String>, Vec<String>) =
            self.path.iter().map(within_vault).partition(|given| path::is_glob(given));
        let collections = self.collection.iter().map(|name| sources.collection(name));
        let fields = self.fields.iter().map(|test| FieldTest::parse(test, cx));
        let since = period(&self.since)?.map(|(first, _)| first);
        let until = period(&self.until)?.map(|(_, last)| last);
        let start = |day: Date| {
            Some(day.to_zoned_datetime(TimeZone::system()).ok()?.timestamp().as_second())
        };
        let end = until.and_then(|last| start(last.tomorrow().ok()?)).unwrap_or(i64::MAX);
        Ok(Filter {
            sources,

            scope,
            place: None,
            paths: Patterns::new(&globs).map_err(Error::usage)?,
            folders: folders
                .iter()
                .chain(&globs)
                .map(|folder| fold(&path::inside(folder).unwrap_or_else(|| folder.clone())))
                .collect(),
            collections: collections.collect::<Result<_, _>>()?,
            tags: self.tag.iter().map(|tag| rutter_core::note::folded_tag(tag)).collect(),
            fields: fields.collect::<Result<_, _>>()?,
            since,
            until,
            seconds: since.or(until).map(|_| since.and_then(start).unwrap_or(i64::MIN)..end),
        })
    }
}

impl Filter<'_> {
    pub fn admits(&self, folder_id: usize, entry: &Entry) -> bool {
        self.in_scope(folder_id, entry) && self.admits_in_any_scope(folder_id, entry)
    }

    pub fn admits_in_any_scope(&self, folder_id: usize, entry: &Entry) -> bool {
        self.passes(folder_id, entry) && self.in_period(entry)
    }

    pub fn has_period(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    pub fn admits_day(&self, day: Date) -> bool {
        self.since.is_none_or(|first| day >= first) && self.until.is_none_or(|last| day <= last)
    }

    /// Why there is less to search than the user may think.
    pub fn remark(&self, folders: &[Refreshed], corpus: &Corpus<'_>) -> Option<String> {
        let notes = || numbered(folders, Refreshed::notes);
        let undated = notes()
            .filter(|(folder_id, entry)| {
                !self.in_period(entry)
                    && entry.date().is_none()
                    && self.in_scope(*folder_id, entry)
                    && self.passes(*folder_id, entry)
            })
            .count();
        if undated > 0 {
            let notes = count(undated, "note");
            Some(format!("left out {notes} with no date in frontmatter or file name"))
        } else if !corpus.is_empty() {
            None
        } else if notes().next().is_none() {
            Some(format!("there are no notes in {}", self.sources.vault.root().display()))
        } else if notes().any(|(folder_id, entry)| self.admits_in_any_scope(folder_id, entry)) {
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

    fn in_scope(&self, folder_id: usize, entry: &Entry) -> bool {
        let has_role = |role| self.sources.role_of(folder_id, &entry.path) == Some(role);
        let has_type = |kind| kinds::has(&entry.traits, "type", kind);
        let on = &self.sources.folders[folder_id];
        match self.scope {
            Scope::Project if on.is_archive() => {
                self.place.is_none_or(|place| place.holds_digest(entry))
            }
            Scope::Project if on.is_documents() => true,
            Scope::Documents => on.is_documents() || self.sources.is_checkout(folder_id),
            Scope::Commits => false,
            Scope::Project | Scope::Curated => {
                let is_withheld = |vault| kinds::is_withheld(vault, &entry.path, &entry.traits);
                self.sources.is_curated(folder_id, &entry.path)
                    && !kinds::has(&entry.traits, "generated_by", "rutter")
                    && !on.vault.as_ref().is_some_and(is_withheld)
            }
            Scope::Sessions => has_type("session"),
            Scope::Sources => has_role(Role::Sources),
            Scope::Tasks => {
                has_role(Role::Tasks) || has_type("task") || inherited::is_list(&entry.path)
            }
            Scope::All => true,
        }
    }

    fn passes(&self, folder_id: usize, entry: &Entry) -> bool {
        let in_folder = || {
            let folded = fold(&entry.path);
            self.folders.iter().any(|folder| path::is_within(&folded, folder))
        };
        (self.folders.is_empty() || in_folder() || self.paths.matches(&entry.path))
            && (self.collections.is_empty()
                || self.collections.iter().any(|one| one.holds(folder_id, &entry.path)))
            && self.has_properties(entry)
    }

    fn has_properties(&self, entry: &Entry) -> bool {
        self.tags.iter().all(|wanted| entry.tags.iter().any(|tag| path::is_within(tag, wanted)))
            && self.fields.iter().all(|test| test.passes(entry))
    }

    fn in_period(&self, entry: &Entry) -> bool {
        let by_date = || entry.date().is_some_and(|day| self.admits_day(day));
        self.seconds
            .as_ref()
            .is_none_or(|seconds| entry.has_turn_in(seconds).unwrap_or_else(by_date))
    }
}
