//! `code explore`: the code that answers a question, and all around it, in one bounded reply.

mod rank;

use rutter_context::{Cx, Depth, Error, Op, Read, Reply, Screen, one_or_many};
use rutter_core::budget::Budget;
use rutter_core::text::{LineSpan, Lines, printable, truncate};
use rutter_corpus::SearchSources;
use rutter_evidence::{Attached, Memory};
use rutter_index::search::Query;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::why::section;
use super::{Codebase, Site, Symbol};

const DEFAULT_BUDGET: usize = 9_000;
const LEAST_BUDGET: usize = 500;
const MOST_SYMBOLS: usize = 8;
/// Source takes up to this share of the budget, and one symbol this share of that.
const SOURCE_SHARE: f32 = 0.72;
const SYMBOL_SHARE: f32 = 0.4;
const LINE_CHARS: usize = 200;
const LONGEST_CHAIN: usize = 4;
const CALLERS_EACH: usize = 4;
/// Kept back for the sections' headings.
const HEADING_CHARS: usize = 100;

/// Answer a question with the source that bears on it, its connections and its notes
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Explore {
    /// A question, or some names
    #[arg(required = true)]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "String")]
    question: Vec<String>,
    /// The most characters of text [default: 9000]
    #[arg(long, value_name = "CHARS")]
    budget: Option<usize>,
}

/// The code that answers a question, with its calls and its notes.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Exploration {
    symbols: Vec<Source>,
    /// The calls that lead from one of them to another; `symbol` is the caller.
    connections: Vec<Site>,
    /// Their other callers.
    dependants: Vec<Site>,
    notes: Vec<Attached>,
    degraded: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Source {
    #[serde(flatten)]
    symbol: Symbol,
    /// As the file has it now, with line numbers, and `…` where lines are left out.
    source: String,
}

impl Op for Explore {
    const NAME: &'static str = "code explore";
    type Access = Read;
    type Reply = Exploration;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Exploration, Error> {
        let (question, budget) = (self.question.join(" "), self.budget.unwrap_or(DEFAULT_BUDGET));
        let query = Query::of_prose(&question);
        if !query.has_words() || budget < LEAST_BUDGET {
            return Err(Error::usage(format!(
                "give a question in words, and a budget of at least {LEAST_BUDGET}"
            )));
        }
        let code = Codebase::open(cx)?;
        let for_source = (budget as f32 * SOURCE_SHARE) as usize;
        let (mut reply, mut room) = (Exploration::default(), Budget(for_source));
        let (mut chosen, mut is_cut) = (Vec::new(), false);
        for id in rank::best(&code, &question, &query, MOST_SYMBOLS) {
            let (one, symbol) = (code.graph.get(id), code.symbol(id));
            let share =
                ((for_source as f32 * SYMBOL_SHARE) as usize).max(LEAST_BUDGET / 2).min(room.0);
            let text = code.text(one.file).unwrap_or_default();
            let (source, is_whole) = numbered(
                &text,
                LineSpan::new(one.start, one.end),
                &query,
                share.saturating_sub(symbol.heading(&Screen::Pipe).len() + 1),
            );
            let source = Source { symbol, source };
            let fits = !source.source.is_empty() && room.takes(&source.block(&Screen::Pipe));
            is_cut |= !(fits && is_whole);
            if fits {
                chosen.push(id);
                reply.symbols.push(source);
            }
        }
        room.0 += (budget - for_source).saturating_sub(HEADING_CHARS);

        let sources = SearchSources::open(cx)?;
        let targets: Vec<_> = chosen.iter().map(|&id| code.target(id)).collect();
        reply.notes = Memory::open(cx, &sources, &code.root, Depth::Thorough)?.about(&targets)?;
        (reply.connections, reply.dependants) = calls_around(&code, &chosen);

        // The notes are what no other tool has, so they come before the lists of calls.
        let mut fits = |text: String| {
            let fits = room.takes(&text);
            is_cut |= !fits;
            fits
        };
        reply.notes.retain(|note| fits(note.lines(&Screen::Pipe)));
        reply.connections.retain(|site| fits(call_line(site, &Screen::Pipe)));
        reply.dependants.retain(|site| fits(call_line(site, &Screen::Pipe)));
        reply.degraded = is_cut.then(|| {
            "some is left out for length; `rutter show REF` or a larger --budget gives more".into()
        });
        Ok(reply)
    }
}

