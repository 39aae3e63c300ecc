//! Where things go: the folder of each role, the maps and the types of note. No two may collide.

use std::collections::{BTreeMap, BTreeSet};

use rutter_core::path;
use rutter_core::text::{fold, slug};
use serde::Serialize;

use crate::preset::{Section, Spec};
use crate::score::Positions;
use crate::{Answers, Dimension, Error, Word, words};

pub(crate) const ROLES: [&str; 10] =
    ["self", "notes", "facts", "graph", "projects", "tasks", "sources", "inbox", "ops", "private"];
pub(crate) const DASHBOARDS: &str = "dashboards";
/// Note types that rutter treats specially, which a user's word must not take.
const RESERVED_TYPES: [&str; 15] = [
    "map",
    "moc",
    "hub",
    "task",
    "reminder",
    "directive",
    "project",
    "charter",
    "proposal",
    "session",
    "page",
    "capability",
    "identity",
    "goals",
    "rationale",
];
const RESERVED_FIELDS: [&str; 14] = [
    "type",
    "description",
    "topics",
    "created",
    "title",
    "tags",
    "aliases",
    "status",
    "sources",
    "project",
    "superseded_by",
    "visibility",
    "batch",
    "queue_id",
];
/// Other files have these names, or a file with one of them is treated specially.
const RESERVED_STEMS: [&str; 14] = [
    "agents",
    "claude",
    "gemini",
    "charter",
    "index",
    "glossary",
    "coverage",
    "identity",
    "goals",
    "methodology",
    "manual",
    "extract",
    "create",
    "templates",
];
/// With the hub, this makes three maps.
const FEWEST_TOPICS: usize = 2;

pub(crate) fn folders(
    answers: &Answers,
    preset: &Spec,
    words: &BTreeMap<Word, String>,
) -> Result<BTreeMap<String, String>, Error> {
    let mut folders: BTreeMap<String, String> = ROLES.map(|role| (role.into(), role.into())).into();
    folders
        .extend(preset.folders.iter().map(|(role, folder)| (role.to_string(), folder.to_string())));
    let is_own = |word| answers.vocabulary.contains_key(&word);
    if is_own(Word::Note) || is_own(Word::Notes) || folders["notes"] == "notes" {
        folders.insert("notes".into(), path::stem_for(&words[&Word::Notes]));
    }
    for (role, given) in &answers.folders {
        let is_adopted = answers.adopted.is_some();
        if !ROLES.contains(&role.as_str()) {
            return Err(Error::invalid(
                format!("there is no role `{role}`"),
                format!("the roles are {}", ROLES.join(", ")),
            ));
        } else if !is_adopted && matches!(role.as_str(), "ops" | "private") && given != role {
            return Err(Error::refused(
                format!("the folder {role}/ keeps its name"),
                format!("leave out folders.{role}"),
            ));
        }
        let is_plain = |folder: &String| {
            !folder.is_empty()
                && path::is_portable(folder)
                && !folder.contains(['`', '{', '\'', '%'])
                && !folder.split('/').any(|name| name.starts_with('.') || name.starts_with('~'))
        };
        let folder = path::inside(given.trim()).filter(|folder| is_adopted || is_plain(folder));
        let folder = folder.ok_or_else(|| {
            Error::invalid(
                format!("`{given}` cannot be the folder of {role}"),
                "give a plain name inside the vault",
            )
        })?;
        folders.insert(role.clone(), folder);
    }
    if answers.adopted.is_none() {
        keep_apart(&folders)?;
    }
    Ok(folders)
}

