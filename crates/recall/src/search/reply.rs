//! A search's reply, as JSON and as text.

use std::cmp::Reverse;

use jiff::tz::TimeZone;
use rutter_context::{CAUTION, FAINT, MATCH, PLACE, Reply, STRONG, Screen};
use rutter_core::budget::Budget;
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::row::Row;
use rutter_core::text::{LineSpan, printable, slice, truncate};
use rutter_corpus::{History, Key, Refreshed, SearchSources, Source, history};
use rutter_evidence::EvidenceState;
use rutter_index::search::{Citation, Limit, Order, Parts, Query};
use rutter_index::{Entry, without_markup};
use rutter_sessions::archive;
use schemars::JsonSchema;
use serde::Serialize;

use super::evidence::HitEvidence;
use super::kind::HitKind;
use super::{Mode, evidence};

/// How much of a hit the text shows, unless the user set a budget.
const SHOWN_CHARS: usize = 480;
const TITLE_CHARS: usize = 100;
/// A weaker hit is about something else, and would win by its date alone.
const NEAR_THE_BEST: f64 = 0.8;

/// What a search found, best first.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Hits {
    /// The mode that answered, which is a lesser one than asked for if a model is missing.
    pub mode: Mode,
    /// Why the answer may be worse than usual.
    pub degraded: Option<String>,
    pub notices: Vec<String>,
    pub hits: Vec<Hit>,
    #[serde(skip)]
    pub query: Query,
    /// The cache had lost the text of a PDF, which another attempt reads again.
    #[serde(skip)]
    pub has_lost_text: bool,
    #[serde(skip)]
    shown_chars: usize,
}

/// Some lines of a note, a document, a session or a commit that match.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Hit {
    /// What `rutter show` takes.
    #[serde(rename = "ref")]
    reference: String,
    kind: HitKind,
    /// Who committed it, or who last changed the document.
    author: Option<String>,
    /// The folder to which `path` is relative.
    pub root: String,
    pub path: String,
    start_line: u32,
    end_line: u32,
    /// In a PDF, counted from 1. The lines are then those of its text as `show` prints it.
    page: Option<u32>,
    title: String,
    heading: Option<String>,
    /// The cited lines; of very long ones, the part that matches, with `…` for the rest.
    text: String,
    score: f64,
    status: Option<String>,
    superseded_by: Option<String>,
    /// The state of what the note cites.
    evidence: EvidenceState,
    /// The citation that has changed or is missing.
    stale: Option<String>,
    /// What these lines name that the code has lost.
    outdated: Option<String>,
    /// What a row says, without its bookkeeping.
    #[serde(skip)]
    words: Option<String>,
    /// When it was said or committed, or the note's own date.
    date: Option<String>,
    /// Its reference and date are still to come from the repository.
    #[serde(skip)]
    pub is_of_repository: bool,
    collection: Option<CollectionLabel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<Explanation>,
}

#[derive(Serialize, JsonSchema)]
struct CollectionLabel {
    name: String,
    description: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Explanation {
    /// They add up to the score.
    parts: Parts,
    /// Between the query and the passage.
    cosine: Option<f32>,
}

impl Hits {
    pub fn new(mode: Mode, limit: Limit) -> Self {
        let shown_chars = if matches!(limit, Limit::Notes(_)) { SHOWN_CHARS } else { usize::MAX };
        Self { mode, shown_chars, ..Self::default() }
    }

    pub fn degrade(&mut self, reason: &str) {
        let earlier = self.degraded.take().map(|earlier| earlier + "; ");
        self.degraded = Some(earlier.unwrap_or_default() + reason);
    }

    /// Puts each of `others`, which come best first, before the first hit that scores less.
    pub fn merge(&mut self, others: Vec<Hit>, limit: Limit) {
        if others.is_empty() {
            return;
        }
        for other in others {
            let at = self.hits.iter().position(|hit| hit.score < other.score);
            self.hits.insert(at.unwrap_or(self.hits.len()), other);
        }
        match limit {
            Limit::Notes(count) => self.hits.truncate(count),
            Limit::Chars(chars) => {
                let mut room = Budget(chars);
                self.hits.retain(|hit| room.takes_passage(&hit.text));
            }
        }
    }

    /// Puts the dated hits that match nearly as well as the best in order of time, ahead of the rest.
    pub fn order_by_time(&mut self, order: Order, limit: Limit) {
        let best = self.hits.iter().map(|hit| hit.score).fold(0.0, f64::max);
        let is_near = |hit: &Hit| hit.score >= NEAR_THE_BEST * best;
        let (mut near, rest): (Vec<Hit>, Vec<Hit>) =
            std::mem::take(&mut self.hits).into_iter().partition(is_near);
        if near.iter().filter(|hit| hit.date.is_some()).count() > 1 {
            match order {
                Order::Earliest => {
                    near.sort_by_cached_key(|hit| (hit.date.is_none(), hit.date.clone()))
                }
                Order::Latest => near.sort_by_cached_key(|hit| Reverse(hit.date.clone())),
            }
            let first = if order == Order::Earliest { "oldest" } else { "newest" };
            self.notices.push(format!("the best matches are listed {first} first"));
        }
        self.hits = near.into_iter().chain(rest).collect();
        if let Limit::Notes(count) = limit {
            self.hits.truncate(count);
        }
    }

