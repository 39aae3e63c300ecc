//! Whether what a note cites is still there. `check`, search, the hooks and the gate all ask here.

mod branches;
pub mod excerpt;
mod meaning;
mod moves;
mod originals;
mod places;
pub mod shown;
mod support;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rutter_context::{Context, Depth, View, kinds};
use rutter_core::citation::{Citation, Cited};
use rutter_core::decode::decode;
use rutter_core::hash;
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::text::{LineSpan, slice};
use rutter_index::read_note;
use rutter_records::{Registry, Source};
use rutter_sessions::Archive;
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::Serialize;

use places::Place;

/// The state of all that a note cites: that of its worst citation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EvidenceState {
    /// It has no pinned citation.
    #[default]
    None,
    /// Unchanged, though it may have moved.
    Fresh,
    /// It cannot be looked at on this device, or was retired on purpose.
    Unavailable,
    Missing,
    Changed,
}

impl EvidenceState {
    pub fn is_stale(self) -> bool {
        matches!(self, Self::Missing | Self::Changed)
    }
}

/// Whether one citation still holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Fresh,
    /// The same text is now here; or text that means the same, under a new pin.
    Moved(Reference),
    Changed,
    Missing,
    Unavailable,
}

impl Verdict {
    pub fn state(&self) -> EvidenceState {
        match self {
            Self::Fresh | Self::Moved(_) => EvidenceState::Fresh,
            Self::Changed => EvidenceState::Changed,
            Self::Missing => EvidenceState::Missing,
            Self::Unavailable => EvidenceState::Unavailable,
        }
    }

    pub fn word(&self) -> &'static str {
        match self {
            Self::Fresh => "fresh",
            Self::Moved(_) => "moved",
            Self::Changed => "changed",
            Self::Missing => "missing",
            Self::Unavailable => "unavailable",
        }
    }
}

type Cache<K, V> = Mutex<HashMap<K, Option<Arc<V>>>>;

/// Judges the citations of one vault, and caches the files that it reads for that.
pub struct Evidence<'a> {
    cx: &'a Context<'a>,
    vault: &'a Vault,
    /// Stands in for the vault's files, if they are about to change.
    view: Option<&'a View>,
    depth: Depth,
    places: Cache<Root, Place>,
    texts: Cache<(Root, String), Cited>,
    searches: moves::Searches,
    originals: Cache<String, Cited>,
    /// The pinned text of each citation that git was asked for.
    in_git: Cache<String, String>,
    registry: OnceLock<Registry>,
}

/// A file's text, ready to be asked for any part.
pub fn cited(path: &str, text: String) -> Cited {
    Cited::new(path, text, |path, text| {
        let symbols =
            rutter_code::Facts::of(path, text).map(|facts| facts.outline()).unwrap_or_default();
        symbols.into_iter().map(|(name, start, end)| (name, LineSpan::new(start, end))).collect()
    })
}

/// The lock is not held while `make` runs, which may wait for other threads.
fn cached<K: Eq + std::hash::Hash, V>(
    cache: &Cache<K, V>,
    key: K,
    make: impl FnOnce() -> Option<V>,
) -> Option<Arc<V>> {
    let lock = || cache.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = lock().get(&key) {
        return known.clone();
    }
    let made = make().map(Arc::new);
    lock().insert(key, made.clone());
    made
}

impl<'a> Evidence<'a> {
    pub fn new(cx: &'a Context<'a>, vault: &'a Vault, depth: Depth) -> Self {
        Self {
            cx,
            vault,
            view: None,
            depth,
            places: Cache::default(),
            texts: Cache::default(),
            searches: Default::default(),
            originals: Cache::default(),
            in_git: Cache::default(),
            registry: OnceLock::new(),
        }
    }

    pub fn of(cx: &'a Context<'a>, view: &'a View, depth: Depth) -> Self {
        Self { view: Some(view), ..Self::new(cx, &view.vault, depth) }
    }

