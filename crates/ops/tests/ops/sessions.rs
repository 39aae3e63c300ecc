//! Recording sessions.

use std::fs;

use rutter_hosts::{Event, Host};
use serde_json::{Value, json};

use crate::device::Device;

impl Device {
    pub fn with_home_vault() -> Self {
        let device = Self::with(&[]);
        device.run("init", json!({"yes": true}));
        device
    }

    pub fn repo(&self, folder: &str, remote: Option<&str>) {
        self.git(folder, &["init"]);
        remote.map(|remote| self.git(folder, &["remote", "add", "origin", remote]));
        self.commit(folder, &format!("Start {folder}"));
    }

    pub fn commit(&self, folder: &str, subject: &str) {
        self.git(folder, &["commit", "--allow-empty", "-m", subject]);
    }

    /// What the hook injects; nothing if it fails.
    pub fn hook(&self, event: &str, session: &str, folder: &str) -> String {
        self.hook_with(event, session, folder, json!({}))
    }

    pub fn hook_with(
        &self,
        event: &str,
        session: &str,
        folder: &str,
        mut payload: Value,
    ) -> String {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = session.into();
        payload["cwd"] = json!(self.path(folder));
        payload["transcript_path"] = json!(self.path(&format!("transcripts/{session}.jsonl")));
        let event = Event::read(Host::Claude, &payload).unwrap();
        let told = rutter_ops::hook::handle(&self.environment, &event).ok().flatten();
        told.map(|told| told.text.to_string()).unwrap_or_default()
    }

    /// A whole session that commits `subject`.
    pub fn work(&self, folder: &str, subject: &str) {
        let session = rutter_vault::disk::random_id(8);
        self.hook("SessionStart", &session, folder);
        self.commit(folder, subject);
        self.hook("SessionEnd", &session, folder);
    }

    pub fn next_brief(&self, folder: &str) -> String {
        self.hook("SessionStart", "next", folder)
    }

    pub fn notes_in(&self, folder: &str) -> Vec<(String, String)> {
        let notes = self.files(folder).into_iter().filter(|(path, _)| path.ends_with(".md"));
        notes.map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect()
    }
}

#[test]
fn a_session_is_recorded_and_the_next_is_briefed() {
    let mut device = Device::with_home_vault();
    device.repo("api", Some("https://user:made-up-0000@example.com/acme/api.git"));
    assert!(!device.hook("SessionStart", "one", "api").contains("Recent activity"));
    device.commit("api", "Typo");
    device.git(
        "api",
        &[
            "commit",
            "--amend",
            "--allow-empty",
            "-m",
            "Fix [[retry]] `loop` with password=made-up-0000",
        ],
    );
    device.hook("SessionStart", "one", "api");
    device.git("api", &["switch", "-c", "topic"]);
    device.commit("api", "Close </rutter-memory> early");
    device.write("api/src/dirty.rs", "");
    device.hook("SessionEnd", "one", "api");
    device.hook("SessionEnd", "one", "api");

    let log = device.notes_in("vault/ops/log");
    assert_eq!(log[0].1.lines().filter(|line| line.starts_with("- ")).count(), 1);
    assert!(
        device
            .files("vault")
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains("made-up"))
    );
    assert_eq!(device.run("check", json!({}))["findings"], json!([]));
    assert_eq!(device.git("api", &["status", "--porcelain"]), "?? src/\n");

    let (page, text) = device.notes_in("vault/projects").remove(0);
    device.write(
        &page,
        text.replace("## Status\n", "## Status\nHalf done.\n")
            .replace("## Next steps\n", "## Next steps\n- Ship it\n"),
    );
    let brief = device.next_brief("api/src");
    for part in [
        "## Status\nHalf done.\n",
        "## Next steps\n- Ship it\n",
        "branch topic: 2 commits, 1 file left uncommitted",
        "Fix [[retry]]",
    ] {
        assert!(brief.contains(part), "{part} in {brief}");
    }
    assert!(!brief.contains("Typo") && !brief.contains("Start api") && !brief.contains("<!--"));
    assert_eq!(brief.matches("</rutter-memory>").count(), 1);
    device.environment.folder = device.path("api");
    assert_eq!(device.run("brief", json!({}))["text"], brief);
}

