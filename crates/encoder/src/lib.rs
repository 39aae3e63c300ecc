//! Model files, embedding and reranking. This crate sees plain text, and never knows what a note is.
//!
//! A [`Store`] finds or downloads a [`Model`]; an [`Embedder`] or a [`Reranker`] runs it on the
//! CPU, from weights that are packed into 8 bits once and then mapped. Only BERT models that are
//! stored in 32-bit floats are supported; an [`Endpoint`] can serve any other.
#![expect(clippy::disallowed_methods, reason = "this crate owns the folder of models")]

mod any;
mod bert;
mod cache;
mod centre;
mod dot;
mod embedder;
mod endpoint;
mod error;
mod model;
mod recipe;
mod related;
mod reranker;
mod safetensors;
mod store;
mod tokens;

pub use any::AnyEmbedder;
pub use dot::dot_i8;
pub use embedder::Embedder;
pub use endpoint::Endpoint;
pub use error::Error;
pub use model::Model;
pub use reranker::Reranker;
pub use store::Store;

/// The hub name of the embedding model used unless another is configured.
pub const DEFAULT_EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// The hub name of a tested embedding model for about fifty languages.
pub const MULTILINGUAL_EMBEDDER: &str =
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

/// The hub name of the reranking model used unless another is configured.
pub const DEFAULT_RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";
