//! `note mv`: moves a file, and mends every link and citation that the move would break.

use rutter_context::{Cause, Cx, Error, Op, Publish, View};
use rutter_core::path;
use rutter_core::text::fold;
use rutter_gate::{Gate, Intent, Outcome, ProposalKind, mending, notes};
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::Deserialize;

/// Move or rename a note or an attachment, and mend every link and citation to it
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Move {
    /// A note's path or name
    from: String,
    /// A path in the vault, a folder, or only a new name
    to: String,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
}

impl Op for Move {
    const NAME: &'static str = "note mv";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let vault = cx.writable_vault()?;
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let from = notes::find(cx, &view, &self.from)?;
        let to = destination(&view, &from, &self.to)?;
        if from == rutter_vault::settings::FILE_NAME || vault.locate(&from)?.is_symlink() {
            return Err(Cause::PathRefused.error(format!(
                "{from} is the vault's settings or a symbolic link, and is not moved"
            )));
        }
        mending::relocate(&mut view, &from, &to)?;
        let leftovers = [still_naming(&view, &from, &to), unread(&view)];
        let intent = Intent::new(ProposalKind::Edit, format!("Move {from} to {to}"));
        let mut outcome = gate.edit(view, Intent { dry_run: self.dry_run, ..intent })?;
        outcome.notices.extend(leftovers.into_iter().flatten());
        Ok(outcome)
    }
}

fn unread(view: &View) -> Option<String> {
    let files = view.unread();
    let number = rutter_core::text::count(files.len(), "file");
    let first = files.first()?;
    Some(format!("no link was mended in {number} that could not be read, such as {first}"))
}

/// Names in prose, in queries or in schemas are no links, and are only pointed out.
fn still_naming(view: &View, from: &str, to: &str) -> Option<String> {
    const NAMED: usize = 5;
    const KINDS: [&str; 6] = [".md", ".base", ".canvas", ".yaml", ".yml", ".json"];
    let marks = match path::file_name(from) == path::file_name(to) {
        true => vec![format!("\"{from}")],
        false => vec![
            path::file_name(from).to_owned(),
            format!("link(\"{}\"", path::stem(from)),
            format!("[[{}]]", path::stem(from)),
        ],
    };
    let is_free = |text: &str, mark: &String| {
        text.match_indices(mark.as_str()).any(|(at, _)| {
            !text.get(..at).unwrap_or_default().ends_with(|c: char| c.is_alphanumeric() || c == '-')
        })
    };
    let is_namesake =
        view.paths().any(|file| file != to && path::file_name(file) == path::file_name(from));
    let files = view.paths().filter(|file| {
        !is_namesake
            && KINDS.iter().any(|kind| file.ends_with(kind))
            && !view.vault.is_in(Role::Ops, file)
            && !view.vault.is_private(file)
    });
    let files: Vec<&str> = files
        .filter(|file| {
            view.text(file).is_some_and(|text| marks.iter().any(|mark| is_free(&text, mark)))
        })
        .collect();
    let number = rutter_core::text::count(files.len(), "file");
    let some = files[..files.len().min(NAMED)].join(", ");
    (!files.is_empty())
        .then(|| format!("the old name is still in {number}, outside any link: {some}"))
}

fn destination(view: &View, from: &str, given: &str) -> Result<String, Error> {
    let refuse = |reason: &str| Cause::PathRefused.error(format!("`{given}` {reason}"));
    let tidy = path::inside(given).ok_or_else(|| refuse("lies outside the vault"))?;
    let extension = path::file_name(from).rsplit_once('.');
    let extension = extension.map(|(_, end)| format!(".{end}")).unwrap_or_default();
    let to = if given.ends_with('/') || view.vault.root().join(&tidy).is_dir() {
        path::join(&tidy, path::file_name(from))
    } else {
        let is_whole =
            fold(&tidy).ends_with(&fold(&extension)) || path::is_note(&tidy) && path::is_note(from);
        let name = if is_whole { tidy } else { tidy + &extension };
        path::join(if given.contains('/') { "" } else { path::parent(from) }, &name)
    };
    let is_hidden = |to: &String| {
        to.split('/').any(|name| name.starts_with('.')) && view.vault.role_of(to).is_none()
    };
    to.filter(|to| path::is_portable(to) && !is_hidden(to))
        .ok_or_else(|| refuse("is hidden, or a name that some system or link cannot hold"))
}
