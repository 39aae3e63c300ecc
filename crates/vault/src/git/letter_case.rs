//! Renames that change only letter case. Where the file system ignores case, git neither sees one
//! nor commits it, because the old name still opens the file.

use std::collections::{BTreeMap, HashSet};

use rutter_core::path;
use rutter_core::text::nfc;

use super::{Failure, Worktree};
use crate::disk;

impl Worktree {
    /// Both names of each tracked file that its folder lists only in another letter case.
    pub(super) fn respelt(&self) -> Result<Vec<String>, Failure> {
        if !self.ask(&["config", "--type=bool", "core.ignorecase"]).is_ok_and(|it| it == "true") {
            return Ok(Vec::new());
        }
        let tracked = self.tracked(".")?;
        let mut folders: BTreeMap<&str, HashSet<String>> = BTreeMap::new();
        for file in &tracked {
            folders.entry(path::parent(file)).or_default().insert(nfc(file).into());
        }
        let mut found = Vec::new();
        for (folder, known) in folders {
            let files = disk::list(&self.root.join(self.full(folder)));
            let names = files.iter().filter_map(|file| file.file_name()?.to_str());
            let listed: HashSet<String> =
                names.filter_map(|name| path::join(folder, &nfc(name))).collect();
            let unmatched = known.symmetric_difference(&listed).map(String::as_str);
            found.extend(path::twins_among(unmatched).into_iter().map(String::from));
        }
        Ok(found)
    }

    /// Those of `paths` that have given way to another of them, in another letter case.
    pub(super) fn old_spellings(&self, paths: &[String]) -> Vec<String> {
        let twins = path::twins_among(paths.iter().map(String::as_str)).into_iter();
        let is_gone = |file: &&str| !disk::is_spelt_so(&self.root.join(self.full(file)));
        twins.filter(is_gone).map(String::from).collect()
    }
}
