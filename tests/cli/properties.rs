//! What must hold for any order of commands. The cases are seeded, so that a failure repeats.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::home::Home;
use crate::sync::clones;

const NOTES: [(&str, &[u8]); 3] = [
    ("tides", b"---\r\nstatus: draft # why\r\n---\r\nSee [[gauges]].\r\n"),
    ("gauges", b"\xef\xbb\xbf# Gauges\n\n[Buoys](buoys.md) and ![[tides]]"),
    ("buoys", b"Caf\xe9 [[tides|the tides]]\n"),
];

/// Every file but git's and the receipts, which an undo adds to.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_file() {
            files.insert(path.clone(), fs::read(path).unwrap());
        } else if !path.ends_with(".git") && !path.ends_with("receipts") {
            files.extend(contents(&path));
        }
    }
    files
}

/// A conflict makes a sync exit with 1, and is no failure here.
fn sync(machine: &Home) {
    let output = machine.rutter(&["sync"]).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
}

proptest! {
    #![proptest_config(Config {
        cases: 6,
        max_shrink_iters: 20,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn undoing_any_changes_in_reverse_restores_every_byte(steps in vec((0..5, 0..3usize), 3..8)) {
        let home = Home::new();
        home.json(&["init", "vault", "--yes"]);
        for (name, bytes) in NOTES {
            fs::write(home.path(&format!("vault/notes/{name}.md")), bytes).unwrap();
        }
        let mut history = Vec::new();
        for (number, (kind, which)) in steps.into_iter().enumerate() {
            let (note, other) = (NOTES[which].0, NOTES[(which + 1) % 3].0);
            let (title, folder) = (format!("Step {number}"), format!("notes/{number}/{note}.md"));
            let arguments = match kind {
                0 => vec!["note", "new", &title],
                1 => vec!["note", "set", note, "status=done"],
                2 => vec!["note", "mv", note, &folder],
                3 => vec!["note", "supersede", note, other],
                _ => vec!["task", "add", &title],
            };
            let before = contents(&home.path("vault"));
            let output = home.rutter(&["--json"]).args(arguments).output().unwrap();
            match serde_json::from_slice::<Value>(&output.stdout).unwrap()["receipt"].as_str() {
                Some(receipt) => history.push((receipt.to_owned(), before)),
                None => prop_assert!(contents(&home.path("vault")) == before),
            }
        }
        prop_assert!(!history.is_empty());
        for (receipt, before) in history.into_iter().rev() {
            home.json(&["undo", &receipt]);
            prop_assert!(contents(&home.path("vault")) == before);
        }
    }

    #[test]
    fn clones_converge_whatever_the_order_of_edits_and_syncs(
        steps in vec((0..3usize, 0..5), 6..12),
        order in Just(vec![0usize, 1, 2]).prop_shuffle(),
    ) {
        let (_server, machines) = clones::<3>();
        let mut marks = Vec::new();
        for (which, kind) in steps {
            let (machine, mark) = (&machines[which], format!("mark{}z", marks.len()));
            match kind {
                0 => drop(machine.json(&["note", "new", &mark, "--text", &mark])),
                1 => drop(machine.json(&["task", "add", &mark])),
                2 => {
                    let old = fs::read_to_string(machine.path("vault/notes/shared.md")).unwrap();
                    machine.write("vault/notes/shared.md", &format!("{old}\n{mark}\n"));
                }
                _ => {
                    sync(machine);
                    continue;
                }
            }
            marks.push(mark);
        }
        order.iter().chain(&order).for_each(|&which| sync(&machines[which]));
        let head = machines[0].git("vault", &["rev-parse", "HEAD"]);
        for machine in &machines {
            prop_assert_eq!(&machine.git("vault", &["rev-parse", "HEAD"]), &head);
            prop_assert_eq!(machine.git("vault", &["status", "--porcelain"]), "");
        }
        let kept = machines[0].git("vault", &["grep", "-h", "mark", "--", "notes", "tasks"]);
        prop_assert!(marks.iter().all(|mark| kept.contains(mark)), "{:?} in {}", marks, kept);
    }
}
