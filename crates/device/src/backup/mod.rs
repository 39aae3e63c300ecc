//! `backup`: saves and restores what git does not hold, as a gzipped tar file, encrypted with age.
//! It starts with a manifest; `private/` and `archive/` follow.

mod keys;
mod restore;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use rutter_context::{Cause, Cx, Error, Op, Publish, Reply, Screen, TIMEOUT, Unit, state};
use rutter_core::text::{count, printable};
use rutter_gate::Gate;
use rutter_sessions::Archive;
use rutter_vault::disk;
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use keys::Encryption;
pub(crate) use restore::Restore;

const MANIFEST: &str = "rutter-backup.json";
const PRIVATE: &str = "private";
const ARCHIVE: &str = "archive";

#[derive(Serialize, Deserialize)]
struct Manifest {
    time: jiff::Timestamp,
    /// How many entries each session's digest has, which tells the fuller of two.
    sessions: BTreeMap<String, usize>,
}

/// Save private/ and this device's archive to one encrypted file
///
/// The file is encrypted with age, by default to a key that is made once on this device. Keep a copy
/// of that key elsewhere: a new machine needs it to restore. Only a file inside rutter's own data
/// folder is left unencrypted.
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Save {
    /// A new file, or a folder to make one in
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// Encrypt to this age public key (age1…) instead; repeatable
    #[arg(long = "recipient", value_name = "KEY")]
    #[serde(default)]
    recipients: Vec<String>,
    /// Encrypt with the passphrase on the first line of this file instead
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
    /// Do not encrypt
    #[arg(long)]
    #[serde(default)]
    plain: bool,
}

/// What a backup holds.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Saved {
    file: String,
    private_files: usize,
    sessions: usize,
    /// Links and the like, which are not followed.
    skipped: Vec<String>,
    encrypted: bool,
    /// The file of this device's key, if the backup is encrypted to that.
    key_file: Option<String>,
}

impl Save {
    /// `folder` is the canonical one that the backup goes to.
    fn encryption(&self, cx: &Cx<'_, Publish>, folder: &Path) -> Result<Option<Encryption>, Error> {
        let own = dunce::canonicalize(cx.environment.data_folder()?);
        match (&self.recipients[..], &self.passphrase_file, self.plain) {
            ([], None, true) => Ok(None),
            // The key lies there too, and so does the archive itself.
            ([], None, false) if own.is_ok_and(|own| folder.starts_with(own)) => Ok(None),
            ([], None, false) => Encryption::to_device(cx).map(Some),
            ([], Some(file), false) => Encryption::with_passphrase(cx, file).map(Some),
            (recipients, None, false) => Encryption::to_recipients(recipients).map(Some),
            _ => Err(Error::usage("give only one of --recipient, --passphrase-file and --plain")),
        }
    }
}

