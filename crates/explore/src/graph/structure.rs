//! `graph hubs`, `bridges`, `orphans` and `triangles`.

use rayon::prelude::*;
use rutter_context::{Cx, Error, FAINT, Op, Read, Reply, Screen, beyond_limit};
use rutter_core::text::count;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::communities::Partition;
use super::{Node, NodeKind, NoteGraph, Sources};

const DEFAULT_LIMIT: usize = 20;
/// Two hubs share many neighbours, and need no link.
const HUB_DEGREE: usize = 40;
const NAMED_NEIGHBOURS: usize = 3;

/// Nodes or pairs of them, best first.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Ranked {
    items: Vec<Item>,
    /// How many the limit left out.
    more: usize,
    degraded: Option<String>,
}

/// A node, or a pair of them, and why it is listed.
#[derive(Serialize, JsonSchema)]
pub(super) struct Item {
    #[serde(flatten)]
    pub node: Node,
    pub other: Option<Node>,
    pub score: f64,
    pub reason: String,
}

impl Ranked {
    /// `find` gives the first so many, and how many there are.
    fn of(
        graph: NoteGraph,
        limit: Option<usize>,
        find: impl FnOnce(&NoteGraph, usize) -> (Vec<Item>, usize),
    ) -> Self {
        let (items, all) = find(&graph, limit.unwrap_or(DEFAULT_LIMIT));
        Self { more: all - items.len(), items, degraded: graph.degraded }
    }
}

