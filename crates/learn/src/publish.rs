//! Turns a result that has passed into pages, rows and a record of what became of each span.

use rutter_context::{Context, Error, View, project};
use rutter_core::reference::Reference;
use rutter_core::text::{fold, one_line, slug};
use rutter_core::{hash, path};
use rutter_gate::Filing;
use rutter_records::{Fields, Question, Settled, Source, SourceResult};
use rutter_vault::settings::Role;
use rutter_work::{Span, occurs};
use serde_json::{Value, json};

use crate::page::PageText;
use crate::result::{Claim, Lesson, Page};
use crate::verify::Inputs;

pub(crate) fn stage(
    cx: &Context<'_>,
    inputs: &Inputs<'_>,
    source: &Source,
    lesson: &Lesson,
    view: &mut View,
) -> Result<(), Error> {
    let result = result(inputs, view, lesson);
    let place = |(_, page, is_capability)| (inputs.place(view, page), page, is_capability);
    let pages: Vec<_> = lesson.all_pages().map(place).collect();
    inputs.stale.withdraw(view, inputs.spans)?;
    stage_rows(inputs, &source.title, lesson, view)?;
    for (file, page, is_capability) in pages {
        let text = page_text(cx, inputs, view, &file, page, is_capability)?;
        let is_new = !view.exists(&file);
        view.put(&file, text)?;
        if is_new {
            Filing::complete(view, &file, Some("page"))?;
        }
    }
    for (file, mut earlier) in source.results(view).into_iter().filter(|_| !inputs.stale.is_empty())
    {
        let is_reopened = |span: &Settled| {
            Reference::parse(&span.reference)
                .is_ok_and(|one| one.pin.is_some_and(|pin| inputs.stale.reopened.contains(&pin)))
        };
        earlier.spans.retain(|span| !is_reopened(span));
        let withdrawn = |asked: &Question| {
            inputs
                .stale
                .pages
                .get(&asked.page)
                .is_some_and(|claims| claims.iter().any(|claim| occurs(&asked.answer, claim)))
        };
        earlier.questions.retain(|asked| !withdrawn(asked));
        view.store(&file, &earlier)?;
    }
    view.store(&source.result_file(&view.vault, &inputs.order.id), &result)?;
    view.remove(&inputs.order.file(&view.vault))
}

pub(crate) fn stage_rows(
    inputs: &Inputs<'_>,
    title: &str,
    lesson: &Lesson,
    view: &mut View,
) -> Result<(), Error> {
    let name = path::portable_stem(title, &inputs.order.id);
    for (role, rows) in rows(inputs, view, lesson).into_iter().filter(|(_, rows)| !rows.is_empty())
    {
        let file =
            format!("{}/{name}.jsonl", project::folder(&view.vault, role, inputs.order.private));
        view.put(&file, rows.iter().map(|row| format!("{row}\n")).collect())?;
    }
    Ok(())
}

/// The references of the `spans` that `ids` names.
pub(crate) fn citations(spans: &[Span], ids: &[String]) -> Vec<String> {
    spans.iter().filter(|span| ids.contains(&span.id)).map(|span| span.reference.clone()).collect()
}

pub(crate) fn page_text(
    cx: &Context<'_>,
    inputs: &Inputs<'_>,
    view: &View,
    file: &str,
    page: &Page,
    is_capability: bool,
) -> Result<String, Error> {
    let (known, visibility) = (view.note(file), inputs.visibility(view, page));
    let old =
        |name: &str| known.map(|parsed| parsed.note.frontmatter.list(name)).unwrap_or_default();
    let joined = |name: &str, more: Vec<String>| {
        let mut all = old(name);
        for item in more {
            if !all.iter().any(|had| fold(had) == fold(&item)) {
                all.push(item);
            }
        }
        Some(all).filter(|all| *all != old(name))
    };
    // In a note that a person wrote, fields that have a value are left as they are.
    // A page that has the vault's own type is known by two fields that only rutter gives it.
    let is_ours = known.is_none()
        || !old("visibility").is_empty()
            && !old("epistemic_status").is_empty()
            && known.is_some_and(|it| crate::page::is_published(&it.text))
        || old("type").iter().any(|kind| ["page", "capability"].contains(&&*fold(kind)));
    let mut fields = Fields::default();
    let mut state = |name: &str, value: Option<String>| {
        fields
            .set(name, value.filter(|value| !value.is_empty() && (is_ours || old(name).is_empty())))
    };
    let mut conflicts = joined(
        "conflicts",
        page.conflicts.iter().map(|conflict| one_line(&conflict.text)).collect(),
    )
    .unwrap_or_else(|| old("conflicts"));
    let withdrawn = inputs.stale.pages.get(file).map(Vec::as_slice).unwrap_or_default();
    conflicts.retain(|conflict| {
        page.conflicts.iter().any(|new| one_line(&new.text) == *conflict)
            || !withdrawn.iter().any(|claim| claim.contains(conflict))
    });
    let standing = old("epistemic_status").pop().filter(|status| fold(status) != "disputed");
    let status = if conflicts.is_empty() {
        page.epistemic_status.clone().or(standing).unwrap_or("sourced_claim".into())
    } else {
        "disputed".into()
    };
    state(
        "type",
        known.is_none().then(|| if is_capability { "capability" } else { "page" }.into()),
    );
    state("description", Some(one_line(&page.description)));
    state("modality", page.modality.clone().or(is_capability.then(|| "capability".into())));
    state(
        "status",
        matches!(status.as_str(), "superseded" | "deprecated").then(|| "superseded".into()),
    );
    state("epistemic_status", Some(status).filter(|status| is_ours || status == "disputed"));
    state("visibility", is_ours.then(|| visibility.into()));
    state(
        "project",
        inputs.order.project.clone().filter(|_| visibility != "global" && known.is_none()),
    );
    fields.set(
        "aliases",
        joined("aliases", page.aliases.iter().map(|alias| one_line(alias)).collect()),
    );
    let tag = |tag: &String| tag.split('/').map(slug).collect::<Vec<_>>().join("/");
    fields.set("tags", joined("tags", page.tags.iter().map(tag).collect()));
    fields.set("conflicts", (conflicts != old("conflicts")).then_some(conflicts));
    fields.set(if known.is_some() { "updated" } else { "created" }, Some(cx.today().to_string()));

    let title = format!("# {}\n", one_line(&page.title));
    let text = match known {
        None => format!("---\n---\n\n{title}"),
        // A title may state the very thing that has changed.
        Some(parsed) if is_ours && !page.title.trim().is_empty() && !withdrawn.is_empty() => parsed
            .text
            .replacen(&format!("\n# {}\n", parsed.note.title(file)), &format!("\n{title}"), 1),
        Some(parsed) => parsed.text.clone(),
    };
    let mut body = PageText::read(text);
    let unwanted: Vec<String> = body
        .claims()
        .filter(|claim| page.withdraw.iter().any(|words| occurs(words, claim)))
        .cloned()
        .collect();
    body.blocks.retain(|block| !unwanted.contains(block));
    // A claim without a heading stays below the one before it.
    let claims =
        page.claims.iter().scan((!is_ours).then_some("From the sources"), |heading, claim| {
            *heading =
                claim.heading.as_deref().filter(|heading| !heading.trim().is_empty()).or(*heading);
            Some((claim, *heading))
        });
    for (Claim { text, spans, quote, .. }, heading) in
        claims.chain(page.conflicts.iter().map(|conflict| (conflict, Some("Conflicts"))))
    {
        let quote = quote
            .as_ref()
            .filter(|quote| !occurs(quote, text))
            .map(|quote| format!(" (“{}”)", one_line(quote)));
        let (prose, rest) = crate::page::parts_of(text);
        body.add(
            heading,
            (&(prose + &quote.unwrap_or_default()), &rest),
            &citations(inputs.spans, spans),
        );
    }
    body.write(file, fields, true)
}

