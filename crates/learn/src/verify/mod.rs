//! Judges a result against its order. Every fault is listed, so that all can be mended in one go.

mod graph;
mod pages;

use rutter_context::{Graph, View};
use rutter_core::finding::Code;
use rutter_core::secrets;
use rutter_core::text::{one_line, truncate};
use rutter_evidence::claims;
use rutter_records::{Order, Question};
use rutter_vault::settings::Role;
use rutter_work::{Faults, Span, occurs};

use crate::result::{Lesson, Page, STATUSES, VISIBILITIES};
use crate::stale::Stale;

/// A claim that cites more spans is a summary, and does not really cover them.
pub(crate) const MOST_SPANS: usize = 4;
const MOST_QUESTIONS: usize = 8;
/// Fewer words between quotation marks are a term, not a quotation.
const QUOTED_WORDS: usize = 4;

/// The order that a result answers, with its spans and the claims that have gone stale.
pub(crate) struct Inputs<'a> {
    pub order: &'a Order,
    pub spans: &'a [Span],
    pub stale: &'a Stale,
}

impl Inputs<'_> {
    pub fn visibility<'p>(&self, view: &View, page: &'p Page) -> &'p str {
        let known =
            view.note(&page.path).and_then(|parsed| parsed.note.frontmatter.word("visibility"));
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
        lesson.page(named).map_or(named.into(), |page| self.place(view, page))
    }
}

/// Checks the parts of a result, and adds what is wrong with them to `faults`.
pub(crate) struct Judge<'a> {
    inputs: &'a Inputs<'a>,
    view: &'a View,
    lesson: &'a Lesson,
    graph: Graph,
    faults: &'a mut Faults,
}

impl<'a> Judge<'a> {
    pub fn new(
        inputs: &'a Inputs<'a>,
        view: &'a View,
        lesson: &'a Lesson,
        faults: &'a mut Faults,
    ) -> Self {
        Self { inputs, view, lesson, graph: Graph::default(), faults }
    }

    /// Checks every part.
    pub fn all(mut self) {
        self.view.preload();
        self.load_graph();
        self.lesson
            .all_pages()
            .for_each(|(at, page, is_capability)| self.page(&at, page, is_capability));
        self.facts();
        self.entities();
        self.edges();
        self.questions();
        self.coverage();
    }

    /// Checks a result that has only entities, aliases and edges.
    pub fn graph(mut self) {
        self.load_graph();
        self.entities();
        self.edges();
    }

    fn load_graph(&mut self) {
        let Self { inputs, view, .. } = *self;
        self.graph = Graph::of(view, |file| inputs.order.private || !view.vault.is_private(file));
    }

    fn text(&mut self, at: &str, field: &str, text: &str) {
        if text.trim().is_empty() {
            self.faults.add(Code::FIELD_MISSING, at, format!("`{field}` is required"));
        } else if secrets::has_any(text) {
            let message =
                format!("`{field}` holds what looks like a secret; leave it out, or reword it");
            self.faults.add(Code::SECRET, at, message);
        } else if text
            .split('`')
            .step_by(2)
            .any(|prose| ["<!--", "%%", "[^"].iter().any(|mark| prose.contains(mark)))
        {
            let message =
                format!("`{field}` holds a comment or footnote mark; put it in backticks");
            self.faults.add(Code::FIELD_INVALID, at, message);
        }
    }

    fn choice(&mut self, at: &str, field: &str, given: Option<&str>, allowed: &[&str]) {
        match given {
            Some(given) if allowed.contains(&given) => {}
            Some(given) => {
                let message = format!("`{field}` is `{given}`, not one of {}", allowed.join(", "));
                self.faults.add(Code::FIELD_INVALID, at, message)
            }
            None => {
                let message = format!("`{field}` is required: one of {}", allowed.join(", "));
                self.faults.add(Code::FIELD_MISSING, at, message)
            }
        }
    }

