//! The state of a hit's evidence: that of the claims that it quotes or, in a file of rows, of its row.

use rutter_context::{Context, Depth};
use rutter_core::reference::Reference;
use rutter_core::row::Row;
use rutter_core::text::{LineSpan, Lines};
use rutter_core::{citation, path, row};
use rutter_corpus::SearchSources;
use rutter_drift::Marks;
use rutter_evidence::{Evidence, EvidenceState, claims};
use rutter_index::search::{Citation, Query};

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
        self.of_lines(hit, hit.lines)
    }

    /// If a passage holds both claims that stand and stale ones, keeps those around the claim that
    /// `query` asks for which are in the same state.
    pub fn narrow(&self, hit: &mut Citation<'_>, query: &Query) {
        let is_stale = |lines| self.of_lines(hit, lines).0.is_stale();
        let Some(text) = is_stale(hit.lines).then(|| hit.entry.text()).flatten() else { return };
        let mut blocks = claims::blocks(&text);
        blocks.retain(|(span, block)| overlap(*span, hit.lines) && claims::is_marked(block));
        let found = |at: &usize| query.telling_words_in(&blocks[*at].1);
        let Some(asked) = (0..blocks.len()).rev().max_by_key(found) else { return };
        let states: Vec<bool> = blocks.iter().map(|(span, _)| is_stale(*span)).collect();
        let is_alike = |at: &usize| states[*at] == states[asked];
        let first = (0..=asked).rev().take_while(is_alike).last().unwrap_or(asked);
        let last = (asked..blocks.len()).take_while(is_alike).last().unwrap_or(asked);
        if states.contains(&false) {
            hit.lines = LineSpan::new(blocks[first].0.start, blocks[last].0.end);
            hit.text = Lines::new(&text).text(hit.lines).into();
        }
    }

    fn of_lines(&self, hit: &Citation<'_>, lines: LineSpan) -> (EvidenceState, Option<String>) {
        let is_rows = path::is_rows(&hit.entry.path);
        let own = hit.entry.citations.iter().filter(|one| !is_rows || one.line == lines.start);
        let evidence = self.by_source[hit.source].as_ref();
        let Some((evidence, mut worst)) =
            evidence.and_then(|it| Some((it, it.worst(own.clone())?)))
        else {
            return (EvidenceState::None, None);
        };
        if worst.0.is_stale()
            && !is_rows
            && let Some(text) = hit.entry.text()
        {
            let elsewhere = claims::cited_elsewhere(&text, lines);
            let is_passed_by = |cited: &citation::Citation| {
                let mut claims = claims::resting_on(&text, &cited.written);
                claims.retain(|(span, _)| overlap(*span, lines));
                let holds = |cited: Reference| {
                    claims.iter().all(|(_, claim)| evidence.still_supports(&cited, claim))
                };
                !claims.is_empty() && cited.reference().is_some_and(holds)
            };
            let bears = |one: &&citation::Citation| {
                !elsewhere.contains(&one.written.as_str()) && !is_passed_by(one)
            };
            let Some(left) = evidence.worst(own.filter(bears)) else {
                return (EvidenceState::Fresh, None);
            };
            worst = left;
        }
        let stale = worst.1.reference().filter(|_| worst.0.is_stale());
        (worst.0, stale.map(|cited| Reference { pin: None, ..cited }.to_string()))
    }
}

fn overlap(one: LineSpan, other: LineSpan) -> bool {
    one.start <= other.end && other.start <= one.end
}

/// The row that a hit cites, if it is in a file of rows.
pub(super) fn row_of(hit: &Citation<'_>) -> Option<Row> {
    let text = path::is_rows(&hit.entry.path).then(|| hit.entry.text())??;
    row::parse(text.lines().nth(hit.lines.start as usize - 1)?).next()?.ok()
}
