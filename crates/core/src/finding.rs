//! A finding: one thing wrong in a vault, where it is, and how to mend it.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// A kind of finding. Its name is part of the command contract.
#[derive(Debug, Clone, Copy)]
pub struct Code {
    pub name: &'static str,
    pub severity: Severity,
}

impl Code {
    pub const DATE_UNREADABLE: Self = Self::warning("date-unreadable");
    pub const FILE_UNREADABLE: Self = Self::warning("file-unreadable");
    pub const FRONTMATTER_INVALID: Self = Self::error("frontmatter-invalid");
    pub const LINK_DANGLING: Self = Self::error("link-dangling");
    pub const LINK_AMBIGUOUS: Self = Self::warning("link-ambiguous");
    pub const LINK_ANCHOR_MISSING: Self = Self::warning("link-anchor-missing");
    pub const ROLE_FOLDER_CASE: Self = Self::warning("role-folder-case");
    pub const SYNC_CONFLICT: Self = Self::error("sync-conflict");

    const fn error(name: &'static str) -> Self {
        Self { name, severity: Severity::Error }
    }

    const fn warning(name: &'static str) -> Self {
        Self { name, severity: Severity::Warning }
    }

    pub fn at(self, path: &str, line: u32, message: String, remedy: String) -> Finding {
        Finding {
            code: self.name,
            severity: self.severity,
            path: path.into(),
            line,
            message,
            remedy,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Finding {
    pub code: &'static str,
    pub severity: Severity,
    pub path: String,
    pub line: u32,
    pub message: String,
    pub remedy: String,
}
