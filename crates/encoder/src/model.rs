//! A folder of model files, and the id that tells its contents from another's.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

use crate::cache::Cache;
use crate::{Endpoint, Error, centre};

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";
pub(crate) const MODULES: &str = "modules.json";
pub(crate) const POOLING: &str = "1_Pooling/config.json";
pub(crate) const PROMPTS: &str = "config_sentence_transformers.json";
pub(crate) const SENTENCE_CONFIG: &str = "sentence_bert_config.json";

/// A folder that has these files holds a model.
pub(crate) const REQUIRED: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];
pub(crate) const OPTIONAL: [&str; 4] = [MODULES, POOLING, PROMPTS, SENTENCE_CONFIG];

/// Who looks after a model's folder.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// The store. Its files do not change, and keep their id when fetched again or copied.
    Hub,
    /// The user, who may change any byte in place, so modification times count towards the id.
    Local,
}

/// A folder that holds a model's files, or an endpoint that serves one.
#[derive(Clone, Debug)]
pub struct Model {
    folder: PathBuf,
    id: String,
    pub(crate) cache: Cache,
    /// It is one of the tested models, whose vectors need no [centre](crate::centre).
    pub(crate) is_pinned: bool,
    endpoint: Option<Endpoint>,
    sees_private_text: bool,
}

impl Model {
    pub(crate) fn at(folder: PathBuf, origin: Origin, is_pinned: bool) -> Result<Self, Error> {
        let mut hasher = Xxh3::new();
        for file in REQUIRED.into_iter().chain(OPTIONAL) {
            let path = folder.join(file);
            let metadata = match fs::metadata(&path) {
                Ok(metadata) => metadata,
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    return Err(Error::Io { path, cause });
                }
                Err(_) if REQUIRED.contains(&file) => return Err(Error::Missing(path)),
                Err(_) => continue,
            };
            hasher.update(file.as_bytes());
            if file == WEIGHTS {
                sample_weights(&path, metadata.len(), &mut hasher).map_err(Error::io(&path))?;
            } else {
                hasher.update(&metadata.len().to_le_bytes());
            }
            if origin == Origin::Local {
                let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
                let since_epoch = modified.duration_since(UNIX_EPOCH).unwrap_or_default();
                hasher.update(&since_epoch.as_nanos().to_le_bytes());
            }
        }
        let name = short_name(&folder);
        hasher.update(name.as_bytes());
        if !is_pinned {
            hasher.update(centre::KIND.as_bytes());
        }
        let id = labelled(&name, &hasher);
        Ok(Self {
            folder,
            id,
            cache: Cache::default(),
            is_pinned,
            endpoint: None,
            sees_private_text: true,
        })
    }

    /// A model at an endpoint. Two servers may give one name to different weights, so the address
    /// is part of the id.
    pub fn served(endpoint: Endpoint, sees_private_text: bool) -> Self {
        let mut hasher = Xxh3::new();
        hasher.update(format!("{} {}", endpoint.url, endpoint.model).as_bytes());
        let id = labelled(&endpoint.model, &hasher);
        Self {
            folder: PathBuf::new(),
            id,
            cache: Cache::default(),
            is_pinned: false,
            endpoint: Some(endpoint),
            sees_private_text,
        }
    }

    /// The endpoint that serves the model, unless it runs here.
    pub fn endpoint(&self) -> Option<&Endpoint> {
        self.endpoint.as_ref()
    }

    /// Whether callers may give it text that must not leave the user's hands.
    pub fn may_see_private_text(&self) -> bool {
        self.sees_private_text
    }

    /// Keeps what is derived from the model, which was asked for by `name`, in `folder`.
    pub(crate) fn cached_in(self, folder: &Path, name: &str) -> Self {
        Self { cache: Cache::new(folder, name, &self.id), ..self }
    }

    /// A short name, safe in file names, that changes when the weights do. It keys stored vectors.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The folder that holds the model's files; empty for an endpoint's.
    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

fn labelled(name: &str, hasher: &Xxh3) -> String {
    let label = name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    format!("{label:.24}-{:016x}", hasher.digest())
}

/// The model's name without its owner, in lower case.
pub(crate) fn short_name(folder: &Path) -> String {
    // Hugging Face's own cache keeps a model in `models--owner--name/snapshots/<commit>`.
    let cached = folder.parent().filter(|parent| parent.ends_with("snapshots"));
    let named = cached.and_then(Path::parent).unwrap_or(folder);
    let name = named.file_name().unwrap_or_default().to_string_lossy();
    name.rsplit("--").next().unwrap_or_default().to_lowercase()
}

/// Parses one of the model's JSON files; a file that is absent gives the default.
pub(crate) fn read_json<T: DeserializeOwned + Default>(
    folder: &Path,
    file: &'static str,
) -> Result<T, Error> {
    let path = folder.join(file);
    match fs::read(&path) {
        Ok(json) => serde_json::from_slice(&json).map_err(|e| Error::corrupt(folder, file, e)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound && OPTIONAL.contains(&file) => {
            Ok(T::default())
        }
        Err(cause) => Err(Error::Io { path, cause }),
    }
}

/// Hashes evenly spaced pieces of the tensor data. Training moves every number in a layer, so a
/// sample tells models apart. The header is left out because a download may have padded it.
fn sample_weights(path: &Path, length: u64, hasher: &mut Xxh3) -> io::Result<()> {
    const SAMPLES: u64 = 32;
    let mut file = File::open(path)?;
    let mut piece = [0; 256];
    let Some(last) = length.checked_sub(piece.len() as u64) else {
        return Ok(());
    };
    let mut header_length = [0; 8];
    file.read_exact(&mut header_length)?;
    let first = u64::from_le_bytes(header_length).saturating_add(8).min(last);
    hasher.update(&(last - first).to_le_bytes());
    for sample in 0..SAMPLES {
        file.seek(SeekFrom::Start(last - (last - first) / SAMPLES * sample))?;
        file.read_exact(&mut piece)?;
        hasher.update(&piece);
    }
    Ok(())
}
