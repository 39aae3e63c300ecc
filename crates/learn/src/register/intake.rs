//! Takes one file into the registry, and opens work for the spans that are not settled yet.

use std::path::Path;

use rutter_context::view::places;
use rutter_context::{Cause, Context, Error, View, checkouts, kinds, project};
use rutter_core::note::Note;
use rutter_core::reference::Root;
use rutter_core::text::{Lines, truncate};
use rutter_core::{hash, path, secrets};
use rutter_evidence::{Evidence, nearby};
use rutter_gate::{Moves, Placement};
use rutter_records::{Availability, Format, Order, Registry, Source, extract};
use rutter_vault::settings::{Depth, Role};
use schemars::JsonSchema;
use serde::Serialize;

use crate::batch::Batch;
use crate::spans;
use crate::stale::Stale;

/// How much of a source one work order holds.
const ORDER_BYTES: usize = 16 << 10;
const LARGEST_BYTES: u64 = 64 << 20;
const ID_LENGTH: usize = 10;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Taken {
    #[serde(flatten)]
    pub source: Source,
    pub change: Change,
    /// The ids of its open work orders.
    pub orders: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Change {
    New,
    Changed,
    Unchanged,
    Missing,
}

pub(super) struct Intake<'a> {
    pub cx: &'a Context<'a>,
    pub view: View,
    pub registry: Registry,
    pub placement: &'a Placement,
    pub dry_run: bool,
    /// To make connected notes, phase by phase, in place of pages in one go.
    pub depth: Option<Depth>,
    pub notices: Vec<String>,
}

