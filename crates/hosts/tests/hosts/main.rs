//! Tests of each host's events and settings.

mod settings;
