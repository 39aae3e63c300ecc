//! Each project's sessions, and how many of them its page has taken in. A captured session has a
//! record in the vault. An imported one has only its digest, and its project may have no page yet.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use rutter_context::{Context, Error, Identity, Page, Policy, Project, Projects, View};
use rutter_core::frontmatter::Frontmatter;
use rutter_core::hash;
use rutter_records::Fields;
use rutter_sessions::{
    Archive, Marker, Origin, RECORDS_TAKEN, Record, Summary, Tally, archive, record,
    tally_of_records,
};
use rutter_vault::Vault;
use rutter_vault::settings::Level;

/// A page's field for imported sessions, as `<machine> <number>`, since each machine has its own.
const IMPORTS_TAKEN: &str = "consolidated_imports";
/// The least of a commit's hash that names it.
const ROOT_CHARS: usize = 7;

/// The project to which sessions belong, with or without a page.
pub enum Home<'a> {
    Paged(Project<'a>),
    /// A project that is known only from imported sessions.
    Pageless {
        identity: Identity,
        private: bool,
    },
}

/// One project's sessions, and how many of them its page has taken in.
pub struct History<'a> {
    pub home: Home<'a>,
    pub records: Tally,
    pub imports: Tally,
    /// Oldest first.
    pub imported: Vec<Summary>,
    /// The entries of `IMPORTS_TAKEN` that other machines wrote.
    elsewhere: Vec<String>,
    machine: String,
}

/// This device's sessions that have no record and are not about to get one, oldest first.
pub fn imported(cx: &Context<'_>, vault: &Vault) -> Result<Vec<Summary>, Error> {
    let mut summaries = if cx.is_home(vault) { Archive::of(cx)?.summaries() } else { Vec::new() };
    if !summaries.is_empty() {
        let files = record::record_files(vault).into_iter();
        let recorded = files.filter_map(|file| Some(Record::read(vault, &file)?.0.session));
        let open = Marker::all(cx)?.into_iter().map(|marker| marker.session);
        let captured: HashSet<String> =
            recorded.chain(open).map(|id| archive::id_of(&id)).collect();
        summaries.retain(|summary| !captured.contains(&summary.id));
        summaries.sort_by(|a, b| (a.ended, &a.id).cmp(&(b.ended, &b.id)));
    }
    Ok(summaries)
}

/// The repository in which a session ran, if it can be known again.
fn identity_of(origin: &Origin) -> Option<Identity> {
    let identity = match origin.remotes.is_empty() {
        true => Identity::around(Path::new(origin.folder.as_ref()?))?,
        false => Identity {
            name: origin.project_name.clone()?,
            remotes: Some(origin.remotes.clone()),
            ..Identity::default()
        },
    };
    identity.is_recognisable().then_some(identity)
}

/// What a project is known by while it has no page.
fn key_of(remotes: &[String], root_commits: &[String]) -> Option<String> {
    Some(hash::short(remotes.first().or(root_commits.first())?.as_bytes(), 10))
}

fn key_of_identity(identity: &Identity) -> String {
    key_of(identity.remotes.as_deref().unwrap_or_default(), &identity.root_commits)
        .unwrap_or_default()
}

impl<'a> History<'a> {
    /// The history of each project that the caller may read.
    pub fn all(cx: &Context<'_>, view: &View, projects: &'a Projects) -> Result<Vec<Self>, Error> {
        let vault = &view.vault;
        let mut homes: BTreeMap<String, (Home<'a>, Vec<Summary>)> = BTreeMap::new();
        for project in each_once(projects) {
            homes.entry(project.main().id.clone()).or_insert((Home::Paged(project), Vec::new()));
        }
        let archive = Archive::of(cx)?;
        // Sessions of one place have one project, and finding it may run git.
        let mut keys: HashMap<_, Option<String>> = HashMap::new();
        for summary in imported(cx, vault)? {
            let Origin { project, remotes, folder, .. } = summary.origin.clone();
            let key = keys.entry((project, remotes, folder)).or_insert_with(|| {
                let home = home_of(vault, projects, &summary.origin)?;
                let key = home.key();
                homes.entry(key.clone()).or_insert((home, Vec::new()));
                Some(key)
            });
            let Some((home, imported)) = key.as_ref().and_then(|key| homes.get_mut(key)) else {
                continue;
            };
            let is_private = archive.is_private_at(&summary.origin);
            match home {
                Home::Pageless { private, .. } => *private |= is_private,
                Home::Paged(project) if is_private && !project.main().private => continue,
                Home::Paged(_) => {}
            }
            imported.push(summary);
        }
        let reader = view.reader();
        let may_read = |home: &Home<'_>| match home {
            Home::Paged(project) => !view.hides(&project.main().path),
            Home::Pageless { private, .. } => reader.may_read_work(*private, Some(&home.owner())),
        };
        let readable = homes.into_values().filter(|(home, _)| may_read(home));
        Ok(readable.map(|(home, imported)| Self::of(vault, cx.machine(), home, imported)).collect())
    }

