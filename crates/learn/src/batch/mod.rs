//! A batch: one source on its way to connected notes. Each phase has an order for each item, and the
//! next begins when the last is answered. Results are kept as steps and replayed on the vault as it
//! is, so later phases see the pending notes, and nothing is permanent until the one proposal at the
//! end is accepted.

mod packets;
mod phases;
mod results;

use rutter_context::view::places;
use rutter_context::{Cause, Context, Error, Links, View};
use rutter_core::region;
use rutter_core::text::one_line;
use rutter_derive::Word;
use rutter_gate::{Filing, mending};
use rutter_records::{BATCHES, Fields, Manifest, Order, OrderKind, Settled, Source, fields};
use rutter_vault::Vault;
use rutter_vault::settings::Depth;
use rutter_work::Span;
use serde::{Deserialize, Serialize};

use crate::publish;
use crate::result::Page;
use crate::stale::Stale;
use crate::verify::Inputs;

pub use packets::packet;
pub use results::submit;

const LINKS: &str = "links";
/// The relation of a map to its entry.
const LISTS: &str = "lists";

/// One run of `learn notes` on a source: its claims, its phase, and the edits made so far.
#[derive(Serialize, Deserialize)]
pub struct Batch {
    id: String,
    source: String,
    version: String,
    private: bool,
    project: Option<String>,
    depth: Depth,
    phase: OrderKind,
    items: Vec<Item>,
    steps: Vec<Step>,
    spans: Vec<Settled>,
    /// Its notes were written as they were extracted, so one order links them all.
    #[serde(default)]
    is_short: bool,
}

/// One claim of the source.
#[derive(Serialize, Deserialize)]
struct Item {
    title: String,
    summary: String,
    path: String,
    /// False if it enriches a note that says nearly the same.
    is_new: bool,
    spans: Vec<String>,
    /// The phases that have taken effect, in order.
    done: Vec<OrderKind>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "lowercase")]
enum Step {
    Write { page: Box<Page>, spans: Vec<String> },
    Link { from: String, to: String, relation: String, reason: String },
    Describe { path: String, description: String },
}

impl Batch {
    fn all(view: &View) -> Vec<Self> {
        view.record_files(BATCHES)
            .filter_map(|file| {
                view.load::<Self>(&file).ok()?.filter(|batch| batch.file(&view.vault) == file)
            })
            .collect()
    }

    fn of(view: &View, order: &Order) -> Result<Self, Error> {
        let batch =
            Self::all(view).into_iter().find(|batch| Some(&batch.id) == order.batch.as_ref());
        let batch = batch.filter(|batch| {
            matches!(order.kind, OrderKind::Extract | OrderKind::Link)
                || order.item < batch.items.len()
        });
        batch.ok_or_else(|| {
            Cause::NotFound
                .error(format!("the batch of {} is gone", order.id))
                .hint(format!("`rutter work drop {}` removes the order", order.id))
        })
    }

    fn file(&self, vault: &Vault) -> String {
        format!("{}/{}.json", places::records(vault, BATCHES, self.private), self.id)
    }

    /// Whether the source as it is has a batch under way. One for an older text is withdrawn, and
    /// its depth given.
    pub fn is_under_way(view: &mut View, source: &Source) -> Result<(bool, Option<Depth>), Error> {
        let (current, outdated): (Vec<Self>, Vec<Self>) = Self::all(view)
            .into_iter()
            .filter(|batch| batch.source == source.id)
            .partition(|batch| batch.version == source.pin);
        outdated.iter().try_for_each(|batch| view.remove(&batch.file(&view.vault)))?;
        Ok((!current.is_empty(), outdated.first().map(|batch| batch.depth)))
    }

