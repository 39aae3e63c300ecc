//! The turns and commits that best match some words.
//!
//! Words choose a few candidates, and only those are embedded, on the spot. So the history needs no
//! vectors, and is useful as soon as it is indexed.

use foldhash::{HashMap, HashSet};
use rutter_core::{path, quotation};
use rutter_index::history::{Counts, Level, Weights, number_of};
use rutter_index::search::Query;

use super::History;
use super::entry::{Entry, Key, Source, Voice};

/// How many records are scored passage by passage.
const SHORTLIST: usize = 30;
/// How many of those stay candidates. Each costs an embedding.
const CANDIDATES: usize = 10;
/// Among this many of the best, a session may have a second turn.
const SECOND_TURNS: usize = 5;
/// The mean score of the sources at these ranks is what an ordinary match scores.
const CROWD: std::ops::Range<usize> = 2..10;
/// The least that an ordinary match is taken to score, since a small history has too few to tell.
const THINNEST_CROWD: f32 = 0.06;
/// A passage of under this length must add this many words to the prompt's.
const ECHO_BYTES: usize = 300;
const NEW_WORDS: usize = 2;
const FILES_NAMED: usize = 4;
const ENTRIES_PER_FILE: usize = 3;

// What a rank adds to the share of the words.
const MEANING: f32 = 0.6;
/// A bonus for the user's words and the agent's last ones, which state things more often than the rest.
const STATEMENT: f32 = 0.05;
const CHANGED_FILES: f32 = 0.05;
const CHANGED_NAMED_FILE: f32 = 0.15;

/// The turns and commits that match a query.
pub struct Found {
    pub weights: Weights,
    /// Best first.
    pub candidates: Vec<Candidate>,
    /// What an ordinary match scores by its words.
    pub crowd: f32,
}

/// A turn or commit that matches, with its scores.
pub struct Candidate {
    pub entry: Entry,
    /// Which of the entry's speeches matches best, and its best passage.
    pub speech: usize,
    pub passage: String,
    /// The mean share of the query's words in the passage, its turn or commit, and its session.
    pub words: f32,
    pub changed_named_file: bool,
    pub cosine: Option<f32>,
    pub vector: Option<Vec<f32>>,
    source: u64,
}

impl History {
    /// The entries that best match by their words alone, best first.
    pub fn matching(
        &self,
        query: &Query,
        most: usize,
        admit: impl Fn(u64, i64) -> bool,
    ) -> (Weights, Vec<Entry>) {
        let weights = self.reader.weigh(query);
        let matches = self.reader.best(&weights, most, admit);
        (weights, matches.iter().filter_map(|one| postcard::from_bytes(&one.data).ok()).collect())
    }

    /// `admit` is asked about each record's source and time.
    pub fn find(&self, query: &Query, admit: impl Fn(u64, i64) -> bool) -> Found {
        let weights = self.reader.weigh(query);
        let mut matches: Vec<(Entry, Option<f32>)> =
            (self.reader.best(&weights, SHORTLIST, &admit))
                .into_iter()
                .filter_map(|one| Some((postcard::from_bytes(&one.data).ok()?, one.of_source)))
                .collect();
        let (text, mut changers) = (query.plain_text(), HashSet::default());
        for name in path::mentioned(&text).into_iter().map(path::file_name).take(FILES_NAMED) {
            changers.extend(self.reader.sources_with(&Key::Named(name).to_string()));
            for entry in self.newest::<Entry>(&Key::Named(name), ENTRIES_PER_FILE) {
                let is_new = matches.iter().all(|(known, _)| known.source != entry.source);
                if is_new && admit(number(&entry.source), entry.time) {
                    matches.push((entry, None));
                }
            }
        }
        let scored =
            |(entry, of_source)| Candidate::of(entry, of_source, &weights, query, &changers);
        let mut candidates: Vec<Candidate> = matches.into_iter().filter_map(scored).collect();
        let crowd = crowd(&candidates);
        sort(&mut candidates);
        let (mut turns, mut kept) = (HashMap::<u64, usize>::default(), 0);
        candidates.retain(|one| {
            let turns = turns.entry(one.source).or_default();
            *turns += 1;
            let stays = kept < CANDIDATES && *turns <= if kept < SECOND_TURNS { 2 } else { 1 };
            kept += usize::from(stays);
            stays
        });
        Found { weights, candidates, crowd }
    }
}

