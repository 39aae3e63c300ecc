//! Tests of settings, walking and the write door, on real folders.
#![allow(clippy::disallowed_methods, reason = "tests set up their own files and programs")]

mod process;
mod settings;
mod walk;
mod writer;

use rutter_vault::{Vault, disk};
use tempfile::TempDir;

/// A scratch folder whose `vault/` holds `files`.
fn folder(files: &[(&str, &str)]) -> TempDir {
    let scratch = tempfile::tempdir().unwrap();
    std::fs::create_dir(scratch.path().join("vault")).unwrap();
    for (path, text) in files {
        disk::write(&scratch.path().join("vault").join(path), text.as_bytes()).unwrap();
    }
    scratch
}

fn open(scratch: &TempDir) -> Vault {
    Vault::open(&scratch.path().join("vault")).unwrap()
}
