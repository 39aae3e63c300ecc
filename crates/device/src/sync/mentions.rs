//! The links and citations by which a shared note would tell the remote a private note's name.

use std::collections::HashSet;
use std::sync::OnceLock;

use rutter_context::{Links, ParsedNote, View};
use rutter_core::finding::Code;
use rutter_core::note::Link;
use rutter_core::path;
use rutter_core::reference::Root;
use rutter_core::resolve::Resolution;
use rutter_core::text::fold;
use rutter_vault::git::Worktree;

/// A vault's private notes, and what its remote has heard of them.
pub(super) struct Mentions {
    view: View,
    git: Worktree,
    /// Folded. Only a link that ends in one of these is worth resolving.
    names: OnceLock<HashSet<String>>,
}

impl Mentions {
    /// `view` must hold every project.
    pub fn new(view: View, git: Worktree) -> Self {
        Self { view, git, names: OnceLock::new() }
    }

    /// Whether `text` names a private file that the remote's version of `file` does not.
    pub fn has_new(&self, file: &str, text: &str) -> bool {
        let vault = &self.view.vault;
        let finding = Code::PRIVATE_LEAK.at(file, 1, String::new(), String::new());
        if vault.settings().is_none()
            || !path::is_note(file)
            || path::is_proposal(file)
            || rutter_gate::is_ignored(vault, &finding)
        {
            return false;
        }
        let (parsed, links) = (ParsedNote::of(file, text.into()), OnceLock::new());
        let is_private = |link: &&Link| {
            let target = &link.target;
            self.names().contains(&fold(path::stem(target)))
                && matches!(
                    links.get_or_init(|| Links::new(&self.view)).resolve_as(link.style, file, target),
                    Resolution::File(found) if vault.is_private(found)
                )
        };
        let linked = parsed.note.links.iter().filter(is_private).map(|link| link.target.as_str());
        let cited = parsed.citations().into_iter().filter_map(|one| one.reference());
        let cited = cited.filter(|one| one.root == Root::ThisVault && vault.is_private(&one.path));
        let named: Vec<String> =
            linked.map(String::from).chain(cited.map(|one| one.path)).collect();
        !named.is_empty() && {
            let pushed = self.git.upstream().and_then(|it| self.git.file_at(&it.reference(), file));
            let pushed =
                fold(&String::from_utf8_lossy(&pushed.unwrap_or_default()).replace("%20", " "));
            named.iter().any(|target| !pushed.contains(&fold(path::stem(target))))
        }
    }

    fn names(&self) -> &HashSet<String> {
        self.names.get_or_init(|| {
            let is_private = |file: &str| self.view.vault.is_private(file);
            let stems = self
                .view
                .paths()
                .filter(|file| is_private(file))
                .map(|file| fold(path::stem(file)));
            let names =
                self.view.notes_where(is_private).flat_map(|(file, it)| it.note.names(file));
            let spellings = names.flat_map(|name| name.spellings());
            stems.chain(spellings.map(|(_, name)| path::stem(&name).into())).collect()
        })
    }
}
