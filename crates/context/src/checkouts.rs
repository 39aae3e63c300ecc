//! From a project's name in `repo:NAME/` to its checkout on this device, and back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;

use rutter_core::text::fold;
use rutter_core::{hash, path};
use rutter_vault::git::Repo;
use rutter_vault::{Vault, disk, git};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::environment::TIMEOUT;
use crate::identity::Identity;
use crate::policy::Policy;
use crate::project::Projects;
use crate::{names, state};

/// The checkout of a project that a citation names.
pub struct Found {
    pub repo: Repo,
    pub is_here: bool,
    pub is_doubtful: bool,
}

/// How much time may be spent looking for cited text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// For a hook: only the cited file is read.
    Glance,
    /// Text that has gone is also sought in other files.
    Thorough,
}

/// What is read of a file in `cited/`, and of a session's mark in `checkouts/`.
#[derive(Serialize, Deserialize)]
struct Known {
    main_root: PathBuf,
}

pub fn around(folder: &Path) -> Option<Repo> {
    Repo::discover(git::checkout_around(folder)?, Instant::now() + TIMEOUT)
}

fn home_projects(cx: &Context<'_>) -> Projects {
    cx.home_vault().map(|home| Projects::load(&home)).unwrap_or_default()
}

fn own_name(repo: &Repo) -> String {
    Identity::name_for(&repo.main_root, &repo.remotes().unwrap_or_default())
}

fn known_file(cx: &Context<'_>, name: &str) -> Option<PathBuf> {
    let folder = cx.environment.data_folder().ok()?.join("cited");
    Some(folder.join(hash::short(fold(name).as_bytes(), 24)))
}

/// The current checkout if it is that project's, else the vault's own, else one seen before.
pub fn find(cx: &Context<'_>, vault: &Vault, name: &str, depth: Depth) -> Option<Found> {
    Finder::new(cx, vault, depth).find(name)
}

/// Does what [`find`] does for many names, and asks git once about the folders that all of them try.
pub struct Finder<'a> {
    cx: &'a Context<'a>,
    vault: &'a Vault,
    depth: Depth,
    projects: Projects,
    /// The checkouts around the caller and around the vault, each after whether it has a page.
    near: [OnceLock<Option<(bool, Repo)>>; 2],
}

impl<'a> Finder<'a> {
    pub fn new(cx: &'a Context<'a>, vault: &'a Vault, depth: Depth) -> Self {
        Self { cx, vault, depth, projects: home_projects(cx), near: Default::default() }
    }

    pub fn find(&self, name: &str) -> Option<Found> {
        let Self { cx, vault, depth, projects, near } = self;
        let namesakes = projects.named(name).len();
        let is_it = |repo: &Repo, has_page: bool| {
            let is_teams = vault.root().starts_with(&repo.root);
            let is_given = || fold(&names::of(cx, projects, &Identity::of(repo))) == fold(name);
            has_page && projects.of_repo(repo).is_some_and(|project| project.is_called(name))
                || is_teams && fold(&own_name(repo)) == fold(name)
                || namesakes == 0 && is_given()
        };
        let found = |is_here| move |repo| Found { repo, is_here, is_doubtful: namesakes > 1 };
        let at = |file: PathBuf| {
            let root = state::load::<Known>(&file).ok()??.main_root;
            around(&root).filter(|repo| repo.root == root && is_it(repo, true))
        };
        let by_hooks = || {
            let marks = disk::list(&cx.environment.data_folder().ok()?.join("checkouts"));
            marks.into_iter().filter(|_| *depth == Depth::Thorough).find_map(at)
        };
        let near_by = |(known, folder): (&OnceLock<Option<(bool, Repo)>>, &Path)| {
            let look = || around(folder).map(|repo| (projects.of_repo(&repo).is_some(), repo));
            let (has_page, repo) = known.get_or_init(look).as_ref()?;
            is_it(repo, *has_page).then(|| repo.clone())
        };
        let here = near.iter().zip([&cx.environment.folder, vault.root()]).find_map(near_by);
        let result = here
            .map(found(true))
            .or_else(|| known_file(cx, name).and_then(at).or_else(by_hooks).map(found(false)))?;
        remember(cx, name, &result.repo);
        Some(result)
    }
}

/// Lets citations be checked from outside the repository. If it fails, they are unavailable there.
fn remember(cx: &Context<'_>, name: &str, repo: &Repo) {
    let is_known = |file: &PathBuf| {
        state::load::<Known>(file)
            .is_ok_and(|known| known.is_some_and(|known| known.main_root == repo.main_root))
    };
    if let Some(file) = known_file(cx, name).filter(|file| !is_known(file)) {
        let _ = state::write_unflushed(&file, &Known { main_root: repo.main_root.clone() });
    }
}

/// What notes of `vault` call the project of `repo`. A team's vault uses the remote's name, since
/// each member has a page of their own.
pub fn name_of(cx: &Context<'_>, vault: &Vault, repo: &Repo) -> String {
    let projects = home_projects(cx);
    let is_teams = vault.root().starts_with(&repo.root);
    let project = projects.of_repo(repo).filter(|_| !is_teams);
    let name = project.map_or_else(
        || if is_teams { own_name(repo) } else { names::give(cx, &projects, &Identity::of(repo)) },
        |project| {
            let page = project.main();
            let is_plain = path::is_portable(&page.title) && !page.title.contains(['/', ' ']);
            if is_plain { projects.name_of(page) } else { &page.id }.to_owned()
        },
    );
    remember(cx, &name, repo);
    name
}

/// The main checkouts in which sessions have run on this device, or that notes cite.
pub fn known(cx: &Context<'_>) -> BTreeSet<PathBuf> {
    let folders =
        cx.environment.data_folder().map(|data| ["checkouts", "cited"].map(|name| data.join(name)));
    let files = folders.iter().flatten().flat_map(|folder| disk::list(folder));
    files.filter_map(|file| Some(state::load::<Known>(&file).ok()??.main_root)).collect()
}

pub fn is_private(cx: &Context<'_>, repo: &Repo) -> bool {
    cx.home_vault().is_ok_and(|home| {
        Policy::of(&home, &Projects::load(&home), Some(&Identity::of(repo))).private
    })
}

/// The bytes of a file that the caller has named, unless it is another project's private work.
pub fn read_named(cx: &Context<'_>, file: &Path) -> Result<Vec<u8>, String> {
    let (reader, file) = (cx.home_reader(), dunce::canonicalize(file).unwrap_or(file.into()));
    let elsewhere = || {
        file.parent().and_then(around).filter(|repo| {
            around(&cx.environment.folder).is_none_or(|here| here.main_root != repo.main_root)
        })
    };
    if !reader.may_read_at(&file)
        || !reader.is_unrestricted() && elsewhere().is_some_and(|repo| is_private(cx, &repo))
    {
        return Err("it is private to another project; run this there".into());
    }
    std::fs::read(file).map_err(|error| error.to_string())
}
