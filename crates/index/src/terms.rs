//! The one tokenizer, for notes and queries alike.
//!
//! A word has one position and one main term, which phrases match. Extra terms share that
//! position: the parts of `camelCase`, a word's spelling as a `--flag`, and pairs of characters in
//! scripts written without spaces. An emoji is a word.

use std::ops::Range;

use foldhash::HashMap;
use rutter_core::text::{fold, slice};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use xxhash_rust::xxh3::xxh3_64;

use crate::language::Language;

/// Joins the terms of one position in [`Word::terms`].
pub const SAME_POSITION: char = '\u{1f}';
/// A part of a word is indexed a second time behind this mark, which tells it from a whole word.
pub const PART_MARK: char = '^';
/// Marks a word's stem in the language of its note, if that is not English.
const STEM_MARK: char = '~';
/// The words that make a sentence a question, and say nothing of its subject.
const STOP_WORDS: &str = "a about after again all also am an and any are arent as at be because \
                          been before being both but by can cant could did didnt do does doesnt \
                          doing dont each for from had has have having he her here him his how i \
                          if in into is isnt it its just me more most my no nor not of on or \
                          other our ours she should so some such than that the their them then \
                          there these they this those to too us very was wasnt we were what when \
                          where whether which while who whom whose why will with would you your";
const MAX_TERM_BYTES: usize = 64;
const MAX_REMEMBERED_WORDS: usize = 200_000;
const DROPPED_CONTRACTIONS: [&str; 6] = ["s", "d", "m", "ll", "re", "ve"];

/// One word of a text, and the terms under which it is indexed.
pub struct Word<'a> {
    /// Where it stands in the text; for unspaced scripts, where its run does.
    pub range: Range<usize>,
    /// The main term, then the extra ones.
    pub terms: &'a str,
    pub unspaced: bool,
}

impl Word<'_> {
    pub fn main(&self) -> &str {
        self.terms.split(SAME_POSITION).next().unwrap_or_default()
    }

    pub fn extras(&self) -> impl Iterator<Item = &str> {
        self.terms.split(SAME_POSITION).skip(1).filter(|term| !term.starts_with(PART_MARK))
    }
}

/// Turns text into terms. It caches each word's terms, since stemming is most of indexing's cost.
#[derive(Default)]
pub struct Analyzer {
    language: Language,
    remembered: Remembered,
    for_other_languages: HashMap<Language, Remembered>,
}

/// The terms of words, packed so that the common ones stay in the processor's cache.
#[derive(Default)]
struct Remembered {
    /// By the hash of a spelling: where its terms are.
    places: HashMap<u64, [u32; 2]>,
    terms: String,
}

impl Remembered {
    fn get(&self, spelling: &str) -> Option<&str> {
        let [start, end] = *self.places.get(&xxh3_64(spelling.as_bytes()))?;
        self.terms.get(start as usize..end as usize)
    }

    fn insert(&mut self, spelling: &str, terms: &str) {
        if self.places.len() < MAX_REMEMBERED_WORDS && spelling.len() <= MAX_TERM_BYTES {
            let start = self.terms.len() as u32;
            self.terms.push_str(terms);
            self.places.insert(xxh3_64(spelling.as_bytes()), [start, self.terms.len() as u32]);
        }
    }
}

impl Analyzer {
    /// From here on, each word also gets its stem in `language`.
    pub(crate) fn speak(&mut self, language: Language) {
        if language != self.language {
            let known = self.for_other_languages.remove(&language).unwrap_or_default();
            self.for_other_languages
                .insert(self.language, std::mem::replace(&mut self.remembered, known));
            self.language = language;
        }
    }

    /// Every term of `text`, with the parts of `camelCase` words.
    pub fn terms(&mut self, text: &str, mut emit: impl FnMut(&str)) {
        self.words(text, |word| {
            std::iter::once(word.main()).chain(word.extras()).for_each(&mut emit)
        });
    }

