//! What can go wrong in finding, fetching and running a model.

use std::io;
use std::path::{Path, PathBuf};

/// A failure to find, fetch or run a model. Each message is one line and includes its cause.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The name is neither a hub name nor an absolute path.
    #[error("{0:?} is not a model name: use `owner/name` or the absolute path of a folder")]
    Name(String),

    /// A local model folder lacks this file.
    #[error("the model file {0} is missing")]
    Missing(PathBuf),

    /// A file could not be read or written.
    #[error("cannot use {path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },

    /// The hub could not be reached, or a transfer broke off.
    #[error("cannot download {url}: {reason}")]
    Network { url: String, reason: String },

    /// The hub answered that it has no such file, or none that is public.
    #[error("the hub has no public file at {0}; check the model's name")]
    NotOnHub(String),

    /// A download is not the file it should be, and was discarded.
    #[error("refused the download of {url}: {reason}")]
    Refused { url: String, reason: String },

    /// A file in a model's folder is truncated or malformed.
    #[error("{file} is damaged ({reason}); delete {folder} and get the model again")]
    Corrupt { folder: PathBuf, file: &'static str, reason: String },

    /// An endpoint could not be reached, or gave no vectors.
    #[error("the embedding endpoint {url} failed: {reason}")]
    Endpoint { url: String, reason: String },

    /// `RUTTER_KERNEL` names no kernel that this CPU can run.
    #[error("RUTTER_KERNEL is {wanted:?}, but this CPU has only: {available}")]
    Kernel { wanted: String, available: String },

    /// The model, given by its folder or hub name, is sound but not of a kind this crate can run.
    #[error("the model {model} is not supported: {reason}")]
    Unsupported { model: String, reason: String },
}

impl Error {
    /// Whether the network is at fault, so that trying again later may succeed.
    pub fn is_network(&self) -> bool {
        matches!(self, Self::Network { .. })
    }

    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn corrupt(folder: &Path, file: &'static str, reason: impl ToString) -> Self {
        Self::Corrupt { folder: folder.to_owned(), file, reason: reason.to_string() }
    }

    pub(crate) fn unsupported(folder: &Path, reason: impl Into<String>) -> Self {
        Self::Unsupported { model: folder.display().to_string(), reason: reason.into() }
    }
}
