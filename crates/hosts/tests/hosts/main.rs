//! Tests of each host's events, settings and transcripts.

mod events;
mod settings;
mod transcripts;
