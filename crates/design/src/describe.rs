//! A design, and the difference between two, in words.

use rutter_context::{CAUTION, FAINT, STRONG, Screen};
use rutter_derive::{Basis, Design, Dimension, Feature, Word};

const OPTIONAL: [Feature; 10] = [
    Feature::HouseRules,
    Feature::Maps,
    Feature::Schemas,
    Feature::Methodology,
    Feature::Identity,
    Feature::Skills,
    Feature::Dashboards,
    Feature::SemanticSearch,
    Feature::Hooks,
    Feature::Transcripts,
];

/// Every name in it is a key for `--set` and `evolve set`.
pub(crate) fn describe(design: &Design, screen: &Screen) -> String {
    let row = |name: &str, text: String| {
        let text = screen.indent(&text, &" ".repeat(16));
        format!("  {}{}\n", screen.paint(STRONG, &format!("{name:<14}")), text.trim_start())
    };
    let rule = screen.paint(FAINT, &format!("since {}", design.preset_rule));
    let mut text = row("preset", format!("{:<13} {rule}", design.preset.name()));
    for (dimension, position) in &design.positions {
        let effect = dimension.effect(&position.value);
        text += &row(&dimension.name(), format!("{:<13} {effect}", position.value));
        if position.basis != Basis::Preset {
            text += &row("", screen.paint(FAINT, &format!("since {}", position.rule)));
        }
    }
    let pairs = |pairs: Vec<(String, &str)>| {
        let pair = |(key, value): &(String, &str)| {
            screen.paint(FAINT, &format!("{key}=")) + &rutter_core::text::printable(value)
        };
        pairs.iter().map(pair).collect::<Vec<_>>().join(", ")
    };
    let words = |words: &[Word]| {
        pairs(words.iter().map(|word| (word.name(), design.word(*word))).collect())
    };
    text += "\n";
    text += &row("Words", words(&[Word::Note, Word::Notes, Word::Map, Word::Hub]));
    if design.has(Feature::Skills) {
        text += &row("Verbs", words(&Word::VERBS));
    }
    let folders = design.folders.iter().filter(|(role, folder)| role != folder || *role == "notes");
    let folders = folders.map(|(role, folder)| {
        (format!("folders.{role}"), if folder.is_empty() { "." } else { folder })
    });
    text += &row("Folders", pairs(folders.collect()));
    for (name, is_on) in [("With", true), ("Without", false)] {
        let features = OPTIONAL.into_iter().filter(|one| design.has(*one) == is_on);
        let features: Vec<String> = features.map(Feature::name).collect();
        text.extend((!features.is_empty()).then(|| row(name, features.join(", "))));
    }
    text.extend(
        design.warnings.iter().map(|warning| row("Warning", screen.paint(CAUTION, warning))),
    );
    text
}

pub(crate) fn differences(old: &Design, new: &Design) -> Vec<String> {
    let mut lines = Vec::new();
    let mut compare = |name: String, old: &str, new: &str, reason: &str| {
        lines.extend((old != new).then(|| format!("{name}: {old} → {new}{reason}")));
    };
    compare("preset".into(), &old.preset.name(), &new.preset.name(), "");
    for dimension in Dimension::ALL {
        let reason = format!(", since {}", new.positions[&dimension].rule);
        compare(dimension.name(), old.at(dimension), new.at(dimension), &reason);
    }
    for word in Word::ALL {
        compare(word.name(), old.word(*word), new.word(*word), "");
    }
    for (role, folder) in &new.folders {
        compare(format!("folders.{role}"), old.folders.get(role).unwrap_or(role), folder, "");
    }
    for feature in OPTIONAL {
        let [old, new] = [old, new].map(|design| if design.has(feature) { "on" } else { "off" });
        compare(feature.name(), old, new, "");
    }
    lines
}
