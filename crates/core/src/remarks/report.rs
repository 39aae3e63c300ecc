//! What a closing message says is still to do and was found out, and whether a commit has done it.

use std::collections::BTreeSet;

use super::{capitalised, overlap, sentences, topic};
use crate::text::one_line;

/// A commit that has more than this share of a step's words may have done it.
const DONE: f32 = 0.6;
/// Verbs of one group may stand for each other.
const VERBS: [&str; 3] = [
    "add implement support build create write wire introduce finish feat enable handle set",
    "fix repair correct resolve mend investigate debug",
    "remove delete drop retire",
];

cue!(
    STILL_TO_DO,
    r"^(the )?next( steps?)?( is to| is| would be to| up)?[:,] ?|^the next step is( to)? |^next,? (we|i)('ll| will| should| need to) ",
    r"^(todo|to do|remaining|still to do|left to do|follow-up|not done( yet)?): ?|^((note that|but|however,?) )?(we|i|you)('ll| will)? still (need|have) to |^tomorrow,? (we|i|let's)('ll| will| should)? "
);
cue!(
    /// A sentence that says what is left, and cannot be cut down to an order.
    UNFINISHED,
    r"^((note:|note that|but|however,?) )?(i|we) (haven'?t|have not|did ?n[o']t) (yet |(run|test|commit|push|updat|add|implement|fix|verif|get to))",
    r"^([^ ]+ ){1,8}(still needs? (to be|an?|[a-z]+ing)|remains? to be|(is|are) still (failing|missing|open|to do|broken)) ?"
);
cue!(
    /// What is only offered or supposed is not left to do.
    OPTIONAL,
    r"^(if|when|once|unless|would you|do you|want me|let me know|optional(ly)?|none|nothing)\b",
    r"\b(you (might|could|may)|optional|if (you|desired|needed))\b"
);
cue!(
    /// Says that the work went well, and not what it was.
    COURTESY,
    r"^(here('s| is| are)|let me|i'll|now (i|let)|you're|good (catch|point|question|idea|call)|want me|based on|looking at)\b",
    r"^((all|both|the|and|everything|[0-9]+|unit|integration|new|existing|tests?|checks?|lint(ing|er)?|build|code|ci|is|are|now|still|done|clean|green|fixed|pass(es|ing|ed)?|issues|with|no|successfully|formatted|compiles|properly|perfect|great|excellent)[ ,.!()-]*)+$"
);
cue!(
    DEED,
    r"^(done[ .,:—-]+)?((i|we)('ve| have)? (also |now |successfully )?)?([a-z]{2,}[a-df-z]ed|made|wrote|rewrote|built|split|put|took)\b",
    r"^([^ ]+ ){1,8}(now|no longer|ha(s|ve) been) "
);
cue!(
    STEPS_HEADING,
    r"^(suggested |recommended |possible )?(next( steps?| up)?|remaining( work| tasks| items)?|what'?s (left|next)|(still |left )?to ?do|follow-?ups?|not (yet )?done( yet)?|open (items|work)|outstanding|unfinished)$"
);
cue!(
    CAUSE_HEADING,
    r"^(the )?(root cause|cause|why it (failed|broke|happened)|lessons?( learne?[dt])?|what went wrong)$"
);
cue!(
    CAUSE,
    r"\b(root cause( is| was|:) |turn(s|ed) out|the (cause|culprit|problem|bug|issue) was |the (cause|culprit) is |(was|were|is|are) caused by|lesson( learne?[dt])?:|the trick (is|was))",
    r"\b(crash|fail|flak|broke|break|hang|hung|leak|slow|tim(ed|es) out|happen)[a-z]*\b.* because "
);
cue!(
    /// What comes before the cause, which is the group.
    LEAD_IN,
    r"^.*, (?:so )?(the (?:issue|problem|bug|cause) was .*)"
);
cue!(
    /// A guess, a forecast, a mere place, a passing state, or a slip that teaches nothing.
    NO_LESSON,
    r"\b(don'?t|do not|could ?n[o']t|can ?n[o']t|did ?n[o']t|haven'?t|not yet|unable to) (yet )?(know|find|found|identif|determin)|\b(unknown|unclear|might|maybe|probably|likely|suspect)\b",
    r"\b(will|would) (fail|break|crash)|\b(was|is) (in|at|on) [^ ]+\.?$|\bcause is (now )?(fixed|confirmed|clear)",
    r"\b(typo|lint(er|ing)?|formatting|duplication|(missing|unused) ([^ ]+ )?(import|variable))\b|^this fixes\b|\bi (had|forgot)\b|\btests? (is|are) (still )?failing\b|\btests? (that )?expected\b"
);
cue!(
    ABANDONING,
    r"\b(drop|skip|cancel|forget|scrap|abandon|not doing|won'?t do|no longer need|don'?t need)\b"
);

/// What an agent's closing message says was done, learnt and left to do.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Report {
    pub steps: Vec<String>,
    pub causes: Vec<String>,
    /// The first sentence that says what was done.
    pub deed: Option<String>,
    /// That, or else the first sentence outside a list that says something.
    pub summary: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Under {
    Steps,
    Cause,
    Other,
}

