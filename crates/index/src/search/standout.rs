//! Rescues a paraphrase. In a large vault many notes share a few words with a question, and their
//! sums bury the one note that means the same in other words.

/// How many of the best notes show what an ordinary good match scores. With fewer, none is lifted.
pub(super) const CROWD: usize = 40;
/// A shorter query is a name or a term, not a paraphrase.
pub(super) const FEWEST_WORDS: usize = 3;
/// In standard deviations: meaning alone is weaker evidence than words and meaning together.
const HANDICAP: f32 = 0.75;
/// A passage whose cosine is this much lower counts `1/e` as much towards its note's closeness.
const SOFTNESS: f32 = 0.05;
/// Meaning alone never displaces the best hit, which may hold the very name that was asked for.
const BELOW_THE_BEST: f32 = 0.99;

/// The best [`CROWD`] of some scores.
struct Crowd {
    best: f32,
    mean: f32,
    deviation: f32,
}

impl Crowd {
    fn of(scores: impl Iterator<Item = f32>) -> Option<Self> {
        let mut scores: Vec<f32> = scores.collect();
        scores.sort_unstable_by(|a, b| b.total_cmp(a));
        let scores = scores.get(..CROWD)?;
        let mean = scores.iter().sum::<f32>() / CROWD as f32;
        let squares: f32 = scores.iter().map(|score| (score - mean).powi(2)).sum();
        Some(Self { best: scores[0], mean, deviation: (squares / CROWD as f32).sqrt() })
    }
}

/// How close a note is in meaning: a soft maximum of its passages' cosines. It is near the best one
/// only if much of the note is close, since a long note has more chances of one lucky passage.
pub(super) fn closeness(cosines: &[Option<f32>]) -> Option<f32> {
    let known = || cosines.iter().flatten();
    let sum = known().map(|cosine| (cosine / SOFTNESS).exp()).reduce(|a, b| a + b)?;
    Some(SOFTNESS * (sum / known().count() as f32).ln())
}

/// Each note that stands out by its `closeness`, with the score that stands out as far among `totals`.
pub(super) fn earned(
    closeness: &[Option<f32>],
    totals: impl Iterator<Item = f32>,
) -> Vec<(usize, f32)> {
    let crowds = Crowd::of(closeness.iter().flatten().copied()).zip(Crowd::of(totals));
    let Some((by_meaning, by_all)) = crowds else { return Vec::new() };
    let earns = |(note, closeness): (usize, &Option<f32>)| {
        let lead = ((*closeness)? - by_meaning.mean) / by_meaning.deviation - HANDICAP;
        let score = (by_all.mean + lead * by_all.deviation).min(by_all.best * BELOW_THE_BEST);
        (lead > 0.0).then_some((note, score))
    };
    closeness.iter().enumerate().filter_map(earns).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn earned_among(notes: usize, cosine_of_the_last: f32) -> Vec<(usize, f32)> {
        let mut closeness = vec![Some(0.3); notes - 1];
        closeness.push(Some(cosine_of_the_last));
        earned(&closeness, (0..notes).map(|note| 2.0 - note as f32 / 50.0))
    }

    #[test]
    fn a_note_far_closer_than_the_crowd_earns_a_place_just_below_the_best() {
        assert_eq!(earned_among(60, 0.7), [(59, 2.0 * BELOW_THE_BEST)]);
    }

    #[test]
    fn nothing_stands_out_among_equals_or_among_few() {
        assert_eq!(earned_among(60, 0.3), []);
        assert_eq!(earned_among(CROWD - 1, 0.7), []);
    }
}
