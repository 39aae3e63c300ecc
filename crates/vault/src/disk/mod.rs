//! File operations that survive a crash, a power cut or a second process.
#![expect(clippy::disallowed_methods, reason = "this module owns file writes")]

mod flush;
mod swap;

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rutter_core::decode::decode;
use rutter_core::hash;
use rutter_core::text::nfc;
pub(crate) use swap::{settle, swap};

use crate::Error;

const LOCK_POLL: Duration = Duration::from_millis(10);
const TEMPORARY_PREFIX: &str = ".rutter-";
const TEMPORARY_SUFFIX_LENGTH: usize = 6;
const ID_ALPHABET: &[u8] = b"0123456789abcdefghjkmnpqrstvwxyz";

/// A random id, so that clones working offline never choose the same one.
pub fn random_id(length: usize) -> String {
    (0..length).map(|_| char::from(ID_ALPHABET[fastrand::usize(..ID_ALPHABET.len())])).collect()
}

/// The name under which the cache and data folders keep what belongs to the canonical `folder`.
pub fn key_of(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    rutter_core::path::portable_stem(&name, &hash::short(folder.as_os_str().as_encoded_bytes(), 12))
}

/// A file's bytes, or `None` if it does not exist.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::io("read", path)(error)),
    }
}

/// Whether its folder lists a file in this very letter case. Opening it does not tell, since many
/// file systems ignore case.
pub fn is_spelt_so(path: &Path) -> bool {
    let spelling = |name: &std::ffi::OsStr| nfc(&name.to_string_lossy()).into_owned();
    let wanted = spelling(path.file_name().unwrap_or_default());
    let mut entries = fs::read_dir(flush::folder_of(path)).into_iter().flatten().flatten();
    entries.any(|entry| spelling(&entry.file_name()) == wanted)
}

/// [`read`], for a file that `has_twin`: a name in another letter case, whose bytes are not meant.
pub fn read_apart(path: &Path, has_twin: bool) -> Result<Option<Vec<u8>>, Error> {
    if has_twin && !is_spelt_so(path) { Ok(None) } else { read(path) }
}

/// A file's text in any encoding, or `None` if it does not exist.
pub fn read_text(path: &Path) -> Result<Option<String>, Error> {
    read(path)?.map(|bytes| decode(&bytes).map_err(|error| Error::invalid(path, error))).transpose()
}

/// Replaces a file, or makes it and its folders. A reader sees the old bytes or the new, never a
/// mixture. Permissions are kept, and a symbolic link is written through.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let target = through_links(path);
    let attempt = || {
        staged(&target, None, |file| file.write_all(bytes))?.persist(&target)?;
        flush::name(&target)
    };
    attempt().map_err(Error::io("write", path))
}

/// Makes a file that only its owner may read, whole or not at all. Gives false if there is one.
pub fn create_private(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<bool, Error> {
    let attempt = || {
        let mut temporary = staged(path, Some(0o600), fill)?;
        let is_new = swap::rename_unless_taken(&temporary, path)?;
        temporary.disable_cleanup(is_new);
        flush::name(path).map(|()| is_new)
    };
    attempt().map_err(Error::io("write", path))
}

fn through_links(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

/// A flushed temporary file beside `target`. Without a `mode` it has the permissions of `target`,
/// or else the user's usual ones.
fn staged(
    target: &Path,
    #[cfg_attr(not(unix), expect(unused_variables))] mode: Option<u32>,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<tempfile::TempPath> {
    let folder = flush::folder_of(target);
    flush::create_folder(folder, &DirBuilder::new())?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode.unwrap_or(0o666));
    let mut temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .rand_bytes(TEMPORARY_SUFFIX_LENGTH)
        .make_in(folder, |path| options.write(true).create_new(true).open(path))?;
    if let Ok(existing) = fs::metadata(target) {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    fill(temporary.as_file_mut())?;
    temporary.as_file().sync_all()?;
    Ok(temporary.into_temp_path())
}

/// Whether this is the name of a file that is being written, or that a killed writer left.
pub fn is_temporary(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes())
}

/// Flushes the name of a file that a killed writer may have put in place.
pub(crate) fn flush_name(path: &Path) -> Result<(), Error> {
    flush::name(&through_links(path)).map_err(Error::io("write", path))
}

/// Removes what a [`write`] in `folder` left when its process was killed.
pub fn remove_temporaries(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let suffix = name.as_encoded_bytes().strip_prefix(TEMPORARY_PREFIX.as_bytes());
        if suffix.is_some_and(|suffix| suffix.len() == TEMPORARY_SUFFIX_LENGTH) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Whole or not at all, but not flushed, and in a private folder: for a cache, or a hook that cannot
/// wait for the disk.
pub fn write_unflushed(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    create_private_folder(path.parent().unwrap_or(path))?;
    let unfinished = path.with_file_name(format!("{TEMPORARY_PREFIX}{}", random_id(8)));
    let outcome = fs::write(&unfinished, bytes).and_then(|()| fs::rename(&unfinished, path));
    outcome.inspect_err(|_| drop(fs::remove_file(&unfinished))).map_err(Error::io("write", path))
}

/// Adds to the end of a log in a private folder, without waiting for the disk. One write is not
/// interleaved with another process's, so it needs no lock.
pub fn append(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    appended(path, bytes).map(drop)
}

/// [`append`], for lines that must survive a power cut.
pub fn append_flushed(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let is_new = !path.exists();
    let flushed = appended(path, bytes)?.sync_data();
    flushed
        .and_then(|()| if is_new { flush::name(path) } else { Ok(()) })
        .map_err(Error::io("write", path))
}

fn appended(path: &Path, bytes: &[u8]) -> Result<File, Error> {
    create_private_folder(path.parent().unwrap_or(path))?;
    let file = File::options().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(bytes).map(|()| file)).map_err(Error::io("write", path))
}

/// Removes a file, if it is there. No power cut brings it back.
pub fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome.and_then(|()| flush::name(path)).map_err(Error::io("remove", path)),
    }
}

