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

#[test]
fn a_related_word_picks_the_line_to_cite_and_the_very_word_still_wins() {
    let lines = "We watered the ferns on Monday.\n\nWe sold the automobile on Monday.\n\nWe swept the porch on Monday.\n";
    let device = Device::with(&[("week.md", lines)]).and_models();
    let best = |query| {
        let reply = device.run("search", json!({"query": query, "budget": 45}));
        strings(&reply["hits"], "text").remove(0)
    };
    assert!(best("what happened to the car on Monday?").contains("automobile"));
    assert!(best("what happened to the plants on Monday?").contains("ferns"));
    device.write("vault/week.md", format!("{lines}\nWe washed the car on Monday.\n"));
    assert!(best("what happened to the car on Monday?").contains("washed"));
}

const VAGUE: &str = "why does nobody get charged twice?";

/// The question's words are in the wrong note, and only another phrasing finds the right one.
fn after_a_search_with_phrasings() -> Device {
    let device = Device::with_home_vault();
    device.repo("api", Some("git@example.com:me/api.git"));
    device.write("vault/notes/keys.md", "Each request carries an idempotency key.");
    device.write("vault/notes/refunds.md", "A customer who pays twice gets a refund.");
    assert!(device.refs(json!({"query": VAGUE, "also": ["idempotency"]})).len() > 1);
    device
}

#[test]
fn a_hit_that_is_opened_is_found_by_a_like_question_and_by_no_other() {
    let device = after_a_search_with_phrasings();
    assert!(!device.find(VAGUE).contains(&"notes/keys.md".into()));
    assert_eq!(device.prompt("before", VAGUE), "");
    device.run("show", json!({"refs": ["notes/keys.md#line=1"]}));
    for like in [VAGUE, "how come nobody gets charged twice"] {
        assert!(device.find(like).contains(&"notes/keys.md".into()), "{like}");
    }
    assert_eq!(device.find(VAGUE)[0], "notes/keys.md");
    assert!(device.prompt("after", VAGUE).contains("idempotency key"));
    assert!(
        !device.find("who pays twice for a customer's refund?").contains(&"notes/keys.md".into())
    );
    let filtered = device.refs(json!({"query": format!("{VAGUE} -idempotency")}));
    assert!(filtered.iter().all(|hit| !hit.contains("keys")));
}

#[test]
fn an_agent_that_reads_the_file_has_opened_it_too() {
    let device = after_a_search_with_phrasings();
    let file = device.path("vault/notes/keys.md");
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": file}});
    device.hook_with("PostToolUse", "one", "api", read);
    assert_eq!(device.find(VAGUE)[0], "notes/keys.md");
}

#[test]
fn nothing_is_learned_from_a_late_opening_and_forgetting_erases_what_was() {
    let mut device = after_a_search_with_phrasings();
    let is_learned = |device: &Device| device.find(VAGUE).contains(&"notes/keys.md".into());
    device.environment.clock = || jiff::Timestamp::now() + jiff::SignedDuration::from_hours(1);
    device.run("show", json!({"refs": ["notes/keys.md"]}));
    assert!(!is_learned(&device));

    device.refs(json!({"query": VAGUE, "also": ["idempotency"]}));
    device.run("show", json!({"refs": ["notes/keys.md"]}));
    assert!(is_learned(&device));
    let stored = device.files(".cache/rutter/openings");
    assert!(stored.values().all(|bytes| !String::from_utf8_lossy(bytes).contains("charg")));
    device.run("forget", json!({"target": "notes/refunds.md"}));
    assert!(!is_learned(&device));
}

#[test]
fn only_the_last_search_that_gave_a_hit_gets_the_credit_for_it() {
    let device = after_a_search_with_phrasings();
    assert_eq!(device.find("idempotency key")[0], "notes/keys.md");
    device.run("show", json!({"refs": ["notes/keys.md"]}));
    assert!(!device.find(VAGUE).contains(&"notes/keys.md".into()));
}

#[test]
fn a_hit_that_was_opened_in_vain_loses_its_lift_to_the_next_one_opened() {
    let device = after_a_search_with_phrasings();
    let open = |note: &str| device.run("show", json!({"refs": [note]}));
    open("notes/keys.md");
    // Opening it again, now that it is first, takes nothing from it.
    for _ in 0..2 {
        assert_eq!(device.find(VAGUE)[0], "notes/keys.md");
        open("notes/keys.md");
    }
    open("notes/refunds.md");
    assert!(!device.find(VAGUE).contains(&"notes/keys.md".into()));
    assert!(!device.prompt("one", VAGUE).contains("idempotency"));

    // So it does if the next one was first anyway.
    device.write("vault/notes/alpha.md", "The harbour gate opens at dawn.");
    device.write("vault/notes/beta.md", "The gate is painted green.");
    assert_eq!(device.find("harbour gate dawn")[..2], ["notes/alpha.md", "notes/beta.md"]);
    open("notes/beta.md");
    open("notes/alpha.md");
    let reply = device
        .run("search", json!({"query": "harbour gate dawn", "mode": "keyword", "explain": true}));
    assert_eq!(
        [0, 1].map(|at| reply["hits"][at]["explain"]["parts"]["opened"].as_f64()),
        [Some(0.0); 2]
    );
}
