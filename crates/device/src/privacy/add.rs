//! `privacy add`: makes a host, an owner or a repository private.

use std::time::Instant;

use rutter_context::{Cause, Cx, Error, Op, Projects, Publish, Reply, Screen, TIMEOUT};
use rutter_core::plan::{Change, Plan};
use rutter_core::text::{count, printable};
use rutter_core::{hash, path};
use rutter_gate::{Gate, Purpose};
use rutter_vault::git::Repo;
use rutter_vault::settings::Privacy;
use rutter_vault::{Vault, disk, settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::quarantine::{LEFT_OUTSIDE, Moved, left_outside, quarantine};
use crate::remains::Remains;

/// Keep the work on a host's, an owner's or one repository out of git
///
/// rutter.toml syncs, so the name is stored there as a salted hash. What is already recorded of a
/// matching project moves to private/.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Add {
    /// Such as example.com, example.com/acme or a remote's URL [default: this repository's remote]
    pattern: Option<String>,
    /// Store it readably, which allows globs such as '*.example.com'
    #[arg(long)]
    plain: bool,
}

/// The pattern that was added, and the files that moved because of it.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Added {
    /// What went into rutter.toml; absent if a pattern there covers it already.
    stored: Option<String>,
    moved: Vec<Moved>,
    /// Files of private projects that are still outside private/.
    left: Vec<String>,
    #[serde(flatten)]
    remains: Remains,
}

impl Op for Add {
    const NAME: &'static str = "privacy add";
    type Access = Publish;
    type Reply = Added;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Added, Error> {
        let here = || {
            let repo = Repo::discover(&cx.environment.folder, Instant::now() + TIMEOUT)?;
            repo.remotes()?.into_iter().next()
        };
        let Some(pattern) = self.pattern.or_else(here).filter(|given| !given.trim().is_empty())
        else {
            return Err(Error::usage("there is no remote here to make private")
                .hint("name one, such as example.com/acme"));
        };
        let stored = stored_form(&pattern, self.plain)?;

        let vault = cx.home_vault()?;
        let gate = Gate::open(cx, &vault, TIMEOUT)?;
        let (name, known) = (Privacy::prefix_of(&pattern), vault.private_remotes().readable());
        let stored = Some(stored).filter(|_| path::is_glob(&name) || !known.covers(&[name]));
        // The pattern is a plan of its own, whose receipt may sync. That of the move is private.
        let mut plan = Plan::new(cx.actor(), "Add a privacy pattern");
        plan.push(settings::FILE_NAME, adding(&vault, stored.as_slice())?);
        gate.apply(Purpose::Privacy, plan)?;

        let patterns = Vault::open(vault.root())?.private_remotes();
        let (plan, moved) = quarantine(&vault, &patterns, cx.actor())?;
        gate.apply(Purpose::Privacy, plan)?;
        let files: Vec<String> = moved.iter().flat_map(|project| project.files.clone()).collect();
        let left = left_outside(cx, &vault, &Projects::load(&vault))?;
        Ok(Added { stored, moved, left, remains: Remains::of(cx, &vault, &files) })
    }
}

/// What `pattern` becomes in `rutter.toml`, if it can match a remote.
fn stored_form(pattern: &str, plain: bool) -> Result<String, Error> {
    let name = Privacy::prefix_of(pattern);
    let is_meant_as_host = plain && pattern.contains('/');
    if !name.contains(['.', '/', '*']) && !is_meant_as_host {
        return Err(Error::usage(format!("`{pattern}` names no host")).hint(format!(
            "start with the host, as in github.com/{name}; for a host of that name, write {name}/* with --plain"
        )));
    }
    let stored = if plain { Some(pattern.trim().to_owned()) } else { Privacy::hashed(pattern) };
    let stored = stored.ok_or_else(|| {
        Error::usage(format!("`{pattern}` is a glob, and a hash cannot match one"))
            .hint("name a host or an owner, or add --plain")
    })?;
    if !(Privacy { private_remotes: vec![stored.clone()] }).compile().unreadable.is_empty() {
        return Err(Error::usage(format!("`{pattern}` is not a valid glob")));
    }
    Ok(stored)
}

/// The change that gives the vault's `rutter.toml` these patterns.
fn adding(vault: &Vault, patterns: &[String]) -> Result<Change, Error> {
    let file = vault.root().join(settings::FILE_NAME);
    let old = disk::read(&file)?.ok_or_else(|| {
        Cause::VaultMissing
            .error(format!("{} has no rutter.toml", vault.root().display()))
            .hint("run `rutter init --yes` there")
    })?;
    let bytes = settings::with_patterns(&old, patterns).ok_or_else(|| {
        let reason = "it is not TOML, or its encoding cannot hold the pattern";
        rutter_vault::Error::invalid(&file, reason)
    })?;
    Ok(Change::Replace { expected: hash::sha256(&old), bytes })
}

impl Reply for Added {
    fn render(&self, _: &Screen) -> String {
        let mut text = match &self.stored {
            Some(stored) => {
                format!("Added {stored} to rutter.toml; `rutter sync` tells your other machines.\n")
            }
            None => "A pattern in rutter.toml covers that already.\n".into(),
        };
        for Moved { name, files } in &self.moved {
            text += &format!("Moved {name} to private/ ({}).\n", count(files.len(), "file"));
        }
        text.extend(self.left.iter().map(|file| format!("{file} {LEFT_OUTSIDE}.\n")));
        text.extend(self.remains.warning());
        printable(&text).into_owned()
    }
}
