//! One attempt at a search: from the open sources to the reply.

use rutter_context::{Context, Depth, Error, TIMEOUT};
use rutter_corpus::{IndexWait, Models, Place, Refreshed, SearchSources};
use rutter_encoder::Reranker;
use rutter_index::search::{Limit, Opened, Query, Ranking};
use rutter_vault::settings::SearchMode;

use super::commits::Commits;
use super::evidence::{self, HitEvidence};
use super::filter::{Filter, Filters, Scope};
use super::meaning::{Effort, Meaning};
use super::reply::{Hit, Hits};
use super::{Mode, Search, joined};

const PDFS_NAMED: usize = 5;
/// Without a model to tell a word from a slip, only words of this length are respelt.
const SELDOM_ALIKE: usize = 7;
/// The first or the last of something is sought among this many more hits.
const SPARE_IN_TIME: usize = 15;

/// What a search ranks, and with what.
struct Gathered<'a> {
    folders: Vec<Refreshed>,
    /// Absent in keyword mode.
    meaning: Option<Result<Meaning<'a>, Error>>,
    place: Option<Place>,
    commits: Option<Commits>,
}

impl Search {
    /// `in_project` if the history of the repository around the caller is searched.
    pub(super) fn attempt(
        &self,
        cx: &Context<'_>,
        sources: &SearchSources,
        in_project: bool,
        opened: &[Opened],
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
        let mut filter = self.filters.compile(cx, sources, scope)?;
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
        let Gathered { folders, meaning, place, commits } =
            self.gather(cx, sources, &query, in_project.then_some(scope), &mut reply)?;
        filter.place = place.as_ref().filter(|_| cx.code_checkout().is_some());
        let corpus =
            Refreshed::corpus(&folders, |folder_id, entry| filter.admits(folder_id, entry))
                .favouring(opened.to_vec());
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

    /// Opens the indexes, the model and the project's history side by side. `history` is the scope, if
    /// there is a project.
    fn gather<'a>(
        &self,
        cx: &Context<'_>,
        sources: &'a SearchSources,
        query: &Query,
        history: Option<Scope>,
        reply: &mut Hits,
    ) -> Result<Gathered<'a>, Error> {
        let wants_commits = history != Some(Scope::Documents) && !self.filters.are_for_files();
        let find_project = || {
            let (place, repo) = Place::of_caller(cx)?;
            let commits = repo.filter(|_| wants_commits).map(|it| Commits::open(cx, &place, &it));
            Ok::<_, Error>((place, commits))
        };
        sources.faults.iter().for_each(|fault| reply.degrade(fault));

        let model = (reply.mode != Mode::Keyword).then(|| Models::of(cx).embedder(false));
        let question = query.plain_text();
        let (folders, meaning, project) = std::thread::scope(|scope| {
            let meaning = model.map(|model| {
                scope.spawn(|| Meaning::of(&question, sources, model?)?.with_phrasings(&self.also))
            });
            let project = history.map(|_| scope.spawn(find_project));
            let folders = sources.refresh(cx, IndexWait::Patient(TIMEOUT));
            (folders, meaning.map(joined), project.map(joined))
        });
        let (place, commits) = project.transpose()?.unzip();
        let folders = folders?;
        let commits = commits.flatten().transpose().unwrap_or_else(|error| {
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
        Ok(Gathered { folders, meaning, place, commits })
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
