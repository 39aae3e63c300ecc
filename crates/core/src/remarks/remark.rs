//! Whether something that a user said is a lasting rule or decision. Few prompts are, so it takes
//! several signs together: the cues in it, how it sounds, and what the agent did before and after.

use super::cues::{Cue, Cues, EXPLICIT};
use super::{Kind, classifier, sentences, topic, typed, wording};

/// The points that a remark needs.
const ENOUGH: f32 = 4.6;
/// A longer message is judged by its best run of this many sentences.
const PASSAGE: usize = 4;
/// A message with more sentences of its own is a specification, of which only the start is read.
const MOST_SENTENCES: usize = 60;
/// The classifier knows short replies, and is trusted less with anything longer.
const SHORT_WORDS: usize = 20;
const UNSETTLED: [Cue; 5] = [Cue::Question, Cue::Request, Cue::Inquiry, Cue::Doubt, Cue::Passing];

cue!(
    /// A file mention at the start of a line, which would make the line look pasted.
    MENTION,
    r"(?m)^@(?<name>[A-Za-z.][^ (\n]* )"
);
cue!(EMPHASIS, r"\b(NEVER|ALWAYS|MUST|ONLY|DO NOT)\b");
cue!(
    /// A second clause, which after a choice usually gives the reason.
    SECOND_CLAUSE,
    r"[.,] \S+ \S+ \S"
);
cue!(
    ACKNOWLEDGEMENT,
    r"^(understood|got it|noted|will do|fair|agreed|good call|(that )?makes sense|point taken)",
    r"\b(going forward|from now on|i'?ll remember|i won'?t)\b"
);
cue!(INSTRUCTIONS_FILE, r"(claude|agents|gemini)\.md|\.cursorrules");

/// A correction, preference or decision that is worth proposing as a memory.
#[derive(Debug, PartialEq)]
pub struct Remark {
    pub kind: Kind,
    /// The point, worded to stand alone.
    pub words: String,
    /// The user's sentences, as they were typed.
    pub quote: String,
    /// Higher for a surer one.
    pub points: f32,
}

/// Something that the user said, and what surrounds it.
#[derive(Debug, Default, Clone, Copy)]
pub struct Exchange<'a> {
    /// What the agent had said last; `None` at the start of a session.
    pub before: Option<&'a str>,
    pub said: &'a str,
    /// If it is the reason for refusing a tool: the command, where one is known, or else nothing.
    pub refused: Option<&'a str>,
    /// What the agent said next.
    pub after: &'a str,
    /// The files that the agent then edited.
    pub edited: &'a [&'a str],
}

/// Judges a text by itself. `previous` is what it replies to, or is empty.
pub fn worth_keeping(previous: &str, text: &str) -> Option<Remark> {
    let before = Some(previous).filter(|previous| !previous.is_empty());
    Exchange { before, said: text, ..Exchange::default() }.remark()
}

