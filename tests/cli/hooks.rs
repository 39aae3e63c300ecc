//! The hook command, as a host runs it.

use std::fs;
use std::process::Child;

use serde_json::{Value, json};

use crate::home::{Home, eventually, succeeded};

const HOOK: [&str; 3] = ["hook", "--host", "claude"];

fn event(home: &Home, name: &str, session: &str) -> String {
    json!({"hook_event_name": name, "session_id": session, "cwd": home.path("api")}).to_string()
}

/// Reads the hook's output to its end while its input stays open, as a host may.
fn finish(mut hook: Child) -> String {
    let _open = hook.stdin.take();
    succeeded(hook.wait_with_output().unwrap())
}

fn log_lines(home: &Home) -> usize {
    let logs = fs::read_dir(home.path("vault/ops/log")).unwrap().flatten();
    logs.map(|log| fs::read_to_string(log.path()).unwrap_or_default().matches("[record]").count())
        .sum()
}

#[test]
fn a_hook_exits_with_zero_and_prints_nothing_whatever_goes_wrong() {
    let home = Home::with_project();
    let start = event(&home, "SessionStart", "one");
    for input in ["", "{\"cwd\":", "not json", "[]", "{}", "{\"hook_event_name\":\"Unheard\"}"] {
        assert_eq!(finish(home.hook(&HOOK, input)), "", "{input}");
    }
    for arguments in [
        &["hook"][..],
        &["hook", "--host", "nobody"],
        &["--vault", "gone", "hook", "--host", "claude"],
    ] {
        assert_eq!(finish(home.hook(arguments, &start)), "", "{arguments:?}");
    }
    let despite_flags = finish(home.hook(&["--bogus", "hook", "--host=claude", "-x"], &start));
    assert!(despite_flags.contains("hook failures"), "{despite_flags}");
    home.write(".config/rutter/config.toml", "broken =");
    assert_eq!(finish(home.hook(&HOOK, &start)), "");
    assert!(
        fs::read_to_string(home.path(".local/share/rutter/hooks.log"))
            .unwrap()
            .contains("config.toml is not valid")
    );
}

