//! `code why`: the notes on some code, and the commits and turns that brought its lines in.

mod changes;
mod turns;

use rutter_code::Kind as SymbolKind;
use rutter_context::{
    Cause, Context, Cx, Depth, Error, FAINT, Op, PLACE, Read, Reply, STRONG, Screen,
};
use rutter_core::reference::{Part, Reference};
use rutter_core::secrets::redact;
use rutter_core::text::{LineSpan, count, one_line, printable, truncate};
use rutter_corpus::SearchSources;
use rutter_evidence::{Attached, Memory, Target};
use rutter_index::read_note;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::changes::{Change, Changes};
use self::turns::{Basis, Sessions};
use super::Codebase;

/// Of a name with more definitions, only so many are traced.
const MOST_TARGETS: usize = 8;
const SAID_CHARS: usize = 400;
const EXPLANATION_CHARS: usize = 800;
const HASH_CHARS: usize = 8;
const RANGES_SHOWN: usize = 6;

/// Say why code is as it is: the notes on it, and the commits and turns that brought its lines in
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Why {
    /// A file, some of its lines such as src/retry.rs:12-24, or a symbol as for `code callers`
    #[arg(value_name = "PATH|SYMBOL")]
    target: String,
}

/// The notes, sessions and commits behind some code.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Reasons {
    /// What was asked about.
    code: Vec<String>,
    notes: Vec<Attached>,
    /// The turns in which the lines were written, in the order of their commits.
    sessions: Vec<Edit>,
    /// Those that brought the lines in, the one with the most first.
    commits: Vec<Commit>,
    /// How many more commits brought in a few lines each.
    more: usize,
    /// The lines that no commit has yet.
    uncommitted: Vec<Lines>,
    degraded: Option<String>,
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
    /// The commit that took the edit; absent for lines that are not committed.
    commit: Option<String>,
    basis: Basis,
}

#[derive(Serialize, JsonSchema)]
struct Commit {
    hash: String,
    date: String,
    author: String,
    subject: String,
    /// The rest of its message, without trailers.
    explanation: String,
    /// The lines that it brought in, as they are numbered now.
    lines: Vec<Lines>,
    /// The other files in which it wrote them, before a rename or a move.
    formerly: Vec<String>,
    /// The session in which it was made.
    session: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Lines {
    path: String,
    start_line: u32,
    end_line: u32,
}

/// What notes may be attached to, and the lines to trace unless all are meant.
type Asked = (Target, Option<LineSpan>);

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
        Codebase::ask(cx, |code| self.answer(cx, code))
    }
}

impl Why {
    fn answer(&self, cx: &Context<'_>, code: &Codebase) -> Result<Reasons, Error> {
        let (names, asked): (Vec<String>, Vec<_>) = self.asked(cx, code)?.into_iter().unzip();
        let Changes { list, more, mut faults } =
            Changes::behind(&code.root, &asked[..asked.len().min(MOST_TARGETS)]);
        if asked.len() > MOST_TARGETS {
            faults.push(format!("only the first {MOST_TARGETS} definitions are traced"));
        }
        let targets: Vec<Target> = asked.into_iter().map(|(target, _)| target).collect();
        let sources = SearchSources::open(cx)?;
        let mut reply = Reasons {
            code: names,
            notes: Memory::open(cx, &sources, &code.root, Depth::Thorough)?.about(&targets)?,
            sessions: Vec::new(),
            commits: Vec::new(),
            more,
            uncommitted: Vec::new(),
            degraded: (!faults.is_empty()).then(|| faults.join("; ")),
        };
        let sessions = Sessions::of(cx, &code.root)?;
        let symbols =
            targets.iter().filter_map(|target| target.symbol.as_ref()?.0.rsplit('.').next());
        let symbols: Vec<&str> = symbols.collect();
        list.iter().for_each(|change| reply.add(code, change, &sessions, &symbols));
        Ok(reply)
    }

