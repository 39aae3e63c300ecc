//! What a hit is, and so how far it can be relied on.

use rutter_core::text::LineSpan;
use rutter_corpus::SearchSources;
use rutter_sessions::{Speaker, archive};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Default, Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum HitKind {
    /// A curated note of a vault.
    Accepted,
    /// A file of the repository, a collection or a plain folder.
    Documented,
    /// Any other file of a vault, such as a source, a task or a PDF.
    #[default]
    Stored,
    /// By the user, in a session.
    Said,
    /// By an agent, in a session.
    Concluded,
    /// A command, an edit or an error in a session.
    Done,
    Committed,
}

impl HitKind {
    /// `digest` is the file's text, if it is a session's.
    pub fn of(
        sources: &SearchSources,
        folder_id: usize,
        path: &str,
        digest: Option<&str>,
        lines: LineSpan,
    ) -> Self {
        let is_vault =
            sources.folders[folder_id].vault.as_ref().is_some_and(|v| v.settings().is_some());
        match digest.map(|digest| archive::speaker_at(digest, lines.start)) {
            Some(Some(Speaker::Agent | Speaker::Subagent)) => Self::Concluded,
            Some(Some(_)) => Self::Said,
            Some(None) => Self::Done,
            None if !is_vault => Self::Documented,
            None if sources.is_curated(folder_id, path) && !rutter_core::path::is_pdf(path) => {
                Self::Accepted
            }
            None => Self::Stored,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Documented => "documented",
            Self::Stored => "stored",
            Self::Said => "said by the user",
            Self::Concluded => "concluded by the agent",
            Self::Done => "done in a session",
            Self::Committed => "committed",
        }
    }
}
