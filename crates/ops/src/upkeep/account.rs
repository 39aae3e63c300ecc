//! What a project's sessions say of it, read without a model: where the work stands, what is still
//! to do, and what was learnt.

use rutter_core::said::{self, Report, does};
use rutter_core::text::{code_span, count, one_line, truncate};

use crate::archive::{self, Archive, Turn};
use crate::sessions::Record;
use crate::view::View;

const COMMITS_NAMED: usize = 5;
const LINE_CHARS: usize = 240;
/// Lines that share this much of their words say the same.
const SAME: f32 = 0.6;
const REVERTED: &str = "Tried and reverted: ";

pub(super) struct Session {
    pub record: Record,
    /// Empty unless it ran on this device. Only a session's last record has them.
    pub turns: Vec<Turn>,
}

#[derive(Default)]
pub(super) struct Account {
    pub status: Vec<String>,
    pub steps: Vec<String>,
    pub lessons: Vec<String>,
}

/// Oldest first, each commit once.
pub(super) fn sessions(archive: &Archive, mut records: Vec<Record>) -> Vec<Session> {
    records.reverse();
    let mut seen = std::collections::HashSet::new();
    records
        .iter_mut()
        .for_each(|record| record.commits.retain(|commit| seen.insert(commit.hash.clone())));
    let is_last = |index: usize| {
        records[index + 1..].iter().all(|later| later.session != records[index].session)
    };
    let session = |(index, record): (usize, &Record)| Session {
        turns: if is_last(index) {
            archive.turns(&archive::id_of(&record.session))
        } else {
            Vec::new()
        },
        record: record.clone(),
    };
    records.iter().enumerate().map(session).collect()
}

/// Someone's sentence as a line of a page, in which it cannot become a link or a comment.
pub(super) fn line(text: &str) -> String {
    truncate(&one_line(text), LINE_CHARS)
        .replace("[[", "[ [")
        .replace("](", "] (")
        .replace("<!--", "<!-")
        .replace("%%", "% %")
}

fn add(lines: &mut Vec<String>, new: String) {
    let is_known = |old: &String| said::likeness(&said::topic(old), &said::topic(&new)) >= SAME;
    if !lines.iter().any(is_known) {
        lines.push(new);
    }
}

/// The change that a commit is about, and whether it stands after it: a revert may be reverted.
fn effect(subject: &str) -> (&str, bool) {
    let inside = |verb: &str| subject.strip_prefix(verb)?.strip_suffix('"');
    match (inside("Revert \""), inside("Reapply \"")) {
        (Some(undone), _) => (effect(undone).0, !effect(undone).1),
        (_, Some(redone)) => effect(redone),
        _ => (subject, true),
    }
}

fn progress(subject: &str) -> String {
    let is_unfinished = rutter_core::text::slug(subject).split('-').any(|word| word == "wip");
    format!("{}: {}", if is_unfinished { "Begun" } else { "Done" }, line(subject))
}

