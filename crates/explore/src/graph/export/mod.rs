//! `graph export`: the whole graph, for other tools.

mod canvas;
mod cypher;
mod fields;
mod graphml;

use rutter_context::{Audience, Cx, Error, Op, Read, Reply, Screen, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::fields::{EDGE_FIELDS, NODE_FIELDS, plain};
use super::{Edge, Node, NoteGraph, Sources};

/// Print the graph as JSON, JSONL, CSV, GraphML, Cypher or an Obsidian canvas
///
/// `rutter ui --export FILE` writes it as one HTML file.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Export {
    /// The form of the text [default: json]
    #[arg(long)]
    format: Option<Format>,
    /// Include private notes, which an export leaves out since it is made to be passed on
    #[arg(long)]
    private: bool,
    #[command(flatten)]
    #[serde(flatten)]
    sources: Sources,
}

#[derive(Default, Clone, Copy, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Format {
    #[default]
    Json,
    /// A node or an edge to a line, told apart by `type`
    Jsonl,
    /// The edges
    Csv,
    /// The nodes
    CsvNodes,
    Graphml,
    /// Statements for Neo4j
    Cypher,
    /// JSON Canvas; save it in the vault as NAME.canvas
    Canvas,
}

/// The whole graph.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Exported {
    nodes: Vec<Placed>,
    edges: Vec<Edge<String>>,
    /// The labels, by number.
    communities: Vec<String>,
    modularity: f64,
    degraded: Option<String>,
    #[serde(skip)]
    format: Format,
}

#[derive(Serialize, JsonSchema)]
struct Placed {
    #[serde(flatten)]
    node: Node,
    community: Option<usize>,
    degree: usize,
}

impl Op for Export {
    const NAME: &'static str = "graph export";
    type Access = Read;
    type Reply = Exported;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Exported, Error> {
        let view = View::open(cx, &cx.vault()?)?;
        let view = if self.private { view } else { view.for_audience(Audience::SHARED) };
        let graph = NoteGraph::of(cx, &self.sources, view)?;
        let partition = graph.partition(0);
        let placed = |node: u32| Placed {
            node: graph.node(node).clone(),
            community: partition.of[node as usize],
            degree: graph.network.degree(node),
        };
        Ok(Exported {
            nodes: graph.network.nodes().map(placed).collect(),
            edges: graph.edges.iter().map(|edge| graph.named(edge)).collect(),
            modularity: partition.modularity,
            communities: partition.labels,
            degraded: graph.degraded.clone(),
            format: self.format.unwrap_or_default(),
        })
    }
}

fn table(rows: &[Value], keys: &[&str], fields: [(&str, &str); 4]) -> String {
    let columns: Vec<&str> = keys.iter().copied().chain(fields.map(|(name, _)| name)).collect();
    // A spreadsheet would run a title that starts like a formula.
    let cell = |text: String| {
        if text.starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    let cells = rows
        .iter()
        .map(|row| columns.iter().map(|column| cell(plain(&row[column]))).collect::<Vec<_>>());
    // Writing to memory cannot fail.
    let _ = std::iter::once(columns.iter().map(ToString::to_string).collect())
        .chain(cells)
        .try_for_each(|cells| writer.write_record(cells));
    String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default()
}

impl Reply for Exported {
    fn render(&self, _: &Screen) -> String {
        let whole = json!(self);
        let [nodes, edges] =
            ["nodes", "edges"].map(|list| whole[list].as_array().map_or(&[][..], Vec::as_slice));
        let typed = |kind: &str, row: &Value| {
            let mut row = row.clone();
            row["type"] = kind.into();
            format!("{row}\n")
        };
        match self.format {
            Format::Json => format!("{whole}\n"),
            Format::Jsonl => nodes
                .iter()
                .map(|row| typed("node", row))
                .chain(edges.iter().map(|row| typed("edge", row)))
                .collect(),
            Format::Csv => table(edges, &["from", "to"], EDGE_FIELDS),
            Format::CsvNodes => table(nodes, &["id"], NODE_FIELDS),
            Format::Graphml => graphml::text(nodes, edges),
            Format::Cypher => cypher::text(nodes, edges),
            Format::Canvas => canvas::text(nodes, edges, &self.communities),
        }
    }

    fn notices(&self) -> Vec<String> {
        self.degraded.iter().cloned().collect()
    }
}
