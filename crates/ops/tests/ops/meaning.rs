//! Search by meaning.

use serde_json::json;

use crate::device::{Device, strings};

/// A note, and a question for it that shares no word with it but stop words.
const PARAPHRASES: [(&str, &str); 8] = [
    (
        "Subscribers received each alert two times because the sender retried.",
        "why did people get duplicate notifications?",
    ),
    (
        "The physician prescribed antibiotics for the infection.",
        "what medicine did the doctor give?",
    ),
    (
        "Invoices are payable within thirty days of receipt.",
        "when must customers settle their bills?",
    ),
    ("The puppy needs a walk every morning.", "how often should the dog go outside?"),
    ("Passwords are hashed with argon2 before storage.", "how do we protect login credentials?"),
    ("The flight to Lisbon departs at dawn.", "when does the plane leave for Portugal?"),
    ("Simmer the tomatoes with garlic and basil.", "a recipe for pasta sauce"),
    ("The server ran out of RAM and crashed.", "which machine died from lack of memory?"),
];

fn device() -> Device {
    let device = Device::with(&[]);
    PARAPHRASES
        .iter()
        .enumerate()
        .for_each(|(number, (note, _))| device.write(&format!("vault/{number}.md"), note));
    device
}

#[test]
fn a_first_search_finds_paraphrases_and_leaves_the_vault_alone() {
    let device = device().and_models();
    let before = device.files("vault");
    for mode in ["hybrid", "deep"] {
        for (number, (_, question)) in PARAPHRASES.iter().enumerate() {
            let reply =
                device.run("search", json!({"query": question, "mode": mode, "explain": true}));
            assert_eq!((&reply["mode"], &reply["degraded"]), (&mode.into(), &json!(null)));
            assert_eq!(
                strings(&reply["hits"], "path")[0],
                format!("{number}.md"),
                "{mode}: {question}"
            );
        }
    }
    assert!(device.find(PARAPHRASES[0].1).is_empty());
    assert_eq!(device.files("vault"), before);
}

#[test]
fn filters_and_exclusions_bind_matches_by_meaning_too() {
    let device = device().and_models();
    let found = device
        .refs(json!({"query": "what medicine did the doctor give -antibiotics", "mode": "hybrid"}));
    assert!(!found.contains(&"1.md#line=1".to_owned()));
}

#[test]
fn with_no_model_a_search_answers_by_keyword_and_says_why() {
    let reply = device().run("search", json!({"query": "flights"}));
    assert_eq!((&reply["mode"], &reply["hits"][0]["path"]), (&"keyword".into(), &"5.md".into()));
    assert!(reply["degraded"].as_str().unwrap().contains("all-MiniLM-L6-v2 is not on this device"));
}

#[test]
fn a_hub_that_cannot_be_reached_is_named() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut device = device();
    device.set("RUTTER_OFFLINE", "0").set("HF_ENDPOINT", format!("http://{closed}"));
    for (operation, request) in [("search", json!({"query": "flights"})), ("index", json!({}))] {
        assert!(
            device.run(operation, request)["degraded"]
                .as_str()
                .unwrap()
                .contains(&closed.to_string())
        );
    }
}

#[test]
fn another_model_gets_vectors_of_its_own() {
    let device = device().and_models();
    assert_eq!(device.run("index", json!({}))["embeddings"], json!({"embedded": 8, "passages": 8}));
    let local = device.environment.models_folder().unwrap().join(rutter_encoder::DEFAULT_EMBEDDER);
    device.write(
        ".config/rutter/config.toml",
        format!("[models]\nembedder = {local:?}\nreranker = \"absent/model\""),
    );
    assert_eq!(device.run("status", json!({}))["embeddings"]["embedded"], 0);
    let reply = device.run("search", json!({"query": PARAPHRASES[1].1, "mode": "deep"}));
    assert_eq!((&reply["mode"], &reply["hits"][0]["path"]), (&"hybrid".into(), &"1.md".into()));
    assert!(reply["degraded"].as_str().unwrap().contains("without reranking"));
}

#[test]
fn unfinished_embeddings_are_owned_up_to() {
    let device = device().and_models();
    device.write(
        "vault/big.md",
        (0..450).map(|number| format!("# {number}\nword\n")).collect::<String>(),
    );
    let reply = device.run("search", json!({"query": "flights to Portugal", "explain": true}));
    assert!(reply["degraded"].as_str().unwrap().starts_with("embeddings cover 0%"));
    assert!(reply["hits"][0]["explain"]["cosine"].as_f64().unwrap() > 0.3);
}
