//! Differences between texts, as a person reads them.

use std::time::Duration;

use anstyle::{AnsiColor, Style};
use rutter_context::{FAINT, GOOD, Screen};
use similar::TextDiff;

const REMOVED: Style = AnsiColor::Red.on_default();
/// Past this, the diff is still right, but may be longer than it need be.
const EFFORT: Duration = Duration::from_secs(1);

pub(crate) fn unified(old: &str, new: &str) -> String {
    let diff = TextDiff::configure().timeout(EFFORT).diff_lines(old, new);
    diff.unified_diff().context_radius(2).missing_newline_hint(false).to_string()
}

pub(crate) fn paint(diff: &str, screen: &Screen) -> String {
    let style = |line: &str| match line.chars().next() {
        Some('+') => GOOD,
        Some('-') => REMOVED,
        Some('@') => FAINT,
        _ => Style::new(),
    };
    diff.lines().map(|line| screen.line(style(line), line)).collect()
}

/// Cited text as it was and as it is, indented under a finding.
pub fn beside(old: Option<&str>, new: Option<&str>, screen: &Screen) -> String {
    let marked =
        |mark: char, text: &str| text.lines().map(|line| format!("{mark}{line}\n")).collect();
    let (diff, remark): (String, _) = match (old, new) {
        (Some(old), Some(new)) => (unified(&format!("{old}\n"), &format!("{new}\n")), ""),
        (Some(old), None) => (marked('-', old), ""),
        (None, Some(new)) => {
            (marked('+', new), "    (neither an excerpt nor git has the old text)\n")
        }
        (None, None) => return String::new(),
    };
    let lines: Vec<&str> = diff.lines().filter(|line| !line.starts_with("@@")).collect();
    let painted = paint(&lines.join("\n"), screen);
    painted.lines().map(|line| format!("    {line}\n")).chain([remark.into()]).collect()
}
