//! Resolves links in a view. Aliases, ids and titles mean reading every note, so they wait until a
//! file's name fails.

use std::sync::OnceLock;

use rutter_core::note::{Link, LinkStyle};
use rutter_core::resolve::{Resolution, Resolver};

use super::View;

/// Finds the file that a link leads to in one view.
pub struct Links<'a> {
    view: &'a View,
    pub by_path: Resolver<'a>,
    with_names: OnceLock<Resolver<'a>>,
}

impl<'a> Links<'a> {
    pub fn new(view: &'a View) -> Self {
        Self { view, by_path: Resolver::new(view.paths()), with_names: OnceLock::new() }
    }

    /// Resolves `target` as a wikilink.
    pub fn resolve(&self, from: &str, target: &str) -> Resolution<'a> {
        self.resolve_as(LinkStyle::Wiki, from, target)
    }

    pub fn resolve_as(&self, style: LinkStyle, from: &str, target: &str) -> Resolution<'a> {
        let with_names = || {
            let mut resolver = Resolver::new(self.view.paths());
            for (file, parsed) in self.view.notes() {
                resolver.add_names(&parsed.note.names(file), file);
            }
            resolver
        };
        match self.by_path.resolve(from, target) {
            Resolution::Folder if style != LinkStyle::Wiki => Resolution::Folder,
            Resolution::Missing | Resolution::Folder => {
                self.with_names.get_or_init(with_names).resolve_as(style, from, target)
            }
            found => found,
        }
    }

    /// The other file that `link` leads to, or is likeliest to.
    pub fn target(&self, from: &str, link: &Link) -> Option<&'a str> {
        match (!link.target.is_empty()).then(|| self.resolve_as(link.style, from, &link.target))? {
            Resolution::File(file) => Some(file),
            Resolution::Ambiguous(files) => files.first().copied(),
            _ => None,
        }
        .filter(|file| *file != from)
    }
}
