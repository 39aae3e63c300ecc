//! Accepts many proposals. Checking a change reads the whole vault, so proposals that do not bear on
//! each other are checked together. Each is still written alone, with a receipt of its own.

use std::collections::{HashMap, HashSet};

use rutter_context::{Error, ParsedNote, View};
use rutter_core::finding::Code;
use rutter_core::path;
use rutter_core::reference::Root;
use rutter_core::text::fold;
use rutter_records::order;
use rutter_vault::settings;

use crate::checked::Checked;
use crate::guard::Inspection;
use crate::inbox;
use crate::ledger::Gate;
use crate::outcome::Outcome;
use crate::proposal::{Proposal, ProposalKind};

/// Faults that one proposal may owe to another, and so may not have when it is checked alone.
const MUTUAL: [Code; 3] = [Code::ALIAS_SHARED, Code::ENTITY_UNKNOWN, Code::LINK_AMBIGUOUS];

/// A proposal's place among those that were named, and the proposal.
type Member<'a> = (usize, &'a Proposal);

struct Run<'a> {
    gate: &'a Gate<'a>,
    /// The places of the proposals that are still to be decided.
    open: Vec<usize>,
    /// The places of those that must be checked alone.
    apart: HashSet<usize>,
    decided: &'a mut dyn FnMut(usize, Result<Outcome, Error>),
}

impl Gate<'_> {
    /// Accepts or refuses each of the proposals `ids`, and tells `decided` with its place in `ids`.
    /// Of two that bear on each other, the earlier goes first.
    pub fn accept_each(
        &self,
        ids: &[&str],
        decided: &mut dyn FnMut(usize, Result<Outcome, Error>),
    ) -> Result<(), Error> {
        let mut run =
            Run { gate: self, open: (0..ids.len()).collect(), apart: HashSet::new(), decided };
        while !run.open.is_empty() {
            // An accepted change of design rewrites the proposals that wait.
            let view = View::open(self.cx, &self.vault)?;
            let (items, mut open) = (inbox::Items::of(&view), Vec::new());
            for at in std::mem::take(&mut run.open) {
                match items.proposal(ids[at]) {
                    Ok(proposal) => open.push((at, proposal)),
                    Err(error) => (run.decided)(at, Err(error)),
                }
            }
            let members = run.choose(&view, open);
            run.accept(&view, members);
            run.open.sort_unstable();
        }
        Ok(())
    }
}

/// Whether it moves files, or changes the rules by which the others are checked.
fn is_far_reaching(proposal: &Proposal) -> bool {
    let is_rule = |file: &str| file == settings::FILE_NAME || path::is_template(file);
    matches!(proposal.kind, ProposalKind::Evolution | ProposalKind::Capture)
        || !proposal.migration.is_empty()
        || proposal.files.iter().any(|file| is_rule(&file.path))
}

/// The files of the vault that it cites, folded.
fn cited_by(proposal: &Proposal) -> Vec<String> {
    let parsed = proposal
        .files
        .iter()
        .filter_map(|file| Some(ParsedNote::of(&file.path, file.text.clone()?)));
    let references = parsed.flat_map(|note| note.citations()).filter_map(|one| one.reference());
    references.filter(|one| one.root == Root::ThisVault).map(|one| fold(&one.path)).collect()
}

