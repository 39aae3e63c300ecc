//! `code`: the definitions and calls of the current repository, and what the vault knows of them.

mod calls;
mod explore;
mod impact;
pub(crate) mod memory;
mod outline;
mod store;
mod why;

use std::path::PathBuf;

pub(crate) use calls::{CallPath, Callees, Callers};
pub(crate) use explore::Explore;
pub(crate) use impact::{Affected, Impact};
pub(crate) use outline::{Index, Outline, Symbols};
use rutter_code::{Basis, Definition, Graph, Kind};
use rutter_core::path;
use rutter_core::reference::{Part, Reference};
use rutter_core::text::{count, printable};
use rutter_index::read_note;
use schemars::JsonSchema;
use serde::Serialize;
pub(crate) use why::Why;

use crate::context::Context;
use crate::screen::{CAUTION, FAINT, PLACE, STRONG};
use crate::{Error, Screen};

const SUGGESTED_NAMES: usize = 5;
const NAMED_GAPS: usize = 5;
/// Skipped files up to this size are looked through for a name.
const SCANNED_BYTES: u64 = 32 << 20;

/// A repository with an index that is level with it.
struct Codebase {
    root: PathBuf,
    graph: Graph,
    /// How many files were read just now.
    changed: usize,
}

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
}

fn basis_word(basis: Basis) -> &'static str {
    match basis {
        Basis::Resolved => "resolved",
        Basis::Reference => "reference",
        Basis::Dispatch => "dispatch",
        Basis::Guess => "guess",
    }
}

/// Whether `name` is `ending`, or ends in it after a dot.
pub(crate) fn is_called(name: &str, ending: &str) -> bool {
    name.strip_suffix(ending).is_some_and(|owner| owner.is_empty() || owner.ends_with('.'))
}

impl Codebase {
    fn symbol(&self, id: u32) -> Symbol {
        let Definition { name, kind, start, end, signature, is_test, .. } = self.graph.get(id);
        Symbol {
            reference: self.reference(id),
            path: self.graph.path_of(id).into(),
            symbol: name.clone(),
            kind: kind.word(),
            start_line: *start,
            end_line: *end,
            signature: signature.clone(),
            test: *is_test,
        }
    }

    fn symbols(&self, ids: &[u32]) -> Vec<Symbol> {
        ids.iter().map(|&id| self.symbol(id)).collect()
    }

    fn reference(&self, id: u32) -> String {
        match (self.graph.path_of(id), self.graph.get(id).name.as_str()) {
            (path, "") => path.into(),
            (path, name) => format!("{path}#symbol={name}"),
        }
    }

