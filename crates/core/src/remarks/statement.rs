//! Whether one text repeats or reverses another. Something is dropped on these answers, so they
//! ignore only manners of speaking: every other word, its spelling and its place count.

use std::collections::HashMap;

/// Stands for every way of saying "not".
const NOT: &str = "¬";
/// Words that open a clause and add nothing to it. Longer phrases come before their starts.
const OPENERS: &str = "i already told you to|i told you to|i told you|i changed my mind|from now on|\
                       going forward|make sure to|remember to|have to|need to|let's|please|always|\
                       we|you|must|should|just|also|ok|okay|nope|actually|again";
const CLOSERS: &str = "from now on|going forward|please|here";
const NEGATIONS: &str = "do not|don't|dont|never|mustn't|shouldn't|not";
const OPENING_NEGATIONS: &str = "no more|no|avoid";
const ALTERNATIVES: &str = "instead of|rather than";
/// After "no", these show that it refuses what the agent did, and forbids nothing.
const AFTER_REFUSAL: &str = "we|i|you|use|don't|do not|never|always|please";
const CONDITIONS: &str =
    "in|on|at|for|if|when|while|with|without|before|after|during|unless|except|until|only|but";
/// Of the statements that share a clause, only the latest few are compared with a new one.
const COMPARED: usize = 32;

/// A text as its clauses, each in one standard form.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Statement {
    clauses: Vec<String>,
    reasons: Vec<String>,
    /// It is "this, not that", so that either half may stand for the whole.
    is_choice: bool,
    /// Who is to act, if it says so: "we push the tags" is not "you push the tags".
    doers: Vec<String>,
}

#[derive(Default)]
struct Clause {
    words: Vec<String>,
    doer: Option<String>,
    /// It is "use this" or "do not use this".
    is_of_use: bool,
    /// It is a bare "not that".
    is_alternative: bool,
}

/// `words` after the first of `phrases` with which they start.
fn after<'a>(words: &'a [String], phrases: &str) -> Option<&'a [String]> {
    let first = words.first()?.as_bytes();
    let may_fit = |phrase: &&str| {
        phrase.as_bytes().get(..first.len()).is_some_and(|start| start.eq_ignore_ascii_case(first))
    };
    phrases.split('|').filter(may_fit).find_map(|phrase| {
        phrase.split(' ').try_fold(words, |rest, wanted| {
            rest.split_first().filter(|(word, _)| word.eq_ignore_ascii_case(wanted)).map(|it| it.1)
        })
    })
}

/// A word without its punctuation, unless it is nothing else, as in "run git add ..".
fn word(written: &str) -> String {
    let bare = written.trim_end_matches(['.', ',', ';', ':', '!', '?']);
    let word = bare.trim_matches(['`', '"', '“', '”']);
    if word.is_empty() { written.into() } else { word.replace('’', "'") }
}

