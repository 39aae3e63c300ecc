//! Citations whose text has moved, changed or gone, and the mending of those that only moved.

use std::sync::PoisonError;

use rutter_context::{Context, Depth, Error, View};
use rutter_core::citation::Citation;
use rutter_core::finding::{Code, Drift, Finding};
use rutter_core::reference::{Reference, Root};
use rutter_core::{citation, path};
use rutter_evidence::{Evidence, Verdict, for_display};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Serialize;

use super::checker::Checker;

/// How many citations are in each state.
#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Tally {
    pub fresh: usize,
    pub moved: usize,
    pub changed: usize,
    pub missing: usize,
    pub unavailable: usize,
}

impl Checker<'_> {
    pub(super) fn citation(&self, file: &str, citation: &Citation) -> Option<Finding> {
        let at = |code: Code, message, remedy: &str| {
            code.at(file, citation.line, message, remedy.into())
        };
        let stays_inside = |one: &Reference| path::inside(&one.path).is_some();
        let Some(reference) = citation.reference().filter(stays_inside) else {
            let message = format!(
                "`{}` is not a citation of a file in the vault or a repository",
                citation.written
            );
            return Some(at(Code::CITATION_INVALID, message, "`rutter cite REF` prints one"));
        };
        let verdict = self.evidence.judge(&reference);
        self.count(&verdict);
        let cited = Reference { pin: None, ..reference.clone() };
        let who = citation.row.as_ref().map_or("this note".into(), |id| format!("the row `{id}`"));
        if !self.view.vault.is_private(file) && self.evidence.is_private(&reference) {
            let message = format!("{who} syncs, and cites {cited}, which is private");
            let remedy = "keep it in private/, or cite something else";
            return Some(at(Code::PRIVATE_LEAK, message, remedy));
        }
        let is_source = reference.root == Root::ThisVault
            && self.view.vault.is_in(Role::Sources, &reference.path);
        let mut drift = Drift {
            reference: citation.written.clone(),
            row: citation.row.clone(),
            now: None,
            old: None,
            new: None,
        };
        let finding = match verdict {
            Verdict::Fresh | Verdict::Unavailable => return None,
            Verdict::Moved(now) => {
                drift.now = Some(now.to_string());
                let message = match now.pin == reference.pin {
                    true => format!(
                        "{who} cites {cited}, which has moved to {}",
                        Reference { pin: None, ..now }
                    ),
                    false => format!(
                        "{who} cites {cited}, which has changed only in layout, comments or spelling"
                    ),
                };
                at(Code::CITATION_MOVED, message, "`rutter check --fix` re-pins it")
            }
            Verdict::Changed => {
                let change = self.evidence.drift(&reference, &citation.written);
                drift = Drift { row: drift.row, ..change };
                let first = match is_source || citation.row.is_some() {
                    true => "`rutter learn changes` opens the work",
                    false => "correct or supersede the note",
                };
                let message = format!("{who} cites {cited}, which has changed");
                let or_else = "if it still holds, `rutter note confirm` pins the new text";
                at(Code::CITATION_CHANGED, message, &format!("{first}; {or_else}"))
            }
            Verdict::Missing => {
                drift.old = for_display(self.evidence.old_text(&reference).as_deref(), None).0;
                let remedy = match is_source {
                    true => {
                        "restore the file; if it is gone on purpose, `rutter sources retire` says so"
                    }
                    false => "restore the file, or cite something else",
                };
                let message = format!("{who} cites {cited}, whose file is gone");
                at(Code::CITATION_MISSING, message, remedy)
            }
        };
        let finding = Finding { evidence: Some(Box::new(drift)), ..finding };
        if !self.evidence.holds_on_trunk(&reference) {
            return Some(finding);
        }
        let remedy =
            "the main branch still has the text; look again once this one is merged".into();
        let message = format!("{} on this branch", finding.message);
        Some(Finding { message, remedy, ..finding.as_warning() })
    }

    fn count(&self, verdict: &Verdict) {
        let mut tally = self.tally.lock().unwrap_or_else(PoisonError::into_inner);
        *match verdict {
            Verdict::Fresh => &mut tally.fresh,
            Verdict::Moved(_) => &mut tally.moved,
            Verdict::Changed => &mut tally.changed,
            Verdict::Missing => &mut tally.missing,
            Verdict::Unavailable => &mut tally.unavailable,
        } += 1;
    }
}

/// Re-pins what only moved in `notes`, and says how many citations that was. What moved only on an
/// unmerged branch is left for the merge.
pub fn repin(cx: &Context<'_>, view: &mut View, notes: &[String]) -> Result<usize, Error> {
    let evidence = Evidence::of(cx, view, Depth::Thorough);
    evidence.expect(notes.iter().filter_map(|file| view.note(file)));
    let (mut total, mut edits) = (0, Vec::new());
    for (file, parsed) in notes.iter().filter_map(|file| Some((file, view.note(file)?))) {
        let mut text = None;
        for citation in parsed.citations() {
            let Some(reference) = citation.reference() else { continue };
            if let Verdict::Moved(now) = evidence.judge(&reference)
                && !evidence.holds_on_trunk(&reference)
                && (view.vault.is_private(file) || !evidence.is_private(&now))
            {
                let so_far = text.as_ref().unwrap_or(&parsed.text);
                text = Some(citation::rewrite(so_far, &citation.written, &now.to_string()));
                total += 1;
            }
        }
        edits.extend(text.map(|text| (file, text)));
    }
    drop(evidence);
    edits.into_iter().try_for_each(|(file, text)| view.put(file, text))?;
    Ok(total)
}
