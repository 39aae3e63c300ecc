//! `privacy add`: makes a host, an owner or a repository private.

use std::time::Instant;

use rutter_core::text::{count, printable};
use rutter_core::{path, remote};
use rutter_vault::git::Repo;
use rutter_vault::settings::{self, Privacy};
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::quarantine::{Moved, quarantine};
use crate::context::{Cx, PATIENCE, Publish};
use crate::operation::{Op, Reply};
use crate::sync::Remains;
use crate::{Error, Screen};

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

#[derive(Serialize, JsonSchema)]
pub(crate) struct Added {
    /// What went into rutter.toml; absent if a pattern there covers it already.
    stored: Option<String>,
    moved: Vec<Moved>,
    #[serde(flatten)]
    remains: Remains,
}

impl Op for Add {
    const NAME: &'static str = "privacy add";
    type Access = Publish;
    type Reply = Added;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Added, Error> {
        let here = || {
            Repo::discover(&cx.environment.folder, Instant::now() + PATIENCE)?
                .remotes()?
                .into_iter()
                .next()
        };
        let pattern =
            self.pattern.or_else(here).filter(|pattern| !pattern.trim().is_empty()).ok_or_else(
                || {
                    Error::usage("there is no remote here to make private")
                        .hint("name one, such as example.com/acme")
                },
            )?;
        let name = remote::normalise(pattern.trim().trim_end_matches("/**").trim_end_matches("/*"));
        if !name.contains(['.', '/', '*']) {
            let hint = format!(
                "start with the host, as in github.com/{name}; for a host of that name, write {name}/* with --plain"
            );
            if !self.plain || !pattern.contains('/') {
                return Err(Error::usage(format!("`{pattern}` names no host")).hint(hint));
            }
        }
        let stored =
            if self.plain { Some(pattern.trim().to_owned()) } else { Privacy::hashed(&pattern) };
        let stored = stored.ok_or_else(|| {
            Error::usage(format!("`{pattern}` is a glob, and a hash cannot match one"))
                .hint("name a host or an owner, or add --plain")
        })?;
        if !(Privacy { private_remotes: vec![stored.clone()] }).compile().unreadable.is_empty() {
            return Err(Error::usage(format!("`{pattern}` is not a valid glob")));
        }

        let root = cx.home_vault()?.root().to_owned();
        let vault = Vault::open(&root)?;
        let door = cx.door(&vault, PATIENCE)?;
        let file = root.join(settings::FILE_NAME);
        let bytes = disk::read(&file)?.ok_or_else(|| {
            Error::failure("vault-missing", format!("{} has no rutter.toml", root.display()))
                .hint("run `rutter init --yes` there")
        })?;
        let unfit = || Error::from(rutter_vault::Error::invalid(&file, "it is not TOML in UTF-8"));
        let old = String::from_utf8(bytes).map_err(|_| unfit())?;
        let mut readable = Privacy::in_text(&old).ok_or_else(unfit)?.compile();
        readable.unreadable.clear();
        let stored = Some(stored).filter(|_| path::is_glob(&name) || !readable.covers(&[name]));
        let new = settings::with_patterns(&old, stored.as_slice()).ok_or_else(unfit)?;

        // The pattern is a plan of its own, whose receipt may sync. That of the move is private.
        let mut plan = rutter_core::plan::Plan::new(cx.actor(), "Add a privacy pattern");
        plan.rewrite(settings::FILE_NAME, &old, &new);
        door.apply(&plan, cx.now())?;
        let (plan, moved) = quarantine(&vault, &Vault::open(&root)?.private_remotes(), cx.actor())?;
        door.apply(&plan, cx.now())?;
        let files: Vec<String> = moved.iter().flat_map(|project| project.files.clone()).collect();
        Ok(Added { stored, moved, remains: Remains::of(cx, &vault, &files) })
    }
}

impl Reply for Added {
    fn render(&self, _: &Screen) -> String {
        let mut text = match &self.stored {
            Some(stored) => {
                format!("Added {stored} to rutter.toml; `rutter sync` tells your other machines.\n")
            }
            None => "A pattern in rutter.toml covers that already.\n".into(),
        };
        text.extend(self.moved.iter().map(|project| {
            format!(
                "Moved {} to private/ ({}).\n",
                project.name,
                count(project.files.len(), "file")
            )
        }));
        text.extend(self.remains.warning());
        printable(&text).into_owned()
    }
}
