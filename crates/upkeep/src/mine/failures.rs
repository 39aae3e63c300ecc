//! Which failures are worth counting across sessions. Tests, linters and compilers fail all day at
//! the work in hand; what is worth a note is something amiss around it.

use rutter_core::remarks;

/// An error with fewer telling words, such as an exit status, could be any.
const TELLING_WORDS: usize = 4;
/// Words of commands that judge the code.
const CHECKS: &str = "build cargo check ci clippy compile eslint fmt format gofmt golangci jest lint \
                      mypy prettier pytest rspec ruff spec test tests tsc typecheck vet vitest";
/// Programs that an agent tries on paths that it has guessed.
const PROBES: &str = "cat cd diff find grep head ls rg sed stat tail wc which";
/// What a check reports when the fault is not in the code.
const SURROUNDINGS: [&str; 11] = [
    "already in use",
    "certificate",
    "command not found",
    "connection refused",
    "executable file not found",
    "is not installed",
    "is not set",
    "no module named",
    "no space left",
    "not permitted",
    "permission denied",
];

/// The line by which a failed command is known again, unless its failing is routine.
pub(super) fn worth_counting<'a>(command: &str, lines: &'a [String]) -> Option<&'a str> {
    let is_in = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
    if is_in(PROBES, command.split_whitespace().next().unwrap_or_default()) {
        return None;
    }
    let is_check = command.split(|c: char| !c.is_alphanumeric()).any(|word| is_in(CHECKS, word));
    let is_telling = |line: &&String| {
        let lower = line.to_lowercase();
        (SURROUNDINGS.iter().any(|fault| lower.contains(fault))
            || !is_check && !is_about_a_line(line))
            && remarks::topic(&signature(line)).len() >= TELLING_WORDS
    };
    lines.iter().find(is_telling).map(String::as_str)
}

/// `src/gauge.go:12:5: undefined: level`.
fn is_about_a_line(error: &str) -> bool {
    let mut parts = error.split_whitespace().next().unwrap_or_default().split(':');
    parts.next().is_some_and(|file| file.contains('.'))
        && parts.next().is_some_and(|line| line.parse::<u32>().is_ok())
}

/// An error without what differs from one run to the next.
pub(super) fn signature(error: &str) -> String {
    let steady = error
        .split_whitespace()
        .filter(|word| !word.contains(['/', '\\']) && !word.contains(|c: char| c.is_ascii_digit()));
    steady.collect::<Vec<_>>().join(" ").to_lowercase()
}
