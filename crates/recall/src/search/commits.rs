//! The commits that answer a search, scored so that they can be ranked among the notes.

use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rutter_context::{Context, Error, TIMEOUT};
use rutter_core::quotation;
use rutter_corpus::{Entry, History, Key, Pending, Place, history};
use rutter_index::history::Level;
use rutter_index::search::{Limit, Parts, Query};
use rutter_vault::git::Repo;

use super::filter::Filter;
use super::meaning::Meaning;
use super::reply::Hit;

/// Beyond those wanted. Each costs an embedding.
const SPARE: usize = 3;
const MOST: usize = 100;
const QUOTED_CHARS: usize = 1_200;
/// A budget is filled from about one commit for each of this many characters.
const USUAL_CHARS: usize = 300;

pub(super) struct Commits {
    pub history: History,
    root: PathBuf,
    /// Why some are not searched.
    pub shortfall: Option<String>,
}

impl Commits {
    /// Takes in the latest that are new, and leaves the rest of a long history to the background.
    pub fn open(cx: &Context<'_>, place: &Place, repo: &Repo) -> Result<Self, Error> {
        let index = |pending| history::index_commits(cx, place, repo, pending, TIMEOUT / 10);
        let is_left = || {
            let named = cx.environment.named_vault();
            cx.environment.detach(named.as_deref(), &["index", "--keyword", "--background=all"])
        };
        let is_complete = index(Pending::Latest)? || !is_left() && index(Pending::All)?;
        Ok(Self {
            history: History::of_commits(cx, place)?,
            root: repo.root.clone(),
            shortfall: (!is_complete).then(|| "older commits are still being indexed".into()),
        })
    }

    pub fn has_any(&self) -> bool {
        self.history.count(&Key::Commit) > 0
    }

    pub fn have(&self, word: &str) -> bool {
        !self.history.matching(&Query::of_prose(word), 1, |_, _| true).1.is_empty()
    }

    /// Best first. A query without words lists the latest.
    pub fn hits(
        &self,
        query: &Query,
        filter: &Filter<'_>,
        meaning: Option<&Meaning<'_>>,
        limit: Limit,
        explain: bool,
    ) -> Result<Vec<Hit>, Error> {
        let (wanted, room) = match limit {
            Limit::Notes(count) => (count.min(MOST), QUOTED_CHARS),
            Limit::Chars(budget) => ((budget / USUAL_CHARS).min(MOST), budget.min(QUOTED_CHARS)),
        };
        let in_period = |seconds: i64| {
            let day = |time: Timestamp| time.to_zoned_datetime(TimeZone::system()).date();
            !filter.has_period()
                || Timestamp::from_second(seconds).is_ok_and(|time| filter.admits_day(day(time)))
        };
        let (weights, mut commits) = self.history.matching(query, 4 * MOST, |_, at| in_period(at));
        if !query.has_words() {
            commits = self.history.newest(&Key::Commit, 4 * MOST);
        }
        let message = |commit: &Entry| commit.said.first().map(|said| said.text.clone());
        let mut commits: Vec<(String, Entry)> =
            commits.into_iter().filter_map(|one| Some((message(&one)?, one))).collect();
        commits.retain(|(message, one)| in_period(one.time) && query.allows(message));
        commits.truncate(wanted + SPARE);
        let best = |(message, _): &(String, Entry)| {
            let scored =
                quotation::passages(message).into_iter().map(|p| (weights.of_passage(&p), p));
            scored.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
        };
        let passages: Vec<(f32, String)> = commits.iter().map(best).collect();
        // An endpoint is not sent a repository's text.
        let meaning = meaning.filter(|meaning| meaning.is_local() && !passages.is_empty());
        let texts: Vec<&str> = passages.iter().map(|(_, text)| text.as_str()).collect();
        let vectors = meaning.map(|meaning| meaning.embed(&texts)).transpose()?;
        let hit = |(at, (message, commit)): (usize, &(String, Entry))| {
            let cosine = vectors.as_ref().zip(meaning).map(|(vectors, meaning)| {
                vectors[at].iter().zip(meaning.question()).map(|(a, b)| a * b).sum()
            });
            let score = |text: &str, level| weights.score(&weights.count(text), level);
            let whole = score(&format!("{message}\n{}", commit.files.join("\n")), Level::Record);
            let subject = score(message.lines().next().unwrap_or_default(), Level::Title);
            let parts = Parts::of_text(passages[at].0, whole, subject, cosine);
            let text = quotation::excerpt(message, room, |block| weights.of_passage(block));
            (parts.total(), Hit::of_commit(commit, &self.root, text, (parts, cosine), explain))
        };
        let mut hits: Vec<(f32, Hit)> = commits.iter().enumerate().map(hit).collect();
        hits.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(hits.into_iter().map(|(_, hit)| hit).collect())
    }
}
