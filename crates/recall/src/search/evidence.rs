//! The state of a hit's evidence: that of its note or, in a file of rows, of its row.

use rutter_context::{Context, Depth};
use rutter_core::reference::Reference;
use rutter_core::row::Row;
use rutter_core::text::Lines;
use rutter_core::{path, row};
use rutter_corpus::SearchSources;
use rutter_drift::Marks;
use rutter_evidence::{Evidence, EvidenceState};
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
        let Some((state, worst)) =
            self.by_source[hit.source].as_ref().and_then(|evidence| evidence.worst(own))
        else {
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
