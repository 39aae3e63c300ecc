//! Standing rules: which notes are directives, and which of those are in force.

use rutter_context::{ParsedNote, View};
use rutter_core::note::{BlockKind, Note};
use rutter_core::path;
use rutter_core::remarks::Rule;
use rutter_core::text::{Lines, fold, one_line};
use rutter_vault::settings::Role;

const RETIRED: [&str; 6] = ["dropped", "retired", "archived", "draft", "proposed", "inactive"];

/// A standing rule that is in force.
pub struct Directive {
    pub path: String,
    pub words: String,
    pub rule: Rule,
    pub project: Option<String>,
    pub private: bool,
    pub created: Option<jiff::civil::Date>,
}

pub fn is_active(note: &Note) -> bool {
    !note.is_superseded() && note.frontmatter.text("status").as_deref().is_none_or(is_active_status)
}

pub fn is_active_status(status: &str) -> bool {
    !RETIRED.contains(&fold(status).as_str())
}

/// What a note says first.
pub fn opening(ParsedNote { note, text }: &ParsedNote) -> Option<String> {
    let block = note.blocks.iter().find(|block| block.kind == BlockKind::Prose)?;
    Some(one_line(Lines::new(text).text(block.lines)))
}

impl Directive {
    pub fn of(view: &View, file: &str, parsed: &ParsedNote) -> Option<Self> {
        let note = &parsed.note;
        (note.frontmatter.text("type").is_some_and(|kind| fold(&kind) == "directive")
            && is_active(note))
        .then_some(())?;
        let words = opening(parsed).unwrap_or_else(|| note.title(file));
        Some(Self {
            path: file.into(),
            rule: Rule::read(&words),
            words,
            project: note.frontmatter.text("project"),
            private: view.vault.is_private(file),
            created: note.date(file),
        })
    }

    pub fn all(view: &View) -> Vec<Self> {
        view.preload();
        let is_in_force = |file: &str| {
            view.vault.is_curated(file)
                && !path::is_template(file)
                && !view.vault.is_in(Role::Ops, file)
        };
        view.notes_where(is_in_force)
            .filter_map(|(file, parsed)| Self::of(view, file, parsed))
            .collect()
    }

    /// Whether it holds wherever a rule of `project` would.
    pub fn covers(&self, project: Option<&str>) -> bool {
        self.project.is_none() && !self.private
            || self.project.as_deref().map(fold) == project.map(fold)
    }
}
