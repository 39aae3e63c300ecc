//! Finds the commit that gave each line its present words, through renames, moves and reformatting.

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;

use super::history::History;
use super::{Failure, reformatting};
use crate::disk;

const IGNORED_COMMITS: &str = ".git-blame-ignore-revs";
/// How many moves and reformattings of one line are seen through.
const ROUNDS: usize = 8;
/// The lines on each side by which git tells that a short line was moved.
const MARGIN: u32 = 40;
/// In each round, so many commits are examined: those with the most lines.
const EXAMINED: usize = 40;
/// So many deleted files are tried as the former self of one that git does not know.
const DELETED_TRIED: usize = 10;

/// A file as some commit had it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision {
    /// `None` for what is not committed yet.
    pub commit: Option<String>,
    /// From the repository's root.
    pub path: String,
    /// The parent commit and the file's path in that, unless the file was new.
    previous: Option<(String, String)>,
}

/// For each revision, the lines that it brought in: their numbers now, and their numbers then.
type Origins = BTreeMap<Revision, Vec<(u32, u32)>>;

/// What a commit says of itself.
pub struct Message {
    pub author: String,
    /// When it was written, in seconds since 1970.
    pub time: i64,
    /// By the author's clock.
    pub day: String,
    pub subject: String,
    pub body: String,
    /// It has no parent here, since the clone is shallow.
    pub is_cut_off: bool,
}

impl History<'_> {
    /// Each revision that brought in some of the `lines` of the file as it is on disk, with those.
    pub fn origins(&self, path: &str, lines: &[u32]) -> Result<Vec<(Revision, Vec<u32>)>, Failure> {
        let Ok(top) = self.ask(&["rev-parse", "--show-toplevel"]) else { return Ok(Vec::new()) };
        let path = self.ask(&["rev-parse", "--show-prefix"])? + path;
        let history = History { folder: top.as_ref(), deadline: self.deadline };
        let blame = Blame { ignored: history.ignored_commits(), history };
        let (mut open, mut settled) = (blame.of_file(&path, lines)?, Origins::new());
        for _ in 0..ROUNDS {
            let mut found = Vec::from_iter(std::mem::take(&mut open));
            found.sort_by_key(|(_, lines)| std::cmp::Reverse(lines.len()));
            let examined =
                found.par_iter().take(EXAMINED).map(|(it, lines)| blame.before(it, lines));
            let mut earlier = examined.collect::<Vec<_>>().into_iter();
            for (revision, lines) in found {
                let earlier = earlier.next().unwrap_or_default();
                merge(&mut settled, [(revision, without(&lines, &earlier))]);
                merge(&mut open, earlier);
            }
        }
        merge(&mut settled, open);
        let present = |lines: Vec<(u32, u32)>| lines.into_iter().map(|(now, _)| now).collect();
        Ok(settled.into_iter().map(|(revision, lines)| (revision, present(lines))).collect())
    }

    /// Those that the repository lists as mere reformatting. Git would fail on one that it lacks.
    fn ignored_commits(&self) -> Vec<String> {
        let configured = self.ask(&["config", "--path", "--get-all", "blame.ignoreRevsFile"]);
        let configured = configured.unwrap_or_default();
        let files = configured.lines().chain([IGNORED_COMMITS]).map(|it| self.folder.join(it));
        let texts =
            files.filter(|file| file.is_file()).filter_map(|it| disk::read_text(&it).ok()?);
        let text = texts.collect::<Vec<_>>().join("\n");
        let names =
            text.lines().filter_map(|line| line.split('#').next()?.split_whitespace().next());
        let hashes = names.filter(|it| it.len() >= 7 && it.chars().all(|c| c.is_ascii_hexdigit()));
        let input: String = hashes.map(|hash| format!("{hash}\n")).collect();
        let known = (!input.is_empty()).then(|| {
            self.git(&["cat-file", "--batch-check"]).input(input.into()).text(self.deadline).ok()
        });
        let known = known.flatten().unwrap_or_default();
        known.lines().filter_map(|line| Some(line.split_once(" commit ")?.0.into())).collect()
    }

    pub fn message(&self, commit: &str) -> Option<Message> {
        let format = "--format=%aN%x00%at%x00%as%x00%P%x00%s%x00%b";
        let log = self
            .ask(&["log", "-1", "--no-show-signature", "--encoding=UTF-8", format, commit, "--"])
            .ok()?;
        let [author, time, day, parents, subject, body] =
            <[&str; 6]>::try_from(log.splitn(6, '\0').collect::<Vec<_>>()).ok()?;
        let is_shallow =
            || self.ask(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|it| it == "true");
        Some(Message {
            author: author.into(),
            time: time.parse().ok()?,
            day: day.into(),
            subject: subject.into(),
            body: body.into(),
            is_cut_off: parents.is_empty() && is_shallow(),
        })
    }

    /// When the file had last changed before `revision`, in seconds since 1970.
    pub fn changed_before(&self, revision: &Revision) -> Option<i64> {
        let (commit, path) = revision.previous.as_ref()?;
        let path = format!("{}{path}", self.ask(&["rev-parse", "--show-cdup"]).ok()?);
        let log = ["log", "-1", "--no-show-signature", "--format=%at", commit, "--", &path];
        self.ask(&log).ok()?.parse().ok()
    }
}

