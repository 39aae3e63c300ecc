//! Tests of each host's events, settings and transcripts.
#![allow(clippy::disallowed_methods, reason = "tests set up their own files and programs")]

mod events;
mod settings;
mod sqlite;
mod stores;
mod transcripts;
