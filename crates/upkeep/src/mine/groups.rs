//! Gathers the finds that say the same, and puts the weightiest first.

use std::cmp::Reverse;
use std::collections::HashMap;

use rutter_core::remarks::{Statement, Statements};

use super::failures;
use super::find::{Find, FindKind};
use super::finds::FindList;

const MOST_SOURCES: usize = 10;

pub(super) struct Group {
    /// The fullest wording; of equal ones the latest, or a model's.
    pub find: Find,
    pub statement: Statement,
    pub project: Option<String>,
    pub private: bool,
    /// Each as its list and its place there.
    pub members: Vec<(usize, usize)>,
    pub reversed: Vec<(usize, usize)>,
    /// The first turns that say it.
    pub sources: Vec<String>,
    /// In how many turns it was said.
    pub times: usize,
}

impl Group {
    fn of(list: &FindList, find: &Find, place: (usize, usize)) -> Self {
        let words = match find.kind {
            FindKind::Failure => &failures::signature(&find.words),
            _ => &find.words,
        };
        // Without a project, a shared note would reach every project.
        let private = list.private || list.project.is_none();
        Self {
            find: find.clone(),
            statement: Statement::read(words),
            project: list.project.clone().filter(|_| !find.global || private),
            private,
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
        let (ours, theirs) = (&self.statement, &other.statement);
        is_one_scope
            && (self.find.kind == other.find.kind || self.is_rule() && other.is_rule())
            && (theirs.repeats(ours) || ours.repeats(theirs))
    }

    fn is_reversed_by(&self, new: &Self) -> bool {
        self.is_rule()
            && new.is_rule()
            && (&self.project, self.private) == (&new.project, new.private)
            && new.statement.reverses(&self.statement)
    }

    fn add(&mut self, new: Self) {
        self.project.take_if(|project| Some(&*project) != new.project.as_ref());
        if new.sources.iter().all(|source| !self.sources.contains(source)) {
            self.times += 1;
            self.sources.extend(new.sources.into_iter().filter(|_| self.times <= MOST_SOURCES));
        }
        self.members.extend(new.members);
        self.reversed.extend(new.reversed);
        let is_distilled = self.find.distilled || new.find.distilled;
        let is_fuller = !new.statement.repeats(&self.statement);
        let is_as_full = self.statement.repeats(&new.statement);
        if is_fuller || is_as_full && (new.find.distilled || !self.find.distilled) {
            (self.find, self.statement) = (new.find, new.statement);
        }
        self.find.distilled = is_distilled;
    }
}

/// Groups the finds that are not settled. A failure needs `recurrences` sessions.
pub(super) fn gather(lists: &[FindList], recurrences: usize) -> Vec<Group> {
    let mut groups: Vec<Option<Group>> = Vec::new();
    let mut known: HashMap<_, Statements> = HashMap::new();
    for (at, list) in lists.iter().enumerate() {
        for (index, find) in list.stored.finds.iter().enumerate().filter(|(_, find)| !find.settled)
        {
            // What the user did not ask to have read needs a project to belong to.
            if list.project.is_none() && list.session.is_some() && !find.distilled {
                continue;
            }
            let mut new = Group::of(list, find, (at, index));
            let is_open_rule = new.is_rule() && !new.private;
            let scope = (new.private, new.project.clone().filter(|_| !is_open_rule));
            let known = known.entry(scope).or_default();
            let near = known.near(&new.statement);
            // A rule that was reversed before anyone saw it is settled together with its reversal.
            for &place in &near {
                if let Some(old) = groups[place].take_if(|old| old.is_reversed_by(&new)) {
                    new.reversed.extend(old.members.into_iter().chain(old.reversed));
                }
            }
            let taker = near
                .into_iter()
                .find(|&place| groups[place].as_ref().is_some_and(|group| group.takes(&new)));
            if let Some(place) = taker
                && let Some(group) = &mut groups[place]
            {
                if !new.statement.repeats(&group.statement) {
                    known.add(place, &new.statement);
                }
                group.add(new);
            } else {
                known.add(groups.len(), &new.statement);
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
