//! What a project's sessions say of it, read without a model: where the work stands, what is still
//! to do, and what was learnt.

use std::collections::HashSet;

use jiff::SignedDuration;
use rutter_context::View;
use rutter_core::remarks::{Report, does};
use rutter_core::text::{code_span, count, one_line, truncate};
use rutter_core::{date, remarks};

use super::session::Session;

const COMMITS_NAMED: usize = 5;
const BRANCHES_NAMED: usize = 2;
/// A session that ended this long before the latest one no longer describes the state of the work.
const CURRENT: SignedDuration = SignedDuration::from_hours(14 * 24);
const LINE_CHARS: usize = 240;
/// Lines that share this much of their words say the same.
const SAME: f32 = 0.6;
/// Of lines with this many telling words, one may say the same as another at greater length.
const LONG_WORDS: usize = 7;
const UNANSWERED: &str = "Asked, and not answered: ";
const REVERTED: &str = "Tried and reverted: ";

#[derive(Default)]
pub(super) struct Account {
    pub status: Vec<String>,
    pub steps: Vec<String>,
    pub lessons: Vec<String>,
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
    let words = remarks::topic(bare(&new));
    let is_known = |old: &String| {
        let known = remarks::topic(bare(old));
        let are_long = words.len().min(known.len()) >= LONG_WORDS;
        let are_alike = remarks::likeness(&known, &words) >= SAME
            || are_long && remarks::overlap(&known, &words) > SAME;
        are_alike && !remarks::are_variants(bare(old), bare(&new))
    };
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

/// A line with the day and branch of its session.
fn dated(text: &str, session: &Session) -> String {
    format!("{text} ({}{})", session.day(), on_branch(session))
}

/// A line without the date that `dated` added.
fn bare(text: &str) -> &str {
    let is_dated = |(_, rest): &(&str, &str)| rest.get(..10).and_then(date::parse).is_some();
    text.rsplit_once(" (").filter(is_dated).map_or(text, |(text, _)| text)
}

fn on_branch(session: &Session) -> String {
    let branch = session.record.branch.as_deref();
    branch.map(|branch| format!(", on {}", code_span(branch))).unwrap_or_default()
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
        let Some(last) = sessions.last() else { return self };
        let is_current =
            |session: &Session| last.record.ended.duration_since(session.record.ended) <= CURRENT;
        let mut standing = Vec::new();
        for session in sessions {
            self.follow_commits(session, &mut standing);
            self.close_steps(session);
            if session.is_new {
                self.take_in(session, is_current(session));
            }
        }
        self.steps
            .retain(|step| !tasks.iter().chain(own_steps).any(|other| does(other, bare(step))));
        let seems_done = |step: &String| {
            let (subject, _) = standing.iter().find(|(subject, _)| does(subject, step))?;
            Some(format!("Seems done, by {}: {}", code_span(subject), line(step)))
        };
        self.steps.extend(own_steps.iter().filter_map(seems_done));

        let earlier = std::mem::replace(&mut self.status, how_it_ended(last, total))
            .into_iter()
            .filter(|old| old.starts_with("Done: ") || old.starts_with("Begun: "));
        let mut branches = HashSet::from([&last.record.branch]);
        let others =
            sessions.iter().rev().filter(|session| is_current(session)).filter_map(|session| {
                let outcome =
                    session.outcome().filter(|_| branches.insert(&session.record.branch))?;
                Some(format!("On {}{}: {}", session.day(), on_branch(session), line(&outcome)))
            });
        self.status.extend(others.take(BRANCHES_NAMED));
        let recent = standing.iter().rev().filter(|(_, session)| is_current(session));
        let mut commits = Vec::new();
        for one in
            recent.map(|(subject, session)| dated(&progress(subject), session)).chain(earlier)
        {
            if commits.len() < COMMITS_NAMED {
                add(&mut commits, one);
            }
        }
        self.status.extend(commits);
        self
    }

