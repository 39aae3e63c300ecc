//! Tells whether two runs met the same error, and whether getting past it can teach anything.

/// With fewer words, as in "exit status 1", an error could be any.
const FEWEST_WORDS: usize = 3;
/// What test runners, linters and task runners print of any failure, in lower case.
const VERDICTS: [&str; 16] = [
    "assert",
    "expected",
    "--- fail",
    "fail:",
    "failed tests",
    "test result",
    "tests failed",
    "test failed",
    "task failed",
    "# failed",
    "# problem",
    "# issue",
    "# error",
    "could not compile",
    "exit status",
    "exit code",
];

/// An error's line without what differs from one run or machine to the next. `None` for a line
/// that tells of the code being written, such as a compiler's, a linter's or a test's: the same
/// words have another cause next time.
pub fn signature(line: &str) -> Option<String> {
    if line.split_whitespace().any(is_place_in_source) {
        return None;
    }
    let words: Vec<String> = line.split_whitespace().map(steady).collect();
    let signature = words.join(" ");
    let is_verdict = VERDICTS.iter().any(|verdict| starts_a_word(&signature, verdict))
        || line.trim_start().starts_with("FAIL")
        || ["error[", "make: ***", "make["].iter().any(|start| signature.starts_with(start));
    let telling =
        words.iter().filter(|word| word.chars().filter(|c| c.is_alphabetic()).count() > 1);
    (!is_verdict && telling.count() >= FEWEST_WORDS).then_some(signature)
}

fn starts_a_word(text: &str, wanted: &str) -> bool {
    text.match_indices(wanted).any(|(at, _)| !text.split_at(at).0.ends_with(char::is_alphabetic))
}

/// `main.go:4:2:` or `app.ts(4,2):`, but not an address such as `db.local:5432`.
fn is_place_in_source(word: &str) -> bool {
    let Some((file, place)) = word.split_once([':', '(']) else { return false };
    let ending = file.rsplit_once('.').map_or("", |(_, ending)| ending);
    let digits = place.chars().take_while(char::is_ascii_digit).count();
    let is_host = ["com", "dev", "io", "net", "org"].contains(&ending);
    (1..=4).contains(&ending.len())
        && ending.starts_with(char::is_alphabetic)
        && digits > 0
        && !is_host
}

fn steady(word: &str) -> String {
    let is_absolute = word.trim_start_matches(['\'', '"', '`', '(']).starts_with(['/', '~']);
    let word = if is_absolute { crate::path::file_name(word) } else { word };
    let piece = |piece: &str| {
        let core = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let is_number = core.contains(|c: char| c.is_ascii_digit())
            && (core.starts_with(|c: char| c.is_ascii_digit())
                || core.len() >= 7 && core.chars().all(|c| c.is_ascii_hexdigit()));
        if is_number { piece.replacen(core, "#", 1) } else { piece.to_lowercase() }
    };
    word.split_inclusive(|c: char| !c.is_alphanumeric()).map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ports_hashes_and_homes_do_not_tell_two_errors_apart() {
        for (one, other) in [
            (
                "dial tcp db.local:54329: connection refused",
                "dial tcp db.local:51877: connection refused",
            ),
            (
                "cannot open /home/a/tides/.env: no such file",
                "cannot open /srv/tides/.env: no such file",
            ),
            ("fatal: bad object fe4b1c9 after 12ms", "fatal: bad object 0a77d31 after 3ms"),
        ] {
            assert!(signature(one).is_some(), "{one}");
            assert_eq!(signature(one), signature(other));
        }
        assert_ne!(signature("No module named 'tide'"), signature("No module named 'moon'"));
    }

    #[test]
    fn what_tests_linters_and_compilers_say_has_no_signature() {
        for line in [
            "main.go:4:2: \"os\" imported and not used",
            "src/app.ts(4,2): error TS2304: Cannot find name 'x'",
            "--- FAIL: TestNeapTide (0.01s)",
            "E   AssertionError: the lists differ",
            "error[E0308]: mismatched types in call",
            "[lint] ERROR task failed",
            "make: *** [Makefile] Error 2",
            "3 failed, 12 passed in 0.2s",
            "Exit code 1",
        ] {
            assert_eq!(signature(line), None, "{line}");
        }
    }
}
