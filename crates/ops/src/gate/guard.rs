//! What must hold before changes become permanent. Faults that a file had already do not count.

use std::collections::{HashMap, HashSet};

use rutter_core::finding::{Code, Finding, Severity};
use rutter_core::text::{count, fold, one_line};
use rutter_core::{path, secrets};
use rutter_vault::settings::{self, Role};

use super::{Kind, Proposal};
use crate::Error;
use crate::check::{self, Checker};
use crate::context::Context;
use crate::evidence::Depth;
use crate::view::View;

/// This many words in a row, shared with a private note, are taken from it.
const BORROWED_WORDS: usize = 10;
const WARNINGS_NAMED: usize = 10;

pub(crate) struct Inspection {
    /// These stop the change.
    pub faults: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

impl Inspection {
    pub fn of(cx: &Context<'_>, after: &View, kind: Kind) -> Result<Self, Error> {
        let before = after.afresh()?;
        let (was, is) =
            (Checker::new(cx, &before, Depth::Glance), Checker::new(cx, after, Depth::Thorough));
        let (mut findings, mut added, mut leaks) = (Vec::new(), Vec::new(), Vec::new());
        for (file, _) in after.changes() {
            let (Some(text), origin) = (after.text(file), after.origin(file)) else { continue };
            let leaves_private = after.vault.is_private(origin) && !after.vault.is_private(file);
            let old = if leaves_private { Vec::new() } else { was.faults(origin) };
            let is_new = |finding: &Finding| {
                let message = after
                    .moves()
                    .filter(|(to, _)| finding.message.contains(to))
                    .fold(finding.message.clone(), |message, (to, from)| message.replace(to, from));
                !old.iter().any(|known| {
                    known.code == finding.code
                        && (known.message == message || known.message == finding.message)
                })
            };
            findings.extend(is.faults(file).into_iter().filter(is_new));
            if file == settings::FILE_NAME {
                settings::Settings::validate(&text)?;
            }
            if !after.is_private(file) && !file.ends_with(".json") {
                let old_text = before.text(origin).filter(|_| !leaves_private).unwrap_or_default();
                let old_lines: HashSet<&str> = old_text.lines().collect();
                let lines = text.lines().zip(1..).filter(|(line, _)| !old_lines.contains(line));
                let lines: Vec<Added<'_>> =
                    lines.map(|(line, number)| Added { file, number, text: line.into() }).collect();
                // A line that looked like a secret before may have had a link mended.
                let suspects =
                    |text: &str| text.lines().filter(|line| secrets::redact(line) != *line).count();
                if lines.iter().any(|line| line.secret().is_some())
                    && suspects(&text) > suspects(&old_text)
                {
                    leaks.extend(lines.iter().filter_map(Added::secret));
                }
                added.extend(lines.chunk_by(|a, b| a.number + 1 == b.number).map(Added::joined));
            }
        }
        findings.extend(broken_elsewhere(&was, &is));
        leaks.extend(borrowed(&before, after, &added));
        for leak in leaks {
            if !findings.iter().any(|known| {
                (known.code, &known.path, known.line) == (leak.code, &leak.path, leak.line)
            }) {
                findings.push(leak);
            }
        }
        let waiting = Proposal::waiting(&before).into_iter();
        let awaited: Vec<String> = waiting
            .flat_map(|proposal| proposal.files)
            .map(|file| file.path)
            .filter(|file| !before.vault.is_private(file))
            .collect();
        let is_awaited = |finding: &Finding| {
            finding.is(Code::LINK_DANGLING)
                && awaited.iter().any(|file| check::may_be_about(finding, file))
        };
        // A person may link to a note that is still to be written; a published page only to one
        // that waits in the inbox.
        let stops = |finding: &Finding| match finding.code.starts_with("link-") {
            true => kind == Kind::Publication && !is_awaited(finding),
            // A stricter schema is a choice, and the notes can follow it.
            false if kind == Kind::Evolution && finding.is(Code::SCHEMA_VIOLATION) => false,
            false => finding.severity == Severity::Error,
        };
        let (faults, mut warnings): (_, Vec<Finding>) = findings.into_iter().partition(stops);
        warnings.retain(|finding| !is_awaited(finding));
        Ok(Self { faults, warnings })
    }

