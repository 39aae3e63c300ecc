//! Whether the numbers, names, flags and paths of a claim occur in what it cites, and which claims of
//! a page rest on which citation. Neither says whether a claim is true.

use std::collections::HashSet;

use pulldown_cmark::{Event, Parser, Tag};
use rutter_core::text::{LineSpan, code_span, fold, listed};

const NUMBER_WORDS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen twenty";
const OTHER_NUMBERS: [(&str, f64); 17] = [
    ("thirty", 30.0),
    ("forty", 40.0),
    ("fifty", 50.0),
    ("sixty", 60.0),
    ("seventy", 70.0),
    ("eighty", 80.0),
    ("ninety", 90.0),
    ("hundred", 100.0),
    ("thousand", 1e3),
    ("million", 1e6),
    ("once", 1.0),
    ("twice", 2.0),
    ("double", 2.0),
    ("doubles", 2.0),
    ("both", 2.0),
    ("half", 0.5),
    ("dozen", 12.0),
];
/// The words for a unit, and what a number in it may be multiplied by in the evidence.
const UNITS: [(&str, &[f64]); 9] = [
    ("k kb kib kilobyte kilobytes thousand", &[1e3, 1024.0]),
    ("m mb mib megabyte megabytes million", &[1e6, 1048576.0, 1e3, 1024.0]),
    ("gb gib gigabyte gigabytes billion", &[1e9, 1073741824.0, 1e3, 1024.0]),
    ("ms millisecond milliseconds", &[1e-3, 1e3]),
    ("s sec secs second seconds", &[1e3, 1e6, 1.0 / 60.0]),
    ("m min mins minute minutes", &[60.0, 6e4, 1.0 / 60.0]),
    ("h hr hrs hour hours", &[60.0, 3600.0, 3.6e6, 1.0 / 24.0]),
    ("d day days", &[24.0, 86400.0, 8.64e7, 1.0 / 7.0]),
    ("% percent", &[0.01]),
];

/// Each number that is written with digits: its value, and where it starts and ends.
fn numbers(text: &str) -> Vec<(f64, usize, usize)> {
    let (bytes, mut found, mut at) = (text.as_bytes(), Vec::new(), 0);
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    while at < bytes.len() {
        let start = at;
        let is_hex = bytes[at..].starts_with(b"0x");
        while is_digit(start)
            && bytes.get(at).is_some_and(|byte| match byte {
                b',' => (1..4).all(|next| is_digit(at + next)) && !is_digit(at + 4),
                b'.' => is_digit(at + 1) && !bytes[start..at].contains(&b'.'),
                b'_' => is_digit(at + 1),
                byte => {
                    byte.is_ascii_digit() || is_hex && (byte.is_ascii_hexdigit() || at == start + 1)
                }
            })
        {
            at += 1;
        }
        let digits = text.get(start..at).unwrap_or_default().replace([',', '_'], "");
        let hex = digits.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        found.extend(
            hex.map(|it| it as f64).or(digits.parse().ok()).map(|value| (value, start, at)),
        );
        at = at.max(start + 1);
    }
    found
}

