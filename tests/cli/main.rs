//! Tests of the binary as a shell and an agent host meet it.

mod contract;
mod docs;
mod frozen;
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
mod ui;
