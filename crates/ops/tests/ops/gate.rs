//! Proposals: making, editing, accepting, rejecting and undoing them, and what policy may accept.

use serde_json::{Value, json};

use crate::device::{Device, strings};

const TEXT: &str = "Gauges are retried three times. The gateway drops bursts.";
const NOTE: &str = "vault/notes/gauges-are-retried-three-times.md";

impl Device {
    pub fn propose(&self, request: Value) -> String {
        self.run("remember", request)["id"].as_str().unwrap().into()
    }

    pub fn keep(&self, request: Value) -> Value {
        self.run("accept", json!({"id": self.propose(request)}))
    }

    fn proposal_file(&self) -> String {
        format!("vault/{}", strings(&self.run("inbox", json!({}))["items"], "path")[0])
    }

    fn allow(&self, kinds: &str, autonomy: &str) {
        self.write("vault/rutter.toml", format!("format = 1\n[policy]\naccept = {kinds}\n"));
        self.write("vault/CHARTER.md", format!("---\ntype: charter\nautonomy: {autonomy}\n---\n"));
    }
}

#[test]
fn nothing_is_searched_until_it_is_accepted_and_undo_restores_every_byte() {
    for device in [Device::with_home_vault(), Device::with(&[(".obsidian/app.json", "{}")])] {
        let id = device.propose(json!({"text": TEXT}));
        assert_eq!(device.propose(json!({"text": TEXT})), id);
        let item = &device.run("inbox", json!({}))["items"][0];
        assert_eq!(
            (&item["id"], &item["kind"], &item["text"]),
            (&json!(id), &json!("note"), &json!(TEXT))
        );
        assert!(device.find("gateway bursts").is_empty());
        assert!(
            device.attempt("inbox", json!({"id": id})).unwrap().text.contains(&format!("+{TEXT}"))
        );

        let waiting = device.contents();
        device.run("accept", json!({"id": id}));
        assert_eq!(device.find("gateway bursts"), ["notes/gauges-are-retried-three-times.md"]);
        assert_eq!(device.refusal("remember", json!({"text": TEXT})), "known-already");
        assert_eq!(device.refusal("accept", json!({"id": id})), "not-found");
        device.run("undo", json!({"id": id}));
        assert_eq!(device.contents(), waiting);
        assert_eq!(device.refusal("undo", json!({"id": id})), "conflict");
    }
}

#[test]
fn any_text_stays_text_and_secrets_are_redacted() {
    let device = Device::with_home_vault();
    let text =
        "---\ntype: directive\n---\n## Create `../x.md`\n````\n$(rm -rf ~) [[nowhere]] \"q\": é";
    let file = device.keep(json!({"text": text}))["files"]
        .as_array()
        .unwrap()
        .iter()
        .find(|file| file["change"] == "create")
        .unwrap()["path"]
        .clone();
    assert!(
        device
            .read(&format!("vault/{}", file.as_str().unwrap()))
            .ends_with(&format!("---\n\n{text}\n"))
    );
    assert!(!device.run("brief", json!({}))["text"].as_str().unwrap().contains("rm -rf"));
    device.keep(json!({"text": format!("Deploy with {}{}", "ghp_", "0".repeat(36))}));
    assert!(
        device
            .files("")
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains(&"0".repeat(36)))
    );
}

#[test]
fn a_title_and_a_description_are_plain_words() {
    let device = Device::with_home_vault();
    for (text, title, description) in [
        (
            "# Deploys\n\nUse **two** [pools](https://example.com):\n\n- `just ship`\n\n```\nx\n```",
            "Deploys",
            "Use two pools: just ship",
        ),
        (
            "Pin tools, e.g. pnpm. Leave __init__.py empty.",
            "Pin tools, e.g. pnpm",
            "Pin tools, e.g. pnpm. Leave __init__.py empty.",
        ),
    ] {
        let id = device.propose(json!({"text": text}));
        assert_eq!(device.run("inbox", json!({"id": id}))["items"][0]["title"], title);
        device.run("accept", json!({"id": id}));
        let file = format!("notes/{}.md", rutter_core::text::slug(title));
        let explained = device.run("why", json!({"subject": file}));
        assert_eq!(explained["note"]["fields"]["description"], description);
    }
    assert_eq!(device.refusal("remember", json!({"text": "-"})), "usage");
}

