//! Turns ranked spans into cited lines, read from the files as they are now.

use rutter_core::budget::Budget;
use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;
use rutter_core::text::{LineSpan, Lines, slice};
use rutter_encoder::Reranker;

use super::fuse::Candidate;
use super::{Parts, Query, Ranking};
use crate::Entry;
use crate::outline::{Outline, without_markup};
use crate::span::{Span, SpanKind};

/// Of longer lines, only the part that matches is quoted.
const MAX_QUOTED_CHARS: usize = 2_000;
/// A shorter span is often a question or a lead-in, so the next one is cited with it.
const SHORT_BYTES: usize = 120;
const MAX_EXTENDED_BYTES: usize = 600;
/// A budget with less room than this is full.
const MIN_USEFUL_CHARS: usize = 40;
/// Candidates beyond those wanted, to stand in for superseded, changed or overlong ones.
const SPARE: usize = 24;
/// The cross-encoder reads the best spans, wherever they are, and one of each of the best notes.
const RERANKED_SPANS: usize = 30;
const RERANKED_NOTES: usize = 20;
const LEAD_IN_BYTES: usize = 250;

/// How much a search returns.
#[derive(Debug, Clone, Copy)]
pub enum Limit {
    /// This many notes, each with its best lines.
    Notes(usize),
    /// The best lines of any notes, up to this many characters.
    Chars(usize),
}

impl Limit {
    pub(super) fn candidates(self) -> usize {
        match self {
            Self::Notes(count) => count.saturating_add(SPARE),
            Self::Chars(budget) => budget / MIN_USEFUL_CHARS + SPARE,
        }
    }
}

/// One hit: lines of a note, and the parts of their score.
#[derive(Debug)]
pub struct Citation<'a> {
    /// Which of the corpus's snapshots holds the note.
    pub source: usize,
    pub entry: &'a Entry,
    pub lines: LineSpan,
    pub text: String,
    pub heading: Option<String>,
    /// In a PDF.
    pub page: Option<u32>,
    pub parts: Parts,
    pub cosine: Option<f32>,
}

struct Opened {
    text: String,
    outline: Outline,
}

/// The notes read so far; `None` for one that has changed since it was indexed.
#[derive(Default)]
struct OpenedNotes(HashMap<usize, Option<Opened>>);

impl Opened {
    fn of(entry: &Entry) -> Option<Self> {
        entry.text().map(|text| Self { outline: Outline::of(&entry.path, &text), text })
    }
}

impl OpenedNotes {
    /// Reads the notes of `candidates` on all cores.
    fn preload(&mut self, ranking: &Ranking<'_>, candidates: &[Candidate]) {
        let mut unread: foldhash::HashSet<usize> = candidates.iter().map(|one| one.note).collect();
        unread.retain(|note| !self.0.contains_key(note));
        let read = |note: usize| (note, Opened::of(ranking.shortlist.notes[note].entry));
        self.0.extend(Vec::from_iter(unread).into_par_iter().map(read).collect::<Vec<_>>());
    }

    /// The note, and the candidate's span among the note's own.
    fn open(&mut self, ranking: &Ranking<'_>, candidate: &Candidate) -> Option<(&Opened, usize)> {
        let note = &ranking.shortlist.notes[candidate.note];
        let read = || Opened::of(note.entry);
        let opened = self.0.entry(candidate.note).or_insert_with(read).as_ref()?;
        Some((opened, candidate.span - note.spans.start))
    }
}

