//! The weights of a span in a session's digest. A question and its answer stand apart there, so the
//! turn counts for more than the line.

pub const SPAN: f32 = 0.1;
pub const PAIRS: f32 = 0.2;
pub const PASSAGE: f32 = 0.48;
pub const TURN: f32 = 0.67;

pub const HEAD: f32 = 0.38;

/// Of the logarithm of a span's length: a short line seldom answers.
const LENGTH: f32 = 0.076;
const USUAL_WORDS: f32 = 15.0;
const MOST_WORDS: u32 = 60;

/// The weights that depend on whether sessions are sought, or lines.
pub struct Weights {
    /// Of the words in the whole session.
    pub session: f32,
    pub form: f32,
    pub passage_meaning: f32,
    pub turn_meaning: f32,
    pub session_meaning: f32,
}

pub const FOR_SESSIONS: Weights = Weights {
    session: 1.1,
    form: 0.3,
    passage_meaning: 0.4,
    turn_meaning: 1.3,
    session_meaning: 0.3,
};
/// Ignores a turn's meaning, which would lift all its lines alike and fill the budget with them.
pub const FOR_LINES: Weights = Weights {
    session: 0.43,
    form: 1.0,
    passage_meaning: 0.76,
    turn_meaning: 0.0,
    session_meaning: 0.52,
};

/// What makes a span likelier to answer, whatever is asked. `role` is in hundredths.
pub fn form(role: i8, words: u32) -> f32 {
    f32::from(role) / 100.0 + LENGTH * (words.min(MOST_WORDS) as f32 / USUAL_WORDS).max(0.1).ln()
}
