//! Adds up the scores of each span. Scores are summed, not ranks: how far ahead a match is matters.

use schemars::JsonSchema;
use serde::Serialize;

use super::bm25::{Overview, WordScores};
use super::shortlist::Shortlist;
use super::{Corpus, Limit, Meaning, Query, digest, standout};
use crate::span::SpanKind;
use crate::{Entry, Error};

// One set of weights serves chat logs and notes alike. Word scores are shares of a perfect match,
// so they shrink for a paraphrase, and meaning then decides.
const SPAN: f32 = 1.4;
const NEIGHBOUR: f32 = 0.125;
/// The weight that a span ending in a question passes to the next span, its likely answer.
const ANSWER: f32 = 0.45;
const PAIRS: f32 = 1.0;
const PASSAGE: f32 = 0.43;
const NOTE: f32 = 0.6;
const HEAD: f32 = 1.2;
/// Someone has described the note, so it is likelier to be one that they remember.
const DESCRIBED: f32 = 0.1;
const DATE: f32 = 0.5;
/// After the very same question, this puts a note among the first few from anywhere.
const OPENED: f32 = 0.8;
const PASSAGE_MEANING: f32 = 0.6;
const NOTE_MEANING: f32 = 0.75;
/// A passage's meaning comes from its longer spans, so those get a little more of the credit.
const SUBSTANCE: f32 = 0.025;
const SUBSTANTIAL_WORDS: u32 = 60;

/// A query of up to this many words is taken for a name, not a question.
const TERM_WORDS: f32 = 2.0;

/// For each point of the cross-encoder's logit: to the span, and to all spans of its note.
const SPAN_RERANK: f32 = 0.03;
const NOTE_RERANK: f32 = 0.01;

/// Below this cosine, a passage that shares no word with the query is no match.
const COSINE_FLOOR: f32 = 0.2;
/// What is left of a superseded note's score.
const SUPERSEDED: f32 = 0.8;

/// What each kind of evidence adds to a hit's score.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
pub struct Parts {
    /// The query's words in the cited lines and those beside them.
    pub lines: f32,
    /// Its words in the passage around them.
    pub passage: f32,
    /// In a session: its words in the whole turn.
    pub turn: f32,
    /// What makes it likelier to answer, whatever is asked: a note's description, or being an agent's conclusion.
    pub form: f32,
    /// Its words in the whole note.
    pub note: f32,
    /// Its words in the note's path, title, aliases, description and date.
    pub title: f32,
    /// How close the note's date is to a time that the query names.
    pub date: f32,
    /// It was opened after a like question.
    pub opened: f32,
    /// How close the passage and the note are in meaning.
    pub meaning: f32,
    /// What lifts a note that is far closer in meaning than the others.
    pub standout: f32,
    /// The cross-encoder's opinion, in deep mode.
    pub rerank: f32,
    /// Negative for a superseded note; positive for one lifted above the note that it supersedes.
    pub supersession: f32,
}

impl Parts {
    /// For a short text that is ranked among the notes without being in their index, such as a
    /// commit's message. The first three are shares of a perfect match of the query's words.
    pub fn of_text(passage: f32, whole: f32, title: f32, cosine: Option<f32>) -> Self {
        let meaning = |cosine: f32| {
            (PASSAGE_MEANING + NOTE_MEANING) * cosine.max(0.0) + substance(SUBSTANTIAL_WORDS / 4)
        };
        Self {
            lines: SPAN * passage,
            passage: PASSAGE * passage,
            note: NOTE * whole,
            title: HEAD * title,
            meaning: cosine.map_or(0.0, meaning),
            ..Self::default()
        }
    }

    pub fn total(&self) -> f32 {
        self.lines
            + self.passage
            + self.turn
            + self.form
            + self.note
            + self.title
            + self.date
            + self.opened
            + self.meaning
            + self.standout
            + self.rerank
            + self.supersession
    }
}

/// A span to cite, with the parts of its score.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    pub note: usize,
    pub span: usize,
    pub parts: Parts,
}

