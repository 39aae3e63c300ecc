//! What the vault remembers of the past of forgotten files: receipts that name them, rejections, and
//! their earlier texts.

use std::time::Instant;

use rutter_context::{Content, Error, TIMEOUT};
use rutter_core::{hash, path};
use rutter_gate::ledger;
use rutter_vault::git::history::History;
use rutter_vault::settings::Role;
use rutter_vault::write::Receipt;

use super::traces::{Traces, is_in_vault};
use crate::receipts;
use crate::withdrawal::{Key, hash_of_text, outside_private};

impl Traces {
    /// Takes the names out of the receipts, and notes a hash of each text that the files have had.
    pub(super) fn clear_history(&mut self) -> Result<(), Error> {
        let vault = self.view.vault.clone();
        let (present, nameless) = (self.names.clone(), ledger::nameless(&vault));
        let edited: Vec<String> =
            self.files().1.into_iter().filter(|it| !vault.is_in(Role::Ops, it)).collect();
        // Latest first, since a later receipt tells what a file was called before, or was proposed in.
        for (file, mut receipt) in receipts::all(&self.view).into_iter().rev() {
            let earlier = receipt.files.iter().filter(|one| edited.contains(&one.path));
            self.texts.extend(earlier.filter_map(|one| one.before.clone()));
            if !receipt.files.iter().any(|one| self.names.contains(&one.path)) {
                continue;
            }
            self.add_earlier_names(&receipt)?;
            for one in receipt.files.iter_mut().filter(|one| self.names.contains(&one.path)) {
                for sha256 in [&one.before, &one.after].into_iter().flatten() {
                    self.texts.insert(sha256.clone());
                    if is_worth_a_key(&one.path) {
                        self.withdrawal
                            .forgotten
                            .insert(Key::Text(outside_private(&vault, &one.path), sha256).hash());
                    }
                }
                one.path.clone_from(&nameless);
            }
            receipt.reason = "A change to something that has been forgotten".into();
            self.view.put(&file, format!("{:#}\n", serde_json::json!(receipt)))?;
        }

        let history = History { folder: vault.root(), deadline: Instant::now() + TIMEOUT };
        for (file, change) in self.view.changes() {
            let is_forgotten = present.contains(file) && is_worth_a_key(file);
            let has_past = !vault.is_in(Role::Ops, file) && !vault.is_private(file);
            let earlier = has_past.then(|| history.versions(file)).into_iter().flatten();
            let now =
                if let Content::Text(text) = &change.new { Some(text.as_bytes()) } else { None };
            for bytes in
                change.old.clone().into_iter().chain(earlier).filter(|it| Some(&it[..]) != now)
            {
                let hashes = if is_forgotten {
                    &mut self.withdrawal.forgotten
                } else {
                    &mut self.withdrawal.struck
                };
                hashes.extend(
                    (is_forgotten || !vault.is_private(file))
                        .then(|| hash_of_text(&vault, file, &bytes)),
                );
                // For a clone that has renamed it meanwhile. No file is removed for this hash alone.
                hashes.extend((is_forgotten && has_past).then(|| hash_of_text(&vault, "", &bytes)));
                self.texts.insert(hash::sha256(&bytes));
            }
        }
        Ok(())
    }

    /// The proposal that `receipt` decided, with its rejection, and the path that a moved file had.
    fn add_earlier_names(&mut self, receipt: &Receipt) -> Result<(), Error> {
        let is_plain =
            |file: &str| path::is_note(file) && !path::is_proposal(file) || path::is_pdf(file);
        let made: Vec<_> =
            receipt.files.iter().filter(|it| it.before.is_none() && is_plain(&it.path)).collect();
        let gone: Vec<_> =
            receipt.files.iter().filter(|it| it.after.is_none() && is_plain(&it.path)).collect();
        for old in &gone {
            let is_same = |new: &&&rutter_vault::write::FileHashes| {
                new.after == old.before
                    || made.len() + gone.len() == 2
                    || new.path.ends_with(&format!("/{}", old.path))
            };
            if made.iter().filter(is_same).any(|new| self.names.contains(&new.path))
                && !self.view.exists(&old.path)
            {
                self.names.insert(old.path.clone());
            }
        }
        for one in receipt.files.iter().filter(|_| receipt.proposal.is_some()) {
            if path::is_proposal(&one.path) && !self.view.exists(&one.path) {
                self.names.insert(one.path.clone());
            } else if path::parent(&one.path).ends_with("/rejected") && one.path.ends_with(".json")
            {
                self.view.remove(&one.path)?;
            }
        }
        Ok(())
    }
}

/// Orders and results are made again with the same text if the source is learnt again on purpose.
fn is_worth_a_key(file: &str) -> bool {
    let is_source_record = path::parent(file).ends_with("/sources");
    is_in_vault(file) && (!file.ends_with(".json") || is_source_record)
}
