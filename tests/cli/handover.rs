//! Handing a session to another agent.

use serde_json::{Value, json};

use crate::checkouts::{answers, calls, says};
use crate::home::Home;
use crate::mcp::Client;

fn result(output: &str, is_error: bool) -> Value {
    let content = json!([{"type": "tool_result", "tool_use_id": "call", "content": output, "is_error": is_error}]);
    json!({"type": "user", "message": {"role": "user", "content": content}})
}

fn with_work() -> Home {
    let home = Home::new();
    home.run_in("", &["init", "vault", "--yes"]);
    home.repository("site", "git@example.com:me/site.git");
    home.write("site/export.rs", "fn export() {}\n");
    let records = [
        says("Move the buoy export from CSV to Parquet."),
        calls("Edit", json!({"file_path": home.path("site/export.rs")})),
        calls("Bash", json!({"command": "cargo build --features parquet"})),
        result("Finished", false),
        answers("It builds."),
        says("No, never compress with gzip here. Now test it."),
        calls(
            "TodoWrite",
            json!({"todos": [{"content": "Mend the time zone column", "status": "pending"}]}),
        ),
        calls("Bash", json!({"command": "cargo test export"})),
        result("Exit code 101\nerror: the zone is missing", true),
    ];
    home.talk("site", "first", &records, None);
    home
}

#[test]
fn it_gives_the_goal_decisions_files_commands_and_what_is_open_within_any_budget() {
    let home = with_work();
    let text = |more: &[&str]| {
        home.run_in("site", &[&["handover"], more].concat())["text"].as_str().unwrap().to_owned()
    };
    let whole = text(&[]);
    for part in [
        "> Move the buoy export from CSV to Parquet.",
        "never compress with gzip",
        "`export.rs`, not committed",
        "`cargo build --features parquet`",
        "To do: Mend the time zone column",
        "`cargo test export` failed in turn 2: `error: the zone is missing`",
        "Turn 2 stopped before the agent had answered",
    ] {
        assert!(whole.contains(part), "{part}: {whole}");
    }
    for budget in [600, 750, 900] {
        let cut = text(&["--budget", &budget.to_string()]);
        assert!(cut.chars().count() <= budget && cut.contains("Parquet"), "{cut}");
    }
}

#[test]
fn an_agent_is_given_the_session_before_its_own_and_none_of_another_project() {
    let home = with_work();
    home.repository("shop", "git@example.com:me/shop.git");
    home.talk("shop", "elsewhere", &[says("Paint the shop's front door.")], None);
    let mut asking = says("Go on where the other agent stopped.");
    asking["sessionId"] = "second".into();
    home.write("transcripts/second.jsonl", &format!("{asking}\n"));
    home.fire("site", "second", "SessionStart");
    let mut client = Client::of(home.rutter(&["mcp"]).current_dir(home.path("site")));
    let (text, _) = client.call("sessions", json!({"handover": true}));
    assert!(text.contains("session:first"), "{text}");
    assert_eq!(home.run_in("site", &["handover"])["session"], "second");
    home.repository("empty", "git@example.com:me/empty.git");
    assert!(home.printed_in("empty", &["handover"]).contains("no earlier session"));
}
