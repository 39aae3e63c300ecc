//! Replaces or removes a file that an editor, which takes no lock, may be saving at that moment.
//!
//! Looking first would leave an instant in which a save is overwritten. So the old file is moved
//! aside by the same call that puts the new one in its place, and is compared afterwards. If it is
//! not what was expected, it goes back.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use rutter_core::{hash, path};

use super::{TEMPORARY_PREFIX, flush, staged, through_links};
use crate::Error;

/// Makes the file at `path` hold `new` if it holds `old`, and says whether it did. `None` is no file.
/// After a failure or a crash, [`settle`] must be called with the same bytes.
pub(crate) fn swap(path: &Path, old: Option<&[u8]>, new: Option<&[u8]>) -> Result<bool, Error> {
    let attempt = || {
        let target = if new.is_some() { through_links(path) } else { path.into() };
        let is_done = match (old, new) {
            (None, None) => return Ok(true),
            (None, Some(new)) => create(&target, new)?,
            (Some(old), None) => remove(&target, old)?,
            (Some(old), Some(new)) => replace(&target, old, new)?,
        };
        flush::name(&target).map(|()| is_done)
    };
    attempt().map_err(Error::io(if new.is_some() { "write" } else { "remove" }, path))
}

/// Clears up after a [`swap`] between `ours` that was cut short. What it had moved aside may be a
/// save that exists nowhere else.
pub(crate) fn settle(path: &Path, ours: [Option<&[u8]>; 2]) -> Result<(), Error> {
    let attempt = |target: &Path| {
        let aside = aside_of(target);
        if aside.symlink_metadata().is_err() {
            return Ok(());
        } else if ours.contains(&Some(&fs::read(&aside)?)) {
            fs::remove_file(&aside)?;
        } else if read(target)?.is_some_and(|now| ours.contains(&Some(&now))) {
            fs::rename(&aside, target)?;
        } else {
            put_back(&aside, target)?;
        }
        flush::name(target)
    };
    attempt(path).and_then(|()| attempt(&through_links(path))).map_err(Error::io("restore", path))
}

/// Only whole files get this name, so one that is not ours is somebody's save.
fn aside_of(target: &Path) -> PathBuf {
    let name = target.file_name().unwrap_or_default().as_encoded_bytes();
    target.with_file_name(format!("{TEMPORARY_PREFIX}aside-{}", hash::short(name, 16)))
}

fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn create(target: &Path, new: &[u8]) -> io::Result<bool> {
    let mut temporary = staged(target, None, |file| file.write_all(new))?;
    let is_done = rename_unless_taken(&temporary, target)?;
    temporary.disable_cleanup(is_done);
    Ok(is_done)
}

fn remove(target: &Path, old: &[u8]) -> io::Result<bool> {
    let aside = aside_of(target);
    match fs::rename(target, &aside) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
        outcome => outcome?,
    }
    let is_expected = read_when_closed(&aside)? == old;
    if is_expected { fs::remove_file(&aside) } else { put_back(&aside, target) }
        .map(|()| is_expected)
}

fn replace(target: &Path, old: &[u8], new: &[u8]) -> io::Result<bool> {
    let aside = aside_of(target);
    staged(target, None, |file| file.write_all(new))?.persist(&aside)?;
    match exchange(&aside, target) {
        Ok(()) => {}
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return fs::remove_file(&aside).map(|()| false);
        }
        // Here, the best that can be done is to look at the last moment.
        Err(error) if cannot(&error) => {
            let is_expected = read(target)?.as_deref() == Some(old);
            let outcome =
                if is_expected { fs::rename(&aside, target) } else { fs::remove_file(&aside) };
            return outcome.map(|()| is_expected);
        }
        Err(error) => return Err(error),
    }
    let taken = read_when_closed(&aside)?;
    let is_expected = taken == old;
    if !is_expected {
        exchange_back(&aside, target, new.to_vec(), taken)?;
    }
    fs::remove_file(&aside).map(|()| is_expected)
}

/// Each exchange may in turn take away a later save. The latest stays.
fn exchange_back(
    aside: &Path,
    target: &Path,
    mut placed: Vec<u8>,
    mut taken: Vec<u8>,
) -> io::Result<()> {
    loop {
        exchange(aside, target)?;
        let displaced = read_when_closed(aside)?;
        if displaced == placed {
            return Ok(());
        }
        placed = std::mem::replace(&mut taken, displaced);
    }
}

/// If the file has been saved yet again, both versions are kept.
fn put_back(aside: &Path, target: &Path) -> io::Result<()> {
    if rename_unless_taken(aside, target)? {
        return Ok(());
    }
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let copy = path::conflict_copy(&name, &hash::sha256(&fs::read(aside)?));
    fs::rename(aside, target.with_file_name(copy))
}

