//! `graph suggest`: the links that a note could have, each with its reason.

use foldhash::HashMap;
use rayon::prelude::*;
use rutter_context::{Cx, Error, FAINT, Op, Read, Reply, STRONG, Screen, one_or_many};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::meaning::Meanings;
use super::mentions::Mention;
use super::{Node, NoteGraph, Sources};

const DEFAULT_LIMIT: usize = 10;
/// The evidence is summed as log odds would be: a cosine, and the logarithms of the rest.
const MEANING: f32 = 10.0;
const NEARNESS: f32 = 1.0;
const MENTION: f32 = 3.0;
const CLOSE_COSINE: f32 = 0.5;
/// Without a note named, the best of this many notes' links are listed.
const SURVEYED_NOTES: usize = 5_000;

/// Suggest links, from meaning, shared neighbours and unlinked mentions
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Suggest {
    /// The notes to find links for [default: the best links of the whole vault]
    #[arg(value_name = "NOTE")]
    #[serde(deserialize_with = "one_or_many")]
    notes: Vec<String>,
    /// How many for each note [default: 10]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Go by likeness of meaning alone
    #[arg(long)]
    meaning_only: bool,
}

/// Links that notes could have, best first.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Suggestions {
    suggestions: Vec<Suggestion>,
    degraded: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Suggestion {
    from: String,
    to: Node,
    score: f32,
    /// Always `inferred`.
    origin: &'static str,
    reasons: Vec<String>,
}

struct Adviser<'a> {
    graph: &'a NoteGraph,
    meanings: &'a Meanings,
    /// Under both orders of its ends.
    mentions: HashMap<(u32, u32), &'a Mention>,
    meaning_only: bool,
}

/// A score, a cosine and the two ends.
type Candidate = (f32, f32, u32, u32);

impl Adviser<'_> {
    fn best_for(&self, from: u32, most: usize) -> Vec<Candidate> {
        let (graph, cosines) = (self.graph, self.meanings.cosines(from));
        let nearness = if self.meaning_only { Vec::new() } else { graph.network.nearness(from) };
        let candidate = |to: u32| {
            let (cosine, walk) = (
                cosines[to as usize],
                nearness.get(to as usize).map_or(0.0, |near| near * graph.nodes.len() as f32),
            );
            let mention = self
                .mentions
                .get(&(from, to))
                .map_or(0.0, |one| (one.spread as f32).sqrt().recip());
            let has_reason = || {
                cosine >= CLOSE_COSINE
                    || mention > 0.0
                    || graph.network.shared(from, to).next().is_some()
            };
            let score = || MEANING * cosine + NEARNESS * (0.1 + walk).ln() + MENTION * mention;
            (self.meaning_only && cosine > 0.0 || has_reason()).then(|| (score(), cosine, from, to))
        };
        let mut found: Vec<Candidate> = graph
            .notes()
            .filter(|&to| to != from && !graph.network.joins(from, to))
            .filter_map(candidate)
            .collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.truncate(most);
        found
    }

    fn explain(&self, (score, cosine, from, to): Candidate) -> Suggestion {
        let graph = self.graph;
        let mention = self
            .mentions
            .get(&(from, to))
            .map(|one| format!("{}:{} says “{}”", graph.node(one.from).id, one.line, one.name));
        let meaning = (cosine >= CLOSE_COSINE || self.meaning_only)
            .then(|| format!("close in meaning ({cosine:.2})"));
        let reasons =
            mention.into_iter().chain(meaning).chain(graph.shared_words(from, to)).collect();
        let (from, to) = (graph.node(from).id.clone(), graph.node(to).clone());
        Suggestion { from, to, score, origin: "inferred", reasons }
    }
}

impl Op for Suggest {
    const NAME: &'static str = "graph suggest";
    type Access = Read;
    type Reply = Suggestions;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Suggestions, Error> {
        let graph = NoteGraph::open(cx, &Sources::default())?;
        let notes: Vec<u32> =
            self.notes.iter().map(|note| graph.find(cx, note)).collect::<Result<_, _>>()?;
        let (meanings, mentions) =
            (graph.meanings(cx)?, if self.meaning_only { Vec::new() } else { graph.mentions() });
        let mentions = mentions
            .iter()
            .flat_map(|one| [((one.from, one.to), one), ((one.to, one.from), one)])
            .collect();
        let (meaning_only, most) = (self.meaning_only, self.limit.unwrap_or(DEFAULT_LIMIT));
        let adviser = Adviser { graph: &graph, meanings: &meanings, mentions, meaning_only };
        let mut found: Vec<Candidate> =
            notes.par_iter().flat_map_iter(|&note| adviser.best_for(note, most)).collect();
        if notes.is_empty() {
            let all: Vec<u32> =
                graph.notes().step_by(graph.nodes.len().div_ceil(SURVEYED_NOTES).max(1)).collect();
            found = all.par_iter().flat_map_iter(|&note| adviser.best_for(note, 1)).collect();
            found.sort_by(|a, b| b.0.total_cmp(&a.0));
            let mut seen = foldhash::HashSet::default();
            found.retain(|&(_, _, from, to)| seen.insert((from.min(to), from.max(to))));
            found.truncate(most);
        }
        Ok(Suggestions {
            suggestions: found.into_iter().map(|one| adviser.explain(one)).collect(),
            degraded: meanings.degraded.clone(),
        })
    }
}

impl Reply for Suggestions {
    fn render(&self, screen: &Screen) -> String {
        let entry = |one: &Suggestion| {
            format!(
                "  → {}\n{}\n",
                one.to.shown(screen),
                screen.indent(&screen.paint(FAINT, &format!("    {}", one.reasons.join("; "))), "")
            )
        };
        let block = |run: &[Suggestion]| {
            screen.line(STRONG, &run[0].from) + &run.iter().map(entry).collect::<String>()
        };
        self.suggestions.chunk_by(|a, b| a.from == b.from).map(block).collect()
    }

    fn notices(&self) -> Vec<String> {
        let none = self.suggestions.is_empty().then(|| "there is no link to suggest".into());
        none.into_iter().chain(self.degraded.clone()).collect()
    }
}
