//! Projects, and their pages in a vault. A project is known by its remote, else by its root
//! commit; never by its folder, so worktrees are one project and two folders named `api` are two.

use std::path::PathBuf;

use rutter_core::frontmatter::{quote, quote_list};
use rutter_core::note::Note;
use rutter_core::plan::{Change, Plan};
use rutter_core::text::{LineSpan, Lines, fold, without_comments};
use rutter_core::{path, remote};
use rutter_index::read_note;
use rutter_vault::git::Repo;
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk};

use crate::identity::Identity;

const ID_LENGTH: usize = 10;
const SHORTEST_COMMIT: usize = 7;
const NO_PROJECT: &str = "no-project";
/// How many of a project's latest session records are searched for a clone.
const RECORDS_SEARCHED: usize = 200;

/// The note that describes a project, and says by which remotes and commits it is known.
#[derive(Debug)]
pub struct Page {
    pub path: String,
    pub id: String,
    pub title: String,
    pub private: bool,
    pub note: Note,
    text: String,
    pub remotes: Vec<String>,
    pub root_commits: Vec<String>,
    /// The folders of its session records.
    records: [PathBuf; 2],
}

impl Page {
    fn read(vault: &Vault, path: String) -> Option<Self> {
        let text = read_note(&vault.locate(&path).ok()?).ok()?;
        Self::parse(vault, path, text)
    }

    /// `None` if `text` is no project's page.
    pub fn parse(vault: &Vault, path: String, text: String) -> Option<Self> {
        let note = Note::parse(&path, &text);
        let fields = &note.frontmatter;
        let remotes: Vec<String> =
            fields.list("remotes").iter().map(|url| remote::normalise(url)).collect();
        let root_commits = fields.list("root_commits");
        let is_page = fields.text("type").is_some_and(|kind| fold(&kind) == "project")
            || !remotes.is_empty()
            || !root_commits.is_empty();
        let id = fields.text("id").unwrap_or_else(|| path::stem(&path).to_owned());
        let records = [false, true].map(|private| {
            vault.root().join(folder(vault, Role::Ops, private)).join(records_of(Some(&id)))
        });
        is_page.then(|| Self {
            id,
            records,
            title: note.title(&path),
            private: vault.is_private(&path),
            path,
            note,
            text,
            remotes,
            root_commits,
        })
    }

    /// The text under a heading, or else in the field of that name.
    pub fn part(&self, heading: &str, field: &str) -> Vec<String> {
        let lines = Lines::new(&self.text);
        let section =
            self.note.section(heading).filter(|found| found.section.end > found.section.start);
        let text = section.map(|found| {
            without_comments(lines.text(LineSpan::new(found.section.start + 1, found.section.end)))
        });
        let lines = text.iter().flat_map(|text| text.lines());
        let written: Vec<String> =
            lines.filter(|line| !line.trim().is_empty()).map(str::to_owned).collect();
        if written.is_empty() { self.note.frontmatter.list(field) } else { written }
    }

    /// The page's id, file name and remotes, folded. Unlike a title, no other project can share these.
    pub fn sure_names(&self) -> Vec<String> {
        let names = [self.id.as_str(), path::stem(&self.path)].into_iter();
        names.chain(self.remotes.iter().map(String::as_str)).map(fold).collect()
    }

    /// What a checkout of this project would say of itself.
    pub fn identity(&self) -> Identity {
        let (remotes, root_commits) = (Some(self.remotes.clone()), self.root_commits.clone());
        Identity { name: self.title.clone(), remotes, root_commits, ..Identity::default() }
    }

    /// The vault folder in which the project's notes and charters lie.
    pub fn area(&self) -> Option<String> {
        path::inside(&self.note.frontmatter.text("area")?).filter(|area| !area.is_empty())
    }

    /// Oldest first.
    fn record_files(&self) -> Vec<PathBuf> {
        let mut files: Vec<PathBuf> =
            self.records.iter().flat_map(|folder| disk::list(folder)).collect();
        files.sort_by(|a, b| a.file_name().cmp(&b.file_name()));
        files
    }

    /// Whether a session was recorded here from this very clone, whatever its remote was then.
    fn was_cloned_as(&self, identity: &Identity) -> bool {
        let is_of = |key: &String| {
            let mut latest = self.record_files().into_iter().rev().take(RECORDS_SEARCHED);
            latest.any(|file| read_note(&file).is_ok_and(|record| record.contains(key)))
        };
        self.has_root(&identity.root_commits) && identity.clone_key.as_ref().is_some_and(is_of)
    }

