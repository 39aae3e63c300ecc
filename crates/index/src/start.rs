//! The start of a word, such as `kube*`, and the terms that it stands for.

use tantivy::InvertedIndexReader;

use crate::language::Language;
use crate::terms::{PART_MARK, plain};

/// Ends a query's term that is only a start. No indexed term has it.
const MARK: char = '*';
/// What the stemmer cuts off. `deploym` starts no stem, but leads to `deploy` by way of `ment`.
const ENDINGS: &str = "able ably al ally alism ality alize ance ant ate ated ating ation ational \
                       ative ator ement ence ency ent er ful fulness ible ic ical ically ies ing \
                       ion ism ity ive ively iveness ivity ization ize ized izer izing ment ness \
                       ous ously";

/// The first letters of a word.
pub(crate) struct Start<'a> {
    letters: &'a str,
    /// The stems that are too short to hold all the letters.
    stems: Vec<String>,
}

impl<'a> Start<'a> {
    /// The term that seeks every word which starts as `spelling` does.
    pub fn term_for(spelling: &str) -> String {
        format!("{}{MARK}", plain(spelling.trim_start_matches('-')))
    }

    /// `None` for an ordinary term.
    pub fn of(term: &'a str) -> Option<Self> {
        let letters = term.strip_suffix(MARK)?;
        let word = letters.trim_start_matches(PART_MARK);
        let rests = ENDINGS.split(' ').flat_map(|ending| {
            let cuts = (1..ending.len()).map(|at| ending.split_at(at));
            cuts.filter(|(begun, _)| word.ends_with(begun)).map(|(_, rest)| rest)
        });
        let mark = letters.strip_suffix(word).unwrap_or_default();
        let stem = |rest| format!("{mark}{}", Language::ENGLISH.stem(&format!("{word}{rest}")));
        let mut stems: Vec<String> = rests.chain([""]).map(stem).collect();
        stems.retain(|stem| !stem.starts_with(letters));
        stems.sort_unstable();
        stems.dedup();
        Some(Self { letters, stems })
    }

    /// A test of whether a text's term is one that the query's `term` seeks.
    pub fn test_for(term: &'a str) -> impl Fn(&str) -> bool + 'a {
        let start = Self::of(term);
        move |found| match &start {
            Some(it) => found.starts_with(it.letters) || it.stems.iter().any(|stem| stem == found),
            None => found == term,
        }
    }

    /// The terms to look up in one segment for the query's `term`. `None` if it is damaged.
    pub fn completions(term: &str, segment: &InvertedIndexReader) -> Option<Vec<String>> {
        let Some(Start { letters, stems: mut terms }) = Start::of(term) else {
            return Some(vec![term.into()]);
        };
        terms.extend(terms_from(letters, segment)?);
        Some(terms)
    }
}

/// `None` if the segment is damaged.
pub(crate) fn terms_from(letters: &str, segment: &InvertedIndexReader) -> Option<Vec<String>> {
    let (mut listed, mut terms) =
        (segment.terms().range().ge(letters).into_stream().ok()?, Vec::new());
    while listed.advance() && listed.key().starts_with(letters.as_bytes()) {
        terms.push(String::from_utf8_lossy(listed.key()).into());
    }
    Some(terms)
}
