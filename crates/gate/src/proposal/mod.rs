//! A proposal: whole new texts, and the hashes of those that they replace. How it is made from a
//! view, found in the inbox, and laid over the vault again.

mod following;
mod format;
mod migration;

use rutter_context::view::places;
use rutter_context::{Cause, Content, Context, Error, View, project, require_unchanged};
use rutter_core::frontmatter::Frontmatter;
use rutter_core::note::Note;
use rutter_core::text::{one_line, slice, truncate};
use rutter_core::{hash, path};
use rutter_records::manifest;
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk, settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{generated, mending};

pub use migration::Migration;

const ID_LENGTH: usize = 8;
pub(crate) const HASH_LENGTH: usize = 16;

/// What sort of change a proposal is. `[policy] accept` lists these by name.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ProposalKind {
    Note,
    Directive,
    Task,
    /// The result of a work order.
    Publication,
    /// A change to notes that exist.
    #[default]
    Edit,
    Upkeep,
    /// An observation or a tension, for `rethink`.
    Observation,
    /// A project's page, brought up to date.
    Project,
    /// A change to the vault's own design, or an upgrade.
    Evolution,
    /// A note that someone put in the inbox.
    Capture,
}

impl ProposalKind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A change that waits in the inbox for a decision.
pub struct Proposal {
    pub id: String,
    pub kind: ProposalKind,
    pub title: String,
    pub actor: String,
    pub created: String,
    pub project: Option<String>,
    pub order: Option<String>,
    /// Why it is proposed, if its title does not say.
    pub reason: Option<String>,
    pub gist: String,
    /// It comes before the changes to `files`.
    pub migration: Migration,
    pub files: Vec<FileEdit>,
    /// Where it lies in the vault.
    pub path: String,
}

/// One file's part in a proposal.
#[derive(Debug, PartialEq, Eq)]
pub struct FileEdit {
    pub path: String,
    /// The hash of the text that it replaces; absent for a new file.
    pub base: Option<String>,
    /// Absent to delete the file.
    pub text: Option<String>,
}

/// Why some changes are asked for.
#[derive(Default)]
pub struct Intent {
    pub kind: ProposalKind,
    pub title: String,
    /// What is claimed, by which a rejected proposal is known again. By default, the new text.
    pub gist: Option<String>,
    pub project: Option<String>,
    /// The work order that this answers.
    pub order: Option<String>,
    /// Why it is proposed, if the title does not say.
    pub reason: Option<String>,
    /// It quotes sessions, so it waits where git does not look, and always for a person.
    pub on_device: bool,
    /// rutter thought of it, not whoever ran the command.
    pub is_rutters: bool,
    /// Bookkeeping to write together with the proposal: each file's text, or none to delete it.
    pub records: Vec<(String, Option<String>)>,
    /// What has been applied to the view before its other changes.
    pub migration: Migration,
    pub dry_run: bool,
}

impl Intent {
    pub fn new(kind: ProposalKind, title: impl Into<String>) -> Self {
        Self { kind, title: title.into(), ..Self::default() }
    }
}

/// Of the text, not the bytes, so that it holds in a clone with other line ends.
pub(crate) fn hash_of(text: &str) -> String {
    hash::short(text.as_bytes(), HASH_LENGTH)
}

impl Proposal {
    pub fn of(cx: &Context<'_>, view: &View, intent: Intent) -> Result<Self, Error> {
        #[expect(clippy::disallowed_methods, reason = "a proposal holds the whole change")]
        let view = &view.whole();
        let mut migrated = (!intent.migration.is_empty()).then(|| view.afresh()).transpose()?;
        migrated.iter_mut().try_for_each(|migrated| intent.migration.apply(migrated, ""))?;
        let mut files = Vec::new();
        // A file that is moved and then deleted is not on the disk either, and so is no change.
        let arrivals = migrated.iter().flat_map(View::moves).filter(|(to, _)| !view.exists(to));
        let deleted = arrivals.filter_map(|(to, _)| Some((to, view.change_of(to)?)));
        let changes: std::collections::BTreeMap<_, _> = view.changes().chain(deleted).collect();
        for (path, change) in changes.into_iter().filter(|(path, _)| !generated::is_at(view, path))
        {
            let old =
                migrated.as_ref().map_or_else(|| change.old_text(), |before| before.text(path));
            if migrated.is_some() && old == view.text(path) {
                continue;
            } else if matches!(change.new, Content::Bytes(_))
                || !may_propose(&view.vault, intent.kind, path)
            {
                return Err(Cause::PathRefused
                    .error(format!("a proposal cannot change {path}"))
                    .hint("the user can run this command"));
            }
            let base = old.map(|old| hash_of(&old));
            files.push(FileEdit { path: path.into(), base, text: view.text(path) });
        }
        if files.is_empty() && intent.migration.is_empty() {
            return Err(Cause::PathRefused
                .error("this changes only text that rutter generates")
                .hint("change the notes that it is generated from"));
        }
        let all_text = || {
            let text =
                |file: &FileEdit| file.path.clone() + file.text.as_deref().unwrap_or_default();
            files.iter().map(text).collect()
        };
        let gist = hash_of(&intent.gist.unwrap_or_else(all_text));
        let id = disk::random_id(ID_LENGTH);
        // Receipts keep a file's name, and must hold no word of a session that is later forgotten.
        let name = if intent.on_device { intent.kind.name() } else { intent.title.clone() };
        let private = intent.on_device || files.iter().any(|file| view.is_private(&file.path));
        let folder = project::folder(view.vault_on_disk(), Role::Inbox, private);
        Ok(Self {
            path: format!("{folder}/{}{}", path::portable_stem(&name, &id), path::PROPOSAL_ENDING),
            id,
            kind: intent.kind,
            title: one_line(&intent.title),
            actor: if intent.is_rutters { "rutter" } else { cx.actor() }.into(),
            created: format!("{:.3}", cx.now()),
            project: intent.project,
            order: intent.order,
            reason: intent.reason,
            gist,
            migration: intent.migration,
            files,
        })
    }

