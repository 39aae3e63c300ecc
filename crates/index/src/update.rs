//! Updates an index to match the files in its folder.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use rayon::prelude::*;

use crate::lexical::Writer;
use crate::terms::Analyzer;
use crate::{Entry, Error, File, Index, Snapshot, catalog};

/// An interrupted update keeps what it has committed, and memory does not grow with the vault.
const BYTES_PER_COMMIT: u64 = 32 << 20;

/// Called with the number of files done, and the number to do.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

thread_local! {
    static ANALYZER: RefCell<Analyzer> = RefCell::default();
}

/// How a folder differs from a snapshot, going by the files' sizes and times alone.
struct Difference<'a> {
    suspects: Vec<(&'a File, Option<&'a Entry>)>,
    removed: Vec<&'a str>,
}

impl Snapshot {
    fn difference<'a>(&'a self, files: &'a [File]) -> Difference<'a> {
        let mut is_present = vec![false; self.entries.len()];
        let (mut suspects, mut next) = (Vec::new(), 0);
        for file in files {
            // A walk gives the files in the order of the entries.
            let index = match self.entries.get(next) {
                Some(entry) if entry.path == file.path => Some(next),
                _ => self.entries.binary_search_by(|entry| entry.path.cmp(&file.path)).ok(),
            };
            if let Some(index) = index {
                (is_present[index], next) = (true, index + 1);
            }
            let entry = index.map(|index| &self.entries[index]);
            if !entry
                .is_some_and(|entry| entry.is_stamped_as(&file.location, file.size, file.changed))
            {
                suspects.push((file, entry));
            }
        }
        let absent = self.entries.iter().zip(is_present).filter(|(_, is_present)| !is_present);
        Difference { suspects, removed: absent.map(|(entry, _)| entry.path.as_str()).collect() }
    }

    /// How many notes were added, edited or removed since this snapshot.
    pub fn behind(&self, files: &[File]) -> usize {
        let Difference { suspects, removed } = self.difference(files);
        let edited = |(file, entry): &&(&File, Option<&Entry>)| {
            !entry.is_some_and(|entry| entry.was_made_from(file, &file.read()))
        };
        removed.len() + suspects.par_iter().filter(edited).count()
    }

    /// The size of the files that an update would have to read.
    pub fn bytes_to_read(&self, files: &[File]) -> u64 {
        let suspects = self.difference(files).suspects;
        // A file that cannot be read is looked at every time, and costs nothing.
        let readable = suspects
            .iter()
            .filter(|(_, entry)| entry.is_none_or(|entry| !entry.summary.is_unreadable));
        readable.map(|(file, _)| file.size).sum()
    }

    /// Whether an update would record nothing.
    pub fn is_current(&self, files: &[File]) -> bool {
        self.is_current_apart_from(files, |_| false)
    }

    /// The same, for a listing that leaves out the paths for which `is_unlisted` is true.
    pub fn is_current_apart_from(
        &self,
        files: &[File],
        is_unlisted: impl Fn(&str) -> bool,
    ) -> bool {
        let Difference { suspects, removed } = self.difference(files);
        let now = SystemTime::now();
        removed.into_iter().all(is_unlisted)
            && suspects.iter().all(|&(file, entry)| {
                entry.is_some_and(|entry| {
                    entry.stamped(file, now) == entry.summary
                        && entry.was_made_from(file, &file.read())
                })
            })
    }
}

impl Snapshot {
    /// What [`Index::update`] would give, for when the index cannot be written. The notes that have
    /// changed are indexed in memory.
    pub fn updated_in_memory(&self, files: &[File]) -> Result<(Self, usize), Error> {
        let Difference { suspects, removed } = self.difference(files);
        let writer = Writer::in_memory(suspects.iter().map(|(file, _)| file.size).sum())?;
        let read = suspects.par_iter().map(|&(file, entry)| reread(file, entry, &writer));
        let read: Vec<(Entry, bool)> = read.collect::<Result<_, _>>()?;
        let mut all: BTreeMap<&str, (&Entry, bool)> =
            self.entries.iter().map(|entry| (entry.path.as_str(), (entry, false))).collect();
        for path in &removed {
            all.remove(path);
        }
        all.extend(read.iter().map(|(entry, is_new)| (entry.path.as_str(), (entry, *is_new))));
        let (mut entries, is_new): (Vec<Entry>, Vec<bool>) =
            all.into_values().map(|(entry, is_new)| (entry.clone(), is_new)).unzip();
        catalog::link_successors(&mut entries);
        let renumber = |old: u32| {
            let path = &self.entries[old as usize].path;
            let number = entries.binary_search_by(|entry| entry.path.cmp(path)).ok()?;
            (!is_new[number]).then_some(number as u32)
        };
        let new = entries.iter().zip(0..).filter(|&(_, number)| is_new[number as usize]);
        let mut segments = writer.into_segments(new)?;
        segments.extend(self.segments.iter().map(|segment| segment.renumbered(renumber)));
        let changed = removed.len() + is_new.iter().filter(|&&is_new| is_new).count();
        Ok((Self { name: catalog::name_for(&entries)?, entries, segments }, changed))
    }
}

