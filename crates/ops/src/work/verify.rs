//! Judges a result against its order. Every fault is listed, so that all can be mended in one go.

use std::collections::HashSet;

use rutter_core::text::{fold, one_line, slug, truncate};
use rutter_core::{path, secrets};
use rutter_index::without_markup;
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Serialize;

use super::order::{Order, Span};
use super::result::{self, Claim, Lesson, Page};
use super::stale::Stale;
use crate::note::MODALITIES;
use crate::view::{Graph, View};
use crate::{charter, generated, init, project};

/// A claim that cites more is a summary, and covers them in name only.
pub(super) const MOST_SPANS: usize = 4;
const MOST_QUESTIONS: usize = 8;
/// Fewer words between quotation marks are a term, not a quotation.
const QUOTED_WORDS: usize = 4;

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Fault {
    pub code: &'static str,
    /// Where in the result, such as `pages[0].claims[2]`.
    pub at: String,
    pub message: String,
}

/// Whether `text` has the words of `phrase` in a row, whatever their case, markup and punctuation.
/// An ellipsis stands for words left out.
pub(crate) fn occurs(phrase: &str, text: &str) -> bool {
    let words = |text: &str| slug(&text.replace("n't", "nt").replace("n’t", "nt"));
    let plain: Vec<String> = text.lines().map(without_markup).collect();
    [words(text), words(&plain.join(" "))].iter().any(|text| {
        let (phrase, text) = (phrase.replace('…', "..."), format!("-{text}-"));
        let mut pieces =
            phrase.split("...").map(words).filter(|piece| !piece.is_empty()).peekable();
        pieces.peek().is_some()
            && pieces
                .try_fold(text.as_str(), |rest, piece| {
                    // Some scripts put no space between words.
                    let bounded = if piece.is_ascii() { format!("-{piece}-") } else { piece };
                    rest.get(rest.find(&bounded)? + bounded.trim_end_matches('-').len()..)
                })
                .is_some()
    })
}

/// The job that a result answers.
pub(super) struct Job<'a> {
    pub order: &'a Order,
    pub spans: &'a [Span],
    pub stale: &'a Stale,
}

impl Job<'_> {
    pub fn visibility<'p>(&self, view: &View, page: &'p Page) -> &'p str {
        let known =
            view.note(&page.path).and_then(|reading| reading.note.frontmatter.text("visibility"));
        let known = result::VISIBILITIES.into_iter().find(|one| known.as_deref() == Some(one));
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

pub(super) fn faults(job: &Job<'_>, view: &View, lesson: &Lesson) -> Vec<Fault> {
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

struct Judge<'a> {
    job: &'a Job<'a>,
    view: &'a View,
    lesson: &'a Lesson,
    graph: Graph,
    faults: Vec<Fault>,
}

