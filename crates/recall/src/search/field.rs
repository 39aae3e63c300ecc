//! One `--where` test of a frontmatter field.

use std::cmp::Ordering;

use jiff::civil::Date;
use rutter_context::{Context, Error, period};
use rutter_core::date;
use rutter_core::note::Link;
use rutter_core::text::fold;
use rutter_index::Entry;

const FORMS: &str =
    "write FIELD, FIELD=VALUE or FIELD!=VALUE; <, <=, > and >= take a number or a date";

pub(super) struct FieldTest {
    pub name: String,
    wanted: Wanted,
    negated: bool,
}

enum Wanted {
    Anything,
    Equal(String),
    /// `2026` is both a number and a period; the field's value decides which is meant.
    Beyond {
        side: Ordering,
        inclusive: bool,
        number: Option<f64>,
        days: Option<(Date, Date)>,
    },
}

impl FieldTest {
    pub fn parse(test: &str, cx: &Context<'_>) -> Result<Self, Error> {
        let wrong = || Error::usage(format!("`{test}` is not a test of a field")).hint(FORMS);
        let (name, rest) = test.split_at(test.find(['=', '<', '>']).unwrap_or(test.len()));
        let value = rest.trim_start_matches(['=', '<', '>']);
        let (operator, value) = (rest.strip_suffix(value).unwrap_or(rest), value.trim());
        let wanted = match operator {
            "" => Wanted::Anything,
            "=" | "==" => Wanted::Equal(fold(value)),
            "<" | "<=" | ">" | ">=" => {
                let (number, days) = (number(value), period::parse(value, cx).ok());
                if number.is_none() && days.is_none() {
                    return Err(wrong());
                }
                let side =
                    if operator.starts_with('<') { Ordering::Less } else { Ordering::Greater };
                Wanted::Beyond { side, inclusive: operator.ends_with('='), number, days }
            }
            _ => return Err(wrong()),
        };
        let (negated, name) = (name.ends_with('!'), fold(name.trim_end_matches('!').trim()));
        if name.is_empty() { Err(wrong()) } else { Ok(Self { name, wanted, negated }) }
    }

    pub fn passes(&self, entry: &Entry) -> bool {
        let fits = |(name, value): &(String, String)| *name == self.name && self.wanted.is(value);
        entry.fields.iter().any(fits) != self.negated
    }
}

impl Wanted {
    fn is(&self, value: &str) -> bool {
        match self {
            Self::Anything => true,
            // `director=Ada` also matches the link `[[Ada]]`.
            Self::Equal(wanted) => {
                value == wanted || value.starts_with("[[") && Link::wiki(value).target == *wanted
            }
            Self::Beyond { side, inclusive, number: bound, days } => {
                let by_date = || {
                    let ((first, last), day) = ((*days)?, date::parse(value)?);
                    Some(day.cmp(&day.clamp(first, last)))
                };
                let order = by_date().or_else(|| number(value)?.partial_cmp(&(*bound)?));
                order.is_some_and(|order| order == *side || *inclusive && order.is_eq())
            }
        }
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
