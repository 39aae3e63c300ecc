//! A session as a project's page needs it, whether it was captured or imported.

use std::collections::HashSet;

use rutter_context::{Context, Error};
use rutter_core::remarks;
use rutter_core::remarks::Report;
use rutter_sessions::{Archive, Outcome, Record, Step, Turn, archive, record};
use rutter_vault::Vault;
use rutter_vault::git::Commit;

use super::history::{History, Home};

/// A record that another machine syncs late sorts before newer ones, so some old ones are reread.
const REREAD: usize = 10;
const MOST_SESSIONS: usize = 200;
const OFFERS: [&str; 5] = ["shall i ", "should i ", "should we ", "want me to ", "like me to "];

pub(super) struct Session {
    /// An imported session's is made from its digest.
    pub record: Record,
    /// Empty unless it ran on this device. Only a session's last record has them.
    pub turns: Vec<Turn>,
    /// If not, what it said has been weighed already, and the user may have struck it out.
    pub is_new: bool,
}

/// The sessions that a page has not taken in and a few before them, oldest first, each commit once.
pub(super) fn unread(
    cx: &Context<'_>,
    vault: &Vault,
    history: &History<'_>,
) -> Result<Vec<Session>, Error> {
    let (archive, mut sessions) = (Archive::of(cx)?, Vec::new());
    let most = |new: usize| (new + REREAD).min(MOST_SESSIONS);
    if let Home::Paged(project) = &history.home {
        let may_quote = |id: &String| project.main().private || !archive.is_private(id);
        let mut met = HashSet::new();
        for (age, record) in
            record::recent(vault, project).take(most(history.records.new)).enumerate()
        {
            let id = Some(archive::id_of(&record.session))
                .filter(|id| met.insert(id.clone()))
                .filter(may_quote);
            let turns = id.map(|id| archive.turns(&id)).unwrap_or_default();
            sessions.push(Session { record, turns, is_new: age < history.records.new });
        }
    }
    for (age, summary) in history.imported.iter().rev().take(most(history.imports.new)).enumerate()
    {
        let turns = archive.turns(&summary.id);
        let record = Record {
            host: summary.host.name().into(),
            session: summary.id.clone(),
            machine: cx.machine(),
            branch: summary.last_branch().map(Into::into),
            ended: summary.ended,
            commits: turns.iter().flat_map(|turn| &turn.steps).filter_map(commit_of).collect(),
            dirty_files: None,
        };
        sessions.push(Session { record, turns, is_new: age < history.imports.new });
    }
    sessions.reverse();
    sessions.sort_by_key(|session| session.record.ended);
    let mut seen = HashSet::new();
    for Session { record, .. } in &mut sessions {
        record.commits.retain(|commit| commit.hash.is_empty() || seen.insert(commit.hash.clone()));
    }
    Ok(sessions)
}

/// A commit that the agent made. Its hash is not known.
fn commit_of(step: &Step) -> Option<Commit> {
    let Step::Ran { command, outcome: Outcome::Worked } = step else { return None };
    let (_, arguments) = command.split_once("git commit ")?;
    let (flags, message) =
        arguments.split_once("m ").filter(|(flags, _)| flags.starts_with('-'))?;
    let quote = message.chars().next().filter(|c| "\"'".contains(*c))?;
    let mut lines = message.get(1..)?.lines().filter(|line| !line.trim().is_empty());
    // Agents often give the message as `"$(cat <<'EOF'`, with its text on the next lines.
    let subject = match lines.next()? {
        first if first.starts_with("$(cat <<") => lines.next()?,
        first => first.split(quote).next()?,
    };
    let is_new = !flags.contains("--amend") && !subject.starts_with('$') && !subject.ends_with('…');
    is_new.then(|| Commit { hash: String::new(), subject: subject.trim().into() })
}

impl Session {
    pub fn day(&self) -> String {
        self.record.ended.strftime("%Y-%m-%d").to_string()
    }

    /// Each file once, in the order of first edits.
    pub fn edited(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let files = self.turns.iter().flat_map(edits);
        files.filter(|file| seen.insert(*file)).collect()
    }

    pub fn last_words(&self) -> Option<&str> {
        self.turns.iter().rev().map(|turn| turn.agent.trim()).find(|words| !words.is_empty())
    }

    /// What the agent said that it had done, the last time that it changed something.
    pub fn outcome(&self) -> Option<String> {
        let Record { commits, dirty_files, .. } = &self.record;
        let has_edits = self.turns.iter().any(|turn| edits(turn).next().is_some());
        let has_changed = !commits.is_empty() || dirty_files.is_some_and(|files| files > 0);
        let did_work =
            |turn: &&Turn| if has_edits { edits(turn).next().is_some() } else { has_changed };
        let reports =
            || self.turns.iter().rev().filter(did_work).map(|turn| Report::read(&turn.agent));
        reports()
            .find_map(|report| report.deed)
            .or_else(|| reports().find_map(|report| report.summary))
    }

    /// The last turn in which the agent did or said something.
    fn last_turn(&self) -> Option<&Turn> {
        self.turns.iter().rfind(|turn| turn.steps.len() > 1 || !turn.agent.is_empty())
    }

    /// The offer of work with which the session ended.
    pub fn unanswered(&self) -> Option<String> {
        let question = remarks::sentences(&self.turns.last()?.agent).pop()?;
        let lower = question.to_lowercase();
        let is_offer = OFFERS.iter().any(|words| lower.contains(words)) && !lower.contains(" else");
        (question.ends_with('?') && is_offer && remarks::topic(&question).len() > 2)
            .then_some(question)
    }

    /// What the last turn gives as still to do. The steps of earlier turns may have been done since.
    pub fn left_open(&self) -> Vec<String> {
        let Some(last) = self.last_turn() else { return Vec::new() };
        let listed = last.steps.iter().filter_map(|step| match step {
            Step::Open(item) => Some(item.clone()),
            _ => None,
        });
        listed.chain(remarks::left_open(&last.agent)).collect()
    }
}

fn edits(turn: &Turn) -> impl Iterator<Item = &str> {
    turn.steps.iter().filter_map(|step| match step {
        Step::Edited(file) => Some(file.as_str()),
        _ => None,
    })
}