impl Run<'_> {
    /// Those of `open` that can be checked together. The first is always chosen or refused.
    fn choose<'p>(&mut self, view: &View, open: Vec<Member<'p>>) -> Vec<Member<'p>> {
        let (mut members, mut open) = (Vec::new(), open.into_iter());
        let (mut written, mut needed, mut has_private) = (HashSet::new(), HashSet::new(), false);
        for (at, proposal) in open.by_ref() {
            if is_far_reaching(proposal) || self.apart.contains(&at) {
                match members.is_empty() {
                    true => members.push((at, proposal)),
                    false => self.open.push(at),
                }
                break;
            }
            let mut trial = view.unlisted();
            let staged = proposal.stage(&mut trial);
            let changed: HashSet<&str> = trial.changes().map(|(file, _)| file).collect();
            let files = proposal.files.iter().map(|file| file.path.as_str());
            // A file that has its new text already only has to stay so, as a cited one has.
            let (writes, keeps): (Vec<&str>, Vec<&str>) = files
                .clone()
                .partition(|file| staged.is_err() || changed.contains(file) || trial.hides(file));
            let writes: Vec<String> = writes.into_iter().map(fold).collect();
            let needs: Vec<String> =
                keeps.into_iter().map(fold).chain(cited_by(proposal)).collect();
            let mut privacies = files.map(|file| view.vault.is_private(file));
            // A private note must be in the vault before a copy of its words can be noticed.
            let must_wait = has_private && privacies.clone().any(|is_private| !is_private)
                || writes.iter().any(|file| written.contains(file) || needed.contains(file))
                || needs.iter().any(|file| written.contains(file));
            if must_wait {
                self.open.push(at);
            } else if let Err(error) = staged {
                (self.decided)(at, Err(error));
                continue;
            } else {
                members.push((at, proposal));
                has_private |= privacies.any(|is_private| is_private);
            }
            written.extend(writes);
            needed.extend(needs);
        }
        self.open.extend(open.map(|(at, _)| at));
        members
    }

    fn accept(&mut self, view: &View, mut members: Vec<Member<'_>>) {
        let (gate, actor) = (self.gate, self.gate.cx.actor());
        let inspections = self.sift(view, &mut members);
        let Some((last, others)) = members.split_last() else { return };
        let work = order::by_subject(view);
        for (&(at, proposal), inspection) in others.iter().zip(inspections) {
            let write = || {
                let mut view = view.unlisted();
                let reason = Gate::settle(&mut view, proposal, &work)?;
                let (checked, notices) =
                    Checked::inspected(gate.cx, &view, inspection, (actor, &reason))?;
                let outcome = gate.write(checked.deciding(&proposal.id))?;
                Ok(Outcome { id: Some(proposal.id.clone()), notices, ..outcome })
            };
            (self.decided)(at, write());
        }
        // The last one brings the generated pages up to date for all of them.
        let view = if others.is_empty() { Ok(view.clone()) } else { view.afresh() };
        (self.decided)(last.0, view.and_then(|view| gate.accept(view, last.1, actor)));
    }

    /// Takes out of `members` those that fail the checks, until the rest pass together. Gives
    /// the inspections of these, unless only one is left.
    fn sift(&mut self, view: &View, members: &mut Vec<Member<'_>>) -> Vec<Inspection> {
        while members.len() > 1 {
            let Ok(inspections) = self.inspect(view, members) else {
                let others = members.split_off(1).into_iter().map(|(at, _)| at);
                self.apart.extend(others.clone());
                self.open.extend(others);
                break;
            };
            if inspections.iter().all(|one| one.faults.is_empty()) {
                return inspections;
            }
            for (member, inspection) in std::mem::take(members).into_iter().zip(inspections) {
                if inspection.faults.iter().any(|fault| MUTUAL.contains(&fault.code)) {
                    self.apart.insert(member.0);
                    self.open.push(member.0);
                } else if let Err(error) = inspection.passed() {
                    (self.decided)(member.0, Err(error));
                } else {
                    members.push(member);
                }
            }
        }
        Vec::new()
    }

    fn inspect(&self, view: &View, members: &[Member<'_>]) -> Result<Vec<Inspection>, Error> {
        let (mut view, mut owners) = (view.clone(), HashMap::new());
        for (index, (_, proposal)) in members.iter().enumerate() {
            proposal.stage(&mut view)?;
            owners.extend(proposal.files.iter().map(|file| (file.path.as_str(), index)));
        }
        let kinds: Vec<ProposalKind> = members.iter().map(|(_, proposal)| proposal.kind).collect();
        Inspection::of_parts(self.gate.cx, &view, &kinds, &owners)
    }
}
