//! Tells text about the past, or about a plan, from text about the code as it is.

use rutter_core::note::Note;
use rutter_core::{date, path};

use crate::files;
use crate::name::runs;

/// In a path, a title or a heading. Each is matched as whole words.
const RECORDS: [&str; 27] = [
    "changelog",
    "changelogs",
    "change log",
    "changeset",
    "release notes",
    "releasenotes",
    "releases",
    "what s new",
    "whats new",
    "whatsnew",
    "migration guide",
    "migrating",
    "migrate from",
    "upgrading",
    "upgrade guide",
    "breaking changes",
    "deprecated",
    "deprecations",
    "removed",
    "superseded",
    "archived",
    "obsolete",
    "postmortem",
    "post mortem",
    "retrospective",
    "version history",
    "versioned docs",
];
/// These mean the past only as the whole name of a file, a folder or a section.
const RECORD_NAMES: [&str; 10] = [
    "changes",
    "history",
    "news",
    "migration",
    "upgrade",
    "legacy",
    "before",
    "alternatives considered",
    "rejected alternatives",
    "unreleased",
];
const RECORD_FOLDERS: [&str; 13] = [
    "archive",
    "archives",
    "_archive",
    "blog",
    "posts",
    "_posts",
    "old",
    "plans",
    "proposals",
    "rfcs",
    "sessions",
    "journal",
    "incidents",
];
/// The last word of a report's name or title.
const REPORTS: [&str; 12] = [
    "audit",
    "report",
    "summary",
    "analysis",
    "findings",
    "investigation",
    "results",
    "plan",
    "proposal",
    "prd",
    "complete",
    "handoff",
];
const REPORT_FOLDERS: [&str; 8] =
    ["removal", "trash", "attic", "reports", "audits", "research", "investigations", "handoffs"];
/// Labels and states in a report's first lines.
const DATED: [&str; 5] = ["date", "completed", "generated", "analysis date", "review date"];
const CLOSED: [&str; 7] =
    ["complete", "completed", "resolved", "done", "fixed", "draft", "proposed"];
const ENDED: [&str; 11] = [
    "superseded",
    "archived",
    "deprecated",
    "obsolete",
    "rejected",
    "dropped",
    "done",
    "completed",
    "historical",
    "withdrawn",
    "retired",
];
const CUES: [&str; 41] = [
    "never implemented",
    "never existed",
    "removed",
    "renamed",
    "deleted",
    "dropped",
    "deprecated",
    "replaced",
    "replaces",
    "superseded",
    "supersedes",
    "retired",
    "obsolete",
    "no longer",
    "formerly",
    "former",
    "previously",
    "originally",
    "used to be",
    "we used to",
    "it used to",
    "that used to",
    "which used to",
    "legacy",
    "the old",
    "an old",
    "older versions",
    "is gone",
    "are gone",
    "now gone",
    "now called",
    "moved to",
    "moved from",
    "was called",
    "was named",
    "anymore",
    "any more",
    "earlier versions",
    "historical",
    "does not exist",
    "there is no",
];
/// These say so only next to a name, for which a backtick stands.
const BESIDE_A_NAME: [&str; 10] = [
    "` was ",
    "` were ",
    "` used to ",
    "` is now ",
    "` are now ",
    "` became ",
    "` had ",
    "was `",
    "were `",
    "once had `",
];
/// These describe what the code does to something else.
const NO_CUES: [&str; 6] = [
    "is removed by",
    "are removed by",
    "is deleted by",
    "are deleted by",
    "is dropped by",
    "are dropped by",
];

/// In lower case, with one space around each word.
fn words(text: &str) -> String {
    let words: Vec<&str> = runs(text, char::is_alphanumeric).collect();
    format!(" {} ", words.join(" ").to_lowercase())
}

fn has_any(words: &str, phrases: &[&str]) -> bool {
    let is_whole = |(at, phrase): (usize, &str)| {
        words.as_bytes()[at - 1] == b' ' && words.as_bytes()[at + phrase.len()] == b' '
    };
    phrases.iter().any(|phrase| words.match_indices(phrase).any(is_whole))
}