    /// Writes it into the inbox of `view`, in place of an earlier version.
    pub fn save(&self, view: &mut View) -> Result<(), Error> {
        view.change(&self.path, Content::Text(self.to_text()))
    }

    /// The changes to files that the caller may read.
    pub fn shown_files<'a>(&'a self, view: &'a View) -> impl Iterator<Item = &'a FileEdit> {
        self.files.iter().filter(|file| !view.hides(&file.path))
    }

    /// Each file of the inbox that the caller may read, with its proposal or why that cannot be
    /// read. Oldest first.
    pub fn all(view: &View) -> Vec<(String, Result<Self, Error>)> {
        #[expect(clippy::disallowed_methods, reason = "a proposal is judged by what it changes")]
        let (shown, view) = (view, &view.whole());
        let folders =
            [false, true].map(|private| project::folder(&view.vault, Role::Inbox, private));
        let mut files: Vec<String> =
            folders.iter().flat_map(|folder| view.files_in(folder)).collect();
        files.extend(
            view.note_paths().filter(|file| view.vault.is_in(Role::Inbox, file)).map(Into::into),
        );
        files
            .retain(|file| path::is_note(file) && !path::stem(file).eq_ignore_ascii_case("readme"));
        files.sort();
        files.dedup();
        let read = |file: String| {
            let Some(text) = view.text(&file) else {
                let error = Cause::FileUnreadable.error(format!("{file} cannot be read as text"));
                return view.exists(&file).then_some((file, Err(error)));
            };
            let parsed = if path::is_proposal(&file) {
                Self::parse(&file, &text)
            } else {
                Ok(Self::of_capture(&file, text))
            };
            Some((file, parsed))
        };
        let may_read = |(file, parsed): &(String, Result<Self, Error>)| {
            !shown.hides(file)
                || shown.text(file).is_some()
                || path::is_proposal(file) && parsed.as_ref().is_ok_and(|one| one.is_callers(view))
        };
        let mut all: Vec<_> = files.into_iter().filter_map(read).filter(may_read).collect();
        all.sort_by_key(|(_, parsed)| {
            parsed.as_ref().map(|one| one.created.clone()).unwrap_or_default()
        });
        all
    }

    /// Whether the caller may read it, although it lies in private/. What was mined in an open project
    /// is there only so that it does not sync yet.
    pub(crate) fn is_callers(&self, view: &View) -> bool {
        let is_private = self.files.iter().any(|file| view.is_private(&file.path));
        view.reader().may_read_work(is_private, self.project.as_deref())
    }

    /// Refuses if it no longer has the hash that was `seen`.
    pub fn require_hash(&self, seen: Option<&str>) -> Result<(), Error> {
        require_unchanged(&self.id, seen, &self.hash())
    }

    /// Those that can be read.
    pub fn waiting(view: &View) -> Vec<Self> {
        Self::all(view).into_iter().filter_map(|(_, parsed)| parsed.ok()).collect()
    }

    /// The id of the inbox's file at `path`, even if it cannot be read.
    pub fn id_at(path: &str) -> String {
        let named = path
            .strip_suffix(path::PROPOSAL_ENDING)
            .and_then(|rest| rest.rsplit(['-', '/']).next());
        named.map_or_else(|| hash::short(path.as_bytes(), ID_LENGTH), Into::into)
    }

    fn of_capture(path: &str, text: String) -> Self {
        let note = Note::parse(path, &text);
        Self {
            id: Self::id_at(path),
            kind: ProposalKind::Capture,
            title: note.title(path),
            actor: "user".into(),
            created: note.date(path).map(|date| date.to_string()).unwrap_or_default(),
            project: note.frontmatter.text("project"),
            order: None,
            reason: None,
            gist: hash_of(&text),
            migration: Migration::default(),
            files: vec![FileEdit { path: path.into(), base: None, text: Some(text) }],
            path: path.into(),
        }
    }

