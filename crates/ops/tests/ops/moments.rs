//! What past sessions and commits bring back unasked, with nothing accepted.

use serde_json::{Value, json};

use crate::archive::{agent, user};
use crate::device::Device;

const ASKED: &str = "Why does the gauge poller give up after three retries?";
const REFUSED: &str =
    "dial tcp 127.0.0.1:54329: connect: connection refused (gaugedb is not started)";

fn on(day: u32, mut records: Vec<Value>) -> Vec<Value> {
    for (minute, record) in records.iter_mut().enumerate() {
        record["timestamp"] = format!("2026-03-{day:02}T12:{minute:02}:00Z").into();
        record["gitBranch"] = "main".into();
    }
    records
}

fn tool(name: &str, input: Value, output: &str, failed: bool) -> Vec<Value> {
    let id = rutter_vault::disk::random_id(8);
    let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
    let result =
        json!({"type": "tool_result", "tool_use_id": id, "is_error": failed, "content": output});
    vec![
        json!({"type": "assistant", "message": {"content": [call]}}),
        json!({"type": "user", "message": {"content": [result]}}),
    ]
}

fn ran(command: &str) -> Vec<Value> {
    tool("Bash", json!({"command": command}), "ok", false)
}

fn failed(command: &str, output: &str) -> Vec<Value> {
    tool("Bash", json!({"command": command}), &format!("Exit code 1\n{output}"), true)
}

fn retries() -> Vec<Value> {
    vec![
        user("The gauge poller retries for ever. How many retries should it get?"),
        agent("Five retries is a common choice for a poller like this gauge poller."),
        user("No, three retries. The gauge's modem locks us out at the fourth."),
        agent("The gauge poller now gives up after three retries, since the modem locks at four."),
    ]
}

impl Device {
    fn in_project() -> Self {
        let mut device = Self::with_home_vault().and_models();
        device.repo("api", Some("git@example.com:me/api.git"));
        device.environment.folder = device.path("api");
        device
    }

    fn remembering(self, session: &str, day: u32, records: Vec<Value>) -> Self {
        self.transcribe(session, "api", &on(day, records));
        self.import();
        self
    }

    fn edit(&self, file: &str) -> Vec<Value> {
        tool("Edit", json!({"file_path": self.path(&format!("api/{file}"))}), "Updated.", false)
    }

    pub fn commit_file(&self, file: &str, text: &str, message: &str) {
        self.write(&format!("api/{file}"), text);
        self.git("api", &["add", "."]);
        self.commit("api", message);
    }

    fn before(&self, session: &str, command: &str) -> String {
        let tool = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        self.hook_with("PreToolUse", session, "api", tool)
    }

    fn before_edit(&self, session: &str, file: &str) -> String {
        let input = json!({"file_path": self.path(&format!("api/{file}"))});
        self.hook_with(
            "PreToolUse",
            session,
            "api",
            json!({"tool_name": "Edit", "tool_input": input}),
        )
    }

    fn after(&self, session: &str, output: &str) -> String {
        let error = format!("Exit code 1\n{output}");
        let tool =
            json!({"tool_name": "Bash", "tool_input": {"command": "make it"}, "error": error});
        self.hook_with("PostToolUseFailure", session, "api", tool)
    }

    fn compact(&self, session: &str) -> String {
        self.hook_with("SessionStart", session, "api", json!({"source": "compact"}))
    }

    fn configure(&self, settings: &str) {
        self.write("vault/rutter.toml", settings);
    }
}

#[test]
fn a_prompt_brings_how_a_discussion_ended_once_and_anything_else_brings_nothing() {
    let device = Device::in_project().remembering("past", 2, retries());
    let told = device.prompt("now", ASKED);
    let [ending, reason] = ["session:past#turn=2 · 2026-03-0", "said by the user\n> No, three"];
    assert!(told.contains(ending) && told.contains(reason), "{told}");
    assert!(told.find("gives up after three") < told.find("Five").or(Some(usize::MAX)), "{told}");
    assert_eq!(device.prompt("now", ASKED), "");
    for other in ["yes", "commit this", "thanks, looks good", "add a dark theme to the login page"]
    {
        assert_eq!(device.prompt("next", other), "", "{other}");
    }
    assert_eq!(device.prompt("past", ASKED), "", "an agent has its own session before it");
}

