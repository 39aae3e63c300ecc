//! Reads a command's output for why it failed. A digest and a live hook use the same functions, so
//! that their results can be compared. No regular expression is compiled: a hook runs this after
//! every command.

use crate::secrets;
use crate::text::{one_line, slice, truncate};

const MOST_LINES: usize = 3;
const LINE_CHARS: usize = 240;
const OUTPUT_BYTES: usize = 16 << 10;
/// A verdict further from the end than this was followed by other work.
const LAST_LINES: usize = 3;

/// These name a cause wherever they stand.
const CAUSES: &[&str] = &[
    "access is denied",
    "already in use",
    "command not found",
    "connection refused",
    "connection reset",
    "is not recognized as",
    "no module named",
    "no space left",
    "no such file",
    "not permitted",
    "out of memory",
    "permission denied",
    "segmentation fault",
    "timed out",
    "undefined reference",
];
/// These are common in prose, and count only in a line shaped as `where: what`.
const COMPLAINTS: &[&str] = &[
    "already exists",
    "can't",
    "cannot",
    "could not",
    "couldn't",
    "denied",
    "does not exist",
    "expected",
    "failed to",
    "forbidden",
    "illegal",
    "incorrect",
    "invalid",
    "mismatch",
    "missing",
    "must be",
    "no matches",
    "no rule to",
    "no such",
    "not allowed",
    "not found",
    "not set",
    "not supported",
    "parse error",
    "refused",
    "rejected",
    "required",
    "requires",
    "syntax error",
    "unable to",
    "unauthorized",
    "unbound",
    "undefined",
    "unknown",
    "unrecognized",
    "unsupported",
    ", want",
];
/// Closing lines that test and task runners print for any failure.
const SUMMARIES: &[&str] = &[
    "a complete log of this run",
    "aborting due to",
    "build failed",
    "command failed",
    "could not compile",
    "didn't exit successfully",
    "elifecycle",
    "exit code",
    "exit status",
    "exited with",
    "task failed",
    "test failed",
    "test result:",
    "tests failed",
];
/// How lines of progress, advice, stack frames and quoted source code begin.
const ASIDES: &[&str] = &[
    "#", "$ ", "+", "--- pass", "--- skip", "//", "= ", "=== ", "at ", "file \"", "help:", "hint:",
    "if ", "note:", "npm warn", "ok ", "pass ", "raise ", "return ", "throw ", "warning", "|", "✓",
];
const FAILED_TESTS: &[&str] = &["--- FAIL", "FAILED ", "FAIL: ", "not ok ", "✕ ", "✗ ", "× ", "● "];
/// Programs that print files, so an error in their output is only quoted text.
const VIEWERS: &[&str] = &[
    "awk", "bat", "cat", "cd", "cut", "diff", "echo", "find", "grep", "head", "jq", "less", "ls",
    "nl", "printf", "rg", "sed", "sort", "tail", "true", "uniq", "wc",
];

/// How much a line says about a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    /// That something failed, but not what.
    Summary,
    FailedTest,
    Complaint,
    /// A compiler's diagnostic, or a well-known cause.
    Cause,
    /// The program itself calls it an error.
    Labelled,
}

/// The lines that name the cause, the best first. Empty if nothing reads as an error.
pub fn telling_lines(output: &str) -> Vec<String> {
    let output = without_colours(output);
    let mut weighed: Vec<(Weight, &str)> = Vec::new();
    let mut after_panic = false;
    for line in lines(&output) {
        // Rust gives a panic's place on one line, and its message on the next.
        let weight = if after_panic { Some(Weight::Labelled) } else { weigh(line) };
        after_panic = line.contains(" panicked at ") && line.ends_with(':');
        weighed.extend(weight.filter(|_| !after_panic).map(|weight| (weight, line)));
    }
    weighed.sort_by_key(|(weight, _)| std::cmp::Reverse(*weight));
    let mut best: Vec<String> = Vec::new();
    for (weight, line) in weighed {
        if best.len() == MOST_LINES || weight == Weight::Summary && !best.is_empty() {
            break;
        }
        let line = truncate(&one_line(line), LINE_CHARS).into_owned();
        if !best.contains(&line) {
            best.push(line);
        }
    }
    best
}

