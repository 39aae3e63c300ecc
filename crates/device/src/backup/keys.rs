//! Encrypts and opens backups with age. Nothing here asks a question, since a backup is often made
//! where there is no terminal.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use age::secrecy::SecretString;
use age::{DecryptError, Decryptor, Encryptor, Recipient, pq, scrypt, x25519};
use rutter_context::{Cause, Context, Error};

use super::not_a_backup;
use crate::keys::{identities_in, make_unless_there, recipients_in};

/// In the data folder, because people publish their configuration folders.
const KEY_FILE: &str = "backup-key.txt";
const AGE_MAGIC: &[u8] = b"age-encryption.org/";
/// As the age command has them. The library would go by this machine's speed, and a slower one
/// would then refuse the file.
const WORK_FACTOR: u8 = 18;
const MOST_WORK_FACTOR: u8 = 22;

/// For whom a backup is encrypted.
pub(super) struct Encryption {
    recipients: Vec<Box<dyn Recipient + Send>>,
    /// Set if it is for this device's own key.
    pub key_file: Option<PathBuf>,
}

impl Encryption {
    /// Makes the device's key if there is none.
    pub fn to_device(cx: &Context<'_>) -> Result<Self, Error> {
        let file = cx.environment.data_folder()?.join(KEY_FILE);
        make_unless_there(
            &file,
            "Opens rutter's backups: rutter backup restore BACKUP --identity THIS_FILE",
        )?;
        Ok(Self { recipients: recipients_in(&file)?, key_file: Some(file) })
    }

    #[expect(deprecated, reason = "most keys that people have are X25519 keys")]
    pub fn to_recipients(keys: &[String]) -> Result<Self, Error> {
        let parse = |key: &String| -> Result<Box<dyn Recipient + Send>, Error> {
            match (key.parse::<x25519::Recipient>(), key.parse::<pq::Recipient>()) {
                (Ok(key), _) => Ok(Box::new(key)),
                (_, Ok(key)) => Ok(Box::new(key)),
                // It is not repeated, since it may be the secret key by mistake.
                _ => {
                    Err(Error::usage("--recipient takes an age public key, which starts with age1")
                        .hint("`age-keygen -y KEY_FILE` prints it"))
                }
            }
        };
        let this =
            Self { recipients: keys.iter().map(parse).collect::<Result<_, _>>()?, key_file: None };
        this.encryptor().map_err(Error::usage)?;
        Ok(this)
    }

    pub fn with_passphrase(cx: &Context<'_>, file: &Path) -> Result<Self, Error> {
        let mut recipient = scrypt::Recipient::new(passphrase_in(cx, file)?);
        recipient.set_work_factor(WORK_FACTOR);
        Ok(Self { recipients: vec![Box::new(recipient)], key_file: None })
    }

    fn encryptor(&self) -> Result<Encryptor, age::EncryptError> {
        Encryptor::with_recipients(self.recipients.iter().map(|one| one.as_ref() as &dyn Recipient))
    }

    /// Writes to `output`, encrypted, what `fill` writes.
    pub fn write(
        &self,
        output: impl Write,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut stream = self.encryptor().map_err(io::Error::other)?.wrap_output(output)?;
        fill(&mut stream)?;
        stream.finish().map(drop)
    }
}

/// What a backup may be opened with.
pub(super) struct Keys {
    /// Read once, since a key may come through a pipe.
    given: Vec<Box<dyn age::Identity + Send + Sync>>,
    /// This device's key, which is tried if none is given.
    own: PathBuf,
    passphrase: Option<SecretString>,
}

impl Keys {
    pub fn of(
        cx: &Context<'_>,
        files: &[PathBuf],
        passphrase: Option<&Path>,
    ) -> Result<Self, Error> {
        let mut given = Vec::new();
        for file in files {
            given.extend(identities_in(&cx.environment.absolute(file))?);
        }
        Ok(Self {
            given,
            own: cx.environment.data_folder()?.join(KEY_FILE),
            passphrase: passphrase.map(|file| passphrase_in(cx, file)).transpose()?,
        })
    }

    /// The backup's gzipped bytes, whether or not it is encrypted.
    pub fn open(&self, backup: &Path) -> Result<Box<dyn Read>, Error> {
        let unreadable = || rutter_vault::Error::io("read", backup);
        let mut input = BufReader::new(File::open(backup).map_err(unreadable())?);
        if !input.fill_buf().map_err(unreadable())?.starts_with(AGE_MAGIC) {
            return Ok(Box::new(input));
        }
        let decryptor =
            Decryptor::new_buffered(input).map_err(|error| not_a_backup(backup, &error))?;
        let locked = |why: &str, hint: &str| {
            Cause::FileUnreadable
                .error(format!("{} is encrypted, and {why}", backup.display()))
                .hint(hint)
        };
        let outcome = if decryptor.is_scrypt() {
            let hint = "put its passphrase in a file, and name that with --passphrase-file";
            let passphrase =
                self.passphrase.clone().ok_or_else(|| locked("needs a passphrase", hint))?;
            let mut identity = scrypt::Identity::new(passphrase);
            identity.set_max_work_factor(MOST_WORK_FACTOR);
            match decryptor.decrypt(std::iter::once(&identity as _)) {
                Err(DecryptError::DecryptionFailed | DecryptError::KeyDecryptionFailed) => {
                    return Err(locked("the passphrase does not open it", hint));
                }
                outcome => outcome,
            }
        } else {
            let has_own = self.given.is_empty() && self.own.exists();
            let own = if has_own { identities_in(&self.own)? } else { Vec::new() };
            match decryptor.decrypt(self.given.iter().chain(&own).map(|one| one.as_ref() as _)) {
                Err(DecryptError::NoMatchingKeys) => {
                    let hint = format!(
                        "name its key with --identity FILE; the device that saved it keeps its key in ~/.local/share/rutter/{KEY_FILE}"
                    );
                    return Err(locked("no key here opens it", &hint));
                }
                outcome => outcome,
            }
        };
        Ok(Box::new(outcome.map_err(|error| not_a_backup(backup, &error))?))
    }
}

fn passphrase_in(cx: &Context<'_>, file: &Path) -> Result<SecretString, Error> {
    let file = cx.environment.absolute(file);
    let text = std::fs::read_to_string(&file).map_err(rutter_vault::Error::io("read", &file))?;
    let line = text.lines().next().filter(|line| !line.trim().is_empty());
    line.map(SecretString::from)
        .ok_or_else(|| Error::usage(format!("the first line of {} is empty", file.display())))
}
