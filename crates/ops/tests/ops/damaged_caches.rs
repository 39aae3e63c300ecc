//! Indexes that are damaged, or cannot be written, give the answers that sound ones give.

use std::fs;

use serde_json::{Value, json};

use crate::device::Device;

/// Flips a byte of each `step`, one at a time, in the cached files whose path holds `part`.
fn flip_each(device: &Device, part: &str, step: usize, ask: impl Fn() -> Value) {
    let (before, sound) = (ask(), device.files(".cache"));
    assert!(before["hits"][0].is_object() && before["degraded"].is_null(), "{before}");
    let mut flips = 0;
    for (path, bytes) in sound.iter().filter(|(path, _)| path.contains(part)) {
        for at in (bytes.len() / 2 % step..bytes.len()).step_by(step) {
            fs::remove_dir_all(device.path(".cache")).unwrap();
            sound.iter().for_each(|(path, bytes)| device.write(path, bytes));
            let mut damaged = bytes.clone();
            damaged[at] ^= 0x41;
            device.write(path, damaged);
            assert_eq!(ask(), before, "byte {at} of {path}");
            flips += 1;
        }
    }
    assert!(flips >= 4, "only {flips} bytes were flipped");
}

#[test]
fn a_flipped_byte_in_large_postings_changes_no_answer() {
    let words = |note: usize| {
        (0..9_000).map(|at| format!("w{} ", (at * at + note * at) % 61)).collect::<String>()
    };
    let device = Device::with(&[]);
    (0..5).for_each(|note| device.write(&format!("vault/{note}.md"), words(note)));
    let query: String = (0..61).map(|word| format!("w{word} ")).collect();
    let ask = || device.run("search", json!({"query": query, "mode": "keyword", "explain": true}));
    ask();
    // A smaller file is tested whole when it is opened.
    assert!(
        device
            .files(".cache")
            .iter()
            .any(|(path, it)| path.ends_with(".pos") && it.len() > 33 << 10)
    );
    flip_each(&device, ".pos", 9_000, ask);
}

#[test]
fn a_flipped_byte_in_a_vector_changes_no_answer() {
    let device = Device::with(&[("cat.md", "The cat sleeps."), ("ship.md", "The ferry leaves.")])
        .and_models();
    device.run("index", json!({}));
    flip_each(&device, "/vectors-", 67, || device.run("search", json!({"query": "a kitten naps"})));
}

#[test]
fn a_vector_that_is_damaged_after_it_was_sketched_is_made_again() {
    let device = Device::with(&[("a.md", "The cat sleeps.")]).and_models();
    (0..1_100).for_each(|number| {
        device.write(&format!("vault/n/{number}.md"), format!("Invoice {number}."))
    });
    device.run("index", json!({}));
    let ask = || device.run("search", json!({"query": "a kitten naps"}));
    let (before, sound) = (ask(), device.files(".cache"));
    assert!(sound.keys().any(|path| path.contains("/sketches-")));
    let (path, bytes) = sound.iter().find(|(path, _)| path.contains("/vectors-")).unwrap();
    let mut damaged = bytes.clone();
    damaged[100] ^= 0x41;
    device.write(path, damaged);
    assert_eq!(ask(), before);
    assert!(fs::read(device.path(path)).unwrap().len() > bytes.len());
}

#[test]
fn an_index_that_cannot_be_written_still_gives_the_present_notes_and_says_so() {
    let device =
        Device::with(&[("a.md", "ferry at dawn"), ("b.md", "ferry at noon"), ("c.md", "a ferry")]);
    let ask = || device.run("search", json!({"query": "ferry dawn", "mode": "keyword"}));
    ask();
    device.write("vault/b.md", "no boats");
    device.write("vault/aa.md", "the new ferry at dawn, a ferry");
    fs::remove_file(device.path("vault/c.md")).unwrap();
    let cache = device.files(".cache");
    let lock = device.path(cache.keys().find(|path| path.ends_with("/update.lock")).unwrap());
    fs::remove_file(&lock).unwrap();
    fs::create_dir(&lock).unwrap();
    let unsaved = ask();
    assert!(unsaved["degraded"].as_str().unwrap().contains("cannot be saved"));
    assert!(device.attempt("index", json!({"keyword": true})).is_err());

    fs::remove_dir(&lock).unwrap();
    let saved = ask();
    assert_eq!((&unsaved["hits"], &saved["degraded"]), (&saved["hits"], &Value::Null));
    assert_eq!(saved["hits"].as_array().unwrap().len(), 2);
}

#[test]
fn an_index_that_has_lost_any_one_file_is_built_again() {
    for ending in [".pos", ".idx", ".term", ".fast", ".fieldnorm", ".store", "meta.json"] {
        let device = Device::with(&[("tide.md", "The spring tide comes in March.")]);
        assert_eq!(device.find("spring tide"), ["tide.md"]);
        let lost = device.files(".cache").into_keys().find(|file| file.ends_with(ending)).unwrap();
        std::fs::remove_file(device.path(&lost)).unwrap();
        assert_eq!(device.find("spring tide"), ["tide.md"], "{ending}");
    }
}
