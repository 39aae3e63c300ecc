//! Makes a digest of format 1 again from its transcripts, if they still hold all that it does.
//!
//! The new digest is made in a folder of its own and compared with the old. A file named `ready`
//! then commits it: after a crash, the next writer finishes the move, or without that file clears
//! the folder. The old text is kept, since notes have pinned it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::HashSet;
use rutter_context::{Cause, Context, Error, state};
use rutter_core::hash;
use rutter_core::reference::Part;
use rutter_vault::{Vault, disk};
use serde::{Deserialize, Serialize};

use super::ingest::Transcript;

use super::origin::Places;
use super::summary::Summary;
use super::{Archive, cut, origin, part_name};

const READY: &str = "ready";

#[derive(Serialize, Deserialize)]
struct Ready {
    id: String,
    parts: u32,
}

/// A digest's files as they were in format 1.
#[derive(Serialize, Deserialize)]
struct Former {
    parts: Vec<String>,
}

impl Archive {
    /// Enriches every digest that can be, and gives how many were. Each is tried once, until its
    /// transcripts change.
    pub fn enrich_all(
        &self,
        cx: &Context<'_>,
        vault: &Vault,
        timeout: Duration,
    ) -> Result<usize, Error> {
        let (places, mut enriched) = (Places::of(Some(vault)), 0);
        for summary in self.summaries() {
            if untried_files(&summary, None).is_none() {
                continue;
            }
            // The capture level may have been lowered since.
            let folder = summary.origin.folder.as_deref().map(Path::new);
            let identity =
                origin::identify(folder, summary.origin.remotes.first().map(String::as_str));
            if places.origin(identity.as_slice(), folder, None).is_some() {
                enriched += usize::from(self.enrich(cx, &summary.id, None, timeout)?);
            }
        }
        Ok(enriched)
    }

    /// `also` is a transcript of the session that it may not have been read from.
    pub fn enrich(
        &self,
        cx: &Context<'_>,
        id: &str,
        also: Option<&Path>,
        timeout: Duration,
    ) -> Result<bool, Error> {
        let _lock = self.lock(timeout)?;
        self.finish_enriching()?;
        let Some(old) = self.summary(id)?.filter(|_| self.has_digest(id)) else { return Ok(false) };
        let Some((files, attempt)) = untried_files(&old, also) else { return Ok(false) };
        let staged = self.whole(cx).staging();
        let vault = cx.home_vault_if_any()?;
        let places = Places::of(vault.as_ref());
        let made = files.iter().try_for_each(|file| {
            let origin = old.origin.clone();
            let transcript = Transcript {
                host: old.host,
                file,
                session: id,
                origin,
                places: &places,
                branch: None,
            };
            staged.ingest_locked(cx, transcript, &|_| {}).map(drop)
        });
        let new = match made {
            Ok(()) => staged.summary(id)?,
            // An unreadable transcript only means that the old digest stays. Other errors are reported.
            Err(error) if error.cause == Cause::TranscriptUnreadable => None,
            Err(error) => return self.finish_enriching().and(Err(error)),
        };
        let Some(mut new) = new.filter(|new| self.is_held_by(&old, &staged, new)) else {
            self.finish_enriching()?;
            let tried = Summary { not_enriched_by: Some(attempt), ..old };
            state::save(&self.state_file(id, "json"), &tried)?;
            return Ok(false);
        };
        let texts = self.parts(id).into_iter().map(|name| disk::read_text(&self.folder.join(name)));
        let parts =
            texts.map(|text| Ok(text?.unwrap_or_default())).collect::<Result<_, Error>>()?;
        state::save(&self.former_file(id), &Former { parts })?;
        new.take_over(&old);
        state::save(&staged.state_file(id, "json"), &new)?;
        self.note_prompts(id, &staged.prompts_noted())?;
        state::save(&staged.folder.join(READY), &Ready { id: id.into(), parts: new.parts })?;
        self.finish_enriching().map(|()| true)
    }

