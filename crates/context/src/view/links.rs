//! Resolves links in a view. Aliases mean reading every note, so they wait until a name fails.

use std::sync::OnceLock;

use rutter_core::note::Link;
use rutter_core::resolve::{Resolution, Resolver};

use super::View;

/// Finds the file that a link leads to in one view.
pub struct Links<'a> {
    view: &'a View,
    pub by_path: Resolver<'a>,
    with_aliases: OnceLock<Resolver<'a>>,
}

impl<'a> Links<'a> {
    pub fn new(view: &'a View) -> Self {
        Self { view, by_path: Resolver::new(view.paths()), with_aliases: OnceLock::new() }
    }

    pub fn resolve(&self, from: &str, target: &str) -> Resolution<'a> {
        let with_aliases = || {
            let mut resolver = Resolver::new(self.view.paths());
            for (file, parsed) in self.view.notes() {
                parsed.note.link_names().iter().for_each(|name| resolver.add_alias(name, file));
            }
            resolver
        };
        match self.by_path.resolve(from, target) {
            Resolution::Missing | Resolution::Folder => {
                self.with_aliases.get_or_init(with_aliases).resolve(from, target)
            }
            found => found,
        }
    }

    /// The other file that `link` leads to, or is likeliest to.
    pub fn target(&self, from: &str, link: &Link) -> Option<&'a str> {
        match (!link.target.is_empty()).then(|| self.resolve(from, &link.target))? {
            Resolution::File(file) => Some(file),
            Resolution::Ambiguous(files) => files.first().copied(),
            _ => None,
        }
        .filter(|file| *file != from)
    }
}