/// The scores of a shortlist's spans for one query.
pub struct Ranking<'a> {
    pub(super) shortlist: Shortlist<'a>,
    pub(super) query: &'a Query,
    pub(super) limit: Limit,
    words: WordScores,
    /// By passage; empty in keyword mode.
    cosines: Vec<Option<f32>>,
    /// By note; empty in keyword mode.
    closeness: Vec<Option<f32>>,
    /// By turn; empty in keyword mode.
    turn_cosines: Vec<f32>,
    /// By span: how far the cross-encoder puts it above the worst that it read. Empty unless it has run.
    pub(super) reranked: Vec<f32>,
    /// 1 for a name or a term, whose own line is sought, and near 0 for a question.
    literalness: f32,
}

impl<'a> Ranking<'a> {
    /// Without `meaning`, it ranks by words alone.
    pub fn new(
        corpus: &Corpus<'a>,
        query: &'a Query,
        meaning: Option<Meaning<'_>>,
        limit: Limit,
    ) -> Result<Self, Error> {
        // Each entry into the pool of threads costs two wake-ups, so all the steps share one.
        rayon::scope(|_| Self::score(corpus, query, meaning, limit))
    }

    fn score(
        corpus: &Corpus<'a>,
        query: &'a Query,
        meaning: Option<Meaning<'_>>,
        limit: Limit,
    ) -> Result<Self, Error> {
        let mut overview = Overview::of(corpus, query)?;
        for (score, (_, entry)) in
            overview.scores.iter_mut().zip(corpus.notes()).filter(|_| query.when.is_some())
        {
            *score *= 1.0 + timeliness(query, entry);
        }
        let shortlist = Shortlist::of(corpus, query, &overview, meaning, limit.candidates());
        let (words, cosines) = rayon::join(
            || WordScores::of(&shortlist, &overview, query, meaning.and_then(|it| it.model)),
            || meaning.map(|meaning| shortlist.cosines(meaning)),
        );
        let cosines = cosines.transpose()?;
        let of_notes = |all: &Vec<Option<f32>>| {
            shortlist
                .notes
                .iter()
                .map(|note| standout::closeness(&all[note.passages.clone()]))
                .collect()
        };
        Ok(Self {
            closeness: cosines.as_ref().map_or(Vec::new(), of_notes),
            turn_cosines: cosines.as_ref().map_or(Vec::new(), |all| shortlist.turn_cosines(all)),
            shortlist,
            query,
            limit,
            words: words?,
            cosines: cosines.unwrap_or_default(),
            reranked: Vec::new(),
            literalness: (TERM_WORDS / query.telling_words().max(1) as f32).min(1.0).powi(2),
        })
    }

    /// The best passages by words alone, as a note, its snapshot and a key in the vector cache.
    pub fn best_passages(&self, limit: usize) -> Vec<(usize, &'a Entry, u64)> {
        let mut seen = foldhash::HashSet::default();
        let fresh = |Candidate { note, span, .. }| {
            let (note, passage) = (&self.shortlist.notes[note], self.shortlist.spans[span].passage);
            let key = || note.entry.all_keys().nth(passage as usize - note.passages.start);
            seen.insert(passage).then(|| (note.source, note.entry, key().unwrap_or(0)))
        };
        self.best_spans(limit * 4).into_iter().filter_map(fresh).take(limit).collect()
    }

    /// The best notes, each with the span to cite.
    pub(super) fn best_notes(&self, limit: usize) -> Vec<Candidate> {
        let mut best = self.best_by_sum(limit.max(standout::CROWD));
        if self.query.telling_words() >= standout::FEWEST_WORDS {
            self.lift_standouts(&mut best);
        }
        let cited = |best: Candidate| Candidate { span: self.span_to_cite(best.note), ..best };
        top(best, limit).into_iter().map(cited).collect()
    }

