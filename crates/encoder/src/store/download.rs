//! Downloads a model's files into a staging folder, and checks them.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::hub::Hub;
use super::pins;
use crate::bert::{Bert, Config};
use crate::cache::Cache;
use crate::model::{CONFIG, OPTIONAL, TOKENIZER, WEIGHTS};
use crate::recipe::Recipe;
use crate::tokens::Tokenizer;
use crate::{Error, safetensors};

const STALL_TIMEOUT: Duration = Duration::from_secs(30);

/// Large writes let the kernel cache the file in large pages, which are quicker to map.
const WRITE_BYTES: usize = 4 << 20;

struct Wanted {
    name: &'static str,
    url: String,
    bytes: u64,
    sha256: Option<&'static str>,
}

/// Fills `staging` with a model that is known to open.
pub fn into(
    staging: &Path,
    endpoint: &str,
    token: Option<&str>,
    model: &str,
    progress: &dyn Fn(u64, u64),
) -> Result<(), Error> {
    let hub = Hub::new(STALL_TIMEOUT, token);
    let repository = format!("{}/{model}/resolve", endpoint.trim_end_matches('/'));
    let files = list(&hub, &repository, model)?;
    let total = files.iter().map(|file| file.bytes).fold(0, u64::saturating_add);
    let mut done = 0;
    progress(done, total);
    for file in &files {
        save(&hub, file, staging, &mut |bytes| {
            done += bytes;
            progress(done, total.max(done));
        })?;
        // The staging folder is about to vanish, so errors must not point to it.
        check(staging, file.name).map_err(|error| match error {
            Error::Corrupt { reason, .. } => Error::Refused { url: file.url.clone(), reason },
            Error::Unsupported { reason, .. } => {
                Error::Unsupported { model: model.to_owned(), reason }
            }
            error => error,
        })?;
    }
    Ok(())
}

/// Lists the weights last, so that an unsuitable model is refused before the long transfer.
fn list(hub: &Hub, repository: &str, model: &str) -> Result<Vec<Wanted>, Error> {
    if let Some(pin) = pins::of(model) {
        let files = pin.files.iter().map(|&(name, bytes, sha256)| {
            let url = format!("{repository}/{}/{name}", pin.revision);
            Wanted { name, url, bytes, sha256: Some(sha256) }
        });
        return Ok(files.collect());
    }
    let mut files = Vec::new();
    for name in [CONFIG].into_iter().chain(OPTIONAL).chain([TOKENIZER, WEIGHTS]) {
        let url = format!("{repository}/main/{name}");
        match hub.size(&url) {
            Err(Error::NotOnHub(_)) if OPTIONAL.contains(&name) => {}
            bytes => files.push(Wanted { name, url, bytes: bytes?, sha256: None }),
        }
    }
    Ok(files)
}

fn save(
    hub: &Hub,
    file: &Wanted,
    staging: &Path,
    advance: &mut dyn FnMut(u64),
) -> Result<(), Error> {
    let path = staging.join(file.name);
    let failed = Error::io(&path);
    let refused = |reason| Error::Refused { url: file.url.clone(), reason };
    fs::create_dir_all(path.parent().unwrap_or(staging)).map_err(&failed)?;
    let output = File::options()
        .create(true)
        .truncate(false)
        .read(true)
        .write(true)
        .open(&path)
        .map_err(&failed)?;
    // A file that is as long as it should be may have been aligned since it came.
    if output.metadata().map_err(&failed)?.len() >= file.bytes {
        output.set_len(0).map_err(&failed)?;
    }
    let (mut hasher, mut received) = (Sha256::new(), 0);
    let mut earlier = BufReader::with_capacity(WRITE_BYTES, &output);
    while let piece @ [_, ..] = earlier.fill_buf().map_err(&failed)? {
        let length = piece.len();
        hasher.update(piece);
        earlier.consume(length);
        received += length as u64;
    }
    advance(received);
    let mut writer = BufWriter::with_capacity(WRITE_BYTES, &output);
    hub.get(&file.url, received, &mut |piece| {
        received += piece.len() as u64;
        if file.sha256.is_some() && received > file.bytes {
            return Err(refused(format!("it is longer than the expected {} bytes", file.bytes)));
        }
        hasher.update(piece);
        advance(piece.len() as u64);
        writer.write_all(piece).map_err(&failed)
    })?;
    let found: String = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    if let Some(expected) = file.sha256.filter(|expected| *expected != found) {
        return Err(refused(format!("its SHA-256 is {found}, not {expected}")));
    }
    writer.flush().and_then(|()| writer.get_ref().sync_all()).map_err(&failed)
}

/// Opens the file that has just arrived, as a model would.
fn check(staging: &Path, file: &str) -> Result<(), Error> {
    match file {
        CONFIG => Config::read(staging).map(drop),
        TOKENIZER => Tokenizer::open(staging, &Cache::default()).map(drop),
        WEIGHTS => safetensors::align(staging).and_then(|()| Bert::inspect(staging)),
        _ => Recipe::read(staging).map(drop),
    }
}
