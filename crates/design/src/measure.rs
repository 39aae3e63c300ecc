//! How a vault is really used, and where that has drifted from its design. Only clear cases count:
//! between the bounds below, any position fits.

use rutter_context::{Links, ParsedNote, View, kinds};
use rutter_core::path;
use rutter_derive::Dimension::*;
use rutter_derive::{Design, Dimension};
use rutter_gate::check;
use rutter_vault::settings::Role;
use rutter_vault::write::Receipt;
use schemars::JsonSchema;
use serde::Serialize;

/// Fewer notes, or fewer decisions, show no habit.
pub const FEWEST_NOTES: usize = 20;
const FEWEST_DECISIONS: usize = 10;
const BOOKKEEPING: [&str; 6] = ["type", "topics", "created", "updated", "project", "title"];

/// A dimension on which the vault's use differs from its design.
#[derive(Serialize, JsonSchema)]
pub struct Drift {
    pub dimension: Dimension,
    pub designed: String,
    pub measured: &'static str,
    pub evidence: String,
}

/// Measures a vault's notes, to compare them with its design.
pub struct Usage<'a> {
    view: &'a View,
    /// Those that sync, since the evidence is written into the manifest. No maps.
    pub notes: Vec<(&'a str, &'a ParsedNote)>,
}

impl<'a> Usage<'a> {
    pub fn of(view: &'a View) -> Self {
        view.preload();
        let notes = view.notes_where(|file| !view.vault.is_private(file));
        let notes = notes.filter(|(file, one)| {
            check::is_knowledge(view, file, &one.note) && !kinds::is_map(&one.note)
        });
        Self { view, notes: notes.collect() }
    }

    fn median(&self, of: impl Fn(&str, &ParsedNote) -> usize) -> usize {
        let mut values: Vec<usize> =
            self.notes.iter().map(|(file, parsed)| of(file, parsed)).collect();
        values.sort_unstable();
        values.get(values.len() / 2).copied().unwrap_or_default()
    }

    fn percent(&self, holds: impl Fn(&str, &ParsedNote) -> bool) -> usize {
        self.notes.iter().filter(|(file, parsed)| holds(file, parsed)).count() * 100
            / self.notes.len().max(1)
    }

    pub fn drift(&self, design: &Design) -> Vec<Drift> {
        let mut seen =
            if self.notes.len() < FEWEST_NOTES { Vec::new() } else { self.of_notes(design) };
        seen.extend(self.of_decisions(design));
        let drift = |(dimension, measured, evidence): (Dimension, Option<&'static str>, String)| {
            let measured = measured.filter(|measured| *measured != design.at(dimension))?;
            Some(Drift { dimension, designed: design.at(dimension).into(), measured, evidence })
        };
        seen.into_iter().filter_map(drift).collect()
    }

    fn of_notes(&self, design: &Design) -> Vec<(Dimension, Option<&'static str>, String)> {
        let (view, total, links) = (self.view, self.notes.len(), Links::new(self.view));
        let words = self.median(|_, parsed| parsed.body().split_whitespace().count());
        let granularity = match (words, design.at(Granularity)) {
            (900.., _) => Some("coarse"),
            (450.., "atomic") | (..=60, "coarse") => Some("moderate"),
            _ => None,
        };
        let top = view.vault.folder(Role::Notes);
        let of_domain = |file: &str| {
            let folder = path::file_name(path::parent(file));
            design.answers.domains.iter().any(|domain| folder == path::stem_for(&domain.name))
        };
        let nested = self.percent(|file, _| path::parent(file) != top && !of_domain(file));
        let is_note =
            |target: &str| view.note(target).is_some_and(|parsed| !kinds::is_map(&parsed.note));
        let linked = self.percent(|file, parsed| {
            parsed.note.links.iter().any(|link| links.target(file, link).is_some_and(is_note))
        });
        let linking = match (linked, design.at(Linking)) {
            (..=10, _) => Some("implicit"),
            (60.., "implicit") => Some("both"),
            _ => None,
        };
        let fields = self.median(|_, parsed| {
            let known = &parsed.note.frontmatter;
            let own = known.fields.keys().filter(|name| !BOOKKEEPING.contains(&name.as_str()));
            own.filter(|name| !known.list(name).is_empty()).count()
        });
        let described =
            self.percent(|_, parsed| parsed.note.frontmatter.text("description").is_some());
        let schema = match (described, fields) {
            (..=50, _) => {
                Some(("minimal", format!("{described}% of {total} notes have a description")))
            }
            (95.., 5..) => {
                Some(("dense", format!("the middle note of {total} fills in {fields} fields")))
            }
            _ => None,
        };
        let learnt = self.percent(|_, parsed| !parsed.citations().is_empty());
        let processing = match (learnt, design.at(Processing)) {
            (..=5, "heavy") | (50.., "light") => Some("moderate"),
            _ => None,
        };
        let organization = match nested {
            60.. => Some("hierarchical"),
            ..=10 => Some("flat"),
            _ => None,
        };
        vec![
            (Granularity, granularity, format!("the middle note of {total} has {words} words")),
            (Organization, organization, format!("{nested}% of {total} notes lie in subfolders")),
            (Linking, linking, format!("{linked}% of {total} notes link to another")),
            (Processing, processing, format!("{learnt}% of {total} notes cite pinned evidence")),
            (
                Navigation,
                (total > 200 || total > 100 && design.at(Granularity) == "atomic")
                    .then_some("3-tier"),
                format!("the vault has {total} notes"),
            ),
            (Maintenance, (total > 200).then_some("tight"), format!("the vault has {total} notes")),
            (Schema, schema.as_ref().map(|one| one.0), schema.map(|one| one.1).unwrap_or_default()),
        ]
    }

    fn of_decisions(&self, design: &Design) -> Option<(Dimension, Option<&'static str>, String)> {
        let receipts = Receipt::all(&self.view.vault);
        let [accepted, rejected] = ["Accept", "Reject"].map(|verb| {
            let decisions = receipts.iter().filter(|one| one.proposal.is_some());
            decisions.filter(|one| one.reason.starts_with(verb)).count()
        });
        let lower = if design.at(Automation) == "full" { "convention" } else { "manual" };
        let is_unwanted = accepted + rejected >= FEWEST_DECISIONS && rejected >= 2 * accepted;
        // Automation is lowered only once, or the same rejections would lower it at every reseed.
        let is_new = !design.answers.measured.contains_key(&Automation);
        let evidence = format!("you rejected {rejected} of {} proposals", accepted + rejected);
        (is_unwanted && is_new).then_some((Automation, Some(lower), evidence))
    }
}
