//! Tells what a person typed from what they pasted: a log, a diff, a plan or someone's review.

use super::sentences;

const LONGEST_SENTENCE: usize = 400;
/// What follows an introduction is pasted if it is longer than this.
const PASTED_CHARS: usize = 200;
const REPORT_CHARS: usize = 100;

cue!(
    INTRODUCTION,
    r"\b(feedback|reviews?|comments?|errors?|logs?|output|plan|findings?|issues?|report|message|says|said|following|this|these|got|getting|fix|handle)\b[^.:\n]{0,40}:(\s|$)"
);
cue!(PERSON, r"\b(i|we|you|our|my|me|let'?s|please|don'?t)\b");
cue!(COMMAND, r"(^|\. |\n[-* ]*)(always|never|do not|use|no,|from now on) ");
cue!(IDENTIFIER, r"[a-z][A-Z]|[a-z0-9][_/][a-zA-Z]|[a-z]\.[a-zA-Z]+\(");

/// The sentences of a message that its sender seems to have written.
pub fn typed(text: &str) -> Vec<String> {
    let prose: Vec<&str> = text.split("```").step_by(2).flat_map(str::lines).collect();
    let mut left: usize = prose.iter().map(|line| line.len() + 1).sum();
    let mut found = Vec::new();
    for lines in prose.split(|line| line.trim().is_empty()) {
        // People do not give their remarks headings.
        if lines.first().is_some_and(|line| line.starts_with('#')) {
            break;
        }
        let own: Vec<&str> = lines.iter().copied().filter(|line| !is_copied(line)).collect();
        let paragraph = own.join("\n");
        let lower = paragraph.to_ascii_lowercase();
        if let Some(end) = INTRODUCTION.find(&lower).map(|introduction| introduction.end())
            && left.saturating_sub(end) > PASTED_CHARS
            && !COMMAND.is_match(lower.get(end..).unwrap_or_default())
        {
            found.extend(sentences(paragraph.get(..end).unwrap_or_default()));
            break;
        }
        if !is_report(&paragraph, &lower) {
            found.extend(sentences(&paragraph));
        }
        left = left.saturating_sub(lines.iter().map(|line| line.len() + 1).sum());
    }
    found.retain(|sentence| sentence.len() <= LONGEST_SENTENCE);
    found
}

/// From a terminal, a diff or a log.
fn is_copied(line: &str) -> bool {
    ["  ", "+ ", "❯", "[", "//", "@"].iter().any(|start| line.starts_with(start))
}

/// Prose about code in which nobody speaks and nobody is spoken to, as reviewers and tools write it.
fn is_report(paragraph: &str, lower: &str) -> bool {
    let is_formal = paragraph.len() > REPORT_CHARS
        && paragraph.starts_with(char::is_uppercase)
        && IDENTIFIER.is_match(paragraph);
    (is_formal || paragraph.len() > PASTED_CHARS)
        && !PERSON.is_match(lower)
        && !COMMAND.is_match(lower)
}
