//! Sessions travel between machines through a remote that cannot read them.

use crate::checkouts::{answers, says};
use crate::home::Home;

const KEY: &str = ".local/share/rutter/archive-key.txt";

/// A remote, and two machines with vaults that know nothing of each other. The first is linked.
fn machines() -> (Home, String, [Home; 2]) {
    let (server, homes) = (Home::new(), [Home::new(), Home::new()]);
    server.git("", &["init", "--bare", "vault.git"]);
    let url = server.path("vault.git").display().to_string();
    for home in &homes {
        home.run_in("", &["init", "vault", "--yes"]);
        home.repository("site", "git@example.com:me/site.git");
    }
    homes[0].talk(
        "site",
        "first-one",
        &[says("Never feed the numbat after dark."), answers("Noted.")],
        None,
    );
    assert_eq!(homes[0].run_in("", &["archive", "link", &url])["sent"], 1);
    (server, url, homes)
}

fn join(home: &Home, url: &str, other: &Home) -> serde_json::Value {
    home.run_in("", &["archive", "link", url, "--key", other.path(KEY).to_str().unwrap()])
}

#[test]
fn a_session_is_found_on_the_second_machine_and_the_remote_holds_none_of_its_words() {
    let (server, url, [first, second]) = machines();
    assert!(second.printed_in("", &["archive", "link", &url]).contains("--key"));
    second.run_in("", &["backup", "save", "backup.tar.gz.age"]);
    let wrong = ["archive", "link", &url, "--key", ".local/share/rutter/backup-key.txt"];
    assert!(second.printed_in("", &wrong).contains("does not open"));
    assert_eq!(join(&second, &url, &first)["received"], 1);
    assert!(
        second
            .printed_in("site", &["search", "--mode", "keyword", "numbat"])
            .contains("after dark")
    );
    assert!(second.fire("site", "next", "SessionStart").contains("numbat"));

    // Both add while they are apart, and one session grows.
    let grown =
        [says("Never feed the numbat after dark."), answers("Noted."), says("Nor the bilby.")];
    first.talk("site", "first-one", &grown, None);
    second.talk("site", "second-one", &[says("Count the quolls.")], None);
    let before = server.git("vault.git", &["rev-list", "--all"]);
    for home in [&second, &first, &second] {
        home.run_in("", &["sync"]);
    }
    assert!(first.stored().contains("quolls") && second.stored().contains("nor the bilby"));
    let after = server.git("vault.git", &["rev-list", "--all"]);
    assert!(before.lines().all(|commit| after.contains(commit)));
    for word in ["numbat", "bilby", "quoll", "first-one", "example.com", "claude"] {
        assert!(!server.received().contains(word), "{word}");
    }
    for home in [&first, &second] {
        let idle = home.run_in("", &["archive", "sync"]);
        assert!(idle["sent"] == 0 && idle["received"] == 0, "{idle}");
    }
    assert_eq!(server.git("vault.git", &["rev-list", "--all"]), after);
}

#[test]
fn a_private_project_stays_home_unless_it_is_named_and_stays_private_where_it_arrives() {
    let (_server, url, [first, second]) = machines();
    first.run_in("", &["privacy", "add", "example.com/harbour"]);
    for name in ["ledger", "payroll"] {
        first.repository(name, &format!("git@example.com:harbour/{name}.git"));
        first.talk(name, name, &[says(&format!("Mind the {name}dunnart."))], None);
    }
    assert_eq!(first.run_in("", &["archive", "sync"])["held_back"], 2);
    assert!(
        first
            .printed_in("", &["archive", "link", &url, "--private", "leger"])
            .contains("no project")
    );
    assert_eq!(first.run_in("", &["archive", "link", &url, "--private", "ledger"])["sent"], 1);
    join(&second, &url, &first);
    assert!(
        second.stored().contains("ledgerdunnart") && !second.stored().contains("payrolldunnart")
    );
    second.repository("ledger", "git@example.com:harbour/ledger.git");
    let finds = |folder| {
        second
            .printed_in(folder, &["search", "--scope", "sessions", "--mode", "keyword", "mind"])
            .contains("dunnart")
    };
    assert!(finds("ledger") && !finds("site"));
}

#[test]
fn forgetting_travels_either_way_and_a_lost_archive_is_filled_again() {
    let (server, url, [first, second]) = machines();
    first.talk("site", "kept", &[says("Count the quolls.")], None);
    first.run_in("", &["archive", "sync"]);
    join(&second, &url, &first);
    second.run_in("", &["forget", "first-one"]);
    second.run_in("", &["archive", "sync"]);
    assert_eq!(first.run_in("", &["archive", "sync"])["forgotten"], 1);
    assert!(!first.stored().contains("numbat") && !second.stored().contains("numbat"));
    let branches = server.git("vault.git", &["for-each-ref", "--format=%(refname)"]);
    let files: String = branches
        .lines()
        .map(|it| server.git("vault.git", &["ls-tree", "-r", "--name-only", it]))
        .collect();
    assert_eq!(files.lines().filter(|file| !file.starts_with("forgotten/")).count(), 1);

    for folder in [".local/share/rutter/archive", "transcripts"] {
        std::fs::remove_dir_all(first.path(folder)).unwrap();
    }
    assert_eq!(first.run_in("", &["archive", "sync"])["received"], 1);
    assert!(first.stored().contains("quolls") && !first.stored().contains("numbat"));
}
