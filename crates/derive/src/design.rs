//! The derivation itself, and the design that it gives.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Answers, Dimension, Error, Feature, File, Position, Preset, Setting, Word, constraint, files,
    layout, score, settings, words,
};

/// Every decision about a vault that follows from the answers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Design {
    /// As they were understood.
    #[schemars(with = "serde_json::Value")]
    pub answers: Answers,
    pub preset: Preset,
    pub preset_rule: String,
    pub positions: BTreeMap<Dimension, Position>,
    pub vocabulary: BTreeMap<Word, String>,
    pub folders: BTreeMap<String, String>,
    pub features: BTreeMap<Feature, bool>,
    pub settings: Vec<Setting>,
    /// Soft constraints that the user's own choices break.
    pub warnings: Vec<String>,
}

pub fn derive(answers: &Answers) -> Result<(Design, Vec<File>), Error> {
    let answers = &answers.tidied()?;
    let (preset, preset_rule) = answers.starting_point();
    let features = constraint::features(answers, preset)?;
    let mut positions = score::positions(answers, preset);
    let warnings = constraint::enforce(answers, preset, &features, &mut positions)?;

    let vocabulary = words::resolve(&answers.vocabulary, preset.spec());
    layout::check_verbs(&vocabulary)?;
    let kinds = layout::kinds(answers, preset.spec(), &vocabulary)?;
    let folders = layout::folders(answers, preset.spec(), &vocabulary)?;
    let maps = layout::maps(answers, preset.spec(), &vocabulary, &positions, &folders["notes"])?;

    let mut design = Design {
        answers: answers.clone(),
        preset,
        preset_rule,
        positions,
        vocabulary,
        folders,
        features,
        settings: Vec::new(),
        warnings,
    };
    design.settings = settings::of(answers, &design, &maps);
    let files = files::all(&design, &maps, &kinds)?;
    Ok((design, files))
}

impl Design {
    pub fn at(&self, dimension: Dimension) -> &str {
        self.positions.get(&dimension).map_or("", |position| &position.value)
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.get(&feature).copied().unwrap_or_default()
    }

    pub fn word(&self, word: Word) -> &str {
        self.vocabulary.get(&word).map_or("", String::as_str)
    }

    /// The `type` of an ordinary note.
    pub fn note_type(&self) -> String {
        rutter_core::text::slug(self.word(Word::Note))
    }

    /// A position, its effect and its cause, in one sentence.
    pub fn explain(&self, dimension: Dimension) -> String {
        let rule = self.positions.get(&dimension).map_or("", |position| &position.rule);
        let value = self.at(dimension);
        format!("{} is {value} ({}), since {rule}", dimension.name(), dimension.effect(value))
    }
}