fn rows(inputs: &Inputs<'_>, view: &View, lesson: &Lesson) -> [(Role, Vec<Value>); 2] {
    let id = |kind: &str, index: usize| {
        format!(
            "{kind}-{}",
            hash::short(format!("{}:{kind}:{index}", inputs.order.id).as_bytes(), 8)
        )
    };
    let names = |names: &[String]| names.iter().map(|name| one_line(name)).collect::<Vec<_>>();
    let row = |mut row: Value, spans: &[String]| {
        (row["sources"], row["project"], row["format"]) =
            (citations(inputs.spans, spans).into(), inputs.order.project.clone().into(), 1.into());
        row.as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|_, value| !value.is_null() && *value != json!([])));
        row
    };
    let facts = lesson.facts.iter().enumerate().map(|(index, fact)| {
        let fields = json!({
            "id": id("fact", index), "statement": one_line(&fact.statement), "quote": fact.quote,
            "confidence": fact.confidence, "status": fact.status, "entities": fact.entities,
        });
        row(fields, &fact.spans)
    });
    let entities = lesson.entities.iter().map(|entity| {
        let page = entity.page.as_ref().map(|named| inputs.place_named(view, lesson, named));
        let fields = json!({
            "id": entity.id, "label": one_line(&entity.label), "kind": entity.kind,
            "aliases": names(&entity.aliases), "page": page,
            "possibly_same_as": entity.possibly_same_as,
        });
        row(fields, &entity.spans)
    });
    let aliases = lesson.aliases.iter().enumerate().map(|(index, alias)| {
        let fields = json!({
            "id": id("alias", index), "entity": alias.entity, "aliases": [one_line(&alias.alias)],
        });
        row(fields, &alias.spans)
    });
    let edges = lesson.edges.iter().enumerate().map(|(index, edge)| {
        let fields = json!({
            "id": id("edge", index), "from": edge.from, "relation": edge.relation, "to": edge.to,
        });
        row(fields, &edge.spans)
    });
    [(Role::Facts, facts.collect()), (Role::Graph, entities.chain(aliases).chain(edges).collect())]
}

fn result(inputs: &Inputs<'_>, view: &View, lesson: &Lesson) -> SourceResult {
    let settled = |span: &Span| {
        let aside = lesson
            .set_aside
            .iter()
            .find(|aside| aside.spans.contains(&span.id))
            .map(|aside| &aside.reason);
        let reason = aside.or(lesson.nothing_durable.as_ref()).filter(|_| !lesson.covers(&span.id));
        Settled {
            reference: span.reference.clone(),
            set_aside: reason.map(|reason| one_line(reason)),
        }
    };
    // The record of a source that is not private syncs, so it must not name a private page.
    let may_name = |file: &str| inputs.order.private || !view.vault.is_private(file);
    let placed = |asked: &Question| Question {
        page: inputs.place_named(view, lesson, &asked.page),
        ..asked.clone()
    };
    let is_used = |folder: &str| {
        lesson.all_pages().any(|(_, page, _)| {
            path::parent(&page.path) == folder && may_name(&inputs.place(view, page))
        })
    };
    let families = lesson
        .families
        .iter()
        .map(|family| (family.folder.trim_end_matches('/').to_owned(), one_line(&family.reason)));
    SourceResult {
        spans: inputs.spans.iter().map(settled).collect(),
        questions: lesson
            .questions
            .iter()
            .map(placed)
            .filter(|asked| may_name(&asked.page))
            .collect(),
        families: families.filter(|(folder, _)| is_used(folder)).collect(),
    }
}
