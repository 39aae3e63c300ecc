//! `code callers`, `code callees` and `code path`.

use rutter_code::{Basis, Call, Id, Kind as SymbolKind};
use rutter_context::{Cx, Error, FAINT, Op, Read, Reply, Screen};
use rutter_core::text::{count, printable};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::unexplained::{Occurrence, degraded};
use super::why::section;
use super::{Codebase, Site, Symbol};

const LISTED_UNTIED: usize = 8;
const LISTED_UNEXPLAINED: usize = 20;

/// List the calls of a function, or the uses of a constant, field or type, each with its line
///
/// SYMBOL is a name, Type.method, package.Name, path#symbol=name or path:line. Definitions that share
/// a name are listed apart. A call that matches by name alone is marked as a guess. If none is found,
/// every other place where the name stands is listed.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Callers {
    /// What is called
    symbol: String,
}

/// The calls of the definitions that a name can mean.
#[derive(Serialize, JsonSchema)]
pub(crate) struct CallerList {
    definitions: Vec<Symbol>,
    callers: Vec<Site>,
    /// Calls through an interface, and places where it is handed on as a value.
    indirect: Vec<Site>,
    /// `path:line` of each call of this name that could not be tied to one definition.
    untied: Vec<String>,
    /// For a definition with no known use: the lines of any source where its bare name stands.
    unexplained: Vec<Occurrence>,
    degraded: Option<String>,
}

fn is_direct(call: &Call) -> bool {
    matches!(call.basis, Basis::Resolved | Basis::Guess)
}

impl Op for Callers {
    const NAME: &'static str = "code callers";
    type Access = Read;
    type Reply = CallerList;

    fn run(self, cx: &Cx<'_, Read>) -> Result<CallerList, Error> {
        Codebase::ask(cx, |code| {
            let (mut graph, ids) = (code.graph(), code.find(cx, &self.symbol)?);
            let (mut calls, mut untied, mut unused) = (Vec::new(), Vec::new(), Vec::new());
            for &id in &ids {
                let uses = graph.uses(id);
                // Its own file may only export it, or put it into a table.
                let is_user = |call: &Call| {
                    let is_offer = call.from.file == id.file
                        && code.index.get(call.from).kind == SymbolKind::File;
                    call.from != id
                        && !(is_offer && (call.is_use || call.basis == Basis::Reference))
                };
                let is_named =
                    !matches!(code.index.get(id).kind, SymbolKind::Route | SymbolKind::Test);
                unused.extend((is_named && !uses.calls.iter().any(is_user)).then_some(id));
                calls.extend(uses.calls);
                untied.extend(uses.untied.into_iter().map(|(from, line)| (from.file, line)));
            }
            untied.sort_unstable();
            untied.dedup();
            let sites = |direct| {
                let calls = calls.iter().filter(|call| is_direct(call) == direct);
                calls.map(|call| code.site(call, call.from)).collect()
            };
            let unexplained = code.unexplained(&mut graph, &unused, &[], |_| true);
            let outside = unused.iter().filter_map(|&id: &Id| {
                Some(format!("{} may call {}", graph.outside_caller(id)?, code.index.name(id)))
            });
            Ok(CallerList {
                definitions: code.symbols(&ids),
                callers: sites(true),
                indirect: sites(false),
                untied: untied
                    .iter()
                    .map(|&(file, line)| format!("{}:{line}", code.index.path(file)))
                    .collect(),
                degraded: degraded(&unexplained, code.doubt(&ids).into_iter().chain(outside)),
                unexplained,
            })
        })
    }
}

impl Reply for CallerList {
    fn render(&self, screen: &Screen) -> String {
        let is_sure = self.degraded.is_none() && self.untied.is_empty();
        let block = |symbol: &Symbol| {
            let sites = self.callers.iter().chain(&self.indirect);
            let sites = sites.filter(|site| site.target == symbol.reference);
            let lines: String = sites.map(|site| site.line(screen)).collect();
            let none = if is_sure {
                "  No caller in this repository.\n"
            } else {
                "  No caller is known.\n"
            };
            symbol.heading(screen) + if lines.is_empty() { none } else { &lines }
        };
        let more = self.unexplained.len().checked_sub(LISTED_UNEXPLAINED).filter(|&more| more > 0);
        let lines = self.unexplained.iter().take(LISTED_UNEXPLAINED).map(|one| one.line(screen));
        let lines = lines.chain(more.map(|more| format!("  and {more} more\n")));
        self.definitions.iter().map(block).collect::<Vec<_>>().join("\n")
            + &section(screen, "The name also stands here", lines)
    }

