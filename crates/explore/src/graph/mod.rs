//! `graph`: how notes, attachments, entities, code and sessions are connected.

mod build;
mod communities;
mod export;
mod links;
mod meaning;
mod mentions;
mod relation;
mod report;
mod structure;
mod suggest;

use foldhash::HashMap;
use rutter_context::{Cause, Context, Error, FAINT, PLACE, ParsedNote, Screen, View, kinds};
use rutter_core::reference::{Reference, Root};
use rutter_core::text::truncate;
use rutter_evidence::show;
use rutter_index::graph::Network;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use report::TYPE;

pub(crate) use communities::Communities;
pub(crate) use export::Export;
pub(crate) use links::{Backlinks, Neighbours, Route};
pub(crate) use mentions::Mentions;
pub(crate) use report::Report;
pub(crate) use structure::{Bridges, Hubs, Orphans, Triangles};
pub(crate) use suggest::Suggest;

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
    /// A PDF, a picture, or any other file of the vault that a note links to.
    Attachment,
    Entity,
    /// A file of a repository that a note cites.
    Code,
    Session,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Node {
    /// A file's path, `entity:ID`, `repo:PROJECT/PATH` or `session:ID`.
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
struct NoteGraph {
    view: View,
    nodes: Vec<Node>,
    numbers: HashMap<String, u32>,
    edges: Vec<Edge<u32>>,
    network: Network,
    degraded: Option<String>,
}

/// Whether rutter wrote the page. It is left out of the graph, since it links to everything.
fn is_own_output(parsed: &ParsedNote) -> bool {
    kinds::is_generated(&parsed.note)
        || parsed.note.frontmatter.word("type").is_some_and(|kind| kind == TYPE)
}

impl NoteGraph {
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
                Cause::NotFound
                    .error(format!("{file} is not in the graph, which holds the curated notes"))
                    .hint("`rutter graph backlinks` takes any file")
            }),
            Err(error) => as_entity().ok_or(error),
        }
    }
}

fn note_path(cx: &Context<'_>, view: &View, given: &str) -> Result<String, Error> {
    let reference = Reference { root: Root::ThisVault, ..show::parse(given.trim())? };
    Ok(show::find(cx, &view.vault, &reference)?.path)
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
        let Self { kind, origin, line, .. } = *self;
        let (from, to) = (end(&self.from)?, end(&self.to)?);
        Some(Edge { from, to, kind, relation: self.relation.clone(), origin, line })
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
