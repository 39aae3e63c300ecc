//! Gathers the finds that say the same, and puts the weightiest first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use rutter_core::remarks;
use rutter_core::remarks::{Relation, Rule};

use super::failures;
use super::find::{Find, FindKind};
use super::finds::FindList;

const SAME_DECISION: f32 = 0.6;
const MOST_SOURCES: usize = 10;
/// A find is compared with this many of the latest groups for each of its words, which keeps the
/// time linear. Two that say the same share a rare word too.
const COMPARED: usize = 16;

pub(super) struct Group {
    /// The latest wording, or a model's.
    pub find: Find,
    pub rule: Rule,
    pub project: Option<String>,
    pub private: bool,
    /// Each as its list and its place there.
    pub members: Vec<(usize, usize)>,
    pub reversed: Vec<(usize, usize)>,
    /// The first turns that say it.
    pub sources: Vec<String>,
    /// In how many turns it was said.
    pub times: usize,
    /// What each member must agree with, so that a chain of near matches cannot lead elsewhere.
    first: Rule,
    keys: BTreeSet<String>,
}

impl Group {
    fn of(list: &FindList, find: &Find, place: (usize, usize)) -> Self {
        let rule = Rule::read(&find.words);
        let keys = match find.kind {
            FindKind::Failure => [failures::signature(&find.words)].into(),
            FindKind::Correction | FindKind::Preference => rule.subject(),
            FindKind::Decision | FindKind::Lesson => remarks::topic(&find.words),
        };
        Self {
            find: find.clone(),
            first: rule.clone(),
            rule,
            keys,
            project: list.project.clone().filter(|_| !find.global || list.private),
            private: list.private,
            members: vec![place],
            reversed: Vec::new(),
            sources: find.citation.iter().cloned().collect(),
            times: 1,
        }
    }

    pub fn is_rule(&self) -> bool {
        matches!(self.find.kind, FindKind::Correction | FindKind::Preference)
    }

    pub fn sessions(&self) -> usize {
        self.members.chunk_by(|a, b| a.0 == b.0).count()
    }

    /// A rule that recurs in another open project holds everywhere; all else stays with its project.
    fn takes(&self, other: &Self) -> bool {
        let is_one_scope = self.private == other.private
            && (self.project == other.project || self.is_rule() && !self.private);
        let agrees = |rule: &Rule| rule.relation_to(&other.rule) == Relation::Same;
        is_one_scope
            && match self.is_rule() {
                true => other.is_rule() && agrees(&self.first) && agrees(&self.rule),
                false => {
                    self.find.kind == other.find.kind
                        && remarks::likeness(&self.keys, &other.keys) >= SAME_DECISION
                }
            }
    }

    fn is_reversed_by(&self, new: &Self) -> bool {
        self.is_rule()
            && new.is_rule()
            && (&self.project, self.private) == (&new.project, new.private)
            && self.rule.relation_to(&new.rule) == Relation::Opposite
    }

    fn add(&mut self, new: Self) {
        self.project.take_if(|project| Some(&*project) != new.project.as_ref());
        if new.sources.iter().all(|source| !self.sources.contains(source)) {
            self.times += 1;
            self.sources.extend(new.sources.into_iter().filter(|_| self.times <= MOST_SOURCES));
        }
        self.members.extend(new.members);
        self.reversed.extend(new.reversed);
        if new.find.distilled || !self.find.distilled {
            (self.find, self.rule) = (new.find, new.rule);
        }
    }
}

/// Groups the finds that are not settled. A failure needs `recurrences` sessions.
pub(super) fn gather(lists: &[FindList], recurrences: usize) -> Vec<Group> {
    let mut groups: Vec<Option<Group>> = Vec::new();
    let mut by_key: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, list) in lists.iter().enumerate() {
        for (index, find) in list.stored.finds.iter().enumerate().filter(|(_, find)| !find.settled)
        {
            let mut new = Group::of(list, find, (at, index));
            // A rule that has no project would apply to every project.
            let is_said = find.citation.as_ref().is_some_and(|one| one.starts_with("session:"));
            if is_said && new.is_rule() && list.project.is_none() && !find.global {
                continue;
            }
            let sharing = new.keys.iter().filter_map(|key| by_key.get(key));
            let near: BTreeSet<usize> =
                sharing.flat_map(|places| places.iter().rev().take(COMPARED)).copied().collect();
            // A rule that was reversed before anyone saw it is settled together with its reversal.
            for &place in &near {
                if let Some(old) = groups[place].take_if(|old| old.is_reversed_by(&new)) {
                    new.reversed.extend(old.members.into_iter().chain(old.reversed));
                }
            }
            let taker = near
                .into_iter()
                .find(|&place| groups[place].as_ref().is_some_and(|group| group.takes(&new)));
            if let Some(group) = taker.and_then(|place| groups[place].as_mut()) {
                group.add(new);
            } else {
                for key in &new.keys {
                    by_key.entry(key.clone()).or_default().push(groups.len());
                }
                groups.push(Some(new));
            }
        }
    }
    let mut groups: Vec<Group> = groups.into_iter().flatten().collect();
    groups.retain(|group| group.find.kind != FindKind::Failure || group.sessions() >= recurrences);
    groups.sort_by_cached_key(|group| {
        let Find { distilled, kind, points, .. } = group.find;
        let latest = group.members.last().copied();
        Reverse((distilled, kind != FindKind::Failure, group.sessions(), points as u32, latest))
    });
    groups
}