impl Op for Save {
    const NAME: &'static str = "backup save";
    type Access = Publish;
    type Reply = Saved;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Saved, Error> {
        let mut file = cx.environment.absolute(&self.file);
        #[expect(clippy::disallowed_methods, reason = "a backup must leave nothing out")]
        let (vault, archive) = (cx.home_vault_if_any()?, Archive::of(&cx.for_all_projects())?);
        let folder = file.parent().filter(|_| !file.is_dir()).unwrap_or(&file);
        let folder =
            dunce::canonicalize(folder).map_err(rutter_vault::Error::io("open", folder))?;
        if vault.as_ref().is_some_and(|vault| folder.starts_with(vault.root())) {
            return Err(Cause::PathRefused
                .error("a backup inside the vault could be committed, and is lost with it")
                .hint("name a file elsewhere"));
        }
        let encryption = self.encryption(cx, &folder)?;
        if file.is_dir() {
            let time = cx.now().strftime("%Y%m%d-%H%M%S");
            let ending = if encryption.is_some() { ".age" } else { "" };
            file.push(format!("rutter-backup-{time}.tar.gz{ending}"));
        }
        let is_taken = || {
            Cause::Conflict
                .error(format!("{} already exists", file.display()))
                .hint("name a new file, or a folder")
        };
        if file.symlink_metadata().is_ok() {
            return Err(is_taken());
        }
        archive.catch_up_briefly(cx);
        let _quiet = (
            archive.lock(TIMEOUT)?,
            vault.as_ref().map(|vault| Gate::open(cx, vault, TIMEOUT)).transpose()?,
        );
        let (mut files, mut skipped) = (Vec::new(), Vec::new());
        if let Some(vault) = &vault {
            let private = vault.root().join(vault.folder(Role::Private));
            collect(&private, Path::new(PRIVATE), &mut files, &mut skipped)?;
        }
        let private_files = files.iter().filter(|(name, _)| !name.ends_with(".gitignore")).count();
        collect(archive.folder(), Path::new(ARCHIVE), &mut files, &mut skipped)?;
        let sessions =
            archive.summaries().into_iter().map(|summary| (summary.id, summary.entries)).collect();
        let manifest = Manifest { time: cx.now(), sessions };

        let pack = |output: &mut dyn Write| {
            let mut tar = tar::Builder::new(GzEncoder::new(output, Compression::fast()));
            let mut add = |name: &Path, bytes: &[u8]| {
                let mut header = tar::Header::new_gnu();
                header.set_size(bytes.len() as u64);
                header.set_mode(0o600);
                header.set_mtime(cx.now().as_second().unsigned_abs());
                tar.append_data(&mut header, name, bytes)
            };
            add(Path::new(MANIFEST), &state::encode(&manifest))?;
            for (done, (name, location)) in files.iter().enumerate() {
                add(name, &std::fs::read(location)?)?;
                cx.environment.report("Saving", Unit::Items, done + 1, files.len());
            }
            tar.into_inner()?.finish().map(drop)
        };
        let is_new = disk::create_private(&file, |output| {
            let mut output = io::BufWriter::new(output);
            match &encryption {
                Some(encryption) => encryption.write(&mut output, pack)?,
                None => pack(&mut output)?,
            }
            output.flush()
        })?;
        if !is_new {
            return Err(is_taken());
        }
        Ok(Saved {
            file: file.display().to_string(),
            private_files,
            sessions: manifest.sessions.len(),
            skipped,
            encrypted: encryption.is_some(),
            key_file: encryption.and_then(|it| Some(it.key_file?.display().to_string())),
        })
    }
}

fn not_a_backup(file: &Path, reason: &dyn std::fmt::Display) -> Error {
    Cause::FileInvalid
        .error(format!("{} is not a whole backup: {reason}", file.display()))
        .hint("nothing was restored")
}

fn collect(
    folder: &Path,
    name: &Path,
    files: &mut Vec<(PathBuf, PathBuf)>,
    skipped: &mut Vec<String>,
) -> Result<(), Error> {
    if !folder.exists() {
        return Ok(());
    }
    let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    for entry in entries.map_err(rutter_vault::Error::io("read", folder))? {
        let name = name.join(entry.file_name());
        match entry.file_type() {
            _ if entry.file_name() == ".lock" || entry.file_name() == ".git" => {}
            _ if disk::is_temporary(&entry.file_name()) => {}
            Ok(kind) if kind.is_dir() => collect(&entry.path(), &name, files, skipped)?,
            Ok(kind) if kind.is_file() && name.to_str().is_some() => {
                files.push((name, entry.path()))
            }
            _ => skipped.push(name.display().to_string()),
        }
    }
    Ok(())
}

impl Reply for Saved {
    fn render(&self, _: &Screen) -> String {
        let protection = match &self.key_file {
            Some(key) => format!(
                "It is encrypted with the key in {}\nKeep a copy of that key off this device, apart from the backup: nothing else can open it.",
                printable(key)
            ),
            None if self.encrypted => "It is encrypted.".into(),
            None => "It is not encrypted.".into(),
        };
        format!(
            "Saved {} and {} to {}\n{protection}\n",
            count(self.private_files, "private file"),
            count(self.sessions, "session"),
            printable(&self.file)
        )
    }

    fn notices(&self) -> Vec<String> {
        self.skipped
            .iter()
            .map(|file| format!("{file} is not saved: it is a link, or its name is not Unicode"))
            .collect()
    }
}
