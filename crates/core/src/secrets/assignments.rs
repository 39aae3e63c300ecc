//! The ways in which code, settings and sentences give a value to a name.

use std::ops::Range;

use super::cursor::{Cursor, holds, is_among, is_name_byte};
use super::names::Kind;
use super::value::{Link, Value, describes};

const OPERATORS: [&str; 15] =
    ["%3D", "===", "!==", "==", "!=", ":=", "=>", "?=", "||=", "??=", "<-", "=", ":-", ":", "："];
const SCHEMES: &str = "apikey api-key basic bearer bot key ssws token";
const VERBS: &str = "= are as be becomes is now remains still to was";
/// In "the password for the staging database is", the words between name and verb.
const MOST_WORDS_BETWEEN: usize = 6;

/// A name that announces a secret.
pub(super) struct Name<'a> {
    pub start: Cursor<'a>,
    pub end: Cursor<'a>,
    pub kind: Kind,
}

impl<'a> Name<'a> {
    /// The secret that is given to this name, if one is.
    pub fn secret(&self) -> Option<Range<usize>> {
        let closed = self.end.skip(|byte| b"\\\"'`]*_".contains(&byte));
        let closed = closed.past("&quot;").unwrap_or(closed);
        let forms =
            [Self::assigned, Self::paired, Self::marked_up, Self::passed, Self::said, Self::beside];
        let following = forms.iter().find_map(|form| form(self, closed));
        following.or_else(|| self.said_before()).map(|value| value.place())
    }

