//! The block of YAML or TOML at the top of a note.

mod edit;
mod fields;
mod toml;
mod toml_editing;
mod yaml;

use std::ops::Range;

pub use edit::{NotEditable, set};
use serde_json::{Map, Value};

use self::fields::Fields;

/// The language of a block of frontmatter, which its fences tell.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Yaml,
    Toml,
}

impl Syntax {
    pub fn fence(self) -> &'static str {
        match self {
            Self::Yaml => "---",
            Self::Toml => "+++",
        }
    }

    /// The name of the field, or of TOML's table, that `line` starts.
    pub fn key_of(self, line: &str) -> Option<&str> {
        match self {
            Self::Yaml => key_of(line),
            Self::Toml => toml::key_of(line),
        }
    }
}

/// A note's fields. An invalid block leaves an error, and whichever fields can be read on their own.
#[derive(Debug, Default, Clone)]
pub struct Frontmatter {
    /// Plain decimals are numbers here. `0x1F` and `1234e56` are text, since they may be ids.
    pub fields: Map<String, Value>,
    /// The same fields with every number as it is written: `1.10` is not `1.1`.
    written: Map<String, Value>,
    pub syntax: Syntax,
    /// What stands between the fences, in bytes. Its first line is line 2 of the file.
    pub source: Range<usize>,
    /// The byte at which the body starts; 0 if there is no frontmatter.
    pub body_start: usize,
    pub error: Option<Invalid>,
}

/// A fault in frontmatter, with its line in the file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invalid {
    pub line: u32,
    pub message: String,
}

impl Frontmatter {
    pub fn parse(text: &str) -> Self {
        let mut lines = text.split_inclusive('\n');
        let opening = lines.next().unwrap_or_default();
        let fence = opening.trim_start_matches('\u{feff}').trim_end();
        let Some(syntax) = [Syntax::Yaml, Syntax::Toml].into_iter().find(|it| it.fence() == fence)
        else {
            return Self::default();
        };
        let mut end = opening.len();
        for line in lines {
            if line.trim_end() == fence {
                return Self::read(text, syntax, opening.len()..end, end + line.len());
            }
            end += line.len();
        }
        let starts_with_field = text.lines().nth(1).and_then(|it| syntax.key_of(it)).is_some();
        let message = format!("the frontmatter has no closing `{fence}`");
        let error = starts_with_field.then_some(Invalid { line: 1, message });
        Self { syntax, error, ..Self::default() }
    }

    fn read(text: &str, syntax: Syntax, source: Range<usize>, body_start: usize) -> Self {
        let block = text.get(source.clone()).unwrap_or_default();
        let (Fields { typed, written }, error) = match syntax {
            Syntax::Yaml => yaml::read(block),
            Syntax::Toml => toml::read(block),
        };
        // MyST parts a notebook's cells with the same mark.
        if syntax == Syntax::Toml && error.is_some() && !block.contains('=') {
            return Self::default();
        }
        Self { fields: typed, written, syntax, source, body_start, error }
    }

    pub(crate) fn with_field(name: &str, value: &str) -> Self {
        let fields = Map::from_iter([(name.to_owned(), value.into())]);
        Self { written: fields.clone(), fields, ..Self::default() }
    }

    /// The line of `text` on which the field `name` starts, else the first.
    pub fn line_of(&self, text: &str, name: &str) -> u32 {
        let starts_it =
            |line| self.syntax.key_of(line).is_some_and(|key| key.eq_ignore_ascii_case(name));
        let index = text.get(self.source.clone()).and_then(|it| it.lines().position(starts_it));
        index.map_or(1, |index| index as u32 + 2)
    }

    /// A field, whatever the letter case of its name. In TOML, `outer.inner` names a nested one.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.find(&self.fields, name)
    }

    fn find<'a>(&self, fields: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
        let nested = || {
            let keys = toml::keys_of(fields, name);
            let (last, tables) = keys.split_last()?;
            tables.iter().try_fold(fields, |table, key| table.get(key)?.as_object())?.get(last)
        };
        match self.syntax {
            Syntax::Yaml => named(fields, name),
            Syntax::Toml => nested(),
        }
    }

    /// A field's values as they are written, whether it holds one or a list.
    pub fn list(&self, name: &str) -> Vec<String> {
        self.find(&self.written, name).map(scalars).unwrap_or_default()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.list(name).into_iter().next()
    }

    /// A field that holds one of some fixed words, such as `type`, in the form in which it is compared.
    pub fn word(&self, name: &str) -> Option<String> {
        self.text(name).map(|value| crate::text::fold(&value))
    }

    /// Every value with its field's name; nested fields are named `outer.inner`.
    pub fn flatten(&self) -> Vec<(String, String)> {
        fn visit(name: &str, value: &Value, out: &mut Vec<(String, String)>) {
            match value {
                Value::Object(map) => {
                    map.iter().for_each(|(k, v)| visit(&format!("{name}.{k}"), v, out))
                }
                Value::Array(items) => items.iter().for_each(|item| visit(name, item, out)),
                scalar => {
                    out.extend(scalars(scalar).into_iter().map(|text| (name.to_owned(), text)))
                }
            }
        }
        let mut out = Vec::new();
        self.written.iter().for_each(|(name, value)| visit(name, value, &mut out));
        out
    }
}

/// The fields of a whole YAML or JSON document.
pub fn read_yaml(text: &str) -> Result<Map<String, Value>, String> {
    match yaml::read(text) {
        (fields, None) => Ok(fields.typed),
        (_, Some(invalid)) => Err(invalid.message),
    }
}

/// A whole block, with its fences, of the `fields` that have a value. Each value is YAML already.
pub fn block<'a>(fields: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    let lines =
        fields.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}\n", value?)));
    format!("---\n{}---\n", lines.collect::<String>())
}

/// `text` as a quoted YAML scalar. JSON's escapes are a subset of YAML's.
pub fn quote(text: &str) -> String {
    Value::from(text).to_string()
}

/// `items` as a one-line YAML list.
pub fn quote_list<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    format!("[{}]", items.into_iter().map(quote).collect::<Vec<_>>().join(", "))
}

/// The name of the top-level YAML field that `line` starts, if it starts one.
pub fn key_of(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(':')?;
    let plain = key.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    (plain && value.chars().next().is_none_or(char::is_whitespace)).then_some(key.trim_end())
}

fn scalars(value: &Value) -> Vec<String> {
    match value {
        Value::Null | Value::Object(_) => Vec::new(),
        Value::String(text) if text.trim().is_empty() => Vec::new(),
        Value::String(text) => vec![text.trim().to_owned()],
        Value::Array(items) => items.iter().flat_map(scalars).collect(),
        other => vec![other.to_string()],
    }
}

fn named<'a>(fields: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    let any_case = || fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    fields.get(name).or_else(|| any_case().map(|(_, value)| value))
}
