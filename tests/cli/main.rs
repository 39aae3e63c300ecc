//! Tests of the binary as a shell and an agent host meet it.
#![allow(clippy::disallowed_methods, reason = "tests set up their own files and programs")]

mod contract;
mod docs;
mod frozen;
mod help;
mod home;
mod hooks;
mod interview;
mod languages;
mod mcp;
mod model;
mod pipeline;
mod processes;
mod properties;
mod real_clients;
mod real_moments;
mod sweep;
mod sync;
mod three_clones;
mod tidy;
mod ui;