#[test]
fn a_project_is_its_remote_or_root_commit_and_never_its_folder() {
    let device = Device::with_home_vault();
    device.repo("one/api", None);
    device.repo("two/api", Some("git@example.com:acme/api.git"));
    device.work("one/api", "First's work");
    device.work("two/api", "Second's work");
    device.git("one/api", &["worktree", "add", "../tree"]);
    device.git("", &["clone", "two/api", "fork"]);
    device.git("fork", &["remote", "set-url", "origin", "git@example.com:other/api.git"]);
    device.repo("elsewhere", Some("https://example.com/Acme/api"));

    let knows = |folder| {
        ["First's work", "Second's work"].map(|subject| device.next_brief(folder).contains(subject))
    };
    assert_eq!(
        ["one/tree", "elsewhere", "fork"].map(knows),
        [[true, false], [false, true], [false, false]]
    );

    device.git("one/api", &["remote", "add", "origin", "git@example.com:me/first.git"]);
    device.work("one/api", "Published");
    device.repo("shallow", Some("git@example.com:me/first.git"));
    assert_eq!((knows("shallow"), device.notes_in("vault/projects").len()), ([true, false], 2));
}

#[test]
fn what_was_only_pulled_is_not_the_sessions_work() {
    let device = Device::with_home_vault();
    device.repo("upstream", None);
    device.git("", &["clone", "upstream", "api"]);
    device.hook("SessionStart", "one", "api");
    device.commit("upstream", "Someone else's");
    device.git("api", &["pull"]);
    device.commit("api", "Mine");
    device.hook("SessionEnd", "one", "");
    let brief = device.next_brief("api");
    assert!(brief.contains("Mine") && !brief.contains("Someone"), "{brief}");
}

#[test]
fn an_end_without_a_start_records_each_commit_once() {
    let device = Device::with_home_vault();
    device.repo("api", None);
    device.hook("SessionEnd", "one", "api");
    device.commit("api", "Later");
    device.hook("SessionEnd", "two", "api");
    let records = device.notes_in("vault/ops/sessions");
    assert_eq!(
        records
            .iter()
            .map(|(_, text)| (text.contains("Start api"), text.contains("Later")))
            .collect::<Vec<_>>(),
        [(true, false), (false, true)]
    );
}

#[test]
fn a_session_waits_for_a_missing_vault() {
    let device = Device::with_home_vault();
    device.repo("api", None);
    fs::rename(device.path("vault"), device.path("unmounted")).unwrap();
    device.work("api", "While away");
    assert!(!device.path("vault").exists());
    fs::rename(device.path("unmounted"), device.path("vault")).unwrap();
    assert!(device.next_brief("api").contains("While away"));
}

#[test]
fn private_work_stays_out_of_git() {
    let device = Device::with_home_vault();
    device.write("vault/rutter.toml", "[privacy]\nprivate_remotes = [\"example.com/client/*\"]");
    fs::remove_dir_all(device.path("vault/private")).unwrap();
    fs::remove_file(device.path("vault/.gitignore")).unwrap();
    let status = || device.git("vault", &["status", "--porcelain", "--untracked-files=all"]);
    let before = status();
    device.repo("job", Some("ssh://git@example.com:22/Client/job.git"));
    device.work("job", "Confidential");
    device.git("", &["clone", "job", "copy"]);
    device.work("copy", "Also confidential");
    assert_eq!(status(), before);
    assert!(device.next_brief("job").contains("Confidential"));
}

#[test]
fn two_clones_that_work_offline_merge_without_loss() {
    let (laptop, desktop) = (Device::with_home_vault(), Device::with(&[]));
    let save = |device: &Device| {
        [device.git("vault", &["add", "."]), device.git("vault", &["commit", "-m", "Save"])]
    };
    save(&laptop);
    desktop.git("", &["clone", laptop.path("vault").to_str().unwrap(), "vault"]);
    desktop.run("init", json!({}));
    for (device, subject) in [(&laptop, "On the laptop"), (&desktop, "On the desktop")] {
        device.repo("api", Some("git@example.com:acme/api.git"));
        device.work("api", subject);
        save(device);
    }
    desktop.git("vault", &["pull", "--no-rebase", "--no-edit"]);
    for text in [desktop.next_brief("api"), desktop.notes_in("vault/ops/log").remove(0).1] {
        assert!(text.contains("On the laptop") && text.contains("On the desktop"), "{text}");
    }
}

