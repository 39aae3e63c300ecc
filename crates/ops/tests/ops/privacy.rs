//! Keeping private work out of git.

use serde_json::json;

use crate::device::{Device, strings};

fn with_client_work() -> Device {
    let device = Device::with_home_vault();
    device.repo("job", Some("git@example.com:zzclient/zzjob.git"));
    device.repo("mine", Some("git@example.com:me/mine.git"));
    device.work("job", "Ship the zzmerger");
    device.work("mine", "Tidy up");
    device.converse("at-work", "job", "The zzmerger is on Friday.");
    device
}

#[test]
fn adding_a_pattern_names_nobody_and_moves_what_was_recorded() {
    let device = with_client_work();
    assert_eq!(
        json!(device.attempt("privacy add", json!({"pattern": "*.example.com"})).unwrap_err())["code"],
        "usage"
    );
    let added = device.run("privacy add", json!({"pattern": "https://example.com/zzClient/*"}));
    assert_eq!(strings(&added["moved"], "name"), ["zzjob"]);
    assert!(
        device.run("privacy add", json!({"pattern": "example.com/zzclient/zzjob"}))["stored"]
            .is_null()
    );

    for (path, bytes) in
        device.files("vault").into_iter().filter(|(path, _)| !path.starts_with("vault/private/"))
    {
        let text = format!("{path} {}", String::from_utf8_lossy(&bytes));
        assert!(
            ["zzclient", "zzjob", "zzmerger"].iter().all(|name| !text.contains(name)),
            "{text}"
        );
    }
    let report = device.run("privacy", json!({}));
    assert_eq!(
        (&report["syncs"]["projects"], &report["held_back"]["projects"]),
        (&json!(["mine"]), &json!(["zzjob"]))
    );
    assert_eq!(
        (report["problems"].clone(), device.run("check", json!({}))["findings"].clone()),
        (json!([]), json!([]))
    );
    assert!(device.next_brief("job").contains("zzmerger"));
}

#[test]
fn private_work_reaches_no_other_projects_session() {
    let mut device = with_client_work();
    device.run("privacy add", json!({"pattern": "example.com/zzclient"}));
    device.write(
        "vault/private/notes/deal.md",
        "---\nproject: zzjob\n---\nThe zzmerger closes in spring, after the audit.",
    );
    device.write("vault/private/tasks/sign.md", "---\nproject: zzjob\n---\nSign the zzmerger");
    let mut seen_from = |folder: &str| {
        device.environment.folder = device.path(folder);
        let requests = [
            (
                "search",
                json!({"query": "zzmerger", "scope": "all", "mode": "keyword", "limit": 20}),
            ),
            ("search", json!({"query": "zzmerger friday", "mode": "keyword"})),
            ("sessions", json!({})),
            ("show", json!({"refs": ["session:at-work"]})),
            ("show", json!({"refs": ["private/**"]})),
            ("brief", json!({"project": "zzjob"})),
        ];
        let replies = requests.map(|(name, request)| {
            device.attempt(name, request).map(|answer| answer.json.to_string()).unwrap_or_default()
        });
        let prompt = json!({"prompt": "when does the zzmerger close, after the audit?"});
        let injected = [
            device.next_brief(folder),
            device.hook_with("UserPromptSubmit", folder, folder, prompt),
        ];
        replies
            .iter()
            .chain(&injected)
            .map(|text| text.contains("zzmerger") || text.contains("at-work"))
            .collect::<Vec<_>>()
    };
    assert_eq!(seen_from("mine"), [false; 8]);
    assert_eq!(seen_from("job"), [true; 8]);
    assert_eq!(seen_from("vault"), [true, true, true, true, true, true, false, false]);
}

#[test]
fn a_session_that_passes_through_a_private_repository_is_private() {
    let mut device = with_client_work();
    device.run("privacy add", json!({"pattern": "example.com/zzclient"}));
    device.hook("SessionStart", "wanders", "mine");
    device.converse("wanders", "job", "Compare the zzledger.");
    device.environment.folder = device.path("mine");
    assert!(
        device.digest("wanders").contains("zzledger") && device.find_said("zzledger").is_empty()
    );
}

#[test]
fn settings_that_cannot_be_read_fail_closed() {
    let device = Device::with_home_vault();
    device.repo("job", Some("git@example.com:zzclient/zzjob.git"));
    device.write("vault/rutter.toml", "[privacy]\nprivate_remotes = \"example.com/zzclient");
    device.work("job", "Ship the zzmerger");
    assert!(!device.holds("vault", "zzmerger"));

    device.write("vault/rutter.toml", "[privacy]\nprivate_remotes = [\"example.com/[other\"]");
    assert!(device.next_brief("job").contains("a privacy pattern cannot be read"));
    assert!(device.holds("vault/private", "zzmerger") && !device.holds("vault/ops", "zzmerger"));
    assert_eq!(device.attempt("privacy", json!({})).unwrap().exit, rutter_ops::Exit::Objection);
}

