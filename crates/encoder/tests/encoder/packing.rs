//! Packed weights: every kernel, and the files that are kept between processes.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use rutter_encoder::{Embedder, Store};
use tempfile::TempDir;

use crate::fixtures::{Files, WEIGHTS};

/// A process has one kernel, so this runs the reference tests again in another.
fn reference_tests_with(kernel: &str) -> Output {
    let mut tests = Command::new(env::current_exe().unwrap());
    tests.arg("the_reference").env("RUTTER_KERNEL", kernel).output().unwrap()
}

#[test]
fn the_slower_kernels_give_the_same_answers() {
    let kernels = [
        Some("portable"),
        #[cfg(target_arch = "x86_64")]
        is_x86_feature_detected!("ssse3").then_some("ssse3"),
        #[cfg(target_arch = "x86_64")]
        is_x86_feature_detected!("avx2").then_some("avx2"),
    ];
    for kernel in kernels.into_iter().flatten() {
        let report = String::from_utf8(reference_tests_with(kernel).stdout).unwrap();
        assert!(report.contains("ok. 3 passed"), "{kernel}: {report}");
    }
    let report = String::from_utf8(reference_tests_with("abacus").stdout).unwrap();
    assert!(report.contains("abacus") && report.contains("FAILED"), "{report}");
}

fn embed(store: &Path, model: &Path) -> Vec<f32> {
    let model = Store::new(store).find(model.to_str().unwrap()).unwrap().unwrap();
    Embedder::open(&model).unwrap().embed_query("a cat").unwrap()
}

fn derived_files(store: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(store.join(".packed")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().unwrap() != "lock").collect()
}

#[test]
fn derived_files_are_kept_in_the_store_and_rebuilt_when_damaged() {
    let (store, model) = (TempDir::new().unwrap(), Files::tiny().save());
    let expected = embed(store.path(), model.path());
    assert_eq!(fs::read_dir(model.path()).unwrap().count(), 3);
    let files = derived_files(store.path());
    assert_eq!(files.len(), 2, "the weights and the tokenizer");
    for file in files {
        let modified = || file.metadata().unwrap().modified().unwrap();
        let (sound, written) = (fs::read(&file).unwrap(), modified());
        assert_eq!(embed(store.path(), model.path()), expected);
        assert_eq!(modified(), written);

        let mut flipped = sound.clone();
        flipped[sound.len() / 2] ^= 1;
        for damaged in [&[], &sound[..sound.len() / 2], &flipped, &vec![0; sound.len()]] {
            fs::write(&file, damaged).unwrap();
            assert_eq!(embed(store.path(), model.path()), expected);
            assert!(fs::read(&file).unwrap() == sound);
        }
    }
}

#[test]
fn changed_weights_replace_their_packed_copy() {
    let (store, model) = (TempDir::new().unwrap(), Files::tiny().save());
    let before = embed(store.path(), model.path());
    let count = derived_files(store.path()).len();
    let changed = Files::tiny().edit(WEIGHTS, |bytes| {
        let end = bytes.len();
        bytes[end - 400..end - 100].fill(0);
    });
    changed.write(model.path());
    let after = embed(store.path(), model.path());
    assert_ne!(after, before);
    assert_eq!(after, changed.embed("a cat").unwrap());
    assert_eq!(derived_files(store.path()).len(), count);
}

#[test]
fn a_store_that_cannot_be_written_only_costs_time() {
    let model = Files::tiny().save();
    let store_under_a_file = model.path().join("config.json/store");
    assert_eq!(embed(&store_under_a_file, model.path()), Files::tiny().embed("a cat").unwrap());
}