/// The numbers of a text, also those in words, and the values of products such as `64 * 1024`.
fn values(text: &str) -> Vec<f64> {
    let (mut values, mut last) = (Vec::new(), (1.0, 0));
    for (value, start, end) in numbers(text) {
        let product = match text.get(last.1..start).unwrap_or_default().trim() {
            "*" => last.0 * value,
            "<<" => last.0 * value.exp2(),
            _ => value,
        };
        values.extend([value, product]);
        // `1,500` may be a list, and `1.2` a part of a version.
        values.extend(
            text.get(start..end).unwrap_or_default().split([',', '.']).flat_map(str::parse::<f64>),
        );
        last = (product, end);
    }
    let words = NUMBER_WORDS.split_whitespace().zip((0..).map(f64::from)).chain(OTHER_NUMBERS);
    let written: HashSet<&str> = text.split(|c: char| !c.is_alphabetic()).collect();
    values.extend(words.filter(|(word, _)| written.contains(word)).map(|(_, value)| value));
    values
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Whether a word of prose can only be a flag, a path or an identifier.
fn is_name(word: &str) -> bool {
    let has_hump = word.starts_with(char::is_lowercase)
        && word.chars().take(2).all(char::is_lowercase)
        && word
            .chars()
            .zip(word.chars().skip(1))
            .any(|(a, b)| a.is_uppercase() && b.is_lowercase());
    let is_path =
        word.rsplit_once('/').is_some_and(|(_, file)| file.contains('.')) && !word.contains("://");
    word.len() > 2 && word.starts_with("--")
        || word.trim_matches('_').contains('_')
        || word.ends_with("()")
        || has_hump
        || is_path
}

/// The numbers and names of `claim` that `evidence` has in no usual spelling.
pub fn unsupported(claim: &str, evidence: &str) -> Vec<String> {
    let evidence = fold(evidence);
    let (values, squeezed, mut lacking) =
        (values(&evidence), letters(&evidence), Vec::<String>::new());
    // A link names another note, and a fence its language.
    let unlinked =
        claim.split("[[").map(|part| part.split_once("]]").map_or(part, |(_, rest)| rest));
    let claim = unlinked.collect::<Vec<_>>().join(" ");
    let mut is_fenced = false;
    for line in claim.lines() {
        let is_fence = is_fence(line);
        is_fenced ^= is_fence;
        let item =
            line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ");
        for (part, at) in item.unwrap_or(line).split('`').zip(0..).filter(|_| !is_fence) {
            let is_code = is_fenced || at % 2 == 1;
            let words: Vec<&str> = part.split_whitespace().collect();
            for (word, next) in words.iter().zip(words.iter().skip(1).chain([&""])) {
                let word = word
                    .trim_start_matches(['(', '"', '“', '*', '~', '$'])
                    .trim_end_matches(['.', ',', ';', ':', '!', '?', '"', '”', '*']);
                let word = word.strip_suffix(')').filter(|_| !word.contains('(')).unwrap_or(word);
                let is_known = match numbers(word).first() {
                    Some((_, 0, _)) => has_numbers(&fold(word), &fold(next), &values),
                    _ if is_code || is_name(word) => has_name(&fold(word), &evidence, &squeezed),
                    _ => true,
                };
                if !is_known && !lacking.iter().any(|known| known == word) {
                    lacking.push(word.into());
                }
            }
        }
    }
    lacking
}

fn has_numbers(word: &str, next: &str, values: &[f64]) -> bool {
    let all = numbers(word);
    // The day on which something was decided is seldom in the evidence for it.
    let is_date =
        all.first().is_some_and(|&(year, _, end)| end == 4 && (1990.0..2100.0).contains(&year));
    let is_ordinal = ["st", "nd", "rd", "th"].iter().any(|ending| word.ends_with(ending));
    let after = all
        .last()
        .and_then(|&(.., end)| word.get(end..))
        .unwrap_or_default()
        .trim_start_matches('-');
    let unit = if after.is_empty() {
        next.trim_matches(|c: char| !c.is_alphabetic() && c != '%')
    } else {
        after
    };
    let units = UNITS.iter().filter(|(words, _)| words.split(' ').any(|known| known == unit));
    let factors: Vec<f64> = units.flat_map(|(_, factors)| *factors).copied().chain([1.0]).collect();
    let occurs = |wanted: f64| values.iter().any(|value| (value - wanted).abs() <= wanted * 1e-9);
    is_date
        || is_ordinal
        || all.iter().all(|(value, ..)| factors.iter().any(|factor| occurs(value * factor)))
}

/// `max_retries`, `MaxRetries` and `--max-retries` are one name. Of `store.Open()` each part must occur.
fn has_name(word: &str, evidence: &str, squeezed: &str) -> bool {
    let is_placeholder = word.starts_with('<') && word.ends_with('>');
    let mut parts = word.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
    is_placeholder || evidence.contains(word) || parts.all(|part| squeezed.contains(&letters(part)))
}

/// Why `evidence` does not bear out `claim`, if a program can tell.
pub fn objection(claim: &str, evidence: &str) -> Option<String> {
    let lacking: Vec<String> =
        unsupported(claim, evidence).iter().map(|word| code_span(word)).collect();
    (!lacking.is_empty()).then(|| format!("what it cites does not have {}", listed(&lacking)))
}

fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|mark| line.trim_start().starts_with(mark))
}

/// The runs of lines between blank ones. A fenced block stays whole.
pub fn blocks(text: &str) -> Vec<(LineSpan, String)> {
    let (mut blocks, mut is_open, mut at) = (Vec::<(LineSpan, String)>::new(), false, 0);
    let events = Parser::new(text).into_offset_iter();
    let code = events.filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))));
    let mut code = code.map(|(_, bytes)| bytes).peekable();
    for (whole, number) in text.split_inclusive('\n').zip(1..) {
        while code.next_if(|bytes| bytes.end <= at).is_some() {}
        let line = whole.trim_end_matches(['\r', '\n']);
        let is_kept = !line.is_empty() || code.peek().is_some_and(|bytes| bytes.contains(&at));
        at += whole.len();
        match blocks.last_mut() {
            Some((span, block)) if is_open && is_kept => {
                span.end = number;
                block.extend(["\n", line]);
            }
            _ => blocks.extend(is_kept.then(|| (LineSpan::new(number, number), line.into()))),
        }
        is_open = is_kept;
    }
    blocks
}

