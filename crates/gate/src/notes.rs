//! What the commands that make or supersede notes share.

use std::collections::HashMap;

use rutter_context::view::places;
use rutter_context::{Cause, Context, Depth, Error, Links, View, kinds};
use rutter_core::note::prose;
use rutter_core::path;
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::remarks::{likeness, topic};
use rutter_core::resolve::Resolution;
use rutter_core::text::{fold, one_line, slice, truncate};
use rutter_evidence::{Evidence, cite, claims, show};
use rutter_records::{Fields, fields};
use rutter_vault::Vault;

use crate::mending;
use crate::proposal::Proposal;

const TITLE_CHARS: usize = 80;
const DESCRIPTION_CHARS: usize = 200;
const ABBREVIATIONS: [&str; 4] = ["e.g", "i.e", "cf", "vs"];
/// What kind of statement a note makes.
pub const MODALITIES: [&str; 13] = [
    "factual_claim",
    "observation",
    "assumption",
    "hypothesis",
    "decision",
    "policy",
    "preference",
    "requirement",
    "risk",
    "capability",
    "definition",
    "workflow",
    "deprecation",
];

/// The share of their words that two titles, or two texts, have in common if they are alike.
const ALIKE: f32 = 0.6;
const MOST_ALIKE: usize = 3;

/// The path of the file that `given` names in the vault. A path, or the name of a note that is gone,
/// never leads to another note.
pub fn find(cx: &Context<'_>, view: &View, given: &str) -> Result<String, Error> {
    let reference = show::parse(given.trim())?;
    let found = (reference.root == Root::ThisVault)
        .then(|| show::find(cx, &view.vault, &reference))
        .transpose()?;
    let Some(found) = found.filter(|found| found.part == Part::Whole).map(|found| found.path)
    else {
        return Err(Error::usage(format!("`{given}` is not a whole note of this vault"))
            .hint("give its path or its name; --vault names another vault"));
    };
    // Links may give the end of a path. What is to be changed needs all of it, as its folder may be gone.
    let written = path::join("", &reference.path).unwrap_or_default();
    let is_partial = written.contains('/')
        && path::is_note(&written)
        && fold(&found).ends_with(&fold(&format!("/{written}")))
        && !cx.environment.absolute(&reference.path).is_file();
    if is_partial { Err(show::not_there(&written, &found)) } else { Ok(found) }
}

/// Each source as a citation. A URL stays as it is, since nothing here can watch it.
pub fn pin_all(cx: &Context<'_>, vault: &Vault, sources: &[String]) -> Result<Vec<String>, Error> {
    let pin = |given: &String| match given.contains("://") {
        true => Ok(given.trim().to_owned()),
        false => cite::pin(cx, vault, given).map(|pinned| pinned.reference),
    };
    sources.iter().map(pin).collect()
}

/// A warning for a person, or a refusal for an agent, if `claim` has a number or a name that `sources` lack.
pub fn weigh_claim(
    cx: &Context<'_>,
    vault: &Vault,
    claim: &str,
    sources: &[String],
) -> Result<Option<String>, Error> {
    let evidence = Evidence::new(cx, vault, Depth::Thorough);
    let text = |source: &String| {
        let reference = Reference::parse(source).ok().filter(|_| !source.contains("://"))?;
        // A claim may name the file that it cites, and the definition.
        Some(format!(
            "{}\n{}\n",
            Reference { pin: None, ..reference.clone() },
            evidence.text(&reference)?
        ))
    };
    // What a page on the web says is not known.
    let texts: Option<String> = sources.iter().map(text).collect();
    let lacking =
        texts.filter(|it| !it.is_empty()).and_then(|texts| claims::objection(claim, &texts));
    match lacking {
        Some(message) if cx.environment.is_agent() => Err(Cause::EvidenceShort
            .error(message)
            .hint("correct the claim, or cite the lines that say so")),
        warning => Ok(warning),
    }
}

