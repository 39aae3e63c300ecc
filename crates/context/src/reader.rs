//! The one place that decides what the caller may read. Views, the archive, the indexes and
//! citations each hold a [`Reader`], and act as if what it denies were not there.

use crate::identity::Identity;
use crate::policy::Policy;
use crate::project;
use rutter_vault::{disk, git};
use serde_json::Value;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use rutter_core::note::Note;
use rutter_core::path;
use rutter_core::text::fold;
use rutter_index::read_note;
use rutter_vault::Vault;
use rutter_vault::git::Repo;
use rutter_vault::settings::Role;
use rutter_vault::walk::Listing;

use crate::environment::TIMEOUT;
use crate::kept_names;
use crate::kinds::Fields;
use crate::project::Projects;
use crate::scope::AccessScope;

/// Where a caller stands, as far as can be told without running git.
pub(crate) enum Position {
    /// A person outside any project, anyone inside the vault, or rutter's own upkeep.
    Unrestricted,
    /// In this checkout, or an agent in none.
    Checkout(Option<PathBuf>),
    /// On behalf of the project with this name, or of none.
    Project(Option<String>),
}

/// What one caller may read of one vault, and of the sessions that are recorded for it.
#[derive(Clone)]
pub struct Reader(Arc<State>);

/// Each part is worked out when something private first needs it, since hooks must be quick.
struct State {
    root: Option<PathBuf>,
    position: Position,
    /// Where the names of projects without a page are kept.
    names: Option<PathBuf>,
    vault: OnceLock<Option<Vault>>,
    projects: OnceLock<Projects>,
    privacy: OnceLock<AccessScope>,
    scope: OnceLock<AccessScope>,
    sources: OnceLock<HashMap<String, Vec<(String, String)>>>,
    files: Mutex<HashMap<String, bool>>,
    /// By a folder outside the vault: whether it lies in a private repository, and may be read.
    folders: Mutex<HashMap<PathBuf, (bool, bool)>>,
}

impl Reader {
    /// `vault` is opened from `root` if it is not given.
    pub(crate) fn new(
        root: Option<&Path>,
        vault: Option<&Vault>,
        position: Position,
        data: Option<PathBuf>,
    ) -> Self {
        let names = data.map(|data| data.join(kept_names::FOLDER));
        let vault = vault.map_or_else(OnceLock::new, |vault| Some(vault.clone()).into());
        let (projects, privacy, scope, sources, files, folders) = Default::default();
        let root = root.map(Into::into);
        Self(Arc::new(State {
            root,
            position,
            names,
            vault,
            projects,
            privacy,
            scope,
            sources,
            files,
            folders,
        }))
    }

    fn vault(&self) -> Option<&Vault> {
        self.0.vault.get_or_init(|| Vault::open(self.0.root.as_ref()?).ok()).as_ref()
    }

    fn projects(&self) -> &Projects {
        self.0.projects.get_or_init(|| self.vault().map(Projects::load).unwrap_or_default())
    }

    /// The caller's project. For a checkout, this runs git.
    pub fn scope(&self) -> &AccessScope {
        let (vault, projects) = (self.vault(), self.projects());
        self.0.scope.get_or_init(|| match (&self.0.position, vault) {
            (Position::Project(name), Some(vault)) => {
                AccessScope::of_named(vault, projects, name.as_deref())
            }
            (Position::Checkout(Some(root)), _) => {
                let repo = Repo::discover(root, Instant::now() + TIMEOUT);
                let project = repo.as_ref().and_then(|repo| projects.of_repo(repo));
                let pageless = repo.as_ref().filter(|_| project.is_none()).map(Identity::of);
                let name =
                    pageless.map(|it| kept_names::among(self.0.names.as_deref(), projects, &it));
                AccessScope::of_session(vault, projects, project.as_ref(), repo.as_ref())
                    .with_name(name)
            }
            _ => AccessScope::of_session(vault, projects, None, None),
        })
    }

