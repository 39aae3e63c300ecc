//! The part of a proposal that is a recipe: moves, and changes of type. It is carried out on the
//! vault as it is at acceptance, so it covers attachments, private notes and notes written meanwhile.

use rutter_context::{Cause, Error, View};
use rutter_core::note::Note;
use rutter_core::path;
use rutter_core::text::fold;
use rutter_records::{Fields, manifest};
use rutter_vault::settings::Role;
use rutter_vault::{Vault, settings};

use super::Proposal;
use crate::mending::{self, Moves};

/// The moves and changes of type that a proposal makes before it edits any file.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Migration {
    pub moves: Moves,
    /// Old and new values of `type`.
    pub retypes: Vec<(String, String)>,
}

impl Migration {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// `own` is the file of the proposal, which stays where it is.
    pub fn apply(&self, view: &mut View, own: &str) -> Result<(), Error> {
        if self.is_empty() {
            return Ok(());
        }
        #[expect(clippy::disallowed_methods, reason = "private notes move with their folder")]
        view.edit_whole(|view| self.apply_whole(view, own))
    }

    fn apply_whole(&self, view: &mut View, own: &str) -> Result<(), Error> {
        let (before, moves) = (view.afresh()?, self.with_private(view)?);
        mending::relocate_all(&before, view, &moves, own)?;
        let is_typed = |file: &str| {
            let origin = view.origin(file);
            path::is_markdown(file)
                && !path::is_proposal(file)
                && !before.vault.is_in(Role::Sources, origin)
                && !before.vault.is_in(Role::Ops, origin)
        };
        let retyped = view.notes_where(is_typed).filter_map(|(file, parsed)| {
            Some((file.to_owned(), self.retyped(file, &parsed.note, &parsed.text)?))
        });
        let retyped: Vec<_> = retyped.collect();
        retyped.into_iter().try_for_each(|(file, text)| view.put(&file, text))?;
        mending::renew_pins(&before, view)?;
        let is_other = |one: &Proposal| one.path != own && path::is_proposal(&one.path);
        for mut waiting in Proposal::waiting(&before).into_iter().filter(is_other) {
            let hash = waiting.hash();
            for file in &mut waiting.files {
                file.path = moves.of(&file.path);
                if let (None, Some(text)) = (&file.base, &mut file.text) {
                    *text = self
                        .retyped(&file.path, &Note::parse(&file.path, text), text)
                        .unwrap_or_else(|| text.clone());
                }
            }
            if waiting.hash() != hash {
                view.put(&moves.of(&waiting.path), waiting.to_text())?;
            }
        }
        Ok(())
    }

    /// `None` if its type stays, or its frontmatter cannot be edited.
    fn retyped(&self, file: &str, note: &Note, text: &str) -> Option<String> {
        let (kind, mut fields) = (fold(&note.frontmatter.text("type")?), Fields::default());
        fields.set("type", Some(self.retypes.iter().find(|(old, _)| *old == kind)?.1.as_str()));
        fields.apply(file, text).ok()
    }

    /// The moves, and for each folder the same within `private/`.
    fn with_private(&self, view: &View) -> Result<Moves, Error> {
        let (mut all, private) = (self.moves.clone(), view.vault.folder(Role::Private));
        for (from, to) in &self.moves.0 {
            if from.ends_with('/') != to.ends_with('/')
                || !may_move(&view.vault, from)
                || !may_move(&view.vault, to)
            {
                return Err(
                    Cause::PathRefused.error(format!("a proposal cannot move `{from}` to `{to}`"))
                );
            } else if !from.ends_with('/') {
                continue;
            }
            let names_it =
                |line: &str| line.trim_start_matches(['!', '/']).starts_with(from.as_str());
            if let Some(rules) = [".gitignore", ".rutterignore"].into_iter().find(|rules| {
                view.text(rules)
                    .is_some_and(|text| text.lines().any(names_it) && !text.contains(to.as_str()))
            }) {
                return Err(Cause::PathRefused
                    .error(format!("{rules} has a rule for {from}, which would not hold in {to}"))
                    .hint(format!("add the same rule for {to} first")));
            }
            all.0.push((format!("{private}/{from}"), format!("{private}/{to}")));
        }
        Ok(all)
    }

    pub fn to_sections(&self) -> String {
        let moves = self.moves.0.iter().map(|pair| ("Move", pair));
        let steps = moves.chain(self.retypes.iter().map(|pair| ("Retype", pair)));
        steps.map(|(verb, (from, to))| format!("\n## {verb} `{from}` to `{to}`\n")).collect()
    }

    /// Takes in a heading of [`to_sections`](Self::to_sections), and says whether it is one.
    pub fn read(&mut self, heading: &str) -> bool {
        let step = heading.trim_end().strip_suffix('`').and_then(|rest| rest.split_once(" `"));
        match step.and_then(|(verb, rest)| Some((verb, rest.split_once("` to `")?))) {
            Some(("Move", (from, to))) => self.moves.0.push((from.into(), to.into())),
            Some(("Retype", (from, to))) => self.retypes.push((from.into(), to.into())),
            _ => return false,
        }
        true
    }
}

fn may_move(vault: &Vault, place: &str) -> bool {
    let bare = place.trim_end_matches('/');
    let is_hidden = bare.split('/').any(|name| name.starts_with('.'))
        && !manifest::is_generated_path(vault, bare);
    let holds_ops = place.ends_with('/') && path::is_within(vault.folder(Role::Ops), bare);
    !bare.is_empty()
        && path::inside(bare).as_deref() == Some(bare)
        && !is_hidden
        && bare != settings::FILE_NAME
        && !vault.is_private(bare)
        && !holds_ops
}