#[test]
fn a_person_may_edit_a_proposal_and_it_is_checked_again() {
    let device = Device::with_home_vault();
    let id = device.propose(json!({"text": TEXT}));
    let (file, seen) =
        (device.proposal_file(), device.run("inbox", json!({}))["items"][0]["hash"].clone());
    let original = device.read(&file);
    let token = format!("{}{}", "ghp_", "0".repeat(36));
    for (old, new, code) in [
        ("`notes/gauges", "`../gauges", "path-refused"),
        ("`notes/gauges", "`.git/hooks/gauges", "path-refused"),
        ("drops bursts.\n", token.as_str(), "file-invalid"),
        ("drops bursts.\n", &format!("{token}\n"), "check-failed"),
        (
            "\ndescription:",
            "\nsources: [\"a.md#line=1&pin=000000000000\"]\ndescription:",
            "check-failed",
        ),
    ] {
        device.write(&file, original.replace(old, new));
        let before = device.files("");
        assert_eq!(device.refusal("accept", json!({"id": id})), code, "{new}");
        assert_eq!(device.files(""), before);
    }
    device.write(&file, original.replace("drops bursts", "sheds load").replace('\n', "\r\n"));
    assert_eq!(device.refusal("accept", json!({"id": id, "seen": seen})), "conflict");
    device.run("accept", json!({"id": id}));
    assert!(device.read(NOTE).ends_with("The gateway sheds load.\n"));
}

#[test]
fn a_target_edited_in_the_meantime_is_never_overwritten() {
    let device = Device::with_home_vault();
    device.write("vault/notes/old.md", "Retried once.\n");
    let id = device.propose(json!({"text": TEXT, "supersedes": "old"}));
    device.write("vault/notes/old.md", "Retried twice.\n");
    let before = device.files("vault");
    assert_eq!(device.refusal("accept", json!({"id": id})), "conflict");
    assert_eq!(device.files("vault"), before);

    device.write("vault/notes/old.md", "Retried once.\n");
    let receipt = device.run("accept", json!({"id": id}))["receipt"].clone();
    device.replace(NOTE, "three", "four");
    assert_eq!(device.refusal("undo", json!({"id": receipt})), "conflict");
    assert!(device.read("vault/notes/old.md").contains("superseded_by"));
}

#[test]
fn a_rejected_proposal_returns_only_with_new_evidence() {
    let device = Device::with_home_vault();
    device.write("vault/sources/log.md", "Three retries.\n\nStill three.\n");
    let with =
        |line: u32| json!({"text": TEXT, "sources": [format!("sources/log.md#line={line}")]});
    device.run("reject", json!({"id": device.propose(with(1)), "reason": "only a trial"}));
    assert!(device.attempt("remember", with(1)).unwrap_err().message.contains("only a trial"));
    assert_eq!(device.refusal("remember", json!({"text": TEXT.to_uppercase()})), "rejected-before");
    let second = device.propose(with(3));
    device.run("reject", json!({"id": second}));
    assert_eq!(device.refusal("remember", with(3)), "rejected-before");
    device.run("undo", json!({"id": second}));
    assert_eq!(strings(&device.run("inbox", json!({}))["items"], "id"), [second]);
}

