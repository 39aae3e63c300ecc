//! The one door through which a vault changes: lock, check, journal, write, receipt.

mod journal;
mod receipt;

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use journal::{FileChange, Journal};
pub use receipt::{FileHashes, Receipt};
use rutter_core::plan::Plan;

use crate::disk::{self, Lock};
use crate::{Error, Vault};

/// Holds the vault's write lock for as long as it lives.
pub struct VaultWriter {
    vault: Vault,
    journal: PathBuf,
    _lock: Lock,
}

impl VaultWriter {
    /// Takes the lock and finishes whatever a crash interrupted. `state` is this device's folder
    /// for the vault, outside it.
    pub fn open(vault: &Vault, state: &Path, timeout: Duration) -> Result<Self, Error> {
        let lock = Lock::acquire(&state.join("write.lock"), timeout)?.ok_or(Error::Busy)?;
        let writer = Self { vault: vault.clone(), journal: state.join("journal"), _lock: lock };
        if let Some(journal) = Journal::load(&writer.journal)? {
            journal.sweep(vault)?;
            match journal.carry_out(vault, &writer.journal) {
                // The interrupted plan was withdrawn, which is no reason to refuse the next one.
                Ok(()) | Err(Error::Conflict { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(writer)
    }

    /// Applies all of `plan` or none of it. There is no receipt if it changes nothing.
    pub fn apply(&self, plan: &Plan, now: Timestamp) -> Result<Option<Receipt>, Error> {
        let Some((journal, receipt)) = self.prepare(plan, now)? else { return Ok(None) };
        journal.save(&self.journal)?;
        journal.carry_out(&self.vault, &self.journal)?;
        Ok(Some(receipt))
    }

    fn prepare(&self, plan: &Plan, now: Timestamp) -> Result<Option<(Journal, Receipt)>, Error> {
        let mut changes = check(&self.vault, plan)?;
        if changes.is_empty() {
            return Ok(None);
        }
        let receipt = Receipt::new(plan, &changes, now);
        changes.push(receipt.file(&self.vault));
        Ok(Some((Journal::new(changes), receipt)))
    }
}

/// The old and new bytes of each file that `plan` would change.
fn check(vault: &Vault, plan: &Plan) -> Result<Vec<FileChange>, Error> {
    let mut changes: Vec<FileChange> = Vec::new();
    let twins = rutter_core::path::twins_among(plan.edits.iter().map(|edit| edit.path.as_str()));
    for edit in &plan.edits {
        let path = rutter_core::path::inside(&edit.path)
            .ok_or_else(|| Error::Outside(edit.path.clone()))?;
        if path.split('/').any(|part| part.eq_ignore_ascii_case(".git")) {
            return Err(Error::GitInternals(path));
        }
        let conflict = |conflict| Error::Conflict { path: edit.path.clone(), conflict };
        if let Some(earlier) = changes.iter_mut().find(|change| change.path == path) {
            earlier.new = edit.change.apply(earlier.new.as_deref()).map_err(conflict)?;
        } else {
            let old = disk::read_apart(&vault.locate(&path)?, twins.contains(&edit.path.as_str()))?;
            let new = edit.change.apply(old.as_deref()).map_err(conflict)?;
            changes.push(FileChange { path, old, new });
        }
    }
    changes.retain(|change| change.old != change.new);
    // Deletions come last, so that a file which moves is never in neither place. Where
    // letter case is ignored, a new spelling has to wait for the old to go; the journal holds both.
    let waits = |change: &FileChange| {
        twins.contains(&change.path.as_str())
            && change.old.is_none()
            && vault.root().join(&change.path).exists()
    };
    changes.sort_by_cached_key(|change| (waits(change), change.new.is_none()));
    Ok(changes)
}

#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "tests set up their own files")]
mod tests {
    use std::fs;

    use rutter_core::plan::Change;

    use super::*;

    /// Leaves things as a process would that died after writing `written` files of a plan.
    fn crash_after(written: usize) -> (tempfile::TempDir, Vault, PathBuf) {
        let scratch = tempfile::tempdir().unwrap();
        let (root, state) = (scratch.path().join("vault"), scratch.path().join("state"));
        disk::write(&root.join("log.md"), b"old\n").unwrap();
        let vault = Vault::open(&root).unwrap();
        let mut plan = Plan::new("test", "three files");
        plan.create("a.md", "a");
        plan.push("log.md", Change::Append { heading: String::new(), line: "new".into() });
        plan.create("deep/b.md", "b");
        let writer = VaultWriter::open(&vault, &state, Duration::ZERO).unwrap();
        let (journal, _) = writer.prepare(&plan, Timestamp::UNIX_EPOCH).unwrap().unwrap();
        journal.save(&writer.journal).unwrap();
        for change in &journal.changes[..written] {
            journal::put(&root.join(&change.path), &change.old, &change.new).unwrap();
        }
        drop(writer);
        (scratch, vault, state)
    }

    fn texts(vault: &Vault) -> [Option<String>; 3] {
        ["a.md", "log.md", "deep/b.md"].map(|path| fs::read_to_string(vault.root().join(path)).ok())
    }

    #[test]
    fn a_crash_at_any_step_is_finished_by_the_next_writer() {
        for written in 0..=4 {
            let (_scratch, vault, state) = crash_after(written);
            let temporary = vault.root().join(".rutter-x7Kq2Z");
            fs::write(&temporary, "half").unwrap();
            VaultWriter::open(&vault, &state, Duration::ZERO).unwrap();
            assert_eq!(texts(&vault), ["a", "old\nnew\n", "b"].map(|text| Some(text.into())));
            assert_eq!(disk::list(&vault.root().join("ops/receipts/1970-01")).len(), 1);
            assert!(!state.join("journal").exists() && !temporary.exists());
        }
    }

    #[test]
    fn an_edit_made_after_a_crash_wins_and_the_plan_is_withdrawn() {
        let (_scratch, vault, state) = crash_after(1);
        fs::write(vault.root().join("log.md"), "edited").unwrap();
        VaultWriter::open(&vault, &state, Duration::ZERO).unwrap();
        assert_eq!(texts(&vault), [None, Some("edited".into()), None]);
    }

    #[test]
    fn an_edit_made_after_the_receipt_leaves_the_plan_applied() {
        let (_scratch, vault, state) = crash_after(4);
        fs::write(vault.root().join("log.md"), "edited").unwrap();
        VaultWriter::open(&vault, &state, Duration::ZERO).unwrap();
        assert_eq!(texts(&vault), ["a", "edited", "b"].map(|text| Some(text.into())));
    }
}