    /// Keeps in `standing` the changes that have not been reverted, and makes lessons of the rest.
    fn follow_commits<'a>(
        &mut self,
        session: &'a Session,
        standing: &mut Vec<(&'a str, &'a Session)>,
    ) {
        let is_noise = |subject: &&str| {
            ["Merge ", "fixup!", "squash!"].iter().any(|start| subject.starts_with(start))
        };
        let subjects = session.record.commits.iter().map(|commit| commit.subject.as_str());
        for (change, stands) in subjects.filter(|subject| !is_noise(subject)).map(effect) {
            let lesson = format!("{REVERTED}{} (", line(change));
            standing.retain(|(subject, _)| *subject != change);
            self.status.retain(|old| bare(old) != progress(change));
            if stands {
                self.lessons.retain(|old| !old.starts_with(&lesson));
                standing.push((change, session));
            } else {
                add(&mut self.lessons, format!("{lesson}{})", session.day()));
            }
        }
    }

    /// Strikes the steps that the session did or called off.
    fn close_steps(&mut self, session: &Session) {
        if self.steps.is_empty() {
            return;
        }
        // A commit's subject may say less than the agent did: "Release 0.1.0" for "Published to crates.io".
        let turns = session.turns.iter().filter(|_| session.is_new);
        let did_work = session.outcome().is_some();
        let deeds: Vec<String> = turns
            .clone()
            .filter(|_| did_work)
            .filter_map(|turn| Report::read(&turn.agent).summary)
            .collect();
        let verb = |text: &str| remarks::topic(text.split(' ').next().unwrap_or_default());
        self.steps.retain(|step| {
            let step = bare(step);
            !has_committed(session, step)
                && !deeds.iter().any(|deed| verb(deed) == verb(step) && does(deed, step))
                && !turns.clone().any(|turn| remarks::gives_up(&turn.user, step))
        });
    }

    /// Adds the causes that the session found and, if it `is_current`, the steps that it left.
    fn take_in(&mut self, session: &Session, is_current: bool) {
        let (day, mut steps) = (session.day(), Vec::<String>::new());
        for turn in &session.turns {
            steps.retain(|step| !remarks::gives_up(&turn.user, step));
            let typed = Report::read(&remarks::typed(&turn.user).join("\n"));
            steps.extend(typed.steps.into_iter().filter(|step| !has_committed(session, step)));
            // A turn often explains the same fault several times.
            let causes = Report::read(&turn.agent).causes.into_iter().chain(typed.causes);
            causes
                .take(1)
                .for_each(|cause| add(&mut self.lessons, format!("{} ({day})", line(&cause))));
        }
        for step in steps.into_iter().chain(session.left_open()).filter(|_| is_current) {
            if !self.steps.iter().any(|known| remarks::is_one_step(bare(known), &step)) {
                self.steps.push(dated(&line(&step), session));
            }
        }
        // A question is no longer open once work has gone on after it.
        let here = format!("{})", on_branch(session));
        self.steps.retain(|step| !(step.starts_with(UNANSWERED) && step.ends_with(&here)));
        let question = session.unanswered().filter(|_| is_current);
        self.steps
            .extend(question.map(|one| dated(&format!("{UNANSWERED}{}", line(&one)), session)));
    }
}

fn has_committed(session: &Session, step: &str) -> bool {
    session
        .record
        .commits
        .iter()
        .any(|commit| effect(&commit.subject).1 && does(&commit.subject, step))
}

/// The first lines of the status.
fn how_it_ended(last: &Session, total: usize) -> Vec<String> {
    let dirty = last.record.dirty_files.filter(|files| *files > 0);
    let dirty = dirty.map(|files| format!(", with {} uncommitted", count(files, "file")));
    let when = format!(
        "Last worked on {}{}{}; {} in all.",
        last.day(),
        on_branch(last),
        dirty.unwrap_or_default(),
        count(total, "session")
    );
    let mut prompts = last.turns.iter().map(|turn| remarks::typed(&turn.user).join(" "));
    let task = prompts.find(|prompt| remarks::topic(prompt).len() > 2);
    let task = task.map(|prompt| format!("The last session was asked: {}", line(&prompt)));
    let outcome =
        last.outcome().map(|outcome| format!("The last session ended: {}", line(&outcome)));
    [Some(when), task, outcome].into_iter().flatten().collect()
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
