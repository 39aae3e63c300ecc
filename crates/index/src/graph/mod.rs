//! Algorithms over an undirected graph of numbered nodes.

mod communities;
mod names;

use std::collections::VecDeque;

pub use communities::Communities;
pub use names::distinctive_names;
use petgraph::algo::articulation_points::articulation_points;
use petgraph::graph::UnGraph;
use rayon::prelude::*;

/// Betweenness is estimated from this many starting points.
const SAMPLED_STARTS: usize = 512;
/// A walk that keeps returning to its start does so with this chance at each step.
const RESTART: f32 = 0.3;
const WALK_STEPS: usize = 5;

/// Two nodes are joined once, however many edges run between them.
pub struct Network {
    neighbours: Vec<Vec<u32>>,
}

impl Network {
    pub fn new(nodes: usize, edges: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let mut neighbours = vec![Vec::new(); nodes];
        for (a, b) in edges.into_iter().filter(|(a, b)| a != b) {
            neighbours[a as usize].push(b);
            neighbours[b as usize].push(a);
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        Self { neighbours }
    }

    pub fn nodes(&self) -> std::ops::Range<u32> {
        0..self.neighbours.len() as u32
    }

    pub fn neighbours(&self, node: u32) -> &[u32] {
        &self.neighbours[node as usize]
    }

    pub fn degree(&self, node: u32) -> usize {
        self.neighbours(node).len()
    }

    pub fn joins(&self, a: u32, b: u32) -> bool {
        self.neighbours(a).binary_search(&b).is_ok()
    }

    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> {
        self.nodes().flat_map(move |a| {
            self.neighbours(a).iter().filter(move |&&b| a < b).map(move |&b| (a, b))
        })
    }

    pub fn shared(&self, a: u32, b: u32) -> impl Iterator<Item = u32> {
        self.neighbours(a).iter().copied().filter(move |&other| self.joins(b, other))
    }

    /// Of equally short paths, the one past the fewest hubs, since an index joins everything.
    pub fn path(&self, from: u32, to: u32) -> Option<Vec<u32>> {
        let graph = self.for_petgraph();
        let step = 1 + 2 * self.neighbours.iter().map(Vec::len).sum::<usize>();
        let cost = |edge: petgraph::graph::EdgeReference<'_, ()>| {
            step + self.degree(petgraph::visit::EdgeRef::target(&edge).index() as u32)
        };
        let (_, nodes) = petgraph::algo::astar(
            &graph,
            from.into(),
            |node| node.index() as u32 == to,
            cost,
            |_| 0,
        )?;
        Some(nodes.into_iter().map(|node| node.index() as u32).collect())
    }

    /// The nodes without which their part of the graph would fall apart.
    pub fn cut_points(&self) -> foldhash::HashSet<u32> {
        articulation_points(&self.for_petgraph())
            .into_iter()
            .map(|node| node.index() as u32)
            .collect()
    }

    fn for_petgraph(&self) -> UnGraph<(), ()> {
        let mut graph = UnGraph::default();
        self.nodes().for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(self.edges());
        graph
    }

    /// By node: the share of shortest paths that pass through it (Brandes's algorithm).
    pub fn betweenness(&self) -> Vec<f64> {
        let size = self.neighbours.len();
        let starts: Vec<u32> = self.nodes().step_by(size.div_ceil(SAMPLED_STARTS).max(1)).collect();
        let from = |&start: &u32| {
            let (mut distance, mut paths, mut share) =
                (vec![u32::MAX; size], vec![0.0; size], vec![0.0; size]);
            (distance[start as usize], paths[start as usize]) = (0, 1.0);
            let (mut waiting, mut order) = (VecDeque::from([start as usize]), Vec::new());
            while let Some(here) = waiting.pop_front() {
                order.push(here);
                for next in self.neighbours[here].iter().map(|&next| next as usize) {
                    if distance[next] == u32::MAX {
                        distance[next] = distance[here] + 1;
                        waiting.push_back(next);
                    }
                    if distance[next] == distance[here] + 1 {
                        paths[next] += paths[here];
                    }
                }
            }
            for &here in order[1..].iter().rev() {
                let onward = self.neighbours[here]
                    .iter()
                    .map(|&next| next as usize)
                    .filter(|&next| distance[next] == distance[here] + 1);
                share[here] =
                    onward.map(|next| paths[here] / paths[next] * (1.0 + share[next])).sum::<f64>();
            }
            share
        };
        let mut total = vec![0.0; size];
        // Summed in order, so that the result does not depend on the threads.
        for some in starts.chunks(32) {
            for shares in some.par_iter().map(from).collect::<Vec<_>>() {
                total
                    .iter_mut()
                    .zip(shares)
                    .for_each(|(total, share)| *total += share / (starts.len() * size) as f64);
            }
        }
        total
    }

    /// By node: how much of its time a short random walk from `start` spends there.
    pub fn nearness(&self, start: u32) -> Vec<f32> {
        let size = self.neighbours.len();
        let (mut walkers, mut visits) = (vec![0.0; size], vec![0.0; size]);
        walkers[start as usize] = 1.0;
        for _ in 0..WALK_STEPS {
            let mut next = vec![0.0; size];
            for (neighbours, &here) in
                self.neighbours.iter().zip(&walkers).filter(|(_, here)| **here > 0.0)
            {
                neighbours.iter().for_each(|&other| {
                    next[other as usize] += (1.0 - RESTART) * here / neighbours.len() as f32
                });
            }
            visits.iter_mut().zip(&next).for_each(|(visits, more)| *visits += RESTART * more);
            walkers = next;
        }
        visits
    }

    /// Each node two steps from `node` and not joined to it, with the Adamic-Adar weight of the
    /// neighbours that they share: a hub counts for little.
    pub fn open_triangles(&self, node: u32) -> foldhash::HashMap<u32, f32> {
        let mut weights = foldhash::HashMap::default();
        for &middle in self.neighbours(node) {
            for &far in
                self.neighbours(middle).iter().filter(|&&far| far != node && !self.joins(node, far))
            {
                *weights.entry(far).or_default() += (self.degree(middle) as f32).ln().recip();
            }
        }
        weights
    }
}
