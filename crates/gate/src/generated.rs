//! The glossary, an index for each family of pages, and the coverage report. Each is written inside
//! a marked region, from what the vault holds, and names nothing private.

use std::collections::{BTreeMap, BTreeSet};

use rutter_context::{Audience, Entity, Error, GLOSSARY, Graph, INDEX, Pending, View, kinds};
use rutter_core::note::{Link, Note};
use rutter_core::text::{code_span, count, fold, one_line};
use rutter_core::{path, region};
use rutter_records::{Order, Registry, Settled, Source};
use rutter_vault::settings::Role;

const REGION: &str = "generated";

fn coverage_file(view: &View) -> String {
    format!("{}/coverage.md", view.vault.folder(Role::Ops))
}

/// Whether `file` is a generated page, and any pending change to it lies within its region. The
/// marks alone do not tell, since any note may quote them.
pub(crate) fn is_at(view: &View, file: &str) -> bool {
    if !kinds::is_reserved(file) && file != coverage_file(view) {
        return false;
    }
    let outside = |text: &str| region::find(text, REGION).map(|_| region::fill(text, REGION, ""));
    let Some(now) = view.text(file).and_then(|text| outside(&text)) else { return false };
    let old = view.change_of(file).and_then(Pending::old_text);
    old.is_none_or(|old| region::fill(&old, REGION, "") == now)
}

/// Does nothing in a vault that has never had a source.
pub fn renew(view: &mut View) -> Result<(), Error> {
    let mut sources = Registry::of(view).sources;
    sources.retain(|source| !source.private);
    let report = coverage_file(view);
    if sources.is_empty() && !is_at(view, &report) {
        return Ok(());
    }
    let shared = &view.clone().for_audience(Audience::SHARED);
    let glossary_file = path::join(view.vault.folder(Role::Notes), GLOSSARY).unwrap_or_default();
    let mut pages = indexes(shared, &sources, &glossary_file);
    pages.push((glossary_file.clone(), "Glossary".into(), glossary(shared, &glossary_file)));
    pages.push((report, "Coverage".into(), coverage(shared, &sources)));
    // `check` names a page that cannot be read; it must not stop every other change.
    pages.retain(|(file, ..)| !view.is_unreadable(file));
    for (file, title, content) in pages {
        let kind = if path::file_name(&file) == INDEX { "type: map\n" } else { "" };
        let blank = format!("---\n{kind}generated_by: rutter\n---\n\n# {title}\n");
        let old = view.text(&file);
        let outside = region::fill(old.as_deref().unwrap_or(&blank), REGION, "");
        // A sync's conflict copy that differs only inside the generated region can simply go.
        let is_copy = |other: &&str| {
            path::conflict_original(other).is_some_and(|original| original == file)
                && view.text(other).is_some_and(|text| region::fill(&text, REGION, "") == outside)
        };
        let copies: Vec<String> = view.note_paths().filter(is_copy).map(Into::into).collect();
        copies.iter().try_for_each(|copy| view.remove(copy))?;
        match old {
            Some(_) if content.is_empty() && outside == region::fill(&blank, REGION, "") => {
                view.remove(&file)?
            }
            _ if content.is_empty() && !is_at(view, &file) => {}
            _ => view.put(&file, region::fill(&outside, REGION, &content))?,
        }
    }
    Ok(())
}

/// Escapes quoted text, so that it cannot become a link or a comment in a generated page.
fn plain(text: &str) -> String {
    let escaped = |c| ["\\[]<|%#".contains(c).then_some('\\'), Some(c)];
    one_line(text).chars().flat_map(escaped).flatten().collect()
}

fn link(from: &str, label: &str, to: &str) -> String {
    format!("[{}]({})", plain(label), Link::escape(&path::relative(path::parent(from), to)))
}

