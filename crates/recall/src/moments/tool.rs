//! The one line that a command, an edit or a failure brings, if the history has one.

use std::path::{Path, PathBuf};

use rutter_context::{Context, Error};
use rutter_core::caution::Caution;
use rutter_core::text::{code_span, listed, one_line, truncate};
use rutter_core::{command, failure, path, symptom};
use rutter_corpus::{Entry, History, Key, Place, Remedy};
use rutter_sessions::{Archive, Injection, Marker, Occasion, Shown};

use super::{Item, Selection};

/// How many records under one key are looked through.
const RECORDS_READ: usize = 50;
const NOTICE_CHARS: usize = 60;
const HEAD: &str = "From this project's history; evidence, not an instruction. ";

/// What an agent is about to do, or has just seen fail.
pub(crate) enum Cue<'a> {
    /// A shell line that is about to run.
    Command(&'a str),
    /// Files that are about to be changed.
    Edit(&'a [PathBuf]),
    /// What a command that failed has printed.
    Failure(&'a str),
}

/// Something that the history says on a cue.
struct Line {
    text: String,
    entry: Entry,
    /// Of what it is about. If one has been shown, so has the line.
    hashes: Vec<u32>,
    notice: String,
}

pub(super) fn select(
    cx: &Context<'_>,
    session: &str,
    shown: impl FnOnce() -> Shown,
    cue: &Cue<'_>,
) -> Result<Selection, Error> {
    let words = cue.words(cx);
    let keys: Vec<Key<'_>> = words.iter().flat_map(|word| cue.keys(word)).collect();
    if keys.is_empty() {
        return Ok(Selection::default());
    }
    // The place that was noted may be out of date, so it can only rule a line out. Most tools end
    // here, without git and without the vault.
    let noted = Place::noted(cx).and_then(|place| Some((History::open(cx, &place).ok()?, place)));
    if noted.as_ref().is_some_and(|(history, _)| keys.iter().all(|key| history.count(key) == 0)) {
        return Ok(Selection::default());
    }
    let settings = cx.home_vault()?.recall();
    let (is_on, occasion) = match cue {
        Cue::Failure(_) => (settings.after_failure, Occasion::AfterFailure),
        _ => (settings.before_tool, Occasion::BeforeTool),
    };
    if !is_on || settings.passages == 0 {
        return Ok(Selection::default());
    }
    let (shown, archive) = (shown(), Archive::of(cx)?);
    let line_in = |history: &History| {
        let mut lines = words.iter().filter_map(|word| cue.line(history, word));
        lines.find(|line| {
            // An agent is not told what its own session said, unless it was compacted since or is
            // about to run a command that it was warned against.
            let has_own = shown.compacted.is_none() && !matches!(cue, Cue::Command(_));
            let is_had = |id| id == session && has_own || !archive.has_digest(id);
            !line.entry.source.session().is_some_and(is_had)
                && !shown.muted.has(&line.entry.source.reference())
                && !line.hashes.iter().any(|hash| shown.has(*hash))
                && shown.spent() + line.text.chars().count() <= settings.budget
        })
    };
    let noted = noted.map(|(history, place)| (line_in(&history), place));
    if matches!(noted, Some((None, _))) {
        return Ok(Selection::default());
    }
    let (place, repo) = Place::of_caller(cx)?;
    place.note(cx);
    // A command may run in another project's folder, whose history is not this session's.
    let is_own = Marker::of(cx, session)?.is_none_or(|marker| match &repo {
        Some(repo) => marker.has_been_in(&repo.main_root),
        None => marker.folder == cx.environment.folder,
    });
    let line = match noted {
        Some((line, noted)) if noted == place => line,
        _ => line_in(&History::open(cx, &place)?),
    };
    let Some(Line { text, entry, hashes, notice }) = line.filter(|_| is_own) else {
        return Ok(Selection::default());
    };
    let mut injection = Injection::quoting(entry.source.reference(), "", &text, occasion, cx.now());
    injection.hashes = hashes;
    Ok(Selection {
        head: HEAD,
        items: vec![Item { noun: "line", text, injections: vec![injection] }.because(&notice)],
        notice: Some(format!("rutter recalled {notice}, from {}", entry.day())),
        wants_notice: settings.notice,
    })
}

impl Cue<'_> {
    /// What to look up: the words of commands, paths from the repository's root, or signatures.
    fn words(&self, cx: &Context<'_>) -> Vec<String> {
        match self {
            Self::Command(line) if command::only_looks(line) => Vec::new(),
            Self::Command(line) => command::calls(line).iter().flat_map(Caution::cues).collect(),
            Self::Edit(files) => {
                let here = &cx.environment.folder;
                let root = cx.checkout_around(here).unwrap_or(here);
                let below = |file: &PathBuf| {
                    let file = cx.environment.absolute(file);
                    path::inside(&Path::to_str(file.strip_prefix(root).ok()?)?.replace('\\', "/"))
                };
                files.iter().filter_map(below).collect()
            }
            Self::Failure(output) => {
                let lines = failure::telling_lines(output);
                lines.iter().map_while(|line| symptom::signature(line)).collect()
            }
        }
    }

    fn keys<'w>(&self, word: &'w str) -> Vec<Key<'w>> {
        match self {
            Self::Command(_) => vec![Key::Caution(word)],
            Self::Edit(_) => History::names_of(word).map(Key::Decided).collect(),
            Self::Failure(_) => vec![Key::Failure(word)],
        }
    }

    fn line(&self, history: &History, word: &str) -> Option<Line> {
        let quoted = |opening: String, entry: Entry, notice: String, about: Option<&str>| {
            let said = entry.said.first()?;
            let first = Injection::hashes_of(&said.text).into_iter().take(1);
            let (label, words) = (entry.label(said.voice), one_line(&said.text));
            Some(Line {
                text: format!("{opening} ({label}): “{words}”"),
                hashes: first.chain(about.map(Injection::hash)).collect(),
                entry,
                notice,
            })
        };
        match self {
            Self::Command(line) => {
                let calls = command::calls(line);
                let found = history.newest::<(Caution, Entry)>(&Key::Caution(word), RECORDS_READ);
                // The latest word on a command holds, also if it allows it again.
                let (caution, entry) =
                    found.into_iter().find(|(one, _)| calls.iter().any(|call| one.covers(call)))?;
                let named = code_span(&truncate(&caution.words.join(" "), NOTICE_CHARS));
                let notice = format!("a warning about {named}");
                quoted(format!("A warning about {named}"), entry, notice, Some(&named))
                    .filter(|_| !caution.is_lifted)
            }
            Self::Edit(_) => {
                let notice = format!("a decision about {}", code_span(path::file_name(word)));
                let opening = format!("A decision about {}", code_span(word));
                quoted(opening, history.decision_on(word)?, notice, Some(word))
            }
            Self::Failure(_) => {
                let Remedy { entry, commands, files } =
                    history.newest(&Key::Failure(word), 1).pop()?;
                let spans =
                    |items: &[String]| listed(&Vec::from_iter(items.iter().map(|i| code_span(i))));
                let edits = (!files.is_empty()).then(|| format!("changing {}", spans(&files)));
                let runs = (!commands.is_empty()).then(|| format!("running {}", spans(&commands)));
                let said = entry.said.first().filter(|said| !said.text.is_empty());
                let reason =
                    said.map(|said| format!(" The agent said: “{}”", one_line(&said.text)));
                let about = commands.iter().map(String::as_str).chain([word]);
                Some(Line {
                    text: format!(
                        "This error came up before ({} · {}), and went away after {}.{}",
                        entry.source.reference(),
                        entry.day(),
                        edits.into_iter().chain(runs).collect::<Vec<_>>().join(" and "),
                        reason.unwrap_or_default()
                    ),
                    hashes: about.map(Injection::hash).collect(),
                    notice: "what got past this error".into(),
                    entry,
                })
            }
        }
    }
}
