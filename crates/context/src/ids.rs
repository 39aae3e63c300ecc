//! Ids that may be given by their start.

use crate::error::{Cause, Error};

const SHORTEST_PREFIX: usize = 3;

/// The one of `ids` that `given` is, or is the start of.
pub fn pick<'a>(
    given: &str,
    ids: impl Iterator<Item = &'a str>,
    what: &str,
    list: &str,
) -> Result<&'a str, Error> {
    let mut found: Vec<&str> = ids
        .filter(|id| *id == given || given.len() >= SHORTEST_PREFIX && id.starts_with(given))
        .collect();
    found.sort();
    found.dedup();
    match found[..] {
        [] => Err(Cause::NotFound.error(format!("there is no {what} `{given}`")).hint(list)),
        [first, ..] if first == given || found.len() == 1 => Ok(first),
        _ => {
            let some = found[..found.len().min(5)].join(" or ");
            Err(Error::usage(format!("`{given}` could be {some}")).hint("give more of the id"))
        }
    }
}