impl Exchange<'_> {
    pub fn remark(&self) -> Option<Remark> {
        self.best().filter(|remark| remark.points >= ENOUGH)
    }

    /// The passage with most points.
    fn best(&self) -> Option<Remark> {
        let mut own = rejoined(typed(&MENTION.replace_all(self.said, "$name")));
        let typed_chars: usize = own.iter().map(String::len).sum();
        let is_mostly_pasted = (typed_chars + 20) * 5 < self.said.trim().len() * 3;
        own.truncate(MOST_SENTENCES);
        let prompt = sentences(self.before.unwrap_or_default()).pop().unwrap_or_default();
        let is_explicit = |one: &&[String]| own.len() > 1 && Cues::of(one).has(&EXPLICIT);
        let passages =
            own.windows(own.len().clamp(1, PASSAGE)).chain(own.chunks(1).filter(is_explicit));
        let weighed = passages.map(|passage| {
            let is_whole = passage.len() == own.len() && !is_mostly_pasted;
            let (points, kind) = self.weigh(passage, &prompt, is_whole);
            (points, kind, passage)
        });
        let (points, kind, passage) = weighed.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let setting = [(is_mostly_pasted, -0.9), (own.len() > PASSAGE && passage.len() > 1, -1.1)];
        let points = points + sum(&setting) + self.surroundings();
        // A short message is kept whole, since its other sentences may hold the reason.
        let passage = if own.len() <= PASSAGE { &own } else { passage };
        let (kind, words) =
            wording::standing_alone(passage, kind, self.before.unwrap_or_default(), self.refused)?;
        (!topic(&words).is_empty()).then(|| Remark {
            kind,
            words,
            quote: passage.join(" "),
            points,
        })
    }

    fn weigh(&self, passage: &[String], prompt: &str, is_whole: bool) -> (f32, Kind) {
        let (cues, text) = (Cues::of(passage), passage.join(" "));
        let (odds, kind) = classifier::judge(prompt, &text, &cues);
        let is_terse = is_whole
            && text.split(' ').count() <= SHORT_WORDS
            && !cues.has(&UNSETTLED)
            && (!cues.has(&[Cue::Opinion]) || cues.has(&[Cue::Settled]));
        // An explicitly worded rule counts, whatever the classifier makes of it.
        let is_replacing = cues.has(&[Cue::Prohibition, Cue::Rebuke])
            || cues.has(&[Cue::Refusal]) && cues.has(&[Cue::Contrast]);
        let is_firm = is_replacing && text.to_lowercase().contains(" use ")
            || cues.has(&[Cue::Prohibition, Cue::Ban]) && topic(&text).len() > 2
            || cues.has(&[Cue::Settled, Cue::Intent])
                && !cues.has(&[Cue::Choice, Cue::Looks, Cue::Particular])
            || cues.has(&[Cue::Refusal]) && cues.has(&[Cue::TradeOff, Cue::Custom])
            || text.to_lowercase().starts_with("i prefer ");
        let is_spelt_out = cues.has(&[Cue::Standing, Cue::Permission]) && !cues.has(&UNSETTLED)
            || is_terse && is_firm;
        let odds = if is_spelt_out { odds.max(1.0) } else { odds };
        let sound = match (is_terse, self.before) {
            _ if cues.has(&[Cue::Recording, Cue::Instructing]) => 0.0,
            (true, Some(_)) => odds.clamp(-2.0, 4.5) * 0.8 + 0.5,
            (true, None) => odds.clamp(-2.0, 1.0) * 0.8 + 0.5,
            (false, _) => odds.clamp(-2.0, 1.0) * 0.4,
        };
        let is_refusal = self.refused.is_some();
        let is_either_or = prompt.ends_with('?') && prompt.contains(" or ");
        let others = [
            (cues.stated_words < 3 && !is_refusal && !cues.has(&EXPLICIT), -2.2),
            (is_refusal && cues.has(&[Cue::Reason, Cue::TradeOff]), 2.3),
            (is_terse && is_firm, 1.4),
            (is_terse && is_either_or && SECOND_CLAUSE.is_match(&text), 1.9),
            (EMPHASIS.is_match(&text), 1.3),
        ];
        // A rule is given to every later session, so a longer remark is a decision unless it shows otherwise.
        let guess =
            if is_terse || cues.has(&[Cue::Taste, Cue::Custom]) { kind } else { Kind::Decision };
        (cues.points + sound + sum(&others), kind_of(&cues, is_refusal).unwrap_or(guess))
    }

    /// The points for what the user refused, and for what the agent did next.
    fn surroundings(&self) -> f32 {
        let answer = sentences(self.after).into_iter().next().unwrap_or_default().to_lowercase();
        let names_instructions = |text: &str| INSTRUCTIONS_FILE.is_match(&text.to_lowercase());
        sum(&[
            (self.refused.is_some(), 1.4),
            (ACKNOWLEDGEMENT.is_match(&answer), 1.0),
            (
                names_instructions(self.said)
                    && self.edited.iter().any(|file| names_instructions(file)),
                1.0,
            ),
        ])
    }
}

/// Sentences are also cut after "(e.g.", which would leave a rule without its end.
fn rejoined(sentences: Vec<String>) -> Vec<String> {
    let is_cut = |first: &String, _: &String| first.ends_with("(e.g.") || first.ends_with("(i.e.");
    sentences.chunk_by(is_cut).map(|parts| parts.join(" ")).collect()
}

fn sum(signs: &[(bool, f32)]) -> f32 {
    signs.iter().filter(|(holds, _)| *holds).map(|(_, points)| points).sum()
}

/// The kind, where the cues leave no doubt of it.
fn kind_of(cues: &Cues, is_refusal: bool) -> Option<Kind> {
    let is_rule = cues.has(&[Cue::Standing, Cue::Permission, Cue::Instructing]);
    if is_refusal || cues.has(&[Cue::Rebuke]) || is_rule && cues.has(&[Cue::Refusal]) {
        Some(Kind::Correction)
    } else if is_rule {
        Some(Kind::Preference)
    } else if cues.has(&[Cue::Intent, Cue::Settled, Cue::Choice, Cue::Acceptance]) {
        Some(Kind::Decision)
    } else {
        cues.has(&[Cue::Prohibition, Cue::Ban]).then_some(Kind::Correction)
    }
}
