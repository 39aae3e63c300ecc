//! Excerpts: the text of each citation, kept when it is accepted so that any clone can show what
//! has changed. A file is named by its pin, so two clones never disagree about one.

use rutter_core::citation::Citation;
use rutter_core::reference::{Reference, Root};
use rutter_core::{hash, secrets};
use rutter_vault::Vault;
use rutter_vault::settings::Role;
use serde::{Deserialize, Serialize};

use super::{Depth, Evidence};
use crate::context::Context;
use crate::view::View;
use crate::{Error, project, state};

/// Of anything longer, git has the old text or nothing does.
const LONGEST_BYTES: usize = 8 << 10;

#[derive(Serialize, Deserialize)]
struct Excerpt {
    text: String,
}

pub(crate) fn file(vault: &Vault, pin: &str, private: bool) -> String {
    format!("{}/excerpts/{pin}.json", project::folder(vault, Role::Ops, private))
}

/// The pin whose excerpt lies at `path`.
pub(crate) fn pin_at<'a>(vault: &Vault, path: &'a str) -> Option<&'a str> {
    let pin = rutter_core::path::stem(path);
    (file(vault, pin, vault.is_private(path)) == path).then_some(pin)
}

pub(super) fn kept(vault: &Vault, pin: &str) -> Option<String> {
    let load =
        |private| state::load::<Excerpt>(&vault.locate(&file(vault, pin, private)).ok()?).ok()?;
    [false, true]
        .into_iter()
        .filter_map(load)
        .map(|excerpt| excerpt.text)
        .find(|text| hash::pin(text) == pin)
}

/// Adds the excerpts that the changed notes of `view` lack. Sessions never leave their device.
pub(crate) fn keep(cx: &Context<'_>, view: &mut View) -> Result<(), Error> {
    let evidence = Evidence::of(cx, view, Depth::Glance);
    let of = |note: &str, reference: Reference| {
        let pin = reference.pin.as_deref()?;
        let place = file(&view.vault, pin, view.vault.is_private(note));
        let is_wanted = !view.exists(&place)
            && reference.root != Root::Session
            && !evidence.is_private(&reference);
        let text = is_wanted.then(|| evidence.old_text(&reference))??;
        (text.len() <= LONGEST_BYTES && secrets::redact(&text) == text)
            .then_some((place, Excerpt { text }))
    };
    let mut excerpts = Vec::new();
    for (path, _) in view.changes() {
        let citations = view.note(path).map(|note| note.citations()).unwrap_or_default();
        excerpts.extend(
            citations.iter().filter_map(Citation::reference).filter_map(|one| of(path, one)),
        );
    }
    drop(evidence);
    excerpts.iter().try_for_each(|(place, excerpt)| view.store(place, excerpt))
}