/// The visible entries of a folder, sorted by name; none if it cannot be read.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = visible.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Every file below `folder`, hidden ones too. Symbolic links are listed, and not followed.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let below = |entry: fs::DirEntry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => files_below(&entry.path()),
        _ => vec![entry.path()],
    };
    fs::read_dir(folder).into_iter().flatten().flatten().flat_map(below).collect()
}

/// Makes a folder, and any above it.
pub fn create_folder(folder: &Path) -> Result<(), Error> {
    flush::create_folder(folder, &DirBuilder::new()).map_err(Error::io("create", folder))
}

/// Makes a folder, and any above it, that only its owner can enter.
pub fn create_private_folder(folder: &Path) -> Result<(), Error> {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    flush::create_folder(folder, &builder).map_err(Error::io("create", folder))
}

/// Where `path` lies below the canonical folder `root`, provided that it stays there. Git's folder
/// counts as outside when a link leads into it: it holds credentials, and commands that git runs.
pub fn locate(root: &Path, path: &str) -> Result<PathBuf, Error> {
    let outside = || Error::Outside(path.to_owned());
    let location = root.join(rutter_core::path::inside(path).ok_or_else(outside)?);
    let existing = location.ancestors().find(|part| part.symlink_metadata().is_ok());
    let real = existing.and_then(|part| dunce::canonicalize(part).ok()).ok_or_else(outside)?;
    let below = real.strip_prefix(root).map_err(|_| outside())?;
    if existing != Some(real.as_path())
        && below.iter().any(|part| part.eq_ignore_ascii_case(".git"))
    {
        return Err(outside());
    }
    Ok(location)
}

/// An operating-system lock, which ends with its holder however that ends.
#[derive(Debug)]
pub struct Lock(#[expect(dead_code, reason = "held until dropped")] File);

impl Lock {
    /// Takes the lock, or gives `None` if it is still held after `timeout`.
    pub fn acquire(path: &Path, timeout: Duration) -> Result<Option<Self>, Error> {
        create_private_folder(path.parent().unwrap_or(path))?;
        let file = File::options().create(true).append(true).read(true).open(path);
        let file = file.map_err(Error::io("open", path))?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self(file))),
                Err(TryLockError::Error(error)) => return Err(Error::io("lock", path)(error)),
                Err(TryLockError::WouldBlock) if started.elapsed() >= timeout => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_POLL),
            }
        }
    }

    /// Whether some process holds the lock right now.
    pub fn is_held(path: &Path) -> bool {
        File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

/// Removes a folder if it is empty, and says whether it did.
pub fn remove_if_empty(folder: &Path) -> bool {
    fs::remove_dir(folder).is_ok()
}

pub fn set_mode(file: &Path, mode: Permissions) -> Result<(), Error> {
    fs::set_permissions(file, mode).map_err(Error::io("set the mode of", file))?;
    // Not every system flushes a file that is open for reading.
    let _ = File::open(file).and_then(|file| file.sync_all());
    Ok(())
}

pub fn rename(from: &Path, to: &Path) -> Result<(), Error> {
    let flushed = || flush::name(to).and_then(|()| flush::name(from));
    fs::rename(from, to).and_then(|()| flushed()).map_err(Error::io("move", from))
}

/// Removes a folder with all that it holds.
pub fn remove_folder(folder: &Path) -> Result<(), Error> {
    fs::remove_dir_all(folder)
        .and_then(|()| flush::name(folder))
        .map_err(Error::io("remove", folder))
}
