//! The record, kept in the vault, of who changed which files and why.

use std::collections::HashSet;

use jiff::Timestamp;
use rutter_core::hash::sha256;
use rutter_core::plan::Plan;
use serde::{Deserialize, Serialize};

use super::journal::FileChange;
use crate::settings::Role;
use crate::{Vault, disk};

const FORMAT: u32 = 1;
const UNDO: &str = "Undo ";

#[derive(Debug, Serialize, Deserialize)]
pub struct Receipt {
    format: u32,
    pub id: String,
    pub time: Timestamp,
    pub actor: String,
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal: Option<String>,
    pub files: Vec<FileHashes>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FileHashes {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Receipt {
    pub(super) fn new(plan: &Plan, changes: &[FileChange], time: Timestamp) -> Self {
        let hashes = |change: &FileChange| FileHashes {
            path: change.path.clone(),
            before: change.old.as_deref().map(sha256),
            after: change.new.as_deref().map(sha256),
        };
        let (actor, reason) = (plan.actor.clone(), plan.reason.clone());
        let files = changes.iter().filter(|_| !plan.hides_paths).map(hashes).collect();
        Self {
            format: FORMAT,
            id: disk::random_id(10),
            time,
            actor,
            reason,
            proposal: plan.proposal.clone(),
            files,
        }
    }

    /// Every receipt of the vault that can be read, oldest first.
    pub fn all(vault: &Vault) -> Vec<Self> {
        let folder = format!("{}/receipts", vault.folder(Role::Ops));
        let folders = [format!("{}/{folder}", vault.folder(Role::Private)), folder];
        let months =
            folders.iter().flat_map(|folder| vault.locate(folder)).flat_map(|at| disk::list(&at));
        let read = |file: std::path::PathBuf| {
            serde_json::from_slice::<Self>(&disk::read(&file).ok()??).ok()
        };
        let mut receipts: Vec<Self> =
            months.flat_map(|month| disk::list(&month)).filter_map(read).collect();
        receipts.retain(|receipt| receipt.format <= FORMAT);
        receipts.sort_by_key(|receipt| receipt.time);
        receipts
    }

    /// Whether `id` is its own, or that of the proposal which it decides.
    pub fn is_called(&self, id: &str) -> bool {
        self.id == id || self.proposal.as_deref() == Some(id)
    }

    /// The reason of the change that takes back the receipts or proposals `ids`.
    pub fn reason_to_undo(ids: &[String]) -> String {
        format!("{UNDO}{}", ids.join(", "))
    }

    /// Those of the `earlier` receipts that this one takes back.
    pub fn undoes<'a>(&self, earlier: &'a [Self]) -> Vec<&'a Self> {
        let ids = self.reason.strip_prefix(UNDO).into_iter().flat_map(|ids| ids.split(", "));
        ids.filter_map(|id| earlier.iter().rfind(|receipt| receipt.is_called(id))).collect()
    }

    /// The ids of those among `all` that are taken back, by an undo that still stands.
    pub fn undone(all: &[Self]) -> HashSet<&str> {
        let mut undone = HashSet::new();
        for (at, receipt) in all.iter().enumerate().rev() {
            if !undone.contains(receipt.id.as_str()) {
                undone.extend(receipt.undoes(&all[..at]).into_iter().map(|it| it.id.as_str()));
            }
        }
        undone
    }

    /// A receipt that names a private file is private too.
    pub(super) fn file(&self, vault: &Vault) -> FileChange {
        let month = self.time.strftime("%Y-%m");
        let mut path = format!("{}/receipts/{month}/{}.json", vault.folder(Role::Ops), self.id);
        if self
            .files
            .iter()
            .any(|file| vault.is_private(&file.path) && !file.path.ends_with("/.gitignore"))
        {
            path = format!("{}/{path}", vault.folder(Role::Private));
        }
        FileChange {
            path,
            old: None,
            new: Some(format!("{:#}\n", serde_json::json!(self)).into_bytes()),
        }
    }
}
