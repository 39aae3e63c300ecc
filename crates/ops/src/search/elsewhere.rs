//! Tells a search of the notes when past sessions match its words better.

use rutter_index::search::{Corpus, Limit, Query, Ranking};

use super::filter::Filter;
use crate::Error;
use crate::context::Context;
use crate::library::{Pace, Shelf};

/// Word scores are shares of a perfect match, so two indexes can be compared. Below this, a
/// session shares only a stray word with the query.
const WORTH_A_LOOK: f32 = 0.5;
const CLEAR_LEAD: f32 = 1.25;

/// The best word score in the archive, and its session's reference.
pub(super) fn best_in_archive(
    cx: &Context<'_>,
    filter: &Filter<'_>,
    query: &str,
) -> Result<Option<(f32, String)>, Error> {
    let Some(shelf) = Shelf::of_archive(cx)? else { return Ok(None) };
    let fresh = shelf.refresh(cx, Pace::Hurried, &|| shelf.list())?;
    let mut query = Query::parse(query);
    let corpus =
        Corpus::new(vec![&fresh.snapshot], |_, entry| filter.admits_session(&shelf, entry));
    let (corpus, _) = corpus.narrow(&mut query)?;
    let best = Ranking::new(&corpus, &query, None, Limit::Notes(1))?.cite(None)?.pop();
    Ok(best.map(|best| {
        (best.parts.in_body(), super::reply::session_reference(best.entry, best.lines))
    }))
}

pub(super) fn remark(
    (score, reference): (f32, String),
    best_in_notes: Option<f32>,
) -> Option<String> {
    let leads =
        best_in_notes.is_none_or(|notes| score >= WORTH_A_LOOK && score > notes * CLEAR_LEAD);
    leads.then(|| {
        format!(
            "past sessions in the archive match better, such as {reference}; try --scope sessions"
        )
    })
}
