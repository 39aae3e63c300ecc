//! The reply of every command that changes a vault or proposes to.

use rutter_core::text::printable;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Proposal, diff};
use crate::Screen;
use crate::operation::Reply;
use crate::screen::{FAINT, STRONG};
use crate::view::{Content, View};

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Outcome {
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

#[derive(Serialize, JsonSchema)]
pub(crate) struct FileChange {
    pub path: String,
    /// `create`, `edit` or `delete`.
    pub change: &'static str,
    /// In unified form.
    pub diff: String,
    /// It is rutter's bookkeeping, which the text does not list.
    #[serde(skip)]
    pub is_record: bool,
}

impl Outcome {
    pub fn of(view: &View) -> Self {
        let file = |(path, pending): (&str, &crate::view::Pending)| {
            let change = match (&pending.old, &pending.new) {
                (None, _) => "create",
                (_, Content::Gone) => "delete",
                _ => "edit",
            };
            let (old, new) =
                (pending.old_text().unwrap_or_default(), view.text(path).unwrap_or_default());
            let is_record = rutter_core::path::is_proposal(path)
                || view.vault.is_in(rutter_vault::settings::Role::Ops, path)
                    && !rutter_core::path::is_markdown(path);
            FileChange { path: path.into(), change, diff: diff::unified(&old, &new), is_record }
        };
        let mut files: Vec<FileChange> = view.changes().map(file).collect();
        files.sort_by_key(|file| rutter_core::path::is_rows(&file.path));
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
    pub fn render(&self, screen: &Screen) -> String {
        format!(
            "{}\n{}\n",
            screen.paint(STRONG, &format!("{} {}", self.change, self.path)),
            diff::paint(&self.diff, screen)
        )
    }
}

impl Reply for Outcome {
    fn render(&self, screen: &Screen) -> String {
        let shown = self.files.iter().filter(|file| !file.is_record);
        if self.dry_run {
            return shown
                .map(|file| file.render(screen))
                .chain(["Nothing was written.\n".into()])
                .collect();
        }
        let files: String = shown
            .map(|file| printable(&format!("  {:<6} {}\n", file.change, file.path)).into_owned())
            .collect();
        let (head, next) = match (&self.id, &self.receipt) {
            (Some(id), None) => (
                format!("Proposed {id}:"),
                format!(
                    "`rutter inbox {id}` shows it; it is permanent after `rutter accept {id}`."
                ),
            ),
            (Some(id), Some(receipt)) => {
                (format!("Accepted {id}:"), format!("`rutter undo {receipt}` takes it back."))
            }
            (None, Some(receipt)) => {
                ("Written:".into(), format!("`rutter undo {receipt}` takes it back."))
            }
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
