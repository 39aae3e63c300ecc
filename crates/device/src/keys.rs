//! Files of age keys.

use std::io::Write;
use std::path::Path;

use age::secrecy::ExposeSecret;
use age::{IdentityFile, NoCallbacks, Recipient, x25519};
use rutter_context::{Cause, Error};
use rutter_vault::disk;

/// If another process is quicker, its key is the one that stays.
pub(crate) fn make_unless_there(file: &Path, purpose: &str) -> Result<(), Error> {
    if file.exists() {
        return Ok(());
    }
    #[expect(deprecated, reason = "age before 1.3 cannot read a post-quantum key")]
    let key = x25519::Identity::generate();
    file.parent().into_iter().try_for_each(disk::create_private_folder)?;
    let text = format!(
        "# {purpose}\n# public key: {}\n{}\n",
        key.to_public(),
        key.to_string().expose_secret()
    );
    Ok(disk::create_private(file, |output| output.write_all(text.as_bytes())).map(drop)?)
}

pub(crate) fn recipients_in(file: &Path) -> Result<Vec<Box<dyn Recipient + Send>>, Error> {
    let recipients = keys_in(file)?.to_recipients().map_err(|error| not_a_key(file, &error))?;
    if recipients.is_empty() { Err(not_a_key(file, &"it is empty")) } else { Ok(recipients) }
}

fn keys_in(file: &Path) -> Result<IdentityFile<NoCallbacks>, Error> {
    let bytes = std::fs::read(file).map_err(rutter_vault::Error::io("read", file))?;
    IdentityFile::from_buffer(&bytes[..]).map_err(|error| not_a_key(file, &error))
}

pub(crate) fn identities_in(
    file: &Path,
) -> Result<Vec<Box<dyn age::Identity + Send + Sync>>, Error> {
    keys_in(file)?.into_identities().map_err(|error| not_a_key(file, &error))
}

fn not_a_key(file: &Path, reason: &dyn std::fmt::Display) -> Error {
    Cause::FileInvalid
        .error(format!("{} is not a file of age keys: {reason}", file.display()))
        .hint("it needs a line that starts with AGE-SECRET-KEY-")
}