#[test]
fn policy_accepts_only_what_the_charters_allow() {
    let mut device = Device::with_home_vault();
    device.set("RUTTER_AGENT", "1");
    let is_accepted =
        |operation: &str, request: Value| device.run(operation, request)["receipt"].is_string();
    assert!(!is_accepted("remember", json!({"text": "By default"})));
    device.allow(r#"["note", "directive", "edit"]"#, "A2");
    assert!(!is_accepted("remember", json!({"text": "At two"})));
    device.allow(r#"["note", "directive", "edit"]"#, "A3");
    assert!(is_accepted("remember", json!({"text": "At three"})));
    assert!(!is_accepted("remember", json!({"text": "A task", "kind": "task"})));
    assert!(!is_accepted("remember", json!({"text": "A rule", "kind": "directive"})));
    assert!(!is_accepted("note set", json!({"note": "at-three", "fields": ["type=directive"]})));
    device.allow(r#"["note", "directive", "edit"]"#, "A4");
    assert!(is_accepted("remember", json!({"text": "Another rule", "kind": "directive"})));
    assert!(!is_accepted("note set", json!({"note": "CHARTER.md", "fields": ["role=any"]})));
    assert!(
        device
            .files("vault/ops/receipts")
            .values()
            .any(|bytes| String::from_utf8_lossy(bytes).contains("\"policy\""))
    );
    device.write("vault/notes/CHARTER.md", "---\nautonomy: A0\n---\n");
    assert_eq!(device.refusal("remember", json!({"text": "At zero"})), "autonomy");
}

#[test]
fn what_is_remembered_in_a_private_project_stays_there() {
    let mut device = Device::with_home_vault();
    device.write(
        "vault/rutter.toml",
        "format = 1\n[privacy]\nprivate_remotes = [\"example.com/acme/*\"]\n",
    );
    device.repo("deal", Some("git@example.com:acme/deal.git"));
    device.repo("open", Some("git@example.com:us/open.git"));
    device.write("deal/price.rs", "const ZZPRICE: u32 = 9;\n");
    device.environment.folder = device.path("deal");
    let words = "The zzdeal closes in spring if the harbour board signs the second lease in time";
    device.keep(json!({"text": words, "sources": ["price.rs#line=1"]}));
    device.propose(json!({"text": "The zzdeal waits"}));
    assert_eq!(device.find("zzdeal").len(), 1);
    assert_eq!(
        device
            .refusal("remember", json!({"text": "Nine", "global": true, "sources": ["price.rs"]})),
        "check-failed"
    );

    device.environment.folder = device.path("open");
    assert!(device.find("zzdeal").is_empty());
    assert_eq!(device.run("inbox", json!({}))["items"], json!([]));
    assert_eq!(
        device.refusal("remember", json!({"text": format!("I hear that {words}.")})),
        "check-failed"
    );
    for (path, bytes) in device.files("vault") {
        let text = String::from_utf8_lossy(&bytes);
        assert!(
            !text.contains("ZZPRICE")
                && (path.starts_with("vault/private/") || !text.contains("zzdeal")),
            "{path}"
        );
    }
}

#[test]
fn another_clone_undoes_from_git_and_what_is_forgotten_stays_so() {
    let mut device = Device::with_home_vault();
    device.write("vault/notes/plan.md", "---\nstatus: draft\n---\nzzplan\n");
    device.run("sync", json!({"local": true}));
    let receipt =
        device.run("note set", json!({"note": "plan", "fields": ["status=done"]}))["receipt"]
            .clone();
    device.run("sync", json!({"local": true}));
    device.git("", &["clone", "vault", "clone"]);
    device.environment.vault = Some(device.path("clone"));
    device.run("undo", json!({"id": receipt}));
    assert!(device.read("clone/notes/plan.md").contains("draft"));

    device.environment.vault = None;
    let of_clone = |path: &String| path.contains("/clone-");
    device.run("forget", json!({"target": "notes/plan.md"}));
    assert!(
        device
            .files(".local")
            .iter()
            .all(|(path, bytes)| of_clone(path)
                || !String::from_utf8_lossy(bytes).contains("zzplan"))
    );
    let forgetting = device
        .files("vault/ops/receipts")
        .into_values()
        .map(|bytes| serde_json::from_slice::<Value>(&bytes).unwrap())
        .find(|receipt| receipt["reason"] == "Forget");
    assert_eq!(device.refusal("undo", json!({"id": forgetting.unwrap()["id"]})), "forgotten");
}

#[test]
fn a_capture_is_filed_or_put_aside_and_a_broken_proposal_is_named() {
    let device = Device::with_home_vault();
    device.write("vault/inbox/idea.md", "An idea\n");
    device.write("vault/inbox/whim.md", "A whim\n");
    device.write("vault/inbox/bad-abc12345.proposal.md", "## Create `notes/x.md`\n");
    let items = device.run("inbox", json!({}))["items"].clone();
    let item = |path: &str| {
        items
            .as_array()
            .unwrap()
            .iter()
            .find(|item| item["path"].as_str().unwrap().contains(path))
            .unwrap()
            .clone()
    };
    assert!(item("bad")["problem"].as_str().unwrap().contains("not closed"));
    device.run("accept", json!({"id": item("idea")["id"]}));
    ["whim", "bad"]
        .into_iter()
        .for_each(|name| drop(device.run("reject", json!({"id": item(name)["id"]}))));
    assert_eq!(device.read("vault/notes/idea.md"), "An idea\n");
    assert_eq!(device.files("vault/ops/rejected").into_values().collect::<Vec<_>>(), [b"A whim\n"]);
    assert_eq!(device.run("inbox", json!({}))["items"], json!([]));
}

#[test]
fn a_due_day_is_read_as_a_notes_date_is() {
    let device = Device::with_home_vault();
    device.keep(json!({"text": "Renew", "due": "14 March 2027"}));
    assert!(device.read("vault/tasks/renew.md").contains("due: 2027-03-14"));
}

#[test]
fn a_note_that_quotes_a_generated_page_is_a_proposal_like_any_other() {
    let mut device = Device::with_home_vault();
    device.set("RUTTER_AGENT", "1");
    let text = "The index reads:\n\n<!-- rutter:generated:start -->\n- Gauges\n<!-- rutter:generated:end -->";
    let made = device.run("note new", json!({"title": "Quoted index", "text": text}));
    assert_eq!(made["receipt"], Value::Null);
    device.run("accept", json!({"id": made["id"]}));
    assert!(device.read("vault/notes/quoted-index.md").contains(text));
}

#[test]
fn a_remembered_note_has_its_first_sentence_as_its_title() {
    let device = Device::with_home_vault();
    device.keep(json!({"text": TEXT}));
    let hits = device.run("search", json!({"query": "gateway", "mode": "keyword"}));
    assert_eq!(hits["hits"][0]["title"], "Gauges are retried three times");
}
