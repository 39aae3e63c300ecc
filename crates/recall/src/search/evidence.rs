//! The state of a hit's evidence: that of the claims that it quotes or, in a file of rows, of its row.

use rutter_context::{Context, Depth};
use rutter_core::reference::Reference;
use rutter_core::row::Row;
use rutter_core::text::Lines;
use rutter_core::{citation, path, row};
use rutter_corpus::SearchSources;
use rutter_drift::Marks;
use rutter_evidence::{Evidence, EvidenceState, claims};
use rutter_index::search::Citation;

pub(super) struct HitEvidence<'a> {
    by_source: Vec<Option<Evidence<'a>>>,
    sources: &'a SearchSources,
    marks: Marks,
}

impl<'a> HitEvidence<'a> {
    pub fn new(cx: &'a Context<'a>, sources: &'a SearchSources, depth: Depth) -> Self {
        let vaults = sources.folders.iter().map(|indexed| indexed.vault.as_ref());
        let by_source = vaults.map(|vault| Some(Evidence::new(cx, vault?, depth))).collect();
        Self { by_source, sources, marks: crate::drift::marks(cx) }
    }

    /// What the hit's lines name that the code was last found to have lost.
    pub fn outdated(&self, hit: &Citation<'_>) -> Option<String> {
        let file = self.sources.folders[hit.source].folder.join(&hit.entry.path);
        self.marks.on(&file, || Some(Lines::new(&hit.entry.text()?).text(hit.lines).into()))
    }

    /// The state, and what is cited if that is stale.
    pub fn of(&self, hit: &Citation<'_>) -> (EvidenceState, Option<String>) {
        let is_rows = path::is_rows(&hit.entry.path);
        let own = hit.entry.citations.iter().filter(|one| !is_rows || one.line == hit.lines.start);
        let evidence = self.by_source[hit.source].as_ref();
        let worst = match evidence.and_then(|evidence| evidence.worst(own.clone())) {
            Some((state, _))
                if state.is_stale()
                    && !is_rows
                    && let Some(text) = hit.entry.text() =>
            {
                let elsewhere = claims::cited_elsewhere(&text, hit.lines);
                let is_passed_by = |evidence: &Evidence<'_>, cited: &citation::Citation| {
                    let mut claims = claims::resting_on(&text, &cited.written);
                    claims.retain(|(span, _)| {
                        span.start <= hit.lines.end && hit.lines.start <= span.end
                    });
                    let holds = |cited: Reference| {
                        claims.iter().all(|(_, claim)| evidence.still_supports(&cited, claim))
                    };
                    !claims.is_empty() && cited.reference().is_some_and(holds)
                };
                let bears = |one: &&citation::Citation| {
                    !elsewhere.contains(&one.written.as_str())
                        && !evidence.is_some_and(|it| is_passed_by(it, one))
                };
                match evidence.and_then(|it| it.worst(own.filter(bears))) {
                    None => return (EvidenceState::Fresh, None),
                    worst => worst,
                }
            }
            worst => worst,
        };
        let Some((state, worst)) = worst else {
            return (EvidenceState::None, None);
        };
        let stale = worst.reference().filter(|_| state.is_stale());
        (state, stale.map(|cited| Reference { pin: None, ..cited }.to_string()))
    }
}

/// The row that a hit cites, if it is in a file of rows.
pub(super) fn row_of(hit: &Citation<'_>) -> Option<Row> {
    let text = path::is_rows(&hit.entry.path).then(|| hit.entry.text())??;
    row::parse(text.lines().nth(hit.lines.start as usize - 1)?).next()?.ok()
}
