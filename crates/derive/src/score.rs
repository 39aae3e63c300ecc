//! Settles each dimension: a choice outranks signals, and signals outrank cascades and the preset.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Dimension::{self, *};
use crate::{Answers, Preset};

// Weights are in tenths.
const RESOLVED: u32 = 15;
const TENTATIVE: u32 = 6;
const CASCADE: u32 = 2;
/// One cascade does not move a preset; two do, or one and a faint signal.
const PRESET: u32 = 3;
const NO_LEANING: u32 = 1;
pub(crate) const LARGE_VAULT: u32 = 200;
pub(crate) const SMALL_VAULT: u32 = 50;

type Push = (Dimension, &'static str);

/// A position that the user took, and the others that go with it.
const CASCADES: [(Push, &[Push]); 6] = [
    ((Granularity, "atomic"), &[(Linking, "both"), (Navigation, "3-tier"), (Processing, "heavy")]),
    (
        (Granularity, "coarse"),
        &[(Linking, "implicit"), (Navigation, "2-tier"), (Processing, "light")],
    ),
    ((Automation, "full"), &[(Schema, "dense"), (Processing, "heavy")]),
    ((Automation, "manual"), &[(Schema, "minimal"), (Processing, "light")]),
    ((Processing, "heavy"), &[(Maintenance, "tight"), (Automation, "full")]),
    ((Processing, "light"), &[(Maintenance, "lax"), (Schema, "minimal")]),
];

/// What decided a position.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Chosen,
    Measured,
    /// By signals that add up to 1.5 or more.
    Resolved,
    /// By signals that add up to 0.6 or more.
    Tentative,
    /// It follows from other answers.
    Cascaded,
    /// It was moved to satisfy a constraint.
    Corrected,
    Preset,
}

impl Basis {
    /// Whether it came from the user, and so is never corrected.
    pub fn is_users(self) -> bool {
        matches!(self, Self::Chosen | Self::Measured | Self::Resolved | Self::Tentative)
    }
}

/// The value of one dimension, and why it has that value.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Position {
    pub value: String,
    pub basis: Basis,
    /// What put it there.
    pub rule: String,
}

impl Position {
    pub(crate) fn new(value: &str, basis: Basis, rule: &str) -> Self {
        Self { value: value.into(), basis, rule: rule.into() }
    }
}

pub(crate) type Positions = BTreeMap<Dimension, Position>;

struct Vote {
    push: Push,
    weight: u32,
    reason: String,
}

impl Vote {
    fn new(push: Push, weight: u32, reason: &str) -> Self {
        Self { push, weight, reason: reason.into() }
    }
}

pub(crate) fn positions(answers: &Answers, preset: Preset) -> Positions {
    let said = signal_votes(answers);
    let mut settled: Positions = Dimension::ALL
        .into_iter()
        .filter_map(|dimension| Some((dimension, of_user(answers, dimension, &said)?)))
        .collect();
    let weight = if preset == Preset::Custom { NO_LEANING } else { PRESET };
    let reason = format!("the {} preset has it", preset.name());
    let start = |push| Vote::new(push, weight, &reason);
    let mut votes: Vec<Vote> =
        Dimension::ALL.into_iter().zip(preset.spec().positions).map(start).collect();
    votes.extend(cascade_votes(answers, &settled));
    votes.extend(said);
    for (dimension, usual) in Dimension::ALL.into_iter().zip(preset.spec().positions) {
        let (value, _, rule) = winner(dimension, &votes).unwrap_or_default();
        let basis = if value == usual { Basis::Preset } else { Basis::Cascaded };
        settled.entry(dimension).or_insert(Position { value: value.into(), basis, rule });
    }
    settled
}

fn of_user(answers: &Answers, dimension: Dimension, said: &[Vote]) -> Option<Position> {
    if let Some(value) = answers.dimensions.get(&dimension) {
        return Some(Position::new(value, Basis::Chosen, "you chose it"));
    } else if let Some(seen) = answers.measured.get(&dimension) {
        return Some(Position::new(&seen.value, Basis::Measured, &seen.evidence));
    }
    let (value, weight, rule) =
        winner(dimension, said).filter(|(_, weight, _)| *weight >= TENTATIVE)?;
    let basis = if weight >= RESOLVED { Basis::Resolved } else { Basis::Tentative };
    Some(Position { value: value.into(), basis, rule })
}

/// The value with the most weight, that weight, and its reasons. A tie goes to the later vote.
fn winner(dimension: Dimension, votes: &[Vote]) -> Option<(&'static str, u32, String)> {
    let backers = |push: Push| votes.iter().filter(move |vote| vote.push == push);
    let weight = |push: Push| backers(push).map(|vote| vote.weight).sum::<u32>();
    let push = votes
        .iter()
        .map(|vote| vote.push)
        .filter(|push| push.0 == dimension)
        .max_by_key(|&push| weight(push))?;
    let reasons: Vec<&str> = backers(push).map(|vote| vote.reason.as_str()).collect();
    Some((push.1, weight(push), reasons.join("; ")))
}

fn signal_votes(answers: &Answers) -> Vec<Vote> {
    let mut votes = Vec::new();
    for heard in &answers.signals {
        let reason = match &heard.quote {
            Some(quote) => format!("you said \"{quote}\""),
            None => {
                let (first, rest) = heard.signal.meaning().split_at(1);
                first.to_lowercase() + rest
            }
        };
        let weight = heard.strength.weight();
        votes.extend(heard.signal.pushes().iter().map(|&push| Vote::new(push, weight, &reason)));
    }
    votes
}

fn cascade_votes(answers: &Answers, settled: &Positions) -> Vec<Vote> {
    let mut votes = Vec::new();
    for ((dimension, value), pushes) in CASCADES {
        if settled.get(&dimension).is_some_and(|position| position.value == value) {
            let reason = format!("it goes with {value} {}", dimension.name());
            votes.extend(pushes.iter().map(|&push| Vote::new(push, CASCADE, &reason)));
        }
    }
    // The size of a vault decides its depth; its upkeep and links only lean with it.
    let by_size: &[(Push, u32)] = match answers.expected_notes {
        Some(notes) if notes > LARGE_VAULT => &[
            ((Navigation, "3-tier"), TENTATIVE),
            ((Linking, "both"), CASCADE),
            ((Maintenance, "tight"), CASCADE),
            ((Automation, "full"), CASCADE),
        ],
        Some(notes) if notes < SMALL_VAULT => &[((Navigation, "2-tier"), TENTATIVE)],
        _ => &[],
    };
    let reason = format!("you expect about {} notes", answers.expected_notes.unwrap_or_default());
    votes.extend(by_size.iter().map(|&(push, weight)| Vote::new(push, weight, &reason)));
    votes
}
