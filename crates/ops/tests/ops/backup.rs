//! Saving and restoring backups.

use std::fs;

use serde_json::json;

use crate::device::Device;

#[test]
fn a_backup_brings_private_files_and_sessions_to_a_new_device() {
    let (old, new) = (Device::with_home_vault(), Device::with_home_vault());
    old.write("vault/private/notes/plan.md", "old plan");
    old.write("vault/private/scan.bin", [0xff, 0, 0xfe]);
    old.converse("one", "", "Count the puffins.");
    old.converse("two", "", "Count the terns.");
    let file = old.run("backup save", json!({"file": old.home}))["file"].clone();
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
