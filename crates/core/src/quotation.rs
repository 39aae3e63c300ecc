//! Cuts what someone said down to a quotation. A list, a table or a block of code is quoted whole
//! or not at all, since half a table of values misleads.

use crate::text::{LineSpan, Lines, truncate};

const PASSAGE_BYTES: usize = 640;
/// A longer paragraph is quoted by its sentences.
const PARAGRAPH_CHARS: usize = 300;
/// A list may take three times the room for a quotation, up to this length, in order to stay whole.
const WHOLE_LIST_CHARS: usize = 1_200;
/// A list whose items are longer on average is one of paragraphs, which can be quoted singly.
const VALUE_CHARS: usize = 110;
/// Of blocks that match alike, the first says most: answers open with their point.
const OPENING: f32 = 0.05;
const LEFT_OUT: &str = "…";

#[derive(Clone, Copy, PartialEq)]
enum BlockKind {
    Prose,
    /// A list or a table, with the line that introduces it.
    Values,
    Code,
}

struct Block {
    kind: BlockKind,
    text: String,
    /// It goes on in the line of the block before it.
    continues: bool,
}

/// Runs of lines of about the size that is embedded. Together they hold all of `text`'s words.
pub fn passages(text: &str) -> Vec<String> {
    let mut passages: Vec<String> = Vec::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let pieces = if line.len() > PASSAGE_BYTES { sentences(line) } else { vec![line] };
        for piece in pieces {
            match passages.last_mut().filter(|last| last.len() + piece.len() <= PASSAGE_BYTES) {
                Some(last) => last.extend(["\n", piece]),
                None => passages.push(piece.into()),
            }
        }
    }
    passages
}

/// The blocks of `text` that `score` likes best, in their order, in about `room` characters.
pub fn excerpt(text: &str, room: usize, score: impl Fn(&str) -> f32) -> String {
    let blocks = blocks(text);
    let length = |at: usize| blocks[at].text.chars().count() + 1;
    let worth = |(at, block): (usize, &Block)| {
        let is_label = block.text.starts_with('#') || block.text.split(' ').count() < 4;
        let worth = score(&block.text) + OPENING / (at + 1) as f32;
        (if block.kind == BlockKind::Code || is_label { worth / 2.0 } else { worth }, at)
    };
    let mut ranked: Vec<(f32, usize)> = blocks.iter().enumerate().map(worth).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let Some(&(_, best)) = ranked.first() else { return String::new() };
    let whole = room.max(WHOLE_LIST_CHARS.min(3 * room));
    let limit = if blocks[best].kind == BlockKind::Values { whole } else { room };
    if length(best) > limit && blocks[best].kind != BlockKind::Code {
        return cut(&blocks[best], limit);
    }
    let (mut chosen, mut used) = (vec![false; blocks.len()], 0);
    for (_, at) in ranked {
        if used + length(at) <= room || at == best && length(at) <= limit {
            (chosen[at], used) = (true, used + length(at));
        }
    }
    let mut quoted = String::new();
    for (at, block) in blocks.iter().enumerate() {
        let follows = at > 0 && chosen[at - 1];
        let gap = if quoted.is_empty() {
            ""
        } else if block.continues {
            " "
        } else {
            "\n"
        };
        match (chosen[at], follows || at == 0) {
            (true, _) => quoted.extend([gap, &block.text]),
            (false, true) => quoted.extend([gap, LEFT_OUT]),
            (false, false) => {}
        }
    }
    if used == 0 { cut(&blocks[best], room) } else { quoted }
}

/// The whole list or table that `cited` lies in or introduces, unless it is too long to quote.
pub fn values_around(text: &str, cited: LineSpan) -> Option<LineSpan> {
    let lines = Lines::new(text);
    let belongs = |number: &u32| {
        let line = lines.line(*number);
        is_item(line) || line.starts_with("  ") && !line.trim().is_empty()
    };
    let introduces = |number: &u32| lines.line(*number).trim_end_matches(['*', ' ']).ends_with(':');
    let inside = match (cited.start..=cited.end).rfind(|number| is_item(lines.line(*number))) {
        None if introduces(&cited.end) => (cited.end + 1..=cited.end + 2).find(belongs)?,
        found => found?,
    };
    let first = (1..=inside).rev().take_while(belongs).last()?;
    let last = (inside..=lines.count()).take_while(belongs).last()?;
    let opening = (first.saturating_sub(2).max(1)..first).rfind(introduces).unwrap_or(first);
    let whole = LineSpan::new(opening.min(cited.start), last.max(cited.end));
    (lines.text(whole).chars().count() <= WHOLE_LIST_CHARS).then_some(whole)
}

/// A list that is too long to quote says how much of it is missing.
fn cut(block: &Block, room: usize) -> String {
    let mut used = 0;
    let fits = |line: &&str| {
        used += line.chars().count() + 1;
        used <= room
    };
    let kept: Vec<&str> = block.text.lines().take_while(fits).collect();
    match block.text.lines().count() - kept.len() {
        more if !kept.is_empty() => {
            format!("{}\n{LEFT_OUT} and {more} more lines", kept.join("\n"))
        }
        _ => truncate(&block.text, room).into_owned(),
    }
}

