//! `code symbols`, `code outline` and `code index`.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rutter_code::{Id, Kind as SymbolKind, Skip};
use rutter_context::{Cx, Error, FAINT, Op, PLACE, Read, Reply, Screen, Skipped, beyond_limit};
use rutter_core::text::{count, printable};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Codebase, Symbol};

const DEFAULT_SYMBOLS: usize = 30;
const DEFAULT_OUTLINE: usize = 400;

/// Find definitions by a part of their name
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Symbols {
    /// Letter case and underscores do not count
    name: String,
    /// How many to list [default: 30]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

/// Definitions, up to a limit.
#[derive(Serialize, JsonSchema)]
pub(crate) struct SymbolList {
    symbols: Vec<Symbol>,
    /// How many the limit left out.
    more: usize,
    degraded: Option<String>,
}

impl SymbolList {
    fn of(code: &Codebase, mut ids: Vec<Id>, limit: usize, degraded: Option<String>) -> Self {
        let more = ids.split_off(limit.min(ids.len())).len();
        Self { symbols: code.symbols(&ids), more, degraded }
    }
}

impl Op for Symbols {
    const NAME: &'static str = "code symbols";
    type Access = Read;
    type Reply = SymbolList;

    fn run(self, cx: &Cx<'_, Read>) -> Result<SymbolList, Error> {
        let plain = |name: &str| name.to_lowercase().replace("::", ".").replace('_', "");
        let wanted = plain(&self.name);
        Codebase::ask(cx, |code| {
            let rank = |id: Id| {
                let one = code.index.get(id);
                let fits =
                    one.kind != SymbolKind::File && plain(code.index.name(id)).contains(&wanted);
                let (own, is_field) =
                    (fits.then(|| plain(one.plain_name))?, one.kind == SymbolKind::Field);
                Some((own != wanted, !own.contains(&wanted), one.in_tests, is_field, own.len(), id))
            };
            let mut found: Vec<_> = code.in_files("").into_par_iter().filter_map(rank).collect();
            found.sort_unstable();
            let (ids, gaps) =
                (found.iter().map(|found| found.5).collect(), code.gaps(&[&self.name]));
            Ok(SymbolList::of(code, ids, self.limit.unwrap_or(DEFAULT_SYMBOLS), gaps))
        })
    }
}

/// List what a file or folder defines
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Outline {
    /// A file or a folder [default: the current folder]
    path: Option<String>,
    /// How many definitions to list [default: 400]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

impl Op for Outline {
    const NAME: &'static str = "code outline";
    type Access = Read;
    type Reply = SymbolList;

    fn run(self, cx: &Cx<'_, Read>) -> Result<SymbolList, Error> {
        Codebase::ask(cx, |code| {
            let (index, path) =
                (&code.index, code.existing_path(cx, self.path.as_deref().unwrap_or("."))?);
            let degraded = match index
                .file(&path)
                .map(|file| (index.skipped(file), index.broken(file)))
            {
                Some((Some(reason), _)) => Some(format!("{path} is not indexed: {reason}")),
                Some((None, broken)) => broken.first().map(|(line, _)| {
                    format!("{path} cannot be parsed at line {line}, so definitions may be missing")
                }),
                None => code.root.join(&path).is_file().then(|| {
                    format!("{path} is ignored, or in a language that rutter does not parse")
                }),
            };
            let mut ids = code.in_files(&path);
            ids.retain(|&id| {
                !matches!(
                    index.get(id).kind,
                    SymbolKind::File | SymbolKind::Field | SymbolKind::Variant
                )
            });
            ids.sort_by_key(|&id| (id.file, index.get(id).start));
            Ok(SymbolList::of(code, ids, self.limit.unwrap_or(DEFAULT_OUTLINE), degraded))
        })
    }
}

impl Reply for SymbolList {
    fn render(&self, screen: &Screen) -> String {
        let line = |one: &Symbol| {
            let lines = screen
                .paint(FAINT, &format!("{:>11}", format!("{}-{}", one.start_line, one.end_line)));
            format!("{lines}  {}  {}", printable(&one.symbol), screen.line(FAINT, &one.signature))
        };
        let file = |run: &[Symbol]| {
            screen.line(PLACE, &run[0].path) + &run.iter().map(line).collect::<String>()
        };
        self.symbols.chunk_by(|a, b| a.path == b.path).map(file).collect()
    }

    fn notices(&self) -> Vec<String> {
        let none = self.symbols.is_empty().then(|| "no definition was found".into());
        let more = beyond_limit(self.more);
        self.degraded.clone().or(none).into_iter().chain(more).collect()
    }
}

/// Bring the code index up to date, and name the files that it skips
///
/// You never have to run this: every `code` command does it first. Nothing is written into the
/// repository.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Index {}

/// What the code index holds.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct CodeIndexed {
    root: String,
    /// How many files there are of each language.
    languages: BTreeMap<&'static str, usize>,
    /// The same, by ending, for the languages that rutter does not parse.
    unparsed: BTreeMap<String, usize>,
    /// Files added, edited or removed.
    changed: usize,
    symbols: usize,
    /// The calls that are written, whatever they call.
    calls: usize,
    skipped: Vec<Skipped>,
    /// `path:line` of the first syntax error in each file that has one.
    partly_parsed: Vec<String>,
}

impl Op for Index {
    const NAME: &'static str = "code index";
    type Access = Read;
    type Reply = CodeIndexed;

    fn run(self, cx: &Cx<'_, Read>) -> Result<CodeIndexed, Error> {
        Codebase::ask(cx, |Codebase { root, index, changed }| {
            let mut reply = CodeIndexed {
                root: root.display().to_string(),
                changed: *changed,
                ..Default::default()
            };
            let summaries: Vec<_> =
                index.files().into_par_iter().map(|file| index.summary(file)).collect();
            for (file, summary) in index.files().zip(summaries) {
                let path = index.path(file);
                if let Some(language) = index.language(file) {
                    *reply.languages.entry(language.name).or_default() += 1;
                }
                match summary {
                    Ok((symbols, calls, broken)) => {
                        reply.symbols += symbols;
                        reply.calls += calls;
                        reply.partly_parsed.extend(broken.map(|line| format!("{path}:{line}")));
                    }
                    Err(Skip::OtherLanguage) => {
                        *reply
                            .unparsed
                            .entry(path.rsplit('.').next().unwrap_or(path).into())
                            .or_default() += 1;
                    }
                    Err(reason) => reply
                        .skipped
                        .push(Skipped { path: path.into(), reason: reason.to_string() }),
                }
            }
            Ok(reply)
        })
    }
}

impl Reply for CodeIndexed {
    fn render(&self, screen: &Screen) -> String {
        let skipped: String = self.skipped.iter().map(|one| one.line(screen, "skipped")).collect();
        let broken: String = self
            .partly_parsed
            .iter()
            .map(|place| format!("parsed around an error at {}\n", printable(place)))
            .collect();
        let languages: Vec<String> =
            self.languages.iter().map(|(name, files)| format!("{files} {name}")).collect();
        let files = count(self.languages.values().sum(), "file");
        let languages = if languages.is_empty() {
            String::new()
        } else {
            format!(" ({})", languages.join(", "))
        };
        format!(
            "{skipped}{broken}{files}{languages}, {} changed: {}, {}\n",
            self.changed,
            count(self.symbols, "definition"),
            count(self.calls, "call")
        )
    }

    fn notices(&self) -> Vec<String> {
        let endings: Vec<_> =
            self.unparsed.iter().map(|(ending, files)| format!("{files} .{ending}")).collect();
        let notice = || format!("not parsed, but searched for names: {}", endings.join(", "));
        Vec::from_iter((!endings.is_empty()).then(notice))
    }
}