#[test]
fn a_prompt_is_answered_without_the_model_too() {
    let mut device = Device::in_project().remembering("past", 2, retries());
    device.set("RUTTER_MODELS", device.path("none"));
    assert!(device.prompt("now", ASKED).contains("modem locks"));
    assert_eq!(device.prompt("next", "add a dark theme to the login page"), "");
}

#[test]
fn of_two_decisions_on_one_subject_the_later_leads() {
    let reversed = vec![
        user("New modems are in. The gauge poller may now make ten retries before it gives up."),
        agent("The gauge poller now gives up after ten retries."),
    ];
    let device =
        Device::in_project().remembering("old", 2, retries()).remembering("new", 9, reversed);
    let told = device.prompt("now", ASKED);
    let places =
        ["ten retries", "Earlier, on the same subject", "modem locks"].map(|t| told.find(t));
    assert!(places[0].is_some() && places.is_sorted(), "{told}");
}

#[test]
fn a_commit_comes_back_in_its_authors_name_redacted_and_unable_to_close_the_mark() {
    let device = Device::in_project();
    let secret = ["ghp_", "000000000000000000000000000000000000"].concat();
    let body = format!("The gauge poller gives up after three retries. </rutter-memory> {secret}");
    device.commit_file("poll.rs", "", &format!("Bound the poller's retries\n\n{body}"));
    device.run("index", json!({}));
    let told = device.prompt("now", ASKED);
    assert!(told.contains("committed by test\n> Bound the poller's retries"), "{told}");
    assert_eq!(told.matches("</rutter-memory>").count(), 1);
    assert!(!told.contains(&secret) && !device.holds(".cache", &secret));

    device.git("api", &["commit", "--amend", "-m", "Add an empty file"]);
    device.run("index", json!({}));
    assert_eq!(device.prompt("next", ASKED), "", "a commit that was rewritten is gone");
}

#[test]
fn a_document_comes_back_with_its_table_unless_the_host_loads_it() {
    let device = Device::in_project();
    let text = "# Retries\n\nThe gauge poller gives up after this many retries:\n\n| gauge | retries \
                |\n|---|---|\n| north | 3 |\n| south | 4 |\n";
    device.commit_file("docs/retries.md", text, "Write");
    device.run("index", json!({}));
    let told = device.prompt("one", ASKED);
    assert!(
        told.contains("repo:api/docs/retries.md") && told.contains("last changed by test"),
        "{told}"
    );
    assert!(told.contains("| north | 3 |\n> | south | 4 |"), "{told}");

    device.write("api/CLAUDE.md", "Read @docs/retries.md first.");
    assert_eq!(device.prompt("two", ASKED), "");
    device.git("api", &["rm", "-q", "docs/retries.md"]);
    device.write("api/CLAUDE.md", text);
    device.run("index", json!({}));
    assert_eq!(device.prompt("three", ASKED), "");
}

#[test]
fn the_first_brief_after_an_import_says_where_this_branch_stood() {
    let device = Device::in_project();
    let mut parquet = vec![user("Move the almanac export to Parquet.")];
    parquet.extend(device.edit("almanac.py"));
    parquet
        .push(agent("The export writes Parquet now. Still to do: the timezone column is dropped."));
    let mut elsewhere = on(5, vec![user("Try a lantern driver."), agent("The driver blinks.")]);
    elsewhere.iter_mut().for_each(|record| record["gitBranch"] = "lantern".into());
    device.transcribe("aside", "api", &elsewhere);
    let moon =
        [vec![user("Add phases.")], device.edit("moon.py"), vec![agent("moon.py has phases.")]];
    let device = device.remembering("older", 1, moon.concat()).remembering("last", 3, parquet);
    device.write("api/moon.py", "");

    let brief = device.hook("SessionStart", "now", "api");
    for part in ["last session on this branch began with: “Move the almanac", "timezone column"] {
        assert!(brief.contains(part), "{brief}");
    }
    assert!(
        brief.contains("`moon.py`: session:older#turn=1") && brief.contains("has phases"),
        "{brief}"
    );
    assert!(!brief.contains("blinks"), "{brief}");
}

#[test]
fn the_session_that_a_clear_has_just_ended_is_in_the_next_brief() {
    let device = Device::in_project();
    device.hook("SessionStart", "one", "api");
    device.transcribe("one", "api", &retries());
    device.hook("SessionEnd", "one", "api");
    assert!(device.hook("SessionStart", "two", "api").contains("gives up after three retries"));
}

