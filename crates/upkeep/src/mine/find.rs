//! One thing that may be worth keeping, and the turn in which it was said.

use jiff::Timestamp;
use rutter_core::remarks;
use rutter_sessions::Turn;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FindKind {
    Correction,
    Preference,
    Decision,
    /// Something learnt, which a model or a host's own memory has put into words.
    Lesson,
    Failure,
}

impl FindKind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl From<remarks::Kind> for FindKind {
    fn from(kind: remarks::Kind) -> Self {
        match kind {
            remarks::Kind::Correction => Self::Correction,
            remarks::Kind::Preference => Self::Preference,
            remarks::Kind::Decision => Self::Decision,
            remarks::Kind::Lesson => Self::Lesson,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Find {
    pub kind: FindKind,
    pub words: String,
    /// What the agent had said.
    pub context: String,
    pub turn: u32,
    pub time: Option<Timestamp>,
    pub citation: Option<String>,
    pub global: bool,
    /// Whether this find has been proposed, or could not be.
    pub settled: bool,
    /// The words on which it rests, as they were said.
    #[serde(default)]
    pub quote: String,
    /// Which of the user's speeches in the turn: the prompt is 0, and answers and refusals follow.
    #[serde(default)]
    pub speech: usize,
    /// How sure the guess is.
    #[serde(default)]
    pub points: f32,
    /// A model wrote it, and it is no guess.
    #[serde(default)]
    pub distilled: bool,
}

impl Find {
    pub fn new(kind: FindKind, words: String) -> Self {
        Self {
            kind,
            words,
            context: String::new(),
            turn: 0,
            time: None,
            citation: None,
            global: false,
            settled: false,
            quote: String::new(),
            speech: 0,
            points: 0.0,
            distilled: false,
        }
    }

    pub fn in_turn(session: &str, turn: &Turn, kind: FindKind, words: String) -> Self {
        let citation = Some(turn.citation(session));
        Self { turn: turn.number, time: turn.time, citation, ..Self::new(kind, words) }
    }
}
