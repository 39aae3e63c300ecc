//! What a transcript can hold, in the same terms for every host.

use crate::results::Ending;

/// One thing that was said or done. Its text has not been redacted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    /// A human's own words.
    User(String),
    /// A turn that the host began, in the user's place.
    Notice,
    Agent(String),
    /// A path.
    Read(String),
    /// A path.
    Edited(String),
    Command(String),
    /// Any other call. `input` is compact JSON, cut at 2,000 characters.
    Tool {
        name: String,
        input: String,
    },
    /// A plan for the user to approve; or, with no `call`, one that they have approved.
    Plan(String),
    /// The open items of the agent's to-do list, which replace those before.
    ToDo(Vec<String>),
    /// A change to one item of a numbered to-do list.
    Task(Task),
    /// The end of a call. With no `call`, it is an error of the host or its API.
    Ended(Ending),
    /// What the user chose or typed when the agent asked.
    Answer {
        question: String,
        answer: String,
    },
    /// A subagent's conclusion.
    Report(String),
    Compacted,
}

/// A change to an item of the agent's to-do list. A field that is `None` keeps its value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    pub id: String,
    pub text: Option<String>,
    pub open: Option<bool>,
}