/// Defines an operation that lists nodes.
macro_rules! listing {
    ($(#[$help:meta])* $name:ident, $command:literal, $find:expr) => {
        $(#[$help])*
        #[derive(Default, clap::Args, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct $name {
            /// How many to list [default: 20]
            #[arg(short = 'n', long, value_name = "N")]
            limit: Option<usize>,
            #[command(flatten)]
            #[serde(flatten)]
            sources: Sources,
        }

        impl Op for $name {
            const NAME: &'static str = $command;
            type Access = Read;
            type Reply = Ranked;

            fn run(self, cx: &Cx<'_, Read>) -> Result<Ranked, Error> {
                Ok(Ranked::of(NoteGraph::open(cx, &self.sources)?, self.limit, $find))
            }
        }
    };
}

listing!(
    /// List the notes with the most connections
    Hubs, "graph hubs", NoteGraph::hubs
);

listing!(
    /// List the notes that hold communities together
    Bridges, "graph bridges", |graph, most| graph.bridges(&graph.partition(0), most)
);

listing!(
    /// List the notes to which nothing links
    Orphans, "graph orphans", NoteGraph::orphans
);

listing!(
    /// List pairs of notes that share many neighbours, and no link
    Triangles, "graph triangles", NoteGraph::triangles
);

impl NoteGraph {
    /// The best of `scored`, each made an item, and how many there are.
    pub(super) fn best<T>(
        &self,
        mut scored: Vec<(f64, T)>,
        most: usize,
        item: impl Fn(f64, &T) -> Item,
    ) -> (Vec<Item>, usize) {
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        (scored.iter().take(most).map(|(score, one)| item(*score, one)).collect(), scored.len())
    }

    pub(super) fn item(&self, node: u32, other: Option<u32>, score: f64, reason: String) -> Item {
        let other = other.map(|other| self.node(other).clone());
        Item { node: self.node(node).clone(), other, score, reason }
    }

    /// By node: how many others have an edge to it, and to how many it has one.
    fn degrees(&self) -> Vec<(usize, usize)> {
        let pairs: foldhash::HashSet<(u32, u32)> =
            self.edges.iter().map(|edge| (edge.from, edge.to)).collect();
        let mut degrees = vec![(0, 0); self.nodes.len()];
        for (from, to) in pairs {
            degrees[to as usize].0 += 1;
            degrees[from as usize].1 += 1;
        }
        degrees
    }

    pub(super) fn hubs(&self, most: usize) -> (Vec<Item>, usize) {
        let (degrees, linked) =
            (self.degrees(), self.network.nodes().filter(|&node| self.network.degree(node) > 0));
        let scored = linked.map(|node| (self.network.degree(node) as f64, node)).collect();
        self.best(scored, most, |score, &node| {
            let (incoming, outgoing) = degrees[node as usize];
            self.item(node, None, score, format!("{incoming} in, {outgoing} out"))
        })
    }

    pub(super) fn bridges(&self, partition: &Partition, most: usize) -> (Vec<Item>, usize) {
        let (shares, cuts) = (self.network.betweenness(), self.network.cut_points());
        let touched = |node: u32| {
            let neighbours = self.network.neighbours(node).iter();
            foldhash::HashSet::from_iter(neighbours.map(|&other| partition.of[other as usize]))
                .len()
        };
        let bridges =
            self.network.nodes().filter(|&node| cuts.contains(&node) || touched(node) > 1);
        let scored = bridges.map(|node| (shares[node as usize], node)).collect();
        self.best(scored, most, |share, &node| {
            let joins = match touched(node) {
                ..=1 => String::new(),
                several => format!("; joins {several} communities"),
            };
            let only = if cuts.contains(&node) { "; the only way to some notes" } else { "" };
            let reason = format!("on {:.1}% of shortest paths{joins}{only}", share * 100.0);
            self.item(node, None, share, reason)
        })
    }

    /// Those without any edge first.
    pub(super) fn orphans(&self, most: usize) -> (Vec<Item>, usize) {
        let degrees = self.degrees();
        let unlinked = self.notes().filter(|&node| degrees[node as usize].0 == 0);
        let scored = unlinked.map(|node| (f64::from(self.network.degree(node) == 0), node));
        self.best(scored.collect(), most, |score, &node| {
            let reason = match degrees[node as usize].1 {
                0 => "no link in or out".into(),
                outgoing => format!("{} out, none in", count(outgoing, "link")),
            };
            self.item(node, None, score, reason)
        })
    }

    pub(super) fn triangles(&self, most: usize) -> (Vec<Item>, usize) {
        let of = |a: u32| {
            let is_pair = |&(b, _): &(u32, f32)| {
                a < b
                    && self.network.degree(a).max(self.network.degree(b)) <= HUB_DEGREE
                    && self.node(b).kind == NodeKind::Note
                    && self.network.shared(a, b).nth(1).is_some()
            };
            let overlap = |b: u32, weight: f32| {
                f64::from(weight)
                    / ((self.network.degree(a) + self.network.degree(b)) as f64).sqrt()
            };
            let open = self.network.open_triangles(a).into_iter().filter(is_pair);
            let mut pairs: Vec<_> = open.map(|(b, weight)| (overlap(b, weight), (a, b))).collect();
            pairs.sort_by_key(|(_, pair)| *pair);
            pairs
        };
        let pairs = self.notes().collect::<Vec<_>>().into_par_iter().flat_map_iter(of).collect();
        self.best(pairs, most, |score, &(a, b)| {
            self.item(a, Some(b), score, self.shared_words(a, b).unwrap_or_default())
        })
    }

    /// The neighbours that two nodes share, the most particular first.
    pub(super) fn shared_words(&self, a: u32, b: u32) -> Option<String> {
        let mut shared: Vec<u32> = self.network.shared(a, b).collect();
        shared.sort_by_key(|&node| self.network.degree(node));
        let names: Vec<String> = shared
            .iter()
            .take(NAMED_NEIGHBOURS)
            .map(|&node| format!("“{}”", rutter_core::text::truncate(&self.node(node).label, 50)))
            .collect();
        let more = if shared.len() > names.len() {
            format!(" and {} more", shared.len() - names.len())
        } else {
            String::new()
        };
        (!shared.is_empty()).then(|| format!("both are joined to {}{more}", names.join(", ")))
    }
}

impl Item {
    pub fn lines(&self, screen: &Screen) -> String {
        let reason = screen.paint(FAINT, &self.reason);
        match &self.other {
            None => format!("{}  ({reason})\n", self.node.shown(screen)),
            Some(other) => format!(
                "{}\n  ↔ {}\n{}\n",
                self.node.shown(screen),
                other.shown(screen),
                screen.indent(&format!("    {reason}"), "")
            ),
        }
    }
}

impl Reply for Ranked {
    fn render(&self, screen: &Screen) -> String {
        self.items.iter().map(|item| item.lines(screen)).collect()
    }

    fn notices(&self) -> Vec<String> {
        let none = (self.items.len() + self.more == 0).then(|| "there is none".into());
        let more = beyond_limit(self.more);
        none.into_iter().chain(more).chain(self.degraded.clone()).collect()
    }
}