/// Each index with its title and content. Every folder above a published page that is on no map has one.
fn indexes(view: &View, sources: &[Source], glossary: &str) -> Vec<(String, String, String)> {
    let (vault, top) = (&view.vault, view.vault.folder(Role::Notes));
    let notes: Vec<_> = view
        .notes_where(|file| {
            path::is_within(file, top)
                && vault.is_curated(file)
                && path::conflict_original(file).is_none()
        })
        .collect();
    let is_published = |note: &Note| {
        note.frontmatter.text("epistemic_status").is_some()
            && note.frontmatter.list("topics").is_empty()
            && !note.is_superseded()
            && !kinds::is_withheld(vault, "", &note.folded_fields())
    };
    let published: Vec<_> = notes.iter().filter(|(_, parsed)| is_published(&parsed.note)).collect();
    let mut folders = BTreeSet::new();
    for (file, _) in &published {
        let above = std::iter::successors(Some(path::parent(file)), |folder| {
            (*folder != top).then(|| path::parent(folder))
        });
        folders.extend(above);
    }
    let reasons: BTreeMap<String, String> = sources
        .iter()
        .flat_map(|source| source.results(view))
        .flat_map(|(_, result)| result.families)
        .collect();
    let name = |folder: &str| {
        let words = path::file_name(folder).replace(['-', '_'], " ");
        let first = words.chars().take(1).flat_map(char::to_uppercase);
        first.chain(words.chars().skip(1)).collect::<String>()
    };
    let has_entities = Graph::of(view, |_| true).entities.values().any(|entity| !entity.retired);
    let index = |folder: &str| {
        let file = path::join(folder, INDEX).unwrap_or_default();
        let below =
            folders.iter().filter(|other| **other != folder && path::parent(other) == folder);
        let mut lines: Vec<String> = below
            .map(|other| format!("- {}", link(&file, &name(other), &format!("{other}/{INDEX}"))))
            .collect();
        for (page, parsed) in published.iter().filter(|(page, _)| path::parent(page) == folder) {
            let description = parsed.note.frontmatter.text("description");
            let about = description.map(|text| format!(": {}", plain(&text))).unwrap_or_default();
            lines.push(format!("- {}{about}", link(&file, &parsed.note.title(page), page)));
        }
        if folder == top && has_entities && !lines.is_empty() {
            lines.push(format!("- {}", link(&file, "Glossary", glossary)));
        }
        let reason = reasons.get(folder).filter(|_| !lines.is_empty());
        let reason = reason.map(|reason| format!("{}\n\n", plain(reason))).unwrap_or_default();
        let title = if folder.is_empty() { "Index".into() } else { name(folder) };
        (file, title, reason + &lines.join("\n"))
    };
    let emptied = notes
        .iter()
        .filter(|(file, _)| path::file_name(file) == INDEX && is_at(view, file))
        .map(|(file, _)| path::parent(file));
    folders.iter().copied().chain(emptied).collect::<BTreeSet<_>>().into_iter().map(index).collect()
}

fn glossary(view: &View, file: &str) -> String {
    let graph = Graph::of(view, |_| true);
    let mut entities: Vec<_> = graph.entities.values().filter(|entity| !entity.retired).collect();
    entities.sort_by_cached_key(|entity| fold(&entity.label));
    let line = |entity: &Entity| {
        let page = entity.page.as_ref().filter(|page| view.note(page).is_some());
        let term =
            page.map_or_else(|| plain(&entity.label), |page| link(file, &entity.label, page));
        let label = |id: &String| Some(graph.entities.get(id)?.label.clone());
        let doubts: Vec<String> = entity.possibly_same_as.iter().filter_map(label).collect();
        let lists = [("also", &entity.aliases), ("possibly the same as", &doubts)];
        let remarks = lists
            .iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(words, names)| format!("; {words} {}", plain(&names.join(", "))));
        format!("- {term}: {}{}", plain(&entity.kind), remarks.collect::<String>())
    };
    entities.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

fn coverage(view: &View, sources: &[Source]) -> String {
    let orders = Order::all(view);
    let section = |source: &Source| {
        let results: Vec<_> = source.results(view).into_iter().map(|(_, result)| result).collect();
        let spans = results.iter().flat_map(|result| &result.spans);
        let (aside, cited): (Vec<_>, Vec<_>) = spans.partition(|span| span.set_aside.is_some());
        let own_orders = orders.iter().filter(|order| order.source == source.id);
        let open: usize = own_orders.map(|order| order.spans.len()).sum();
        let questions =
            count(results.iter().map(|result| result.questions.len()).sum(), "saved question");
        let status = format!("{:?}", source.status).to_lowercase();
        let head = format!(
            "- {} ({status}): {} cited, {} set aside, {open} open; {questions}",
            code_span(&source.path),
            count(cited.len(), "span"),
            aside.len()
        );
        let reason = |span: &&Settled| {
            let part = span.reference.rsplit('#').next().and_then(|part| part.split('&').next());
            let lines = part.unwrap_or_default().replace('=', " ");
            format!("\n  - {lines}: {}", plain(span.set_aside.as_deref().unwrap_or_default()))
        };
        head + &aside.iter().map(reason).collect::<String>()
    };
    sources.iter().map(section).collect::<Vec<_>>().join("\n")
}
