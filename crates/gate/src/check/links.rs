//! Links that lead nowhere, to several files, to a missing part, or into `private/`.

use std::sync::PoisonError;

use rutter_context::ParsedNote;
use rutter_core::finding::{Code, Finding};
use rutter_core::note::{Link, LinkStyle};
use rutter_core::path;
use rutter_core::resolve::Resolution;
use rutter_core::text::fold;

use super::checker::Checker;

impl Checker<'_> {
    pub(super) fn link(&self, file: &str, link: &Link) -> Option<Finding> {
        let target = &link.target;
        let at = |code: Code, message, remedy| Some(code.at(file, link.line, message, remedy));
        let is_placeholder = target.contains("{{") || target.contains("<%");
        let vault = &self.view.vault;
        let named = (!target.is_empty()).then(|| self.links.resolve_as(link.style, file, target));
        match named.unwrap_or(Resolution::File(file)) {
            Resolution::File(found)
                if vault.settings().is_some()
                    && vault.is_private(found)
                    && !vault.is_private(file) =>
            {
                let message = format!("`{target}` is private, and this note syncs");
                let remedy = "remove the link, or move this note into private/";
                at(Code::PRIVATE_LEAK, message, remedy.into())
            }
            // Obsidian forgives the case of a wikilink; web hosts and Linux do not forgive a path's.
            Resolution::File(found) => miscased(file, link, found)
                .filter(|_| link.style != LinkStyle::Wiki)
                .or_else(|| self.anchor(file, link, found)),
            Resolution::Ambiguous(files) => {
                let message = format!("`{target}` could be any of {}", files.join(", "));
                let remedy = match self.links.by_path.resolve(file, target) {
                    Resolution::Ambiguous(_) => "add the folder to the link",
                    _ => "link to the name of the file that you mean",
                };
                at(Code::LINK_AMBIGUOUS, message, remedy.into())
            }
            Resolution::Outside => None,
            Resolution::Missing if is_placeholder => None,
            Resolution::Folder if link.style != LinkStyle::Wiki => None,
            Resolution::Folder | Resolution::Missing if self.is_unlisted_file(file, link) => None,
            Resolution::Folder | Resolution::Missing => {
                let message = format!("`{target}` does not exist");
                at(Code::LINK_DANGLING, message, self.remedy_for_dangling(file, target))
            }
        }
    }

    /// Names a file that `target` may have meant, unless that would show a private one.
    fn remedy_for_dangling(&self, file: &str, target: &str) -> String {
        let (names, vault) = (&self.links.by_path, &self.view.vault);
        let is_open = |found: &&str| vault.is_private(file) || !vault.is_private(found);
        if let Some(moved) = names.moved(target).filter(is_open) {
            return format!("a file of that name is at {moved}");
        }
        let is_other = |near: &&str| {
            path::file_name(near) != path::file_name(target) && vault.is_curated(near)
        };
        match names.near(target, 1).into_iter().filter(is_other).find(is_open) {
            Some(near) => format!("create it, or correct the link; the nearest name is {near}"),
            None => "create it, or correct the link".into(),
        }
    }

    /// An ignored or hidden file is not listed, but a link to it works.
    fn is_unlisted_file(&self, file: &str, link: &Link) -> bool {
        let places = [path::parent(file), ""]
            .into_iter()
            .filter_map(|folder| path::join(folder, &link.target));
        places.flat_map(|place| [format!("{place}.md"), place]).any(|place| {
            let on_disk = self.view.vault.root().join(&place);
            on_disk.is_file() && self.view.exists(&place)
                || link.style != LinkStyle::Wiki && on_disk.is_dir()
        })
    }

    /// Whether the note declares `anchor` by hand, as in `<a id="name">` or `{#name}`.
    fn declares(&self, file: &str, parsed: &ParsedNote, anchor: &str) -> bool {
        let find = || {
            let text = parsed.note.visible(&parsed.text);
            let braced = text.split("{#").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
            text.split('"').skip(1).chain(braced).map(str::to_owned).collect()
        };
        let mut declared = self.declared.lock().unwrap_or_else(PoisonError::into_inner);
        declared.entry(file.into()).or_insert_with(find).contains(anchor)
    }

    fn anchor(&self, file: &str, link: &Link, found: &str) -> Option<Finding> {
        let anchor = link.anchor.as_ref()?;
        let parsed = self.view.note(found).filter(|_| path::is_markdown(found))?;
        let is_position = anchor.contains('=')
            || anchor
                .strip_prefix('L')
                .is_some_and(|line| line.starts_with(|c: char| c.is_ascii_digit()));
        let (kind, exists) = match anchor.strip_prefix('^') {
            Some(id) => ("block", parsed.note.block(id).is_some()),
            None => (
                "heading",
                is_position
                    || parsed.note.section(anchor).is_some()
                    || self.declares(found, parsed, anchor),
            ),
        };
        let remedy = format!("`rutter show {found}` prints what it has");
        let message = format!("{found} has no {kind} `{anchor}`");
        (!exists).then(|| Code::LINK_ANCHOR_MISSING.at(file, link.line, message, remedy))
    }
}

/// A link that reaches `found` only because letter case is ignored.
pub(super) fn miscased(file: &str, link: &Link, found: &str) -> Option<Finding> {
    link.is_miscased(found).then(|| {
        let message = format!("`{}` differs in letter case from {found}", link.target);
        Code::LINK_CASE.at(file, link.line, message, "spell it as the file is spelt".into())
    })
}

/// Whether a finding about a link names `file`: by its path, or by the end of that.
pub fn may_be_about(finding: &Finding, file: &str) -> bool {
    let names_it = |target: &str| {
        let is_relative = target.starts_with('.');
        let folder = path::parent(&finding.path);
        let place = if is_relative { path::join(folder, target) } else { Some(target.into()) };
        let place = format!("/{}", fold(&place.unwrap_or_default()));
        let file = format!("/{}", fold(file));
        [format!("{place}.md"), place]
            .iter()
            .any(|place| *place == file || !is_relative && file.ends_with(place))
    };
    finding.message.split([' ', ',']).any(|word| word == file)
        || finding.message.split('`').nth(1).is_some_and(names_it)
}