impl Account {
    /// Carries on from what the page has. `own_steps` are those that the user wrote, and `tasks` the
    /// titles of finished ones.
    pub fn carry_on(
        mut self,
        sessions: &[Session],
        total: usize,
        own_steps: &[String],
        tasks: &[String],
    ) -> Self {
        let mut standing: Vec<&str> = Vec::new();
        for Session { record, turns } in sessions {
            let day = record.ended.strftime("%Y-%m-%d");
            let is_noise = |subject: &&str| {
                ["Merge ", "fixup!", "squash!"].iter().any(|start| subject.starts_with(start))
            };
            for (change, stands) in record
                .commits
                .iter()
                .map(|commit| commit.subject.as_str())
                .filter(|subject| !is_noise(subject))
                .map(effect)
            {
                let lesson = format!("{REVERTED}{} (", line(change));
                standing.retain(|subject| *subject != change);
                self.status.retain(|old| *old != progress(change));
                if stands {
                    self.lessons.retain(|old| !old.starts_with(&lesson));
                    standing.push(change);
                } else {
                    add(&mut self.lessons, format!("{lesson}{day})"));
                }
            }
            let is_done = |step: &str| {
                record
                    .commits
                    .iter()
                    .any(|commit| effect(&commit.subject).1 && does(&commit.subject, step))
            };
            // A commit's subject may say less than the agent did: "Release 0.1.0" for "Published to crates.io".
            let summaries = turns
                .iter()
                .filter(|_| !record.commits.is_empty())
                .filter_map(|turn| Report::read(&turn.agent).summary);
            let summaries: Vec<String> = summaries.collect();
            let verb = |text: &str| said::topic(text.split(' ').next().unwrap_or_default());
            self.steps.retain(|step| {
                !is_done(step)
                    && !summaries.iter().any(|deed| verb(deed) == verb(step) && does(deed, step))
            });
            for (index, turn) in turns.iter().enumerate() {
                self.steps.retain(|step| !said::gives_up(&turn.user, step));
                for Report { steps, causes, .. } in
                    [&turn.user, &turn.agent].map(|text| Report::read(text))
                {
                    // A step that is named at the end is what the session's commits have left.
                    for step in
                        steps.iter().filter(|step| index + 1 == turns.len() || !is_done(step))
                    {
                        if !self.steps.iter().any(|known| said::is_one_step(known, step)) {
                            self.steps.push(line(step));
                        }
                    }
                    causes.iter().for_each(|cause| {
                        add(&mut self.lessons, format!("{} ({day})", line(cause)))
                    });
                }
            }
        }
        self.steps.retain(|step| {
            !tasks.iter().any(|task| does(task, step))
                && !own_steps.iter().any(|own| does(own, step))
        });
        let seems_done = |step: &String| {
            Some(format!(
                "Seems done, by {}: {}",
                code_span(standing.iter().find(|subject| does(subject, step))?),
                line(step)
            ))
        };
        let done: Vec<String> = own_steps.iter().filter_map(seems_done).collect();
        self.steps.extend(done);
        if let Some(Session { record, turns }) = sessions.last() {
            let branch = record
                .branch
                .as_deref()
                .map(|branch| format!(", on {}", code_span(branch)))
                .unwrap_or_default();
            let dirty = record
                .dirty_files
                .filter(|files| *files > 0)
                .map(|files| format!(", with {} uncommitted", count(files, "file")));
            let earlier = std::mem::take(&mut self.status)
                .into_iter()
                .filter(|old| old.starts_with("Done: ") || old.starts_with("Begun: "));
            self.status.push(format!(
                "Last worked on {}{branch}{}; {} in all.",
                record.ended.strftime("%Y-%m-%d"),
                dirty.unwrap_or_default(),
                count(total, "session")
            ));
            let did_work =
                !record.commits.is_empty() || record.dirty_files.is_some_and(|files| files > 0);
            let closing = turns
                .iter()
                .rev()
                .filter(|_| did_work)
                .find_map(|turn| Report::read(&turn.agent).summary);
            self.status.extend(
                closing.map(|sentence| format!("The last session ended: {}", line(&sentence))),
            );
            let recent: Vec<String> =
                standing.iter().rev().map(|subject| progress(subject)).chain(earlier).collect();
            let mut seen = std::collections::HashSet::new();
            self.status.extend(
                recent.into_iter().filter(|one| seen.insert(one.clone())).take(COMMITS_NAMED),
            );
        }
        self
    }
}

/// The titles of the project's finished tasks.
pub(super) fn finished_tasks(view: &View, names: &[String]) -> Vec<String> {
    let tasks =
        view.notes_where(|file| view.vault.is_in(rutter_vault::settings::Role::Tasks, file));
    let field = |note: &rutter_core::note::Note, name| {
        note.frontmatter.text(name).map(|value| rutter_core::text::fold(&value))
    };
    let finished = tasks.filter(|(_, task)| {
        field(&task.note, "completed").is_some()
            && field(&task.note, "project").is_some_and(|name| names.contains(&name))
    });
    finished.map(|(file, task)| task.note.title(file)).collect()
}