/// Whether `command` failed. `status` is whether its exit status said so, if that is known. A pipe
/// or a later command hides the status, so then output that plainly ends in an error counts too.
pub fn has_failed(command: &str, output: &str, status: Option<bool>) -> bool {
    match status {
        Some(true) => true,
        Some(false) if !command.contains(['|', ';', '\n']) => false,
        _ => ends_in_error(output) && !only_views(command),
    }
}

/// `output` without colours, and at most 16 KB of it. What must be cut is redacted first, since half
/// a secret matches no pattern.
pub fn both_ends(output: &str) -> String {
    let mut output = without_colours(output);
    if output.len() > OUTPUT_BYTES {
        output = secrets::redact(&output).to_string();
    }
    if output.len() <= OUTPUT_BYTES {
        return output;
    }
    let half = OUTPUT_BYTES / 2 - 8;
    let (head, tail) = (slice(&output, 0..half), slice(&output, output.len() - half..output.len()));
    let head = head.rsplit_once('\n').map_or(head, |(whole, _)| whole);
    let tail = tail.split_once('\n').filter(|(_, whole)| !whole.is_empty()).map_or(tail, |it| it.1);
    format!("{head}\n…\n{tail}")
}

fn ends_in_error(output: &str) -> bool {
    let end = without_colours(slice(output, output.len().saturating_sub(2_000)..output.len()));
    lines(&end).rev().take(LAST_LINES).any(|line| {
        let lower = line.to_lowercase();
        let is_verdict = line == "FAIL"
            || ["FAIL\t", "FAIL ", "BUILD FAIL", "test result: FAILED", "make: ***"]
                .iter()
                .any(|verdict| line.starts_with(verdict));
        is_verdict
            || counts_failures(&lower)
            || !is_aside(line, &lower)
                && (is_labelled(line, &lower)
                    || is_diagnostic(line)
                    || is_failed_test(line)
                    || lower.contains(": ") && CAUSES.iter().any(|cause| lower.contains(cause)))
    })
}

fn only_views(command: &str) -> bool {
    // Quoted patterns hold `|` too, so what stands in quotes is left out.
    let mut quote = None;
    let bare = command.replace(">&", ">").replace(
        |c: char| match (quote, c) {
            (None, '"' | '\'') => quote.replace(c).is_none(),
            (Some(open), _) => {
                quote = quote.filter(|_| c != open);
                true
            }
            _ => false,
        },
        "",
    );
    bare.split(['|', ';', '&', '\n']).all(|part| {
        let mut words = part.split_whitespace();
        match words.next() {
            Some("git") => {
                words.any(|word| ["blame", "diff", "grep", "log", "show"].contains(&word))
            }
            Some(program) => VIEWERS.contains(&program),
            None => true,
        }
    })
}

/// Trimmed, and without the `[task]` that a task runner puts before each.
fn lines(output: &str) -> impl DoubleEndedIterator<Item = &str> {
    let lines = output.split(['\n', '\r']).map(str::trim).map(|line| {
        let tagged = line.strip_prefix('[').and_then(|rest| rest.split_once("] "));
        let is_task = |tag: &str| {
            !tag.contains(|c: char| c.is_uppercase() || c == ' ')
                && !["error", "fatal", "warn", "info", "debug"].iter().any(|it| tag.starts_with(it))
        };
        tagged.filter(|(tag, _)| is_task(tag)).map_or(line, |(_, rest)| rest.trim())
    });
    lines.filter(|line| !line.is_empty())
}

