//! Making a vault.

use rutter_ops::Exit;
use serde_json::json;

use crate::device::Device;

#[test]
fn init_never_overwrites_and_private_stays_out_of_git() {
    let device = Device::with(&[("AGENTS.md", "mine"), (".gitignore", "*.log")]);
    let before = device.files("vault");
    assert_eq!(device.attempt("init", json!({})).unwrap_err().exit(), Exit::Usage);
    assert!(
        device.run("init", json!({"dry_run": true}))["created"]
            .as_array()
            .unwrap()
            .contains(&"rutter.toml".into())
    );
    assert_eq!(device.files("vault"), before);

    assert_eq!(
        device.run("init", json!({"yes": true}))["kept"],
        json!(["AGENTS.md", ".gitignore"])
    );
    let after = device.files("vault");
    assert!(before.iter().all(|(path, bytes)| after[path] == *bytes));
    device.write("vault/private/client.md", "x");
    assert!(
        !device
            .git("vault", &["status", "--porcelain", "--untracked-files=all"])
            .contains("private")
    );
    assert_eq!(device.run("check", json!({}))["findings"], json!([]));
}

#[test]
fn the_first_vault_is_home_and_a_clone_is_registered_unchanged() {
    let mut device = Device::with(&[]);
    assert_eq!(device.run("init", json!({"yes": true}))["home"], true);
    device.git("vault", &["add", "."]);
    device.git("vault", &["commit", "-m", "Start"]);
    device.git("", &["clone", "vault", "clone"]);
    let before = device.files("clone");
    assert_eq!(device.run("init", json!({"folder": "../clone", "yes": true}))["home"], false);
    assert_eq!(device.files("clone"), before);

    let in_use = |device: &Device| {
        std::path::PathBuf::from(device.run("status", json!({}))["vault"].as_str().unwrap())
    };
    device.environment.folder = device.home.clone();
    assert_eq!(in_use(&device), device.path("vault"));
    device.environment.folder = device.path("clone/notes");
    assert_eq!(in_use(&device), device.path("clone"));
    device.set("RUTTER_VAULT", "~/vault/self");
    assert_eq!(in_use(&device), device.path("vault/self"));
    device.environment.vault = Some("../tasks".into());
    assert_eq!(in_use(&device), device.path("clone/tasks"));
}

#[test]
fn a_clone_with_nothing_checked_out_does_not_become_a_second_vault() {
    let device = Device::with_home_vault();
    device.git("vault", &["add", "."]);
    device.git("vault", &["commit", "-m", "Start"]);
    device.git("", &["init", "--bare", "--initial-branch=other", "remote.git"]);
    device.git("vault", &["push", "../remote.git", "HEAD:refs/heads/trunk"]);
    device.git("", &["clone", "remote.git", "clone"]);
    let request = json!({"folder": device.path("clone"), "yes": true});
    let refusal = device.attempt("init", request.clone()).unwrap_err();
    assert!(refusal.message.contains("nothing checked out"), "{}", refusal.message);
    device.git("clone", &["switch", "trunk"]);
    assert_eq!(device.run("init", request)["created"], json!([]));
}

#[test]
fn connect_backs_up_what_it_changes_and_refuses_what_it_cannot_read() {
    let device = Device::with(&[]);
    device.write(".claude/settings.json", "{\"model\": \"opus\",}");
    assert_eq!(
        device.attempt("connect", json!({"host": "claude"})).unwrap_err().exit(),
        Exit::Objection
    );
    assert_eq!(
        device.files(".claude").into_values().collect::<Vec<_>>(),
        [b"{\"model\": \"opus\",}"]
    );

    device.write(".claude/settings.json", "{\"model\": \"opus\"}");
    let backup = device.run("connect", json!({"host": "claude"}))["files"][0]["backup"].clone();
    assert_eq!(std::fs::read_to_string(backup.as_str().unwrap()).unwrap(), "{\"model\": \"opus\"}");
    let connected = device.files(".claude");
    device.run("connect", json!({"host": "claude"}));
    assert_eq!(device.files(".claude"), connected);
}
