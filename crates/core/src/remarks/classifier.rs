//! A linear classifier of short replies. Most corrections only state the true fact, and have no
//! cue; their function words still identify them.
//!
//! It is fitted at first use to `examples.tsv`, which takes milliseconds and leaves no weights to
//! fall out of step. The examples are model-written and model-labelled: a label, what the agent
//! said, and the reply.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::cues::{Cue, Cues};
use super::{Kind, sentences, topic};

const EXAMPLES: &str = include_str!("examples.tsv");
/// The classes after the first, which is for replies that hold nothing.
const KINDS: [Kind; 3] = [Kind::Correction, Kind::Preference, Kind::Decision];
const ROUNDS: usize = 25;
const STEP: f32 = 0.06;
const DECAY: f32 = 0.02;
/// The cues that the examples show often enough to learn from.
const LEARNT: [Cue; 11] = [
    Cue::Standing,
    Cue::Taste,
    Cue::Custom,
    Cue::Rebuke,
    Cue::Refusal,
    Cue::Contrast,
    Cue::Settled,
    Cue::Passing,
    Cue::Question,
    Cue::Choice,
    Cue::Intent,
];

type Example = (usize, Vec<String>);

#[derive(Default)]
struct Weights(HashMap<String, [f32; 4]>);

/// The log odds that a reply holds something, and its likeliest kind.
pub(super) fn judge(previous: &str, reply: &str, cues: &Cues) -> (f32, Kind) {
    static FITTED: LazyLock<Weights> = LazyLock::new(|| Weights::fit(&examples()));
    FITTED.judge(&features(previous, reply, cues))
}

fn examples() -> Vec<Example> {
    let example = |line: &str| {
        let mut fields = line.split('\t');
        let label = fields.next()?;
        let class = ["none", "correction", "preference", "decision"]
            .iter()
            .position(|name| *name == label)?;
        let (previous, reply) = (fields.next()?, fields.next()?);
        Some((class, features(previous, reply, &Cues::of(&sentences(reply)))))
    };
    EXAMPLES.lines().filter_map(example).collect()
}

fn words(text: &str) -> Vec<String> {
    let spaced = text
        .to_lowercase()
        .replace(['\'', '’'], "")
        .replace(", ", " , ")
        .replace(". ", " , ")
        .replace('?', " ? ")
        .replace(": ", " : ");
    let word = |word: &str| match word.trim_end_matches(['.', '!']) {
        word if word.contains(|c: char| c.is_ascii_digit()) => "0".to_owned(),
        word if word.len() > 1 && !word.chars().all(|c| c.is_alphabetic() || c == '-') => {
            "_".to_owned()
        }
        word => word.to_owned(),
    };
    spaced.split_whitespace().map(word).filter(|word| !word.is_empty()).collect()
}

fn features(previous: &str, reply: &str, cues: &Cues) -> Vec<String> {
    let (said, before) = (words(reply), words(previous));
    // A sentence's shape: its small words as they are, and of the others only the ending.
    let shape = |word: &String| match topic(word).is_empty() {
        true => word.clone(),
        false => format!(
            "*{}",
            ["ing", "ed", "ly", "s"]
                .into_iter()
                .find(|end| word.ends_with(end))
                .unwrap_or_default()
        ),
    };
    let shapes: Vec<String> =
        ["^".into()].into_iter().chain(said.iter().map(shape)).chain(["$".into()]).collect();
    let shared = topic(reply).intersection(&topic(previous)).count().min(2);
    let mut features = vec![
        "always".to_owned(),
        format!("length {}", (said.len() / 4).min(5)),
        format!("shared {shared}"),
    ];
    features.extend(said.iter().map(|word| format!("word {word}")));
    features.extend(
        said.windows(2).chain(shapes.windows(2)).chain(shapes.windows(3)).map(|run| run.join(" ")),
    );
    features.extend(said.first().map(|word| format!("first {word}")));
    features.extend(
        said.windows(2).filter(|pair| pair[0] == ",").map(|pair| format!("opens {}", pair[1])),
    );
    features.extend(
        before
            .first()
            .into_iter()
            .chain(before.last().filter(|word| *word == "?"))
            .map(|word| format!("after {word}")),
    );
    let learnt = cues.found.iter().filter(|cue| LEARNT.contains(cue));
    features.extend(learnt.map(|cue| format!("cue {cue:?}")));
    features.sort();
    features.dedup();
    features
}

impl Weights {
    /// Multinomial logistic regression, by gradient descent in a fixed, well-mixed order.
    fn fit(examples: &[Example]) -> Self {
        let mut order: Vec<&Example> = examples.iter().collect();
        order.sort_by_cached_key(|(_, features)| {
            crate::hash::short(features.concat().as_bytes(), 8)
        });
        let mut weights = Self(
            examples
                .iter()
                .flat_map(|(_, features)| features)
                .map(|name| (name.clone(), [0.0; 4]))
                .collect(),
        );
        for round in 0..ROUNDS {
            let step = STEP * (1.0 - round as f32 / ROUNDS as f32);
            for (class, features) in &order {
                let chances = weights.chances(features);
                for name in features {
                    for (index, weight) in weights.0.get_mut(name).into_iter().flatten().enumerate()
                    {
                        *weight +=
                            step * (f32::from(index == *class) - chances[index] - DECAY * *weight);
                    }
                }
            }
        }
        weights
    }

    fn chances(&self, features: &[String]) -> [f32; 4] {
        let known: Vec<&[f32; 4]> = features.iter().filter_map(|name| self.0.get(name)).collect();
        let scores =
            [0, 1, 2, 3].map(|class| known.iter().map(|weights| weights[class]).sum::<f32>().exp());
        scores.map(|score| score / scores.iter().sum::<f32>())
    }

    fn judge(&self, features: &[String]) -> (f32, Kind) {
        let [nothing, kinds @ ..] = self.chances(features);
        let likeliest = (0..KINDS.len()).max_by(|a, b| kinds[*a].total_cmp(&kinds[*b]));
        ((kinds.iter().sum::<f32>() / nothing).ln(), KINDS[likeliest.unwrap_or_default()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The short examples of the two halves were written apart, on different subjects.
    #[test]
    fn what_is_fitted_to_one_half_holds_on_the_other() {
        let all = examples();
        let (first, second) = all.split_at(all.len() / 2);
        for (seen, unseen) in [(first, second), (second, first)] {
            let weights = Weights::fit(seen);
            let judged: Vec<(bool, bool)> = unseen
                .iter()
                .map(|(class, features)| (*class > 0, weights.judge(features).0 > 0.0))
                .collect();
            let count =
                |is_it: fn(&&(bool, bool)) -> bool| judged.iter().filter(is_it).count() as f32;
            let (precision, recall) = (
                count(|one| one.0 && one.1) / count(|one| one.1),
                count(|one| one.0 && one.1) / count(|one| one.0),
            );
            assert!(precision >= 0.8 && recall >= 0.65, "precision {precision}, recall {recall}");
        }
    }
}
