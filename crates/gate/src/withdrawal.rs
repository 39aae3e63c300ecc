//! Changes that take things out of what syncs. No person reviews them, so they may add no note to it.

use rutter_context::{Cause, Content, Error, Pending, View};
use rutter_vault::settings::Role;

use crate::checked::Checked;
use crate::ledger::Gate;
use crate::outcome::Outcome;

impl Gate<'_> {
    /// Moves work into `private/`, or mends how it is named.
    pub fn withdraw(&self, view: &View, reason: &str) -> Result<Outcome, Error> {
        self.write(self.adding_nothing(view, reason)?)
    }

    /// Writes `view`, and keeps neither the old texts for `undo` nor the names of their files.
    pub fn forget(&self, view: &View) -> Result<(), Error> {
        self.write(self.adding_nothing(view, "Forget")?.for_good()).map(drop)
    }

    fn adding_nothing(&self, view: &View, reason: &str) -> Result<Checked, Error> {
        let is_added = |(file, change): &(&str, &Pending)| {
            change.old.is_none()
                && !matches!(change.new, Content::Gone)
                && !view.vault.is_private(file)
                && !view.vault.is_in(Role::Ops, file)
                && !crate::generated::is_at(view, file)
        };
        #[expect(clippy::disallowed_methods, reason = "a change is checked whole")]
        match view.whole().changes().find(is_added) {
            Some((file, _)) => {
                Err(Cause::PathRefused
                    .error(format!("`{reason}` may not add {file} without a review")))
            }
            None => Checked::of_the_gate(view, self.cx.actor(), reason),
        }
    }
}
