//! Syncing clones through git.

use std::fs;
use std::process::{Output, Stdio};

use serde_json::{Value, json};

use crate::home::{Home, eventually, succeeded};

/// A bare remote, and machines that each have a clone of one vault.
pub fn clones<const N: usize>() -> (Home, [Home; N]) {
    let (server, machines) = (Home::new(), std::array::from_fn(|_| Home::new()));
    server.git("", &["init", "--bare", "--initial-branch=main", "vault.git"]);
    let url = server.path("vault.git").display().to_string();
    for (number, machine) in machines.iter().enumerate() {
        if number == 0 {
            machine.json(&["init", "vault", "--yes"]);
            machine.git("vault", &["remote", "add", "origin", &url]);
            machine.write("vault/notes/shared.md", "---\ntags: [a]\n---\none\n\ntwo\n\nthree\n");
            machine.json(&["sync"]);
        } else {
            machine.git("", &["clone", &url, "vault"]);
            machine.json(&["init", "vault"]);
        }
    }
    (server, machines)
}

pub fn sync_in_turn(machines: &[&Home]) {
    machines.iter().for_each(|machine| drop(machine.run_in("", &["sync"])));
}

impl Home {
    pub fn sync(&self) -> Output {
        self.rutter(&["sync", "--json"]).output().unwrap()
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_default()
    }

    /// A session that commits `subject` in a repository with this remote.
    pub fn session(&self, remote: &str, subject: &str) {
        let folder = remote.rsplit('/').next().unwrap();
        if !self.path(folder).exists() {
            self.git("", &["init", folder]);
            self.git(folder, &["remote", "add", "origin", remote]);
        }
        let hook = |name: &str| {
            let event =
                json!({"hook_event_name": name, "session_id": subject, "cwd": self.path(folder)});
            succeeded(
                self.hook(&["hook", "--host", "claude"], &event.to_string())
                    .wait_with_output()
                    .unwrap(),
            )
        };
        hook("SessionStart");
        self.git(
            folder,
            &[
                "-c",
                "user.name=test",
                "-c",
                "user.email=test@example.com",
                "commit",
                "--allow-empty",
                "-m",
                subject,
            ],
        );
        hook("SessionEnd");
    }

    /// Every object of a repository, reachable or not.
    pub fn objects(&self, folder: &str) -> String {
        let mut git = self.command("git");
        git.current_dir(self.path(folder)).args(["cat-file", "--batch-all-objects", "--batch"]);
        String::from_utf8_lossy(&git.output().unwrap().stdout).into_owned()
    }
}

#[test]
fn three_clones_converge_with_every_record_and_no_private_byte() {
    let (server, machines) = clones::<3>();
    machines[0].json(&["privacy", "add", "example.com/zzclient"]);
    machines[0].json(&["sync"]);
    // The others have not heard of the pattern when they work for the client.
    for (number, machine) in machines.iter().enumerate() {
        for round in 0..2 {
            machine.session("git@example.com:me/api", &format!("Public {number}.{round}"));
            machine.session(
                "https://example.com/zzclient/zzjob",
                &format!("zzsecret {number}.{round}"),
            );
        }
    }
    let racing: Vec<_> =
        machines.iter().map(|machine| machine.rutter(&["sync"]).spawn().unwrap()).collect();
    racing.into_iter().for_each(|sync| drop(succeeded(sync.wait_with_output().unwrap())));
    machines.iter().for_each(|machine| drop(succeeded(machine.sync())));

    let head = server.git("vault.git", &["rev-parse", "main"]);
    for machine in &machines {
        assert_eq!(machine.json(&["sync"])["committed"], json!([]));
        assert_eq!(
            (
                machine.git("vault", &["rev-parse", "HEAD"]),
                machine.git("vault", &["status", "--porcelain"])
            ),
            (head.clone(), String::new())
        );
        let listed = machine.json(&["sessions"])["sessions"].to_string();
        assert_eq!(
            (listed.matches("Public ").count(), listed.matches("zzsecret ").count()),
            (6, 2)
        );
        assert_eq!(
            machine.git("vault", &["grep", "-h", "Public", "--", "ops/log"]).lines().count(),
            6
        );
        assert_eq!(machine.json(&["check"])["findings"], json!([]));
    }
    for objects in
        machines.iter().map(|machine| machine.objects("vault")).chain([server.objects("vault.git")])
    {
        assert!(
            objects.contains("Public 2.1")
                && ["zzclient", "zzjob", "zzsecret"].iter().all(|word| !objects.contains(word))
        );
    }
}