/// Remarks on the notes whose title or text is much like the given one.
pub fn near_duplicates(view: &View, is_private: bool, title: &str, text: &str) -> Vec<String> {
    let (title_words, text_words) = (topic(title), topic(text));
    view.preload();

    let candidates = view.notes_where(|file| {
        view.vault.is_curated(file)
            && path::is_markdown(file)
            && !path::is_template(file)
            && (is_private || !view.vault.is_private(file))
    });
    let mut alike: Vec<(f32, &str)> = candidates
        .filter(|(_, parsed)| !parsed.note.is_superseded() && !kinds::is_generated(&parsed.note))
        .map(|(file, parsed)| {
            let names = parsed.note.aliases().into_iter().chain([parsed.note.title(file)]);
            let by_name = names.map(|name| {
                if fold(&name) == fold(title) { 1.0 } else { likeness(&title_words, &topic(&name)) }
            });
            let is_comparable = parsed.body().len() < 3 * text.len();
            let by_text = is_comparable.then(|| likeness(&text_words, &topic(parsed.body())));
            (by_name.chain(by_text).fold(0.0, f32::max), file)
        })
        .filter(|(likeness, _)| *likeness >= ALIKE)
        .collect();
    alike.sort_by(|a, b| b.0.total_cmp(&a.0));
    alike
        .iter()
        .take(MOST_ALIKE)
        .map(|(_, file)| format!("{file} is much like it; if this replaces that, supersede it"))
        .collect()
}

/// Without markup, unless that is all there is.
pub fn words_of(text: &str) -> String {
    Some(prose(text)).filter(|words| !words.is_empty()).unwrap_or_else(|| text.into())
}

/// The opening words of a new note, after its title.
pub fn description(text: &str) -> String {
    let after_title = text.strip_prefix("# ").and_then(|rest| rest.split_once('\n'));
    let words = words_of(after_title.map_or(text, |(_, body)| body));
    truncate(&one_line(&words), DESCRIPTION_CHARS).into_owned()
}

pub fn first_sentence(text: &str) -> String {
    let line = one_line(text.lines().next().unwrap_or_default());
    let is_whole = |sentence: &&str| {
        let last_word = sentence.rsplit([' ', '(']).next().unwrap_or_default();
        !ABBREVIATIONS.contains(&fold(last_word).as_str())
    };
    let mut openings = line.match_indices(". ").map(|(end, _)| slice(&line, 0..end));
    let sentence = openings.find(is_whole).unwrap_or(&line);
    truncate(sentence.trim_end_matches('.'), TITLE_CHARS).into_owned()
}

/// The paths that waiting proposals would write, each with what they say.
pub struct Claims(HashMap<String, Vec<String>>);

impl Claims {
    pub fn of(view: &View) -> Self {
        let mut claims: HashMap<String, Vec<String>> = HashMap::new();
        for proposal in Proposal::waiting(view) {
            let summary = proposal.summary(view);
            proposal
                .files
                .into_iter()
                .for_each(|it| claims.entry(it.path).or_default().push(summary.clone()));
        }
        Self(claims)
    }

    /// Takes a name that no note has, and that is not claimed for another text.
    pub fn take(&mut self, view: &View, folder: &str, title: &str, text: &str) -> String {
        let file = places::first_free(folder, &path::stem_for(title), "md", |place| {
            self.0.get(place).into_iter().flatten().all(|other| other == text)
                && !view.exists(place)
                && !kinds::is_charter(place)
        });
        self.0.entry(file.clone()).or_default().push(text.into());
        file
    }
}

/// A name that no note has, and that no waiting proposal has taken for another text.
pub fn free_path(view: &View, folder: &str, title: &str, text: &str) -> String {
    Claims::of(view).take(view, folder, title, text)
}

pub fn supersede(view: &mut View, old: &str, new: &str) -> Result<(), Error> {
    let links = Links::new(view);
    let successor = |file: &&str| {
        let parsed = view.note(file)?;
        match links.resolve(file, &parsed.note.successor(&parsed.text)?) {
            Resolution::File(next) => Some(next),
            _ => None,
        }
    };
    if std::iter::successors(Some(new), successor).take(100).any(|file| file == old) {
        return Err(Cause::Conflict
            .error(format!("{old} cannot be superseded by {new}, which leads back to it")));
    }
    let mut fields = Fields::default();
    fields.set("status", Some("superseded"));
    let name = mending::wiki_name(&links, old, new, !path::is_markdown(new));
    fields.set("superseded_by", Some(format!("[[{name}]]")));
    let text = fields.apply(old, &fields::text_of(view, old)?)?;
    drop(links);
    view.put(old, text)
}
