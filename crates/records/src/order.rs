//! A work order as it is stored: pins, and no text. What an agent sees is put together when it asks.

use std::collections::HashMap;

use rutter_context::view::places;
use rutter_context::{Audience, Cause, Context, Error, View};
use rutter_core::{hash, path};
use rutter_vault::Vault;
use rutter_vault::settings::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::registry::{Registry, Source};

pub const BATCHES: &str = "batches";
pub const ID_LENGTH: usize = 8;
pub(crate) const QUEUE: &str = "queue";

/// The job that a work order asks for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OrderKind {
    #[default]
    Learn,
    Review,
    Extract,
    Create,
    Enrich,
    Reflect,
    Reweave,
    Verify,
    Link,
    Distil,
    Consolidate,
    Compare,
    Synthesise,
    Triage,
    Relate,
    Questions,
}

/// A job that waits for a model.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Order {
    pub id: String,
    pub kind: OrderKind,
    pub title: String,
    pub created: String,
    pub project: Option<String>,
    pub private: bool,
    /// The id of the source to learn, or the proposal or note to review.
    pub source: String,
    /// The hash of its text when the order was made.
    pub version: String,
    pub part: usize,
    pub spans: Vec<String>,
    /// It is about this device's sessions, so it does not sync.
    pub on_device: bool,
    /// The batch of which it is a step, and its item there.
    pub batch: Option<String>,
    pub item: usize,
    /// The notes that it is about.
    pub notes: Vec<String>,
}

pub fn queue(vault: &Vault, private: bool) -> String {
    places::records(vault, QUEUE, private)
}

impl Order {
    /// Its id follows from what it is for, so two clones that both make it agree. `round` counts
    /// the source's earlier results, since a text may return to what it was.
    pub fn to_learn(
        cx: &Context<'_>,
        source: &Source,
        spans: Vec<String>,
        (part, parts): (usize, usize),
        round: usize,
    ) -> Self {
        let of_several =
            if parts > 1 { format!(", part {part} of {parts}") } else { String::new() };
        let key = format!("{}:{}:{round}:{part}", source.id, source.pin);
        Self {
            id: hash::short(key.as_bytes(), ID_LENGTH),
            kind: OrderKind::Learn,
            title: format!("Learn from {}{of_several}", source.title),
            created: format!("{:.0}", cx.now()),
            project: source.project.clone(),
            private: source.private,
            source: source.id.clone(),
            version: source.pin.clone(),
            part,
            spans,
            ..Self::default()
        }
    }

    pub fn new(cx: &Context<'_>, kind: OrderKind, title: String) -> Self {
        Self {
            id: hash::short(rutter_vault::disk::random_id(16).as_bytes(), ID_LENGTH),
            kind,
            title,
            created: format!("{:.0}", cx.now()),
            ..Self::default()
        }
    }

    /// The same order under an id that follows from `key`, so that asking twice opens one.
    pub fn keyed(self, key: &str) -> Self {
        Self { id: hash::short(format!("{:?}:{key}", self.kind).as_bytes(), ID_LENGTH), ..self }
    }

    /// What a model that answers it may be shown.
    pub fn audience(&self, vault: &Vault) -> Audience {
        Audience::of(vault, self.private, self.project.as_deref())
    }

    pub fn file(&self, vault: &Vault) -> String {
        format!("{}/{}.json", queue(vault, self.private || self.on_device), self.id)
    }

    /// Oldest first.
    pub fn all(view: &View) -> Vec<Self> {
        let read = |file: String| {
            view.load::<Self>(&file).ok()?.filter(|order| order.file(&view.vault) == file)
        };
        let mut orders: Vec<Self> = view.record_files(QUEUE).filter_map(read).collect();
        orders.sort_by_cached_key(|order| {
            let whole_title = order.title.split(", part ").next().map(str::to_owned);
            (order.created.clone(), whole_title, order.part)
        });
        orders
    }

    pub fn source(&self, view: &View) -> Result<Source, Error> {
        let source = Registry::of(view).with_id(&self.source).cloned();
        source.ok_or_else(|| {
            Cause::NotFound
                .error(format!("the source of {} is not in the registry", self.id))
                .hint("`rutter learn files` registers it again")
        })
    }
}

/// Ends a batch, with any orders that it still has.
pub fn close_batch(view: &mut View, id: Option<&str>) -> Result<(), Error> {
    let batch = view.record_files(BATCHES).filter(|file| Some(path::stem(file)) == id);
    let orders =
        Order::all(view).into_iter().filter(|order| id.is_some() && order.batch.as_deref() == id);
    let files: Vec<String> = orders.map(|order| order.file(&view.vault)).chain(batch).collect();
    files.iter().try_for_each(|file| view.remove(file))
}

/// For the id of each batch, and of each proposal under review, the files that end with it.
pub fn by_subject(view: &View) -> HashMap<String, Vec<String>> {
    let mut files: HashMap<String, Vec<String>> = HashMap::new();
    for file in view.record_files(BATCHES) {
        files.entry(path::stem(&file).into()).or_default().push(file);
    }
    for order in Order::all(view) {
        let file = order.file(&view.vault);
        let reviewed = (order.kind == OrderKind::Review).then_some(order.source);
        if let Some(subject) = order.batch.or(reviewed) {
            files.entry(subject).or_default().push(file);
        }
    }
    files
}

pub fn own_prompt(view: &View, kind: &str) -> String {
    format!("{}/prompts/{kind}.md", view.vault.folder(Role::Ops))
}
