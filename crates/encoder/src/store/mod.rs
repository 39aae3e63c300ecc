//! The models folder: finding a model in it, and downloading one that is not there yet.

mod download;
mod hub;
mod pins;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::model::{OPTIONAL, Origin, REQUIRED};
use crate::{Error, Model};

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
/// Holds the files derived from models. No owner's name starts with a dot.
const DERIVED: &str = ".packed";

/// The folder that holds hub models, each in `<owner>/<name>/`.
#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
    endpoint: String,
    token: Option<String>,
}

impl Store {
    /// A store in `folder`, which is created by the first download.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), endpoint: DEFAULT_ENDPOINT.to_owned(), token: None }
    }

    /// Downloads from a mirror instead of `https://huggingface.co`.
    pub fn with_endpoint(self, url: impl Into<String>) -> Self {
        Self { endpoint: url.into(), ..self }
    }

    /// Sends the hub this access token.
    pub fn with_token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// Finds a model by its hub name (`owner/name`) or by the absolute path of its folder.
    ///
    /// Never uses the network. `None` means a hub model that has not been downloaded.
    pub fn find(&self, name: &str) -> Result<Option<Model>, Error> {
        if Path::new(name).is_absolute() {
            return self.model(name, name.into(), Origin::Local).map(Some);
        }
        let (owner, model) = split_name(name)?;
        match self.model(name, self.folder.join(owner).join(model), Origin::Hub) {
            Err(Error::Missing(_)) => Ok(None),
            found => found.map(Some),
        }
    }

    /// Finds a model, or else downloads it, calling `progress` with the bytes done and in all.
    ///
    /// If another process is downloading the same model, waits for it to finish.
    pub fn fetch(&self, name: &str, progress: &dyn Fn(u64, u64)) -> Result<Model, Error> {
        if let Some(model) = self.find(name)? {
            return Ok(model);
        }
        let (owner, model) = split_name(name)?;
        let parent = self.folder.join(owner);
        fs::create_dir_all(&parent).map_err(Error::io(&parent))?;
        let _lock = lock(&parent.join(format!(".{model}.lock")))?;
        if let Some(model) = self.find(name)? {
            return Ok(model);
        }

        let (staging, folder) = (parent.join(format!(".{model}.partial")), parent.join(model));
        // Only a pinned model's hashes tell whether what an earlier download left is sound. Should the
        // folder fail to go, writing over it fails with a better message.
        let is_pinned = pins::of(name).is_some();
        if !is_pinned {
            let _ = fs::remove_dir_all(&staging);
        }
        let outcome =
            download::into(&staging, &self.endpoint, self.token.as_deref(), name, progress)
                .and_then(|()| publish(&staging, &folder));
        if !is_pinned || !outcome.as_ref().is_err_and(Error::is_network) {
            let _ = fs::remove_dir_all(&staging);
        }
        outcome?;
        self.model(name, folder, Origin::Hub)
    }

    fn model(&self, name: &str, folder: PathBuf, origin: Origin) -> Result<Model, Error> {
        let is_pinned = origin == Origin::Hub && pins::of(name).is_some();
        Ok(Model::at(folder, origin, is_pinned)?.cached_in(&self.folder.join(DERIVED), name))
    }
}

/// Accepts only names that are safe both as a path within the store and in a URL.
fn split_name(name: &str) -> Result<(&str, &str), Error> {
    let is_safe = |part: &str| {
        (1..=96).contains(&part.len())
            && !part.starts_with('.')
            && !part.ends_with('.')
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    let parts = name.split_once('/').filter(|(owner, model)| is_safe(owner) && is_safe(model));
    parts.ok_or_else(|| Error::Name(name.to_owned()))
}

/// The file is never removed, since that would let two processes lock different files.
fn lock(path: &Path) -> Result<File, Error> {
    let file = File::create(path).map_err(Error::io(path))?;
    file.lock().map_err(Error::io(path))?;
    Ok(file)
}

/// Moves a finished download into place.
fn publish(staging: &Path, folder: &Path) -> Result<(), Error> {
    if !folder.exists() {
        return fs::rename(staging, folder).map_err(Error::io(folder));
    }
    // The folder holds part of a copy made by hand, and perhaps other files worth keeping.
    // The required files go last, so it looks complete only once the optional ones are there.
    for file in OPTIONAL.into_iter().chain(REQUIRED) {
        let (from, to) = (staging.join(file), folder.join(file));
        if from.exists() {
            fs::create_dir_all(to.parent().unwrap_or(folder)).map_err(Error::io(&to))?;
            fs::rename(from, &to).map_err(Error::io(&to))?;
        }
    }
    Ok(())
}