#[test]
fn a_session_in_a_repository_that_git_refuses_to_read_is_private() {
    let device = Device::with_home_vault();
    device.run("privacy add", json!({"pattern": "example.com/zzclient"}));
    device.repo("job", Some("git@example.com:zzclient/zzjob.git"));
    device.write("job/.git/config", "[broken");
    device.converse("live", "job", "The zzmerger is on Friday.");
    device.transcribe("past", "job", &[crate::archive::user("Plan the zzmerger.")]);
    device.import();
    for session in ["live", "past"] {
        assert!(device.digest(session).contains("private: true"), "{session}");
    }
}

#[test]
fn a_private_projects_files_move_and_a_later_one_outside_private_is_named() {
    let device = with_client_work();
    device.write("vault/tasks/sign.md", "---\nproject: zzjob\n---\nSign the zzmerger");
    device.write("vault/tasks/tidy.md", "---\nproject: mine\n---\nTidy up");
    let added = device.run("privacy add", json!({"pattern": "example.com/zzclient"}));
    assert!(added["moved"].to_string().contains("tasks/sign.md"));
    assert!(
        device.path("vault/private/tasks/sign.md").exists()
            && device.path("vault/tasks/tidy.md").exists()
    );
    device.write("vault/tasks/pay.md", "---\nproject: zzjob\n---\nPay for the zzmerger");
    assert!(device.run("privacy", json!({}))["problems"].to_string().contains("tasks/pay.md"));
    device.run("note mv", json!({"from": "tasks/pay.md", "to": "private/tasks/pay.md"}));
    assert_eq!(device.run("privacy", json!({}))["problems"], json!([]));
}

#[test]
fn a_pattern_is_added_to_settings_in_any_encoding() {
    let device = Device::with_home_vault();
    let text = "\u{feff}# Café\r\nformat = 1\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for old in [&utf16[..], text.as_bytes(), b"# Caf\xe9\nformat = 1\n"] {
        device.write("vault/rutter.toml", old);
        device.run("privacy add", json!({"pattern": "example.com/acme", "plain": true}));
        assert!(device.files("vault")["vault/rutter.toml"].starts_with(old));
        assert_eq!(device.run("privacy", json!({}))["patterns"], json!(["example.com/acme"]));
    }
}

#[test]
fn a_checkout_with_no_known_history_or_remote_may_be_a_private_project() {
    let device = Device::with_home_vault();
    device.repo("job", None);
    device.work("job", "Begin");
    let root = device.git("job", &["rev-list", "--max-parents=0", "HEAD"]);
    let (page, _) =
        device.files("vault/projects").into_iter().find(|(path, _)| path.ends_with(".md")).unwrap();
    device.write("vault/private/projects/job.md", device.read(&page));
    std::fs::remove_file(device.path(&page)).unwrap();
    // Git names no root commit of a shallow checkout, as when it runs out of time.
    device.write("job/.git/shallow", format!("{}\n", root.trim()));
    device.work("job", "Ship the zzmerger");

    let holders = device
        .files("vault")
        .into_iter()
        .filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains("zzmerger"));
    let holders: Vec<String> = holders.map(|(path, _)| path).collect();
    assert!(
        !holders.is_empty() && holders.iter().all(|path| path.starts_with("vault/private/")),
        "{holders:?}"
    );
}

#[test]
fn a_run_leaves_another_projects_private_orders_alone_even_if_its_runner_may_see_them() {
    let mut device = with_client_work();
    device.run("privacy add", json!({"pattern": "example.com/zzclient"}));
    device.write("job/terms.md", "The zzmerger closes in spring.\n");
    device.environment.folder = device.path("job");
    device.run("learn files", json!({"paths": ["terms.md"]}));
    let config = device.read(".config/rutter/config.toml");
    let runner = "[runners.any]\ncommand = [\"false\"]\nprivate = [\"*\"]\n";
    device.write(".config/rutter/config.toml", format!("{config}\n{runner}"));
    let mut run_in = |folder: &str| {
        device.environment.folder = device.path(folder);
        let calls = device.run("work run", json!({"with": "any"}))["calls"].clone();
        (calls, device.run("work", json!({}))["orders"][0]["attempts"].clone())
    };
    assert_eq!(run_in("job"), (json!(1), json!(1)));
    assert_eq!(run_in("mine"), (json!(0), json!(null)));
    assert_eq!(run_in("job"), (json!(1), json!(2)));
}
