//! Counts how much of the recalled text agents go on to use, and how much only takes up room.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rutter_context::{FAINT, STRONG, Screen};
use rutter_core::text::{count, printable};
use rutter_sessions::{Injection, Occasion};
use schemars::JsonSchema;
use serde::Serialize;

/// How many notes of each kind the text lists. The JSON has all.
const SHOWN: usize = 5;

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct InjectedNote {
    path: String,
    times: usize,
    /// How many of those times the agent then read it.
    opened: usize,
    chars: usize,
}

/// The recalls from one kind of source at one moment of a session.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Recalled {
    moment: Occasion,
    /// `note`, `document`, `session` or `commit`.
    source: &'static str,
    times: usize,
    /// How many of those times the agent then read it, named it, or ran the command that it gave.
    used: usize,
    chars: usize,
}

pub(crate) fn by_moment(recalled: &[Injection]) -> Vec<Recalled> {
    let mut rows = BTreeMap::new();
    for injection in recalled {
        let (Some(moment), Some(reference)) = (injection.moment, &injection.reference) else {
            continue;
        };
        let roots = [("session:", "session"), ("commit:", "commit"), ("repo:", "document")];
        let root = roots.into_iter().find(|(root, _)| reference.starts_with(root));
        let source = root.map_or("note", |(_, source)| source);
        let new = Recalled { moment, source, times: 0, used: 0, chars: 0 };
        let row = rows.entry((moment, source)).or_insert(new);
        row.times += 1;
        row.used += usize::from(injection.opened);
        row.chars += injection.chars;
    }
    rows.into_values().collect()
}

pub(crate) fn render_moments(rows: &[Recalled], screen: &Screen) -> String {
    let line = |Recalled { moment, source, times, used, chars }: &Recalled| {
        let moment = match moment {
            Occasion::Start => "at the start",
            Occasion::Prompt => "at a prompt",
            Occasion::BeforeTool => "before a tool",
            Occasion::AfterFailure => "after a failure",
            Occasion::AfterCompaction => "after compaction",
        };
        let cost = screen.paint(FAINT, &count(*chars, "character"));
        format!("{:>7}  from {source}s, {moment}  {cost}\n", format!("{used}/{times}"))
    };
    let title = "Recalled unasked, and how often the agent then read, named or ran it";
    let heading = (!rows.is_empty()).then(|| format!("\n{}\n", screen.paint(STRONG, title)));
    heading.into_iter().chain(rows.iter().map(line)).collect()
}

/// The most opened first, then those that took the most characters.
pub(crate) fn by_note(recalled: &[Injection]) -> Vec<InjectedNote> {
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

pub(crate) fn render(notes: &[InjectedNote], screen: &Screen) -> String {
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
