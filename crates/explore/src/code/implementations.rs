//! `code implementations`.

use rutter_code::{Basis, Graph, Id};
use rutter_context::{CAUTION, Cx, Error, FAINT, Op, PLACE, Read, Reply, Screen};
use rutter_core::text::printable;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Codebase, Symbol};

/// List the types that implement an interface or derive from a type, or the methods that override one
///
/// In Go, in TypeScript and for Python's protocols, that includes the types that have the members
/// without naming the interface.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Implementations {
    /// As for `code callers`
    symbol: String,
}

/// What implements the definitions that a name can mean.
#[derive(Serialize, JsonSchema)]
pub(crate) struct ImplementationList {
    definitions: Vec<Symbol>,
    implementations: Vec<Implementation>,
    degraded: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Implementation {
    #[serde(flatten)]
    symbol: Symbol,
    /// The reference of what it implements.
    target: String,
    /// `declared` if it, or a base of it, names the target; `members` if it has all of the target's;
    /// `guess` if it has those that the repository defines.
    basis: &'static str,
}

impl Codebase {
    pub(super) fn implementations(&self, graph: &mut Graph<'_>, ids: &[Id]) -> Vec<Implementation> {
        let of = |&id: &Id| {
            graph.implementations(id).into_iter().map(move |one| Implementation {
                symbol: self.symbol(one.id),
                target: self.reference(id),
                basis: match one.basis {
                    Basis::Resolved => "declared",
                    Basis::Guess => "guess",
                    _ => "members",
                },
            })
        };
        ids.iter().flat_map(of).collect()
    }
}

impl Op for Implementations {
    const NAME: &'static str = "code implementations";
    type Access = Read;
    type Reply = ImplementationList;

    fn run(self, cx: &Cx<'_, Read>) -> Result<ImplementationList, Error> {
        Codebase::ask(cx, |code| {
            let ids = code.find(cx, &self.symbol)?;
            Ok(ImplementationList {
                definitions: code.symbols(&ids),
                implementations: code.implementations(&mut code.graph(), &ids),
                degraded: code.doubt(&ids),
            })
        })
    }
}

impl Implementation {
    pub(super) fn target(&self) -> &str {
        &self.target
    }

    pub(super) fn line(&self, screen: &Screen) -> String {
        let Symbol { path, start_line, symbol, kind, .. } = &self.symbol;
        let remark = match self.basis {
            "guess" => screen.paint(CAUTION, "  (it has the members that are defined here)"),
            "members" => screen.paint(FAINT, "  (by its members)"),
            _ if kind == "interface" => screen.paint(FAINT, "  (an interface that builds on it)"),
            _ => String::new(),
        };
        let place = screen.paint(PLACE, &format!("{path}:{start_line}"));
        format!("  {place}  {}{remark}\n", printable(symbol))
    }
}

impl Reply for ImplementationList {
    fn render(&self, screen: &Screen) -> String {
        let block = |symbol: &Symbol| {
            let own = self.implementations.iter().filter(|one| one.target == symbol.reference);
            let lines: String = own.map(|one| one.line(screen)).collect();
            symbol.heading(screen)
                + if lines.is_empty() { "  No implementation is known.\n" } else { &lines }
        };
        self.definitions.iter().map(block).collect::<Vec<_>>().join("\n")
    }

    fn notices(&self) -> Vec<String> {
        self.degraded.iter().cloned().collect()
    }
}
