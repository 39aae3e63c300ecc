//! `ask`, with the real model. The questions are model-written and model-labelled.

use serde_json::json;

use crate::device::{Device, strings};

#[test]
fn a_newcomers_questions_find_their_notes() {
    let device = Device::with(&[]).and_models();
    let (mut first, mut among_three) = (0, 0);
    for (question, wanted) in
        include_str!("questions.tsv").lines().filter_map(|line| line.split_once('\t'))
    {
        let found = strings(&device.run("ask", json!({"question": question}))["answers"], "path");
        let rank = found
            .iter()
            .position(|path| wanted.split(',').any(|name| *path == format!("{name}.md")));
        (first, among_three) =
            (first + usize::from(rank == Some(0)), among_three + usize::from(rank.is_some()));
    }
    assert!(first >= 22 && among_three >= 28, "{first} first and {among_three} among three, of 40");
    assert_eq!(
        device.run("ask", json!({"question": "how long should I boil an egg?"}))["answers"],
        json!([])
    );
}

#[test]
fn an_answer_cites_lines_that_show_prints_and_includes_the_vaults_own_reason() {
    let device = Device::derived(&["signals=prefers-folders"]);
    let reply = device.run("ask", json!({"question": "why is there a folder for each map?"}));
    assert!(reply["degraded"].as_str().unwrap().contains("keyword"));
    let answers = reply["answers"].as_array().unwrap();
    assert!(answers.iter().any(|one| one["origin"] == "vault"
        && one["passages"][0]["text"].as_str().unwrap().contains("browsing folders")));
    assert!(answers.iter().any(|one| one["passages"][2]["heading"] == "Limits"));
    for passage in answers.iter().flat_map(|one| one["passages"].as_array().unwrap()) {
        let shown = device.run("show", json!({"refs": [passage["ref"]]}));
        assert_eq!(shown["text"].as_str().unwrap().replace('\n', " ").trim(), passage["text"]);
    }
}
