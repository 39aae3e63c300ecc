//! Marked regions: the parts of a page that rutter writes. What stands outside them is the user's.

use std::ops::Range;

use crate::text::slice;

fn marks(name: &str) -> [String; 2] {
    ["start", "end"].map(|end| format!("<!-- rutter:{name}:{end} -->"))
}

/// The bytes between the marks, each of which stands on a line of its own.
pub fn find(text: &str, name: &str) -> Option<Range<usize>> {
    let ([opening, closing], mut start, mut at) = (marks(name), None, 0);
    for line in text.split_inclusive('\n') {
        match start {
            _ if line.trim_end() == opening => start = Some(at + line.len()),
            Some(start) if line.trim_end() == closing => return Some(start..at),
            _ => {}
        }
        at += line.len();
    }
    None
}

pub fn content<'a>(text: &'a str, name: &str) -> &'a str {
    find(text, name).map_or("", |range| slice(text, range).trim())
}

/// `text` with `content` in the region, which is added at the end if there is none.
pub fn fill(text: &str, name: &str, content: &str) -> String {
    let inner = format!("\n{}\n\n", content.trim());
    let Some(range) = find(text, name) else {
        let [opening, closing] = marks(name);
        let breaks = text.chars().rev().take(2).take_while(|&c| c == '\n').count();
        return format!("{text}{}{opening}\n{inner}{closing}\n", "\n".repeat(2 - breaks));
    };
    let mut filled = text.to_owned();
    filled.replace_range(range, &inner);
    filled
}
