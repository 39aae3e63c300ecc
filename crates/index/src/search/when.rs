//! The days that a question names: "in March", "on 3 June 2023", "three weeks ago".

use jiff::ToSpan;
use jiff::civil::Date;
use rutter_core::date;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const NUMBERS: [&str; 12] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];
const PREPOSITIONS: [&str; 9] =
    ["in", "of", "on", "during", "since", "last", "early", "mid", "late"];
/// A note is often written some days after what it tells of, and seldom before.
const DAYS_AFTER: f32 = 7.0;
const DAYS_BEFORE: f32 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct When {
    first: Date,
    last: Date,
    /// No year was named.
    is_yearly: bool,
}

/// Which end of time a question asks about.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Order {
    Earliest,
    Latest,
}

impl Order {
    pub(super) fn find(text: &str) -> Option<Self> {
        let words = format!(" {} ", rutter_core::text::slug(text).replace('-', " "));
        let has = |cues: &[&str]| cues.iter().any(|cue| words.contains(&format!(" {cue} ")));
        let asks_when = |word: &str| words.starts_with(" when ") && has(&[word]);
        if has(&["first time", "earliest"]) || asks_when("first") {
            return Some(Self::Earliest);
        }
        let is_last = has(&["last time", "most recent", "most recently"])
            || asks_when("last") && When::find(text, Date::ZERO).is_none();
        is_last.then_some(Self::Latest)
    }
}

impl When {
    pub fn find(text: &str, today: Date) -> Option<Self> {
        let lower = text.to_lowercase();
        let words: Vec<&str> =
            lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let at_any = |read: fn(&[&str], usize, Date) -> Option<Self>| {
            (0..words.len()).find_map(|at| read(&words, at, today))
        };
        date::find(text)
            .map(|day| Self::between(day, day))
            .or_else(|| at_any(Self::month))
            .or_else(|| at_any(Self::relative))
            .or_else(|| at_any(Self::year))
    }

    fn between(first: Date, last: Date) -> Self {
        Self { first, last, is_yearly: false }
    }

    fn month(words: &[&str], at: usize, today: Date) -> Option<Self> {
        let is_meant =
            |name: &&str| *name == words[at] || words[at].len() == 3 && name.starts_with(words[at]);
        let month = MONTHS.iter().position(is_meant)? as i8 + 1;
        let word = |offset: isize| {
            at.checked_add_signed(offset).and_then(|at| words.get(at)).copied().unwrap_or_default()
        };
        let day_at = |offset| {
            let number = word(offset).trim_end_matches(char::is_alphabetic).parse::<i8>();
            number.ok().filter(|day| (1..=31).contains(day))
        };
        let day = day_at(1).or(day_at(-1)).or(day_at(-2).filter(|_| word(-1) == "of"));
        let year = [1, 2].into_iter().find_map(|offset| year_in(word(offset)));
        // "may" and "march" are verbs too.
        (day.is_some() || year.is_some() || PREPOSITIONS.contains(&word(-1))).then_some(())?;
        let first = Date::new(year.unwrap_or(today.year()), month, day.unwrap_or(1)).ok()?;
        let last = if day.is_some() { first } else { first.last_of_month() };
        Some(Self { first, last, is_yearly: year.is_none() })
    }

    fn year(words: &[&str], at: usize, _: Date) -> Option<Self> {
        let year = year_in(words.get(at + 1)?).filter(|_| PREPOSITIONS.contains(&words[at]))?;
        let first = Date::new(year, 1, 1).ok()?;
        Some(Self::between(first, first.last_of_year()))
    }

    fn relative(words: &[&str], at: usize, today: Date) -> Option<Self> {
        let (back, unit) = match words[at..] {
            ["today", ..] => (0, "day"),
            ["yesterday", ..] => (1, "day"),
            ["this", unit, ..] => (0, unit),
            ["last", unit, ..] => (1, unit),
            ["a", unit, "ago", ..] => (1, unit),
            [number, unit, "ago", ..] => {
                let spelt = NUMBERS.iter().position(|name| *name == number).map(|at| at as u8 + 1);
                (i32::from(spelt.or(number.parse().ok())?), unit)
            }
            _ => return None,
        };
        let days_into_week = i32::from(today.weekday().to_monday_zero_offset());
        let days_ago = |days: i32| today.checked_sub(days.days()).ok();
        Some(match unit.trim_end_matches('s') {
            "day" => days_ago(back).map(|day| Self::between(day, day))?,
            "week" => Self::between(
                days_ago(7 * back + days_into_week)?,
                days_ago(7 * back + days_into_week - 6)?,
            ),
            "month" => today
                .checked_sub(back.months())
                .ok()
                .map(|day| Self::between(day.first_of_month(), day.last_of_month()))?,
            "year" => today
                .checked_sub(back.years())
                .ok()
                .map(|day| Self::between(day.first_of_year(), day.last_of_year()))?,
            name => {
                let weekday = WEEKDAYS.iter().position(|known| *known == name)? as i32;
                days_ago((days_into_week - weekday - back).rem_euclid(7) + back)
                    .map(|day| Self::between(day, day))?
            }
        })
    }

    /// 1 for a day in the period, and less the further from it.
    pub fn closeness(self, day: Date) -> f32 {
        let day = if self.is_yearly {
            Date::new(self.first.year(), day.month(), day.day()).unwrap_or(day)
        } else {
            day
        };
        let days_from = |earlier: Date, later: Date| {
            later.duration_since(earlier).as_hours().max(0) as f32 / 24.0
        };
        (-days_from(self.last, day) / DAYS_AFTER - days_from(day, self.first) / DAYS_BEFORE).exp()
    }
}

/// Whether two words in a row say when, and so nothing of what: a text of last week does not say "last week".
pub(super) fn is_of_time(first: &str, second: &str) -> bool {
    let is_unit =
        |word: &str| ["day", "week", "month", "year"].contains(&word.trim_end_matches('s'));
    match (first, second) {
        ("first" | "last", "time") | ("most", "recent" | "recently") => true,
        ("last" | "this", unit) | (unit, "ago") => is_unit(unit),
        _ => false,
    }
}

fn year_in(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (1900..2200).contains(year))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_may_ask_for_the_first_or_the_last() {
        for (text, expected) in [
            ("the first time that the pump failed", Some(Order::Earliest)),
            ("When did we first see it?", Some(Order::Earliest)),
            ("when did we last deploy", Some(Order::Latest)),
            ("when did it fail last week?", None),
            ("why is the first row skipped?", None),
        ] {
            assert_eq!(Order::find(text), expected, "{text}");
        }
    }

    #[test]
    fn periods_are_read_as_people_say_them() {
        let friday = jiff::civil::date(2026, 4, 17);
        for (text, expected) in [
            ("what broke in March?", "2026-03-01 2026-03-31"),
            ("on the 3rd of June, 2023", "2023-06-03 2023-06-03"),
            ("Oct 9 2024", "2024-10-09 2024-10-09"),
            ("three weeks ago", "2026-03-23 2026-03-29"),
            ("last Friday", "2026-04-10 2026-04-10"),
            ("last month", "2026-03-01 2026-03-31"),
            ("the plan in 2025", "2025-01-01 2025-12-31"),
            ("we may march on, in port 2025x, this time", ""),
        ] {
            let found =
                When::find(text, friday).map(|when| format!("{} {}", when.first, when.last));
            assert_eq!(found.unwrap_or_default(), expected, "{text}");
        }
    }
}
