//! The encoder's integration tests. The first run downloads the default models, about 180 MB.
#![allow(clippy::disallowed_methods, reason = "tests set up their own files and programs")]

mod downloads;
mod embedding;
mod fixtures;
mod folders;
mod packing;
mod reranking;
mod server;
mod tokens;
