//! A command that redacts what the user typed says so, and otherwise keeps every word.

use serde_json::json;

use crate::device::Device;

#[test]
fn a_reply_says_when_typed_words_were_redacted() {
    let device = Device::derived(&[]);
    let says_so = |operation: &str, request| {
        device.attempt(operation, request).unwrap().notices.iter().any(|it| it.contains("redacted"))
    };
    let plain = "The token is base64url, and PASSWORD_MIN_LENGTH=12.";
    assert!(!says_so("remember", json!({"text": plain})));
    assert!(device.notes_in("vault/inbox").iter().any(|(_, text)| text.contains(plain)));

    let secret = "the password is Quokka71";
    assert!(says_so("remember", json!({"text": secret})));
    assert!(says_so("remember", json!({"text": "Staging has one account.", "title": secret})));
    assert!(says_so("evolve set", json!({"set": format!("about={secret}")})));
    let id = device.run("remember", json!({"text": "Staging is open."}))["id"].clone();
    assert!(says_so("reject", json!({"id": id, "reason": secret})));
    assert!(
        device
            .files("vault")
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains("Quokka71"))
    );
}

#[test]
fn a_private_span_stays_one_when_markup_is_taken_out() {
    let device = Device::with_home_vault();
    device.write("vault/notes/a.md", "# Gateway retries for <private>Zebracorn</private>\n");
    device.write("vault/notes/b.md", "<private>\n\n# Zebracorn gateway retries\n\n</private>\n");
    device.write("doc.html", "<p>The gateway retries for <private>Zebracorn</private>.</p>");
    device.run("learn files", json!({"paths": [device.path("doc.html")]}));
    let packet = device.run("work show", json!({}));
    assert_eq!(packet["related"].as_array().unwrap().len(), 2, "{packet}");
    assert!(!packet.to_string().contains("Zebracorn"), "{packet}");
}

#[test]
fn a_passage_inside_a_long_private_span_is_not_recalled() {
    let device = Device::with_home_vault();
    let recalled = |before: &str, after: &str| {
        let passage = "## Retries\n\nThe billing gateway retries three times for Zebracorn.";
        device.write(
            "vault/notes/a.md",
            format!("# Gateway\n\n{before}\n\n{passage}\n\n## More\n\n{after}\n"),
        );
        device
            .run("recall", json!({"prompt": "how often does the billing gateway retry?"}))
            .to_string()
    };
    assert!(recalled("<private>One</private>", "Two").contains("Zebracorn"));
    assert!(!recalled("<private>", "</private>").contains("Zebracorn"));
}