    /// Makes orders to learn into the first phase of a new batch.
    pub fn begin(
        cx: &Context<'_>,
        view: &mut View,
        source: &Source,
        depth: Depth,
        orders: &mut [Order],
    ) -> Result<(), Error> {
        let batch = Self {
            id: Order::new(cx, OrderKind::Extract, String::new()).id,
            source: source.id.clone(),
            version: source.pin.clone(),
            private: source.private,
            project: source.project.clone(),
            depth,
            phase: OrderKind::Extract,
            items: Vec::new(),
            steps: Vec::new(),
            spans: Vec::new(),
            is_short: false,
        };
        for order in orders {
            (order.kind, order.batch) = (OrderKind::Extract, Some(batch.id.clone()));
            order.title = order.title.replacen("Learn from", "Extract the claims of", 1);
        }
        view.store(&batch.file(&view.vault), &batch)
    }

    fn order(&self, cx: &Context<'_>, kind: OrderKind, item: usize, title: String) -> Order {
        let spans = self
            .items
            .get(item)
            .filter(|_| matches!(kind, OrderKind::Create | OrderKind::Enrich | OrderKind::Reweave))
            .map(|item| item.spans.clone());
        let order = Order {
            project: self.project.clone(),
            private: self.private,
            source: self.source.clone(),
            version: self.version.clone(),
            batch: Some(self.id.clone()),
            item,
            spans: spans.unwrap_or_default(),
            ..Order::new(cx, kind, title)
        };
        order.keyed(&format!("{}:{item}", self.id))
    }

    /// The items whose notes have been written, each with its place in the batch.
    fn written(&self) -> impl Iterator<Item = (usize, &Item)> {
        self.items.iter().enumerate().filter(|(_, item)| !item.done.is_empty())
    }

    /// The vault with every step taken. One whose note has gone meanwhile is passed over.
    fn staged(&self, cx: &Context<'_>, unstaged: &View) -> Result<View, Error> {
        let mut view = unstaged.afresh()?;
        let order = self.order(cx, OrderKind::Create, 0, String::new());
        let stale = Stale::default();
        for step in &self.steps {
            match step {
                Step::Write { page, .. }
                    if page.title.is_empty() && view.note(&page.path).is_none() => {}
                Step::Write { page, spans } => {
                    let span = |(reference, number): (&String, usize)| Span {
                        id: format!("s{number}"),
                        reference: reference.clone(),
                        text: Default::default(),
                    };
                    let spans: Vec<Span> = spans.iter().zip(1..).map(span).collect();
                    let inputs = Inputs { order: &order, spans: &spans, stale: &stale };
                    let text = publish::page_text(cx, &inputs, &view, &page.path, page, false)?;
                    let is_new = !view.exists(&page.path);
                    view.put(&page.path, text)?;
                    if is_new {
                        Filing::complete(&mut view, &page.path, Some("page"))?;
                    }
                }
                Step::Link { from, to, relation, reason } => {
                    link(&mut view, from, to, relation, reason)?
                }
                Step::Describe { path, description } => {
                    let mut fields = Fields::default();
                    fields.set("description", Some(one_line(description)));
                    view.put(path, fields.apply(path, &fields::text_of(&view, path)?)?)?;
                }
            }
        }
        Ok(view)
    }
}

/// Adds an explained link to the note's list of them, unless that has one to `to` already.
fn link(view: &mut View, from: &str, to: &str, relation: &str, reason: &str) -> Result<(), Error> {
    let (Some(text), Some(_)) = (view.text(from), view.note(to)) else { return Ok(()) };
    let name = format!("[[{}]]", mending::wiki_name(&Links::new(view), from, to, false));
    let known = Some(region::content(&text, LINKS)).filter(|known| !known.is_empty());
    if known.is_some_and(|known| known.contains(&name)) {
        return Ok(());
    }
    let (heading, relation) = if relation == LISTS {
        ("## Also here\n".into(), String::new())
    } else {
        let label =
            Manifest::if_sound(view).map(|manifest| manifest.design.word(Word::Related).to_owned());
        (format!("## {}\n", label.as_deref().unwrap_or("Related")), format!("{relation} "))
    };
    view.put(
        from,
        region::fill(
            &text,
            LINKS,
            &format!("{}\n- {relation}{name}: {}", known.unwrap_or(&heading), one_line(reason)),
        ),
    )
}
