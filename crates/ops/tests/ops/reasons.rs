//! `code why`: the commits and turns that brought lines in.

use serde_json::{Value, json};

use crate::archive::{agent, call, result, user};
use crate::device::{Device, strings};

const DELAY: &str = "def delay(attempt):\n    seconds = min(2 ** attempt, 'the ceiling of the gateway')\n    return seconds\n";
const OTHER: &str = "\n\ndef other():\n    return 1\n";

fn repository() -> Device {
    let mut device = Device::with_home_vault();
    device.repo("tides", None);
    device.environment.folder = device.path("tides");
    device
}

/// At noon on that day of March.
fn commit(device: &Device, day: u32, message: &str) {
    device.git("tides", &["add", "--all"]);
    device.git("tides", &["commit", "-m", message, &format!("--date=2026-03-{day:02}T12:00:00Z")]);
}

/// A turn on the morning of that day, which edits `retry.py`.
fn turn(device: &Device, session: &str, day: u32, request: &str, command: Option<&str>) {
    let edit = call("Edit", json!({"file_path": device.path("tides/retry.py")}));
    let ran = command.map(|it| [call("Bash", json!({"command": it})), result("ok", false)]);
    let mut records = vec![user(request), edit, result("ok", false)];
    records.extend(ran.into_iter().flatten().chain([agent("Done.")]));
    records
        .iter_mut()
        .for_each(|it| it["timestamp"] = format!("2026-03-{day:02}T11:00:00Z").into());
    device.transcribe(session, "tides", &records);
}

fn why(device: &Device, target: &str) -> Value {
    device.run("code why", json!({"target": target}))
}

fn subjects(device: &Device, target: &str) -> Vec<String> {
    strings(&why(device, target)["commits"], "subject")
}

#[test]
fn lines_are_followed_through_renames_moves_and_reformatting() {
    let device = repository();
    device.write("tides/retry.py", format!("{DELAY}{OTHER}"));
    commit(&device, 1, "Back off\n\nThe gateway drops bursts.\n\nSigned-off-by: A <a@example.com>");
    device.git("tides", &["mv", "retry.py", "poll.py"]);
    commit(&device, 2, "Rename");
    device.write("tides/poll.py", OTHER);
    device.write("tides/wait.py", DELAY);
    commit(&device, 3, "Split");
    let wrapped = "(\n        2**attempt,\n        \"the ceiling of the gateway\",\n    )";
    device.replace("tides/wait.py", "(2 ** attempt, 'the ceiling of the gateway')", wrapped);
    device.replace("tides/wait.py", "return seconds", "return seconds + 1");
    commit(&device, 4, "Format, and wait a little longer");

    let commits = why(&device, "delay")["commits"].clone();
    assert_eq!(strings(&commits, "subject"), ["Back off", "Format, and wait a little longer"]);
    assert_eq!(
        json!([commits[0]["explanation"], commits[0]["formerly"], commits[0]["lines"]]),
        json!(["The gateway drops bursts.", ["retry.py"], [{"path": "wait.py", "start_line": 1, "end_line": 4}]])
    );
    assert_eq!(subjects(&device, "wait.py:4"), ["Back off"]);
    assert_eq!(device.refusal("code why", json!({"target": "wait.py:40"})), "not-found");
    std::fs::rename(device.path("tides/wait.py"), device.path("tides/pause.py")).unwrap();
    assert_eq!(subjects(&device, "pause.py:1-2"), ["Back off"]);
}

#[test]
fn the_commits_that_a_repository_lists_are_passed_over() {
    let device = repository();
    device.write("tides/retry.py", DELAY);
    commit(&device, 1, "Back off");
    device.replace("tides/retry.py", "seconds", "secs");
    commit(&device, 2, "Shorten names");
    assert_eq!(subjects(&device, "retry.py:3"), ["Shorten names"]);
    let hash = device.git("tides", &["rev-parse", "HEAD"]);
    device.write(
        "tides/.git-blame-ignore-revs",
        format!("# Names\n{}\nnot a hash\n{hash}", "1".repeat(40)),
    );
    device.git("tides", &["config", "blame.ignoreRevsFile", "absent"]);
    assert_eq!(subjects(&device, "retry.py:3"), ["Back off"]);
}

#[test]
fn only_the_turns_that_wrote_the_lines_are_given() {
    let device = repository();
    turn(&device, "one", 1, "Wait longer each time", None);
    turn(&device, "aside", 2, "Look into something else", None);
    turn(&device, "one", 2, "Commit that", Some("git commit -am 'Back off'"));
    device.write("tides/retry.py", DELAY);
    commit(&device, 2, "Back off");
    turn(&device, "two", 3, "Add a helper", None);
    device.write("tides/retry.py", format!("{DELAY}{OTHER}"));
    commit(&device, 3, "Help");
    turn(&device, "three", 4, "Make it two", None);
    device.replace("tides/retry.py", "return 1", "return 2");
    device.import();

    let turns = |target| {
        let sessions = why(&device, target)["sessions"].clone();
        let turn = |it: &Value| json!([it["ref"], it["basis"], it["commit"].is_string()]);
        sessions.as_array().unwrap().iter().map(turn).collect::<Value>()
    };
    assert_eq!(
        turns("delay"),
        json!([["session:one#turn=2", "commit", true], ["session:one#turn=1", "commit", true]])
    );
    assert_eq!(
        turns("other"),
        json!([["session:three#turn=1", "time", false], ["session:two#turn=1", "time", true]])
    );
    assert_eq!(
        why(&device, "other")["uncommitted"],
        json!([{"path": "retry.py", "start_line": 7, "end_line": 7}])
    );
    device.write("tides/new.py", "x = 1\n");
    assert_eq!(why(&device, "new.py")["uncommitted"][0]["end_line"], 1);
}
