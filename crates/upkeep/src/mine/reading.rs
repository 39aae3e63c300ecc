//! Reads a digest for what the user said that lasts, and for failures that may recur.

use std::collections::HashSet;

use rutter_core::remarks;
use rutter_core::remarks::Exchange;
use rutter_core::text::{one_line, truncate};
use rutter_sessions::{Outcome, Speaker, Step, Turn};

use super::failures;
use super::find::{Find, FindKind};

const CONTEXT_CHARS: usize = 200;
const FAILURES_PER_SESSION: usize = 30;

/// Judges the whole session afresh, since a digest can gain words in its old turns. Of the `known`
/// finds, those stay that have been settled or that a model wrote.
pub(super) fn finds(session: &str, turns: &[Turn], mut known: Vec<Find>) -> Vec<Find> {
    let turn_of = |find: &Find| {
        turns.binary_search_by_key(&find.turn, |turn| turn.number).ok().map(|at| &turns[at])
    };
    for find in &mut known {
        let Some(turn) = turn_of(find) else { continue };
        find.distilled |= is_unmarked_distillate(find, turn);
        find.citation = Some(turn.citation(session));
    }
    known.retain(|find| find.settled || find.distilled);
    let (failed, remarked): (Vec<&Find>, Vec<&Find>) =
        known.iter().partition(|find| find.kind == FindKind::Failure);
    let mut signatures: HashSet<String> =
        failed.iter().map(|find| failures::signature(&find.words)).collect();
    let taken: HashSet<(u32, Option<usize>)> =
        remarked.iter().map(|find| (find.turn, (!find.distilled).then_some(find.speech))).collect();

    let mut before = None;
    for turn in turns {
        let is_free = |find: &Find| {
            [None, Some(find.speech)].iter().all(|speech| !taken.contains(&(turn.number, *speech)))
        };
        known.extend(remarks(session, turn, &mut before).into_iter().filter(is_free));
        for step in &turn.steps {
            if let Step::Ran { command, outcome: Outcome::Failed(lines) } = step
                && let Some(line) = failures::worth_counting(command, lines)
                && signatures.len() < FAILURES_PER_SESSION
                && signatures.insert(failures::signature(line))
            {
                known.push(Find::in_turn(session, turn, FindKind::Failure, line.into()));
            }
        }
    }
    known.sort_by_key(|find| find.turn);
    known
}

/// The first release did not mark what a model wrote, but its own finds were the user's sentences.
fn is_unmarked_distillate(find: &Find, turn: &Turn) -> bool {
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let is_copied = || {
        let typed = letters(&turn.user);
        find.words.split(['.', '?', '!']).all(|sentence| typed.contains(&letters(sentence)))
    };
    find.quote.is_empty()
        && find.context.is_empty()
        && find.kind != FindKind::Failure
        && !is_copied()
}

/// `before` is what the agent said last, and is carried from turn to turn.
fn remarks<'a>(session: &str, turn: &'a Turn, before: &mut Option<&'a str>) -> Vec<Find> {
    let (mut found, mut speech) = (Vec::new(), 0);
    for (at, step) in turn.steps.iter().enumerate() {
        if let Step::Said { speaker: Speaker::Agent, text } = step {
            *before = Some(text);
        }
        let Some((question, said)) = users_words(step) else { continue };
        let (after, edited) = response(&turn.steps[at + 1..]);
        let refused = refused_command(&turn.steps[..=at]);
        let exchange =
            Exchange { before: question.or(*before), said, refused, after, edited: &edited };
        found.extend(exchange.remark().map(|remark| Find {
            quote: remark.quote,
            context: context(&exchange),
            speech,
            points: remark.points,
            ..Find::in_turn(session, turn, remark.kind.into(), remark.words)
        }));
        // An interrupted agent has said nothing, but the user still answers what it did.
        (*before, speech) = (Some(""), speech + 1);
    }
    found
}

/// The agent's question, if `step` answers one, and what the user said in it.
pub(super) fn users_words(step: &Step) -> Option<(Option<&str>, &str)> {
    match step {
        Step::Said { speaker: Speaker::User | Speaker::UserRefusal, text } => Some((None, text)),
        Step::Said { speaker: Speaker::UserAnswer, text } => {
            let (question, answer) = text.split_once("\nA: ")?;
            Some((question.strip_prefix("Q: "), answer))
        }
        _ => None,
    }
}

/// If the last of `steps` is the reason for a refusal: the command, or nothing for a file or a plan.
fn refused_command(steps: &[Step]) -> Option<&str> {
    let [earlier @ .., Step::Said { speaker: Speaker::UserRefusal, .. }] = steps else {
        return None;
    };
    match earlier.last() {
        Some(Step::Refused(what)) if what.contains(' ') => Some(what),
        _ => Some(""),
    }
}

/// The agent's first words, and the files that it edited, until the user speaks again.
fn response(steps: &[Step]) -> (&str, Vec<&str>) {
    let (mut first, mut edited) = (None, Vec::new());
    for step in steps.iter().take_while(|step| users_words(step).is_none()) {
        match step {
            Step::Said { speaker: Speaker::Agent, text } => first = first.or(Some(text.as_str())),
            Step::Edited(file) => edited.push(file.as_str()),
            _ => {}
        }
    }
    (first.unwrap_or_default(), edited)
}

/// The command that was refused, or else the agent's last sentences.
fn context(exchange: &Exchange<'_>) -> String {
    let all = match exchange.refused.filter(|command| !command.is_empty()) {
        Some(command) => vec![command.to_owned()],
        None => remarks::sentences(exchange.before.unwrap_or_default()),
    };
    let mut length = 0;
    let fits = |sentence: &&String| {
        length += sentence.len() + 1;
        length <= CONTEXT_CHARS
    };
    let kept = all.iter().rev().take_while(fits).count().max(1);
    truncate(&one_line(&all[all.len().saturating_sub(kept)..].join(" ")), CONTEXT_CHARS)
        .into_owned()
}
