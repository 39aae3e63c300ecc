//! `search`: a question in, cited lines out.

mod access;
mod ask;
mod elsewhere;
mod field;
mod filter;
mod grounds;
mod meaning;
mod recall;
mod reply;

pub(crate) use ask::Ask;
use filter::{Filter, Filters};
use grounds::Grounds;
use meaning::{Effort, Meaning};
pub(crate) use recall::recall;
use reply::{Hit, Hits};
use rutter_encoder::Reranker;
use rutter_index::search::{Corpus, Limit, Query, Ranking};
use rutter_vault::settings::SearchMode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::archive::Archive;
use crate::context::{Context, Cx, PATIENCE, Read};
use crate::evidence::Depth;
use crate::library::{Library, Pace, Refreshed};
use crate::operation::{Op, one_or_many};

const DEFAULT_NOTES: usize = 5;

/// Ask the vault a question, and get the lines that answer it
///
/// Write the query as you would say it. "Quoted words" must occur together, and -word leaves out
/// the notes that hold it. Identifiers such as std::vector and src/main.rs need no quoting; put
/// `--` before a query that starts with a flag, such as --no-verify. With only filters or
/// exclusions, the notes that pass are listed, newest first.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Search {
    /// A question, or some words; optional if a filter is given
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "String")]
    query: Vec<String>,
    /// How to rank [default: hybrid, or `[search] mode` in rutter.toml]
    #[arg(long)]
    mode: Option<Mode>,
    /// How many notes to return, each with its best lines [default: 5]
    #[arg(short = 'n', long, value_name = "N", conflicts_with = "budget")]
    limit: Option<usize>,
    /// Return the best lines of any notes, up to this many characters
    #[arg(long, value_name = "CHARS")]
    budget: Option<usize>,
    /// Show the parts of each score
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    #[serde(flatten)]
    filters: Filters,
}

#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    /// By words alone; needs no model
    Keyword,
    /// By words and by meaning
    #[default]
    Hybrid,
    /// Hybrid, then a second model rereads the best hits; slower
    Deep,
}

impl Op for Search {
    const NAME: &'static str = "search";
    type Access = Read;
    type Reply = Hits;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Hits, Error> {
        let limit = match (self.limit, self.budget) {
            (Some(0), _) | (_, Some(0)) => {
                return Err(Error::usage("-n and --budget must be at least 1"));
            }
            (Some(_), Some(_)) => return Err(Error::usage("give -n or --budget, not both")),
            (_, Some(budget)) => Limit::Chars(budget),
            (limit, None) => Limit::Notes(limit.unwrap_or(DEFAULT_NOTES)),
        };
        let mut library = Library::open(cx)?;
        if self.filters.reach_archive() {
            Archive::of(cx)?.catch_up_briefly(cx);
            library = library.with_archive(cx)?;
        }
        if self.filters.want_only_sessions() && library.vault.settings().is_none() {
            library = library.only_archive();
        }
        match self.attempt(cx, &library, limit) {
            // Damage inside a file shows only when that part of it is read.
            Err(error) if error.code == "index" => {
                library.discard(false, PATIENCE)?;
                self.attempt(cx, &library, limit)
            }
            outcome => outcome,
        }
    }
}

/// The paths of the curated notes of one vault that best answer `question`, and why that may be
/// degraded. `pending` notes are searched in place of the vault's, from an index of their own.
pub(crate) fn notes(
    cx: &Context<'_>,
    vault: &rutter_vault::Vault,
    pending: &[(String, String)],
    question: &str,
    mode: Mode,
    limit: usize,
) -> Result<(Vec<String>, Option<String>), Error> {
    use rutter_vault::disk;
    let mut library = Library::of(cx, vault.clone())?;
    let state = cx.state_folder(vault)?;
    let make = || {
        disk::create_private_folder(&state).and_then(|()| {
            tempfile::tempdir_in(&state).map_err(rutter_vault::Error::io("write", &state))
        })
    };
    let scratch = (!pending.is_empty()).then(make).transpose()?;
    let folder = scratch.as_ref().and_then(|scratch| dunce::canonicalize(scratch.path()).ok());
    if let Some(folder) = &folder {
        pending.iter().try_for_each(|(file, text)| {
            disk::write(&disk::locate(folder, file)?, text.as_bytes())
        })?;
        let index = rutter_index::Index::at(folder.join(".index"));
        library.shelves.push(crate::library::Shelf {
            root: rutter_core::reference::Root::ThisVault,
            folder: folder.clone(),
            index,
            vault: None,
        });
    }
    let search = Search { query: vec![question.into()], mode: Some(mode), ..Search::default() };
    let reply = search.attempt(cx, &library, Limit::Notes(limit + pending.len()))?;
    let own = reply.hits.into_iter().filter(|hit| {
        let is_pending = pending.iter().any(|(file, _)| *file == hit.path);
        Some(std::path::Path::new(&hit.root))
            == if is_pending { folder.as_deref() } else { Some(vault.root()) }
    });
    Ok((own.map(|hit| hit.path).take(limit).collect(), reply.degraded))
}

