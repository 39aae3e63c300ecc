//! Words a remark so that it can be read without its conversation. What only belongs to the
//! dialogue is cut, what "this" refers to is quoted, and the user's words are otherwise kept.

use super::cues::{self, Cue, Cues};
use super::{Kind, Report, capitalised, sentences, topic};
use crate::text::{code_span, truncate};

/// Opens the quotation of what a remark was made on.
const SUBJECT_MARK: &str = " (On: “";
const SUBJECT_CHARS: usize = 160;
/// Fewer telling words than this do not say what they are about.
const TELLING_WORDS: usize = 3;

cue!(
    OPENER,
    r"^(no+|nope|nah|yes|yeah|yep|ok|okay|alright|right|well|hmm+|ah|oh|ugh|wait|actually|also|again|sorry|wrong|great|good|thanks|fine|perfect|awesome|nice|cool|yeap|sure)[,.:!]+( |$)",
    r"^(ok|okay|yeah|yes|hmm+|ah|oh|also|and|but|so|please|actually) ",
    r"^(that|this)('s| is) (wrong|incorrect|not (right|correct))[,.:!]+( |$)",
    r"^i (think|feel like|feel|believe|mean|changed my mind,)( that)? |^i (already )?told you( to|,) ",
    r"^(add|create|make|write|update)( me)? (an?|the|that) ([a-z-]+ )?rule (that (says|states|specifies)|to (say|state|specify))( that| to)? |^note that ",
    r"^(can|could) (we|you)( please| also| just)* |^let'?s( just| also| instead)* "
);
cue!(
    /// Here "no" refuses, unlike the one of "no emojis".
    BARE_REFUSAL,
    r"^no (we|i|you|it|its|that|this|the|don'?t|never|always|please|use|remove|keep|leave|just|let'?s)\b"
);
cue!(
    /// A word that refers to something the agent said or did.
    POINTING,
    r"^(this|that|it|they|these|those)\b|^([a-z']+ ){1,3}(this|that|it|them|these|those)([,.!]|$| (again|to|out|back|is|as|in)\b)"
);
cue!(
    /// Here "it" points at nothing.
    DUMMY_SUBJECT,
    r"^it('s| is) [a-z]+ (to|that|if) "
);
cue!(
    /// A remark that means nothing outside its conversation.
    EMPTY,
    r"^(fix it|do it|try again|go ahead|proceed|both|[0-9]+|(this |that )?(all|sounds|looks) (good|great)|(that )?makes sense)$"
);
cue!(KEEP_THAT, r"\b(add|put|write|save) (this|that|it)\b");
cue!(UNASKED, r"^i (did ?n[o']?t|never) (say|ask|tell|told|said|asked)( you)?( to)? ");
cue!(AFTERTHOUGHT, r", (can|could) (you|we) [a-z ]{1,20}\?$|, right\?$");
cue!(NUMBERED_CHOICE, r"\boption ([a-z0-9])\b");
cue!(RULE_LIKE, r"\b(always|never|must|should|not|instead of|rather than)\b");

/// `None` if nothing is left that could stand alone.
pub(super) fn standing_alone(
    passage: &[String],
    kind: Kind,
    before: &str,
    refused: Option<&str>,
) -> Option<(Kind, String)> {
    let kept: Vec<String> =
        passage.iter().filter(|one| is_point(one)).filter_map(|one| plain(one)).collect();
    let Some(first) = kept.first().map(|first| first.to_lowercase()) else {
        let is_asked_for = Cues::of(passage).has(&[Cue::Recording]);
        return Some((Kind::Lesson, finding(before).filter(|_| is_asked_for)?));
    };
    let words = kept.join(" ");
    let is_bare = topic(&words).len() < TELLING_WORDS;
    let is_only_a_reason = is_bare && Cues::of(&kept).found == [Cue::TradeOff];
    if let Some(command) = refused.filter(|command| !command.is_empty() && is_only_a_reason) {
        let command = code_span(&truncate(command, SUBJECT_CHARS));
        return Some((kind, format!("Do not run {command}: {}", words.to_lowercase())));
    }
    let is_dependent = is_only_a_reason
        || POINTING.is_match(&first) && !DUMMY_SUBJECT.is_match(&first)
        || is_bare && before.trim_end().ends_with('?') && kind == Kind::Decision;
    let subject =
        chosen(&words, before).or_else(|| subject(before, &words).filter(|_| is_dependent));
    // A remark about one particular thing must not become a rule for every session.
    let kind = if subject.is_some() && refused.is_none() && !Cues::of(passage).has(&cues::RULING) {
        Kind::Decision
    } else {
        kind
    };
    let subject =
        subject.map(|subject| format!("{SUBJECT_MARK}{}”)", truncate(&subject, SUBJECT_CHARS)));
    Some((kind, words + &subject.unwrap_or_default()))
}

