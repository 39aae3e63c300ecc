//! `backup restore`: adds what a backup holds to what is here, and loses nothing of either.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use rutter_context::{Cause, Cx, Error, Op, Publish, Reply, Screen, TIMEOUT, project, state};
use rutter_core::plan::{Change, Plan};
use rutter_core::text::{count, printable};
use rutter_core::{hash, path};
use rutter_gate::{Gate, Purpose};
use rutter_sessions::{Archive, archive};
use rutter_vault::disk;
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keys::Keys;
use super::{ARCHIVE, MANIFEST, Manifest, PRIVATE, not_a_backup};

/// A plan is held in memory, so a large backup becomes several.
const PLAN_BYTES: usize = 32 << 20;

/// Bring private/ and the archive back from a backup
///
/// Nothing here is overwritten: where a private file differs, the backup's version is put beside
/// it. What you have had rutter forget on this device stays forgotten.
///
/// On a new machine, give --identity the key that `backup save` told you to keep.
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Restore {
    /// A file from `rutter backup save`
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// A file of age keys to try in place of this device's; repeatable
    #[arg(long = "identity", value_name = "FILE")]
    #[serde(default)]
    identities: Vec<PathBuf>,
    /// A file with the backup's passphrase on its first line
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
}

/// What was brought back from a backup.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Restored {
    private_files: usize,
    sessions: usize,
    /// The backup's versions of files that differ here.
    copies: Vec<String>,
}

impl Op for Restore {
    const NAME: &'static str = "backup restore";
    type Access = Publish;
    type Reply = Restored;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Restored, Error> {
        let file = cx.environment.absolute(self.file);
        let keys = Keys::of(cx, &self.identities, self.passphrase_file.as_deref())?;
        // The whole file is read first, so that a damaged one changes nothing.
        let (mut manifest, mut has_private) = (None, false);
        each_file(&file, &keys, &mut |name, bytes| {
            has_private |= path::is_within(name, PRIVATE);
            if name == MANIFEST {
                manifest = Some(state::parse::<Manifest>(&file, &bytes)?);
            }
            Ok(())
        })?;
        let manifest = manifest.ok_or_else(|| not_a_backup(&file, &"it has no manifest"))?;
        let vault = has_private.then(|| cx.home_vault()).transpose()?;
        vault.iter().try_for_each(|vault| rutter_gate::require_writer(cx, vault))?;
        #[expect(clippy::disallowed_methods, reason = "no fuller digest may be overwritten")]
        let archive = Archive::of(&cx.for_all_projects())?;
        let (_lock, gate) = (
            archive.lock(TIMEOUT)?,
            vault.as_ref().map(|vault| Gate::open(cx, vault, TIMEOUT)).transpose()?,
        );
        let is_wanted = |id: &str, entries: usize| match archive.summary(id) {
            _ if archive.is_forgotten(id) => false,
            Ok(Some(here)) if archive.has_digest(id) => here.entries < entries,
            // A damaged state is worth replacing; one that a later version wrote is not.
            Err(fault) => fault.cause != Cause::FormatNewer,
            Ok(_) => true,
        };
        let fuller = manifest.sessions.iter().filter(|(id, entries)| is_wanted(id, **entries));
        let wanted: HashSet<&str> = fuller.map(|(id, _)| id.as_str()).collect();
        let mut reply = Restored { sessions: wanted.len(), ..Restored::default() };
        let new_plan = || {
            let mut plan = Plan::new(cx.actor(), "Restore a backup");
            vault.iter().for_each(|vault| project::shield_private(vault, &mut plan));
            plan
        };
        let (mut plan, mut planned, mut summaries) = (new_plan(), 0, Vec::new());
        each_file(&file, &keys, &mut |name, bytes| {
            match (name.split_once('/'), vault.as_ref().zip(gate.as_ref())) {
                (Some((ARCHIVE, below)), _) => {
                    let (target, id) = (archive.folder().join(below), archive::id_in(below));
                    let is_extra = !manifest.sessions.contains_key(id)
                        && !archive.is_forgotten(id)
                        && !target.exists();
                    if wanted.contains(id) && below.ends_with(".json") {
                        summaries.push((target, bytes));
                    } else if wanted.contains(id) || is_extra {
                        disk::write(&target, &bytes)?;
                    }
                }
                (Some((PRIVATE, below)), Some((vault, gate))) if below != ".gitignore" => {
                    let (mut target, digest) =
                        (format!("{}/{below}", vault.folder(Role::Private)), hash::sha256(&bytes));
                    match disk::read(&vault.locate(&target)?)? {
                        _ if archive.is_forgotten(&digest) => return Ok(()),
                        // A log that has only grown since holds all that the backup does.
                        Some(there) if there.starts_with(&bytes) => return Ok(()),
                        Some(_) => {
                            target = path::conflict_copy(&target, &digest);
                            reply.copies.push(target.clone());
                        }
                        None => reply.private_files += 1,
                    }
                    planned += bytes.len();
                    plan.push(target, Change::Place { bytes });
                    if planned > PLAN_BYTES {
                        planned = 0;
                        gate.apply(Purpose::Restore, std::mem::replace(&mut plan, new_plan()))?;
                    }
                }
                _ => {}
            }
            Ok(())
        })?;
        // Last, as they say that a session is whole.
        summaries.iter().try_for_each(|(target, bytes)| disk::write(target, bytes))?;
        gate.map(|gate| gate.apply(Purpose::Restore, plan)).transpose()?;
        Ok(reply)
    }
}

fn each_file(
    file: &Path,
    keys: &Keys,
    each: &mut impl FnMut(&str, Vec<u8>) -> Result<(), Error>,
) -> Result<(), Error> {
    let damaged = |error: io::Error| not_a_backup(file, &error);
    let mut tar = tar::Archive::new(GzDecoder::new(keys.open(file)?));
    for entry in tar.entries().map_err(damaged)? {
        let (mut entry, mut bytes) = (entry.map_err(damaged)?, Vec::new());
        let written = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let name = path::inside(&written)
            .ok_or_else(|| not_a_backup(file, &format!("`{written}` leads outside it")))?;
        entry.read_to_end(&mut bytes).map_err(damaged)?;
        let is_temporary = disk::is_temporary(path::file_name(&name).as_ref());
        if entry.header().entry_type().is_file() && !is_temporary {
            each(&name, bytes)?;
        }
    }
    // The checksum follows the last entry, and age's mark of the end follows that.
    let mut unzipped = tar.into_inner();
    io::copy(&mut unzipped, &mut io::sink()).map_err(damaged)?;
    io::copy(&mut unzipped.into_inner(), &mut io::sink()).map(drop).map_err(damaged)
}

impl Reply for Restored {
    fn render(&self, _: &Screen) -> String {
        let copies = self.copies.iter().map(|copy| {
            format!("The backup's version of a file that differs is in {}\n", printable(copy))
        });
        let files = count(self.private_files, "private file");
        let total = format!("Restored {files} and {}.\n", count(self.sessions, "session"));
        copies.chain([total]).collect()
    }
}
