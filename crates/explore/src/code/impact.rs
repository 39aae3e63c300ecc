//! `code impact` and `code affected`: what a change can break, and what would notice.

use std::time::Instant;

use rutter_code::{Basis, Call, Id, Kind as SymbolKind, Language, Reach, holds_tests};
use rutter_context::{
    Cause, Context, Cx, Depth, Error, FAINT, Op, Read, Reply, Screen, TIMEOUT, one_or_many,
};
use rutter_core::decode::decode;
use rutter_core::text::count;
use rutter_corpus::SearchSources;
use rutter_evidence::{Attached, Memory};
use rutter_vault::git::history::History;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::routes::Route;
use super::unexplained::{Occurrence, degraded};
use super::why::section;
use super::{Codebase, Site, Symbol, basis_word};

const DEFAULT_SHOWN: usize = 20;
/// How many names are looked for in the text.
const MOST_DOUBTED: usize = 500;

/// Show what a change could break: callers at any remove, routes, tests, and the notes it puts in doubt
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Impact {
    /// Files, or symbols as for `code callers`
    #[arg(required = true, value_name = "PATH|SYMBOL")]
    #[serde(deserialize_with = "one_or_many")]
    targets: Vec<String>,
    /// Follow calls only this far
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// How many lines of each list the text shows [default: 20]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

/// List the tests that reach what has changed since a commit
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Affected {
    /// A commit or a branch [default: HEAD, which gives the uncommitted changes]
    #[arg(value_name = "COMMIT")]
    since: Option<String>,
    /// Print only the commands that run those tests, as for `| sh -e`
    #[arg(long)]
    commands: bool,
    /// How many lines of each list the text shows [default: 20]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

/// What a change to some code can break.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Consequences {
    changed: Vec<Symbol>,
    /// What calls them, without tests; the nearest first.
    dependants: Vec<Dependant>,
    /// The tests that reach them, or that have changed themselves.
    tests: Vec<Dependant>,
    test_files: Vec<String>,
    /// Shell lines that run those tests, from the repository's root.
    commands: Vec<String>,
    /// The routes that reach them.
    routes: Vec<Route>,
    /// The references of the dependants that no test reaches.
    untested: Vec<String>,
    /// Lines that hold the bare name of what seems to have no user or no test.
    unexplained: Vec<Occurrence>,
    /// The notes that cite what changes, or a dependant.
    notes: Vec<Attached>,
    degraded: Option<String>,
    #[serde(skip)]
    shown: usize,
    #[serde(skip)]
    only_commands: bool,
}

#[derive(Serialize, JsonSchema)]
struct Dependant {
    #[serde(rename = "ref")]
    reference: String,
    /// The call by which it depends. The basis is the least sure on the way.
    #[serde(flatten)]
    site: Site,
    /// 1 for a direct caller.
    depth: u32,
}

impl Op for Impact {
    const NAME: &'static str = "code impact";
    type Access = Read;
    type Reply = Consequences;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Consequences, Error> {
        Codebase::ask(cx, |code| {
            let found = self.targets.iter().map(|given| code.find_with_members(cx, given));
            let found: Vec<Vec<Id>> = found.collect::<Result<_, _>>()?;
            Consequences::of(cx, code, found.concat(), self.depth, self.limit)
        })
    }
}

impl Op for Affected {
    const NAME: &'static str = "code affected";
    type Access = Read;
    type Reply = Consequences;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Consequences, Error> {
        Codebase::ask(cx, |code| self.in_code(cx, code))
    }
}

impl Affected {
    fn in_code(&self, cx: &Context<'_>, code: &Codebase) -> Result<Consequences, Error> {
        let since = self.since.as_deref().unwrap_or("HEAD");
        let history = History { folder: &code.root, deadline: Instant::now() + TIMEOUT };
        let files = history
            .changed_since(since)
            .map_err(|error| Cause::Git.error(error).hint("name a commit of this repository"))?;
        let (mut changed, mut unknown) = (Vec::new(), Vec::new());
        for path in files {
            let old = history
                .file_at(since, &path)
                .and_then(|bytes| decode(&bytes).ok())
                .unwrap_or_default();
            let ids = code.in_files(&path);
            match ids.first().and_then(|&id| code.text(id.file)) {
                Some(new) => changed.extend(touched(code, &ids, &old, &new)),
                None if Language::of(&path).is_some() || !rutter_core::path::is_note(&path) => {
                    unknown.push(path)
                }
                None => {}
            }
        }
        let mut reply = Consequences::of(cx, code, changed, None, self.limit)?;
        let unknown = (!unknown.is_empty()).then(|| {
            let more = if unknown.len() > 5 { ", …" } else { "" };
            format!(
                "what depends on these deleted or unparsed files is not known: {}{more}",
                unknown[..unknown.len().min(5)].join(", ")
            )
        });
        let reasons = reply.degraded.into_iter().chain(unknown);
        reply.degraded = reasons.reduce(|first, second| format!("{first}; {second}"));
        Ok(Consequences { only_commands: self.commands, ..reply })
    }
}

/// The functions and constants of one file that a diff touches. A change outside them, as to a type
/// or an import, may bear on all.
fn touched(code: &Codebase, ids: &[Id], old: &str, new: &str) -> Vec<Id> {
    let diff = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(old, new);
    let (old_lines, new_lines): (Vec<&str>, Vec<&str>) =
        (old.lines().collect(), new.lines().collect());
    let says_something = |line: &&str| {
        !line.trim().is_empty()
            && !["//", "# ", "/*", "* ", "*/"]
                .iter()
                .any(|mark| line.trim_start().starts_with(mark))
    };
    let around = |first: usize, last: usize| {
        let holds = |id: &Id| {
            let one = code.index.get(*id);
            (one.kind.is_function() || matches!(one.kind, SymbolKind::Variable | SymbolKind::Route))
                && one.start as usize <= first
                && last <= one.end as usize
        };
        Some(ids.iter().copied().filter(holds).collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
    };
    let mut touched = Vec::new();
    for change in diff.ops().iter().filter(|change| change.tag() != similar::DiffTag::Equal) {
        let written =
            change.new_range().filter(|&index| new_lines.get(index).is_some_and(says_something));
        let mut places: Vec<_> = written.map(|index| around(index + 1, index + 1)).collect();
        if places.is_empty()
            && old_lines
                .get(change.old_range())
                .is_some_and(|lines| lines.iter().any(says_something))
        {
            places.push(around(change.new_range().start, change.new_range().start + 1));
        }
        match places.into_iter().collect::<Option<Vec<_>>>() {
            Some(places) => touched.extend(places.into_iter().flatten()),
            None => return ids.to_vec(),
        }
    }
    touched
}

impl Consequences {
    fn of(
        cx: &Context<'_>,
        code: &Codebase,
        mut changed: Vec<Id>,
        depth: Option<u32>,
        limit: Option<usize>,
    ) -> Result<Self, Error> {
        changed.sort_unstable();
        changed.dedup();
        let (index, mut graph) = (&code.index, code.graph());
        let kind = |id: Id| index.get(id).kind;
        let is_test = |id: Id| {
            index.get(id).is_test || index.get(id).in_tests && kind(id) == SymbolKind::File
        };
        let (mut reached, tested) = graph.dependants(&changed, depth, is_test);
        let dependant = |one: &Reach| Dependant {
            reference: code.reference(one.definition),
            site: Site { basis: basis_word(one.basis), ..code.site(&one.call, one.definition) },
            depth: one.depth,
        };
        let itself = |&id: &Id| {
            let (line, basis) = (index.get(id).start, Basis::Resolved);
            let call = Call { from: id, to: id, line, basis, is_use: false };
            Reach { definition: id, depth: 0, call, basis }
        };
        let tests = changed.iter().filter(|&&id| index.get(id).is_test).map(itself);
        let tests: Vec<Reach> =
            tests.chain(reached.iter().copied().filter(|one| is_test(one.definition))).collect();
        let mut test_files: Vec<String> =
            tests.iter().map(|test| index.path(test.definition.file).into()).collect();
        test_files.sort();
        test_files.dedup();
        let (commands, without_runner) =
            code.test_commands(&Vec::from_iter(tests.iter().map(|it| it.definition)));
        let without_runner =
            without_runner.first().map(|file| format!("no runner is known for {file}"));
        reached.retain(|one| !index.get(one.definition).in_tests);

        let dependants = || reached.iter().map(|one| one.definition);
        let all: Vec<Id> = changed
            .iter()
            .copied()
            .chain(dependants().filter(|&id| kind(id) != SymbolKind::File))
            .collect();
        let is_code = |id: &Id| !kind(*id).has_members() && !tested.contains(id);
        let untested: Vec<Id> = dependants().filter(is_code).collect();
        let is_named = |id: &Id| {
            !matches!(kind(*id), SymbolKind::Field | SymbolKind::Route) && !index.get(*id).in_tests
        };
        // A test may reach code in a way that is not followed; and so may anything, if nothing seems to.
        let doubted: Vec<Id> =
            all.iter().copied().filter(is_code).filter(is_named).take(MOST_DOUBTED).collect();
        let own: Vec<Id> = changed.iter().copied().filter(is_named).take(MOST_DOUBTED).collect();
        let routes = code.routes_among(&mut graph, &all.iter().copied().collect());
        let addresses: Vec<&str> = routes.iter().filter_map(Route::fixed_step).collect();
        let mut unexplained = code.unexplained(&mut graph, &doubted, &addresses, holds_tests);
        // An import alone runs nothing.
        unexplained.retain(|one| {
            !index.file(&one.path).is_some_and(|file| index.imports_at(file, one.line))
        });
        if tests.is_empty() {
            unexplained.extend(code.unexplained(&mut graph, &own, &[], |path| !holds_tests(path)));
        }
        let targets: Vec<_> = all.iter().map(|&id| code.target(id)).collect();
        let sources = SearchSources::open(cx)?;
        Ok(Self {
            notes: Memory::open(cx, &sources, &code.root, Depth::Thorough)?.citing(&targets),
            degraded: degraded(
                &unexplained,
                code.doubt(&changed).into_iter().chain(without_runner),
            ),
            routes,
            unexplained,
            commands,
            only_commands: false,
            changed: code.symbols(&changed),
            untested: untested.into_iter().map(|id| code.reference(id)).collect(),
            dependants: reached.iter().map(dependant).collect(),
            tests: tests.iter().map(dependant).collect(),
            test_files,
            shown: limit.unwrap_or(DEFAULT_SHOWN),
        })
    }

    fn list(&self, screen: &Screen, title: &str, lines: Vec<String>) -> String {
        let (total, more) = (lines.len(), lines.len().saturating_sub(self.shown));
        let more = (more > 0).then(|| format!("  and {more} more\n"));
        let shown = lines.into_iter().take(self.shown).chain(more);
        section(screen, &format!("{title} ({total})"), shown)
    }
}

impl Reply for Consequences {
    fn render(&self, screen: &Screen) -> String {
        if self.only_commands {
            return self.commands.iter().map(|line| format!("{line}\n")).collect();
        } else if self.changed.is_empty() {
            let what = if self.degraded.is_some() { "indexed code" } else { "code" };
            return format!("No {what} has changed.\n");
        }
        let line = |one: &Dependant| {
            let removed = if one.depth > 1 {
                format!("  ({} away)", count(one.depth as usize, "call"))
            } else {
                String::new()
            };
            format!("{}{}\n", one.site.line(screen).trim_end(), screen.paint(FAINT, &removed))
        };
        let plain = |text: &String| format!("  {}\n", rutter_core::text::printable(text));
        let changed = self.changed.iter().filter(|one| one.kind != "field" && one.kind != "file");
        let changed = changed.map(|one| plain(&one.reference));
        let untested = self.untested.iter().map(plain).collect();
        let notes = self.notes.iter().map(|note| note.lines(screen)).collect();
        let none = if self.tests.is_empty() { "\nNo test is known to reach it.\n" } else { "" };
        let text = self.list(screen, "Changed", changed.collect())
            + &self.list(screen, "Depends on it", self.dependants.iter().map(line).collect())
            + &self.list(
                screen,
                "Routes that reach it",
                self.routes.iter().map(|one| one.line(screen)).collect(),
            )
            + &self.list(screen, "Tests that reach it", self.tests.iter().map(line).collect())
            + &self.list(screen, "Test files", self.test_files.iter().map(plain).collect())
            + &self.list(screen, "To run them", self.commands.iter().map(plain).collect())
            + none
            + &self.list(screen, "Callers that no test is known to reach", untested)
            + &self.list(
                screen,
                "Where a name could not be followed",
                self.unexplained.iter().map(|one| one.line(screen)).collect(),
            )
            + &self.list(screen, "Notes that a change puts in doubt", notes);
        text.trim_start_matches('\n').into()
    }

    fn notices(&self) -> Vec<String> {
        self.degraded.iter().cloned().collect()
    }
}
