//! A folder for tantivy in which no damaged byte is ever read.
//!
//! tantivy has one checksum for each file, which takes too long to test before a search. Here each
//! file ends with a checksum for each of its blocks, and a read tests only the blocks that it
//! touches. A failed test removes the index's commit, so whoever comes next builds it again.
//! For the same reason nothing is flushed: what a power cut loses fails its test.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    AntiCallToken, DirectoryLock, FileHandle, Lock, MmapDirectory, OwnedBytes, TerminatingWrite,
    WatchCallback, WatchHandle, WritePtr,
};
use tantivy::{Directory, HasLen, TantivyError};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const BLOCK: usize = 4 << 10;
const SUM: usize = size_of::<u64>();
/// A file up to this size is tested when it is opened, when its index can still be built again
/// without starting the question over.
const SMALL: usize = 8 * BLOCK;
/// tantivy's record of the last commit.
const COMMIT: &str = "meta.json";
/// tantivy's list of its files, which it would write again for each new one. The folder tells the same.
const LISTING: &str = ".managed.json";

#[derive(Debug, Clone)]
pub(crate) struct CheckedFolder {
    inner: MmapDirectory,
    folder: PathBuf,

    damage: Damage,
}

/// Whether a read of one index has met damage.
#[derive(Debug, Clone)]
pub(crate) struct Damage(Arc<(PathBuf, AtomicBool)>);

impl Damage {
    pub fn is_found(&self) -> bool {
        self.0.1.load(Ordering::Relaxed)
    }

    fn report(&self) -> io::Error {
        if !self.0.1.swap(true, Ordering::Relaxed) {
            // In a read-only cache, each reader meets the damage for itself.
            let _ = std::fs::remove_file(&self.0.0);
        }
        io::Error::new(io::ErrorKind::InvalidData, "a checksum does not match")
    }
}

impl CheckedFolder {
    pub fn open(folder: &Path) -> Result<Self, TantivyError> {
        let damage = Damage(Arc::new((folder.join(COMMIT), AtomicBool::new(false))));
        Ok(Self { inner: MmapDirectory::open(folder)?, folder: folder.into(), damage })
    }

    pub fn damage(&self) -> Damage {
        self.damage.clone()
    }

    fn checked(&self, path: &Path, bytes: OwnedBytes) -> Result<CheckedFile, OpenReadError> {
        let blocks = bytes.len().div_ceil(BLOCK + SUM);
        let length = bytes.len().saturating_sub(blocks * SUM);
        let (content, sums) = bytes.split(length);
        let tested = (0..blocks).map(|_| AtomicBool::new(false)).collect();
        let file = CheckedFile { content, sums, tested, damage: self.damage() };
        let outcome = match length {
            0 => Err(self.damage.report()),
            1..=SMALL => file.test(0..length),
            _ => Ok(()),
        };
        outcome.map(|()| file).map_err(|error| OpenReadError::wrap_io_error(error, path.into()))
    }
}

/// The block's number is part of it, so that blocks cannot change places.
fn sum_of(block: &[u8], number: usize) -> [u8; SUM] {
    xxh3_64_with_seed(block, number as u64).to_le_bytes()
}

#[derive(Debug)]
struct CheckedFile {
    content: OwnedBytes,
    sums: OwnedBytes,
    tested: Vec<AtomicBool>,
    damage: Damage,
}

impl CheckedFile {
    fn test(&self, range: Range<usize>) -> io::Result<()> {
        for number in range.start / BLOCK..range.end.div_ceil(BLOCK) {
            if !self.tested[number].load(Ordering::Relaxed) {
                let block =
                    &self.content[number * BLOCK..self.content.len().min((number + 1) * BLOCK)];
                if sum_of(block, number) != self.sums[number * SUM..][..SUM] {
                    return Err(self.damage.report());
                }
                self.tested[number].store(true, Ordering::Relaxed);
            }
        }
        Ok(())
    }
}

impl HasLen for CheckedFile {
    fn len(&self) -> usize {
        self.content.len()
    }
}

impl FileHandle for CheckedFile {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        self.test(range.clone()).map(|()| self.content.slice(range))
    }
}

/// Passes bytes on, and adds their checksums at the end.
struct Summing<W> {
    inner: W,
    block: Vec<u8>,
    sums: Vec<u8>,
}

