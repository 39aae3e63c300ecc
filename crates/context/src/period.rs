//! The days that a filter's date names.

use jiff::ToSpan;
use jiff::civil::Date;
use rutter_core::date;

use crate::context::Context;
use crate::error::Error;

/// The first and last day of the period that `text` names.
pub fn parse(text: &str, cx: &Context<'_>) -> Result<(Date, Date), Error> {
    let ago = |days: i32| cx.today().checked_sub(days.clamp(0, 1_000_000).days()).ok();
    let units = |suffix: char| {
        text.strip_suffix(suffix).and_then(|number| number.parse::<u16>().ok()).map(i32::from)
    };
    let day = match text {
        "today" => ago(0),
        "yesterday" => ago(1),
        _ => units('d').or_else(|| Some(units('w')? * 7)).map_or_else(|| date::parse(text), ago),
    };
    let month = || date::parse(&format!("{text}-01")).map(|first| (first, first.last_of_month()));
    let year = || date::parse(&format!("{text}-01-01")).map(|first| (first, first.last_of_year()));
    let period = day.map(|day| (day, day)).or_else(|| match text.len() {
        4 => year(),
        ..=7 => month(),
        _ => None,
    });
    period.ok_or_else(|| {
        Error::usage(format!("`{text}` is not a date"))
            .hint("write 2026-03-14, 2026-03, 2026, today, yesterday, 10d or 3w")
    })
}

/// A day to come: a date, `today`, `tomorrow`, or so many days or weeks from now.
pub fn due(text: &str, cx: &Context<'_>) -> Result<Date, Error> {
    let number = |unit| text.strip_suffix(unit)?.parse::<u16>().ok().map(i64::from);
    let days = match text.to_lowercase().as_str() {
        "today" => Some(0),
        "tomorrow" => Some(1),
        _ => number('d').or(number('w').map(|weeks| weeks * 7)),
    };
    let ahead =
        days.and_then(|days| cx.today().checked_add(jiff::Span::new().try_days(days).ok()?).ok());
    ahead.or_else(|| text.parse().ok()).or_else(|| date::parse(text)).ok_or_else(|| {
        Error::usage(format!("`{text}` is not a day"))
            .hint("write 2027-03-14, today, tomorrow, 10d or 3w")
    })
}