    pub(crate) fn words(&mut self, text: &str, mut emit: impl FnMut(Word<'_>)) {
        let mut at = 0;
        while let Some(offset) = start_of_word(text.split_at(at).1) {
            let (before, rest) = text.split_at(at + offset);
            let start = before.len();
            if rest.starts_with(is_emoji) {
                let terms = first_emoji(rest);
                at = start + terms.len();
                emit(Word { range: start..at, terms, unspaced: false });
                continue;
            }
            if rest.starts_with(is_unspaced) {
                let run = leading(rest, |c| {
                    is_unspaced(c) && c.is_alphanumeric() || is_combining_mark(c)
                });
                at = start + run.len();
                unspaced_terms(run, |terms| emit(Word { range: start..at, terms, unspaced: true }));
                continue;
            }
            let (kept, dropped) = word_length(rest);
            at = start + kept + dropped;
            let range = start - flag_dashes(before)..start + kept;
            let spelling = text.get(range.clone()).unwrap_or_default();
            if let Some(terms) = self.remembered.get(spelling) {
                emit(Word { range, terms, unspaced: false });
                continue;
            }
            let mut terms = spaced_terms(spelling);
            if self.language != Language::ENGLISH {
                terms.push(SAME_POSITION);
                terms += &foreign_term(spelling, self.language);
            }
            emit(Word { range, terms: &terms, unspaced: false });
            self.remembered.insert(spelling, &terms);
        }
    }
}

pub fn is_stop_word(lower: &str) -> bool {
    STOP_WORDS.split(' ').any(|stop| stop == lower)
}

/// Chinese, Japanese, Korean, Thai, Lao, Myanmar and Khmer. Korean has spaces, but its words
/// carry particles.
fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c), 0x0e00..=0x0eff | 0x1000..=0x109f | 0x1100..=0x11ff | 0x1780..=0x17ff | 0x3005..=0x3007
        | 0x3040..=0x31ff | 0x3400..=0x9fff | 0xac00..=0xd7ff | 0xf900..=0xfaff | 0xff66..=0xffdc | 0x20000..=0x323af)
}

/// Skin tones, joiners and variation selectors are left out, so that 👍 finds 👍🏽.
pub fn is_emoji(c: char) -> bool {
    matches!(u32::from(c), 0x231a..=0x231b | 0x23e9..=0x23fa | 0x2600..=0x27bf | 0x2b05..=0x2b07 | 0x2b1b..=0x2b1c
        | 0x2b50 | 0x2b55 | 0x1f000..=0x1f3fa | 0x1f400..=0x1faff)
}

/// One character, or the two letters of a country's flag.
fn first_emoji(text: &str) -> &str {
    let is_flag = text.chars().take(2).all(|c| ('\u{1f1e6}'..='\u{1f1ff}').contains(&c));
    let length = text.chars().take(if is_flag { 2 } else { 1 }).map(char::len_utf8).sum();
    slice(text, 0..length)
}

fn leading(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    text.split(|c| !belongs(c)).next().unwrap_or_default()
}

/// Most text is ASCII, which is passed byte by byte.
fn start_of_word(text: &str) -> Option<usize> {
    let at = text.bytes().position(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())?;
    if text.as_bytes()[at].is_ascii() {
        return Some(at);
    }
    Some(at + text.split_at(at).1.find(|c: char| c.is_alphanumeric() || is_emoji(c))?)
}

/// How many bytes at the start of `text` are a word's letters.
fn letters(text: &str) -> usize {
    let ascii = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    match text.as_bytes().get(ascii) {
        Some(next) if !next.is_ascii() => ascii + leading(text.split_at(ascii).1, in_word).len(),
        _ => ascii,
    }
}

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || !c.is_ascii() && (c.is_alphanumeric() && !is_unspaced(c) || is_combining_mark(c))
}

/// The bytes of the word that starts `text` (`C++`, `C#`, `don't`), and of an ending to drop (`'s`).
fn word_length(text: &str) -> (usize, usize) {
    let (letters, rest) = text.split_at(letters(text));
    if rest.starts_with("++") {
        return (letters.len() + 2, 0);
    }
    if rest
        .strip_prefix('#')
        .is_some_and(|after| letters.len() == 1 && !after.starts_with(char::is_alphabetic))
    {
        return (letters.len() + 1, 0);
    }
    let Some(after) = rest.strip_prefix(['\'', '’']) else { return (letters.len(), 0) };
    let ending = leading(after, in_word);
    let length = rest.len() - after.len() + ending.len();
    if ending.eq_ignore_ascii_case("t") {
        (letters.len() + length, 0)
    } else if DROPPED_CONTRACTIONS.iter().any(|known| ending.eq_ignore_ascii_case(known)) {
        (letters.len(), length)
    } else {
        (letters.len(), 0)
    }
}

/// How many dashes at the end of `before` make the next word a flag.
fn flag_dashes(before: &str) -> usize {
    if !before.ends_with('-') {
        return 0;
    }
    let ahead = before.trim_end_matches('-');
    let dashes = before.len() - ahead.len();
    if dashes <= 2 && !ahead.ends_with(char::is_alphanumeric) { dashes } else { 0 }
}

fn unspaced_terms(run: &str, mut emit: impl FnMut(&str)) {
    let mut characters = run.nfkc().filter(|c| !c.is_whitespace()).peekable();
    let mut terms = String::new();
    while let Some(character) = characters.next() {
        terms.clear();
        terms.push(character);
        if let Some(&next) = characters.peek() {
            terms.extend([SAME_POSITION, character, next]);
        }
        emit(&terms);
    }
}

