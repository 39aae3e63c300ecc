//! Finds the English sentences that forbid a command, or that say how something must stay.

use serde::{Deserialize, Serialize};

use crate::command::{self, Call};

const FORBIDDING: [&str; 9] = [
    "never ",
    "don't ",
    "dont ",
    "do not ",
    "must not ",
    "mustn't ",
    "should not ",
    "shouldn't ",
    "stop ",
];
const ALLOWING: [&str; 5] = ["you can ", "you may ", "ok to ", "fine to ", "safe to "];
/// A permission without one of these is for the moment, and lifts no rule.
const LASTING: [&str; 3] = [" again", "from now on", "any time"];
const PASSING: [&str; 6] = [" yet", "for now", "right now", "this time", "just now", "today"];
/// What may stand before "never" if the sentence is to be an order, and not a report.
const ADDRESSING: &str = "also and but just must no please should so we you";
const RUNNING: &str = "call calling execute executing invoke invoking run running use using";
/// Verbs that name a command by themselves: "never push to main".
const ACTS: [&str; 6] = ["amend", "commit", "deploy", "publish", "push", "rebase"];
/// After one of these words, an order is about the current task only.
const AT_HAND: &str = "and because but it just since so that them these this those";
/// Where a command's words end and the sentence goes on.
const PROSE: &str = "a after again against an and any anymore anything as at because before but by \
                     command commands for from here if in inside instead it on or outside since so \
                     that the them there this to unless until when with without yourself";
/// Words that mark a constraint only at the start of an order.
const ORDERING: [&str; 4] = ["never ", "always ", "do not ", "don't "];
const CONSTRAINING: [&str; 8] = [
    "must ",
    "should always ",
    "should never ",
    "deliberate",
    "intentional",
    "on purpose",
    "by design",
    "we decided",
];
/// After "don't", these make a remark about the speaker, or turn the order round.
const NO_ORDER: &str = "care forget get have hesitate know like mind need remember see seem think \
                        understand want worry";

/// What a sentence says about running a command.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caution {
    /// In lower case. The first is a program, or one of [`ACTS`].
    pub words: Vec<String>,
    /// The command was forbidden once, and is now allowed.
    pub is_lifted: bool,
}

fn among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default()
}

/// "Defined but never called" is a report.
fn is_participle(word: &str) -> bool {
    word.ends_with("ed") && !word.ends_with("eed") && word != "embed"
}

/// "Fix it, but don't commit" is a step of one task. A rule has "never", or says when it holds.
fn is_step(sentence: &str, order: &str) -> bool {
    let act = first_word(order);
    let next = first_word(order.strip_prefix(act).unwrap_or_default().trim_start());
    ACTS.contains(&act) && !sentence.contains("never ") && (next.is_empty() || among(AT_HAND, next))
}

/// What follows each of `cues` where it opens an order.
fn orders<'a>(sentence: &'a str, cues: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let after = |(at, cue): (usize, &str)| {
        let (before, rest) = sentence.split_at(at);
        let last = before.split_whitespace().next_back().unwrap_or_default();
        let is_order = !before.ends_with(char::is_alphanumeric)
            && (!last.ends_with(char::is_alphanumeric) || among(ADDRESSING, last));
        rest.strip_prefix(cue).filter(|rest| is_order && !is_participle(first_word(rest)))
    };
    cues.iter().flat_map(|cue| sentence.match_indices(cue)).filter_map(after)
}

fn lasting(sentence: &str) -> Option<String> {
    let lower = sentence.to_lowercase().replace('’', "'");
    let is_passing = lower.ends_with('?') || PASSING.iter().any(|cue| lower.contains(cue));
    (!is_passing).then_some(lower)
}

impl Caution {
    /// `last` is the command that "never run that" would mean.
    pub fn all_in(sentence: &str, last: Option<&Call>) -> Vec<Self> {
        let Some(lower) = lasting(sentence) else { return Vec::new() };
        let lifts = LASTING.iter().any(|cue| lower.contains(cue));
        let forbidden = orders(&lower, &FORBIDDING).filter(|rest| !is_step(&lower, rest));
        let forbidden = forbidden.map(|rest| (rest, false));
        let allowed = orders(&lower, &ALLOWING).filter(|_| lifts).map(|rest| (rest, true));
        let caution = |(rest, is_lifted)| Some(Self { words: named(rest, last)?, is_lifted });
        forbidden.chain(allowed).filter_map(caution).collect()
    }

    /// Whether it speaks of `call`.
    pub fn covers(&self, call: &Call) -> bool {
        let said: Vec<String> = call.words.iter().map(|word| word.to_lowercase()).collect();
        let bare = |word: &str| word.trim_start_matches('-').to_owned();
        let has = |wanted: &String| said.iter().any(|word| bare(word) == bare(wanted));
        let first = self.words[0].as_str();
        let starts =
            said[0] == first || ACTS.contains(&first) && Self::cues(call).any(|cue| cue == first);
        starts && self.words.iter().all(has)
    }

