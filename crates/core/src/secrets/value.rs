//! Reads the value that follows a name, and judges whether it is a secret or only stands for one.

use std::ops::Range;

use super::cursor::{Cursor, holds, is_among, is_name_byte};
use super::names::{self, Kind};
use super::shape::{self, has_digit, has_letter, is_mixed, is_random, pieces};

/// A value is judged by this much of it.
const JUDGED: usize = 96;

/// Words that describe a value, or stand where there is none.
const NO_VALUES: &str = "absent admin any auto await basic bearer blank bool boolean bytes current \
    default different empty env false forgot from here hidden include incorrect inherit integer \
    invalid keychain mandatory manual new nil no none nothing null number object off omit on optional \
    plain plaintext private prompt public random read reset same sensitive stdin str string strong test text \
    todo true undefined unknown unset user username valid value varchar weak write wrong yes";
const PLACEHOLDERS: &str =
    "changeme dummy example here insert placeholder redacted removed replace replaceme your";
const FUNCTION_WORDS: &str =
    "a an and are at be for from in is must not of or please the this to with";
const EXTENSIONS: &str = "cfg conf crt env go html ini java js json jsx key md p12 pem php pub py rb rs \
    sh toml ts tsx txt xml yaml yml";

/// How surely the words before a value give it to their name, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Link {
    /// They only stand side by side.
    Beside,
    /// By a sentence, a call or a table.
    Said,
    /// By `=` or `:`, where a word without quotes may be code or prose.
    Assigned,
    /// Where a word can only be the value: in a variable of the shell, an element or an option.
    Literal,
}

pub(super) struct Value<'a> {
    start: Cursor<'a>,
    pub text: &'a [u8],
    quote: Option<&'a [u8]>,
}

impl<'a> Value<'a> {
    /// The string in quotes, or the bare word, that starts at `from`.
    pub fn at(from: Cursor<'a>) -> Option<Self> {
        let escaped = from.skip(|byte| byte == b'\\');
        let opened = escaped.past_any(&["\"\"\"", "'''", "\"", "'", "`", "&quot;", "“", "‘"]);
        let Some(start) = opened else { return Self::bare(from) };
        let quote = match from.up_to(start) {
            same if same.is_ascii() => same,
            curly if curly == "“".as_bytes() => "”".as_bytes(),
            _ => "’".as_bytes(),
        };
        let length = quoted_length(start, quote, JUDGED);
        let is_closed = length >= JUDGED || start.step(length).rest().starts_with(quote);
        // Such a quote may close an earlier string, as in `"token=" + token`.
        if !is_closed || matches!(start.peek(), b' ' | b',' | b')' | b';') {
            return Self::bare(start).filter(|value| is_random(value.text));
        }
        (length > 0).then(|| Self {
            start,
            text: start.up_to(start.step(length)),
            quote: Some(quote),
        })
    }

    pub fn bare(start: Cursor<'a>) -> Option<Self> {
        let text = start.up_to(start.step(bare_length(start, JUDGED)));
        (!text.is_empty()).then_some(Self { start, text, quote: None })
    }

    pub fn is_quoted(&self) -> bool {
        self.quote.is_some()
    }