#[test]
fn a_real_conflict_keeps_both_versions_and_becomes_a_finding() {
    let (_server, [one, two]) = clones();
    let edit = |machine: &Home, old, new| {
        machine.write(
            "vault/notes/shared.md",
            &machine.read("vault/notes/shared.md").replace(old, new),
        )
    };
    edit(&one, "one", "ONE");
    edit(&two, "three", "THREE");
    one.json(&["privacy", "add", "--plain", "a.example.com"]);
    two.json(&["privacy", "add", "--plain", "b.example.com"]);
    for machine in [&one, &two, &one] {
        succeeded(machine.sync());
    }
    assert!(one.read("vault/notes/shared.md").ends_with("ONE\n\ntwo\n\nTHREE\n"));
    assert_eq!(one.json(&["privacy"])["patterns"], json!(["b.example.com", "a.example.com"]));

    edit(&one, "[a]", "[first]");
    edit(&two, "[a]", "[second]");
    fs::remove_file(one.path("vault/self/goals.md")).unwrap();
    two.write("vault/self/goals.md", "Edited");
    succeeded(one.sync());
    let clashed = two.sync();
    assert_eq!(clashed.status.code(), Some(1));
    let copy = serde_json::from_slice::<Value>(&clashed.stdout).unwrap()["conflicts"][0]["copy"]
        .as_str()
        .unwrap()
        .to_owned();
    succeeded(one.sync());
    for machine in [&one, &two] {
        assert!(
            machine.read("vault/notes/shared.md").contains("[second]")
                && machine.read(&format!("vault/{copy}")).contains("[first]")
        );
        assert_eq!(machine.read("vault/self/goals.md"), "Edited");
        let findings = machine.rutter(&["check"]).output().unwrap().stdout;
        assert!(String::from_utf8_lossy(&findings).contains("sync-conflict"));
    }
    assert!(!one.objects("vault").contains("<<<<<<<"));
}

#[test]
fn a_vault_inside_a_code_repository_leaves_the_users_work_alone() {
    let home = Home::with_project();
    home.git("", &["init", "--bare", "remote.git"]);
    home.git("api", &["remote", "add", "origin", "../remote.git"]);
    home.git("api", &["push", "-u", "origin", "HEAD"]);
    home.git("", &["clone", "remote.git", "mate"]);
    home.write("mate/context/notes/theirs.md", "theirs");
    for arguments in [&["add", "."][..], &["commit", "-m", "Note"], &["push"]] {
        home.git("mate", arguments);
    }
    home.json(&["init", "api/context", "--yes"]);
    home.write("api/staged.rs", "staged");
    home.git("api", &["add", "staged.rs"]);
    home.write("api/README.md", "dirty");
    let sync = || home.json(&["sync", "--vault", "api/context"]);
    assert_eq!(sync()["pulled"], 1);
    assert_eq!(home.git("api", &["status", "--porcelain"]), " M README.md\nA  staged.rs\n");

    home.git("api", &["commit", "-m", "Not ready"]);
    home.write("api/context/notes/mine.md", "mine");
    assert_eq!(
        (sync()["pushed"].clone(), home.objects("remote.git").contains("Not ready")),
        (json!(0), false)
    );
}

