//! `code`: the definitions and calls of the current repository, and what the vault knows of them.

mod calls;
mod explore;
mod find;
mod impact;
mod implementations;
mod outline;
mod review;
mod routes;
mod runners;
mod store;
mod survey;
mod unexplained;
mod why;

use std::path::PathBuf;

use rayon::prelude::*;
use rutter_code::{Basis, Definition, Graph, Id};
use rutter_context::{CAUTION, Cause, Context, Error, FAINT, PLACE, STRONG, Screen};
use rutter_core::path;
use rutter_core::text::printable;

use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use calls::{CallPath, Callees, Callers};
pub(crate) use explore::Explore;
pub(crate) use impact::{Affected, Impact};
pub(crate) use implementations::Implementations;
pub(crate) use outline::{Index, Outline, Symbols};
pub(crate) use review::Review;
pub(crate) use routes::Routes;
pub(crate) use why::Why;

/// A repository with an index that is level with it.
struct Codebase {
    root: PathBuf,
    index: rutter_code::Index,
    /// How many files were read just now.
    changed: usize,
}

/// A definition in the code.
#[derive(Clone, Serialize, JsonSchema)]
pub(crate) struct Symbol {
    /// `path#symbol=name`, as `cite`, `show` and the `code` commands take it.
    #[serde(rename = "ref")]
    reference: String,
    path: String,
    symbol: String,
    kind: String,
    start_line: u32,
    end_line: u32,
    signature: String,
    test: bool,
}

/// One end of a call.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Site {
    /// Where the call is written.
    path: String,
    line: u32,
    /// The caller or the callee; empty for code outside any definition.
    symbol: String,
    /// The reference of the definition that is called.
    target: String,
    /// `resolved`; `reference` if it is handed on as a value; `dispatch` if the call is of an
    /// interface; `guess` if only the name matches.
    basis: &'static str,
    /// It names a constant, a field or a type, and calls nothing.
    #[serde(rename = "use")]
    is_use: bool,
}

fn basis_word(basis: Basis) -> &'static str {
    match basis {
        Basis::Resolved => "resolved",
        Basis::Reference => "reference",
        Basis::Dispatch => "dispatch",
        Basis::Guess => "guess",
    }
}

impl Codebase {
    fn graph(&self) -> Graph<'_> {
        Graph::new(&self.index)
    }

    fn symbol(&self, id: Id) -> Symbol {
        let Definition { kind, start, end, signature, is_test, .. } = self.index.get(id);
        Symbol {
            reference: self.reference(id),
            path: self.index.path(id.file).into(),
            symbol: self.index.name(id).into(),
            kind: kind.word(),
            start_line: start,
            end_line: end,
            signature: signature.into(),
            test: is_test,
        }
    }

    fn symbols(&self, ids: &[Id]) -> Vec<Symbol> {
        ids.iter().map(|&id| self.symbol(id)).collect()
    }

    fn reference(&self, id: Id) -> String {
        match (self.index.path(id.file), self.index.name(id)) {
            (path, "") => path.into(),
            (path, name) => format!("{path}#symbol={name}"),
        }
    }

    fn site(&self, call: &rutter_code::Call, shown: Id) -> Site {
        Site {
            path: self.index.path(call.from.file).into(),
            line: call.line,
            symbol: self.index.name(shown).into(),
            target: self.reference(call.to),
            basis: basis_word(call.basis),
            is_use: call.is_use,
        }
    }

    /// A file or folder of the repository, named from the current folder or from the root.
    fn path(&self, cx: &Context<'_>, given: &str) -> Option<String> {
        let places = [cx.environment.absolute(given), self.root.join(given)];
        places.iter().find_map(|place| {
            let inside = dunce::canonicalize(place).ok()?;
            Some(inside.strip_prefix(&self.root).ok()?.to_str()?.replace('\\', "/"))
        })
    }

    fn existing_path(&self, cx: &Context<'_>, given: &str) -> Result<String, Error> {
        let missing = || format!("{} has no file {given}", self.root.display());
        self.path(cx, given).ok_or_else(|| Cause::NotFound.error(missing()))
    }

    /// The definitions of a file, or of all in a folder.
    fn in_files(&self, folder: &str) -> Vec<Id> {
        let files = self.index.starting_with(folder).into_par_iter();
        let inside = files.filter(|&file| path::is_within(self.index.path(file), folder));
        inside.flat_map_iter(|file| self.index.definitions(file)).collect()
    }

    fn text(&self, file: u32) -> Option<String> {
        let location = self.root.join(self.index.path(file));
        store::with_text(&location, |text, fault| fault.is_none().then(|| text.into()))
    }
}

impl Symbol {
    fn heading(&self, screen: &Screen) -> String {
        let lines = format!("{}, lines {}-{}", self.kind, self.start_line, self.end_line);
        format!("{}  {}\n", screen.paint(STRONG, &self.reference), screen.paint(FAINT, &lines))
    }
}

impl Site {
    fn line(&self, screen: &Screen) -> String {
        let remark = match self.basis {
            "guess" => screen.paint(CAUTION, "  (a guess, by name alone)"),
            "dispatch" => screen.paint(FAINT, "  (through an interface)"),
            "reference" => screen.paint(FAINT, "  (handed on as a value)"),
            _ => String::new(),
        };
        let symbol = if self.symbol.is_empty() { "(top level)" } else { &self.symbol };
        let place = screen.paint(PLACE, &format!("{}:{}", self.path, self.line));
        format!("  {place}  {}{remark}\n", printable(symbol))
    }
}
