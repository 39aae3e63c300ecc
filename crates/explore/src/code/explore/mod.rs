//! `code explore`: the code that answers a question, and all around it, in one bounded reply.

mod rank;

use rutter_code::{Graph, Id, words};
use rutter_context::{Context, Cx, Depth, Error, Op, Read, Reply, Screen, one_or_many};
use rutter_core::budget::Budget;
use rutter_core::text::{LineSpan, Lines, printable, truncate};
use rutter_corpus::SearchSources;
use rutter_evidence::{Attached, Memory};
use rutter_index::search::Query;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::implementations::Implementation;
use super::why::section;
use super::{Codebase, Site, Symbol};

const DEFAULT_BUDGET: usize = 9_000;
const LEAST_BUDGET: usize = 500;
const MOST_SYMBOLS: usize = 8;
/// Source takes up to this share of the budget, and one symbol this share of that.
const SOURCE_SHARE: f32 = 0.72;
const SYMBOL_SHARE: f32 = 0.4;
const LINE_CHARS: usize = 200;
const LONGEST_CHAIN: u32 = 4;
/// How the words start with which a question asks what implements something.
const IMPLEMENTING: [&str; 9] = [
    "implement",
    "subclass",
    "subtype",
    "extend",
    "inherit",
    "satisf",
    "conform",
    "overrid",
    "deriv",
];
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
    /// What implements a type, if the question asks that.
    implementations: Vec<Implementation>,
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
        Codebase::ask(cx, |code| Exploration::of(cx, code, &question, &query, budget))
    }
}

/// What the question asks for the implementations of.
fn implemented(
    cx: &Context<'_>,
    code: &Codebase,
    graph: &mut Graph<'_>,
    question: &str,
) -> Vec<Id> {
    let asks = |word: &str| IMPLEMENTING.iter().any(|start| word.to_lowercase().starts_with(start));
    let names = question.split(|c: char| !c.is_alphanumeric() && !"_.:".contains(c));
    let names = names.map(|name| name.trim_matches(['.', ':'])).filter(|name| {
        words(question).any(asks)
            && words(name).last().is_some_and(|last| !code.index.named(last).is_empty())
    });
    let mut named: Vec<(&str, Id)> = Vec::new();
    for name in names {
        let found = code.find(cx, name).unwrap_or_default().into_iter();
        named
            .extend(found.filter(|&id| !graph.implementations(id).is_empty()).map(|id| (name, id)));
    }
    // A word of the question may happen to be the name of a method.
    let is_marked = |name: &str| name.contains(|c: char| !c.is_lowercase());
    let has_marked = named.iter().any(|(name, _)| is_marked(name));
    named.into_iter().filter(|(name, _)| is_marked(name) || !has_marked).map(|(_, id)| id).collect()
}

impl Exploration {
    fn of(
        cx: &Context<'_>,
        code: &Codebase,
        question: &str,
        query: &Query,
        budget: usize,
    ) -> Result<Self, Error> {
        let mut graph = code.graph();
        let for_source = (budget as f32 * SOURCE_SHARE) as usize;
        let (mut reply, mut room) = (Exploration::default(), Budget(for_source));
        let (mut chosen, mut is_cut) = (Vec::new(), false);
        let asked = implemented(cx, code, &mut graph, question);
        reply.implementations = code.implementations(&mut graph, &asked);
        reply.implementations.retain(|one| {
            let fits = room.takes(&one.line(&Screen::Pipe));
            is_cut |= !fits;
            fits
        });
        asked.iter().for_each(|&id| _ = room.takes(&implementing(&code.reference(id))));
        // That answer is exact, and what merely shares its words would only blur it.
        let best = if asked.is_empty() {
            rank::best(code, &mut graph, question, query, MOST_SYMBOLS)
        } else {
            asked
        };
        for id in best {
            let (one, symbol) = (code.index.get(id), code.symbol(id));
            let share =
                ((for_source as f32 * SYMBOL_SHARE) as usize).max(LEAST_BUDGET / 2).min(room.0);
            let text = code.text(id.file).unwrap_or_default();
            let (source, is_whole) = numbered(
                &text,
                LineSpan::new(one.start, one.end),
                query,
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
        (reply.connections, reply.dependants) = calls_around(code, &mut graph, &chosen);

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
fn calls_around(code: &Codebase, graph: &mut Graph<'_>, chosen: &[Id]) -> (Vec<Site>, Vec<Site>) {
    let mut calls: Vec<_> = chosen.iter().flat_map(|&id| graph.uses(id).calls).collect();
    calls.retain(|call| call.from != call.to && !code.index.get(call.from).in_tests);
    let chains = chosen.iter().take(3).filter_map(|&from| {
        let is_apart =
            |&to: &Id| to != from && !calls.iter().any(|call| (call.from, call.to) == (from, to));
        let others: Vec<Id> = chosen.iter().copied().filter(is_apart).collect();
        (!others.is_empty()).then(|| graph.call_path(&[from], &others, LONGEST_CHAIN))?
    });
    let direct = calls.iter().copied().filter(|call| chosen.contains(&call.from));
    let mut between: Vec<_> = direct.chain(chains.flatten()).collect();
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

fn implementing(target: &str) -> String {
    format!("What implements {}", printable(target))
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
        let implementations =
            self.implementations.chunk_by(|a, b| a.target() == b.target()).map(|run| {
                section(
                    screen,
                    &implementing(run[0].target()),
                    run.iter().map(|one| one.line(screen)),
                )
            });
        let text = implementations
            .chain(self.symbols.iter().map(|one| one.block(screen)))
            .collect::<String>()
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
