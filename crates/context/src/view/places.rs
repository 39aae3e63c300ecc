//! Where new files and rutter's own records go in a vault.

use rutter_core::path;
use rutter_vault::Vault;
use rutter_vault::settings::Role;

use crate::project;

/// The folder `name` among the records in `ops/`, or in `private/ops/`.
pub fn records(vault: &Vault, name: &str, private: bool) -> String {
    format!("{}/{name}", project::folder(vault, Role::Ops, private))
}

/// The first of `stem.ending`, `stem-2.ending` and so on in `folder` that `is_free`.
pub fn first_free(
    folder: &str,
    stem: &str,
    ending: &str,
    is_free: impl Fn(&str) -> bool,
) -> String {
    let names = (1..).map(|number| match number {
        1 => format!("{stem}.{ending}"),
        _ => format!("{stem}-{number}.{ending}"),
    });
    names.map_while(|name| path::join(folder, &name)).find(|file| is_free(file)).unwrap_or_default()
}
