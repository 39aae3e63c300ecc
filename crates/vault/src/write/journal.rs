//! The durable record of a write in progress, from which it is finished or withdrawn.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rutter_core::plan::Conflict;
use serde::{Deserialize, Serialize};

use crate::{Error, Vault, disk};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct FileChange {
    pub path: String,
    pub old: Option<Vec<u8>>,
    /// `None` deletes the file.
    pub new: Option<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Journal {
    format: u32,
    /// The last change writes the receipt.
    pub changes: Vec<FileChange>,
}

impl Journal {
    pub fn new(changes: Vec<FileChange>) -> Self {
        Self { format: FORMAT, changes }
    }

    pub fn load(file: &Path) -> Result<Option<Self>, Error> {
        let Some(bytes) = disk::read(file)? else { return Ok(None) };
        Error::check_format(file, postcard::from_bytes(&bytes).unwrap_or(FORMAT), FORMAT)?;
        postcard::from_bytes(&bytes).map(Some).map_err(|error| Error::invalid(file, error))
    }

    pub fn save(&self, file: &Path) -> Result<(), Error> {
        disk::write(file, &postcard::to_stdvec(self).map_err(|error| Error::invalid(file, error))?)
    }

    /// A killed writer leaves a temporary file, which the next sync would commit.
    pub fn sweep(&self, vault: &Vault) {
        let locations = self.changes.iter().flat_map(|change| vault.locate(&change.path));
        let folders: BTreeSet<PathBuf> =
            locations.filter_map(|location| Some(location.parent()?.into())).collect();
        folders.iter().for_each(|folder| disk::remove_temporaries(folder));
    }

    /// Writes whatever is not written yet, or on any fault puts the old bytes back; then removes
    /// `file`. If even that fails, `file` stays for the next writer.
    pub fn carry_out(&self, vault: &Vault, file: &Path) -> Result<(), Error> {
        let outcome = self.write(vault);
        if outcome.is_err() {
            self.withdraw(vault)?;
        }
        disk::remove(file)?;
        outcome
    }

    fn write(&self, vault: &Vault) -> Result<(), Error> {
        if let Some(receipt) = self.changes.last()
            && vault.locate(&receipt.path)?.exists()
        {
            return Ok(());
        }
        for change in &self.changes {
            // Editors ignore our lock, so look again just before each write.
            let location = vault.locate(&change.path)?;
            match disk::read(&location)? {
                current if current == change.old => put(&location, &change.new)?,
                current if current == change.new => {}
                _ => {
                    return Err(Error::Conflict {
                        path: change.path.clone(),
                        conflict: Conflict::Changed,
                    });
                }
            }
        }
        Ok(())
    }

    /// Restores only the files that still hold exactly what the plan wrote.
    fn withdraw(&self, vault: &Vault) -> Result<(), Error> {
        for change in self.changes.iter().rev() {
            let Ok(location) = vault.locate(&change.path) else { continue };
            match disk::read(&location) {
                Ok(current) if current == change.new => put(&location, &change.old)?,
                // It may hold the new bytes, so the journal has to stay.
                Err(error) if location.is_file() => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}

pub(super) fn put(location: &Path, bytes: &Option<Vec<u8>>) -> Result<(), Error> {
    match bytes {
        Some(bytes) => disk::write(location, bytes),
        None => disk::remove(location),
    }
}
