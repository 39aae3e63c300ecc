//! `graph`: how notes, entities, code and sessions are connected.

mod communities;
mod export;
mod links;
mod meaning;
mod mentions;
mod relation;
mod report;
mod structure;
mod suggest;

pub(crate) use communities::Communities;
pub(crate) use export::Export;
use foldhash::HashMap;
pub(crate) use links::{Backlinks, Neighbours, Route};
pub(crate) use mentions::Mentions;
use rayon::prelude::*;
pub(crate) use report::Report;
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::text::{Lines, truncate};
use rutter_core::{path, row};
use rutter_index::graph::Network;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(crate) use structure::{Bridges, Hubs, Orphans, Triangles};
pub(crate) use suggest::Suggest;

use crate::context::Context;
use crate::screen::{FAINT, PLACE};
use crate::standpoint::Reader;
use crate::view::{self, Links, Reading, View};
use crate::{Error, Screen, generated, show};

const TITLE_CHARS: usize = 90;

/// Which edges there are.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Sources {
    /// Also join each note to this many that are closest in meaning, by inferred edges
    #[arg(long, value_name = "N")]
    near: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum NodeKind {
    Note,
    Entity,
    /// A file of a repository that a note cites.
    Code,
    Session,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Node {
    /// A note's path, `entity:ID`, `repo:PROJECT/PATH` or `session:ID`.
    id: String,
    label: String,
    kind: NodeKind,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Edge<End> {
    from: End,
    to: End,
    /// `link`, `embed`, `citation`, `row` or `similar`.
    kind: &'static str,
    /// How they are related, if that is said.
    relation: Option<String>,
    /// `written` or `inferred`.
    origin: &'static str,
    /// Where it is written: in the note `from`, or in a file of rows.
    line: Option<u32>,
}

/// The graph of a vault's curated notes, as far as the caller may read them.
struct Web {
    view: View,
    nodes: Vec<Node>,
    numbers: HashMap<String, u32>,
    edges: Vec<Edge<u32>>,
    network: Network,
    degraded: Option<String>,
}

/// A page that lists the others would join them all.
fn is_own_output(reading: &Reading) -> bool {
    generated::is_generated(&reading.note)
        || reading.note.frontmatter.text("type").is_some_and(|kind| kind == report::TYPE)
}

impl Web {
    fn open(cx: &Context<'_>, sources: &Sources) -> Result<Self, Error> {
        Self::of(cx, sources, |_, _| true)
    }

    fn of(
        cx: &Context<'_>,
        sources: &Sources,
        wanted: impl Fn(&View, &str) -> bool,
    ) -> Result<Self, Error> {
        let view = View::open(&cx.vault()?)?;
        view.preload();
        let mut web = Self {
            view,
            nodes: Vec::new(),
            numbers: HashMap::default(),
            edges: Vec::new(),
            network: Network::new(0, []),
            degraded: None,
        };
        let (view, reader) = (&web.view, Reader::new(cx, &web.view.vault));
        let is_open = |file: &str| {
            view.vault.is_curated(file)
                && !path::is_template(file)
                && wanted(view, file)
                && reader.may_read_in(view, file)
        };
        let (rows, notes): (Vec<_>, Vec<_>) = view
            .notes_where(is_open)
            .filter(|(_, reading)| !is_own_output(reading))
            .partition(|(file, _)| path::is_rows(file));
        let entities = view::Graph::of(view, is_open)
            .entities
            .into_values()
            .filter(|entity| !entity.retired)
            .collect::<Vec<_>>();

        let links = Links::new(view);
        let mut written: Vec<Edge<String>> = notes
            .par_iter()
            .flat_map_iter(|(file, reading)| edges_of(&links, file, reading))
            .collect();
        let entity_id = |id: &str| format!("entity:{id}");
        for row in rows
            .iter()
            .flat_map(|(_, reading)| &reading.note.rows)
            .filter(|row| row.kind() == row::Kind::Edge && !row.is_retired())
        {
            let ends = row.text("from").zip(row.text("to"));
            written.extend(ends.map(|(from, to)| {
                Edge::written(
                    entity_id(from),
                    entity_id(to),
                    "row",
                    row.text("relation"),
                    Some(row.line),
                )
            }));
        }
        for entity in &entities {
            let id = entity_id(&entity.id);
            written.extend(entity.page.iter().map(|page| {
                Edge::written(id.clone(), page.clone(), "row", Some("described_in"), None)
            }));
            let doubtful = |other: &String| Edge {
                origin: "inferred",
                ..Edge::written(id.clone(), entity_id(other), "row", Some("possibly_same_as"), None)
            };
            written.extend(entity.possibly_same_as.iter().map(doubtful));
        }
        for row in rows
            .iter()
            .flat_map(|(_, reading)| &reading.note.rows)
            .filter(|row| row.kind() == row::Kind::Entity && !row.is_retired())
        {
            let cited =
                row.sources().into_iter().filter_map(|source| Reference::parse(source).ok());
            written.extend(cited.map(|cited| {
                Edge::written(
                    entity_id(row.id().unwrap_or_default()),
                    node_id(cited),
                    "citation",
                    Some("named_in"),
                    Some(row.line),
                )
            }));
        }

        let note = |(file, reading): &(&str, &Reading)| Node {
            id: (*file).into(),
            label: reading.note.title(file),
            kind: NodeKind::Note,
        };
        let entity = |entity: &view::Entity| Node {
            id: entity_id(&entity.id),
            label: entity.label.clone(),
            kind: NodeKind::Entity,
        };
        let outside = written.iter().filter(|edge| edge.kind == "citation").filter_map(|edge| {
            let kind = [("repo:", NodeKind::Code), ("session:", NodeKind::Session)]
                .into_iter()
                .find(|(root, _)| edge.to.starts_with(root))?
                .1;
            Some(Node { id: edge.to.clone(), label: path::file_name(&edge.to).into(), kind })
        });
        for node in notes.iter().map(note).chain(entities.iter().map(entity)).chain(outside) {
            if !web.numbers.contains_key(&node.id) {
                web.numbers.insert(node.id.clone(), web.nodes.len() as u32);
                web.nodes.push(node);
            }
        }
        web.edges = written
            .iter()
            .filter_map(|edge| edge.with_ends(|id| web.numbers.get(id).copied()))
            .filter(|edge| edge.from != edge.to)
            .collect();
        if let Some(near) = sources.near.filter(|&near| near > 0) {
            let meanings = web.meanings(cx)?;
            web.edges.extend(meanings.nearest_edges(near));
            web.degraded = meanings.degraded;
        }
        web.network =
            Network::new(web.nodes.len(), web.edges.iter().map(|edge| (edge.from, edge.to)));
        Ok(web)
    }

    fn node(&self, number: u32) -> &Node {
        &self.nodes[number as usize]
    }

    fn notes(&self) -> impl Iterator<Item = u32> {
        self.network.nodes().filter(|&number| self.node(number).kind == NodeKind::Note)
    }

    fn named(&self, edge: &Edge<u32>) -> Edge<String> {
        let (from, to) = (self.node(edge.from).id.clone(), self.node(edge.to).id.clone());
        Edge {
            origin: edge.origin,
            ..Edge::written(from, to, edge.kind, edge.relation.as_deref(), edge.line)
        }
    }

    /// A note as for `show`, or an entity by its id or label.
    fn find(&self, cx: &Context<'_>, given: &str) -> Result<u32, Error> {
        let as_entity = || {
            self.numbers.get(&format!("entity:{given}")).copied().or_else(|| {
                self.network.nodes().find(|&number| {
                    self.node(number).kind != NodeKind::Note
                        && self.node(number).label.eq_ignore_ascii_case(given)
                })
            })
        };
        if let Some(&number) = self.numbers.get(given) {
            return Ok(number);
        }
        match note_path(cx, &self.view, given) {
            Ok(file) => self.numbers.get(&file).copied().ok_or_else(|| {
                Error::failure(
                    "not-found",
                    format!("{file} is not in the graph, which holds the curated notes"),
                )
                .hint("`rutter graph backlinks` takes any file")
            }),
            Err(error) => as_entity().ok_or(error),
        }
    }
}

fn note_path(cx: &Context<'_>, view: &View, given: &str) -> Result<String, Error> {
    Ok(show::find(
        cx,
        &view.vault,
        &Reference { root: Root::ThisVault, ..show::parse(given.trim())? },
    )?
    .path)
}

fn node_id(cited: Reference) -> String {
    Reference { part: Part::Whole, pin: None, ..cited }.to_string()
}

fn edges_of(links: &Links<'_>, file: &str, reading: &Reading) -> Vec<Edge<String>> {
    let lines = Lines::new(&reading.text);
    let linked = reading.note.links.iter().filter_map(|link| {
        let (to, relation) = (links.target(file, link)?, relation::of(reading, &lines, link));
        Some(Edge::written(
            file.into(),
            to.into(),
            if link.embed { "embed" } else { "link" },
            relation.as_deref(),
            Some(link.line),
        ))
    });
    let cited = reading.citations().into_iter().filter_map(|one| {
        Some(Edge::written(
            file.into(),
            node_id(one.reference()?),
            "citation",
            None,
            Some(one.line),
        ))
    });
    linked.chain(cited).collect()
}

impl<End> Edge<End> {
    fn written(
        from: End,
        to: End,
        kind: &'static str,
        relation: Option<&str>,
        line: Option<u32>,
    ) -> Self {
        Self { from, to, kind, relation: relation.map(Into::into), origin: "written", line }
    }

    fn with_ends<New>(&self, end: impl Fn(&End) -> Option<New>) -> Option<Edge<New>> {
        Some(Edge {
            origin: self.origin,
            ..Edge::written(
                end(&self.from)?,
                end(&self.to)?,
                self.kind,
                self.relation.as_deref(),
                self.line,
            )
        })
    }

    fn words(&self) -> String {
        let inferred = if self.origin == "inferred" { ", inferred" } else { "" };
        format!("{}{inferred}", self.relation.as_deref().unwrap_or(self.kind))
    }
}

impl Node {
    /// Its id, and its label unless that only repeats the file's name.
    fn shown(&self, screen: &Screen) -> String {
        let repeats =
            rutter_core::text::slug(&self.id).contains(&rutter_core::text::slug(&self.label));
        let label = if repeats {
            String::new()
        } else {
            screen.paint(FAINT, &format!("  {}", truncate(&self.label, TITLE_CHARS)))
        };
        screen.paint(PLACE, &self.id) + &label
    }
}
