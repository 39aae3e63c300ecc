//! The multilingual model, chosen by one line of settings.

use rutter_encoder::{MULTILINGUAL_EMBEDDER, Store};
use serde_json::json;

use crate::home::{Home, models, reply, succeeded};

/// A note, and a question for it in another language.
const PAIRS: [(&str, &str); 4] = [
    (
        "Invoices are payable within thirty days of receipt.",
        "Wann müssen Kunden ihre Rechnungen bezahlen?",
    ),
    ("The puppy needs a walk every morning.", "¿Cada cuánto hay que sacar a pasear al perro?"),
    (
        "Der Rechner ist abgestürzt, weil der Arbeitsspeicher voll war.",
        "why did the computer crash?",
    ),
    ("Las contraseñas se cifran antes de guardarlas.", "how do we protect passwords?"),
];

#[test]
#[ignore = "downloads the multilingual model, 480 MB"]
fn a_question_finds_a_note_in_another_language() {
    Store::new(models()).fetch(MULTILINGUAL_EMBEDDER, &|_, _| {}).unwrap();
    let home = Home::with_project();
    let config = std::fs::read_to_string(home.path(".config/rutter/config.toml")).unwrap();
    home.write(
        ".config/rutter/config.toml",
        &format!("{config}\n[models]\nembedder = {MULTILINGUAL_EMBEDDER:?}\n"),
    );
    for (number, (note, _)) in PAIRS.iter().enumerate() {
        home.write(&format!("vault/notes/{number}.md"), note);
    }
    let run = |arguments: &[&str]| {
        home.rutter(arguments).env("RUTTER_MODELS", models()).output().unwrap()
    };
    succeeded(run(&["index"]));
    for (number, (_, question)) in PAIRS.iter().enumerate() {
        let found = reply(run(&["--json", "search", question]));
        let expected = [json!("hybrid"), json!(null), json!(format!("notes/{number}.md"))];
        assert_eq!(
            [&found["mode"], &found["degraded"], &found["hits"][0]["path"]],
            expected.each_ref(),
            "{question}"
        );
    }
}
