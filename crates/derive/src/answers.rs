//! All that the derivation knows of a user. It is the format of an answers file.

use std::collections::BTreeMap;

use rutter_core::frontmatter::read_yaml;
use rutter_core::secrets;
use rutter_core::text::one_line;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::words::{self, TONES};
use crate::{Dimension, Error, Heard, Preset, Word, layout};

const FORMAT: u64 = 1;
const MOST_ITEMS: usize = 100;
const LONGEST_TEXT: usize = 2_000;

/// Answers for `rutter init --answers`, as JSON or YAML. Every field is optional.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(transform = with_format)]
pub struct Answers {
    /// Where to start from. Without one, it is the preset that the signals fit best.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<Preset>,
    /// What the vault is for, in the user's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub purpose: Option<String>,
    /// Who the user is, and how they like to be worked with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    /// What they are working towards, most important first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub goals: Vec<String>,
    /// What they said about their work, in order. Of two that are equally strong, the later wins.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub signals: Vec<Heard>,
    /// How many notes they expect within a year.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_notes: Option<u32>,
    /// Positions that they chose outright. These outrank signals.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "positions")]
    pub dimensions: BTreeMap<Dimension, String>,
    /// Their own word for each thing. A verb becomes the name of a skill.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "vocabulary")]
    pub vocabulary: BTreeMap<Word, String>,
    /// The folder of a role. That of the notes is by default the plural of the word for a note.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "folders")]
    pub folders: BTreeMap<String, String>,
    /// The subjects that get a map from the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topics: Option<Vec<String>>,
    /// What to look for in a source, in four to eight short phrases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub categories: Option<Vec<String>>,
    /// The agent's tone. It changes no rule.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "personality")]
    pub personality: BTreeMap<String, String>,
    /// Parts to have or to do without.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub features: BTreeMap<Feature, bool>,
    /// Further kinds of knowledge, each with a folder, a template and a map of its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub domains: Vec<Domain>,
    /// Written by rutter: positions that the vault's use has shown.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub measured: BTreeMap<Dimension, Measurement>,
    /// Written by rutter: what the folder was before it became a vault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adopted: Option<Origin>,
}

// A part of a vault that can be turned on or off.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    /// A folder for identity, goals and working habits.
    #[serde(rename = "self")]
    Identity,
    /// Search by meaning, with a local model.
    SemanticSearch,
    /// Whether the user's agent host runs hooks.
    Hooks,
    /// Skills in the vault, named by the user's verbs.
    Skills,
    /// Obsidian Bases for priorities, projects and the inbox.
    Dashboards,
    /// Keep what was said in sessions, and not only what was done.
    Transcripts,
    /// Required, unless the folder is adopted.
    HouseRules,
    /// Required, unless the folder is adopted.
    Maps,
    /// Required, unless the folder is adopted.
    Schemas,
    /// Required, unless the folder is adopted.
    Methodology,
    /// Required.
    WikiLinks,
    /// Required.
    Tasks,
    /// Required.
    SessionCapture,
}

impl Feature {
    pub const ALL: [Self; 13] = [
        Self::Identity,
        Self::SemanticSearch,
        Self::Hooks,
        Self::Skills,
        Self::Dashboards,
        Self::Transcripts,
        Self::HouseRules,
        Self::Maps,
        Self::Schemas,
        Self::Methodology,
        Self::WikiLinks,
        Self::Tasks,
        Self::SessionCapture,
    ];

    pub fn name(self) -> String {
        crate::name_of(&self)
    }
}

// A further kind of knowledge, with its own folder, template and map.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Domain {
    /// Such as "Recipes".
    pub name: String,
    /// The word for one of its notes, such as "recipe".
    pub note: String,
    /// Further fields of its template.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
    /// Where it differs from the vault: in granularity, linking or schema.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "positions")]
    pub dimensions: BTreeMap<Dimension, String>,
}

// A position that the vault's use has shown, and the evidence for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Measurement {
    pub value: String,
    pub evidence: String,
}

// What an adopted folder was before it became a vault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Obsidian,
    ArsContexta,
    Agentplane,
    /// A folder of notes with no tool's marker.
    Folder,
}

impl Origin {
    pub fn words(self) -> &'static str {
        match self {
            Self::Obsidian => "an Obsidian vault",
            Self::ArsContexta => "an Ars Contexta vault",
            Self::Agentplane => "an Agentplane context",
            Self::Folder => "a folder of notes",
        }
    }
}

fn object(properties: impl Iterator<Item = (String, Value)>) -> Schema {
    let properties: Map<String, Value> = properties.collect();
    json_schema!({"type": "object", "additionalProperties": false, "properties": properties})
}

fn choice(values: &[(&str, &str)]) -> Value {
    let one = |(value, effect): &(&str, &str)| json!({"const": value, "description": effect});
    json!({"oneOf": values.iter().map(one).collect::<Vec<_>>()})
}

