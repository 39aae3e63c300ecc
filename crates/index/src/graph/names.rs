//! Names groups of texts by the words and pairs of words that set each apart.

use std::collections::BTreeMap;

use crate::Analyzer;
use crate::search::is_stop_word;

const TERMS_IN_A_NAME: usize = 3;
/// "agent memory" tells a reader more than "memory".
const PAIR_BONUS: f32 = 1.6;

/// By stems: how many texts hold it, and how often it has each spelling.
type Tally = BTreeMap<Vec<String>, (usize, BTreeMap<String, usize>)>;

/// A name for each group. A text is a title, or a few lines.
pub fn distinctive_names(groups: &[Vec<String>]) -> Vec<String> {
    let mut analyzer = Analyzer::default();
    let tallies: Vec<Tally> = groups.iter().map(|texts| tally(texts, &mut analyzer)).collect();
    let mut everywhere: BTreeMap<&[String], usize> = BTreeMap::new();
    tallies
        .iter()
        .flatten()
        .for_each(|(stems, (holders, _))| *everywhere.entry(stems).or_default() += holders);
    let all: usize = groups.iter().map(Vec::len).sum();
    let name = |(tally, texts): (&Tally, &Vec<String>)| {
        let score = |stems: &[String], holders: usize| {
            let (inside, overall) =
                (holders as f32 / texts.len() as f32, everywhere[stems] as f32 / (all + 1) as f32);
            let is_repeated_pair = stems.len() > 1 && holders > 1;
            // A word that only one text holds says little about the group.
            (holders as f32 - 0.8).powf(0.75)
                * (1.0 + inside / overall).ln()
                * (holders as f32 / everywhere[stems] as f32).sqrt()
                * if is_repeated_pair { PAIR_BONUS } else { 1.0 }
        };
        let mut ranked: Vec<_> = tally
            .iter()
            .map(|(stems, (holders, spellings))| (score(stems, *holders), stems, spellings))
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut used, mut words): (Vec<&String>, Vec<&str>) = Default::default();
        for (_, stems, spellings) in ranked {
            if words.len() < TERMS_IN_A_NAME && !stems.iter().any(|stem| used.contains(&stem)) {
                used.extend(stems);
                words.extend(
                    spellings
                        .iter()
                        .max_by_key(|(_, times)| **times)
                        .map(|(spelling, _)| spelling.as_str()),
                );
            }
        }
        words.join(", ")
    };
    tallies.iter().zip(groups).map(name).collect()
}

fn tally(texts: &[String], analyzer: &mut Analyzer) -> Tally {
    let mut tally = Tally::new();
    for text in texts {
        let mut found: BTreeMap<Vec<String>, String> = BTreeMap::new();
        let mut before: Option<(String, std::ops::Range<usize>)> = None;
        analyzer.words(text, |word| {
            let spelling =
                |range: std::ops::Range<usize>| text.get(range).unwrap_or_default().to_lowercase();
            let own = spelling(word.range.clone());
            let is_telling =
                own.len() > 2 && !own.contains(|c: char| c.is_ascii_digit()) && !is_stop_word(&own);
            let earlier = before.take().filter(|(_, range)| {
                range.end + 1 == word.range.start
                    && matches!(text.get(range.end..word.range.start), Some(" " | "-"))
            });
            if is_telling {
                found.extend(earlier.map(|(stem, range)| {
                    (vec![stem, word.main().into()], spelling(range.start..word.range.end))
                }));
                found.insert(vec![word.main().into()], own);
                before = Some((word.main().into(), word.range));
            }
        });
        for (stems, spelling) in found {
            let (holders, spellings) = tally.entry(stems).or_default();
            *holders += 1;
            *spellings.entry(spelling).or_default() += 1;
        }
    }
    tally
}
