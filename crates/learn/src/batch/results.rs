//! Each phase's result, and the postcondition that it must meet before it becomes a step.

use rutter_context::view::places;
use rutter_context::{Error, ParsedNote, View, kinds, project};
use rutter_core::finding::Code;
use rutter_core::path;
use rutter_core::text::{one_line, slug};
use rutter_gate::{Gate, Outcome, ProposalKind};
use rutter_records::{Order, OrderKind, Settled};
use rutter_vault::settings::Role;
use rutter_work::{Faults, Span, Submission, Submitted, shaped};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::phases::TOP;
use super::{Batch, Item, LISTS, Step, phases};
use crate::result::{Claim, Lesson, Page, SetAside};
use crate::stale::Stale;
use crate::verify::{Inputs, Judge};
use crate::{publish, related};

pub(super) const RELATIONS: [&str; 6] =
    ["extends", "grounds", "contradicts", "exemplifies", "synthesises", "enables"];
const REASON_WORDS: usize = 4;
const DESCRIPTION_CHARS: std::ops::RangeInclusive<usize> = 30..=200;

macro_rules! results {
    ($($name:ident { $($field:ident: $kind:ty),* })*) => {$(
        #[derive(Default, Clone, Deserialize, JsonSchema)]
        #[serde(default)]
        #[schemars(deny_unknown_fields)]
        pub(super) struct $name { $($field: $kind),* }
    )*};
}

results! {
    Extraction { claims: Vec<Extracted>, set_aside: Vec<SetAside> }
    Extracted { title: String, summary: String, spans: Vec<String>, duplicate_of: Option<String>, note: Option<Draft> }
    Draft { description: String, modality: Option<String>, tags: Vec<String>, claims: Vec<Claim>, none: Option<String> }
    Linking { links: Vec<Explained>, maps: Vec<MapEntry>, none: Option<String> }
    Explained { from: Option<String>, to: String, relation: String, reason: String }
    MapEntry { note: Option<String>, map: String, reason: String }
    Reweaving { updates: Vec<Update>, none: Option<String> }
    Update { note: String, relation: String, reason: String, claims: Vec<Claim> }
    Description { description: String }
}

struct Phase<'a> {
    batch: &'a mut Batch,
    order: &'a Order,
    spans: Vec<Span>,
    staged: View,
    faults: Faults,
}

pub fn submit(submission: Submission<'_>, result: Value) -> Result<Submitted, Error> {
    let Submission { cx, gate, view, order, dry_run } = submission;
    let mut batch = Batch::of(&view, order)?;
    let (spans, staged) = (related::read_spans(cx, &view, order)?, batch.staged(cx, &view)?);
    staged.preload();
    let mut phase = Phase { batch: &mut batch, order, spans, staged, faults: Faults::default() };
    match order.kind {
        OrderKind::Extract => phase.take(result, Phase::extract),
        OrderKind::Create | OrderKind::Enrich => phase.take(result, Phase::write),
        OrderKind::Reweave => phase.take(result, Phase::reweave),
        OrderKind::Verify => phase.take(result, Phase::describe),
        _ => phase.take(result, Phase::link),
    }
    let mut faults = phase.faults;
    if faults.is_empty() {
        let staged = batch.staged(cx, &view)?;
        faults.inspect(cx, &staged, ProposalKind::Publication)?;
        if order.kind == OrderKind::Verify {
            let is_found = phases::rivals(cx, &staged, &batch.items[order.item].path)?.is_empty();
            let message = format!(
                "a search for it does not find the note among the first {TOP}; use words of the \
                 note that others lack"
            );
            faults.require(is_found, Code::DESCRIPTION_LOST, "description", message);
        }
    }
    if !faults.is_empty() || dry_run {
        return Ok(Submitted { outcome: Outcome { dry_run, ..Outcome::default() }, faults });
    }
    if !matches!(order.kind, OrderKind::Extract | OrderKind::Link) {
        batch.items[order.item].done.push(order.kind);
    }
    Ok(Submitted { outcome: batch.advance(gate, view, order)?, faults })
}

impl Batch {
    /// Goes on without the order's result.
    pub fn skip(gate: &Gate<'_>, view: View, order: &Order) -> Option<Result<Outcome, Error>> {
        let mut batch = Self::of(&view, order).ok()?;
        // Spans that no note has taken up stay open for the next run.
        if matches!(order.kind, OrderKind::Create | OrderKind::Enrich) {
            batch.spans.retain(|span| !order.spans.contains(&span.reference));
        }
        Some(batch.advance(gate, view, order))
    }
}

