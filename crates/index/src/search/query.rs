//! Reads a query. Any text is a valid query, so parsing never fails.

use std::ops::Range;

use rutter_core::text::slice;

use super::when::{Order, When, is_of_time};
use crate::start::Start;
use crate::terms::{Analyzer, is_emoji, is_stop_word, plain};

/// Bounds the work that a pasted document can cause.
const MAX_TERMS: usize = 96;
/// In a shorter query, a pair of words would outweigh all else.
const FEWEST_WORDS: usize = 6;
/// A run of unspaced script up to this length is also sought whole.
const MAX_COMPOUND_WORDS: usize = 12;
/// The fewest letters that count as the start of a word: before a star, and without one.
const STARRED_LETTERS: usize = 2;
const UNSTARRED_LETTERS: usize = 4;

/// The words, phrases, exclusions and dates of a search.
#[derive(Debug, Default)]
pub struct Query {
    pieces: Vec<Piece>,
    pub(super) when: Option<When>,
    /// What is sought beside its own words.
    pub(super) added: Vec<Sought>,
    /// Of a session, only the turns that began within these seconds since 1970 are cited.
    pub period: Option<std::ops::Range<i64>>,
}

/// What stands between spaces, or between quotation marks.
#[derive(Debug)]
pub(super) struct Piece {
    pub text: String,
    pub quoted: bool,
    pub excluded: bool,
    words: Vec<QueryWord>,
}

#[derive(Debug)]
struct QueryWord {
    spelling: String,
    main: String,
    extras: Vec<String>,
    unspaced: bool,
    stop: bool,
    /// A star follows it, which is not one of a pair as in `*this*`.
    starred: bool,
}

/// Terms to find in a row; usually one.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Sought {
    pub terms: Vec<String>,
    /// For a whole word, which other languages stem in their own way.
    pub spelling: Option<String>,
    pub weight: f32,
    pub quoted: bool,
}

