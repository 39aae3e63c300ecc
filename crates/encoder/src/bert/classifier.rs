//! The head of a cross-encoder, which turns a `[CLS]` state into a logit.

use super::Bert;
use super::linear::{Linear, Method, Panels};
use crate::Error;
use crate::model::WEIGHTS;

pub struct Classifier {
    pooler: Linear,
    output: Linear,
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
            pooler: Linear::find(tensors, &pooler, width, width)?,
            output: Linear::find(tensors, "classifier", width, 1)?,
        })
    }

    /// One logit for each of the states, which lie end to end.
    pub fn logits(&self, bert: &Bert, states: &[f32]) -> Result<Vec<f32>, Error> {
        let (mut pooled, mut logits, mut panels) = (Vec::new(), Vec::new(), Panels::default());
        self.pooler.apply(&bert.tensors, Method::Mapped, states, &mut pooled, &mut panels);
        pooled.iter_mut().for_each(|x| *x = x.tanh());
        self.output.apply(&bert.tensors, Method::Mapped, &pooled, &mut logits, &mut panels);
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
