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
    pub const ALIAS_SHARED: Self = Self::error("alias-shared");
    pub const BOUNDARY_CROSSED: Self = Self::warning("boundary-crossed");
    pub const CITATION_CHANGED: Self = Self::error("citation-changed");
    pub const CITATION_INVALID: Self = Self::error("citation-invalid");
    pub const CITATION_MISSING: Self = Self::error("citation-missing");
    pub const CITATION_MOVED: Self = Self::warning("citation-moved");
    pub const DATE_UNREADABLE: Self = Self::warning("date-unreadable");
    pub const DESCRIPTION_MISSING: Self = Self::warning("description-missing");
    pub const DESCRIPTION_WEAK: Self = Self::warning("description-weak");
    pub const ENTITY_UNKNOWN: Self = Self::error("entity-unknown");
    pub const FILE_UNREADABLE: Self = Self::warning("file-unreadable");
    pub const FRONTMATTER_INVALID: Self = Self::error("frontmatter-invalid");
    pub const KERNEL_DESCRIPTION_FIELD: Self = Self::error("kernel-description-field");
    pub const KERNEL_DISCOVERY_FIRST: Self = Self::error("kernel-discovery-first");
    pub const KERNEL_MARKDOWN_YAML: Self = Self::error("kernel-markdown-yaml");
    pub const KERNEL_METHODOLOGY_FOLDER: Self = Self::error("kernel-methodology-folder");
    pub const KERNEL_MOC_HIERARCHY: Self = Self::error("kernel-moc-hierarchy");
    pub const KERNEL_OPERATIONAL_LEARNING_LOOP: Self =
        Self::error("kernel-operational-learning-loop");
    pub const KERNEL_SCHEMA_ENFORCEMENT: Self = Self::error("kernel-schema-enforcement");
    pub const KERNEL_SELF_SPACE: Self = Self::error("kernel-self-space");
    pub const KERNEL_SESSION_RHYTHM: Self = Self::error("kernel-session-rhythm");
    pub const KERNEL_TASK_STACK: Self = Self::error("kernel-task-stack");
    pub const KERNEL_TOPICS_FOOTER: Self = Self::error("kernel-topics-footer");
    pub const KERNEL_UNIQUE_ADDRESSES: Self = Self::error("kernel-unique-addresses");
    pub const KERNEL_WIKI_LINKS: Self = Self::error("kernel-wiki-links");
    pub const LINK_AMBIGUOUS: Self = Self::warning("link-ambiguous");
    pub const LINK_ANCHOR_MISSING: Self = Self::warning("link-anchor-missing");
    pub const LINK_CASE: Self = Self::warning("link-case");
    pub const LINK_DANGLING: Self = Self::error("link-dangling");
    pub const MAP_SIZE: Self = Self::warning("map-size");
    pub const MAP_UNLISTED: Self = Self::warning("map-unlisted");
    pub const NOTE_ORPHAN: Self = Self::warning("note-orphan");
    pub const PRIVATE_LEAK: Self = Self::error("private-leak");
    pub const REVIEW_LAPSED: Self = Self::warning("review-lapsed");
    pub const REVIEW_REWORK: Self = Self::warning("review-rework");
    pub const ROLE_FOLDER_CASE: Self = Self::warning("role-folder-case");
    pub const ROW_INVALID: Self = Self::error("row-invalid");
    pub const SCHEMA_UNREADABLE: Self = Self::warning("schema-unreadable");
    pub const SCHEMA_VIOLATION: Self = Self::error("schema-violation");
    pub const SECRET: Self = Self::error("secret");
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
            evidence: None,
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
    /// For a citation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Drift>>,
}

impl Finding {
    pub fn is(&self, code: Code) -> bool {
        self.code == code.name
    }

    pub fn as_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }
}

/// How cited text differs from what was pinned.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Drift {
    #[serde(rename = "ref")]
    pub reference: String,
    /// The id of the fact, entity or edge that cites.
    pub row: Option<String>,
    /// The citation of the text as it is now.
    pub now: Option<String>,
    /// Absent if neither an excerpt nor git has it.
    pub old: Option<String>,
    pub new: Option<String>,
}
