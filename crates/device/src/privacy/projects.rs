//! Which projects are private, by every sign that this device has, and which files are theirs.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use rayon::prelude::*;
use rutter_context::{Context, Identity, Page, Projects, checkouts, kinds, project};
use rutter_core::note::Note;
use rutter_core::text::fold;
use rutter_core::{path, remote};
use rutter_vault::Vault;
use rutter_vault::settings::{PrivateRemotes, Role};
use serde_json::Value;

use crate::withdrawal::{Key, Withdrawal};

/// The private projects of a vault, whether or not their files are in `private/` yet.
pub(crate) struct PrivateProjects {
    vault: Vault,
    patterns: PrivateRemotes,
    pub projects: Vec<PrivateProject>,
    /// What other clones need to know of those that no pattern covers.
    pub unmatched: BTreeSet<String>,
}

pub(crate) struct PrivateProject {
    pub title: String,
    /// Folded.
    names: HashSet<String>,
    /// Its page, and the folders of its records and of its area.
    places: Vec<String>,
}

/// This device's checkouts that a pattern covers: by any remote, and not only the one on their page.
pub(crate) fn covered_checkouts(cx: &Context<'_>, patterns: &PrivateRemotes) -> Vec<Identity> {
    let mut roots = checkouts::known(cx);
    roots.extend(cx.code_checkout().map(Into::into));
    let roots: Vec<_> =
        roots.iter().filter(|root| !patterns.is_empty() && root.join(".git").exists()).collect();
    let identities = roots.par_iter().filter_map(|root| Identity::around(root));
    identities.filter(|one| one.remotes.as_ref().is_some_and(|all| patterns.covers(all))).collect()
}

impl PrivateProjects {
    /// `patterns` must all be readable. One that is not keeps new work private, but moves nothing:
    /// that would undo every project for a typing mistake.
    pub fn of(
        vault: &Vault,
        patterns: &PrivateRemotes,
        checkouts: &[Identity],
        withdrawn: &Withdrawal,
    ) -> Self {
        let all = Projects::load(vault);
        let by_checkout = checkouts.iter().filter_map(|identity| all.of_identity(identity));
        let by_checkout: Vec<&str> =
            by_checkout.map(|project| project.pages[0].id.as_str()).collect();
        let is_covered_folder = |remote: &String| {
            let source = (remote::is_local(remote) && !patterns.is_empty())
                .then(|| Identity::around(Path::new(remote)));
            source
                .flatten()
                .and_then(|source| source.remotes)
                .is_some_and(|all| patterns.covers(&all))
        };
        let is_private = |page: &&Page| {
            page.private
                || patterns.covers(&page.remotes)
                || by_checkout.contains(&page.id.as_str())
                || keys_of(page).any(|key| withdrawn.private.contains(&key))
                || page.remotes.iter().any(is_covered_folder)
        };
        let (mut projects, mut unmatched, mut seen) = (Vec::new(), BTreeSet::new(), HashSet::new());
        for first in all.pages().filter(is_private) {
            if seen.contains(&first.path) {
                continue;
            }
            let pages: Vec<&Page> = all.pages().filter(|page| page.is_twin_of(first)).collect();
            seen.extend(pages.iter().map(|page| &page.path));
            let is_own_title = |page: &&&Page| {
                all.named(&page.title).iter().flat_map(|it| &it.pages).all(|it| it.is_twin_of(page))
            };
            let titles = pages.iter().filter(is_own_title).map(|page| fold(&page.title));
            let records = |page: &Page| {
                format!("{}/{}", vault.folder(Role::Ops), project::records_of(Some(&page.id)))
            };
            // An area that other projects lie in too, or that holds all notes, is not this one's to take.
            let is_own_area = |area: &String| {
                let mut others =
                    all.pages().filter(|page| !page.is_twin_of(first)).filter_map(Page::area);
                !others.any(|other| path::is_within(&other, area))
                    && Role::ALL.iter().all(|role| !path::is_within(vault.folder(*role), area))
            };
            let places = |page: &&Page| {
                [Some(page.path.clone()), Some(records(page)), page.area().filter(is_own_area)]
            };
            let exposed =
                pages.iter().filter(|page| !page.private && !patterns.covers(&page.remotes));
            unmatched.extend(exposed.flat_map(|page| keys_of(page)));
            projects.push(PrivateProject {
                title: first.title.clone(),
                names: pages.iter().flat_map(|page| page.sure_names()).chain(titles).collect(),
                places: pages.iter().flat_map(places).flatten().collect(),
            });
        }
        Self { vault: vault.clone(), patterns: patterns.clone(), projects, unmatched }
    }

    pub fn is_empty(&self) -> bool {
        self.projects.is_empty() && self.patterns.is_empty()
    }

    /// The title of the private project that a record calls `name`. One with no page goes by its remote.
    pub fn called(&self, name: &str) -> Option<String> {
        let name = fold(name);
        let paged = self.projects.iter().find(|project| project.names.contains(&name));
        let is_covered = || name.contains('/') && self.patterns.covers(&[remote::normalise(&name)]);
        paged
            .map(|project| project.title.clone())
            .or_else(|| is_covered().then(|| path::file_name(&name).into()))
    }

    /// The title of the private project in whose folders `file` lies.
    pub fn holding(&self, file: &str) -> Option<String> {
        let holds = |project: &&PrivateProject| {
            project.places.iter().any(|place| path::is_within(file, place))
        };
        self.projects.iter().find(holds).map(|project| project.title.clone())
    }

    /// The title of the private project that a file with this text belongs to.
    pub fn owning(&self, file: &str, text: &str) -> Option<String> {
        let names = || {
            if self.is_empty() {
                Vec::new()
            } else if path::is_note(file) || path::is_rows(file) {
                kinds::owners(file, &Note::parse(file, text).folded_fields())
            } else if file.ends_with(".json") && self.vault.is_in(Role::Ops, file) {
                let record: Value = serde_json::from_str(text).unwrap_or_default();
                let cited = ["path", "original"]
                    .map(|field| record[field].as_str()?.strip_prefix("repo:")?.split('/').next());
                cited
                    .into_iter()
                    .chain([record["project"].as_str()])
                    .flatten()
                    .map(Into::into)
                    .collect()
            } else {
                Vec::new()
            }
        };
        self.holding(file).or_else(|| names().iter().find_map(|name| self.called(name)))
    }
}

/// A page with a hosted remote is not known by its history, which a template's copies share.
fn keys_of(page: &Page) -> impl Iterator<Item = String> {
    let roots =
        page.root_commits.iter().filter(|_| page.remotes.iter().all(|it| remote::is_local(it)));
    [&page.id].into_iter().chain(roots).map(|name| Key::Project(name).hash())
}