    pub fn is_unrestricted(&self) -> bool {
        matches!(self.0.position, Position::Unrestricted)
    }

    /// The vault, if `file` is private in it and the caller is restricted.
    fn guarding(&self, file: &str) -> Option<&Vault> {
        (!self.is_unrestricted()).then(|| self.vault())?.filter(|vault| vault.is_private(file))
    }

    /// For a note whose frontmatter is at hand. A private proposal may hold several projects'
    /// notes, so only the gate shows parts of it.
    pub fn may_read(&self, note: &str, fields: &Fields) -> bool {
        let Some(vault) = self.guarding(note) else { return true };
        let may_be_source = vault.is_in(Role::Sources, note) || path::is_pdf(note);
        let owner = may_be_source.then(|| self.owners_of_sources(vault).get(note));
        !path::is_proposal(note)
            && self.scope().may_read(vault, note, owner.flatten().map_or(fields, Vec::as_slice))
    }

    /// A source is kept as it came, so only its record says whose it is.
    fn owners_of_sources(&self, vault: &Vault) -> &HashMap<String, Vec<(String, String)>> {
        let owner = |file: PathBuf| {
            let record: Value = serde_json::from_str(&read_note(&file).ok()?).ok()?;
            let project = ("project".to_owned(), fold(record["project"].as_str()?));
            let original = record["original"].as_str().filter(|file| path::is_pdf(file));
            let files = record["path"].as_str().into_iter().chain(original);
            Some(Vec::from_iter(files.map(|file| (file.to_owned(), vec![project.clone()]))))
        };
        let folder = vault.root().join(project::folder(vault, Role::Ops, true)).join("sources");
        self.0
            .sources
            .get_or_init(|| disk::list(&folder).into_iter().filter_map(owner).flatten().collect())
    }

    /// Whether the text of a PDF may be read, if its name may. A PDF cannot say whose it is, so a
    /// private one that nothing ties to the caller's project may be another's.
    pub fn may_open_pdf(&self, location: &Path) -> bool {
        let inside = self.0.root.as_ref().and_then(|root| location.strip_prefix(root).ok());
        let file = inside.unwrap_or(Path::new("")).to_string_lossy().replace('\\', "/");
        self.guarding(&file).is_none_or(|vault| {
            let fields = self.owners_of_sources(vault).get(&file).map_or(&[][..], Vec::as_slice);
            self.scope().is_surely_open(vault, &file, fields)
        })
    }

    /// For any file of the vault as it is on disk.
    pub fn may_read_file(&self, file: &str) -> bool {
        let Some(vault) = self.guarding(file) else { return true };
        let known = || self.0.files.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = known().get(file).copied();
        earlier.unwrap_or_else(|| {
            let location = vault.locate(file).ok().filter(|location| location.exists());
            let verdict = location.is_none_or(|at| self.may_read_text(file, read_note(&at).ok()));
            known().insert(file.into(), verdict);
            verdict
        })
    }

    /// For a file that was reached by way of another folder, such as a collection's.
    pub fn may_read_at(&self, location: &Path) -> bool {
        if matches!(&self.0.position, Position::Checkout(Some(own)) if self.0.root.as_ref().is_none_or(|root| !location.starts_with(root)) && location.starts_with(own) && git::checkout_around(location) == Some(own))
        {
            return true;
        }
        let inside = self.0.root.as_ref().and_then(|root| location.strip_prefix(root).ok());
        match inside {
            Some(file) => self.may_read_file(&file.to_string_lossy().replace('\\', "/")),
            None => {
                self.is_unrestricted() || self.verdict_on(location.parent().unwrap_or(location)).1
            }
        }
    }

    /// Whether a file outside the vault lies in a private repository, whoever asks.
    pub fn is_private_at(&self, location: &Path) -> bool {
        self.verdict_on(location.parent().unwrap_or(location)).0
    }

