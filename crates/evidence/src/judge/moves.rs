//! Tells cited text that has moved from a copy of it that was there all along.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use rutter_context::{Depth, ParsedNote};
use rutter_core::citation::Cited;
use rutter_core::decode::decode;
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::{hash, path};
use rutter_vault::settings::Role;
use rutter_vault::walk;

use super::{Cache, Evidence, cached, excerpt};

/// Files beyond this size are not looked through for text that has moved.
const SEARCHED_BYTES: u64 = 1 << 20;
const RECENT_VERSIONS: usize = 10;

/// The files among which moved text is sought: a root, and the ending of their names.
type Kind = (Root, String);
/// Files, by something that they have.
type Holders = HashMap<String, Vec<String>>;

/// What the searches for moved text share.
#[derive(Default)]
pub(super) struct Searches {
    listings: Cache<Root, Listing>,
    lines: Mutex<HashMap<Kind, Sought>>,
    pins: Cache<(Kind, String), Holders>,
}

#[derive(Default)]
struct Listing {
    by_name: Holders,
    by_ending: Holders,
}

#[derive(Default)]
struct Sought {
    /// The lines for the next pass to look for.
    expected: BTreeSet<String>,
    holders: Holders,
}

impl Evidence<'_> {
    /// Whether the file had the cited text more often than it has now. A match that is left may
    /// then be an old duplicate, while the cited lines themselves have changed.
    pub(super) fn has_lost_a_twin(&self, reference: &Reference, pin: &str, cited: &Cited) -> bool {
        let Part::Lines(span) = reference.part else { return false };
        let copies = |cited: &Cited| cited.windows(pin, span.end - span.start + 1).count();
        let in_git = || {
            let place = self.place(&reference.root).filter(|_| self.depth == Depth::Thorough)?;
            let history = place.history();
            let mut versions = history
                .versions(&reference.path)
                .filter_map(|bytes| Some(super::cited(&reference.path, decode(&bytes).ok()?)))
                .take(RECENT_VERSIONS);
            versions
                .find(|old| old.text_of(&reference.part).is_some_and(|text| hash::pin(text) == pin))
                .map(|old| copies(&old))
        };
        excerpt::kept(self.vault, pin)
            .map(|kept| kept.copies)
            .or_else(in_git)
            .is_some_and(|before| before > copies(cited))
    }

    /// Says that the citations of `notes` are about to be judged, so that one pass over a repository
    /// serves all whose text has left its file.
    pub fn expect<'n>(&self, notes: impl Iterator<Item = &'n ParsedNote>) {
        let cited = notes.flat_map(ParsedNote::citations).filter_map(|one| one.reference());
        let cited: Vec<Reference> = cited.filter(|one| one.root != Root::Session).collect();
        let clue = |reference: &Reference| {
            self.place_of(&reference.root, &reference.path)?;
            let is_there = self.file(&reference.root, &reference.path).is_some_and(|file| {
                symbol_of(reference).is_none() || file.lines_of(&reference.part).is_some()
            });
            let old = (!is_there).then(|| self.old_text(reference))?;
            Some((kind_of(reference), telling(reference, old.as_deref())?.to_owned()))
        };
        let clues: Vec<(Kind, String)> = cited.par_iter().filter_map(clue).collect();
        let mut all = self.searches.lines.lock().unwrap_or_else(PoisonError::into_inner);
        for (kind, line) in clues {
            all.entry(kind).or_default().expected.insert(line);
        }
    }

    /// Follows a file that was moved or renamed, or a symbol that went to another file.
    pub(super) fn elsewhere(&self, reference: &Reference, pin: &str) -> Option<Reference> {
        let (root, symbol) = (&reference.root, symbol_of(reference));
        let place =
            self.place(root).filter(|_| symbol.is_some() || self.depth == Depth::Thorough)?;
        let old = self.old_text(reference);
        let telling = telling(reference, old.as_deref());
        let length = old.as_ref().map(|old| old.lines().count() as u32);
        let moved_to = |file: &String| {
            let text = self.searched_text(root, file)?;
            let cited =
                telling.is_none_or(|it| text.contains(it)).then(|| self.file(root, file))??;
            let part = cited.find(&reference.part, pin, length)?;
            let is_old_copy =
                symbol.is_none() && place.history().held_together(&reference.path, file);
            (!is_old_copy).then(|| Reference { path: file.clone(), part, ..reference.clone() })
        };
        let (kind, name) = (kind_of(reference), path::file_name(&reference.path));
        let listing = self.listing(root)?;
        listing.by_name.get(name).into_iter().flatten().find_map(moved_to).or_else(|| {
            let files = listing.by_ending.get(&kind.1)?;
            // Without the old text, only a namesake is worth hashing at every line.
            let holders = match telling {
                Some(line) => self.holders_of(&kind, files, line)?,
                None => self.pins_at(&kind, files, &reference.part)?.get(pin)?.clone(),
            };
            holders.iter().filter(|file| path::file_name(file) != name).find_map(moved_to)
        })
    }

    /// The files that have `line` and came when the cited one went, as when a manual is split.
    pub(super) fn heirs_with(&self, reference: &Reference, line: &str) -> Vec<Arc<Cited>> {
        let (root, kind) = (&reference.root, kind_of(reference));
        let find = || {
            let place =
                self.place(root).filter(|_| self.depth == Depth::Thorough && !line.is_empty())?;
            let holders =
                self.holders_of(&kind, self.listing(root)?.by_ending.get(&kind.1)?, line)?;
            let is_new = |file: &&String| !place.history().held_together(&reference.path, file);
            Some(holders.iter().filter(is_new).filter_map(|file| self.file(root, file)).collect())
        };
        find().unwrap_or_default()
    }

    fn listing(&self, root: &Root) -> Option<Arc<Listing>> {
        cached(&self.searches.listings, root.clone(), || {
            let files: Vec<String> = match self.view {
                Some(view) if *root == Root::ThisVault => view.paths().map(Into::into).collect(),
                _ => {
                    let listing = walk::walk(&self.place(root)?.folder).ok()?;
                    let notes = listing.notes.into_iter().map(|note| note.path);
                    notes.chain(listing.attachments).collect()
                }
            };
            let is_record = |file: &str| {
                *root == Root::ThisVault
                    && (self.vault.is_in(Role::Ops, file) || path::is_proposal(file))
            };
            let mut listing = Listing::default();
            for file in files.into_iter().filter(|file| !is_record(file)) {
                listing
                    .by_name
                    .entry(path::file_name(&file).into())
                    .or_default()
                    .push(file.clone());
                listing.by_ending.entry(ending(&file)).or_default().push(file);
            }
            Some(listing)
        })
    }

    fn searched_text(&self, root: &Root, file: &str) -> Option<String> {
        let size = self.place(root)?.folder.join(file).metadata().map_or(0, |file| file.len());
        (size <= SEARCHED_BYTES).then(|| self.read(root, file))?
    }

    /// Those of `files` that hold `line`. The same pass looks for the other expected lines.
    fn holders_of(&self, kind: &Kind, files: &[String], line: &str) -> Option<Vec<String>> {
        // Other threads wait for this pass. It uses no thread pool, in which this thread could be
        // handed one of their jobs.
        let mut all = self.searches.lines.lock().unwrap_or_else(PoisonError::into_inner);
        let Sought { expected, holders } = all.entry(kind.clone()).or_default();
        if !holders.contains_key(line) {
            expected.insert(line.into());
            let lines = Vec::from_iter(std::mem::take(expected));
            let (finder, mut found) =
                (AhoCorasick::new(&lines).ok()?, vec![Vec::new(); lines.len()]);
            for file in files {
                let Some(text) = self.searched_text(&kind.0, file).filter(|it| finder.is_match(it))
                else {
                    continue;
                };
                let held = finder.find_overlapping_iter(&text).map(|it| it.pattern().as_usize());
                held.collect::<BTreeSet<_>>()
                    .into_iter()
                    .for_each(|at| found[at].push(file.clone()));
            }
            holders.extend(lines.into_iter().zip(found));
        }
        holders.get(line).cloned()
    }

    /// `files` by the pin of what `part` names in each.
    fn pins_at(&self, kind: &Kind, files: &[String], part: &Part) -> Option<Arc<Holders>> {
        cached(&self.searches.pins, (kind.clone(), format!("{part:?}")), || {
            let mut holders = Holders::new();
            for file in files {
                let cited = self.searched_text(&kind.0, file).map(|text| super::cited(file, text));
                if let Some(text) = cited.as_ref().and_then(|cited| cited.text_of(part)) {
                    holders.entry(hash::pin(text)).or_default().push(file.clone());
                }
            }
            Some(holders)
        })
    }
}

fn symbol_of(reference: &Reference) -> Option<&str> {
    let Part::Symbol(name) = &reference.part else { return None };
    name.rsplit('.').next()?.split('~').next()
}

/// Text that any file must have to hold what `reference` pinned: its longest line, or its symbol.
fn telling<'a>(reference: &'a Reference, old: Option<&'a str>) -> Option<&'a str> {
    let longest = old.and_then(|old| old.lines().map(str::trim).max_by_key(|line| line.len()));
    longest.or(symbol_of(reference)).filter(|line| !line.is_empty())
}

fn ending(file: &str) -> String {
    path::file_name(file).rsplit_once('.').map_or("", |(_, end)| end).into()
}

fn kind_of(reference: &Reference) -> Kind {
    (reference.root.clone(), ending(&reference.path))
}
