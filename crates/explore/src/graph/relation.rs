//! The type of a link, in the ways that people write one.

use rutter_context::ParsedNote;
use rutter_core::note::Link;
use rutter_core::text::{LineSpan, Lines, slice};

const LONGEST_BYTES: usize = 24;

/// The name of the field that holds the link; or in the body `supports:: [[a]]`, `- supports [[a]]`
/// or `- [[a]] — supports: why`.
pub(super) fn of(parsed: &ParsedNote, lines: &Lines<'_>, link: &Link) -> Option<String> {
    if link.bytes.start < parsed.note.frontmatter.body_start {
        let syntax = parsed.note.frontmatter.syntax;
        let key = (1..=link.line).rev().find_map(|line| syntax.key_of(lines.line(line)));
        return key.map(str::to_lowercase);
    }
    let line = lines.range(LineSpan::new(link.line, link.line));
    let (before, after) = (
        slice(&parsed.text, line.start..link.bytes.start).trim(),
        slice(&parsed.text, link.bytes.end..line.end),
    );
    let is_word = |word: &&str| {
        (2..=LONGEST_BYTES).contains(&word.len())
            && word.chars().all(|c| c.is_lowercase() || "-_".contains(c))
    };
    let as_field = before.strip_suffix("::").and_then(|rest| rest.rsplit([' ', '(', '[']).next());
    let as_item = || {
        let item = before.strip_prefix(['-', '*']).filter(|_| after.trim().is_empty());
        item.map(|rest| rest.trim().trim_end_matches(':'))
    };
    let as_remark = || {
        let remark = after.trim_start().strip_prefix(['—', '–', '-'])?.trim_start_matches('-');
        Some(remark.split_once(':')?.0.trim())
    };
    let leading = as_field.or_else(as_item).filter(is_word);
    leading.or_else(|| as_remark().filter(is_word)).map(Into::into)
}