    fn of(vault: &Vault, machine: String, home: Home<'a>, imported: Vec<Summary>) -> Self {
        let (records, entries) = match &home {
            Home::Paged(project) => (
                tally_of_records(vault, project),
                project.main().note.frontmatter.list(IMPORTS_TAKEN),
            ),
            Home::Pageless { .. } => Default::default(),
        };
        let (ours, elsewhere): (Vec<String>, Vec<String>) = entries
            .into_iter()
            .partition(|entry| entry.rsplit_once(' ').is_some_and(|(name, _)| name == machine));
        let imports =
            Tally { new: imported.len().saturating_sub(number_in(&ours)), all: imported.len() };
        Self { home, records, imports, imported, elsewhere, machine }
    }

    /// How many sessions the page has not taken in.
    pub fn behind(&self) -> usize {
        self.records.new + self.imports.new
    }

    pub fn total(&self) -> usize {
        self.records.all + self.imports.all + number_in(&self.elsewhere)
    }

    /// Whether the page with this `text` has taken all of them in.
    pub fn is_taken_in_by(&self, text: &str) -> bool {
        let fields = Frontmatter::parse(text);
        fields.text(RECORDS_TAKEN) == Some(self.records.all.to_string())
            && self.records.all + number_in(&fields.list(IMPORTS_TAKEN)) == self.total()
    }

    /// The fields of a page that has taken all of them in.
    pub fn marks(&self) -> Fields {
        let (mut fields, mut entries) = (Fields::default(), self.elsewhere.clone());
        entries.extend(
            (self.imports.all > 0).then(|| format!("{} {}", self.machine, self.imports.all)),
        );
        entries.sort();
        fields.set(RECORDS_TAKEN, Some(self.records.all));
        if !entries.is_empty() {
            fields.set_list(IMPORTS_TAKEN, entries);
        }
        fields
    }
}

fn number_in(entries: &[String]) -> usize {
    entries.iter().filter_map(|entry| entry.rsplit_once(' ')?.1.parse::<usize>().ok()).sum()
}

/// Every project. Finding a page's twins reads all the pages, so it is done only for a page that
/// shares an id, a remote or the start of a root commit with another.
fn each_once(projects: &Projects) -> Vec<Project<'_>> {
    let marks = |page: &Page| {
        let roots = page.note.frontmatter.list("root_commits").into_iter();
        let roots = roots.map(|commit| commit.chars().take(ROOT_CHARS).collect());
        roots.chain(page.remotes.clone()).chain([page.id.clone()]).collect::<Vec<String>>()
    };
    let mut holders: HashMap<String, usize> = HashMap::new();
    projects.pages().flat_map(marks).for_each(|mark| *holders.entry(mark).or_default() += 1);
    let project = |page| match marks(page).iter().all(|mark| holders[mark] == 1) {
        true => Some(Project { pages: vec![page] }),
        false => projects.named(&page.id).into_iter().find(|one| one.main().path == page.path),
    };
    projects.pages().filter_map(project).collect()
}

/// `None` if the session had no project, or its project's sessions are no longer to be digested.
fn home_of<'a>(vault: &Vault, projects: &'a Projects, origin: &Origin) -> Option<Home<'a>> {
    let identity = identity_of(origin);
    let Policy { level, private } = Policy::of(vault, projects, identity.as_ref());
    let by_id = || projects.named(origin.project.as_ref()?).pop();
    let project =
        identity.as_ref().and_then(|identity| projects.of_identity(identity)).or_else(by_id);
    let home =
        project.map(Home::Paged).or(identity.map(|identity| Home::Pageless { identity, private }));
    home.filter(|_| level == Level::Digest)
}

impl Home<'_> {
    /// Names the project in an order or a proposal.
    pub fn key(&self) -> String {
        match self {
            Self::Paged(project) => project.main().id.clone(),
            Self::Pageless { identity, .. } => key_of_identity(identity),
        }
    }

    /// The project's key from before it had a page.
    pub fn former_key(&self) -> Option<String> {
        let Self::Paged(project) = self else { return None };
        key_of(&project.main().remotes, &project.main().note.frontmatter.list("root_commits"))
    }

    pub fn title(&self) -> &str {
        match self {
            Self::Paged(project) => &project.main().title,
            Self::Pageless { identity, .. } => &identity.name,
        }
    }

    /// The name by which its own sessions may read its private work.
    pub fn owner(&self) -> String {
        match self {
            Self::Pageless { identity, private: true } => {
                identity.remotes.iter().flatten().next().unwrap_or(&identity.name).clone()
            }
            _ => self.title().to_owned(),
        }
    }

    pub fn is_private(&self) -> bool {
        match self {
            Self::Paged(project) => project.is_private(),
            Self::Pageless { private, .. } => *private,
        }
    }
}