/// Shouting and the start of a sentence say nothing. Other capitals may: `Main` is not `main`.
fn drop_idle_capitals(sentence: &mut [String]) {
    let is_shouted = sentence.len() > 1 && !sentence.concat().contains(char::is_lowercase);
    for (at, word) in sentence.iter_mut().enumerate() {
        let is_opening = at == 0 && !word.chars().skip(1).any(char::is_uppercase);
        if is_opening || is_shouted && word.starts_with(char::is_alphabetic) {
            *word = word.to_lowercase();
        }
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(word).collect()
}

impl Clause {
    fn read(mut rest: &[String]) -> Self {
        let mut clause = Self { is_alternative: after(rest, "not").is_some(), ..Self::default() };
        let is_refusal = |next: &&[String]| next.is_empty() || after(next, AFTER_REFUSAL).is_some();
        while let Some(next) = after(rest, OPENERS).or(after(rest, "no").filter(is_refusal)) {
            clause.doer = after(rest, "we|you").map(|_| rest[0].to_lowercase()).or(clause.doer);
            rest = next;
        }
        let stopped = after(rest, "stop").filter(|next| after(next, "using").is_some());
        if let Some(next) = after(rest, NEGATIONS).or(after(rest, OPENING_NEGATIONS)).or(stopped) {
            clause.words.push(NOT.into());
            rest = next;
        }
        if let Some(next) = after(rest, "use|using") {
            (clause.is_of_use, rest) = (true, next);
        }
        while let Some((word, mut next)) = rest.split_first() {
            if let Some(negated) = after(rest, NEGATIONS) {
                clause.words.push(NOT.into());
                next = negated;
            } else if after(rest, CLOSERS).is_some_and(<[_]>::is_empty) {
                break;
            } else if next.is_empty() || after(rest, "a|an|the").is_none() {
                clause.words.push(word.clone());
            }
            rest = next;
        }
        clause
    }

    fn is_negative(&self) -> bool {
        self.words.iter().any(|word| word == NOT)
    }

    fn is_condition(&self) -> bool {
        let negations = self.words.iter().take_while(|word| *word == NOT).count();
        after(&self.words[negations..], CONDITIONS).is_some()
    }
}

impl Statement {
    pub fn read(text: &str) -> Self {
        let (mut clauses, mut reasons, mut sentences) = (Vec::new(), Vec::new(), 0);
        let mut written: Vec<String> = text.split_whitespace().map(Into::into).collect();
        for sentence in written.split_inclusive_mut(|word| word.ends_with(['.', '!', '?'])) {
            drop_idle_capitals(sentence);
            let because = sentence.iter().position(|one| one.eq_ignore_ascii_case("because"));
            let (said, reason) = sentence.split_at(because.unwrap_or(sentence.len()));
            reasons.extend(because.map(|_| words(&reason.join(" ")).join(" ")));
            let before = clauses.len();
            for part in said.split_inclusive(|word| word.ends_with([',', ';'])) {
                let part = words(&part.join(" "));
                let other = |at: usize| Some((at, after(&part[at..], ALTERNATIVES)?));
                let halves = match (0..part.len()).find_map(other) {
                    Some((at, rest)) => vec![part[..at].to_vec(), [&["not".into()], rest].concat()],
                    None => vec![part],
                };
                let read = halves.iter().map(|half| Clause::read(half));
                clauses.extend(read.filter(|clause| !clause.words.is_empty()));
            }
            sentences += usize::from(clauses.len() > before);
        }
        let is_choice = matches!(&clauses[..], [a, b] if sentences == 1
            && a.is_negative() != b.is_negative()
            && (a.is_alternative || b.is_alternative || a.is_of_use && b.is_of_use)
            && !a.is_condition()
            && !b.is_condition());
        if is_choice {
            clauses.sort_by_key(Clause::is_negative);
        }
        let doers = clauses.iter().filter_map(|clause| clause.doer.clone()).collect();
        let clauses = clauses.iter().map(|clause| clause.words.join(" ")).collect();
        Self { clauses, reasons, is_choice, doers }
    }

    /// Whether this says what `old` says, and nothing more.
    pub fn repeats(&self, old: &Self) -> bool {
        let is_half =
            matches!(&self.clauses[..], [it] if old.is_choice && old.clauses.contains(it));
        !self.clauses.is_empty()
            && (self.clauses == old.clauses || is_half)
            && (self.reasons.is_empty() || self.reasons == old.reasons)
            && (self.doers.is_empty() || old.doers.is_empty() || self.doers == old.doers)
    }

    /// Whether this denies `old`, so that nothing of `old` is left to hold.
    pub fn reverses(&self, old: &Self) -> bool {
        let denies =
            |a: &String, b: &String| a.contains(NOT) != b.contains(NOT) && key(a) == key(b);
        let is_answered = |one: &Self, other: &Self| {
            let is_met = |a: &String| other.clauses.iter().any(|b| a == b || denies(a, b));
            one.is_choice || one.clauses.iter().all(is_met)
        };
        self.clauses.iter().any(|a| old.clauses.iter().any(|b| denies(a, b)))
            && is_answered(self, old)
            && is_answered(old, self)
    }
}

/// What a clause is about, whether it is for it or against it.
fn key(clause: &str) -> String {
    let words = clause.split(' ').filter(|word| ![NOT, "always"].contains(word));
    words.collect::<Vec<_>>().join(" ")
}

/// Finds among many statements the few that a new one may repeat or reverse.
#[derive(Default)]
pub struct Statements {
    by_wording: HashMap<String, Vec<usize>>,
    /// By what a clause is about, and whether it is against that.
    by_clause: HashMap<(String, bool), Vec<usize>>,
}

impl Statements {
    pub fn add(&mut self, id: usize, statement: &Statement) {
        self.by_wording.entry(statement.clauses.join("\n")).or_default().push(id);
        for clause in &statement.clauses {
            self.by_clause.entry((key(clause), clause.contains(NOT))).or_default().push(id);
        }
    }

    /// The ids, in rising order, of those worded like `statement` or with a clause on the same thing.
    pub fn near(&self, statement: &Statement) -> Vec<usize> {
        let keys = statement.clauses.iter().flat_map(|it| [(key(it), false), (key(it), true)]);
        let lists = keys.filter_map(|key| self.by_clause.get(&key));
        let lists = lists.chain(self.by_wording.get(&statement.clauses.join("\n")));
        let mut ids: Vec<usize> =
            lists.flat_map(|ids| ids.iter().rev().take(COMPARED)).copied().collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}

/// Whether two texts that share most of their words may yet differ in what they claim: by a number,
/// a negation, the order of their words, or one word in the place of another.
pub fn are_variants(a: &str, b: &str) -> bool {
    let [mut a, mut b] = [a, b].map(|text| words(&text.to_lowercase()));
    let marks = |words: &[String]| -> Vec<String> {
        let mark = |word: &String| match word.contains(|c: char| c.is_ascii_digit()) {
            true => Some(word.clone()),
            false => (word.ends_with("n't") || ["not", "never", "no", "cannot"].contains(&&**word))
                .then(|| NOT.into()),
        };
        words.iter().filter_map(mark).collect()
    };
    if marks(&a) != marks(&b) {
        return true;
    }
    let changed = a.iter().zip(&b).filter(|(a, b)| a != b).count();
    a.sort();
    b.sort();
    a.len() == b.len() && changed > 0 && (changed == 1 || a == b)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `new` repeats `old`, and whether it reverses it.
    fn judged(old: &str, new: &str) -> (bool, bool) {
        let (old, new, mut known) =
            (Statement::read(old), Statement::read(new), Statements::default());
        known.add(7, &old);
        let verdict = (new.repeats(&old), new.reverses(&old));
        assert!(verdict == (false, false) || known.near(&new) == [7]);
        verdict
    }

    #[test]
    fn another_manner_of_speaking_is_a_repeat() {
        for (old, new) in [
            ("Always use tabs.", "I told you, we use tabs here"),
            ("Use pnpm, not npm, because it is quick.", "Don't use npm."),
            ("Use tabs rather than spaces.", "Stop using spaces, use tabs."),
            ("No emojis in commit messages please", "NEVER use emojis in commit messages!"),
            ("Sign the release tags.", "SIGN THE RELEASE TAGS!!"),
            ("Always sign the release tags.", "No, you must sign release tags from now on."),
        ] {
            assert_eq!(judged(old, new), (true, false), "{old} / {new}");
        }
    }

    #[test]
    fn any_other_change_is_neither_a_repeat_nor_a_reversal() {
        for (a, b) in [
            ("Wait 10 seconds.", "Wait 100 seconds."),
            ("Pin Python to 3.1.", "Pin Python to 3.10."),
            ("Indent with spaces, 4 per level.", "Indent with spaces, 2 per level."),
            ("Prefer buoys over piers.", "Prefer piers over buoys."),
            ("Sort imports std, external, local.", "Sort imports std, local, external."),
            ("Copy from staging to production.", "Copy to staging from production."),
            ("Deploy on Monday and Friday.", "Deploy on Monday or Friday."),
            ("Write drivers in C++.", "Write drivers in C#."),
            ("Use http.", "Use https."),
            ("Pass -f to the loader.", "Pass -F to the loader."),
            ("Name the branch main.", "Name the branch Main."),
            ("Stage with git add .", "Stage with git add .."),
            ("End each field with ;", "End each field with ,"),
            ("We push the tags.", "You push the tags."),
            ("Choose plan A.", "Choose plan."),
            ("Use tabs.", "Use tabs, not in YAML."),
            ("Never use tabs.", "In YAML, never use tabs."),
            ("Use tabs.", "In YAML, never use tabs."),
            ("Tests must not call the network.", "Never call the network."),
            ("Never run tests on the live database.", "Run tests on the staging database."),
            ("Sign the tags, never push on Friday.", "Push on Friday."),
            ("Retry because it drops bursts.", "Retry because it sleeps."),
            ("Run:\n\n```\nmake one\n```", "Run:\n\n```\nmake two\n```"),
        ] {
            assert_eq!([judged(a, b), judged(b, a)], [(false, false); 2], "{a} / {b}");
        }
    }

    #[test]
    fn a_denial_of_the_same_thing_is_a_reversal() {
        for (a, b) in [
            ("Always use tabs.", "Use spaces instead of tabs."),
            ("Use pnpm, not npm.", "Use yarn, not pnpm."),
            ("Never squash commits.", "I changed my mind, always squash commits."),
            ("Tests must always call the gateway.", "Tests must not call the gateway."),
            ("In YAML, use tabs.", "In YAML, don't use tabs."),
        ] {
            assert_eq!([judged(a, b), judged(b, a)], [(false, true); 2], "{a} / {b}");
        }
    }
}
