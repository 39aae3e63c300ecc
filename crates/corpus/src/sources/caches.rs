//! A model's vectors for each folder, and which notes that model may be shown.

use std::ops::Deref;

use rutter_context::kinds;
use rutter_encoder::Model;
use rutter_index::{Entry, Vectors};

use super::SearchSources;

/// One model's vector caches, in the order of the folders.
#[derive(Default)]
pub struct Caches<'a> {
    by_folder: Vec<Vectors>,
    /// Set if what is private in it must be kept from the model.
    guarded: Option<&'a SearchSources>,
}

impl SearchSources {
    pub fn caches(&self, model: &Model) -> Caches<'_> {
        let vectors = self.folders.iter().map(|indexed| indexed.index.vectors(model.id()));
        let guarded = (!model.may_see_private_text()).then_some(self);
        Caches { by_folder: vectors.collect(), guarded }
    }
}

impl Caches<'_> {
    /// Whether a note is to have vectors. One that is not is still found by its words.
    pub fn admits(&self, folder_id: usize, entry: &Entry) -> bool {
        self.guarded.is_none_or(|sources| {
            let indexed = &sources.folders[folder_id];
            !(indexed.is_archive()
                || indexed.is_documents()
                || indexed.vault.as_ref().is_some_and(|vault| vault.is_private(&entry.path))
                || kinds::asks_for_privacy(&entry.fields)
                || sources.home.is_private_at(&indexed.folder.join(&entry.path)))
        })
    }
}

impl Deref for Caches<'_> {
    type Target = [Vectors];

    fn deref(&self) -> &[Vectors] {
        &self.by_folder
    }
}
