//! `sync` pushes only what it has checked, as the user's git would, and names what it leaves out.

use serde_json::Value;

use crate::home::{Home, succeeded};
use crate::sync::{clones, sync_in_turn};

fn left_out(reply: &Value) -> Vec<&str> {
    reply["left_out"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap()).collect()
}

fn made_up_key() -> String {
    format!("ghp_{}", "q7Zr4Kd9Xw2Lm".repeat(3).get(..36).unwrap())
}

#[test]
fn each_file_that_stays_is_named_and_the_rest_is_pushed() {
    let (server, [home]) = clones();
    let held = [
        ("notes/ignored.md", "numbat\n".to_owned()),
        ("notes/key.md", format!("numbat {}\n", made_up_key())),
        ("notes/link.md", "See [[numbat-deal]].\n".into()),
        ("notes/mark.txt", "---\nvisibility: private\n---\nnumbat\n".into()),
        ("notes/slip.md", "\n---\nVisiblity:private\n\nnumbat\n".into()),
        ("notes/span.md", "The <private>numbat</private> pays.\n".into()),
        ("run.sh", "numbat\n".into()),
    ];
    held.iter().for_each(|(file, text)| home.write(&format!("vault/{file}"), text));
    home.write("vault/private/notes/numbat-deal.md", "Twelve.\n");
    home.write(".config/git/ignore", "ignored.md\n");
    let sent = ["talk.md", "clip.webm", "memo.flac", "photo.AVIF", "board.canvas"];
    sent.iter().for_each(|file| {
        home.write(&format!("vault/{file}"), "Write `<private>` and `</private>`.\n")
    });

    let reply = home.run_in("", &["sync"]);
    let mut named = left_out(&reply);
    named.sort_unstable();
    assert_eq!(named, held.map(|(file, _)| file));
    assert!(!server.received().contains("numbat"));
    let pushed = server.git("vault.git", &["ls-tree", "--name-only", "main"]);
    assert!(sent.iter().all(|file| pushed.contains(file)), "{pushed}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf_8_is_named() {
    use std::os::unix::ffi::OsStrExt;

    let (_server, [home]) = clones();
    let name = std::ffi::OsStr::from_bytes(b"caf\xe9.md");
    std::fs::write(home.path("vault/notes").join(name), "text").unwrap();
    assert_eq!(left_out(&home.run_in("", &["sync"])), ["notes/caf\u{fffd}.md"]);
}

#[test]
fn a_secret_that_was_committed_by_hand_and_then_removed_is_not_pushed() {
    let (server, [home]) = clones();
    home.write("vault/notes/deploy.md", &format!("Use {}.\n", made_up_key()));
    home.commit("vault", "With the key");
    home.write("vault/notes/deploy.md", "Use the key in the safe.\n");
    home.commit("vault", "Without it");
    home.run_in("", &["sync"]);
    assert!(server.received().contains("in the safe") && !server.received().contains("ghp_"));
}

#[test]
fn a_private_file_in_a_merge_commit_is_not_pushed() {
    let (server, [home]) = clones();
    home.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
    home.git("vault", &["switch", "--create", "side"]);
    home.commit("vault", "On the side");
    home.git("vault", &["switch", "main"]);
    home.git("vault", &["merge", "--no-ff", "--no-commit", "side"]);
    home.write("vault/private/notes/debt.md", "numbat\n");
    home.git("vault", &["add", "--force", "private/notes/debt.md"]);
    home.commit("vault", "Merge");
    assert!(home.printed_in("", &["sync"]).contains("a commit holds private/notes/debt.md"));
    assert!(!server.received().contains("numbat"));
}

#[test]
fn a_side_branch_is_pushed_under_its_own_name() {
    let (server, [home]) = clones();
    let main = server.git("vault.git", &["rev-parse", "main"]);
    for (branch, start) in [("plain", "main"), ("tracking", "origin/main")] {
        home.git("vault", &["switch", "--create", branch, start]);
        home.write("vault/notes/trial.md", branch);
        home.run_in("", &["sync"]);
        assert_eq!(server.git("vault.git", &["show", &format!("{branch}:notes/trial.md")]), branch);
        assert_eq!(server.git("vault.git", &["rev-parse", "main"]), main);
    }
}

#[test]
fn commits_and_merges_are_signed_if_the_user_signs() {
    let (server, [first, second]) = clones();
    succeeded(
        first
            .command("ssh-keygen")
            .args(["-q", "-t", "ed25519", "-N", "", "-f", "key"])
            .output()
            .unwrap(),
    );
    let key = first.path("key.pub");
    first.write(".gitconfig", &format!(
        "[user]\nname = test\nemail = test@example.com\nsigningkey = {key:?}\n[gpg]\nformat = ssh\n\
         [commit]\ngpgsign = true\n[log]\nshowSignature = true\n"
    ));
    second.write("vault/notes/second.md", "second");
    first.write("vault/notes/first.md", "first");
    sync_in_turn(&[&second, &first]);
    assert_eq!(server.git("vault.git", &["rev-list", "--merges", "--count", "main"]).trim(), "1");
    for commit in ["main", "main^1"] {
        assert!(
            server.git("vault.git", &["cat-file", "-p", commit]).contains("gpgsig"),
            "{commit}"
        );
    }
}

#[test]
fn a_note_that_is_marked_here_and_edited_elsewhere_stops_nothing_and_loses_nothing() {
    let (server, [first, second]) = clones();
    second.write("vault/notes/shared.md", "one\n\ntwo\n\nthree\n\nbilby\n");
    second.run_in("", &["sync"]);
    first.write("vault/notes/shared.md", "---\nvisibility: private\n---\none\n\nnumbat\n");
    first.write("vault/notes/other.md", "quoll\n");
    first.run_in("", &["sync"]);
    assert!(server.received().contains("quoll") && !server.received().contains("numbat"));
    assert!(first.stored().contains("numbat") && first.stored().contains("bilby"));
}

#[test]
fn a_vault_that_its_repository_ignores_is_refused_with_the_cause() {
    let home = Home::new();
    home.repository("dots", "");
    home.write("dots/.gitignore", "*\n");
    home.run_in("", &["init", "dots/vault", "--yes"]);
    assert!(home.printed_in("", &["sync"]).contains("ignores it"));
    assert!(home.printed_in("", &["doctor"]).contains("ignores it"));
}

#[test]
fn a_link_that_the_remote_has_seen_does_not_hold_its_note_back() {
    let (server, [home]) = clones();
    home.write("vault/notes/old.md", "See [[shared]].\n");
    home.run_in("", &["sync"]);
    home.write("vault/private/notes/shared.md", &home.read("vault/notes/shared.md"));
    std::fs::remove_file(home.path("vault/notes/shared.md")).unwrap();
    home.write("vault/notes/old.md", &(home.read("vault/notes/old.md") + "\nAsk the bilby.\n"));
    assert_eq!(left_out(&home.run_in("", &["sync"])), [""; 0]);
    assert!(server.received().contains("bilby"));
}

#[test]
fn an_edit_is_never_merged_into_another_note_that_looks_alike() {
    let (_server, [first, second]) = clones();
    let task = |title| {
        format!("---\ntype: task\ntitle: {title}\nstatus: open\ncreated: 2026-03-01\n---\n")
    };
    first.write("vault/tasks/old.md", &task("old"));
    sync_in_turn(&[&first, &second]);
    std::fs::remove_file(first.path("vault/tasks/old.md")).unwrap();
    first.write("vault/tasks/new.md", &task("new"));
    second.write("vault/tasks/old.md", &(task("old") + "\nAsk the bilby.\n"));
    first.run_in("", &["sync"]);
    assert_eq!(second.sync().status.code(), Some(1));
    assert_eq!(second.read("vault/tasks/new.md"), task("new"));
    assert!(second.read("vault/tasks/old.md").contains("bilby"));
}

#[test]
fn a_note_that_goes_into_private_before_it_is_pushed_leaves_no_name_behind() {
    let (server, [home]) = clones();
    for (name, is_by_hand) in [("numbat", false), ("bilby", true)] {
        let proposal =
            home.run_in("", &["remember", &format!("Mind the {name}."), "--title", name]);
        home.run_in("", &["sync", "--local"]);
        home.run_in("", &["accept", proposal["id"].as_str().unwrap()]);
        home.run_in("vault", &["note", "mv", name, &format!("notes/{name}-2.md")]);
        let [from, to] = ["", "private/"].map(|folder| format!("{folder}notes/{name}-2.md"));
        if is_by_hand {
            std::fs::rename(home.path("vault").join(from), home.path("vault").join(to)).unwrap();
        } else {
            home.run_in("vault", &["note", "mv", &from, &to]);
        }
        home.run_in("", &["sync"]);
        assert!(!server.received().contains(name), "{name}");
    }
}