    /// The worst of `citations`, and its state.
    pub fn worst<'c>(
        &self,
        citations: impl IntoIterator<Item = &'c Citation>,
    ) -> Option<(EvidenceState, &'c Citation)> {
        let judged =
            |citation: &'c Citation| Some((self.judge(&citation.reference()?).state(), citation));
        citations.into_iter().filter_map(judged).max_by_key(|(state, _)| *state)
    }

    pub fn judge(&self, reference: &Reference) -> Verdict {
        let (Some(place), Some(pin)) =
            (self.place_of(&reference.root, &reference.path), &reference.pin)
        else {
            return Verdict::Unavailable;
        };
        let verdict = self.in_files(reference, pin);
        match verdict {
            Verdict::Fresh | Verdict::Moved(_) if self.original_has_lost(reference, pin) => {
                Verdict::Changed
            }
            Verdict::Fresh | Verdict::Moved(_) | Verdict::Missing
                if self.trunk_has_dropped(reference) =>
            {
                Verdict::Changed
            }
            Verdict::Fresh | Verdict::Unavailable => verdict,
            Verdict::Missing if place.is_doubtful => Verdict::Unavailable,
            _ if !place.is_here && self.holds_on_trunk(reference) => Verdict::Fresh,
            _ => verdict,
        }
    }

    fn in_session(&self, reference: &Reference, pin: &str) -> Verdict {
        let Some(text) = self.text(reference) else { return Verdict::Unavailable };
        // A turn may have been cited before it was over.
        let begins_with_pinned = |text: &str| {
            let mut ends = text.match_indices('\n').map(|(at, _)| at).chain([text.len()]);
            ends.any(|end| hash::pin(slice(text, 0..end)) == pin)
        };
        // A digest that is worded anew still tells of the same turn.
        let held_before = |archive: Archive| {
            let summary = archive.summary(&reference.path).ok().flatten();
            matches!((summary, &reference.part), (Some(it), Part::Turn(turn)) if it.had_pin(*turn, pin))
                || archive
                    .former_text(&reference.path, &reference.part)
                    .is_some_and(|it| begins_with_pinned(&it))
        };
        if begins_with_pinned(&text) || Archive::of(self.cx).is_ok_and(held_before) {
            Verdict::Fresh
        } else {
            Verdict::Changed
        }
    }

    fn in_files(&self, reference: &Reference, pin: &str) -> Verdict {
        if reference.root == Root::Session {
            return self.in_session(reference, pin);
        }
        let cited = self.file(&reference.root, &reference.path);
        let found = |length| cited.as_ref()?.find(&reference.part, pin, length);
        let old = || excerpt::kept(self.vault, pin);
        match found(None).or_else(|| found(Some(old()?.text.lines().count() as u32))) {
            Some(part) if part == reference.part => Verdict::Fresh,
            Some(_)
                if cited.as_ref().is_some_and(|now| self.has_lost_a_twin(reference, pin, now)) =>
            {
                Verdict::Changed
            }
            Some(part) => Verdict::Moved(Reference { part, ..reference.clone() }),
            None if cited.is_none() && self.source(reference).is_some_and(Source::is_retired) => {
                Verdict::Unavailable
            }
            None if let Some(now) =
                cited.as_ref().and_then(|now| self.in_other_form(reference, now)) =>
            {
                Verdict::Moved(now)
            }
            None => {
                let is_symbol = matches!(reference.part, Part::Symbol(_));
                let is_there = cited
                    .is_some_and(|cited| !is_symbol || cited.lines_of(&reference.part).is_some());
                // If the file or symbol still exists, the same text elsewhere is more likely a copy.
                match is_there {
                    true => Verdict::Changed,
                    false => {
                        self.elsewhere(reference, pin).map_or(Verdict::Missing, Verdict::Moved)
                    }
                }
            }
        }
    }

    /// Where `now` has the cited text in another form.
    fn in_other_form(&self, reference: &Reference, now: &Cited) -> Option<Reference> {
        let old =
            excerpt::kept(self.vault, reference.pin.as_ref()?).filter(|old| old.copies <= 1)?;
        let part = meaning::find(&reference.path, now, &reference.part, &old.text)?;
        Some(Reference { pin: Some(hash::pin(now.text_of(&part)?)), part, ..reference.clone() })
    }

    /// A source that was copied or converted is cited in the copy, but it is the original that changes.
    fn newer_original(&self, reference: &Reference) -> Option<Arc<Cited>> {
        let is_copy =
            reference.root == Root::ThisVault && self.vault.is_in(Role::Sources, &reference.path);
        let source = is_copy.then(|| self.source(reference))??;
        cached(&self.originals, source.id.clone(), || {
            Some(self::cited(&reference.path, self.newer_text(source)?))
        })
    }

    fn original_has_lost(&self, reference: &Reference, pin: &str) -> bool {
        self.newer_original(reference)
            .is_some_and(|newer| newer.find(&reference.part, pin, None).is_none())
    }

    fn source(&self, reference: &Reference) -> Option<&Source> {
        let registry = self.registry.get_or_init(|| match self.view {
            Some(view) => Registry::of(view),
            None => Registry::on_disk(self.vault),
        });
        registry.cited_as(&format!("{}{}", reference.root, reference.path))
    }

    fn place(&self, root: &Root) -> Option<Arc<Place>> {
        cached(&self.places, root.clone(), || Place::of(self.cx, self.vault, root, self.depth))
    }

    /// `None` also if the caller may not read `file`, so that every way to its text ends here.
    fn place_of(&self, root: &Root, file: &str) -> Option<Arc<Place>> {
        match self.view {
            Some(view) if *root == Root::ThisVault && view.change_of(file).is_some() => {
                self.place(root)
            }
            _ => self.place(root).filter(|place| place.shows(self.cx, file)),
        }
    }

    fn read(&self, root: &Root, file: &str) -> Option<String> {
        match self.view {
            Some(view) if *root == Root::ThisVault => view.text(file),
            _ => read_note(&self.location(root, file).filter(|location| location.is_file())?).ok(),
        }
    }

    pub fn location(&self, root: &Root, file: &str) -> Option<std::path::PathBuf> {
        disk::locate(&self.place_of(root, file)?.folder, file).ok()
    }

    pub fn file(&self, root: &Root, file: &str) -> Option<Arc<Cited>> {
        cached(&self.texts, (root.clone(), file.into()), || {
            Some(self::cited(file, self.read(root, file)?))
        })
    }

    /// What `reference` names now, whatever its pin.
    pub fn text(&self, reference: &Reference) -> Option<String> {
        if reference.root == Root::Session {
            let pieces = Archive::of(self.cx).ok()?.read(&reference.path, &reference.part).ok()?;
            let texts = pieces.into_iter().map(|piece| piece.text);
            return texts.reduce(|all, more| all + "\n" + &more);
        }
        self.file(&reference.root, &reference.path)?.text_of(&reference.part).map(Into::into)
    }

    /// The text that was pinned: from the excerpt that was kept, else from git.
    pub fn old_text(&self, reference: &Reference) -> Option<String> {
        let pin = reference.pin.as_deref()?;
        let within =
            |cited: &Cited| cited.text_of(&cited.find(&reference.part, pin, None)?).map(Into::into);
        let in_git = || {
            let place = self
                .place_of(&reference.root, &reference.path)
                .filter(|_| self.depth == Depth::Thorough)?;
            let history = place.history();
            let mut versions = history.versions(&reference.path);
            versions.find_map(|bytes| within(&self::cited(&reference.path, decode(&bytes).ok()?)))
        };
        let in_copy = || within(&*self.file(&reference.root, &reference.path)?);
        let in_git = || Some(cached(&self.in_git, reference.to_string(), in_git)?.to_string());
        excerpt::kept(self.vault, pin).map(|kept| kept.text).or_else(in_copy).or_else(in_git)
    }

    /// For a citation that has changed: the citation and text of what stands in its place.
    pub fn successor(
        &self,
        reference: &Reference,
        old: Option<&str>,
    ) -> Option<(Reference, String)> {
        let cited = self
            .newer_original(reference)
            .or_else(|| self.file(&reference.root, &reference.path))?;
        let part: Part = cited.successor(&reference.part, old)?;
        let text = cited.text_of(&part)?.to_owned();
        Some((Reference { part, pin: Some(hash::pin(&text)), ..reference.clone() }, text))
    }

    /// Whether naming or quoting what `reference` cites would give away private work.
    pub fn is_private(&self, reference: &Reference) -> bool {
        let says_so = |cited: Arc<Cited>| kinds::asks_for_privacy(&cited.note().folded_fields());
        self.place(&reference.root).is_some_and(|place| place.is_private(self.cx, &reference.path))
            || matches!(reference.root, Root::ThisVault | Root::Vault(_))
                && self.file(&reference.root, &reference.path).is_some_and(says_so)
    }

    /// Whether git is told to leave the cited file out, so that its text should stay out too.
    fn is_ignored(&self, reference: &Reference) -> bool {
        self.place(&reference.root).is_some_and(|place| place.history().ignores(&reference.path))
    }
}
