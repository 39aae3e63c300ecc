//! What can go wrong with a vault.

use std::io;
use std::path::{Path, PathBuf};

use rutter_core::plan::Conflict;

/// Why a vault or a settings file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the folder {} is missing", .0.display())]
    Missing(PathBuf),
    #[error("{} is not a folder", .0.display())]
    NotAFolder(PathBuf),
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error("{} is not valid: {reason}", path.display())]
    Invalid { path: PathBuf, reason: String },
    #[error("{} has format {found}, and this rutter reads up to format {known}", path.display())]
    NewerFormat { path: PathBuf, found: u32, known: u32 },
    #[error("`{0}` lies outside the vault")]
    Outside(String),
    #[error("`{0}` belongs to git")]
    GitInternals(String),
    #[error("cannot write {path}: {conflict}")]
    Conflict { path: String, conflict: Conflict },
    #[error("another rutter process is writing to this vault")]
    Busy,
}

impl Error {
    /// For `map_err`: names what was being done, and to which file.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, path: path.into(), source }
    }

    pub fn invalid(path: &Path, reason: impl ToString) -> Self {
        Self::Invalid { path: path.into(), reason: reason.to_string().trim_end().to_owned() }
    }

    /// Refuses a stored format that is newer than the one this version knows.
    pub fn check_format(path: &Path, found: u32, known: u32) -> Result<(), Self> {
        if found > known {
            Err(Self::NewerFormat { path: path.into(), found, known })
        } else {
            Ok(())
        }
    }
}
