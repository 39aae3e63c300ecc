//! From where the page looks: which vaults it shows, and in which project's folder it asks.

use std::path::PathBuf;

use rutter_context::{Cause, Context, Cx, Error, Read};
use rutter_core::reference::Root;
use rutter_sessions::Archive;
use rutter_vault::Vault;

/// The vaults that the page may change. A plain folder is only read, and stands alone.
pub(crate) fn vaults(cx: &Context<'_>) -> Result<Vec<Vault>, Error> {
    cx.deciding_vaults().or_else(|_| Ok(vec![cx.vault()?]))
}

/// How the page's references name `vault`.
pub(crate) fn root_of(cx: &Context<'_>, vault: &Vault) -> Root {
    let is_usual = cx.vault().is_ok_and(|usual| usual.root() == vault.root());
    if is_usual { Root::ThisVault } else { cx.root_of(vault) }
}

/// Runs `ask` in the folder where `session` ran. A page that was started inside a project stays
/// there, since another project's folder would open that project's private work.
pub(crate) fn as_in<T>(
    cx: &Cx<'_, Read>,
    session: Option<&str>,
    ask: impl FnOnce(&Cx<'_, Read>) -> Result<T, Error>,
) -> Result<T, Error> {
    let Some(session) = session.filter(|_| cx.home_reader().is_unrestricted()) else {
        return ask(cx);
    };
    let archive = Archive::of(cx)?;
    let folder = archive.summary(&archive.find(session)?)?.and_then(|one| one.origin.folder);
    let folder = folder.map(PathBuf::from).filter(|folder| folder.is_dir()).ok_or_else(|| {
        Cause::NotFound
            .error("the folder in which that session ran is not on this device")
            .hint("run `rutter ui` in a checkout of the project")
    })?;
    let mut environment = cx.environment.clone();
    environment.vault = cx.environment.named_vault();
    environment.folder = folder;
    ask(&Cx::new(&environment)?)
}
