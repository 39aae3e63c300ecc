//! Which recalled notes agents go on to open, and which only take up room.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rutter_core::text::{count, printable};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Screen;
use crate::archive::Injection;
use crate::screen::{FAINT, STRONG};

/// How many notes of each kind the text lists. The JSON has all.
const SHOWN: usize = 5;

#[derive(Default, Serialize, JsonSchema)]
pub(super) struct InjectedNote {
    path: String,
    times: usize,
    /// How many of those times the agent then read it.
    opened: usize,
    chars: usize,
}

/// The most opened first, then the dearest.
pub(super) fn by_note(recalled: &[Injection]) -> Vec<InjectedNote> {
    let mut notes = BTreeMap::new();
    for injection in recalled {
        let Some(path) = &injection.path else { continue };
        let note = notes
            .entry(path)
            .or_insert_with(|| InjectedNote { path: path.clone(), ..Default::default() });
        note.times += 1;
        note.opened += usize::from(injection.opened);
        note.chars += injection.chars;
    }
    let mut notes: Vec<_> = notes.into_values().collect();
    notes.sort_by_key(|note| Reverse((note.opened, note.chars)));
    notes
}

pub(super) fn render(notes: &[InjectedNote], screen: &Screen) -> String {
    let (opened, unopened) = notes.split_at(notes.partition_point(|note| note.opened > 0));
    let mut text = String::new();
    for (title, notes) in [("Recalled and opened", opened), ("Recalled and never opened", unopened)]
    {
        if notes.is_empty() {
            continue;
        }
        let chars = count(notes.iter().map(|note| note.chars).sum(), "character");
        let heading = format!("{title}: {}, {chars}", count(notes.len(), "note"));
        text += &format!("\n{}\n", screen.paint(STRONG, &heading));
        for InjectedNote { path, times, opened, chars } in notes.iter().take(SHOWN) {
            let cost = screen.paint(FAINT, &count(*chars, "character"));
            text += &format!("{:>7}  {}  {cost}\n", format!("{opened}/{times}"), printable(path));
        }
    }
    text
}