#[test]
fn a_remote_that_hangs_ends_at_the_deadline_and_doctor_says_so() {
    let (_server, [home]) = clones();
    home.git("vault", &["remote", "set-url", "origin", "git@example.invalid:vault.git"]);
    home.git(
        "vault",
        &[
            "config",
            "core.sshCommand",
            &format!("echo $$ > {}; exec sleep 600 #", home.path("ssh.pid").display()),
        ],
    );
    home.git("vault", &["config", "ssh.variant", "ssh"]);
    home.write("vault/notes/new.md", "new");
    let hung = home.rutter(&["sync", "--timeout", "4"]).output().unwrap();
    assert!(
        hung.status.code() == Some(3)
            && String::from_utf8_lossy(&hung.stderr).contains("did not finish in time")
    );
    assert_eq!(home.git("vault", &["status", "--porcelain"]), "");
    eventually("the stand-in for SSH has ended", || {
        let mut ps = home.command("ps");
        let state = ps
            .args(["-o", "stat=", "-p", home.read("ssh.pid").trim()])
            .stderr(Stdio::null())
            .output()
            .unwrap()
            .stdout;
        state.trim_ascii().first().is_none_or(|&state| state == b'Z')
    });
    let doctor = home.rutter(&["doctor"]).output().unwrap();
    assert!(
        doctor.status.code() == Some(1)
            && String::from_utf8_lossy(&doctor.stdout).contains("git fetch")
    );

    home.write("vault/.git/index.lock", "");
    assert!(String::from_utf8_lossy(&home.sync().stderr).contains("index.lock"));
}

#[test]
fn private_files_that_were_committed_by_force_are_not_pushed() {
    let (server, [home]) = clones();
    home.write("vault/private/deal.md", "zzsecret");
    home.git("vault", &["add", "--force", "private/deal.md"]);
    home.git(
        "vault",
        &["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Slip"],
    );
    assert_eq!(home.sync().status.code(), Some(1));
    assert!(!server.objects("vault.git").contains("zzsecret"));
}

#[test]
fn auto_sync_follows_a_session_in_the_background() {
    let (server, [home]) = clones();
    home.write("vault/rutter.toml", "[sync]\nauto = \"sync\"\n");
    home.session("git@example.com:me/api", "Unasked");
    eventually("the record is on the remote", || server.objects("vault.git").contains("Unasked"));
}

#[test]
fn a_private_file_that_was_pushed_by_hand_can_be_taken_out_again() {
    let (server, [home]) = clones();
    home.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
    home.write("vault/private/deal.md", "zzsecret");
    for arguments in [
        &["add", "--force", "private/deal.md"][..],
        &["commit", "-m", "Slip"],
        &["push"],
        &["rm", "--cached", "private/deal.md"],
        &["commit", "-m", "Take it out"],
    ] {
        home.git("vault", arguments);
    }
    assert_eq!(home.json(&["sync"])["pushed"], 1);
    assert!(!server.git("vault.git", &["ls-tree", "-r", "main"]).contains("deal.md"));
}

#[test]
fn what_cannot_or_must_not_be_committed_does_not_stop_a_sync() {
    let (_server, [home]) = clones();
    home.write("vault/notes/draft.md", "Staged, then deleted");
    home.git("vault", &["add", "notes/draft.md"]);
    fs::remove_file(home.path("vault/notes/draft.md")).unwrap();
    home.write("vault/notes/diary.md", "---\nVisibility: Private\n---\nzzsecret");
    home.git("vault", &["init", "sources/cloned"]);
    home.write("vault/sources/cloned/README.md", "A repository of its own");
    let reply = home.json(&["sync"]);
    assert_eq!(reply["committed"], json!([]));
    let named: Vec<_> =
        reply["left_out"].as_array().unwrap().iter().map(|file| &file["path"]).collect();
    assert_eq!(named, ["notes/diary.md", "sources/cloned/"]);
}
