//! The names that this device has given to repositories that have no page yet. Notes may use such a
//! name already, so no other repository may take it.

use std::path::PathBuf;

use rutter_core::hash;
use rutter_core::text::fold;
use rutter_vault::git::Repo;

use crate::context::Context;
use crate::identity::Identity;
use crate::kept_names::{FOLDER, among, kept_in};
use crate::project::Projects;
use crate::state;

fn folder(cx: &Context<'_>) -> Option<PathBuf> {
    Some(cx.environment.data_folder().ok()?.join(FOLDER))
}

fn file(cx: &Context<'_>, name: &str) -> Option<PathBuf> {
    Some(folder(cx)?.join(hash::short(fold(name).as_bytes(), 24)))
}

/// The name that a repository with no page has been given, or would be.
pub fn of(cx: &Context<'_>, projects: &Projects, identity: &Identity) -> String {
    among(folder(cx).as_deref(), projects, identity)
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
    kept_in(folder(cx).as_deref())
}
