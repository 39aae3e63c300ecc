//! Judges a result against its order. Every fault is listed, so that all can be mended in one go.

mod graph;
mod pages;

use rutter_context::{Graph, View};
use rutter_core::secrets;
use rutter_core::text::{one_line, truncate};
use rutter_records::Order;
use rutter_vault::settings::Role;
use rutter_work::{Fault, Span, occurs};

use crate::result::{Lesson, Page, STATUSES, VISIBILITIES};
use crate::stale::Stale;

/// A claim that cites more is a summary, and covers them in name only.
pub(crate) const MOST_SPANS: usize = 4;
const MOST_QUESTIONS: usize = 8;
/// Fewer words between quotation marks are a term, not a quotation.
const QUOTED_WORDS: usize = 4;

/// The job that a result answers.
pub(crate) struct Job<'a> {
    pub order: &'a Order,
    pub spans: &'a [Span],
    pub stale: &'a Stale,
}

impl Job<'_> {
    pub fn visibility<'p>(&self, view: &View, page: &'p Page) -> &'p str {
        let known =
            view.note(&page.path).and_then(|parsed| parsed.note.frontmatter.text("visibility"));
        let known = VISIBILITIES.into_iter().find(|one| known.as_deref() == Some(one));
        match page.visibility.as_deref() {
            Some(given) => given,
            None if self.order.private || view.vault.is_private(&page.path) => "private",
            None => known.unwrap_or(if self.order.project.is_some() && !view.exists(&page.path) {
                "project"
            } else {
                "global"
            }),
        }
    }

    /// Where a page is written: a private one under `private/`, whatever its path says.
    pub fn place(&self, view: &View, page: &Page) -> String {
        match self.visibility(view, page) == "private" && !view.vault.is_private(&page.path) {
            true => format!("{}/{}", view.vault.folder(Role::Private), page.path),
            false => page.path.clone(),
        }
    }

    /// The place of a page that the result names by its path.
    pub fn place_named(&self, view: &View, lesson: &Lesson, named: &str) -> String {
        lesson
            .all_pages()
            .find(|(_, page, _)| page.path == named)
            .map_or(named.into(), |(_, page, _)| self.place(view, page))
    }
}

pub(crate) fn faults(job: &Job<'_>, view: &View, lesson: &Lesson) -> Vec<Fault> {
    view.preload();
    let graph = Graph::of(view, |file| job.order.private || !view.vault.is_private(file));
    let mut judge = Judge { job, view, lesson, graph, faults: Vec::new() };
    lesson.all_pages().for_each(|(at, page, is_capability)| judge.page(&at, page, is_capability));
    judge.facts();
    judge.entities();
    judge.edges();
    judge.questions();
    judge.coverage();
    judge.faults
}

/// The faults of a result that has only entities, aliases and edges.
pub(crate) fn faults_of_graph(job: &Job<'_>, view: &View, lesson: &Lesson) -> Vec<Fault> {
    let graph = Graph::of(view, |file| job.order.private || !view.vault.is_private(file));
    let mut judge = Judge { job, view, lesson, graph, faults: Vec::new() };
    judge.entities();
    judge.edges();
    judge.faults
}

/// The faults of a result's pages alone, for a phase that writes one.
pub(crate) fn faults_of_pages(job: &Job<'_>, view: &View, lesson: &Lesson) -> Vec<Fault> {
    view.preload();
    let mut judge = Judge { job, view, lesson, graph: Graph::default(), faults: Vec::new() };
    lesson.all_pages().for_each(|(_, page, _)| judge.page("note", page, false));
    judge.faults
}

struct Judge<'a> {
    job: &'a Job<'a>,
    view: &'a View,
    lesson: &'a Lesson,
    graph: Graph,
    faults: Vec<Fault>,
}

