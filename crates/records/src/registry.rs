//! The registry of sources, and for each the record of what was made of its spans. A file to an
//! item, under `ops/sources/`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rutter_context::view::places;
use rutter_context::{Context, Error, View, state};
use rutter_core::path;
use rutter_core::reference::{Reference, Root};
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extract::Format;

pub(crate) const SOURCES: &str = "sources";

/// Whether a source can still be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Availability {
    Present,
    Missing,
    Private,
    /// It holds secrets, which its copy and its work orders lack.
    Redacted,
    /// Removed on purpose, so citations of it are no fault.
    Retired,
}

/// A document that was registered so that notes can be learnt from it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    pub id: String,
    /// What citations name: the file itself, or the text that was made of it.
    pub path: String,
    /// The file that the text was made of, if that lies in the vault or a repository.
    pub original: Option<String>,
    pub title: String,
    /// Of the original's bytes.
    pub sha256: String,
    /// Of the text, whatever its line ends.
    pub pin: String,
    #[serde(rename = "type")]
    pub kind: Format,
    pub lines: u32,
    pub spans: usize,
    pub time: String,
    pub status: Availability,
    pub project: Option<String>,
    pub private: bool,
    /// The text is a copy or a conversion.
    pub copied: bool,
    /// The pin of the copy as it was made, which tells whether someone has edited it.
    pub made: Option<String>,
}

/// What an accepted result made of one work order.
#[derive(Default, Serialize, Deserialize)]
pub struct SourceResult {
    pub spans: Vec<Settled>,
    pub questions: Vec<Question>,
    /// For each new folder of pages, why it was made.
    pub families: BTreeMap<String, String>,
}

/// A span of a source that needs no more work, because it is cited or was set aside.
#[derive(Serialize, Deserialize)]
pub struct Settled {
    #[serde(rename = "ref")]
    pub reference: String,
    /// Absent if something cites it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_aside: Option<String>,
}

/// A question that a page must go on answering.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Question {
    pub question: String,
    /// A few words that occur in the page.
    pub answer: String,
    /// The path of the page that answers.
    pub page: String,
}

/// Where a source from outside any vault or repository lies. Only this device knows.
#[derive(Serialize, Deserialize)]
struct Origin {
    file: PathBuf,
}

/// The sources of a vault, sorted by path.
#[derive(Default)]
pub struct Registry {
    pub sources: Vec<Source>,
}

fn folder(vault: &Vault, private: bool) -> String {
    places::records(vault, SOURCES, private)
}

impl Registry {
    pub fn of(view: &View) -> Self {
        let files =
            view.record_files(SOURCES).filter(|file| path::conflict_original(file).is_none());
        Self::sorted(files.filter_map(|file| view.load(&file).ok()?).collect())
    }

    pub fn on_disk(vault: &Vault) -> Self {
        let folders =
            [false, true].into_iter().flat_map(|private| vault.locate(&folder(vault, private)));
        let files = folders.flat_map(|folder| disk::list(&folder)).filter(|file| file.is_file());
        Self::sorted(files.filter_map(|file| state::load(&file).ok()?).collect())
    }

    fn sorted(mut sources: Vec<Source>) -> Self {
        sources.retain(Source::has_sound_id);
        sources.sort_by(|a, b| a.path.cmp(&b.path));
        Self { sources }
    }

    pub fn cited_as(&self, path: &str) -> Option<&Source> {
        self.sources.iter().find(|source| source.path == path)
    }

    pub fn with_id(&self, id: &str) -> Option<&Source> {
        self.sources.iter().find(|source| source.id == id)
    }
}

impl Source {
    /// An id becomes part of paths.
    pub(crate) fn has_sound_id(&self) -> bool {
        !self.id.is_empty() && self.id.chars().all(|c| c.is_ascii_alphanumeric())
    }

    pub fn is_retired(&self) -> bool {
        self.status == Availability::Retired
    }

    pub fn reference(&self) -> Reference {
        Reference::of_file(&self.path)
    }

    pub fn save(&self, view: &mut View) -> Result<(), Error> {
        view.store(&format!("{}/{}.json", folder(&view.vault, self.private), self.id), self)
    }

    pub fn result_file(&self, vault: &Vault, order: &str) -> String {
        format!("{}/{}/{order}.json", folder(vault, self.private), self.id)
    }

    /// Each with its file.
    pub fn results(&self, view: &View) -> Vec<(String, SourceResult)> {
        let files = view.files_in(&format!("{}/{}", folder(&view.vault, self.private), self.id));
        files.into_iter().filter_map(|file| Some((file.clone(), view.load(&file).ok()??))).collect()
    }

    /// By pin: why each settled span was set aside, if it was.
    pub fn settled(&self, view: &View) -> BTreeMap<String, Option<String>> {
        let spans = self.results(view).into_iter().flat_map(|(_, result)| result.spans);
        spans
            .filter_map(|span| Some((Reference::parse(&span.reference).ok()?.pin?, span.set_aside)))
            .collect()
    }

    fn origin_file(&self, cx: &Context<'_>, vault: &Vault) -> Result<PathBuf, Error> {
        Ok(cx.state_folder(vault)?.join("origins").join(&self.id))
    }

    /// Where the original lies, if that is outside any vault or repository.
    pub fn noted_origin(&self, cx: &Context<'_>, vault: &Vault) -> Option<PathBuf> {
        Some(state::load::<Origin>(&self.origin_file(cx, vault).ok()?).ok()??.file)
    }

    pub fn forget_origin(&self, cx: &Context<'_>, vault: &Vault) -> Result<(), Error> {
        Ok(disk::remove(&self.origin_file(cx, vault)?)?)
    }

    pub fn note_origin(&self, cx: &Context<'_>, vault: &Vault, file: PathBuf) -> Result<(), Error> {
        state::save(&self.origin_file(cx, vault)?, &Origin { file })
    }
}

/// Whether `reference` cites the file that `path` names.
pub fn cites(reference: &Reference, path: &str) -> bool {
    reference.root != Root::Session && format!("{}{}", reference.root, reference.path) == path
}