    fn notices(&self) -> Vec<String> {
        let untied = (!self.untied.is_empty()).then(|| {
            let more = if self.untied.len() > LISTED_UNTIED { ", …" } else { "" };
            let listed = self.untied[..self.untied.len().min(LISTED_UNTIED)].join(", ");
            format!(
                "the receiver's type is not known in {} of this name: {listed}{more}",
                count(self.untied.len(), "further use")
            )
        });
        untied.into_iter().chain(self.degraded.clone()).collect()
    }
}

/// List what a function calls in this repository, each with the line of the call
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Callees {
    /// As for `code callers`
    symbol: String,
}

/// The calls that some definitions make.
#[derive(Serialize, JsonSchema)]
pub(crate) struct CalleeList {
    definitions: Vec<Symbol>,
    callees: Vec<Site>,
}

impl Op for Callees {
    const NAME: &'static str = "code callees";
    type Access = Read;
    type Reply = CalleeList;

    fn run(self, cx: &Cx<'_, Read>) -> Result<CalleeList, Error> {
        Codebase::ask(cx, |code| {
            let (mut graph, ids) = (code.graph(), code.find(cx, &self.symbol)?);
            let calls = ids.iter().flat_map(|&id| graph.made_by(id)).filter(|call| !call.is_use);
            let callees = calls.map(|call| code.site(&call, call.to)).collect();
            Ok(CalleeList { definitions: code.symbols(&ids), callees })
        })
    }
}

fn with_target(site: &Site, screen: &Screen) -> String {
    let file = site.target.split('#').next().filter(|file| *file != site.path);
    let place = file.map(|file| screen.paint(FAINT, &format!("  in {file}")));
    format!("{}{}\n", site.line(screen).trim_end(), place.unwrap_or_default())
}

impl Reply for CalleeList {
    fn render(&self, screen: &Screen) -> String {
        let block = |symbol: &Symbol| {
            let is_its = |site: &&Site| {
                site.path == symbol.path
                    && (symbol.start_line..=symbol.end_line).contains(&site.line)
            };
            let lines: String =
                self.callees.iter().filter(is_its).map(|site| with_target(site, screen)).collect();
            symbol.heading(screen)
                + if lines.is_empty() { "  It calls nothing that is known here.\n" } else { &lines }
        };
        self.definitions.iter().map(block).collect::<Vec<_>>().join("\n")
    }
}

/// Show the shortest chain of calls from one function to another
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CallPath {
    /// The first caller
    from: String,
    /// What is called in the end
    to: String,
}

/// The shortest chain of calls between two functions.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Chain {
    /// Absent if there is no chain.
    from: Option<String>,
    /// Each step's `symbol` is what it calls.
    steps: Vec<Site>,
    degraded: Option<String>,
}

impl Op for CallPath {
    const NAME: &'static str = "code path";
    type Access = Read;
    type Reply = Chain;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Chain, Error> {
        Codebase::ask(cx, |code| {
            let (starts, goals) =
                (code.find_with_members(cx, &self.from)?, code.find_with_members(cx, &self.to)?);
            let calls = code.graph().call_path(&starts, &goals, u32::MAX).unwrap_or_default();
            Ok(Chain {
                from: calls.first().map(|call| code.reference(call.from)),
                steps: calls.iter().map(|call| code.site(call, call.to)).collect(),
                degraded: calls.is_empty().then(|| code.doubt(&goals)).flatten(),
            })
        })
    }
}

impl Reply for Chain {
    fn render(&self, screen: &Screen) -> String {
        let steps: String = self.steps.iter().map(|step| with_target(step, screen)).collect();
        match &self.from {
            Some(from) => format!("{}\n{steps}", printable(from)),
            None => "No chain of calls is known in that direction.\n".into(),
        }
    }

    fn notices(&self) -> Vec<String> {
        self.degraded.iter().cloned().collect()
    }
}
