//! Running programs: input, output, deadlines and process groups.
#![cfg(unix)]

use std::time::{Duration, Instant};

use rutter_vault::process::{Error, Isolation, Process};

const WORKER: Isolation = Isolation::Worker { bytes: 1 << 20 };

fn shell(script: &str, isolation: Isolation) -> Process {
    let mut process = Process::new("sh", isolation);
    process.command.args(["-c", script]);
    process
}

fn after(seconds: u64) -> Instant {
    Instant::now() + Duration::from_secs(seconds)
}

#[test]
fn input_larger_than_a_pipe_comes_back_with_the_status() {
    for isolation in [Isolation::None, Isolation::Session, WORKER] {
        let mut process = shell("cat; echo why >&2; exit 3", isolation);
        process.input = Some(vec![b'a'; 500_000]);
        let output = process.run(after(60)).unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(3), 500_000));
        assert_eq!(output.stderr, b"why\n");
    }
    let absent = Process::new("/no/such/program", Isolation::None);
    assert!(matches!(absent.run(after(60)), Err(Error::NotRun(_))));
}

#[test]
fn a_workers_endless_answer_is_cut() {
    assert_eq!(shell("yes", WORKER).run(after(60)).unwrap().stdout.len(), 1 << 20);
}

#[test]
fn a_helper_that_keeps_standard_error_open_is_not_waited_for() {
    let output = shell("sleep 8 >/dev/null & echo done", Isolation::Session).run(after(5));
    assert_eq!(output.unwrap().stdout, b"done\n");
}

#[test]
fn the_deadline_asks_the_whole_group_to_end_and_then_kills_it() {
    let script = "exec >/dev/null 2>&1
        (trap '' TERM; sleep 3; : >survived) &
        trap ': >asked; exit' TERM; wait";
    for isolation in [Isolation::Session, WORKER] {
        let folder = tempfile::tempdir().unwrap();
        let mut process = shell(script, isolation);
        process.command.current_dir(folder.path());
        assert!(matches!(process.run(after(1)), Err(Error::Late)));
        std::thread::sleep(Duration::from_secs(3));
        assert!(folder.path().join("asked").exists() && !folder.path().join("survived").exists());
    }
}
