//! Small JSON files of our own. Each carries a `format`, and a newer one is refused.

use std::path::Path;

use rutter_vault::disk;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::Error;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

pub fn load<T: DeserializeOwned>(file: &Path) -> Result<Option<T>, Error> {
    disk::read(file)?.map(|bytes| parse(file, &bytes)).transpose()
}

pub fn parse<T: DeserializeOwned>(file: &Path, bytes: &[u8]) -> Result<T, Error> {
    let invalid = |error| rutter_vault::Error::invalid(file, error);
    let Version { format } = serde_json::from_slice(bytes).map_err(invalid)?;
    rutter_vault::Error::check_format(file, format, FORMAT)?;
    Ok(serde_json::from_slice(bytes).map_err(invalid)?)
}

pub fn encode<T: Serialize>(content: &T) -> Vec<u8> {
    let json = serde_json::json!(Versioned { format: FORMAT, content });
    format!("{json}\n").into_bytes()
}

/// For a file in the vault, which people read and git merges by lines.
pub fn encode_readably<T: Serialize>(content: &T) -> String {
    format!("{:#}\n", serde_json::json!(Versioned { format: FORMAT, content }))
}

pub fn save<T: Serialize>(file: &Path, content: &T) -> Result<(), Error> {
    disk::create_private_folder(file.parent().unwrap_or(file))?;
    Ok(disk::write(file, &encode(content))?)
}

/// Whole or not at all, but not flushed: for a hook, which cannot wait for the disk.
pub fn write_unflushed<T: Serialize>(file: &Path, content: &T) -> Result<(), Error> {
    Ok(disk::write_unflushed(file, &encode(content))?)
}
