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
    pub type_vocab_size: usize,
    #[serde(default = "default_epsilon")]
    pub layer_norm_eps: f32,
}

fn default_epsilon() -> f32 {
    1e-12
}

impl Config {
    pub fn read(folder: &Path) -> Result<Self, Error> {
        // Other architectures name their sizes differently, so the kind is checked first.
        let json: Value = read_json(folder, CONFIG)?;
        let supported = [
            ("model_type", "bert"),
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
        let sizes = [config.hidden_size, config.intermediate_size, config.num_hidden_layers];
        if sizes.contains(&0) || !config.hidden_size.is_multiple_of(config.num_attention_heads) {
            return Err(Error::corrupt(folder, CONFIG, "its sizes are impossible"));
        }
        Ok(config)
    }
}