    /// The text of the spans that `ids` names.
    fn spans(&mut self, at: &str, ids: &[String]) -> String {
        if ids.is_empty() {
            self.faults.add(
                Code::CITATION_MISSING,
                at,
                "`spans` must name at least one span of this order",
            );
        }
        let (spans, mut text) = (self.inputs.spans, String::new());
        let range =
            if spans.is_empty() { "none".into() } else { format!("s1 to s{}", spans.len()) };
        for id in ids {
            let span = spans.iter().find(|span| span.id == *id);
            text.extend(span.iter().flat_map(|span| [span.text.as_str(), "\n"]));
            let message = format!("`{id}` is not a span of this order, which has {range}");
            self.faults.require(span.is_some(), Code::CITATION_INVENTED, at, message);
        }
        text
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
            let message = format!(
                "it cites {} spans; split it into claims of at most {MOST_SPANS}",
                ids.len()
            );
            self.faults.add(Code::CITATION_BROAD, at, message);
        }
        // A claim may name its source, and the heading above a span.
        let cited = self.inputs.spans.iter().filter(|span| ids.contains(&span.id));
        let around: String = cited.map(|span| format!("\n{}", span.reference)).collect();
        if let Some(message) = claims::objection(text, &format!("{evidence}{around}"))
            .filter(|_| !evidence.is_empty() && field != "reason")
        {
            self.faults.add(
                Code::CLAIM_UNSUPPORTED,
                at,
                format!("{message}; correct it, or cite the span that says so"),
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
        for quotation in quoted.chain(quote) {
            if evidence.is_empty() || occurs(quotation, &evidence) {
                continue;
            }
            let (start, ids) = (truncate(quotation, 120), ids.join(", "));
            let mut message = format!("\"{start}\" does not occur in {ids}");
            let elsewhere = self.inputs.spans.iter().find(|span| occurs(quotation, &span.text));
            message.extend(elsewhere.map(|span| format!("; it is in {}", span.id)));
            self.faults.add(Code::QUOTATION_FALSE, at, message);
        }
    }

    fn facts(&mut self) {
        for (index, fact) in self.lesson.facts.iter().enumerate() {
            let at = format!("facts[{index}]");
            self.statement(&at, ("statement", &fact.statement), &fact.spans, fact.quote.as_deref());
            if !fact.confidence.is_some_and(|confidence| (0.0..=1.0).contains(&confidence)) {
                self.faults.add(
                    Code::FIELD_MISSING,
                    &at,
                    "`confidence` is required: a number from 0 to 1",
                );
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
            let message = format!("give 1 to {MOST_QUESTIONS} questions that the source answers");
            self.faults.add(Code::FIELD_MISSING, "questions", message);
        }
        for (index, asked) in lesson.questions.iter().enumerate() {
            let at = format!("questions[{index}]");
            self.text(&at, "question", &asked.question);
            let Question { page, answer, .. } = asked;
            match lesson.page(page) {
                None => self.faults.add(
                    Code::PAGE_UNKNOWN,
                    &at,
                    format!("`{page}` is not a page of this result"),
                ),
                Some(Page { claims, conflicts, .. }) => {
                    let says = claims.iter().chain(conflicts).any(|one| occurs(answer, &one.text));
                    let message = format!(
                        "the answer \"{answer}\" must be words from one claim of that page"
                    );
                    self.faults.require(says, Code::ANSWER_ABSENT, &at, message);
                }
            }
        }
    }

    fn coverage(&mut self) {
        let (lesson, inputs) = (self.lesson, self.inputs);
        for (index, aside) in lesson.set_aside.iter().enumerate() {
            let at = format!("set_aside[{index}]");
            self.text(&at, "reason", &aside.reason);
            self.spans(&at, &aside.spans);
        }
        let given: Vec<_> =
            lesson.all_pages().map(|(_, page, _)| inputs.place(self.view, page)).collect();
        for file in inputs.stale.pages.keys().filter(|file| !given.contains(file)) {
            let message = format!(
                "{file} rested on text that has changed: give it again, with a `description` \
                     that holds now"
            );
            self.faults.add(Code::PAGE_STALE, "pages", message);
        }
        if let Some(reason) = &lesson.nothing_durable {
            self.text("nothing_durable", "nothing_durable", reason);
            if inputs.spans.iter().any(|span| lesson.covers(&span.id))
                || !lesson.entities.is_empty()
                || !lesson.edges.is_empty()
            {
                let message = "it cannot stand beside claims, facts, entities or edges";
                self.faults.add(Code::FIELD_INVALID, "nothing_durable", message);
            }
            return;
        }
        for span in inputs.spans.iter().filter(|span| {
            !lesson.covers(&span.id)
                && !lesson.set_aside.iter().any(|aside| aside.spans.contains(&span.id))
        }) {
            let start = truncate(&one_line(&span.text), 60).into_owned();
            let message =
                format!("no claim or fact cites it, and it is not set aside: \"{start}\"");
            self.faults.add(Code::SPAN_UNCOVERED, &span.id, message);
        }
    }
}