fn number(source: &Source) -> u64 {
    match source {
        Source::Turn { session: id, .. } | Source::Commit { hash: id, .. } => number_of(id),
    }
}

fn sort(candidates: &mut [Candidate]) {
    candidates.sort_by(|a, b| b.rank().total_cmp(&a.rank()).then(b.entry.time.cmp(&a.entry.time)));
}

fn crowd(candidates: &[Candidate]) -> f32 {
    let mut best = HashMap::<u64, f32>::default();
    for one in candidates {
        let best = best.entry(one.source).or_default();
        *best = best.max(one.words);
    }
    let mut best: Vec<f32> = best.into_values().collect();
    best.sort_by(|a, b| b.total_cmp(a));
    let sum: f32 = best.iter().take(CROWD.end).skip(CROWD.start).sum();
    (sum / CROWD.len() as f32).max(THINNEST_CROWD)
}

impl Found {
    /// Ranks the candidates by meaning too. `vectors` are those of their passages.
    pub fn add_meaning(&mut self, question: &[f32], vectors: Vec<Vec<f32>>) {
        for (one, vector) in self.candidates.iter_mut().zip(vectors) {
            one.cosine = Some(vector.iter().zip(question).map(|(a, b)| a * b).sum());
            one.vector = Some(vector);
        }
        sort(&mut self.candidates);
    }

    pub fn passages(&self) -> Vec<&str> {
        self.candidates.iter().map(|one| one.passage.as_str()).collect()
    }
}

impl Candidate {
    fn of(
        entry: Entry,
        of_source: Option<f32>,
        weights: &Weights,
        query: &Query,
        changers: &HashSet<u64>,
    ) -> Option<Self> {
        let (mut all, mut best) = (Counts::default(), None::<(f32, f32, usize, String)>);
        for (speech, said) in entry.said.iter().enumerate() {
            for passage in quotation::passages(&said.text) {
                let counts = weights.count(&passage);
                let score = weights.score(&counts, Level::Passage);
                let rank = score + if score > 0.0 { statement(said.voice) } else { 0.0 };
                all.add(&counts);
                if best.as_ref().is_none_or(|(best, ..)| rank > *best) && !is_echo(query, &passage)
                {
                    best = Some((rank, score, speech, passage));
                }
            }
        }
        all.add(&weights.count(&entry.file_words()));
        let (_, of_passage, speech, passage) = best?;
        let of_source = of_source.unwrap_or_else(|| weights.score(&all, Level::Source));
        let source = number(&entry.source);
        Some(Self {
            words: (of_passage + weights.score(&all, Level::Record) + of_source) / 3.0,
            changed_named_file: changers.contains(&source),
            cosine: None,
            vector: None,
            entry,
            speech,
            passage,
            source,
        })
    }

    pub fn voice(&self) -> Voice {
        self.entry.said[self.speech].voice
    }

    pub fn has_source_of(&self, other: &Self) -> bool {
        self.source == other.source
    }

    pub fn rank(&self) -> f32 {
        self.words
            + MEANING * self.cosine.unwrap_or(0.0)
            + statement(self.voice())
            + CHANGED_FILES * f32::from(!self.entry.files.is_empty())
            + CHANGED_NAMED_FILE * f32::from(self.changed_named_file)
    }
}

/// "Commit and push" has been said before, and tells nothing that the prompt does not.
fn is_echo(query: &Query, passage: &str) -> bool {
    passage.len() < ECHO_BYTES
        && Query::of_prose(passage).telling_words() < query.telling_words_in(passage) + NEW_WORDS
}

fn statement(voice: Voice) -> f32 {
    if matches!(voice, Voice::Agent | Voice::Subagent) { 0.0 } else { STATEMENT }
}