    pub fn after(&self) -> Cursor<'a> {
        self.start.step(self.text.len())
    }

    /// The whole of it, however long.
    pub fn place(&self) -> Range<usize> {
        let length = match self.quote {
            Some(quote) => quoted_length(self.start, quote, usize::MAX),
            None => bare_length(self.start, usize::MAX),
        };
        self.start.at..self.start.at + length
    }

    /// What follows the first `separator`, as the password does in `user:password`.
    pub fn after_first(&self, separator: u8) -> Option<Self> {
        let skipped = self.text.iter().position(|&byte| byte == separator)? + 1;
        let (start, text) = (self.start.step(skipped), &self.text[skipped..]);
        (!text.is_empty()).then_some(Self { start, text, quote: self.quote })
    }

    pub fn is_secret(&self, kind: Kind, link: Link) -> bool {
        let (text, length) = (self.text, self.text.len());
        if length < 4 || stands_for_one(text) || !self.is_quoted() && self.is_code(link) {
            return false;
        }
        // In a sentence, backticks mostly hold names.
        let is_string = self.quote.is_some_and(|quote| quote != b"`");
        let link = if is_string && link == Link::Assigned { Link::Literal } else { link };
        if text.contains(&b' ') {
            let is_given = link == Link::Literal || is_string && link == Link::Said;
            return kind == Kind::Password && is_given && is_phrase(text);
        }
        if kind == Kind::Password && (is_string || link >= Link::Said) && is_joined_phrase(text) {
            return true;
        }
        let is_number = text.iter().all(u8::is_ascii_digit);
        let is_chosen = length >= 6 && is_mixed(text) && !is_name(text);
        match (kind, link) {
            (Kind::Key, Link::Beside) if length < 20 || shape::is_hex(text) => false,
            (Kind::Key, _) => length >= 16 && is_random(text) && !shape::has_word(text),
            (Kind::Pass, _) => {
                link >= Link::Assigned && (is_chosen || length >= 12 && is_random(text))
            }
            (Kind::Token, Link::Beside) => {
                is_random(text) && length >= if shape::is_hex(text) { 20 } else { 12 }
            }
            (Kind::Token, _) => {
                length >= 8 && (is_random(text) || is_chosen && has_long_number(text))
                    || link >= Link::Assigned && length >= 16 && (is_number || is_chosen)
                    || link == Link::Literal && is_chosen
            }
            (Kind::Password, Link::Beside) => is_chosen || length >= 8 && is_random(text),
            (Kind::Password, Link::Said | Link::Assigned) => {
                is_chosen || length >= 6 && (is_number || is_random(text))
            }
            (Kind::Password, Link::Literal) => {
                is_chosen || is_number || is_random(text) || has_letter(text) && !describes(text)
            }
        }
    }

    /// Whether it is an expression, which computes the secret or fetches it.
    fn is_code(&self, link: Link) -> bool {
        let text = self.text;
        let sigils = text.iter().take_while(|byte| b"&*@!:([{-".contains(byte)).count();
        let (head, after) = self.start.step(sigils).name();
        let is_written = shape::runs(head).all(|run| run.len() < 8 || !is_random(run));
        let continues = after.at < self.after().at
            && after.past_any(&["(", "[", "<", "::", "!(", "![", "?.", ">", "{"]).is_some();
        let is_member =
            head.contains(&b'.') && head.last() != Some(&b'.') && !head[0].is_ascii_digit();
        let is_plain = text[sigils..].iter().all(|&byte| is_name_byte(byte) || byte == b'?');
        is_written
            && (continues && (head.len() >= 3 || !is_random(text))
                || is_member && is_plain && (link < Link::Literal || !has_digit(text))
                || sigils > 0 && is_plain && !has_digit(text))
    }
}

fn quoted_length(start: Cursor<'_>, quote: &[u8], most: usize) -> usize {
    let (rest, mut length) = (start.rest(), 0);
    while length < rest.len().min(most)
        && rest[length] != b'\n'
        && !rest[length..].starts_with(quote)
    {
        let is_escape =
            rest[length] == b'\\' && rest.get(length + 1).is_some_and(u8::is_ascii_graphic);
        length += 1 + usize::from(is_escape);
    }
    length
}

fn bare_length(start: Cursor<'_>, most: usize) -> usize {
    let rest = start.rest();
    let ends_at = |at: usize| match rest[at] {
        // Dashes, quotes and the punctuation of Chinese and Japanese start with these bytes.
        ..=b' ' | b'"' | b'\'' | b'`' | 0xe2.. => true,
        b'\\' => !matches!(rest.get(at + 1), Some(b'$' | b'!' | b'&' | b'/')),
        b'<' => rest.get(at + 1) == Some(&b'/'),
        // The next parameter of a query, a cookie or a connection string.
        b'&' | b';' | b',' => {
            let (name, after) = start.step(at + 1).name();
            name.first().is_some_and(u8::is_ascii_alphabetic)
                && matches!(after.peek(), b'=' | b' ')
                && (after.peek() == b'=' || rest[at] == b';')
        }
        _ => false,
    };
    let limit = rest.len().min(most);
    let length = (0..limit).find(|&at| ends_at(at)).unwrap_or(limit);
    if rest[..length].ends_with(b"...") {
        return length;
    }
    length - rest[..length].iter().rev().take_while(|byte| b".,;:)]}>*|?".contains(byte)).count()
}

