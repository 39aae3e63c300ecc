//! The head of a cross-encoder, which turns a `[CLS]` state into a logit.

use super::Bert;
use super::linear::Dense;
use crate::Error;
use crate::model::WEIGHTS;

/// The last layers of a cross-encoder, which turn a pooled vector into a score.
pub struct Classifier {
    pooler: Dense,
    output: Dense,
}

impl Classifier {
    pub fn find(bert: &Bert) -> Result<Self, Error> {
        let (tensors, width) = (&bert.tensors, bert.width());
        if !matches!(tensors.shape("classifier.weight"), Some([1, _])) {
            let reason = "it is no reranker, having no classifier.weight with a single label";
            return Err(Error::unsupported(&bert.folder, reason));
        }
        let pooler = format!("{}pooler.dense", bert.weights.prefix);
        Ok(Self {
            pooler: Dense::find(tensors, &pooler, width, width)?,
            output: Dense::find(tensors, "classifier", width, 1)?,
        })
    }

    /// One logit for each of the states, which lie end to end.
    pub fn logits(&self, bert: &Bert, states: &[f32]) -> Result<Vec<f32>, Error> {
        let logit = |state: &[f32]| {
            let pooled: Vec<f32> = apply(bert, &self.pooler, state).map(f32::tanh).collect();
            apply(bert, &self.output, &pooled).sum()
        };
        let logits: Vec<f32> = states.chunks_exact(bert.width()).map(logit).collect();
        if !logits.iter().all(|logit| logit.is_finite()) {
            return Err(Error::corrupt(
                &bert.folder,
                WEIGHTS,
                "it gives scores that are not numbers",
            ));
        }
        Ok(logits)
    }
}

/// The head sees one token of each passage, so it can afford plain floats.
fn apply(bert: &Bert, layer: &Dense, input: &[f32]) -> impl Iterator<Item = f32> {
    let columns = layer.columns(&bert.tensors);
    columns.map(move |(weights, bias)| {
        weights.iter().zip(input).map(|(w, x)| w * x).sum::<f32>() + bias
    })
}
