//! Tests of reading notes, resolving links and applying plans.
#![allow(clippy::disallowed_methods, reason = "tests set up their own files and programs")]

mod encodings;
mod failure;
mod fuzz;
mod html;
mod notes;
mod plans;
mod references;
mod remarks;
mod secrets;
mod toml;

/// Seeded, so that a failure repeats.
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
