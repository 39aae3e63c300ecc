//! Keeping the index level with the files.

use std::fs;

use serde_json::json;

use crate::device::{Device, strings};

#[test]
fn files_are_read_however_they_were_saved_and_a_bad_one_is_named() {
    let device = Device::with(&[
        ("a b.md", "crème"),
        ("a_b.md", "crème"),
        ("🧭.md", "crème"),
        ("plain.txt", "crème"),
        ("bad-yaml.md", "---\na: b: c\n---\ncrème"),
        ("empty.md", ""),
    ]);
    device.write("vault/latin.md", b"cr\xe8me\r\n");
    device.write(
        "vault/utf16.md",
        "\u{feff}x\r\n\r\ncre\u{300}me"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    device.write("vault/binary.md", [0, 1, 2, 3, 0, 0, 4, 5, 0]);
    let indexed = device.run("index", json!({"keyword": true}));
    assert_eq!(
        (&indexed["notes"], strings(&indexed["skipped"], "path")),
        (&8.into(), vec!["binary.md".to_owned()])
    );
    let mut found = device.refs(json!({"query": "creme", "limit": 20}));
    found.sort();
    assert_eq!(
        found,
        [
            "a b.md#line=1",
            "a_b.md#line=1",
            "bad-yaml.md#line=4",
            "latin.md#line=1",
            "plain.txt#line=1",
            "utf16.md#line=3",
            "🧭.md#line=1"
        ]
    );
}

#[test]
fn a_search_picks_up_every_change_and_status_counts_them_first() {
    let device = Device::with(&[("a.md", "alpha")]);
    assert_eq!(device.run("status", json!({}))["pending"], 1);
    assert_eq!(device.find("alpha"), ["a.md"]);
    assert_eq!(device.run("status", json!({}))["pending"], 0);

    // The same size and modification time, as after a copy that keeps times.
    let file = device.path("vault/a.md");
    let time = file.metadata().unwrap().modified().unwrap();
    fs::write(&file, "bravo").unwrap();
    fs::File::options().write(true).open(&file).unwrap().set_modified(time).unwrap();
    assert_eq!((device.find("alpha").len(), device.find("bravo").len()), (0, 1));

    fs::remove_file(&file).unwrap();
    assert!(device.find("bravo").is_empty());
    fs::write(&file, "bravo").unwrap();
    assert_eq!(device.run("index", json!({"keyword": true}))["changed"], 1);
    assert_eq!(device.run("index", json!({"keyword": true}))["changed"], 0);
    device.write("vault/.rutterignore", "a.md");
    assert!(device.find("bravo").is_empty());
    assert_eq!(
        strings(&device.run("status", json!({"ignored": true}))["ignored"], "path"),
        ["a.md"]
    );
}

#[test]
fn a_missing_vault_is_an_error_and_its_index_is_kept() {
    let mut device = Device::with(&[("a.md", "alpha")]);
    device.run("init", json!({"yes": true}));
    device.run("index", json!({"keyword": true}));
    device.environment.folder = device.home.clone();
    fs::rename(device.path("vault"), device.path("unmounted")).unwrap();
    assert_eq!(json!(device.attempt("index", json!({})).unwrap_err())["code"], "vault-missing");
    fs::create_dir(device.path("vault")).unwrap();
    assert_eq!(
        json!(device.attempt("search", json!({"query": "alpha"})).unwrap_err())["code"],
        "vault-missing"
    );
    fs::rename(device.path("unmounted"), device.path("vault")).unwrap();
    assert_eq!(device.run("index", json!({"keyword": true}))["changed"], 0);
}

#[test]
fn a_damaged_index_is_rebuilt_unasked() {
    let device = Device::with(&[("a.md", "alpha"), ("b.md", "bravo")]);
    device.find("alpha");
    type Damage = fn(&[u8]) -> Vec<u8>;
    let damages: [Damage; 2] =
        [|bytes| bytes[..bytes.len() / 2].to_vec(), |bytes| vec![0xa5; bytes.len()]];
    for damage in damages {
        for number in 0..device.files(".cache").len() {
            if let Some((path, bytes)) = device.files(".cache").into_iter().nth(number) {
                device.write(&path, damage(&bytes));
                assert_eq!(device.find("alpha"), ["a.md"], "{path}");
            }
        }
    }
}

#[test]
fn status_counts_no_passages_before_the_first_index() {
    let text = Device::with(&[("a.md", "words")]).attempt("status", json!({})).unwrap().text;
    assert!(text.contains("none yet") && !text.contains("0 of 0"), "{text}");
}