    /// A hit's text without link destinations, cut to length, with the query's words marked.
    fn quote(&self, hit: &Hit, screen: &Screen) -> String {
        let mentions_destination = |line: &str| {
            let mut destinations =
                line.split("](").skip(1).filter_map(|rest| rest.split(')').next());
            self.query.matches_in(&without_markup(line)).is_empty()
                && destinations.any(|to| !self.query.matches_in(to).is_empty())
        };
        let tidy = |line: &str| {
            if line.contains("](") && !mentions_destination(line) {
                without_markup(line)
            } else {
                line.to_owned()
            }
        };
        let lines = hit.words.as_ref().unwrap_or(&hit.text).lines();
        let lines: Vec<String> = lines.filter(|line| !line.trim().is_empty()).map(tidy).collect();
        let text = self.query.excerpt(&printable(&lines.join("\n")), self.shown_chars);
        let (mut painted, mut at) = (String::new(), 0);
        for found in self.query.matches_in(&text) {
            painted += slice(&text, at..found.start);
            at = found.end;
            painted += &screen.paint(MATCH, slice(&text, found));
        }
        painted + slice(&text, at..text.len())
    }
}

impl Hit {
    pub(super) fn new(
        citation: Citation<'_>,
        sources: &SearchSources,
        folders: &[Refreshed],
        evidence: &HitEvidence<'_>,
        explain: bool,
    ) -> Self {
        let outdated = evidence.outdated(&citation);
        let ((evidence, stale), row) = (evidence.of(&citation), evidence::row_of(&citation));
        let Citation { source, entry, lines, text, heading, page, parts, cosine } = citation;
        let indexed = &sources.folders[source];
        let reference = |path: &str, part| {
            Reference { root: indexed.root.clone(), path: path.into(), part, pin: None }.to_string()
        };
        let successor = folders[source].successor(entry);
        let collection = sources.collection_of(source, &entry.path);
        let digest = indexed.is_archive().then(|| entry.text().unwrap_or_default());
        let turn_time = digest.as_ref().and_then(|text| archive::time_at(text, lines.start));
        let turn_day = turn_time.map(|time| time.to_zoned_datetime(TimeZone::system()).date());
        Self {
            kind: HitKind::of(sources, source, &entry.path, digest.as_deref(), lines),
            author: None,
            is_of_repository: indexed.is_documents(),
            reference: if let Some(digest) = &digest {
                session_reference(entry, digest, lines)
            } else {
                let fact = row.as_ref().and_then(Row::id).map(|id| Part::Fact(id.into()));
                reference(&entry.path, fact.or(page.map(Part::Page)).unwrap_or(Part::Lines(lines)))
            },
            root: indexed.folder.display().to_string(),
            path: entry.path.clone(),
            start_line: lines.start,
            end_line: lines.end,
            page,
            title: entry.title.clone(),
            heading: if indexed.is_archive() { session_heading(entry, heading) } else { heading },
            text,
            score: rounded(parts.total()),
            status: if let Some(row) = &row {
                row.text("status").map(Into::into)
            } else if entry.is_superseded() {
                Some("superseded".into())
            } else {
                let is_disputed = entry
                    .fields
                    .iter()
                    .any(|(name, value)| name.ends_with("epistemic_status") && value == "disputed");
                if is_disputed { Some("disputed".into()) } else { entry.status.clone() }
            },
            superseded_by: successor.map(|successor| reference(&successor.path, Part::Whole)),
            evidence,
            stale,
            outdated,
            words: row.map(|row| row.words().join(" · ")),
            date: turn_day.or(entry.date()).map(|date| date.to_string()),
            collection: collection.map(|one| CollectionLabel {
                name: one.name.clone(),
                description: one.description.clone(),
            }),
            explain: explain.then_some(Explanation { parts, cosine }),
        }
    }

    pub(super) fn of_commit(
        commit: &history::Entry,
        root: &std::path::Path,
        text: String,
        (parts, cosine): (Parts, Option<f32>),
        explain: bool,
    ) -> Self {
        let (hash, author) = match &commit.source {
            Source::Commit { hash, author } => (hash.clone(), Some(author.clone())),
            Source::Turn { session, .. } => (session.clone(), None),
        };
        let message = commit.conclusion().map_or("", |said| &said.text);
        Self {
            reference: commit.source.reference(),
            kind: HitKind::Committed,
            author,
            root: root.display().to_string(),
            path: hash,
            start_line: 1,
            end_line: message.lines().count().max(1) as u32,
            title: message.lines().next().unwrap_or_default().into(),
            text,
            score: rounded(parts.total()),
            date: Some(commit.day().to_string()),
            explain: explain.then_some(Explanation { parts, cosine }),
            ..Self::default()
        }
    }

