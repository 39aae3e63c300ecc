//! Fits a new directive among those that the vault has.

use rutter_context::{Error, View};
use rutter_core::note::Note;
use rutter_core::remarks::{Oppositions, Statement, Statements};
use rutter_records::{Directive, Fields, fields};

use crate::notes;

/// The directives in force, ready for any number of new ones to be fitted among them.
pub struct InForce {
    all: Vec<Directive>,
    statements: Statements,
    oppositions: Oppositions,
}

/// As [`InForce::fit`], for one.
pub fn reconcile(view: &mut View, file: &str) -> Result<Option<String>, Error> {
    InForce::of(view).fit(view, file)
}

impl InForce {
    pub fn of(view: &View) -> Self {
        let (all, mut statements) = (Directive::all(view), Statements::default());
        all.iter().enumerate().for_each(|(at, one)| statements.add(at, &one.opening));
        let rules: Vec<_> = all.iter().map(Directive::rule).collect();
        Self { oppositions: Oppositions::among(&rules), all, statements }
    }

    /// Whether `statement` reverses one. Superseding it takes a view that lists the vault's files.
    pub fn has_opposite(&self, statement: &Statement) -> bool {
        self.statements
            .near(statement)
            .into_iter()
            .any(|at| statement.reverses(&self.all[at].opening))
    }

    /// Fits the new directive at `file` among the others. A repeat strengthens the one that is there
    /// and is dropped; a reversal in the same scope supersedes it. Says which it was.
    pub fn fit(&mut self, view: &mut View, file: &str) -> Result<Option<String>, Error> {
        let Some(new) = view.note(file).and_then(|parsed| Directive::of(view, file, parsed)) else {
            return Ok(None);
        };
        let is_peer = |old: &&Directive| old.path != file && old.covers(new.project.as_deref());
        let near = self.statements.near(&new.opening).into_iter().map(|at| &self.all[at]);
        let (others, elsewhere): (Vec<_>, Vec<_>) =
            near.filter(|old| old.path != file).partition(is_peer);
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
            let mut doubts = self.oppositions.to(&new.rule()).into_iter().map(|at| &self.all[at]);
            // The remark goes into a title, which may sync.
            let doubt = doubts.find(|old| is_peer(old) && (new.private || !old.private));
            return Ok(doubt.map(|old| format!("it may contradict {}", old.path)));
        };
        let (mut fields, is_widened) = (Fields::default(), !old.covers(new.project.as_deref()));
        if is_widened {
            fields.unset("project");
        }
        // What was said in private is no evidence for a note that syncs.
        let new_note = view.note(file).filter(|_| old.private == new.private);
        let sources = new_note.map(|parsed| parsed.note.frontmatter.list("sources"));
        let text = strengthened(
            &old.path,
            &fields::text_of(view, &old.path)?,
            sources.unwrap_or_default(),
        )?;
        view.remove(file)?;
        view.put(&old.path, fields.apply(&old.path, &text)?)?;
        let effect = if is_widened { "hold in every project" } else { "be strengthened" };
        Ok(Some(format!("{} says the same, and would {effect}", old.path)))
    }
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
