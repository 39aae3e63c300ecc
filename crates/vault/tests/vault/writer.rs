//! Writing plans to a vault.

use std::fs;
use std::time::Duration;

use jiff::Timestamp;
use rutter_core::plan::Plan;
use rutter_vault::write::{Receipt, VaultWriter};
use rutter_vault::{Error, disk};
use tempfile::TempDir;

use crate::{folder, open};

fn create(scratch: &TempDir, paths: &[&str]) -> Result<Option<Receipt>, Error> {
    let mut plan = Plan::new("test", "a reason");
    paths.iter().for_each(|path| plan.create(*path, "new"));
    VaultWriter::open(&open(scratch), &scratch.path().join("state"), Duration::ZERO)?
        .apply(&plan, Timestamp::UNIX_EPOCH)
}

#[test]
fn a_plan_leaves_a_receipt_and_repeating_it_does_nothing() {
    let scratch = folder(&[]);
    let receipt = create(&scratch, &["notes/a.md"]).unwrap().unwrap();
    let stored =
        fs::read(scratch.path().join(format!("vault/ops/receipts/1970-01/{}.json", receipt.id)))
            .unwrap();
    let stored: serde_json::Value = serde_json::from_slice(&stored).unwrap();
    assert_eq!(
        (&stored["actor"], &stored["files"][0]["path"]),
        (&"test".into(), &"notes/a.md".into())
    );
    assert!(create(&scratch, &["notes/a.md"]).unwrap().is_none());
}

#[test]
fn one_refused_edit_refuses_the_whole_plan() {
    let scratch = folder(&[("mine.md", "mine")]);
    let mut refused = vec![
        "mine.md",
        "../out.md",
        "/tmp/out.md",
        "a/../../out.md",
        ".git/hooks/x",
        "mine.md/below.md",
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("..", scratch.path().join("vault/up")).unwrap();
        refused.push("up/out.md");
        fs::create_dir(scratch.path().join("vault/.git")).unwrap();
        std::os::unix::fs::symlink(".git", scratch.path().join("vault/inner")).unwrap();
        refused.push("inner/planted.md");
    }
    for path in refused {
        assert!(create(&scratch, &["first.md", path]).is_err(), "{path}");
        assert!(
            !scratch.path().join("vault/first.md").exists()
                && !scratch.path().join("out.md").exists()
        );
    }
    assert_eq!(fs::read_to_string(scratch.path().join("vault/mine.md")).unwrap(), "mine");
}

#[test]
fn a_private_plan_leaves_nothing_outside_private() {
    let scratch = folder(&[]);
    create(&scratch, &["private/projects/client.md"]).unwrap();
    assert_eq!(disk::list(&scratch.path().join("vault")), [scratch.path().join("vault/private")]);
}

#[test]
fn only_one_writer_holds_the_door() {
    let scratch = folder(&[]);
    let vault = open(&scratch);
    let _first = VaultWriter::open(&vault, &scratch.path().join("state"), Duration::ZERO).unwrap();
    assert!(matches!(create(&scratch, &["a.md"]), Err(Error::Busy)));
}
