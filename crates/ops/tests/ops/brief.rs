//! The brief at the start of a session.

use serde_json::json;

use crate::device::{Device, strings};

fn furnished() -> Device {
    let mut device = Device::with_home_vault();
    device.environment.clock = || "2026-03-10T12:00:00Z".parse().unwrap();
    device.repo("api", Some("git@example.com:me/api.git"));
    for (path, text) in [
        (
            "projects/api.md",
            "---\ntype: project\nid: p1\nremotes: example.com/me/api\narea: work/backend\n---\n# Api\n## Status\nHalf done.",
        ),
        ("self/identity.md", "# Me\nA surveyor."),
        ("self/goals.md", "# Goals\n- Chart the bay"),
        ("tasks/low.md", "---\ntype: task\npriority: low\n---\n# Sweep"),
        (
            "tasks/high.md",
            "\u{feff}---\r\nPriority: 1\r\nproject: \"[[api]]\"\r\n---\r\nMend the pump",
        ),
        ("tasks/late.md", "---\ndue: 1 March 2026\n---\n# Renew the permit"),
        ("tasks/done.md", "---\nstatus: Done\n---\n# NOT finished work"),
        ("tasks/theirs.md", "---\nproject: web\n---\n# NOT our task"),
        ("notes/deep/utc.md", "---\ntype: directive\npaths: [src/**]\n---\nStore times in UTC."),
        ("notes/old.md", "---\ntype: directive\nstatus: superseded\n---\nNOT any more."),
        ("notes/web.md", "---\ntype: directive\nproject: web\n---\nNOT for us."),
        ("templates/task.md", "---\ntype: task\n---\n# NOT a task"),
        ("CHARTER.md", "---\nautonomy: A3\n---\n# Constitution\nBe exact."),
        ("work/CHARTER.md", "---\nautonomy: a2\nrole: Engineer\n---\nTest first."),
        ("work/backend/charter.md", "---\nautonomy: A4\n---\nNo new services."),
        ("home/CHARTER.md", "---\nautonomy: A0\n---\nNOT on the way."),
    ] {
        device.write(&format!("vault/{path}"), text);
    }
    device
}

#[test]
fn the_brief_says_what_concerns_the_project_most_important_first() {
    let mut device = furnished();
    let brief = device.next_brief("api");
    let order = [
        "Half done.",
        "Mend the pump",
        "Sweep",
        "Renew the permit (overdue since 2026-03-01",
        "A surveyor.",
        "Chart the bay",
        "(for src/**) Store times in UTC.",
        "A2: ",
        "Be exact.",
        "Role: Engineer",
        "No new services.",
        "notes/ 7",
    ];
    let places = order.map(|part| brief.find(part).unwrap_or_else(|| panic!("{part} in {brief}")));
    assert!(places.is_sorted() && !brief.contains("NOT"), "{brief}");
    for source in ["clear", "resume", "compact"] {
        assert_eq!(
            device.hook_with("SessionStart", "next", "api", json!({"source": source})),
            brief
        );
    }
    let subagent = device.hook("SubagentStart", "next", "api");
    assert!(
        subagent.contains("Store times in UTC.")
            && subagent.contains("A2: ")
            && !subagent.contains("Sweep")
    );
    let elsewhere = device.next_brief("");
    assert!(
        elsewhere.contains("Sweep") && elsewhere.contains("A3: ") && !elsewhere.contains("pump")
    );

    device.environment.folder = device.path("api");
    let parts = device.run("brief", json!({"explain": true}))["parts"].clone();
    let autonomy = strings(&parts, "title").iter().position(|title| title == "Autonomy").unwrap();
    assert_eq!(parts[autonomy]["from"], json!(["work/CHARTER.md"]));
}

#[test]
fn no_budget_is_exceeded_and_none_passes_the_hosts_cap() {
    let mut device = furnished();
    for number in 0..300 {
        device.write(&format!("vault/tasks/{number}.md"), format!("# {}", "語".repeat(90)));
    }
    device.environment.folder = device.path("api");
    for budget in [300, 700, 1_200, 4_000, 50_000] {
        let reply = device.run("brief", json!({"budget": budget}));
        let text = reply["text"].as_str().unwrap();
        assert!(
            text.chars().count() <= budget && text.len() < 10_000 && text.contains("Left out"),
            "{budget}: {text}"
        );
        assert!(budget < 700 || text.contains("Half done."), "{budget}: {text}");
        assert!(budget < 4_000 || text.contains("Store times in UTC.") && text.contains("A2: "));
    }
}

