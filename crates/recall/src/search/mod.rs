//! `search`: a question in, cited lines out.

mod ask;
mod attempt;
mod commits;
mod evidence;
mod field;
mod filter;
mod kind;
mod meaning;
mod reply;
mod unasked;

use rutter_context::{Cause, Context, Cx, Error, Op, Read, TIMEOUT, one_or_many};
use rutter_corpus::{IndexedFolder, Openings, SearchSources};
use rutter_index::search::{Limit, Query};
use rutter_sessions::Archive;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use filter::{Filters, Scope};
use reply::Hits;

pub(crate) use ask::Ask;
pub(crate) use unasked::{NotePassage, NoteSearch};

const DEFAULT_NOTES: usize = 5;
const MOST_PHRASINGS: usize = 8;

/// Ask a question, and get the lines that answer it
///
/// It looks in your notes and PDFs, and in this project's documents, past sessions and commits.
///
/// Write the query as you would say it. "Quoted words" must occur together, and -word leaves out
/// the notes that hold it. kube* finds the words that start so. Identifiers such as std::vector and src/main.rs need no quoting; put
/// `--` before a query that starts with a flag, such as --no-verify. With only filters or
/// exclusions, the notes that pass are listed, newest first.
///
/// If you only half remember, add other wordings with --also: that finds far more than asking again.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Search {
    /// A question, or some words; optional if a filter is given
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "String")]
    query: Vec<String>,
    /// The question in the words that its answer might use, or a guess at the answer; give two or three
    #[arg(long, value_name = "TEXT")]
    #[serde(deserialize_with = "one_or_many")]
    also: Vec<String>,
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

// How a search ranks.
#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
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
        if self.also.len() > MOST_PHRASINGS {
            return Err(Error::usage(format!("give --also at most {MOST_PHRASINGS} times")));
        }
        let mut sources = SearchSources::open(cx)?;
        let scope = self.filters.scope(Query::parse(&self.query.join(" ")).has_words());
        let has_history = match scope {
            Scope::Project | Scope::All => sources.has_history(cx),
            scope => matches!(scope, Scope::Documents | Scope::Commits),
        };
        if matches!(scope, Scope::Documents | Scope::Commits) && cx.code_checkout().is_none() {
            return Err(Error::usage("this folder is in no repository of code")
                .hint("run it in the repository whose documents or commits you mean"));
        }
        if has_history && scope != Scope::Commits {
            sources = sources.with_documents(cx)?;
        }
        if matches!(scope, Scope::Sessions | Scope::All) || scope == Scope::Project && has_history {
            Archive::of(cx)?.catch_up_briefly(cx);
            sources = sources.with_archive(cx)?;
        }
        if scope == Scope::Sessions && sources.vault.settings().is_none() {
            sources = sources.only_archive();
        }
        // Outside any project, there is none to keep to.
        let in_project =
            has_history && rutter_vault::git::checkout_around(&cx.environment.folder).is_some();
        let openings = Openings::of(cx)?;
        let opened = openings.after(&self.query(), &sources);
        let attempt = || self.attempt(cx, &sources, in_project, &opened, limit);
        let reply = match attempt() {
            // Damage inside a file shows only when that part of it is read.
            Err(error) if error.cause == Cause::Index => {
                sources.discard(false, TIMEOUT)?;
                attempt()
            }
            Ok(reply) if reply.has_lost_text => attempt(),
            outcome => outcome,
        }?;
        let hits: Vec<_> = reply.hits.iter().map(|hit| (&*hit.root, &*hit.path)).collect();
        openings.offer(&self.query(), &hits, !self.also.is_empty());
        Ok(reply)
    }
}

/// The paths of the curated notes of one vault that best answer `question`, and why that may be
/// degraded. `pending` notes are searched in place of the vault's, from an index of their own.
pub fn notes(
    cx: &Context<'_>,
    vault: &rutter_vault::Vault,
    pending: &[(String, String)],
    question: &str,
    mode: Mode,
    limit: usize,
) -> Result<(Vec<String>, Option<String>), Error> {
    use rutter_vault::disk;
    let mut sources = SearchSources::of(cx, vault.clone())?;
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
        let (root, folder) = (rutter_core::reference::Root::ThisVault, folder.clone());
        sources.folders.push(IndexedFolder { root, folder, index, vault: None });
    }
    let filters = Filters::of_scope(Scope::Curated);
    let search =
        Search { query: vec![question.into()], mode: Some(mode), filters, ..Search::default() };
    let reply = search.attempt(cx, &sources, false, &[], Limit::Notes(limit + pending.len()))?;
    let own = reply.hits.into_iter().filter(|hit| {
        let is_pending = pending.iter().any(|(file, _)| *file == hit.path);
        Some(std::path::Path::new(&hit.root))
            == if is_pending { folder.as_deref() } else { Some(vault.root()) }
    });
    Ok((own.map(|hit| hit.path).take(limit).collect(), reply.degraded))
}

impl Search {
    fn query(&self) -> Query {
        Query::parse(&self.query.join(" ")).with_phrasings(&self.also)
    }
}

pub(crate) fn joined<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
