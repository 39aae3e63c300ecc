//! Finds the splice that changes one TOML field. Writing the whole document again would regroup its
//! dotted keys, so only the parser's spans are used.

use std::ops::Range;

use serde::Serialize;
use serde_json::Value;
use toml_edit::ser::ValueSerializer;
use toml_edit::{Array, Datetime, Document, Item, Key, Table, Value as Toml};

use crate::text::slice;

/// The bytes of `block` to replace, and their new text. `None` if the field is a table.
pub(super) fn splice(
    block: &str,
    keys: &[String],
    value: Option<&Value>,
) -> Option<(Range<usize>, String)> {
    let document = Document::parse(block).ok()?;
    let old = keys.iter().try_fold(document.as_item(), |item, key| item.get(key));
    match (old, value) {
        (None, None) => Some((0..0, String::new())),
        (None, Some(value)) => addition(block, document.as_table(), keys, value),
        (Some(old), None) => {
            let span = old.as_value()?.span()?;
            let start = slice(block, 0..span.start).rfind('\n').map_or(0, |at| at + 1);
            Some((start..end_of_line(block, span.end), String::new()))
        }
        (Some(old), Some(value)) => {
            let old = old.as_value()?;
            let text = match (old, value) {
                (Toml::Array(old), Value::Array(items)) => list(block, old, items)?,
                _ => spelt(value, Some(slice(block, old.span()?)))?,
            };
            Some((old.span()?, text))
        }
    }
}

fn end_of_line(block: &str, at: usize) -> usize {
    slice(block, at..block.len()).find('\n').map_or(block.len(), |found| at + found + 1)
}

/// A line after the last field of the innermost table that has a header, or else of the top.
fn addition(
    block: &str,
    top: &Table,
    keys: &[String],
    value: &Value,
) -> Option<(Range<usize>, String)> {
    let (mut home, mut rest, mut table) = (top, keys, top);
    for (depth, key) in keys.iter().enumerate() {
        let Some(inner) = table.get(key).and_then(Item::as_table) else { break };
        if !inner.is_implicit() && !inner.is_dotted() {
            (home, rest) = (inner, &keys[depth + 1..]);
        }
        table = inner;
    }
    let values = home.get_values();
    let header = home.span().filter(|_| rest.len() < keys.len()).map(|span| span.start);
    let last = values.iter().filter_map(|(_, value)| Some(value.span()?.end)).max();
    let at = last.or(header).map_or(0, |at| end_of_line(block, at));
    let name: Vec<String> = rest.iter().map(|key| Key::new(key).to_string()).collect();
    Some((at..at, format!("{} = {}\n", name.join("."), spelt(value, None)?)))
}

/// `value` as TOML, quoted like the `model` that it replaces or joins.
fn spelt(value: &Value, model: Option<&str>) -> Option<String> {
    let quote = model.and_then(|model| model.chars().next()).filter(|c| "'\"".contains(*c));
    let is_date = |text: &str| text.parse::<Datetime>().is_ok_and(|time| time.date.is_some());
    Some(match (value.as_str(), quote) {
        (Some(text), None) if is_date(text) => text.into(),
        (Some(text), Some('\'')) if !text.contains(|c: char| c == '\'' || c.is_control()) => {
            format!("'{text}'")
        }
        // JSON's escapes are TOML's too, but it leaves this one control bare.
        (Some(_), _) => value.to_string().replace('\u{7f}', "\\u007f"),
        (None, _) => value.serialize(ValueSerializer::new()).ok()?.to_string(),
    })
}

/// The list `old` holding `wanted`. An item that stays keeps its spelling, its line and its comment.
fn list(block: &str, old: &Array, wanted: &[Value]) -> Option<String> {
    let whole = old.span()?;
    let (mut wanted, mut at) = (wanted.iter().peekable(), whole.start + 1);
    // Each item after the spaces and comments before it.
    let mut items: Vec<(String, String)> = Vec::new();
    let (mut removed_gap, mut indent, mut model) = (None::<String>, None, None);
    for item in old {
        let span = item.span()?;
        let (gap, text) = (without_comma(slice(block, at..span.start)), slice(block, span.clone()));
        indent = gap.rsplit_once('\n').map(|(_, indent)| indent.to_owned());
        let gap = removed_gap.take().map_or(gap.clone(), |removed| closed(&removed, &gap));
        match wanted.next_if(|next| is_same(item, text, next)) {
            Some(_) => items.push((gap, text.into())),
            None => removed_gap = Some(gap),
        }
        (at, model) = (span.end, Some(text));
    }
    let mut end = without_comma(slice(block, at..whole.end - 1));
    if let Some(removed) =
        removed_gap.as_ref().filter(|gap| end.contains('\n') || gap.contains('#'))
    {
        end = closed(removed, &end);
    }
    for value in wanted {
        let gap = match (end.rfind('\n'), &indent) {
            (Some(last_break), _) => {
                let comments: String = end.drain(..last_break).collect();
                format!(
                    "{}\n{}",
                    comments.trim_end_matches('\r'),
                    indent.as_deref().unwrap_or("  ")
                )
            }
            (None, Some(indent)) => format!("\n{indent}"),
            (None, None) if items.is_empty() => end.clone(),
            (None, None) => " ".into(),
        };
        items.push((gap, spelt(value, model)?));
    }
    let comma = if old.trailing_comma() && !items.is_empty() { "," } else { "" };
    let items: Vec<String> = items.into_iter().map(|(gap, text)| gap + &text).collect();
    Some(format!("[{}{comma}{end}]", items.join(",")))
}

fn is_same(item: &Toml, spelling: &str, value: &Value) -> bool {
    match value {
        Value::String(text) => item.as_str().unwrap_or(spelling) == text,
        Value::Number(number) if item.is_float() => item.as_float() == number.as_f64(),
        Value::Number(number) => item.is_integer() && item.as_integer() == number.as_i64(),
        other => item.as_bool().is_some_and(|switch| *other == switch),
    }
}

/// What stands between two items, but for the comma that parts them.
fn without_comma(gap: &str) -> String {
    let line = |line: &str| {
        let (spaces, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
        spaces.replace(',', "") + comment
    };
    gap.split_inclusive('\n').map(line).collect()
}

/// The gaps on both sides of an item as one. The comment on the item's own line goes with it.
fn closed(before: &str, after: &str) -> String {
    match after.find('\n') {
        Some(first) => {
            let kept = before.rsplit_once('\n').map_or("", |(lines, _)| lines);
            format!("{kept}{}", slice(after, first..after.len()))
        }
        None => before.into(),
    }
}
