//! The passages of notes and documents that bear on a prompt, or none. A wrong passage costs
//! attention in every session, so the bar is higher than a search's.

use jiff::civil::Date;
use rutter_context::{AccessScope, Context, Depth, Error, MAP_TYPES, background, kinds};
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::secrets::redact;
use rutter_core::text::{Lines, printable};
use rutter_core::{path, quotation};
use rutter_corpus::{IndexWait, IndexedFolder, Models, Openings, Refreshed, SearchSources};
use rutter_index::search::{Citation, Limit, Query, Ranking};
use rutter_index::{Entry, without_markup};
use rutter_vault::Vault;
use rutter_vault::settings::{Role, SearchMode};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::evidence::HitEvidence;
use super::meaning::{Effort, Meaning};
use super::{evidence, joined};

const CANDIDATES: usize = 8;
const PASSAGE_CHARS: usize = 600;

/// A passage must be close in meaning, and words and meaning together must make a good match.
const CLOSE: f32 = 0.65;
const GOOD: f32 = 0.9;
/// Or else it was opened after much the same question.
const SOUGHT_BEFORE: f32 = 0.4;
/// If one of this many clears that bar, the prompt is on their subject, and all of them may be told.
const BEST: usize = 3;
/// Without a model, it must hold most of a longer prompt's words.
const MOST_WORDS: f32 = 0.6;
const FEWEST_WORDS_ALONE: usize = 3;
/// A further passage must score this share of the best.
const NEAR_THE_BEST: f32 = 0.8;

/// The notes and documents, opened for one prompt, with the model if that is on this device.
pub(crate) struct NoteSearch<'a> {
    sources: &'a SearchSources,
    query: &'a Query,
    folders: Vec<Refreshed>,
    meaning: Option<Meaning<'a>>,
}

/// A passage of a note or a document that bears on a prompt.
pub(crate) struct NotePassage {
    pub reference: String,
    /// The folder to which `path` is relative.
    pub root: String,
    pub path: String,
    pub title: String,
    pub text: String,
    pub score: f32,
    /// It is in a vault, and not in the repository's documents or a collection.
    pub is_accepted: bool,
    pub is_of_repository: bool,
    pub date: Option<Date>,
    /// When its file last changed, in seconds since 1970.
    pub changed: i64,
    /// What it cites, if that has changed or gone.
    pub stale: Option<String>,
    /// What it names that the code has lost.
    pub outdated: Option<String>,
    /// The sessions and turns that the note cites.
    pub turns: Vec<(String, u32)>,
}

impl<'a> NoteSearch<'a> {
    pub fn open(
        cx: &Context<'_>,
        sources: &'a SearchSources,
        query: &'a Query,
    ) -> Result<Self, Error> {
        let (meaning, folders) = std::thread::scope(|scope| {
            let meaning = scope.spawn(|| {
                let model = Models::of(cx)
                    .installed_embedder()?
                    .filter(|_| sources.vault.search_mode() != SearchMode::Keyword);
                model.map(|model| Meaning::of(&query.plain_text(), sources, model)).transpose()
            });
            let folders = sources.refresh(cx, IndexWait::Hurried);
            (joined(meaning), folders)
        });
        let (meaning, folders) = (meaning?, folders?);
        if folders.iter().any(|fresh| fresh.behind > 0) {
            background::request_capture(cx)?;
        }
        Ok(Self { sources, query, folders, meaning })
    }

    /// The prompt's vector, if there is a model.
    pub fn question(&self) -> Option<&[f32]> {
        self.meaning.as_ref().map(Meaning::question)
    }

    /// Empty without a model.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        let meaning = self.meaning.as_ref().filter(|_| !texts.is_empty());
        meaning.map_or(Ok(Vec::new()), |meaning| meaning.embed(texts))
    }

    /// Best first. `is_known` tells of a document's path whether the agent has it already.
    pub fn passages(
        &mut self,
        cx: &Context<'_>,
        access: &AccessScope,
        is_known: impl Fn(&str) -> bool,
    ) -> Result<Vec<NotePassage>, Error> {
        let Self { sources, query, folders, meaning } = self;
        // What another repository says of itself would mislead in this one. A vault in git is no such thing.
        let by_folder = RefCell::new(HashMap::<PathBuf, bool>::new());
        let own = cx.code_checkout().and_then(|root| dunce::canonicalize(root).ok());
        let is_elsewhere = |file: &Path| {
            let folder = file.parent().unwrap_or(file);
            *by_folder.borrow_mut().entry(folder.into()).or_insert_with(|| {
                cx.checkout_around(folder).is_some_and(|root| {
                    Some(root) != own.as_deref() && Vault::around(folder).is_none()
                })
            })
        };
        let corpus = Refreshed::corpus(folders, |number, entry| match &sources.folders[number] {
            // Nobody has reviewed what a PDF says.
            _ if entry.is_pdf() => false,
            indexed if indexed.is_documents() => {
                !is_known(&entry.path) && !kinds::asks_for_privacy(&entry.traits)
            }
            indexed if indexed.vault.is_none() => {
                sources.is_curated(number, &entry.path)
                    && !kinds::asks_for_privacy(&entry.traits)
                    && !is_elsewhere(&indexed.folder.join(&entry.path))
            }
            indexed => {
                sources.is_curated(number, &entry.path)
                    && may_recall(indexed, entry, (number == 0).then_some(access))
            }
        });
        let corpus = corpus.favouring(Openings::of(cx)?.after(query, sources));
        if let Some(meaning) = meaning {
            meaning.fill_in(&corpus, query, folders, cx, Effort::Hook)?;
        }
        let meaning = meaning.as_ref().map(Meaning::for_ranking);
        let mut citations =
            Ranking::new(&corpus, query, meaning, Limit::Notes(CANDIDATES))?.cite(None)?;
        let best = citations.first().map_or(0.0, |best| best.parts.total());
        let stands_for_another = |citation: &Citation<'_>, passed: &[&Entry]| {
            passed.iter().any(|old| {
                latest(&folders[citation.source], old)
                    .is_some_and(|new| std::ptr::eq(new, citation.entry))
            })
        };
        let passed: Vec<&Entry> =
            citations.iter().filter(|one| bears_on(query, one)).map(|one| one.entry).collect();
        let is_on_subject =
            citations.iter().take(BEST).any(|one| one.cosine.is_some() && bears_on(query, one));
        citations.retain(|one| {
            (is_on_subject || bears_on(query, one) || stands_for_another(one, &passed))
                && one.parts.total() >= best * NEAR_THE_BEST
                && !one.entry.is_superseded()
                && evidence::row_of(one).is_none_or(|row| {
                    matches!(row.status().as_deref(), Some("accepted" | "active"))
                })
        });
        let evidence = HitEvidence::new(cx, sources, Depth::Glance);
        citations.iter_mut().for_each(|hit| evidence.narrow(hit, query));
        let quoted = |one| quote(cx, sources, one, query, &evidence);
        Ok(citations.iter().map(quoted).collect())
    }
}

