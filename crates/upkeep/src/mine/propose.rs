//! Proposes the most important finds, up to the daily limit.

use std::collections::BTreeSet;

use jiff::civil::Date;
use rutter_context::{Error, View, state};
use rutter_gate::{Gate, Offered, Proposal};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::drafts::Drafts;
use super::finds::FindList;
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
            kind: group.find.kind.name(),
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
    // The user asked for distilled finds, so the limits on mined proposals do not apply to them.
    let is_due =
        |group: &Group, made: usize| made < room || group.find.distilled && limit.is_none();
    let mut groups = groups.into_iter().peekable();
    // A find that is dropped leaves room for another round.
    while groups.peek().is_some_and(|group| is_due(group, reply.proposed.len())) {
        let view = View::open(cx, vault)?;
        let mut drafts = Drafts::on(&view);
        let (mut offered, mut settled) = (Vec::new(), Vec::new());
        while let Some(group) =
            groups.next_if(|it| is_due(it, reply.proposed.len() + offered.len()))
        {
            if drafts.waiting.join(gate, &view, &group)? {
                settled.push(group);
            } else {
                drafts.add(gate.cx, &group)?;
                offered.push(group);
            }
        }
        for (group, fate) in offered.into_iter().zip(gate.offer_each(&view, drafts.changes)?) {
            match fate {
                Offered::New(offer) => reply.proposed.push(offer),
                Offered::Waiting => {}
                Offered::Dropped(reason) => reply.notices.extend(reason),
                // It stays unsettled, for a person's `mine` to propose.
                Offered::Barred => {
                    reply.waiting.push(Listed::of(&group));
                    continue;
                }
            }
            settled.push(group);
        }
        settle(&mut lists, &settled)?;
        state::write_unflushed(
            &quota_file,
            &Quota { day: Some(cx.today()), used: quota.used + reply.proposed.len() },
        )?;
    }
    reply.waiting.extend(groups.map(|group| Listed::of(&group)));
    Ok(reply)
}

fn settle(lists: &mut [FindList], groups: &[Group]) -> Result<(), Error> {
    let mut changed = BTreeSet::new();
    for &(list, index) in groups.iter().flat_map(|it| it.members.iter().chain(&it.reversed)) {
        lists[list].stored.finds[index].settled = true;
        changed.insert(list);
    }
    changed.into_iter().try_for_each(|list| lists[list].save())
}