fn positions(_: &mut SchemaGenerator) -> Schema {
    object(Dimension::ALL.into_iter().map(|one| (one.name(), choice(one.positions()))))
}

fn vocabulary(_: &mut SchemaGenerator) -> Schema {
    let word = |one: &Word| (one.name(), json!({"type": "string", "description": one.meaning()}));
    object(Word::ALL.iter().map(word))
}

fn folders(_: &mut SchemaGenerator) -> Schema {
    object(layout::ROLES.into_iter().map(|role| (role.into(), json!({"type": "string"}))))
}

fn personality(_: &mut SchemaGenerator) -> Schema {
    object(TONES.into_iter().map(|(name, values)| (name.into(), choice(values))))
}

fn with_format(schema: &mut Schema) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.insert("format".into(), json!({"const": FORMAT}));
        properties.insert("$schema".into(), json!({"type": "string"}));
    }
}

impl Answers {
    pub fn schema() -> Value {
        schemars::schema_for!(Self).to_value()
    }

    /// From JSON or YAML.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let invalid = |reason: String| {
            Error::invalid(one_line(&reason), "`rutter init --schema` prints the format of answers")
        };
        let mut fields: Map<String, Value> = match text.trim_start().starts_with('{') {
            true => serde_json::from_str(text).map_err(|error| invalid(error.to_string()))?,
            false => read_yaml(text).map_err(invalid)?,
        };
        if let Some(format) = fields.remove("format").filter(|format| *format != FORMAT) {
            return Err(Error::invalid(
                format!("the answers have format {format}, and this rutter reads {FORMAT}"),
                "upgrade rutter",
            ));
        }
        fields.retain(|name, value| !value.is_null() && name != "$schema");
        for signal in fields.get_mut("signals").and_then(Value::as_array_mut).into_iter().flatten()
        {
            if signal.is_string() {
                *signal = json!({"signal": signal.take()});
            }
        }
        // One field at a time first, so that a fault is reported with its field's name.
        for (name, value) in &fields {
            serde_json::from_value::<Self>(json!({name: value}))
                .map_err(|error| invalid(format!("in `{name}`: {error}")))?;
        }
        serde_json::from_value(fields.into()).map_err(|error| invalid(error.to_string()))
    }

    /// What a reply says if a secret in the answers is left out of the vault.
    pub fn redaction(&self) -> Option<String> {
        secrets::notice(self.clone().texts())
    }

    /// The answers that are in the user's own words.
    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let Self { purpose, about, goals, signals, topics, categories, .. } = self;
        let quotes = signals.iter_mut().flat_map(|heard| &mut heard.quote);
        let listed = goals.iter_mut().chain(topics.iter_mut().chain(categories).flatten());
        purpose.iter_mut().chain(about).chain(quotes).chain(listed)
    }

    /// In the form in which they are stored: checked, on one line each, and without secrets.
    pub(crate) fn tidied(&self) -> Result<Self, Error> {
        let mut answers = self.clone();
        let lists = [Some(&self.goals), self.topics.as_ref(), self.categories.as_ref()];
        let others = [self.signals.len(), self.domains.len()];
        let lengths = lists.into_iter().flatten().map(Vec::len).chain(others);
        if lengths.max() > Some(MOST_ITEMS) {
            return Err(Error::invalid(
                format!("a list in the answers has more than {MOST_ITEMS} items"),
                "start with fewer; `rutter evolve` adds more later",
            ));
        }
        for text in answers.texts() {
            *text = one_line(&secrets::redact(text));
            if text.chars().count() > LONGEST_TEXT {
                return Err(Error::invalid(
                    format!("an answer has more than {LONGEST_TEXT} characters"),
                    "shorten it, and keep the rest as a note",
                ));
            }
        }
        for list in [Some(&mut answers.goals), answers.topics.as_mut(), answers.categories.as_mut()]
        {
            list.into_iter().for_each(|list| list.retain(|item| !item.is_empty()));
        }
        answers.purpose.take_if(|text| text.is_empty());
        answers.about.take_if(|text| text.is_empty());
        let of_domains = answers.domains.iter_mut().flat_map(|domain| &mut domain.dimensions);
        let measured =
            answers.measured.iter_mut().map(|(dimension, one)| (dimension, &mut one.value));
        for (dimension, value) in answers.dimensions.iter_mut().chain(of_domains).chain(measured) {
            *value = dimension.value(value)?.into();
        }
        for (word, given) in &mut answers.vocabulary {
            *given = words::checked(&word.name(), given)?;
        }
        for domain in &mut answers.domains {
            domain.name = words::checked("a domain's name", &domain.name)?;
            domain.note = words::checked("a domain's note", &domain.note)?;
        }
        for (name, value) in &mut answers.personality {
            *value = words::tone(name, value)?.0.into();
        }
        Ok(answers)
    }
}
