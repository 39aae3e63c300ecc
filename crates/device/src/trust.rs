//! `trust`: lets hooks inject from a vault that someone else may have written.

use std::path::PathBuf;

use rutter_context::{Cause, Cx, Error, Op, Read, Reply, Screen, in_main_checkout};
use rutter_core::text::printable;
use rutter_vault::Vault;
use rutter_vault::device::ConfigEditor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Let sessions be briefed from a repository's own vault
///
/// A cloned vault can be searched at once, but its text reaches an agent unasked only once you
/// trust it. That holds on this device, in every worktree, and for whatever is pulled later.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Trust {
    /// The vault, or its repository [default: that of the current folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Withdraw the trust
    #[arg(long)]
    revoke: bool,
}

/// Whether a vault is now trusted.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Trusted {
    vault: String,
    /// As in `vault:NAME/`.
    name: String,
    trusted: bool,
}

impl Op for Trust {
    const NAME: &'static str = "trust";
    type Access = Read;
    type Reply = Trusted;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Trusted, Error> {
        rutter_gate::require_device_writer(cx)?;
        let given = self.folder.map(|folder| cx.environment.absolute(folder));
        let start =
            given.or_else(|| cx.environment.vault.as_ref().and(cx.environment.named_vault()));
        let start = Vault::open(&start.unwrap_or_else(|| cx.environment.folder.clone()))?;
        let found = match start.settings() {
            Some(_) => Some(start.root().into()),
            None => Vault::of_project(start.root())
                .or_else(|| Vault::around(start.root()).map(PathBuf::from)),
        };
        let vault = Vault::open(&found.ok_or_else(|| {
            Cause::NotFound
                .error(format!("there is no vault in or around {}", start.root().display()))
                .hint("`rutter init context --yes` at a repository's root makes its project vault")
        })?)?;
        let mut editor = ConfigEditor::open(&cx.environment.config_file()?)?;
        // The main checkout's entry stands for every worktree, but one may have an entry of its own.
        let main = in_main_checkout(vault.root()).filter(|main| self.revoke || main.is_dir());
        let root = main.as_deref().unwrap_or(vault.root());
        let name = editor.register(root)?;
        editor.trust(&name, !self.revoke);
        for (name, known) in &cx.config.vaults {
            if in_main_checkout(&known.path).as_deref() == Some(root) {
                editor.trust(name, !self.revoke);
            }
        }
        editor.save()?;
        Ok(Trusted { vault: vault.root().display().to_string(), name, trusted: !self.revoke })
    }
}

impl Reply for Trusted {
    fn render(&self, _: &Screen) -> String {
        let effect = if self.trusted {
            "is trusted: sessions in its repository are briefed from it"
        } else {
            "is not trusted: hooks inject nothing from it"
        };
        format!("{} {effect}.\n", printable(&self.vault))
    }
}
