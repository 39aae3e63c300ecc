//! A result's pages: their fields, their place, and their names.

use rutter_context::{kinds, project};
use rutter_core::path;
use rutter_core::text::{fold, slug};
use rutter_gate::MODALITIES;
use rutter_vault::settings::Role;
use rutter_work::occurs;

use super::Judge;
use crate::page::PageText;
use crate::result::{Claim, EPISTEMIC, Page, VISIBILITIES};

impl Judge<'_> {
    pub(super) fn page(&mut self, at: &str, page: &Page, is_capability: bool) {
        let (file, order) = (self.job.place(self.view, page), self.job.order);
        let is_placed = self.path(at, page, &file);
        let is_new = !self.view.exists(&file);
        if is_new {
            self.text(at, "title", &page.title);
        }
        if is_new || self.job.stale.pages.contains_key(&file) || !page.description.is_empty() {
            self.text(at, "description", &page.description);
        }
        if is_new && !is_capability || page.modality.is_some() {
            self.choice(at, "modality", page.modality.as_deref(), &MODALITIES);
        }
        self.choice(
            at,
            "epistemic_status",
            page.epistemic_status.as_deref().or(Some(EPISTEMIC[0])),
            &EPISTEMIC,
        );
        let visibility = self.job.visibility(self.view, page);
        self.choice(at, "visibility", Some(visibility), &VISIBILITIES);
        if visibility != "private" && (order.private || self.view.vault.is_private(&page.path)) {
            self.fault(
                "private-leak",
                at,
                "the source or the path is private, so `visibility` must be private",
            );
        } else if visibility == "project" && order.project.is_none() && is_new {
            self.fault(
                "field-invalid",
                at,
                "the source belongs to no project, so `visibility` must be global or private",
            );
        }
        if page.claims.is_empty()
            && page.conflicts.is_empty()
            && !self.job.stale.pages.contains_key(&file)
        {
            self.fault("field-missing", at, "`claims` is required");
        }
        for (name, claims) in [("claims", &page.claims), ("conflicts", &page.conflicts)] {
            for (index, Claim { text, spans, quote, heading }) in claims.iter().enumerate() {
                let at = format!("{at}.{name}[{index}]");
                self.statement(&at, ("text", text), spans, quote.as_deref());
                heading
                    .iter()
                    .filter(|heading| !heading.is_empty())
                    .for_each(|heading| self.text(&at, "heading", heading));
            }
        }
        page.aliases.iter().chain(&page.tags).for_each(|name| self.text(at, "aliases, tags", name));
        let known = PageText::read(self.view.text(&file).unwrap_or_default());
        for words in page
            .withdraw
            .iter()
            .filter(|words| known.claims().filter(|claim| occurs(words, claim)).count() != 1)
        {
            self.fault(
                "field-invalid",
                at,
                format!(
                    "\"{words}\" under `withdraw` must be words of exactly one claim of the page"
                ),
            );
        }
        if is_placed {
            self.names(at, page, &file, is_new);
            self.family(at, &file, is_capability);
        }
    }

    fn path(&mut self, at: &str, page: &Page, file: &str) -> bool {
        let vault = &self.view.vault;
        let is_tidy = path::inside(&page.path).is_some_and(|tidy| tidy == page.path)
            && vault.locate(file).is_ok();
        let is_hidden = page.path.split('/').any(|name| name.starts_with('.'));
        let is_note = vault.is_in(Role::Notes, file)
            && vault.role_of(file).is_none_or(|role| role == Role::Notes);
        let is_taken = kinds::is_charter(file)
            || kinds::is_house_rules(path::file_name(file))
            || kinds::is_reserved(file)
            || path::is_proposal(file);
        let is_rule = self
            .view
            .note(file)
            .and_then(|parsed| parsed.note.frontmatter.text("type"))
            .is_some_and(|kind| fold(&kind) == "directive");
        let reason = match () {
            () if !is_tidy => "lies outside the vault, or is not a plain path from its root".into(),
            () if !is_note || is_hidden || !file.ends_with(".md") => {
                format!("is not a .md file below {}/", vault.folder(Role::Notes))
            }
            () if !path::is_portable(file) => {
                "is a name that some system or link cannot hold".into()
            }
            () if is_taken || is_rule => "is kept for a generated page or a standing rule".into(),
            () if self
                .lesson
                .all_pages()
                .filter(|(_, other, _)| fold(&other.path) == fold(&page.path))
                .count()
                > 1 =>
            {
                "is given twice".into()
            }
            () => return true,
        };
        self.fault("path-refused", at, format!("`{}` {reason}", page.path));
        false
    }

    /// A new page must not be the twin of another, and an alias has one owner.
    fn names(&mut self, at: &str, page: &Page, file: &str, is_new: bool) {
        let (view, vault) = (self.view, &self.view.vault);
        let is_peer = |other: &str| {
            other != file
                && vault.is_curated(other)
                && path::is_markdown(other)
                && vault.is_private(other) == vault.is_private(file)
                && !vault.is_in(Role::Sources, other)
        };
        for (other, parsed) in
            view.notes_where(is_peer).filter(|(_, parsed)| !parsed.note.is_superseded())
        {
            let title = parsed.note.title(other);
            let is_namesake = slug(&title) == slug(&page.title) || slug(other) == slug(file);
            let is_ours = parsed
                .note
                .frontmatter
                .text("project")
                .is_none_or(|project| Some(project) == self.job.order.project);
            if is_new && is_namesake && is_ours && vault.is_in(Role::Notes, other) {
                self.fault(
                    "page-twin",
                    at,
                    format!(
                        "{other} has this title or name; give that path to add to it, or choose \
                         another"
                    ),
                );
            }
            let names: Vec<String> = parsed
                .note
                .aliases()
                .into_iter()
                .chain([title, path::stem(other).into()])
                .map(|name| fold(&name))
                .collect();
            for alias in page.aliases.iter().filter(|alias| names.contains(&fold(alias))) {
                self.fault("alias-shared", at, format!("the alias `{alias}` names {other}"));
            }
        }
        let lesson = self.lesson;
        for (_, other, _) in lesson.all_pages().take_while(|(_, other, _)| other.path != page.path)
        {
            for alias in page
                .aliases
                .iter()
                .filter(|alias| other.aliases.iter().any(|theirs| fold(theirs) == fold(alias)))
            {
                self.fault(
                    "alias-shared",
                    at,
                    format!("the alias `{alias}` is given to {} too", other.path),
                );
            }
        }
    }

    fn family(&mut self, at: &str, file: &str, is_capability: bool) {
        let vault = &self.view.vault;
        let open = |folder: &'_ str| {
            folder
                .strip_prefix(&format!("{}/", vault.folder(Role::Private)))
                .unwrap_or(folder)
                .trim_end_matches('/')
                .to_owned()
        };
        let folder = open(path::parent(file));
        let notes = project::folder(vault, Role::Notes, false);
        let is_known = folder == notes
            || is_capability && path::join(&notes, "capabilities").is_some_and(|own| own == folder)
            || self.view.note_paths().any(|other| path::is_within(&open(other), &folder));
        if !is_known && !self.lesson.families.iter().any(|family| open(&family.folder) == folder) {
            self.fault(
                "family-unexplained",
                at,
                format!(
                    "{folder}/ is a new family of pages: give its reason under `families`, or use \
                     a folder that exists"
                ),
            );
        }
    }
}