    fn lift_standouts(&self, best: &mut Vec<Candidate>) {
        for (note, earned) in
            standout::earned(&self.closeness, best.iter().map(|one| one.parts.total()))
        {
            // A session's score rests on meaning already.
            if self.shortlist.notes[note].entry.summary.is_digest {
                continue;
            }
            let Some(mut lifted) = self.scored(note).reduce(better) else { continue };
            lifted.parts.standout = (earned - lifted.parts.total()).max(0.0);
            best.retain(|other| other.note != note);
            best.push(lifted);
        }
    }

    /// The best notes, each with its best span of any kind.
    fn best_by_sum(&self, limit: usize) -> Vec<Candidate> {
        // Most notes cannot reach the top, which shows without scoring their spans.
        let mut ceilings: Vec<(f32, usize)> =
            (0..self.shortlist.notes.len()).map(|note| (self.ceiling(note), note)).collect();
        ceilings.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut best: Vec<Candidate> = Vec::new();
        for (ceiling, note) in ceilings {
            if best.len() >= limit.saturating_mul(2) {
                best = top(best, limit);
                if best.last().is_some_and(|last| last.parts.total() > ceiling) {
                    break;
                }
            }
            best.extend(self.scored(note).reduce(better));
        }
        top(best, limit)
    }

    /// A score that no span of the note exceeds.
    fn ceiling(&self, note: usize) -> f32 {
        let (member, words) = (&self.shortlist.notes[note], &self.words);
        // A digest has other weights, and all of its spans are scored.
        if member.entry.summary.is_digest {
            return f32::INFINITY;
        }
        let most = |scores: &[f32]| scores.iter().fold(0.0_f32, |most, &score| most.max(score));
        let quotes = if words.quoting.is_empty() { 0.0 } else { SPAN };
        let meaning = (PASSAGE_MEANING + NOTE_MEANING) * self.best_cosine(note)
            + substance(SUBSTANTIAL_WORDS);
        (SPAN + ANSWER + 2.0 * NEIGHBOUR) * most(&words.span[member.spans.clone()])
            + PAIRS * most(&words.pairs[member.spans.clone()])
            + (SPAN_RERANK + NOTE_RERANK) * self.best_reranked(note)
            + PASSAGE * most(&words.passage[member.passages.clone()])
            + (NOTE * words.note[note] + HEAD * words.head[note] + quotes + meaning)
            + DATE * timeliness(self.query, member.entry)
            + self.form(note)
            + OPENED * self.shortlist.corpus.likeness(note)
    }

    fn form(&self, note: usize) -> f32 {
        if self.shortlist.notes[note].entry.summary.is_described { DESCRIBED } else { 0.0 }
    }

    fn best_reranked(&self, note: usize) -> f32 {
        let scores = self.reranked.get(self.shortlist.notes[note].spans.clone());
        scores.into_iter().flatten().fold(0.0, |best, &score| best.max(score))
    }

    fn best_cosine(&self, note: usize) -> f32 {
        let cosines = self.cosines.get(self.shortlist.notes[note].passages.clone());
        cosines.into_iter().flatten().flatten().fold(0.0, |best, &cosine| best.max(cosine))
    }

