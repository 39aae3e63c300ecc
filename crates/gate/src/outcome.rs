//! The reply of every command that changes a vault or proposes to.

use std::collections::{HashMap, HashSet};

use rutter_context::{Content, FAINT, Pending, Reply, STRONG, Screen, View};
use rutter_core::path;
use rutter_core::text::{count, printable};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Serialize;

use crate::diff;
use crate::proposal::Proposal;

/// What a command changed or proposed.
#[derive(Default, Serialize, JsonSchema)]
pub struct Outcome {
    /// The proposal's, if there is one.
    pub id: Option<String>,
    /// Absent while nothing is permanent.
    pub receipt: Option<String>,
    pub dry_run: bool,
    pub files: Vec<FileChange>,
    pub notices: Vec<String>,
    /// What was done, if that is not plain from the files.
    #[serde(skip)]
    pub headline: Option<String>,
    /// The same proposal was waiting already.
    #[serde(skip)]
    pub is_repeat: bool,
}

/// What happens to one file.
#[derive(Serialize, JsonSchema)]
pub struct FileChange {
    pub path: String,
    /// `create`, `edit`, `move` or `delete`.
    pub change: &'static str,
    /// Where a file that moves was.
    pub from: Option<String>,
    /// In unified form.
    pub diff: String,
    /// It is rutter's bookkeeping, which the text does not list.
    #[serde(skip)]
    pub is_record: bool,
}

impl Outcome {
    pub fn of(view: &View) -> Self {
        let is_gone = |path: &str| {
            view.change_of(path).is_some_and(|change| matches!(change.new, Content::Gone))
        };
        let moves: HashMap<&str, &str> =
            view.moves().filter(|(to, from)| is_gone(from) && !is_gone(to)).collect();
        let origins: HashSet<&str> = moves.values().copied().collect();
        let file = |(path, pending): (&str, &Pending)| {
            let from = moves.get(path).copied();
            let change = match (from, &pending.old, &pending.new) {
                (Some(_), ..) => "move",
                (_, None, _) => "create",
                (.., Content::Gone) => "delete",
                _ => "edit",
            };
            let old = view.change_of(from.unwrap_or(path)).and_then(Pending::old_text);
            let diff =
                diff::unified(&old.unwrap_or_default(), &view.text(path).unwrap_or_default());
            let is_record = path::is_proposal(path)
                || view.vault.is_in(Role::Ops, path) && !path::is_markdown(path);
            FileChange { path: path.into(), change, from: from.map(Into::into), diff, is_record }
        };
        // Most private records name no project, so only an unrestricted caller is shown any.
        let is_shown = |path: &str| {
            let is_private_record = view.vault.is_private(path) && path.ends_with(".json");
            !view.hides(path) && (!is_private_record || view.reader().is_unrestricted())
        };
        let listed = view.changes().filter(|(path, _)| !origins.contains(path) && is_shown(path));
        let mut files: Vec<FileChange> = listed.map(file).collect();
        files.sort_by_key(|file| path::is_rows(&file.path));
        Self { files, ..Self::default() }
    }

    pub fn waiting(view: &View, proposal: &Proposal) -> Self {
        Self { id: Some(proposal.id.clone()), ..Self::of(view) }
    }

    pub fn headed(self, headline: String) -> Self {
        Self { headline: Some(headline), ..self }
    }
}

impl FileChange {
    /// The old and new top folder, if only that changes.
    fn folders(&self) -> Option<(&str, &str)> {
        let (from, to) = (self.from.as_ref()?.split_once('/')?, self.path.split_once('/')?);
        (from.1 == to.1).then_some((from.0, to.0))
    }

    fn place(&self) -> String {
        self.from
            .as_ref()
            .map_or_else(|| self.path.clone(), |from| format!("{from} → {}", self.path))
    }

    /// The files that a person should see. Those that only go along with their folder share a line.
    pub fn render_all(files: &[Self], with_diffs: bool, screen: &Screen) -> String {
        let files: Vec<&Self> = files.iter().filter(|file| !file.is_record).collect();
        let mut together: HashMap<_, usize> = HashMap::new();
        let is_quiet = |file: &Self| !with_diffs || file.diff.is_empty();
        for folders in files.iter().filter(|file| is_quiet(file)).filter_map(|file| file.folders())
        {
            *together.entry(folders).or_default() += 1;
        }
        let mut seen = HashSet::new();
        let line = |file: &&'_ Self| {
            let group = file
                .folders()
                .filter(|_| is_quiet(file))
                .and_then(|folders| Some((folders, *together.get(&folders)?)));
            let place = match group.filter(|(_, number)| *number > 1) {
                Some(((from, to), _)) if !seen.insert((from.to_owned(), to.to_owned())) => {
                    return None;
                }
                Some(((from, to), number)) => {
                    format!("{from}/ → {to}/ ({})", count(number, "file"))
                }
                None => file.place(),
            };
            Some(match with_diffs {
                true => format!(
                    "{}\n{}\n",
                    screen.paint(STRONG, &format!("{} {place}", file.change)),
                    diff::paint(&file.diff, screen)
                ),
                false => printable(&format!("  {:<6} {place}\n", file.change)).into_owned(),
            })
        };
        files.iter().filter_map(line).collect()
    }
}

impl Reply for Outcome {
    fn render(&self, screen: &Screen) -> String {
        let files = FileChange::render_all(&self.files, self.dry_run, screen);
        if self.dry_run {
            return files + "Nothing was written.\n";
        }
        let undo = |receipt: &String| format!("`rutter undo {receipt}` takes it back.");
        let decide = |id| {
            format!("`rutter inbox {id}` shows it; it is permanent after `rutter accept {id}`.")
        };
        let (head, next) = match (&self.id, &self.receipt) {
            (Some(id), None) => (format!("Proposed {id}:"), decide(id)),
            (Some(id), Some(receipt)) => (format!("Accepted {id}:"), undo(receipt)),
            (None, Some(receipt)) => ("Written:".into(), undo(receipt)),
            (None, None) => return "Nothing to change.\n".into(),
        };
        let head = self.headline.clone().unwrap_or(head);
        let head =
            if files.is_empty() { head.trim_end_matches(':').to_owned() + "." } else { head };
        format!("{}\n{files}{}\n", printable(&head), screen.paint(FAINT, &next))
    }

    fn notices(&self) -> Vec<String> {
        self.notices.clone()
    }
}
