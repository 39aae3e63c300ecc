//! Another program's database is read while that program has it open.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use rusqlite::Connection;
use rutter_hosts::Host;
use rutter_hosts::transcript::all_in;

fn files(folder: &Path) -> BTreeMap<std::path::PathBuf, Vec<u8>> {
    let read = |entry: fs::DirEntry| (entry.path(), fs::read(entry.path()).unwrap());
    fs::read_dir(folder).unwrap().flatten().map(read).collect()
}

#[test]
fn what_is_only_in_the_log_is_read_and_nothing_is_locked_changed_or_added() {
    let folder = tempfile::TempDir::with_prefix("50% of #1").unwrap();
    let path = folder.path().join("opencode.db");
    let owner = Connection::open(&path).unwrap();
    owner.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE session (id); INSERT INTO session VALUES ('a')").unwrap();
    let unchanged = |sessions: usize| {
        let before = files(folder.path());
        assert_eq!(all_in(Host::Opencode, &path).unwrap().len(), sessions);
        assert!(files(folder.path()) == before);
    };
    unchanged(1);
    // A reader that took a lock would be refused now.
    owner
        .execute_batch("PRAGMA locking_mode = EXCLUSIVE; INSERT INTO session VALUES ('b')")
        .unwrap();
    owner.execute_batch("BEGIN EXCLUSIVE; INSERT INTO session VALUES ('c')").unwrap();
    unchanged(2);
    owner.execute_batch("COMMIT; PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    unchanged(3);
    drop(owner);
    unchanged(3);
}

#[test]
fn a_file_that_is_no_database_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("opencode.db"),
        "not a database, but long enough to be taken for one",
    )
    .unwrap();
    assert!(all_in(Host::Opencode, &folder.path().join("opencode.db")).is_err());
}