/// A remark's words, less the quotation of what it was made on.
pub fn without_subject(words: &str) -> &str {
    words.split(SUBJECT_MARK).next().unwrap_or_default()
}

/// Not a question, an introduction of something pasted, or a mere request to keep, look or go on.
fn is_point(sentence: &str) -> bool {
    let cues = Cues::of(&[sentence.to_owned()]);
    let is_errand = !cues.has_support()
        && (cues.has(&[Cue::Request, Cue::Inquiry])
            || cues.has(&[Cue::Errand]) && topic(sentence).len() <= 2 * TELLING_WORDS);
    let only_asks_to_keep = cues.has(&[Cue::Recording])
        && !cues.has(&[Cue::Standing, Cue::Permission, Cue::Prohibition])
        && (!cues.has(&[Cue::Duty]) || KEEP_THAT.is_match(sentence))
        && topic(sentence).len() <= 2 * TELLING_WORDS;
    !cues::is_question(sentence)
        && !is_errand
        && !only_asks_to_keep
        && (!sentence.ends_with(':') || cues.points > 0.0)
}

/// A sentence without its openers, as a statement.
fn plain(sentence: &str) -> Option<String> {
    let mut rest = sentence;
    loop {
        let lower = rest.to_ascii_lowercase();
        let refusal = BARE_REFUSAL.is_match(&lower).then_some("no ".len());
        let Some(end) = OPENER.find(&lower).map(|opener| opener.end()).or(refusal) else { break };
        rest = rest.get(end..)?;
    }
    let lower = rest.to_ascii_lowercase();
    let end = AFTERTHOUGHT.find(&lower).map_or(rest.len(), |found| found.start());
    let rest = rest.get(..end)?.trim_end_matches(['?', '!', '.', ':', ',', ' ']);
    if let Some(deed) = UNASKED.find(&lower).and_then(|found| rest.get(found.end()..))
        && !["for ", "that", "it", "this"].iter().any(|start| deed.starts_with(start))
    {
        let (deed, more) = deed.split_at(deed.find(',').unwrap_or(deed.len()));
        return Some(format!("Do not {deed} unless asked{more}."));
    }
    let is_empty = EMPTY.is_match(&rest.to_lowercase());
    (!rest.is_empty() && !is_empty).then(|| capitalised(rest) + ".")
}

/// The agent's line for the option that `words` name by its number.
fn chosen(words: &str, before: &str) -> Option<String> {
    let lower = words.to_lowercase();
    let name = NUMBERED_CHOICE.captures(&lower)?.get(1)?.as_str();
    let lines = || {
        before
            .lines()
            .map(|line| line.replace("**", "").trim_matches(['#', '-', ' ', ':']).to_owned())
    };
    [format!("option {name}"), format!("{name}. ")]
        .iter()
        .find_map(|start| lines().find(|line| line.to_lowercase().starts_with(start)))
}

/// The agent's sentence that has most words of the reply, or else its question, deed or last words.
fn subject(before: &str, words: &str) -> Option<String> {
    let (all, about) = (sentences(before), topic(words));
    let shared = |sentence: &&String| topic(sentence).intersection(&about).count();
    let closest = all.iter().rev().max_by_key(shared).filter(|sentence| shared(sentence) > 1);
    let question = all.last().filter(|last| last.ends_with('?') && topic(last).len() > 1);
    let last = || all.iter().rfind(|sentence| topic(sentence).len() > 1).cloned();
    closest.or(question).cloned().or_else(|| Report::read(before).deed).or_else(last)
}

/// What the agent had found, for "add this to your instructions".
fn finding(before: &str) -> Option<String> {
    let is_rule_like = |sentence: &String| {
        RULE_LIKE.is_match(&sentence.to_lowercase()) && !sentence.ends_with(['?', ':'])
    };
    Report::read(before).causes.pop().or_else(|| sentences(before).into_iter().rfind(is_rule_like))
}