    /// Whether both are pages of one project.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        self.id == other.id || other.is_known_by(&self.remotes, &self.root_commits)
    }

    fn has_root(&self, roots: &[String]) -> bool {
        let same = |ours: &String, theirs: &String| {
            ours.len().min(theirs.len()) >= SHORTEST_COMMIT
                && (theirs.starts_with(ours) || ours.starts_with(theirs))
        };
        self.root_commits.iter().any(|ours| roots.iter().any(|theirs| same(ours, theirs)))
    }

    /// A shared history joins two checkouts unless each has a hosted remote of its own, as a fork
    /// or a copy of a template does.
    fn is_known_by(&self, remotes: &[String], roots: &[String]) -> bool {
        let is_hosted = |remotes: &[String]| remotes.iter().any(|remote| !remote::is_local(remote));
        self.remotes.iter().any(|remote| remotes.contains(remote))
            || self.has_root(roots) && !(is_hosted(&self.remotes) && is_hosted(remotes))
    }
}

/// Every project page of a vault, private ones included.
#[derive(Default)]
pub struct Projects(Vec<Page>);

/// The pages of one project: two machines that first meet it offline each write one.
pub struct Project<'a> {
    /// Never empty.
    pub pages: Vec<&'a Page>,
}

impl Projects {
    pub fn load(vault: &Vault) -> Self {
        let mut folders =
            vec![folder(vault, Role::Projects, true), folder(vault, Role::Projects, false)];
        let mut pages = Vec::new();
        while let Some(folder) = folders.pop() {
            for location in vault.locate(&folder).iter().flat_map(|at| disk::list(at)) {
                let name = location.file_name().unwrap_or_default().to_string_lossy();
                let path = format!("{folder}/{name}");
                if path::is_markdown(&path) {
                    pages.extend(Page::read(vault, path));
                } else if location.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                    folders.push(path);
                }
            }
        }
        // The second version that a sync keeps of a page comes after the page itself.
        pages.sort_by_key(|page| path::conflict_original(&page.path).is_some());
        let mut projects = Self(pages);
        projects.part_namesakes();
        projects
    }

    /// A title stays with the project that had it first, since what was written before the other came
    /// means that one. The other goes by its file's name.
    fn part_namesakes(&mut self) {
        let mut by_title = std::collections::HashMap::<String, Vec<usize>>::new();
        for (index, page) in self.0.iter().enumerate() {
            by_title.entry(fold(&page.title)).or_default().push(index);
        }
        for group in by_title.into_values() {
            if group.iter().all(|&index| self.0[index].is_twin_of(&self.0[group[0]])) {
                continue;
            }
            let since = |&index: &usize| {
                Some((self.0[index].record_files().first()?.file_name()?.to_owned(), index))
            };
            let Some((_, first)) = group.iter().filter_map(since).min() else { continue };
            for index in group {
                if !self.0[index].is_twin_of(&self.0[first]) {
                    self.0[index].title = path::stem(&self.0[index].path).into();
                }
            }
        }
    }

    /// Finding root commits reads the whole history, so that is left until the remote has failed.
    pub fn of_repo(&self, repo: &Repo) -> Option<Project<'_>> {
        let remotes: Vec<String> = repo.remotes().into_iter().flatten().take(1).collect();
        self.gather(|page| page.is_known_by(&remotes, &[]))
            .or_else(|| (!self.0.is_empty()).then(|| self.of_identity(&Identity::of(repo)))?)
    }

    pub fn of_identity(&self, identity: &Identity) -> Option<Project<'_>> {
        let remotes = identity.origins();
        self.gather(|page| page.is_known_by(&remotes, &[]))
            .or_else(|| self.gather(|page| page.is_known_by(&remotes, &identity.root_commits)))
            .or_else(|| self.gather(|page| page.was_cloned_as(identity)))
    }

    /// The projects that `name` can mean, by id, file name, title or remote.
    pub fn named(&self, name: &str) -> Vec<Project<'_>> {
        let mut projects: Vec<Project<'_>> = Vec::new();
        for page in self.0.iter().filter(|page| Project { pages: vec![page] }.is_called(name)) {
            let mut known = projects.iter().flat_map(|project| &project.pages);
            if !known.any(|known| known.path == page.path) {
                projects.extend(self.gather(|other| other.path == page.path));
            }
        }
        projects
    }

    /// A page's title, or its id if the title could mean another project too.
    pub fn name_of<'a>(&self, page: &'a Page) -> &'a str {
        if self.named(&page.title).len() == 1 { &page.title } else { &page.id }
    }

    pub fn pages(&self) -> impl Iterator<Item = &Page> {
        self.0.iter()
    }

    pub fn with_id(&self, id: &str) -> Option<&Page> {
        self.0.iter().find(|page| page.id == id)
    }

    /// A page with the history of `repo` but another remote: its origin, or itself before a rename.
    pub fn relative_of(&self, repo: &Repo) -> Option<&Page> {
        let roots = if self.0.is_empty() { Vec::new() } else { repo.root_commits() };
        self.0.iter().find(|page| !page.private && page.has_root(&roots))
    }

    pub fn titles(&self) -> Vec<&str> {
        self.0.iter().filter(|page| !page.private).map(|page| page.title.as_str()).collect()
    }

    /// Whether a private page shares this history, as with a local clone of a private repository.
    /// A checkout whose history git did not give may be any project that only its history names.
    pub fn has_private_history(&self, identity: &Identity) -> bool {
        let may_be = |page: &Page| !identity.is_recognisable() && page.remotes.is_empty();
        self.0
            .iter()
            .any(|page| page.private && (page.has_root(&identity.root_commits) || may_be(page)))
    }

    /// The pages that `matches`, and those that share an id or an alias with one of them.
    fn gather(&self, matches: impl Fn(&Page) -> bool) -> Option<Project<'_>> {
        let (mut pages, others): (Vec<&Page>, Vec<&Page>) =
            self.0.iter().partition(|page| matches(page));
        let twins =
            others.into_iter().filter(|other| pages.iter().any(|page| page.is_twin_of(other)));
        let twins: Vec<&Page> = twins.collect();
        pages.extend(twins);
        (!pages.is_empty()).then_some(Project { pages })
    }
}