/// The calls that lead from one of `chosen` to another, and some of their other callers.
fn calls_around(code: &Codebase, chosen: &[u32]) -> (Vec<Site>, Vec<Site>) {
    let mut calls = code.graph.calls_with_dispatch();
    calls.retain(|call| {
        chosen.contains(&call.to) && call.from != call.to && !code.graph.get(call.from).in_tests
    });
    let chains = chosen.iter().take(3).filter_map(|&from| {
        let others: Vec<u32> = chosen
            .iter()
            .copied()
            .filter(|&to| {
                to != from && !calls.iter().any(|call| (call.from, call.to) == (from, to))
            })
            .collect();
        code.graph.call_path(&[from], &others).filter(|chain| chain.len() <= LONGEST_CHAIN)
    });
    let mut between: Vec<_> = calls
        .iter()
        .copied()
        .filter(|call| chosen.contains(&call.from))
        .chain(chains.flatten())
        .collect();
    let mut seen = foldhash::HashSet::default();
    between.retain(|call| seen.insert((call.from, call.to)));
    calls.retain(|call| seen.insert((call.from, call.to)));
    let connections = between.iter().map(|call| code.site(call, call.from)).collect();
    let callers = chosen
        .iter()
        .flat_map(|&id| calls.iter().filter(move |call| call.to == id).take(CALLERS_EACH));
    (connections, callers.map(|call| code.site(call, call.from)).collect())
}

/// The lines of `span` in at most `most` characters, and whether that is all of them. Of a long one,
/// the first lines stay, and those around the question's words.
fn numbered(text: &str, span: LineSpan, query: &Query, most: usize) -> (String, bool) {
    let lines = Lines::new(text);
    let margin = lines.line(span.start).len() - lines.line(span.start).trim_start().len();
    let shown = |number: u32| {
        let line = lines.line(number).trim_end();
        let line = line
            .get(margin..)
            .filter(|_| line.len() - line.trim_start().len() >= margin)
            .unwrap_or(line);
        format!("{number} {}\n", truncate(&printable(line), LINE_CHARS))
    };
    let all: Vec<String> = (span.start..=span.end).map(shown).collect();
    if all.iter().map(|line| line.chars().count()).sum::<usize>() <= most {
        return (all.concat(), true);
    }
    let found = query.matches_in(lines.text(span));
    let first = lines.range(span).start;
    let telling: Vec<usize> = [0, 1]
        .into_iter()
        .chain(found.iter().map(|at| (lines.line_at(first + at.start) - span.start) as usize))
        .collect();
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_cached_key(|&index| {
        telling.iter().map(|at| at.abs_diff(index)).min().unwrap_or(0) / 2
    });
    let mut room = Budget(most);
    // Each line may be followed by the mark of a gap.
    let mut kept: Vec<usize> = order
        .into_iter()
        .take_while(|&index| room.takes(&all[index]) && room.takes("…\n"))
        .collect();
    kept.sort_unstable();
    let run = |run: &[usize]| {
        let last = run[run.len() - 1];
        all[run[0]..=last].concat() + if last + 1 < all.len() { "…\n" } else { "" }
    };
    (kept.chunk_by(|a, b| a + 1 == *b).map(run).collect(), false)
}

impl Source {
    fn block(&self, screen: &Screen) -> String {
        format!("\n{}{}", self.symbol.heading(screen), self.source)
    }
}

fn call_line(site: &Site, screen: &Screen) -> String {
    let callee = site.target.rsplit("#symbol=").next().unwrap_or_default();
    let symbol = format!("{} → {callee}", site.symbol);
    Site { symbol, path: site.path.clone(), target: String::new(), ..*site }.line(screen)
}

impl Reply for Exploration {
    fn render(&self, screen: &Screen) -> String {
        let calls = |title, sites: &[Site]| {
            section(screen, title, sites.iter().map(|site| call_line(site, screen)))
        };
        let text = self.symbols.iter().map(|one| one.block(screen)).collect::<String>()
            + &calls("How they connect", &self.connections)
            + &calls("What else calls them", &self.dependants)
            + &section(screen, "Notes about them", self.notes.iter().map(|one| one.lines(screen)));
        text.trim_start_matches('\n').into()
    }

    fn notices(&self) -> Vec<String> {
        let none = self.symbols.is_empty().then(|| "no definition holds those words".into());
        self.degraded.clone().or(none).into_iter().collect()
    }
}
