//! Tables in Markdown or CSV, in which a column's heading announces the secrets below it.

use std::ops::Range;

use super::cursor::{Cursor, is_name_byte};
use super::names::{self, Kind};
use super::value::{Link, Value};

const LONGEST_HEADING: usize = 400;

pub(super) fn secrets(text: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    let mut table: Option<(u8, usize, Vec<Option<Kind>>)> = None;
    for line in text.split(|&byte| byte == b'\n') {
        let count = |separator: u8| line.iter().filter(|&&byte| byte == separator).count();
        match table.as_ref().filter(|(separator, many, _)| count(*separator) == *many) {
            Some((separator, _, kinds)) => {
                let mut at = start;
                for (cell, kind) in line.split(|byte| byte == separator).zip(kinds) {
                    let from = Cursor { text: &text[..at + cell.len()], at }.spaces();
                    let value = kind.zip(kind.and_then(|_| Value::at(from)));
                    let is_cell =
                        |value: &Value<'_>| value.is_quoted() || value.after().ends_line();
                    let secret =
                        value.filter(|(kind, it)| is_cell(it) && it.is_secret(*kind, Link::Beside));
                    found.extend(secret.map(|(_, value)| value.place()));
                    at += cell.len() + 1;
                }
            }
            None => {
                table = heading(line).map(|(separator, kinds)| (separator, count(separator), kinds))
            }
        }
        start += line.len() + 1;
    }
    found
}

/// The separator, and what each column's name announces.
fn heading(line: &[u8]) -> Option<(u8, Vec<Option<Kind>>)> {
    let is_csv = || {
        line.contains(&b',') && line.iter().all(|&it| is_name_byte(it) || b",\" \r".contains(&it))
    };
    let separator = match line.first()? {
        _ if line.len() > LONGEST_HEADING => return None,
        b'|' => b'|',
        _ if is_csv() && !line.windows(2).any(|pair| pair == b", ") => b',',
        _ => return None,
    };
    let kind = |cell: &[u8]| {
        let is_short = super::shape::runs(cell).count() <= 3;
        names::kind_of(cell, b"").filter(|kind| is_short && *kind >= Kind::Token)
    };
    let kinds: Vec<_> = line.split(|&byte| byte == separator).map(kind).collect();
    kinds.iter().any(Option::is_some).then_some((separator, kinds))
}
