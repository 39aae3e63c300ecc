//! Whether something that a user said is a lasting rule or decision. Few prompts are, so it takes
//! several signs together: the cues in it, how it sounds, and what the agent did before and after.

use super::cues::{Cue, Cues};
use super::{Kind, classifier, sentences, topic, typed, wording};

/// The points that a remark needs.
const ENOUGH: f32 = 3.9;
/// A longer message is judged by its best run of this many sentences.
const PASSAGE: usize = 4;
/// A message with more sentences of its own is a specification, of which only the start is read.
const MOST_SENTENCES: usize = 60;
/// The classifier knows short replies, and is trusted less with anything longer.
const SHORT_WORDS: usize = 20;
/// A sentence with one of these may be a rule even in the middle of a task.
const EXPLICIT: [Cue; 5] =
    [Cue::Standing, Cue::Taste, Cue::Permission, Cue::Intent, Cue::Recording];
const UNSETTLED: [Cue; 5] = [Cue::Question, Cue::Request, Cue::Inquiry, Cue::Doubt, Cue::Passing];

cue!(OFFER, r"\b(either|or|options?|alternatively|which|versus|vs|prefer|approach|recommend\w*)\b");
cue!(
    ACKNOWLEDGEMENT,
    r"^(understood|got it|noted|will do|fair|agreed|good call|(that )?makes sense|point taken)",
    r"\b(going forward|from now on|i'?ll remember|i won'?t)\b"
);
cue!(INSTRUCTIONS_FILE, r"(claude|agents|gemini)\.md|\.cursorrules");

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
        let mut own = typed(self.said);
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
        let setting = [(is_mostly_pasted, -1.0), (own.len() > PASSAGE && passage.len() > 1, -0.7)];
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
        // Someone who spells a rule out expects it to be noticed, however it sounds.
        let is_firm = cues.has(&[Cue::Prohibition]) && topic(&text).len() > 2
            || cues.has(&[Cue::Settled]) && !cues.has(&[Cue::Choice])
            || cues.has(&[Cue::Refusal]) && cues.has(&[Cue::TradeOff]);
        let is_spelt_out =
            cues.has(&[Cue::Standing]) && !cues.has(&UNSETTLED) || is_terse && is_firm;
        let odds = if is_spelt_out { odds.max(1.0) } else { odds };
        let sound = match (is_terse, self.before) {
            (true, Some(_)) => odds.clamp(-2.0, 3.0) + 1.6,
            (true, None) => odds.clamp(-2.0, 1.0) + 1.0,
            (false, _) if cues.has(&[Cue::Recording]) => 0.0,
            (false, _) => odds.clamp(-2.0, 1.0) * 0.8,
        };
        let is_refusal = self.refused.is_some();
        let others = [
            (cues.stated_words < 3 && !is_refusal && !cues.has(&EXPLICIT), -2.0),
            (is_refusal && cues.has(&[Cue::Reason, Cue::TradeOff]), 2.0),
        ];
        // A rule is given to every later session, so a longer remark is a decision unless it shows otherwise.
        let guess =
            if is_terse || cues.has(&[Cue::Taste, Cue::Custom]) { kind } else { Kind::Decision };
        (cues.points + sound + sum(&others), kind_of(&cues, is_refusal).unwrap_or(guess))
    }

    /// The points for what the agent did before and after.
    fn surroundings(&self) -> f32 {
        let before = self.before.unwrap_or_default().trim_end().to_lowercase();
        let ending = before.rsplit("\n\n").take(2).collect::<Vec<_>>().join(" ");
        let answer = sentences(self.after).into_iter().next().unwrap_or_default().to_lowercase();
        let names_instructions = |text: &str| INSTRUCTIONS_FILE.is_match(&text.to_lowercase());
        sum(&[
            (self.refused.is_some(), 1.0),
            (ending.contains('?') && OFFER.is_match(&ending), 0.4),
            (ACKNOWLEDGEMENT.is_match(&answer), 0.8),
            (
                names_instructions(self.said)
                    && self.edited.iter().any(|file| names_instructions(file)),
                1.0,
            ),
        ])
    }
}

fn sum(signs: &[(bool, f32)]) -> f32 {
    signs.iter().filter(|(holds, _)| *holds).map(|(_, points)| points).sum()
}

/// The kind, where the cues leave no doubt of it.
fn kind_of(cues: &Cues, is_refusal: bool) -> Option<Kind> {
    let is_rule = cues.has(&[Cue::Standing, Cue::Permission]);
    if is_refusal || cues.has(&[Cue::Rebuke]) || is_rule && cues.has(&[Cue::Refusal]) {
        Some(Kind::Correction)
    } else if is_rule {
        Some(Kind::Preference)
    } else if cues.has(&[Cue::Intent, Cue::Settled, Cue::Choice, Cue::Acceptance]) {
        Some(Kind::Decision)
    } else {
        cues.has(&[Cue::Prohibition]).then_some(Kind::Correction)
    }
}
