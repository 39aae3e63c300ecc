//! A result's pages: their fields, their place, and their names.

use rutter_context::{kinds, project};
use rutter_core::finding::Code;
use rutter_core::path;
use rutter_core::text::{fold, slug};
use rutter_gate::MODALITIES;
use rutter_vault::settings::Role;
use rutter_work::occurs;

use super::Judge;
use crate::page::PageText;
use crate::result::{Claim, EPISTEMIC, Page, VISIBILITIES};

impl Judge<'_> {
    pub fn page(&mut self, at: &str, page: &Page, is_capability: bool) {
        let (file, order) = (self.inputs.place(self.view, page), self.inputs.order);
        let is_placed = self.path(at, page, &file);
        let (is_new, is_stale) =
            (!self.view.exists(&file), self.inputs.stale.pages.contains_key(&file));
        if is_new {
            self.text(at, "title", &page.title);
        }
        if is_new || is_stale || !page.description.is_empty() {
            self.text(at, "description", &page.description);
        }
        if is_new && !is_capability || page.modality.is_some() {
            self.choice(at, "modality", page.modality.as_deref(), &MODALITIES);
        }
        let status = page.epistemic_status.as_deref().or(Some(EPISTEMIC[0]));
        self.choice(at, "epistemic_status", status, &EPISTEMIC);
        let visibility = self.inputs.visibility(self.view, page);
        self.choice(at, "visibility", Some(visibility), &VISIBILITIES);
        if visibility != "private" && (order.private || self.view.vault.is_private(&page.path)) {
            let message = "the source or the path is private, so `visibility` must be private";
            self.faults.add(Code::PRIVATE_LEAK, at, message);
        } else if visibility == "project" && order.project.is_none() && is_new {
            let message =
                "the source belongs to no project, so `visibility` must be global or private";
            self.faults.add(Code::FIELD_INVALID, at, message);
        }
        if page.claims.is_empty() && page.conflicts.is_empty() && !is_stale {
            self.faults.add(Code::FIELD_MISSING, at, "`claims` is required");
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
        for words in &page.withdraw {
            let is_one = known.claims().filter(|claim| occurs(words, claim)).count() == 1;
            let message = format!(
                "\"{words}\" under `withdraw` must be words of exactly one claim of the page"
            );
            self.faults.require(is_one, Code::FIELD_INVALID, at, message);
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
        let kind = self.view.note(file).and_then(|parsed| parsed.note.frontmatter.text("type"));
        let is_rule = kind.is_some_and(|kind| fold(&kind) == "directive");
        let twins =
            self.lesson.all_pages().filter(|(_, one, _)| fold(&one.path) == fold(&page.path));
        let reason = match () {
            () if !is_tidy => "lies outside the vault, or is not a plain path from its root".into(),
            () if !is_note || is_hidden || !file.ends_with(".md") => {
                format!("is not a .md file below {}/", vault.folder(Role::Notes))
            }
            () if !path::is_portable(file) => {
                "is a name that some system or link cannot hold".into()
            }
            () if is_taken || is_rule => "is kept for a generated page or a standing rule".into(),
            () if twins.count() > 1 => "is given twice".into(),
            () => return true,
        };
        self.faults.add(Code::PATH_REFUSED, at, format!("`{}` {reason}", page.path));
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
            let project = parsed.note.frontmatter.text("project");
            let is_ours = project.is_none() || project == self.inputs.order.project;
            if is_new && is_namesake && is_ours && vault.is_in(Role::Notes, other) {
                let message = format!(
                    "{other} has this title or name; give that path to add to it, or choose \
                         another"
                );
                self.faults.add(Code::PAGE_TWIN, at, message);
            }
            let names = parsed.note.aliases().into_iter().chain([title, path::stem(other).into()]);
            let names: Vec<String> = names.map(|name| fold(&name)).collect();
            for alias in page.aliases.iter().filter(|alias| names.contains(&fold(alias))) {
                self.faults.add(
                    Code::ALIAS_SHARED,
                    at,
                    format!("the alias `{alias}` names {other}"),
                );
            }
        }
        let lesson = self.lesson;
        for (_, other, _) in lesson.all_pages().take_while(|(_, other, _)| other.path != page.path)
        {
            let names: Vec<String> = other.aliases.iter().map(|name| fold(name)).collect();
            for alias in page.aliases.iter().filter(|alias| names.contains(&fold(alias))) {
                let message = format!("the alias `{alias}` is given to {} too", other.path);
                self.faults.add(Code::ALIAS_SHARED, at, message);
            }
        }
    }

    fn family(&mut self, at: &str, file: &str, is_capability: bool) {
        let vault = &self.view.vault;
        let private = format!("{}/", vault.folder(Role::Private));
        let open = |folder: &str| {
            folder.strip_prefix(&private).unwrap_or(folder).trim_end_matches('/').to_owned()
        };
        let folder = open(path::parent(file));
        let notes = project::folder(vault, Role::Notes, false);
        let is_known = folder == notes
            || is_capability && path::join(&notes, "capabilities").is_some_and(|own| own == folder)
            || self.view.note_paths().any(|other| path::is_within(&open(other), &folder));
        if !is_known && !self.lesson.families.iter().any(|family| open(&family.folder) == folder) {
            let message = format!(
                "{folder}/ is a new family of pages: give its reason under `families`, or use \
                     a folder that exists"
            );
            self.faults.add(Code::FAMILY_UNEXPLAINED, at, message);
        }
    }
}
