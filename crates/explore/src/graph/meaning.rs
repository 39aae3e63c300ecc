//! A vector for each note of the graph, from those that its passages have already.

use rayon::prelude::*;
use rutter_context::{Context, Error, TIMEOUT};
use rutter_corpus::{IndexWait, Models, SearchSources};
use rutter_index::Quantised;

use super::{Edge, NoteGraph};

/// Notes that are less alike than this are not joined, even if none is closer.
const LEAST_COSINE: f32 = 0.4;

pub(super) struct Meanings {
    /// By node.
    vectors: Vec<Option<Quantised>>,
    pub degraded: Option<String>,
}

impl NoteGraph {
    pub(super) fn meanings(&self, cx: &Context<'_>) -> Result<Meanings, Error> {
        let mut vectors: Vec<Option<Quantised>> = self.nodes.iter().map(|_| None).collect();
        let sources = SearchSources::of(cx, self.view.vault.clone())?;
        let fresh =
            sources.folders[0].refresh(cx, IndexWait::Patient(TIMEOUT), &|| sources.list(0))?;
        if let Some(model) = Models::of(cx).available_embedder()? {
            let cache = sources.folders[0].index.vectors(model.id());
            let entries: Vec<_> = fresh
                .notes()
                .filter_map(|entry| Some((*self.numbers.get(&entry.path)?, entry)))
                .collect();
            let means =
                entries.par_iter().map(|(number, entry)| (*number, cache.mean(entry.keys())));
            for (number, mean) in means.collect::<Vec<_>>() {
                vectors[number as usize] = mean;
            }
        }
        let has_words = |number: &u32| {
            self.view
                .note(&self.node(*number).id)
                .is_some_and(|parsed| !parsed.text.trim().is_empty())
        };
        let unembedded = self.notes().filter(|&number| vectors[number as usize].is_none());
        let lacking = unembedded.filter(has_words).count();
        let degraded = (lacking > 0).then(|| {
            format!(
                "{lacking} of the notes have no embedding, so their meaning is not used; `rutter \
                 index` adds them"
            )
        });
        Ok(Meanings { vectors, degraded })
    }
}

impl Meanings {
    /// By node; 0 where either has no vector.
    pub fn cosines(&self, node: u32) -> Vec<f32> {
        let own = self.vectors[node as usize].as_ref();
        self.vectors
            .iter()
            .map(|other| own.zip(other.as_ref()).map_or(0.0, |(own, other)| own.cosine(other)))
            .collect()
    }

    pub fn nearest_edges(&self, most: usize) -> Vec<Edge<u32>> {
        let of = |from: u32| {
            let mut close: Vec<(f32, u32)> = self
                .cosines(from)
                .into_iter()
                .zip(0..)
                .filter(|&(cosine, to)| to != from && cosine >= LEAST_COSINE)
                .collect();
            close.sort_by(|a, b| b.0.total_cmp(&a.0));
            close.into_iter().take(most).map(move |(_, to)| Edge {
                origin: "inferred",
                ..Edge::written(from, to, "similar", None, None)
            })
        };
        (0..self.vectors.len() as u32).into_par_iter().flat_map_iter(of).collect()
    }
}
