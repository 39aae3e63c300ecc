//! What `eval memory` found: each trial, each arm's totals, and the differences between arms.

use rutter_context::{Exit, FAINT, Reply, STRONG, Screen};
use rutter_core::prompt::Marked;
use rutter_core::text::{count, one_line, printable};
use schemars::JsonSchema;
use serde::Serialize;

use crate::effect::Effect;

/// What memory an agent is given in a trial.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Arm {
    Memory,
    None,
    /// Memory, less one note.
    Withheld,
}

/// The results of `eval memory`.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Report {
    dry_run: bool,
    planned: usize,
    calls: usize,
    arms: Vec<Totals>,
    /// With memory, against none.
    memory_effect: Option<Effect>,
    /// With memory, against memory less the withheld note.
    note_effect: Option<Effect>,
    probes: Vec<ProbeOutcome>,
    /// Why not every call was made.
    stopped: Option<String>,
    notices: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Totals {
    arm: Arm,
    passed: usize,
    /// Calls that gave an answer. The others count neither for nor against.
    answered: usize,
    calls: usize,
    memory_chars: usize,
    /// Memory and prompts.
    sent_chars: usize,
    answer_chars: usize,
}

/// One probe's trials, by arm.
#[derive(Serialize, JsonSchema)]
pub(crate) struct ProbeOutcome {
    pub id: String,
    pub prompt: String,
    pub withheld: Option<String>,
    pub arms: Vec<ArmOutcome>,
}

/// The trials of one probe in one arm.
#[derive(Serialize, JsonSchema)]
pub(crate) struct ArmOutcome {
    pub arm: Arm,
    /// What stood before the prompt.
    pub memory: Marked,
    pub trials: Vec<Trial>,
}

/// One call of the agent.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Trial {
    /// `null` if the agent gave no answer.
    pub passed: Option<bool>,
    /// Why it did not pass.
    pub reason: Option<String>,
    /// The start of the answer.
    pub answer: String,
    pub answer_chars: usize,
}

impl Trial {
    pub fn unanswered(reason: String) -> Self {
        Self { passed: None, reason: Some(reason), answer: String::new(), answer_chars: 0 }
    }
}

impl ArmOutcome {
    pub fn new(arm: Arm, memory: Marked) -> Self {
        Self { arm, memory, trials: Vec::new() }
    }

    /// How many trials passed, of how many that were answered.
    fn score(&self) -> (usize, usize) {
        let verdicts = || self.trials.iter().filter_map(|trial| trial.passed);
        (verdicts().filter(|&passed| passed).count(), verdicts().count())
    }
}

impl ProbeOutcome {
    fn arm(&self, arm: Arm) -> Option<&ArmOutcome> {
        self.arms.iter().find(|outcome| outcome.arm == arm)
    }

    fn rate(&self, arm: Arm) -> Option<f64> {
        let (passed, answered) = self.arm(arm)?.score();
        (answered > 0).then(|| passed as f64 / answered as f64)
    }
}

impl Totals {
    fn of(arm: Arm, probes: &[ProbeOutcome]) -> Option<Self> {
        let outcomes: Vec<_> =
            probes.iter().filter_map(|probe| Some((probe, probe.arm(arm)?))).collect();
        let sum = |part: fn(&ArmOutcome) -> usize| {
            outcomes.iter().map(|(_, outcome)| part(outcome)).sum()
        };
        let memory_chars =
            sum(|outcome| outcome.trials.len() * outcome.memory.before("").chars().count());
        let prompts = outcomes
            .iter()
            .map(|(probe, outcome)| outcome.trials.len() * probe.prompt.chars().count());
        (!outcomes.is_empty()).then(|| Self {
            arm,
            passed: sum(|outcome| outcome.score().0),
            answered: sum(|outcome| outcome.score().1),
            calls: sum(|outcome| outcome.trials.len()),
            memory_chars,
            sent_chars: memory_chars + prompts.sum::<usize>(),
            answer_chars: sum(|outcome| {
                outcome.trials.iter().map(|trial| trial.answer_chars).sum()
            }),
        })
    }
}

impl Report {
    pub(crate) fn new(
        probes: Vec<ProbeOutcome>,
        planned: usize,
        dry_run: bool,
        stopped: Option<String>,
        mut notices: Vec<String>,
    ) -> Self {
        let effect = |other| {
            let difference =
                |probe: &ProbeOutcome| Some(probe.rate(Arm::Memory)? - probe.rate(other)?);
            Effect::of(&probes.iter().filter_map(difference).collect::<Vec<_>>())
        };
        let arms = [Arm::Memory, Arm::None, Arm::Withheld].into_iter();
        let arms: Vec<_> = arms.filter_map(|arm| Totals::of(arm, &probes)).collect();
        let trials = probes.iter().flat_map(|probe| &probe.arms).flat_map(|arm| &arm.trials);
        let unanswered: Vec<_> = trials.filter(|trial| trial.passed.is_none()).collect();
        if let Some(reason) = unanswered.first().and_then(|trial| trial.reason.as_ref()) {
            notices.push(format!(
                "{} gave no answer, and went uncounted: {reason}",
                count(unanswered.len(), "call")
            ));
        }
        Self {
            dry_run,
            planned,
            calls: arms.iter().map(|arm| arm.calls).sum(),
            arms,
            memory_effect: effect(Arm::None),
            note_effect: effect(Arm::Withheld),
            probes,
            stopped,
            notices,
        }
    }
}

impl Reply for Report {
    fn render(&self, screen: &Screen) -> String {
        let row = |label: &str, cell: &dyn Fn(&Totals) -> String| {
            let cells: String = self.arms.iter().map(|arm| format!("{:>10}", cell(arm))).collect();
            format!("{cells}  {}\n", printable(&one_line(label)))
        };
        let heading = row("", &|totals| match totals.arm {
            Arm::Memory => "memory".into(),
            Arm::None => "none".into(),
            Arm::Withheld => "withheld".into(),
        });
        let mut text = format!("{}\n", screen.paint(FAINT, heading.trim_end()));
        for probe in &self.probes {
            text += &row(&probe.id, &|totals| match probe.arm(totals.arm) {
                None => String::new(),
                Some(arm) if self.dry_run => arm.memory.before("").chars().count().to_string(),
                Some(arm) => format!("{}/{}", arm.score().0, arm.score().1),
            });
        }
        if self.dry_run {
            let calls = count(self.planned, "call");
            return format!(
                "{text}\nThese are characters of memory in each call. A run takes {calls}.\n"
            );
        }
        text += "\n";
        text += &row("passed", &|totals| format!("{}/{}", totals.passed, totals.answered));
        text += &row("characters sent", &|totals| totals.sent_chars.to_string());
        text += &row("of which memory", &|totals| totals.memory_chars.to_string());
        text += &row("characters answered", &|totals| totals.answer_chars.to_string());
        text += "\n";
        for (label, effect) in
            [("Memory", &self.memory_effect), ("The withheld note", &self.note_effect)]
        {
            if let Some(effect) = effect {
                let (label, probes) = (screen.paint(STRONG, label), count(effect.probes, "probe"));
                text += &format!("{label}, over {probes}: {}\n", effect.describe());
            }
        }
        text
    }

    fn notices(&self) -> Vec<String> {
        let stopped = self.stopped.iter().map(|reason| {
            format!("stopped after {} of {} calls: {reason}", self.calls, self.planned)
        });
        self.notices.iter().cloned().chain(stopped).collect()
    }

    fn exit(&self) -> Exit {
        if self.stopped.is_some() { Exit::Failure } else { Exit::Done }
    }
}