    /// Names a document by its repository, and dates it by its last commit.
    pub(super) fn place_in(&mut self, root: &Root, history: Option<&History>) {
        let part = Part::Lines(LineSpan::new(self.start_line, self.end_line));
        let (root, path) = (root.clone(), self.path.clone());
        self.reference = Reference { root, path, part, pin: None }.to_string();
        let last = history.and_then(|history| history.newest(&Key::Committed(&self.path), 1).pop());
        if let Some(commit @ history::Entry { source: Source::Commit { author, .. }, .. }) = &last {
            self.date.get_or_insert_with(|| commit.day().to_string());
            self.author = Some(author.clone());
        }
    }

    /// What it is, and when.
    fn origin(&self) -> String {
        let by = self.author.as_ref().map(|author| format!(" by {author}")).unwrap_or_default();
        let day = self.date.as_ref().map(|day| format!(", {day}")).unwrap_or_default();
        format!("{}{by}{day}", self.kind.words())
    }

    fn remarks(&self, screen: &Screen) -> Vec<String> {
        let superseded = match (&self.superseded_by, self.status.as_deref()) {
            (Some(successor), _) => Some(format!("[superseded by {successor}]")),
            (None, Some(status @ ("superseded" | "disputed"))) => Some(format!("[{status}]")),
            _ => None,
        };
        let collection = self
            .collection
            .as_ref()
            .and_then(|one| Some(format!("[{}: {}]", one.name, one.description.as_ref()?)));
        let explanation = self.explain.as_ref().map(|Explanation { parts, cosine }| {
            let named = [
                ("lines", parts.lines),
                ("passage", parts.passage),
                ("turn", parts.turn),
                ("form", parts.form),
                ("note", parts.note),
                ("title", parts.title),
                ("date", parts.date),
                ("opened", parts.opened),
                ("meaning", parts.meaning),
                ("standout", parts.standout),
                ("rerank", parts.rerank),
                ("supersession", parts.supersession),
            ];
            let terms: Vec<String> = named
                .iter()
                .filter(|(_, value)| *value != 0.0)
                .map(|(name, value)| format!("{name} {value:.3}"))
                .collect();
            let cosine = cosine.map(|cosine| format!(" (cosine {cosine:.2})")).unwrap_or_default();
            format!("score {:.3} = {}{cosine}", self.score, terms.join(" + "))
        });
        let verb = if self.evidence == EvidenceState::Missing { "missing" } else { "changed" };
        let stale = self.stale.as_ref().map(|cited| format!("[evidence {verb}: {cited}]"));
        let outdated = self.outdated.as_ref().map(|names| format!("[outdated: {names}]"));
        let remarks = [
            (CAUTION, superseded),
            (CAUTION, stale),
            (CAUTION, outdated),
            (FAINT, collection),
            (FAINT, explanation),
        ];
        remarks.into_iter().filter_map(|(style, text)| Some(screen.paint(style, &text?))).collect()
    }
}

fn rounded(score: f32) -> f64 {
    (f64::from(score) * 1e4).round() / 1e4
}

fn session_reference(digest: &Entry, text: &str, lines: LineSpan) -> String {
    let turn = archive::turn_at(text, lines.start);
    let path = archive::id_in(&digest.path).into();
    Reference { root: Root::Session, path, part: turn.map_or(Part::Whole, Part::Turn), pin: None }
        .to_string()
}

/// A session's title is only its first prompt, so its project is named too.
fn session_heading(digest: &Entry, turn: Option<String>) -> Option<String> {
    let project =
        digest.fields.iter().find(|(name, _)| name == "project_name").map(|(_, name)| name.clone());
    project.into_iter().chain(turn).reduce(|project, turn| format!("{project}, {turn}"))
}

impl Reply for Hits {
    fn render(&self, screen: &Screen) -> String {
        let blocks = self.hits.iter().zip(1..).map(|(hit, number): (&Hit, usize)| {
            let mut title = screen.paint(STRONG, &truncate(&hit.title, TITLE_CHARS));
            if let Some(heading) = &hit.heading {
                title += &screen.paint(FAINT, &format!(" › {}", truncate(heading, TITLE_CHARS)));
            }
            let place = screen.paint(PLACE, &hit.reference);
            let origin = screen.paint(FAINT, &hit.origin());
            let head = match screen {
                Screen::Pipe => format!("{place} · {title} · {origin}"),
                Screen::Terminal { .. } => {
                    format!(
                        "{number:<2} {}\n   {place} · {origin}",
                        screen.indent(&title, "   ").trim_start()
                    )
                }
            };
            let body = [hit.remarks(screen), vec![self.quote(hit, screen)]].concat().join("\n");
            format!("{head}\n{}\n", screen.indent(&body, "   "))
        });
        blocks.collect::<Vec<_>>().join("\n")
    }

    fn notices(&self) -> Vec<String> {
        let none = self.hits.is_empty().then(|| "nothing matches".to_owned());
        self.degraded.iter().chain(&self.notices).cloned().chain(none).collect()
    }
}
