//! Which tensors make up a BERT model, and the shape each must have.

use super::Config;
use super::int8::Kernel;
use super::linear::{Dense, Linear};
use crate::Error;
use crate::safetensors::{Tensor, Tensors};

/// The tensors of a whole BERT model.
pub struct Weights {
    /// What tensor names start with: `bert.` in a model saved with a task's head, else nothing.
    pub prefix: &'static str,
    pub words: Tensor,
    pub positions: Tensor,
    pub segments: Option<Tensor>,
    /// MPNet's: by head, what attention adds for each distance from `1 - positions` up, in base two.
    pub distances: Vec<f32>,
    pub embedding_norm: Norm,
    pub layers: Vec<Layer>,
    pub packed_size: usize,
}

/// The weights of one transformer layer.
pub struct Layer {
    /// Gives a query, a key and a value, side by side.
    pub project: Linear,
    pub attention_output: Linear,
    pub attention_norm: Norm,
    pub expand: Linear,
    pub contract: Linear,
    pub output_norm: Norm,
}

/// The parameters of a layer normalisation.
pub struct Norm {
    pub scale: Tensor,
    pub bias: Tensor,
}

impl Weights {
    pub fn find(tensors: &Tensors, config: &Config) -> Result<Self, Error> {
        let has_head = tensors.shape("bert.embeddings.word_embeddings.weight").is_some();
        let prefix = if has_head { "bert." } else { "" };
        let table = |name: &str, rows| {
            let name = format!("{prefix}embeddings.{name}_embeddings.weight");
            tensors.find(&name, &[rows, config.hidden_size])
        };
        let mut packed_size = 0;
        let layer = |index| {
            Layer::find(
                tensors,
                &format!("{prefix}encoder.layer.{index}"),
                config,
                &mut packed_size,
            )
        };
        Ok(Self {
            prefix,
            words: table("word", config.vocab_size)?,
            positions: table("position", config.max_position_embeddings)?,
            segments: (!config.is_mpnet())
                .then(|| table("token_type", config.type_vocab_size))
                .transpose()?,
            distances: distances(tensors, config)?,
            embedding_norm: Norm::find(tensors, &format!("{prefix}embeddings"), config)?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_, _>>()?,
            packed_size,
        })
    }

    /// Every layer's weights in 8 bits, in the order in which a pass reads them.
    pub fn pack(&self, kernel: Kernel, tensors: &Tensors) -> Vec<u8> {
        let mut packed = vec![0; self.packed_size];
        for layer in &self.layers {
            for linear in [&layer.project, &layer.attention_output, &layer.expand, &layer.contract]
            {
                linear.pack(kernel, tensors, &mut packed);
            }
        }
        packed
    }
}

/// Half of the buckets serve each direction. Of those, half hold one distance each, and the rest
/// grow evenly in ratio up to a distance of 128.
fn distances(tensors: &Tensors, config: &Config) -> Result<Vec<f32>, Error> {
    let Some(buckets) = config.relative_attention_num_buckets else { return Ok(Vec::new()) };
    let (heads, half, exact) = (config.num_attention_heads, buckets / 2, buckets / 4);
    let table =
        tensors.get(&tensors.find("encoder.relative_attention_bias.weight", &[buckets, heads])?);
    let bucket = move |ahead: isize| {
        let far = ahead.unsigned_abs();
        let share = (far as f32 / exact as f32).ln() / (128.0 / exact as f32).ln();
        let step = if far < exact { far } else { exact + (share * (half - exact) as f32) as usize };
        step.min(half.saturating_sub(1)) + if ahead > 0 { half } else { 0 }
    };
    let most = config.max_position_embeddings as isize;
    let of_head = |head: usize| {
        (1 - most..most)
            .map(move |ahead| table[bucket(ahead) * heads + head] * std::f32::consts::LOG2_E)
    };
    Ok((0..heads).flat_map(of_head).collect())
}

impl Layer {
    fn find(
        tensors: &Tensors,
        layer: &str,
        config: &Config,
        end: &mut usize,
    ) -> Result<Self, Error> {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let mut linear = |names: &[&str], inputs, outputs| {
            let part = |name| Dense::find(tensors, &format!("{layer}.{name}"), inputs, outputs);
            Ok(Linear::new(names.iter().map(part).collect::<Result<_, Error>>()?, end))
        };
        let (projections, output, attention_norm) = match config.is_mpnet() {
            true => (
                ["attention.attn.q", "attention.attn.k", "attention.attn.v"],
                "attention.attn.o",
                "attention",
            ),
            false => (
                ["attention.self.query", "attention.self.key", "attention.self.value"],
                "attention.output.dense",
                "attention.output",
            ),
        };
        let norm = |name: &str| Norm::find(tensors, &format!("{layer}.{name}"), config);
        Ok(Self {
            project: linear(&projections, width, width)?,
            attention_output: linear(&[output], width, width)?,
            attention_norm: norm(attention_norm)?,
            expand: linear(&["intermediate.dense"], width, inner)?,
            contract: linear(&["output.dense"], inner, width)?,
            output_norm: norm("output")?,
        })
    }
}

impl Norm {
    fn find(tensors: &Tensors, parent: &str, config: &Config) -> Result<Self, Error> {
        let find =
            |name: &str| tensors.find(&format!("{parent}.LayerNorm.{name}"), &[config.hidden_size]);
        // Checkpoints converted from TensorFlow use the Greek names.
        let either = |name, greek| find(name).or_else(|error| find(greek).map_err(|_| error));
        Ok(Self { scale: either("weight", "gamma")?, bias: either("bias", "beta")? })
    }
}
