//! A model's `config.json`, and whether it describes a BERT that we can run.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::Error;
use crate::model::{CONFIG, read_json};

/// The sizes of a BERT model, named as in `config.json`.
#[derive(Deserialize)]
pub struct Config {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    pub vocab_size: usize,
    /// MPNet has no segments.
    #[serde(default)]
    pub type_vocab_size: usize,
    /// Only MPNet has these.
    pub relative_attention_num_buckets: Option<usize>,
    #[serde(default = "default_epsilon")]
    pub layer_norm_eps: f32,
}

fn default_epsilon() -> f32 {
    1e-12
}

impl Config {
    pub fn is_mpnet(&self) -> bool {
        self.relative_attention_num_buckets.is_some()
    }

    /// MPNet keeps the first two positions for padding.
    pub fn first_position(&self) -> usize {
        if self.is_mpnet() { 2 } else { 0 }
    }

    pub fn read(folder: &Path) -> Result<Self, Error> {
        // Other architectures name their sizes differently, so the kind is checked first.
        let json: Value = read_json(folder, CONFIG)?;
        let supported = [
            ("model_type", if json["model_type"] == "mpnet" { "mpnet" } else { "bert" }),
            ("hidden_act", "gelu"),
            ("position_embedding_type", "absolute"),
        ];
        for (key, wanted) in supported {
            if let Some(found) = json.get(key).filter(|found| *found != wanted) {
                return Err(Error::unsupported(
                    folder,
                    format!("its {key} is {found}, not {wanted:?}"),
                ));
            }
        }
        let config = Self::deserialize(json).map_err(|e| Error::corrupt(folder, CONFIG, e))?;
        let buckets = config.relative_attention_num_buckets.unwrap_or(4) / 4;
        let sizes =
            [config.hidden_size, config.intermediate_size, config.num_hidden_layers, buckets];
        if sizes.contains(&0) || !config.hidden_size.is_multiple_of(config.num_attention_heads) {
            return Err(Error::corrupt(folder, CONFIG, "its sizes are impossible"));
        }
        Ok(config)
    }
}