fn keep_apart(folders: &BTreeMap<String, String>) -> Result<(), Error> {
    let all = || {
        folders
            .iter()
            .map(|(role, folder)| (role.as_str(), folder.as_str()))
            .chain([(DASHBOARDS, DASHBOARDS)])
    };
    for (role, folder) in all() {
        let remedy = |role: &str| format!("choose another word, or set folders.{role}");
        if let Some((other, _)) = all()
            .find(|(other, outer)| *other != role && path::is_within(&fold(folder), &fold(outer)))
        {
            let renamed = if [role, other].contains(&"notes") { "notes" } else { role };
            return Err(Error::refused(
                format!("{folder}/ would hold both the {role} and the {other}"),
                remedy(renamed),
            ));
        } else if path::is_template(&format!("{folder}/_"))
            || fold(folder).starts_with("archive") && role == "notes"
        {
            return Err(Error::refused(
                format!("what lies in a folder called {folder}/ is not checked as notes are"),
                remedy(role),
            ));
        }
    }
    Ok(())
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Map {
    pub title: String,
    /// The name in a link to it.
    pub stem: String,
    pub path: String,
}

pub(crate) struct Maps {
    pub hub: Map,
    /// With three tiers.
    pub area: Option<Map>,
    pub topics: Vec<Map>,
    /// In the order of the answers.
    pub domains: Vec<Map>,
}

pub(crate) fn maps(
    answers: &Answers,
    preset: &Spec,
    words: &BTreeMap<Word, String>,
    positions: &Positions,
    notes: &str,
) -> Result<Maps, Error> {
    let mut taken: BTreeSet<String> = RESERVED_STEMS.map(String::from).into();
    let mut map = |title: &str, has_folder: bool| {
        let plain = path::stem_for(title);
        let suffixed = (1..).map(|number| {
            if number == 1 { format!("{plain}-map") } else { format!("{plain}-map-{number}") }
        });
        let is_free = |stem: &String| {
            !taken.contains(stem) && !stem.ends_with("-template") && !stem.ends_with("-guide")
        };
        let stem = [plain.clone()].into_iter().chain(suffixed).find(is_free).unwrap_or_default();
        taken.insert(stem.clone());
        let below = if has_folder { format!("{stem}/{stem}.md") } else { format!("{stem}.md") };
        Map { title: title.into(), path: path::join(notes, &below).unwrap_or_default(), stem }
    };
    let mut titles = answers.topics.clone().unwrap_or_default();
    let wanted = if answers.topics.is_some() { FEWEST_TOPICS } else { usize::MAX };
    let mut seen = BTreeSet::new();
    titles.retain(|title| seen.insert(fold(title)));
    let spare = preset
        .topics
        .iter()
        .filter(|title| seen.insert(fold(title)))
        .take(wanted.saturating_sub(titles.len()));
    titles.extend(spare.map(|title| title.to_string()).collect::<Vec<_>>());

    let mut names: Vec<String> = titles
        .iter()
        .chain([&words[&Word::Hub], &words[&Word::Area]])
        .map(|title| slug(title))
        .collect();
    for domain in &answers.domains {
        if names.contains(&slug(&domain.name)) {
            return Err(Error::refused(
                format!("the domain {} collides with a map or a domain of that name", domain.name),
                "give it another name, or take the map out with topics-=NAME",
            ));
        }
        names.push(slug(&domain.name));
    }
    let is_nested = positions[&Dimension::Organization].value == "hierarchical";
    Ok(Maps {
        hub: map(&words[&Word::Hub], false),
        topics: titles.iter().map(|title| map(title, is_nested)).collect(),
        domains: answers.domains.iter().map(|domain| map(&domain.name, true)).collect(),
        area: (positions[&Dimension::Navigation].value == "3-tier")
            .then(|| map(&words[&Word::Area], false)),
    })
}

/// A type of note, which has a template.
pub(crate) struct NoteType {
    pub word: String,
    pub sections: &'static [Section],
}

impl NoteType {
    /// The value of `type`.
    pub fn name(&self) -> String {
        slug(&self.word)
    }
}

/// The main type, the preset's further ones, and then each domain's.
pub(crate) fn kinds(
    answers: &Answers,
    preset: &Spec,
    words: &BTreeMap<Word, String>,
) -> Result<Vec<NoteType>, Error> {
    let main = &words[&Word::Note];
    // A word that the preset has a template for takes that template over.
    let (same, others): (Vec<_>, Vec<_>) =
        preset.kinds.iter().copied().partition(|(word, _)| *word == slug(main));
    let mut kinds = vec![NoteType {
        word: main.clone(),
        sections: same.first().map_or(preset.sections, |(_, sections)| sections),
    }];
    kinds.extend(
        others.into_iter().map(|(word, sections)| NoteType { word: word.into(), sections }),
    );
    for domain in &answers.domains {
        if kinds.iter().any(|kind| kind.name() == slug(&domain.note)) {
            return Err(Error::refused(
                format!(
                    "the domain {} collides with the template for {}",
                    domain.name,
                    words::plural(&domain.note)
                ),
                "give its notes another word",
            ));
        } else if let Some(fixed) = domain.dimensions.keys().find(|dimension| !dimension.may_vary())
        {
            return Err(Error::refused(
                format!("a domain shares its vault's {}", fixed.name()),
                "it may differ in granularity, linking and schema",
            ));
        }
        for (index, field) in domain.fields.iter().enumerate() {
            let is_key = field.starts_with(|c: char| c.is_ascii_lowercase())
                && field.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
            if !is_key {
                return Err(Error::invalid(
                    format!("`{field}` cannot be a field's name"),
                    "use small letters, digits and underscores",
                ));
            } else if RESERVED_FIELDS.contains(&field.as_str())
                || field == preset.choice.0
                || domain.fields[..index].contains(field)
            {
                return Err(Error::refused(
                    format!(
                        "the field `{field}` of {} collides with one that has a meaning already",
                        domain.name
                    ),
                    format!("call it, say, {}_{field}", slug(&domain.note).replace('-', "_")),
                ));
            }
        }
        kinds.push(NoteType { word: domain.note.clone(), sections: &[] });
    }
    match kinds.iter().find(|kind| RESERVED_TYPES.contains(&kind.name().as_str())) {
        Some(kind) => Err(Error::refused(
            format!("a note of the type `{}` means something else to rutter", kind.name()),
            "choose another word for a note",
        )),
        None => Ok(kinds),
    }
}

/// Each verb names a skill.
pub(crate) fn check_verbs(words: &BTreeMap<Word, String>) -> Result<(), Error> {
    for (index, verb) in Word::VERBS.iter().enumerate() {
        if let Some(other) = Word::VERBS[..index]
            .iter()
            .find(|other| path::stem_for(&words[other]) == path::stem_for(&words[verb]))
        {
            return Err(Error::refused(
                format!(
                    "`{}` would name two skills, {} and {}",
                    words[verb],
                    other.name(),
                    verb.name()
                ),
                "give each its own verb",
            ));
        }
    }
    Ok(())
}