    /// What `wanted` named before the digest was enriched.
    pub fn former_text(&self, id: &str, wanted: &Part) -> Option<String> {
        let Former { parts } =
            state::load(&self.former_file(id)).ok()?.filter(|_| self.shows(id))?;
        let pieces =
            parts.iter().enumerate().filter_map(|(index, text)| cut(text, wanted, index == 0));
        pieces.map(|(_, text)| text).reduce(|all, more| all + "\n" + &more)
    }

    pub(super) fn former_file(&self, id: &str) -> PathBuf {
        self.state_file(id, "former")
    }

    /// Beside the archive, so that neither the index nor a backup takes it in.
    pub(super) fn staging(&self) -> Self {
        let folder = self.folder.with_file_name("archive-enriching");
        Self { folder, reader: self.reader.clone() }
    }

    /// Under the lock: moves a committed digest into place, and clears the folder.
    pub(super) fn finish_enriching(&self) -> Result<(), Error> {
        let staged = self.staging();
        if !staged.folder.exists() {
            return Ok(());
        }
        let ready = state::load::<Ready>(&staged.folder.join(READY))?;
        if let Some(Ready { id, parts }) = ready.filter(|ready| !self.is_forgotten(&ready.id)) {
            // A turn only ever moves to a later part, so in this order a reader misses none.
            let texts = (1..=parts).rev().map(|number| part_name(&id, number));
            let texts = texts.map(|name| (staged.folder.join(&name), self.folder.join(&name)));
            let state = ["seen", "json"]
                .map(|kind| (staged.state_file(&id, kind), self.state_file(&id, kind)));
            for (from, to) in texts.chain(state) {
                disk::read(&from)?.map_or(Ok(()), |bytes| disk::write(&to, &bytes))?;
            }
            for name in self.parts(&id).iter().skip(parts as usize).rev() {
                disk::remove(&self.folder.join(name))?;
            }
        }
        disk::remove(&staged.folder.join(READY))?;
        Ok(disk::remove_folder(&staged.folder)?)
    }

    /// Whether `new` has every entry of `old`, and each of its turns under the same number.
    fn is_held_by(&self, old: &Summary, staged: &Self, new: &Summary) -> bool {
        let (Ok(old_keys), Ok(new_keys)) = (self.keys(old), staged.keys(new)) else { return false };
        let new_keys: HashSet<u64> = new_keys.into_iter().collect();
        let turns = staged.turns(&new.id);
        old_keys.len() == old.entries
            && old_keys.iter().all(|key| new_keys.contains(key))
            && self.turns(&old.id).iter().all(|before| {
                let now = turns.binary_search_by_key(&before.number, |turn| turn.number);
                // Format 1 kept some of the host's wrapping around a prompt.
                now.is_ok_and(|at| {
                    turns[at].time == before.time && before.user.contains(&turns[at].user)
                })
            })
    }
}

/// The transcripts to make the digest from, and a hash of their names and sizes. `None` if it
/// needs no enriching, has no transcript left, or these same files were tried and held too little.
fn untried_files(summary: &Summary, also: Option<&Path>) -> Option<(Vec<PathBuf>, String)> {
    if summary.is_current() {
        return None;
    }
    let known = summary.sources.keys().map(PathBuf::from).chain(also.map(Path::to_owned));
    let mut files: Vec<(u64, PathBuf)> = known
        .filter_map(|file| Some((file.metadata().ok().filter(|it| it.is_file())?.len(), file)))
        .collect();
    // The fullest copy gives the entries in their order.
    files.sort_by(|a, b| b.cmp(a));
    files.dedup();
    let attempt = hash::short(format!("{files:?}").as_bytes(), 12);
    let is_new = !files.is_empty() && summary.not_enriched_by.as_ref() != Some(&attempt);
    is_new.then(|| (files.into_iter().map(|(_, file)| file).collect(), attempt))
}