impl<W: Write> Summing<W> {
    fn new(inner: W) -> Self {
        Self { inner, block: Vec::with_capacity(BLOCK), sums: Vec::new() }
    }

    fn end_block(&mut self) {
        self.sums.extend(sum_of(&self.block, self.sums.len() / SUM));
        self.block.clear();
    }

    fn finish(&mut self) -> io::Result<()> {
        if !self.block.is_empty() {
            self.end_block();
        }
        self.inner.write_all(&self.sums)
    }
}

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(&bytes[..bytes.len().min(BLOCK - self.block.len())])?;
        self.block.extend_from_slice(&bytes[..written]);
        if self.block.len() == BLOCK {
            self.end_block();
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

impl TerminatingWrite for Summing<BufWriter<File>> {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        self.finish()?;
        self.inner.flush()
    }
}

impl Directory for CheckedFolder {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        let mapped = self.inner.open_read(path)?.read_bytes();
        let bytes = mapped.map_err(|error| OpenReadError::wrap_io_error(error, path.into()))?;
        Ok(Arc::new(self.checked(path, bytes)?))
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        let file =
            File::create_new(self.folder.join(path)).map_err(|error| match error.kind() {
                io::ErrorKind::AlreadyExists => OpenWriteError::FileAlreadyExists(path.into()),
                _ => OpenWriteError::wrap_io_error(error, path.into()),
            })?;
        Ok(BufWriter::new(Box::new(Summing::new(BufWriter::new(file)))))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        if path == Path::new(LISTING) {
            let mut names = crate::names_in(&self.folder, "");
            names.retain(|name| !name.starts_with('.'));
            return Ok(serde_json::Value::from(names).to_string().into_bytes());
        }
        let file = self.checked(path, OwnedBytes::new(self.inner.atomic_read(path)?))?;
        file.test(0..file.len())
            .map_err(|error| OpenReadError::wrap_io_error(error, path.into()))?;
        Ok(file.content.to_vec())
    }

    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        if path == Path::new(LISTING) {
            return Ok(());
        }
        let mut summed = Summing::new(Vec::new());
        summed.write_all(data)?;
        summed.finish()?;
        crate::replace(&self.folder.join(path), &[&summed.inner])
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.inner.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.inner.exists(path)
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        self.inner.acquire_lock(lock)
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.inner.watch(callback)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_of_old_commits_go_although_no_list_of_them_is_kept() {
        let (notes, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (index, location) = (crate::Index::at(cache.path()), notes.path().join("one.md"));
        let mut counts = Vec::new();
        for size in 1..6 {
            std::fs::write(&location, "a".repeat(size as usize)).unwrap();
            let (path, changed) = ("one.md".into(), std::time::SystemTime::now());
            let file =
                crate::File { path, location: location.clone(), size, changed, extract: None };
            assert_eq!(index.update(&[file], &|_, _| {}).unwrap().1, 1);
            counts.push(crate::names_in(&index.lexical_folder(), "").len());
        }
        assert!(counts.iter().all(|&count| count == counts[0]) && index.is_sound(), "{counts:?}");
    }

    #[test]
    fn a_read_fails_just_when_it_touches_a_damaged_block() {
        for length in [1, BLOCK, BLOCK + 1, SMALL + BLOCK, SMALL + BLOCK + 9] {
            let (scratch, name) = (tempfile::tempdir().unwrap(), Path::new("file"));
            let content: Vec<u8> = (0..length).map(|at| (at % 251) as u8).collect();
            let open = || CheckedFolder::open(scratch.path()).unwrap();
            let mut file = open().open_write(name).unwrap();
            file.write_all(&content).unwrap();
            file.terminate().unwrap();
            let read = |range| open().open_read(name).ok()?.read_bytes_slice(range).ok();
            assert_eq!(read(0..length).unwrap().as_slice(), content);

            let sound = std::fs::read(scratch.path().join(name)).unwrap();
            for at in [length - 1, sound.len() - 1] {
                let mut damaged = sound.clone();
                damaged[at] ^= 1;
                std::fs::write(scratch.path().join(name), damaged).unwrap();
                open().atomic_write(Path::new(COMMIT), b"{}").unwrap();
                assert_eq!(read(0..1).is_some(), length > SMALL);
                assert!(read(length - 1..length).is_none());
                assert!(!scratch.path().join(COMMIT).exists());
            }
        }
    }
}
