//! The text of a document that has pages: each page's lines, under a line with its number.

use crate::text::printable;

const MARK: &str = "## Page ";

/// The page `number` with its `text` tidied, unless it has none.
pub fn page(number: u32, text: &str) -> Option<String> {
    let text = printable(&text.replace(['\r', '\u{c}'], "\n")).into_owned();
    let mut lines: Vec<&str> = text.trim().lines().map(str::trim).collect();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    // A line of the page must not pass for the start of another.
    let line = |line: &&str| format!("{}{line}\n", number_of(line).map_or("", |_| " "));
    let text: String = lines.iter().map(line).collect();
    (!text.is_empty()).then(|| format!("{MARK}{number}\n\n{text}"))
}

/// The number of the page that `line` starts.
pub fn number_of(line: &str) -> Option<u32> {
    line.strip_prefix(MARK)?.parse().ok()
}
