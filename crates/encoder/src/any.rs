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
    /// Opens a model, without using the network. The cosines of any that runs here are on one scale.
    pub fn open(model: &Model) -> Result<Self, Error> {
        Ok(match model.endpoint() {
            Some(endpoint) => Self::Served(endpoint.clone()),
            None if model.is_pinned => Self::Local(Box::new(Embedder::open(model)?)),
            None => Self::Local(Box::new(Embedder::open(model)?.centred()?)),
        })
    }

    /// The model, if it runs here.
    pub fn local(&self) -> Option<&Embedder> {
        match self {
            Self::Local(embedder) => Some(embedder),
            Self::Served(_) => None,
        }
    }

    /// See [`Embedder::relate_words`].
    pub fn relate_words(&mut self) -> Result<(), Error> {
        match self {
            Self::Local(embedder) => embedder.relate_words(),
            Self::Served(_) => Ok(()),
        }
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