impl Query {
    pub fn parse(text: &str) -> Self {
        let is_quote = |c| matches!(c, '"' | '“' | '”');
        let (mut pieces, mut analyzer) = (Vec::new(), Analyzer::default());
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            // One letter or a number after a dash is a flag or a quantity, never an exclusion.
            let negated = rest.strip_prefix('-').filter(|after| {
                let word = after.split_whitespace().next().unwrap_or_default();
                after.starts_with(is_quote)
                    || after.starts_with(is_emoji)
                    || after.starts_with(char::is_alphabetic) && word.len() > 1
            });
            let body = negated.unwrap_or(rest);
            let quotation =
                body.strip_prefix(is_quote).and_then(|inner| inner.split_once(is_quote));
            let (piece, after) =
                quotation.or_else(|| body.split_once(char::is_whitespace)).unwrap_or((body, ""));
            let mut piece =
                Piece::new(piece, quotation.is_some(), negated.is_some(), &mut analyzer);
            let is_start =
                |word: &&mut QueryWord| word.starred && word.has_letters(STARRED_LETTERS);
            piece.words.iter_mut().filter(is_start).for_each(QueryWord::seek_as_start);
            pieces.push(piece);
            rest = after.trim_start();
        }
        Self { pieces, ..Self::default() }
    }

    /// Lets the days that it names, such as "last week", count in the ranking.
    pub fn asked_on(mut self, today: impl FnOnce() -> jiff::civil::Date) -> Self {
        // Finding the time zone takes a tenth of a search, so any day serves for a first reading.
        let (text, leap_day) = (self.plain_text(), jiff::civil::date(2000, 2, 29));
        self.when = When::find(&text, leap_day).and_then(|_| When::find(&text, today()));
        if self.when.is_some() || self.order().is_some() {
            let loose = self.pieces.iter_mut().filter(|piece| !piece.quoted && !piece.excluded);
            let mut words: Vec<&mut QueryWord> = loose.flat_map(|piece| &mut piece.words).collect();
            for at in 1..words.len() {
                if is_of_time(&plain(&words[at - 1].spelling), &plain(&words[at].spelling)) {
                    (words[at - 1].stop, words[at].stop) = (true, true);
                }
            }
        }
        self
    }

    /// For text that was not written as a query, where a dash or a quotation mark asks for nothing.
    pub fn of_prose(text: &str) -> Self {
        let mut analyzer = Analyzer::default();
        let piece = |word: &str| Piece::new(word, false, false, &mut analyzer);
        Self { pieces: text.split_whitespace().map(piece).collect(), ..Self::default() }
    }

    /// How many different words say something of the subject.
    pub fn telling_words(&self) -> usize {
        self.telling_terms().len()
    }

    /// How many of those occur in `text`.
    pub fn telling_words_in(&self, text: &str) -> usize {
        let mut missing = self.telling_terms();
        let all = missing.len();
        Analyzer::default().terms(text, |term| _ = missing.remove(term));
        all - missing.len()
    }

    pub fn telling_terms(&self) -> foldhash::HashSet<&str> {
        let words = self.wanted().flat_map(|piece| &piece.words);
        words.filter(|word| !word.stop).map(|word| word.main.as_str()).collect()
    }

    /// The single terms that are sought, each with its weight.
    pub fn terms(&self) -> Vec<(String, f32)> {
        let single = |mut one: Sought| {
            one.terms.pop().filter(|_| one.terms.is_empty()).map(|term| (term, one.weight))
        };
        self.sought().into_iter().filter_map(single).collect()
    }

    /// The query without its exclusions and quotation marks, for a model to read.
    pub fn plain_text(&self) -> String {
        self.wanted().map(|piece| piece.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// Whether there is anything to look for.
    pub fn has_words(&self) -> bool {
        self.wanted().any(|piece| !piece.words.is_empty())
    }

    pub fn has_exclusions(&self) -> bool {
        self.pieces().any(|piece| piece.excluded)
    }

    /// Whether a text that is in no index holds every quoted phrase, and nothing that is excluded.
    pub fn allows(&self, text: &str) -> bool {
        let mut terms = Vec::new();
        Analyzer::default().words(text, |word| terms.push(word.main().to_owned()));
        self.pieces().filter(|piece| piece.quoted || piece.excluded).all(|piece| {
            let phrase = piece.phrase();
            let tests: Vec<_> = phrase.iter().map(|term| Start::test_for(term)).collect();
            let fits = |row: &[String]| row.iter().zip(&tests).all(|(term, test)| test(term));
            terms.windows(phrase.len()).any(fits) != piece.excluded
        })
    }

    /// Where the words that the query seeks stand in `text`.
    pub fn matches_in(&self, text: &str) -> Vec<Range<usize>> {
        let sought = self.sought();
        let marked = sought.iter().filter(|one| one.quoted || one.terms.len() == 1);
        let tests: Vec<_> =
            marked.flat_map(|one| &one.terms).map(|it| Start::test_for(it)).collect();
        let is_sought = |term: &str| tests.iter().any(|test| test(term));
        let mut ranges = Vec::new();
        Analyzer::default().words(text, |word| {
            let mut found =
                std::iter::once(word.main()).chain(word.extras()).filter(|term| is_sought(term));
            if word.unspaced {
                let run = slice(text, word.range.clone());
                let places = found
                    .flat_map(|term| run.match_indices(term))
                    .map(|(at, term)| (word.range.start + at, term.len()));
                ranges.extend(places.map(|(start, length)| start..start + length));
            } else if found.next().is_some() {
                ranges.push(word.range.clone());
            }
        });
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        ranges
    }

    pub(super) fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().filter(|piece| !piece.words.is_empty())
    }

    /// Turns `-word` back into text wherever `is_written` finds it as a flag: after the word
    /// before it, as in `rm -rf`, or anywhere if it is the whole query.
    pub(super) fn restore_flags<E>(
        &mut self,
        is_written: impl Fn(&[String]) -> Result<bool, E>,
    ) -> Result<(), E> {
        let alone = self.pieces.len() == 1;
        for index in 0..self.pieces.len() {
            let piece = &self.pieces[index];
            if !piece.excluded || piece.quoted {
                continue;
            }
            let flag =
                Piece::new(&format!("-{}", piece.text), false, false, &mut Analyzer::default());
            let before = index.checked_sub(1).and_then(|index| self.pieces[index].words.last());
            let dashed = flag.words.first().and_then(|word| word.extras.first());
            let terms: Vec<String> =
                before.map(|word| &word.main).into_iter().chain(dashed).cloned().collect();
            if dashed.is_some() && (alone || before.is_some()) && is_written(&terms)? {
                self.pieces[index] = flag;
            }
        }
        Ok(())
    }

    /// Drops the parts of each `camelCase` word that `is_written` whole, so that `GitHub` seeks
    /// what `github` does.
    pub(super) fn prefer_whole_words<E>(
        &mut self,
        is_written: impl Fn(&[String]) -> Result<bool, E>,
    ) -> Result<(), E> {
        let is_flag = |extra: &String| extra.starts_with('-');
        let words = self.pieces.iter_mut().flat_map(|piece| &mut piece.words);
        for word in
            words.filter(|word| !word.unspaced && !word.extras.iter().all(is_flag)).take(MAX_TERMS)
        {
            if is_written(std::slice::from_ref(&word.main))? {
                word.extras.retain(is_flag);
            }
        }
        Ok(())
    }

    /// Takes each word that no note has in any form for the start of one, if some note has such.
    pub(super) fn complete_words<E>(
        &mut self,
        is_written: impl Fn(&str) -> Result<bool, E>,
        is_foreign: impl Fn(&str) -> Result<bool, E>,
    ) -> Result<(), E> {
        let loose = self.pieces.iter_mut().filter(|piece| !piece.quoted && !piece.excluded);
        let may_be_cut = |word: &&mut QueryWord| {
            !word.stop
                && !word.starred
                && word.extras.is_empty()
                && word.has_letters(UNSTARRED_LETTERS)
        };
        for word in loose.flat_map(|piece| &mut piece.words).filter(may_be_cut).take(MAX_TERMS) {
            if !is_written(&word.main)?
                && is_written(&Start::term_for(&word.spelling))?
                && !is_foreign(&word.spelling)?
            {
                word.seek_as_start();
            }
        }
        Ok(())
    }

    pub(super) fn sought(&self) -> Vec<Sought> {
        let only_stop_words = self.wanted().flat_map(|piece| &piece.words).all(|word| word.stop);
        let mut sought: Vec<Sought> = Vec::new();
        let mut add =
            |terms: Vec<String>, spelling: Option<&String>, weight: f32, quoted: bool| match sought
                .iter_mut()
                .find(|one| one.terms == terms)
            {
                Some(one) => {
                    (one.weight, one.quoted) = (one.weight.max(weight), one.quoted || quoted)
                }
                None => sought.push(Sought { terms, spelling: spelling.cloned(), weight, quoted }),
            };
        for piece in self.wanted().filter(|piece| !piece.words.is_empty()).take(MAX_TERMS) {
            if piece.quoted || (2..=MAX_COMPOUND_WORDS).contains(&piece.words.len()) {
                add(piece.phrase(), None, 1.0, piece.quoted);
            }
            for (index, word) in piece.words.iter().enumerate().take(MAX_TERMS) {
                // Unspaced text is sought in pairs; a single character only if it stands alone.
                let paired = word.unspaced
                    && (!word.extras.is_empty() || index > 0 && piece.words[index - 1].unspaced);
                if !paired && (only_stop_words || !word.stop) {
                    let spelling = Some(&word.spelling).filter(|_| Start::of(&word.main).is_none());
                    add(vec![word.main.clone()], spelling, 1.0, false);
                }
                for extra in &word.extras {
                    add(vec![extra.clone()], None, 1.0 / word.extras.len() as f32, false);
                }
            }
        }
        for added in &self.added {
            match sought.iter_mut().find(|one| one.terms == added.terms) {
                Some(one) => one.weight += added.weight,
                None => sought.push(added.clone()),
            }
        }
        sought.truncate(MAX_TERMS);
        sought
    }

    /// The main term of each word that is wanted, in order.
    pub(super) fn main_terms(&self) -> Vec<String> {
        self.wanted().flat_map(Piece::phrase).take(MAX_TERMS).collect()
    }

    /// The plain words outside quotation marks, each with its term.
    pub(super) fn loose_words(&self) -> Vec<(String, String)> {
        let words = self.wanted().filter(|piece| !piece.quoted).flat_map(|piece| &piece.words);
        let is_plain = |word: &&QueryWord| {
            !word.stop && word.extras.is_empty() && Start::of(&word.main).is_none()
        };
        words
            .filter(is_plain)
            .take(MAX_TERMS)
            .map(|word| (word.spelling.clone(), word.main.clone()))
            .collect()
    }

    pub fn replace_word(&mut self, old: &str, new: &str) {
        for piece in self.pieces.iter_mut().filter(|piece| !piece.quoted && !piece.excluded) {
            if piece.words.iter().any(|word| word.spelling == old) {
                *piece = Piece::new(
                    &piece.text.replace(old, new),
                    false,
                    false,
                    &mut Analyzer::default(),
                );
            }
        }
    }

    /// Whether it asks for the first or the last of something.
    pub fn order(&self) -> Option<Order> {
        Order::find(&self.plain_text())
    }

    /// Each two telling words that stand side by side, and the share of the query that one word is.
    pub(super) fn pairs(&self) -> (Vec<[String; 2]>, f32) {
        let words: Vec<&QueryWord> =
            self.wanted().flat_map(|piece| &piece.words).take(MAX_TERMS).collect();
        let telling =
            words.windows(2).filter(|pair| pair.iter().all(|word| !word.stop && !word.unspaced));
        let pairs = telling.map(|pair| [pair[0].main.clone(), pair[1].main.clone()]);
        (pairs.collect(), (words.len().max(FEWEST_WORDS) as f32).recip())
    }

    fn wanted(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().filter(|piece| !piece.excluded)
    }
}

