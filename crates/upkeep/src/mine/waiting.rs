//! The mined rules that wait in the inbox, which a new find may repeat or reverse.

use rutter_context::{Cause, Error, ParsedNote, View};
use rutter_core::remarks::Statements;
use rutter_gate::{Gate, Proposal, directives};
use rutter_records::Directive;

use super::groups::Group;

pub(super) struct WaitingRules {
    proposals: Vec<Proposal>,
    /// Each with the place of its proposal, and of its file there.
    rules: Vec<(Directive, usize, usize)>,
    statements: Statements,
}

impl WaitingRules {
    pub fn of(view: &View) -> Self {
        let mut proposals = Proposal::waiting(view);
        proposals.retain(|one| view.vault.is_private(&one.path));
        let (mut rules, mut statements) = (Vec::new(), Statements::default());
        for (at, proposal) in proposals.iter().enumerate() {
            for (index, file) in proposal.files.iter().enumerate() {
                let parsed = file.text.clone().map(|text| ParsedNote::of(&file.path, text));
                if let Some(rule) = parsed.and_then(|it| Directive::of(view, &file.path, &it)) {
                    statements.add(rules.len(), &rule.opening);
                    rules.push((rule, at, index));
                }
            }
        }
        Self { proposals, rules, statements }
    }

    fn near(&self, group: &Group) -> impl Iterator<Item = &(Directive, usize, usize)> {
        let near = if group.is_rule() { self.statements.near(&group.statement) } else { vec![] };
        near.into_iter().map(|at| &self.rules[at])
    }

    /// Adds the group's evidence to a proposal of the same rule, in place of a second one. Says
    /// whether there was one.
    pub fn join(&mut self, gate: &Gate<'_>, view: &View, group: &Group) -> Result<bool, Error> {
        let same = self.near(group).find(|(rule, ..)| {
            rule.private == group.private
                && rule.covers(group.project.as_deref())
                && rule.paths.is_empty()
                && group.statement.repeats(&rule.opening)
        });
        let Some(&(_, at, index)) = same else { return Ok(false) };
        let (proposal, mut inbox) = (&mut self.proposals[at], view.unlisted());
        let file = &mut proposal.files[index];
        let text = file.text.take().unwrap_or_default();
        file.text = Some(directives::strengthened(&file.path, &text, group.sources.clone())?);
        proposal.save(&mut inbox)?;
        match gate.record(&inbox, &format!("Add evidence to {}", proposal.id)) {
            Err(error) if error.cause == Cause::Autonomy => Ok(false),
            written => written.map(|_| true),
        }
    }

    /// The files of the proposals of new rules that the group reverses.
    pub fn reversed_by(&self, group: &Group) -> Vec<String> {
        let reversed = self.near(group).filter(|(rule, at, index)| {
            self.proposals[*at].files[*index].base.is_none()
                && rule.project == group.project
                && group.statement.reverses(&rule.opening)
        });
        reversed.map(|(_, at, _)| self.proposals[*at].path.clone()).collect()
    }
}
