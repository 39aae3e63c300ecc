//! The one error type of operations: a stable code, the cause, and the next step.

use std::fmt;

use rutter_vault::git::Failure;
use serde::Serialize;

/// A process's exit status, as the command contract fixes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// There are findings, or a change was refused.
    Objection = 1,
    Usage = 2,
    Failure = 3,
}

/// Why an operation failed. Its name, in kebab case, is the `code` that scripts rely on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
#[rustfmt::skip]
pub enum Cause {
    // A change is refused.
    Autonomy, CheckFailed, CitationChanged, CitationMissing, Collision, Conflict, Constraint,
    Encoding, EvidenceShort, Forgotten, FrontmatterInvalid, KnownAlready, PathRefused,
    PrivateLeak, RejectedBefore, ReviewRework, SettingsUnreadable, SourceNeeded, SyncRefused,
    TooManyCalls, UndoUnavailable, Worker,
    /// A file that cannot be read is not replaced.
    #[serde(rename = "file-unreadable")]
    NotReplaced,
    /// The request is wrong. The causes after it are failures.
    Usage,
    Busy, Capture, Degraded, Editor, FileInvalid, FileUnreadable, FormatNewer, Git, Index,
    Internal, Io, Mcp, Model, NoHome, NoHomeVault, NoRoute, NotFound, NotInitialised, Tour,
    TranscriptUnreadable, Ui, VaultMissing,
}

/// What went wrong, and what to do about it.
#[derive(Debug, Clone, Serialize)]
pub struct Error {
    #[serde(rename = "code")]
    pub cause: Cause,
    pub message: String,
    pub hint: Option<String>,
}

impl Cause {
    pub fn error(self, message: impl ToString) -> Error {
        Error { cause: self, message: message.to_string(), hint: None }
    }
}

impl Error {
    pub fn usage(message: impl ToString) -> Self {
        Cause::Usage.error(message)
    }

    pub fn exit(&self) -> Exit {
        match self.cause {
            Cause::Usage => Exit::Usage,
            cause if cause < Cause::Usage => Exit::Objection,
            _ => Exit::Failure,
        }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

/// Refuses to act on `subject` if it had the hash `seen` when it was shown, and has another `now`.
pub fn require_unchanged(subject: &str, seen: Option<&str>, now: &str) -> Result<(), Error> {
    if seen.is_none_or(|seen| seen == now) {
        return Ok(());
    }
    let message = format!("{subject} has been edited since it was shown");
    Err(Cause::Conflict.error(message).hint("look at it again"))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<rutter_vault::Error> for Error {
    fn from(error: rutter_vault::Error) -> Self {
        use rutter_vault::Error::*;
        match &error {
            NotAFolder(_) => Cause::VaultMissing
                .error(error)
                .hint("a vault is a folder of notes; name the folder that holds this file"),
            Missing(_) => Cause::VaultMissing.error(error).hint(
                "check the path, or mount its drive; if the vault has moved, run `rutter init DIR \
                 --yes --home`",
            ),
            Io { .. } => Cause::Io.error(error),
            Invalid { .. } => {
                Cause::FileInvalid.error(error).hint("correct the file, then try again")
            }
            NewerFormat { .. } => Cause::FormatNewer.error(error).hint("upgrade rutter"),
            Outside(_) | GitInternals(_) => Cause::PathRefused.error(error),
            Conflict { .. } => Cause::Conflict.error(error).hint("nothing was changed"),
            Busy => Cause::Busy.error(error).hint("try again in a moment"),
        }
    }
}

impl From<rutter_index::Error> for Error {
    fn from(error: rutter_index::Error) -> Self {
        Cause::Index.error(error).hint(
            "check that the cache folder is writable and has room, then run `rutter index \
             --rebuild`",
        )
    }
}

impl From<rutter_encoder::Error> for Error {
    fn from(error: rutter_encoder::Error) -> Self {
        Cause::Model.error(error)
    }
}

impl From<rutter_derive::Error> for Error {
    fn from(error: rutter_derive::Error) -> Self {
        match error {
            rutter_derive::Error::Invalid { reason, remedy } => Self::usage(reason).hint(remedy),
            rutter_derive::Error::Refused { reason, remedy } => {
                Cause::Constraint.error(reason).hint(remedy)
            }
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let hint = match failure {
            Failure::NotRun(_) => "install git",
            Failure::Late(_) => {
                "check the network and that git needs no passphrase; --timeout allows more time"
            }
            Failure::Failed(..) => "no note was lost; mend that, and run `rutter sync` again",
        };
        Cause::Git.error(failure).hint(hint)
    }
}