    /// The words of its one new note; else the files that it changes.
    pub fn summary(&self, view: &View) -> String {
        match &self.files[..] {
            [FileEdit { base: None, text: Some(text), .. }] => {
                slice(text, Frontmatter::parse(text).body_start..text.len()).trim().into()
            }
            _ => {
                let paths = self.shown_files(view).map(|file| file.path.as_str());
                let named = paths.filter(|file| path::is_note(file));
                truncate(&named.collect::<Vec<_>>().join(", "), 400).into_owned()
            }
        }
    }

    /// Makes the changes in `view`, unless a target has been edited since they were proposed.
    pub fn stage(&self, view: &mut View) -> Result<(), Error> {
        #[expect(clippy::disallowed_methods, reason = "a proposal is applied whole")]
        view.edit_whole(|view| self.stage_whole(view))
    }

    fn stage_whole(&self, view: &mut View) -> Result<(), Error> {
        if self.kind == ProposalKind::Capture {
            let folder =
                project::folder(&view.vault, Role::Notes, view.vault.is_private(&self.path));
            let to = path::join(&folder, path::file_name(&self.path)).unwrap_or_default();
            return mending::relocate(view, &self.path, &to);
        }
        self.migration.apply(view, &self.path)?;
        let mut clashes = Vec::new();
        // What goes comes first, since a new file may have its name in another letter case.
        let (gone, others): (Vec<_>, Vec<_>) = self.files.iter().partition(|it| it.text.is_none());
        for FileEdit { path, base, text } in gone.into_iter().chain(others) {
            if !may_propose(&view.vault, self.kind, path) {
                let message = format!("a proposal cannot change `{path}`");
                let hint =
                    "it may change the vault's notes, rows and settings; nothing was changed";
                return Err(Cause::PathRefused.error(message).hint(hint));
            }
            if let Some(text) = text.as_ref().filter(|_| base.is_none() && view.is_vacated(path)) {
                view.put(path, text.clone())?;
                continue;
            }
            let is_claim = !matches!(
                self.kind,
                ProposalKind::Edit | ProposalKind::Evolution | ProposalKind::Upkeep
            );
            if is_claim
                && path::is_markdown(path)
                && text.as_ref().is_some_and(|it| it.trim().is_empty())
            {
                return Err(Cause::CheckFailed
                    .error(format!("{} would be empty", view.names([path.as_str()])))
                    .hint("write something in it, or reject the proposal"));
            }
            let now = view.text(path);
            let is_untouched = match base {
                Some(_) => now.as_deref().map(hash_of) == *base,
                None => !view.exists(path),
            };
            match text {
                _ if now == *text && view.exists(path) == text.is_some() => {}
                _ if !is_untouched => clashes.push(path.as_str()),
                Some(text) => view.put(path, text.clone())?,
                None => view.remove(path)?,
            }
        }
        if clashes.is_empty() && self.kind == ProposalKind::Evolution {
            return view.follow_settings();
        } else if clashes.is_empty() {
            self.mark_move(view);
            return Ok(());
        }
        let again = self.order.as_ref().map_or("propose it again".into(), |order| {
            format!("answer `rutter work show {order}` again")
        });
        let message = format!("{} changed after {} was proposed", view.names(clashes), self.id);
        let hint =
            format!("nothing was changed; {again}, or take that section out of {}", self.path);
        Err(Cause::Conflict.error(message).hint(hint))
    }

    /// Treats one deleted and one new note as a move, since a proposal's file does not record moves.
    fn mark_move(&self, view: &mut View) {
        let notes = || self.files.iter().filter(|file| path::is_note(&file.path));
        let gone: Vec<_> = notes().filter(|file| file.text.is_none()).collect();
        let new: Vec<_> = notes().filter(|file| file.base.is_none()).collect();
        if let ([from], [to]) = (&gone[..], &new[..]) {
            view.mark_as_moved(&from.path, &to.path);
        }
    }
}

fn may_propose(vault: &Vault, kind: ProposalKind, file: &str) -> bool {
    let is_in = |role| vault.is_in(role, file);
    let is_work = |folder| {
        [false, true]
            .iter()
            .any(|&private| path::is_within(file, &places::records(vault, folder, private)))
    };
    let is_hidden =
        file.split('/').any(|name| name.starts_with('.')) && vault.role_of(file).is_none();
    let is_content = path::is_note(file) && !path::is_proposal(file)
        || path::is_rows(file) && (is_in(Role::Facts) || is_in(Role::Graph))
        || file.ends_with(".json") && ["sources", "queue", "batches"].into_iter().any(is_work)
        || file == settings::FILE_NAME;
    path::inside(file).is_some_and(|tidy| tidy == file)
        && (is_content && !is_hidden
            || kind == ProposalKind::Evolution && manifest::is_generated_path(vault, file))
        && !file.contains('\n')
}
