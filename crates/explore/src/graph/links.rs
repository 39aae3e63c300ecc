//! `graph backlinks`, `graph neighbours` and `graph path`.

use rutter_context::{Cx, Error, FAINT, Links, Op, PLACE, Read, Reply, Screen, View, beyond_limit};
use rutter_core::text::{Lines, one_line, printable, truncate};
use rutter_index::without_markup;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Edge, Node, NoteGraph, Sources, note_path, relation};

const CONTEXT_CHARS: usize = 200;
const DEFAULT_NEIGHBOURS: usize = 50;

/// List the links to a note, each with its line
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Backlinks {
    /// A path, a name or a [[wikilink]]
    note: String,
}

/// The links to one note.
#[derive(Serialize, JsonSchema)]
pub(crate) struct LinkList {
    note: String,
    links: Vec<Backlink>,
}

#[derive(Serialize, JsonSchema)]
struct Backlink {
    path: String,
    line: u32,
    title: String,
    /// The words of that line.
    text: String,
    relation: Option<String>,
}

impl Op for Backlinks {
    const NAME: &'static str = "graph backlinks";
    type Access = Read;
    type Reply = LinkList;

    fn run(self, cx: &Cx<'_, Read>) -> Result<LinkList, Error> {
        let view = View::open(cx, &cx.vault()?)?;
        let note = note_path(cx, &view, &self.note)?;
        view.preload();
        let (resolver, mut links) = (Links::new(&view), Vec::new());
        for (file, parsed) in view.notes_where(|file| !rutter_core::path::is_proposal(file)) {
            let to_it =
                parsed.note.links.iter().filter(|link| resolver.target(file, link) == Some(&note));
            for link in to_it {
                let lines = Lines::new(&parsed.text);
                let text =
                    truncate(&one_line(&without_markup(lines.line(link.line))), CONTEXT_CHARS)
                        .into_owned();
                links.push(Backlink {
                    path: file.into(),
                    line: link.line,
                    title: parsed.note.title(file),
                    text,
                    relation: relation::of(parsed, &lines, link),
                });
            }
        }
        links.dedup_by(|a, b| (&a.path, a.line) == (&b.path, b.line));
        Ok(LinkList { note, links })
    }
}

impl Reply for LinkList {
    fn render(&self, screen: &Screen) -> String {
        let entry = |link: &Backlink| {
            let place = screen.line(PLACE, &format!("{}:{}", link.path, link.line));
            place + &screen.indent(&format!("  {}", link.text), "") + "\n"
        };
        self.links.iter().map(entry).collect()
    }

    fn notices(&self) -> Vec<String> {
        let advice = "`rutter graph suggest` finds notes that could";
        let none =
            self.links.is_empty().then(|| format!("nothing links to {}; {advice}", self.note));
        Vec::from_iter(none)
    }
}

/// List what a note or an entity is joined to, or walk further from it
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Neighbours {
    /// A note, or an entity's id or label
    note: String,
    /// How many steps to walk [default: 1]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// Which way to follow edges [default: both]
    #[arg(long)]
    direction: Option<Direction>,
    /// Only edges of this relation or kind, such as `extends` or `citation`
    #[arg(long, value_name = "NAME")]
    relation: Option<String>,
    /// How many to list [default: 50]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    sources: Sources,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    /// To what it links to
    Out,
    /// To what links to it
    In,
    Both,
}

/// The nodes that were reached from one node.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Walk {
    start: Node,
    /// For a walk, each step stands below the one that led to it.
    steps: Vec<Step>,
    /// How many the limit left out.
    more: usize,
    degraded: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Step {
    #[serde(flatten)]
    node: Node,
    depth: u32,
    /// The edge by which it was reached.
    edge: Edge<String>,
}

impl NoteGraph {
    /// Those with a relation first, since they say more.
    fn edges_at(&self) -> Vec<Vec<&Edge<u32>>> {
        let mut at = vec![Vec::new(); self.nodes.len()];
        for edge in &self.edges {
            [edge.from, edge.to].into_iter().for_each(|end| at[end as usize].push(edge));
        }
        for (edges, node) in at.iter_mut().zip(0..) {
            edges.sort_by_key(|edge| {
                (edge.origin != "written", edge.from != node, edge.relation.is_none())
            });
        }
        at
    }
}

