//! `backup`: saves and restores what git does not hold, as a gzipped tar file. It starts with a
//! manifest; `private/` and `archive/` follow.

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
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

/// Save private/ and this device's archive to one file
///
/// The file is not encrypted, and only you may read it.
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Save {
    /// A new .tar.gz file, or a folder to make one in
    #[arg(value_name = "FILE")]
    file: PathBuf,
}

/// What a backup holds.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Saved {
    file: String,
    private_files: usize,
    sessions: usize,
    /// Links and the like, which are not followed.
    skipped: Vec<String>,
}

impl Op for Save {
    const NAME: &'static str = "backup save";
    type Access = Publish;
    type Reply = Saved;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Saved, Error> {
        let mut file = cx.environment.absolute(self.file);
        if file.is_dir() {
            file.push(format!("rutter-backup-{}.tar.gz", cx.now().strftime("%Y%m%d-%H%M%S")));
        }
        #[expect(clippy::disallowed_methods, reason = "a backup must leave nothing out")]
        let (vault, archive) = (cx.home_vault_if_any()?, Archive::of(&cx.for_all_projects())?);
        let folder = file.parent().unwrap_or(&file);
        let folder =
            dunce::canonicalize(folder).map_err(rutter_vault::Error::io("open", folder))?;
        if vault.as_ref().is_some_and(|vault| folder.starts_with(vault.root())) {
            return Err(Cause::PathRefused
                .error("a backup inside the vault could be committed, and is lost with it")
                .hint("name a file elsewhere"));
        } else if file.symlink_metadata().is_ok() {
            return Err(Cause::Conflict
                .error(format!("{} already exists", file.display()))
                .hint("name a new file, or a folder"));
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

        let write = || -> io::Result<()> {
            let temporary = tempfile::NamedTempFile::new_in(&folder)?;
            let zipped = GzEncoder::new(io::BufWriter::new(&temporary), Compression::fast());
            let mut tar = tar::Builder::new(zipped);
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
            tar.into_inner()?.finish()?.flush()?;
            temporary.as_file().sync_all()?;
            temporary.persist_noclobber(&file).map(drop).map_err(|error| error.error)
        };
        write().map_err(rutter_vault::Error::io("write", &file))?;
        let (file, sessions) = (file.display().to_string(), manifest.sessions.len());
        Ok(Saved { file, private_files, sessions, skipped })
    }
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
        format!(
            "Saved {} and {} to {}\n",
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