#[test]
fn a_hook_prints_only_what_every_host_accepts() {
    let home = Home::with_project();
    finish(home.hook(&HOOK, &event(&home, "SessionEnd", "one")));
    let brief = |home: &Home| {
        serde_json::from_slice::<Value>(
            &home
                .rutter(&["brief", "--json"])
                .current_dir(home.path("api"))
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()["text"]
            .clone()
    };
    eventually("the session is recorded", || log_lines(&home) == 1);
    let printed: Value =
        serde_json::from_str(&finish(home.hook(&HOOK, &event(&home, "SessionStart", "two"))))
            .unwrap();
    assert_eq!(
        printed,
        json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": brief(&home)}})
    );
}

#[test]
fn a_hook_does_not_wait_for_the_vaults_lock() {
    let home = Home::with_project();
    let state = fs::read_dir(home.path(".local/share/rutter/vaults"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let lock = fs::File::open(state.join("write.lock")).unwrap();
    lock.lock().unwrap();
    for session in ["one", "two", "three"] {
        finish(home.hook(&HOOK, &event(&home, "SessionEnd", session)));
    }
    assert_eq!(log_lines(&home), 0);
    drop(lock);
    eventually("all three sessions are recorded", || log_lines(&home) == 3);
}

/// The processes whose home is `home`.
#[cfg(target_os = "linux")]
fn processes(home: &Home) -> usize {
    let mark = format!("HOME={}\0", home.path("").display().to_string().trim_end_matches('/'));
    let environments = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| fs::read(entry.path().join("environ")).ok());
    environments.filter(|bytes| String::from_utf8_lossy(bytes).contains(&mark)).count()
}

#[test]
#[cfg(target_os = "linux")]
fn two_hundred_events_store_every_session_and_leave_no_process() {
    let home = Home::with_project();
    let waiting = home.hook(&["mcp"], "");
    eventually("a process of this home is counted", || processes(&home) == 1);
    waiting.wait_with_output().unwrap();
    for batch in 0..25 {
        for name in ["SessionStart", "UserPromptSubmit", "PreCompact", "SessionEnd"] {
            let hooks = [0, 1].map(|lane| {
                let (session, file) = (format!("s{batch}-{lane}"), format!("{batch}-{lane}.jsonl"));
                let said = json!({"type": "user", "uuid": "u", "sessionId": session, "message": {"content": "Mind the gap"}});
                if name == "SessionStart" {
                    home.write(&file, &format!("{said}\n"));
                }
                let mut event: Value = serde_json::from_str(&event(&home, name, &session)).unwrap();
                (event["transcript_path"], event["prompt"]) = (json!(home.path(&file)), json!("mind the wide gap"));
                home.hook(&HOOK, &event.to_string())
            });
            hooks.into_iter().for_each(|hook| drop(finish(hook)));
        }
    }
    eventually("no process is left", || processes(&home) == 0);
    let digests = fs::read_dir(home.path(".local/share/rutter/archive")).unwrap().flatten();
    assert_eq!(
        digests.filter(|file| file.path().extension().is_some_and(|kind| kind == "md")).count(),
        50
    );
}

#[test]
fn a_corrupt_index_or_a_missing_vault_blocks_no_event() {
    let home = Home::with_project();
    home.write("vault/notes/gap.md", "Mind the wide gap at the harbour.");
    home.json(&["index", "--keyword"]);
    fn spoil(folder: &std::path::Path) {
        for file in fs::read_dir(folder).unwrap().flatten().map(|entry| entry.path()) {
            if file.is_dir() { spoil(&file) } else { fs::write(file, "spoilt").unwrap() }
        }
    }
    spoil(&home.path(".cache"));
    let send = |name: &str| {
        let mut event: Value = serde_json::from_str(&event(&home, name, "one")).unwrap();
        event["prompt"] = "mind the wide gap at the harbour".into();
        finish(home.hook(&HOOK, &event.to_string()))
    };
    eventually("the note is recalled", || send("UserPromptSubmit").contains("notes/gap.md"));
    fs::rename(home.path("vault"), home.path("gone")).unwrap();
    for name in [
        "SessionStart",
        "SubagentStart",
        "UserPromptSubmit",
        "PostToolUse",
        "PreCompact",
        "SessionEnd",
    ] {
        assert_eq!(send(name), "");
    }
}

#[test]
#[cfg(unix)]
fn a_private_session_stays_private_when_git_stops_answering_at_its_end() {
    let home = Home::with_project();
    home.git("api", &["remote", "add", "origin", "git@example.com:zzclient/zzjob.git"]);
    home.json(&["privacy", "add", "example.com/zzclient"]);
    finish(home.hook(&HOOK, &event(&home, "SessionStart", "one")));
    home.git("api", &["commit", "--allow-empty", "-m", "Ship the zzmerger"]);
    // Without its reflog, the first commit is known to git alone, as in a clone.
    let reflog = fs::read_to_string(home.path("api/.git/logs/HEAD")).unwrap();
    home.write("api/.git/logs/HEAD", &reflog.replace("commit (initial)", "clone: from here"));

    home.write("end.json", &event(&home, "SessionEnd", "one"));
    let mut hook = home.rutter(&HOOK);
    hook.env("PATH", path_with_git_that(&home, "*rev-list*|*remote*) exit 1"));
    succeeded(hook.stdin(fs::File::open(home.path("end.json")).unwrap()).output().unwrap());
    home.json(&["capture"]);
    let session = &home.json(&["sessions"])["sessions"][0];
    assert_eq!(session["commits"][0]["subject"], "Ship the zzmerger");
    assert_eq!(session["private"], true);
}

#[test]
#[cfg(target_os = "linux")]
fn a_hook_that_gives_up_leaves_no_git_running() {
    let home = Home::with_project();
    // In a worktree, git is asked whether the project's vault is trusted.
    home.git("api", &["worktree", "add", "../tree"]);
    home.write("tree/context/rutter.toml", "format = 1");
    let (name, folder) = ("UserPromptSubmit", home.path("tree"));
    let prompt = json!({"hook_event_name": name, "cwd": folder, "prompt": "mind the wide gap"});
    home.write("prompt.json", &prompt.to_string());
    let mut hook = home.rutter(&HOOK);
    hook.env("PATH", path_with_git_that(&home, "*) exec sleep 300"))
        .env("RUTTER_NO_BACKGROUND", "1");
    succeeded(hook.stdin(fs::File::open(home.path("prompt.json")).unwrap()).output().unwrap());
    eventually("no process is left", || processes(&home) == 0);
}

/// A `PATH` on which git is the real one, but for the arguments that a shell's `case` arm matches.
#[cfg(unix)]
fn path_with_git_that(home: &Home, arm: &str) -> String {
    let path = std::env::var("PATH").unwrap();
    let script = format!("#!/bin/sh\ncase \"$*\" in {arm};; esac\nPATH='{path}' exec git \"$@\"\n");
    home.write("bin/git", &script);
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    fs::set_permissions(home.path("bin/git"), executable).unwrap();
    format!("{}:{path}", home.path("bin").display())
}

#[test]
fn end_hooks_that_fire_at_once_record_a_commit_once() {
    let home = Home::with_project();
    finish(home.hook(&HOOK, &event(&home, "SessionStart", "one")));
    home.git("api", &["commit", "--allow-empty", "-m", "Fix the chart"]);
    let end = event(&home, "SessionEnd", "one");
    let hooks: Vec<Child> = (0..6).map(|_| home.hook(&HOOK, &end)).collect();
    hooks.into_iter().for_each(|hook| drop(finish(hook)));
    home.json(&["capture"]);
    assert_eq!(log_lines(&home), 1);
}

#[test]
#[ignore = "needs user namespaces, to mount a small disk"]
fn doctor_says_when_there_is_no_room_to_capture() {
    let home = Home::with_project();
    let script = "mkdir -p .local && mount -t tmpfs -o size=1m tmpfs .local && \"$0\" doctor; \
        echo FILLED; cat /dev/zero > .local/fill; \"$0\" doctor";
    let mut shell = home.command("unshare");
    let output =
        shell.args(["-rm", "sh", "-c", script, env!("CARGO_BIN_EXE_rutter")]).output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    let (before, after) = said.split_once("FILLED").unwrap();
    assert!(!before.contains("the disk is full") && after.contains("the disk is full"), "{said}");
}
