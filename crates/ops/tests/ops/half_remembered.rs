//! Searches whose words are not the note's: other phrasings, slips, other names, and times.

use serde_json::{Value, json};

use crate::device::{Device, strings};

fn paths(device: &Device, request: Value) -> Vec<String> {
    strings(&device.run("search", request)["hits"], "path")
}

#[test]
fn other_phrasings_are_ranked_with_the_question_and_rule_nothing_out() {
    let device = Device::with(&[
        ("idempotency.md", "Each request carries an idempotency key, so a retry is harmless."),
        ("billing.md", "A customer who pays twice gets a refund."),
        ("paint.md", "Buoys are painted in spring."),
    ])
    .and_models();
    for mode in ["keyword", "hybrid"] {
        let ask = |also| json!({"query": "why does nobody get charged twice?", "mode": mode, "also": also});
        assert_eq!(paths(&device, ask(json!([])))[0], "billing.md");
        let also =
            json!(["idempotency key on a retry -refund", "\"an idempotent request\" is harmless"]);
        assert_eq!(paths(&device, ask(also))[..2], ["idempotency.md", "billing.md"]);
    }
    assert_eq!(device.refusal("search", json!({"query": "a", "also": vec!["b"; 9]})), "usage");
}

#[test]
fn a_slip_is_mended_and_named_but_a_word_of_the_language_is_left() {
    let device = Device::with(&[
        ("env.md", "The environment is cleared before we receive a reading."),
        ("pay.md", "A bonus is paid in spring."),
    ])
    .and_models();
    for typed in ["enviroment", "recieve", "enviornment", "environmment", "environmant"] {
        assert_eq!(device.find(typed), ["env.md"], "{typed}");
    }
    let notices = |query| device.attempt("search", json!({"query": query})).unwrap().notices;
    assert_eq!(
        notices("enviroment"),
        ["nothing holds \"enviroment\", so \"environment\" was sought"]
    );
    assert!(!notices("bones").concat().contains("bonus") && device.find("bones").is_empty());
    assert!(device.find("\"enviroment\"").is_empty());
}

#[test]
fn a_name_that_one_note_declares_finds_the_others_until_that_note_is_gone() {
    let device = Device::with(&[
        ("terms.md", "Failed jobs go to the dead letter queue (DLQ)."),
        ("long.md", "Drain the dead letter queue on Fridays."),
        ("short.md", "The DLQ holds ten jobs."),
        ("post.md", "A letter came, but the queue was dead slow."),
    ]);
    let found = |query, path: &str| device.find(query).iter().any(|it| it == path);
    assert!(
        found("DLQ", "long.md")
            && found("dead letter queue", "short.md")
            && !found("DLQ", "post.md")
    );
    device.write("vault/terms.md", "Nothing is declared.");
    assert_eq!(device.find("DLQ"), ["short.md"]);
}

#[test]
fn a_question_about_the_first_or_last_time_is_answered_in_order_of_time() {
    let note = |day: &str, text: &str| format!("---\ndate: {day}\n---\n{text}\n");
    let notes = [
        ("b.md", note("2026-01-10", "The bilge pump failed in the night, and was restarted.")),
        ("a.md", note("2026-02-10", "The bilge pump failed.")),
        ("c.md", note("2026-03-10", "The bilge pump failed again at noon.")),
        ("old.md", note("2025-01-01", "We bought a pump, a rope and a tin of paint.")),
        ("sail.md", note("2025-01-01", "It was the first time that we sailed.")),
    ];
    let device = Device::with(&notes.each_ref().map(|(path, text)| (*path, text.as_str())));
    assert_eq!(
        device.find("the first time the bilge pump failed"),
        ["b.md", "a.md", "c.md", "old.md"]
    );
    let last =
        json!({"query": "when did the bilge pump last fail?", "mode": "keyword", "limit": 1});
    assert_eq!(paths(&device, last), ["c.md"]);
}

#[test]
fn a_note_is_found_by_the_questions_that_a_work_order_adds() {
    let device = Device::with_home_vault();
    device
        .write("vault/notes/keys/idempotency.md", "# Idempotency\n\nEach request carries a key.\n");
    let open = || device.run("learn questions", json!({"notes": "notes/keys"}))["orders"].clone();
    let order = open()[0].clone();
    assert_eq!(open(), json!([order]));
    assert!(
        device
            .attempt("work show", json!({}))
            .unwrap()
            .text
            .contains("[n1] notes/keys/idempotency.md")
    );
    let submit = |questions| {
        device.run("work submit", json!({"id": order, "result": {"questions": questions}}))
    };
    assert_eq!(strings(&submit(json!({"n2": ["Why?"]}))["faults"], "at"), ["questions.n1"]);
    let id = submit(json!({"n1": ["Why is nobody billed twice?"]}))["id"].clone();
    assert!(device.find("billed").is_empty());
    device.run("accept", json!({"id": id}));
    let hit = &device.run("search", json!({"query": "billed twice", "mode": "keyword"}))["hits"][0];
    assert_eq!(hit["text"], "Each request carries a key.");
    assert_eq!(open(), json!([]));
}
