//! What was published from text that a source no longer has. A new result withdraws it.

use std::collections::{BTreeMap, HashSet};

use rutter_context::{Context, Depth, Error, View};
use rutter_core::reference::Reference;
use rutter_core::row::Kind;
use rutter_core::text::{LineSpan, Lines};
use rutter_evidence::Evidence;
use rutter_records::{Fields, Source, registry};
use rutter_work::{Span, occurs};

use crate::page;
use crate::page::PageText;

#[derive(Default)]
pub(crate) struct Stale {
    /// For each page, the claims to withdraw.
    pub pages: BTreeMap<String, Vec<String>>,
    /// For each file of rows, the numbers of the lines to supersede.
    rows: BTreeMap<String, Vec<u32>>,
    /// The statements among those rows.
    pub facts: Vec<String>,
    /// The pins of the spans that those claims cited, changed or not: nothing covers them now.
    pub reopened: HashSet<String>,
}

impl Stale {
    pub fn of(cx: &Context<'_>, view: &View, source: &Source) -> Self {
        let mut stale = Self::default();
        if source.results(view).is_empty() {
            return stale;
        }
        let evidence = Evidence::of(cx, view, Depth::Glance);
        // The pins among `citations` that are this source's, if one of them no longer holds.
        let broken = |citations: Vec<&str>| {
            let ours: Vec<Reference> = citations
                .iter()
                .flat_map(|one| Reference::parse(one))
                .filter(|one| registry::cites(one, &source.path))
                .collect();
            ours.iter()
                .any(|one| evidence.judge(one).state().is_stale())
                .then(|| ours.into_iter().filter_map(|one| one.pin))
        };
        view.preload();
        let files = view.notes_where(|file| {
            !rutter_core::path::is_proposal(file)
                && (source.private || !view.vault.is_private(file))
        });
        for (file, parsed) in files.filter(|(_, parsed)| {
            parsed.text.contains(&source.path) && !parsed.note.is_superseded()
        }) {
            let text = Some(&parsed.text).filter(|text| page::is_published(text));
            let page = PageText::read(text.cloned().unwrap_or_default());
            for block in &page.blocks {
                if let Some(pins) = broken(page.cited_by(block).map(String::as_str).collect()) {
                    stale.reopened.extend(pins);
                    stale.pages.entry(file.into()).or_default().push(block.clone());
                }
            }
            for row in parsed.note.rows.iter().filter(|row| !row.is_retired()) {
                if let Some(pins) = broken(row.sources()) {
                    stale.reopened.extend(pins);
                    stale.rows.entry(file.into()).or_default().push(row.line);
                    stale.facts.extend(
                        row.statement().filter(|_| row.kind() == Kind::Fact).map(Into::into),
                    );
                }
            }
        }
        stale
    }

    pub fn is_empty(&self) -> bool {
        self.pages.is_empty() && self.rows.is_empty()
    }

    /// Takes the claims off their pages. Rows stay as history, except that an entity which the new
    /// `spans` still name now rests on those.
    pub fn withdraw(&self, view: &mut View, spans: &[Span]) -> Result<(), Error> {
        for (file, claims) in &self.pages {
            let mut page = PageText::read(view.text(file).unwrap_or_default());
            page.blocks.retain(|block| !claims.contains(block));
            view.put(file, page.write(file, Fields::default(), false)?)?;
        }
        for (file, lines) in &self.rows {
            let Some(parsed) = view.note(file) else { continue };
            let (mut text, all) = (parsed.text.clone(), Lines::new(&parsed.text));
            for mut row in
                parsed.note.rows.iter().rev().filter(|row| lines.contains(&row.line)).cloned()
            {
                let label = row.label().filter(|_| row.kind() == Kind::Entity);
                let naming =
                    label.and_then(|label| spans.iter().find(|one| occurs(label, &one.text)));
                match naming {
                    Some(one) => row.fields.insert("sources".into(), [&*one.reference].into()),
                    None => row.fields.insert("status".into(), "superseded".into()),
                };
                text.replace_range(all.range(LineSpan::new(row.line, row.line)), &row.to_line());
            }
            view.put(file, text)?;
        }
        Ok(())
    }
}
