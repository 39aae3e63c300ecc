//! The commits that a push would send, and taking files out of them. A push sends every version of
//! a file, so deleting it in a later commit holds nothing back.

use std::collections::{BTreeSet, HashMap};

use super::objects::RAW;
use super::{Failure, Upstream, Version, Worktree};

/// The commits that the remote lacks, parents first.
pub struct Unpushed {
    /// The commit that they lead up to.
    pub head: String,
    commits: Vec<Commit>,
}

struct Commit {
    id: String,
    parents: Vec<String>,
    /// Of a merge, the files that differ from every parent.
    changes: Vec<Version>,
}

impl Unpushed {
    /// Each file that one of the commits adds, edits or deletes.
    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        self.commits.iter().flat_map(|commit| &commit.changes)
    }
}

impl Worktree {
    pub fn unpushed(&self, upstream: &Upstream) -> Result<Unpushed, Failure> {
        let Some(head) = self.resolve("HEAD") else {
            return Ok(Unpushed { head: String::new(), commits: Vec::new() });
        };
        let pushed = format!("--remotes={}", upstream.remote);
        let listed = self.ask(&[
            "rev-list",
            "--topo-order",
            "--reverse",
            "--parents",
            &head,
            "--not",
            &pushed,
        ])?;
        let commit = |line: &str| {
            let mut ids = line.split(' ').map(String::from);
            Some(Commit { id: ids.next()?, parents: ids.collect(), changes: Vec::new() })
        };
        let mut commits: Vec<Commit> = listed.lines().filter_map(commit).collect();
        let input =
            commits.iter().flat_map(|commit| format!("{}\n", commit.id).into_bytes()).collect();
        let diff = [&["diff-tree", "--stdin", "-r", "-c", "--root"], &RAW[..]].concat();
        let output = self.git(&diff).input(input).bytes(self.deadline)?;
        let (mut fields, mut at) = (output.split(|&byte| byte == 0), 0);
        while let Some(field) = fields.next() {
            let field = String::from_utf8_lossy(field);
            if !field.starts_with(':') {
                at += commits[at..].iter().position(|commit| commit.id == field).unwrap_or(0);
            } else if let Some([_, after]) =
                fields.next().and_then(|name| Version::of_change(&field, name))
            {
                commits[at].changes.push(after);
            }
        }
        Ok(Unpushed { head, commits })
    }

    /// Makes the commits again without those that touch a file at one of the paths `unfit`. The other
    /// files of such a commit may name it, so their changes go too. No file on disk is touched: all that
    /// was taken out shows as uncommitted. Gives how many commits were dropped.
    pub fn take_out(
        &self,
        unpushed: &Unpushed,
        upstream: &Upstream,
        unfit: &BTreeSet<String>,
    ) -> Result<usize, Failure> {
        let is_dropped =
            |commit: &&Commit| commit.changes.iter().any(|one| unfit.contains(&one.path));
        let dropped: Vec<&Commit> = unpushed.commits.iter().filter(is_dropped).collect();
        let names: BTreeSet<&[u8]> =
            dropped.iter().flat_map(|one| &one.changes).map(|one| &one.name[..]).collect();
        let base = self.ask(&["merge-base", &unpushed.head, &upstream.reference()]).ok();
        let entries =
            self.entries_at(base.as_deref().unwrap_or_default(), &names, unpushed.head.len())?;

        let touches =
            |commit: &Commit| commit.changes.iter().any(|one| names.contains(&one.name[..]));
        let first = unpushed.commits.iter().position(touches);
        let mut remade = HashMap::<&str, String>::new();
        for commit in &unpushed.commits[first.unwrap_or(unpushed.commits.len())..] {
            let mut parents: Vec<&str> = commit
                .parents
                .iter()
                .map(|id| remade.get(id.as_str()).unwrap_or(id).as_str())
                .collect();
            parents.dedup();
            let id = match parents[..] {
                [only] if is_dropped(&commit) && commit.parents.len() == 1 => only.to_owned(),
                _ => self.remake(commit, is_dropped(&commit), &parents, &entries)?,
            };
            remade.insert(&commit.id, id);
        }
        let Some(head) = remade.get(unpushed.head.as_str()) else { return Ok(0) };
        self.ask(&["update-ref", "-m", "rutter: hold files back", "HEAD", head, &unpushed.head])?;
        let entries = self.entries_at(head, &names, head.len())?;
        self.git(&["update-index", "-z", "--index-info"]).input(entries).bytes(self.deadline)?;
        Ok(dropped.len())
    }

    /// The files `names` as `commit` has or lacks them, in the form that `update-index --index-info` reads.
    fn entries_at(
        &self,
        commit: &str,
        names: &BTreeSet<&[u8]>,
        id_length: usize,
    ) -> Result<Vec<u8>, Failure> {
        let (files, nothing) = (self.files_at(commit, ".")?, "0".repeat(id_length));
        let files: HashMap<&[u8], &Version> =
            files.iter().map(|one| (&one.name[..], one)).collect();
        let entry = |name: &&[u8]| {
            let found =
                files.get(name).and_then(|one| Some((one.mode.as_str(), one.blob.as_ref()?)));
            let (mode, id) = found.unwrap_or(("0", &nothing));
            [format!("{mode} {id}\t").as_bytes(), name, b"\0"].concat()
        };
        Ok(names.iter().flat_map(entry).collect())
    }

    fn remake(
        &self,
        commit: &Commit,
        is_dropped: bool,
        parents: &[&str],
        entries: &[u8],
    ) -> Result<String, Failure> {
        let tree = self.amend(&commit.id, entries.into())?;
        if is_dropped {
            return self.commit_tree(&tree, parents, "Update the vault", &[]);
        }
        let format = "--format=%an%x00%ae%x00%aI%x00%B";
        let about = self.ask(&[
            "log",
            "-1",
            "--no-show-signature",
            "--encoding=UTF-8",
            format,
            &commit.id,
            "--",
        ])?;
        let mut author: Vec<&str> = about.split('\0').collect();
        let message = author.pop().unwrap_or_default();
        self.commit_tree(&tree, parents, message, &author)
    }
}
