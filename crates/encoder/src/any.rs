//! An embedding model, wherever it runs.

use crate::{Embedder, Endpoint, Error, Model};

/// Turns queries and passages into unit vectors, here or through an endpoint.
pub enum AnyEmbedder {
    /// On this CPU.
    Local(Box<Embedder>),
    /// Each call is a request.
    Served(Endpoint),
}

impl AnyEmbedder {
    /// Opens a model, without using the network.
    pub fn open(model: &Model) -> Result<Self, Error> {
        Ok(match model.endpoint() {
            Some(endpoint) => Self::Served(endpoint.clone()),
            None => Self::Local(Box::new(Embedder::open(model)?)),
        })
    }

    /// See [`Embedder::embed_query`].
    pub fn embed_query(&self, text: &str) -> Result<Vec<f32>, Error> {
        match self {
            Self::Local(embedder) => embedder.embed_query(text),
            Self::Served(endpoint) => endpoint.embed_query(text),
        }
    }

    /// See [`Embedder::embed_passages`].
    pub fn embed_passages(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        match self {
            Self::Local(embedder) => embedder.embed_passages(texts),
            Self::Served(endpoint) => endpoint.embed_passages(texts),
        }
    }
}
