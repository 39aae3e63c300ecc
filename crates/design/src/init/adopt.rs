//! A folder that has notes already: what it is, and which of its folders play which role.

use std::collections::BTreeMap;
use std::path::Path;

use rutter_context::{Error, kinds};
use rutter_core::path;
use rutter_core::text::slug;
use rutter_derive::{Answers, Design, Dimension, Feature, File, Origin, Preset, Word, derive};
use rutter_vault::foreign::ArsTerms;
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk, foreign};

/// What people call these folders, likeliest first. A leading number, as in "00 Inbox", is ignored.
const USUAL_NAMES: [(Role, &[&str]); 5] = [
    (
        Role::Notes,
        &["notes", "zettelkasten", "permanent-notes", "evergreen", "zettel", "wiki", "pages"],
    ),
    (Role::Inbox, &["inbox"]),
    (Role::Sources, &["sources", "clippings", "raw"]),
    (Role::Tasks, &["tasks"]),
    (Role::Projects, &["projects"]),
];
const ARS_WORDS: [(Word, &str); 9] = [
    (Word::Note, "note"),
    (Word::Notes, "note_plural"),
    (Word::Map, "topic_map"),
    (Word::Description, "description"),
    (Word::Topics, "topics"),
    (Word::Related, "relevant_notes"),
    (Word::Extract, "reduce"),
    (Word::Connect, "reflect"),
    (Word::Revisit, "reweave"),
];

fn origin(vault: &Vault) -> Result<Option<Origin>, Error> {
    let root = vault.root();
    let is_note = |file: &str| {
        !kinds::is_house_rules(file)
            && !["readme", "license", "licence"].contains(&slug(path::stem(file)).as_str())
    };
    Ok(if foreign::is_agentplane(root) {
        Some(Origin::Agentplane)
    } else if foreign::is_ars_contexta(root) {
        Some(Origin::ArsContexta)
    } else if vault.walk()?.notes.iter().any(|note| is_note(&note.path)) {
        Some(if root.join(".obsidian").is_dir() { Origin::Obsidian } else { Origin::Folder })
    } else {
        None
    })
}

/// The user's `answers`, over what the folder itself shows.
pub(super) fn derive_for(folder: &Path, answers: Answers) -> Result<(Design, Vec<File>), Error> {
    let vault = folder.exists().then(|| Vault::open(folder)).transpose()?;
    let Some((origin, vault)) = vault.as_ref().map(origin).transpose()?.flatten().zip(vault) else {
        return Ok(derive(&answers)?);
    };
    let mut found = Answers { adopted: Some(origin), ..Answers::default() };
    if matches!(origin, Origin::Obsidian | Origin::Folder) {
        found.folders = usual_folders(&vault);
        // Someone who names a preset, or says how they work, wants what goes with it.
        let wants_all = answers.preset.is_some() || !answers.signals.is_empty();
        found.features = [Feature::Maps, Feature::Schemas, Feature::Methodology, Feature::Skills]
            .map(|feature| (feature, wants_all))
            .into();
    } else {
        found.folders =
            Role::ALL.map(|role| (role.name().into(), vault.folder(role).into())).into();
        found.features =
            [(Feature::HouseRules, false), (Feature::Identity, folder.join("self").is_dir())]
                .into();
    }
    // If an Ars Contexta vault's own vocabulary or dimensions are refused, derive without them.
    let with_terms = (origin == Origin::ArsContexta)
        .then(|| derive(&with_ars_terms(folder, found.clone()).overlaid(&answers)));
    Ok(with_terms.and_then(Result::ok).map_or_else(|| derive(&found.overlaid(&answers)), Ok)?)
}

fn with_ars_terms(folder: &Path, mut answers: Answers) -> Answers {
    let terms = ArsTerms::of(folder);
    answers.preset = Some(Preset::Custom);
    answers.vocabulary = ARS_WORDS
        .into_iter()
        .filter_map(|(word, term)| Some((word, terms.get(term)?.replace('_', " "))))
        .collect();
    let position = |dimension: Dimension| {
        Some((dimension, dimension.value(terms.get(&dimension.name())?).ok()?.to_owned()))
    };
    answers.dimensions = Dimension::ALL.into_iter().filter_map(position).collect();
    answers
}

fn usual_folders(vault: &Vault) -> BTreeMap<String, String> {
    let entries =
        disk::list(vault.root()).into_iter().filter(|entry| entry.is_dir() && !entry.is_symlink());
    let names: Vec<String> =
        entries.filter_map(|entry| Some(entry.file_name()?.to_str()?.to_owned())).collect();
    let bare = |name: &str| {
        slug(name).trim_start_matches(|c: char| c.is_ascii_digit() || c == '-').to_owned()
    };
    let found = |(role, usual): (Role, &[&str])| {
        let name = usual.iter().find_map(|usual| {
            names.iter().filter(|name| bare(name) == *usual).max_by_key(|name| name == usual)
        })?;
        Some((role.name().to_owned(), name.clone()))
    };
    let mut folders: BTreeMap<String, String> = USUAL_NAMES.into_iter().filter_map(found).collect();
    // On a system that ignores letter case, rutter would write into that folder anyway.
    for role in Role::ALL {
        let twins = names.iter().filter(|name| name.eq_ignore_ascii_case(role.name()));
        let twin = twins.max_by_key(|name| *name == role.name());
        if let Some(name) = twin {
            folders.entry(role.name().into()).or_insert(name.clone());
        }
    }
    let settings = disk::read_text(&vault.root().join(".obsidian/app.json")).ok().flatten();
    let settings: serde_json::Value =
        settings.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let for_new = settings["newFileFolderPath"]
        .as_str()
        .filter(|_| settings["newFileLocation"] == "folder")
        .and_then(path::inside);
    if let Some(folder) = for_new
        .filter(|folder| names.contains(folder) && !folders.values().any(|taken| taken == folder))
    {
        folders.entry(Role::Notes.name().into()).or_insert(folder);
    }
    folders
}

/// What changes for the files that `folder` has.
pub(super) fn consequences(folder: &Path, design: &Design, kept: &[String]) -> Vec<String> {
    let consequence = |role: Role| {
        let own = &design.folders[role.name()];
        match role {
            _ if disk::list(&folder.join(own)).is_empty() => None,
            Role::Private => {
                Some(format!("git will ignore new files in {own}/, and `sync` will not carry them"))
            }
            Role::Inbox => Some(format!(
                "{own}/ is the inbox: `rutter inbox` lists its notes, and a search needs --scope \
                 all for them"
            )),
            _ if !role.is_curated() => Some(format!(
                "{own}/ holds the {}, so a search needs --scope all for it; [roles] in \
                 rutter.toml can change that",
                role.name()
            )),
            _ => (own != role.name()).then(|| format!("{own}/ holds the {}", role.name())),
        }
    };
    let unlinked = kept.iter().filter(|file| {
        kinds::is_house_rules(file)
            && *file != "AGENTS.md"
            && !kept.iter().any(|file| file == "AGENTS.md")
    });
    let unlinked = unlinked.map(|file| {
        format!("add the line @AGENTS.md to your {file}, so that it brings the house rules")
    });
    let is_plain = matches!(design.answers.adopted, Some(Origin::Obsidian | Origin::Folder));
    let bare = (is_plain && !design.has(Feature::Maps)).then(|| {
        "no maps or templates were added; `rutter evolve set maps=on schemas=on methodology=on` \
         proposes them"
            .into()
    });
    Role::ALL.into_iter().filter_map(consequence).chain(unlinked).chain(bare).collect()
}