    /// The words with one of which any caution about `call` starts.
    pub fn cues(call: &Call) -> impl Iterator<Item = String> {
        let cue = |word: &String| word.trim_start_matches('-').to_lowercase();
        call.words.iter().take(3).map(cue)
    }
}

/// The command that an order names, given what follows its "never".
fn named(order: &str, last: Option<&Call>) -> Option<Vec<String>> {
    let order = order.trim_start_matches("ever ");
    let (verb, rest) = order.split_once(' ').unwrap_or((order, ""));
    let runs = among(RUNNING, verb);
    let object = if runs { rest.trim_start_matches("the ") } else { order };
    if let Some((code, _)) = object.strip_prefix('`').and_then(|code| code.split_once('`')) {
        let mut words = command::calls(code).into_iter().next()?.words;
        words.retain(|word| !word.starts_with(['<', '.', '…']) || word == ".");
        return Some(words).filter(|words| !words.is_empty());
    }
    let mut words = Vec::new();
    for word in object.split_whitespace() {
        let bare = word.trim_end_matches([',', '.', ';', ':', '!', ')']).trim_matches(['"', '\'']);
        if bare.is_empty() || bare == "-" || among(PROSE, bare) || bare.ends_with("ly") {
            break;
        }
        words.push(bare.to_owned());
        if word.ends_with([',', '.', ';', ':', '!', ')']) {
            break;
        }
    }
    match &mut words[..] {
        [] if verb.starts_with("run")
            && ["that", "this", "it"].iter().any(|w| rest.starts_with(w)) =>
        {
            Some(last?.head().iter().map(|word| word.to_lowercase()).collect())
        }
        [] => None,
        [force, ..] if force == "force-push" => Some(vec!["push".into(), "force".into()]),
        [force, push, ..] if force == "force" && push == "push" => {
            Some(vec!["push".into(), "force".into()])
        }
        [program, ..] if runs => {
            *program = crate::path::file_name(program).to_owned();
            Some(words)
        }
        [act, ..] if ACTS.contains(&act.as_str()) => Some(words),
        [program, _, ..] if program == "git" => Some(words),
        _ => None,
    }
}

/// Whether a sentence says how something must be or stay, beyond the task at hand.
pub fn is_constraint(sentence: &str) -> bool {
    let Some(lower) = lasting(sentence) else { return false };
    let is_order = |rest: &str| !among(NO_ORDER, first_word(rest)) && !is_step(&lower, rest);
    orders(&lower, &ORDERING).any(is_order) || CONSTRAINING.iter().any(|cue| lower.contains(cue))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forbids(sentence: &str, line: &str) -> bool {
        let (last, calls) = (command::main_call("make reseed -j2"), command::calls(line));
        let cautions = Caution::all_in(sentence, last.as_ref());
        cautions.iter().any(|one| !one.is_lifted && calls.iter().any(|call| one.covers(call)))
    }

    #[test]
    fn a_warning_covers_the_command_that_it_names() {
        for (sentence, line) in [
            ("Never run make reseed here, it wipes staging.", "cd db && make reseed"),
            ("Please don’t use npm, we are on pnpm.", "npm install left-pad"),
            ("Do not run `terraform apply` yourself.", "terraform apply -auto-approve"),
            ("You must never force push.", "git push --force origin main"),
            ("Don't commit unless I ask.", "git commit -m done"),
            ("Don't push to main.", "git push origin main"),
            ("Never amend.", "git commit --amend"),
            ("No, never run that again!", "make reseed"),
            ("Stop using ./scripts/wipe.sh", "scripts/wipe.sh all"),
        ] {
            assert!(forbids(sentence, line), "{sentence}");
        }
    }

    #[test]
    fn a_warning_covers_nothing_else() {
        for (sentence, line) in [
            ("Never run make reseed here, use make seed-local.", "make seed-local"),
            ("Never run git push --force.", "git push"),
            ("Don't forget to run make lint.", "make lint"),
            ("Don't commit yet.", "git commit"),
            ("Change the port, do not commit but check the log.", "git commit"),
            ("Fix the header and don't push.", "git push"),
            ("I never use npm at home.", "npm test"),
            ("Why don't we run make reseed?", "make reseed"),
            ("Don't add a flag for it.", "git add ."),
            ("You can run make reseed again.", "make reseed"),
        ] {
            assert!(!forbids(sentence, line), "{sentence}");
        }
    }

    #[test]
    fn a_constraint_is_told_from_a_remark() {
        for sentence in ["Ids must stay stable.", "The copy is deliberate.", "Never sort it."] {
            assert!(is_constraint(sentence), "{sentence}");
        }
        for sentence in [
            "I don't see it.",
            "It never ends.",
            "Must it?",
            "We don't need it.",
            "It is defined but never called.",
            "Rename it, and don't commit.",
        ] {
            assert!(!is_constraint(sentence), "{sentence}");
        }
    }
}
