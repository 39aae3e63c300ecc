//! The order to learn from a source: its packet, and what becomes of its result.

use std::collections::BTreeMap;

use rutter_context::{Context, Error, Graph, ParsedNote, View, kinds};
use rutter_core::finding::Code;
use rutter_core::path;
use rutter_core::row::Row;
use rutter_core::secrets::redact;
use rutter_core::text::{fold, one_line};
use rutter_gate::{Intent, MODALITIES, Proposal, ProposalKind};
use rutter_records::{Order, Source};
use rutter_vault::settings::Role;
use rutter_work::{Faults, Packet, Related, Submission, Submitted, shaped};
use serde_json::Value;

use crate::page::PageText;
use crate::publish;
use crate::related::{is_of_project, named_entities, related};
use crate::result::{ENTITY_KINDS, EPISTEMIC, Lesson, RELATIONS, STATUSES, VISIBILITIES};
use crate::stale::Stale;
use crate::verify::{Inputs, Judge, MOST_SPANS};

const RELATED_PAGES: usize = 6;
const MOST_AWAITED_PAGES: usize = 30;
const MOST_FOLDERS: usize = 30;

/// Of a source's orders, the first one mends what rested on its old text.
fn stale(cx: &Context<'_>, view: &View, order: &Order, source: &Source) -> Stale {
    if order.part <= 1 { Stale::of(cx, view, source) } else { Stale::default() }
}

pub fn packet(cx: &Context<'_>, view: &View, order: &Order) -> Result<Packet, Error> {
    let source = order.source(view)?;
    let spans = crate::related::read_spans(cx, view, order)?;
    let stale = stale(cx, view, order, &source);
    let known = Graph::of(view, |file| {
        !view.vault.is_private(file) || order.private && is_of_project(view, file, order)
    });
    let (awaited_pages, awaited_rows) = awaited(view, order);
    let proposed = Graph::of_rows(awaited_rows.iter().map(|row| (row, false)).collect());
    let mut proposed_entities = named_entities(&proposed, &spans);
    proposed_entities.retain(|entity| !known.entities.contains_key(&entity.id));

    let text = spans.iter().map(|span| span.text.as_str()).collect::<Vec<_>>().join("\n");
    let mut related = related(cx, view, order, &format!("{} {text}", source.title), RELATED_PAGES)?;
    related.extend(awaited_pages);
    let staying = |(file, gone): (&String, &Vec<String>)| {
        let page = PageText::read(view.text(file).unwrap_or_default());
        let claims = page.claims().filter(|claim| !gone.contains(claim));
        (file.clone(), claims.map(|claim| redact(claim)).collect())
    };
    let redacted = |lines: &[String]| lines.iter().map(|line| redact(line)).collect::<Vec<_>>();
    Ok(Packet {
        related,
        entities: named_entities(&known, &spans),
        proposed_entities,
        families: families(view),
        staying: stale.pages.iter().map(staying).collect(),
        stale: stale.pages.iter().map(|(page, claims)| (page.clone(), redacted(claims))).collect(),
        stale_facts: redacted(&stale.facts),
        ..Packet::of::<Lesson>(include_str!("learn.md"), rules(view, order), spans)
    })
}

/// The new pages and the rows of other results that wait in the inbox.
fn awaited(view: &View, order: &Order) -> (Vec<Related>, Vec<Row>) {
    let mut others = Proposal::waiting(view);
    others.retain(|one| one.order.as_ref() != Some(&order.id) && !view.vault.is_private(&one.path));
    let (mut pages, mut rows) = (Vec::new(), Vec::new());
    for file in others.into_iter().flat_map(|one| one.files) {
        let note = ParsedNote::of(&file.path, file.text.unwrap_or_default()).note;
        if file.base.is_none() && path::is_markdown(&file.path) {
            let description = "It waits in the inbox: link to it, but do not add to it";
            pages.push(Related {
                title: note.title(&file.path).into(),
                path: file.path,
                description: Some(redact(description)),
            });
        }
        rows.extend(note.rows);
    }
    pages.truncate(MOST_AWAITED_PAGES);
    (pages, rows)
}

