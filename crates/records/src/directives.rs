//! Standing rules: which notes are directives, and which of those are in force.

use rutter_context::{ParsedNote, View};
use rutter_core::note::{BlockKind, Note};
use rutter_core::path;
use rutter_core::remarks::{Rule, Statement};
use rutter_core::text::{Lines, fold, one_line, without_comments};
use rutter_vault::settings::Role;

const RETIRED: [&str; 6] = ["dropped", "retired", "archived", "draft", "proposed", "inactive"];
/// How the lines start in which mining says where a rule was said.
const EVIDENCE: [&str; 3] = ["Said in `", "In reply to: `", "Also said in `"];

/// A standing rule that is in force.
pub struct Directive {
    pub path: String,
    pub words: String,
    /// What its first paragraph says, and what all of it says.
    pub opening: Statement,
    pub whole: Statement,
    /// The globs of the files for which it holds; none for all.
    pub paths: Vec<String>,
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

/// A directive's title and body, without the quotations that mining has put below it.
fn whole_text(parsed: &ParsedNote, opening: &str) -> String {
    let body = without_comments(parsed.body());
    let own = body.lines().filter(|line| !EVIDENCE.iter().any(|start| line.starts_with(start)));
    let body = own.collect::<Vec<_>>().join("\n");
    let title = parsed.note.frontmatter.text("title");
    match title.filter(|title| !fold(&body).contains(&fold(title))) {
        _ if body.trim().is_empty() => opening.into(),
        Some(title) => format!("{title}. {body}"),
        None => body,
    }
}

impl Directive {
    pub fn of(view: &View, file: &str, parsed: &ParsedNote) -> Option<Self> {
        let note = &parsed.note;
        (note.frontmatter.word("type")? == "directive" && is_active(note)).then_some(())?;
        let words = opening(parsed).unwrap_or_else(|| note.title(file));
        Some(Self {
            path: file.into(),
            opening: Statement::read(&words),
            whole: Statement::read(&whole_text(parsed, &words)),
            paths: note.frontmatter.list("paths"),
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

    pub fn rule(&self) -> Rule {
        Rule::read(&self.words)
    }

    /// Whether nothing would be lost if `old` were kept in its place.
    pub fn repeats(&self, old: &Self) -> bool {
        self.paths == old.paths
            && [&old.whole, &old.opening].iter().any(|it| self.whole.repeats(it))
    }

    /// Whether it denies just what `old` says.
    pub fn reverses(&self, old: &Self) -> bool {
        self.opening.reverses(&old.opening)
    }

    /// Whether it holds wherever a rule of `project` would.
    pub fn covers(&self, project: Option<&str>) -> bool {
        self.project.is_none() && !self.private
            || self.project.as_deref().map(fold) == project.map(fold)
    }
}
