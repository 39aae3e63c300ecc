//! `eval recall` on each layout, and what ranking makes of dates and languages.

use serde_json::{Value, json};

use crate::device::Device;

fn scores(device: &Device, set: &str) -> Value {
    device.run("eval recall", json!({"set": device.path(set), "mode": ["keyword"], "misses": true}))
        ["results"][0]
        .clone()
}

#[test]
fn our_own_questions_are_scored_by_note_and_by_line() {
    let device = Device::with(&[
        ("tide.md", "# Tide\n\nHigh water is at noon.\n"),
        ("oven.md", "Bread bakes slowly.\n"),
    ]);
    let questions = [
        json!({"question": "when is high water?", "relevant": [{"path": "tide.md", "line": 3}]}),
        json!({"question": "water", "relevant": [{"path": "tide.md", "line": 3}, {"path": "oven.md", "line": 1}]}),
        json!({"question": "gulls", "relevant": [{"path": "oven.md"}]}),
    ];
    device.write(
        "questions.jsonl",
        format!("\u{feff}{}\r\n\r\n", questions.map(|one| one.to_string()).join("\r\n")),
    );
    let result = scores(&device, "questions.jsonl");
    assert_eq!(
        result["scores"],
        json!({"all@5": 33.3, "any@5": 66.7, "evidence@2000": 75.0, "ndcg@10": 53.8, "ndcg@5": 53.8})
    );
    assert_eq!(result["misses"], json!(["gulls"]));
    // Without the model, hybrid would be keyword under another name.
    assert_eq!(
        device.refusal(
            "eval recall",
            json!({"set": device.path("questions.jsonl"), "mode": ["hybrid"]})
        ),
        "degraded"
    );
    device.write("questions.jsonl", "{\"question\": \"a\", \"relevant\": []}\nnot json");
    assert!(
        device
            .attempt("eval recall", json!({"set": device.path("questions.jsonl")}))
            .unwrap_err()
            .message
            .contains("line 2")
    );
}

#[test]
fn public_layouts_bring_their_own_texts() {
    let device = Device::with(&[]);
    let turn = |id: &str, text: &str| json!({"speaker": "A", "dia_id": id, "text": text});
    let talk = json!({"session_1_date_time": "1:00 pm on 8 May, 2023", "session_1": [turn("D1:1", "Hello."), turn("D1:2", "I painted a buoy.")], "session_2": [turn("D2:1", "Rain.")]});
    device.write("talks.json", json!([{"conversation": talk, "qa": [{"question": "What was painted?", "evidence": ["D1:2"]}, {"question": "Unanswerable", "evidence": []}]}]).to_string());
    let result = scores(&device, "talks.json");
    assert_eq!(
        (&result["questions"], &result["scores"]["evidence@2000"]),
        (&json!(1), &json!(100.0))
    );

    device.write("beir/corpus.jsonl", "{\"_id\": \"../a\", \"title\": \"Tides\", \"text\": \"Twice a day.\"}\n{\"_id\": \"b\", \"text\": \"Bread.\"}");
    device.write(
        "beir/queries.jsonl",
        "{\"_id\": \"1\", \"text\": \"tides\"}\n{\"_id\": \"2\", \"text\": \"not in this split\"}",
    );
    device.write("beir/qrels/test.tsv", "query-id\tcorpus-id\tscore\n1\t../a\t2\n1\tb\t0\n");
    let result = scores(&device, "beir");
    assert_eq!((&result["questions"], &result["scores"]["ndcg@10"]), (&json!(1), &json!(100.0)));
    assert!(device.files("vault").is_empty());
}

#[test]
fn a_time_in_the_question_picks_among_like_notes() {
    let note = |day: &str| format!("---\ndate: {day}\n---\nThe gauge failed.\n");
    let mut device = Device::with(&[
        ("a.md", &note("2026-01-12")),
        ("b.md", &note("2026-03-25")),
        ("c.md", &note("2026-04-16")),
    ]);
    device.environment.clock = || "2026-04-17T12:00:00Z".parse().unwrap();
    for (question, expected) in [
        ("what failed three weeks ago?", "b.md"),
        ("what failed yesterday?", "c.md"),
        ("what failed in Jan?", "a.md"),
    ] {
        assert_eq!(device.find(question)[0], expected, "{question}");
    }
}

#[test]
fn each_note_is_stemmed_in_its_own_language() {
    let device = Device::with(&[
        (
            "de.md",
            "Die alten Häuser am Hafen wurden nach der letzten Sturmflut wieder aufgebaut und gestrichen.\n",
        ),
        (
            "ru.md",
            "Приливы повторяются дважды в сутки, и каждую неделю мы проверяем все датчики на причалах.\n",
        ),
        ("es.md", "---\nlang: es-MX\n---\nCantábamos.\n"),
        ("en.md", "The gauges that stand on the quay are checked weekly.\n"),
    ]);
    for (word, expected) in [
        ("Haus", "de.md"),
        ("hauser", "de.md"),
        ("датчиков", "ru.md"),
        ("cantar", "es.md"),
        ("gauge", "en.md"),
    ] {
        assert_eq!(device.find(word), [expected], "{word}");
    }
}
