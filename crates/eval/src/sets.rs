//! Labelled questions in three layouts: our own JSONL, LoCoMo's and BEIR's. The last two bring their
//! own texts, which become notes in the cache folder.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use rutter_context::{Context, Error};
use rutter_core::{date, hash, path};
use rutter_vault::disk;
use serde::Deserialize;
use serde_json::Value;

/// Questions, and the folder of notes that they are about.
pub(crate) struct Set {
    pub vault: PathBuf,
    pub questions: Vec<Question>,
}

/// A question, with the notes that answer it.
#[derive(Deserialize)]
pub(crate) struct Question {
    pub question: String,
    pub relevant: Vec<Relevant>,
}

/// A note, or a line of one, that answers a question.
#[derive(Clone, Deserialize)]
pub(crate) struct Relevant {
    pub path: String,
    pub line: Option<u32>,
    pub gain: Option<f64>,
}

fn invalid(file: &Path, reason: impl std::fmt::Display) -> Error {
    Error::usage(format!("cannot read {}: {reason}", file.display()))
        .hint("`rutter eval recall --help` describes the layouts")
}

fn text_of(file: &Path) -> Result<String, Error> {
    disk::read_text(file)?.ok_or_else(|| invalid(file, "there is no such file"))
}

fn rows<T: serde::de::DeserializeOwned>(file: &Path, text: &str) -> Result<Vec<T>, Error> {
    let filled = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    filled
        .map(|(line, number): (&str, u32)| {
            serde_json::from_str(line)
                .map_err(|error| invalid(file, format!("line {number}: {error}")))
        })
        .collect()
}

pub(crate) fn read(cx: &Context<'_>, given: &Path, split: &str) -> Result<Vec<Set>, Error> {
    let file = cx.environment.absolute(given);
    let folder_for = |text: &str| {
        Ok::<_, Error>(
            cx.environment.cache_folder()?.join("eval").join(hash::short(text.as_bytes(), 12)),
        )
    };
    if file.is_dir() {
        let corpus = text_of(&file.join("corpus.jsonl"))?;
        return Ok(vec![beir(&file, &corpus, split, folder_for(&corpus)?)?]);
    }
    let text = text_of(&file)?;
    if !text.trim_start().starts_with('[') {
        return Ok(vec![Set { vault: cx.vault()?.root().into(), questions: rows(&file, &text)? }]);
    }
    let (samples, folder) = (
        serde_json::from_str::<Vec<Value>>(&text).map_err(|error| invalid(&file, error))?,
        folder_for(&text)?,
    );
    samples
        .iter()
        .enumerate()
        .map(|(number, sample)| locomo(&file, sample, folder.join(number.to_string())))
        .collect()
}

/// A file that is there already is left alone, so that it is not indexed again.
fn place(vault: &Path, name: &str, text: &str) -> Result<(), Error> {
    let file = vault.join(name);
    if !std::fs::read(&file).is_ok_and(|known| known == text.as_bytes()) {
        disk::write_unflushed(&file, text.as_bytes())?;
    }
    Ok(())
}

/// A note for each session, and a paragraph for each turn.
fn locomo(file: &Path, sample: &Value, vault: PathBuf) -> Result<Set, Error> {
    let talk = sample["conversation"]
        .as_object()
        .ok_or_else(|| invalid(file, "a sample has no `conversation`"))?;
    let word = |value: &'_ Value| {
        value.as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let mut places = HashMap::new();
    let is_session = |name: &str| {
        name.strip_prefix("session_").is_some_and(|number| number.parse::<u32>().is_ok())
    };
    for (name, turns) in talk.iter().filter(|(name, _)| is_session(name)) {
        let time = talk.get(&format!("{name}_date_time")).map(word).unwrap_or_default();
        let day = time.split_once(" on ").and_then(|(_, day)| date::parse(&day.replace(',', "")));
        let mut text =
            format!("---\ndate: {}\n---\n", day.map(|day| day.to_string()).unwrap_or_default());
        for (turn, line) in turns.as_array().into_iter().flatten().zip((5..).step_by(2)) {
            let photo = turn["blip_caption"].as_str().filter(|caption| !caption.is_empty());
            let photo = photo.map(|caption| format!(" (shares {caption})")).unwrap_or_default();
            text += &format!("\n{}: {}{photo}\n", word(&turn["speaker"]), word(&turn["text"]));
            let place = Relevant { path: format!("{name}.md"), line: Some(line), gain: None };
            places.insert(word(&turn["dia_id"]), place);
        }
        place(&vault, &format!("{name}.md"), &text)?;
    }
    let question = |asked: &Value| {
        let evidence: Vec<String> =
            asked["evidence"].as_array().into_iter().flatten().map(word).collect();
        let ids =
            evidence.iter().flat_map(|ids| ids.split(|c: char| !c.is_alphanumeric() && c != ':'));
        Question {
            question: word(&asked["question"]),
            relevant: ids.filter_map(|id| places.get(id).cloned()).collect(),
        }
    };
    Ok(Set {
        questions: sample["qa"].as_array().into_iter().flatten().map(question).collect(),
        vault,
    })
}

#[derive(Deserialize)]
struct Document {
    #[serde(rename = "_id")]
    id: Value,
    title: Option<String>,
    text: String,
}

fn beir(folder: &Path, corpus: &str, split: &str, vault: PathBuf) -> Result<Set, Error> {
    let id_of = |document: &Document| {
        document.id.as_str().map_or_else(|| document.id.to_string(), Into::into)
    };
    // An id is no evidence, and must not become a word of the note's name.
    let name =
        |id: &str| format!("{}.md", path::portable_stem("", &hash::short(id.as_bytes(), 16)));
    for document in rows::<Document>(&folder.join("corpus.jsonl"), corpus)? {
        let title = document.title.as_deref().filter(|title| !title.is_empty());
        let title = title.map(|title| format!("# {title}\n\n")).unwrap_or_default();
        place(&vault, &name(&id_of(&document)), &format!("{title}{}\n", document.text))?;
    }
    let labels = text_of(&folder.join("qrels").join(format!("{split}.tsv")))?;
    let mut relevant = BTreeMap::<&str, Vec<Relevant>>::new();
    for line in labels.lines() {
        if let [query, document, gain] = line.split('\t').collect::<Vec<_>>()[..]
            && let Some(gain) = gain.trim().parse().ok().filter(|gain| *gain > 0.0)
        {
            let label = Relevant { path: name(document), line: None, gain: Some(gain) };
            relevant.entry(query).or_default().push(label);
        }
    }
    let file = folder.join("queries.jsonl");
    let question = |query: Document| {
        Some(Question { relevant: relevant.remove(id_of(&query).as_str())?, question: query.text })
    };
    Ok(Set {
        questions: rows(&file, &text_of(&file)?)?.into_iter().filter_map(question).collect(),
        vault,
    })
}
