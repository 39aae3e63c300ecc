//! The records of a history, and the keys under which they are found.

use std::fmt;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rutter_core::text::{one_line, slice, truncate};
use rutter_index::history::Record;
use serde::{Deserialize, Serialize};

/// Codex's ids start with the time, and the sessions of one minute share their first eight.
const SHORT_ID: usize = 13;
const AUTHOR_CHARS: usize = 40;

/// A turn of a session or a commit, or the part of one that a key is about. It has been redacted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub source: Source,
    /// Seconds since 1970.
    pub time: i64,
    pub said: Vec<Said>,
    /// What it changed, from the repository's root.
    pub files: Vec<String>,
}

/// The turn or commit that an entry comes from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Turn { session: String, number: u32 },
    Commit { hash: String, author: String },
}

/// What one speaker said.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Said {
    pub voice: Voice,
    pub text: String,
}

/// Who said something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Voice {
    User,
    /// The agent, while it was still at work.
    Agent,
    /// The agent's last words in a turn.
    Conclusion,
    Subagent,
    Commit,
}

/// A key of the history's index. Each variant says which type of record is stored under it.
pub enum Key<'a> {
    /// The [`Entry`] of a session's turn.
    Turn(&'a str, u32),
    /// Each [`Entry`] that changed the file at this path.
    Changed(&'a str),
    /// Each [`Entry`] that changed a file of this name, and few others.
    Named(&'a str),
    /// The same, of commits alone.
    Committed(&'a str),
    /// An [`Entry`] of the words that decide something about the file of this path or name.
    Decided(&'a str),
    /// A [`Caution`](rutter_core::caution::Caution) that starts with this word, and its [`Entry`].
    Caution(&'a str),
    /// A [`Remedy`](super::Remedy) for the error of this signature.
    Failure(&'a str),
    /// The [`Standing`](super::Standing) of each session, or of those that ended on a branch.
    Standing(Option<&'a str>),
    /// The [`Entry`] of each commit.
    Commit,
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Turn(session, number) => write!(f, "turn:{session}:{number}"),
            Self::Changed(path) => write!(f, "changed:{path}"),
            Self::Named(name) => write!(f, "named:{name}"),
            Self::Committed(path) => write!(f, "committed:{path}"),
            Self::Decided(file) => write!(f, "decided:{file}"),
            Self::Caution(word) => write!(f, "caution:{word}"),
            Self::Failure(signature) => write!(f, "failure:{signature}"),
            Self::Standing(branch) => write!(f, "standing:{}", branch.unwrap_or_default()),
            Self::Commit => f.write_str("commit"),
        }
    }
}

/// A record that is found only by its keys.
pub(super) fn keyed<'k>(
    content: &impl Serialize,
    time: i64,
    keys: impl IntoIterator<Item = Key<'k>>,
) -> Record {
    Record {
        text: String::new(),
        keys: keys.into_iter().map(|key| key.to_string()).collect(),
        time,
        data: postcard::to_stdvec(content).unwrap_or_default(),
    }
}

impl Source {
    /// How much of a commit's hash a reference has.
    pub const SHORT_HASH: usize = 10;

    /// What `rutter show` takes.
    pub fn reference(&self) -> String {
        match self {
            Self::Turn { session, number } => {
                format!("session:{}#turn={number}", Self::short_id(session))
            }
            Self::Commit { hash, .. } => format!("commit:{}", slice(hash, 0..Self::SHORT_HASH)),
        }
    }

    /// What a reference calls a session.
    pub fn short_id(session: &str) -> &str {
        let is_uuid = session.len() == 36 && session.matches('-').count() == 4;
        if is_uuid { slice(session, 0..SHORT_ID) } else { session }
    }

    pub fn session(&self) -> Option<&str> {
        match self {
            Self::Turn { session, .. } => Some(session),
            Self::Commit { .. } => None,
        }
    }
}

impl Entry {
    /// A turn that changed more says little about any one of them.
    const FEW_FILES: usize = 12;

    pub fn day(&self) -> jiff::civil::Date {
        let time = Timestamp::from_second(self.time).unwrap_or_default();
        time.to_zoned_datetime(TimeZone::system()).date()
    }

    /// Its reference, its date, and whose words `voice` is.
    pub fn label(&self, voice: Voice) -> String {
        let whose = match (&self.source, voice) {
            (Source::Commit { author, .. }, _) => {
                format!("committed by {}", truncate(&one_line(author), AUTHOR_CHARS))
            }
            (_, Voice::User) => "said by the user".into(),
            (_, Voice::Agent) => "said by the agent while at work".into(),
            (_, Voice::Subagent) => "concluded by a subagent".into(),
            (_, Voice::Conclusion | Voice::Commit) => "concluded by the agent".into(),
        };
        format!("{} · {} · {whose}", self.source.reference(), self.day())
    }

    pub fn conclusion(&self) -> Option<&Said> {
        self.said.iter().rfind(|said| matches!(said.voice, Voice::Conclusion | Voice::Commit))
    }

    /// The same turn or commit, with only these words.
    pub(super) fn saying(&self, voice: Voice, text: String) -> Self {
        let said = vec![Said { voice, text }];
        Self { source: self.source.clone(), time: self.time, said, files: Vec::new() }
    }

    /// The last two parts of each file's path, which are searched along with the entry's words.
    pub(super) fn file_words(&self) -> String {
        let end = |path: &String| path.rsplit('/').take(2).collect::<Vec<_>>().join(" ") + "\n";
        self.files.iter().take(Self::FEW_FILES).map(end).collect()
    }

    /// The record by which its words and files find it.
    pub(super) fn record<'k>(&'k self, own_keys: impl Iterator<Item = Key<'k>>) -> Record {
        let changed = self.files.iter().map(|path| Key::Changed(path));
        let few = self.files.iter().filter(|_| self.files.len() <= Self::FEW_FILES);
        let named = few.map(|path| Key::Named(rutter_core::path::file_name(path)));
        let said: String = self.said.iter().flat_map(|said| [&said.text, "\n"]).collect();
        Record {
            text: said + &self.file_words(),
            ..keyed(self, self.time, own_keys.chain(changed).chain(named))
        }
    }
}