    /// Each thing that is asked about, after its reference.
    fn asked(&self, cx: &Context<'_>, code: &Codebase) -> Result<Vec<(String, Asked)>, Error> {
        let file = |given: &str| code.path(cx, given).filter(|path| code.root.join(path).is_file());
        if let Some(path) = file(&self.target) {
            return Ok(vec![(path.clone(), (Target { path, symbol: None }, None))]);
        }
        let given = Reference::parse(self.target.trim()).map_err(Error::usage)?;
        let given = given.loosened().unwrap_or(given);
        if let (Part::Lines(span), Some(path)) = (&given.part, file(&given.path)) {
            let length = read_note(&code.root.join(&path)).map(|text| text.lines().count());
            if let Some(length) = length.ok().filter(|&length| length < span.start as usize) {
                return Err(
                    Cause::NotFound.error(format!("{path} has only {}", count(length, "line")))
                );
            }
            let around = code.find(cx, &self.target).ok().and_then(|ids| ids.first().copied());
            let target =
                around.map_or(Target { path: path.clone(), symbol: None }, |id| code.target(id));
            let reference = Reference { path, pin: None, ..given.clone() };
            return Ok(vec![(reference.to_string(), (target, Some(*span)))]);
        }
        let symbol = |id| {
            let target = code.target(id);
            let span = target.symbol.as_ref().map(|(_, span)| *span);
            (code.reference(id), (target, span))
        };
        Ok(code.find(cx, &self.target)?.into_iter().map(symbol).collect())
    }
}

impl Reasons {
    fn add(&mut self, code: &Codebase, change: &Change, sessions: &Sessions, symbols: &[&str]) {
        let making = sessions.making(change, symbols);
        let hash = change
            .commit
            .as_ref()
            .map(|(hash, _)| hash.chars().take(HASH_CHARS).collect::<String>());
        let short = |text: &str| truncate(&one_line(text), SAID_CHARS).into_owned();
        self.sessions.extend(making.turns.iter().map(|&(summary, turn, basis)| Edit {
            reference: format!("session:{}#turn={}", summary.id, turn.number),
            date: turn.time.unwrap_or(summary.ended).strftime("%Y-%m-%d").to_string(),
            request: short(&turn.user),
            outcome: short(&turn.agent),
            commit: hash.clone(),
            basis,
        }));
        let lines =
            change.lines.iter().flat_map(|(path, numbers)| ranges(code, path, numbers)).collect();
        let Some((hash, (_, message))) = hash.zip(change.commit.as_ref()) else {
            self.uncommitted = lines;
            return;
        };
        let is_other = |then: &&String| {
            !change.lines.keys().any(|now| std::path::Path::new(then).ends_with(now))
        };
        self.commits.push(Commit {
            hash,
            date: message.day.clone(),
            author: one_line(&message.author),
            subject: redact(&message.subject).to_string(),
            explanation: explanation(&redact(&message.body)),
            lines,
            formerly: change.paths.iter().filter(is_other).cloned().collect(),
            session: making.session,
        });
    }
}

/// The runs of `numbers`, which go on over lines without words.
fn ranges(code: &Codebase, path: &str, numbers: &[u32]) -> Vec<Lines> {
    let text = read_note(&code.root.join(path)).unwrap_or_default();
    let (lines, mut numbers) = (rutter_core::text::Lines::new(&text), numbers.to_vec());
    numbers.sort_unstable();
    let adjoin =
        |a: &u32, b: &u32| (a + 1..*b).all(|it| !lines.line(it).contains(char::is_alphanumeric));
    let range =
        |run: &[u32]| Lines { path: path.into(), start_line: run[0], end_line: run[run.len() - 1] };
    numbers.chunk_by(adjoin).map(range).collect()
}