/// Such as `1.2.0`, `v2` or `[0.3.1] - 2020-01-01`, but not a section's number.
fn is_version(title: &str) -> bool {
    let title = title.trim_start_matches('[').trim_start_matches("Version ");
    let first = title.split([' ', ']']).next().unwrap_or_default();
    let number = first.trim_start_matches('v');
    number.starts_with(|c: char| c.is_ascii_digit())
        && (number.matches('.').count() == 2 && !title.contains(char::is_uppercase)
            || number.len() < first.len() && number.contains('.')
            || first == title && number.contains('.'))
}

/// Whether the name of a file or folder, or a heading, says that a record follows.
pub(crate) fn is_title_of_record(title: &str) -> bool {
    let words = words(title);
    let is_of_versions = has_any(&words, &["migration", "migrate", "upgrade"])
        && (has_any(&words, &["from", "to", "notes"])
            || words.contains(|c: char| c.is_ascii_digit()));
    has_any(&words, &RECORDS)
        || RECORD_NAMES.contains(&words.trim())
        || is_of_versions
        || is_version(title)
        || date::find(title).is_some()
}

pub(crate) fn is_record(file: &str, note: &Note, text: &str) -> bool {
    let field = |name| note.frontmatter.text(name).map(|value| words(&value)).unwrap_or_default();
    // A decision record says so in its first lines: "Status: superseded".
    let opening: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).take(8).collect();
    let opening = words(&opening.join(" "));
    let leads = ["status", "document is", "page is", "note is", "guide is"];
    let is_ended = leads
        .iter()
        .any(|lead| ENDED.iter().any(|state| opening.contains(&format!(" {lead} {state} "))));
    let is_of_records = |folder| RECORD_FOLDERS.contains(&folder) || is_title_of_record(folder);
    // A folder of code may have such a name too, and then holds instructions of its own.
    path::parent(file).split('/').any(is_of_records) && !files::is_instructions(file)
        || is_title_of_record(path::stem(file))
        || path::is_template(file)
        || note.is_superseded()
        || is_ended
        || has_any(&field("status"), &ENDED)
        || has_any(&field("type"), &["session", "daily", "log", "changelog"])
        || has_any(&field("title"), &RECORDS)
        || field("archived") == " true "
}

/// Whether a repository's document reports on one piece of work, as things stood on its day. A
/// note's title is a sentence, and its date is no such sign, so this is not asked of notes.
pub(crate) fn is_report(file: &str, note: &Note, text: &str) -> bool {
    let is_of_report = |title: &str| {
        let words = words(title.split(['(', ':']).next().unwrap_or_default());
        let all: Vec<&str> = words.split_whitespace().collect();
        let is_numbered = |pair: &[&str]| {
            ["pr", "issue", "phase", "sprint", "session"].contains(&pair[0])
                && pair[1].starts_with(|c: char| c.is_ascii_digit())
        };
        all.len() > 1 && all.last().is_some_and(|last| REPORTS.contains(last))
            || all.windows(2).any(is_numbered)
    };
    let is_dated_or_closed = |line: &str| {
        let Some((label, value)) = line.split_once(':') else { return false };
        let label = words(label);
        DATED.contains(&label.trim()) && value.contains("20")
            || label == " status " && has_any(&words(value), &CLOSED)
    };
    let body = text.get(note.frontmatter.body_start..).unwrap_or_default();
    path::parent(file).split('/').any(|folder| has_any(&words(folder), &REPORT_FOLDERS))
        || is_of_report(path::stem(file))
        || note.headings.first().is_some_and(|title| title.level == 1 && is_of_report(&title.text))
        || body.lines().filter(|line| !line.trim().is_empty()).take(8).any(is_dated_or_closed)
}

/// Whether a sentence, without its code, says that something was removed or renamed.
pub(crate) fn is_about_the_past(sentence: &str) -> bool {
    let words = NO_CUES.iter().fold(words(sentence), |words, phrase| words.replace(phrase, "by"));
    has_any(&words, &CUES) || BESIDE_A_NAME.iter().any(|cue| sentence.contains(cue))
}

/// Whether a sentence goes on about the subject of the one before.
pub(crate) fn refers_back(sentence: &str) -> bool {
    let first = runs(sentence, char::is_alphanumeric).next().unwrap_or_default().to_lowercase();
    ["it", "this", "that", "they", "these", "both", "removed", "deprecated", "renamed"]
        .contains(&first.as_str())
}