impl Judge<'_> {
    fn fault(&mut self, code: &'static str, at: &str, message: impl AsRef<str>) {
        self.faults.push(Fault {
            code,
            at: at.into(),
            message: one_line(&secrets::redact(message.as_ref())),
        });
    }

    fn text(&mut self, at: &str, field: &str, text: &str) {
        if text.trim().is_empty() {
            self.fault("field-missing", at, format!("`{field}` is required"));
        } else if secrets::redact(text) != text {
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

    fn page(&mut self, at: &str, page: &Page, is_capability: bool) {
        let (file, order) = (self.job.place(self.view, page), self.job.order);
        let is_placed = self.path(at, page, &file);
        let is_new = !self.view.exists(&file);
        if is_new {
            self.text(at, "title", &page.title);
        }
        if is_new || self.job.stale.pages.contains_key(&file) || !page.description.is_empty() {
            self.text(at, "description", &page.description);
        }
        if is_new && !is_capability || page.modality.is_some() {
            self.choice(at, "modality", page.modality.as_deref(), &MODALITIES);
        }
        self.choice(
            at,
            "epistemic_status",
            page.epistemic_status.as_deref().or(Some(result::EPISTEMIC[0])),
            &result::EPISTEMIC,
        );
        let visibility = self.job.visibility(self.view, page);
        self.choice(at, "visibility", Some(visibility), &result::VISIBILITIES);
        if visibility != "private" && (order.private || self.view.vault.is_private(&page.path)) {
            self.fault(
                "private-leak",
                at,
                "the source or the path is private, so `visibility` must be private",
            );
        } else if visibility == "project" && order.project.is_none() && is_new {
            self.fault(
                "field-invalid",
                at,
                "the source belongs to no project, so `visibility` must be global or private",
            );
        }
        if page.claims.is_empty()
            && page.conflicts.is_empty()
            && !self.job.stale.pages.contains_key(&file)
        {
            self.fault("field-missing", at, "`claims` is required");
        }
        for (name, claims) in [("claims", &page.claims), ("conflicts", &page.conflicts)] {
            for (index, Claim { text, spans, quote, heading }) in claims.iter().enumerate() {
                let at = format!("{at}.{name}[{index}]");
                self.statement(&at, ("text", text), spans, quote.as_deref());
                heading
                    .iter()
                    .filter(|heading| !heading.is_empty())
                    .for_each(|heading| self.text(&at, "heading", heading));
            }
        }
        page.aliases.iter().chain(&page.tags).for_each(|name| self.text(at, "aliases, tags", name));
        if is_placed {
            self.names(at, page, &file, is_new);
            self.family(at, &file, is_capability);
        }
    }

    fn path(&mut self, at: &str, page: &Page, file: &str) -> bool {
        let vault = &self.view.vault;
        let is_tidy = path::inside(&page.path).is_some_and(|tidy| tidy == page.path)
            && vault.locate(file).is_ok();
        let is_hidden = page.path.split('/').any(|name| name.starts_with('.'));
        let is_note = vault.is_in(Role::Notes, file)
            && vault.role_of(file).is_none_or(|role| role == Role::Notes);
        let is_taken = charter::is_charter(file)
            || init::is_house_rules(path::file_name(file))
            || generated::is_reserved(file)
            || path::is_proposal(file);
        let is_rule = self
            .view
            .note(file)
            .and_then(|reading| reading.note.frontmatter.text("type"))
            .is_some_and(|kind| fold(&kind) == "directive");
        let reason = match () {
            () if !is_tidy => "lies outside the vault, or is not a plain path from its root".into(),
            () if !is_note || is_hidden || !file.ends_with(".md") => {
                format!("is not a .md file below {}/", vault.folder(Role::Notes))
            }
            () if !path::is_portable(file) => {
                "is a name that some system or link cannot hold".into()
            }
            () if is_taken || is_rule => "is kept for a generated page or a standing rule".into(),
            () if self
                .lesson
                .all_pages()
                .filter(|(_, other, _)| fold(&other.path) == fold(&page.path))
                .count()
                > 1 =>
            {
                "is given twice".into()
            }
            () => return true,
        };
        self.fault("path-refused", at, format!("`{}` {reason}", page.path));
        false
    }

    /// A new page must not be the twin of another, and an alias has one owner.
    fn names(&mut self, at: &str, page: &Page, file: &str, is_new: bool) {
        let (view, vault) = (self.view, &self.view.vault);
        let is_peer = |other: &str| {
            other != file
                && vault.is_curated(other)
                && path::is_markdown(other)
                && vault.is_private(other) == vault.is_private(file)
                && !vault.is_in(Role::Sources, other)
        };
        for (other, reading) in
            view.notes_where(is_peer).filter(|(_, reading)| !reading.note.is_superseded())
        {
            let title = reading.note.title(other);
            let is_namesake = slug(&title) == slug(&page.title) || slug(other) == slug(file);
            let is_ours = reading
                .note
                .frontmatter
                .text("project")
                .is_none_or(|project| Some(project) == self.job.order.project);
            if is_new && is_namesake && is_ours && vault.is_in(Role::Notes, other) {
                self.fault("page-twin", at, format!("{other} has this title or name; give that path to add to it, or choose another"));
            }
            let names: Vec<String> = reading
                .note
                .aliases()
                .into_iter()
                .chain([title, path::stem(other).into()])
                .map(|name| fold(&name))
                .collect();
            for alias in page.aliases.iter().filter(|alias| names.contains(&fold(alias))) {
                self.fault("alias-shared", at, format!("the alias `{alias}` names {other}"));
            }
        }
        let lesson = self.lesson;
        for (_, other, _) in lesson.all_pages().take_while(|(_, other, _)| other.path != page.path)
        {
            for alias in page
                .aliases
                .iter()
                .filter(|alias| other.aliases.iter().any(|theirs| fold(theirs) == fold(alias)))
            {
                self.fault(
                    "alias-shared",
                    at,
                    format!("the alias `{alias}` is given to {} too", other.path),
                );
            }
        }
    }

    fn family(&mut self, at: &str, file: &str, is_capability: bool) {
        let vault = &self.view.vault;
        let open = |folder: &'_ str| {
            folder
                .strip_prefix(&format!("{}/", vault.folder(Role::Private)))
                .unwrap_or(folder)
                .trim_end_matches('/')
                .to_owned()
        };
        let (folder, notes) =
            (open(path::parent(file)), project::folder(vault, Role::Notes, false));
        let is_known = folder == notes
            || is_capability && path::join(&notes, "capabilities").is_some_and(|own| own == folder)
            || self.view.note_paths().any(|other| path::is_within(&open(other), &folder));
        if !is_known && !self.lesson.families.iter().any(|family| open(&family.folder) == folder) {
            self.fault("family-unexplained", at, format!("{folder}/ is a new family of pages: give its reason under `families`, or use a folder that exists"));
        }
    }

    fn facts(&mut self) {
        for (index, fact) in self.lesson.facts.iter().enumerate() {
            let at = format!("facts[{index}]");
            self.statement(&at, ("statement", &fact.statement), &fact.spans, fact.quote.as_deref());
            if !fact.confidence.is_some_and(|confidence| (0.0..=1.0).contains(&confidence)) {
                self.fault("field-missing", &at, "`confidence` is required: a number from 0 to 1");
            }
            self.choice(&at, "status", fact.status.as_deref(), &result::STATUSES);
            fact.entities.iter().for_each(|id| self.entity_named(&at, id));
        }
        for (index, family) in self.lesson.families.iter().enumerate() {
            let at = format!("families[{index}]");
            self.statement(&at, ("reason", &family.reason), &family.spans, None);
        }
    }

    fn entity_named(&mut self, at: &str, id: &str) {
        if !self.graph.entities.contains_key(id)
            && !self.lesson.entities.iter().any(|entity| entity.id == id)
        {
            let meant = self
                .graph
                .called(id)
                .next()
                .map(|entity| format!("; did you mean `{}`?", entity.id));
            self.fault(
                "entity-unknown",
                at,
                format!(
                    "`{id}` is neither a known entity's id nor one under `entities`{}",
                    meant.unwrap_or_default()
                ),
            );
        }
    }

    /// Every other entity, known or in this result, that answers to `name`.
    fn rivals(&self, id: &str, name: &str) -> Vec<String> {
        let is_same = |other: &String| fold(&one_line(other)) == fold(&one_line(name));
        let defined = self
            .lesson
            .entities
            .iter()
            .filter(|other| is_same(&other.label) || other.aliases.iter().any(is_same))
            .map(|other| &other.id);
        let aliased = self
            .lesson
            .aliases
            .iter()
            .filter(|other| is_same(&other.alias))
            .map(|other| &other.entity);
        let all: HashSet<&String> =
            self.graph.called(name).map(|other| &other.id).chain(defined).chain(aliased).collect();
        all.into_iter().filter(|other| *other != id).cloned().collect()
    }

    fn alias(&mut self, at: &str, id: &str, alias: &str) {
        self.text(at, "alias", alias);
        for other in self.rivals(id, alias) {
            self.fault("alias-shared", at, format!("`{alias}` is a name of `{other}`, and an alias has one owner; if they may be one thing, say `possibly_same_as`"));
        }
    }

    fn entities(&mut self) {
        let lesson = self.lesson;
        for (index, entity) in lesson.entities.iter().enumerate() {
            let (at, id) = (format!("entities[{index}]"), &entity.id);
            let known = self.graph.entities.get(id).map(|known| {
                (known.label.clone(), known.names().any(|name| fold(name) == fold(&entity.label)))
            });
            match known {
                None if id.is_empty() || slug(id) != *id => self.fault("field-invalid", &at, format!("the id `{id}` must be lower-case words joined by hyphens")),
                Some((label, false)) => self.fault("identity-doubtful", &at, format!("`{id}` is the id of \"{label}\": use that label if it is the same thing, else another id")),
                _ if lesson.entities[..index].iter().any(|earlier| earlier.id == *id) => self.fault("field-invalid", &at, format!("`{id}` is defined twice")),
                _ => {}
            }
            self.text(&at, "label", &entity.label);
            self.choice(&at, "kind", entity.kind.as_deref(), &result::ENTITY_KINDS);
            self.spans(&at, &entity.spans);
            entity.possibly_same_as.iter().for_each(|other| self.entity_named(&at, other));
            let doubts = |from: &String, to: &String| {
                lesson
                    .entities
                    .iter()
                    .any(|one| one.id == *from && one.possibly_same_as.contains(to))
                    || self
                        .graph
                        .entities
                        .get(from)
                        .is_some_and(|one| one.possibly_same_as.contains(to))
            };
            let mut namesakes = self.rivals(id, &entity.label);
            namesakes.retain(|other| !doubts(id, other) && !doubts(other, id));
            for other in namesakes {
                self.fault("identity-doubtful", &at, format!("`{other}` has the name \"{}\": use that id if it is the same thing, else list it under `possibly_same_as` or choose a label that tells them apart", entity.label));
            }
            entity.aliases.iter().for_each(|alias| self.alias(&at, id, alias));
            if let Some(named) = &entity.page {
                let file = self.job.place_named(self.view, lesson, named);
                if self.view.note(&file).is_none()
                    && !lesson.all_pages().any(|(_, page, _)| page.path == *named)
                {
                    self.fault(
                        "page-unknown",
                        &at,
                        format!("`{named}` is neither a note nor a page of this result"),
                    );
                } else if self.view.vault.is_private(&file) && !self.job.order.private {
                    self.fault(
                        "private-leak",
                        &at,
                        "the entity syncs, and its page is private; leave `page` out",
                    );
                }
            }
        }
        for (index, alias) in lesson.aliases.iter().enumerate() {
            let at = format!("aliases[{index}]");
            self.entity_named(&at, &alias.entity);
            self.alias(&at, &alias.entity, &alias.alias);
            let evidence = self.spans(&at, &alias.spans);
            if !evidence.is_empty() && !occurs(&alias.alias, &evidence) {
                self.fault(
                    "quotation-false",
                    &at,
                    format!("`{}` does not occur in {}", alias.alias, alias.spans.join(", ")),
                );
            }
        }
    }

    fn edges(&mut self) {
        for (index, edge) in self.lesson.edges.iter().enumerate() {
            let at = format!("edges[{index}]");
            [&edge.from, &edge.to].into_iter().for_each(|id| self.entity_named(&at, id));
            self.choice(&at, "relation", Some(&edge.relation), &result::RELATIONS);
            self.spans(&at, &edge.spans);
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
            self.fault("page-stale", "pages", format!("{file} rested on text that has changed: give it again, with a `description` that holds now"));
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
