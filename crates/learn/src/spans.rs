//! Cuts a source into spans: the units that claims cite, and that must each be accounted for.

use rutter_core::frontmatter::Syntax;
use rutter_core::hash;
use rutter_core::note::{BlockKind, Note};
use rutter_core::reference::{Part, Reference};
use rutter_core::text::{LineSpan, Lines};
use rutter_records::Format;

/// Paragraphs of one section stop joining a span at this size.
const SPAN_BYTES: usize = 900;
/// A longer paragraph or code block is cut between lines.
const LONGEST_BYTES: usize = 2_400;
/// The rest of a task's frontmatter is workflow.
const TASK_FIELDS: [&str; 5] = ["description", "summary", "result_summary", "result", "comments"];

pub(crate) fn cut(format: Format, text: &str) -> Vec<LineSpan> {
    let lines = Lines::new(text);
    let note = Note::parse(if format == Format::Text { "source.txt" } else { "source.md" }, text);
    let first =
        note.frontmatter.body_start.checked_sub(1).map_or(1, |fence| lines.line_at(fence) + 1);
    let mut spans = of_frontmatter(format, &lines, first);
    let of_kind =
        |kind| note.blocks.iter().filter(move |block| block.kind == kind).map(|block| block.lines);
    let mut in_code = vec![false; lines.count() as usize + 2];
    of_kind(BlockKind::Code)
        .flat_map(|block| block.start..=block.end)
        .for_each(|line| in_code[line as usize] = true);
    let headings: std::collections::HashSet<u32> =
        of_kind(BlockKind::Heading).flat_map(|block| block.start..=block.end).collect();

    let (mut open, mut has_text, mut after_gap): (Option<LineSpan>, bool, bool) =
        (None, false, false);
    for number in first..=lines.count() {
        if lines.line(number).trim().is_empty() {
            after_gap |= !in_code[number as usize];
            continue;
        }
        let size = open.map_or(0, |span| lines.range(span).len());
        let is_heading = headings.contains(&number);
        // A heading goes with the text below it.
        if has_text && (is_heading || after_gap && size >= SPAN_BYTES || size >= LONGEST_BYTES) {
            spans.extend(open.take());
            has_text = false;
        }
        open = Some(LineSpan::new(open.map_or(number, |span| span.start), number));
        (has_text, after_gap) = (has_text || !is_heading, false);
    }
    spans.extend(open);
    spans
}

/// The citations of those `spans` of `file` whose pins are `wanted`, in parts of about `most_bytes`.
pub(crate) fn parts(
    file: &str,
    text: &str,
    spans: &[LineSpan],
    most_bytes: usize,
    mut wanted: impl FnMut(&str) -> bool,
) -> Vec<Vec<String>> {
    let lines = Lines::new(text);
    let (mut parts, mut part, mut bytes) = (Vec::new(), Vec::new(), 0);
    for &span in spans {
        let pin = hash::pin(lines.text(span));
        if !wanted(&pin) {
            continue;
        }
        let size = lines.range(span).len();
        if !part.is_empty() && bytes + size > most_bytes {
            parts.push(std::mem::take(&mut part));
            bytes = 0;
        }
        bytes += size;
        part.push(
            Reference { part: Part::Lines(span), pin: Some(pin), ..Reference::of_file(file) }
                .to_string(),
        );
    }
    parts.extend((!part.is_empty()).then_some(part));
    parts
}

pub(crate) fn of_note(markdown: &str) -> Vec<LineSpan> {
    cut(Format::Markdown, markdown)
}

fn of_frontmatter(format: Format, lines: &Lines<'_>, first_of_body: u32) -> Vec<LineSpan> {
    let syntax =
        if lines.line(1).trim_end() == Syntax::Toml.fence() { Syntax::Toml } else { Syntax::Yaml };
    let (mut spans, mut is_wanted): (Vec<LineSpan>, bool) = (Vec::new(), false);
    for number in
        (2..first_of_body.saturating_sub(1)).filter(|&number| !lines.line(number).trim().is_empty())
    {
        let was_wanted = is_wanted;
        is_wanted = format != Format::Task
            || syntax
                .key_of(lines.line(number))
                .map_or(is_wanted, |key| TASK_FIELDS.contains(&key));
        match spans.last_mut() {
            _ if !is_wanted => {}
            Some(last) if was_wanted && lines.range(*last).len() < LONGEST_BYTES => {
                last.end = number
            }
            _ => spans.push(LineSpan::new(number, number)),
        }
    }
    spans
}