    fn text(&self) -> &'a [u8] {
        self.start.up_to(self.end)
    }

    fn take(&self, from: Cursor<'a>, link: Link) -> Option<Value<'a>> {
        let value = Value::at(from)?;
        // In a header, the scheme's name comes first.
        let first = value.text.split(|&byte| byte == b' ').next().unwrap_or_default();
        if is_among(first, SCHEMES) {
            let scheme = from.skip(|byte| !byte.is_ascii_alphabetic()).name().1;
            return Value::bare(scheme.spaces()).filter(|value| value.is_secret(Kind::Token, link));
        }
        value.is_secret(self.kind, link).then_some(value)
    }

    /// `name = value`, with any operator, and perhaps a type before it.
    fn assigned(&self, closed: Cursor<'a>) -> Option<Value<'a>> {
        let operator = past_type(closed).unwrap_or(closed.spaces());
        let after = operator.past_any(&OPERATORS).filter(|_| operator.past("::").is_none())?;
        let after = after.past_any(&["** ", "__ ", "* ", "</b>", "</strong>"]).unwrap_or(after);
        let from = after.spaces();
        let block = from.skip(|byte| b"|>-+([".contains(&byte)).spaces();
        if let Some(next) = block.line_end() {
            let next = next.spaces();
            let value = self.take(next.past("- ").unwrap_or(next), Link::Said)?;
            // Otherwise it is the next field's name.
            return (value.is_quoted() || value.after().ends_line()).then_some(value);
        }
        let is_tight =
            operator.at == self.end.at && from.at == after.at && operator.up_to(after) == b"=";
        if is_tight && !self.text().iter().any(u8::is_ascii_lowercase) && self.kind == Kind::Token {
            let value = Value::at(from)
                .filter(|value| value.text.len() >= 6 && !value.text.contains(&b'_'));
            if let Some(value) =
                value.filter(|value| value.is_secret(Kind::Password, Link::Literal))
            {
                return Some(value);
            }
        }
        let is_comparison = operator.past_any(&["==", "!="]).is_some();
        let link = match Value::bare(from) {
            _ if is_comparison => Link::Said,
            // An argument by name is followed by a comma or a bracket.
            Some(bare) if is_tight && !b",)".contains(&bare.after().peek()) => Link::Literal,
            Some(bare) if self.is_setting(operator, &bare) => Link::Literal,
            _ => Link::Assigned,
        };
        self.take(from, link).or_else(|| self.wrapped(from))
    }

    /// Whether the name and a plain word make up a line, as in YAML, or the word is a passphrase.
    fn is_setting(&self, operator: Cursor<'a>, value: &Value<'a>) -> bool {
        let starts_line = self.start.before().iter().all(|byte| b" \t-*+>".contains(byte));
        let is_word = value.text.len() >= 6 && value.text.iter().all(u8::is_ascii_lowercase);
        let is_hyphenated = value.text.split(|&byte| byte == b'-').count() >= 3;
        // A field named `secret` mostly holds the name of one.
        let is_own = !is_among(self.text(), "secret") && !holds(self.text(), "existing");
        is_own
            && value.after().ends_line()
            && (is_hyphenated || is_word && starts_line && operator.peek() == b':')
    }

    /// A string with a prefix or inside a constructor: `b"…"`, `String::from("…")`.
    fn wrapped(&self, from: Cursor<'a>) -> Option<Value<'a>> {
        let from = from.past("new ").unwrap_or(from);
        let string = from.skip(|byte| is_name_byte(byte) || b":([]!@#*".contains(&byte));
        // A method, such as `password.encode("latin1")`, takes something else.
        if from.up_to(string).contains(&b'.') && !from.peek().is_ascii_uppercase() {
            return self
                .take(string, Link::Beside)
                .filter(|it| it.is_secret(Kind::Key, Link::Said));
        }
        let link = if string.at - from.at <= 2 { Link::Assigned } else { Link::Beside };
        self.take(string, link).filter(|value| value.is_quoted() && !describes(value.text))
    }

    /// The name is itself a value, and a field called `value` follows.
    fn paired(&self, closed: Cursor<'a>) -> Option<Value<'a>> {
        let between = closed.skip(|byte| b" \t\r\n,{\\\"'".contains(&byte));
        let field = between.past_any(&["value", "default", "ParameterValue"])?;
        let operator = field.skip(|byte| b"\\\"' ".contains(&byte));
        let is_yaml = closed.up_to(between).contains(&b'\n') && operator.peek() == b':';
        let link = if is_yaml { Link::Literal } else { Link::Assigned };
        self.take(operator.past_any(&[":", "="])?.spaces(), link)
    }

    /// `<password>…</password>`, and a property list's `<key>Password</key><string>…`.
    fn marked_up(&self, closed: Cursor<'a>) -> Option<Value<'a>> {
        let is_blank = |byte: u8| byte.is_ascii_whitespace();
        let sibling = closed.past_any(&["</key>", "</name>", "</td>", "</th>"]);
        let inside = match sibling {
            Some(after) => after.skip(is_blank).past_any(&["<string>", "<value>", "<td>"])?,
            None if self.start.previous() == b'/' => return None,
            None if self.start.before().contains(&b'<') && closed.peek() == b' ' => {
                closed.skip(|byte| !b"<>\n".contains(&byte)).past(">")?
            }
            None => closed.past(">")?,
        };
        let inside = inside.skip(is_blank);
        let value = Value::bare(inside.past("<![CDATA[").unwrap_or(inside))?;
        // Without a closing tag, `<password>` is a placeholder.
        let closing = value.after().skip(is_blank).past_any(&["</", "]]>"])?;
        let tag = closing.up_to(closing.skip(|byte| byte != b'>'));
        let is_own = sibling.is_some() || closing.previous() == b'>' || tag.ends_with(self.text());
        let link = if is_own { Link::Literal } else { Link::Beside };
        value.is_secret(self.kind, link).then_some(value)
    }

    /// An argument or a fallback: `setPassword("…")`, `set("API_KEY", "…")`, `env.TOKEN || "…"`.
    fn passed(&self, closed: Cursor<'a>) -> Option<Value<'a>> {
        let fallback =
            closed.past(")").unwrap_or(closed).spaces().past_any(&["||", "??", "?:", "or "]);
        let from = fallback.or_else(|| closed.past_any(&["(", ","]))?.spaces();
        self.take(from, Link::Beside).filter(Value::is_quoted)
    }

    /// "The password for staging is …", and a row of a table.
    fn said(&self, closed: Cursor<'a>) -> Option<Value<'a>> {
        let mut here = closed.spaces();
        if let Some(cell) =
            self.end.past("'s ").or_else(|| here.past_any(&["| ", "- ", "-> ", "→", "— ", "– "]))
        {
            return self.take(cell.spaces(), Link::Beside);
        }
        let is_qualified =
            here.past_any(&["for ", "of ", "on ", "in ", "to ", "has ", "("]).is_some();
        for _ in 0..=if is_qualified { MOST_WORDS_BETWEEN } else { 1 } {
            let end = here.skip(|byte| byte.is_ascii_graphic());
            let word = here.up_to(end);
            if word.is_empty() || b".;!?".contains(&end.previous()) {
                return None;
            }
            here = end.spaces();
            if is_among(word, VERBS) || word.ends_with(b":") && (is_qualified || word == b"is:") {
                let from = here.past("**").unwrap_or(here);
                let is_string = matches!(from.peek(), b'"' | b'\'') && !is_among(word, "to as");
                let link = if is_string && !is_qualified { Link::Assigned } else { Link::Said };
                if let Some(value) = self.take(from, link) {
                    return Some(value);
                }
            }
        }
        None
    }

    /// "… is the API key", and "use … as the password".
    fn said_before(&self) -> Option<Value<'a>> {
        let words: Vec<&[u8]> = self.start.before().rsplit(|&byte| byte == b' ').take(7).collect();
        let verb = words
            .windows(2)
            .position(|pair| is_among(pair[0], "the my our your") && is_among(pair[1], "is as"))?
            + 1;
        let distance: usize = words.get(..verb + 2)?.iter().map(|word| word.len() + 1).sum();
        let value = Value::at(self.start.to(self.start.at + 1 - distance))?;
        (self.kind >= Kind::Token && value.is_secret(self.kind, Link::Beside)).then_some(value)
    }

    /// Only space lies between: an option, a directive, a line of `.netrc`, SQL.
    fn beside(&self, closed: Cursor<'a>) -> Option<Value<'a>> {
        let from = closed.spaces();
        if from.at == closed.at || from.peek() == b'-' {
            return None;
        }
        let (name, line, value) = (self.text(), self.start.before(), Value::at(from)?);
        let is_option = name.starts_with(b"-") && closed.at == self.end.at;
        let is_last = value.after().ends_line() || value.after().spaces().peek() == b'-';
        let is_sql = from.peek() == b'\'' && (name == b"PASSWORD" || holds(line, "with "));
        let is_netrc = name == b"password" && holds(line, "machine ") && holds(line, " login ");
        let is_directive = line == b"ENV " || is_among(name, "requirepass masterauth");
        let is_argument = is_option && (value.is_quoted() || value.text.len() >= 8);
        let link = if is_sql || is_netrc || is_last && (is_directive || is_argument) {
            Link::Literal
        } else if is_option || is_among(name, "bearer") {
            Link::Assigned
        } else {
            Link::Beside
        };
        self.take(from, link)
    }
}

/// The second of a pair: `login("me", "…")`, `credentials: me / …`, `credentials are me:…`.
pub(super) fn after_user(end: Cursor<'_>) -> Option<Range<usize>> {
    let first = end.past_any(&["(", "=(", " = (", ": ", " are ", " is ", " with "])?.spaces();
    let user = Value::at(first)?;
    let value = match user.after().skip(|byte| b"\"'`".contains(&byte)) {
        after if first.previous() == b'(' => {
            Value::at(after.past(",")?.spaces()).filter(Value::is_quoted)?
        }
        after => match after.past(" / ") {
            Some(second) => Value::at(second)?,
            None => user.after_first(b':').filter(|_| !holds(user.text, "://"))?,
        },
    };
    value.is_secret(Kind::Password, Link::Beside).then(|| value.place())
}

/// Where the `=` stands in `name: Type = …`, Go's `name string = …` and C's `name[] = …`.
fn past_type(closed: Cursor<'_>) -> Option<Cursor<'_>> {
    let is_of_type = |byte| is_name_byte(byte) || b"&'<>[]|?: ".contains(&byte);
    let end = match closed.past_any(&[": ", "?: "]) {
        Some(after) => after.skip(is_of_type),
        None => closed
            .past_any(&[" string ", " As String ", "["])?
            .skip(|byte| b"] 0123456789".contains(&byte)),
    };
    let is_short = closed.up_to(end).split(|&byte| byte == b' ').count() <= 5;
    (is_short && end.previous() == b' ' && end.past("= ").is_some()).then_some(end)
}
