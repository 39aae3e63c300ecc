//! Excerpts: the text of each citation, kept when it is accepted so that any clone can show what
//! has changed. A file is named by its pin, so two clones never disagree about one.

use std::cell::LazyCell;

use rutter_context::view::places;
use rutter_context::{Context, Depth, Error, View, state};
use rutter_core::citation::Citation;
use rutter_core::reference::{Reference, Root};
use rutter_core::{hash, secrets};
use rutter_vault::Vault;
use serde::{Deserialize, Serialize};

use super::Evidence;

/// Of anything longer, git has the old text or nothing does.
const LONGEST_BYTES: usize = 8 << 10;

/// The text that a citation pinned, as it was kept.
#[derive(Serialize, Deserialize)]
pub(crate) struct Excerpt {
    pub text: String,
    /// How often its file had this text.
    #[serde(default)]
    pub copies: usize,
}

pub fn file(vault: &Vault, pin: &str, private: bool) -> String {
    format!("{}/{pin}.json", places::records(vault, "excerpts", private))
}

/// The pin whose excerpt lies at `path`.
pub fn pin_at<'a>(vault: &Vault, path: &'a str) -> Option<&'a str> {
    let pin = rutter_core::path::stem(path);
    (file(vault, pin, vault.is_private(path)) == path).then_some(pin)
}

pub(crate) fn kept(vault: &Vault, pin: &str) -> Option<Excerpt> {
    let load =
        |private| state::load::<Excerpt>(&vault.locate(&file(vault, pin, private)).ok()?).ok()?;
    [false, true].into_iter().filter_map(load).find(|excerpt| hash::pin(&excerpt.text) == pin)
}

/// Adds the excerpts that the changed notes of `view` lack, and takes away those of text that has
/// become private. Sessions never leave their device.
pub fn keep(cx: &Context<'_>, view: &mut View) -> Result<(), Error> {
    let evidence = Evidence::of(cx, view, Depth::Glance);
    let (mut excerpts, mut exposed) = (Vec::new(), Vec::new());
    // `view` may list no files.
    let on_disk = LazyCell::new(|| view.afresh());
    for (note, _) in view.changes() {
        let citations = view.note(note).map(|note| note.citations()).unwrap_or_default();
        for reference in
            citations.iter().filter_map(Citation::reference).filter(|one| one.root != Root::Session)
        {
            let pin = reference.pin.as_deref().unwrap_or_default();
            let is_private = evidence.is_private(&reference);
            let place = file(&view.vault, pin, view.is_private(note));
            let open = file(&view.vault, pin, false);
            let is_cited_openly = || {
                let cites = |holder: &View, other: &str| {
                    holder
                        .note(other)
                        .is_some_and(|it| it.text.contains(pin) && !holder.is_private(other))
                };
                let is_unchanged = |other: &&str| view.change_of(other).is_none();
                view.changes().any(|(other, _)| cites(view, other))
                    || on_disk
                        .iter()
                        .any(|all| all.note_paths().filter(is_unchanged).any(|it| cites(all, it)))
            };
            if view.exists(&open) && (is_private || place != open && !is_cited_openly()) {
                exposed.push(open);
            }
            if !is_private && !view.exists(&place) && !evidence.is_ignored(&reference) {
                excerpts.extend(of(&evidence, &reference, pin).map(|excerpt| (place, excerpt)));
            }
        }
    }
    drop((evidence, on_disk));
    exposed.iter().try_for_each(|file| view.remove(file))?;
    excerpts.iter().try_for_each(|(place, excerpt)| view.store(place, excerpt))
}

/// The whole file is redacted, since the lines may lie inside a private key or a `<private>` span.
fn of(evidence: &Evidence<'_>, reference: &Reference, pin: &str) -> Option<Excerpt> {
    let text = evidence.old_text(reference)?;
    let cited = evidence.file(&reference.root, &reference.path)?;
    let is_fit = text.len() <= LONGEST_BYTES && secrets::redact(&cited.text).contains(&text);
    is_fit.then(|| Excerpt {
        copies: cited.windows(pin, text.split('\n').count() as u32).count(),
        text,
    })
}
