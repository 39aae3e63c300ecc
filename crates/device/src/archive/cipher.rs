//! What the archive's remote is given: encrypted files, under names that tell nothing.

use std::io::{self, Read, Write};
use std::path::Path;

use age::{Decryptor, Encryptor, Identity, Recipient};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use rutter_context::{Cause, Error, state};
use rutter_core::hash;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::keys;

const LARGEST_FILE: u64 = 1 << 30;

/// The key that all of the user's machines share.
pub(super) struct Cipher {
    identities: Vec<Box<dyn Identity + Send + Sync>>,
    recipients: Vec<Box<dyn Recipient + Send>>,
    secret: String,
}

impl Cipher {
    pub fn of(file: &Path) -> Result<Self, Error> {
        let text = std::fs::read_to_string(file).map_err(rutter_vault::Error::io("read", file))?;
        let secret = text.lines().map(str::trim).filter(|line| !line.starts_with('#')).collect();
        Ok(Self {
            identities: keys::identities_in(file)?,
            recipients: keys::recipients_in(file)?,
            secret,
        })
    }

    /// Without the key, nobody can tell which text a name stands for.
    pub fn name(&self, text: &str) -> String {
        hash::short(format!("{}\n{text}", self.secret).as_bytes(), 24)
    }

    pub fn seal(&self, value: &impl Serialize) -> Result<Vec<u8>, Error> {
        let seal = || {
            let recipients = self.recipients.iter().map(|one| one.as_ref() as &dyn Recipient);
            let encryptor = Encryptor::with_recipients(recipients).map_err(io::Error::other)?;
            let mut output =
                GzEncoder::new(encryptor.wrap_output(Vec::new())?, Compression::default());
            output.write_all(&state::encode(value))?;
            output.finish()?.finish()
        };
        seal().map_err(|error| Cause::Io.error(error))
    }

    /// `name` is for the message.
    pub fn open<T: DeserializeOwned>(&self, name: &str, sealed: &[u8]) -> Result<T, Error> {
        let open = || {
            let keys = self.identities.iter().map(|one| one.as_ref() as _);
            let input = Decryptor::new_buffered(sealed)
                .and_then(|it| it.decrypt(keys))
                .map_err(io::Error::other)?;
            let mut bytes = Vec::new();
            GzDecoder::new(input).take(LARGEST_FILE).read_to_end(&mut bytes).map(|_| bytes)
        };
        let bytes = open().map_err(|error| {
            Cause::FileUnreadable.error(format!("this key does not open {name}: {error}"))
        })?;
        state::parse(Path::new(name), &bytes)
    }
}
