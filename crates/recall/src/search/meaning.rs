//! The part of a hybrid search that needs the embedding model.

use rutter_context::{Context, Error};
use rutter_corpus::{Coverage, Embedding, Refreshed, SearchSources};
use rutter_encoder::Model;
use rutter_index::search::{self, Corpus, Limit, Query, Ranking};

/// With more passages missing than this, a search embeds only the best matches by keyword.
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
    sources: &'a SearchSources,
    embedding: Embedding<'a>,
    question: Vec<f32>,
}

impl<'a> Meaning<'a> {
    pub fn of(question: &str, sources: &'a SearchSources, model: Model) -> Result<Self, Error> {
        let embedding = Embedding::open(sources, model)?;
        let question = embedding.embedder.embed_query(question)?;
        embedding.caches.iter().for_each(rutter_index::Vectors::prepare);
        Ok(Self { sources, question, embedding })
    }

    pub fn asking(self, question: &str) -> Result<Self, Error> {
        Ok(Self { question: self.embedding.embedder.embed_query(question)?, ..self })
    }

    /// Moves the question's vector to the mean of it and those of `others`.
    pub fn with_phrasings(mut self, others: &[String]) -> Result<Self, Error> {
        for other in others.iter().filter(|other| !other.trim().is_empty()) {
            let vector = self.embedding.embedder.embed_query(other)?;
            self.question.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value);
        }
        let length = self.question.iter().map(|value| value * value).sum::<f32>().sqrt();
        self.question.iter_mut().for_each(|value| *value /= length);
        Ok(self)
    }

    /// Whether the model has `word` whole in its vocabulary, so that it is no slip.
    pub fn knows(&self, word: &str) -> bool {
        self.embedding
            .embedder
            .local()
            .is_some_and(|model| model.token_ids(word).is_ok_and(|ids| ids.len() == 1))
    }

    /// Embeds some of what `corpus` lacks, and says so if passages still have no vector.
    pub fn fill_in(
        &mut self,
        corpus: &Corpus<'_>,
        query: &Query,
        folders: &[Refreshed],
        cx: &Context<'_>,
        effort: Effort,
    ) -> Result<Option<String>, Error> {
        if !matches!(effort, Effort::Hook) {
            self.embedding.embedder.relate_words()?;
        }
        if self.embedding.covers(folders) {
            return Ok(None);
        }
        let mut coverage = Coverage::of(corpus.notes(), &self.embedding.caches);
        if coverage.missing() > 0 {
            let by_keyword = Ranking::new(corpus, query, None, Limit::Notes(BEST_BY_KEYWORD))?;
            self.top_up(&by_keyword, corpus, coverage, effort)?;
            self.embedding.settle(folders, false)?;
            coverage = Coverage::of(corpus.notes(), &self.embedding.caches);
        }
        if coverage.missing() == 0 {
            return Ok(None);
        }
        let remedy = if self.sources.embed_in_background(cx) {
            "the rest are filling in"
        } else {
            "`rutter index` adds the rest"
        };
        Ok(Some(format!(
            "embeddings cover {}% of the passages, so a match by meaning alone may be missed; {remedy}",
            coverage.percent()
        )))
    }

    pub fn question(&self) -> &[f32] {
        &self.question
    }

    /// For texts that have no stored vector.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        Ok(self.embedding.embedder.embed_passages(texts)?)
    }

    /// Whether the model runs on this device, and so may be shown any text.
    pub fn is_local(&self) -> bool {
        self.embedding.embedder.local().is_some()
    }

    pub fn for_ranking(&self) -> search::Meaning<'_> {
        search::Meaning {
            question: &self.question,
            vectors: &self.embedding.caches,
            model: self.embedding.embedder.local(),
        }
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
            .missing(best.iter().map(|&(folder_id, entry, _)| (folder_id, entry)))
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
