//! What a digest keeps of the work in a turn.

use serde_json::{Value, json};

use crate::archive::{agent, call, result, user};
use crate::device::Device;

const REFUSED: &str = "The user doesn't want to proceed with this tool use.";

fn tool(name: &str, input: Value, output: &str, failed: bool) -> Vec<Value> {
    vec![call(name, input), result(output, failed)]
}

fn ran(command: &str, output: &str, failed: bool) -> Vec<Value> {
    tool("Bash", json!({"command": command}), output, failed)
}

/// The digest's lines after the prompt, without the blank ones and the names of other tools.
fn digest_of(records: &[Vec<Value>]) -> Vec<String> {
    let device = Device::with(&[]);
    device.transcribe("one", "", &[vec![user("Go.")], records.concat()].concat());
    device.import();
    let digest = device.digest("one");
    let (_, rest) = digest.split_once("**User:** Go.").unwrap();
    rest.lines()
        .filter(|line| !line.is_empty() && !line.starts_with("- Used"))
        .map(String::from)
        .collect()
}

#[test]
fn commands_are_kept_in_order_with_their_outcome_however_much_was_read() {
    let reads = (0..200)
        .flat_map(|file| tool("Read", json!({"file_path": format!("{file}.rs")}), "", false));
    let edit =
        |file: &str, output, failed| tool("Edit", json!({"file_path": file}), output, failed);
    let noise = "   Compiling moon\n".repeat(2_000);
    let mut lines = digest_of(&[
        reads.collect(),
        edit("a.rs", "Done.", false),
        ran(
            "make",
            &format!("Exit code 2\n{noise}ld: error: no libtide\nmake: *** [all] Error 1"),
            true,
        ),
        edit("b.rs", "<tool_use_error>File has not been read yet.</tool_use_error>", true),
        edit("a.rs", "Done.", false),
        ran("make", "Built.", false),
        ran("cd t\nmake test | tail", "fatal: no gauge", false),
        ran("sleep 99", "[Request interrupted by user for tool use]", true),
    ]);
    lines.retain(|line| !line.starts_with("- Read"));
    assert_eq!(
        lines,
        [
            "- Edited `a.rs`",
            "- Ran `make`: failed",
            "  - Error `ld: error: no libtide`",
            "- Edited `a.rs`",
            "- Ran `make`: worked",
            "- Ran `cd t ⏎ make test | tail`: failed",
            "  - Error `fatal: no gauge`",
        ]
    );
}

#[test]
fn results_of_parallel_calls_go_to_their_own_commands() {
    let with_id = |mut record: Value, key: &str, id: &str| {
        record["message"]["content"][0][key] = id.into();
        record
    };
    let start = |id| with_id(call("Bash", json!({"command": id})), "id", id);
    let end = |id, output, failed| with_id(result(output, failed), "tool_use_id", id);
    let records = vec![start("a"), start("b"), end("a", "Exit code 1", true), end("b", "", false)];
    assert_eq!(digest_of(&[records]), ["- Ran `a`: failed", "- Ran `b`: worked"]);
}

#[test]
fn answers_refusals_plans_and_conclusions_stand_inside_the_turn() {
    let secret = ["ghp_", &"0".repeat(36)].concat();
    let reason =
        |words: &str| format!("{REFUSED} To tell you how to proceed, the user said:\n{words}");
    let notice = "<task-notification>\n<result>The pier is sound.</result>\n</task-notification>";
    let lines = digest_of(&[
        tool(
            "AskUserQuestion",
            json!({}),
            r#"User has answered: "Which zone?"="UTC". Go on."#,
            false,
        ),
        tool("ExitPlanMode", json!({"plan": "Rewrite it all."}), &reason("Too much."), true),
        tool(
            "ExitPlanMode",
            json!({"plan": "Round the tides."}),
            "User has approved your plan.",
            false,
        ),
        tool("Write", json!({"file_path": "a.rs"}), &reason(&format!("Use {secret}")), true),
        ran("rm -r data", REFUSED, true),
        tool("Task", json!({}), "The gauge is dry.\nagentId: a1 (for resuming)", false),
        vec![user(notice), user(notice)],
    ]);
    assert!(lines[5].starts_with("> **User refused:** Use ") && !lines[5].contains("ghp_"));
    assert_eq!(
        [&lines[..5], &lines[6..]].concat(),
        [
            "> **User answered:** Q: Which zone?",
            "> A: UTC",
            "> **User refused:** Too much.",
            "> **Approved plan:** Round the tides.",
            "- Refused `a.rs`",
            "- Refused `rm -r data`",
            "> **Subagent:** The gauge is dry.",
            "> **Subagent:** The pier is sound.",
        ]
    );
}

#[test]
fn a_hosts_notice_keeps_its_number_but_is_not_quoted_as_the_user() {
    let lines = digest_of(&[vec![user("Operation stopped by hook: no."), user("Again.")]]);
    assert_eq!(
        lines,
        ["## Turn 2", "*The host began this turn.*", "## Turn 3", "> **User:** Again."]
    );
}

#[test]
fn a_turn_ends_with_what_is_left_to_do() {
    let create = |id, what| {
        tool("TaskCreate", json!({}), &format!("Task #{id} created successfully: {what}"), false)
    };
    let lines = digest_of(&[
        create(1, "Round"),
        create(2, "Test"),
        tool("TaskUpdate", json!({"taskId": "1", "status": "completed"}), "Updated", false),
        vec![agent("Half done."), user("Another matter."), agent("Yes.")],
    ]);
    assert_eq!(lines[..3], ["> **Agent:** Half done.", "- Open `Test`", "## Turn 2"]);
    assert_eq!(lines.len(), 5);
}

#[test]
fn a_turn_captured_midway_ends_as_if_read_once_and_its_citation_holds() {
    let to_do = |status| {
        tool("TodoWrite", json!({"todos": [{"content": "Test", "status": status}]}), "Noted", false)
    };
    let first =
        [vec![user("Go.")], to_do("pending"), vec![call("Bash", json!({"command": "make"}))]];
    let second = [vec![result("Built.", false)], to_do("completed"), vec![agent("Done.")]];
    let device = Device::with_home_vault();
    device.transcribe("one", "", &first.concat());
    device.import();
    assert!(device.digest("one").ends_with("- Ran `make`\n- Open `Test`\n"));
    device.cite_in_a_note("session:one#turn=1");

    device.transcribe("one", "", &second.concat());
    device.import();
    assert!(device.digest("one").ends_with("Go.\n\n- Ran `make`: worked\n\n> **Agent:** Done.\n"));
    assert_eq!(device.evidence_of_the_note(), "fresh");
}

impl Device {
    pub fn cite_in_a_note(&self, reference: &str) {
        let pinned = self.run("cite", json!({"reference": reference}))["ref"].clone();
        self.write("vault/notes/plover.md", format!("---\nsources: [{pinned}]\n---\n# Plover\n"));
    }

    pub fn evidence_of_the_note(&self) -> Value {
        self.run("search", json!({"query": "plover", "mode": "keyword"}))["hits"][0]["evidence"]
            .clone()
    }
}
