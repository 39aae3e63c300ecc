//! Gives a new note the vault's own type and a place on a map, so that it can be come upon.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use rutter_context::{Cause, Error, Links, View, kinds};
use rutter_core::text::slug;
use rutter_core::{path, remarks};
use rutter_derive::{Dimension, HUB, MAIN_TEMPLATE};
use rutter_records::{Fields, Manifest};
use rutter_vault::settings::Role;

use crate::{check, mending};

/// The type, template, folder and maps that a new note is given.
#[derive(Default)]
pub struct Filing {
    pub kind: Option<String>,
    pub template: Option<String>,
    /// If it does not belong directly in the folder of notes.
    pub folder: Option<String>,
    /// The paths of its maps.
    maps: Vec<String>,
}

/// What filing needs to know of a vault, read once for any number of notes.
pub(crate) struct Filer<'a> {
    view: &'a View,
    manifest: Option<Manifest>,
    /// Whether a note that names no map is given one.
    has_maps: bool,
    maps: OnceCell<Maps<'a>>,
    links: OnceCell<Links<'a>>,
}

struct Maps<'a> {
    /// Each one's path and title.
    all: Vec<(&'a str, String)>,
    hub: Option<&'a str>,
    /// The maps of subjects, each with the words of its title.
    subjects: Vec<(&'a str, BTreeSet<String>)>,
}

impl Filing {
    /// Without `topics`, the map is one whose whole title occurs in `about`, or else the hub.
    pub fn of(view: &View, topics: &[String], about: &str) -> Result<Self, Error> {
        Filer::of(view).filing(topics, about)
    }

    /// The value of `topics` for a note at `file`.
    pub fn topics(&self, view: &View, file: &str) -> Vec<String> {
        self.links(&Links::new(view), file)
    }

    fn links(&self, links: &Links<'_>, file: &str) -> Vec<String> {
        let link = |map: &String| format!("[[{}]]", mending::wiki_name(links, file, map, false));
        self.maps.iter().map(link).collect()
    }

    /// Fills in what the note at `file` lacks. `stand_in` is a type that counts as none.
    pub fn complete(view: &mut View, file: &str, stand_in: Option<&str>) -> Result<(), Error> {
        Filer::of(&view.clone()).complete(view, file, stand_in)
    }
}

impl<'a> Filer<'a> {
    pub fn of(view: &'a View) -> Self {
        let manifest = Manifest::if_sound(view);
        let has_maps = manifest.as_ref().is_some_and(|manifest| manifest.files.contains_key(HUB))
            || rutter_vault::foreign::is_ars_contexta(view.vault.root());
        Self { view, manifest, has_maps, maps: OnceCell::new(), links: OnceCell::new() }
    }

    fn maps(&self) -> &Maps<'a> {
        self.maps.get_or_init(|| {
            let (view, vault) = (self.view, &self.view.vault);
            view.preload();
            let all: Vec<(&str, String)> = view
                .notes_where(|file| {
                    vault.is_curated(file) && !vault.is_private(file) && !path::is_template(file)
                })
                .filter(|(_, map)| {
                    kinds::is_map(&map.note)
                        && !kinds::is_generated(&map.note)
                        && !map.note.is_superseded()
                })
                .map(|(file, map)| (file, map.note.title(file)))
                .collect();
            let own_hub = self.manifest.as_ref().and_then(|manifest| manifest.files.get(HUB));
            let is_hub =
                |file: &&str| own_hub.map_or(check::is_hub(view, file), |it| it.path == *file);
            let hub = all.iter().map(|(file, _)| *file).find(is_hub);
            let subjects = all
                .iter()
                .filter(|(file, _)| Some(*file) != hub && vault.is_in(Role::Notes, file))
                .map(|(file, title)| (*file, remarks::topic(title)))
                .filter(|(_, words)| !words.is_empty())
                .collect();
            Maps { all, hub, subjects }
        })
    }

    fn filing(&self, topics: &[String], about: &str) -> Result<Filing, Error> {
        let view = self.view;
        let maps = topics.iter().map(|name| named(&self.maps().all, name));
        let mut filing = Filing { maps: maps.collect::<Result<_, _>>()?, ..Filing::default() };
        if self.has_maps && topics.is_empty() {
            let (Maps { subjects, hub, .. }, about) = (self.maps(), remarks::topic(about));
            let fitting = subjects.iter().filter(|(_, words)| words.is_subset(&about));
            let best = fitting.map(|(file, words)| (words.len(), *file)).max();
            filing.maps.extend(best.map(|(_, file)| file).or(*hub).map(Into::into));
        }
        let Some(manifest) = &self.manifest else { return Ok(filing) };
        let first = filing.maps.first();
        // A map that was only guessed from the title does not give the note its domain's template.
        let of_domain = first
            .and_then(|map| manifest.at(map)?.0.strip_suffix(":map"))
            .filter(|id| id.starts_with("domain:"));
        let template = of_domain.filter(|_| !topics.is_empty()).map(|id| format!("{id}:template"));
        let is_nested = template.is_some()
            || of_domain.is_none() && manifest.design.at(Dimension::Organization) == "hierarchical";
        filing.folder = first
            .filter(|map| is_nested && view.vault.is_in(Role::Notes, map))
            .map(|map| path::parent(map).into());
        let template = manifest.files.get(template.as_deref().unwrap_or(MAIN_TEMPLATE));
        if let Some((entry, parsed)) =
            template.and_then(|entry| Some((entry, view.note(&entry.path)?)))
        {
            (filing.kind, filing.template) =
                (parsed.note.frontmatter.text("type"), Some(entry.path.clone()));
        }
        Ok(filing)
    }

    fn complete(&self, view: &mut View, file: &str, stand_in: Option<&str>) -> Result<(), Error> {
        let Some(parsed) = view.note(file).filter(|parsed| parsed.note.frontmatter.error.is_none())
        else {
            return Ok(());
        };
        let (known, mut fields) = (&parsed.note.frontmatter, Fields::default());
        let description = known.text("description");
        let words = description.iter().chain(&parsed.note.tags);
        let about = words.fold(parsed.note.title(file), |about, word| about + " " + word);
        let filing = self.filing(&[], &about)?;
        // Without a description it might break the schema of that type, and be refused.
        if known.word("type").as_deref() == stand_in && description.is_some() {
            let kind = filing.kind.clone();
            fields.set("type", kind.filter(|kind| kind != "note" || stand_in.is_none()));
        }
        if known.list("topics").is_empty() {
            let links = self.links.get_or_init(|| Links::new(self.view));
            fields.set_list("topics", filing.links(links, file));
        }
        view.put(file, fields.apply(file, &parsed.text)?)
    }

    pub fn file_new_notes(&self, view: &mut View) -> Result<(), Error> {
        new_notes(view).iter().try_for_each(|file| self.complete(view, file, None))
    }
}

