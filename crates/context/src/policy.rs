//! How much of a session is kept, and whether it is private. In doubt, the stricter answer holds.

use rutter_core::text::fold;
use rutter_vault::Vault;
use rutter_vault::settings::Level;

use crate::identity::Identity;
use crate::project::{Project, Projects};

/// How much of one project's sessions is captured, and whether they are private.
#[derive(Debug, Clone, Copy)]
pub struct Policy {
    pub level: Level,
    pub private: bool,
}

impl Policy {
    /// `identity` is `None` for work outside any repository.
    pub fn of(vault: &Vault, projects: &Projects, identity: Option<&Identity>) -> Self {
        let default = vault.settings().map(|settings| settings.capture.level).unwrap_or_default();
        let Some(identity) = identity else { return Self { level: default, private: false } };
        let (project, patterns) = (projects.of_identity(identity), vault.private_remotes());
        // Remotes that git did not name might be private ones.
        let is_covered = !patterns.is_empty()
            && identity.remotes.as_ref().is_none_or(|remotes| patterns.covers(remotes));
        let pages = project.iter().flat_map(|project| &project.pages);
        let chosen = pages.filter_map(|page| page.note.frontmatter.text("capture"));
        Self {
            level: chosen.map(|word| level(&word)).min().unwrap_or(default),
            private: is_covered
                || projects.has_private_history(identity)
                || project.as_ref().is_some_and(Project::is_private),
        }
    }
}

fn level(word: &str) -> Level {
    match fold(word).as_str() {
        "digest" => Level::Digest,
        "metadata" => Level::Metadata,
        _ => Level::Off,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_doubt_less_is_kept_and_it_is_private() {
        let settings = "[privacy]\nprivate_remotes = ['example.com/acme']";
        let vault = Vault::open(tempfile::tempdir().unwrap().path()).unwrap();
        let vault = vault.with_settings(settings).unwrap();
        let is_private = |remote: Option<&str>| {
            let identity = Identity::of_lost("api".as_ref(), remote.map(|one| vec![one.into()]));
            Policy::of(&vault, &Projects::default(), Some(&identity)).private
        };
        let remotes = [Some("example.com/acme/api"), Some("example.com/open/api"), None];
        assert_eq!(remotes.map(is_private), [true, false, true]);
        let levels = ["Digest", "metadata", "digets"].map(level);
        assert_eq!(levels, [Level::Digest, Level::Metadata, Level::Off]);
    }
}
