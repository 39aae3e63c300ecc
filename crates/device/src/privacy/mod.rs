//! `privacy`: what a sync would carry, what is held back, and the patterns that decide it.

mod add;
mod belongings;
mod projects;
mod quarantine;

use std::time::Instant;

use rutter_context::{
    BAD, Context, Cx, Error, Exit, Op, Page, Projects, Read, Reply, STRONG, Screen, TIMEOUT, View,
};
use rutter_core::text::{count, printable};
use rutter_sessions::Archive;
use rutter_vault::Vault;
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::repository;
use crate::withdrawal::Withdrawal;

pub(crate) use add::{Add, adding};
pub(crate) use projects::PrivateProjects;
pub(crate) use quarantine::{Quarantine, move_files, place_in_private};

const FILES_SHOWN: usize = 10;

/// List what a sync would carry, and what stays on this device
///
/// Exits with 1 if anything private is exposed.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Privacy {}

/// What syncs, and what stays on this device.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Report {
    vault: String,
    patterns: Vec<String>,
    syncs: Side,
    /// The files that the next sync commits.
    uncommitted: Vec<String>,
    held_back: Side,
    /// Digests in this device's archive, which never syncs.
    digests: usize,
    problems: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Side {
    projects: Vec<String>,
    files: Vec<String>,
    /// Private files that are not named, because this is another project's folder or session.
    unnamed: usize,
}

impl Op for Privacy {
    const NAME: &'static str = "privacy";
    type Access = Read;
    type Reply = Report;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Report, Error> {
        let vault = cx.home_vault()?;
        let (projects, listing) = (Projects::load(&vault), vault.walk()?);
        let reader = cx.reader(&vault);
        let files = listing.notes.into_iter().map(|note| note.path).chain(listing.attachments);
        let (mut private, mut shared): (Vec<String>, Vec<String>) =
            files.partition(|file| vault.is_private(file));
        shared.retain(|file| repository::would_sync(&vault, file));
        shared.sort();
        private.sort();
        let all_private = private.len();
        private.retain(|_| reader.is_unrestricted());
        let titles = |private: bool| {
            let readable =
                |page: &&Page| page.private == private && reader.may_read_file(&page.path);
            projects.pages().filter(readable).map(|page| page.title.clone()).collect()
        };

        let mut problems = problems(cx, &vault)?;
        let mut uncommitted = Vec::new();
        if let Ok(git) = repository::worktree(cx, &vault, Instant::now() + TIMEOUT) {
            uncommitted = git.status()?.changed;
            uncommitted.retain(|file| repository::would_sync(&vault, file));
            let folder = vault.folder(Role::Private);
            let tracked = git.tracked(folder)?;
            let tracked = tracked.iter().filter(|file| !file.ends_with("/.gitignore")).count();
            problems.extend((tracked > 0).then(|| {
                format!(
                    "git tracks {} in {folder}/; `git rm -r --cached {folder}` stops that",
                    count(tracked, "file")
                )
            }));
        }
        Ok(Report {
            vault: vault.root().display().to_string(),
            patterns: vault
                .settings()
                .map(|settings| settings.privacy.private_remotes.clone())
                .unwrap_or_default(),
            syncs: Side { projects: titles(false), files: shared, unnamed: 0 },
            uncommitted,
            held_back: Side {
                projects: titles(true),
                unnamed: all_private - private.len(),
                files: private,
            },
            digests: Archive::of(cx)?.count(),
            problems,
        })
    }
}

/// What is exposed, as far as the vault's files and this device's checkouts tell.
pub fn problems(cx: &Context<'_>, vault: &Vault) -> Result<Vec<String>, Error> {
    let patterns = vault.private_remotes();
    let unreadable = patterns.unreadable.iter().map(|pattern| {
        format!(
            "the pattern `{pattern}` cannot be read, so all new work is kept private; correct it \
             in rutter.toml"
        )
    });
    let (readable, withdrawn) =
        (patterns.readable(), Withdrawal::joined(&Withdrawal::all(vault, None)?));
    let private = PrivateProjects::of(
        vault,
        &readable,
        &projects::covered_checkouts(cx, &readable),
        &withdrawn,
    );
    let outside = belongings::declared(&View::open(cx, vault)?, &private).into_keys().map(|file| {
        format!("{file} belongs to a private project but lies outside private/; `rutter sync --local` moves it")
    });
    Ok(unreadable.chain(outside).collect())
}

fn some_of(files: &[String]) -> String {
    let mut text: String =
        files.iter().take(FILES_SHOWN).map(|file| format!("    {}\n", printable(file))).collect();
    if files.len() > FILES_SHOWN {
        text += &format!("    and {} more; --json lists them all\n", files.len() - FILES_SHOWN);
    }
    text
}

impl Reply for Report {
    fn render(&self, screen: &Screen) -> String {
        let projects = |side: &Side| match side.projects.is_empty() {
            true => String::new(),
            false => format!("  Projects: {}\n", printable(&side.projects.join(", "))),
        };
        let (hashed, plain): (Vec<_>, Vec<_>) =
            self.patterns.iter().cloned().partition(|pattern| pattern.starts_with("sha256:"));
        let mut patterns = plain;
        patterns.extend(
            (!hashed.is_empty())
                .then(|| format!("{} stored as a hash", count(hashed.len(), "name"))),
        );
        let patterns = if patterns.is_empty() {
            "none; `rutter privacy add HOST/OWNER` adds one".into()
        } else {
            patterns.join(", ")
        };
        let held = self.held_back.files.len() + self.held_back.unnamed;
        [
            screen.line(STRONG, &format!("Syncs, from {}", self.vault)) + &projects(&self.syncs),
            format!(
                "  {}; {} to commit\n",
                count(self.syncs.files.len(), "file"),
                count(self.uncommitted.len(), "change")
            ),
            some_of(&self.uncommitted),
            screen.line(STRONG, "Held back on this device") + &projects(&self.held_back),
            format!("  {} in private/\n{}", count(held, "file"), some_of(&self.held_back.files)),
            format!("  {} in the archive\n", count(self.digests, "session digest")),
            format!("{}\n  {}\n", screen.paint(STRONG, "Private remotes"), printable(&patterns)),
        ]
        .into_iter()
        .chain(self.problems.iter().map(|problem| screen.line(BAD, problem)))
        .collect()
    }

    fn exit(&self) -> Exit {
        if self.problems.is_empty() { Exit::Done } else { Exit::Objection }
    }
}
