//! Which project something new belongs to, and whether it stays on this device.

use rutter_context::{Cause, Context, Error, Identity, Project, Projects, checkouts, names};
use rutter_vault::Vault;
use rutter_vault::git::Repo;
use schemars::JsonSchema;
use serde::Deserialize;

// The options that say where something new belongs. A doc comment here would be help text.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
#[group(skip)]
pub struct Placement {
    /// It belongs to this project [default: that of the current repository]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// It holds in every project
    #[arg(long, conflicts_with = "project")]
    global: bool,
    /// Keep it in private/, which never syncs
    #[arg(long)]
    private: bool,
}

/// The project of a new note or task, and whether it is private.
pub struct Destination {
    /// For the field `project`.
    pub project: Option<String>,
    pub private: bool,
    is_implied: bool,
}

impl Placement {
    pub fn settle(&self, cx: &Context<'_>, vault: &Vault) -> Result<Destination, Error> {
        let is_code = |repo: &Repo| !cx.environment.home().is_ok_and(|home| home == repo.root);
        let repo = checkouts::around(&cx.environment.folder).filter(is_code);
        self.settle_in(cx, vault, repo.as_ref())
    }

    /// What is learnt in a private project is private, unless a person says that it is global.
    pub fn settle_in(
        &self,
        cx: &Context<'_>,
        vault: &Vault,
        repo: Option<&Repo>,
    ) -> Result<Destination, Error> {
        // A team's vault is all about its repository.
        let repo = repo.filter(|repo| !vault.root().starts_with(&repo.root));
        let in_private = repo.is_some_and(|repo| checkouts::is_private(cx, repo));
        let projects = Projects::load(vault);
        let name = |project: &Project<'_>| projects.name_of(project.main()).to_owned();
        let (project, is_private) = match (&self.project, repo) {
            (Some(wanted), _) => match &projects.named(wanted)[..] {
                [project] => (Some(name(project)), project.is_private()),
                found => {
                    let number = if found.is_empty() { "no" } else { "more than one" };
                    return Err(Cause::NotFound
                        .error(format!("there is {number} project `{wanted}`"))
                        .hint(format!("the vault has: {}", projects.titles().join(", "))));
                }
            },
            (None, Some(repo)) if !self.global => {
                let identity = Identity::of(repo);
                // A project without a page can read a private note only if the note names its remote.
                let remote = identity.remotes.iter().flatten().next().cloned();
                let remote = remote.filter(|_| in_private || self.private);
                let by_page = projects.of_identity(&identity).as_ref().map(name);
                (by_page.or(remote).or_else(|| Some(names::give(cx, &projects, &identity))), false)
            }
            _ => (None, false),
        };
        if in_private && self.global && cx.environment.is_agent() {
            return Err(Cause::PrivateLeak
                .error("this project is private, so what is learnt here cannot be global")
                .hint("leave out `global`"));
        }
        let private = self.private || is_private || in_private && !self.global;
        Ok(Destination { is_implied: self.project.is_none(), project, private })
    }
}

impl Destination {
    pub fn remark(&self) -> Option<String> {
        let project = self.project.as_ref().filter(|_| self.is_implied)?;
        Some(format!(
            "it belongs to the project {project}; --global makes one that holds everywhere"
        ))
    }
}
