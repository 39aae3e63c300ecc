//! What the user never wants recalled unasked on this device. It is a log beside those of
//! `usage`, so it needs no lock, and `forget` strikes its lines as it does theirs.

use std::path::{Path, PathBuf};

use rutter_context::{Error, state};
use rutter_vault::disk;
use serde::{Deserialize, Serialize};

use super::{Archive, USAGE};

/// No session's log has this ending.
const FILE_NAME: &str = "muted.log";

/// A turn, a commit, or the whole of a note or a document.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Subject {
    /// As recall writes it.
    #[serde(rename = "ref")]
    pub reference: String,
    /// For a note, whose reference depends on where the caller stands: its folder, and its path there.
    pub place: Option<(String, String)>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    #[serde(flatten)]
    subject: Subject,
    muted: bool,
}

/// All that is muted, oldest first.
#[derive(Default)]
pub struct Muted(pub Vec<Subject>);

impl Subject {
    fn is(&self, reference: &str, place: Option<(&str, &str)>) -> bool {
        match &self.place {
            Some((root, path)) => place == Some((root, path)),
            None => {
                let rest = reference.strip_prefix(&self.reference);
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
            }
        }
    }

    fn place(&self) -> Option<(&str, &str)> {
        self.place.as_ref().map(|(root, path)| (root.as_str(), path.as_str()))
    }
}

impl Muted {
    /// From the list beside a session's `log`.
    pub(super) fn beside(log: &Path) -> Self {
        let (file, mut all) = (log.with_file_name(FILE_NAME), Vec::<Subject>::new());
        let bytes = std::fs::read(&file).unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n');
        for Line { subject, muted } in lines.filter_map(|line| state::parse(&file, line).ok()) {
            all.retain(|known| !known.is(&subject.reference, subject.place()));
            all.extend(muted.then_some(subject));
        }
        Self(all)
    }

    /// For a turn or a commit.
    pub fn has(&self, reference: &str) -> bool {
        self.0.iter().any(|subject| subject.is(reference, None))
    }

    /// For a part of the note or the document at `path` below `root`.
    pub fn has_file(&self, reference: &str, root: &str, path: &str) -> bool {
        self.0.iter().any(|subject| subject.is(reference, Some((root, path))))
    }
}

impl Archive {
    pub fn muted(&self) -> Muted {
        Muted::beside(&self.muted_file())
    }

    pub fn set_muted(&self, subject: Subject, muted: bool) -> Result<(), Error> {
        Ok(disk::append(&self.muted_file(), &state::encode(&Line { subject, muted }))?)
    }

    fn muted_file(&self) -> PathBuf {
        self.folder.join(USAGE).join(FILE_NAME)
    }
}
