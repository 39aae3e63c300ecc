//! The text that was made of a PDF, kept in the cache because making it is slow.

use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// What reading one version of a PDF gave.
#[derive(Default, Serialize, Deserialize)]
pub struct Extract {
    pub text: String,
    /// Why some or all of the text is missing.
    pub fault: Option<String>,
    /// It may be read if it is given more time.
    pub was_hurried: bool,
}

impl Extract {
    /// A damaged one is removed, so that it is made again.
    pub fn load(file: &Path) -> Option<Self> {
        let stored = std::fs::read(file).ok()?;
        let sound =
            stored.split_first_chunk().filter(|(sum, it)| **sum == xxh3_64(it).to_le_bytes());
        let extract = sound.and_then(|(_, bytes)| postcard::from_bytes(bytes).ok());
        if extract.is_none() {
            let _ = std::fs::remove_file(file);
        }
        extract
    }

    pub fn save(&self, file: &Path) -> std::io::Result<()> {
        let bytes = postcard::to_stdvec(self).map_err(std::io::Error::other)?;
        crate::replace(file, &[&xxh3_64(&bytes).to_le_bytes(), &bytes])
    }

    /// The text, or why there is none.
    pub fn into_text(self) -> Result<String, String> {
        if self.text.is_empty() { Err(self.fault.unwrap_or_default()) } else { Ok(self.text) }
    }

    pub(crate) fn text_in(file: &Path) -> Result<String, String> {
        Self::load(file).ok_or("its text has not been read yet")?.into_text()
    }
}
