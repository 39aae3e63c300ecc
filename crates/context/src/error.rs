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

#[derive(Debug, Clone, Serialize)]
pub struct Error {
    pub code: &'static str,
    pub message: String,
    pub hint: Option<String>,
    #[serde(skip)]
    pub exit: Exit,
}

impl Error {
    pub fn usage(message: impl ToString) -> Self {
        Self { exit: Exit::Usage, ..Self::failure("usage", message) }
    }

    pub fn refused(code: &'static str, message: impl ToString) -> Self {
        Self { exit: Exit::Objection, ..Self::failure(code, message) }
    }

    pub fn failure(code: &'static str, message: impl ToString) -> Self {
        Self { code, message: message.to_string(), hint: None, exit: Exit::Failure }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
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
            NotAFolder(_) => Self::failure("vault-missing", error)
                .hint("a vault is a folder of notes; name the folder that holds this file"),
            Missing(_) => Self::failure("vault-missing", error).hint(
                "check the path, or mount its drive; if the vault has moved, run `rutter init DIR \
                 --yes --home`",
            ),
            Io { .. } => Self::failure("io", error),
            Invalid { .. } => {
                Self::failure("file-invalid", error).hint("correct the file, then try again")
            }
            NewerFormat { .. } => Self::failure("format-newer", error).hint("upgrade rutter"),
            Outside(_) | GitInternals(_) => Self::refused("path-refused", error),
            Conflict { .. } => Self::refused("conflict", error).hint("nothing was changed"),
            Busy => Self::failure("busy", error).hint("try again in a moment"),
        }
    }
}

impl From<rutter_index::Error> for Error {
    fn from(error: rutter_index::Error) -> Self {
        Self::failure("index", error).hint(
            "check that the cache folder is writable and has room, then run `rutter index \
             --rebuild`",
        )
    }
}

impl From<rutter_encoder::Error> for Error {
    fn from(error: rutter_encoder::Error) -> Self {
        Self::failure("model", error)
    }
}

impl From<rutter_derive::Error> for Error {
    fn from(error: rutter_derive::Error) -> Self {
        match error {
            rutter_derive::Error::Invalid { reason, remedy } => Self::usage(reason).hint(remedy),
            rutter_derive::Error::Refused { reason, remedy } => {
                Self::refused("constraint", reason).hint(remedy)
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
        Self::failure("git", failure).hint(hint)
    }
}
