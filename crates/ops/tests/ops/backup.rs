//! Saving and restoring backups.

use std::fs;

use serde_json::{Value, json};

use crate::device::Device;

const KEY: &str = ".local/share/rutter/backup-key.txt";

#[test]
fn a_backup_brings_private_files_and_sessions_to_a_new_device() {
    let (old, new) = (Device::with_home_vault(), Device::with_home_vault());
    old.write("vault/private/notes/plan.md", "old plan");
    old.write("vault/private/scan.bin", [0xff, 0, 0xfe]);
    old.converse("one", "", "Count the puffins.");
    old.converse("two", "", "Count the terns.");
    let file = old.run("backup save", json!({"file": old.home}))["file"].clone();
    new.write(KEY, old.read(KEY));
    assert_eq!(
        json!(old.attempt("backup save", json!({"file": file})).unwrap_err())["code"],
        "conflict"
    );
    assert_eq!(
        json!(old.attempt("backup save", json!({"file": "inside.tar.gz"})).unwrap_err())["code"],
        "path-refused"
    );

    let bytes = fs::read(file.as_str().unwrap()).unwrap();
    new.write("cut.tar.gz", &bytes[..bytes.len() - 6]);
    assert_eq!(
        json!(new.attempt("backup restore", json!({"file": new.path("cut.tar.gz")})).unwrap_err())
            ["code"],
        "file-invalid"
    );
    assert!(!new.path("vault/private/scan.bin").exists());

    new.write("vault/private/notes/plan.md", "new plan");
    new.converse("two", "", "Forget the terns.");
    new.run("forget", json!({"target": "two"}));
    let reply = new.run("backup restore", json!({"file": file}));
    assert_eq!(fs::read(new.path("vault/private/scan.bin")).unwrap(), [0xff, 0, 0xfe]);
    let texts: Vec<String> =
        new.notes_in("vault/private/notes").into_iter().map(|(_, text)| text).collect();
    assert_eq!(
        (texts, reply["sessions"].clone()),
        (vec!["old plan".into(), "new plan".into()], json!(1))
    );
    assert_eq!(new.find_said("count"), ["session:one#turn=1"]);

    let before = new.files("vault");
    assert_eq!(new.run("backup restore", json!({"file": file}))["sessions"], 0);
    assert_eq!(new.files("vault"), before);
}

fn with_a_private_note() -> Device {
    let device = Device::with_home_vault();
    device.write("vault/private/notes/plan.md", "the plan");
    device
}

fn start_of(reply: &Value) -> Vec<u8> {
    fs::read(reply["file"].as_str().unwrap()).unwrap()[..2].to_vec()
}

#[test]
fn a_backup_that_leaves_the_device_opens_only_with_its_key() {
    let (old, new) = (with_a_private_note(), Device::with_home_vault());
    let saved = old.run("backup save", json!({"file": old.home}));
    assert_eq!((start_of(&saved), &saved["encrypted"]), (b"ag".to_vec(), &json!(true)));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(old.path(KEY).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    let key = old.read(KEY);
    old.run("backup save", json!({"file": old.path("second")}));
    assert_eq!(old.read(KEY), key);

    // First with no key, and then with the new device's own.
    for name in ["one", "two"] {
        let error = new.attempt("backup restore", json!({"file": saved["file"]})).unwrap_err();
        assert!(error.hint.unwrap().contains("--identity"), "{}", error.message);
        new.run("backup save", json!({"file": new.path(name)}));
    }
    new.run("backup restore", json!({"file": saved["file"], "identities": [saved["key_file"]]}));
    assert_eq!(new.read("vault/private/notes/plan.md"), "the plan");
}

#[test]
fn a_backup_can_be_for_another_key_or_a_passphrase() {
    let (old, new) = (with_a_private_note(), Device::with_home_vault());
    new.run("backup save", json!({"file": new.home}));
    let key = new.read(KEY);
    let public = key.split_whitespace().find(|word| word.starts_with("age1")).unwrap();
    let saved = old.run("backup save", json!({"file": old.path("a"), "recipients": [public]}));
    assert_eq!(new.run("backup restore", json!({"file": saved["file"]}))["private_files"], 1);

    old.write("right", "green otter lamp\n");
    old.write("wrong", "green otter\n");
    let with = |phrase: &str| json!({"file": old.path("b"), "passphrase_file": old.path(phrase)});
    old.run("backup save", with("right"));
    assert!(!old.path(KEY).exists());
    let third = Device::with_home_vault();
    for request in [json!({"file": old.path("b")}), with("wrong")] {
        assert!(
            third.attempt("backup restore", request).unwrap_err().message.contains("passphrase")
        );
    }
    assert_eq!(third.run("backup restore", with("right"))["private_files"], 1);
}

#[test]
fn an_unencrypted_backup_restores_and_holds_no_half_written_file() {
    let old = with_a_private_note();
    old.converse("one", "", "Count the puffins.");
    let halves =
        ["vault/private/notes/.rutter-x7Kq2Z", ".local/share/rutter/archive/.rutter-x7Kq2Z"];
    halves.iter().for_each(|half| old.write(half, "half"));
    for request in
        [json!({"file": old.home, "plain": true}), json!({"file": old.path(".local/share/rutter")})]
    {
        let (saved, new) = (old.run("backup save", request), Device::with_home_vault());
        assert_eq!((start_of(&saved), &saved["private_files"]), (vec![0x1f, 0x8b], &json!(1)));
        assert_eq!(new.run("backup restore", json!({"file": saved["file"]}))["sessions"], 1);
        assert!(halves.iter().all(|half| !new.path(half).exists()));
    }
}
