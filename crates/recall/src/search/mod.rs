//! `search`: a question in, cited lines out.

mod ask;
mod commits;
mod evidence;
mod field;
mod filter;
mod kind;
mod meaning;
mod reply;
mod unasked;

use rutter_context::{Cause, Context, Cx, Depth, Error, Op, Read, TIMEOUT, one_or_many};
use rutter_corpus::{IndexWait, IndexedFolder, Models, Place, Refreshed, SearchSources};
use rutter_encoder::Reranker;
use rutter_index::search::{Limit, Query, Ranking};
use rutter_sessions::Archive;
use rutter_vault::git::Repo;
use rutter_vault::settings::SearchMode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use commits::Commits;
use evidence::HitEvidence;
use filter::{Filter, Filters, Scope};
use meaning::{Effort, Meaning};
use reply::{Hit, Hits};

pub(crate) use ask::Ask;
pub(crate) use unasked::{NotePassage, NoteSearch};

const DEFAULT_NOTES: usize = 5;
const PDFS_NAMED: usize = 5;
const MOST_PHRASINGS: usize = 8;
/// Without a model to tell a word from a slip, only words of this length are respelt.
const SELDOM_ALIKE: usize = 7;
/// The first or the last of something is sought among this many more hits.
const SPARE_IN_TIME: usize = 15;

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
        let here = has_history.then(|| Place::of_caller(cx)).transpose()?;
        match self.attempt(cx, &sources, here.as_ref(), limit) {
            // Damage inside a file shows only when that part of it is read.
            Err(error) if error.cause == Cause::Index => {
                sources.discard(false, TIMEOUT)?;
                self.attempt(cx, &sources, here.as_ref(), limit)
            }
            Ok(reply) if reply.has_lost_text => self.attempt(cx, &sources, here.as_ref(), limit),
            outcome => outcome,
        }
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
    let reply = search.attempt(cx, &sources, None, Limit::Notes(limit + pending.len()))?;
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

    /// `here` is absent if the project's history is not searched.
    fn attempt(
        &self,
        cx: &Context<'_>,
        sources: &SearchSources,
        here: Option<&(Place, Option<Repo>)>,
        limit: Limit,
    ) -> Result<Hits, Error> {
        let mut query = self.query().asked_on(|| cx.today());
        let (order, wanted) = (query.order(), limit);
        let limit = match limit {
            Limit::Notes(count) if order.is_some() => {
                Limit::Notes(count.saturating_add(SPARE_IN_TIME))
            }
            limit => limit,
        };
        let scope = self.filters.scope(query.has_words());
        // Outside any project, there is none to keep to.
        let place = here.filter(|_| cx.code_checkout().is_some()).map(|(place, _)| place);
        let filter = self.filters.compile(cx, sources, scope, place)?;
        query.period.clone_from(&filter.seconds);
        if !query.has_words() && !query.has_exclusions() && self.filters == Filters::default() {
            return Err(Error::usage("there is nothing to search for").hint(
                "give a question or some words, or a filter such as --tag, --path or --since to list notes",
            ));
        }
        let usual = match sources.vault.search_mode() {
            SearchMode::Keyword => Mode::Keyword,
            SearchMode::Hybrid => Mode::Hybrid,
            SearchMode::Deep => Mode::Deep,
        };
        let mode = if query.has_words() { self.mode.unwrap_or(usual) } else { Mode::Keyword };
        let mut reply = Hits::new(mode, limit);
        let commits = here
            .and_then(|(place, repo)| Some((place, repo.as_ref()?)))
            .filter(|_| scope != Scope::Documents && !self.filters.are_for_files());
        sources.faults.iter().for_each(|fault| reply.degrade(fault));

        let model = (reply.mode != Mode::Keyword).then(|| Models::of(cx).embedder(false));
        let question = query.plain_text();
        let (folders, meaning, commits) = std::thread::scope(|scope| {
            let meaning = model.map(|model| {
                scope.spawn(|| Meaning::of(&question, sources, model?)?.with_phrasings(&self.also))
            });
            let commits =
                commits.map(|(place, repo)| scope.spawn(|| Commits::open(cx, place, repo)));
            let folders = sources.refresh(cx, IndexWait::Patient(TIMEOUT));
            (folders, meaning.map(joined), commits.map(joined))
        });
        let folders = folders?;
        let commits = commits.transpose().unwrap_or_else(|error| {
            reply.degrade(&format!("commits are not searched: {error}"));
            None
        });
        commits.iter().flat_map(|commits| &commits.shortfall).for_each(|why| reply.degrade(why));
        let behind: usize = folders.iter().map(|fresh| fresh.behind).sum();
        if behind > 0 {
            reply.degrade(&format!(
                "another process is indexing, and {behind} changed notes are not searched yet"
            ));
        }

        folders.iter().find_map(Refreshed::shortfall).iter().for_each(|why| reply.degrade(why));
        let corpus =
            Refreshed::corpus(&folders, |folder_id, entry| filter.admits(folder_id, entry));
        let has_commits = commits.as_ref().is_some_and(|commits| commits.has_any());
        let is_of_notes = scope != Scope::Commits && !(has_commits && corpus.is_empty());
        reply.notices.extend(filter.remark(&folders, &corpus).filter(|_| is_of_notes));
        let had_notes = !corpus.is_empty();
        let (corpus, absent) = corpus.narrow(&mut query)?;
        reply.notices.extend(absent.iter().map(|phrase| {
            format!("no note holds \"{phrase}\" exactly, so its words were sought separately")
        }));

        let is_word = |word: &str| {
            let meaning = meaning.iter().flatten().find(|meaning| meaning.is_local());
            meaning.map_or(word.len() < SELDOM_ALIKE, |meaning| meaning.knows(word))
                || commits.iter().any(|commits| commits.have(word))
        };
        let respelt = corpus.respell(&mut query, is_word)?;
        reply.notices.extend(
            respelt.iter().map(|(typed, meant)| {
                format!("nothing holds \"{typed}\", so \"{meant}\" was sought")
            }),
        );

        let filled = meaning.map(|meaning| {
            let mut meaning = meaning?;
            if !respelt.is_empty() {
                meaning = meaning.asking(&query.plain_text())?.with_phrasings(&self.also)?;
            }
            meaning
                .fill_in(&corpus, &query, &folders, cx, Effort::Search)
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
        let open_reranker = || Ok::<_, Error>(Reranker::open(&Models::of(cx).reranker()?)?);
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
        let of_commits = |commits: &Commits| {
            let mut asked = self.query();
            respelt.iter().for_each(|(typed, meant)| asked.replace_word(typed, meant));
            commits.hits(&asked, &filter, meaning.as_ref(), limit, self.explain)
        };
        let commit_hits = commits.as_ref().map(of_commits).transpose()?.unwrap_or_default();
        if citations.is_empty() && commit_hits.is_empty() {
            if had_notes && self.matches_in_any_scope(&filter, &folders, meaning.as_ref())? {
                reply.notices.push("there are matches outside this scope; try --scope all".into());
            }
            if cx.falls_back_to_home() {
                let vault = sources.vault.root().display();
                reply.notices.push(format!(
                    "this folder is in no vault, so the home vault {vault} was searched"
                ));
            }
        }
        citations
            .sort_by_cached_key(|hit| evidence::row_of(hit).is_some_and(|row| row.is_retired()));
        let evidence = HitEvidence::new(cx, sources, Depth::Thorough);
        citations.iter_mut().for_each(|hit| evidence.narrow(hit, &query));
        reply.hits = citations
            .into_iter()
            .map(|citation| Hit::new(citation, sources, &folders, &evidence, self.explain))
            .collect();
        let documents = reply.hits.iter_mut().filter(|hit| hit.is_of_repository);
        let (mut root, history) = (None, commits.as_ref().map(|commits| &commits.history));
        documents.for_each(|hit| {
            hit.place_in(root.get_or_insert_with(|| sources.documents_root(cx)), history);
        });
        history.map(rutter_corpus::History::vouch).transpose()?;
        reply.merge(commit_hits, limit);
        order.into_iter().for_each(|order| reply.order_by_time(order, wanted));
        report_pdfs(&mut reply, sources, &folders);
        reply.query = query;
        Ok(reply)
    }

    /// Whether `--scope all` would give a hit.
    fn matches_in_any_scope(
        &self,
        filter: &Filter<'_>,
        folders: &[Refreshed],
        meaning: Option<&Meaning<'_>>,
    ) -> Result<bool, Error> {
        let corpus = Refreshed::corpus(folders, |folder_id, entry| {
            filter.admits_in_any_scope(folder_id, entry)
        });
        if corpus.notes().all(|(folder_id, entry)| filter.admits(folder_id, entry)) {
            return Ok(false);
        }
        let mut query = self.query();
        let (corpus, _) = corpus.narrow(&mut query)?;
        if !query.has_words() {
            return Ok(!corpus.is_empty());
        }
        let ranking =
            Ranking::new(&corpus, &query, meaning.map(Meaning::for_ranking), Limit::Notes(1))?;
        Ok(!ranking.cite(None)?.is_empty())
    }
}

/// A PDF that gives no text is named when it is first read, and whenever nothing is found.
fn report_pdfs(reply: &mut Hits, sources: &SearchSources, folders: &[Refreshed]) {
    let mut faults = Vec::new();
    for (fresh, indexed) in folders.iter().zip(&sources.folders) {
        let known = reply.hits.is_empty().then(|| fresh.unreadable_pdfs()).into_iter().flatten();
        let named =
            |(path, reason)| format!("{}{path} is not fully searched: {reason}", indexed.root);
        faults.extend(fresh.pdf_faults().chain(known).map(named));
    }
    faults.sort();
    faults.dedup();
    let more = faults.len().saturating_sub(PDFS_NAMED);
    reply.notices.extend(faults.into_iter().take(PDFS_NAMED));
    reply.notices.extend((more > 0).then(|| format!("`rutter index` names {more} more such PDFs")));
    let waiting: usize = folders.iter().map(Refreshed::waiting_pdfs).sum();
    if waiting > 0 {
        let pdfs = rutter_core::text::count(waiting, "PDF");
        reply.degrade(&format!("{pdfs} not read yet; `rutter index` waits for all"));
    }
    reply.has_lost_text = folders.iter().any(Refreshed::has_lost_text);
}

fn joined<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
