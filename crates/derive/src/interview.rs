//! The questions of the interview. Each reply becomes assignments to the answers.

use crate::{Answers, Dimension, derive};

/// One question that `rutter init` asks.
pub struct Question {
    pub text: &'static str,
    /// Each label with its assignments. Empty for a question that takes the user's own words.
    pub choices: &'static [(&'static str, &'static [&'static str])],
    /// The answer that takes those words.
    pub key: &'static str,
    /// It is not asked if the user has settled all of these already.
    settles: &'static [Dimension],
}

const OPEN: Question = Question { text: "", choices: &[], key: "", settles: &[] };

pub const QUESTIONS: [Question; 8] = [
    Question {
        text: "What is this vault for?",
        choices: &[
            (
                "Building software with agents",
                &["signals+=writes-code", "signals+=records-decisions"],
            ),
            (
                "Research, from papers and books",
                &["signals+=reads-sources", "signals+=extracts-claims"],
            ),
            ("A journal", &["signals+=keeps-a-journal"]),
            ("A team's wiki", &["signals+=shares-with-a-team"]),
            ("Something else", &["preset=custom"]),
        ],
        ..OPEN
    },
    Question {
        text: "How much care should a note get?",
        choices: &[
            ("Jot it down and move on", &["signals+=little-ritual"]),
            ("Tidy and link the ones that matter", &["signals+=some-tidying"]),
            (
                "Source, link and check every one",
                &["signals+=wants-rigour:high", "signals+=revisits-notes:medium"],
            ),
        ],
        settles: &[Dimension::Processing, Dimension::Schema],
        ..OPEN
    },
    Question {
        text: "How do you find things again?",
        choices: &[
            ("By searching", &["signals+=prefers-tags", "signals+=never-links:low"]),
            ("By following links", &["signals+=prefers-tags:medium", "signals+=relates-ideas"]),
            ("By browsing folders", &["signals+=prefers-folders"]),
        ],
        settles: &[Dimension::Organization],
        ..OPEN
    },
    Question {
        text: "How much should happen unasked? Nothing becomes permanent without you.",
        choices: &[
            ("Do the work, and let me review the result", &["signals+=delegates"]),
            ("Make suggestions, and let me take each step", &["signals+=wants-suggestions"]),
            ("Nothing", &["signals+=wants-control"]),
        ],
        settles: &[Dimension::Automation],
        ..OPEN
    },
    Question {
        text: "How many notes do you expect in a year?",
        choices: &[
            ("A few dozen", &["expected_notes=40"]),
            ("A hundred or two", &["expected_notes=150"]),
            ("Many hundreds", &["expected_notes=500"]),
        ],
        settles: &[Dimension::Navigation],
        ..OPEN
    },
    Question {
        text: "What do you call one note, if not what is proposed? (a claim, a memory, a recipe)",
        key: "note",
        ..OPEN
    },
    Question {
        text: "Which subjects will you start with? (with commas between them)",
        key: "topics",
        ..OPEN
    },
    Question { text: "In a sentence, what should the vault do for you?", key: "purpose", ..OPEN },
];

impl Question {
    pub fn is_needed(&self, answers: &Answers) -> bool {
        let Ok((design, _)) = derive(answers) else { return true };
        match self.key {
            "note" => !answers.vocabulary.contains_key(&crate::Word::Note),
            "topics" => answers.topics.is_none(),
            "purpose" => answers.purpose.is_none(),
            _ if self.settles.is_empty() => answers.preset.is_none(),
            _ => !self.settles.iter().all(|dimension| design.positions[dimension].basis.is_users()),
        }
    }
}
