//! A cache of the files that a survey has looked at and found to be no records, by a hash of each
//! one's name, size and time of change. Opening them all again would take most of the start hook's time.

use std::path::PathBuf;
use std::time::SystemTime;

use rutter_context::Context;
use rutter_vault::settings::Role;
use rutter_vault::walk::NoteFile;
use rutter_vault::{Vault, disk};

use super::RecordFile;

pub(super) struct NonRecordCache {
    file: Option<PathBuf>,
    stamps: foldhash::HashSet<u64>,
    started: SystemTime,
}

impl NonRecordCache {
    pub fn load(cx: &Context<'_>, vault: &Vault) -> Self {
        // What is a record depends on the roles, and on this version's rules.
        let rules =
            format!("{}{:?}", env!("CARGO_PKG_VERSION"), Role::ALL.map(|role| vault.folder(role)));
        let name = format!("{}-{}", vault.key(), rutter_core::hash::short(rules.as_bytes(), 8));
        let file = cx.environment.cache_folder().ok().map(|cache| cache.join("survey").join(name));
        let bytes = file.as_ref().and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
        Self {
            file,
            stamps: bytes.as_chunks().0.iter().map(|stamp| u64::from_le_bytes(*stamp)).collect(),
            started: SystemTime::now(),
        }
    }

    fn stamp(file: &NoteFile) -> u64 {
        let time = file.changed.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let seed = time.as_nanos() as u64 ^ file.size.rotate_left(40);
        xxhash_rust::xxh3::xxh3_64_with_seed(file.path.as_bytes(), seed)
    }

    pub fn has(&self, file: &NoteFile) -> bool {
        self.stamps.contains(&Self::stamp(file))
    }

    /// A second edit within one tick of the file system's clock would look the same, so a very
    /// recent file is left out. If the list cannot be written, the next survey is only slower.
    pub fn renew(&self, files: &[NoteFile], records: &[RecordFile]) {
        let records: foldhash::HashSet<&str> =
            records.iter().map(|record| record.path.as_str()).collect();
        let is_settled = |file: &NoteFile| {
            self.started.duration_since(file.changed).is_ok_and(|age| age.as_secs() >= 2)
        };
        let stamps: foldhash::HashSet<u64> = files
            .iter()
            .filter(|file| is_settled(file) && !records.contains(file.path.as_str()))
            .map(Self::stamp)
            .collect();
        if let Some(file) = self.file.as_ref().filter(|_| stamps != self.stamps) {
            let bytes: Vec<u8> = stamps.iter().flat_map(|stamp| stamp.to_le_bytes()).collect();
            let _ = disk::write_unflushed(file, &bytes);
        }
    }
}
