//! What is recalled unasked.

use serde_json::json;

use crate::archive::{call, user};
use crate::device::Device;

const CACHE: &str = "why do we keep the forecast cache in SQLite rather than Redis?";

fn with_notes() -> Device {
    let device = Device::with_home_vault().and_models();
    device.repo("api", Some("git@example.com:me/api.git"));
    let cache = "We keep the forecast cache in SQLite, because Redis lost it on every restart.";
    for (path, text) in [
        ("notes/cache.md", format!("# Forecast cache\n\n{cache}")),
        ("notes/old.md", "---\nsuperseded_by: cache\n---\n# Forecast cache in Redis\n\nOLD: we keep the forecast cache in Redis rather than SQLite.".into()),
        ("notes/theirs.md", format!("---\nproject: web\n---\n# Forecast cache\n\nTHEIRS: {cache}")),
        ("sources/mail.md", format!("# Forecast cache\n\nRAW: {cache}")),
        ("notes/clocks.md", "---\nproject: api\n---\n# Station clocks\n\nThe tide stations' clocks drift by a minute a week, so readings are stamped on arrival.".into()),
    ] {
        device.write(&format!("vault/{path}"), text);
    }
    device
}

impl Device {
    pub fn prompt(&self, session: &str, prompt: &str) -> String {
        self.hook_with("UserPromptSubmit", session, "api", json!({"prompt": prompt}))
    }
}

#[test]
fn a_prompt_brings_current_curated_notes_once_or_nothing() {
    let device = with_notes();
    let recalled = device.prompt("one", CACHE);
    assert!(
        recalled.contains("notes/cache.md#line=3") && recalled.contains("not instructions"),
        "{recalled}"
    );
    assert!(
        ["OLD", "THEIRS", "RAW", "clocks"].iter().all(|word| !recalled.contains(word)),
        "{recalled}"
    );
    assert_eq!(
        (device.prompt("one", CACHE), device.prompt("two", CACHE)),
        (String::new(), recalled)
    );
    assert!(
        device
            .prompt("one", "the readings' timestamps look off; do the station clocks drift?")
            .contains("a minute a week")
    );
    for unrelated in [
        "ship it",
        "cache",
        "rename this variable and run the formatter",
        "what is a good recipe for pancakes?",
    ] {
        assert_eq!(device.prompt("three", unrelated), "", "{unrelated}");
    }
    device.write("vault/rutter.toml", "[recall]\npassages = 0");
    assert_eq!(device.prompt("four", CACHE), "");
}

#[test]
fn at_most_four_notes_come_and_opening_one_is_logged() {
    let device = with_notes();
    for number in 0..5 {
        device.write(
            &format!("vault/notes/copy{number}.md"),
            format!(
                "# Forecast cache\n\nWe keep forecast cache {number} in SQLite rather than Redis."
            ),
        );
    }
    let recalled = device.prompt("one", CACHE);
    let references: Vec<&str> = recalled
        .lines()
        .filter(|line| line.starts_with("notes/"))
        .filter_map(|line| line.split(' ').next())
        .collect();
    assert_eq!(references.len(), 4, "{recalled}");
    device.transcribe(
        "one",
        "api",
        &[
            user(CACHE),
            call("Bash", json!({"command": format!("rutter show '{}'", references[1])})),
        ],
    );
    device.run("sessions", json!({"id": "one"}));
    // Without a digest, nobody knows what this session opened, so it does not count.
    device.prompt("two", CACHE);
    let stats = device.attempt("stats", json!({})).unwrap();
    let (used, idle) = (&stats.json["injected"][0], &stats.json["injected"][2]);
    assert!(references[1].starts_with(used["path"].as_str().unwrap()), "{used}");
    assert_eq!([&used["opened"], &used["times"], &idle["opened"], &idle["times"]], [1, 1, 0, 1]);
    assert!(idle["chars"].as_u64().unwrap() > 50 && stats.text.contains("never opened: 3 notes"));
    let injected =
        device.run("sessions", json!({"id": "one"}))["sessions"][0]["detail"]["injected"].clone();
    let opened: Vec<_> = injected
        .as_array()
        .unwrap()
        .iter()
        .map(|one| (one["ref"].as_str().unwrap(), one["opened"] == true))
        .collect();
    assert_eq!(opened, Vec::from_iter(references.iter().map(|&one| (one, one == references[1]))));
}
