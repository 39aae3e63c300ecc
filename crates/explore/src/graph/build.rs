//! Builds the graph from a vault's links, citations and rows.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use rutter_context::{Context, Entity, Error, Graph, Links, ParsedNote, View};
use rutter_core::reference::{Part, Reference};
use rutter_core::row::Row;
use rutter_core::text::Lines;
use rutter_core::{path, row};
use rutter_index::graph::Network;

use super::{Edge, Node, NodeKind, NoteGraph, Sources, is_own_output, relation};

impl NoteGraph {
    pub(super) fn open(cx: &Context<'_>, sources: &Sources) -> Result<Self, Error> {
        Self::of(cx, sources, View::open(cx, &cx.vault()?)?)
    }

    /// Of the files that `view` shows.
    pub(super) fn of(cx: &Context<'_>, sources: &Sources, view: View) -> Result<Self, Error> {
        view.preload();
        let (mut nodes, written) =
            read(&view, &|file| view.vault.is_curated(file) && !path::is_template(file));

        let mut numbers = HashMap::default();
        nodes.retain(|node| {
            let next = numbers.len() as u32;
            *numbers.entry(node.id.clone()).or_insert(next) == next
        });
        let edges = written
            .iter()
            .filter_map(|edge| edge.with_ends(|id| numbers.get(id).copied()))
            .filter(|edge| edge.from != edge.to)
            .collect();
        // Meanings are looked up for the network's nodes, before its edges are all known.
        let network = Network::new(nodes.len(), []);
        let mut graph = Self { view, nodes, numbers, edges, network, degraded: None };
        if let Some(near) = sources.near.filter(|&near| near > 0) {
            let meanings = graph.meanings(cx)?;
            graph.edges.extend(meanings.nearest_edges(near));
            graph.degraded = meanings.degraded;
        }
        graph.network =
            Network::new(graph.nodes.len(), graph.edges.iter().map(|edge| (edge.from, edge.to)));
        Ok(graph)
    }
}

/// What the open files say. A node may come more than once, and an edge may lead to none.
fn read(view: &View, is_open: &impl Fn(&str) -> bool) -> (Vec<Node>, Vec<Edge<String>>) {
    let (tables, notes): (Vec<_>, Vec<_>) = view
        .notes_where(is_open)
        .filter(|(_, parsed)| !is_own_output(parsed))
        .partition(|(file, _)| path::is_rows(file));
    let rows = |kind: row::Kind| {
        let all = tables.iter().flat_map(|(_, parsed)| &parsed.note.rows);
        all.filter(move |row| row.kind() == kind && !row.is_retired())
    };
    let entities = Graph::of(view, is_open).entities.into_values();
    let entities: Vec<Entity> = entities.filter(|entity| !entity.retired).collect();

    let links = Links::new(view);
    let mut edges: Vec<Edge<String>> = notes
        .par_iter()
        .flat_map_iter(|(file, parsed)| edges_of_note(&links, file, parsed))
        .collect();
    edges.extend(rows(row::Kind::Edge).filter_map(edge_of_row));
    edges.extend(entities.iter().flat_map(edges_of_entity));
    edges.extend(rows(row::Kind::Entity).flat_map(citations_of_row));

    let note = |(file, parsed): &(&str, &ParsedNote)| Node {
        id: (*file).into(),
        label: parsed.note.title(file),
        kind: NodeKind::Note,
    };
    let entity = |entity: &Entity| Node {
        id: entity_id(&entity.id),
        label: entity.label.clone(),
        kind: NodeKind::Entity,
    };
    let outside = edges.iter().filter_map(cited_outside);
    let own = notes.iter().map(note).chain(entities.iter().map(entity));
    let nodes = own.chain(outside).chain(attachments(view, is_open, &edges)).collect();
    (nodes, edges)
}

/// The pictures, PDFs and the like among the notes, and every other file that an edge leads to.
fn attachments(view: &View, is_open: &impl Fn(&str) -> bool, edges: &[Edge<String>]) -> Vec<Node> {
    let named: HashSet<&str> = edges.iter().map(|edge| edge.to.as_str()).collect();
    let is_node = |file: &&str| {
        !path::is_note(file)
            && !path::is_rows(file)
            && (named.contains(file) || path::is_attachment(file) && is_open(file))
    };
    let node = |file: &str| Node {
        id: file.into(),
        label: path::file_name(file).into(),
        kind: NodeKind::Attachment,
    };
    view.paths().filter(is_node).map(node).collect()
}

fn entity_id(id: &str) -> String {
    format!("entity:{id}")
}

fn cited_id(cited: Reference) -> String {
    Reference { part: Part::Whole, pin: None, ..cited }.to_string()
}

/// The file of code or the session that `edge` cites.
fn cited_outside(edge: &Edge<String>) -> Option<Node> {
    let kind = match (edge.kind, edge.to.split_once(':')?.0) {
        ("citation", "repo") => NodeKind::Code,
        ("citation", "session") => NodeKind::Session,
        _ => return None,
    };
    Some(Node { id: edge.to.clone(), label: path::file_name(&edge.to).into(), kind })
}

fn edges_of_note(links: &Links<'_>, file: &str, parsed: &ParsedNote) -> Vec<Edge<String>> {
    let lines = Lines::new(&parsed.text);
    let linked = parsed.note.links.iter().filter_map(|link| {
        let to = links.target(file, link)?;
        let kind = if link.embed { "embed" } else { "link" };
        let relation = relation::of(parsed, &lines, link);
        Some(Edge::written(file.into(), to.into(), kind, relation.as_deref(), Some(link.line)))
    });
    let cited = parsed.citations().into_iter().filter_map(|citation| {
        let to = cited_id(citation.reference()?);
        Some(Edge::written(file.into(), to, "citation", None, Some(citation.line)))
    });
    linked.chain(cited).collect()
}

fn edge_of_row(row: &Row) -> Option<Edge<String>> {
    let (from, to) = (entity_id(row.text("from")?), entity_id(row.text("to")?));
    Some(Edge::written(from, to, "row", row.text("relation"), Some(row.line)))
}

fn edges_of_entity(entity: &Entity) -> Vec<Edge<String>> {
    let edge = |to, relation| Edge::written(entity_id(&entity.id), to, "row", Some(relation), None);
    let described = entity.page.iter().map(|page| edge(page.clone(), "described_in"));
    let doubtful =
        |other: &String| Edge { origin: "inferred", ..edge(entity_id(other), "possibly_same_as") };
    described.chain(entity.possibly_same_as.iter().map(doubtful)).collect()
}

fn citations_of_row(row: &Row) -> Vec<Edge<String>> {
    let edge = |cited| {
        let from = entity_id(row.id().unwrap_or_default());
        Edge::written(from, cited_id(cited), "citation", Some("named_in"), Some(row.line))
    };
    row.sources().into_iter().filter_map(|source| Reference::parse(source).ok()).map(edge).collect()
}
