//! Citations of code that is checked out on a branch other than the main one.

use rutter_core::decode::decode;
use rutter_core::reference::Reference;

use super::{Evidence, cached, cited};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Commit {
    Trunk,
    /// Where the checkout's branch left it.
    Fork,
}

impl Evidence<'_> {
    /// Whether the citation holds on the main branch of a checkout that is on another.
    pub fn holds_on_trunk(&self, reference: &Reference) -> bool {
        self.holds_at(reference, Commit::Trunk) == Some(true)
    }

    /// Whether the checkout's branch only predates a change that the main branch has made.
    pub(super) fn trunk_has_dropped(&self, reference: &Reference) -> bool {
        self.holds_at(reference, Commit::Trunk) == Some(false)
            && self.holds_at(reference, Commit::Fork) == Some(true)
    }

    /// `None` unless the citation is of code that is checked out on a branch.
    fn holds_at(&self, reference: &Reference, at: Commit) -> Option<bool> {
        let place = self.place(&reference.root)?;
        let commit = if at == Commit::Trunk { place.trunk()? } else { place.fork()? };
        let read = || {
            let bytes = place.history().file_at(commit, &reference.path)?;
            Some(cited(&reference.path, decode(&bytes).ok()?))
        };
        let key = (reference.root.clone(), format!("{commit}\0{}", reference.path));
        let found = cached(&self.texts, key, read).zip(reference.pin.as_ref());
        Some(found.is_some_and(|(cited, pin)| {
            cited.find(&reference.part, pin, None).is_some()
                || self.in_other_form(reference, &cited).is_some()
        }))
    }
}