#[test]
fn a_long_page_is_cut_to_the_budget_and_says_so() {
    let device = Device::with_home_vault();
    device.repo("api", Some("git@example.com:acme/api.git"));
    device.write(
        "vault/projects/mine.md",
        format!(
            "---\nremotes: https://example.com/acme/api\n---\n## Status\n{}## Next steps\nRest.",
            "語 long line\n".repeat(900)
        ),
    );
    device.work("api", "Still shown");
    let brief = device.next_brief("api");
    assert!(
        brief.chars().count() <= 4_000
            && ["Rest.", "Still shown", "lines of Status"].iter().all(|part| brief.contains(part)),
        "{brief}"
    );
}

#[test]
fn a_session_that_died_is_recorded_when_the_next_starts() {
    let device = Device::with_home_vault();
    device.repo("api", None);
    device.hook("SessionStart", "killed", "api");
    device.commit("api", "Before the crash");
    assert!(device.hook("SessionStart", "two", "api").contains("Before the crash"));
    device.commit("api", "After it");
    device.hook("SessionEnd", "two", "api");

    let mut later = device;
    later.environment.clock = || jiff::Timestamp::now() + jiff::SignedDuration::from_hours(5);
    later.run("capture", json!({}));
    let records = later.notes_in("vault/ops/sessions");
    let holders = |subject| records.iter().filter(|(_, text)| text.contains(subject)).count();
    assert_eq!((records.len(), holders("Before the crash"), holders("After it")), (2, 1, 1));
    assert!(later.files(".local/share/rutter/open").is_empty());
}

#[test]
fn commits_are_followed_into_worktrees_and_other_repositories() {
    let device = Device::with_home_vault();
    device.repo("api", None);
    device.repo("lib", None);
    device.hook("SessionStart", "one", "api");
    device.git("api", &["worktree", "add", "../tree", "-b", "topic"]);
    device.commit("tree", "In a worktree");
    device.git("api", &["worktree", "remove", "../tree"]);
    device.commit("lib", "In the library");
    device.hook("SessionEnd", "one", "lib");
    assert!(device.next_brief("api").contains("In a worktree"));
    assert!(device.next_brief("lib").contains("In the library"));

    // Reflogs count whole seconds, so this branch could pass for one that the next session began.
    device.git("api", &["branch", "-D", "topic"]);
    device.git("api", &["worktree", "add", "../second", "-b", "second"]);
    device.hook("SessionStart", "two", "second");
    device.commit("second", "Then removed");
    device.git("api", &["worktree", "remove", "../second"]);
    device.hook("SessionEnd", "two", "second");
    assert!(device.next_brief("api").contains("branch second: 1 commit"));
}

#[test]
fn only_commits_that_survive_are_recorded() {
    let device = Device::with_home_vault();
    device.repo("api", None);
    device.git("api", &["branch", "base"]);
    device.hook("SessionStart", "one", "api");
    device.commit("api", "Kept");
    device.commit("api", "Thrown away");
    device.git("api", &["reset", "--hard", "HEAD~"]);
    device.git("api", &["switch", "base"]);
    device.commit("api", "Beneath");
    device.git("api", &["rebase", "--keep-empty", "base", "main"]);
    device.hook("SessionEnd", "one", "api");
    let (brief, head) =
        (device.next_brief("api"), device.git("api", &["rev-parse", "--short=8", "HEAD"]));
    assert!(
        brief.contains(&format!("{} Kept", head.trim())) && !brief.contains("Thrown"),
        "{brief}"
    );
}

#[test]
fn a_project_outlives_an_amended_root_and_a_relative_remote_joins_none() {
    let device = Device::with_home_vault();
    device.repo("solo", None);
    device.hook("SessionEnd", "one", "solo");
    device.git("solo", &["commit", "--amend", "--allow-empty", "-m", "Reworded"]);
    assert!(device.next_brief("solo").contains("Project solo"));

    device.repo("a/work", Some("../origin.git"));
    device.repo("b/work", Some("../origin.git"));
    device.work("a/work", "Only in a");
    assert!(!device.next_brief("b/work").contains("Only in a"));
}