impl Op for Neighbours {
    const NAME: &'static str = "graph neighbours";
    type Access = Read;
    type Reply = Walk;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Walk, Error> {
        let graph = NoteGraph::open(cx, &self.sources)?;
        let (start, at) = (graph.find(cx, &self.note)?, graph.edges_at());
        let mut seen = foldhash::HashSet::from_iter([start]);
        // Each reached node with its way from the start, by which the list is sorted into a tree.
        let (mut reached, mut next) = (vec![(Vec::<usize>::new(), start, None)], 0);
        while let Some((way, here, _)) = reached
            .get(next)
            .cloned()
            .filter(|(way, ..)| way.len() < self.depth.unwrap_or(1) as usize)
        {
            for edge in &at[here as usize] {
                let (other, direction) = if edge.from == here {
                    (edge.to, Direction::Out)
                } else {
                    (edge.from, Direction::In)
                };
                let is_wanted = self
                    .direction
                    .is_none_or(|wanted| wanted == direction || wanted == Direction::Both)
                    && self.relation.as_deref().is_none_or(|name| {
                        edge.kind == name || edge.relation.as_deref() == Some(name)
                    });
                if is_wanted && seen.insert(other) {
                    reached.push(([&way[..], &[reached.len()]].concat(), other, Some(edge)));
                }
            }
            next += 1;
        }
        let kept = self.limit.unwrap_or(DEFAULT_NEIGHBOURS).saturating_add(1);
        let more = reached.split_off(reached.len().min(kept)).len();
        reached.sort_by(|a, b| a.0.cmp(&b.0));
        let steps = reached.iter().filter_map(|(way, node, edge)| {
            Some(Step {
                node: graph.node(*node).clone(),
                depth: way.len() as u32,
                edge: graph.named((*edge)?),
            })
        });
        let (start, steps) = (graph.node(start).clone(), steps.collect());
        Ok(Walk { start, steps, more, degraded: graph.degraded.clone() })
    }
}

/// Show the shortest way between two notes
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Route {
    /// A note, or an entity's id or label
    from: String,
    /// Another
    to: String,
    #[command(flatten)]
    #[serde(flatten)]
    sources: Sources,
}

impl Op for Route {
    const NAME: &'static str = "graph path";
    type Access = Read;
    type Reply = Walk;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Walk, Error> {
        let graph = NoteGraph::open(cx, &self.sources)?;
        let (from, to, at) =
            (graph.find(cx, &self.from)?, graph.find(cx, &self.to)?, graph.edges_at());
        let step = |(pair, depth): (&[u32], u32)| {
            let edge = at[pair[0] as usize]
                .iter()
                .find(|edge| edge.from == pair[1] || edge.to == pair[1])?;
            Some(Step { node: graph.node(pair[1]).clone(), depth, edge: graph.named(edge) })
        };
        let way = graph.network.path(from, to).unwrap_or_default();
        let steps = way.windows(2).zip(1..).filter_map(step).collect();
        let start = graph.node(from).clone();
        Ok(Walk { start, steps, more: 0, degraded: graph.degraded.clone() })
    }
}

impl Reply for Walk {
    fn render(&self, screen: &Screen) -> String {
        let line = |step: &Step| {
            let arrow = if step.edge.to == step.node.id { "→" } else { "←" };
            format!(
                "{}{arrow} {}  {}\n",
                "  ".repeat(step.depth as usize),
                step.node.shown(screen),
                screen.paint(FAINT, &format!("({})", printable(&step.edge.words())))
            )
        };
        format!("{}\n{}", self.start.shown(screen), self.steps.iter().map(line).collect::<String>())
    }

    fn notices(&self) -> Vec<String> {
        let none = self
            .steps
            .is_empty()
            .then(|| "no edge leads there; --near 3 also follows likeness of meaning".into());
        let more = beyond_limit(self.more);
        none.into_iter().chain(more).chain(self.degraded.clone()).collect()
    }
}