fn merge(all: &mut Origins, more: impl IntoIterator<Item = (Revision, Vec<(u32, u32)>)>) {
    for (revision, lines) in more.into_iter().filter(|(_, lines)| !lines.is_empty()) {
        all.entry(revision).or_default().extend(lines);
    }
}

fn without(lines: &[(u32, u32)], known: &Origins) -> Vec<(u32, u32)> {
    let known: HashSet<u32> = known.values().flatten().map(|(now, _)| *now).collect();
    lines.iter().copied().filter(|(now, _)| !known.contains(now)).collect()
}

/// Runs `git blame` at the root of a repository.
struct Blame<'a> {
    history: History<'a>,
    ignored: Vec<String>,
}

impl Blame<'_> {
    fn of_file(&self, path: &str, lines: &[u32]) -> Result<Origins, Failure> {
        let lines: Vec<(u32, u32)> = lines.iter().map(|&line| (line, line)).collect();
        let is_known = |list: &[&str]| self.history.ask(list).is_ok_and(|it| !it.is_empty());
        let has_commits = is_known(&["rev-parse", "--verify", "--quiet", "HEAD"]);
        if has_commits && is_known(&["ls-files", "--", path]) {
            return self.run(&[], path, &lines, 0);
        }
        // It may have been renamed without a word to git.
        let deleted = self.history.ask(&["ls-files", "--deleted", "-z"]).unwrap_or_default();
        let committed = |origins: &Origins| -> usize {
            origins.iter().filter(|(it, _)| it.commit.is_some()).map(|(_, lines)| lines.len()).sum()
        };
        let formerly = |old| self.run(&["--contents", path], old, &lines, 0).ok();
        let tried = deleted.split_terminator('\0').take(DELETED_TRIED).filter_map(formerly);
        let best = tried.max_by_key(committed).filter(|best| 2 * committed(best) > lines.len());
        let new = Revision { commit: None, path: path.into(), previous: None };
        Ok(best.unwrap_or_else(|| [(new, lines)].into()))
    }

    /// The origins of those of `lines` that `revision` only moved, or laid out anew.
    fn before(&self, revision: &Revision, lines: &[(u32, u32)]) -> Origins {
        let mut origins = self.before_reformatting(revision, lines).unwrap_or_default();
        let rest = without(lines, &origins);
        merge(&mut origins, self.before_moving(revision, &rest).unwrap_or_default());
        origins
    }

    /// Git knows a move by the amount of text, and sees only the lines that it still traces. Here
    /// it gets them with their neighbours of that time.
    fn before_moving(&self, revision: &Revision, lines: &[(u32, u32)]) -> Option<Origins> {
        let commit = revision.commit.as_ref()?;
        let moves = self.run(&[&format!("{commit}^!")], &revision.path, lines, MARGIN).ok()?;
        let mut origins = Origins::new();
        for (parent, lines) in moves.iter().filter(|(it, _)| it.commit != revision.commit) {
            merge(&mut origins, self.run(&[parent.commit.as_ref()?], &parent.path, lines, 0).ok()?);
        }
        Some(origins)
    }

    fn before_reformatting(&self, revision: &Revision, lines: &[(u32, u32)]) -> Option<Origins> {
        let (parent, old_path) = revision.previous.as_ref()?;
        let options = [
            "diff",
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
            "-U0",
            "--inter-hunk-context=0",
        ];
        let diff = match &revision.commit {
            Some(commit) => {
                let sides = [format!("{parent}:{old_path}"), format!("{commit}:{}", revision.path)];
                self.history.ask(&[&options[..], &[&sides[0], &sides[1]]].concat())
            }
            None => self.history.ask(&[&options[..], &[parent, "--", &revision.path]].concat()),
        };
        let earlier = reformatting::earlier_lines(&diff.ok()?);
        let lines: Vec<_> =
            lines.iter().filter_map(|(now, then)| Some((*now, *earlier.get(then)?))).collect();
        (!lines.is_empty()).then(|| self.run(&[parent], old_path, &lines, 0).ok())?
    }

    /// `lines` are pairs of a number now and the number in the `version` of the file that is meant.
    fn run(
        &self,
        version: &[&str],
        path: &str,
        lines: &[(u32, u32)],
        margin: u32,
    ) -> Result<Origins, Failure> {
        let mut wanted: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        lines.iter().for_each(|&(now, then)| wanted.entry(then).or_default().push(now));
        let Some((first, last)) = wanted.keys().next().zip(wanted.keys().next_back()) else {
            return Ok(Origins::new());
        };
        let range = format!("-L{},{}", first.saturating_sub(margin).max(1), last + margin);
        let mut arguments = vec!["-c", "core.quotePath=false", "blame", "--line-porcelain", &range];
        arguments.extend(["--no-textconv", "--no-ignore-revs-file", "-w", "-M", "-C"]);
        arguments.extend(self.ignored.iter().flat_map(|commit| ["--ignore-rev", commit]));
        let output = self.history.ask(&[&arguments, version, &["--", path]].concat())?;

        let (mut origins, mut fields) = (Origins::new(), HashMap::new());
        let mut header = None;
        for line in output.split('\n') {
            if !line.starts_with('\t') {
                header.get_or_insert(line);
                fields.extend(line.split_once(' '));
            } else if let Some((revision, then, here)) =
                header.take().and_then(|it| read(it, &fields))
            {
                let numbers = wanted.get(&here).into_iter().flatten().map(|&now| (now, then));
                merge(&mut origins, [(revision, numbers.collect())]);
                fields.clear();
            }
        }
        Ok(origins)
    }
}

/// One line's revision, its number there, and its number in the file that was blamed.
fn read(header: &str, fields: &HashMap<&str, &str>) -> Option<(Revision, u32, u32)> {
    let mut words = header.split(' ');
    let commit = Some(words.next()?).filter(|hash| hash.contains(|c| c != '0')).map(String::from);
    let previous = fields.get("previous").and_then(|it| it.split_once(' '));
    let previous = previous.map(|(commit, path)| (commit.to_owned(), path.to_owned()));
    let revision = Revision { commit, path: fields.get("filename")?.to_string(), previous };
    Some((revision, words.next()?.parse().ok()?, words.next()?.parse().ok()?))
}
