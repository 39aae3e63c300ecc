//! The questions of `rutter init`.

use std::io::Write;
use std::process::Stdio;

use crate::home::{Home, succeeded};

fn interview(home: &Home, replies: &str) -> std::process::Output {
    let mut command = home.rutter(&["init", "vault", "--interview"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(replies.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

#[test]
fn the_interview_shows_the_design_and_takes_changes_before_it_writes() {
    let home = Home::new();
    let replies = "9\n3\n1\n\n2\n1\ntask\na memory\nFamily, Garden\nTo notice what I miss.\nlinking=sideways\nwarmth=warm\n";
    assert_eq!(interview(&home, replies).status.code(), Some(1));
    assert!(!home.path("vault").exists());

    let output = interview(&home, &format!("{replies}\n"));
    let complaints = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(
        complaints.contains("means something else") && complaints.contains("cannot be `sideways`")
    );
    assert!(succeeded(output).contains("since you write about your own days"));
    assert!(home.path("vault/memories/garden.md").exists());
    assert!(
        std::fs::read_to_string(home.path("vault/self/identity.md")).unwrap().contains("Be warm")
    );
    assert_eq!(home.json(&["check", "--kernel"])["findings"], serde_json::json!([]));
}
