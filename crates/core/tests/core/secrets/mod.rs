//! What redaction removes, and what it leaves. `tools/score_secrets.py` tries many more values.

use proptest::prelude::*;
use rutter_core::secrets::{has_any, redact, redact_tokens, unmistakable};

/// Keys are put together when the tests run, so that no scanner reports this file.
fn drawn(length: usize) -> String {
    "r7Kq2ZxV9mWd4TbH8nLc3GfJ6".chars().cycle().take(length).collect()
}

fn lines(file: &str) -> impl Iterator<Item = String> {
    file.lines().filter(|line| !line.starts_with("# ")).map(|line| line.replace('⏎', "\n"))
}

#[test]
fn a_secret_is_removed_from_each_everyday_form() {
    let hex = "9f3c07b1e64ad852".repeat(2);
    let secrets = [("‹P›", "Quokka71"), ("‹P›", "t4!Wz*8qLm"), ("‹T›", &drawn(24)), ("‹H›", &hex)];
    for form in lines(include_str!("forms.txt")) {
        let mut tried = 0;
        for (slot, secret) in secrets.iter().filter(|(slot, _)| form.contains(slot)) {
            let redacted = redact(&form.replace(slot, secret));
            assert!(!redacted.contains(secret.split_at(5).0), "{redacted}");
            assert!(!has_any(&redacted), "{redacted}");
            tried += 1;
        }
        assert!(tried > 0, "{form}");
    }
}

#[test]
fn ordinary_text_is_kept() {
    for text in lines(include_str!("ordinary.txt")) {
        assert_eq!(*redact(&text), text);
    }
}

#[test]
fn only_the_secret_is_removed() {
    for (text, left) in [
        ("a <private>my diagnosis</private> b", "a [redacted] b"),
        ("a <PRIVATE>never closed\nb", "a [redacted]"),
        ("use postgres://app:made-up@db/app", "use postgres://[redacted]@db/app"),
        ("The password is Quokka71. Try it.", "The password is [redacted]. Try it."),
        ("?user=me&password=Quokka71&ssl=1", "?user=me&password=[redacted]&ssl=1"),
        (r#"{"password": "a\"b 71c", "n": 1}"#, r#"{"password": "[redacted]", "n": 1}"#),
        ("passphrase = 'green otter lamp'", "passphrase = '[redacted]'"),
        ("the password is green-otter-lamp-post", "the password is [redacted]"),
        ("api_key = 'madeupbyaperson'", "api_key = '[redacted]'"),
        ("postgres://app:m@de/up@db/app", "postgres://[redacted]@db/app"),
        ("export DB_PASSWORD=madeup", "export DB_PASSWORD=[redacted]"),
        ("db:\n  password: swordfish\n", "db:\n  password: [redacted]\n"),
        ("curl -u admin:madeup example.com", "curl -u admin:[redacted] example.com"),
    ] {
        assert_eq!(*redact(text), left);
    }
}

#[test]
fn a_key_is_known_by_its_form_wherever_it_stands() {
    let pem = format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----", "EC PRIVATE KEY", drawn(64));
    let prefixed = [("ghp_", 36), ("sk-ant-", 90), ("dckr_pat_", 27), ("AIza", 35), ("hvs.", 90)];
    let keys = prefixed.map(|(prefix, length)| format!("{prefix}{}", drawn(length)));
    for key in keys.into_iter().chain([pem.replace('\n', "\\n"), pem.replace('\n', "\r\n  "), pem])
    {
        for (before, after) in
            [("", ""), ("try ", "."), ("\"a\\n", "\\n\""), ("q=%20", "&a"), ("é", "é")]
        {
            let text = format!("{before}{key}{after}");
            assert_eq!(*redact(&text), format!("{before}[redacted]{after}"));
            assert_eq!(unmistakable(&text).collect::<Vec<_>>(), [before.len()], "{text}");
        }
    }
}

#[test]
fn what_only_may_be_a_secret_is_not_unmistakable() {
    for text in ["password: Quokka71", "<private>a</private>", "postgres://app:secret@db/a"] {
        assert_eq!(unmistakable(text).count(), 0, "{text}");
    }
}

#[test]
fn a_remote_keeps_its_name_and_loses_a_token() {
    assert_eq!(redact_tokens("example.com/auth/token-service2"), "example.com/auth/token-service2");
    assert_eq!(
        redact_tokens(&format!("example.com/ghp_{}/a", drawn(36))),
        "example.com/[redacted]/a"
    );
}

#[test]
fn a_heading_keeps_its_private_tags_and_is_linked_without_them() {
    let note =
        rutter_core::note::Note::parse("a.md", "# For <private>*Acme*</private>\n\n## Open\n");
    assert_eq!(*redact(&note.title("a.md")), "For [redacted]");
    assert_eq!(note.section_slugs(), ["for-acme", "open"]);
    assert_eq!(note.section("For Acme"), note.headings.first());
    assert_eq!(note.headings[1].text, "Open");
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// Stored text is redacted again whenever it is read, and must not change then.
    #[test]
    fn redacting_twice_changes_nothing(cuts in prop::collection::vec((any::<usize>(), 0..60_usize), 1..30)) {
        let all = [include_str!("forms.txt"), include_str!("ordinary.txt")].concat();
        let all = all.replace("‹P›", "Quökka71").replace("‹T›", &drawn(24)).replace("‹H›", &drawn(32));
        let all: Vec<char> = all.replace('⏎', "\n").chars().collect();
        let piece = |&(start, length): &(usize, usize)| all[start % all.len()..].iter().take(length);
        let text: String = cuts.iter().flat_map(piece).collect();
        let once = redact(&text);
        prop_assert_eq!(has_any(&text), *once != text);
        prop_assert_eq!(&redact(&once), &once);
    }
}
