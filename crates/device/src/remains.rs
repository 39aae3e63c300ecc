//! What git's history still holds of files that are taken out of a vault.

use std::time::Instant;

use rutter_context::{Context, TIMEOUT};
use rutter_core::text::count;
use rutter_vault::Vault;
use rutter_vault::git::Worktree;
use schemars::JsonSchema;
use serde::Serialize;

const COMMITS_NAMED: usize = 5;

/// What git's history still holds of files that were removed.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Remains {
    /// The commits that still hold the files.
    history: Vec<String>,
    /// Why git's history could not be read.
    degraded: Option<String>,
}

impl Remains {
    pub fn of(cx: &Context<'_>, vault: &Vault, files: &[String]) -> Self {
        let git = Worktree::around(vault.root(), &cx.machine(), Instant::now() + TIMEOUT);
        match git.and_then(|git| git.map_or(Ok(Vec::new()), |git| git.commits_holding(files))) {
            Ok(history) => Self { history, degraded: None },
            Err(failure) => Self { history: Vec::new(), degraded: Some(failure.to_string()) },
        }
    }

    /// A line for the user, unless it is certain that nothing remains.
    pub fn warning(&self) -> Option<String> {
        if let Some(reason) = &self.degraded {
            return Some(format!("Git's history may still hold it; {reason}\n"));
        }
        let named = self.history[..self.history.len().min(COMMITS_NAMED)].join(", ");
        let commits = count(self.history.len(), "commit");
        (!self.history.is_empty()).then(|| {
            format!(
                "Git's history still holds it, in {commits} ({named}). `rutter sync` pushes none of that. \
                 What was pushed already goes only if you rewrite the history, as with git-filter-repo.\n"
            )
        })
    }
}
