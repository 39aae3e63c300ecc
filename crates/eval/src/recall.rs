//! `eval recall`: how often a search finds what labelled questions say that it should.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Instant;

use rutter_context::{Cause, Cx, Environment, Error, Op, Read, Reply, STRONG, Screen, Unit};
use rutter_core::text::Lines;
use rutter_corpus::Models;
use rutter_index::read_note;
use rutter_recall::Mode;
use rutter_vault::disk;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::sets::{self, Question, Set};

const BUDGET: usize = 2_000;
const MEASURES: [&str; 5] = ["any@5", "all@5", "ndcg@5", "ndcg@10", "evidence@2000"];

/// Score search on labelled questions, and compare modes and models
///
/// SET is one of three things. A JSONL file of questions about this vault, each as
/// {"question": "…", "relevant": [{"path": "notes/a.md", "line": 12}]}, where `line` and a `gain`
/// are optional. LoCoMo's JSON file. Or a BEIR folder, with corpus.jsonl, queries.jsonl and qrels/.
/// The texts of the last two are kept as notes in the cache folder.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Recall {
    /// The questions
    set: PathBuf,
    /// The modes to compare, between commas [default: keyword,hybrid]
    #[arg(long, value_delimiter = ',')]
    mode: Vec<Mode>,
    /// An embedding model to try (repeatable) [default: this device's]
    #[arg(long, value_name = "NAME")]
    model: Vec<String>,
    /// Score only every Nth question
    #[arg(long, value_name = "N")]
    every: Option<usize>,
    /// Which of BEIR's label files [default: test]
    #[arg(long, value_name = "NAME")]
    split: Option<String>,
    /// Also list the questions for which no relevant note is among the first five
    #[arg(long)]
    misses: bool,
}

/// The scores of each mode and model.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Scores {
    results: Vec<Scored>,
    notices: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Scored {
    mode: Mode,
    /// Absent in keyword mode.
    model: Option<String>,
    questions: usize,
    /// Percentages: `any@5`, `all@5`, `ndcg@5`, `ndcg@10` and, if lines are labelled, `evidence@2000`.
    scores: BTreeMap<&'static str, f64>,
    /// The mean time of a search within this process.
    milliseconds: f64,
    /// With `--misses`.
    misses: Vec<String>,
}

impl Op for Recall {
    const NAME: &'static str = "eval recall";
    type Access = Read;
    type Reply = Scores;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Scores, Error> {
        let mut sets = sets::read(cx, &self.set, self.split.as_deref().unwrap_or("test"))?;
        for set in &mut sets {
            let labelled = set.questions.drain(..).filter(|one| !one.relevant.is_empty());
            set.questions = labelled.step_by(self.every.unwrap_or(1).max(1)).collect();
        }
        if sets.iter().all(|set| set.questions.is_empty()) {
            return Err(Error::usage(format!(
                "{} has no question with a relevant note",
                self.set.display()
            )));
        }
        let absent = |set: &Set| {
            let labelled = set.questions.iter().flat_map(|one| &one.relevant);
            labelled
                .filter(|one| !disk::locate(&set.vault, &one.path).is_ok_and(|file| file.is_file()))
                .map(|one| one.path.clone())
                .collect::<Vec<_>>()
        };
        let absent: BTreeSet<String> = sets.iter().flat_map(absent).collect();
        let notice = absent.first().map(|first| {
            format!("{} of the labelled notes do not exist, such as {first}", absent.len())
        });
        let modes =
            if self.mode.is_empty() { vec![Mode::Keyword, Mode::Hybrid] } else { self.mode };
        let models =
            if self.model.is_empty() { vec![Models::of(cx).embedder_name()] } else { self.model };
        let mut results = Vec::new();
        for mode in modes {
            let tried: Vec<Option<&String>> =
                if mode == Mode::Keyword { vec![None] } else { models.iter().map(Some).collect() };
            for model in tried {
                let scored = score(cx.environment, &sets, mode, model)?;
                results.push(Scored {
                    misses: if self.misses { scored.misses } else { Vec::new() },
                    ..scored
                });
            }
        }
        Ok(Scores { results, notices: notice.into_iter().collect() })
    }
}

/// Through the same request and reply as any other caller, so that what is scored is what users get.
fn ask(environment: &Environment, operation: &str, request: Value) -> Result<Value, Error> {
    let mut known = rutter_recall::OPERATIONS.iter().chain(rutter_corpus::OPERATIONS);
    let operation =
        known.find(|one| one.name == operation).ok_or_else(|| Cause::Internal.error(operation))?;
    let reply = (operation.run_json)(environment, request, &Screen::Pipe)?.json;
    match reply["degraded"].as_str() {
        Some(reason) => {
            Err(Cause::Degraded.error(format!("a degraded search cannot be scored: {reason}")))
        }
        None => Ok(reply),
    }
}

