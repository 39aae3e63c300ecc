//! Gives a new note the vault's own type and a place on a map, so that it can be come upon.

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

impl Filing {
    /// Without `topics`, the map is one whose whole title occurs in `about`, or else the hub.
    pub fn of(view: &View, topics: &[String], about: &str) -> Result<Self, Error> {
        let manifest = Manifest::if_sound(view);
        let is_ars = rutter_vault::foreign::is_ars_contexta(view.vault.root());
        let own_hub =
            manifest.as_ref().and_then(|manifest| Some(manifest.files.get(HUB)?.path.as_str()));
        let mut filing = Self::default();
        if own_hub.is_some() || is_ars || !topics.is_empty() {
            view.preload();
            let maps: Vec<(&str, String)> = view
                .notes_where(|file| {
                    view.vault.is_curated(file)
                        && !view.vault.is_private(file)
                        && !path::is_template(file)
                })
                .filter(|(_, map)| {
                    kinds::is_map(&map.note)
                        && !kinds::is_generated(&map.note)
                        && !map.note.is_superseded()
                })
                .map(|(file, map)| (file, map.note.title(file)))
                .collect();
            filing.maps = topics.iter().map(|name| named(&maps, name)).collect::<Result<_, _>>()?;
            let hub = maps
                .iter()
                .map(|(file, _)| *file)
                .find(|file| own_hub.map_or(check::is_hub(view, file), |hub| hub == *file));
            let about = remarks::topic(about);
            let fit = |(file, title): &(&'_ str, String)| {
                let is_subject = Some(*file) != hub && view.vault.is_in(Role::Notes, file);
                Some(remarks::topic(title))
                    .filter(|title| is_subject && !title.is_empty() && title.is_subset(&about))
                    .map(|title| (title.len(), file.to_string()))
            };
            if topics.is_empty() {
                filing.maps.extend(
                    maps.iter().filter_map(fit).max().map(|(_, file)| file).or(hub.map(Into::into)),
                );
            }
        }
        let Some(manifest) = &manifest else { return Ok(filing) };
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

    /// The value of `topics` for a note at `file`.
    pub fn topics(&self, view: &View, file: &str) -> Vec<String> {
        let links = Links::new(view);
        let link = |map: &String| format!("[[{}]]", mending::wiki_name(&links, file, map, false));
        self.maps.iter().map(link).collect()
    }

    /// Fills in what the note at `file` lacks. `stand_in` is a type that counts as none.
    pub fn complete(view: &mut View, file: &str, stand_in: Option<&str>) -> Result<(), Error> {
        let Some(parsed) = view.note(file).filter(|parsed| parsed.note.frontmatter.error.is_none())
        else {
            return Ok(());
        };
        let (known, mut fields) = (&parsed.note.frontmatter, Fields::default());
        let description = known.text("description");
        let words = description.iter().chain(&parsed.note.tags);
        let about = words.fold(parsed.note.title(file), |about, word| about + " " + word);
        let filing = Self::of(view, &[], &about)?;
        // Without a description it might break the schema of that type, and be refused.
        if known.word("type").as_deref() == stand_in && description.is_some() {
            let kind = filing.kind.clone();
            fields.set("type", kind.filter(|kind| kind != "note" || stand_in.is_none()));
        }
        if known.list("topics").is_empty() {
            fields.set_list("topics", filing.topics(view, file));
        }
        view.put(file, fields.apply(file, &parsed.text)?)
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

/// Every note of knowledge that the changes in `view` make. A published page is on its family's index.
pub(crate) fn file_new_notes(view: &mut View) -> Result<(), Error> {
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
    let new: Vec<String> = new.map(|(file, _)| file.to_owned()).collect();
    new.iter().try_for_each(|file| Filing::complete(view, file, None))
}