/// `access` is absent for the project's own vault and for collections.
fn may_recall(indexed: &IndexedFolder, entry: &Entry, access: Option<&AccessScope>) -> bool {
    let Some(vault) = &indexed.vault else { return true };
    let in_brief = kinds::is_charter(&entry.path)
        || kinds::is_house_rules(&entry.path)
        || vault.role_of(&entry.path) == Some(Role::Identity)
            && matches!(path::stem(&entry.path), "identity" | "goals")
        || vault.is_goals_in_ops(&entry.path);
    // A map only leads to notes, and those are recalled themselves.
    let is_map = MAP_TYPES.iter().any(|kind| kinds::has(&entry.traits, "type", kind));
    let is_generated = kinds::has(&entry.traits, "generated_by", "rutter");
    !in_brief
        && !is_generated
        && !is_map
        && !vault.is_in(Role::Graph, &entry.path)
        && !kinds::is_withheld(vault, &entry.path, &entry.traits)
        && !entry.is_dropped()
        && path::conflict_original(&entry.path).is_none()
        && access.is_none_or(|access| access.concerns(vault, &entry.path, &entry.traits))
}

/// The note at the end of a chain of successors.
fn latest<'a>(folder: &'a Refreshed, entry: &'a Entry) -> Option<&'a Entry> {
    std::iter::successors(Some(entry), |entry| folder.successor(entry)).take(CANDIDATES).last()
}

fn bears_on(query: &Query, citation: &Citation<'_>) -> bool {
    let parts = &citation.parts;
    match citation.cosine {
        _ if parts.opened >= SOUGHT_BEFORE => true,
        Some(_) => {
            parts.meaning >= CLOSE
                && parts.total() - parts.standout - parts.supersession - parts.form >= GOOD
        }
        None => {
            let found =
                query.telling_words_in(&format!("{} {}", citation.entry.title, citation.text));
            found >= FEWEST_WORDS_ALONE && found as f32 >= query.telling_words() as f32 * MOST_WORDS
        }
    }
}

fn quote(
    cx: &Context<'_>,
    sources: &SearchSources,
    citation: &Citation<'_>,
    query: &Query,
    evidence: &HitEvidence<'_>,
) -> NotePassage {
    let Citation { entry, text, source, .. } = citation;
    let (indexed, row) = (&sources.folders[*source], evidence::row_of(citation));
    let whole = entry.text().filter(|_| row.is_none()).unwrap_or_default();
    let values = quotation::values_around(&whole, citation.lines);
    let text = match values {
        Some(lines) => Lines::new(&whole).text(lines),
        None => row.as_ref().and_then(|row| row.statement()).unwrap_or(text),
    };
    // A private key or a <private> span may begin above the passage.
    let redacted = Some(redact(&whole)).filter(|redacted| **redacted != whole);
    let tidy = |line: &str| {
        let line = redact(line);
        match &redacted {
            Some(redacted) if !redacted.contains(line.as_str()) => "[redacted]".to_owned(),
            _ if line.contains("](") => without_markup(&line),
            _ => line.to_string(),
        }
    };
    let words: Vec<String> =
        text.lines().filter(|line| !line.trim().is_empty()).map(tidy).collect();
    let words = printable(&words.join("\n")).into_owned();
    let root =
        if indexed.is_documents() { sources.documents_root(cx) } else { indexed.root.clone() };
    let part = Part::Lines(values.unwrap_or(citation.lines));
    let turn = |cited: Reference| match (cited.root, cited.part) {
        (Root::Session, Part::Turn(number)) => Some((cited.path, number)),
        _ => None,
    };
    NotePassage {
        reference: Reference { root, path: entry.path.clone(), part, pin: None }.to_string(),
        root: indexed.folder.to_string_lossy().into_owned(),
        path: entry.path.clone(),
        title: entry.title.clone(),
        text: if values.is_some() { words } else { query.excerpt(&words, PASSAGE_CHARS) },
        score: citation.parts.total(),
        is_accepted: indexed.vault.is_some(),
        is_of_repository: indexed.is_documents(),
        date: entry.date(),
        changed: entry.changed().into(),
        stale: evidence.of(citation).1,
        outdated: evidence.outdated(citation),
        turns: entry.citations.iter().filter_map(|one| turn(one.reference()?)).collect(),
    }
}