impl Intake<'_> {
    /// `file` is canonical. `format` overrules what its name says.
    pub fn take(&mut self, file: &Path, format: Option<Format>) -> Result<Taken, Error> {
        let unreadable = |reason: String| Cause::FileUnreadable.error(reason);
        if file.metadata().is_ok_and(|file| file.len() > LARGEST_BYTES) {
            return Err(unreadable(format!("it is larger than {} MiB", LARGEST_BYTES >> 20)));
        }
        let vault = self.view.vault.clone();
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let bytes = checkouts::read_named(self.cx, file).map_err(unreadable)?;
        let named = nearby::name_of_file(self.cx, &vault, file);
        let place = named.as_ref().map(|(root, path)| format!("{root}{path}"));
        let known = self.known(file, place.as_deref(), &hash::sha256(&bytes));
        let by_name = || {
            if bytes.starts_with(b"%PDF-") {
                Format::Pdf
            } else {
                Format::of_name(&name).unwrap_or(Format::Text)
            }
        };
        let format = format
            .or(known.as_ref().map(|known| known.kind).filter(|kind| *kind == Format::Task))
            .unwrap_or_else(by_name);
        let raw = extract::text(format, &bytes).map_err(unreadable)?;
        let redacted = secrets::redact(&raw).to_string();

        let note =
            Note::parse(if format == Format::Text { "source.txt" } else { "source.md" }, &redacted);
        let (project, private) = self.home_of(file, named.as_ref(), &note, known.as_ref())?;

        let copied = !format.is_citable() || place.is_none();
        let cited = match (&known, &place) {
            (_, Some(place)) if !copied => place.clone(),
            (Some(known), _) => known.path.clone(),
            _ => self.place_for_copy(&name, format, private),
        };
        let made = copied.then(|| hash::pin(&redacted));
        let edited = known.as_ref().and_then(|known| {
            self.view.text(&cited).filter(|copy| {
                copied && Some(hash::pin(copy)) != known.made && Some(hash::pin(copy)) != made
            })
        });
        if edited.is_some() && known.as_ref().is_some_and(|known| known.made != made) {
            return Err(unreadable(format!(
                "both it and its copy {cited} were edited; move the copy away to take the original again"
            )));
        }
        let text = edited.as_ref().unwrap_or(if copied { &redacted } else { &raw });
        let spans = spans::cut(format, text);
        let mut source = Source {
            id: known.as_ref().map_or_else(|| self.free_id(&cited), |known| known.id.clone()),
            title: truncate(&note.title(&name), 120).into_owned(),
            path: cited,
            original: place.clone().filter(|_| copied),
            sha256: hash::sha256(&bytes),
            pin: hash::pin(text),
            kind: format,
            lines: Lines::new(text).count(),
            spans: spans.len(),
            time: format!("{:.0}", self.cx.now()),
            status: match () {
                () if private => Availability::Private,
                () if redacted != raw => Availability::Redacted,
                () => Availability::Present,
            },
            project,
            private,
            copied,
            made,
        };
        let change = match &known {
            None => Change::New,
            Some(known) if known.pin != source.pin => Change::Changed,
            Some(known) => {
                // A clone with other line ends has other bytes, and the same text.
                source.time = known.time.clone();
                source.sha256 = if copied { source.sha256 } else { known.sha256.clone() };
                Change::Unchanged
            }
        };
        if copied {
            self.view.put(&source.path, text.clone())?;
        }
        if place.is_none() && !self.dry_run {
            source.note_origin(self.cx, &vault, file.into())?;
        }
        if let Some(known) = known.as_ref().filter(|known| known.path != source.path) {
            Moves(vec![(known.path.clone(), source.path.clone())]).mend_records(&mut self.view)?;
        }
        source.save(&mut self.view)?;
        let orders = self.open_orders(&source, text, &spans)?;
        self.registry.sources.retain(|other| other.id != source.id);
        self.registry.sources.push(source.clone());
        Ok(Taken { source, change, orders })
    }

    /// The project of a source, and whether it is private. One that is `known` keeps both.
    fn home_of(
        &self,
        file: &Path,
        named: Option<&(Root, String)>,
        note: &Note,
        known: Option<&Source>,
    ) -> Result<(Option<String>, bool), Error> {
        let vault = &self.view.vault;
        let repo = match named {
            Some((Root::ThisVault, _)) => None,
            Some(_) => file.parent().and_then(checkouts::around),
            None => checkouts::around(&self.cx.environment.folder),
        };
        let home = self.placement.settle_in(self.cx, vault, repo.as_ref())?;
        let lies_in_private = match named {
            Some((Root::ThisVault, path)) => vault.is_private(path),
            Some(_) => repo.is_some_and(|repo| checkouts::is_private(self.cx, &repo)),
            None => false,
        };
        let private =
            home.private || lies_in_private || kinds::asks_for_privacy(&note.folded_fields());
        match known {
            Some(known) if private && !known.private => Err(Cause::PrivateLeak
                .error("it was learnt in the open before, and what was made of it syncs")),
            Some(known) => Ok((known.project.clone(), known.private)),
            None => Ok((home.project.or(note.frontmatter.text("project")), private)),
        }
    }

    /// The record of this file: by its place, or, if it has moved, by its bytes.
    fn known(&self, file: &Path, place: Option<&str>, sha256: &str) -> Option<Source> {
        let location = |source: &Source| {
            Evidence::new(self.cx, &self.view.vault, checkouts::Depth::Thorough).original_of(source)
        };
        let is_here = |source: &&Source| match place {
            Some(place) => source.original.as_deref().unwrap_or(&source.path) == place,
            None => {
                source.copied
                    && source.original.is_none()
                    && location(source).is_some_and(|known| known == file)
            }
        };
        let has_moved = |source: &&Source| {
            source.sha256 == sha256 && !location(source).is_some_and(|old| old.exists())
        };
        self.registry
            .sources
            .iter()
            .find(is_here)
            .or_else(|| self.registry.sources.iter().find(has_moved))
            .cloned()
    }

    fn free_id(&self, cited: &str) -> String {
        let mut ids =
            (0..).map(|attempt| hash::short(format!("{cited}:{attempt}").as_bytes(), ID_LENGTH));
        ids.find(|id| self.registry.with_id(id).is_none()).unwrap_or_default()
    }

    fn place_for_copy(&self, name: &str, format: Format, private: bool) -> String {
        let folder = project::folder(&self.view.vault, Role::Sources, private);
        let stem = path::stem_for(path::stem(name));
        let ending = match format {
            Format::Text => "txt",
            Format::Html => "html.md",
            Format::Pdf => "pdf.md",
            Format::Markdown | Format::Task => "md",
        };
        places::first_free(&folder, &stem, ending, |place| {
            !self.view.exists(place) && self.registry.cited_as(place).is_none()
        })
    }

    /// Orders for this version stay as they are, and those for an older one are withdrawn.
    fn open_orders(
        &mut self,
        source: &Source,
        text: &str,
        spans: &[rutter_core::text::LineSpan],
    ) -> Result<Vec<String>, Error> {
        let (current, outdated): (Vec<Order>, Vec<Order>) = Order::all(&self.view)
            .into_iter()
            .filter(|order| order.source == source.id)
            .partition(|order| order.version == source.pin);
        outdated.iter().try_for_each(|order| self.view.remove(&order.file(&self.view.vault)))?;
        let (is_under_way, withdrawn) = Batch::is_under_way(&mut self.view, source)?;
        self.notices.extend(withdrawn.map(|_| {
            format!("{} changed while its batch was under way, so that starts again", source.path)
        }));
        if is_under_way || !current.is_empty() {
            return Ok(current.into_iter().map(|order| order.id).collect());
        }
        let stale = Stale::of(self.cx, &self.view, source);
        let mut settled = source.settled(&self.view);
        settled.retain(|pin, _| !stale.reopened.contains(pin));
        let is_new = |pin: &str| settled.insert(pin.into(), None).is_none();
        let mut parts = spans::parts(&source.path, text, spans, ORDER_BYTES, is_new);
        // Text that was only taken out opens no span, and its claims must still be withdrawn.
        if parts.is_empty() && !stale.is_empty() {
            parts.push(Vec::new());
        }
        let (total, round) = (parts.len(), source.results(&self.view).len());
        let mut orders: Vec<Order> = parts
            .into_iter()
            .zip(1..)
            .map(|(spans, part)| Order::to_learn(self.cx, source, spans, (part, total), round))
            .collect();
        // What rests on changed text is mended first, by an ordinary order.
        if let Some(depth) =
            self.depth.or(withdrawn).filter(|_| stale.is_empty() && !orders.is_empty())
        {
            Batch::begin(self.cx, &mut self.view, source, depth, &mut orders)?;
        }
        orders
            .iter()
            .try_for_each(|order| self.view.store(&order.file(&self.view.vault), order))?;
        Ok(orders.into_iter().map(|order| order.id).collect())
    }
}
