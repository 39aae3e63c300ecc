//! Standing rules: which are active, and how a new one stands to them.

use rutter_core::note::{BlockKind, Note};
use rutter_core::path;
use rutter_core::said::{Relation, Rule};
use rutter_core::text::{Lines, fold, one_line};
use rutter_vault::settings::Role;

use crate::Error;
use crate::note::{self, Fields};
use crate::view::{Reading, View};

const RETIRED: [&str; 6] = ["dropped", "retired", "archived", "draft", "proposed", "inactive"];

pub(crate) struct Directive {
    pub path: String,
    pub words: String,
    pub rule: Rule,
    pub project: Option<String>,
    pub private: bool,
    pub created: Option<jiff::civil::Date>,
}

pub(crate) fn is_active(note: &Note) -> bool {
    !note.is_superseded() && note.frontmatter.text("status").as_deref().is_none_or(is_active_status)
}

pub(crate) fn is_active_status(status: &str) -> bool {
    !RETIRED.contains(&fold(status).as_str())
}

/// What a note says first.
pub(crate) fn opening(Reading { note, text }: &Reading) -> Option<String> {
    let block = note.blocks.iter().find(|block| block.kind == BlockKind::Prose)?;
    Some(one_line(Lines::new(text).text(block.lines)))
}

impl Directive {
    pub fn of(view: &View, file: &str, reading: &Reading) -> Option<Self> {
        let note = &reading.note;
        (note.frontmatter.text("type").is_some_and(|kind| fold(&kind) == "directive")
            && is_active(note))
        .then_some(())?;
        let words = opening(reading).unwrap_or_else(|| note.title(file));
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
            .filter_map(|(file, reading)| Self::of(view, file, reading))
            .collect()
    }

    /// Whether it holds wherever a rule of `project` would.
    pub fn covers(&self, project: Option<&str>) -> bool {
        self.project.is_none() && !self.private
            || self.project.as_deref().map(fold) == project.map(fold)
    }
}

/// Fits the new directive at `file` among the others. A duplicate strengthens the one that is there
/// and is dropped; a contradiction in the same scope supersedes it. Says which it was.
pub(crate) fn reconcile(view: &mut View, file: &str) -> Result<Option<String>, Error> {
    let Some(new) = view.note(file).and_then(|reading| Directive::of(view, file, reading)) else {
        return Ok(None);
    };
    let mut others = Directive::all(view);
    others.retain(|old| old.path != file);
    let (others, elsewhere): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|old| old.covers(new.project.as_deref()));
    let related = |relation| others.iter().find(|old| old.rule.relation_to(&new.rule) == relation);
    if let Some(old) = related(Relation::Opposite) {
        if old.project != new.project || old.private != new.private {
            return Ok(Some(format!("it makes an exception to {}", old.path)));
        }
        note::supersede(view, &old.path, file)?;
        return Ok(Some(format!("it contradicts {}, and would supersede it", old.path)));
    }
    let in_another = || {
        elsewhere.iter().find(|old| {
            !old.private && !new.private && old.rule.relation_to(&new.rule) == Relation::Same
        })
    };
    let Some(old) = related(Relation::Same).or_else(in_another) else { return Ok(None) };
    let (mut fields, is_widened) = (Fields::default(), !old.covers(new.project.as_deref()));
    if is_widened {
        fields.unset("project");
    }
    // What was said in private is no evidence for a note that syncs.
    let sources = view
        .note(file)
        .filter(|_| old.private == new.private)
        .map(|reading| reading.note.frontmatter.list("sources"));
    let text =
        strengthened(&old.path, &note::text_of(view, &old.path)?, sources.unwrap_or_default())?;
    view.remove(file)?;
    view.put(&old.path, fields.apply(&old.path, &text)?)?;
    Ok(Some(format!(
        "{} says the same, and would {}",
        old.path,
        if is_widened { "hold in every project" } else { "be strengthened" }
    )))
}

/// A note's text with more evidence, and its count of how often it was said raised.
pub(crate) fn strengthened(
    file: &str,
    text: &str,
    mut sources: Vec<String>,
) -> Result<String, Error> {
    let (known, mut fields) = (Note::parse(file, text).frontmatter, Fields::default());
    let listed = known.list("sources");
    sources.retain(|source| !listed.contains(source));
    fields.set(
        "said",
        Some(
            known.text("said").and_then(|count| count.parse().ok()).unwrap_or(1)
                + sources.len().max(1),
        ),
    );
    fields.set_list("sources", [listed, sources].concat());
    fields.apply(file, text)
}
