//! The built-in methodology library, unpacked into the cache so that it is searched and shown like
//! any collection.

use std::path::PathBuf;

use rutter_context::{Context, Error};
use rutter_core::hash;
use rutter_derive::library::NOTES;
use rutter_vault::disk;

/// Each version of the library has its own folder. A damaged note is written again.
pub fn folder(cx: &Context<'_>) -> Result<PathBuf, Error> {
    let all: String = NOTES.iter().flat_map(|(name, text)| [*name, *text]).collect();
    let folder =
        cx.environment.cache_folder()?.join("methodology").join(hash::short(all.as_bytes(), 8));
    for (name, text) in NOTES {
        let file = folder.join(format!("{name}.md"));
        if disk::read(&file)?.as_deref() != Some(text.as_bytes()) {
            disk::write(&file, text.as_bytes())?;
        }
    }
    Ok(dunce::canonicalize(&folder).map_err(rutter_vault::Error::io("open", &folder))?)
}
