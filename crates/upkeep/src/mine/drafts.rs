//! Words groups of finds as changes to the vault.

use rutter_context::view::places;
use rutter_context::{Context, Error, View, project};
use rutter_core::remarks::{self, Rule};
use rutter_core::text::{code_span, slug};
use rutter_gate::directives::InForce;
use rutter_gate::notes::{self, Claims};
use rutter_gate::{Intent, ProposalKind};
use rutter_records::Fields;
use rutter_vault::settings::Role;

use super::find::{Find, FindKind};
use super::groups::Group;
use super::waiting::WaitingRules;

/// Changes to offer together, and what they need to know of the vault, which is read once.
pub(super) struct Drafts<'a> {
    view: &'a View,
    claims: Claims,
    in_force: InForce,
    pub waiting: WaitingRules,
    pub changes: Vec<(View, Intent)>,
}

/// What a person needs to judge an offer: the words as they were said, where, and in reply to what.
fn evidence(Group { find, sources, .. }: &Group) -> String {
    let Some(citation) = find.citation.as_ref().filter(|_| !find.quote.is_empty()) else {
        return String::new();
    };
    let turn = |citation: &String| code_span(citation.split('&').next().unwrap_or_default());
    let mut text = format!("\nSaid in {}: {}\n", turn(citation), code_span(&find.quote));
    if !find.context.is_empty() {
        text += &format!("\nIn reply to: {}\n", code_span(&find.context));
    }
    let others: Vec<String> = sources.iter().filter(|other| *other != citation).map(turn).collect();
    if !others.is_empty() {
        text += &format!("\nAlso said in {}.\n", others.join(", "));
    }
    text
}

impl<'a> Drafts<'a> {
    pub fn on(view: &'a View) -> Self {
        let (claims, in_force) = (Claims::of(view), InForce::of(view));
        Self { view, claims, in_force, waiting: WaitingRules::of(view), changes: Vec::new() }
    }

    pub fn add(&mut self, cx: &Context<'_>, group: &Group) -> Result<(), Error> {
        let Group { find: Find { kind, words, .. }, statement, .. } = group;
        let (vault, rule, mut fields) = (&self.view.vault, Rule::read(words), Fields::default());
        let mut view = match self.in_force.has_opposite(statement) {
            true => self.view.clone(),
            false => self.view.unlisted(),
        };
        let notes = project::folder(vault, Role::Notes, group.private);
        let mut title = notes::first_sentence(&remarks::without_subject(words).replace(". ", "; "));
        let (proposal_kind, folder, body) = if *kind == FindKind::Failure {
            title = notes::first_sentence(&format!("Recurring failure: {words}"));
            fields.set("type", Some(ProposalKind::Observation.name()));
            fields.set("status", Some("pending"));
            let (sessions, words) = (group.sessions(), code_span(words));
            let body = format!("The same failure came up in {sessions} sessions: {words}");
            (ProposalKind::Observation, places::records(vault, "observations", group.private), body)
        } else if group.is_rule() {
            fields.set("type", Some(ProposalKind::Directive.name()));
            fields.set("status", Some("active"));
            (ProposalKind::Directive, notes, words.clone())
        } else {
            fields.set("title", Some(title.clone()));
            fields.set("description", Some(notes::description(words)));
            (ProposalKind::Note, notes, words.clone())
        };
        let joined = |clauses: &[String]| {
            Some(clauses.join("; ")).filter(|text| !text.is_empty() && group.is_rule())
        };
        let label = if *kind == FindKind::Decision { "modality" } else { "category" };
        fields.set(label, Some(kind.name()));
        fields.set("project", group.project.clone());
        [("do", &rule.to_do), ("avoid", &rule.avoid), ("why", &rule.why)]
            .into_iter()
            .for_each(|(name, clauses)| fields.set(name, joined(clauses)));
        fields.set("said", Some(group.times).filter(|times| *times > 1));
        fields.set("created", Some(cx.today().to_string()));
        fields.set_list("sources", group.sources.clone());

        let file = self.claims.take(&view, &folder, &title, &body);
        view.put(&file, format!("{}\n{body}\n{}", fields.apply(&file, "")?, evidence(group)))?;
        let is_global = group.is_rule() && group.project.is_none() && !group.private;
        let remark = self
            .in_force
            .fit(&mut view, &file)?
            .or(is_global.then(|| "for every project".into()))
            .map(|remark| format!(" ({remark})"))
            .unwrap_or_default();
        // "C++" is not "C#".
        let claim = slug(words) + &words.replace(|c| !"+#<>=".contains(c), "");
        let intent = Intent {
            records: self.waiting.reversed_by(group).into_iter().map(|file| (file, None)).collect(),
            gist: Some(format!("{}:{claim}", group.project.as_deref().unwrap_or_default())),
            project: group.project.clone(),
            on_device: true,
            is_rutters: true,
            ..Intent::new(proposal_kind, title + &remark)
        };
        self.changes.push((view, intent));
        Ok(())
    }
}
