//! What a packet shows of the vault: an order's spans, and the notes and entities near them.

use rutter_context::{Cause, Context, Depth, Entity, Error, Graph, View, kinds};
use rutter_core::reference::Reference;
use rutter_core::text::{one_line, slug, truncate};
use rutter_core::{path, secrets};
use rutter_evidence::{Evidence, Verdict};
use rutter_recall::{Mode, search};
use rutter_records::{Order, Registry};
use rutter_vault::settings::Role;
use rutter_work::{Related, Span};

const MOST_ENTITIES: usize = 40;
const QUERY_CHARS: usize = 400;

/// An order's spans with their text, less any secrets, and where they stand now.
pub(crate) fn read_spans(cx: &Context<'_>, view: &View, order: &Order) -> Result<Vec<Span>, Error> {
    let evidence = Evidence::of(cx, view, Depth::Thorough);
    let whole = std::cell::OnceCell::new();
    let read = |(written, number): (&String, usize)| {
        let pinned = Reference::parse(written).map_err(Error::usage)?;
        let reference = match evidence.judge(&pinned) {
            Verdict::Fresh => pinned,
            Verdict::Moved(now) => now,
            Verdict::Unavailable => {
                return Err(Cause::NotFound
                    .error(format!("{written} is not available here"))
                    .hint("run this inside its repository"));
            }
            _ => {
                return Err(Cause::CitationChanged
                    .error(format!("{} has changed since this order was made", pinned.path))
                    .hint("`rutter learn changes` starts the work again from the new text"));
            }
        };
        // A private key or a <private> span may reach over several spans.
        let whole = whole.get_or_init(|| {
            evidence
                .file(&reference.root, &reference.path)
                .map(|file| secrets::redact(&file.text))
                .unwrap_or_default()
        });
        let text = secrets::redact(&evidence.text(&reference).unwrap_or_default());
        let kept = text.lines().map(|line| if whole.contains(line) { line } else { "[redacted]" });
        Ok(Span {
            id: format!("s{number}"),
            reference: reference.to_string(),
            text: kept.collect::<Vec<_>>().join("\n").into(),
        })
    };
    order.spans.iter().zip(1..).map(read).collect()
}

/// The entities of `graph` that the spans name.
pub(crate) fn named_entities(graph: &Graph, spans: &[Span]) -> Vec<Entity> {
    let words = format!(
        "-{}-",
        slug(&spans.iter().map(|span| span.text.as_str()).collect::<Vec<_>>().join("\n"))
    );
    let is_named = |entity: &&Entity| {
        entity.names().any(|name| {
            words.contains(&if name.is_ascii() { format!("-{}-", slug(name)) } else { slug(name) })
        })
    };
    let is_clean = |entity: &&Entity| !entity.names().any(|name| secrets::has_any(name));
    graph.entities.values().filter(is_named).filter(is_clean).take(MOST_ENTITIES).cloned().collect()
}

pub(crate) fn is_of_project(view: &View, file: &str, order: &Order) -> bool {
    view.note(file).is_some_and(|parsed| parsed.note.frontmatter.text("project") == order.project)
}

/// The view's pending notes count too.
pub(crate) fn related(
    cx: &Context<'_>,
    view: &View,
    order: &Order,
    text: &str,
    most: usize,
) -> Result<Vec<Related>, Error> {
    let query = slug(&truncate(text, QUERY_CHARS)).replace('-', " ");
    if query.is_empty() {
        return Ok(Vec::new());
    }
    let (hits, _) =
        search::notes(cx, &view.vault, &view.pending_notes(), &query, Mode::Keyword, 5 * most)?;
    let registry = Registry::of(view);
    let page = |file: String| {
        let note = &view.note(&file)?.note;
        let is_open =
            !view.vault.is_private(&file) || order.private && is_of_project(view, &file, order);
        let is_page = view.vault.is_in(Role::Notes, &file)
            && path::is_markdown(&file)
            && !kinds::is_generated(note);
        let description = note
            .frontmatter
            .text("description")
            .map(|text| secrets::redact(&one_line(&text)).cut(200));
        (is_open && is_page && !note.is_superseded() && registry.cited_as(&file).is_none())
            .then(|| Related { title: note.title(&file).into(), description, path: file })
    };
    Ok(hits.into_iter().filter_map(page).take(most).collect())
}
