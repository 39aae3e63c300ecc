//! A fork's transcript begins with a copy of its parent's, often without saying so. The copied turns
//! belong to whichever of the two was digested first; the other counts them and leaves them out.
//!
//! To find that session among thousands, `.prompts/` lists a hash of each prompt beside a hash of
//! its session's id, in 256 files that are only added to. An entry proves nothing by itself: only
//! what the other digest's own keys hold is left out. `forget` keeps those keys, so that a fork
//! does not bring the turns back.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashSet;
use rutter_context::Error;
use rutter_hosts::transcript::{Content, Entry};
use rutter_hosts::{Forks, Host};
use rutter_vault::disk;
use xxhash_rust::xxh3::xxh3_64;

use super::summary::Summary;
use super::{Archive, FORGOTTEN};

const PROMPTS: &str = ".prompts";

/// What a prompt and its copies share.
pub(super) fn mark_of(host: Host, entry: &Entry) -> Option<u64> {
    let Content::User(text) = &entry.content else { return None };
    let time = match host.forks() {
        Forks::KeepTimes => entry.time.map(|time| time.as_millisecond()),
        Forks::ChangeTimes => None,
        Forks::Unknown => return None,
    };
    Some(xxh3_64(format!("{}\n{}\n{text}", entry.id, time.unwrap_or(0)).as_bytes()))
}

impl Archive {
    pub(super) fn note_prompts(&self, id: &str, marks: &[u64]) -> Result<(), Error> {
        let mut additions: BTreeMap<PathBuf, String> = BTreeMap::new();
        for &mark in marks {
            *additions.entry(self.prompts_file(mark)).or_default() +=
                &format!("{mark:016x} {}\n", hash_of(id));
        }
        Ok(additions
            .iter()
            .try_for_each(|(file, lines)| disk::append_flushed(file, lines.as_bytes()))?)
    }

    /// The marks of all prompts. It reads every list, so it is for an archive of one session.
    pub(super) fn prompts_noted(&self) -> Vec<u64> {
        let lists = disk::list(&self.folder.join(PROMPTS));
        let listed: String =
            lists.iter().filter_map(|it| std::fs::read_to_string(it).ok()).collect();
        listed.lines().filter_map(|line| u64::from_str_radix(line.get(..16)?, 16).ok()).collect()
    }

    /// The other sessions that had the prompt `mark`: the ids of those in the archive, and the hashes
    /// of those forgotten. Only sessions of the same project count, since whoever may read `own`
    /// must also be able to read the turns that it shares.
    pub(super) fn relatives(&self, own: &Summary, mark: u64) -> (Vec<String>, Vec<String>) {
        let listed = std::fs::read_to_string(self.prompts_file(mark)).unwrap_or_default();
        let start = format!("{mark:016x} ");
        let hashes: HashSet<&str> =
            listed.lines().filter_map(|it| it.strip_prefix(&start)).collect();
        let mut ids = if hashes.is_empty() { Vec::new() } else { self.ids() };
        ids.retain(|id| *id != own.id && hashes.contains(hash_of(id).as_str()));
        ids.retain(|id| {
            self.summary(id).ok().flatten().is_some_and(|other| {
                other.origin.is_same_place(&own.origin)
                    && other.origin.private == own.origin.private
            })
        });
        let forgotten = hashes.into_iter().filter(|hash| self.forgotten_keys_file(hash).is_file());
        (ids, forgotten.map(String::from).collect())
    }

    /// The keys of the entries that `relatives` have taken in.
    pub(super) fn keys_of(&self, relatives: &[String]) -> HashSet<u64> {
        let keys = |name: &String| match self.summary(name) {
            Ok(Some(summary)) if self.has_digest(name) => self.keys(&summary).unwrap_or_default(),
            _ => {
                let files = [name.clone(), hash_of(name)].map(|it| self.forgotten_keys_file(&it));
                let bytes =
                    files.iter().find_map(|file| std::fs::read(file).ok()).unwrap_or_default();
                bytes.as_chunks().0.iter().map(|key| u64::from_le_bytes(*key)).collect()
            }
        };
        relatives.iter().flat_map(keys).collect()
    }

    /// Keeps the hashes of the ids of a session's entries, which hold nothing that was said.
    pub(super) fn bar_copies(&self, id: &str) -> Result<(), Error> {
        let Some(keys) = disk::read(&self.state_file(id, "seen"))? else { return Ok(()) };
        Ok(disk::write(&self.forgotten_keys_file(&hash_of(id)), &keys)?)
    }

    fn forgotten_keys_file(&self, hash: &str) -> PathBuf {
        self.folder.join(FORGOTTEN).join(format!("{hash}.keys"))
    }

    fn prompts_file(&self, mark: u64) -> PathBuf {
        self.folder.join(PROMPTS).join(format!("{:02x}.list", mark >> 56))
    }
}

fn hash_of(id: &str) -> String {
    format!("{:016x}", xxh3_64(id.as_bytes()))
}
