//! Tells from a diff which lines were only laid out anew, and which lines they were before.

use std::collections::HashMap;
use std::ops::Range;

/// Lines that a diff replaces, after the number of the first.
#[derive(Default)]
struct Side<'a> {
    first: u32,
    lines: Vec<&'a str>,
}

/// For a diff without context: the old number of each new line that says what it said before.
pub(super) fn earlier_lines(diff: &str) -> HashMap<u32, u32> {
    let mut hunks: Vec<[Side<'_>; 2]> = Vec::new();
    for line in diff.lines() {
        if let Some(header) = line.strip_prefix("@@ -") {
            let mut starts =
                header.split(" +").map(|side| side.split([',', ' ']).next()?.parse().ok());
            let mut side =
                || Side { first: starts.next().flatten().unwrap_or(0), lines: Vec::new() };
            hunks.push([side(), side()]);
        } else if let Some([old, new]) = hunks.last_mut() {
            old.lines.extend(line.strip_prefix('-'));
            new.lines.extend(line.strip_prefix('+'));
        }
    }
    hunks.iter().flat_map(|[old, new]| matched(old, new)).collect()
}

/// Pairs the runs of whole lines that read alike, so that a hunk may also hold real changes.
fn matched(old: &Side<'_>, new: &Side<'_>) -> Vec<(u32, u32)> {
    let [before, after] =
        [old, new].map(|side| Vec::from_iter(side.lines.iter().map(|it| gist(it))));
    let (mut pairs, mut from, mut at) = (Vec::new(), 0, 0);
    while at < after.len() {
        let run = |start: usize| {
            let (olds, news) = common_run(&before[start..], &after[at..])?;
            let (olds, news) = (start..start + olds, at..at + news);
            has_same_brackets(&old.lines[olds.clone()], &new.lines[news.clone()])
                .then_some((olds, news))
        };
        let Some((olds, news)) = (from..before.len().min(from + LOOK_AHEAD)).find_map(run) else {
            at += 1;
            continue;
        };
        (from, at) = (olds.end, news.end);
        let numbered = |(is, was): (usize, usize)| (new.first + is as u32, old.first + was as u32);
        pairs.extend(aligned(&before, olds, &after, news).map(numbered));
    }
    pairs
}

/// Bounds the work on a hunk that rewrites a whole file.
const LOOK_AHEAD: usize = 200;

/// A line without what formatters add, drop or exchange.
fn gist(line: &str) -> String {
    line.replace(|c: char| c.is_whitespace() || "'\",;()\\".contains(c), "")
}

/// The fewest first lines of each that have the same text when they are joined.
fn common_run(old: &[String], new: &[String]) -> Option<(usize, usize)> {
    let (mut left, mut right, mut taken) = (old.first()?.as_str(), new.first()?.as_str(), (1, 1));
    if left.is_empty() || right.is_empty() {
        return None;
    }
    while left != right {
        if let Some(rest) = right.strip_prefix(left) {
            (left, right, taken.0) = (old.get(taken.0)?, rest, taken.0 + 1);
        } else {
            (left, right, taken.1) = (left.strip_prefix(right)?, new.get(taken.1)?, taken.1 + 1);
        }
    }
    Some(taken)
}

/// Wrapping adds and drops brackets at the ends of lines. Anywhere else they change the meaning.
fn has_same_brackets(old: &[&str], new: &[&str]) -> bool {
    let inner = |line: &str| {
        let line = line.trim_matches(|c: char| c.is_whitespace() || ",;".contains(c));
        line.replace(|c: char| c.is_whitespace() || "'\",".contains(c), "")
    };
    match (old, new) {
        ([old], [new]) => {
            let (old, new) = (inner(old), inner(new));
            // The rest of a wrapped call stands on a line that holds nothing else.
            let is_wrapped = |line: &str| line.matches('(').count() != line.matches(')').count();
            old == new || is_wrapped(&old) != is_wrapped(&new)
        }
        _ => true,
    }
}

/// Each of the lines `news`, with the one of `olds` in which its text began.
fn aligned<'a>(
    before: &'a [String],
    olds: Range<usize>,
    after: &'a [String],
    news: Range<usize>,
) -> impl Iterator<Item = (usize, usize)> + 'a {
    let (mut old, mut old_end, mut offset) = (olds.start, before[olds.start].len(), 0);
    news.map(move |new| {
        while offset >= old_end && old + 1 < olds.end {
            old += 1;
            old_end += before[old].len();
        }
        offset += after[new].len();
        (new, old)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_layout_is_seen_through() {
        for (lines, expected) in [
            ("-f(a, 'b')\n+f(\n+    a,\n+    \"b\",\n+)", &[(20, 10), (21, 10), (22, 10)][..]),
            ("-x = (a +\n-  b)\n-y = 1\n+x = a + b\n+y = 1;", &[(20, 10), (21, 12)]),
            ("-a = 1\n-b = 'x'\n+a = 2\n+b = \"x\"", &[(21, 11)]),
            ("-x = a + b * c\n+x = (a + b) * c", &[]),
            ("-run = start\n+run = start()", &[]),
            ("-x = a + b\n+x = a", &[]),
        ] {
            let mut found = Vec::from_iter(earlier_lines(&format!("@@ -10,2 +20 @@\n{lines}\n")));
            found.sort_unstable();
            assert_eq!(found, expected, "{lines}");
        }
    }
}
