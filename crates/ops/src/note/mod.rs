//! Direct edits to notes, and what the commands that make notes share.

mod edit;
mod explain;
mod mending;
mod mv;
mod new;
mod placement;

use std::collections::HashSet;

pub(crate) use edit::{Confirm, Set, Supersede, supersede};
pub(crate) use explain::Explanation;
pub(crate) use mending::{Moves, relocate, relocate_all, renew_pins, wiki_name};
pub(crate) use mv::Move;
pub(crate) use new::New;
pub(crate) use placement::Placement;
use rutter_core::reference::{Part, Root};
use rutter_core::text::{fold, slug};
use rutter_core::{frontmatter, path};
use rutter_vault::Vault;
use serde_json::Value;

use crate::context::Context;
use crate::standpoint::Reader;
use crate::view::View;
use crate::{Error, evidence, generated, show};

/// What kind of statement a note makes.
pub(crate) const MODALITIES: [&str; 13] = [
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

/// Fields to set, in order.
#[derive(Default)]
pub(crate) struct Fields(Vec<(String, Option<Value>)>);

impl Fields {
    pub fn set(&mut self, name: &str, value: Option<impl Into<Value>>) {
        self.0.extend(value.map(|value| (name.to_owned(), Some(value.into()))));
    }

    pub fn set_list(&mut self, name: &str, items: Vec<String>) {
        self.set(name, Some(items).filter(|items| !items.is_empty()));
    }

    pub fn unset(&mut self, name: &str) {
        self.0.push((name.into(), None));
    }

    pub fn apply(&self, file: &str, text: &str) -> Result<String, Error> {
        let refuse = |reason: String| {
            Error::refused("frontmatter-invalid", format!("cannot edit {file}: {reason}"))
                .hint("nothing was changed")
        };
        if !path::is_markdown(file) {
            return Err(refuse("only Markdown has fields".into()));
        }
        let set = |text: String, (name, value): &(String, Option<Value>)| {
            frontmatter::set(&text, name, value.as_ref())
        };
        self.0.iter().try_fold(text.to_owned(), set).map_err(|error| refuse(error.to_string()))
    }
}

/// The path of the file that `given` names in the vault.
pub(crate) fn find(cx: &Context<'_>, view: &View, given: &str) -> Result<String, Error> {
    let reference = show::parse(given.trim())?;
    let found = (reference.root == Root::ThisVault)
        .then(|| show::find(cx, &view.vault, &reference))
        .transpose()?;
    found.filter(|found| found.part == Part::Whole).map(|found| found.path).ok_or_else(|| {
        Error::usage(format!("`{given}` is not a whole note of this vault"))
            .hint("give its path or its name; --vault names another vault")
    })
}

pub(crate) fn text_of(view: &View, file: &str) -> Result<String, Error> {
    view.text(file)
        .ok_or_else(|| Error::failure("file-unreadable", format!("{file} cannot be read as text")))
}

/// Each source as a citation. A URL stays as it is, since nothing here can watch it.
pub(crate) fn pin_all(
    cx: &Context<'_>,
    vault: &Vault,
    sources: &[String],
) -> Result<Vec<String>, Error> {
    let pin = |given: &String| match given.contains("://") {
        true => Ok(given.trim().to_owned()),
        false => evidence::pin(cx, vault, given).map(|pinned| pinned.reference),
    };
    sources.iter().map(pin).collect()
}

/// The longer words of `text`, without a plural's s.
pub(crate) fn word_set(text: &str) -> HashSet<String> {
    let slug = slug(text);
    let words = slug.split('-').filter(|word| word.len() > 2);
    words.map(|word| word.trim_end_matches('s').to_owned()).collect()
}

/// Remarks on the notes whose title or text is much like the given one.
pub(crate) fn near_duplicates(
    cx: &Context<'_>,
    view: &View,
    is_private: bool,
    title: &str,
    text: &str,
) -> Vec<String> {
    let likeness = |a: &HashSet<String>, b: &HashSet<String>| {
        a.intersection(b).count() as f32 / a.union(b).count().max(1) as f32
    };
    let (title_words, text_words) = (word_set(title), word_set(text));
    view.preload();
    let reader = Reader::new(cx, &view.vault);
    let candidates = view.notes_where(|file| {
        view.vault.is_curated(file)
            && path::is_markdown(file)
            && !path::is_template(file)
            && (!view.vault.is_private(file) || is_private && reader.may_read_in(view, file))
    });
    let mut alike: Vec<(f32, &str)> = candidates
        .filter(|(_, reading)| {
            !reading.note.is_superseded() && !generated::is_generated(&reading.note)
        })
        .map(|(file, reading)| {
            let names = reading.note.aliases().into_iter().chain([reading.note.title(file)]);
            let by_name = names.map(|name| {
                if fold(&name) == fold(title) {
                    1.0
                } else {
                    likeness(&title_words, &word_set(&name))
                }
            });
            let is_comparable = reading.body().len() < 3 * text.len();
            let by_text = is_comparable.then(|| likeness(&text_words, &word_set(reading.body())));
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
