//! Folders too large to be scored whole, or walked, for each search.

use serde_json::json;

use crate::archive::user;
use crate::device::{Device, strings};

fn with_many(notes: usize, text: impl Fn(usize) -> String) -> Device {
    let device = Device::with(&[]);
    (0..notes).for_each(|number| {
        device.write(&format!("vault/{}/{number}.md", number % 7), text(number))
    });
    device
}

/// Searches until the files' times are old enough to be trusted, so that the next one walks nothing.
fn settle(device: &Device, scope: &str) {
    for _ in 0..3 {
        std::thread::sleep(std::time::Duration::from_millis(40));
        device.refs(json!({"query": "station", "scope": scope}));
    }
    let is_surveyed = device.files(".cache").keys().any(|file| file.ends_with("/survey"));
    assert_eq!(is_surveyed, rutter_vault::walk::dates_folders(&device.path("vault")));
}

#[test]
fn a_large_folder_is_not_walked_and_still_shows_every_change() {
    let device = with_many(4_100, |number| format!("Station n{number}.\n"));
    settle(&device, "curated");
    device.write("vault/3/3.md", "Edited in place.\n");
    assert_eq!(device.find("edited"), ["3/3.md"]);
    settle(&device, "curated");
    device.write("vault/3/deep/new.md", "Added.\n");
    assert_eq!(device.find("added"), ["3/deep/new.md"]);
    device.write("vault/.rutterignore", "");
    settle(&device, "curated");
    device.write("vault/.rutterignore", "deep/\n");
    assert_eq!(device.find("added"), [""; 0]);
    let hits =
        device.run("search", json!({"query": "station", "mode": "keyword", "limit": 600}))["hits"]
            .clone();
    assert_eq!(hits.as_array().unwrap().len(), 600);
}

#[test]
fn a_note_that_could_not_be_read_is_found_once_it_is_mended_in_place() {
    let device = with_many(300, |number| format!("Station n{number}.\n"));
    device.write("vault/3/broken.md", b"Harbour\0\0\xff");
    for _ in 0..3 {
        std::thread::sleep(std::time::Duration::from_millis(40));
        assert_eq!(device.find("harbour"), [""; 0]);
    }
    device.write("vault/3/broken.md", "Harbour.\n");
    assert_eq!(device.find("harbour"), ["3/broken.md"]);
}

#[test]
#[cfg(unix)]
fn a_folder_that_linked_settings_reveal_is_searched() {
    let device = with_many(300, |number| format!("Station n{number}.\n"));
    device.write("vault/.kb/one.md", "Harbour.\n");
    device.write("vault/1/settings.toml", "format = 1\n");
    std::os::unix::fs::symlink("1/settings.toml", device.path("vault/rutter.toml")).unwrap();
    settle(&device, "curated");
    device.write("vault/1/settings.toml", "format = 1\n[roles]\nnotes = \".kb\"\n");
    assert_eq!(device.find("harbour"), [".kb/one.md"]);
}

#[test]
fn an_edit_in_place_to_the_oldest_of_very_many_notes_is_found() {
    let device = with_many(20_500, |number| format!("Station n{number}.\n"));
    settle(&device, "curated");
    device.write("vault/0/0.md", "Harbour n0.\n");
    assert_eq!(device.find("harbour"), ["0/0.md"]);
}

#[test]
fn a_large_archive_shows_a_session_that_is_resumed() {
    let device = Device::with(&[]);
    device.transcribe("one", "", &[user("Name the kestrel.")]);
    device.import();
    for number in 0..4_100 {
        device.write(&format!(".local/share/rutter/archive/s{number}.md"), "A station.\n");
    }
    settle(&device, "sessions");
    device.transcribe("one", "", &[user("Feed the osprey.")]);
    device.import();
    assert_eq!(device.find_said("osprey"), ["session:one#turn=2"]);
    settle(&device, "sessions");
    device.replace(".local/share/rutter/archive/one.md", "osprey", "heron");
    assert_eq!(device.find_said("heron"), ["session:one#turn=2"]);
}

#[test]
fn the_shortlist_keeps_a_match_by_meaning_and_a_successor() {
    let device = with_many(1_200, |number| format!("Invoice {number} is paid.\n")).and_models();
    device.write("vault/pet.md", "A kitten naps on our couch.\n");
    device.write("vault/old.md", "---\nsuperseded_by: new\n---\nThe ledger is on paper.\n");
    device.write("vault/new.md", "Spreadsheets.\n");
    device.run("index", json!({}));
    for _ in 0..2 {
        let reply = device.run("search", json!({"query": "where does the cat sleep?"}));
        assert!(
            strings(&reply["hits"], "path")[0] == "pet.md" && reply["degraded"].is_null(),
            "{reply}"
        );
    }
    assert!(device.files(".cache").keys().any(|file| file.contains("/sketches-")));
    assert_eq!(device.find("ledger paper invoice")[..2], ["new.md", "old.md"]);
}