impl Judge<'_> {
    fn fault(&mut self, code: &'static str, at: &str, message: impl AsRef<str>) {
        self.faults.push(Fault::new(code, at, message));
    }

    fn text(&mut self, at: &str, field: &str, text: &str) {
        if text.trim().is_empty() {
            self.fault("field-missing", at, format!("`{field}` is required"));
        } else if secrets::has_any(text) {
            self.fault(
                "secret",
                at,
                format!("`{field}` holds what looks like a secret; leave it out, or reword it"),
            );
        } else if text
            .split('`')
            .step_by(2)
            .any(|prose| ["<!--", "%%", "[^"].iter().any(|mark| prose.contains(mark)))
        {
            self.fault(
                "field-invalid",
                at,
                format!("`{field}` holds a comment or footnote mark; put it in backticks"),
            );
        }
    }

    fn choice(&mut self, at: &str, field: &str, given: Option<&str>, allowed: &[&str]) {
        match given {
            Some(given) if allowed.contains(&given) => {}
            Some(given) => self.fault(
                "field-invalid",
                at,
                format!("`{field}` is `{given}`, not one of {}", allowed.join(", ")),
            ),
            None => self.fault(
                "field-missing",
                at,
                format!("`{field}` is required: one of {}", allowed.join(", ")),
            ),
        }
    }

    /// The text of the spans that `ids` names.
    fn spans(&mut self, at: &str, ids: &[String]) -> String {
        if ids.is_empty() {
            self.fault("citation-missing", at, "`spans` must name at least one span of this order");
        }
        let (spans, mut text) = (self.job.spans, String::new());
        for id in ids {
            match spans.iter().find(|span| span.id == *id) {
                Some(span) => text.extend([span.text.as_str(), "\n"]),
                None => self.fault(
                    "citation-invented",
                    at,
                    format!("`{id}` is not a span of this order, which has {}", self.range()),
                ),
            }
        }
        text
    }

    fn range(&self) -> String {
        match self.job.spans.len() {
            0 => "none".into(),
            last => format!("s1 to s{last}"),
        }
    }

    fn statement(
        &mut self,
        at: &str,
        (field, text): (&str, &str),
        ids: &[String],
        quote: Option<&str>,
    ) {
        self.text(at, field, text);
        let evidence = self.spans(at, ids);
        if ids.len() > MOST_SPANS {
            self.fault(
                "citation-broad",
                at,
                format!(
                    "it cites {} spans; split it into claims of at most {MOST_SPANS}",
                    ids.len()
                ),
            );
        }
        quote.into_iter().for_each(|quote| self.text(at, "quote", quote));
        let prose =
            text.split('`').step_by(2).collect::<Vec<_>>().join(" ... ").replace(['“', '”'], "\"");
        let pieces: Vec<&str> = prose.split('"').collect();
        let quoted = pieces[..pieces.len() - 1]
            .iter()
            .skip(1)
            .step_by(2)
            .copied()
            .filter(|piece| piece.split_whitespace().count() >= QUOTED_WORDS);
        for quotation in quoted
            .chain(quote)
            .filter(|quotation| !evidence.is_empty() && !occurs(quotation, &evidence))
        {
            let elsewhere = self
                .job
                .spans
                .iter()
                .find(|span| occurs(quotation, &span.text))
                .map(|span| format!("; it is in {}", span.id));
            let message = format!(
                "\"{}\" does not occur in {}{}",
                truncate(quotation, 120),
                ids.join(", "),
                elsewhere.unwrap_or_default()
            );
            self.fault("quotation-false", at, message);
        }
    }

    fn facts(&mut self) {
        for (index, fact) in self.lesson.facts.iter().enumerate() {
            let at = format!("facts[{index}]");
            self.statement(&at, ("statement", &fact.statement), &fact.spans, fact.quote.as_deref());
            if !fact.confidence.is_some_and(|confidence| (0.0..=1.0).contains(&confidence)) {
                self.fault("field-missing", &at, "`confidence` is required: a number from 0 to 1");
            }
            self.choice(&at, "status", fact.status.as_deref(), &STATUSES);
            fact.entities.iter().for_each(|id| self.entity_named(&at, id));
        }
        for (index, family) in self.lesson.families.iter().enumerate() {
            let at = format!("families[{index}]");
            self.statement(&at, ("reason", &family.reason), &family.spans, None);
        }
    }

    fn questions(&mut self) {
        let lesson = self.lesson;
        let has_claims = lesson.all_pages().any(|(_, page, _)| !page.claims.is_empty());
        if has_claims && lesson.questions.is_empty() || lesson.questions.len() > MOST_QUESTIONS {
            self.fault(
                "field-missing",
                "questions",
                format!("give 1 to {MOST_QUESTIONS} questions that the source answers"),
            );
        }
        for (index, asked) in lesson.questions.iter().enumerate() {
            let at = format!("questions[{index}]");
            self.text(&at, "question", &asked.question);
            let page = lesson
                .all_pages()
                .find(|(_, page, _)| page.path == asked.page)
                .map(|(_, page, _)| page);
            let says = |page: &Page| {
                page.claims
                    .iter()
                    .chain(&page.conflicts)
                    .any(|claim| occurs(&asked.answer, &claim.text))
            };
            match page {
                None => self.fault(
                    "page-unknown",
                    &at,
                    format!("`{}` is not a page of this result", asked.page),
                ),
                Some(page) if !says(page) => self.fault(
                    "answer-absent",
                    &at,
                    format!(
                        "the answer \"{}\" must be words from one claim of that page",
                        asked.answer
                    ),
                ),
                Some(_) => {}
            }
        }
    }

    fn coverage(&mut self) {
        let (lesson, job) = (self.lesson, self.job);
        for (index, aside) in lesson.set_aside.iter().enumerate() {
            let at = format!("set_aside[{index}]");
            self.text(&at, "reason", &aside.reason);
            self.spans(&at, &aside.spans);
        }
        for file in job
            .stale
            .pages
            .keys()
            .filter(|file| {
                !lesson.all_pages().any(|(_, page, _)| job.place(self.view, page) == **file)
            })
            .collect::<Vec<_>>()
        {
            self.fault(
                "page-stale",
                "pages",
                format!(
                    "{file} rested on text that has changed: give it again, with a `description` \
                     that holds now"
                ),
            );
        }
        if let Some(reason) = &lesson.nothing_durable {
            self.text("nothing_durable", "nothing_durable", reason);
            if job.spans.iter().any(|span| lesson.covers(&span.id))
                || !lesson.entities.is_empty()
                || !lesson.edges.is_empty()
            {
                self.fault(
                    "field-invalid",
                    "nothing_durable",
                    "it cannot stand beside claims, facts, entities or edges",
                );
            }
            return;
        }
        for span in job.spans.iter().filter(|span| {
            !lesson.covers(&span.id)
                && !lesson.set_aside.iter().any(|aside| aside.spans.contains(&span.id))
        }) {
            let start = truncate(&one_line(&span.text), 60).into_owned();
            self.fault(
                "span-uncovered",
                &span.id,
                format!("no claim or fact cites it, and it is not set aside: \"{start}\""),
            );
        }
    }
}
