//! `code why`: the decisions, sessions and commits behind some code.

use std::path::PathBuf;
use std::time::Instant;

use rutter_code::{Facts, Kind as SymbolKind};
use rutter_context::{
    Context, Cx, Depth, Error, FAINT, Op, PLACE, Read, Reply, STRONG, Screen, TIMEOUT, checkouts,
};
use rutter_core::decode::decode;
use rutter_core::secrets::redact;
use rutter_core::text::{LineSpan, code_span, one_line, printable, truncate};
use rutter_corpus::SearchSources;
use rutter_evidence::{Attached, Memory, Target};
use rutter_sessions::{Archive, Record, Summary, archive, record};
use rutter_vault::git::history::History;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Codebase;

const MOST_TURNS: usize = 5;
const MOST_COMMITS: usize = 8;
const RECENT_SESSIONS: usize = 500;
const SAID_CHARS: usize = 200;

/// Say why code is as it is: the notes, sessions and commits behind it
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Why {
    /// A file, or a symbol as for `code callers`
    #[arg(value_name = "PATH|SYMBOL")]
    target: String,
}

/// The notes, sessions and commits behind some code.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Reasons {
    /// What was asked about.
    code: Vec<String>,
    notes: Vec<Attached>,
    /// The turns in which an agent edited the file, newest first.
    sessions: Vec<Edit>,
    commits: Vec<Commit>,
}

#[derive(Serialize, JsonSchema)]
struct Edit {
    #[serde(rename = "ref")]
    reference: String,
    date: String,
    /// What the user asked for.
    request: String,
    /// What the agent said in the end.
    outcome: String,
}

#[derive(Serialize, JsonSchema)]
struct Commit {
    hash: String,
    date: String,
    subject: String,
    /// The session in which it was made.
    session: Option<String>,
}

impl Codebase {
    pub(super) fn target(&self, id: rutter_code::Id) -> Target {
        let one = self.index.get(id);
        let symbol = (one.kind != SymbolKind::File)
            .then(|| (self.index.name(id).into(), LineSpan::new(one.start, one.end)));
        Target { path: self.index.path(id.file).into(), symbol }
    }
}

impl Op for Why {
    const NAME: &'static str = "code why";
    type Access = Read;
    type Reply = Reasons;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Reasons, Error> {
        Codebase::ask(cx, |code| {
            let (names, targets) =
                match code.path(cx, &self.target).filter(|path| code.root.join(path).is_file()) {
                    Some(path) => (vec![path.clone()], vec![Target { path, symbol: None }]),
                    None => code
                        .find(cx, &self.target)?
                        .into_iter()
                        .map(|id| (code.reference(id), code.target(id)))
                        .unzip(),
                };
            let sources = SearchSources::open(cx)?;
            let notes = Memory::open(cx, &sources, &code.root, Depth::Thorough)?.about(&targets)?;
            Ok(Reasons {
                code: names,
                notes,
                sessions: edits(cx, code, &targets)?,
                commits: commits(cx, code, &targets),
            })
        })
    }
}

/// For a symbol, the turns that name it come first.
fn edits(cx: &Context<'_>, code: &Codebase, targets: &[Target]) -> Result<Vec<Edit>, Error> {
    let archive = Archive::of(cx)?;
    archive.catch_up_briefly(cx);

    let remotes = checkouts::around(&code.root).and_then(|repo| repo.remotes()).unwrap_or_default();
    let parent = |summary: &Summary| {
        summary.origin.folder.as_ref().and_then(|folder| dunce::canonicalize(folder).ok())
    };
    let mut summaries = archive.summaries();
    summaries.retain(|one| {
        parent(one).is_some_and(|folder| folder.starts_with(&code.root))
            || one.origin.remotes.iter().any(|remote| remotes.contains(remote))
    });
    summaries.sort_by_key(|one| std::cmp::Reverse(one.ended));
    let mut found = Vec::new();
    for summary in summaries.iter().take(RECENT_SESSIONS) {
        let folder = parent(summary)
            .filter(|folder| folder.starts_with(&code.root))
            .unwrap_or(code.root.clone());
        let step = |target: &Target| {
            // Collected again, it has this system's separators throughout, as the digest does.
            let file: PathBuf = code.root.join(&target.path).components().collect();
            let shown = file.strip_prefix(&folder).unwrap_or(&file).to_string_lossy();
            format!("- Edited {}\n", code_span(&shown))
        };
        let steps: Vec<String> = targets.iter().map(step).collect();
        let turns = archive.turns(&summary.id).into_iter().rev();
        for turn in turns.filter(|turn| steps.iter().any(|step| turn.text.contains(step))) {
            let names_it = targets
                .iter()
                .filter_map(|target| target.symbol.as_ref()?.0.rsplit('.').next())
                .any(|name| turn.text.contains(name));
            let short = |text: &str| truncate(&one_line(text), SAID_CHARS).into_owned();
            let date = turn.time.unwrap_or(summary.ended).strftime("%Y-%m-%d").to_string();
            let reference = format!("session:{}#turn={}", summary.id, turn.number);
            found.push((
                !names_it,
                Edit { reference, date, request: short(&turn.user), outcome: short(&turn.agent) },
            ));
        }
    }
    found.sort_by_key(|(is_silent, _)| *is_silent);
    Ok(found.into_iter().take(MOST_TURNS).map(|(_, edit)| edit).collect())
}

