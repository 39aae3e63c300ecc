//! How a sentence-transformers model turns text into a vector: prefixes, length and pooling.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Error;
use crate::bert::Pooling;
use crate::model::{self, MODULES, POOLING, PROMPTS, SENTENCE_CONFIG, read_json};

/// The settings spread over a model's optional files.
pub struct Recipe {
    pub pooling: Pooling,
    pub max_tokens: Option<usize>,
    pub lowercase: bool,
    pub query_prefix: String,
    pub passage_prefix: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SentenceConfig {
    max_seq_length: Option<usize>,
    do_lower_case: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Prompts {
    prompts: HashMap<String, Option<String>>,
}

#[derive(Deserialize)]
struct Module {
    r#type: String,
}

impl Recipe {
    pub fn read(folder: &Path) -> Result<Self, Error> {
        for module in read_json::<Vec<Module>>(folder, MODULES)? {
            let kind = module.r#type.rsplit('.').next().unwrap_or_default();
            if !matches!(kind, "Transformer" | "Pooling" | "Normalize") {
                return Err(Error::unsupported(folder, format!("it has a {kind:?} module")));
            }
        }
        let sentence: SentenceConfig = read_json(folder, SENTENCE_CONFIG)?;
        let Prompts { prompts } = read_json(folder, PROMPTS)?;
        // The e5 models were trained with prefixes that their files do not mention.
        let is_e5 = model::short_name(folder).split(['-', '_', '.']).any(|word| word == "e5");
        let prefix = |names: &[&str]| {
            let mut stated = names.iter().filter_map(|name| prompts.get(*name)?.clone());
            let stated = stated.find(|prompt| !prompt.is_empty());
            stated.or_else(|| is_e5.then(|| format!("{}: ", names[0]))).unwrap_or_default()
        };
        Ok(Self {
            pooling: read_pooling(folder)?,
            max_tokens: sentence.max_seq_length,
            lowercase: sentence.do_lower_case,
            query_prefix: prefix(&["query"]),
            passage_prefix: prefix(&["passage", "document", "corpus"]),
        })
    }
}

fn read_pooling(folder: &Path) -> Result<Pooling, Error> {
    let settings: Map<String, Value> = read_json(folder, POOLING)?;
    if settings.get("include_prompt") == Some(&Value::Bool(false)) {
        return Err(Error::unsupported(folder, "its pooling leaves out the prompt"));
    }
    // Older files have a flag for each mode; newer ones name the mode.
    let modes = settings.iter().filter_map(|(key, value)| match value {
        Value::Bool(true) => key.strip_prefix("pooling_mode_"),
        Value::String(mode) if key == "pooling_mode" => Some(mode.as_str()),
        _ => None,
    });
    match modes.collect::<Vec<_>>().as_slice() {
        [] | ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Pooling::Mean),
        ["cls" | "cls_token"] => Ok(Pooling::First),
        other => Err(Error::unsupported(folder, format!("it pools by {other:?}, not mean or CLS"))),
    }
}
