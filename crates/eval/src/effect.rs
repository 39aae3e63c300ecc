//! The difference between two arms' pass rates, and how sure it is.

use schemars::JsonSchema;
use serde::Serialize;

const Z_95: f64 = 1.96;

/// Shares from -1 to 1; positive if the first arm passed more often.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Effect {
    /// How many probes both arms answered.
    pub probes: usize,
    pub difference: f64,
    /// The ends of a 95% interval.
    pub low: f64,
    pub high: f64,
}

impl Effect {
    /// From each probe's own difference. Trials of one probe are not independent, so the probe is
    /// the unit. Bonett and Price's interval for paired proportions adds one pair in favour and
    /// one against, so that a few probes that agree do not look like certainty.
    pub fn of(differences: &[f64]) -> Option<Self> {
        let (probes, sum) = (differences.len(), differences.iter().sum::<f64>());
        let padded = (probes + 2) as f64;
        let centre = sum / padded;
        let squares = differences.iter().map(|one| one * one).sum::<f64>() + 2.0;
        let margin = Z_95 * ((squares / padded - centre * centre) / padded).sqrt();
        (probes > 0).then(|| Self {
            probes,
            difference: sum / probes as f64,
            low: (centre - margin).max(-1.0),
            high: (centre + margin).min(1.0),
        })
    }

    pub fn describe(&self) -> String {
        let [difference, low, high] =
            [self.difference, self.low, self.high].map(|share| share * 100.0);
        let verdict = if low <= 0.0 && high >= 0.0 { ", which may be chance" } else { "" };
        format!("{difference:+.0} points (95% interval {low:+.0} to {high:+.0}){verdict}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_probes_that_agree_prove_nothing_and_many_do() {
        let described = |differences: &[f64]| Effect::of(differences).unwrap().describe();
        assert_eq!(
            described(&[1.0; 3]),
            "+100 points (95% interval -10 to +100), which may be chance"
        );
        assert_eq!(described(&[-1.0; 10]), "-100 points (95% interval -100 to -52)");
        assert!(Effect::of(&[]).is_none());
    }

    #[test]
    fn the_interval_holds_the_true_difference_about_as_often_as_it_says() {
        let mut chance = fastrand::Rng::with_seed(1);
        for (probes, trials, with, without) in
            [(5, 1, 0.5, 0.5), (10, 3, 0.9, 0.3), (40, 1, 0.7, 0.6)]
        {
            let mut rate = |odds| {
                (0..trials).filter(|_| chance.f64() < odds).count() as f64 / f64::from(trials)
            };
            let holds = |_: &u32| {
                let differences: Vec<f64> =
                    (0..probes).map(|_| rate(with) - rate(without)).collect();
                let effect = Effect::of(&differences).unwrap();
                (effect.low..=effect.high).contains(&(with - without))
            };
            let held = (0..2000).filter(holds).count();
            assert!(held >= 1860, "{probes} probes: {held} of 2000");
        }
    }
}