fn commits(cx: &Context<'_>, code: &Codebase, targets: &[Target]) -> Vec<Commit> {
    let history = History { folder: &code.root, deadline: Instant::now() + TIMEOUT };
    let log = |Target { path, symbol }: &Target| {
        let Some((name, _)) = symbol else { return Some(history.log(path, None, MOST_COMMITS)) };
        // Git counts lines in the last commit, where they may differ from the file's.
        let committed = Facts::of(path, &decode(&history.file_at("HEAD", path)?).ok()?).ok()?;
        let (_, start, end) = committed.outline().into_iter().find(|(known, ..)| known == name)?;
        Some(history.log(path, Some((start, end)), MOST_COMMITS))
    };
    let mut found: Vec<[String; 3]> =
        targets.iter().take(MOST_COMMITS).filter_map(log).flatten().collect();
    found.sort_by(|a, b| b[1].cmp(&a[1]));
    found.dedup();
    let home = cx.home_vault().ok().filter(|_| !found.is_empty());
    let records = home.iter().flat_map(|home| {
        let recent = record::record_files(home).into_iter().rev().take(RECENT_SESSIONS);
        let readable = recent.filter(|path| cx.reader(home).may_read_file(path));
        readable.filter_map(move |path| Record::read(home, &path))
    });
    let records: Vec<Record> = records.map(|(record, _)| record).collect();
    let commit = |[hash, time, subject]: [String; 3]| {
        let made_it = records
            .iter()
            .find(|record| record.commits.iter().any(|made| hash.starts_with(&made.hash)));
        let date = time.get(..10).unwrap_or(&time).into();
        Commit {
            session: made_it.map(|record| archive::id_of(&record.session)),
            hash: hash.get(..8).unwrap_or(&hash).into(),
            date,
            subject: redact(&subject).to_string(),
        }
    };
    found.into_iter().take(MOST_COMMITS).map(commit).collect()
}

/// A heading over its lines, or nothing.
pub(super) fn section(
    screen: &Screen,
    title: &str,
    lines: impl IntoIterator<Item = String>,
) -> String {
    let lines: String = lines.into_iter().collect();
    if lines.is_empty() { lines } else { format!("\n{}\n{lines}", screen.paint(STRONG, title)) }
}

impl Reply for Reasons {
    fn render(&self, screen: &Screen) -> String {
        let edit = |one: &Edit| {
            let outcome = if one.outcome.is_empty() {
                String::new()
            } else {
                format!("  Agent: {}\n", one.outcome)
            };
            format!(
                "- {} {}\n  User: {}\n{outcome}",
                screen.paint(PLACE, &one.reference),
                screen.paint(FAINT, &one.date),
                one.request
            )
        };
        let commit = |one: &Commit| {
            let session =
                one.session.as_ref().map(|id| screen.paint(FAINT, &format!(" (session {id})")));
            format!(
                "- {} {} {}{}\n",
                screen.paint(PLACE, &one.hash),
                screen.paint(FAINT, &one.date),
                one_line(&one.subject),
                session.unwrap_or_default()
            )
        };
        let body = section(screen, "Notes", self.notes.iter().map(|note| note.lines(screen)))
            + &section(screen, "Sessions that edited the file", self.sessions.iter().map(edit))
            + &section(screen, "Commits", self.commits.iter().map(commit));
        format!("{}\n{body}", printable(&self.code.join("\n")))
    }

    fn notices(&self) -> Vec<String> {
        let first = self.code.first().filter(|_| self.notes.is_empty());
        let advice = |code| {
            format!("no note is attached; `rutter remember TEXT --source '{code}'` proposes one")
        };
        Vec::from_iter(first.map(advice))
    }
}
