//! `graph communities`: the clusters of the graph, named by what sets them apart.

use rutter_context::{Cx, Error, FAINT, Op, PLACE, Read, Reply, STRONG, Screen};
use rutter_core::text::count;
use rutter_index::graph::distinctive_names;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{NodeKind, NoteGraph, Sources};

const SHOWN_NOTES: usize = 3;

/// Find the clusters of linked notes, and name them
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Communities {
    /// The same seed gives the same communities [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    #[serde(flatten)]
    sources: Sources,
}

/// The communities of the graph.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Clusters {
    /// Of the undirected graph in which two nodes are joined at most once.
    modularity: f64,
    communities: Vec<Community>,
    /// The notes without any edge, which are in no community.
    unlinked: Vec<String>,
    degraded: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Community {
    label: String,
    /// The most central first.
    notes: Vec<String>,
}

pub(super) struct Partition {
    pub modularity: f64,
    /// The largest first, and within each the most central node.
    pub members: Vec<Vec<u32>>,
    pub labels: Vec<String>,
    /// By node.
    pub of: Vec<Option<usize>>,
}

impl NoteGraph {
    pub(super) fn partition(&self, seed: u64) -> Partition {
        let rutter_index::graph::Communities { mut members, modularity } =
            self.network.communities(seed);
        let mut of = vec![None; self.nodes.len()];
        for (community, nodes) in members.iter().enumerate() {
            nodes.iter().for_each(|&node| of[node as usize] = Some(community));
        }
        let inner_degree = |&node: &u32| {
            let neighbours = self.network.neighbours(node).iter();
            neighbours.filter(|&&other| of[other as usize] == of[node as usize]).count()
        };
        members.iter_mut().for_each(|nodes| {
            nodes.sort_by_cached_key(|node| std::cmp::Reverse(inner_degree(node)))
        });
        let about = |&node: &u32| {
            let node = self.node(node);
            let tags = self.view.note(&node.id).map(|parsed| parsed.note.tags.join("; "));
            let tags = tags.unwrap_or_default();
            let folder = rutter_core::path::file_name(rutter_core::path::parent(&node.id));
            (!matches!(node.kind, NodeKind::Session | NodeKind::Attachment))
                .then(|| format!("{}; {tags}; {folder}", node.label))
        };
        let texts = members.iter().map(|nodes| nodes.iter().filter_map(about).collect());
        let mut labels = distinctive_names(&texts.collect::<Vec<_>>());
        for (label, nodes) in labels.iter_mut().zip(&members).filter(|(label, _)| label.is_empty())
        {
            label.clone_from(&self.node(nodes[0]).label);
        }
        Partition { modularity, members, labels, of }
    }

    pub(super) fn notes_among(&self, nodes: &[u32]) -> Vec<u32> {
        nodes.iter().copied().filter(|&node| self.node(node).kind == NodeKind::Note).collect()
    }
}

impl Op for Communities {
    const NAME: &'static str = "graph communities";
    type Access = Read;
    type Reply = Clusters;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Clusters, Error> {
        let graph = NoteGraph::open(cx, &self.sources)?;
        let Partition { modularity, members, labels, of } = graph.partition(self.seed.unwrap_or(0));
        let path = |node: u32| graph.node(node).id.clone();
        let communities = labels.into_iter().zip(&members).map(|(label, nodes)| Community {
            label,
            notes: graph.notes_among(nodes).into_iter().map(path).collect(),
        });
        Ok(Clusters {
            modularity,
            communities: communities.filter(|one| !one.notes.is_empty()).collect(),
            unlinked: graph.notes().filter(|&node| of[node as usize].is_none()).map(path).collect(),
            degraded: graph.degraded.clone(),
        })
    }
}

impl Reply for Clusters {
    fn render(&self, screen: &Screen) -> String {
        let block = |one: &Community| {
            let notes = screen.line(FAINT, &format!("({})", count(one.notes.len(), "note")));
            let central = one.notes.iter().take(SHOWN_NOTES);
            let central: String =
                central.map(|note| format!("  {}", screen.line(PLACE, note))).collect();
            format!("{}  {notes}{central}", screen.paint(STRONG, &one.label))
        };
        let foot = format!(
            "Modularity {:.3}. {} without any link; --near 3 places notes by meaning too.\n",
            self.modularity,
            count(self.unlinked.len(), "note")
        );
        self.communities.iter().map(block).chain([foot]).collect()
    }

    fn notices(&self) -> Vec<String> {
        self.degraded.iter().cloned().collect()
    }
}
