//! Reading a command's failure from its output.

use rutter_core::failure::{both_ends, has_failed, telling_lines};

#[test]
fn the_line_that_names_the_cause_comes_first_whatever_the_tool() {
    for (before, cause, after) in [
        (
            "Exit code 1\nTraceback (most recent call last):\n  File \"a.py\", line 1\n    raise X",
            "ModuleNotFoundError: No module named 'tide'",
            "",
        ),
        (
            "   Compiling tide\nwarning: unused: x",
            "error[E0432]: unresolved import `moon`",
            " --> a.rs:1:5\nerror: could not compile `tide`",
        ),
        ("thread 'a' panicked at src/a.rs:3:5:", "the gauge is dry", "test a ... FAILED"),
        ("[lint] ERROR task failed\n# tide", "tide/a.go:4:2: \"os\" imported and not used", "FAIL"),
        (
            "=== RUN   TestA",
            "a_test.go:9: expected 2 gauges, got 1",
            "--- FAIL: TestA (0.1s)\nFAIL",
        ),
        ("> tsc", "a.ts(3,1): error TS2304: Cannot find name 'moon'.", "npm ERR! code ELIFECYCLE"),
        (
            "cc -o tide a.c",
            "a.c:1:10: fatal error: moon.h: No such file or directory",
            "make: *** [all] Error 1",
        ),
        ("Exit code 127", "bash: tidectl: command not found", ""),
        (
            "Rebasing (1/4)\rAuto-merging a.rs",
            "CONFLICT (content): Merge conflict in a.rs",
            "hint: cannot go on: resolve it",
        ),
        ("", "dial tcp 127.0.0.1:5432: connect: connection refused", "exit status 1"),
        ("collected 3 items", "1 failed, 2 passed in 0.1s", ""),
    ] {
        let lines = telling_lines(&format!("{before}\n\u{1b}[31m{cause}\u{1b}[0m\n{after}"));
        assert_eq!(lines.first().map(String::as_str), Some(cause), "{lines:?}");
    }
    let many: String = (1..9).map(|line| format!("a.go:{line}:1: undefined: x\n")).collect();
    assert_eq!(telling_lines(&many).len(), 3);
}

#[test]
fn ordinary_output_has_no_telling_line() {
    for output in [
        "Exit code 1",
        "3af4a87 Handle a missing gauge\n84d5729 Fix error handling",
        "test errors::are_named ... ok\nok  \ttide/errors\t0.1s",
        "if err != nil {\n\treturn fmt.Errorf(\"cannot open: %w\", err)\n}",
    ] {
        assert_eq!(telling_lines(output), [""; 0], "{output}");
    }
}

#[test]
fn a_failure_is_seen_through_a_pipe_but_not_in_a_file_that_is_shown() {
    let failure = "--- FAIL: TestA\nFAIL\ttide\t0.1s";
    assert!(has_failed("go test 2>&1 | tail", failure, Some(false)));
    assert!(has_failed("pytest", "=== 1 failed, 2 passed in 0.1s ===", None));
    assert!(!has_failed("go test", failure, Some(false)));
    assert!(!has_failed("grep -E 'FAIL|panic' ci.log 2>&1 | tail", failure, Some(false)));
    assert!(!has_failed("cargo test | tail", "test result: ok. 3 passed; 0 failed", Some(false)));
}

#[test]
fn long_output_keeps_both_ends_and_no_half_of_a_secret() {
    let secret = ["ghp_", &"0".repeat(36)].concat();
    let ends = both_ends(&format!("first {} last", format!("{secret} é ").repeat(3_000)));
    assert!(ends.len() <= 16 << 10 && ends.starts_with("first") && ends.ends_with("last"));
    assert!(!ends.contains("0000"));
}
