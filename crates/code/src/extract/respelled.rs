//! Names that do not stand in the text as one plain word: `put:into:`, `var.region`, `"Orders"`.
//! A pattern captures the node that bears the name as `@spelled`, and any other words of it as `@part`.

use std::ops::Range;

use foldhash::HashMap;

use crate::Language;
use crate::parse::Matches;

/// By the bytes of the node that bears each name.
pub(super) type Respelled = HashMap<Range<usize>, String>;

/// The parts of one node may come from several matches. The first of them has the settings.
pub(super) fn of(language: &'static Language, text: &str, matches: &Matches) -> Respelled {
    let mut gathered: HashMap<_, (_, Vec<Range<usize>>)> = HashMap::default();
    for found in matches.iter() {
        let Some(node) = found.bytes("spelled") else { continue };
        let parts = found.pieces.iter().filter(|piece| matches!(piece.role, "part" | "spelled"));
        let (_, known) = gathered.entry(node).or_insert((found.pattern, Vec::new()));
        known.extend(parts.map(|piece| piece.bytes.clone()));
    }
    let spelled = gathered.into_iter().map(|(node, (pattern, mut parts))| {
        let setting = |key| language.query().setting(pattern, key);
        parts.sort_by_key(|part| part.start);
        parts.dedup();
        let words = parts.into_iter().map(|part| {
            let before = text.get(..part.start).unwrap_or_default();
            let start = match setting("dotted") {
                Some(_) => dotted_start(before),
                None => part.start,
            };
            let word = setting("word").or(text.get(start..part.end)).unwrap_or_default();
            let word = match setting("skip") {
                Some(mark) => word.split_once(mark).map_or(word, |(_, rest)| rest),
                None => word,
            };
            let word = word.trim_matches(['"', '\'', '`', ')', ' ', '\n']);
            // An Elixir atom has its colon before it, and a keyword after it.
            let word = if setting("bare").is_some() { word.trim_matches(':') } else { word };
            [word, setting("suffix").unwrap_or_default()].concat()
        });
        let joined = words.collect::<Vec<_>>().join(setting("joint").unwrap_or_default());
        let name = [setting("prefix").unwrap_or_default(), &joined].concat();
        (node, if setting("lower").is_some() { name.to_lowercase() } else { name })
    });
    spelled.collect()
}

/// Where the dotted path starts that `before` ends in. A `-` within a word belongs to it.
fn dotted_start(before: &str) -> usize {
    const LONGEST: usize = 200;
    let path = before
        .char_indices()
        .rev()
        .take(LONGEST)
        .take_while(|&(_, c)| c.is_alphanumeric() || "_.-".contains(c));
    path.filter(|&(_, c)| c != '-').last().map_or(before.len(), |(at, _)| at)
}
