//! Tells cited text that has moved from a copy of it that was there all along.

use rutter_context::Depth;
use rutter_core::citation::Cited;
use rutter_core::decode::decode;
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::{hash, path};
use rutter_vault::settings::Role;
use rutter_vault::walk;

use super::{Evidence, cached, excerpt};

/// Files beyond this size are not looked through for text that has moved.
const SEARCHED_BYTES: u64 = 1 << 20;
const RECENT_VERSIONS: usize = 10;

impl Evidence<'_> {
    /// Whether the file had the cited text more often than it has now. A match that is left may
    /// then be an old duplicate, while the cited lines themselves have changed.
    pub(super) fn has_lost_a_twin(&self, reference: &Reference, pin: &str, cited: &Cited) -> bool {
        let Part::Lines(span) = reference.part else { return false };
        let copies = |cited: &Cited| cited.windows(pin, span.end - span.start + 1).count();
        let in_git = || {
            let place = self.place(&reference.root).filter(|_| self.depth == Depth::Thorough)?;
            let history = place.history();
            let mut versions = history
                .versions(&reference.path)
                .filter_map(|bytes| Some(super::cited(&reference.path, decode(&bytes).ok()?)))
                .take(RECENT_VERSIONS);
            versions
                .find(|old| old.text_of(&reference.part).is_some_and(|text| hash::pin(text) == pin))
                .map(|old| copies(&old))
        };
        excerpt::kept(self.vault, pin)
            .map(|kept| kept.copies)
            .or_else(in_git)
            .is_some_and(|before| before > copies(cited))
    }

    /// Follows a file that was moved or renamed, or a symbol that went to another file.
    pub(super) fn elsewhere(&self, reference: &Reference, pin: &str) -> Option<Reference> {
        let symbol = match &reference.part {
            Part::Symbol(name) => name.rsplit('.').next().and_then(|name| name.split('~').next()),
            _ => None,
        };
        let place = self
            .place(&reference.root)
            .filter(|_| symbol.is_some() || self.depth == Depth::Thorough)?;
        let files = cached(&self.listings, reference.root.clone(), || match self.view {
            Some(view) if reference.root == Root::ThisVault => {
                Some(view.paths().map(Into::into).collect())
            }
            _ => {
                let listing = walk::walk(&place.folder).ok()?;
                let notes = listing.notes.into_iter().map(|note| note.path);
                Some(notes.chain(listing.attachments).collect())
            }
        })?;
        let extension =
            |file: &str| path::file_name(file).rsplit_once('.').map(|(_, end)| end.to_owned());
        let is_namesake = |file: &str| path::file_name(file) == path::file_name(&reference.path);
        let is_record = |file: &str| {
            reference.root == Root::ThisVault
                && (self.vault.is_in(Role::Ops, file) || path::is_proposal(file))
        };
        let mut candidates: Vec<&String> = files
            .iter()
            .filter(|file| extension(file) == extension(&reference.path) && !is_record(file))
            .collect();
        candidates.sort_by_key(|file| !is_namesake(file));
        let old = self.old_text(reference);
        let telling = old
            .as_deref()
            .and_then(|old| old.lines().map(str::trim).max_by_key(|line| line.len()))
            .or(symbol);
        let length = old.as_ref().map(|old| old.lines().count() as u32);
        candidates.into_iter().find_map(|file| {
            let size = place.folder.join(file).metadata().map_or(0, |file| file.len());
            let text = (size <= SEARCHED_BYTES).then(|| self.read(&reference.root, file))??;
            let cited =
                telling.is_none_or(|line| text.contains(line)).then(|| super::cited(file, text))?;
            // Without the old text, only a namesake is worth hashing at every line.
            let part = match telling.is_some() || is_namesake(file) {
                true => cited.find(&reference.part, pin, length)?,
                false => cited
                    .text_of(&reference.part)
                    .filter(|text| hash::pin(text) == pin)
                    .map(|_| reference.part.clone())?,
            };
            let is_old_copy =
                symbol.is_none() && place.history().held_together(&reference.path, file);
            (!is_old_copy).then(|| Reference { path: file.clone(), part, ..reference.clone() })
        })
    }
}