fn blocks(text: &str) -> Vec<Block> {
    let (mut blocks, mut in_fence, mut after_blank) = (Vec::<Block>::new(), false, true);
    for line in text.lines().map(str::trim_end) {
        let is_fence = line.trim_start().starts_with("```");
        if line.is_empty() {
            after_blank = true;
            continue;
        }
        let last = blocks.last_mut();
        let kind = match &last {
            _ if in_fence || is_fence => BlockKind::Code,
            _ if is_item(line) => BlockKind::Values,
            Some(last) if last.kind == BlockKind::Values && line.starts_with(' ') => {
                BlockKind::Values
            }
            _ => BlockKind::Prose,
        };
        let joins = |last: &&mut Block| {
            let introduces = last.kind == BlockKind::Prose
                && (last.text.trim_end_matches('*').ends_with(':') || last.text.starts_with('#'));
            match kind {
                BlockKind::Code => in_fence || introduces,
                BlockKind::Values => last.kind == BlockKind::Values || introduces,
                BlockKind::Prose => last.kind == BlockKind::Prose && !after_blank,
            }
        };
        match last.filter(joins) {
            Some(last) => {
                last.text.extend(["\n", line]);
                last.kind = kind;
            }
            None => blocks.push(Block { kind, text: line.into(), continues: false }),
        }
        (in_fence, after_blank) = (in_fence != is_fence, false);
    }
    let split = |block: Block| {
        if block.kind != BlockKind::Prose || block.text.chars().count() <= PARAGRAPH_CHARS {
            return vec![block];
        }
        let sentence = |(at, text): (usize, &str)| Block {
            kind: BlockKind::Prose,
            text: text.trim().replace('\n', " "),
            continues: at > 0,
        };
        sentences(&block.text).into_iter().enumerate().map(sentence).collect()
    };
    blocks.into_iter().flat_map(paragraphs_apart).flat_map(split).collect()
}

/// A list of paragraphs as one block for each item. Anything else stays as it is.
fn paragraphs_apart(block: Block) -> Vec<Block> {
    let opens = |line: &str| is_item(line) && !line.starts_with([' ', '|']);
    let items = block.text.lines().filter(|line| opens(line)).count();
    if block.kind != BlockKind::Values
        || items == 0
        || block.text.chars().count() <= items * VALUE_CHARS
    {
        return vec![block];
    }
    let mut blocks: Vec<Block> = Vec::new();
    for line in block.text.lines() {
        match blocks.last_mut().filter(|_| !opens(line)) {
            Some(last) => last.text.extend(["\n", line]),
            None => {
                blocks.push(Block { kind: BlockKind::Prose, text: line.into(), continues: false })
            }
        }
    }
    blocks
}

fn is_item(line: &str) -> bool {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "+ ", "• ", "|"].iter().any(|mark| line.starts_with(mark))
        || after_number.len() < line.len() && after_number.starts_with(". ")
}

/// Text with no full stop is cut between words.
fn sentences(text: &str) -> Vec<&str> {
    let (mut previous, mut length) = (' ', 0);
    let ends = |c: char| {
        length += c.len_utf8();
        // "1. " opens an item.
        let stops = ".?!".contains(previous) && length > 5;
        let ends = c.is_whitespace() && (stops || length > PASSAGE_BYTES)
            || "。？！".contains(c)
            || length > 2 * PASSAGE_BYTES;
        (previous, length) = (c, if ends { 0 } else { length });
        ends
    };
    text.split_inclusive(ends).filter(|sentence| !sentence.trim().is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "I have read the gauge code and its tests.\n\nThe limits are:\n\n| gauge | \
                        limit |\n|---|---|\n| north | 7 |\n| south | 9 |\n\nTell me if you want more.";

    fn about(word: &'static str) -> impl Fn(&str) -> f32 {
        move |text| f32::from(text.contains(word))
    }

    #[test]
    fn a_table_is_quoted_whole_with_its_introduction_even_past_the_room() {
        assert_eq!(
            excerpt(TEXT, 30, about("north")),
            "…\nThe limits are:\n| gauge | limit |\n|---|---|\n| north | 7 |\n| south | 9 |\n…"
        );
    }

    #[test]
    fn a_table_that_does_not_fit_beside_the_answer_is_left_out_whole() {
        assert_eq!(
            excerpt(TEXT, 50, about("tests")),
            "I have read the gauge code and its tests.\n…"
        );
    }

    #[test]
    fn a_cited_row_brings_its_table_and_a_sentence_brings_nothing() {
        let around = |line| values_around(TEXT, LineSpan::new(line, line));
        assert_eq!([around(7), around(3)], [Some(LineSpan::new(3, 8)); 2]);
        assert_eq!(around(1), None);
    }

    #[test]
    fn a_list_beyond_all_room_says_how_much_is_missing() {
        let list: String = (0..200).map(|number| format!("- station number {number}\n")).collect();
        assert!(excerpt(&list, 100, about("station")).ends_with("… and 185 more lines"));
    }

    #[test]
    fn passages_are_bounded_and_lose_no_word() {
        let text = format!("{}\n{}", "One more tide. ".repeat(200), "潮".repeat(2_000));
        let passages = passages(&text);
        assert!(passages.iter().all(|passage| passage.len() <= 3 * PASSAGE_BYTES));
        let bare = |text: &str| text.split_whitespace().collect::<String>();
        assert_eq!(bare(&passages.concat()), bare(&text));
    }
}
