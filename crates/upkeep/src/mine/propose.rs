//! Proposes the most important finds, up to the daily limit.

use std::collections::BTreeSet;

use jiff::civil::Date;
use rutter_context::view::places;
use rutter_context::{Error, ParsedNote, View, project, state};
use rutter_core::remarks;
use rutter_core::remarks::Rule;
use rutter_core::text::{code_span, slug};
use rutter_gate::{Gate, Intent, Offered, Proposal, ProposalKind, directives, notes};
use rutter_records::{Directive, Fields};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::find::{Find, FindKind};
use super::groups::Group;
use super::{Mined, finds, groups, memories};

#[derive(Serialize, JsonSchema)]
pub(crate) struct Listed {
    pub kind: String,
    /// Worded to stand alone.
    pub text: String,
    /// The words on which it rests, as they were said.
    pub quote: Option<String>,
    /// In how many turns it was said.
    pub said: usize,
    pub project: Option<String>,
    pub sources: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Quota {
    day: Option<Date>,
    used: usize,
}

impl Listed {
    fn of(group: &Group) -> Self {
        Self {
            kind: format!("{:?}", group.find.kind).to_lowercase(),
            text: group.find.words.clone(),
            quote: Some(group.find.quote.clone()).filter(|quote| !quote.is_empty()),
            said: group.times,
            project: group.project.clone(),
            sources: group.sources.clone(),
        }
    }
}

/// Other projects' private sessions are left for later.
pub(super) fn run(
    gate: &Gate<'_>,
    limit: Option<usize>,
    with_memories: bool,
) -> Result<Mined, Error> {
    let (cx, vault) = (gate.cx, &gate.vault);
    let (limits, quota_file) = (vault.thresholds(), cx.state_folder(vault)?.join("mined.json"));
    let mut lists = finds::of_sessions(cx, vault)?;
    if with_memories {
        lists.extend(memories::finds(cx, vault)?);
    }
    lists.retain(|list| cx.reader(vault).may_read_work(list.private, list.project.as_deref()));
    let (groups, mut reply) = (groups::gather(&lists, limits.recurrences), Mined::default());
    if groups.is_empty() {
        return Ok(reply);
    }
    let quota = state::load::<Quota>(&quota_file)
        .ok()
        .flatten()
        .filter(|quota| quota.day == Some(cx.today()))
        .unwrap_or_default();
    let waiting = Proposal::waiting(&View::open(cx, vault)?)
        .into_iter()
        .filter(|one| vault.is_private(&one.path))
        .count();
    let room = limit.unwrap_or(
        limits
            .mined_per_day
            .saturating_sub(quota.used)
            .min(limits.mined_waiting.saturating_sub(waiting)),
    );
    for group in groups {
        // The user asked for distilled finds, so the limits on mined proposals do not apply to them.
        if reply.proposed.len() >= room && !(group.find.distilled && limit.is_none()) {
            reply.waiting.push(Listed::of(&group));
            continue;
        }
        if !join_waiting(gate, &group)? {
            match propose(gate, &group)? {
                Offered::New(offer) => reply.proposed.push(offer),
                Offered::Waiting => {}
                // It stays unsettled, for a person's `mine` to propose.
                Offered::Barred => {
                    reply.waiting.push(Listed::of(&group));
                    continue;
                }
                Offered::Dropped(reason) => reply.notices.extend(reason),
            }
        }
        let mut changed = BTreeSet::new();
        for &(list, index) in group.members.iter().chain(&group.reversed) {
            lists[list].stored.finds[index].settled = true;
            changed.insert(list);
        }
        changed.into_iter().try_for_each(|list| lists[list].save())?;
        state::write_unflushed(
            &quota_file,
            &Quota { day: Some(cx.today()), used: quota.used + reply.proposed.len() },
        )?;
    }
    Ok(reply)
}

/// Adds the group's evidence to a waiting proposal of the same rule, in place of a second one.
fn join_waiting(gate: &Gate<'_>, group: &Group) -> Result<bool, Error> {
    let mut view = View::open(gate.cx, &gate.vault)?;
    let mut waiting = Proposal::waiting(&view);
    waiting.retain(|one| group.is_rule() && gate.vault.is_private(&one.path));
    for mut proposal in waiting {
        for file in &mut proposal.files {
            let Some(text) = &file.text else { continue };
            let rule = Directive::of(&view, &file.path, &ParsedNote::of(&file.path, text.clone()));
            let is_same = rule.is_some_and(|waiting| {
                waiting.private == group.private
                    && waiting.covers(group.project.as_deref())
                    && waiting.paths.is_empty()
                    && group.statement.repeats(&waiting.opening)
            });
            if is_same {
                file.text =
                    Some(directives::strengthened(&file.path, text, group.sources.clone())?);
                proposal.save(&mut view)?;
                return gate
                    .record(&view, &format!("Add evidence to {}", proposal.id))
                    .map(|_| true);
            }
        }
    }
    Ok(false)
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

fn propose(gate: &Gate<'_>, group: &Group) -> Result<Offered, Error> {
    let Group { find: Find { kind, words, .. }, statement, .. } = group;
    let rule = Rule::read(words);
    let (cx, vault) = (gate.cx, &gate.vault);
    let (mut view, mut fields) = (View::open(cx, vault)?, Fields::default());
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
    fields.set(label, Some(Listed::of(group).kind));
    fields.set("project", group.project.clone());
    [("do", &rule.to_do), ("avoid", &rule.avoid), ("why", &rule.why)]
        .into_iter()
        .for_each(|(name, clauses)| fields.set(name, joined(clauses)));
    fields.set("said", Some(group.times).filter(|times| *times > 1));
    fields.set("created", Some(cx.today().to_string()));
    fields.set_list("sources", group.sources.clone());

    let file = notes::free_path(&view, &folder, &title, &body);
    view.put(&file, format!("{}\n{body}\n{}", fields.apply(&file, "")?, evidence(group)))?;
    let is_global = group.is_rule() && group.project.is_none() && !group.private;
    let remark = directives::reconcile(&mut view, &file)?
        .or(is_global.then(|| "for every project".into()))
        .map(|remark| format!(" ({remark})"))
        .unwrap_or_default();
    let is_reversed = |waiting: &Proposal| {
        let new_files = waiting.files.iter().filter(|file| file.base.is_none());
        let mut rules = new_files.filter_map(|file| {
            Directive::of(&view, &file.path, &ParsedNote::of(&file.path, file.text.clone()?))
        });
        group.is_rule()
            && vault.is_private(&waiting.path)
            && rules.any(|old| old.project == group.project && statement.reverses(&old.opening))
    };
    // "C++" is not "C#".
    let claim = slug(words) + &words.replace(|c| !"+#<>=".contains(c), "");
    let intent = Intent {
        records: Proposal::waiting(&view)
            .into_iter()
            .filter(is_reversed)
            .map(|waiting| (waiting.path, None))
            .collect(),
        gist: Some(format!("{}:{claim}", group.project.as_deref().unwrap_or_default())),
        project: group.project.clone(),
        on_device: true,
        is_rutters: true,
        ..Intent::new(proposal_kind, title + &remark)
    };
    gate.offer(view, intent)
}
