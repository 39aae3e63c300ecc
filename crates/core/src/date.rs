//! Dates as people write them in frontmatter and file names.

use jiff::Timestamp;
use jiff::civil::Date;

/// Day-first and month-first numbers (01/02/2024) are absent on purpose: they are ambiguous.
const WRITTEN_FORMS: [&str; 6] =
    ["%B %d, %Y", "%B %d %Y", "%d %B %Y", "%b %d, %Y", "%b %d %Y", "%d %b %Y"];

/// Reads a date that starts with its year (`2024-03-01T10:00`, `2024/3/1`, `[[2024-03-01]]`) or
/// names its month (`1 March 2024`).
pub fn parse(text: &str) -> Option<Date> {
    let text = text.trim().trim_start_matches("[[").trim_end_matches("]]");
    year_first(text)
        .or_else(|| WRITTEN_FORMS.iter().find_map(|form| Date::strptime(form, text).ok()))
}

/// The first `YYYY-MM-DD` inside `text`.
pub fn find(text: &str) -> Option<Date> {
    text.char_indices().find_map(|(at, first)| {
        let candidate = text.get(at..at + 10).filter(|_| first.is_ascii_digit())?;
        (candidate.matches('-').count() == 2).then(|| year_first(candidate))?
    })
}

/// The time in the heading of a session's turn: `Turn 3, 2026-03-01 10:00 UTC`.
pub fn of_turn(heading: &str) -> Option<Timestamp> {
    heading.split_once(", ")?.1.trim_end().replace(" UTC", "Z").parse().ok()
}

fn year_first(text: &str) -> Option<Date> {
    let mut parts = text.splitn(3, ['-', '/', '.']);
    let year = parts.next().filter(|year| year.len() == 4)?.parse().ok()?;
    let month = parts.next()?.parse().ok()?;
    let day = parts.next()?.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
    Date::new(year, month, day).ok()
}
