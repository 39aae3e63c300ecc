//! Tests of the binary as a shell and an agent host meet it.
#![allow(clippy::disallowed_methods, reason = "tests set up their own files and programs")]

mod archive;
mod checkouts;
mod contract;
mod docs;
mod drift;
mod forgetting;
mod frozen;
mod handover;
mod help;
mod home;
mod hooks;
mod interview;
mod languages;
mod mcp;
mod model;
mod pdfs;
mod pipeline;
mod private_work;
mod processes;
mod projects;
mod properties;
#[cfg(unix)]
mod real_clients;
#[cfg(unix)]
mod real_hosts;
#[cfg(unix)]
mod real_moments;
mod setup;
mod sweep;
mod sync;
mod sync_checks;
mod team;
mod three_clones;
mod tidy;
mod ui;
