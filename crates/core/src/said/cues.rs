//! The turns of phrase by which people correct, state a standing wish or settle a choice, and
//! those by which they only ask or muse. Each has points for or against a remark's lasting.

use std::sync::LazyLock;

use regex::Regex;

/// Cues against are looked for in this many sentences, since a remark may end in a question.
const LEADING: usize = 2;

cue!(
    /// These only sound like a refusal or a rule.
    IDIOM,
    r"\bno (problem|worries|rush|idea|need|thanks|thank you|luck|change|errors?|difference|hurry)\b",
    r"\bnever ?mind\b|\bas always\b|\b(never|always) (seen|heard|knew|thought|used|good|nice|[a-z]{2,}[a-df-z]ed)\b|\bthere (should|will) always\b",
    r"\bnot (sure|bad|yet|now|really)\b",
    r"\b(don'?t|do not) (worry|know|understand|see|get|mind|care|remember|think|have|need|forget|follow|bother)\b"
);
cue!(QUOTATION, r#""[^"]*"|`[^`]*`"#);
cue!(
    ASKING,
    r"^((so|and|but|ok|okay|hmm+|wait|also|then|yes|yeah|question)[,:]? )*(what|why|how|where|which|who|is|are|was|does|did|do (you|we|i)|should|would|will|shall|isn'?t|doesn'?t|wouldn'?t|shouldn'?t)\b"
);
cue!(REQUEST, r"\b(can|could) (we|you)\b");
cue!(
    STANDING,
    r"\b(from now on|from here on|going forward|next time|as a rule|in general|by default,? (use|do|make|keep|write)|house rule|our (rule|convention|policy|style))\b|(^|, |\bplease )in (the )?future\b",
    r"(^|[,;:-] |\b(please|and|but|so|you|we|i|should|must|just|also) )(always|never) [a-z_]",
    r"\b(don'?t|do not) ever\b|\b(whenever|every time|any ?time|each time) you\b",
    r"^(when|before|after) (you (write|add|commit|change|edit|touch|create|open|push|make)|writing|adding|committing)\b[^,]*, ",
    r"^(please )?(remember|note) (that|to|we)\b",
    r"\b(all|every|any) (new )?[a-z ]{2,30} (must|should|needs? to|has to|have to|go in|goes in)\b",
    r"\bkeep (your |all |the )?(answers|replies|responses|messages|summaries|comments|explanations|commits)\b"
);
cue!(
    TASTE,
    r"\bi('?d| would)? ((really|much|generally|usually) )?(prefer|rather|hate|dislike|can'?t stand)\b|\bi (don'?t |do not )?like (my|it when|to|when|[a-z]+[^is]s\b)",
    r"\bi (don'?t |do not )?want (you to (always|never|ask|stop)|all|every|any)\b"
);
cue!(
    /// What an agent may do by itself.
    PERMISSION,
    r"\b(you|claude|codex|gemini|agents?) (should|must|needs? to|has to|have to) (always |first |only |never |not )?(ask|check with|wait|confirm|tell)\b",
    r"\b(ask|check with) (me )?(first|before)\b|\bwithout (asking|my)\b",
    r"\b(unless|only (if|when)) (i|you'?re|you are) (ask|say|tell|told)"
);
cue!(
    CUSTOM,
    r"\bthat('s| is) why we\b|\bwe (don'?t|do not) [a-z]",
    r"(^|[,;:(-] ?|\b(no|but|and|because|here) )we (only |no longer )?(use|put|keep|write|name|call|run|allow|commit|deploy|store|follow|support|do that)\b",
    r"\b(in this (repo|repository|project|code ?base|team)|around here|on this team)\b"
);
cue!(AIM, r"\b(we|i) (don'?t|do not|never|no longer) want\b|\bwe (only )?want\b");
cue!(
    REBUKE,
    r"\b(i (already |just )?(said|told you|asked)|i (did ?n[o']?t|never) (say|ask|tell)|you keep|you('re| are) not (supposed|allowed)|you should(n'?t| not)? have|how many times)\b",
    r"^(once )?again[,:!]"
);
cue!(
    PROHIBITION,
    r"(^|[,;:-] |\b(please|and|but|also|no) )((stop|quit) [a-z]+ing\b|(don'?t|do not|avoid) [a-z_])"
);
cue!(REFUSAL, r"^(no+|nope|nah|ugh|wrong|not (like )?that)\b");
cue!(CONTRAST, r"\binstead\b|\brather\b|, not [a-z_]|^not .*, ");
cue!(DUTY, r"\b(should|must|has to|have to|needs? to|supposed to|meant to|belongs?)\b");
cue!(LIMIT, r"\b((should|must) ?(n[o']?t|never|only)|not (supposed|meant) to)\b");
cue!(
    INTENT,
    r"\b(on purpose|deliberate(ly)?|intentional(ly)?|by design|for a reason|conscious(ly)?)\b",
    r"\b(we|i)('ve| have)? ([a-z]+ly )?(decided|agreed|settled|choo?se[nd]?|picked)\b"
);
cue!(
    SETTLED,
    r"\b(let'?s|we('ll| will|'re| are)|i('ll|'m|'d)) (just )?(go(ing)? with|stick(ing)? (with|to)|stay(ing)? (with|on)|standardi[sz]\w*|settl\w+|drop(ping)?|switch(ing)? to|mov(e|ing) to|adopt\w*|use|keep(ing)?|not (going to )?(support|use)\w*)\b",
    r"\b(final )?decision( is|:)|\b(that|it)('s| is) (settled|decided|final)\b|^(decided|agreed)\b.{8}|\bit is[,.!]|^(ok,? |okay,? |fine,? )?go(ing)? with\b|\bwe won'?t\b"
);
cue!(
    CHOICE,
    r"\b(option [a-z0-9]|the (first|second|third) (one|option|approach)|the (latter|former))\b"
);
cue!(REASON, r"\b(because|since|so that|otherwise|that('s| is) why|that('ll| will| would) make)\b");
cue!(
    /// The terms in which designs are weighed.
    TRADE_OFF,
    r"\btoo? (big|slow|much|complex|complicated|noisy|verbose|risky|expensive|strict|fragile)\b",
    r"\b(risk\w*|complexity|overkill|maintain\w*|maintenance|confus\w+|mislead\w+|readab\w+|hard(er)? to|easier to|simpler|flexible|brittle|fragile|compatib\w+|consisten\w+|overhead|not worth)\b"
);
cue!(
    GENERALITY,
    r"\b(always|never|all|every|any|everywhere|anywhere|anything|constantly|someone|people|users)\b"
);
cue!(OPINION, r"\bi (think|feel|believe|want|would like)\b|\bi'?d like\b|\blet'?s\b");
cue!(ACCEPTANCE, r"(\b(is|are|be)|'s) (fine|acceptable|good enough)\b");
cue!(
    /// The user asks for something to be kept.
    RECORDING,
    r"\b(add|put|write|note|save|record|document)\b.{0,30}\b(to|in|into) (the |our |your )?((claude|agents|gemini)\.md|\.cursorrules)",
    r"\b(to|in) your memory\b|\b(so|that) you (remember|don'?t forget)\b|^(please )?remember (this|that)[.!]?$"
);
cue!(
    PASSING,
    r"\b(for now|for the moment|right now|this (one )?time|this once|just for this|for this (one|run|task|pr)|today|tonight|tomorrow|temporar(y|ily)|yet|in a (sec|minute|bit)|my (bad|mistake|fault)|sorry)\b"
);
cue!(
    DOUBT,
    r"\b(maybe|might|perhaps|undecided|wonder\w*|guess|probably|not sure|we could|what if|how about|what do you think|thoughts|any ideas)\b",
    r"\b(right|or|sense) ?\?"
);
cue!(
    INQUIRY,
    r"\b(check|look at|take a look|review|explain|investigate|show me|tell me|give me|help me|summari[sz]e|validate|verify|figure out|analy[sz]e|question)\b"
);
cue!(
    TROUBLE,
    r"\b(still|errors?|fail\w*|broken|bug|crash\w*|not working|doesn'?t work|i (get|got|see|ran|tried|just))\b"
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
}

/// These tell an agent how to work, where others may only choose a design.
pub(super) const RULING: [Cue; 4] = [Cue::Standing, Cue::Permission, Cue::Rebuke, Cue::Prohibition];

/// Where a cue counts.
#[derive(Clone, Copy)]
enum Within {
    Statements,
    FirstStatement,
    Leading,
    All,
}

static CUES: [(Cue, &LazyLock<Regex>, Within, f32); 25] = [
    (Cue::Standing, &STANDING, Within::Statements, 3.5),
    (Cue::Taste, &TASTE, Within::Statements, 2.0),
    (Cue::Permission, &PERMISSION, Within::Statements, 2.5),
    (Cue::Custom, &CUSTOM, Within::Statements, 1.3),
    (Cue::Aim, &AIM, Within::Statements, 1.5),
    (Cue::Rebuke, &REBUKE, Within::Statements, 2.0),
    (Cue::Prohibition, &PROHIBITION, Within::Statements, 2.2),
    (Cue::Refusal, &REFUSAL, Within::FirstStatement, 1.0),
    (Cue::Contrast, &CONTRAST, Within::Statements, 1.4),
    (Cue::Duty, &DUTY, Within::Statements, 0.7),
    (Cue::Limit, &LIMIT, Within::Statements, 1.0),
    (Cue::Intent, &INTENT, Within::Statements, 3.0),
    (Cue::Settled, &SETTLED, Within::Statements, 1.8),
    (Cue::Choice, &CHOICE, Within::Statements, 0.4),
    (Cue::Reason, &REASON, Within::Statements, 0.9),
    (Cue::TradeOff, &TRADE_OFF, Within::Statements, 1.8),
    (Cue::Generality, &GENERALITY, Within::Statements, 0.4),
    (Cue::Opinion, &OPINION, Within::Statements, 0.4),
    (Cue::Acceptance, &ACCEPTANCE, Within::Statements, 0.4),
    (Cue::Recording, &RECORDING, Within::All, 4.5),
    (Cue::Request, &REQUEST, Within::All, 0.0),
    (Cue::Passing, &PASSING, Within::Leading, -1.5),
    (Cue::Doubt, &DOUBT, Within::Leading, -1.0),
    (Cue::Inquiry, &INQUIRY, Within::Leading, -0.7),
    (Cue::Trouble, &TROUBLE, Within::Leading, -0.8),
];
const QUESTION_POINTS: f32 = -0.5;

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
        // What is quoted is mentioned, not meant.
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
            if among.iter().take(most).any(|one| pattern.is_match(one)) {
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

    pub fn has(&self, any: &[Cue]) -> bool {
        self.found.iter().any(|cue| any.contains(cue))
    }
}
