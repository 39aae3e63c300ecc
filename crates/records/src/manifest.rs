//! What a vault remembers of its derivation: the manifest, and the text of each file as generated,
//! which a later rutter could not make again and needs for a merge.

use std::collections::BTreeMap;

use rutter_context::{Error, View, state};
use rutter_core::{hash, path};
use rutter_derive::{Design, Dimension, File};
use rutter_vault::Vault;
use rutter_vault::settings::Role;
use serde::{Deserialize, Serialize};

const HASH_LENGTH: usize = 16;

/// A vault's design, and the files that were generated from it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    #[serde(flatten)]
    pub design: Design,
    /// Each folder that once played a role, with that role. Another machine may still have files there.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub former_folders: BTreeMap<String, String>,
    pub files: BTreeMap<String, Entry>,
}

/// One generated file, and the rule that produced it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// Where it is now; `note mv` keeps this up to date.
    pub path: String,
    /// Of the text as generated.
    pub hash: String,
    pub rule: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dimensions: Vec<Dimension>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading: Option<String>,
}

/// The generated files as they first were, by id.
#[derive(Default, Serialize, Deserialize)]
pub struct Originals {
    pub files: BTreeMap<String, Original>,
}

/// Where a file was generated, and with what text.
#[derive(Serialize, Deserialize)]
pub struct Original {
    pub path: String,
    pub text: String,
}

fn place(ops: &str, name: &str) -> String {
    format!("{ops}/derivation/{name}.json")
}

/// Whether the derivation writes files of this kind, which an ordinary proposal may not touch.
pub fn is_generated_path(vault: &Vault, file: &str) -> bool {
    let is_skill = matches!(file.split('/').collect::<Vec<_>>()[..], [".claude" | ".agents", "skills", name, "SKILL.md"] if !name.starts_with('.'));
    let is_visible = !path::parent(file).split('/').any(|name| name.starts_with('.'));
    is_skill
        || is_visible && (file.ends_with(".base") || path::file_name(file) == ".gitkeep")
        || ["manifest", "originals"].iter().any(|name| place(vault.folder(Role::Ops), name) == file)
}

impl Entry {
    pub fn is_edited(&self, text: &str) -> bool {
        hash::short(text.as_bytes(), HASH_LENGTH) != self.hash
    }
}

impl Manifest {
    /// Each file comes with the place where it lies.
    pub fn records(
        design: &Design,
        former_folders: BTreeMap<String, String>,
        files: &[(&File, String)],
    ) -> [(String, String); 2] {
        let entry = |(file, path): &(&File, String)| {
            let entry = Entry {
                path: path.clone(),
                hash: hash::short(file.text.as_bytes(), HASH_LENGTH),
                rule: file.rule.clone(),
                dimensions: file.dimensions.clone(),
                reading: file.reading.map(Into::into),
            };
            (file.id.clone(), entry)
        };
        let original = |(file, _): &(&File, String)| {
            (file.id.clone(), Original { path: file.path.clone(), text: file.text.clone() })
        };
        let manifest = Self {
            design: design.clone(),
            former_folders,
            files: files.iter().map(entry).collect(),
        };
        let originals = Originals { files: files.iter().map(original).collect() };
        let ops = &design.folders[Role::Ops.name()];
        [
            (place(ops, "manifest"), state::encode_readably(&manifest)),
            (place(ops, "originals"), state::encode_readably(&originals)),
        ]
    }

    pub fn load(view: &View) -> Result<Option<Self>, Error> {
        view.load(&place(view.vault.folder(Role::Ops), "manifest"))
    }

    /// For a command that works without one, and so need not fail on a damaged one.
    pub fn if_sound(view: &View) -> Option<Self> {
        Self::load(view).ok()?
    }

    pub fn originals(view: &View) -> Result<Originals, Error> {
        Ok(view.load(&place(view.vault.folder(Role::Ops), "originals"))?.unwrap_or_default())
    }

    /// The id and the entry of the file at `path`.
    pub fn at(&self, path: &str) -> Option<(&String, &Entry)> {
        self.files.iter().find(|(_, entry)| entry.path == path)
    }
}