    fn site(&self, call: &rutter_code::Call, shown: u32) -> Site {
        Site {
            path: self.graph.path_of(call.from).into(),
            line: call.line,
            symbol: self.graph.get(shown).name.clone(),
            target: self.reference(call.to),
            basis: basis_word(call.basis),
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

    fn in_files(&self, folder: &str) -> Vec<u32> {
        let inside =
            |(id, _): &(u32, &Definition)| path::is_within(self.graph.path_of(*id), folder);
        self.graph.all().filter(inside).map(|(id, _)| id).collect()
    }

    /// The definitions that a name, `Type.method`, `path#symbol=name` or `path:line` can mean.
    fn find(&self, cx: &Context<'_>, given: &str) -> Result<Vec<u32>, Error> {
        let parsed = Reference::parse(given.trim()).map_err(Error::usage)?;
        let parsed = parsed
            .loosened()
            .filter(|loose| self.path(cx, &loose.path).is_some())
            .unwrap_or(parsed);
        let file = || {
            let missing = || {
                Error::failure(
                    "not-found",
                    format!("{} has no file {}", self.root.display(), parsed.path),
                )
            };
            self.path(cx, &parsed.path).ok_or_else(missing)
        };
        let (among, name) = match &parsed.part {
            Part::Symbol(name) | Part::Section(name) => (self.in_files(&file()?), name.as_str()),
            Part::Lines(span) => {
                let holds = |id: &u32| {
                    (self.graph.get(*id).start..=self.graph.get(*id).end).contains(&span.start)
                };
                let innermost = self.in_files(&file()?).into_iter().rfind(holds);
                return innermost.map(|id| vec![id]).ok_or_else(|| self.absent(given, &[]));
            }
            _ => (self.in_files(""), parsed.path.as_str()),
        };
        let dotted = name.trim_end_matches("()").replace("::", ".");
        let whole = |id: u32| self.graph.get(id).name.as_str();
        let unnumbered = |id: u32| {
            whole(id)
                .rsplit_once('~')
                .filter(|(_, number)| number.parse::<u32>().is_ok())
                .map_or(whole(id), |(name, _)| name)
        };
        let in_module = |id: u32| {
            let path = self.graph.path_of(id);
            format!(
                "{}.{}",
                path.rsplit_once('.').map_or(path, |(stem, _)| stem).replace('/', "."),
                unnumbered(id)
            )
        };
        let is_exact = matches!(parsed.part, Part::Symbol(_));
        let readings: [&dyn Fn(u32) -> bool; 3] = [
            &|id| is_exact && [name, &dotted].contains(&whole(id)),
            &|id| is_called(whole(id), &dotted) || is_called(unnumbered(id), &dotted),
            &|id| is_called(&in_module(id), &dotted),
        ];
        let fitting = readings.iter().map(|fits| {
            among
                .iter()
                .copied()
                .filter(|&id| !whole(id).is_empty() && fits(id))
                .collect::<Vec<_>>()
        });
        let mut found = fitting
            .into_iter()
            .find(|found| !found.is_empty())
            .ok_or_else(|| self.absent(&dotted, &among))?;
        if found.iter().any(|&id| self.graph.get(id).kind != Kind::Field) {
            found.retain(|&id| self.graph.get(id).kind != Kind::Field);
        }
        Ok(found)
    }

    /// All the definitions of a file or folder, or those of a name with their members.
    fn find_with_members(&self, cx: &Context<'_>, given: &str) -> Result<Vec<u32>, Error> {
        let whole =
            self.path(cx, given).map(|path| self.in_files(&path)).filter(|found| !found.is_empty());
        let named = whole.map_or_else(|| self.find(cx, given), Ok)?;
        let is_inside = |id: u32, outer: u32| {
            let (one, outer) = (self.graph.get(id), self.graph.get(outer));
            one.file == outer.file
                && one.name.strip_prefix(&outer.name).is_some_and(|rest| rest.starts_with('.'))
        };
        let types: Vec<u32> =
            named.iter().copied().filter(|&id| !self.graph.get(id).kind.is_function()).collect();
        let members = self.graph.all().map(|(id, _)| id).filter(|id| {
            types.iter().any(|&outer| is_inside(*id, outer)) && named.binary_search(id).is_err()
        });
        Ok(named.iter().copied().chain(members).collect())
    }

    fn absent(&self, name: &str, among: &[u32]) -> Error {
        let wanted = name.rsplit('.').next().unwrap_or(name).to_lowercase();
        let likeness = |&id: &u32| {
            let known = self.graph.get(id).plain_name().to_lowercase();
            let likeness = rutter_core::resolve::likeness(&wanted, &known);
            (likeness >= rutter_core::resolve::NEAR_ENOUGH).then_some((likeness, id))
        };
        let mut near: Vec<(f64, u32)> = among.iter().filter_map(likeness).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let near: Vec<String> =
            near.iter().take(SUGGESTED_NAMES).map(|&(_, id)| self.reference(id)).collect();
        let hint = match self.gaps(&[&wanted]) {
            Some(gaps) => gaps,
            None if near.is_empty() => {
                "`rutter code explore QUESTION` finds code by its words".into()
            }
            None => format!("did you mean: {}", near.join(", ")),
        };
        Error::failure("not-found", format!("{} defines no `{name}`", self.root.display()))
            .hint(hint)
    }

    fn text(&self, file: u32) -> Option<String> {
        read_note(&self.root.join(&self.graph.files[file as usize].path)).ok()
    }

    /// Why an answer about `ids` may be incomplete.
    fn doubt(&self, ids: &[u32]) -> Option<String> {
        let names = ids.iter().map(|&id| self.graph.get(id).plain_name().to_lowercase());
        let names: Vec<String> = names.filter(|name| !name.is_empty()).collect();
        self.gaps(&names.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// Names the code that could not be read and that holds one of `names`, in lower case.
    fn gaps(&self, names: &[&str]) -> Option<String> {
        let mentions = |text: &str| {
            let text = text.to_lowercase();
            text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| names.contains(&word))
        };
        let gap = |(file, number): (&rutter_code::SourceFile, u32)| match &file.skipped {
            Some(reason) => {
                let is_small = self
                    .root
                    .join(&file.path)
                    .metadata()
                    .is_ok_and(|file| file.len() <= SCANNED_BYTES);
                let text = is_small.then(|| self.text(number)).flatten();
                text.is_none_or(|text| mentions(&text)).then(|| format!("{} ({reason})", file.path))
            }
            None => {
                let text = (!file.broken.is_empty()).then(|| self.text(number))??;
                let lines = rutter_core::text::Lines::new(&text);
                let (start, _) = file.broken.iter().find(|&&(start, end)| {
                    mentions(lines.text(rutter_core::text::LineSpan::new(start, end)))
                })?;
                Some(format!("{}:{start} (it cannot be parsed there)", file.path))
            }
        };
        let mut gaps: Vec<String> = self.graph.files.iter().zip(0..).filter_map(gap).collect();
        let more = gaps.split_off(gaps.len().min(NAMED_GAPS)).len();
        gaps.extend((more > 0).then(|| count(more, "more file")));
        (!gaps.is_empty())
            .then(|| format!("the name is also in code that was not indexed: {}", gaps.join(", ")))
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
        format!(
            "  {}  {}{remark}\n",
            screen.paint(PLACE, &format!("{}:{}", self.path, self.line)),
            printable(symbol)
        )
    }
}
