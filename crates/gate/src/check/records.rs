//! rutter's own records that cannot be read, as findings.

use rutter_context::{View, project};
use rutter_core::finding::{Code, Finding};
use rutter_core::path;
use rutter_records::Damaged;
use rutter_vault::settings::Role;

use crate::proposal::Proposal;
use crate::rejection;

pub(super) fn damaged(view: &View) -> Vec<Finding> {
    let finding = |file: &str, message: String, remedy: &str| {
        Code::FILE_UNREADABLE.at(file, 1, message, remedy.into())
    };
    let records = Damaged::all(view).into_iter().chain(rejection::damaged(view));
    let remedy = "restore it from git or a backup, or delete it";
    let mut findings: Vec<Finding> =
        records.map(|one| finding(&one.file, one.message(), remedy)).collect();

    #[expect(clippy::disallowed_methods, reason = "of a hidden proposal, only the folder is named")]
    let proposals = Proposal::all(&view.whole());
    for (file, parsed) in proposals {
        let Err(error) = parsed else { continue };
        if view.hides(&file) {
            let folder = project::folder(&view.vault, Role::Inbox, true);
            let message = "a proposal in this folder cannot be read".into();
            findings.push(finding(&folder, message, "run `rutter inbox` in the vault's folder"));
        } else if path::is_proposal(&file) && view.text(&file).is_some() {
            let message = format!("this proposal cannot be read: {error}");
            findings.push(finding(&file, message, "correct it, or `rutter reject` it"));
        }
    }
    findings.dedup();
    findings
}
