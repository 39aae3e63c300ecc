//! Finds cited text again after a change of its wrapping, its comments or the spelling of a word. Where
//! a program cannot be sure that the meaning is the same, it finds nothing.

use rutter_core::citation::Cited;
use rutter_core::path;
use rutter_core::reference::Part;
use rutter_core::text::LineSpan;

/// Fewer tokens may well stand elsewhere too, so they are sought only where they were.
const TELLING_TOKENS: usize = 16;
const MOST_RESPELT: usize = 2;
const SHORTEST_RESPELT: usize = 6;
/// Languages in which indentation means something.
const INDENTED: [&str; 4] = [".py", ".pyi", ".scala", ".sc"];

/// Each with its line.
type Tokens = Vec<(String, u32)>;

pub(super) fn of_prose(text: &str) -> Tokens {
    let mut tokens = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        // A list's marker and emphasis are layout, but a `-` before a number is not.
        let words = line.split_whitespace().filter(|word| {
            !["-", "*", "+", ">"].contains(word) || !line.trim_start().starts_with(*word)
        });
        let plain = words.map(|word| {
            word.trim_matches(['*', '_'])
                .replace("**", "")
                .replace(['’', '‘'], "'")
                .replace(['“', '”'], "\"")
        });
        tokens.extend(plain.filter(|word| !word.is_empty()).map(|word| (word, number)));
    }
    tokens
}

fn of_code(text: &str, is_indented: bool) -> Tokens {
    let (mut tokens, mut depth, mut margin, mut quote) = (Tokens::new(), 0_u32, None, None);
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        // Only the step from the line before counts, so that the whole may be indented further.
        if is_indented
            && depth == 0
            && let Some(before) = margin.replace(indent)
        {
            tokens.push((format!("{:?}", indent.cmp(&before)), 0));
            tokens.extend((indent < before).then(|| ((before - indent).to_string(), 0)));
        }
        let (mut is_apart, mut is_escaped) = (true, false);
        // Only a backtick's string is taken to go on in the next line.
        quote = quote.filter(|&mark| mark == '`');
        for c in line.trim_end().chars() {
            let is_word = |c: char| c.is_alphanumeric() || c == '_';
            let is_operator = |c: char| "+-*/<>=&|!:.?".contains(c);
            match tokens.last_mut() {
                Some((last, _)) if quote.is_some() => {
                    last.push(c);
                    quote = quote.filter(|&mark| mark != c || is_escaped);
                    is_escaped = c == '\\' && !is_escaped;
                }
                _ if c.is_whitespace() => {}
                Some((last, _))
                    if !is_apart
                        && (is_word(c) && last.ends_with(is_word)
                            || is_operator(c) && last.ends_with(is_operator)) =>
                {
                    last.push(c)
                }
                _ => {
                    let closes = ")]}".contains(c);
                    // A formatter adds a comma when it puts the closing bracket on a line of its own.
                    tokens.pop_if(|(last, line)| closes && last == "," && *line < number);
                    depth = (depth + u32::from("([{".contains(c))).saturating_sub(closes.into());
                    quote = "\"'`".contains(c).then_some(c);
                    tokens.push((c.into(), number));
                }
            }
            is_apart = c.is_whitespace();
        }
    }
    tokens
}

pub(super) fn is_prose(file: &str) -> bool {
    path::is_note(file) || file.ends_with(".rst") || file.ends_with(".adoc")
}

fn tokens(file: &str, text: &str) -> Option<Tokens> {
    if is_prose(file) {
        return Some(of_prose(text));
    }
    let code = rutter_code::without_comments(file, text)?;
    Some(of_code(&code, INDENTED.iter().any(|ending| file.ends_with(ending))))
}

