//! A seeded mutation fuzzer for the parsers. It tries a fixed number of inputs, or goes on for
//! `RUTTER_FUZZ_SECONDS`.

use std::time::{Duration, Instant};

use rutter_core::citation::{self, Citation};
use rutter_core::decode::{decode, encode_like};
use rutter_core::frontmatter::{self, Frontmatter};
use rutter_core::note::Note;
use rutter_core::reference::Reference;
use rutter_core::text::{Lines, printable};
use rutter_core::{date, path, prompt, region, remarks, remote, row, secrets};
use serde_json::json;

const QUICK_INPUTS: u64 = 2_000;
const SEEDS: [&str; 9] = [
    "---\ntitle: Tides\ndate: 1 March 2024\ntags: [a, b]\nup: \"[[home|Home]]\"\nsources:\n  - \"a.md#lines=1-2&pin=0e94de90b9c1\"\n---\n# Tides\n\nSee [[b#c|d]], ![e](f%20g.png) and #tag. ^id\n",
    "---\nstatus: superseded\nbase: &a {n: 007, f: 1e400}\nmore: *a\nmade: {{date}}\ntext: |\n  two\n---\nSuperseded by [x](<../y z.md#h>).\n\n[r]: t.md\n",
    "Title\n=====\n\n- a ^item\n  - [b][r]\n\n| a | [[b\\|c]] |\n|---|---|\n\n```\n[[no]]\n```\n> %% hidden %% <!-- too -->\n\n[^1]: $x$\n",
    "{\"id\":\"f1\",\"statement\":\"Tides é\\n\",\"sources\":[\"a.md#line=1&pin=ab\"],\"project\":\"p\"}\n{\"id\":\"e1\",\"from\":\"a\",\"to\":\"b\"}\n",
    "repo:api/src/a b.rs#symbol=A::b&pin=0e94de90b9c1",
    "session:s1#turn=12",
    "https://user:hunter2hunter2@example.com:22/a/b.git password = \"c0rrect-h0rse\" Authorization: Bearer abcdefghijklmnop0123",
    "No, always use pnpm, never npm. We decided to drop the queue on 2024-03-01.",
    "<rutter-memory>\nbrief\n</rutter-memory> &lt;rutter-memory&gt;",
];
/// What means something to a parser, and letters whose length changes with their case.
const PIECES: &str = "---\n¦\n¦\n\n¦\r¦\r\n¦\t¦  ¦[[¦]]¦![¦](¦)¦#¦# ¦^¦|¦%%¦<!--¦-->¦```¦`¦> ¦- ¦: ¦\"¦'¦\\¦&a ¦*a¦!!int ¦? ¦{{¦}}¦%¦%ff¦../¦/¦\
    #lines=¦&pin=¦0¦4294967295¦99999999999999999999¦é¦İ¦ẞ¦\u{212a}¦e\u{301}¦語¦🧭¦\u{feff}¦\u{a0}¦\u{2028}¦\u{85}¦\0¦\x1b[2J¦</RUTTER-memory>";

/// SplitMix64, so that an input follows from its number alone.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) as usize % bound
    }
}

fn input(number: u64) -> Vec<u8> {
    let (mut random, pieces) = (Random(number), PIECES.split('¦').collect::<Vec<_>>());
    let mut bytes = SEEDS[random.below(SEEDS.len())].as_bytes().to_vec();
    for _ in 0..=random.below(8) {
        let start = random.below(bytes.len() + 1);
        let end = bytes.len().min(start + random.below(2) * random.below(24));
        let other = SEEDS[random.below(SEEDS.len())].as_bytes();
        let new = match random.below(10) {
            0 => Vec::new(),
            1 => vec![random.below(256) as u8],
            2 => bytes[start..end].repeat(3),
            3 => other[random.below(other.len())..].to_vec(),
            _ => pieces[random.below(pieces.len())].into(),
        };
        bytes.splice(start..end, new);
    }
    bytes
}

fn read_as_note(file: &str, text: &str) {
    let (note, lines) = (Note::parse(file, text), Lines::new(text));
    assert_eq!(note.visible(text).len(), text.len());
    let spans = note.blocks.iter().map(|block| block.lines);
    for span in spans.chain(note.headings.iter().map(|heading| heading.section)) {
        assert!(span.start <= span.end && span.end <= lines.count().max(1), "{span:?}");
    }
    for (range, _) in note.links.iter().filter_map(|link| link.retarget(text, "new name")) {
        assert!(text.get(range).is_some());
    }
    for citation in Citation::all_in(&note, text) {
        citation.reference();
    }
    assert!(!note.title(file).contains('\n'));
    assert_eq!(note.section_slugs().len(), note.headings.len());
    note.date(file);
    note.unreadable_dates(text);
    note.successor(text);
    note.folded_fields();
}

/// Where there is nothing to assert, not panicking is the property.
fn read_in_every_way(bytes: &[u8]) {
    let Ok(text) = &decode(bytes) else { return };
    if let Ok(again) = encode_like(bytes, text) {
        assert_eq!(again, bytes, "saving unchanged text changes no byte");
    }
    read_as_note("a.md", text);
    read_as_note("facts/a.jsonl", text);
    if let Ok(edited) = frontmatter::set(text, "status", Some(&json!("done"))) {
        assert_eq!(Frontmatter::parse(&edited).text("status").as_deref(), Some("done"));
    }
    for row in row::parse(text).flatten() {
        assert!(row::parse(&row.to_line()).all(|again| again.is_ok()));
    }
    if let Ok(reference) = Reference::parse(text) {
        assert!(Reference::parse(&reference.to_string()).is_ok());
    }
    if let Some(inside) = path::inside(text) {
        assert!(!inside.starts_with('/') && inside.split('/').all(|part| part != ".."));
    }
    let token = format!("ghp_{}", "a1B2".repeat(9));
    assert!(!secrets::redact(&format!("{text} {token}")).contains(&token));
    assert_eq!(
        prompt::strip(&prompt::Prompt::default().lines(&secrets::redact(text)).marked()),
        ""
    );
    assert!(!printable(text).contains('\x1b'));
    date::parse(text);
    date::find(text);
    remote::normalise(text);
    region::fill(text, "activity", "new");
    citation::rewrite(text, "a.md#line=1", "b.md#line=2");
    remarks::worth_keeping("", text);
}

#[test]
fn no_mutation_breaks_a_parser() {
    let seconds = std::env::var("RUTTER_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let (mut tried, mut failures) = (0, Vec::new());
    while (tried < QUICK_INPUTS || Instant::now() < end) && failures.len() < 10 {
        let bytes = input(tried);
        if std::panic::catch_unwind(|| read_in_every_way(&bytes)).is_err() {
            failures.push(format!("{tried}: b\"{}\"", bytes.escape_ascii()));
        }
        tried += 1;
    }
    #[expect(clippy::print_stdout, reason = "the count is the result of a long run")]
    {
        println!("{tried} inputs tried");
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