    /// The warnings as remarks, or a refusal that lists every fault.
    pub fn passed(self) -> Result<Vec<String>, Error> {
        if self.faults.is_empty() {
            let more = self
                .warnings
                .len()
                .checked_sub(WARNINGS_NAMED + 1)
                .map(|more| format!("and {} more, which `rutter check` will list", more + 1));
            return Ok(self
                .warnings
                .iter()
                .take(WARNINGS_NAMED)
                .map(describe)
                .chain(more)
                .collect());
        }
        let lines: String =
            self.faults.iter().map(|fault| format!("\n  {}", describe(fault))).collect();
        Err(Error::refused(
            "check-failed",
            format!("refused for {}:{lines}", count(self.faults.len(), "fault")),
        )
        .hint("nothing was changed"))
    }
}

/// Links in other notes to a file that is to go.
fn broken_elsewhere(was: &Checker<'_>, is: &Checker<'_>) -> Vec<Finding> {
    let gone: Vec<&str> = is
        .view
        .changes()
        .map(|(file, _)| file)
        .filter(|file| !is.view.exists(file) && path::is_note(file) && !path::is_proposal(file))
        .collect();
    let others = is.view.notes_where(|file| !gone.is_empty() && !path::is_proposal(file));
    let links =
        others.flat_map(|(file, reading)| reading.note.links.iter().map(move |link| (file, link)));
    let broken = links.filter(|(file, link)| {
        is.links.target(file, link).is_none()
            && was.links.target(file, link).is_some_and(|old| gone.contains(&old))
    });
    broken
        .map(|(file, link)| {
            Code::LINK_DANGLING.at(
                file,
                link.line,
                format!("`{}` will no longer exist", link.target),
                "correct the link".into(),
            )
        })
        .collect()
}

fn describe(finding: &Finding) -> String {
    one_line(&format!("{}:{}: {}; {}", finding.path, finding.line, finding.message, finding.remedy))
}

/// A new line of a file that syncs.
struct Added<'a> {
    file: &'a str,
    number: u32,
    text: String,
}

impl Added<'_> {
    /// Lines in a row as one, since a sentence may be wrapped. Citations are nobody's words.
    fn joined(lines: &[Self]) -> Self {
        let own = lines.iter().filter(|line| {
            !line.text.contains(rutter_core::citation::PIN_MARK)
                || !line.text.starts_with([' ', '['])
        });
        Self {
            file: lines[0].file,
            number: lines[0].number,
            text: own.map(|line| line.text.as_str()).collect::<Vec<_>>().join(" "),
        }
    }

    fn secret(&self) -> Option<Finding> {
        let message = "this line holds what looks like a secret, or a <private> span".into();
        (secrets::redact(&self.text) != self.text).then(|| {
            Code::SECRET.at(
                self.file,
                self.number,
                message,
                "leave it out, or keep the note in private/".into(),
            )
        })
    }
}

fn runs_of_words(text: &str) -> Vec<u64> {
    let folded = fold(text);
    let words: Vec<&str> =
        folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words
        .windows(BORROWED_WORDS)
        .map(|run| xxhash_rust::xxh3::xxh3_64(run.join(" ").as_bytes()))
        .collect()
}

/// Lines with words that only a private note has so far.
fn borrowed(before: &View, after: &View, added: &[Added<'_>]) -> Vec<Finding> {
    let vault = &before.vault;
    let runs: HashMap<u64, &Added<'_>> = added
        .iter()
        .flat_map(|line| runs_of_words(&line.text).into_iter().map(move |run| (run, line)))
        .collect();
    let is_private = |file: &str| {
        let is_record =
            vault.is_in(Role::Ops, file) || path::is_proposal(file) || path::is_rows(file);
        !runs.is_empty() && vault.is_private(file) && !is_record && after.exists(file)
    };
    let in_private =
        before.notes_where(is_private).flat_map(|(_, reading)| runs_of_words(reading.body()));
    let mut shared: HashSet<u64> = in_private.filter(|run| runs.contains_key(run)).collect();
    if !shared.is_empty() {
        let open = before.notes_where(|file| !vault.is_private(file) && !path::is_proposal(file));
        for run in open.flat_map(|(_, reading)| runs_of_words(reading.body())) {
            shared.remove(&run);
        }
    }
    let leak = |line: &Added<'_>| {
        let message =
            "the text from here on repeats the words of a private note, and would sync".into();
        Code::PRIVATE_LEAK.at(
            line.file,
            line.number,
            message,
            "leave it out, or keep the note in private/".into(),
        )
    };
    shared.iter().map(|run| leak(runs[run])).collect()
}
