//! Follows uses from one definition to the next.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::{Call, Graph};
use crate::{Basis, Id};

/// How a walk came to a definition.
#[derive(Debug, Clone, Copy)]
pub struct Reach {
    pub definition: Id,
    pub depth: u32,
    /// The last call on the way.
    pub call: Call,
    /// The least sure basis on the way.
    pub basis: Basis,
}

/// Follows sure calls before guessed ones, so that a guess never hides a sure path. `next` gives the
/// calls that lead on from a definition, each with where it leads. The walk ends once it meets a goal.
fn walk(
    starts: &[Id],
    goals: &[Id],
    deepest: u32,
    mut next: impl FnMut(Id) -> Vec<(Id, Call)>,
) -> Vec<Reach> {
    let mut seen: HashSet<Id> = starts.iter().copied().collect();
    let (mut reached, mut known) = (Vec::<Reach>::new(), HashMap::default());
    for least_sure in [Basis::Dispatch, Basis::Guess] {
        let begun = starts.iter().map(|&start| (start, 0, Basis::Resolved));
        let so_far = reached.iter().map(|one| (one.definition, one.depth, one.basis));
        let mut waiting: VecDeque<_> = begun.chain(so_far).collect();
        while let Some((here, depth, basis)) = waiting.pop_front() {
            if depth >= deepest {
                continue;
            }
            let calls = known.entry(here).or_insert_with(|| {
                let mut calls = next(here);
                calls.sort_by_key(|(_, call)| call.basis);
                calls
            });
            for &(definition, call) in calls.iter().filter(|(_, call)| call.basis <= least_sure) {
                if seen.insert(definition) {
                    let (depth, basis) = (depth + 1, basis.max(call.basis));
                    waiting.push_back((definition, depth, basis));
                    reached.push(Reach { definition, depth, call, basis });
                    if goals.contains(&definition) {
                        return reached;
                    }
                }
            }
        }
    }
    reached.sort_by_key(|one| one.depth);
    reached
}

impl Graph<'_> {
    /// All that uses any of `starts`, up to `deepest` removes; the nearest first. Also gives those of
    /// them that one which `is_test` reaches.
    pub fn dependants(
        &mut self,
        starts: &[Id],
        deepest: Option<u32>,
        is_test: impl Fn(Id) -> bool,
    ) -> (Vec<Reach>, HashSet<Id>) {
        let mut used: HashMap<Id, Vec<(Id, Call)>> = HashMap::default();
        let mut reached = walk(starts, &[], u32::MAX, |id| {
            let calls = self.uses(id).calls;
            calls.iter().for_each(|&call| used.entry(call.from).or_default().push((id, call)));
            calls.into_iter().map(|call| (call.from, call)).collect()
        });
        // Whatever calls a dependant is one too, so no other path from a test can matter.
        let tests: Vec<Id> = used.keys().copied().filter(|&id| is_test(id)).collect();
        let tested = walk(&tests, &[], u32::MAX, |id| used.remove(&id).unwrap_or_default());
        reached.retain(|one| deepest.is_none_or(|most| one.depth <= most));
        (reached, tested.iter().map(|one| one.definition).collect())
    }

    /// The shortest chain of at most `longest` calls from one of `starts` to one of `goals`.
    pub fn call_path(&mut self, starts: &[Id], goals: &[Id], longest: u32) -> Option<Vec<Call>> {
        let mut stand_ins: HashMap<Id, Vec<Id>> = HashMap::default();
        let reached = walk(starts, goals, longest, |id| {
            let mut calls = Vec::new();
            for call in self.made_by(id) {
                // A table of functions is passed through, but a type that is only named leads nowhere.
                let is_table = self.index.symbol(call.to).kind == crate::Kind::Variable;
                if call.is_use && !is_table && !goals.contains(&call.to) {
                    continue;
                }
                let others =
                    stand_ins.entry(call.to).or_insert_with(|| self.resolver.stand_ins(call.to));
                let basis = call.basis.max(Basis::Dispatch);
                calls.push((call.to, call));
                calls.extend(others.iter().map(|&to| (to, Call { to, basis, ..call })));
            }
            calls
        });
        let last = reached.last().filter(|one| goals.contains(&one.definition))?;
        let before = |call: &Call| {
            reached.iter().find(|one| one.definition == call.from).map(|one| one.call)
        };
        let mut calls: Vec<Call> = std::iter::successors(Some(last.call), before).collect();
        calls.reverse();
        Some(calls)
    }
}
