//! rutter's own records that cannot be read, and those that are gone. Readers pass over both, so
//! this is where they are named.

use rutter_context::view::places;
use rutter_context::{Cause, Error, View};
use rutter_core::path;
use rutter_vault::write::Receipt;
use rutter_vault::{Vault, disk};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::inherited;
use crate::order::{self, BATCHES, Order, OrderKind, QUEUE};
use crate::registry::{SOURCES, Source, SourceResult};
use crate::review::{self, REVIEWS};

/// A record that cannot be used.
pub struct Damaged {
    pub file: String,
    /// What it is a record of.
    pub what: &'static str,
    pub reason: String,
}

/// What every batch has. The rest of it is the business of `learn`.
#[derive(Deserialize)]
#[expect(dead_code, reason = "the fields only have to be there")]
struct Batch {
    id: String,
    source: String,
    version: String,
    private: bool,
    depth: String,
    phase: OrderKind,
    items: Vec<IgnoredAny>,
    steps: Vec<IgnoredAny>,
    spans: Vec<IgnoredAny>,
}

impl Damaged {
    pub fn message(&self) -> String {
        format!("this {} cannot be read: {}", self.what, self.reason)
    }

    /// The same, for a message that does not stand under the file's name.
    pub fn named(&self) -> String {
        format!("the {} {} cannot be read: {}", self.what, self.file, self.reason)
    }

    /// `None` if `file` holds a `T` that `belongs` there.
    pub fn at<T: DeserializeOwned>(
        view: &View,
        file: String,
        what: &'static str,
        belongs: impl Fn(&T, &str) -> bool,
    ) -> Option<Self> {
        let is_record = file.ends_with(".json") && path::conflict_original(&file).is_none();
        let reason = match is_record.then(|| view.load::<T>(&file))? {
            Ok(Some(record)) if belongs(&record, &file) => return None,
            Ok(Some(_)) => "what it says does not fit its name or its folder",
            Ok(None) => view.exists(&file).then_some("it is not text")?,
            Err(error) if error.cause == Cause::FormatNewer => "a newer rutter wrote it",
            // The parser's words may quote the file, which may be another project's.
            Err(_) => "it is not JSON, or lacks a field",
        };
        Some(Self { file, what, reason: reason.into() })
    }

    /// Among the records in the folder `name`.
    pub fn among<T: DeserializeOwned>(view: &View, name: &str, what: &'static str) -> Vec<Self> {
        view.record_files(name).filter_map(|it| Self::at(view, it, what, |_: &T, _| true)).collect()
    }

    pub fn orders(view: &View) -> Vec<Self> {
        let files = view.record_files(QUEUE).filter(|file| !inherited::is_list(file));
        let belongs = |order: &Order, file: &str| order.file(&view.vault) == file;
        files.filter_map(|file| Self::at(view, file, "work order", belongs)).collect()
    }

    pub fn batches(view: &View) -> Vec<Self> {
        let belongs = |batch: &Batch, file: &str| {
            batch.id == path::stem(file) && batch.private == view.vault.is_private(file)
        };
        view.record_files(BATCHES).filter_map(|it| Self::at(view, it, "batch", belongs)).collect()
    }

    pub fn receipts(view: &View) -> Vec<Self> {
        let files = files_below(view, "receipts");
        files.filter_map(|it| Self::at(view, it, "receipt", |_: &Receipt, _| true)).collect()
    }

    /// Of every kind that this crate knows.
    pub fn all(view: &View) -> Vec<Self> {
        let sources = view.record_files(SOURCES).filter_map(|file| {
            Self::at(view, file, "record of a source", |source: &Source, _| source.has_sound_id())
        });
        let results = files_below(view, SOURCES)
            .filter_map(|file| Self::at(view, file, "result", |_: &SourceResult, _| true));
        let lists = [
            Self::orders(view),
            Self::batches(view),
            Self::receipts(view),
            Self::among::<review::Record>(view, REVIEWS, "review"),
            Self::among::<IgnoredAny>(view, "excerpts", "excerpt"),
            Self::among::<IgnoredAny>(view, "derivation", "record of the design"),
        ];
        lists.into_iter().flatten().chain(sources).chain(results).collect()
    }
}

impl Order {
    /// The open order whose id is `given`, or starts with it. The id of a closed or damaged one
    /// never leads to another.
    pub fn find(view: &View, given: &str) -> Result<Self, Error> {
        let orders = Self::all(view);
        if let Some(order) = orders.iter().find(|order| order.id == given) {
            return Ok(order.clone());
        }
        let queues = [false, true].map(|private| order::queue(&view.vault, private));
        let closed = gone(&view.vault, |file| queues.iter().any(|it| it == path::parent(file)));
        let damaged = Damaged::orders(view);
        let files = closed.iter().chain(damaged.iter().map(|one| &one.file));
        let ids =
            orders.iter().map(|order| order.id.as_str()).chain(files.map(|it| path::stem(it)));
        let hint = "`rutter work` lists the open ones";
        let id = rutter_context::ids::pick(given, ids, "open work order", hint)?;
        if let Some(damaged) = damaged.iter().find(|one| path::stem(&one.file) == id) {
            let hint = format!("restore it from git; `rutter work drop {id}` removes it");
            return Err(Cause::FileInvalid.error(damaged.named()).hint(hint));
        }
        orders.iter().find(|order| order.id == id).cloned().ok_or_else(|| {
            Cause::NotFound.error(format!("the work order {id} is closed already")).hint(hint)
        })
    }
}

/// The files in the folders that lie in the records' folder `name`.
fn files_below(view: &View, name: &str) -> impl Iterator<Item = String> {
    let below = move |top: String| {
        let entries = view.vault.locate(&top).map(|at| disk::list(&at)).unwrap_or_default();
        let folders = entries.into_iter().filter(|entry| entry.is_dir());
        folders.filter_map(move |folder| Some(format!("{top}/{}", folder.file_name()?.to_str()?)))
    };
    let tops = [false, true].map(|private| places::records(&view.vault, name, private));
    tops.into_iter().flat_map(below).flat_map(|folder| view.files_in(&folder))
}

/// The paths that a receipt names and that no file has now, in order.
pub fn gone(vault: &Vault, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let files = Receipt::all(vault).into_iter().flat_map(|receipt| receipt.files);
    let mut paths: Vec<String> = files.map(|file| file.path).filter(|it| is_wanted(it)).collect();
    paths.sort();
    paths.dedup();
    paths.retain(|file| vault.locate(file).is_ok_and(|at| !at.exists()));
    paths
}
