//! Reads a checkout's reflogs: from their files, or through git if it keeps them in a reftable.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Repo;
use crate::disk;

/// One entry of a reflog.
#[derive(Clone)]
pub(super) struct Move {
    pub old: String,
    pub new: String,
    pub second: i64,
    pub action: String,
    pub subject: String,
}

impl Move {
    fn new(old: &str, new: &str, second: &str, message: &str) -> Option<Self> {
        let (action, subject) = message.split_once(": ").unwrap_or((message, ""));
        let (action, subject, second) = (action.into(), subject.into(), second.parse().ok()?);
        (old.is_ascii() && new.is_ascii()).then(|| Self {
            old: old.into(),
            new: new.into(),
            second,
            action,
            subject,
        })
    }
}

/// The list of tables beside the place where the head's reflog would be a file.
fn tables(reflog: &Path) -> PathBuf {
    reflog.ancestors().nth(2).unwrap_or(reflog).join("reftable/tables.list")
}

/// A number that changes when the head moves, found without running git. For a file, its length.
pub(super) fn stamp(reflog: &Path) -> u64 {
    match std::fs::read(tables(reflog)) {
        Ok(list) => u64::from_str_radix(&rutter_core::hash::short(&list, 12), 16).unwrap_or(0),
        Err(_) => reflog.metadata().map_or(0, |file| file.len()),
    }
}

impl Repo {
    pub(super) fn has_reftable(&self) -> bool {
        tables(&self.reflog).exists()
    }

    /// Oldest first.
    pub(super) fn head_moves(&self) -> Vec<Move> {
        match self.has_reftable() {
            true => self.ask_moves("HEAD").into_values().next().unwrap_or_default(),
            false => read(&self.reflog, 0),
        }
    }

    /// By the name of the branch.
    pub(super) fn branch_moves(&self) -> BTreeMap<String, Vec<Move>> {
        if self.has_reftable() {
            return self.ask_moves("--branches");
        }
        let folder = self.common.join("logs/refs/heads");
        let named = |log: PathBuf| {
            let name = log.strip_prefix(&folder).ok()?.to_string_lossy().replace('\\', "/");
            Some((name, read(&log, 0)))
        };
        disk::files_below(&folder).into_iter().filter_map(named).collect()
    }

    fn ask_moves(&self, references: &str) -> BTreeMap<String, Vec<Move>> {
        let format = ["--no-show-signature", "--date=unix", "--format=%H %gD %gs"];
        let listed =
            self.ask(&[&["log", "--walk-reflogs"], &format[..], &[references, "--"]].concat());
        let mut logs = BTreeMap::<String, Vec<Move>>::new();
        for line in listed.unwrap_or_default().lines().rev() {
            let [hash, selector, message] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            let Some((name, second)) = selector.trim_end_matches('}').split_once("@{") else {
                continue;
            };
            let log = logs.entry(name.trim_start_matches("refs/heads/").into()).or_default();
            log.extend(Move::new(log.last().map_or("", |last| &last.new), hash, second, message));
        }
        logs
    }
}

/// A file's lines are `old new author time zone<TAB>action: subject`.
pub(super) fn read(reflog: &Path, from: usize) -> Vec<Move> {
    let parse = |line: &str| {
        let (head, message) = line.split_once('\t')?;
        let mut hashes = head.split(' ');
        Move::new(hashes.next()?, hashes.next()?, head.rsplit(' ').nth(1)?, message)
    };
    let bytes = std::fs::read(reflog).unwrap_or_default();
    let text = String::from_utf8_lossy(bytes.get(from..).unwrap_or_default());
    text.lines().filter_map(parse).collect()
}
