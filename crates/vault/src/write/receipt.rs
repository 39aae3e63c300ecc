//! The record, kept in the vault, of who changed which files and why.

use jiff::Timestamp;
use rutter_core::hash::sha256;
use rutter_core::plan::Plan;
use serde::Serialize;

use super::journal::FileChange;
use crate::settings::Role;
use crate::{Vault, disk};

const FORMAT: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Receipt {
    format: u32,
    pub id: String,
    pub time: Timestamp,
    pub actor: String,
    pub reason: String,
    pub files: Vec<FileHashes>,
}

#[derive(Debug, Serialize)]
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
        let files = changes.iter().map(hashes).collect();
        Self { format: FORMAT, id: disk::random_id(10), time, actor, reason, files }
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