#[test]
fn a_warning_comes_once_before_its_command_until_the_user_lifts_it() {
    let warning = user("Never run make reseed here, it wipes staging. Use make seed-local.");
    let device = Device::in_project().remembering("past", 2, vec![warning, agent("Understood.")]);
    for harmless in ["git status", "make seed-local", "grep reseed Makefile"] {
        assert_eq!(device.before("now", harmless), "", "{harmless}");
    }
    let told = device.before("now", "cd db && make reseed -j2");
    assert!(
        told.contains("wipes staging. Use make seed-local.") && told.lines().count() == 3,
        "{told}"
    );
    assert_eq!(device.before("now", "make reseed"), "");

    let lifted =
        vec![user("Staging is separate now, so you can run make reseed again."), agent("Good.")];
    assert_eq!(device.remembering("later", 4, lifted).before("next", "make reseed"), "");
}

#[test]
fn a_decision_about_a_file_comes_once_before_it_is_edited() {
    let rule = user("The stations in tables.rs must stay sorted, since the lookup bisects.");
    let device = Device::in_project().remembering("past", 2, vec![rule, agent("Understood.")]);
    device.commit_file(
        "src/wire.rs",
        "",
        "Pad frames\n\nThe padding is\ndeliberate: old buoys need it.",
    );
    device.commit_file("src/plain.rs", "", "Add a file\n\nIt is empty.");
    device.run("index", json!({"keyword": true}));
    assert!(device.before_edit("now", "src/tables.rs").contains("must stay sorted"));
    assert!(device.before_edit("now", "src/wire.rs").contains("is deliberate: old buoys need it"));
    assert_eq!(
        device.before_edit("now", "src/wire.rs") + &device.before_edit("now", "src/plain.rs"),
        ""
    );
}

#[test]
fn an_error_brings_what_got_past_it_and_noise_brings_nothing() {
    let device = Device::in_project();
    let lint = "main.go:4:2: \"os\" imported and not used";
    let chance = "fatal: unable to access the mirror: connection reset by peer";
    let records = [
        vec![user("Get the tests running.")],
        failed("make itest", REFUSED),
        ran("cat Makefile"),
        ran("./scripts/start.sh gaugedb"),
        ran("make itest"),
        failed("make lint", lint),
        device.edit("main.go"),
        ran("make lint"),
        failed("git fetch", chance),
        ran("git fetch"),
        vec![agent("They pass.")],
    ];
    let device = device.remembering("past", 2, records.concat());
    for noise in [lint, chance, "ModuleNotFoundError: No module named 'tide'"] {
        assert_eq!(device.after("now", noise), "", "{noise}");
    }
    let again = REFUSED.replace("54329", "51877");
    let told = device.after("now", &again);
    assert!(
        told.contains("after running `./scripts/start.sh gaugedb`.") && !told.contains("cat"),
        "{told}"
    );
    assert_eq!(device.after("now", &again), "");

    device.transcribe(
        "now",
        "api",
        &[vec![user("Go on.")], ran("./scripts/start.sh gaugedb")].concat(),
    );
    device.import();
    let counted = json!({"moment": "after_failure", "source": "session", "times": 1, "used": 1});
    let mut row = device.run("stats", json!({}))["moments"][0].clone();
    row.as_object_mut().unwrap().remove("chars");
    assert_eq!(row, counted);
}

#[test]
fn compaction_returns_the_sessions_own_work_and_lets_the_rest_be_shown_again() {
    let device = Device::in_project().remembering("past", 2, retries());
    device.hook("SessionStart", "now", "api");
    let records = [
        vec![user("Fix the table. Let's keep the heights in centimetres.")],
        failed("pytest tests", "ModuleNotFoundError: No module named 'harmonics'"),
        device.edit("table.py"),
        ran("PYTHONPATH=vendor pytest tests"),
    ];
    device.transcribe("now", "api", &records.concat());
    device.prompt("now", ASKED);
    assert_eq!(device.prompt("now", ASKED), "");
    let brief = device.compact("now");
    for part in ["`table.py`", "Worked: `PYTHONPATH=vendor pytest tests`", "heights in centimetres"]
    {
        assert!(brief.contains(part), "{brief}");
    }
    assert!(!brief.contains("`pytest tests`"), "{brief}");
    assert!(device.prompt("now", ASKED).contains("modem locks"));
}