/// Whether a block is a claim with a footnote's mark, and not the footnotes themselves.
pub fn is_marked(block: &str) -> bool {
    block.contains("[^") && !block.starts_with("[^")
}

/// The claims of a page that are marked with the footnote which holds `citation`, without their marks.
pub fn resting_on(text: &str, citation: &str) -> Vec<(LineSpan, String)> {
    let footnotes = text.lines().filter_map(|line| line.strip_prefix("[^")?.split_once("]: "));
    let own = footnotes.filter(|(_, cited)| cited.trim_matches(['`', ' ']) == citation);
    let marks: Vec<String> = own.map(|(label, _)| format!("[^{label}]")).collect();
    let is_marked = |block: &str| {
        marks.iter().any(|mark| block.contains(mark) && !block.contains(&format!("{mark}: ")))
    };
    let unmarked = |block: String| {
        let parts = block.split("[^").enumerate().map(|(at, part)| {
            if at > 0 { part.split_once(']').map_or(part, |it| it.1) } else { part }
        });
        parts.collect()
    };
    blocks(text)
        .into_iter()
        .filter(|(_, block)| is_marked(block))
        .map(|(span, block)| (span, unmarked(block)))
        .collect()
}

/// The citations that `lines` of a note do not rest on: those in footnotes that no claim among the
/// lines is marked with. Lines with no marked claim, such as a description, may rest on any.
pub fn cited_elsewhere(text: &str, lines: LineSpan) -> Vec<&str> {
    let touched = blocks(text)
        .into_iter()
        .filter(|(span, _)| span.start <= lines.end && lines.start <= span.end);
    let claims: String = touched.map(|(_, block)| block).collect();
    let footnotes = text.lines().filter_map(|line| line.strip_prefix("[^")?.split_once("]: "));
    let footnotes = footnotes.map(|(label, cited)| {
        (claims.contains(&format!("[^{label}]")), cited.trim_matches(['`', ' ']))
    });
    let (here, elsewhere): (Vec<_>, Vec<_>) = footnotes.partition(|(is_marked, _)| *is_marked);
    let is_only_there = |cited: &&str| !here.is_empty() && here.iter().all(|(_, own)| own != cited);
    elsewhere.into_iter().map(|(_, cited)| cited).filter(is_only_there).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_names_must_occur_in_some_usual_spelling() {
        for (claim, evidence, lacking) in [
            ("The buffer is 64KB.", "The buffer holds 8KB.", "64KB"),
            ("The buffer is 64 KiB.", "const size = 64 << 10", ""),
            ("The buffer is 64KB.", "const SIZE: usize = 65_536;", ""),
            ("It holds 65,536 bytes, or 0x10000.", "size = 64 * 1024", ""),
            ("It waits 2 seconds, 3 times.", "DELAY_MS = 2000 # tried three times", ""),
            ("It waits 5 minutes (300s).", "timeout = 300", ""),
            ("It keeps 15% free since 2026-03-01.", "RESERVE = 0.15", ""),
            ("It retries 4 times.", "RETRIES = 14", "4"),
            ("It needs version 1.22.3.", "go 1.21.3", "1.22.3"),
            (
                "`maxRetries` and --dry-run are read by store.Open().",
                "max_retries, DryRun, func Open in store",
                "",
            ),
            (
                "Call `fetch_tides()` with --force, in src/app.py.",
                "def load_tides(): # src/app.py",
                "fetch_tides() --force",
            ),
            ("On macOS and/or iPhone, see [[rule_42]].\n1. Run `tool <file>`.", "the tool", ""),
            ("```go\nlimit := 9\n```", "limit := 8", "9"),
        ] {
            assert_eq!(unsupported(claim, evidence).join(" "), lacking, "{claim}");
        }
    }

    #[test]
    fn a_citation_belongs_to_the_claims_that_are_marked_with_it() {
        let page = "---\ndescription: All\n---\n\nOne.[^1]\n\nTwo, which is\nwrapped.[^2]\n\n[^1]: `a`\n[^2]: `b`\n";
        let elsewhere = |start, end| cited_elsewhere(page, LineSpan::new(start, end)).join(" ");
        assert_eq!(
            [(2, 2), (5, 5), (7, 7), (5, 8)].map(|(start, end)| elsewhere(start, end)),
            ["", "b", "a", ""]
        );
    }
}
