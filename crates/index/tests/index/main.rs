//! Tests that an index stays true to its folder.
#![allow(clippy::disallowed_methods, reason = "tests set up their own files and programs")]

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use rutter_index::search::{Corpus, Limit, Query, Ranking};
use rutter_index::{File, Index, Snapshot};

fn files(folder: &Path) -> Vec<File> {
    let file = |entry: fs::DirEntry| {
        let metadata = entry.metadata().unwrap();
        let path = entry.file_name().into_string().unwrap();
        File {
            path,
            location: entry.path(),
            extract: None,
            size: metadata.len(),
            changed: metadata.modified().unwrap(),
        }
    };
    fs::read_dir(folder).unwrap().flatten().map(file).collect()
}

fn update(index: &Index, folder: &Path) -> Snapshot {
    index.update(&files(folder), &|_, _| {}).unwrap().0
}

/// Each hit's path, text and exact score.
fn hits(snapshot: &Snapshot, query: &str) -> Vec<(String, String, f32)> {
    let mut query = Query::parse(query);
    let (corpus, _) = Corpus::new(vec![snapshot], |_, _| true).narrow(&mut query).unwrap();
    let citations =
        Ranking::new(&corpus, &query, None, Limit::Notes(10)).unwrap().cite(None).unwrap();
    citations.into_iter().map(|hit| (hit.entry.path.clone(), hit.text, hit.parts.total())).collect()
}

fn bytes_in(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| {
        if entry.path().is_dir() {
            bytes_in(&entry.path())
        } else {
            entry.metadata().unwrap().len()
        }
    };
    fs::read_dir(folder).unwrap().flatten().map(size).sum()
}

fn scratch() -> (tempfile::TempDir, tempfile::TempDir, Index) {
    let (notes, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let index = Index::at(cache.path());
    (notes, cache, index)
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn an_incremental_index_equals_a_rebuilt_one(
        steps in prop::collection::vec(("[abc]", prop::option::of("(---\nsuperseded_by: [abc]\n---\n)?((red|green|blue|# red) |\n\n){0,12}")), 1..10),
    ) {
        let ((notes, _cache, index), (_, _other, rebuilt)) = (scratch(), scratch());
        for (name, text) in steps {
            let file = notes.path().join(format!("{name}.md"));
            let _ = text.map_or_else(|| fs::remove_file(&file), |text| fs::write(&file, text));
            update(&index, notes.path());
        }
        let (updated, rebuilt) = (update(&index, notes.path()), update(&rebuilt, notes.path()));
        for query in ["red", "green blue", "\"red green\"", "blue -green"] {
            prop_assert_eq!(hits(&updated, query), hits(&rebuilt, query));
        }
    }

    #[test]
    fn no_query_is_an_error(queries in prop::collection::vec(r#"(["“”(){}*:\\+#'_. -]|NOT|OR|語|ส|é|a1|🧭){0,12}"#, 50)) {
        let (notes, _cache, index) = scratch();
        fs::write(notes.path().join("a.md"), "a1 語語 é NOT").unwrap();
        let snapshot = update(&index, notes.path());
        for query in queries {
            prop_assert!(hits(&snapshot, &query).len() <= 1);
        }
    }
}

#[test]
fn a_hit_is_never_served_from_text_that_the_file_has_lost() {
    let (notes, _cache, index) = scratch();
    fs::write(notes.path().join("a.md"), "the old words").unwrap();
    let snapshot = update(&index, notes.path());
    assert_eq!(hits(&snapshot, "old").len(), 1);
    fs::write(notes.path().join("a.md"), "the new words").unwrap();
    assert_eq!(hits(&snapshot, "old"), []);
    assert_eq!(snapshot.behind(&files(notes.path())), 1);
}

#[test]
fn the_index_does_not_grow_with_edits() {
    let (notes, cache, index) = scratch();
    let edit = |number: u64| {
        fs::write(notes.path().join("a.md"), format!("revision {number}")).unwrap();
        let live = update(&index, notes.path())
            .notes()
            .flat_map(|note| note.keys())
            .collect::<foldhash::HashSet<_>>();
        let dead = (1..20).map(|key| (number * 100 + key, vec![1.0; 384]));
        index
            .vectors("model")
            .append(&live.iter().map(|&key| (key, vec![1.0; 384])).chain(dead).collect::<Vec<_>>())
            .unwrap();
        index.vectors("model").tidy(&live).unwrap();
        assert!(live.iter().all(|&key| index.vectors("model").contains(key)));
        bytes_in(cache.path())
    };
    let sizes: Vec<u64> = (0..32).map(edit).collect();
    assert!(
        sizes[16..].iter().max() <= sizes[..16].iter().max().map(|most| most + 1_000).as_ref(),
        "{sizes:?}"
    );
}

#[test]
fn vectors_survive_a_torn_write() {
    let (_notes, cache, index) = scratch();
    index.vectors("model").append(&[(1, vec![1.0, 0.0]), (2, vec![0.0, 1.0])]).unwrap();
    let file = fs::File::options().write(true).open(cache.path().join("vectors-model")).unwrap();
    file.set_len(file.metadata().unwrap().len() - 1).unwrap();
    index.vectors("model").append(&[(3, vec![1.0, 1.0])]).unwrap();
    assert_eq!([1, 2, 3].map(|key| index.vectors("model").contains(key)), [true, false, true]);
    assert!(!index.vectors("another-model").contains(1));
}

#[test]
fn long_lines_become_passages_that_a_model_can_read_whole() {
    let (notes, _cache, index) = scratch();
    let text = format!("{}\n\n{} needle\n", "語".repeat(5_000), "QUJD+xyz/".repeat(6_000));
    fs::write(notes.path().join("long.md"), text).unwrap();
    let snapshot = update(&index, notes.path());
    assert!(
        snapshot.notes().flat_map(|note| note.passages()).all(|passage| passage.text.len() < 1_000)
    );
    let quoted = &hits(&snapshot, "needle")[0].1;
    assert!(
        quoted.starts_with('…') && quoted.ends_with("needle") && quoted.len() < 1_000,
        "{quoted}"
    );
}

#[test]
fn a_word_is_marked_whole_for_its_start_or_without_its_vowel_marks() {
    let text = "a שֻׁלְחָן for the Deployment";
    let marked = Query::parse("שלחן deploym*").matches_in(text).into_iter();
    assert_eq!(Vec::from_iter(marked.filter_map(|it| text.get(it))), ["שֻׁלְחָן", "Deployment"]);
}
