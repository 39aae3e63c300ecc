//! Changed evidence as it is put before someone, and this device's memory of what was shown. A
//! confirmation pins only that.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rutter_context::{Context, Error, state};
use rutter_core::finding::Drift;
use rutter_core::reference::Reference;
use rutter_core::text::truncate;
use rutter_core::{hash, secrets};
use rutter_vault::Vault;
use serde::{Deserialize, Serialize};

use super::Evidence;

const SHOWN_CHARS: usize = 4_000;
/// How many unchanged lines are kept around the change in a long text.
const CONTEXT_LINES: usize = 2;

/// The old and the new text, redacted. If they are long, the lines that they share at both ends
/// are left out, so that the change is never the part that is cut.
pub fn for_display(old: Option<&str>, new: Option<&str>) -> (Option<String>, Option<String>) {
    let [old, new] = [old, new].map(|text| text.map(secrets::redact));
    let (Some(old), Some(new)) = (&old, &new) else {
        let cut = |text: secrets::Redacted| truncate(&text, SHOWN_CHARS).into_owned();
        return (old.map(cut), new.map(cut));
    };
    if old.len().max(new.len()) <= SHOWN_CHARS {
        return (Some(old.to_string()), Some(new.to_string()));
    }
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let is_same = |(a, b): &(&&str, &&str)| a == b;
    let head = old.iter().zip(&new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let [head, tail] = [head, tail].map(|shared| shared.saturating_sub(CONTEXT_LINES));
    let middle = |lines: &[&str]| Some(lines[head..lines.len() - tail].join("\n"));
    (middle(&old), middle(&new))
}

impl Evidence<'_> {
    /// For a citation that has changed: its old text, and what stands in its place.
    pub fn drift(&self, reference: &Reference, written: &str) -> Drift {
        let old = self.old_text(reference);
        let (now, new) = self.successor(reference, old.as_deref()).unzip();
        let new = new.or_else(|| self.text(reference));
        let (old, new) = for_display(old.as_deref(), new.as_deref());
        Drift { reference: written.into(), row: None, now: now.map(|it| it.to_string()), old, new }
    }
}

/// For each changed citation of each note, the pin of the text that was last shown in its place.
/// A person and the agents have a list each.
#[derive(Default, Serialize, Deserialize)]
pub struct Shown {
    pins: BTreeMap<String, String>,
}

fn key(note: &str, written: &str) -> String {
    hash::short(format!("{note}\n{written}").as_bytes(), 16)
}

impl Shown {
    fn file(cx: &Context<'_>, vault: &Vault) -> Result<PathBuf, Error> {
        Ok(cx.state_folder(vault)?.join(format!("shown-to-{}.json", cx.actor())))
    }

    pub fn load(cx: &Context<'_>, vault: &Vault) -> Self {
        Self::file(cx, vault).and_then(|file| state::load(&file)).ok().flatten().unwrap_or_default()
    }

    pub fn pin_for(&self, note: &str, written: &str) -> Option<&str> {
        self.pins.get(&key(note, written)).map(String::as_str)
    }

    /// Takes each note, its citation as written, and the citation of the text that was shown. If
    /// this cannot be saved, a confirmation is refused, and reading goes on.
    pub fn record<'a>(
        cx: &Context<'_>,
        vault: &Vault,
        shown: impl IntoIterator<Item = (&'a str, &'a str, &'a str)>,
    ) {
        let entry =
            |(note, written, now)| Some((key(note, written), Reference::parse(now).ok()?.pin?));
        let entries: Vec<(String, String)> = shown.into_iter().filter_map(entry).collect();
        if !entries.is_empty() {
            let mut all = Self::load(cx, vault);
            all.pins.extend(entries);
            let _ = Self::file(cx, vault).and_then(|file| state::write_unflushed(&file, &all));
        }
    }
}
