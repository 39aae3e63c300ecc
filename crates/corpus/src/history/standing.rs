//! How a session left its work.

use rutter_core::text::{one_line, truncate};
use rutter_core::{quotation, remarks};
use rutter_sessions::{Step, Summary, Turn};
use serde::{Deserialize, Serialize};

use super::entry::{Entry, Voice};
use super::turns;

const ASKED_CHARS: usize = 160;
const CONCLUDED_CHARS: usize = 360;
const OPEN_CHARS: usize = 200;
const OPEN_ITEMS: usize = 4;
/// A shorter reply, such as "Committed.", does not say where the work stands.
const TELLING_CHARS: usize = 160;
/// How far back a telling reply is looked for.
const CLOSING_TURNS: usize = 3;

/// How a session began, what it concluded, and what it left open.
#[derive(Serialize, Deserialize)]
pub struct Standing {
    pub branch: Option<String>,
    /// Milliseconds since 1970.
    pub ended: i64,
    /// The session's first prompt.
    pub asked: String,
    /// The last turn in which the agent had something to say, with those words alone.
    pub last: Entry,
    pub open: Vec<String>,
    /// What the whole session changed, the latest first.
    pub files: Vec<String>,
}

impl Standing {
    /// `None` if the agent never answered.
    pub fn of(summary: &Summary, turns: &[Turn]) -> Option<Self> {
        let entries = turns::entries(summary, turns);
        let answered = entries.iter().rev().filter_map(|entry| Some((entry, entry.conclusion()?)));
        let closing: Vec<_> = answered.take(CLOSING_TURNS).collect();
        let telling = closing.iter().find(|(_, said)| said.text.len() >= TELLING_CHARS);
        let (entry, conclusion) = telling.or(closing.first())?;
        let concluded = one_line(&quotation::excerpt(&conclusion.text, CONCLUDED_CHARS, |_| 0.0));
        let listed = turns.last()?.steps.iter().filter_map(|step| match step {
            Step::Open(item) => Some(item.clone()),
            _ => None,
        });
        // What an earlier reply left open, a later turn may have done.
        let open = listed.chain(remarks::left_open(&closing[0].1.text));
        let open = open.map(|item| truncate(&one_line(&item), OPEN_CHARS).into_owned());
        let mut files = Vec::new();
        for file in entries.iter().rev().flat_map(|entry| entry.files.iter().rev()) {
            files.extend((!files.contains(file)).then(|| file.clone()));
        }
        let asked = turns.iter().map(|turn| turn.user.trim()).find(|asked| !asked.is_empty())?;
        Some(Self {
            branch: summary.last_branch().map(Into::into),
            ended: summary.ended.as_millisecond(),
            asked: truncate(&one_line(asked), ASKED_CHARS).into_owned(),
            open: open.filter(|item| !concluded.contains(item)).take(OPEN_ITEMS).collect(),
            last: entry.saying(Voice::Conclusion, concluded),
            files,
        })
    }
}
