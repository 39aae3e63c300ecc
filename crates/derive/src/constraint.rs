//! Combinations that do not work. A position that the user did not take is moved to mend one. If
//! all were the user's, a hard constraint refuses and a soft one warns.

use std::collections::BTreeMap;

use crate::Dimension::{self, *};
use crate::score::{LARGE_VAULT, Positions, SMALL_VAULT};
use crate::{Answers, Basis, Error, Feature, Position, Preset};

struct Constraint {
    is_hard: bool,
    /// Each position that takes part, with the value that would mend it; the first is moved first.
    when: &'static [(Dimension, &'static str, &'static str)],
    beyond_notes: Option<u32>,
    without: Option<Feature>,
    reason: &'static str,
}

const SOFT: Constraint =
    Constraint { is_hard: false, when: &[], beyond_notes: None, without: None, reason: "" };
const HARD: Constraint = Constraint { is_hard: true, ..SOFT };

const CONSTRAINTS: [Constraint; 11] = [
    Constraint {
        when: &[(Navigation, "2-tier", "3-tier"), (Granularity, "atomic", "moderate")],
        beyond_notes: Some(100),
        reason: "more than 100 atomic notes overflow the maps of two tiers",
        ..HARD
    },
    Constraint {
        when: &[(Automation, "full", "convention")],
        without: Some(Feature::Hooks),
        reason: "full automation needs a host that runs hooks",
        ..HARD
    },
    Constraint {
        when: &[(Processing, "heavy", "moderate"), (Automation, "manual", "convention")],
        without: Some(Feature::Skills),
        reason: "heavy processing would never be done with neither skills nor automation",
        ..HARD
    },
    Constraint {
        when: &[(Processing, "light", "moderate"), (Granularity, "atomic", "moderate")],
        reason: "atomic notes mean little until they are linked, and light processing links none",
        ..SOFT
    },
    Constraint {
        when: &[(Processing, "heavy", "moderate"), (Granularity, "coarse", "moderate")],
        reason: "heavy processing gains little on notes that each hold many things",
        ..SOFT
    },
    Constraint {
        when: &[(Schema, "dense", "moderate"), (Automation, "convention", "full")],
        reason: "dense schemas are many fields to fill in by hand",
        ..SOFT
    },
    Constraint {
        when: &[(Schema, "dense", "moderate"), (Automation, "manual", "full")],
        reason: "dense schemas are many fields to fill in by hand",
        ..SOFT
    },
    Constraint {
        when: &[(Linking, "implicit", "explicit")],
        without: Some(Feature::SemanticSearch),
        reason: "without links or search by meaning, nothing connects notes that share no word",
        ..SOFT
    },
    Constraint {
        when: &[(Maintenance, "lax", "tight")],
        beyond_notes: Some(LARGE_VAULT),
        reason: "in more than 200 notes, lax upkeep lets stale ones go unseen",
        ..SOFT
    },
    Constraint {
        when: &[(Maintenance, "lax", "tight"), (Processing, "heavy", "moderate")],
        reason: "heavy processing opens work faster than lax upkeep calls for it",
        ..SOFT
    },
    Constraint {
        when: &[(Navigation, "2-tier", "3-tier"), (Organization, "flat", "hierarchical")],
        beyond_notes: Some(SMALL_VAULT),
        reason: "more than 50 notes in one folder below two tiers are hard to browse",
        ..SOFT
    },
];

const REQUIRED: [(Feature, &str); 7] = [
    (Feature::WikiLinks, "maps, backlinks and renaming all rest on links"),
    (Feature::Tasks, "`next` and the brief rest on tasks"),
    (
        Feature::SessionCapture,
        "a session is briefed from the record of the last; transcripts=off keeps that record \
         without a word of what was said",
    ),
    (Feature::HouseRules, "an agent would not know how to work in it"),
    (Feature::Maps, "nothing would lead to a note"),
    (Feature::Schemas, "nothing would say what a note must hold; schema=minimal requires no field"),
    (Feature::Methodology, "it could not say why it is as it is"),
];

pub(crate) type Features = BTreeMap<Feature, bool>;

/// Decides each feature. An adopted folder gets generated content only on request.
pub(crate) fn features(answers: &Answers, preset: Preset) -> Result<Features, Error> {
    use Feature::*;
    let usual = |feature| match feature {
        Dashboards => false,
        Identity => preset.spec().has_self,
        Skills | Maps | Schemas | Methodology => answers.adopted.is_none(),
        _ => true,
    };
    let features: Features = Feature::ALL
        .map(|feature| (feature, answers.features.get(&feature).copied().unwrap_or(usual(feature))))
        .into();
    let may_lack = |feature| {
        answers.adopted.is_some() && matches!(feature, HouseRules | Maps | Schemas | Methodology)
    };
    match REQUIRED.iter().find(|(feature, _)| !features[feature] && !may_lack(*feature)) {
        Some((feature, reason)) => Err(Error::refused(
            format!("a vault cannot do without {}: {reason}", feature.name()),
            format!("leave {} on", feature.name()),
        )),
        None => Ok(features),
    }
}

impl Constraint {
    fn is_broken(&self, answers: &Answers, features: &Features, positions: &Positions) -> bool {
        self.when.iter().all(|(dimension, value, _)| positions[dimension].value == *value)
            && self.beyond_notes.is_none_or(|most| answers.expected_notes > Some(most))
            && self.without.is_none_or(|feature| !features[&feature])
    }

    fn remedy(&self) -> String {
        let moves =
            self.when.iter().map(|(dimension, _, mended)| format!("{}={mended}", dimension.name()));
        let switch = self.without.map(|feature| format!("{}=on", feature.name()));
        format!("set {}", moves.chain(switch).collect::<Vec<_>>().join(" or "))
    }
}

/// Mends what it may, and gives a warning for each soft constraint that stays broken.
pub(crate) fn enforce(
    answers: &Answers,
    preset: Preset,
    features: &Features,
    positions: &mut Positions,
) -> Result<Vec<String>, Error> {
    // A position is corrected once at most, so this ends. Hard constraints come first, and a soft
    // one is not mended by breaking one of them.
    loop {
        let mended = |constraint: &Constraint, &(dimension, _, value): &(Dimension, &str, &str)| {
            let basis = positions[&dimension].basis;
            let mut trial = positions.clone();
            trial.insert(dimension, Position::new(value, Basis::Corrected, constraint.reason));
            let breaks =
                |other: &Constraint| other.is_hard && other.is_broken(answers, features, &trial);
            let does_harm = !constraint.is_hard && CONSTRAINTS.iter().any(breaks);
            (!basis.is_users() && basis != Basis::Corrected && !does_harm).then_some(trial)
        };
        let mut broken =
            CONSTRAINTS.iter().filter(|one| one.is_broken(answers, features, positions));
        match broken.find_map(|one| one.when.iter().find_map(|part| mended(one, part))) {
            Some(better) => *positions = better,
            None => break,
        }
    }
    let mut warnings = Vec::new();
    for broken in CONSTRAINTS.iter().filter(|one| one.is_broken(answers, features, positions)) {
        if broken.is_hard {
            return Err(Error::refused(broken.reason, broken.remedy()));
        }
        warnings.push(format!("{}; to mend it, {}", broken.reason, broken.remedy()));
    }
    if preset == Preset::Personal && !features[&Feature::Identity] && answers.adopted.is_none() {
        warnings.push(
            "without self, a session outside the vault does not know whose journal this is; to \
             mend it, set self=on"
                .into(),
        );
    }
    Ok(warnings)
}
