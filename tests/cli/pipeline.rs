//! `work run`: a document through every phase, by an endpoint on loopback, whatever goes wrong.

use std::collections::HashSet;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::home::{Home, eventually};
use crate::model::{self, Endpoint};

fn with_batch() -> Home {
    let home = Home::with_project();
    model::start_batch(&home);
    home
}

fn runner(home: &Home, endpoint: &Endpoint, more: &[&str]) -> Command {
    let mut command =
        home.rutter(&["--json", "work", "run", "--endpoint", &endpoint.url, "--model", "scripted"]);
    command.args(more).stdout(Stdio::piped()).stderr(Stdio::null());
    command
}

fn ran(mut command: Command) -> Value {
    serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
}

#[test]
fn two_runners_share_a_batch_and_never_hold_one_item() {
    let (home, endpoint) = (
        with_batch(),
        Endpoint::start(|prompt, _| {
            std::thread::sleep(Duration::from_millis(300));
            model::answer(prompt)
        }),
    );
    let runners = [(); 2].map(|()| runner(&home, &endpoint, &[]).spawn().unwrap());
    let replies = runners.map(|runner| {
        serde_json::from_slice::<Value>(&runner.wait_with_output().unwrap().stdout).unwrap()
    });
    assert!(
        replies.iter().all(|reply| reply["failures"] == json!([]) && reply["stopped"].is_null()),
        "{replies:?}"
    );
    let prompts = endpoint.prompts.lock().unwrap().clone();
    let orders: HashSet<&str> = prompts
        .iter()
        .map(|prompt| prompt.split_once("# Work order ").unwrap().1.split(':').next().unwrap())
        .collect();
    assert_eq!(orders.len(), prompts.len());
    model::accept_batch(&home);
}

#[test]
fn a_runner_that_is_killed_again_and_again_does_each_phase_once() {
    let (home, endpoint) = (with_batch(), Endpoint::start(|prompt, _| model::answer(prompt)));
    // Each run is killed a little longer after its first call: in the call, the check or the write.
    for round in 0.. {
        let (calls, mut child) = (endpoint.calls(), runner(&home, &endpoint, &[]).spawn().unwrap());
        eventually("a call is made, or there is none to make", || {
            endpoint.calls() > calls || child.try_wait().unwrap().is_some()
        });
        std::thread::sleep(Duration::from_millis(round * 13));
        child.kill().unwrap();
        if child.wait().unwrap().success() {
            assert!(round > 2);
            break;
        }
        assert!(round < 200, "{}", home.json(&["work"]));
    }
    model::accept_batch(&home);
}

#[test]
fn a_bad_result_goes_back_once_and_attempts_and_calls_are_bounded() {
    let home = with_batch();
    let first = home.json(&["work"])["orders"][0]["id"].as_str().unwrap().to_owned();
    let state = || home.json(&["work"])["orders"][0]["state"].clone();
    let stubborn = Endpoint::start(|_, _| "{}".into());
    for _ in 0..4 {
        ran(runner(&home, &stubborn, &[&first]));
    }
    assert_eq!((stubborn.calls(), state()), (6, json!("failed")));
    assert!(stubborn.prompts.lock().unwrap()[1].contains("[span-uncovered]"));
    home.json(&["work", "retry"]);
    let slow = ran(home.rutter(&[
        "--json",
        "work",
        "run",
        &first,
        "--command",
        "sleep 600",
        "--timeout",
        "1",
    ]));
    assert_eq!(slow["failures"][0]["error"], "no answer within 1 s");

    assert_eq!((&home.json(&["work", "take"])["id"], state()), (&json!(first), json!("leased")));
    let learning =
        Endpoint::start(
            |prompt, earlier| if earlier == 0 { "Sorry".into() } else { model::answer(prompt) },
        );
    assert_eq!(ran(runner(&home, &learning, &[&first]))["calls"], 0);
    home.json(&["work", "retry", &first]);
    let capped = ran(runner(&home, &learning, &["--max-calls", "3", "--jobs", "1"]));
    assert_eq!(
        (
            learning.calls(),
            capped["answered"].as_array().unwrap().len(),
            capped["stopped"].is_string()
        ),
        (3, 2, true)
    );

    home.write("vault/rutter.toml", "format = 1\n[work]\nchaining = \"manual\"\n");
    let open = home.json(&["work"])["orders"].as_array().unwrap().len();
    assert_eq!(ran(runner(&home, &learning, &[]))["calls"], open);
}

#[test]
fn private_text_goes_only_to_a_runner_that_is_allowed_it_and_a_worker_cannot_write() {
    let (home, endpoint) = (
        Home::with_project(),
        Endpoint::start(|_, _| json!({"nothing_durable": "A sign"}).to_string()),
    );
    home.write("deal.md", "The deal closes in spring.\n");
    home.json(&["learn", "files", "deal.md", "--private"]);
    assert_eq!((&ran(runner(&home, &endpoint, &[]))["withheld"], endpoint.calls()), (&json!(1), 0));
    let config = std::fs::read_to_string(home.path(".config/rutter/config.toml")).unwrap();
    home.write(".config/rutter/config.toml", &format!("runner = \"local\"\n{config}\n[runners.local]\nendpoint = \"{}\"\nmodel = \"m\"\nprivate = [\"*\"]\n", endpoint.url));
    assert_eq!(
        home.rutter(&["work", "run"]).env("CLAUDECODE", "1").output().unwrap().status.code(),
        Some(1)
    );
    assert_eq!(
        (home.json(&["work", "run"])["proposals"].as_array().unwrap().len(), endpoint.calls()),
        (1, 1)
    );
    assert_eq!(
        home.rutter(&["accept", "--all"]).env("RUTTER_WORKER", "1").output().unwrap().status.code(),
        Some(1)
    );
}
