//! What a brief says of past work: where it stood, or what compaction has just taken away.

use std::time::{Duration, Instant};

use rutter_context::{Context, Error};
use rutter_core::path;
use rutter_core::text::{code_span, one_line, truncate};
use rutter_corpus::{Entry, History, Key, Place, Standing, Voice};
use rutter_sessions::{Archive, Injection, Marker, Occasion, Shown, archive};
use rutter_vault::Vault;
use rutter_vault::git::Repo;

use crate::work::{LINE_CHARS, Work, statements};

const EARLIER_SESSIONS: usize = 2;
const FILES_LISTED: usize = 8;
const DIRTY_FILES_TOLD: usize = 3;
/// With more, the files are looked at in the order in which git lists them.
const DIRTY_FILES_READ: usize = 40;
const STATUS_TIME: Duration = Duration::from_millis(400);
const COMMANDS_LISTED: usize = 6;
const STATEMENTS_LISTED: usize = 6;

/// The session that is being briefed.
pub struct Session<'a> {
    /// As the host gives it.
    pub id: &'a str,
    pub is_compacted: bool,
    pub shown: Shown,
}

/// One heading of a brief, with its lines.
pub(crate) struct Section {
    pub title: &'static str,
    pub why: &'static str,
    pub lines: Vec<Line>,
}

/// One line of a brief.
pub(crate) struct Line {
    pub text: String,
    /// What to log if the line fits into the brief.
    pub quotes: Option<Injection>,
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self { text, quotes: None }
    }
}

pub(crate) fn at_start(
    cx: &Context<'_>,
    vault: &Vault,
    place: &Place,
    repo: Option<&Repo>,
    session: Option<&Session<'_>>,
) -> Result<Vec<Section>, Error> {
    let (settings, archive) = (vault.recall(), Archive::of(cx)?);
    let muted = archive.muted();
    match session {
        Some(session) if session.is_compacted && settings.after_compaction => {
            return Ok(own_work(cx, &archive, place, session.id));
        }
        Some(session) if session.is_compacted => return Ok(Vec::new()),
        _ if !settings.start => return Ok(Vec::new()),
        _ => {}
    }
    let history = History::open(cx, place)?;
    let own = session.map(|session| archive::id_of(session.id));
    let is_new = |entry: &Entry| {
        let is_there = |id| Some(id) != own.as_deref() && archive.has_digest(id);
        entry.source.session().is_none_or(is_there)
            && !muted.has(&entry.source.reference())
            && session.is_none_or(|session| !session.shown.has_reference(&entry.source.reference()))
    };
    let (branch, dirty) = rayon::join(
        || repo.and_then(Repo::branch),
        || repo.map(|repo| repo.dirty_paths(Instant::now() + STATUS_TIME)).unwrap_or_default(),
    );
    let mut standings = just_ended(cx, &archive, place)?;
    for key in [Key::Standing(branch.as_deref()), Key::Standing(None)] {
        standings.extend(history.newest::<Standing>(&key, EARLIER_SESSIONS + 2));
    }
    let mut seen = foldhash::HashSet::default();
    standings.retain(|one| seen.insert(one.last.source.session().map(String::from)));
    standings.retain(|one| one.last.source.session() != own.as_deref());
    standings.retain(|one| !muted.has(&one.last.source.reference()));
    standings.sort_by_key(|one| (one.branch != branch, std::cmp::Reverse(one.ended)));
    // A session that is resumed has had all this, unless others have worked here since.
    if standings.first().is_some_and(|last| !is_new(&last.last)) {
        standings.clear();
    }
    let told = standings.first().map(|last| last.last.source.clone());
    let files = dirty.iter().take(DIRTY_FILES_READ);
    let of_files = files.filter_map(|file| Some((file, about_file(&history, file, &is_new)?)));
    let mut of_files: Vec<(&String, Entry)> = of_files.collect();
    of_files.sort_by_key(|(_, entry)| std::cmp::Reverse(entry.time));
    let mut seen = Vec::from_iter(told);
    of_files.retain(|(_, entry)| {
        let is_first = !seen.contains(&entry.source);
        seen.push(entry.source.clone());
        is_first
    });
    let of_file = |(file, entry): (&String, Entry)| {
        let opening = format!("- {}: ", code_span(file));
        quoting(cx, &opening, &entry, Occasion::Start)
    };
    Ok(vec![
        Section {
            title: "Where the work stood",
            why: "The last sessions in this project, those of this branch first.",
            lines: stood(cx, &standings, branch.as_deref()),
        },
        Section {
            title: "About the uncommitted files",
            why: "The latest decision on each, or the last turn that changed it.",
            lines: of_files.into_iter().take(DIRTY_FILES_TOLD).map(of_file).collect(),
        },
    ])
}

