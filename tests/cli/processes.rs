//! Several processes on one index, and the background process that embeds.

use crate::home::{Home, eventually, models, reply};

fn many_notes() -> Home {
    let home = Home::new();
    (0..450).for_each(|number| home.write(&format!("kb/{number}.md"), &format!("Note n{number}.")));
    home
}

#[test]
fn processes_share_an_index_and_a_killed_one_spoils_nothing() {
    let home = many_notes();
    let spawn = |arguments: &[&str]| {
        home.rutter(&["--json", "--vault", "kb"]).args(arguments).spawn().unwrap()
    };
    for delay in [20, 60, 120] {
        let mut doomed = spawn(&["index", "--keyword", "--rebuild"]);
        std::thread::sleep(std::time::Duration::from_millis(delay));
        doomed.kill().unwrap();
        doomed.wait().unwrap();
    }
    let indexers: Vec<_> = (0..2).map(|_| spawn(&["index", "--keyword", "--rebuild"])).collect();
    let searches: Vec<_> = (0..6)
        .map(|number| spawn(&["search", "--mode", "keyword", &format!("n{number}")]))
        .collect();
    for (number, search) in searches.into_iter().enumerate() {
        assert_eq!(
            reply(search.wait_with_output().unwrap())["hits"][0]["path"],
            format!("{number}.md")
        );
    }
    for indexer in indexers {
        assert_eq!(reply(indexer.wait_with_output().unwrap())["notes"], 450);
    }
}

#[test]
fn embeddings_fill_in_from_a_background_process_that_then_ends() {
    let (home, models) = (many_notes(), models());
    let run = |arguments: &[&str]| {
        reply(
            home.rutter(&["--json", "--vault", "kb"])
                .args(arguments)
                .env("RUTTER_MODELS", &models)
                .output()
                .unwrap(),
        )
    };
    assert!(run(&["search", "n7"])["degraded"].as_str().unwrap().contains("filling in"));
    eventually("every passage is embedded", || {
        let status = run(&["status"]);
        status["embeddings"]["embedded"] == 450 && status["embedding"] == false
    });
    assert!(run(&["search", "n7"])["degraded"].is_null());
}
