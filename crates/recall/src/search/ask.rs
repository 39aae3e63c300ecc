//! `ask`: how and why to run a vault, quoted from the built-in library and the vault's own methodology.

use rutter_context::{
    Cx, Error, FAINT, Op, PLACE, Read, Reply, STRONG, Screen, TIMEOUT, one_or_many,
};
use rutter_core::note::Note;
use rutter_core::path;
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::text::{LineSpan, Lines, one_line, printable};
use rutter_corpus::sources::methodology;
use rutter_corpus::{IndexWait, IndexedFolder, Models, Refreshed, SearchSources};
use rutter_derive::library::COLLECTION;
use rutter_index::search::{Citation, Limit, Query, Ranking};
use rutter_vault::Vault;
use rutter_vault::settings::{Role, SearchMode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::meaning::{Effort, Meaning};

const DEFAULT_NOTES: usize = 3;
const CANDIDATES: usize = 12;
/// Below this cosine, a note is about something else.
const RELATED: f32 = 0.2;
/// The vault's own word is added if it scores this share of the best.
const NEAR_THE_BEST: f32 = 0.7;

/// Ask how or why to run a vault, and get a cited answer
///
/// It quotes the methodology that is built into rutter, and this vault's own. `rutter search` asks
/// your notes.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Ask {
    /// Such as "should I use folders or tags?"
    #[arg(required = true)]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "String")]
    question: Vec<String>,
    /// How many notes of the library to give [default: 3]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

/// The notes of the methodology that answer a question.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Answers {
    /// Best first.
    answers: Vec<Answer>,
    degraded: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Answer {
    title: String,
    /// `library` or `vault`.
    origin: &'static str,
    path: String,
    passages: Vec<Passage>,
}

#[derive(Serialize, JsonSchema)]
struct Passage {
    #[serde(rename = "ref")]
    reference: String,
    heading: Option<String>,
    text: String,
}

fn is_methodology(vault: &Vault, file: &str) -> bool {
    let below = |role| file.strip_prefix(vault.folder(role))?.strip_prefix('/');
    let of_ops = |rest: &str| {
        ["methodology", "guides"].contains(&path::parent(rest))
            || ["manual.md", "methodology.md", "derivation.md"].contains(&rest)
    };
    below(Role::Ops).is_some_and(of_ops)
        || below(Role::Identity) == Some("methodology.md")
        || file == "AGENTS.md"
}

impl Op for Ask {
    const NAME: &'static str = "ask";
    type Access = Read;
    type Reply = Answers;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Answers, Error> {
        let query = Query::of_prose(&self.question.join(" "));
        if !query.has_words() || self.limit == Some(0) {
            return Err(Error::usage("there is nothing to ask")
                .hint("give a question, and an -n of at least 1"));
        }
        let mut sources = SearchSources::of(cx, Vault::open(&methodology::folder(cx)?)?)?;
        // Any other folder has no methodology, and may be very large.
        let own =
            Some(cx.vault()?).filter(|vault| vault.role_of(vault.folder(Role::Ops)).is_some());
        if let Some(vault) = &own {
            sources.folders.push(IndexedFolder::of_vault(cx, vault.clone(), Root::ThisVault)?);
        }
        let folders = sources.refresh(cx, IndexWait::Patient(TIMEOUT))?;
        let corpus = Refreshed::corpus(&folders, |folder_id, entry| {
            folder_id == 0
                || !entry.is_superseded()
                    && own.as_ref().is_some_and(|vault| is_methodology(vault, &entry.path))
        });
        let by_meaning = || {
            let mut meaning =
                Meaning::of(&query.plain_text(), &sources, Models::of(cx).embedder(false)?)?;
            meaning
                .fill_in(&corpus, &query, &folders, cx, Effort::Ask)
                .map(|shortfall| (Some(meaning), shortfall))
        };
        let (meaning, degraded) = match own.as_ref().map(Vault::search_mode) {
            Some(SearchMode::Keyword) => (None, None),
            _ => by_meaning()
                .unwrap_or_else(|error| (None, Some(format!("answered by keyword only: {error}")))),
        };

        let meaning = meaning.as_ref().map(Meaning::for_ranking);
        let ranking = Ranking::new(&corpus, &query, meaning, Limit::Notes(CANDIDATES))?;
        let mut hits = ranking.cite(None)?;
        hits.retain(|hit| hit.cosine.is_none_or(|cosine| cosine >= RELATED));
        let least = hits.first().map_or(0.0, |best| best.parts.total() * NEAR_THE_BEST);
        let (general, own): (Vec<_>, Vec<_>) = hits.iter().partition(|hit| hit.source == 0);
        let mut chosen: Vec<&Citation<'_>> =
            general.into_iter().take(self.limit.unwrap_or(DEFAULT_NOTES)).collect();
        chosen.extend(own.into_iter().take(1).filter(|hit| hit.parts.total() >= least));
        chosen.sort_by(|a, b| b.parts.total().total_cmp(&a.parts.total()));
        Ok(Answers { answers: chosen.into_iter().map(Answer::of).collect(), degraded })
    }
}

impl Answer {
    /// A note of the library is quoted whole, so that its claim never comes without its limits.
    fn of(hit: &Citation<'_>) -> Self {
        let (file, is_general) = (&hit.entry.path, hit.source == 0);
        let passage = |lines, heading, text| {
            let root =
                if is_general { Root::Collection(COLLECTION.into()) } else { Root::ThisVault };
            let cited = Reference { root, path: file.clone(), part: Part::Lines(lines), pin: None };
            Passage { reference: cited.to_string(), heading, text }
        };
        let text = hit.entry.text().unwrap_or_default();
        let (note, lines) = (Note::parse(file, &text), Lines::new(&text));
        let passages = match note.frontmatter.text("type") {
            None if is_general => {
                let sections =
                    note.headings.iter().filter(|one| one.level == 2 && one.text != "See also");
                let section = |heading: &rutter_core::note::Heading| {
                    let span = LineSpan::new(heading.section.start + 2, heading.section.end);
                    passage(span, Some(heading.text.clone()), one_line(lines.text(span)))
                };
                sections.map(section).collect()
            }
            // Its first paragraph has the position and its cause.
            Some(kind) if kind == "rationale" && note.blocks.len() > 1 => {
                let span = note.blocks[1].lines;
                vec![passage(span, None, one_line(lines.text(span)))]
            }
            _ => vec![passage(hit.lines, hit.heading.clone(), hit.text.clone())],
        };
        Self {
            title: hit.entry.title.clone(),
            origin: if is_general { "library" } else { "vault" },
            path: file.clone(),
            passages,
        }
    }

    fn render(&self, screen: &Screen) -> String {
        let passage = |one: &Passage| {
            let label =
                one.heading.as_ref().map(|heading| format!("{heading}: ")).unwrap_or_default();
            let text = screen.indent(&printable(&format!("{label}{}", one.text)), "  ");
            format!("{text}\n  {}", screen.line(PLACE, &one.reference))
        };
        let passages: Vec<String> = self.passages.iter().map(passage).collect();
        screen.line(STRONG, &self.title) + &passages.join("\n")
    }
}

impl Reply for Answers {
    fn render(&self, screen: &Screen) -> String {
        let first = self.answers.iter().position(|one| one.origin == "library");
        let (whole, named): (Vec<_>, Vec<_>) = self
            .answers
            .iter()
            .enumerate()
            .partition(|(at, one)| Some(*at) == first || one.origin == "vault");
        let mut text =
            whole.iter().map(|(_, one)| one.render(screen)).collect::<Vec<_>>().join("\n");
        if !named.is_empty() {
            text += &format!("\n{}", screen.line(FAINT, "See also, with `rutter show`:"));
        }
        for (_, one) in named {
            let reference = format!("collection:{COLLECTION}/{}", one.path);
            text += &format!("  {}\n  {}", one.title, screen.line(PLACE, &reference));
        }
        text
    }

    fn notices(&self) -> Vec<String> {
        let none = self.answers.is_empty().then(|| {
            "the methodology has nothing on that; `rutter search` asks your own notes".to_owned()
        });
        self.degraded.iter().cloned().chain(none).collect()
    }
}