/// One letter of a long word, away from its ends, where a prefix or a plural would change the sense.
pub(super) fn is_respelt(old: &str, new: &str) -> bool {
    let [(old, end), (new, other_end)] =
        [old, new].map(|word| word.split_at(word.trim_end_matches(['.', ',', ';', ':']).len()));
    let is_plain = |word: &str| {
        word.len() >= SHORTEST_RESPELT && word.bytes().skip(1).all(|c| c.is_ascii_lowercase())
    };
    end == other_end
        && is_plain(old)
        && is_plain(new)
        && old.get(..2) == new.get(..2)
        && old.bytes().last() == new.bytes().last()
        && strsim::osa_distance(old, new) == 1
}

fn is_same(old: &[(String, u32)], new: &[(String, u32)], is_prose: bool) -> bool {
    let mut different = old.iter().zip(new).filter(|(old, new)| old.0 != new.0).enumerate();
    old.len() == new.len()
        && different.all(|(count, (old, new))| {
            is_prose && count < MOST_RESPELT && is_respelt(&old.0, &new.0)
        })
}

/// The part of `now` that says what `old` did when it was cited as `part`.
pub(super) fn find(file: &str, now: &Cited, part: &Part, old: &str) -> Option<Part> {
    let (wanted, is_prose) = (tokens(file, old).filter(|it| !it.is_empty())?, is_prose(file));
    let Part::Lines(span) = part else {
        return is_same(&wanted, &tokens(file, now.text_of(part)?)?, is_prose)
            .then(|| part.clone());
    };
    let all = tokens(file, &now.text)?;
    let line = |at: Option<usize>| at.and_then(|at| all.get(at)).map(|(_, line)| *line);
    let mut found = all.windows(wanted.len()).enumerate().filter_map(|(at, window)| {
        let (start, end) = (window[0].1, window[window.len() - 1].1);
        let is_whole_lines =
            line(at.checked_sub(1)) != Some(start) && line(Some(at + window.len())) != Some(end);
        (is_whole_lines && is_same(&wanted, window, is_prose)).then(|| LineSpan::new(start, end))
    });
    let only = found.next().filter(|_| found.next().is_none())?;
    let is_in_place = (span.start..=span.end).contains(&only.start);

    (is_in_place || wanted.len() >= TELLING_TOKENS).then_some(Part::Lines(only))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_of_form_keeps_the_meaning() {
        let call = "let delay = backoff(attempt, 500);";
        let python = "if late:\n    wait()\nsend()";
        let prose = "We recieve each\nreading once.";
        for (file, old, new, lines) in [
            (
                "a.rs",
                call,
                "let delay = backoff(\n    attempt, // Counted from one.\n    500,\n);",
                Some((1, 4)),
            ),
            ("a.rs", call, "let delay = backoff(attempt, 800);", None),
            ("a.rs", call, "// let delay = backoff(attempt, 500);", None),
            ("a.rs", call, "\n\nfn other() {\n    let delay = backoff(attempt, 500);\n}", None),
            ("a.rs", "say(\"a b\");", "say(\"a  b\");", None),
            ("a.rs", "// Never retry.", "// Always retry.", None),
            ("a.c", "x = a - -b;", "x = a--b;", None),
            ("a.py", python, "if late:  # After the tide.\n    wait( )\n\nsend()", Some((1, 4))),
            ("a.py", python, "if late:\n    wait()\n    send()", None),
            ("a.yaml", "a:\n  b: 1", "a:\nb: 1", None),
            ("a.md", prose, "We receive **each** reading once.", Some((1, 1))),
            ("a.md", prose, "We receive each reading twice.", None),
            ("a.md", prose, "We receive each reading once. Not so at night.", None),
            ("a.md", "It is enabled.", "It is unabled.", None),
        ] {
            let part = Part::Lines(LineSpan::new(1, old.lines().count() as u32));
            let found = find(file, &crate::judge::cited(file, new.into()), &part, old);
            assert_eq!(
                found,
                lines.map(|(start, end)| Part::Lines(LineSpan::new(start, end))),
                "{new}"
            );
        }
    }
}