fn score(
    environment: &Environment,
    sets: &[Set],
    mode: Mode,
    model: Option<&String>,
) -> Result<Scored, Error> {
    let total = sets.iter().map(|set| set.questions.len()).sum();
    let (mut rows, mut misses, mut seconds) = (Vec::new(), Vec::new(), 0.0);
    for set in sets {
        let mut inner = Environment { vault: Some(set.vault.clone()), ..environment.clone() };
        inner.variables.extend(model.map(|model| ("RUTTER_EMBEDDER".into(), model.into())));
        ask(&inner, "index", json!({"keyword": mode == Mode::Keyword}))?;
        for question in &set.questions {
            // Naming the scope keeps the archive, which no label covers, out of the time.
            let search = |limit: &str, size: usize| {
                let request = json!({
                    "query": question.question, "mode": mode, "scope": "curated", limit: size,
                });
                ask(&inner, "search", request).map(|mut reply| reply["hits"].take())
            };
            let started = Instant::now();
            let notes = search("limit", 10)?;
            seconds += started.elapsed().as_secs_f64();
            let has_lines = question.relevant.iter().any(|one| one.line.is_some());
            let [any, all, at_five, at_ten] = of_notes(question, &notes).map(Some);
            let evidence = has_lines
                .then(|| search("budget", BUDGET))
                .transpose()?
                .map(|hits| of_lines(set, question, &hits));
            misses.extend((any == Some(0.0)).then(|| question.question.clone()));
            rows.push([any, all, at_five, at_ten, evidence]);
            environment.report("Scoring questions", Unit::Items, rows.len(), total);
        }
    }
    let mean = |(measure, name): (usize, &'static str)| {
        let values: Vec<f64> = rows.iter().filter_map(|row| row[measure]).collect();
        (!values.is_empty()).then(|| {
            (name, (1_000.0 * values.iter().sum::<f64>() / values.len() as f64).round() / 10.0)
        })
    };
    Ok(Scored {
        mode,
        model: model.cloned(),
        questions: total,
        scores: MEASURES.into_iter().enumerate().filter_map(mean).collect(),
        milliseconds: 1_000.0 * seconds / total as f64,
        misses,
    })
}

fn of_notes(question: &Question, hits: &Value) -> [f64; 4] {
    let gains: BTreeMap<&str, f64> =
        question.relevant.iter().map(|one| (one.path.as_str(), one.gain.unwrap_or(1.0))).collect();
    let ranked: Vec<f64> = hits
        .as_array()
        .into_iter()
        .flatten()
        .map(|hit| hit["path"].as_str().and_then(|path| gains.get(path)).copied().unwrap_or(0.0))
        .collect();
    let mut ideal: Vec<f64> = gains.values().copied().collect();
    ideal.sort_by(|a, b| b.total_cmp(a));
    let discounted = |gains: &[f64], depth: usize| {
        let ranked = gains.iter().take(depth).zip(2..);
        ranked.map(|(gain, rank)| gain / f64::from(rank).log2()).sum::<f64>()
    };
    let ndcg =
        |depth| discounted(&ranked, depth) / discounted(&ideal, depth).max(f64::MIN_POSITIVE);
    let found = ranked.iter().take(5).filter(|gain| **gain > 0.0).count();
    [f64::from(found > 0), f64::from(found == gains.len()), ndcg(5), ndcg(10)]
}

/// Characters are counted from the files, so that a wide citation pays for its width.
fn of_lines(set: &Set, question: &Question, hits: &Value) -> f64 {
    let wanted: BTreeSet<(&str, u32)> =
        question.relevant.iter().filter_map(|one| Some((one.path.as_str(), one.line?))).collect();
    let (mut seen, mut spent) = (BTreeSet::new(), 0);
    for hit in hits.as_array().into_iter().flatten() {
        let (path, number) = (hit["path"].as_str().unwrap_or_default(), |field: &str| {
            hit[field].as_u64().unwrap_or(0) as u32
        });
        let text = read_note(&set.vault.join(path)).unwrap_or_default();
        let lines = Lines::new(&text);
        for line in (number("start_line")..=number("end_line"))
            .filter(|&line| !lines.line(line).trim().is_empty())
        {
            if !seen.contains(&(path, line)) {
                spent += lines.line(line).chars().count() + 1;
                seen.extend((spent <= BUDGET).then_some((path, line)));
            }
        }
    }
    wanted.intersection(&seen).count() as f64 / wanted.len() as f64
}

impl Reply for Scores {
    fn render(&self, screen: &Screen) -> String {
        let measures = MEASURES.map(|name| format!("  {name}")).concat();
        let head = format!("{:<8}{measures}{:>7}  model", "mode", "ms");
        let row = |one: &Scored| {
            let cells = MEASURES.map(|name| {
                let score = one.scores.get(name).map_or("-".into(), |score| format!("{score:.1}"));
                format!("  {score:>0$}", name.len())
            });
            let misses: String =
                one.misses.iter().map(|question| format!("  missed: {question}\n")).collect();
            let line = format!(
                "{:<8}{}{:>7.0}  {}",
                format!("{:?}", one.mode).to_lowercase(),
                cells.concat(),
                one.milliseconds,
                one.model.as_deref().unwrap_or_default()
            );
            screen.paint(anstyle::Style::new(), &format!("{}\n{misses}", line.trim_end()))
        };
        let questions = self.results.first().map_or(0, |one| one.questions);
        let foot = format!(
            "{}, so one is worth {:.1} points.\n",
            rutter_core::text::count(questions, "question"),
            100.0 / questions as f64
        );
        screen.line(STRONG, &head) + &self.results.iter().map(row).collect::<String>() + &foot
    }

    fn notices(&self) -> Vec<String> {
        self.notices.clone()
    }
}