impl Phase<'_> {
    fn take<T: DeserializeOwned + JsonSchema>(&mut self, result: Value, apply: fn(&mut Self, T)) {
        let (result, faults) = shaped(result);
        self.faults = faults;
        result.into_iter().for_each(|result| apply(self, result));
    }

    /// The references of the spans that `ids` names.
    fn cited(&mut self, at: &str, ids: &[String]) -> Vec<String> {
        let is_known = |id: &String| self.spans.iter().any(|span| span.id == *id);
        let holds = !ids.is_empty() && ids.iter().all(is_known);
        let message = format!("`spans` must name some of s1 to s{}", self.spans.len());
        self.faults.require(holds, Code::CITATION_INVENTED, at, message);
        publish::citations(&self.spans, ids)
    }

    /// Whether `file` is a note of knowledge that this batch may write in.
    fn may_edit(&self, file: &str) -> bool {
        let vault = &self.staged.vault;
        let is_plain = |parsed: &ParsedNote| {
            !kinds::is_generated(&parsed.note)
                && parsed.note.frontmatter.word("type").is_none_or(|kind| kind != "directive")
        };
        vault.is_in(Role::Notes, file)
            && path::is_markdown(file)
            && !kinds::is_charter(file)
            && vault.is_private(file) == self.batch.private
            && self.staged.note(file).is_some_and(is_plain)
    }

    fn extract(&mut self, result: Extraction) {
        let mut drafts = Vec::new();
        for (index, Extracted { title, summary, spans, duplicate_of, note }) in
            result.claims.iter().enumerate()
        {
            let (at, title) = (format!("claims[{index}]"), one_line(title));
            let spans = self.cited(&at, spans);
            let holds = !title.is_empty() && !summary.trim().is_empty();
            let message = "`title` and `summary` are required";
            self.faults.require(holds, Code::FIELD_MISSING, &at, message);
            let holds = !rutter_core::secrets::has_any(&format!("{title} {summary}"));
            let message = "it holds what looks like a secret";
            self.faults.require(holds, Code::SECRET, &at, message);
            let is_twin = |(file, parsed): &(&str, &ParsedNote)| {
                slug(&parsed.note.title(file)) == slug(&title) && self.may_edit(file)
            };
            let known = duplicate_of
                .clone()
                .or_else(|| self.staged.notes().find(is_twin).map(|(file, _)| file.to_owned()));
            let holds = known.as_ref().is_none_or(|file| self.may_edit(file));
            let message = "`duplicate_of` must be the path of a note that is listed";
            self.faults.require(holds, Code::PAGE_UNKNOWN, &at, message);
            let is_it = |item: &Item| {
                Some(&item.path) == known.as_ref() || slug(&item.title) == slug(&title)
            };
            let place = self.batch.items.iter().position(is_it).unwrap_or(self.batch.items.len());
            drafts.extend(note.clone().map(|draft| (place, draft)));
            if let Some(item) = self.batch.items.get_mut(place) {
                item.spans.extend(
                    spans.into_iter().filter(|span| !item.spans.contains(span)).collect::<Vec<_>>(),
                );
                item.summary += &format!(" {}", one_line(summary));
                continue;
            }
            let folder = project::folder(&self.staged.vault, Role::Notes, self.batch.private);
            let is_free = |file: &str| {
                !self.staged.exists(file)
                    && !kinds::is_reserved(file)
                    && !kinds::is_charter(file)
                    && self.batch.items.iter().all(|item| item.path != file)
            };
            let path = known.clone().unwrap_or_else(|| {
                places::first_free(&folder, &path::stem_for(&title), "md", is_free)
            });
            self.batch.items.push(Item {
                title,
                summary: one_line(summary),
                path,
                is_new: known.is_none(),
                spans,
                done: Vec::new(),
            });
        }
        self.batch.is_short = !drafts.is_empty() && drafts.len() == result.claims.len();
        for (item, draft) in drafts {
            self.write_item(item, draft);
            self.batch.items[item].done.push(OrderKind::Create);
        }
        for (index, aside) in result.set_aside.iter().enumerate() {
            self.cited(&format!("set_aside[{index}]"), &aside.spans);
        }
        for Span { id, reference, .. } in &self.spans {
            let is_cited = result.claims.iter().any(|claim| claim.spans.contains(id));
            let reason = result
                .set_aside
                .iter()
                .find(|aside| aside.spans.contains(id) && !aside.reason.trim().is_empty())
                .filter(|_| !is_cited);
            let message = "no claim has it, and it is not set aside with a reason";
            self.faults.require(is_cited || reason.is_some(), Code::SPAN_UNCOVERED, id, message);
            self.batch.spans.push(Settled {
                reference: reference.clone(),
                set_aside: reason.map(|aside| one_line(&aside.reason)),
            });
        }
    }

    fn add_page(&mut self, page: Page) {
        let stale = Stale::default();
        let lesson = Lesson { pages: vec![page.clone()], ..Lesson::default() };
        let inputs = Inputs { order: self.order, spans: &self.spans, stale: &stale };
        Judge::new(&inputs, &self.staged, &lesson, &mut self.faults).page("note", &page, false);
        // The path was settled when the claim was extracted.
        self.faults.0.retain(|one| !one.is(Code::FAMILY_UNEXPLAINED) && !one.is(Code::PAGE_TWIN));
        self.batch.steps.push(Step::Write {
            page: Box::new(page),
            spans: self.spans.iter().map(|span| span.reference.clone()).collect(),
        });
    }

    fn write(&mut self, draft: Draft) {
        self.write_item(self.order.item, draft);
    }

    fn write_item(
        &mut self,
        item: usize,
        Draft { description, modality, tags, claims, none }: Draft,
    ) {
        let Item { path, title, is_new, .. } = &self.batch.items[item];
        let page = Page { path: path.clone(), claims, ..Page::default() };
        match is_new {
            true => {
                self.add_page(Page { title: title.clone(), description, modality, tags, ..page })
            }
            false if none.is_some() && page.claims.is_empty() => {}
            false => self.add_page(page),
        }
    }

    fn add_link(&mut self, at: &str, [from, to, relation, reason]: [&str; 4]) {
        let is_known = self.staged.note(to).is_some()
            && self.staged.vault.is_curated(to)
            && (self.batch.private || !self.staged.vault.is_private(to));
        let holds = self.may_edit(from) && is_known && from != to;
        let message = format!("{from} and {to} must be two notes that are listed, by their paths");
        self.faults.require(holds, Code::PAGE_UNKNOWN, at, message);
        let holds = RELATIONS.contains(&relation)
            || relation == LISTS && phases::is_map(&self.staged, from);
        let message =
            format!("`relation` must be one of {}, and `map` a map", RELATIONS.join(", "));
        self.faults.require(holds, Code::FIELD_INVALID, at, message);
        let holds = reason.split_whitespace().count() >= REASON_WORDS && !reason.contains("<!--");
        let message = "`reason` must say why, in four words or more";
        self.faults.require(holds, Code::LINK_UNEXPLAINED, at, message);
        self.batch.steps.push(Step::Link {
            from: from.into(),
            to: to.into(),
            relation: relation.into(),
            reason: reason.into(),
        });
    }

    fn link(&mut self, Linking { links, maps, none }: Linking) {
        let item = self.batch.items.get(self.order.item);
        let own =
            item.filter(|_| self.order.kind == OrderKind::Reflect).map(|one| one.path.clone());
        let holds = !links.is_empty() || !maps.is_empty() || none.is_some();
        let message = "give a link, or say under `none` why there is none";
        self.faults.require(holds, Code::FIELD_MISSING, "links", message);
        for (index, link) in links.iter().enumerate() {
            let at = format!("links[{index}]");
            let from = own.as_ref().or(link.from.as_ref()).cloned().unwrap_or_default();
            let holds = self.batch.items.iter().any(|item| item.path == from);
            let message = "`from` must be a note of this batch";
            self.faults.require(holds, Code::PAGE_UNKNOWN, &at, message);
            self.add_link(&at, [&from, &link.to, &link.relation, &link.reason]);
        }
        for (index, entry) in maps.iter().enumerate() {
            self.add_link(
                &format!("maps[{index}]"),
                [
                    &entry.map,
                    own.as_ref().or(entry.note.as_ref()).map_or("", String::as_str),
                    LISTS,
                    &entry.reason,
                ],
            );
        }
    }

    fn reweave(&mut self, Reweaving { updates, none }: Reweaving) {
        let own = self.batch.items[self.order.item].path.clone();
        let holds = !updates.is_empty() || none.is_some();
        let message = "give an update, or say under `none` why there is none";
        self.faults.require(holds, Code::FIELD_MISSING, "updates", message);
        for (index, Update { note, relation, reason, claims }) in updates.into_iter().enumerate() {
            if !claims.is_empty() && self.may_edit(&note) {
                self.add_page(Page { path: note.clone(), claims, ..Page::default() });
            }
            self.add_link(&format!("updates[{index}]"), [&note, &own, &relation, &reason]);
        }
    }

    fn describe(&mut self, Description { description }: Description) {
        let (least, most) = DESCRIPTION_CHARS.into_inner();
        let holds = DESCRIPTION_CHARS.contains(&description.chars().count());
        let message = format!("it must have {least} to {most} characters");
        self.faults.require(holds, Code::FIELD_INVALID, "description", message);
        self.batch.steps.push(Step::Describe {
            path: self.batch.items[self.order.item].path.clone(),
            description,
        });
    }
}
