//! A finding: one thing wrong in a vault, a result or a device, where it is, and how to mend it.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

/// How grave a finding is. Only an error makes a command object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// A kind of finding. Its name is part of the command contract.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Code {
    pub name: &'static str,
    #[serde(skip)]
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

    // Only the result of a work order has these.
    pub const ANSWER_ABSENT: Self = Self::error("answer-absent");
    pub const CITATION_BROAD: Self = Self::error("citation-broad");
    pub const CITATION_INVENTED: Self = Self::error("citation-invented");
    pub const DESCRIPTION_LOST: Self = Self::error("description-lost");
    pub const EVIDENCE_SHORT: Self = Self::error("evidence-short");
    pub const FAMILY_UNEXPLAINED: Self = Self::error("family-unexplained");
    pub const FIELD_INVALID: Self = Self::error("field-invalid");
    pub const FIELD_MISSING: Self = Self::error("field-missing");
    pub const IDENTITY_DOUBTFUL: Self = Self::error("identity-doubtful");
    pub const JSON_INVALID: Self = Self::error("json-invalid");
    pub const LINK_UNEXPLAINED: Self = Self::error("link-unexplained");
    pub const PAGE_STALE: Self = Self::error("page-stale");
    pub const PAGE_TWIN: Self = Self::error("page-twin");
    pub const PAGE_UNKNOWN: Self = Self::error("page-unknown");
    pub const PATH_REFUSED: Self = Self::error("path-refused");
    pub const CLAIM_UNSUPPORTED: Self = Self::error("claim-unsupported");
    pub const QUOTATION_FALSE: Self = Self::error("quotation-false");
    pub const SPAN_UNCOVERED: Self = Self::error("span-uncovered");
    pub const USAGE: Self = Self::error("usage");

    pub const fn error(name: &'static str) -> Self {
        Self { name, severity: Severity::Error }
    }

    pub const fn warning(name: &'static str) -> Self {
        Self { name, severity: Severity::Warning }
    }

    pub fn at(self, path: &str, line: u32, message: String, remedy: String) -> Finding {
        let severity = self.severity;
        Finding { code: self, severity, path: path.into(), line, message, remedy, evidence: None }
    }

    /// Whether it is about a link that leads nowhere, or not plainly to one place.
    pub fn is_of_link(self) -> bool {
        [Self::LINK_AMBIGUOUS, Self::LINK_ANCHOR_MISSING, Self::LINK_CASE, Self::LINK_DANGLING]
            .contains(&self)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// One thing that is wrong. Its `path` names a file, or a part of a work order's result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Finding {
    #[schemars(with = "String")]
    pub code: Code,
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
        self.code == code
    }

    /// Whether it says that cited text has changed or gone.
    pub fn is_stale_evidence(&self) -> bool {
        self.is(Code::CITATION_CHANGED) || self.is(Code::CITATION_MISSING)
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
