//! The roles that a vault's folders play.

use serde::Deserialize;

/// What a folder is for. Code asks for a role and never names a folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[serde(rename = "self")]
    Identity,
    Notes,
    Facts,
    Graph,
    Projects,
    Tasks,
    Sources,
    Inbox,
    Ops,
    Private,
}

impl Role {
    pub const ALL: [Self; 10] = [
        Self::Identity,
        Self::Notes,
        Self::Facts,
        Self::Graph,
        Self::Projects,
        Self::Tasks,
        Self::Sources,
        Self::Inbox,
        Self::Ops,
        Self::Private,
    ];

    /// The role's key in `[roles]`, and its folder unless that table says otherwise.
    pub fn name(self) -> &'static str {
        match self {
            Self::Identity => "self",
            Self::Notes => "notes",
            Self::Facts => "facts",
            Self::Graph => "graph",
            Self::Projects => "projects",
            Self::Tasks => "tasks",
            Self::Sources => "sources",
            Self::Inbox => "inbox",
            Self::Ops => "ops",
            Self::Private => "private",
        }
    }

    /// Whether a search looks here by default.
    pub fn is_curated(self) -> bool {
        !matches!(self, Self::Sources | Self::Tasks | Self::Inbox | Self::Ops)
    }
}