fn spaced_terms(spelling: &str) -> String {
    let word = spelling.trim_start_matches('-');
    let mut terms = vec![term(word)];
    if word.len() < spelling.len() {
        terms.push(plain(spelling));
    }
    let letters = word.trim_end_matches('+');
    if letters.len() <= MAX_TERM_BYTES {
        for part in camel_parts(letters).into_iter().filter(|part| part.len() > 1).map(term) {
            if !terms.contains(&part) {
                terms.extend([format!("{PART_MARK}{part}"), part]);
            }
        }
    }
    terms.join(SAME_POSITION.encode_utf8(&mut [0; 4]))
}

/// `parseHTTPHeader` is `parse`, `HTTP` and `Header`; `URLs` is one part.
fn camel_parts(word: &str) -> Vec<&str> {
    let characters: Vec<(usize, char)> = word.char_indices().collect();
    let lower_at = |index: usize| characters.get(index).is_some_and(|(_, c)| c.is_lowercase());
    let starts_part = |&index: &usize| {
        let after_capital = characters[index - 1].1.is_uppercase();
        characters[index].1.is_uppercase()
            && (!after_capital || lower_at(index + 1) && lower_at(index + 2))
    };
    let cuts = (1..characters.len()).filter(starts_part).map(|index| characters[index].0);
    let bounds: Vec<usize> = std::iter::once(0).chain(cuts).chain([word.len()]).collect();
    bounds.windows(2).map(|pair| slice(word, pair[0]..pair[1])).collect()
}

pub(crate) fn term(word: &str) -> String {
    Language::ENGLISH.stem(&plain(word))
}

/// Other stemmers go by accents, so those are dropped afterwards.
pub fn foreign_term(word: &str, language: Language) -> String {
    let word = word.trim_start_matches('-').replace(is_optional, "");
    format!("{STEM_MARK}{}", plain(&language.stem(&fold(slice(&word, 0..MAX_TERM_BYTES)))))
}

/// Lower case, without accents, vowel marks or apostrophes, and of bounded length.
pub fn plain(word: &str) -> String {
    if word.len() <= MAX_TERM_BYTES && word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return word.to_ascii_lowercase();
    }
    let kept =
        |c: &char| !matches!(c, '\u{300}'..='\u{36f}' | '\'' | '’' | ' ') && !is_optional(*c);
    let mut lower = String::with_capacity(word.len().min(MAX_TERM_BYTES));
    for letter in word.nfkd().filter(kept).take(MAX_TERM_BYTES).flat_map(char::to_lowercase) {
        match respelt(letter) {
            Some(letters) => lower.push_str(letters),
            None => lower.push(letter),
        }
    }
    lower.truncate(lower.floor_char_boundary(MAX_TERM_BYTES));
    lower
}

/// The marks that writers may leave out: the vowels and accents of Hebrew, Arabic, Syriac, N'Ko,
/// Samaritan and Mandaic, Arabic's stretching stroke, and Devanagari's dot for borrowed sounds.
fn is_optional(c: char) -> bool {
    matches!(u32::from(c), 0x0591..=0x08ff | 0x093c | 0xfb1e)
        // Thaana writes every vowel.
        && !matches!(u32::from(c), 0x0780..=0x07bf)
        && (is_combining_mark(c) || matches!(c, '\u{640}' | '\u{6e5}' | '\u{6e6}'))
}

/// The letters that Unicode does not decompose, as people type them without the key.
fn respelt(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'þ' => "th",
        'đ' | 'ð' => "d",
        'ħ' => "h",
        'ı' => "i",
        'ł' => "l",
        'ŋ' => "n",
        'ø' => "o",
        'ŧ' => "t",
        'ς' => "σ",
        // Alef with wasla, the dotless and Persian forms of yeh, and the Persian kaf.
        '\u{671}' => "\u{627}",
        '\u{649}' | '\u{6cc}' => "\u{64a}",
        '\u{6a9}' => "\u{643}",
        // Yiddish's double letters.
        '\u{5f0}' => "\u{5d5}\u{5d5}",
        '\u{5f1}' => "\u{5d5}\u{5d9}",
        '\u{5f2}' => "\u{5d9}\u{5d9}",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_have_a_main_term_and_extras() {
        for (text, expected) in [
            ("std::vector src/main.rs", "std vector src main rs"),
            ("C++ C# c count++ a#b", "c++ c# c count++|^count|count a b"),
            ("--no-verify rm -rf", "no|--no verifi rm rf|-rf"),
            ("parseHTTPHeader URLs", "parsehttphead|^pars|pars|^http|http|^header|header url"),
            ("ok👍🏽 ⚠\u{fe0f}x 🇩🇪🇫🇷", "ok 👍 ⚠ x 🇩🇪 🇫🇷"),
            ("Cafe\u{301}’s CAFÉ won't", "cafe cafe wont"),
            ("部署ok。ｶﾞ", "部|部署 署 ok ガ"),
        ] {
            let mut words = Vec::new();
            Analyzer::default()
                .words(text, |word| words.push(word.terms.replace(SAME_POSITION, "|")));
            assert_eq!(words.join(" "), expected);
        }
    }
}