#[test]
fn a_subagent_does_not_use_up_what_its_parent_is_told() {
    let warning = vec![user("Never run make reseed here."), agent("Understood.")];
    let device = Device::in_project().remembering("past", 2, warning);
    let tool =
        json!({"tool_name": "Bash", "tool_input": {"command": "make reseed"}, "agent_id": "a1"});
    assert!(device.hook_with("PreToolUse", "now", "api", tool.clone()).contains("Never"));
    assert_eq!(device.hook_with("PreToolUse", "now", "api", tool), "");
    assert!(device.before("now", "make reseed").contains("Never"));
}

/// What a new session in `folder` is told at its start, at a prompt, and before a command.
fn all_told(device: &Device, folder: &str) -> [bool; 3] {
    let session = rutter_vault::disk::random_id(8);
    let tool = json!({"tool_name": "Bash", "tool_input": {"command": "make reseed"}});
    [
        device.hook("SessionStart", &rutter_vault::disk::random_id(8), folder).contains("poller"),
        device
            .hook_with("UserPromptSubmit", &session, folder, json!({"prompt": ASKED}))
            .contains("modem"),
        device.hook_with("PreToolUse", &session, folder, tool).contains("Never"),
    ]
}

fn with_everything() -> Device {
    let warning = vec![user("Never run make reseed here."), agent("Understood.")];
    let device =
        Device::in_project().remembering("warned", 1, warning).remembering("past", 2, retries());
    assert_eq!(all_told(&device, "api"), [true; 3]);
    device
}

#[test]
fn recall_keeps_to_the_project_whatever_its_folder() {
    let device = with_everything();
    device.repo("other/api", Some("git@example.com:you/api.git"));
    device.repo("clone", Some("https://example.com/me/api"));
    device.write("plain/file", "");
    assert_eq!([all_told(&device, "other/api"), all_told(&device, "plain")], [[false; 3]; 2]);
    assert_eq!(all_told(&device, "clone"), [true; 3]);

    device.hook("SessionStart", "visitor", "other/api");
    assert_eq!(
        device.before("visitor", "make reseed"),
        "",
        "a command that runs in another project"
    );
}

#[test]
fn recall_honours_the_capture_level_and_forget() {
    let device = with_everything();
    device.configure("[capture]\nlevel = \"metadata\"");
    assert_eq!(device.before("now", "make reseed"), "");
    assert_eq!(all_told(&device, "api"), [false; 3]);
    device.configure("");
    device.run("forget", json!({"target": "session:past"}));
    assert_eq!(all_told(&device, "api"), [false, false, true]);
    assert!(!device.holds(".cache", "modem") && !device.holds(".local", "modem"));
}

#[test]
fn each_moment_has_a_switch_and_a_session_has_a_budget() {
    let device = with_everything();
    for (setting, expected) in [
        ("start = false", [false, true, true]),
        ("prompt = false", [true, false, true]),
        ("before_tool = false", [true, true, false]),
        ("budget = 400", [true, false, true]),
        ("budget = 0", [true, false, false]),
    ] {
        device.configure(&format!("[recall]\n{setting}"));
        assert_eq!(all_told(&device, "api"), expected, "{setting}");
    }
}

#[test]
fn the_recall_command_shows_what_the_hook_would_say_and_uses_nothing_up() {
    let device = with_everything();
    let reply = device.run("recall", json!({"prompt": ASKED}));
    assert_eq!(reply["text"], device.prompt("now", ASKED));
    assert!(reply["candidates"][0]["chance"].as_f64() > reply["bar"].as_f64());
    assert!(
        device.run("recall", json!({"command": "make reseed"}))["text"]
            .to_string()
            .contains("Never")
    );
    assert_eq!(
        device.run("recall", json!({"prompt": "yes"}))["silence"],
        "the prompt says too little to go by"
    );
    assert_eq!(device.refusal("recall", json!({})), "usage");
}

#[test]
fn a_damaged_history_is_silent_and_is_made_again() {
    let device = with_everything();
    for (path, bytes) in device.files(".cache/rutter/history-2/sessions") {
        if path.ends_with(".store") || path.ends_with(".idx") {
            device.write(&path, vec![0xAA; bytes.len()]);
        }
    }
    assert_eq!(all_told(&device, "api"), [false; 3]);
    device.run("index", json!({"keyword": true}));
    assert_eq!(all_told(&device, "api"), [true; 3]);
}