impl Report {
    pub fn read(text: &str) -> Self {
        let (mut report, mut under) = (Self::default(), Under::Other);
        for line in
            text.split("```").step_by(2).flat_map(str::lines).filter(|line| !line.trim().is_empty())
        {
            let plain = one_line(&line.replace("**", ""));
            let item = plain
                .trim_start_matches(|c: char| c.is_ascii_digit())
                .strip_prefix(['-', '*', '.', ')'])
                .filter(|rest| rest.starts_with(' '))
                .map(str::trim);
            let is_heading = item.is_none()
                && (plain.starts_with('#')
                    || plain.ends_with(':')
                    || line.starts_with("**") && line.ends_with("**"));
            if is_heading {
                let name = plain.trim_matches(['#', ':', ' ']).to_lowercase().replace('’', "'");
                // "Before the release:" below a heading goes on with that heading's list.
                if under == Under::Steps
                    && !line.starts_with(['#', '*'])
                    && !OPTIONAL.is_match(&name)
                {
                    continue;
                }
                under = [(&STEPS_HEADING, Under::Steps), (&CAUSE_HEADING, Under::Cause)]
                    .into_iter()
                    .find(|(cue, _)| cue.is_match(&name))
                    .map_or(Under::Other, |found| found.1);
            } else if let Some(step) = item.filter(|item| {
                item.starts_with("[ ] ") || under == Under::Steps && !item.starts_with("[x]")
            }) {
                report.add_step(step.trim_start_matches("[ ] "));
            } else {
                for (index, sentence) in sentences(item.unwrap_or(&plain)).into_iter().enumerate() {
                    report.add(sentence, under == Under::Cause && index == 0, item.is_some());
                }
                under = Under::Other;
            }
        }
        report
    }

    fn add_step(&mut self, step: &str) {
        let is_step = topic(step).len() > 1
            && !step.ends_with(['?', ':'])
            && !OPTIONAL.is_match(&step.to_lowercase());
        self.steps.extend(is_step.then(|| capitalised(step)));
    }

    fn add(&mut self, sentence: String, is_cause: bool, is_listed: bool) {
        let lower = sentence.to_ascii_lowercase();
        if let Some(cue) = STILL_TO_DO.find(&lower) {
            self.add_step(sentence.get(cue.end()..).unwrap_or_default().trim());
        } else if UNFINISHED.is_match(&lower) {
            self.add_step(&sentence);
        } else if !sentence.ends_with(['?', ':']) && topic(&sentence).len() > 2 {
            if (is_cause || CAUSE.is_match(&lower)) && !NO_LESSON.is_match(&lower) {
                let start = LEAD_IN
                    .captures(&lower)
                    .and_then(|found| found.get(1))
                    .map_or(0, |rest| rest.start());
                self.causes.push(capitalised(sentence.get(start..).unwrap_or(&sentence)));
            } else if !COURTESY.is_match(lower.trim_start_matches(|c: char| !c.is_alphanumeric())) {
                if self.deed.is_none() && DEED.is_match(&lower) && !lower.starts_with("failed") {
                    (self.deed, self.summary) = (Some(sentence.clone()), Some(sentence));
                } else if !is_listed {
                    self.summary.get_or_insert(sentence);
                }
            }
        }
    }
}

/// The sentences and items in which an agent's last words say what is still to do.
pub fn left_open(agent_last_words: &str) -> Vec<String> {
    Report::read(agent_last_words).steps
}

/// Whether `deed`, a commit's subject or a task's title, does `step`: the same verb, to the same thing.
pub fn does(deed: &str, step: &str) -> bool {
    let (done, asked) = (topic(deed), topic(step));
    let verb = |text: &str| topic(text.split([' ', ':', '(']).next().unwrap_or_default());
    let is_one_verb = verb(step).is_subset(&done)
        || VERBS
            .into_iter()
            .map(topic)
            .any(|group| !verb(deed).is_disjoint(&group) && !verb(step).is_disjoint(&group));
    // "Index the stations" adds an index on the stations.
    let is_verb_implied = !verb(step).is_disjoint(&topic(VERBS[0]))
        && verb(deed).is_disjoint(&topic(VERBS[2]))
        && (&done - &asked).len() <= 1;
    let is_only_about_it = !(&(&done & &topic("wip test doc document plan")) - &asked).is_empty();
    let shared = (&done - &verb(step)).intersection(&asked).count();
    let has_own_number = |a: &BTreeSet<String>, b: &BTreeSet<String>| {
        a.difference(b).any(|word| word.contains(|c: char| c.is_ascii_digit()))
    };
    (is_one_verb || is_verb_implied)
        && !(has_own_number(&done, &asked) && has_own_number(&asked, &done))
        && !is_only_about_it
        && shared > 0
        && (shared + 1) as f32 > asked.len().min(done.len() + 1) as f32 * DONE
}

/// Whether the user's `text` calls `step` off.
pub fn gives_up(text: &str, step: &str) -> bool {
    let is_against = |clause: &str| {
        let about = topic(&ABANDONING.replace_all(clause, ""));
        ABANDONING.is_match(clause) && about.len() > 1 && overlap(&about, &topic(step)) > DONE
    };
    !ABANDONING.is_match(&step.to_lowercase())
        && sentences(text)
            .iter()
            .any(|sentence| sentence.to_lowercase().split([',', ';']).any(is_against))
}

/// Whether two steps are about one thing, whatever their verbs.
pub fn is_one_step(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|step| &topic(step) - &topic(VERBS[0]));
    a == b || a.len().min(b.len()) > 1 && (a.is_subset(&b) || b.is_subset(&a))
}