    fn verdict_on(&self, folder: &Path) -> (bool, bool) {
        let known = || self.0.folders.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = known().get(folder).copied();
        earlier.unwrap_or_else(|| {
            let verdict = match git::checkout_around(folder) {
                Some(root) if root == folder => self.verdict_on_checkout(root),
                Some(root) => self.verdict_on(root),
                None => (false, true),
            };
            known().insert(folder.into(), verdict);
            verdict
        })
    }

    fn verdict_on_checkout(&self, root: &Path) -> (bool, bool) {
        let projects = self.projects();
        let has_private_work = |vault: &&Vault| {
            !vault.private_remotes().is_empty() || projects.pages().any(|page| page.private)
        };
        let Some(vault) = self.vault().filter(has_private_work) else { return (false, true) };
        let identity = Identity::around(root).unwrap_or_default();
        let is_private = Policy::of(vault, projects, Some(&identity)).private;
        let page = projects.of_identity(&identity).map(|project| project.main().id.clone());
        (
            is_private,
            !is_private
                || page
                    .or(identity.remote().cloned())
                    .is_some_and(|name| self.may_read_work(true, Some(&name))),
        )
    }

    /// For a file with this text. If it has none, nothing tells whose a private note is.
    pub(crate) fn may_read_text(&self, file: &str, text: Option<String>) -> bool {
        let Some(vault) = self.guarding(file) else { return true };
        match text {
            // rutter's own records, such as work orders and sources, name their project.
            Some(text) if file.ends_with(".json") && vault.is_in(Role::Ops, file) => {
                let record: Value = serde_json::from_str(&text).unwrap_or_default();
                self.may_read_work(record["private"] == true, record["project"].as_str())
            }
            Some(text) => self.may_read(file, &Note::parse(file, &text).folded_fields()),
            None => !path::is_note(file) && self.may_read(file, &[]),
        }
    }

    /// For something that is no file, and belongs to `project`.
    pub fn may_read_work(&self, private: bool, project: Option<&str>) -> bool {
        let fields = Vec::from_iter(project.map(|name| ("project".to_owned(), fold(name))));
        let folder = self.vault().map_or("", |vault| vault.folder(Role::Private));
        !private || self.may_read(&format!("{folder}/work"), &fields)
    }

    /// `listing` of `folder` without the files that the caller may not read.
    pub fn sift(&self, folder: &Path, mut listing: Listing) -> Listing {
        let may_read = |file: &str| self.is_unrestricted() || self.may_read_at(&folder.join(file));
        listing.notes.retain(|note| may_read(&note.path));
        listing.attachments.retain(|file| may_read(file));
        listing.pdfs.retain(|pdf| may_read(&pdf.path) && self.may_open_pdf(&pdf.location));
        listing.skipped.retain(|left| may_read(&left.path));
        listing.ignored.retain(|left| may_read(&left.path));
        listing
    }

    /// Whether a session with these fields is private, whoever asks.
    pub fn is_private_session(&self, fields: &Fields) -> bool {
        let privacy = || AccessScope::of_session(self.vault(), self.projects(), None, None);
        self.0.privacy.get_or_init(privacy).is_private_session(fields)
    }

    pub fn may_read_session(&self, fields: &Fields) -> bool {
        self.is_unrestricted()
            || !self.is_private_session(fields)
            || self.scope().may_read_session(fields)
    }
}

/// Where a text is going. Nothing more private than that may go into making it.
#[derive(Clone)]
pub struct Audience(Option<Reader>);

impl Audience {
    /// A file that syncs, or a model that may see no private work.
    pub const SHARED: Self = Self(None);

    /// The work of `project`, which may draw on that project's private notes only if it is `private`.
    pub fn of(vault: &Vault, private: bool, project: Option<&str>) -> Self {
        let position = Position::Project(project.map(Into::into));
        Self(private.then(|| Reader::new(Some(vault.root()), Some(vault), position, None)))
    }

    /// Whether `file` may go into the text.
    pub(crate) fn admits(&self, file: &str, is_private: impl FnOnce() -> bool) -> bool {
        self.0.as_ref().map_or_else(|| !is_private(), |reader| reader.may_read_file(file))
    }
}
