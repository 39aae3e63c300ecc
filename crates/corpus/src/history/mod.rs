//! What a project has said and done: the turns of its sessions, and its repository's commits.
//!
//! Each project's sessions have an index of their own in the cache, and so has each repository. A
//! reader opens only those of the place where it stands, so it cannot see another project's.

mod commits;
mod entry;
mod find;
mod place;
mod remedies;
mod sessions;
mod standing;
mod turns;

use std::path::PathBuf;
use std::time::Duration;

use rutter_context::{Context, Error, background};
use rutter_index::history::{Reader, Store};
use rutter_vault::disk::Lock;
use serde::de::DeserializeOwned;

pub use commits::{Pending, as_text, index_commits};
pub use entry::{Entry, Key, Said, Source, Voice};
pub use find::{Candidate, Found};
pub use place::Place;
pub use remedies::Remedy;
pub use sessions::{index_sessions, purge_session};
pub use standing::Standing;

/// Raise the number with any change to records, keys or terms; the indexes are then made again.
const FOLDER: &str = "history-2";

/// The history of one place.
#[derive(Default)]
pub struct History {
    reader: Reader,
    /// The commits at which the repository's branches stood when it was indexed.
    tips: String,
}

impl History {
    /// As it was last indexed. It waits for nothing.
    pub fn open(cx: &Context<'_>, place: &Place) -> Result<Self, Error> {
        Self::of(cx, &place.session_keys, place.repository.as_deref())
    }

    /// Without the sessions.
    pub fn of_commits(cx: &Context<'_>, place: &Place) -> Result<Self, Error> {
        Self::of(cx, &[], place.repository.as_deref())
    }

    fn of(
        cx: &Context<'_>,
        session_keys: &[String],
        repository: Option<&std::path::Path>,
    ) -> Result<Self, Error> {
        let folder = folder(cx)?;
        let read = |store: Store| {
            let reader = store.reader();
            if reader.is_none() && store.is_lost() {
                // Only a capture builds it again unasked. Failing that, the session's end does.
                let _ = background::request_capture(cx);
            }
            reader
        };
        let commits = repository.and_then(|root| read(commits::store(&folder, root)));
        let tips = commits.as_ref().map(|reader| reader.mark().to_owned()).unwrap_or_default();
        let sessions = session_keys.iter().filter_map(|key| read(sessions::store(&folder, key)));
        Ok(Self { reader: Reader::join(sessions.chain(commits)), tips })
    }

    /// Fails if damage has cut an answer short. Indexing then builds the damaged part again.
    pub fn vouch(&self) -> Result<(), Error> {
        if self.reader.has_met_damage() { Err(rutter_index::Error::Damaged.into()) } else { Ok(()) }
    }

    /// Whether a branch stood at `commit` when the commits were indexed.
    pub fn has_tip(&self, commit: &str) -> bool {
        self.tips.contains(commit)
    }

    /// The latest records under `key`, latest first. [`Key`] says of which type they are.
    pub fn newest<T: DeserializeOwned>(&self, key: &Key<'_>, most: usize) -> Vec<T> {
        let found = self.reader.newest(&key.to_string(), most);
        found.iter().filter_map(|data| postcard::from_bytes(data).ok()).collect()
    }

    /// The latest words that decide something about the file at this path.
    pub fn decision_on(&self, path: &str) -> Option<Entry> {
        let latest = |name| self.newest::<Entry>(&Key::Decided(name), 1).pop();
        Self::names_of(path).filter_map(latest).max_by_key(|entry| entry.time)
    }

    /// The ways in which someone may have named a file: `a/b.rs` and `b.rs`. Many folders have a
    /// `mod.rs`, so such a name alone means none of them.
    pub fn names_of(path: &str) -> impl Iterator<Item = &str> {
        let ends = path.match_indices('/').filter_map(|(at, _)| path.get(at + 1..));
        let is_anyones = |name: &&str| {
            ["mod", "index", "main", "lib", "__init__"].contains(&rutter_core::path::stem(name))
                && !name.contains('/')
        };
        std::iter::once(path).chain(ends.filter(move |name| !is_anyones(name)))
    }

    pub fn count(&self, key: &Key<'_>) -> usize {
        self.reader.count(&key.to_string())
    }
}

fn folder(cx: &Context<'_>) -> Result<PathBuf, Error> {
    Ok(cx.environment.cache_folder()?.join(FOLDER))
}

/// Indexes in another layout are never read again, and must not keep what is forgotten later.
fn remove_other_layouts(cx: &Context<'_>) -> Result<(), Error> {
    let is_other = |folder: &PathBuf| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name != FOLDER && name.strip_prefix("history-").is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let mut others =
        rutter_vault::disk::list(&cx.environment.cache_folder()?).into_iter().filter(is_other);
    Ok(others.try_for_each(|folder| rutter_vault::disk::remove_folder(&folder))?)
}

/// The indexes hold the words of private work, so their folders are the owner's alone.
fn lock(folder: &std::path::Path, timeout: Duration) -> Result<Option<Lock>, Error> {
    Ok(Lock::acquire(&folder.join("update.lock"), timeout)?)
}

/// Throws away the indexes of `place`, so that they are made again: all, or only the damaged ones.
pub fn discard(cx: &Context<'_>, place: &Place, all: bool, timeout: Duration) -> Result<(), Error> {
    remove_other_layouts(cx)?;
    let folder = folder(cx)?;
    let discard = |store: Store, guarded: &std::path::Path| {
        if store.folder().exists()
            && let Some(_lock) = lock(guarded, timeout)?
            && (all || !store.is_sound())
        {
            store.discard()?;
        }
        Ok::<_, Error>(())
    };
    for key in &place.session_keys {
        discard(sessions::store(&folder, key), &sessions::all_stores(&folder))?;
    }
    place.repository.iter().try_for_each(|root| {
        let store = commits::store(&folder, root);
        discard(store.clone(), store.folder())
    })
}
