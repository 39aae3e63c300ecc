//! The ways in which code, settings and sentences give a value to a name.

use std::ops::Range;

use super::cursor::{Cursor, holds, is_among, is_name_byte};
use super::names::{self, Kind};
use super::value::{Link, Value, describes};

const OPERATORS: [&str; 15] =
    ["%3D", "===", "!==", "==", "!=", ":=", "=>", "?=", "||=", "??=", "<-", "=", ":-", ":", "："];
const SCHEMES: &str = "apikey api-key basic bearer bot key ssws token";
const VERBS: &str = "= are as be becomes is now remains still to was";
const QUALIFIERS: [&str; 10] =
    ["for ", "of ", "on ", "in ", "to ", "has ", "(", "I ", "we ", "you "];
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
        let forms = [
            Self::assigned,
            Self::paired,
            Self::marked_up,
            Self::inserted,
            Self::passed,
            Self::said,
            Self::beside,
            Self::below,
        ];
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
        // A person may make up a token too.
        let may_be_chosen = self.kind == Kind::Token
            && value.text.len() >= 12
            && !value.text.contains(&b' ')
            && names::is_of_credential(self.text());
        (value.is_secret(self.kind, link) || may_be_chosen && value.is_secret(Kind::Password, link))
            .then_some(value)
    }

    /// `name = value`, with any operator, and perhaps a type before it.
    fn assigned(&self, closed: Cursor<'a>) -> Option<Value<'a>> {
        let operator = past_type(closed).unwrap_or(closed.spaces());
        let after = operator.past_any(&OPERATORS).filter(|_| operator.past("::").is_none())?;
        let after = after.past_any(&["** ", "__ ", "* ", "</b>", "</strong>"]).unwrap_or(after);
        let from = after.spaces();
        // In YAML, a tag or an anchor may come first.
        let marked = from.past_any(&["!!", "&"]).and_then(|mark| mark.name().1.past(" "));
        let from = marked.filter(|it| it.peek().is_ascii_alphanumeric()).unwrap_or(from);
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
        if let Some(option) = between.past("--value ") {
            return self.take(option, Link::Assigned);
        }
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

    /// A column in SQL: `INSERT INTO users (name, password) VALUES ('me', '…')`.
    fn inserted(&self, closed: Cursor<'a>) -> Option<Value<'a>> {
        let is_blank = |byte: u8| byte.is_ascii_whitespace();
        let columns = closed.skip(|byte| is_name_byte(byte) || b", \"`".contains(&byte));
        let row = columns.past(")")?.skip(is_blank).past("values")?.skip(is_blank).past("(")?;
        let earlier = self.start.before().iter().rev().take_while(|&&byte| byte != b'(');
        let from = argument(row, earlier.filter(|&&byte| byte == b',').count())?;
        self.take(from, Link::Assigned).filter(Value::is_quoted)
    }

    /// The name is a heading, and the next line holds only the value.
    fn below(&self, closed: Cursor<'a>) -> Option<Value<'a>> {
        let from = closed.spaces().line_end()?.skip(|byte| b" \t\r\n>".contains(&byte));
        let line = self.start.to(self.start.at - self.start.before().len()).up_to(self.end);
        let first = line.iter().find(|byte| !b" #>*_".contains(byte))?;
        let is_heading = first.is_ascii_uppercase()
            && line.iter().any(u8::is_ascii_lowercase)
            && super::shape::runs(line).count() <= 3;
        let is_alone = |value: &Value<'_>| {
            let is_field = value.text.iter().any(|byte| b"=:".contains(byte));
            !is_field && value.after().skip(|byte| byte == b'`').ends_line()
        };
        is_heading.then(|| self.take(from, Link::Beside).filter(is_alone))?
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
        let going = self.end.past_any(&["'s going ", " is going "]);
        let mut here = going.or(closed.past(", if ")).unwrap_or(closed).spaces();
        let is_led_on = here.at > closed.spaces().at;
        if names::is_about(here.name().0) {
            return None;
        } else if let Some(cell) = self
            .end
            .past("'s ")
            .filter(|_| !is_led_on)
            .or_else(|| here.past_any(&["| ", "- ", "-> ", "→", "— ", "– "]))
        {
            return self.take(cell.spaces(), Link::Beside);
        }
        let is_qualified = is_led_on || here.past_any(&QUALIFIERS).is_some();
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
        let after = value.after().skip(|byte| value.is_quoted() && b"\"'".contains(&byte));
        let is_last = after.ends_line() || after.spaces().peek() == b'-';
        let is_sql = from.peek() == b'\'' && (name == b"PASSWORD" || holds(line, "with "));
        let is_netrc = name == b"password" && holds(line, "machine ") && holds(line, " login ");
        let is_directive = line == b"ENV "
            || line == b"#define " && value.is_quoted()
            || is_among(name, "requirepass masterauth");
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
    let end = end.past(" for ").map_or(end, |place| place.name().1);
    let first = end.past_any(&["(", "=(", " = (", ": ", " are ", " is ", " with "])?.spaces();
    let user = Value::at(first)?;
    let value = match user.after().skip(|byte| b"\"'`".contains(&byte)) {
        after if first.previous() == b'(' => {
            let second = after.past(",")?.spaces();
            Value::at(second.past("Some(").unwrap_or(second)).filter(Value::is_quoted)?
        }
        after => match after.past(" / ") {
            Some(second) => Value::at(second)?,
            None => user.after_first(b':').filter(|_| !holds(user.text, "://"))?,
        },
    };
    value.is_secret(Kind::Password, Link::Beside).then(|| value.place())
}

/// The password in `getConnection(url, "me", "…")`.
pub(super) fn third_argument(end: Cursor<'_>) -> Option<Range<usize>> {
    let value = Value::at(argument(end.past("(")?, 2)?).filter(Value::is_quoted)?;
    value.is_secret(Kind::Password, Link::Assigned).then(|| value.place())
}

/// Where the argument starts that has `earlier` simple ones before it.
fn argument(first: Cursor<'_>, earlier: usize) -> Option<Cursor<'_>> {
    (0..earlier).try_fold(first.spaces(), |here, _| {
        let string = Value::at(here).filter(Value::is_quoted);
        let here = string.map_or(here, |string| string.after());
        let next = here.skip(|byte| !b",;\n".contains(&byte)).past(",")?;
        Some(next.skip(|byte| byte.is_ascii_whitespace()))
    })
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
