//! Reads the names that were given to repositories without a page. It needs no caller, so that a
//! reader can ask.

use std::path::Path;

use rutter_core::text::fold;
use rutter_vault::disk;

use crate::identity::Identity;
use crate::project::Projects;
use crate::state;

/// In the data folder.
pub(crate) const FOLDER: &str = "names";

fn is_same(ours: &Identity, theirs: &Identity) -> bool {
    let lacks_remote = ours.remote().is_none() || theirs.remote().is_none();
    ours.origins().iter().any(|remote| theirs.origins().contains(remote))
        || ours.clone_key.is_some() && ours.clone_key == theirs.clone_key
        || lacks_remote && ours.root_commits.iter().any(|root| theirs.root_commits.contains(root))
}

/// The name that a repository with no page has among those kept in `folder`, or would be given.
pub(crate) fn among(folder: Option<&Path>, projects: &Projects, identity: &Identity) -> String {
    let given = kept_in(folder).into_iter().filter(|known| projects.named(&known.name).is_empty());
    let (own, others): (Vec<_>, Vec<_>) = given.partition(|known| is_same(known, identity));
    let is_free = |title: &String| {
        projects.named(title).is_empty()
            && others.iter().all(|other| fold(&other.name) != fold(title))
    };
    own.into_iter()
        .next()
        .map(|own| own.name)
        .or_else(|| identity.titles().find(is_free))
        .unwrap_or_default()
}

pub(crate) fn kept_in(folder: Option<&Path>) -> Vec<Identity> {
    let files = folder.map(disk::list).unwrap_or_default();
    files.iter().filter_map(|file| state::load(file).ok()?).collect()
}
