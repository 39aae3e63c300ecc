//! `privacy add`: makes a host, an owner or a repository private.

use std::path::Path;

use rutter_context::{
    Cause, Content, Context, Cx, Error, Identity, Op, Publish, Reply, Screen, TIMEOUT,
};
use rutter_core::text::{count, printable};
use rutter_core::{path, remote};
use rutter_gate::Gate;
use rutter_sessions::Archive;
use rutter_vault::settings::{self, Privacy};
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::projects::covered_checkouts;
use super::quarantine::{Moved, Quarantine};
use crate::remains::Remains;
use crate::withdrawal::Withdrawal;

/// Keep the work on a host's, an owner's or one repository out of git
///
/// rutter.toml syncs, so the name is stored there as a salted hash. All that belongs to a matching
/// project moves to private/, with the links to it mended. `rutter undo` takes it all back.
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
    /// The shared notes that link to what has moved. None is pushed with a name that is new to the remote.
    left: Vec<String>,
    #[serde(flatten)]
    remains: Remains,
    /// What `undo` takes to reverse all of it.
    receipt: Option<String>,
}

impl Op for Add {
    const NAME: &'static str = "privacy add";
    type Access = Publish;
    type Reply = Added;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Added, Error> {
        let pattern = meant(cx, self.pattern)?;
        let stored = stored_form(cx, &pattern, self.plain)?;
        #[expect(clippy::disallowed_methods, reason = "any project may link to what moves")]
        let (cx, vault) = (&cx.for_all_projects(), cx.home_vault()?);
        rutter_gate::require_writer(cx, &vault)?;
        let gate = Gate::open(cx, &vault, TIMEOUT)?;
        let (name, known) = (Privacy::prefix_of(&pattern), vault.private_remotes().readable());
        let stored = Some(stored).filter(|_| path::is_glob(&name) || !known.covers(&[name]));
        let settings = adding(&vault, stored.as_slice())?;
        let mut privacy = vault.settings().map(|it| it.privacy.clone()).unwrap_or_default();
        privacy.private_remotes.extend(stored.clone());

        let withdrawn = Withdrawal::joined(&Withdrawal::all(&vault, None)?);
        let mut plan = Quarantine::plan(&gate, &privacy.compile(), &withdrawn)?;
        plan.view.change(settings::FILE_NAME, Content::Bytes(settings))?;
        let files: Vec<String> =
            plan.moved.iter().flat_map(|project| project.files.clone()).collect();
        let (left, remains) = (plan.linking(), Remains::of(cx, &vault, &files));
        let receipt = gate.withdraw(&plan.view, "Add a privacy pattern")?.receipt;
        Archive::of(cx)?.reclassify(cx, &Vault::open(vault.root())?)?;
        Ok(Added { stored, moved: plan.moved, left, remains, receipt })
    }
}

/// What `pattern` becomes in `rutter.toml`, if it can match a remote.
fn stored_form(cx: &Context<'_>, pattern: &str, plain: bool) -> Result<String, Error> {
    let name = Privacy::prefix_of(pattern);
    let is_list = pattern.trim().contains(|c: char| c.is_whitespace() || ",;|".contains(c));
    let is_path_or_glob = remote::is_local(&name) && Path::new(pattern.trim()).exists()
        || plain && pattern.contains('{');
    if is_list && !is_path_or_glob {
        return Err(Error::usage(format!(
            "`{pattern}` is not one pattern, and would match nothing"
        ))
        .hint("run `rutter privacy add` once for each"));
    }
    let host = name.split('/').next().unwrap_or_default();
    let is_known_host = || {
        let known =
            covered_checkouts(cx, &Privacy { private_remotes: vec![host.into()] }.compile());
        !known.is_empty()
    };
    let is_meant_as_host = plain && pattern.trim().ends_with("/*")
        || pattern.contains(['@', ':']) && name.contains('/');
    if !host.contains(['.', '*'])
        && !remote::is_local(&name)
        && !is_meant_as_host
        && !is_known_host()
    {
        return Err(Error::usage(format!("`{pattern}` names no host")).hint(format!(
            "start with the host, as in github.com/{name}; for a host of that name, write {name}/* with --plain"
        )));
    }
    // No remote lies below a repository, so the address of one of its pages would match nothing.
    let page = ["/tree/", "/blob/", "/-/", "/pull/", "/issues/", "/commit/", "/src/"]
        .iter()
        .filter_map(|part| name.find(part))
        .min();
    if let Some(repository) = page
        .and_then(|end| name.get(..end))
        .filter(|it| !remote::is_local(it) && it.matches('/').count() >= 2)
    {
        return Err(Error::usage(format!(
            "`{pattern}` is a page of a repository, and would match nothing"
        ))
        .hint(format!("name the repository: {repository}")));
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

/// The remote of the checkout that `given` names by its folder, or else `given` itself.
fn meant(cx: &Context<'_>, given: Option<String>) -> Result<String, Error> {
    let given = given.unwrap_or_else(|| ".".into()).trim().to_owned();
    let folder = cx.environment.absolute(&given);
    let is_folder = given == "." || !given.is_empty() && folder.join(".git").exists();
    if !is_folder && !given.starts_with(['.', '~']) && !given.is_empty() {
        return Ok(given);
    }
    let identity = is_folder.then(|| Identity::around(&folder)).flatten().unwrap_or_default();
    // An SSH alias means nothing on another machine.
    identity.origins().pop().ok_or_else(|| {
        Error::usage("there is no remote here to make private")
            .hint("name one, such as example.com/acme")
    })
}

/// The vault's `rutter.toml` with these patterns.
pub(crate) fn adding(vault: &Vault, patterns: &[String]) -> Result<Vec<u8>, Error> {
    let file = vault.root().join(settings::FILE_NAME);
    let old = disk::read(&file)?.ok_or_else(|| {
        Cause::VaultMissing
            .error(format!("{} has no rutter.toml", vault.root().display()))
            .hint("run `rutter init --yes` there")
    })?;
    let reason = "it is not TOML, or its encoding cannot hold the pattern";
    Ok(settings::with_patterns(&old, patterns)
        .ok_or_else(|| rutter_vault::Error::invalid(&file, reason))?)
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
        text.extend(self.left.iter().map(|file| {
            format!("{file} is shared, and links to a moved note; remove the link.\n")
        }));
        text.extend(self.remains.warning());
        text.extend(self.receipt.iter().map(|id| format!("`rutter undo {id}` takes it back.\n")));
        printable(&text).into_owned()
    }
}
