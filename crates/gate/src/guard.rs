//! What must hold before changes become permanent. Faults that a file had already do not count.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use rutter_context::{Cause, Context, Depth, Error, View};
use rutter_core::finding::{Code, Finding, Severity};
use rutter_core::note::Link;
use rutter_core::path;
use rutter_core::reference::Reference;
use rutter_core::resolve::Resolution;
use rutter_core::text::{count, fold, one_line};
use rutter_vault::settings;

use crate::check::Checker;
use crate::proposal::{Proposal, ProposalKind};
use crate::{check, leaks};

const WARNINGS_NAMED: usize = 10;

/// What the checker finds wrong with a change.
#[derive(Default)]
pub struct Inspection {
    /// These stop the change.
    pub faults: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

impl Inspection {
    pub fn of(cx: &Context<'_>, after: &View, kind: ProposalKind) -> Result<Self, Error> {
        Ok(Self::of_parts(cx, after, &[kind], &HashMap::new())?.swap_remove(0))
    }

    /// Of a change that is made of parts of these `kinds`: one for each. `owners` gives the part
    /// that changes a file; by default it is the first.
    pub(crate) fn of_parts(
        cx: &Context<'_>,
        after: &View,
        kinds: &[ProposalKind],
        owners: &HashMap<&str, usize>,
    ) -> Result<Vec<Self>, Error> {
        #[expect(clippy::disallowed_methods, reason = "a change must not break or copy any note")]
        let (cx, after) = (&cx.for_all_projects(), &after.whole());
        let before = after.afresh()?;
        let was = Checker::new(cx, &before, Depth::Glance);
        let is = Checker::new(cx, after, Depth::Thorough);
        is.evidence.expect(after.changes().filter_map(|(file, _)| after.note(file)));
        let owner = |file: &str| owners.get(file).copied().unwrap_or_default();
        let mut findings = Vec::new();
        for (file, _) in after.changes() {
            let Some(text) = after.text(file) else { continue };
            if file == settings::FILE_NAME {
                settings::Settings::validate(&text)?;
            }
            findings.extend(new_faults(&was, &is, file).into_iter().map(|it| (owner(file), it)));
        }
        findings
            .extend(broken_elsewhere(&was, &is).into_iter().map(|(gone, it)| (owner(gone), it)));
        let place = |one: &Finding| (one.code.name, one.path.clone(), one.line);
        let mut known: HashSet<_> = findings.iter().map(|(_, finding)| place(finding)).collect();
        let leaks = leaks::findings(&before, after).into_iter();
        findings.extend(leaks.filter(|it| known.insert(place(it))).map(|it| (owner(&it.path), it)));

        let awaited = LazyCell::new(|| awaited(&before));
        let mut parts: Vec<Self> = kinds.iter().map(|_| Self::default()).collect();
        for (part, finding) in findings {
            let is_awaited = finding.is(Code::LINK_DANGLING) && {
                let name = fold(path::file_name(finding.message.split('`').nth(1).unwrap_or("")));
                let files = [format!("{name}.md"), name].map(|name| awaited.get(&name));
                files.into_iter().flatten().flatten().any(|it| check::may_be_about(&finding, it))
            };
            let stops = match kinds[part] {
                // A person may link to a note that is still to be written; a published page only
                // to one that waits in the inbox.
                kind if finding.code.is_of_link() => {
                    kind == ProposalKind::Publication && !is_awaited
                }
                // A stricter schema is a choice, and the notes can follow it.
                ProposalKind::Evolution if finding.is(Code::SCHEMA_VIOLATION) => false,
                _ => finding.severity == Severity::Error,
            };
            if stops {
                parts[part].faults.push(without_hidden(after, finding));
            } else if !is_awaited && !after.hides(&finding.path) {
                parts[part].warnings.push(without_hidden(after, finding));
            }
        }
        Ok(parts)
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

/// The shared files that waiting proposals would write, by their folded names.
fn awaited(view: &View) -> HashMap<String, Vec<String>> {
    let mut by_name: HashMap<String, Vec<String>> = HashMap::new();
    let files = Proposal::waiting(view).into_iter().flat_map(|proposal| proposal.files);
    for file in files.map(|file| file.path).filter(|file| !view.vault.is_private(file)) {
        by_name.entry(fold(path::file_name(&file))).or_default().push(file);
    }
    by_name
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
    // A new pin that does not hold is a new fault, although the old pin did not hold either.
    let pin = |one: &Finding| Reference::parse(&one.evidence.as_ref()?.reference).ok()?.pin;
    let is_new = |finding: &Finding| {
        let with_old_names = after
            .moves()
            .filter(|(to, _)| finding.message.contains(to))
            .fold(finding.message.clone(), |message, (to, from)| message.replace(to, from));
        !old.iter().any(|known| {
            known.code == finding.code
                && pin(known) == pin(finding)
                && (known.message == with_old_names || known.message == finding.message)
        })
    };
    is.faults(file).into_iter().filter(is_new).collect()
}

/// Links in other notes to a file that is to go, or to lose the name that they use, each with that file.
fn broken_elsewhere<'a>(was: &Checker<'a>, is: &Checker<'_>) -> Vec<(&'a str, Finding)> {
    let loses_a_name = |file: &str| {
        let [old, new] = [was.view, is.view].map(|view| Some(view.note(file)?.note.names(file)));
        old.zip(new).is_some_and(|(old, new)| old.iter().any(|name| !new.contains(name)))
    };
    let gone: HashSet<&str> = is
        .view
        .changes()
        .map(|(file, _)| file)
        .filter(|file| path::is_note(file) && !path::is_proposal(file))
        .filter(|file| !is.view.exists(file) || loses_a_name(file))
        .collect();
    let others = is.view.notes_where(|file| !gone.is_empty() && !path::is_proposal(file));
    let links =
        others.flat_map(|(file, parsed)| parsed.note.links.iter().map(move |link| (file, link)));
    let broken = |(file, link): (&str, &Link)| {
        let found = is.links.resolve_as(link.style, file, &link.target);
        let is_lost = !matches!(found, Resolution::File(_) | Resolution::Ambiguous(_));
        let old =
            is_lost.then(|| was.links.target(file, link))?.filter(|old| gone.contains(old))?;
        let message = format!("`{}` will no longer exist", link.target);
        Some((old, Code::LINK_DANGLING.at(file, link.line, message, "correct the link".into())))
    };
    links.filter_map(broken).collect()
}

fn describe(finding: &Finding) -> String {
    one_line(&format!("{}:{}: {}; {}", finding.path, finding.line, finding.message, finding.remedy))
}
