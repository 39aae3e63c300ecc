//! The part of a hybrid search that needs the embedding model.

use rutter_encoder::Model;
use rutter_index::search::{Corpus, Ranking};

use crate::Error;
use crate::context::Context;
use crate::library::{Coverage, Embedding, Library, Refreshed};

/// With more missing than this, it embeds only the best matches by keyword.
const INLINE_PASSAGES: usize = 400;
const BEST_BY_KEYWORD: usize = 24;

/// How many bytes of missing passages are embedded on the spot.
#[derive(Clone, Copy)]
pub(super) enum Effort {
    /// About a second's work.
    Search = 32_000,
    Hook = 6_000,
    /// Enough for the whole methodology library.
    Ask = 100_000,
}

pub(super) struct Meaning<'a> {
    library: &'a Library,
    embedding: Embedding<'a>,
    question: Vec<f32>,
}

impl<'a> Meaning<'a> {
    pub fn of(question: &str, library: &'a Library, model: Model) -> Result<Self, Error> {
        let embedding = Embedding::open(library, model)?;
        Ok(Self { library, question: embedding.embedder.embed_query(question)?, embedding })
    }

    /// Gives `ranking` its cosines, and says so if some passages still lack a vector.
    pub fn add_to(
        &mut self,
        ranking: &mut Ranking<'_>,
        corpus: &Corpus<'_>,
        shelves: &[Refreshed],
        cx: &Context<'_>,
        effort: Effort,
    ) -> Result<Option<String>, Error> {
        let mut coverage = Coverage::of(corpus.notes(), &self.embedding.caches);
        if coverage.missing() > 0 {
            self.top_up(ranking, corpus, coverage, effort)?;
            self.embedding.settle(shelves)?;
            coverage = Coverage::of(corpus.notes(), &self.embedding.caches);
        }
        ranking.set_cosines(self.cosines(corpus));
        if coverage.missing() == 0 {
            return Ok(None);
        }
        let remedy = if cx.embed_in_background(self.library) {
            "the rest are filling in"
        } else {
            "`rutter index` adds the rest"
        };
        Ok(Some(format!(
            "embeddings cover {}% of the passages, so a match by meaning alone may be missed; {remedy}",
            coverage.percent()
        )))
    }

    /// From the vectors that there are already.
    pub fn cosines(&self, corpus: &Corpus<'_>) -> Vec<Option<f32>> {
        corpus.cosines(&self.embedding.caches, &self.question)
    }

    fn top_up(
        &self,
        ranking: &Ranking<'_>,
        corpus: &Corpus<'_>,
        coverage: Coverage,
        effort: Effort,
    ) -> Result<(), Error> {
        let best = ranking.best_passages(BEST_BY_KEYWORD);
        let is_best = |key: u64| best.iter().any(|&(_, _, best)| best == key);
        let first = self
            .embedding
            .missing(best.iter().map(|&(shelf, entry, _)| (shelf, entry)))
            .filter(|(_, passage)| is_best(passage.key()));
        let others = corpus.notes().filter(|_| coverage.missing() <= INLINE_PASSAGES);
        let rest = self.embedding.missing(others).filter(|(_, passage)| !is_best(passage.key()));
        let mut bytes = 0;
        let affordable = first.chain(rest).take_while(|(_, passage)| {
            bytes += passage.text.len();
            bytes <= effort as usize
        });
        self.embedding.store(affordable, |_| true)
    }
}