impl QueryWord {
    fn has_letters(&self, fewest: usize) -> bool {
        let letters = plain(self.spelling.trim_start_matches('-'));
        !self.unspaced && letters.chars().count() >= fewest && letters.contains(char::is_alphabetic)
    }

    fn seek_as_start(&mut self) {
        (self.main, self.extras, self.stop) = (Start::term_for(&self.spelling), Vec::new(), false);
    }
}

impl Piece {
    fn new(text: &str, quoted: bool, excluded: bool, analyzer: &mut Analyzer) -> Self {
        let mut words = Vec::new();
        analyzer.words(text, |word| {
            let spelling = slice(text, word.range.clone());
            let is_acronym = spelling.len() == 2
                && spelling.chars().all(|c| c.is_ascii_uppercase())
                && spelling != "OR";
            let lower = plain(spelling.trim_start_matches('-'));
            let stop = !is_acronym && is_stop_word(&lower);
            let after = slice(text, word.range.end..text.len()).strip_prefix('*');
            let starred = !text.starts_with('*')
                && after.is_some_and(|rest| {
                    !rest.starts_with(|c: char| c.is_alphanumeric() || c == '*')
                });
            words.push(QueryWord {
                starred,
                spelling: spelling.into(),
                main: word.main().into(),
                extras: word.extras().map(Into::into).collect(),
                unspaced: word.unspaced,
                stop,
            });
        });
        Self { text: text.to_owned(), quoted, excluded, words }
    }

    pub fn phrase(&self) -> Vec<String> {
        self.words.iter().map(|word| word.main.clone()).collect()
    }
}
