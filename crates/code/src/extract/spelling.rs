//! Reads paths and types from their text, which is much the same in every language.

use super::Extractor;
use crate::Language;
use crate::facts::{Expr, FOREIGN, UNKNOWN};

const DEEPEST: u32 = 8;
const LONGEST_BYTES: usize = 400;

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || "_$@#".contains(c)
}

/// Ruby's names may end in `?` or `!`, and a shell's may hold `-`, `.` and `:`.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| in_name(c) && !c.is_ascii_digit())
        && text.trim_end_matches(['?', '!']).chars().all(|c| in_name(c) || "-:".contains(c))
}

/// The names in a path such as `Vec::<u8>::new`, without what stands in angle brackets.
pub fn segments(path: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_u32;
    let is_gap = move |c: char| {
        depth = match c {
            '<' => depth + 1,
            '>' => depth.saturating_sub(1),
            _ => depth,
        };
        depth > 0 || !(in_name(c) || "?!~".contains(c))
    };
    path.split(is_gap).filter(|segment| !segment.is_empty())
}

/// The plain name of a type such as `&'a mut io::Reader<T>`.
pub fn head<'a>(language: &Language, text: &'a str) -> &'a str {
    let bare = text.split(['<', '[']).find(|part| part.contains(in_name)).unwrap_or(text);
    segments(bare).filter(|name| !language.lists("qualifier", name)).last().unwrap_or(text)
}

/// A type as every package would spell it. `None` if it has a type's parameter, which fits any.
pub fn comparable(text: &str) -> Option<String> {
    // What follows `func` may hold the names of parameters.
    let text = text.split_inclusive("func").next().unwrap_or(text).replace("interface{}", "any");
    let mut plain = String::new();
    for part in text.split_inclusive(|c| !in_name(c)).filter(|part| !part.ends_with('.')) {
        match part.trim_end_matches(|c| !in_name(c)) {
            name if name.len() == 1
                && name.starts_with(char::is_uppercase)
                && !text.contains('.') =>
            {
                return None;
            }
            _ => plain += &part.trim_end().replace("uint8", "byte"),
        }
    }
    Some(plain)
}

/// `byte` is where the text stands, which decides what its names mean.
pub(super) fn of_type<'a>(extractor: &mut Extractor<'a>, text: &'a str, byte: usize) -> u32 {
    let is_function =
        ["=>", "->"].iter().any(|arrow| text.trim_start_matches(arrow).contains(arrow));
    if text.len() > LONGEST_BYTES || is_function {
        return UNKNOWN;
    }
    Reader { extractor, rest: text, byte }.alternatives(0)
}

struct Reader<'e, 'a> {
    extractor: &'e mut Extractor<'a>,
    rest: &'a str,
    byte: usize,
}

impl<'a> Reader<'_, 'a> {
    fn eat(&mut self, token: &str) -> bool {
        let after = self.rest.trim_start_matches([' ', '\t', '\r', '\n', '"']).strip_prefix(token);
        after.map(|after| self.rest = after).is_some()
    }

    fn word(&mut self) -> &'a str {
        self.eat("");
        let (word, rest) =
            self.rest.split_at(self.rest.find(|c| !in_name(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    /// `A | B`, `A + B` or `A & B`.
    fn alternatives(&mut self, depth: u32) -> u32 {
        let mut choices = Vec::new();
        while choices.is_empty() || ["|", "+", "& "].iter().any(|joint| self.eat(joint)) {
            choices.push(if depth < DEEPEST { self.single(depth) } else { None });
        }
        self.extractor.either(choices.into_iter().flatten().collect())
    }

    /// `None` for a lifetime, or for the absence of a value.
    fn single(&mut self, depth: u32) -> Option<u32> {
        let language = self.extractor.language;
        let first = loop {
            while ["->", ":", "&", "*", "?", "!", "|", "\\", "..."]
                .iter()
                .any(|mark| self.eat(mark))
            {}
            if self.eat("[") {
                // `[]T` in Go; elsewhere `[T]`.
                let is_before = self.eat("]");
                let element = self.alternatives(depth + 1);
                _ = is_before || self.eat("]");
                return Some(self.container(FOREIGN, vec![element]));
            }
            let is_quoted = self.eat("'");
            match self.word() {
                "" => return self.rest.starts_with(['(', '{']).then_some(UNKNOWN),
                word if is_quoted && word.starts_with(|c: char| !c.is_uppercase()) => {
                    _ = self.rest.starts_with('\'') && self.eat("'")
                }
                word if language.lists("qualifier", word) || self.eat("= ") => {}
                word => break word,
            }
        };
        let mut path = vec![first];
        while [".", "::", "\\"].iter().any(|joint| self.eat(joint)) {
            path.push(self.word());
        }
        let (last, mut arguments) = (path[path.len() - 1], Vec::new());
        if language.lists("nothing", last) {
            return None;
        }
        let is_array = self.eat("[]");
        if !is_array && (self.eat("<") || self.eat("[")) {
            while arguments.is_empty() || self.eat(",") {
                arguments.push(self.alternatives(depth + 1));
            }
            _ = self.eat(">") || self.eat("]");
        }
        let named = match language.lists("transparent", last) {
            true => {
                arguments.retain(|&argument| argument != UNKNOWN);
                self.extractor.either(arguments)
            }
            false if language.lists("unknown", last) => UNKNOWN,
            false => {
                let head = self.extractor.path(path.into_iter(), self.byte);
                if arguments.is_empty() { head } else { self.container(head, arguments) }
            }
        };
        _ = self.rest.starts_with('\'') && self.eat("'");
        Some(if is_array || self.eat("[]") { self.container(FOREIGN, vec![named]) } else { named })
    }

    fn container(&mut self, head: u32, arguments: Vec<u32>) -> u32 {
        self.extractor.push(Expr::Generic { head, arguments })
    }
}