impl Project<'_> {
    pub fn main(&self) -> &Page {
        self.pages[0]
    }

    pub fn is_private(&self) -> bool {
        self.pages.iter().any(|page| page.private)
    }

    pub fn is_called(&self, name: &str) -> bool {
        let names =
            |page: &&Page| [fold(&page.id), fold(path::stem(&page.path)), fold(&page.title)];
        self.pages.iter().flat_map(names).any(|known| known == fold(name))
            || self.pages.iter().any(|page| page.remotes.contains(&remote::normalise(name)))
    }

    /// Once a repository has a remote, or a new one, its page names it, so that other clones find the page too.
    pub fn learn_remote(&self, vault: &Vault, identity: &Identity, plan: &mut Plan) -> Option<()> {
        let is_new = |remote: &String| {
            !remote::is_local(remote)
                && self.pages.iter().all(|page| !page.remotes.contains(remote))
        };
        let new: Vec<String> = identity.origins().into_iter().filter(is_new).collect();
        if new.is_empty() {
            return None;
        }
        let bytes = disk::read(&vault.locate(&self.main().path).ok()?).ok()??;
        let old = std::str::from_utf8(&bytes).ok()?;
        let remotes = [self.main().note.frontmatter.list("remotes"), new].concat();
        let text = rutter_core::frontmatter::set(old, "remotes", Some(&remotes.into())).ok()?;
        plan.rewrite(&self.main().path, old, &text);
        Some(())
    }
}

/// The folder of `role`, or its counterpart inside `private/`.
pub fn folder(vault: &Vault, role: Role, private: bool) -> String {
    let usual = vault.folder(role);
    if private {
        return format!("{}/{usual}", vault.folder(Role::Private));
    } else if role != Role::Notes || vault.settings().is_some() {
        return usual.to_owned();
    }
    // In a plain folder, `notes` beside `Notes` would be one folder on some systems.
    let entries = disk::list(vault.root());
    let folders = entries.iter().filter(|entry| entry.is_dir());
    let mut names = folders.filter_map(|folder| folder.file_name()?.to_str());
    names.find(|name| name.eq_ignore_ascii_case(usual)).unwrap_or(usual).to_owned()
}

/// The folder of a project's session records, below the ops folder.
pub fn records_of(project: Option<&str>) -> String {
    let name = project.map(rutter_core::text::slug).filter(|name| !name.is_empty());
    format!("sessions/{}", name.as_deref().unwrap_or(NO_PROJECT))
}

/// Adds a new project's page to `plan`, and gives the project's id.
pub fn create(vault: &Vault, identity: &Identity, private: bool, plan: &mut Plan) -> String {
    let (id, projects) = (disk::random_id(ID_LENGTH), Projects::load(vault));
    let title =
        identity.titles().find(|title| projects.named(title).is_empty()).unwrap_or_default();
    let text = format!(
        include_str!("project-page.md"),
        id = quote(&id),
        remotes = quote_list(identity.origins().iter().map(String::as_str)),
        root_commits = quote_list(identity.root_commits.iter().map(String::as_str)),
        name = title,
    );
    // The random suffix keeps two offline clones from writing the same file.
    let stem = path::portable_stem(&title, rutter_core::text::slice(&id, 0..4));
    plan.create(format!("{}/{stem}.md", folder(vault, Role::Projects, private)), text);
    id
}

/// Comes first in a plan that writes private files, so that git never sees them.
pub fn shield_private(vault: &Vault, plan: &mut Plan) {
    let rule = Change::Append { heading: String::new(), line: "*".into() };
    plan.push(format!("{}/.gitignore", vault.folder(Role::Private)), rule);
}
