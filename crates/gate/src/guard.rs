//! What must hold before changes become permanent. Faults that a file had already do not count.

use rutter_context::{Cause, Context, Depth, Error, View};
use rutter_core::finding::{Code, Finding, Severity};
use rutter_core::note::Link;
use rutter_core::path;
use rutter_core::text::{count, one_line};
use rutter_vault::settings;

use crate::check::Checker;
use crate::proposal::{Proposal, ProposalKind};
use crate::{check, leaks};

const WARNINGS_NAMED: usize = 10;

/// What the checker finds wrong with a change.
pub struct Inspection {
    /// These stop the change.
    pub faults: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

impl Inspection {
    pub fn of(cx: &Context<'_>, after: &View, kind: ProposalKind) -> Result<Self, Error> {
        #[expect(clippy::disallowed_methods, reason = "a change must not break or copy any note")]
        let (cx, after) = (&cx.for_all_projects(), &after.whole());
        let before = after.afresh()?;
        let was = Checker::new(cx, &before, Depth::Glance);
        let is = Checker::new(cx, after, Depth::Thorough);
        let mut findings = Vec::new();
        for (file, _) in after.changes() {
            let Some(text) = after.text(file) else { continue };
            if file == settings::FILE_NAME {
                settings::Settings::validate(&text)?;
            }
            findings.extend(new_faults(&was, &is, file));
        }
        findings.extend(broken_elsewhere(&was, &is));
        for leak in leaks::findings(&before, after) {
            if !findings.iter().any(|known| {
                (known.code, &known.path, known.line) == (leak.code, &leak.path, leak.line)
            }) {
                findings.push(leak);
            }
        }
        let waiting = Proposal::waiting(&before).into_iter();
        let awaited: Vec<String> = waiting
            .flat_map(|proposal| proposal.files)
            .map(|file| file.path)
            .filter(|file| !before.vault.is_private(file))
            .collect();
        let is_awaited = |finding: &Finding| {
            finding.is(Code::LINK_DANGLING)
                && awaited.iter().any(|file| check::may_be_about(finding, file))
        };
        // A person may link to a note that is still to be written; a published page only to one
        // that waits in the inbox.
        let stops = |finding: &Finding| match finding.code.is_of_link() {
            true => kind == ProposalKind::Publication && !is_awaited(finding),
            // A stricter schema is a choice, and the notes can follow it.
            false if kind == ProposalKind::Evolution && finding.is(Code::SCHEMA_VIOLATION) => false,
            false => finding.severity == Severity::Error,
        };
        let (faults, mut warnings): (Vec<_>, Vec<_>) = findings.into_iter().partition(stops);
        warnings.retain(|finding| !is_awaited(finding) && !after.hides(&finding.path));
        let unnamed =
            |all: Vec<Finding>| all.into_iter().map(|one| without_hidden(after, one)).collect();
        Ok(Self { faults: unnamed(faults), warnings: unnamed(warnings) })
    }

    /// The warnings as remarks, or a refusal that lists every fault.
    pub fn passed(self) -> Result<Vec<String>, Error> {
        if self.faults.is_empty() {
            let unnamed = self.warnings.len().saturating_sub(WARNINGS_NAMED);
            let more = format!("and {unnamed} more, which `rutter check` will list");
            let named = self.warnings.iter().take(WARNINGS_NAMED).map(describe);
            return Ok(named.chain((unnamed > 0).then_some(more)).collect());
        }
        let lines: String =
            self.faults.iter().map(|fault| format!("\n  {}", describe(fault))).collect();
        Err(Cause::CheckFailed
            .error(format!("refused for {}:{lines}", count(self.faults.len(), "fault")))
            .hint("nothing was changed"))
    }
}

/// `finding` with no word of the files that the caller may not read.
fn without_hidden(view: &View, mut finding: Finding) -> Finding {
    let names_one =
        |text: &str| text.split([' ', '`', ',']).any(|word| word.contains('/') && view.hides(word));
    if view.hides(&finding.path) || names_one(&finding.message) || names_one(&finding.remedy) {
        finding.path = view.names([finding.path.as_str()]);
        finding.message = "this clashes with private work of another project".into();
        finding.remedy = "run the command in the vault's folder to see how".into();
    }
    finding
}

/// The faults of a changed file that it did not have before, under this name or its old one.
fn new_faults(was: &Checker<'_>, is: &Checker<'_>, file: &str) -> Vec<Finding> {
    let after = is.view;
    let is_new_to_sync = leaks::leaves_private(after, file);
    let old = if is_new_to_sync { Vec::new() } else { was.faults(after.origin(file)) };
    let is_new = |finding: &Finding| {
        let with_old_names = after
            .moves()
            .filter(|(to, _)| finding.message.contains(to))
            .fold(finding.message.clone(), |message, (to, from)| message.replace(to, from));
        !old.iter().any(|known| {
            known.code == finding.code
                && (known.message == with_old_names || known.message == finding.message)
        })
    };
    is.faults(file).into_iter().filter(is_new).collect()
}

/// Links in other notes to a file that is to go.
fn broken_elsewhere(was: &Checker<'_>, is: &Checker<'_>) -> Vec<Finding> {
    let gone: Vec<&str> = is
        .view
        .changes()
        .map(|(file, _)| file)
        .filter(|file| !is.view.exists(file) && path::is_note(file) && !path::is_proposal(file))
        .collect();
    let others = is.view.notes_where(|file| !gone.is_empty() && !path::is_proposal(file));
    let links =
        others.flat_map(|(file, parsed)| parsed.note.links.iter().map(move |link| (file, link)));
    let broken = links.filter(|(file, link)| {
        is.links.target(file, link).is_none()
            && was.links.target(file, link).is_some_and(|old| gone.contains(&old))
    });
    let finding = |(file, link): (&str, &Link)| {
        let message = format!("`{}` will no longer exist", link.target);
        Code::LINK_DANGLING.at(file, link.line, message, "correct the link".into())
    };
    broken.map(finding).collect()
}

fn describe(finding: &Finding) -> String {
    one_line(&format!("{}:{}: {}; {}", finding.path, finding.line, finding.message, finding.remedy))
}
