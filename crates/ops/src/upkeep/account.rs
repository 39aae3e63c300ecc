//! What a project's sessions say of it, read without a model: where the work stands, what is still
//! to do, and what was learnt.

use rutter_core::said;
use rutter_core::text::{code_span, count, one_line, truncate};

use crate::archive::{self, Archive, Turn};
use crate::sessions::Record;
use crate::view::View;

const COMMITS_NAMED: usize = 5;
const LINE_CHARS: usize = 240;
/// A commit that has more than this share of a step's words has done it.
const DONE: f32 = 0.6;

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

fn does(deed: &str, step: &str) -> bool {
    let (deed, step) = (said::topic(deed), said::topic(step));
    let shared = deed.intersection(&step).count();
    shared > 1 && shared as f32 > step.len().min(deed.len() + 1) as f32 * DONE
}

fn add(lines: &mut Vec<String>, new: String) {
    lines.retain(|old| said::likeness(&said::topic(old), &said::topic(&new)) < DONE);
    lines.push(new);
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
            for commit in &record.commits {
                match commit
                    .subject
                    .strip_prefix("Revert \"")
                    .and_then(|rest| rest.strip_suffix('"'))
                {
                    Some(undone) => {
                        standing.retain(|subject| *subject != undone);
                        add(
                            &mut self.lessons,
                            format!("Tried and reverted: {} ({day})", line(undone)),
                        );
                    }
                    None if ["Merge ", "fixup!", "squash!"]
                        .iter()
                        .any(|start| commit.subject.starts_with(start)) => {}
                    None => standing.push(&commit.subject),
                }
            }
            // A step is said at the end, of what the session's commits have left; an early one may be done by them.
            self.steps
                .retain(|step| !record.commits.iter().any(|commit| does(&commit.subject, step)));
            for (turn, sentence) in turns.iter().flat_map(|turn| {
                [&turn.user, &turn.agent]
                    .into_iter()
                    .flat_map(|text| said::sentences(text))
                    .map(move |one| (turn, one))
            }) {
                let is_closing = turns.last().is_some_and(|last| last.number == turn.number);
                match said::next_step(&sentence) {
                    Some(step)
                        if is_closing
                            || !record
                                .commits
                                .iter()
                                .any(|commit| does(&commit.subject, &step)) =>
                    {
                        add(&mut self.steps, line(&step))
                    }
                    None if said::is_lesson(&sentence) => {
                        add(&mut self.lessons, format!("{} ({day})", line(&sentence)))
                    }
                    _ => {}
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
                .filter(|old| old.starts_with("Done: "));
            self.status.push(format!(
                "Last worked on {}{branch}{}; {} in all.",
                record.ended.strftime("%Y-%m-%d"),
                dirty.unwrap_or_default(),
                count(total, "session")
            ));
            let closing = turns.last().map(|turn| said::sentences(&turn.agent)).unwrap_or_default();
            let closing = closing.iter().find(|sentence| {
                said::topic(sentence).len() > 3
                    && said::next_step(sentence).is_none()
                    && !said::is_lesson(sentence)
            });
            self.status.extend(
                closing.map(|sentence| format!("The last session ended: {}", line(sentence))),
            );
            let is_reverted = |old: &String| {
                self.lessons.iter().any(|lesson| {
                    lesson.starts_with(&old.replacen("Done", "Tried and reverted", 1))
                })
            };
            let recent: Vec<String> = standing
                .iter()
                .rev()
                .map(|subject| format!("Done: {}", line(subject)))
                .chain(earlier.filter(|old| !is_reverted(old)))
                .collect();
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