fn weigh(line: &str) -> Option<Weight> {
    let lower = line.to_lowercase();
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let is_status = lower
        .strip_prefix("exit code")
        .is_some_and(|code| code.trim_start_matches([':', ' ']).parse::<i32>().is_ok());
    if is_status || is_aside(line, &lower) {
        return None;
    }
    let is_labelled = is_labelled(line, &lower);
    let names_cause = has(CAUSES);
    let complains = lower.contains(": ") && has(COMPLAINTS);
    let is_short = line.split_whitespace().count() <= 12;
    if has(SUMMARIES) && !names_cause && (is_short || !complains) || counts_failures(&lower) {
        Some(Weight::Summary)
    } else if is_labelled {
        Some(Weight::Labelled)
    } else if names_cause || is_diagnostic(line) {
        Some(Weight::Cause)
    } else if is_failed_test(line) {
        Some(Weight::FailedTest)
    } else if complains || COMPLAINTS.iter().any(|complaint| lower.starts_with(complaint)) {
        Some(Weight::Complaint)
    } else {
        let shouts = line.split_whitespace().any(|word| ["FAIL", "FAILED", "***"].contains(&word));
        (shouts || lower.ends_with(" failed") || lower.starts_with("usage: "))
            .then_some(Weight::Summary)
    }
}

fn is_aside(line: &str, lower: &str) -> bool {
    let is_listing = line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(" |");
    is_listing
        || ASIDES.iter().any(|aside| lower.starts_with(aside))
        || line.ends_with(['{', ';'])
        || line.ends_with("... ok")
        || lower.contains(": warning")
        || lower.contains(": note:")
        || line.contains(" := ")
        || line
            .split([' ', '[', ']', '=', '"'])
            .any(|word| ["INFO", "DEBUG", "WARN"].contains(&word))
}

/// `error: …`, `ld: fatal: …`, `KeyError: …` and the like, with a message after the label.
fn is_labelled(line: &str, lower: &str) -> bool {
    const OPENINGS: &[&str] =
        &["ERROR ", "FATAL ", "CONFLICT ", "E   ", "npm ERR! ", "npm error ", "error ", "Error "];
    const LABELS: &[&str] = &["error", "fatal", "fatal error", "panic", "caused by", "e"];
    let is_label = |part: &str| {
        LABELS.contains(&part) || part.starts_with("error[") || part.starts_with("error ts")
    };
    let is_exception = |part: &str| {
        let name = part.strip_prefix("Uncaught ").unwrap_or(part);
        let name = name.split_once(" [").map_or(name, |(name, _)| name);
        !name.contains(' ') && (name.ends_with("Error") || name.ends_with("Exception"))
    };
    let leading = |text: &str, is: &dyn Fn(&str) -> bool| {
        let parts: Vec<&str> = text.splitn(4, ": ").collect();
        parts.split_last().is_some_and(|(_, before)| before.iter().any(|part| is(part)))
    };
    leading(lower, &is_label)
        || leading(line, &is_exception)
        || OPENINGS.iter().any(|opening| line.starts_with(opening))
        || ["[error] ", "[fatal] ", "exception in thread"].iter().any(|it| lower.starts_with(it))
}

/// `file:line:column: message`.
fn is_diagnostic(line: &str) -> bool {
    let Some((place, _)) = line.split_once(": ") else { return false };
    let mut parts = place.rsplitn(3, ':');
    let is_number = |part: Option<&str>| part.is_some_and(|part| part.parse::<u32>().is_ok());
    is_number(parts.next())
        && is_number(parts.next())
        && parts.next().is_some_and(|file| file.contains(['.', '/']) && !file.contains(' '))
}

fn is_failed_test(line: &str) -> bool {
    FAILED_TESTS.iter().any(|opening| line.starts_with(opening)) || line.ends_with("... FAILED")
}

/// `2 failed, 10 passed`, but not `0 failed`.
fn counts_failures(lower: &str) -> bool {
    let words: Vec<&str> = lower.split([' ', ',', ';']).collect();
    words.windows(2).any(|pair| {
        ["failed", "failing"].contains(&pair[1]) && pair[0].parse::<u32>().is_ok_and(|it| it > 0)
    }) && words.first().is_some_and(|first| {
        first.parse::<u32>().is_ok() || first.starts_with(['=']) || first.starts_with("test")
    })
}

fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\u{1b}[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mut rest =
            piece.trim_start_matches(|c: char| c.is_ascii_digit() || ";?".contains(c)).chars();
        rest.next();
        plain += rest.as_str();
    }
    plain
}