impl<'a> Ranking<'a> {
    /// The hits, best first.
    pub fn cite(
        mut self,
        reranker: Option<&Reranker>,
    ) -> Result<Vec<Citation<'a>>, rutter_encoder::Error> {
        let (limit, mut opened_notes) = (self.limit, OpenedNotes::default());
        if let Some(reranker) = reranker {
            self.rerank(reranker, &mut opened_notes)?;
        }
        let mut candidates = match limit {
            Limit::Notes(_) => self.best_notes(limit.candidates()),
            Limit::Chars(_) => self.best_spans(limit.candidates()),
        };
        self.apply_supersession(&mut candidates);
        Ok(self.citations(&candidates, limit, &mut opened_notes))
    }

    /// For a query without words: the notes, newest first, each with its opening lines.
    pub fn list(&self) -> Vec<Citation<'a>> {
        let notes = &self.shortlist.notes;
        let mut order: Vec<usize> = (0..notes.len()).collect();
        order.sort_by_key(|&note| Reverse(notes[note].entry.date()));
        let mut opened_notes = OpenedNotes::default();
        let opening = |note: usize| {
            let first = Candidate { note, span: notes[note].spans.start, parts: Parts::default() };
            let (Opened { text, outline }, _) = opened_notes.open(self, &first)?;
            let spans = &self.shortlist.spans;
            let is_wanted =
                |span: &usize| !spans[*span].is_untimely && spans[*span].kind == SpanKind::Body;
            let span = first.span + outline.opening(text);
            let later =
                spans[span].is_untimely.then(|| (span..notes[note].spans.end).find(is_wanted));
            Some(Candidate { span: later.flatten().unwrap_or(span), ..first })
        };
        let candidates: Vec<_> =
            order.into_iter().filter_map(opening).take(self.limit.candidates()).collect();
        self.citations(&candidates, self.limit, &mut opened_notes)
    }

    fn citations(
        &self,
        candidates: &[Candidate],
        limit: Limit,
        opened_notes: &mut OpenedNotes,
    ) -> Vec<Citation<'a>> {
        match limit {
            Limit::Notes(count) => {
                opened_notes.preload(self, &candidates[..count.min(candidates.len())]);
                let cite = |one| self.citation(one, opened_notes, true, MAX_QUOTED_CHARS);
                candidates.iter().filter_map(cite).take(count).collect()
            }
            Limit::Chars(budget) => self.fill(candidates, budget, opened_notes),
        }
    }

    /// The cross-encoder's score is blended in; sorting by it alone ranks worse.
    fn rerank(
        &mut self,
        reranker: &Reranker,
        opened_notes: &mut OpenedNotes,
    ) -> Result<(), rutter_encoder::Error> {
        let mut chosen =
            [self.best_spans(RERANKED_SPANS), self.best_notes(RERANKED_NOTES)].concat();
        opened_notes.preload(self, &chosen);
        chosen.sort_by_key(|candidate| candidate.span);
        chosen.dedup_by_key(|candidate| candidate.span);
        let read = |candidate: &Candidate| {
            let (note, index) = opened_notes.open(self, candidate)?;
            Some((candidate.span, note.for_reranker(index)))
        };
        let (spans, texts): (Vec<usize>, Vec<String>) = chosen.iter().filter_map(read).unzip();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let logits = reranker.score(&self.query.plain_text(), &texts)?;
        let lowest = logits.iter().copied().fold(f32::INFINITY, f32::min);
        self.reranked = vec![0.0; self.shortlist.spans.len()];
        for (span, logit) in spans.into_iter().zip(logits) {
            self.reranked[span] = logit - lowest;
        }
        Ok(())
    }

    fn fill(
        &self,
        candidates: &[Candidate],
        budget: usize,
        opened_notes: &mut OpenedNotes,
    ) -> Vec<Citation<'a>> {
        let (mut citations, mut room) = (Vec::<Citation<'a>>::new(), Budget(budget));
        for candidate in candidates {
            if room.0 < MIN_USEFUL_CHARS && !citations.is_empty() {
                break;
            }
            // The best hit is cut to fit; a later one that does not fit makes way for the next.
            let most =
                if citations.is_empty() { room.0.min(MAX_QUOTED_CHARS) } else { MAX_QUOTED_CHARS };
            let Some(citation) = self.citation(candidate, opened_notes, false, most) else {
                continue;
            };
            let repeats = |cited: &Citation<'_>| {
                std::ptr::eq(cited.entry, citation.entry) && cited.text == citation.text
            };
            if !citations.iter().any(repeats) && room.takes_passage(&citation.text) {
                citations.push(citation);
            }
        }
        citations
    }

    fn citation(
        &self,
        candidate: &Candidate,
        opened_notes: &mut OpenedNotes,
        extend: bool,
        most: usize,
    ) -> Option<Citation<'a>> {
        let (Opened { text, outline }, index) = opened_notes.open(self, candidate)?;
        let span = &outline.spans[index];
        let (mut lines, all) = (span.lines, Lines::new(text));
        let page = outline.note.page_at(lines.start);
        let extend = extend && span.kind == SpanKind::Body && outline.note.rows.is_empty();
        for next in outline.spans[index + 1..].iter().filter(|_| extend) {
            let so_far = all.range(lines).len();
            let with_next = all.range(LineSpan::new(lines.start, next.lines.end)).len();
            if so_far >= SHORT_BYTES
                || next.kind != SpanKind::Body
                || outline.note.page_at(next.lines.start) != page
                || with_next > MAX_EXTENDED_BYTES
            {
                break;
            }
            lines.end = next.lines.end;
        }
        let whole = all.range(lines);
        let fits = slice(text, whole.clone()).chars().nth(most).is_none();
        let quoted = if fits {
            slice(text, whole).to_owned()
        } else {
            cut(text, whole, span.bytes.clone(), self.query, most)
        };
        let note = &self.shortlist.notes[candidate.note];
        Some(Citation {
            source: note.source,
            entry: note.entry,
            lines,
            text: quoted,
            heading: outline.heading_at(lines.start).map(str::to_owned),
            page,
            parts: candidate.parts,
            cosine: self.cosine(candidate.span),
        })
    }
}

impl Opened {
    /// A span under its title, heading and description, after the span before it if that is short.
    fn for_reranker(&self, index: usize) -> String {
        let spans = &self.outline.spans;
        let is_lead_in =
            |span: &&Span| span.kind == SpanKind::Body && span.bytes.len() < LEAD_IN_BYTES;
        let mut text = self.outline.context(spans[index].lines.start);
        if let Some(description) = self.outline.note.frontmatter.text("description") {
            text.extend(["\n", &rutter_core::text::truncate(&description, LEAD_IN_BYTES)]);
        }
        for span in spans[..index].last().filter(is_lead_in).into_iter().chain([&spans[index]]) {
            text.extend(["\n", &without_markup(self.outline.words(&self.text, span))]);
        }
        text
    }
}

/// The part `span` of the overlong lines `whole`, with `…` wherever something is left out.
fn cut(text: &str, whole: Range<usize>, span: Range<usize>, query: &Query, most: usize) -> String {
    let marks = [span.start > whole.start, span.end < whole.end]
        .map(|left_out| if left_out { "…" } else { "" });
    query.excerpt(&format!("{}{}{}", marks[0], slice(text, span).trim(), marks[1]), most)
}
