//! The turns of phrase by which people correct, state a standing wish or settle a choice, and
//! those by which they only ask or muse. Each has points for or against a remark's lasting.
//!
//! The points are log odds from a logistic regression on model-labelled prompts of many teams,
//! adjusted so that a plainly stated rule is enough by itself.

use std::sync::LazyLock;

use regex::Regex;

/// Cues against are looked for in this many sentences, since a remark may end in a question.
const LEADING: usize = 2;

cue!(
    /// Phrases that only sound like a refusal or a rule, or that apply to one turn.
    IDIOM,
    r"\bno,? wait\b|\bno (problem|worries|rush|idea|need|thanks|thank you|luck|changes?|errors?|difference|hurry)\b",
    r"\bnever ?mind\b|\bas always\b|\b(never|always) (seen|heard|knew|thought|used|good|nice|[a-z]{2,}[a-df-z]ed)\b|\bthere (should|will) always\b",
    r"\bnot (sure|bad|yet|now|really)\b|\bkeep (going|moving|working|trying)\b",
    r"\b(don'?t|do not) (worry|know|understand|see|get|mind|care|remember|think|have|need|forget|follow|bother|hallucinate)\b",
    r"\b(don'?t|do not) (write|change|do|run) (any ?(thing|code)|(the )?code)\b"
);
cue!(QUOTATION, r#""[^"]*"|`[^`]*`"#);
cue!(
    ASKING,
    r"^((so|and|but|ok|okay|hmm+|wait|also|then|now|yes|yeah|question)[,:]? )*(whats?|why|how|where|which|who|is|are|was|does|did|do (you|we|i)|(should|would|will) (we|i|you|it|they|the|this|that|there)|shall|isn'?t|doesn'?t|wouldn'?t|shouldn'?t)\b"
);
cue!(REQUEST, r"\b(can|could) (we|you)\b");
cue!(
    STANDING,
    r"\b(from now on|from here on|as a (general )?rule|house rule|our (rule|convention|policy|style)( here)? is)\b|^(going forward|in (the )?future|next time),? (please|you (should|must)|use|do|don'?t|ask|tell|keep|make|run|write|if|when)\b",
    r"(^|[,;:-] |\b(please|and|but|so|you|we|i|should|must|just|also|to|first) )(always|never) [a-z_]|, always[.!]?$",
    r"(\bnot|n'?t)\b.{0,40}\bever\b|\b(whenever|every time|any ?time|each time) you [a-z]",
    r"^(when|before|after) (you (write|add|commit|change|edit|touch|create|open|push|make)|writing|adding|committing)\b[^,]*, [^i]",
    r"^(please )?remember (that|we)\b",
    r"\b(all|every|any) (new [a-z ]{2,30} (should|needs? to|has to|have to|go in|goes in)|[a-z ]{2,30} must)\b",
    r"\bkeep (your |all |the )?(answers|replies|responses|messages|summaries|comments|explanations|commits) [a-z]"
);
cue!(
    /// Wording that suggests a habit. It is weak evidence, since one-off tasks use it too.
    HABIT,
    r"\b(going forward|next time|in the future|(every|each) time|whenever|remember to|keep in mind)\b",
    r"\b(as (much|little) as|where(ver)?|when(ever)?) possible\b|\b(no matter what|in all cases|at all times|for good)\b",
    r"\b(all|every|any|each) [a-z ]{2,30} (should|needs? to|has to|have to)\b",
    r"\b(convention|principle|directive|policy|source of truth|is a must)\b"
);
cue!(
    TASTE,
    r"\bi('?d| would)? ((really|much|generally|usually) )?(prefer|rather|hate|dislike|can'?t stand)\b|\bi (don'?t |do not )?like (my|it when|to|when)\b",
    r"\bi (don'?t |do not )?want (you to (always|never|ask|stop)|all|every)\b|\b(want|like) to avoid\b"
);
cue!(
    /// What an agent may do by itself.
    PERMISSION,
    r"\b(you|claude|codex|gemini|agents?) (should|must|needs? to|has to|have to) (always |first |only |never |not )?(ask|check with|wait|confirm|tell)\b",
    r"\b(don'?t|do not) (commit|push) (directly |straight )?(to|on) (main|master)\b",
    r"\b(ask|check with) (me )?(first|before)\b|\bwithout (asking|my)\b",
    r"\b(unless|only (if|when)) (i|you'?re|you are) (ask|say|tell|told)"
);
cue!(
    CUSTOM,
    r"\bthat('s| is) why we\b|\bwe (don'?t|do not) [a-z]|\bwe only [a-z]",
    r"(^|[,;:(-] ?|\b(no|but|and|because|here|that) )we (no longer )?(use|put|keep|write|name|call|run|allow|commit|deploy|store|follow|support|rely|expect|do that)\b",
    r"\b(in (this|our) (repo|repository|project|code ?base|team|app)|around here|on this team)\b"
);
cue!(AIM, r"\b(we|i) ([a-z]+ly )?(don'?t|do not|never|no longer) want\b|\bwe (only )?want\b");
cue!(
    REBUKE,
    r"\b(i (already |just )?(said|told you|asked)|i (did ?n[o']?t|never) (say|ask|tell)|you keep|you('re| are) not (supposed|allowed)|you should(n'?t| not)? have|how many times)\b",
    r"^(once )?again[,:!]"
);
cue!(
    PROHIBITION,
    r"(^|[,;:-] |\b(please|and|also|no) )((stop|quit) [a-z]+ing\b|(don'?t|do not|avoid) [a-z_])"
);
cue!(
    /// As in "no emojis in commits".
    BAN,
    r"^no (more )?[a-z-]+( [a-z-]+){0,2}([.!]|$| (in|on|please|here|anywhere)\b)|\b(is|are) (not allowed|forbidden|banned)\b"
);
cue!(REFUSAL, r"^(no+|nope|nah|ugh|wrong|not (like )?that)\b");
cue!(
    CONTRAST,
    r"\binstead\b|\brather\b|, not [a-z_]|^not .*, |\bin favou?r of\b|\bbetter (not )?to\b"
);
cue!(DUTY, r"\b(should|must|has to|have to|needs? to|supposed to|meant to|belongs?)\b");
cue!(LIMIT, r"\b((should|must) ?(n[o']?t|never|only)|not (supposed|meant) to|belongs? in)\b");
cue!(
    INTENT,
    r"\b(on purpose|deliberate(ly)?|intentional(ly)?|by design|for a reason|conscious(ly)?)\b",
    r"\bwe('ve| have)? ([a-z]+ly )?(decided|agreed|settled|choo?se[nd]?|picked)\b"
);
cue!(
    SETTLED,
    r"\b(let'?s|we('ll| will|'re| are)|i('ll|'m|'d| will)) (just )?(go(ing)? with|stick(ing)? (with|to)|stay(ing)? (with|on)|standardi[sz]\w*|settl\w+|drop(ping)?|switch(ing)? to|adopt\w*|lock in|use|not (going to )?(support|use)\w*)\b",
    r"\b(final )?decision( is|:)|\b(that|it)('s| is) (settled|decided|final)\b|^decided\b.{8}|\bit is[,.!]|^(ok,? |okay,? |fine,? )?go(ing)? with\b|\bwe won'?t\b|\bi('ve| have)? (decided|chose)\b"
);
cue!(
    /// A pick from the agent's options, which is usually a next step and not a lasting decision.
    CHOICE,
    r"\b(option [a-z0-9]|the (first|second|third) (one|option|approach)|the (latter|former))\b",
    r"\bgo with ([b-z0-9]|a$|it|that|this|your|the (fix|plan))\b"
);
cue!(
    REASON,
    r"\b(because|since|so that|otherwise|given (that|the)|to (prevent|avoid)|that('s| is) why|that('ll| will| would) make)\b"
);
cue!(
    /// The terms in which designs are weighed.
    TRADE_OFF,
    r"\btoo? (slow|complex|complicated|noisy|verbose|risky|expensive|costly|strict|fragile)\b",
    r"\b(risk\w*|complexity|overkill|maintainab\w+|maintenance|mislead\w+|readab\w+|hard(er)? to|easier to|simpler|cleaner|flexible|brittle|fragile|compatib\w+|overhead|privacy|not worth)\b"
);
cue!(
    GENERALITY,
    r"\b(always|never|every|any|everywhere|anywhere|anything|constantly|someone|people|users)\b"
);
cue!(OPINION, r"\bi (think|feel|believe|want|would like)\b|\bi'?d like\b|\blet'?s\b");
cue!(ACCEPTANCE, r"(\b(is|are|be)|'s) (fine|acceptable|good enough)\b");
cue!(
    /// The user asks for something to be kept.
    RECORDING,
    r"\b(add|put|write|note|save|record|document|live)\b.{0,30}\b(to|in|into) (the |our |your )?@?([a-z/]*(claude|agents|gemini)\.md|\.cursorrules)",
    r"\b(to|in|into|and) your memory\b|\b(so|that) you (remember|don'?t forget)\b|^(please )?remember (this|that)[.!]?$",
    r"\b(record|save|add|make) (this|that|it) (as )?an? ([a-z]+ )?rule\b"
);
cue!(
    /// The user has the agent's instructions changed, or a mistake prevented.
    INSTRUCTING,
    r"\b(add|create|make|write|update)( me)? (an?|the|that|my|our|your) ([a-z-]+ ){0,2}(rules?|instructions) (that|to|for|about|so|with|[a-z]+ing)\b",
    r"\b(update|extend) (the |our |your )?@?(claude|agents|gemini)\.md\b",
    r"\b(never|not|n'?t) (happens?|repeats?|do (this|that)) again\b|\bthis (same )?mistake\b"
);
cue!(
    PASSING,
    r"\b(for now|for the moment|right now|this (one )?time|this once|just for this|for this (one|run|task|pr)|today|tonight|tomorrow|temporar(y|ily)|yet|in a (sec|minute|bit)|my (bad|mistake|fault)|sorry)\b|, just an? "
);
cue!(
    DOUBT,
    r"\b(maybe|might|perhaps|undecided|wonder\w*|guess|probably|not sure|we could|for example|what if|how about|what do you think|thoughts|any ideas)\b",
    r"\b(right|or|sense) ?\?"
);
cue!(
    INQUIRY,
    r"\b(check|look at|take a look|review|explain|investigate|show me|tell me|give me|help me|summari[sz]e|validate|verify|figure out|analy[sz]e|question)\b"
);
cue!(
    TROUBLE,
    r"\b(still|errors?|warnings?|fail\w*|broken|bug|crash\w*|not working|doesn'?t work|i (get|got|see|ran|tried|just))\b"
);
cue!(
    /// A request that only advances the current task.
    ERRAND,
    r"\b(go ahead|proceed|continue|carry on|move on|try again|start (with|working))\b",
    r"(^|, |\b(and|then|please|let'?s|you) )(fix|implement|merge|push|publish|revert|retry|install|run|plan)\b"
);
cue!(
    /// A request about a page's appearance. These are frequent, and the code already records them.
    LOOKS,
    r"\b(bigger|smaller|larger|wider|taller|padding|margins?|spacing|colou?rs?|fonts?|icons?|buttons?|cent(er|re)e?d|left|sidebar|screen|page|section)\b"
);
cue!(
    /// A link, a ticket, or an answer by its number.
    PARTICULAR,
    r"https?://|#[0-9]|\b(pr|issue|phase|step|task|item|v) ?[0-9]|^[0-9][.)]"
);
cue!(
    /// An account of what happened, not an instruction.
    NARRATION,
    r"\b(you|i) ([a-z]+ed|did|didn'?t|made|were|was)\b|\b(you'?re|you are|i'?m|i am) [a-z]+ing\b|\b(seems?|looks?)\b"
);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cue {
    Standing,
    Taste,
    Permission,
    Custom,
    Aim,
    Rebuke,
    Prohibition,
    Refusal,
    Contrast,
    Duty,
    Limit,
    Intent,
    Settled,
    Choice,
    Reason,
    TradeOff,
    Generality,
    Opinion,
    Acceptance,
    Recording,
    Request,
    Question,
    Passing,
    Doubt,
    Inquiry,
    Trouble,
    Habit,
    Ban,
    Instructing,
    Errand,
    Looks,
    Particular,
    Narration,
}

/// The cues that tell an agent how to work. Other cues may only choose a design.
pub(super) const RULING: [Cue; 6] =
    [Cue::Standing, Cue::Permission, Cue::Rebuke, Cue::Prohibition, Cue::Ban, Cue::Instructing];
/// A sentence with one of these may be a rule even in the middle of a task.
pub(super) const EXPLICIT: [Cue; 5] =
    [Cue::Standing, Cue::Taste, Cue::Permission, Cue::Intent, Cue::Recording];
/// These mark a task, unless an explicit cue makes the task's words the subject of a rule.
const OF_A_TASK: [Cue; 3] = [Cue::Errand, Cue::Looks, Cue::Narration];

/// Where a cue counts.
#[derive(Clone, Copy)]
enum Within {
    Statements,
    FirstStatement,
    Leading,
    All,
}

/// The signs of a task come last, since the others decide whether they count.
static CUES: [(Cue, &LazyLock<Regex>, Within, f32); 32] = [
    (Cue::Standing, &STANDING, Within::Statements, 3.7),
    (Cue::Taste, &TASTE, Within::Statements, 2.2),
    (Cue::Permission, &PERMISSION, Within::Statements, 2.5),
    (Cue::Custom, &CUSTOM, Within::Statements, 1.7),
    (Cue::Aim, &AIM, Within::Statements, 2.2),
    (Cue::Rebuke, &REBUKE, Within::Statements, 3.0),
    (Cue::Prohibition, &PROHIBITION, Within::Statements, 2.6),
    (Cue::Refusal, &REFUSAL, Within::FirstStatement, 1.5),
    (Cue::Contrast, &CONTRAST, Within::Statements, 2.1),
    (Cue::Duty, &DUTY, Within::Statements, 0.9),
    (Cue::Limit, &LIMIT, Within::Statements, 1.7),
    (Cue::Intent, &INTENT, Within::Statements, 3.2),
    (Cue::Settled, &SETTLED, Within::Statements, 2.2),
    (Cue::Choice, &CHOICE, Within::Statements, -0.3),
    (Cue::Reason, &REASON, Within::Statements, 1.1),
    (Cue::TradeOff, &TRADE_OFF, Within::Statements, 2.3),
    (Cue::Generality, &GENERALITY, Within::Statements, 0.8),
    (Cue::Opinion, &OPINION, Within::Statements, 0.0),
    (Cue::Acceptance, &ACCEPTANCE, Within::Statements, 1.0),
    (Cue::Recording, &RECORDING, Within::All, 5.1),
    (Cue::Request, &REQUEST, Within::All, 0.0),
    (Cue::Passing, &PASSING, Within::Leading, -0.9),
    (Cue::Doubt, &DOUBT, Within::Leading, -0.9),
    (Cue::Inquiry, &INQUIRY, Within::Leading, -0.6),
    (Cue::Trouble, &TROUBLE, Within::Leading, -0.9),
    (Cue::Habit, &HABIT, Within::Statements, 1.9),
    (Cue::Ban, &BAN, Within::Statements, 2.0),
    (Cue::Instructing, &INSTRUCTING, Within::All, 3.4),
    (Cue::Errand, &ERRAND, Within::Leading, -1.5),
    (Cue::Looks, &LOOKS, Within::All, -1.7),
    (Cue::Particular, &PARTICULAR, Within::All, -1.2),
    (Cue::Narration, &NARRATION, Within::Leading, -0.8),
];
const QUESTION_POINTS: f32 = -0.7;

/// The cues in some sentences.
#[derive(Default)]
pub(super) struct Cues {
    pub found: Vec<Cue>,
    pub points: f32,
    /// How many words stand in sentences that are no questions.
    pub stated_words: usize,
}

/// "Can we drop it?" and "It is public, right?" are a request and a statement.
pub(super) fn is_question(sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    ASKING.is_match(&lower)
        || lower.ends_with('?') && !REQUEST.is_match(&lower) && !lower.ends_with("right?")
}

impl Cues {
    pub fn of(sentences: &[String]) -> Self {
        // Quoted words are not the speaker's own instruction.
        let all: Vec<String> = sentences
            .iter()
            .map(|one| QUOTATION.replace_all(&one.to_lowercase(), "_").into())
            .collect();
        let statements: Vec<String> = all
            .iter()
            .filter(|one| !is_question(one))
            .map(|one| IDIOM.replace_all(one, "").into())
            .collect();
        let stated_words = statements.iter().map(|one| one.split_whitespace().count()).sum();
        let mut cues = Self { stated_words, ..Self::default() };
        for (cue, pattern, within, points) in &CUES {
            let (among, most) = match within {
                Within::Statements => (&statements, usize::MAX),
                Within::FirstStatement => (&statements, 1),
                Within::Leading => (&all, LEADING),
                Within::All => (&all, usize::MAX),
            };
            let is_overruled = OF_A_TASK.contains(cue) && cues.has(&EXPLICIT);
            if !is_overruled && among.iter().take(most).any(|one| pattern.is_match(one)) {
                cues.found.push(*cue);
                cues.points += points;
            }
        }
        if all.iter().take(LEADING).any(|one| is_question(one)) {
            cues.found.push(Cue::Question);
            cues.points += QUESTION_POINTS;
        }
        cues
    }

    /// Whether any of the cues speaks for a remark.
    pub fn has_support(&self) -> bool {
        CUES.iter().any(|(cue, .., points)| *points > 0.0 && self.found.contains(cue))
    }

    pub fn has(&self, any: &[Cue]) -> bool {
        self.found.iter().any(|cue| any.contains(cue))
    }
}
