//! The turns of phrase by which people correct, state a standing wish, or settle a choice.

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{classifier, sentences, topic};

/// In a longer or an opening message only marks of permanence count: it is a task, and full of passing orders.
const SHORT_SENTENCES: usize = 4;
const LONGEST_SENTENCE: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Correction,
    Preference,
    Decision,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Remark {
    pub kind: Kind,
    /// The sentences that matter.
    pub words: String,
}

cue!(
    /// These only sound like a refusal or a rule.
    IDIOM,
    r"\bno (problem|worries|rush|idea|need|thanks|thank you|luck|change|errors?|difference|hurry)\b",
    r"\bnever ?mind\b|\bas always\b|\bnever (seen|heard|knew|thought|noticed|happened)\b|\bnot (sure|bad|yet|now|really)\b",
    r"\b(don'?t|do not) (worry|know|understand|see|get|mind|care|remember|think|have|follow|bother)\b"
);
cue!(
    PASSING,
    r"\b(for now|for the moment|right now|this (one )?time|this once|just for this|for this one|today|tonight|temporar(y|ily)|yet|in a (sec|minute|bit)|my (bad|mistake|fault))\b",
    r"\b(maybe|might|perhaps|later|undecided)\b"
);
cue!(
    QUESTION,
    r"^((so|and|but|ok|okay|hmm|wait),? )*(what|why|how|when|where|which|who|is|are|was|does|did|do (you|we|i)|can|could|should|would|will|shall)\b"
);
cue!(
    STANDING,
    r"\b(from now on|from here on|going forward|in (the )?future|next time|as a rule|in general|by default,? (use|do|make|keep|write)|house rule|our (rule|convention|policy|style|standard))\b",
    r"(^|[,;:-] |\b(please|and|but|so|you|we|i|should|must|just|also) )(always|never) [a-z]",
    r"\b(don'?t|do not) ever\b|\b(whenever|every time|any ?time|each time) you\b|^(when|before|after) (you|writing|adding|committing)\b[^,]*, ",
    r"\bi('d| would)? ((really|much|generally|usually) )?(prefer|rather|hate|dislike|can'?t stand)\b|\bi (don'?t |do not )?like (my|it when|to|when|[a-z]+s\b)",
    r"\bi (don'?t |do not )?want (you to (always|never|ask|stop)|all|every|any)\b|^(please )?(remember|keep in mind|note) (that|to|we)\b",
    r"\b(all|every|any) (new )?[a-z ]{2,30} (must|should|needs? to|has to|have to|go in|goes in)\b",
    r"\bkeep (your |all |the )?(answers|replies|responses|messages|summaries|comments|explanations|commits)\b"
);
cue!(
    CUSTOM,
    r"\bwe (only |don'?t |do not |no longer )?(use|put|keep|write|name|call|run|allow|commit|deploy|store|follow|do that)\b",
    r"\b(in this (repo|repository|project|codebase|team)|around here|on this team)\b"
);
cue!(
    REBUKE,
    r"\b(i (already |just )?(said|told you|asked)|you keep|you('re| are) not (supposed|allowed)|you should(n'?t| not)? have|how many times|that('s| is) (wrong|incorrect|not (right|how|what|correct|the)))\b",
    r"(^|[,;:-] |\bplease )(stop|quit) [a-z]+ing\b|(^|[,;:-] |\bplease )(don'?t|do not) [a-z]|^wrong\b|^(once )?again[,:!]"
);
cue!(REFUSAL, r"^(no+|nope|nah|ugh|actually|not (like )?that)\b");
cue!(
    CONTRAST,
    r"\binstead\b|\brather than\b|, not [a-z`]|^not .*, |\b(should|must|has to) (be|go|use|live)\b|\b(use|belongs?|lives?|goes)\b"
);
cue!(
    SETTLED,
    r"\b(let'?s|we('ll| will|'re| are)|i('ll|'m)) (just )?(go(ing)? with|stick(ing)? (with|to)|stay(ing)? (with|on)|standardi[sz]\w*|settl\w+|drop(ping)?|switch(ing)? to|mov(e|ing) to|adopt\w*|use|keep(ing)?|not (going to )?(support|use)\w*)\b",
    r"\b(we|i)('ve| have)? (decided|agreed|settled|chose|picked)\b|\b(final )?decision( is|:)|\b(that|it)('s| is) (settled|decided|final)\b|^(decided|agreed)\b.{8}|\bit is[,.!]|^(ok,? |okay,? |fine,? )?go(ing)? with\b|\bwe won'?t\b"
);
cue!(OFFER, r"\b(either|or|options?|alternatively|which|versus|vs)\b");
cue!(CHOICE, r"\b(option [a-z0-9]|the (first|second|third|latter|former))\b");
/// The names of the cues in a short reply, which the classifier weighs.
pub(super) fn present(previous: &str, reply: &str) -> impl Iterator<Item = &'static str> {
    let lower = reply.to_lowercase();
    let plain = IDIOM.replace_all(&lower, "");
    let cues = [
        ("passing", &PASSING),
        ("question", &QUESTION),
        ("standing", &STANDING),
        ("custom", &CUSTOM),
        ("rebuke", &REBUKE),
        ("refusal", &REFUSAL),
        ("contrast", &CONTRAST),
        ("settled", &SETTLED),
        ("choice", &CHOICE),
    ];
    let found =
        cues.map(|(name, cue)| (name, plain.split(". ").any(|sentence| cue.is_match(sentence))));
    let others = [("idiom", plain != lower), ("offer", OFFER.is_match(&previous.to_lowercase()))];
    found.into_iter().chain(others).filter(|(_, is_there)| *is_there).map(|(name, _)| name)
}

/// `previous` is what the agent said last, and empty at the start of a session.
pub fn worth_keeping(previous: &str, text: &str) -> Option<Remark> {
    let mut all = sentences(text);
    // One that ends in a colon only introduces something pasted.
    all.retain(|sentence| sentence.len() <= LONGEST_SENTENCE && !sentence.ends_with(':'));
    let has = |cue: &Regex, sentence: &String| {
        let lower = sentence.to_lowercase();
        !lower.ends_with('?')
            && !PASSING.is_match(&lower)
            && cue.is_match(&IDIOM.replace_all(&lower, ""))
    };
    let marked = |cue: &Regex| {
        all.iter()
            .filter(|sentence| has(cue, sentence))
            .take(SHORT_SENTENCES)
            .cloned()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let is_reply = !previous.is_empty() && all.len() <= SHORT_SENTENCES;
    let last = sentences(previous).pop().unwrap_or_default();
    let (kind, words) = match is_reply {
        true => (classifier::judge(&last, &all.join(" "))?, all.join(" ")),
        false => [(Kind::Preference, marked(&STANDING)), (Kind::Decision, marked(&SETTLED))]
            .into_iter()
            .find(|(_, words)| !words.is_empty())?,
    };
    (!topic(&words).is_empty()).then_some(Remark { kind, words })
}
