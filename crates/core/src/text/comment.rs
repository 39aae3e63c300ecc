//! Comments, `<!-- as in HTML -->` and `%% as in Obsidian %%`. They are hints for whoever edits
//! a note, and no part of what it says.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::{SYNTAX, slice};

/// Markdown without its comments.
pub fn without_comments(text: &str) -> String {
    let (mut kept, mut at) = (String::new(), 0);
    for comment in find(text, 0) {
        kept += slice(text, at..comment.start);
        at = comment.end;
    }
    kept + slice(text, at..text.len())
}

/// The bytes of the comments in `text` from `start` on, in order. One that opens in the middle of
/// a line must close in its paragraph, so that a stray `%%` hides nothing.
pub(crate) fn find(text: &str, start: usize) -> Vec<Range<usize>> {
    let body = slice(text, start..text.len());
    if !body.contains("<!--") && !body.contains("%%") {
        return Vec::new();
    }
    let code = code_in(body);
    let places = |mark: &'static str| body.match_indices(mark).map(|(at, _)| at);
    let is_markup =
        |&at: &usize| !overlaps(&code, at..at + 1) && !slice(body, 0..at).ends_with('\\');
    let percents: Vec<usize> = places("%%").filter(is_markup).collect();
    let arrows: Vec<usize> = places("-->").collect();
    let blank_lines: Vec<usize> = places("\n")
        .filter(|at| {
            slice(body, at + 1..body.len()).trim_start_matches([' ', '\t']).starts_with('\n')
        })
        .collect();
    let mut openings: Vec<usize> =
        places("<!--").filter(is_markup).chain(percents.clone()).collect();
    openings.sort_unstable();

    let (mut comments, mut reached) = (Vec::new(), 0);
    for at in openings {
        let next = |places: &[usize]| places.get(places.partition_point(|&p| p < at + 2)).copied();
        let end = match body.as_bytes()[at] {
            b'%' => next(&percents).map(|closing| closing + "%%".len()),
            _ => next(&arrows).map(|closing| closing + "-->".len()),
        };
        let Some(end) = end.filter(|_| at >= reached) else { continue };
        let before = slice(body, 0..at).trim_end_matches([' ', '\t', '>', '-', '*']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        if starts_line || next(&blank_lines).is_none_or(|blank| blank >= end) {
            comments.push(start + at..start + end);
            reached = end;
        }
    }
    comments
}

fn code_in(markdown: &str) -> Vec<Range<usize>> {
    let code = Parser::new_ext(markdown, SYNTAX).into_offset_iter().filter(|(event, _)| {
        matches!(
            event,
            Event::Code(_)
                | Event::InlineMath(_)
                | Event::DisplayMath(_)
                | Event::Start(Tag::CodeBlock(_))
        )
    });
    code.map(|(_, range)| range).collect()
}

/// Whether `bytes` shares any with `sorted`, whose ranges are apart.
pub(crate) fn overlaps(sorted: &[Range<usize>], bytes: Range<usize>) -> bool {
    let first = sorted.partition_point(|range| range.end <= bytes.start);
    sorted.get(first).is_some_and(|range| range.start < bytes.end)
}