    /// The best spans that answer something, whichever notes they are in.
    pub(super) fn best_spans(&self, limit: usize) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for Candidate { note, span: cited, .. } in self.best_notes(limit) {
            let earns_a_place = |span: usize| {
                let info = self.shortlist.spans[span];
                let in_matching_turn = self.shortlist.notes[note].entry.summary.is_digest
                    && self.words.turn[info.turn as usize] > 0.0
                    && info.form > 0;
                info.kind == SpanKind::Body
                    && (in_matching_turn
                        || self.words.passage[info.passage as usize] > 0.0
                        || self.is_close(span))
            };
            candidates.extend(
                self.scored(note).filter(|one| one.span == cited || earns_a_place(one.span)),
            );
        }
        top(candidates, limit)
    }

    /// Lowers superseded notes and lifts their successors above them, bringing in any that the
    /// query missed: the successor holds the current answer.
    pub(super) fn apply_supersession(&self, candidates: &mut Vec<Candidate>) {
        for Candidate { note, parts, .. } in candidates.iter_mut() {
            let entry = self.shortlist.notes[*note].entry;
            if entry.is_superseded() {
                parts.supersession = parts.total() * (SUPERSEDED - 1.0);
            }
        }
        for index in 0..candidates.len() {
            let (mut chain, mut floor) =
                (vec![candidates[index].note], candidates[index].parts.total());
            while let Some(successor) = chain
                .last()
                .and_then(|&note| self.shortlist.corpus.successor(note))
                .filter(|note| !chain.contains(note))
            {
                floor *= 1.01;
                let place = candidates.iter().position(|candidate| candidate.note == successor);
                let place = place.unwrap_or_else(|| {
                    let (span, parts) = (self.span_to_cite(successor), Parts::default());
                    candidates.push(Candidate { note: successor, span, parts });
                    candidates.len() - 1
                });
                let parts = &mut candidates[place].parts;
                parts.supersession += (floor - parts.total()).max(0.0);
                chain.push(successor);
            }
        }
        sort(candidates);
    }

    /// The note's spans with their scores; none if the note does not match at all.
    fn scored(&self, note: usize) -> impl Iterator<Item = Candidate> {
        let (member, words) = (&self.shortlist.notes[note], &self.words);
        let best = self.best_cosine(note);
        let opened = OPENED * self.shortlist.corpus.likeness(note);
        let matches = opened > 0.0
            || words.note[note] > 0.0
            || words.head[note] > 0.0
            || best >= COSINE_FLOOR;
        let of_note = Parts {
            note: NOTE * words.note[note],
            title: HEAD * words.head[note],
            date: DATE * timeliness(self.query, member.entry),
            meaning: NOTE_MEANING
                * self.closeness.get(note).copied().flatten().unwrap_or(0.0).max(0.0),
            form: self.form(note),
            opened,
            rerank: NOTE_RERANK * self.best_reranked(note),
            ..Parts::default()
        };
        let spans = if matches { member.spans.clone() } else { 0..0 };
        spans.filter(move |&span| self.is_timely(note, span)).map(move |span| {
            if member.entry.summary.is_digest {
                return Candidate { note, span, parts: self.in_digest(note, span, best, of_note) };
            }
            let beside =
                |other: usize| if member.spans.contains(&other) { words.span[other] } else { 0.0 };
            let asked = |other: usize| {
                let has_next = member.spans.contains(&other) && other + 1 < member.spans.end;
                if has_next && self.shortlist.spans[other].asks { words.span[other] } else { 0.0 }
            };
            let length = self.shortlist.spans[span].length;
            let quotes = f32::from(words.quoting.binary_search(&(span as u32)).is_ok());
            let parts = Parts {
                rerank: of_note.rerank + SPAN_RERANK * self.reranked.get(span).unwrap_or(&0.0),
                lines: SPAN * (words.span[span] + quotes)
                    + PAIRS * words.pairs[span]
                    + ANSWER * (asked(span.wrapping_sub(1)) - asked(span))
                    + NEIGHBOUR * (beside(span.wrapping_sub(1)) + beside(span + 1)),
                passage: PASSAGE * words.passage[self.shortlist.spans[span].passage as usize],
                meaning: of_note.meaning
                    + self.cosine(span).map_or(0.0, |cosine| {
                        PASSAGE_MEANING * cosine.max(0.0) + substance(length)
                    }),
                ..of_note
            };
            Candidate { note, span, parts }
        })
    }

    /// With a period, a session matches only by its turns of that time, and not as a whole.
    fn is_timely(&self, note: usize, span: usize) -> bool {
        let info = self.shortlist.spans[span];
        let matches = || self.words.turn[info.turn as usize] > 0.0 || self.is_close(span);
        self.query.period.is_none()
            || !self.shortlist.notes[note].entry.summary.is_digest
            || !info.is_untimely && matches()
    }

    /// `best` is the cosine of the session's closest passage.
    fn in_digest(&self, note: usize, span: usize, best: f32, of_note: Parts) -> Parts {
        let (info, words) = (self.shortlist.spans[span], &self.words);
        let quotes = f32::from(words.quoting.binary_search(&(span as u32)).is_ok());
        let weights = match self.limit {
            Limit::Notes(_) => digest::FOR_SESSIONS,
            Limit::Chars(_) => digest::FOR_LINES,
        };
        Parts {
            lines: (digest::SPAN + SPAN * self.literalness) * words.span[span]
                + SPAN * quotes
                + digest::PAIRS * words.pairs[span],
            passage: digest::PASSAGE * words.passage[info.passage as usize],
            turn: digest::TURN * words.turn[info.turn as usize],
            form: weights.form * digest::form(info.form, info.length) * (1.0 - self.literalness),
            note: weights.session * words.note[note],
            title: digest::HEAD * words.head[note],
            meaning: weights.passage_meaning * self.cosine(span).unwrap_or(0.0).max(0.0)
                + weights.turn_meaning * self.turn_cosines.get(info.turn as usize).unwrap_or(&0.0)
                + weights.session_meaning * best,
            rerank: of_note.rerank + SPAN_RERANK * self.reranked.get(span).unwrap_or(&0.0),
            ..of_note
        }
    }

    /// The best span of the body. A title or description may be why a note ranks, but it seldom
    /// answers; a field is cited only when the query's words are nowhere else.
    fn span_to_cite(&self, note: usize) -> usize {
        let (spans, words) = (self.shortlist.notes[note].spans.clone(), &self.words);
        let kind = |span: usize| self.shortlist.spans[span].kind;
        let best = |wanted| {
            let of_kind = self.scored(note).filter(|one| kind(one.span) == wanted);
            of_kind.reduce(better).map(|one| one.span)
        };
        let body = best(SpanKind::Body)
            .or_else(|| spans.clone().find(|&span| kind(span) == SpanKind::Body));
        let has_words =
            |span: &usize| words.passage[self.shortlist.spans[*span].passage as usize] > 0.0;
        let matching = |wanted| best(wanted).filter(|&span| words.span[span] > 0.0);
        // Frontmatter is the first passage, and its labels only name the note.
        let passage = |span: usize| self.shortlist.spans[span].passage;
        let heading =
            || matching(SpanKind::Label).filter(|&span| passage(span) > passage(spans.start));
        body.filter(has_words)
            .or_else(|| matching(SpanKind::Field))
            .or(body)
            .or_else(heading)
            .or_else(|| best(SpanKind::Field))
            .or_else(|| best(SpanKind::Label))
            .unwrap_or(spans.start)
    }

    pub(super) fn cosine(&self, span: usize) -> Option<f32> {
        *self.cosines.get(self.shortlist.spans[span].passage as usize)?
    }

    fn is_close(&self, span: usize) -> bool {
        self.cosine(span).is_some_and(|cosine| cosine >= COSINE_FLOOR)
    }
}

/// How close a note's date is to the days that the query names, from 0 to 1.
fn timeliness(query: &Query, entry: &Entry) -> f32 {
    query.when.zip(entry.date()).map_or(0.0, |(when, day)| when.closeness(day))
}

fn substance(words: u32) -> f32 {
    SUBSTANCE * (words.min(SUBSTANTIAL_WORDS) as f32).ln_1p()
}

/// The earlier one wins a tie.
fn better(first: Candidate, second: Candidate) -> Candidate {
    if second.parts.total() > first.parts.total() { second } else { first }
}

fn sort(candidates: &mut [Candidate]) {
    candidates
        .sort_by(|a, b| b.parts.total().total_cmp(&a.parts.total()).then(a.span.cmp(&b.span)));
}

fn top(mut candidates: Vec<Candidate>, limit: usize) -> Vec<Candidate> {
    sort(&mut candidates);
    candidates.truncate(limit);
    candidates
}
