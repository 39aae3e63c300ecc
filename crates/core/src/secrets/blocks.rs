//! Secrets that their surroundings delimit: `<private>` spans, private keys, and the credentials in
//! an address.

use super::cursor::{Cursor, Formed, holds, is_among};
use super::shape::{has_digit, is_mixed, is_random};
use super::value::stands_for_one;

const LONGEST_CREDENTIALS: usize = 512;
/// What an example has in place of a password.
const STAND_INS: &str = "pass passwd password pw pwd secret token x-oauth-basic";

fn past_next<'a>(from: Cursor<'a>, literal: &str) -> Option<Cursor<'a>> {
    let first = literal.as_bytes()[0];
    (from.at..from.text.len())
        .filter(|&at| from.text[at] == first)
        .find_map(|at| from.to(at).past(literal))
}

/// A span that is never closed reaches to the end.
pub(super) fn private_span(start: Cursor<'_>) -> Option<Formed> {
    let end = past_next(start.past("<private>")?, "</private>");
    Some(Formed { place: start.at..end.map_or(start.text.len(), |end| end.at), is_sure: false })
}

/// A key in PEM's armour, perhaps inside a string, indented or cut short. A header alone is no key.
pub(super) fn private_key(start: Cursor<'_>) -> Option<Formed> {
    let is_of_label = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ';
    let label = start.past_any(&["-----BEGIN ", "---- BEGIN "])?;
    let after = label.skip(is_of_label);
    let body = after.past("----").filter(|_| holds(label.up_to(after), "PRIVATE KEY"))?;
    let mut first = body.skip(|byte| byte == b'-');
    for _ in 0..2 {
        first = first.skip(|byte| b" \t\r\"'+,>#".contains(&byte));
        first = first
            .skip(|byte| byte == b'\\')
            .past_any(&["r\\n", "n"])
            .filter(|_| first.peek() == b'\\')
            .or(first.past("\n"))
            .unwrap_or(first);
    }
    let first = first.skip(|byte| b" \t\"'>#".contains(&byte));
    let line =
        first.up_to(first.skip(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte)));
    let has_fields = first.past_any(&["Proc-Type:", "Version:", "Comment:"]).is_some();
    let is_own_line = body.up_to(first).contains(&b'\n') && first.step(line.len()).ends_line();
    if !(has_fields || line.len() >= 16 || is_own_line && line.len() >= 4) {
        return None;
    }
    let end =
        past_next(first, "-END ").map(|end| end.skip(is_of_label).skip(|byte| byte == b'-').at);
    Some(Formed {
        place: start.at..end.unwrap_or(start.text.len()),
        is_sure: has_fields || line.len() >= 20,
    })
}

/// The user and password of the URL whose `://` is at `colon`, or the token that stands for both.
pub(super) fn in_url(colon: Cursor<'_>) -> Option<Formed> {
    let start = colon.past_any(&["://", ":\\/\\/"])?;
    let is_of_url = |&(at, byte): &(usize, &u8)| {
        *byte > b' ' && !b"\"'`".contains(byte) && !start.rest()[at..].starts_with(b"://")
    };
    let length =
        start.rest().iter().enumerate().take(LONGEST_CREDENTIALS).take_while(is_of_url).count();
    let url = &start.rest()[..length];
    let ends_host = |byte: &u8| b"/?#".contains(byte);
    let host = url.iter().position(ends_host).unwrap_or(length);
    let last_at = url[..host].iter().rposition(|&byte| byte == b'@');
    let port = url[last_at.unwrap_or(0)..host].splitn(2, |&byte| byte == b':').nth(1);
    let is_port = |port: &[u8]| {
        let is_number =
            port.iter().take_while(|byte| !b".,)]".contains(byte)).all(u8::is_ascii_digit);
        is_number || url[0] == b'[' || stands_for_one(port) || is_among(port, "port")
    };
    // People leave a `/` or `#` in a password unescaped, so what looks like a port may be its start.
    let next_at = url[host..].iter().position(|&byte| byte == b'@');
    // With an `@` in it too, what looks like a host is only a word.
    let is_cut = last_at.zip(next_at).is_some_and(|(last, next)| {
        url[..last].contains(&b':')
            && url[last + 1..host].iter().all(u8::is_ascii_alphanumeric)
            && url[host + next - 1] != b'/'
    });
    let later_at = next_at.filter(|_| is_cut || port.is_some_and(|port| !is_port(port)));
    let end = later_at.map(|at| host + at).or(last_at)?;
    let mut parts = url[..end].splitn(2, |&byte| byte == b':');
    let (user, password) = (parts.next()?, parts.next().unwrap_or_default());
    let is_given =
        |part: &[u8]| !part.is_empty() && !stands_for_one(part) && !is_among(part, STAND_INS);
    let is_token = user.len() >= 16
        && !user.contains(&b'@')
        && (is_random(user) || is_mixed(user) && !user.contains(&b'.'));
    let is_sure = is_given(password) && password.len() >= 4 && has_digit(password);
    (is_given(password) || is_token && is_given(user))
        .then_some(Formed { place: start.at..start.at + end, is_sure })
}

/// The password in Go's `user:password@tcp(host)`, or in `.pgpass`'s `host:5432:db:user:password`.
pub(super) fn in_connection(colon: Cursor<'_>) -> Option<Formed> {
    let is_of_field = |byte: u8| byte.is_ascii_graphic() && !b":\"'`".contains(&byte);
    let (start, end) = if let Some(database) = colon.past(":5432:") {
        let start = database.skip(is_of_field).past(":")?.skip(is_of_field).past(":")?;
        (start, start.skip(is_of_field))
    } else {
        let start = colon.step(1);
        let field = start.up_to(start.skip(is_of_field));
        let length = field.windows(5).position(|it| it == b"@tcp(" || it == b"@unix")?;
        (start, start.step(length))
    };
    let password = start.up_to(end);
    (!password.is_empty() && !stands_for_one(password) && !is_among(password, STAND_INS))
        .then_some(Formed { place: start.at..end.at, is_sure: false })
}