impl Index {
    /// Makes the index match `files`, and gives it with the number of notes added, edited or
    /// removed. An index that cannot be read or written to is rebuilt.
    pub fn update(
        &self,
        files: &[File],
        progress: Progress<'_>,
    ) -> Result<(Snapshot, usize), Error> {
        match self.snapshot() {
            Some(snapshot) if snapshot.is_current(files) => Ok((snapshot, 0)),
            last => self.update_from(last.as_ref(), files, progress),
        }
    }

    /// The same, for a caller who has the `last` commit already.
    pub fn update_from(
        &self,
        last: Option<&Snapshot>,
        files: &[File],
        progress: Progress<'_>,
    ) -> Result<(Snapshot, usize), Error> {
        if let Some(snapshot) = last {
            match self.advance(snapshot, files, progress) {
                Err(Error::Lexical(_) | Error::Damaged) if !self.is_sound() => {}
                outcome => return outcome,
            }
        }
        self.discard()?;
        self.advance(&Snapshot::default(), files, progress)
    }

    fn advance(
        &self,
        old: &Snapshot,
        files: &[File],
        progress: Progress<'_>,
    ) -> Result<(Snapshot, usize), Error> {
        let Difference { suspects, removed } = old.difference(files);
        let mut writer =
            Writer::open(&self.lexical_folder(), suspects.iter().map(|(file, _)| file.size).sum())?;
        let mut entries: BTreeMap<String, Entry> =
            old.entries.iter().map(|entry| (entry.path.clone(), entry.clone())).collect();
        let mut changed = removed.len();
        for path in removed {
            writer.remove(path);
            entries.remove(path);
        }
        let done = AtomicUsize::new(0);
        let mut rest = &suspects[..];
        loop {
            let batch;
            (batch, rest) = rest.split_at(batch_length(rest));
            let read = batch.par_iter().map(|&(file, entry)| {
                let outcome = reread(file, entry, &writer);
                progress(done.fetch_add(1, Ordering::Relaxed) + 1, suspects.len());
                outcome
            });
            for (entry, is_new) in read.collect::<Result<Vec<_>, _>>()? {
                changed += usize::from(is_new);
                entries.insert(entry.path.clone(), entry);
            }
            let mut sorted: Vec<Entry> = entries.into_values().collect();
            catalog::link_successors(&mut sorted);
            let name = catalog::save(&self.folder, &sorted)?;
            writer.commit(&name)?;
            catalog::remove_all_but(&self.folder, &name);
            if rest.is_empty() {
                break;
            }
            entries = sorted.into_iter().map(|entry| (entry.path.clone(), entry)).collect();
        }
        writer.finish()?;
        Ok((self.snapshot().ok_or(Error::Damaged)?, changed))
    }
}

fn batch_length(suspects: &[(&File, Option<&Entry>)]) -> usize {
    let mut bytes = 0;
    let fits = |(file, _): &&(&File, Option<&Entry>)| {
        let has_room = bytes < BYTES_PER_COMMIT;
        bytes += file.size;
        has_room
    };
    suspects.iter().take_while(fits).count()
}

/// The file's entry, and whether its text is new; if so, `writer` gets its terms.
fn reread(file: &File, old: Option<&Entry>, writer: &Writer) -> Result<(Entry, bool), Error> {
    let read_at = SystemTime::now();
    let reading = file.read();
    let unchanged = old.filter(|old| old.was_made_from(file, &reading));
    if old.is_some() && unchanged.is_none() {
        writer.remove(&file.path);
    }
    let mut entry = match (unchanged, reading) {
        (Some(old), _) => old.clone(),
        (None, Err(problem)) => Entry::unreadable(file, problem),
        (None, Ok(text)) => {
            let analyse =
                || ANALYZER.with_borrow_mut(|analyzer| Entry::analyse(file, &text, analyzer));
            match std::panic::catch_unwind(std::panic::AssertUnwindSafe(analyse)) {
                Ok((entry, document)) => writer.add(document).map(|()| entry)?,
                Err(_) => Entry::unreadable(file, "the Markdown parser failed on it".into()),
            }
        }
    };
    entry.summary = entry.stamped(file, read_at);
    Ok((entry, unchanged.is_none()))
}