fn named(maps: &[(&str, String)], given: &str) -> Result<String, Error> {
    let wanted = slug(given.trim_end_matches(".md"));
    let found = maps.iter().find(|(file, title)| {
        *file == given || [path::stem(file), title].map(slug).contains(&wanted)
    });
    found.map(|(file, _)| file.to_string()).ok_or_else(|| {
        let names: Vec<&str> = maps.iter().map(|(file, _)| path::stem(file)).collect();
        let known = if names.is_empty() {
            String::new()
        } else {
            format!("there are: {}; ", names.join(", "))
        };
        Cause::NotFound
            .error(format!("there is no map `{given}`"))
            .hint(known + "`rutter evolve set topics+=NAME` proposes one")
    })
}

/// Every note of knowledge that the changes in `view` make. A published page is filed as it is written.
fn new_notes(view: &View) -> Vec<String> {
    let is_plain = |file: &str| {
        view.note(file).is_some_and(|parsed| {
            check::is_knowledge(view, file, &parsed.note)
                && !kinds::is_map(&parsed.note)
                && parsed.note.field("epistemic_status").is_none()
        })
    };
    let new = view.changes().filter(|(file, change)| {
        change.old.is_none() && view.origin(file) == *file && is_plain(file)
    });
    new.map(|(file, _)| file.to_owned()).collect()
}

pub(crate) fn file_new_notes(view: &mut View) -> Result<(), Error> {
    Filer::of(&view.clone()).file_new_notes(view)
}
