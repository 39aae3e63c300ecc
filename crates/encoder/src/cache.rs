//! Files derived from a model, such as packed weights: made once, then checked and mapped.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use memmap2::{Mmap, MmapMut, MmapOptions};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::Error;

const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// Ends each file. It covers the contents and what they were made from.
type Seal = [u8; 8];

/// Where the derived files of one model are kept. The default keeps none.
#[derive(Clone, Debug, Default)]
pub struct Cache {
    /// The files' path without its extension.
    stem: Option<PathBuf>,
    model_id: String,
}

/// The contents of a derived file, starting on a page boundary.
pub struct Derived(Mmap);

impl Derived {
    pub fn bytes(&self) -> &[u8] {
        &self.0[..self.0.len() - size_of::<Seal>()]
    }
}

impl Cache {
    /// Files are named after the model's name, not its id, so that a changed model replaces them.
    pub fn new(folder: &Path, model_name: &str, model_id: &str) -> Self {
        let label = model_id.rsplit_once('-').map_or(model_id, |(label, _)| label);
        let stem = format!("{label}-{:016x}", xxh3_64(model_name.as_bytes()));
        Self { stem: Some(folder.join(stem)), model_id: model_id.to_owned() }
    }

    /// The file of this kind, unless it is absent, damaged or older than `source`.
    #[allow(unsafe_code)]
    pub fn get(&self, kind: &str, source: &Path) -> Option<Derived> {
        let file = File::open(self.stem.as_ref()?.with_extension(kind)).ok()?;
        // SAFETY: the file must not change while it is mapped, and it is only replaced by renaming.
        let map = unsafe { MmapOptions::new().populate().map(&file) }.ok()?;
        let (bytes, seal) = map.split_last_chunk()?;
        (*seal == self.seal(kind, source, bytes)).then_some(Derived(map))
    }

    /// Stores the file if it can, and returns its contents in any case.
    pub fn put(&self, kind: &str, source: &Path, bytes: &[u8]) -> Result<Derived, Error> {
        let mut map =
            MmapMut::map_anon(bytes.len() + size_of::<Seal>()).map_err(Error::io(source))?;
        let (contents, seal) = map.split_at_mut(bytes.len());
        contents.copy_from_slice(bytes);
        seal.copy_from_slice(&self.seal(kind, source, bytes));
        if let Some(stem) = &self.stem {
            // With a full or read-only disk, the next process only has to derive it again.
            let _ = replace(&stem.with_extension(kind), &map);
        }
        map.make_read_only().map(Derived).map_err(Error::io(source))
    }

    /// Waits until no other process is making the file of this kind, and keeps others from it while
    /// the result lives. Gives nothing if that takes too long, or if `bytes` could not be stored.
    pub fn reserve(&self, kind: &str, bytes: usize) -> Option<File> {
        let path = self.stem.as_ref()?.with_extension(kind).with_added_extension("making");
        fs::create_dir_all(path.parent()?).ok()?;
        let (mut lock, started) = (File::create(path).ok()?, Instant::now());
        while let Err(error) = lock.try_lock() {
            if !matches!(error, TryLockError::WouldBlock) || started.elapsed() > LONGEST_WAIT {
                return None;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        let has_room = lock.write_all(&vec![1; bytes]).is_ok();
        (lock.set_len(0).is_ok() && has_room).then_some(lock)
    }

    fn seal(&self, kind: &str, source: &Path, bytes: &[u8]) -> Seal {
        // The id only samples the weights, so it can miss a damaged model being fetched again.
        let modified = fs::metadata(source).and_then(|source| source.modified()).ok();
        let origin = format!("{} {kind} {modified:?} {}", self.model_id, bytes.len());
        xxh3_64_with_seed(origin.as_bytes(), checksum(bytes)).to_le_bytes()
    }
}

/// Does not flush to disk, since the seal reveals a file that a crash left incomplete.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    // One name for all writers, so that killed ones leave no pile of files. A lock keeps them apart.
    let lock = File::create(path.with_added_extension("lock"))?;
    lock.try_lock()?;
    let partial = path.with_added_extension("partial");
    let written = File::create(&partial).and_then(|mut file| file.write_all(bytes));
    written.and_then(|()| fs::rename(&partial, path)).inspect_err(|_| {
        let _ = fs::remove_file(&partial);
    })
}

/// Fletcher's sums in eight lanes, which keep up with memory. It runs before every query.
fn checksum(bytes: &[u8]) -> u64 {
    let (lines, rest) = bytes.as_chunks::<64>();
    let mut sums = [[0u64; 8]; 2];
    for line in lines {
        let words: [u64; 8] = bytemuck::cast(*line);
        for (lane, word) in words.into_iter().enumerate() {
            sums[0][lane] = sums[0][lane].wrapping_add(word);
            sums[1][lane] = sums[1][lane].wrapping_add(sums[0][lane]);
        }
    }
    xxh3_64_with_seed(bytemuck::bytes_of(&sums), xxh3_64(rest))
}
