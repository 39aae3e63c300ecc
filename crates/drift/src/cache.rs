//! This crate's files in the cache folder. One that is damaged, or of another version, is as none.

use std::path::{Path, PathBuf};

use rutter_vault::disk;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Raise it with any change to what is stored, or to what is made of a patch.
const VERSION: u64 = 1;

pub(crate) fn file(cache: &Path, checkout: &Path, ending: &str) -> PathBuf {
    cache.join("drift").join(format!("{}.{ending}", disk::key_of(checkout)))
}

pub(crate) fn load<T: DeserializeOwned + Default>(file: &Path) -> T {
    let read = || {
        let bytes = disk::read(file).ok()??;
        let (sum, body) = bytes.split_first_chunk()?;
        (u64::from_le_bytes(*sum) == xxh3_64_with_seed(body, VERSION))
            .then(|| postcard::from_bytes(body).ok())?
    };
    read().unwrap_or_default()
}

/// If it fails, the work is only done again.
pub(crate) fn save(file: &Path, content: &impl Serialize) {
    if let Ok(body) = postcard::to_stdvec(content) {
        let sum = xxh3_64_with_seed(&body, VERSION).to_le_bytes();
        let _ = disk::write_unflushed(file, &[&sum[..], &body].concat());
    }
}