/// Whether it is a placeholder, a reference, or the place where the secret is kept.
pub(super) fn stands_for_one(text: &[u8]) -> bool {
    let start = Cursor { text, at: 0 };
    let start = start.past("\\").unwrap_or(start);
    let is_written = |part: &[u8]| shape::runs(part).all(|run| run.len() < 8 || !is_random(run));
    let is_variable = start.past_any(&["$", "%"]).is_some_and(|name| {
        let rest = name.rest();
        let is_one_case = !rest.iter().any(u8::is_ascii_lowercase) || !has_digit(rest);
        is_written(rest) && (is_one_case || rest.len() <= 3)
    });
    let is_template =
        ["${", "$(", "{{", "#{", "%(", "<%", "{%", "\\("].iter().any(|it| holds(text, it));
    let is_bracketed = start.past_any(&["<", "[", "{", "(", "__"]).is_some();
    let is_masked = ["xxxx", "***", "...", "…", "•", "[redacted"].iter().any(|it| holds(text, it));
    let is_path = start.past_any(&["/", "./", "../", "~/", "c:\\"]).is_some();
    let is_elsewhere = start
        .past_any(&[
            "arn:", "env:", "file:", "vault:", "ssm:", "enc[", "sha256:", "sha256-", "sha512-",
        ])
        .is_some();
    let is_file = text.contains(&b'.')
        && text.rsplit(|&byte| byte == b'.').next().is_some_and(|end| {
            is_among(end.split(|byte| b":#".contains(byte)).next().unwrap_or(end), EXTENSIONS)
        });
    let is_placeholder = pieces(text).any(|word| is_among(word, PLACEHOLDERS))
        && !has_long_number(text)
        || is_among(text, "change-me change_me");
    let is_colour = text.len() == 7 && text[0] == b'#' && shape::is_hex(&text[1..]);
    let is_version = text.len() <= 24
        && text.first().is_some_and(u8::is_ascii_digit)
        && text.iter().filter(|&&it| it == b'.').count() >= 2;
    is_variable
        || is_version
        || text.contains(&b'/') && shape::has_word(text) && is_written(text)
        || is_colour
        || is_elsewhere
        || is_file
        || holds(text, "://")
        || is_masked && (text.ends_with(b"...") || holds(text, "xxxxxx") || is_written(text))
        || (is_template || is_bracketed || is_path || is_placeholder)
            && is_written(text)
            && (is_template || is_path || !is_random(text))
}

fn has_long_number(text: &[u8]) -> bool {
    pieces(text).any(|piece| piece.len() >= 3 && piece[0].is_ascii_digit())
}

/// Whether it is another variable's name, such as `password2` or `DB_PASSWORD_V2`.
fn is_name(text: &[u8]) -> bool {
    text.iter().all(|&byte| is_name_byte(byte))
        && pieces(text).all(|piece| piece.len() == 1 || !piece[0].is_ascii_digit())
        && names::kind_of(text, b"").is_some()
        && !is_random(text)
}

/// Whether a word tells of a password instead of being one.
pub(super) fn describes(text: &[u8]) -> bool {
    let is_constant = text.contains(&b'_') && !text.iter().any(u8::is_ascii_lowercase);
    let is_one_word = text.iter().all(u8::is_ascii_alphabetic);
    let is_participle = is_one_word && (text.ends_with(b"ed") || text.ends_with(b"ing"));
    let names_one = is_name(text) && (!is_one_word || pieces(text).count() > 1 || text.len() <= 8);
    is_constant || is_participle || names_one || shape::is_term(text) || is_among(text, NO_VALUES)
}

/// Whether words with spaces between them are a passphrase, and no label or message.
fn is_phrase(text: &[u8]) -> bool {
    let is_message = text.split(|&byte| byte == b' ').any(|word| is_among(word, FUNCTION_WORDS))
        || shape::runs(text).any(|word| names::kind_of(word, b"").is_some());
    text.is_ascii()
        && !text.iter().any(|byte| b"(){}=+<>:".contains(byte))
        && (text[0].is_ascii_lowercase() && shape::runs(text).count() >= 3 || is_mixed(text))
        && !is_message
}

/// Whether it is four or more words with hyphens between them, as a password manager makes.
fn is_joined_phrase(text: &[u8]) -> bool {
    let words = || text.split(|&byte| byte == b'-');
    let is_plain = |word: &[u8]| word.len() >= 4 && word.iter().all(u8::is_ascii_lowercase);
    words().count() >= 4 && words().all(|word| is_plain(word) && !describes(word))
}
