//! The two passes over a text: for secrets of a known form, and for those that something announces.

use std::ops::Range;

use super::assignments::{self, Name};
use super::commands::{self, Command};
use super::cursor::{Cursor, Formed, is_among, is_name_byte};
use super::names::{self, Kind};
use super::value::{Link, Value};
use super::{blocks, providers, shape, tables};

/// A random word counts as a secret for this many words after a name that announces one.
const REACH: usize = 8;
const LONGEST_NAME: usize = 80;

/// The places of all secrets. They may overlap.
pub(super) fn secrets(text: &[u8]) -> Vec<Range<usize>> {
    let formed: Vec<_> = by_form(text).into_iter().map(|one| one.place).collect();
    let mut found = Announced::default().find(text, &formed);
    found.extend(formed.into_iter().chain(tables::secrets(text)));
    found
}

/// How many bytes at `here` only spell a separator, as `\n` does in a string and `%20` in a URL.
fn escape_length(here: Cursor<'_>) -> usize {
    match here.rest() {
        [b'\\', b'n' | b'r' | b't', ..] => 2,
        [b'%', b'0' | b'2' | b'3', second, ..] if second.is_ascii_hexdigit() => 3,
        [0x1b, b'[', ..] => {
            here.step(2).skip(|byte| b"0123456789;".contains(&byte)).at + 1 - here.at
        }
        _ => 1,
    }
}

pub(super) fn by_form(text: &[u8]) -> Vec<Formed> {
    let (mut found, mut here) = (Vec::new(), Cursor { text, at: 0 });
    while let Some(&byte) = text.get(here.at) {
        let word = here.skip_all(|byte| byte.is_ascii_alphanumeric()).at - here.at;
        let secret = match byte {
            b'<' => blocks::private_span(here),
            b'-' => blocks::private_key(here),
            b':' => blocks::in_url(here).or_else(|| blocks::in_connection(here)),
            _ if word > 0 => providers::key_at(here, word),
            _ => None,
        };
        let step = if word > 0 { word } else { escape_length(here) };
        here = secret.as_ref().map_or(here.step(step), |secret| here.to(secret.place.end));
        found.extend(secret);
    }
    found
}

/// What the words so far say about the next.
#[derive(Default)]
struct Announced<'a> {
    previous: &'a [u8],
    command: Command,
    is_in_cookie: bool,
    /// How many more words are near a name.
    reach: usize,
}

impl<'a> Announced<'a> {
    fn find(mut self, text: &'a [u8], formed: &[Range<usize>]) -> Vec<Range<usize>> {
        let (mut found, mut here) = (Vec::new(), Cursor { text, at: 0 });
        let mut formed = formed.iter().peekable();
        while let Some(&byte) = text.get(here.at) {
            if let Some(known) = formed.next_if(|known| known.start <= here.at) {
                // The secret half of an AWS key follows its id.
                let is_id = here.to(known.start).past_any(&["AKIA", "ASIA"]).is_some();
                self.reach = if is_id { REACH } else { 0 };
                here = here.to(known.end.max(here.at));
            } else if is_name_byte(byte) {
                let end = here.skip_all(is_name_byte);
                let secret = self.word(here, end);
                here = here.to(secret.as_ref().map_or(end.at, |secret| secret.end.max(end.at)));
                found.extend(secret.inspect(|_| self.reach = 0));
            } else if let Some(end) = (byte >= 0xc0).then(|| names::past_translated(here)).flatten()
            {
                let secret = Name { start: here, end, kind: Kind::Password }.secret();
                here = here.to(secret.as_ref().map_or(end.at, |secret| secret.end.max(end.at)));
                found.extend(secret);
            } else {
                self.separator(here);
                here = here.step(escape_length(here));
            }
        }
        found
    }

    fn separator(&mut self, here: Cursor<'a>) {
        let line = || here.before().trim_ascii_end();
        match here.peek() {
            b'\n' if !line().ends_with(b"\\") => {
                // A line that ends like this leads up to the next.
                let leads_on = line().last().is_none_or(|last| b":=(,`".contains(last));
                let reach =
                    if leads_on || line().starts_with(b"```") { self.reach.min(3) } else { 0 };
                *self = Self { command: Command::at(here.at), reach, ..Self::default() };
            }
            b'|' | b';' | b'&' if here.step(1).peek() == b' ' => {
                self.command = Command::at(here.at)
            }
            _ => {}
        }
    }

    fn word(&mut self, start: Cursor<'a>, end: Cursor<'a>) -> Option<Range<usize>> {
        let word = start.up_to(end);
        let previous = std::mem::replace(&mut self.previous, word);
        if self.reach > 0 {
            self.reach = if word == b"redacted" { 0 } else { self.reach - 1 };
            if let Some(secret) = random_word(start, previous) {
                return Some(secret);
            }
        }
        if word.len() > LONGEST_NAME {
            return None;
        }
        if word.len() >= 2 && word[0] == b'-' && start.previous().is_ascii_whitespace() {
            self.is_in_cookie |= word == b"-b" && self.command.is_curl(start);
            if let Some(secret) = self.command.password(start) {
                return Some(secret);
            }
        }
        if let Some(secret) = commands::after_word(word, end) {
            return Some(secret);
        }
        if names::is_of_account(word) {
            self.reach = REACH;
            if let Some(secret) = assignments::after_user(end) {
                return Some(secret);
            }
        }
        if names::is_of_connection(word) {
            return assignments::third_argument(end);
        }
        let of_cookie = (self.is_in_cookie && end.past_any(&["=", "\":", "':"]).is_some())
            .then(|| if names::is_session(word) { Kind::Token } else { Kind::Key });
        self.is_in_cookie |=
            word.len() >= 6 && is_among(word, "cookie cookies set-cookie --cookie document.cookie");
        // A full stop ends the sentence, and what the name announces with it.
        let kind =
            names::kind_of(word, previous).max(of_cookie).filter(|_| !word.ends_with(b"."))?;
        // The verdict of a test.
        if word == b"PASS" && end.peek() != b'=' {
            return None;
        } else if kind >= Kind::Token || is_among(word, "key keys pat") {
            self.reach = REACH;
        }
        Name { start, end, kind }.secret()
    }
}

/// The word at `start`, if it is too random to be anything but the secret that was announced.
fn random_word(start: Cursor<'_>, previous: &[u8]) -> Option<Range<usize>> {
    let is_labelled = shape::pieces(&previous[previous.len().saturating_sub(LONGEST_NAME)..])
        .filter(|piece| !piece[0].is_ascii_digit())
        .last()
        .is_some_and(|label| is_among(label, "commit hash id ids integrity nonce pin sha uuid"));
    if is_labelled || !b" \t\n\"'`(,=:*>|[".contains(&start.previous()) {
        return None;
    }
    let value = Value::bare(start)?;
    let text = value.text;
    let is_dense = text.len() >= 16
        && text.iter().any(u8::is_ascii_uppercase)
        && text.iter().any(u8::is_ascii_lowercase)
        && (shape::has_digit(text) || text.len() >= 20)
        && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-+/=".contains(byte))
        && shape::runs(text).any(|run| run.len() >= 12 && shape::is_random(run));
    // Such as `req_…` and `sha512-…`.
    let is_id = shape::runs(text).next().is_some_and(|first| {
        is_among(first, "call chatcmpl cus msg pi pk req sha256 sha384 sha512 toolu")
            || first.starts_with(b"AAAA")
    });
    (is_dense && !is_id && value.is_secret(Kind::Key, Link::Said)).then(|| value.place())
}
