//! A folder as it was, to see what a request wrote and to put that back.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::Write;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Snapshot {
    root: PathBuf,
    /// A folder has no bytes. The keys are not paths, which are slow to hash.
    entries: HashMap<OsString, (Metadata, Option<Vec<u8>>)>,
}

impl Snapshot {
    pub fn of(root: &Path) -> Self {
        let read = |(path, metadata): (PathBuf, Metadata)| {
            let bytes = metadata.is_file().then(|| fs::read(&path).unwrap());
            (path.into(), (metadata, bytes))
        };
        Self { root: root.into(), entries: walk(root, &[]).into_iter().map(read).collect() }
    }

    /// The files in `folder` that are new or changed, but for those below the named children.
    pub fn written(&self, folder: &Path, except: &[&str]) -> Vec<PathBuf> {
        let written = |(path, now): &(PathBuf, Metadata)| now.is_file() && !self.has(path, now);
        walk(folder, except).into_iter().filter(written).map(|(path, _)| path).collect()
    }

    pub fn restore(&self) {
        let (kept, stale): (Vec<_>, Vec<_>) =
            walk(&self.root, &[]).into_iter().partition(|(path, now)| self.has(path, now));
        for (path, now) in stale.iter().rev() {
            if now.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) }.unwrap();
        }
        if kept.len() == self.entries.len() {
            return;
        }
        let kept: HashSet<OsString> = kept.into_iter().map(|(path, _)| path.into()).collect();
        for (path, (then, bytes)) in self.entries.iter().filter(|(path, _)| !kept.contains(*path)) {
            let Some(bytes) = bytes else {
                fs::create_dir_all(path).unwrap();
                continue;
            };
            fs::create_dir_all(Path::new(path).parent().unwrap()).unwrap();
            let mut file = File::create(path).unwrap();
            file.write_all(bytes).unwrap();
            file.set_modified(then.modified().unwrap()).unwrap();
            file.set_permissions(then.permissions()).unwrap();
        }
    }

    fn has(&self, path: &Path, now: &Metadata) -> bool {
        let stamp = |of: &Metadata| of.is_file().then(|| (of.len(), of.modified().unwrap()));
        self.entries.get(path.as_os_str()).is_some_and(|(then, _)| stamp(then) == stamp(now))
    }
}

/// Everything below `root`, each folder before what it holds, but for the named children of `root`.
fn walk(root: &Path, except: &[&str]) -> Vec<(PathBuf, Metadata)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        if !except.iter().any(|name| entry.file_name() == *name) {
            let (path, metadata) = (entry.path(), entry.metadata().unwrap());
            let below = if metadata.is_dir() { walk(&path, &[]) } else { Vec::new() };
            found.push((path, metadata));
            found.extend(below);
        }
    }
    found
}
