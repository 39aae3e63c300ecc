//! The manual is true: its examples run, its links lead somewhere, and the tests that it names exist.

use std::fs;
use std::path::{Path, PathBuf};

use crate::home::{Home, succeeded};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// Examples that wait for a person, serve until they are stopped, or need a language model or a past session.
const NOT_RUN: [&str; 7] = ["--review", "ui", "--with", "forget", "memory", "tour", "handover"];
/// What a reader is taken to have in their repository.
const FILES: [(&str, &str); 9] = [
    ("api/retry.py", "def backoff():\n    pass\n"),
    ("api/docs/adr/queue.md", "# No queue\n\nWe dropped the queue.\n"),
    ("api/paper.md", "# Tides\n\nThere are two a day.\n"),
    ("api/answers.yaml", "preset: research\n"),
    ("api/result.json", r#"{"nothing_durable": "An example"}"#),
    (
        "api/questions.jsonl",
        r#"{"question": "how often do we retry?", "relevant": [{"path": "notes/retry-policy.md"}]}"#,
    ),
    ("code/tides/docs/stations.md", "# Stations\n"),
    ("notes/queue.md", "# Queue\n"),
    ("vault/notes/retry-policy.md", "# Retry policy\n"),
];

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|file| file.unwrap().path());
    let top =
        ["README.md", "ARCHITECTURE.md", "SECURITY.md"].map(|name| Path::new(ROOT).join(name));
    docs.filter(|file| file.extension().is_some_and(|ending| ending == "md")).chain(top).collect()
}

fn examples(page: &Path) -> Vec<Vec<String>> {
    let text = fs::read_to_string(page).unwrap();
    let blocks = text.split("```sh").skip(1).filter_map(|rest| rest.split("```").next());
    let lines = blocks.flat_map(str::lines).filter(|line| line.split(' ').next() == Some("rutter"));
    lines.map(|line| shlex::split(line).unwrap().split_off(1)).collect()
}

#[test]
fn every_example_runs() {
    let mut run = 0;
    for (page, examples) in pages()
        .iter()
        .map(|page| (page, examples(page)))
        .filter(|(_, examples)| !examples.is_empty())
    {
        let home = Home::with_project();
        FILES.iter().for_each(|(path, text)| home.write(path, text));
        home.write(
            "api/src/retry.rs",
            &format!("fn backoff() {{\n{}}}\n", "    wait();\n".repeat(30)),
        );
        ["backups", ".claude/projects"]
            .iter()
            .for_each(|folder| fs::create_dir_all(home.path(folder)).unwrap());
        home.json(&["task", "add", "Paint the buoys"]);
        // `ID` stands for what the last command made.
        let mut id = String::new();
        for words in examples {
            let words: Vec<&str> =
                words.iter().map(|word| if word == "ID" { &id } else { word.as_str() }).collect();
            let is_run = !words.iter().any(|word| NOT_RUN.contains(word))
                && (words.first() != Some(&"init") || words.len() > 2)
                && words != ["setup"];
            let mut command = home.rutter(&["--json"]);
            command
                .args(&words)
                .args((!is_run).then_some("--help"))
                .env("RUTTER_MODELS", crate::home::models());
            let output = command
                .env("RUTTER_NO_BACKGROUND", "1")
                .current_dir(home.path("api"))
                .output()
                .unwrap();
            let has_findings = words.first() == Some(&"check") && output.status.code() == Some(1);
            assert!(
                output.status.success() || has_findings,
                "{}: {words:?}: {}",
                page.display(),
                String::from_utf8_lossy(&output.stderr)
            );
            let reply: serde_json::Value =
                serde_json::from_slice(&output.stdout).unwrap_or_default();
            id = reply["id"].as_str().or(reply["orders"][0].as_str()).unwrap_or(&id).to_owned();
            run += usize::from(is_run);
        }
    }
    assert!(run > 40, "only {run} examples were found");
}

#[test]
fn every_link_leads_somewhere() {
    let home = Home::new();
    let reply = home
        .rutter(&[
            "--json",
            "--vault",
            ROOT,
            "check",
            "README.md",
            "ARCHITECTURE.md",
            "SECURITY.md",
            "docs",
        ])
        .output()
        .unwrap();
    let reply: serde_json::Value = serde_json::from_slice(&reply.stdout).unwrap();
    assert!(
        reply["notes"].as_u64() > Some(20) && reply["findings"] == serde_json::json!([]),
        "{reply:#}"
    );
}

#[test]
fn every_test_that_the_manual_names_exists() {
    let home = Home::new();
    let outline = succeeded(
        home.rutter(&["code", "outline", "-n", "100000"]).current_dir(ROOT).output().unwrap(),
    );
    let text: String = pages().iter().map(|page| fs::read_to_string(page).unwrap()).collect();
    let names: Vec<&str> = text
        .split('`')
        .filter(|word| {
            word.matches('_').count() > 3
                && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
        })
        .collect();
    let absent: Vec<_> =
        names.iter().filter(|name| !outline.contains(&format!("fn {name}("))).collect();
    assert!(names.len() > 20 && absent.is_empty(), "{absent:?}");
}

#[test]
fn completions_and_the_man_page_cover_the_commands() {
    let home = Home::new();
    home.write("rutter.bash", &succeeded(home.rutter(&["completions", "bash"]).output().unwrap()));
    let complete = "source rutter.bash; COMP_WORDS=(rutter code calle); COMP_CWORD=2; _rutter rutter calle code; echo ${COMPREPLY[@]}";
    assert_eq!(
        succeeded(home.command("bash").args(["-c", complete]).output().unwrap()),
        "callers callees\n"
    );
    let page = succeeded(home.rutter(&["man"]).output().unwrap());
    assert!(
        page.contains(".TH rutter 1")
            && page.contains(".SS code callers")
            && page.contains(r"\-\-budget")
    );
}