/// After a clear, one session ends and the next starts before the first has been indexed.
fn just_ended(cx: &Context<'_>, archive: &Archive, place: &Place) -> Result<Vec<Standing>, Error> {
    let mut markers = Marker::all(cx)?;
    markers
        .retain(|marker| marker.has_just_ended(cx.now()) && marker.folder == cx.environment.folder);
    let standing = |marker: &Marker| {
        // If the archive is busy, a capture is doing the same.
        let _ = archive.take_in_session(cx, &marker.session, Duration::ZERO);
        let summary = archive.summary(&archive::id_of(&marker.session)).ok()??;
        let turns = place.holds(cx, &summary.origin).then(|| archive.turns(&summary.id))?;
        Standing::of(&summary, &turns)
    };
    Ok(markers.iter().filter_map(standing).collect())
}

fn quoting(cx: &Context<'_>, opening: &str, entry: &Entry, occasion: Occasion) -> Line {
    let said = &entry.said[0];
    let text = format!("{opening}{}: “{}”", entry.label(said.voice), one_line(&said.text));
    let quotes =
        Injection::quoting(entry.source.reference(), &said.text, &text, occasion, cx.now());
    Line { text, quotes: Some(quotes) }
}

fn stood(cx: &Context<'_>, standings: &[Standing], here: Option<&str>) -> Vec<Line> {
    let Some((last, earlier)) = standings.split_first() else { return Vec::new() };
    let branch = |standing: &Standing| match standing.branch.as_deref() {
        Some(branch) if Some(branch) == here => " on this branch".into(),
        Some(branch) => format!(" on {}", code_span(branch)),
        None => String::new(),
    };
    let opening = format!("- The last session{} began with: “{}”", branch(last), last.asked);
    let mut lines = vec![opening.into(), quoting(cx, "  ", &last.last, Occasion::Start)];
    lines.extend(last.open.iter().map(|item| format!("  Left open: “{item}”").into()));
    lines.extend(changed(&last.files).map(|files| format!("  {files}").into()));
    lines.extend(earlier.iter().take(EARLIER_SESSIONS).map(|one| {
        let (day, reference) = (one.last.day(), one.last.source.reference());
        format!("- On {day}, one{} began with: “{}” ({reference})", branch(one), one.asked).into()
    }));
    lines
}

fn changed(files: &[String]) -> Option<String> {
    let named: Vec<String> = files.iter().take(FILES_LISTED).map(|file| code_span(file)).collect();
    let more = files.len() - named.len();
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    (!named.is_empty()).then(|| format!("Changed: {}{more}", named.join(", ")))
}

fn about_file(history: &History, file: &str, is_new: &dyn Fn(&Entry) -> bool) -> Option<Entry> {
    let changing = || {
        let mut entry: Entry = history.newest(&Key::Changed(file), 1).pop()?;
        let mut said = entry.conclusion().filter(|said| said.voice != Voice::Commit)?.clone();
        let names_it = |block: &str| f32::from(block.contains(path::file_name(file)));
        said.text = rutter_core::quotation::excerpt(&said.text, LINE_CHARS, names_it);
        said.text = truncate(&said.text, LINE_CHARS).into_owned();
        entry.said = vec![said];
        Some(entry)
    };
    history.decision_on(file).filter(is_new).or_else(|| changing().filter(is_new))
}

/// A host's summary keeps most decisions, but few paths and almost no command.
fn own_work(cx: &Context<'_>, archive: &Archive, place: &Place, session: &str) -> Vec<Section> {
    // If the archive is busy, the capture that began before compaction has it.
    let _ = archive.take_in_session(cx, session, Duration::ZERO);
    let id = archive::id_of(session);
    let turns = if place.has_sessions() { archive.turns(&id) } else { Vec::new() };
    let Work { files, commands, open } = Work::of(&turns);
    let commands =
        commands.iter().take(COMMANDS_LISTED).map(|line| format!("- Worked: {}", code_span(line)));
    let open = open.iter().map(|item| format!("- Still to do: {item}"));
    let done =
        changed(&files).map(|files| format!("- {files}")).into_iter().chain(commands).chain(open);
    let (statements, muted) =
        (turns.iter().rev().flat_map(|turn| statements(&id, turn)), archive.muted());
    let statements = statements.filter(|entry| !muted.has(&entry.source.reference()));
    let statement = |entry: Entry| quoting(cx, "- ", &entry, Occasion::AfterCompaction);
    vec![
        Section {
            title: "This session's work before compaction, the latest first",
            why: "A summary keeps few paths and almost no command.",
            lines: done.map(Line::from).collect(),
        },
        Section {
            title: "What the user decided in this session, the latest first",
            why: "Their answers, refusals and rules, in their own words.",
            lines: statements.take(STATEMENTS_LISTED).map(statement).collect(),
        },
    ]
}
