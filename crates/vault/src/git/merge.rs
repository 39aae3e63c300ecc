//! Merges outside the working tree, so that no file ever holds conflict markers and a merge that
//! cannot finish leaves nothing behind.

use std::collections::BTreeMap;

use rutter_core::path;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Failure, Upstream, Worktree};
use crate::settings;

/// A file that both sides changed.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Clash {
    /// Holds this clone's version, or the edited one if the other side deleted the file.
    pub path: String,
    /// Holds the other version.
    pub copy: Option<String>,
    /// What the file held before either side changed it.
    #[serde(skip)]
    pub base: Option<Vec<u8>>,
}

/// How a merge with the upstream ended.
pub enum Merged {
    Done(Vec<Clash>),
    /// Nothing was merged, because this file, which is not the vault's, conflicts.
    Foreign(String),
}

#[derive(Clone)]
struct Blob {
    mode: String,
    id: String,
}

impl Worktree {
    /// After the upstream's history was rewritten, only this clone's own changes are laid over it. A
    /// merge would bring the old commits back.
    pub fn merge(&self, upstream: &Upstream, message: &str) -> Result<Merged, Failure> {
        let theirs = upstream.reference();
        if upstream.rewritten_from.is_none() && self.ahead_and_behind(upstream)?.0 == 0 {
            return self.advance_to(&theirs).map(|()| Merged::Done(Vec::new()));
        }
        let mut arguments = vec!["--write-tree", "-z", "--no-messages"];
        // Two machines may each have run `init` before they shared a remote.
        if !self.is_shared() && self.file_at(&theirs, settings::FILE_NAME).is_some() {
            arguments.push("--allow-unrelated-histories");
        }
        // Before 2.40, git cannot be told a merge's base, so it gets a commit that has that parent.
        let stand_in = |base: &String| {
            self.ask(&["commit-tree", &format!("{theirs}^{{tree}}"), "-p", base, "-m", message])
        };
        let stand_in = upstream.rewritten_from.as_ref().map(stand_in).transpose()?;
        arguments.extend(["HEAD", stand_in.as_ref().unwrap_or(&theirs)]);
        // Short notes are much alike, so git would take a deleted one and a new one for a rename, and
        // merge an edit of the first into the second. Before 2.43 it cannot be told how alike they must be.
        let merge = |how: &[&str]| self.git(&[how, &arguments].concat()).run(self.deadline);
        let mut outcome =
            merge(&["-c", "merge.directoryRenames=false", "merge-tree", "-Xfind-renames=100%"])?;
        if outcome.code == Some(129) {
            outcome = merge(&["-c", "merge.renames=false", "merge-tree"])?;
        }
        let output = String::from_utf8_lossy(&outcome.stdout);
        let mut fields = output.split('\0').filter(|field| !field.is_empty());
        let Some(tree) = fields.next().filter(|_| matches!(outcome.code, Some(0 | 1))) else {
            let too_old = outcome.code == Some(129) || outcome.stderr.contains("--write-tree");
            let reason =
                if too_old { "merging needs git 2.38 or later" } else { outcome.stderr.trim() };
            return Err(Failure::Failed("merge-tree".into(), reason.into()));
        };

        let mut sides: BTreeMap<&str, [Option<Blob>; 2]> = BTreeMap::new();
        let mut bases = BTreeMap::new();
        for (facts, file) in fields.filter_map(|field| field.split_once('\t')) {
            let [mode, id, stage] = facts.split(' ').collect::<Vec<_>>()[..] else { continue };
            let entry = sides.entry(file).or_default();
            let (side, commit) = match stage {
                "2" => (0, "HEAD"),
                "3" => (1, theirs.as_str()),
                _ => {
                    bases.insert(file, id);
                    continue;
                }
            };
            // For a file renamed on both sides, the staged text has markers; the commit's has none.
            let id = self.resolve(&format!("{commit}:{file}")).unwrap_or_else(|| id.into());
            entry[side] = Some(Blob { mode: mode.into(), id });
        }
        let (mut entries, mut clashes) = (String::new(), Vec::new());
        for (file, versions) in sides {
            let Some(path) = self.own(file) else { return Ok(Merged::Foreign(file.into())) };
            let base = bases
                .get(file)
                .map(|id| self.git(&["cat-file", "blob", id]).bytes(self.deadline))
                .transpose()?;
            let mut put = |path: &str, Blob { mode, id }: &Blob| {
                entries += &format!("{mode} {id}\t{}\0", self.full(path));
            };
            match versions {
                [Some(ours), Some(other)] if ours.id != other.id => {
                    let both =
                        (path == settings::FILE_NAME).then(|| self.join_privacy(&ours, &other));
                    let (kept, settled) = both.transpose()?.unwrap_or((ours, false));
                    put(&path, &kept);
                    if !settled {
                        let copy = path::conflict_copy(&path, &other.id);
                        put(&copy, &other);
                        clashes.push(Clash { path, copy: Some(copy), base });
                    }
                }
                [Some(same), Some(_)] => put(&path, &same),
                [Some(edited), None] | [None, Some(edited)] => {
                    put(&path, &edited);
                    clashes.push(Clash { path, copy: None, base });
                }
                [None, None] => {}
            }
        }
        let tree = if entries.is_empty() { tree.into() } else { self.amend(tree, entries.into())? };
        if stand_in.is_none() {
            self.advance_to(&self.commit_tree(&tree, &["HEAD", &theirs], message, &[])?)?;
        } else {
            let is_theirs = self.resolve(&format!("{theirs}^{{tree}}")).as_ref() == Some(&tree);
            let commit =
                if is_theirs { theirs } else { self.commit_tree(&tree, &[&theirs], message, &[])? };
            self.ask(&["update-index", "-q", "--refresh"])?;
            self.ask(&["read-tree", "-m", "-u", "HEAD", &commit])?;
            self.ask(&["update-ref", "-m", "rutter: follow a rewritten history", "HEAD", &commit])?;
        }
        Ok(Merged::Done(clashes))
    }

    /// Our settings with their private patterns too, since one left in a copy would protect
    /// nothing. Also gives whether the patterns were all that differed.
    fn join_privacy(&self, ours: &Blob, theirs: &Blob) -> Result<(Blob, bool), Failure> {
        let read = |blob: &Blob| self.git(&["cat-file", "blob", &blob.id]).bytes(self.deadline);
        let Some((bytes, settled)) = settings::join_privacy(&read(ours)?, &read(theirs)?) else {
            return Ok((ours.clone(), false));
        };
        let store = self.git(&["hash-object", "-w", "--stdin"]).input(bytes);
        Ok((Blob { mode: ours.mode.clone(), id: store.text(self.deadline)? }, settled))
    }

    /// Git refuses, and changes nothing, if that would overwrite an edit or an ignored file.
    fn advance_to(&self, commit: &str) -> Result<(), Failure> {
        let careful = ["--ff-only", "--no-autostash", "--no-overwrite-ignore"];
        self.ask(&[&["merge", "--quiet"], &careful[..], &[commit]].concat()).map(drop)
    }
}
