//! The presets: where a derivation starts, before the user has said anything.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Answers, Error, Word};

/// In tenths: one signal said outright.
const LEAST_AFFINITY: u32 = 10;

// A ready design for a common use, which answers then adjust.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// Decisions, conventions and lessons from building software.
    Coding,
    /// Claims taken from sources, and how they bear on each other.
    Research,
    /// A journal.
    #[serde(alias = "journal")]
    Personal,
    /// A wiki that a team keeps together.
    #[serde(alias = "team-wiki", alias = "wiki")]
    Team,
    /// Plain words and no leaning, for answers that fit none of the others.
    Custom,
}

pub(crate) struct Spec {
    /// Completes "This folder holds …".
    pub holds: &'static str,
    /// In the order of `Dimension::ALL`.
    pub positions: [&'static str; 8],
    pub has_self: bool,
    pub words: &'static [(Word, &'static str)],
    pub folders: &'static [(&'static str, &'static str)],
    pub topics: &'static [&'static str],
    pub categories: &'static [&'static str],
    /// The sections of the main template.
    pub sections: &'static [Section],
    /// A dense schema's own field, and its values.
    pub choice: (&'static str, &'static [&'static str]),
    /// Further types of note, each with its sections.
    pub kinds: &'static [(&'static str, &'static [Section])],
    /// Its own house rule.
    pub rule: &'static str,
}

/// A heading, and a hint at what goes below it.
pub(crate) type Section = (&'static str, &'static str);

const DECISION: (&str, &[Section]) = (
    "decision",
    &[
        ("Context", "What forced a choice."),
        ("Decision", "What was chosen, and what was not."),
        ("Consequences", "What is now easier, and what harder."),
    ],
);

const CODING: Spec = Spec {
    holds: "what was decided and learnt while building software",
    positions: ["moderate", "flat", "both", "moderate", "2-tier", "tight", "minimal", "full"],
    has_self: true,
    words: &[],
    folders: &[],
    topics: &["Decisions", "Conventions", "Lessons"],
    categories: &[
        "decisions with their reasons",
        "constraints",
        "conventions",
        "causes of failures",
        "ways of doing a task",
    ],
    sections: &[("Why", "The reason, and the code or document that shows it.")],
    choice: ("applies", &["everywhere", "one-project", "one-module"]),
    kinds: &[
        DECISION,
        (
            "lesson",
            &[
                ("What happened", "The symptom, as someone would search for it."),
                ("Cause", "What was really wrong."),
                ("Next time", "What to do instead."),
            ],
        ),
    ],
    rule: "Cite the code that {{ w.note | a }} rests on with `--source`, so that rutter reports \
           when that code changes.",
};

const RESEARCH: Spec = Spec {
    holds: "claims taken from sources, and how they bear on each other",
    positions: ["atomic", "flat", "both", "heavy", "3-tier", "tight", "dense", "full"],
    has_self: false,
    words: &[
        (Word::Note, "claim"),
        (Word::Map, "topic map"),
        (Word::Hub, "Overview"),
        (Word::Area, "The field"),
        (Word::Description, "Gist"),
        (Word::Related, "Bears on"),
        (Word::Capture, "assert"),
        (Word::Extract, "distil"),
        (Word::Revisit, "reassess"),
        (Word::Tend, "audit"),
    ],
    folders: &[("sources", "literature")],
    topics: &["Findings", "Methods", "Open questions"],
    categories: &[
        "claims",
        "the evidence for them",
        "comparisons of methods",
        "contradictions",
        "limits of a result",
        "open questions",
    ],
    sections: &[
        ("Evidence", "What supports it, and in which source."),
        ("Limits", "Where it stops holding, and what tells against it."),
    ],
    choice: ("confidence", &["speculative", "supported", "established", "contested"]),
    kinds: &[
        (
            "question",
            &[
                ("Why it matters", "What would change with the answer."),
                ("What is known", "The nearest evidence so far."),
            ],
        ),
        (
            "method",
            &[
                ("Steps", "Enough to repeat it."),
                ("When it fits", "Its assumptions, and its rivals."),
            ],
        ),
    ],
    rule: "Keep what a source says apart from what you infer. Where sources disagree, keep both \
           and link them.",
};

const PERSONAL: Spec = Spec {
    holds: "a personal journal",
    positions: ["coarse", "flat", "implicit", "light", "2-tier", "lax", "minimal", "convention"],
    has_self: true,
    words: &[
        (Word::Note, "entry"),
        (Word::Map, "theme"),
        (Word::Hub, "Contents"),
        (Word::Area, "Life"),
        (Word::Description, "In short"),
        (Word::Topics, "Themes"),
        (Word::Related, "Reminds me of"),
        (Word::Capture, "journal"),
        (Word::Extract, "gather"),
        (Word::Connect, "find-patterns"),
        (Word::Revisit, "look-back"),
        (Word::Tend, "take-stock"),
    ],
    folders: &[
        ("notes", "journal"),
        ("inbox", "jottings"),
        ("sources", "keepsakes"),
        ("tasks", "intentions"),
    ],
    topics: &["People", "Work", "Health", "Hopes"],
    categories: &[
        "what happened",
        "how it felt",
        "people",
        "habits",
        "things to be glad of",
        "what was learnt",
    ],
    sections: &[
        ("What happened", "In your own words."),
        ("What stays with me", "A feeling, a thought or a question."),
    ],
    choice: ("mood", &["low", "uneasy", "level", "good", "elated"]),
    kinds: &[
        (
            "person",
            &[("Who they are", "How you know them."), ("To remember", "What matters to them.")],
        ),
        (
            "reflection",
            &[
                ("What I notice", "The pattern, and where it shows."),
                ("What I might try", "One small thing."),
            ],
        ),
    ],
    rule: "Keep the user's own words. Do not diagnose or judge, and ask before you record \
           anything about another person.",
};

const TEAM: Spec = Spec {
    holds: "a team's shared knowledge",
    positions: [
        "moderate",
        "hierarchical",
        "explicit",
        "moderate",
        "2-tier",
        "tight",
        "moderate",
        "convention",
    ],
    has_self: false,
    words: &[
        (Word::Note, "article"),
        (Word::Map, "section"),
        (Word::Hub, "Start here"),
        (Word::Area, "Handbook"),
        (Word::Description, "Summary"),
        (Word::Topics, "Sections"),
        (Word::Related, "See also"),
        (Word::Capture, "write-up"),
        (Word::Extract, "document"),
        (Word::Connect, "cross-link"),
        (Word::Revisit, "refresh"),
        (Word::Tend, "garden"),
    ],
    folders: &[("notes", "wiki"), ("inbox", "drafts"), ("sources", "records")],
    topics: &["Product", "Engineering", "Ways of working"],
    categories: &[
        "decisions",
        "who owns what",
        "procedures",
        "definitions",
        "commitments to customers",
    ],
    sections: &[
        ("Details", "For a colleague who joined last week."),
        ("Who to ask", "A role or a team."),
    ],
    choice: ("audience", &["team", "company", "customers"]),
    kinds: &[
        DECISION,
        (
            "runbook",
            &[
                ("When to use it", "The alert or the request."),
                ("Steps", "Numbered, with the commands."),
                ("If it goes wrong", "How to get back."),
            ],
        ),
    ],
    rule: "Write for a colleague who was not there: spell out names, and give dates in full.",
};

const CUSTOM: Spec = Spec {
    holds: "long-term notes",
    positions: [
        "moderate",
        "flat",
        "both",
        "moderate",
        "2-tier",
        "tight",
        "moderate",
        "convention",
    ],
    has_self: true,
    words: &[],
    folders: &[],
    topics: &["Ideas", "Reference"],
    categories: &["ideas", "facts", "examples", "open questions"],
    sections: &[],
    choice: ("maturity", &["rough", "developing", "settled"]),
    kinds: &[],
    rule: "",
};

impl Preset {
    pub const ALL: [Self; 5] =
        [Self::Coding, Self::Research, Self::Personal, Self::Team, Self::Custom];

    pub fn name(self) -> String {
        crate::name_of(&self)
    }

    pub(crate) fn spec(self) -> &'static Spec {
        match self {
            Self::Coding => &CODING,
            Self::Research => &RESEARCH,
            Self::Personal => &PERSONAL,
            Self::Team => &TEAM,
            Self::Custom => &CUSTOM,
        }
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        crate::named(&rutter_core::text::slug(name)).ok_or_else(|| {
            Error::invalid(
                format!("there is no preset `{name}`"),
                format!("give one of {}", Self::ALL.map(Self::name).join(", ")),
            )
        })
    }
}

impl Answers {
    /// The preset, and why it is that one.
    pub(crate) fn starting_point(&self) -> (Preset, String) {
        if let Some(preset) = self.preset {
            return (preset, "you chose it".into());
        } else if self.signals.is_empty() {
            return (Preset::Coding, "it is the default".into());
        }
        let typical = |preset: Preset| {
            let numbered = self.signals.iter().enumerate();
            numbered.filter(move |(_, heard)| heard.signal.preset() == Some(preset))
        };
        let affinity = |preset: Preset| {
            let weight: u32 = typical(preset).map(|(_, heard)| heard.strength.weight()).sum();
            (weight, typical(preset).map(|(at, _)| at).max())
        };
        let best = Preset::ALL.into_iter().max_by_key(|&preset| affinity(preset));
        match best.filter(|&best| affinity(best).0 >= LEAST_AFFINITY) {
            Some(best) => {
                let names: Vec<String> =
                    typical(best).map(|(_, heard)| heard.signal.name()).collect();
                (best, format!("it fits the signals {}", names.join(", ")))
            }
            None => (Preset::Custom, "the signals fit no other".into()),
        }
    }
}