impl Search {
    fn attempt(&self, cx: &Context<'_>, library: &Library, limit: Limit) -> Result<Hits, Error> {
        let filter = self.filters.compile(cx, library)?;
        let mut query = Query::parse(&self.query.join(" ")).asked_on(|| cx.today());
        if !query.has_words() && !query.has_exclusions() && self.filters == Filters::default() {
            return Err(Error::usage("there is nothing to search for").hint(
                "give a question or some words, or a filter such as --tag, --path or --since to list notes",
            ));
        }
        let usual = match library.vault.search_mode() {
            SearchMode::Keyword => Mode::Keyword,
            SearchMode::Hybrid => Mode::Hybrid,
            SearchMode::Deep => Mode::Deep,
        };
        let mode = if query.has_words() { self.mode.unwrap_or(usual) } else { Mode::Keyword };
        let mut reply = Hits::new(mode, limit);
        library.faults.iter().for_each(|fault| reply.degrade(fault));

        let model = (reply.mode != Mode::Keyword).then(|| cx.model(&cx.embedder_name(), false));
        let question = query.plain_text();
        let (shelves, meaning, in_archive) = std::thread::scope(|scope| {
            let meaning =
                model.map(|model| scope.spawn(|| Meaning::of(&question, library, model?)));
            let in_archive = (self.filters.leave_place_open() && query.has_words()).then(|| {
                scope.spawn(|| elsewhere::best_in_archive(cx, &filter, &self.query.join(" ")))
            });
            let shelves = library.refresh(cx, Pace::Patient(PATIENCE));
            // A fault in the archive shows when it is searched, and need not spoil this search.
            (shelves, meaning.map(joined), in_archive.and_then(|thread| joined(thread).ok()?))
        });
        let shelves = shelves?;
        let behind: usize = shelves.iter().map(|fresh| fresh.behind).sum();
        if behind > 0 {
            reply.degrade(&format!(
                "another process is indexing, and {behind} changed notes are not searched yet"
            ));
        }

        reply.notices.extend(shelves.iter().find_map(Refreshed::remark));
        let snapshots = shelves.iter().map(|fresh| &fresh.snapshot).collect();
        let corpus = Corpus::new(snapshots, |shelf, entry| filter.admits(shelf, entry));
        reply.notices.extend(filter.remark(&shelves, &corpus));
        let had_notes = !corpus.is_empty();
        let (corpus, absent) = corpus.narrow(&mut query)?;
        reply.notices.extend(absent.iter().map(|phrase| {
            format!("no note holds \"{phrase}\" exactly, so its words were sought separately")
        }));

        let filled = meaning.map(|meaning| {
            let mut meaning = meaning?;
            meaning
                .fill_in(&corpus, &query, &shelves, cx, Effort::Search)
                .map(|shortfall| (meaning, shortfall))
        });
        let (meaning, shortfall) = filled
            .transpose()
            .unwrap_or_else(|error| {
                reply.mode = Mode::Keyword;
                reply.degrade(&format!("answered by keyword only: {error}"));
                None
            })
            .unzip();
        shortfall.flatten().into_iter().for_each(|shortfall| reply.degrade(&shortfall));
        let ranking =
            Ranking::new(&corpus, &query, meaning.as_ref().map(Meaning::for_ranking), limit)?;
        let open_reranker =
            || Ok::<_, Error>(Reranker::open(&cx.model(&cx.reranker_name(), false)?)?);
        let reranker =
            (reply.mode == Mode::Deep).then(open_reranker).transpose().unwrap_or_else(|error| {
                reply.mode = Mode::Hybrid;
                reply.degrade(&format!("answered without reranking: {error}"));
                None
            });
        let mut citations =
            if query.has_words() { ranking.cite(reranker.as_ref())? } else { ranking.list() };
        if !query.has_words() && citations.len() < corpus.notes().count() {
            reply.notices.push(format!(
                "these are {} of {} notes; a larger -n or --budget lists more",
                citations.len(),
                corpus.notes().count()
            ));
        }
        let best_in_notes = citations.iter().map(|one| one.parts.in_body()).reduce(f32::max);
        reply.notices.extend(in_archive.and_then(|best| elsewhere::remark(best, best_in_notes)));
        if citations.is_empty() {
            if had_notes && self.matches_in_any_scope(&filter, &shelves, meaning.as_ref())? {
                reply.notices.push("there are matches outside this scope; try --scope all".into());
            }
            if cx.falls_back_to_home() {
                let vault = library.vault.root().display();
                reply.notices.push(format!(
                    "this folder is in no vault, so the home vault {vault} was searched"
                ));
            }
        }
        citations
            .sort_by_cached_key(|hit| grounds::row_of(hit).is_some_and(|row| row.is_retired()));
        let grounds = Grounds::new(cx, library, Depth::Thorough);
        reply.hits = citations
            .into_iter()
            .map(|citation| Hit::new(citation, library, &shelves, &grounds, self.explain))
            .collect();
        reply.query = query;
        Ok(reply)
    }

    /// Whether `--scope all` would give a hit.
    fn matches_in_any_scope(
        &self,
        filter: &Filter<'_>,
        shelves: &[Refreshed],
        meaning: Option<&Meaning<'_>>,
    ) -> Result<bool, Error> {
        let snapshots = shelves.iter().map(|fresh| &fresh.snapshot).collect();
        let corpus =
            Corpus::new(snapshots, |shelf, entry| filter.admits_in_any_scope(shelf, entry));
        if corpus.notes().all(|(shelf, entry)| filter.admits(shelf, entry)) {
            return Ok(false);
        }
        let mut query = Query::parse(&self.query.join(" "));
        let (corpus, _) = corpus.narrow(&mut query)?;
        if !query.has_words() {
            return Ok(!corpus.is_empty());
        }
        let ranking =
            Ranking::new(&corpus, &query, meaning.map(Meaning::for_ranking), Limit::Notes(1))?;
        Ok(!ranking.cite(None)?.is_empty())
    }
}

fn joined<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
