//! A record of rutter's own that cannot be read is named.

use serde_json::json;

use crate::device::{Device, strings};

#[test]
fn every_kind_of_damaged_record_is_named_by_check_and_next() {
    let device = Device::with_home_vault();
    device.write("paper.md", "# Tides\n\nThere are two a day.\n");
    device.run("learn notes", json!({"paths": ["../paper.md"]}));
    device.run("reject", json!({"id": device.propose(json!({"text": "One a day."}))}));
    let id = device.propose(json!({"text": "Three a day."}));
    let order = device.run("work review", json!({"target": id}))["id"].clone();
    device.run("work submit", json!({"id": order, "result": {"verdict": "pass", "findings": []}}));
    assert_eq!(device.findings(json!({})), [""; 0]);

    let folders = [
        "ops/queue",
        "ops/batches",
        "ops/reviews",
        "ops/sources",
        "ops/rejected",
        "ops/receipts",
        "inbox",
    ];
    for folder in folders {
        let mut files = device.files(&format!("vault/{folder}")).into_iter();
        let (file, bytes) =
            files.find(|(it, _)| it.ends_with(".json") || it.ends_with(".proposal.md")).unwrap();
        let path = file.strip_prefix("vault/").unwrap();
        for damage in [&bytes[..bytes.len() - 9], b"", b"\0\0\0\x01", br#"{"format": 1}"#] {
            device.write(&file, damage);
            assert_eq!(device.findings(json!({})), [format!("file-unreadable {path}")]);
            let next = device.attempt("next", json!({})).unwrap().text;
            assert!(next.contains(path), "{next}");
            let (name, stem) = (path.rsplit('/').nth(1).unwrap(), rutter_core::path::stem(path));
            match name {
                "queue" | "batches" => {
                    assert_eq!(strings(&device.run("work", json!({}))["damaged"], "path"), [path])
                }
                "reviews" => {
                    assert_eq!(device.refusal("accept", json!({"id": id})), "review-rework")
                }
                "inbox" => assert!(device.inbox()[0]["problem"].is_string()),
                "sources" | "rejected" => {}
                _ => assert_eq!(device.refusal("undo", json!({"id": stem})), "file-invalid"),
            }
        }
        device.write(&file, bytes);
    }

    let order = strings(&device.run("work", json!({}))["orders"], "id").remove(0);
    device.write(&format!("vault/ops/queue/{order}.json"), "{");
    assert_eq!(device.refusal("work show", json!({"id": order})), "file-invalid");
    device.run("work drop", json!({"id": order}));
    assert_eq!(device.findings(json!({})), [""; 0]);
}
