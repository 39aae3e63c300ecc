//! The findings of `check` about names that the code has lost.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rutter_context::{Context, TIMEOUT, View};
use rutter_core::finding::Finding;
use rutter_drift::{Checkout, Gone, Text};
use rutter_gate::is_ignored;
use rutter_recall::drift::{self, Surveyed};
use rutter_vault::Vault;
use rutter_vault::git::history::History;

/// What the notes of a vault, and the documents of the current checkout, name in vain.
#[derive(Default)]
pub(super) struct Drift(Vec<Surveyed>);

/// The checkout whose documents are checked too: the current one if the home vault only stands in,
/// or the one that is checked in place of a vault, even from a folder of its code.
pub(super) fn documented(cx: &Context<'_>, vault: &Vault) -> Option<PathBuf> {
    let is_folder_of_code = || {
        cx.environment.named_vault().is_none()
            && Vault::around(vault.root()).is_none()
            && View::open(cx, vault).is_ok_and(|view| view.note_paths().next().is_none())
    };
    let is_checkout =
        cx.checkout_around(vault.root()) == Some(vault.root()) && vault.settings().is_none();
    match cx.falls_back_to_home() || !is_checkout && is_folder_of_code() {
        true => drift::here(cx),
        false => is_checkout.then(|| vault.root().into()),
    }
}

impl Drift {
    /// `places` are absolute. If there are none, every text is wanted.
    pub fn find(
        cx: &Context<'_>,
        view: &View,
        documented: Option<PathBuf>,
        places: &[PathBuf],
    ) -> Self {
        let ignores =
            |vault: &Vault| is_ignored(vault, &Gone::CODE.at("", 0, String::new(), String::new()));
        if ignores(&view.vault) {
            return Self::default();
        }
        // A team's settings hold for its repository, whichever vault is being checked.
        let team = cx.project_vault_folder().and_then(|folder| Vault::open(&folder).ok());
        let silenced = drift::here(cx).filter(|_| team.as_ref().is_some_and(ignores));
        let is_wanted = |text: &Text| {
            let file = text.file();
            (places.is_empty() || places.iter().any(|place| file.starts_with(place)))
                && silenced.as_ref().is_none_or(|root| !file.starts_with(root))
        };
        Self(drift::survey(cx, view, documented, is_wanted, Instant::now() + TIMEOUT))
    }

    pub fn documents(&self) -> usize {
        self.0.iter().map(|surveyed| surveyed.documents).sum()
    }

    pub fn gaps(&self, is_shown: impl Fn(&Path) -> bool) -> Vec<String> {
        let gap = |Surveyed { repo, gap, .. }: &Surveyed| {
            Some(format!(
                "names that {} has lost may be missed: {}",
                repo.root.display(),
                gap.as_ref()?
            ))
        };
        self.0.iter().filter(|one| is_shown(&one.repo.root)).filter_map(gap).collect()
    }

    /// Without the commit and the new name, which change while the fault stays: a baseline knows a
    /// finding by its message. A link that `others` report already is left out.
    pub fn findings(&self, others: &[Finding]) -> Vec<Finding> {
        let links: HashSet<(&str, u32)> = others
            .iter()
            .filter(|one| one.code.is_of_link())
            .map(|one| (one.path.as_str(), one.line))
            .collect();
        let all = self.0.iter().flat_map(|surveyed| &surveyed.gone);
        let own =
            all.filter(|gone| !gone.is_link || !links.contains(&(gone.path.as_str(), gone.line)));
        own.map(|gone| Gone::CODE.at(&gone.path, gone.line, gone.claim(), String::new())).collect()
    }

    /// Keeps what is in a text that differs from `base`, or was removed since. A note outside the
    /// checkout shares no commit with its code, so it always counts, as a citation of code does.
    pub fn keep_changed(&mut self, base: &str) {
        for Surveyed { repo, gone, .. } in self.0.iter_mut().filter(|one| !one.gone.is_empty()) {
            let history = History { folder: &repo.root, deadline: Instant::now() + TIMEOUT };
            let since = |base| {
                Some((history.changed_since(base).ok()?, Checkout::commits_since(repo, base).ok()?))
            };
            // The commit may be one of the home vault's.
            let Some((files, commits)) = since(base).or_else(|| since("HEAD")) else { continue };
            let files: HashSet<PathBuf> = files.iter().map(|file| repo.root.join(file)).collect();
            gone.retain(|one| {
                !one.root.starts_with(&repo.root)
                    || files.contains(&one.root.join(&one.path))
                    || one.commit.as_ref().is_none_or(|hash| commits.contains(hash))
            });
        }
    }

    /// Completes the findings that are left, drops those whose names are not, and gives the names.
    pub fn complete(self, findings: &mut Vec<Finding>) -> Vec<Gone> {
        let mut all: Vec<Gone> = self.0.into_iter().flat_map(|surveyed| surveyed.gone).collect();
        let mut reported = Vec::new();
        findings.retain_mut(|finding| {
            if !finding.is(Gone::CODE) {
                return true;
            }
            let is_it = |gone: &Gone| {
                (&gone.path, gone.line) == (&finding.path, finding.line)
                    && gone.claim() == finding.message
            };
            let Some(gone) = all.iter().position(is_it).map(|at| all.swap_remove(at)) else {
                return false;
            };
            finding.message = format!("{}: {}", finding.message, gone.cause());
            let advice = "correct the text, or have it say that this was removed";
            finding.remedy = if gone.story.is_empty() {
                advice.into()
            } else {
                format!("{}; {advice}", gone.story)
            };
            reported.push(gone);
            true
        });
        reported
    }
}

/// Where a path that the caller gave lies in the checkout at `root`.
pub(super) fn place_in(cx: &Context<'_>, root: &Path, given: &str) -> Option<PathBuf> {
    dunce::canonicalize(cx.environment.absolute(given)).ok().filter(|place| place.starts_with(root))
}
