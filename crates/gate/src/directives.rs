//! Fits a new directive among those that the vault has.

use rutter_context::{Error, View};
use rutter_core::note::Note;
use rutter_core::remarks::Oppositions;
use rutter_records::{Directive, Fields, fields};

use crate::notes;

/// Fits the new directive at `file` among the others. A repeat strengthens the one that is there
/// and is dropped; a reversal in the same scope supersedes it. Says which it was.
pub fn reconcile(view: &mut View, file: &str) -> Result<Option<String>, Error> {
    let Some(new) = view.note(file).and_then(|parsed| Directive::of(view, file, parsed)) else {
        return Ok(None);
    };
    let mut others = Directive::all(view);
    others.retain(|old| old.path != file);
    let (others, elsewhere): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|old| old.covers(new.project.as_deref()));
    if let Some(old) = others.iter().find(|old| new.reverses(old)) {
        if old.project != new.project || old.private != new.private || old.paths != new.paths {
            return Ok(Some(format!("it makes an exception to {}", old.path)));
        }
        notes::supersede(view, &old.path, file)?;
        return Ok(Some(format!("it contradicts {}, and would supersede it", old.path)));
    }
    let in_another =
        || elsewhere.iter().find(|old| !old.private && !new.private && new.repeats(old));
    let Some(old) = others.iter().find(|old| new.repeats(old)).or_else(in_another) else {
        let rules: Vec<_> = others.iter().map(Directive::rule).collect();
        let doubts = Oppositions::among(&rules).to(&new.rule());
        return Ok(doubts.first().map(|&at| format!("it may contradict {}", others[at].path)));
    };
    let (mut fields, is_widened) = (Fields::default(), !old.covers(new.project.as_deref()));
    if is_widened {
        fields.unset("project");
    }
    // What was said in private is no evidence for a note that syncs.
    let new_note = view.note(file).filter(|_| old.private == new.private);
    let sources = new_note.map(|parsed| parsed.note.frontmatter.list("sources"));
    let text =
        strengthened(&old.path, &fields::text_of(view, &old.path)?, sources.unwrap_or_default())?;
    view.remove(file)?;
    view.put(&old.path, fields.apply(&old.path, &text)?)?;
    let effect = if is_widened { "hold in every project" } else { "be strengthened" };
    Ok(Some(format!("{} says the same, and would {effect}", old.path)))
}

/// A note's text with more evidence, and its count of how often it was said raised.
pub fn strengthened(file: &str, text: &str, mut sources: Vec<String>) -> Result<String, Error> {
    let (known, mut fields) = (Note::parse(file, text).frontmatter, Fields::default());
    let listed = known.list("sources");
    sources.retain(|source| !listed.contains(source));
    let said = known.text("said").and_then(|count| count.parse().ok()).unwrap_or(1);
    fields.set("said", Some(said + sources.len().max(1)));
    fields.set_list("sources", [listed, sources].concat());
    fields.apply(file, text)
}
