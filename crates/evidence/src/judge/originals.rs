//! The files that registered sources were learnt from.

use std::path::PathBuf;

use rutter_context::Depth;
use rutter_core::reference::Reference;
use rutter_core::{hash, secrets};
use rutter_records::{Source, extract};

use super::Evidence;

impl Evidence<'_> {
    /// The file that `source` was learnt from, if this device knows where that should be.
    pub fn original_of(&self, source: &Source) -> Option<PathBuf> {
        let named = if source.copied { source.original.as_ref() } else { Some(&source.path) };
        let Some(named) = named else { return source.noted_origin(self.cx, self.vault) };
        let Reference { root, path, .. } = Reference::of_file(named);
        Evidence::new(self.cx, self.vault, Depth::Thorough).location(&root, &path)
    }

    /// For a copy whose original has changed: the text that would be made of it now.
    pub fn newer_text(&self, source: &Source) -> Option<String> {
        let file = (source.copied && !source.is_retired()).then(|| self.original_of(source))??;
        let bytes =
            std::fs::read(file).ok().filter(|bytes| hash::sha256(bytes) != source.sha256)?;
        extract::text(source.kind, &bytes).ok().map(|text| secrets::redact(&text).to_string())
    }
}