/// Whether the system or the file system lacks the call. A sandbox refuses one that it does not know.
fn cannot(error: &io::Error) -> bool {
    #[cfg(unix)]
    if matches!(error.raw_os_error(), Some(libc::ENOTSUP | libc::EPERM)) {
        return true;
    }
    matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported)
}

pub(super) fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<bool> {
    let outcome = match rename_to_new(from, to) {
        Err(error) if cannot(&error) => match fs::hard_link(from, to) {
            Ok(()) => fs::remove_file(from),
            Err(_) if to.symlink_metadata().is_ok() => return Ok(false),
            Err(_) => fs::rename(from, to),
        },
        outcome => outcome,
    };
    match outcome {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

cfg_select! {
    any(target_os = "linux", target_vendor = "apple") => {
        use rustix::fs::{CWD, RenameFlags, renameat_with};

        fn exchange(one: &Path, other: &Path) -> io::Result<()> {
            Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
        }

        fn rename_to_new(from: &Path, to: &Path) -> io::Result<()> {
            Ok(renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE)?)
        }
    }
    _ => {
        fn exchange(_: &Path, _: &Path) -> io::Result<()> {
            Err(ErrorKind::Unsupported.into())
        }

        use exchange as rename_to_new;
    }
}

/// An editor that saves in place may have opened the file before it was moved, and not written yet.
fn read_when_closed(path: &Path) -> io::Result<Vec<u8>> {
    #[cfg(target_os = "linux")]
    for _ in (0..100).take_while(|_| is_open_for_writing(path)) {
        std::thread::sleep(super::LOCK_POLL);
    }
    fs::read(path)
}

/// Linux refuses a lease for reading on such a file. Closing the file ends the lease.
#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
fn is_open_for_writing(path: &Path) -> bool {
    use std::os::fd::AsRawFd;
    const F_SETSIG: libc::c_int = 10;
    let Ok(file) = fs::File::open(path) else { return false };
    // SAFETY: the calls touch no memory, and the descriptor is open. A broken lease is told by a
    // signal, so the first call chooses one that is ignored.
    let is_refused = unsafe {
        libc::fcntl(file.as_raw_fd(), F_SETSIG, libc::SIGURG) == 0
            && libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_RDLCK) != 0
    };
    is_refused && io::Error::last_os_error().kind() == ErrorKind::WouldBlock
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: Option<&[u8]> = Some(b"old");
    const NEW: Option<&[u8]> = Some(b"new");

    fn texts_in(folder: &Path) -> Vec<String> {
        let files = super::super::files_below(folder);
        let mut texts: Vec<_> =
            files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
        texts.sort();
        texts
    }

    #[test]
    fn a_save_that_came_after_the_last_look_is_kept() {
        for (old, new) in [(OLD, NEW), (OLD, None), (None, NEW)] {
            let folder = tempfile::tempdir().unwrap();
            let note = folder.path().join("note.md");
            fs::write(&note, "saved").unwrap();
            assert!(!swap(&note, old, new).unwrap());
            assert_eq!((texts_in(folder.path()), note.exists()), (vec!["saved".into()], true));
        }
    }

    #[test]
    fn a_file_that_was_deleted_after_the_last_look_stays_deleted() {
        let folder = tempfile::tempdir().unwrap();
        assert!(!swap(&folder.path().join("note.md"), OLD, NEW).unwrap());
        assert_eq!(texts_in(folder.path()), [""; 0]);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_save_through_a_file_that_was_already_open_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let note = folder.path().join("note.md");
        fs::write(&note, "old").unwrap();
        let mut editor = fs::File::options().append(true).open(&note).unwrap();
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| swap(&note, OLD, NEW).unwrap());
            while fs::read(&note).unwrap() == b"old" && !writer.is_finished() {
                std::thread::yield_now();
            }
            editor.write_all(b" and more").unwrap();
            drop(editor);
        });
        assert_eq!(texts_in(folder.path()), ["old and more"]);
    }

    #[test]
    fn a_save_that_a_crash_left_aside_is_brought_back() {
        for (aside, there, kept) in [
            ("saved", Some("new"), &["saved"][..]),
            ("saved", None, &["saved"]),
            ("saved", Some("saved again"), &["saved", "saved again"]),
            ("old", Some("new"), &["new"]),
            ("new", Some("saved"), &["saved"]),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let note = folder.path().join("note.md");
            fs::write(aside_of(&note), aside).unwrap();
            there.iter().for_each(|text| fs::write(&note, text).unwrap());
            settle(&note, [OLD, NEW]).unwrap();
            assert_eq!(texts_in(folder.path()), kept);
            assert!(note.exists() && !aside_of(&note).exists());
        }
    }
}
