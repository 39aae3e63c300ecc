//! A repository's first commits. Finding them reads the whole history, which no hook has time for
//! in a large one, so they are cached and only later commits are read.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::Repo;
use crate::disk;

static CACHE: OnceLock<PathBuf> = OnceLock::new();

/// The first folder that is given holds for the rest of the process.
pub fn cache_root_commits_in(folder: PathBuf) {
    let _ = CACHE.set(folder);
}

impl Repo {
    /// The first commits of all local branches, and the one that was made first here even if it
    /// has since been amended. A shallow clone does not know them.
    pub fn root_commits(&self) -> Vec<String> {
        let mut roots =
            if self.shallow { Vec::new() } else { self.parentless().unwrap_or_default() };
        for hash in self.first_commits_made_here() {
            if !roots.contains(&hash) {
                roots.push(hash);
            }
        }
        roots
    }

    /// The cache's first line is the head at which the others were found.
    fn parentless(&self) -> Option<Vec<String>> {
        let beyond = |known: Option<&str>| {
            let known = known.map(|hash| format!("^{hash}"));
            let mut arguments = vec!["rev-list", "--max-parents=0", "--reverse", "--branches"];
            arguments.extend(self.head.as_deref().into_iter().chain(known.as_deref()));
            Some(self.ask(&arguments)?.lines().map(String::from).collect::<Vec<_>>())
        };
        let Some((folder, head)) = CACHE.get().zip(self.head.as_ref()) else { return beyond(None) };
        let file = folder.join(disk::key_of(&self.common));
        let cached = std::fs::read_to_string(&file).unwrap_or_default();
        let is_hash = |line: &&str| line.len() >= 40 && line.bytes().all(|c| c.is_ascii_hexdigit());
        let mut lines = cached.lines().take_while(is_hash);
        let (known, mut roots) = (lines.next(), lines.map(String::from).collect::<Vec<_>>());
        let known = known.filter(|_| !roots.is_empty());
        if known == Some(head) {
            return Some(roots);
        }
        // Git refuses a commit that it does not have, as when another repository took this one's place.
        match known.and_then(|known| beyond(Some(known))) {
            Some(mut more) => {
                more.retain(|hash| !roots.contains(hash));
                roots.append(&mut more);
            }
            None => roots = beyond(None)?,
        }
        // Without the file, the next hook is only slower.
        let _ = disk::write_unflushed(&file, format!("{head}\n{}\n", roots.join("\n")).as_bytes());
        Some(roots)
    }
}
