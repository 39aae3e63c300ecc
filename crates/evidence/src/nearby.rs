//! From a path typed in the current folder to the name by which a note cites that file.

use std::path::Path;

use rutter_context::{Context, checkouts};
use rutter_core::reference::Root;
use rutter_vault::Vault;

/// A file named from the current folder or, if it is code, from the root of its repository.
pub(crate) fn file_nearby(cx: &Context<'_>, path: &str) -> Option<std::path::PathBuf> {
    let checkout = rutter_vault::git::checkout_around(&cx.environment.folder)
        .filter(|_| rutter_code::Language::of(path).is_some());
    let mut places =
        std::iter::once(cx.environment.absolute(path)).chain(checkout.map(|root| root.join(path)));
    places.find_map(|place| dunce::canonicalize(place).ok().filter(|file| file.is_file()))
}

/// How a note of `vault` names `file`, if that lies in the vault or in a repository.
pub fn name_of_file(cx: &Context<'_>, vault: &Vault, file: &Path) -> Option<(Root, String)> {
    let below = |root: &Path| Some(file.strip_prefix(root).ok()?.to_str()?.replace('\\', "/"));
    below(vault.root()).map(|path| (Root::ThisVault, path)).or_else(|| {
        // A home folder that is a repository, for its dotfiles, is no project.
        let repo = checkouts::around(file.parent()?)
            .filter(|repo| !cx.environment.home().is_ok_and(|home| home == repo.root))?;
        Some((Root::Repo(checkouts::name_of(cx, vault, &repo)), below(&repo.root)?))
    })
}