#[test]
fn a_project_vault_is_searched_at_once_and_injected_only_when_trusted() {
    let mut device = furnished();
    device.write("api/context/rutter.toml", "format = 1");
    device.write(
        "api/context/notes/rule.md",
        "---\ntype: directive\n---\nThe team lints pelicans before every release.",
    );
    device.git("api", &["add", "."]);
    device.commit("api", "Add the vault");
    device.git("api", &["worktree", "add", "../tree"]);
    device.environment.folder = device.path("api");
    let found = device.refs(json!({"query": "pelicans"}));
    assert_eq!(found, ["vault:project/notes/rule.md#line=4"]);
    assert!(
        device.run("show", json!({"refs": found}))["text"].as_str().unwrap().contains("pelicans")
    );
    let injected = |device: &Device, folder: &str| {
        let prompt = json!({"prompt": "does the team lint pelicans before a release?"});
        let recalled =
            device.hook_with("UserPromptSubmit", &rutter_vault::disk::random_id(6), folder, prompt);
        [device.next_brief(folder), recalled].map(|text| text.contains("pelicans"))
    };
    assert_eq!(injected(&device, "api"), [false; 2]);
    assert!(device.next_brief("api").contains("rutter trust"));

    device.run("trust", json!({}));
    assert_eq!([injected(&device, "api"), injected(&device, "tree")], [[true; 2]; 2]);
    device.work("api", "Work");
    assert_eq!(device.git("api", &["status", "--porcelain"]), "");
    device.environment.folder = device.path("api/context");
    assert_eq!(device.refs(json!({"query": "surveyor"})), ["vault:vault/self/identity.md#line=2"]);
    device.run("trust", json!({"revoke": true}));
    assert_eq!(injected(&device, "api"), [false; 2]);

    for (granted, revoked) in [("api", "tree"), ("tree", "api")] {
        device.run("trust", json!({"folder": device.path(granted)}));
        assert_eq!(injected(&device, revoked), [true; 2]);
        device.run("trust", json!({"folder": device.path(revoked), "revoke": true}));
        assert_eq!([injected(&device, "api"), injected(&device, "tree")], [[false; 2]; 2]);
    }
}

#[test]
fn doctor_tells_installed_from_firing_and_names_failures() {
    let device = Device::with_home_vault();
    let says = |name: &str| {
        let checks = device.run("doctor", json!({}))["checks"].clone();
        checks
            .as_array()
            .unwrap()
            .iter()
            .find(|check| check["name"] == name)
            .map(ToString::to_string)
            .unwrap_or_default()
    };
    assert!(says("hosts").contains("rutter setup") && says("model").contains("rutter index"));
    device.write(".claude/settings.json", "{}");
    assert!(says("claude").contains("not installed"));
    device.hook("SessionStart", "one", "");
    assert!(says("claude").contains("last fired just now"));
    rutter_ops::hook::log_failure(&device.environment, "the disk is full");
    assert!(
        says("failures").contains("the disk is full")
            && device.next_brief("").contains("1 hook failure")
    );
    std::fs::remove_dir_all(device.path("vault")).unwrap();
    assert!(says("vault").contains("\"error\""));
}

#[test]
fn templates_and_withheld_notes_are_no_part_of_a_brief() {
    let device = Device::with_home_vault();
    for (path, field) in [
        ("notes/kept", "status: active"),
        ("_templates/zzrule", "status: active"),
        ("notes/zzmisplaced", "visibility: private"),
        ("notes/zzforbidden", "epistemic_status: forbidden_for_use"),
    ] {
        let text = format!("---\ntype: directive\n{field}\n---\nHeed {path}.");
        device.write(&format!("vault/{path}.md"), text);
    }
    let brief = device.next_brief("");
    assert!(brief.contains("Heed notes/kept") && !brief.contains("/zz"), "{brief}");
}
