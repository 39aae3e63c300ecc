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

    /// A killed writer leaves temporary files, which the next sync would commit.
    pub fn sweep(&self, vault: &Vault) -> Result<(), Error> {
        let locations = self.changes.iter().flat_map(|change| vault.locate(&change.path));
        let folders: BTreeSet<PathBuf> =
            locations.filter_map(|location| Some(location.parent()?.into())).collect();
        folders.iter().for_each(|folder| disk::remove_temporaries(folder));
        self.settle(vault)
    }

    fn settle(&self, vault: &Vault) -> Result<(), Error> {
        self.changes.iter().try_for_each(|change| match vault.locate(&change.path) {
            Ok(location) => disk::settle(&location, [change.old.as_deref(), change.new.as_deref()]),
            Err(_) => Ok(()),
        })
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

    fn twins(&self) -> Vec<&str> {
        rutter_core::path::twins_among(self.changes.iter().map(|change| change.path.as_str()))
    }

    fn write(&self, vault: &Vault) -> Result<(), Error> {
        if let Some(receipt) = self.changes.last()
            && vault.locate(&receipt.path)?.exists()
        {
            return disk::flush_name(&vault.locate(&receipt.path)?);
        }
        let twins = self.twins();
        for change in &self.changes {
            let location = vault.locate(&change.path)?;
            let is_written = match disk::read_apart(&location, twins.contains(&&*change.path))? {
                current if current == change.old => put(&location, &change.old, &change.new)?,
                current if current == change.new => disk::flush_name(&location).map(|()| true)?,
                _ => false,
            };
            if !is_written {
                let path = change.path.clone();
                return Err(Error::Conflict { path, conflict: Conflict::Changed });
            }
        }
        Ok(())
    }

    /// Restores only the files that still hold exactly what the plan wrote.
    fn withdraw(&self, vault: &Vault) -> Result<(), Error> {
        self.settle(vault)?;
        let twins = self.twins();
        for change in self.changes.iter().rev() {
            let Ok(location) = vault.locate(&change.path) else { continue };
            match disk::read_apart(&location, twins.contains(&&*change.path)) {
                Ok(current) if current == change.new => {
                    put(&location, &change.new, &change.old)?;
                }
                // It may hold the new bytes, so the journal has to stay.
                Err(error) if location.is_file() => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Gives false, and changes nothing, if an editor has saved the file: editors ignore our lock.
pub(super) fn put(
    location: &Path,
    old: &Option<Vec<u8>>,
    new: &Option<Vec<u8>>,
) -> Result<bool, Error> {
    disk::swap(location, old.as_deref(), new.as_deref())
}
