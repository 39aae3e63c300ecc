//! Reads TOML fields, as Hugo and Zola keep them between `+++` fences.

use serde_json::{Map, Value};
use toml_edit::{Document, Item, TableLike, Value as Toml};

use super::Invalid;
use super::fields::Fields;
use crate::text::{Lines, one_line, slice};

/// Zola keeps `tags` in this table.
const TAXONOMIES: &str = "taxonomies";

pub(super) fn read(block: &str) -> (Fields, Option<Invalid>) {
    match parse(block) {
        Ok(fields) => (fields, None),
        Err(invalid) => (salvage(block), Some(invalid)),
    }
}

fn parse(block: &str) -> Result<Fields, Invalid> {
    let document = Document::parse(block).map_err(|error| Invalid {
        line: Lines::new(block).line_at(error.span().map_or(0, |span| span.start)) + 1,
        message: format!("the frontmatter is not valid TOML: {}", one_line(error.message())),
    })?;
    let fields = |keeps_spelling| Converter { block, keeps_spelling }.table(document.as_table());
    Ok(Fields { typed: fields(false), written: fields(true) })
}

/// Each field above the first table is read alone, and each table as a whole.
fn salvage(block: &str) -> Fields {
    let is_header = |line: &str| line.starts_with('[');
    let top = block.split_inclusive('\n').take_while(|line| !is_header(line)).map(str::len).sum();
    let (top, tables) = block.split_at(top);
    let mut all = Fields::salvage(top, |line| key_of(line).is_some(), |it| parse(it).ok());
    let tables = Fields::salvage(tables, is_header, |it| parse(it).ok());
    all.typed.extend(tables.typed);
    all.written.extend(tables.written);
    all
}

struct Converter<'a> {
    block: &'a str,
    keeps_spelling: bool,
}

impl Converter<'_> {
    fn table(&self, table: &dyn TableLike) -> Map<String, Value> {
        table.iter().map(|(name, item)| (name.to_owned(), self.item(item))).collect()
    }

    fn item(&self, item: &Item) -> Value {
        match item {
            Item::None => Value::Null,
            Item::Value(value) => self.value(value),
            Item::Table(table) => self.table(table).into(),
            Item::ArrayOfTables(tables) => tables.iter().map(|it| self.table(it)).collect(),
        }
    }

    fn value(&self, value: &Toml) -> Value {
        let spelling = || slice(self.block, value.span().unwrap_or_default()).into();
        match value {
            Toml::String(text) => text.value().as_str().into(),
            Toml::Boolean(switch) => (*switch.value()).into(),
            Toml::Integer(number) if !self.keeps_spelling => (*number.value()).into(),
            Toml::Float(number) if !self.keeps_spelling && number.value().is_finite() => {
                (*number.value()).into()
            }
            Toml::Integer(_) | Toml::Float(_) | Toml::Datetime(_) => spelling(),
            Toml::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Toml::InlineTable(table) => self.table(table).into(),
        }
    }
}

/// The name of the field or table that `line` starts.
pub(super) fn key_of(line: &str) -> Option<&str> {
    let key = match line.strip_prefix('[') {
        Some(header) => header.trim_start_matches('[').split_once(']')?.0,
        None => line.split_once('=')?.0,
    };
    let key = key.trim();
    let quoted = ['"', '\''].iter().find_map(|&it| key.strip_prefix(it)?.strip_suffix(it));
    let is_bare = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    quoted.or(is_bare.then_some(key))
}

/// The keys that lead to the field `name`, spelt as `fields` spells those that it has.
pub(super) fn keys_of(fields: &Map<String, Value>, name: &str) -> Vec<String> {
    let spelt = |table: &Map<String, Value>, name: &str| {
        let any_case = || table.keys().find(|key| key.eq_ignore_ascii_case(name)).cloned();
        table.contains_key(name).then(|| name.to_owned()).or_else(any_case)
    };
    if let Some(key) = spelt(fields, name) {
        return vec![key];
    } else if name == "tags" && fields.get(TAXONOMIES).is_some_and(Value::is_object) {
        return vec![TAXONOMIES.into(), name.into()];
    }
    let mut table = Some(fields);
    let key = |part: &str| {
        let key = table.and_then(|table| spelt(table, part)).unwrap_or_else(|| part.into());
        table = table.and_then(|table| table.get(&key)?.as_object());
        key
    };
    name.split('.').map(key).collect()
}