/// A commit's body without the lines that only name people and tickets, such as `Signed-off-by:`.
fn explanation(body: &str) -> String {
    let is_trailer = |line: &&str| {
        line.split_once(": ").is_some_and(|(name, _)| {
            name.contains('-') && name.chars().all(|c| c.is_ascii_alphabetic() || c == '-')
        })
    };
    let mut lines: Vec<&str> = body.lines().collect();
    while lines.pop_if(|line| line.trim().is_empty() || is_trailer(&&**line)).is_some() {}
    truncate(&printable(&lines.join("\n")), EXPLANATION_CHARS).into_owned()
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

impl Reasons {
    /// Such as "lines 3-5, 9". The file is named if there are several.
    fn places(&self, lines: &[Lines]) -> String {
        let all = self.commits.iter().flat_map(|it| &it.lines).chain(&self.uncommitted);
        let is_named = all.map(|it| &it.path).collect::<std::collections::HashSet<_>>().len() > 1;
        let place = |one: &Lines| {
            let file = if is_named { format!("{}:", one.path) } else { String::new() };
            let end = if one.end_line > one.start_line {
                format!("-{}", one.end_line)
            } else {
                String::new()
            };
            format!("{file}{}{end}", one.start_line)
        };
        let shown: Vec<String> = lines.iter().take(RANGES_SHOWN).map(place).collect();
        let is_one = matches!(lines, [one] if one.start_line == one.end_line);
        let more = if lines.len() > RANGES_SHOWN { ", …" } else { "" };
        format!("{} {}{more}", if is_one { "line" } else { "lines" }, one_line(&shown.join(", ")))
    }

    fn turns_of(&self, screen: &Screen, commit: Option<&String>) -> String {
        let edit = |one: &Edit| {
            let tie =
                if one.basis == Basis::Time { " (it edited the file at that time)" } else { "" };
            let place = screen.paint(PLACE, &one.reference);
            let said = [("User", &one.request), ("Agent", &one.outcome)].into_iter();
            let said = said.filter(|(_, words)| !words.is_empty());
            let said: String = said.map(|(who, words)| format!("    {who}: {words}\n")).collect();
            format!("  {place} {}\n{said}", screen.paint(FAINT, &format!("{}{tie}", one.date)))
        };
        self.sessions.iter().filter(|one| one.commit.as_ref() == commit).map(edit).collect()
    }
}

impl Reply for Reasons {
    fn render(&self, screen: &Screen) -> String {
        let commit = |one: &Commit| {
            let turns = self.turns_of(screen, Some(&one.hash));
            let mut about = vec![self.places(&one.lines), format!("by {}", one.author)];
            about.extend(one.formerly.first().map(|path| format!("then in {}", one_line(path))));
            about.extend(
                one.session.iter().filter(|_| turns.is_empty()).map(|id| format!("session {id}")),
            );
            let explained = one.explanation.lines().filter(|line| !line.trim().is_empty());
            format!(
                "- {} {} {}\n  {}\n{}{turns}",
                screen.paint(PLACE, &one.hash),
                screen.paint(FAINT, &one.date),
                one_line(&one.subject),
                screen.paint(FAINT, &about.join(" · ")),
                explained.map(|line| format!("  > {line}\n")).collect::<String>(),
            )
        };
        let uncommitted = (!self.uncommitted.is_empty()).then(|| {
            format!("- {}\n{}", self.places(&self.uncommitted), self.turns_of(screen, None))
        });
        let body = section(screen, "Notes", self.notes.iter().map(|note| note.lines(screen)))
            + &section(screen, "Not committed yet", uncommitted)
            + &section(screen, "Brought in by", self.commits.iter().map(commit));
        format!("{}\n{body}", printable(&self.code.join("\n")))
    }

    fn notices(&self) -> Vec<String> {
        let first = self.code.first().filter(|_| self.notes.is_empty());
        let advice = |code| {
            format!("no note is attached; `rutter remember TEXT --source '{code}'` proposes one")
        };
        let more = (self.more > 0).then(|| {
            format!(
                "{} brought in fewer lines; ask about a symbol or PATH:LINE",
                count(self.more, "more commit")
            )
        });
        self.degraded.iter().cloned().chain(more).chain(first.map(advice)).collect()
    }
}
