//! Communities by the Leiden algorithm, seeded so that one graph always gives the same ones.

use leiden_rs::{GraphDataBuilder, Leiden, LeidenConfig};
use rayon::prelude::*;

use super::Network;

/// The best of this many runs is kept.
const RUNS: u64 = 4;

/// The groups of densely linked nodes in a graph.
#[derive(Default)]
pub struct Communities {
    /// The largest first. A node without neighbours is in none.
    pub members: Vec<Vec<u32>>,
    pub modularity: f64,
}

impl Network {
    pub fn communities(&self, seed: u64) -> Communities {
        let mut builder = GraphDataBuilder::new(self.nodes().len());
        let added = self
            .edges()
            .try_for_each(|(a, b)| builder.add_edge(a as usize, b as usize, 1.0).map(drop));
        let Some(graph) =
            added.and_then(|()| builder.build()).ok().filter(|_| self.edges().next().is_some())
        else {
            return Communities::default();
        };
        let run = |run: u64| {
            let config = LeidenConfig {
                seed: Some(seed.wrapping_mul(RUNS).wrapping_add(run)),
                ..LeidenConfig::default()
            };
            Some(self.grouped(Leiden::new(config).run(&graph).ok()?.partition.as_slice()))
        };
        let all: Vec<Communities> = (0..RUNS).into_par_iter().filter_map(run).collect();
        all.into_iter().max_by(|a, b| a.modularity.total_cmp(&b.modularity)).unwrap_or_default()
    }

    fn grouped(&self, community_of: &[usize]) -> Communities {
        let of = |node: u32| community_of[node as usize];
        let mut linked: Vec<u32> = self.nodes().filter(|&node| self.degree(node) > 0).collect();
        linked.sort_by_key(|&node| of(node));
        let mut members: Vec<Vec<u32>> =
            linked.chunk_by(|&a, &b| of(a) == of(b)).map(Into::into).collect();
        members.sort_by_key(|nodes| (std::cmp::Reverse(nodes.len()), nodes[0]));
        let edges = self.edges().count() as f64;
        let inside = self.edges().filter(|&(a, b)| of(a) == of(b)).count() as f64;
        let expected = |nodes: &Vec<u32>| {
            (nodes.iter().map(|&node| self.degree(node)).sum::<usize>() as f64 / (2.0 * edges))
                .powi(2)
        };
        Communities {
            modularity: inside / edges - members.iter().map(expected).sum::<f64>(),
            members,
        }
    }
}
