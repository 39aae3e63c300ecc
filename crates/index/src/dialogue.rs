//! Reads a session's digest as a dialogue: who speaks in each span, and how likely that is to answer.
//!
//! A question about past work shares its words with how the problem was put. The answer follows in
//! the same turn, often in other words. So the turn is matched as a whole, and a span's form decides
//! which of its lines are cited.

use rutter_core::note::Note;
use rutter_core::text::{Lines, slice};

use crate::span::{Span, SpanKind};

// In hundredths of a score.
const CONCLUSION: i8 = 11;
const OF_THE_USER: i8 = 3;
const OPENS_SPEECH: i8 = 8;
const CODE: i8 = -10;
/// A heading, or a line that only introduces the next.
const LEAD_IN: i8 = -8;
const LIST_ITEM: i8 = -7;
const STEP: i8 = -15;
const TURN_CHANGED_FILES: i8 = 4;

/// A span's part in the dialogue.
#[derive(Debug, Clone, Copy, Default)]
pub struct Role {
    /// Spans with the same number are of one speech. `None` for a step, such as a command.
    pub speech: Option<usize>,
    /// What its form adds to its score, in hundredths.
    pub form: i8,
}

#[derive(Clone, Copy, PartialEq)]
enum Speaker {
    User,
    Agent,
    Other,
}

pub fn is_digest(note: &Note, text: &str) -> bool {
    let fields = &note.frontmatter;
    fields.text("type").as_deref() == Some("session")
        && fields.text("format").is_some()
        && text.contains("\n## Turn ")
}

/// Who starts to speak on this line, and their first words.
fn opening(line: &str) -> Option<(Speaker, &str)> {
    let (name, words) = line.strip_prefix("> **")?.split_once(":**")?;
    let speaker = match name {
        "Agent" => Speaker::Agent,
        _ if name.starts_with("User") => Speaker::User,
        _ => Speaker::Other,
    };
    Some((speaker, words.trim_start()))
}

/// What was said in a span, without the marks of its quotation.
pub fn unquoted(span: &str) -> String {
    let words = |line| match opening(line).filter(|(speaker, _)| *speaker != Speaker::Other) {
        Some((_, words)) => words,
        None => str::trim_start_matches(line, ['>', ' ']),
    };
    span.lines().map(words).collect::<Vec<_>>().join("\n")
}

/// One for each span.
pub fn roles(text: &str, spans: &[Span]) -> Vec<Role> {
    let lines = Lines::new(text);
    let mut roles = vec![Role::default(); spans.len()];
    let mut first = 0;
    for turn in spans.chunk_by(|_, next| next.kind != SpanKind::Label || !is_turn(text, next)) {
        turn_roles(text, &lines, turn, first, &mut roles[first..first + turn.len()]);
        first += turn.len();
    }
    roles
}

pub fn is_turn(text: &str, span: &Span) -> bool {
    slice(text, span.bytes.clone()).starts_with("## Turn ")
}

fn turn_roles(text: &str, lines: &Lines<'_>, spans: &[Span], first: usize, roles: &mut [Role]) {
    let (mut speech, mut last_of_agent, mut has_edits) = (None, None, false);
    let (mut read, mut in_fence, mut is_first) = (spans[0].lines.start, false, false);
    for (at, (span, role)) in spans.iter().zip(&mut *roles).enumerate() {
        // Fences and blank lines stand between the spans.
        for number in read..=span.lines.start {
            let line = lines.line(number);
            if let Some((speaker, _)) = opening(line).filter(|_| lines.line(number - 1).is_empty())
            {
                (speech, in_fence, is_first) = (Some((first + at, speaker)), false, true);
                last_of_agent = (speaker == Speaker::Agent).then_some(first + at).or(last_of_agent);
            }
            speech = speech.filter(|_| line.starts_with('>'));
            has_edits |= line.starts_with("- Edited ");
            in_fence ^= unquoted(line).starts_with("```");
        }
        let words = unquoted(slice(text, span.bytes.clone()));
        let is_code = in_fence || words.starts_with("```");
        let later = (span.lines.start + 1..=span.lines.end).map(|number| lines.line(number));
        in_fence ^= later.filter(|line| unquoted(line).starts_with("```")).count() % 2 == 1;
        read = span.lines.end + 1;
        let Some((number, speaker)) = speech else {
            role.form = STEP;
            continue;
        };
        let after_number = words.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_item = words.starts_with(['-', '|'])
            || words.starts_with("* ")
            || after_number.starts_with(". ");
        let forms = [
            (speaker == Speaker::User, OF_THE_USER),
            (!words.is_empty() && std::mem::take(&mut is_first), OPENS_SPEECH),
            (is_code, CODE),
            (words.starts_with('#') || words.trim_end_matches('*').ends_with(':'), LEAD_IN),
            (is_item, LIST_ITEM),
        ];
        let form = forms.into_iter().filter(|(holds, _)| *holds).map(|(_, form)| form).sum();
        *role = Role { speech: Some(number), form };
    }
    for role in roles {
        role.form +=
            if role.speech.is_some() && role.speech == last_of_agent { CONCLUSION } else { 0 };
        role.form += if has_edits { TURN_CHANGED_FILES } else { 0 };
    }
}

#[cfg(test)]
mod tests {
    use crate::outline::Outline;

    const DIGEST: &str = "---\ntype: session\nformat: 2\n---\n\n## Turn 1\n\n> **User:** Why so slow?\n\n\
                          > **Agent:** I will look.\n\n- Ran `make`: worked\n\n\
                          > **Agent:** It waits for the gauge.\n>\n> ```\n> poll()\n> ```\n";

    #[test]
    fn each_speech_is_embedded_by_itself_and_steps_are_not() {
        let passages = Outline::of("one.md", DIGEST).passages(DIGEST);
        let texts: Vec<&str> = passages.iter().map(|one| one.text.trim()).collect();
        assert_eq!(texts[..4], ["", "Why so slow?", "I will look.", ""]);
        assert!(texts[4].starts_with("It waits for the gauge.") && texts.len() == 5);
    }

    #[test]
    fn the_conclusion_is_likeliest_to_answer_and_a_step_least() {
        let outline = Outline::of("one.md", DIGEST);
        let form = |words: &str| {
            let has = |span: &super::Span| outline.words(DIGEST, span).contains(words);
            outline.roles[outline.spans.iter().position(has).unwrap()].form
        };
        let forms = ["Ran", "poll()", "I will look", "Why so slow", "It waits"].map(form);
        assert!(forms.is_sorted_by(|a, b| a < b), "{forms:?}");
    }
}
