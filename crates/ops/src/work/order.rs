//! A work order as it is stored: pins, and no text. What an agent sees is put together when it asks.

use rutter_core::reference::Reference;
use rutter_core::{hash, secrets};
use rutter_vault::Vault;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::evidence::{Depth, Evidence, Verdict};
use crate::learn::registry::{Registry, Source};
use crate::standpoint::Reader;
use crate::view::{View, places};
use crate::{Error, gate};

pub(super) const ID_LENGTH: usize = 8;
const QUEUE: &str = "queue";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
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
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Order {
    pub id: String,
    pub kind: Kind,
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

#[derive(Serialize, JsonSchema)]
pub(crate) struct Span {
    pub id: String,
    #[serde(rename = "ref")]
    pub reference: String,
    pub text: String,
}

pub(crate) fn queue(vault: &Vault, private: bool) -> String {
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
        Self {
            id: hash::short(
                format!("{}:{}:{round}:{part}", source.id, source.pin).as_bytes(),
                ID_LENGTH,
            ),
            kind: Kind::Learn,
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

    pub fn new(cx: &Context<'_>, kind: Kind, title: String) -> Self {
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
            (
                order.created.clone(),
                order.title.split(", part ").next().map(str::to_owned),
                order.part,
            )
        });
        orders
    }

    pub fn visible(cx: &Context<'_>, view: &View) -> Vec<Self> {
        let reader = Reader::new(cx, &view.vault);
        Self::all(view)
            .into_iter()
            .filter(|order| reader.may_read_work(order.private, order.project.as_deref()))
            .collect()
    }

    pub fn find(cx: &Context<'_>, view: &View, given: &str) -> Result<Self, Error> {
        let mut orders = Self::visible(cx, view);
        let id = gate::pick(
            given,
            orders.iter().map(|order| order.id.as_str()),
            "open work order",
            "`rutter work` lists them",
        )?;
        let index = orders.iter().position(|order| order.id == id).unwrap_or_default();
        Ok(orders.swap_remove(index))
    }

    pub fn source(&self, view: &View) -> Result<Source, Error> {
        let source = Registry::of(view).with_id(&self.source).cloned();
        source.ok_or_else(|| {
            Error::failure("not-found", format!("the source of {} is not in the registry", self.id))
                .hint("`rutter learn files` registers it again")
        })
    }

    /// With their text, less any secrets, and where they stand now.
    pub fn read_spans(&self, cx: &Context<'_>, view: &View) -> Result<Vec<Span>, Error> {
        let evidence = Evidence::of(cx, view, Depth::Thorough);
        let whole = std::cell::OnceCell::new();
        let read = |(written, number): (&String, usize)| {
            let pinned = Reference::parse(written).map_err(Error::usage)?;
            let reference = match evidence.judge(&pinned) {
                Verdict::Fresh => pinned,
                Verdict::Moved(now) => now,
                Verdict::Unavailable => {
                    return Err(Error::failure(
                        "not-found",
                        format!("{written} is not available here"),
                    )
                    .hint("run this inside its repository"));
                }
                _ => {
                    return Err(Error::refused(
                        "citation-changed",
                        format!("{} has changed since this order was made", pinned.path),
                    )
                    .hint("`rutter learn changes` starts the work again from the new text"));
                }
            };
            // A private key or a <private> span may reach over several spans.
            let whole = whole.get_or_init(|| {
                evidence
                    .file(&reference.root, &reference.path)
                    .map(|file| secrets::redact(&file.text))
                    .unwrap_or_default()
            });
            let text = secrets::redact(&evidence.text(&reference).unwrap_or_default());
            let kept =
                text.lines().map(|line| if whole.contains(line) { line } else { "[redacted]" });
            Ok(Span {
                id: format!("s{number}"),
                reference: reference.to_string(),
                text: kept.collect::<Vec<_>>().join("\n"),
            })
        };
        self.spans.iter().zip(1..).map(read).collect()
    }
}