/// The folders of pages, and how many each holds.
fn families(view: &View) -> BTreeMap<String, usize> {
    let vault = &view.vault;
    let is_page = |file: &&str| {
        !vault.is_private(file)
            && vault.is_in(Role::Notes, file)
            && vault.is_curated(file)
            && !kinds::is_reserved(file)
    };
    let mut families = BTreeMap::from([(vault.folder(Role::Notes).to_owned(), 0)]);
    for file in view.note_paths().filter(is_page) {
        *families.entry(path::parent(file).into()).or_default() += 1;
    }
    families.into_iter().take(MOST_FOLDERS).collect()
}

fn rules(view: &View, order: &Order) -> String {
    let notes = match view.vault.folder(Role::Notes) {
        "" => String::new(),
        folder => format!("{folder}/"),
    };
    let visibility = match (order.private, &order.project) {
        (true, _) => "private",
        (_, Some(_)) => "project",
        _ => "global",
    };
    format!(
        include_str!("learn-rules.md"),
        notes = notes,
        most_spans = MOST_SPANS,
        modalities = MODALITIES.join(", "),
        epistemic = EPISTEMIC.join(", "),
        visibility = visibility,
        visibilities = VISIBILITIES.join(", "),
        statuses = STATUSES.join(", "),
        kinds = ENTITY_KINDS.join(", "),
        relations = RELATIONS.join(", "),
    )
}

pub fn submit(submission: Submission<'_>, result: Value) -> Result<Submitted, Error> {
    let Submission { cx, gate, mut view, order, dry_run } = submission;
    let (source, spans) = (order.source(&view)?, crate::related::read_spans(cx, &view, order)?);
    let stale = stale(cx, &view, order, &source);
    let inputs = Inputs { order, spans: &spans, stale: &stale };
    let (lesson, mut faults) = shaped::<Lesson>(result);
    let Some(mut lesson) = lesson else { return Ok(Submitted::refused(faults)) };
    Judge::new(&inputs, &view, &lesson, &mut faults).all();

    // The gate's own checks run too, on what can be staged, so that one refusal names all faults.
    let is_refused =
        |at: &str| faults.0.iter().any(|one| one.is(Code::PATH_REFUSED) && one.path == at);
    let misplaced = lesson.all_pages().filter(|(at, ..)| is_refused(at));
    let misplaced: Vec<String> = misplaced.map(|(_, page, _)| page.path.clone()).collect();
    [&mut lesson.pages, &mut lesson.capabilities]
        .into_iter()
        .for_each(|pages| pages.retain(|page| !misplaced.contains(&page.path)));
    publish::stage(cx, &inputs, &source, &lesson, &mut view)?;
    let mut found = Faults::default();
    found.inspect(cx, &view, ProposalKind::Publication)?;
    found
        .0
        .retain(|new| !faults.0.iter().any(|told| new.is(told.code) || new.is(Code::ROW_INVALID)));
    faults.0.extend(found.0);
    if !faults.is_empty() {
        return Ok(Submitted::refused(faults));
    }
    let claims = lesson.all_pages().flat_map(|(_, page, _)| &page.claims).map(|claim| &claim.text);
    let mut said: Vec<String> = claims
        .chain(lesson.facts.iter().map(|fact| &fact.statement))
        .map(|text| fold(&one_line(text)))
        .collect();
    said.sort();
    let title = if said.is_empty() {
        format!("Nothing durable in {}", source.title)
    } else {
        order.title.clone()
    };
    let intent = Intent {
        gist: (!said.is_empty()).then(|| said.join(" ")),
        project: order.project.clone(),
        order: Some(order.id.clone()),
        dry_run,
        ..Intent::new(ProposalKind::Publication, title)
    };
    Ok(Submitted { outcome: gate.propose(view, intent)?, faults })
}
