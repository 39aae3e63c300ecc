//! Every version opens what the first release stored, and refuses a newer format than it knows.
//!
//! `tests/frozen/format-1.json` gives each file of a home as its text or its bytes, so that git and
//! agent hosts do not obey the vault's own rules. It must never change; a new format gets a new file.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::home::Home;

/// In the fixture, that of adding a task.
const RECEIPT: &str = "knh8xw1ebn";

fn thawed() -> Home {
    let home = Home::new();
    let root = home.path("").components().as_path().to_str().unwrap().replace('\\', "/");
    let files: BTreeMap<String, Value> =
        serde_json::from_str(include_str!("../frozen/format-1.json")).unwrap();
    for (path, content) in files {
        let bytes: Vec<u8> = match content {
            Value::String(text) => text.replace("{HOME}", &root).into_bytes(),
            bytes => serde_json::from_value(bytes).unwrap(),
        };
        fs::create_dir_all(home.path(&path).parent().unwrap()).unwrap();
        fs::write(home.path(&path), bytes).unwrap();
    }
    home
}

#[test]
fn a_vault_configuration_and_archive_of_format_1_open_whole() {
    let home = thawed();
    for (command, expected) in [
        ("search gauges", r#""evidence":"fresh""#),
        ("search dawn", "private/notes/harbour-codes.md"),
        ("search depend", "facts/"),
        ("search --scope sessions soundings", "session:s1#turn=1"),
        ("sessions", "Round soundings"),
        ("sessions", "Round the soundings to the minute."),
        ("brief", "Always store times in UTC"),
        ("task list", "Paint the buoys"),
        ("inbox", "We retry three times"),
        ("sources", "sources/paper.md"),
        ("work", "Winds"),
        ("graph export", "depends_on"),
    ] {
        let reply = home.json(&command.split(' ').collect::<Vec<_>>()).to_string();
        assert!(reply.contains(expected), "{command}: {reply}");
    }
    assert_eq!(home.json(&["check"])["findings"], json!([]));

    let again = home.rutter(&["remember", "Buoys are blue."]).output().unwrap();
    assert!(String::from_utf8_lossy(&again.stderr).contains("They are red"), "{again:?}");
    home.json(&["accept", "--all"]);
    assert!(home.path("vault/notes/we-retry-three-times.md").exists());
    home.json(&["undo", RECEIPT]);
    assert!(!home.path("vault/tasks/paint-the-buoys.md").exists());
}

#[test]
fn a_newer_format_is_refused_and_left_as_it_is() {
    let said = json!({
        "type": "user", "uuid": "u2", "sessionId": "s1",
        "message": {"role": "user", "content": "Keep UTC."},
    });
    for (file, command) in [
        ("vault/rutter.toml", "search tides"),
        (".config/rutter/config.toml", "search tides"),
        (".local/share/rutter/archive/.state/s1.json", "import --host claude s1.jsonl"),
    ] {
        let home = thawed();
        home.write("s1.jsonl", &format!("{said}\n"));
        let newer = fs::read_to_string(home.path(file))
            .unwrap()
            .replace("format = 1", "format = 99")
            .replace(r#""format":1"#, r#""format":99"#);
        home.write(file, &newer);
        let output = home.rutter(&command.split(' ').collect::<Vec<_>>()).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(3), "{file}: {message}");
        assert!(
            message.contains("has format 99") && message.contains("upgrade rutter"),
            "{message}"
        );
        assert_eq!(fs::read_to_string(home.path(file)).unwrap(), newer);
    }
}
