//! The names that this device has given to repositories that have no page yet. Notes may use such a
//! name already, so no other repository may take it.

use std::path::PathBuf;

use rutter_core::hash;
use rutter_core::text::fold;
use rutter_vault::disk;
use rutter_vault::git::Repo;

use crate::context::Context;
use crate::identity::Identity;
use crate::project::Projects;
use crate::state;

fn folder(cx: &Context<'_>) -> Option<PathBuf> {
    Some(cx.environment.data_folder().ok()?.join("names"))
}

fn file(cx: &Context<'_>, name: &str) -> Option<PathBuf> {
    Some(folder(cx)?.join(hash::short(fold(name).as_bytes(), 24)))
}

fn is_same(ours: &Identity, theirs: &Identity) -> bool {
    let lacks_remote = ours.remote().is_none() || theirs.remote().is_none();
    ours.origins().iter().any(|remote| theirs.origins().contains(remote))
        || ours.clone_key.is_some() && ours.clone_key == theirs.clone_key
        || lacks_remote && ours.root_commits.iter().any(|root| theirs.root_commits.contains(root))
}

/// The name that a repository with no page has been given, or would be.
pub fn of(cx: &Context<'_>, projects: &Projects, identity: &Identity) -> String {
    let given = all(cx).into_iter().filter(|known| projects.named(&known.name).is_empty());
    let (own, others): (Vec<_>, Vec<_>) = given.partition(|known| is_same(known, identity));
    let is_free = |title: &String| {
        projects.named(title).is_empty()
            && others.iter().all(|other| fold(&other.name) != fold(title))
    };
    own.into_iter()
        .next()
        .map(|own| own.name)
        .or_else(|| identity.titles().find(is_free))
        .unwrap_or_default()
}

/// As [`of`], for a checkout. `None` if its project has a page.
pub fn of_pageless(cx: &Context<'_>, projects: &Projects, repo: Option<&Repo>) -> Option<String> {
    let pageless = repo.filter(|repo| projects.of_repo(repo).is_none())?;
    Some(of(cx, projects, &Identity::of(pageless)))
}

/// As [`of`], and keeps the name for that repository.
pub fn give(cx: &Context<'_>, projects: &Projects, identity: &Identity) -> String {
    let named = Identity { name: of(cx, projects, identity), ..identity.clone() };
    let is_new = |file: &PathBuf| state::load(file).ok().flatten().as_ref() != Some(&named);
    if let Some(file) = file(cx, &named.name).filter(is_new) {
        // A hook may not fail for this. The name is then kept when it is next used.
        let _ = state::write_unflushed(&file, &named);
    }
    named.name
}

/// Each repository, under the name that it was given.
pub fn all(cx: &Context<'_>) -> Vec<Identity> {
    let files = folder(cx).map(|folder| disk::list(&folder)).unwrap_or_default();
    files.iter().filter_map(|file| state::load(file).ok()?).collect()
}
