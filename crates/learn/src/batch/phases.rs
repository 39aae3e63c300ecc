//! Moves a batch on: which orders a phase needs, and the proposal at its end.

use rutter_context::view::places;
use rutter_context::{Context, Error, View, kinds, state};
use rutter_core::text::{count, slug};
use rutter_gate::{Gate, Intent, Outcome, ProposalKind};
use rutter_recall::{Mode, search};
use rutter_records::{BATCHES, Fields, Order, OrderKind, Question, SourceResult};
use rutter_vault::settings::Depth;
use rutter_work::Related;

use super::{Batch, Item};
use crate::related;

/// A description must find its note among this many.
pub(super) const TOP: usize = 3;
const CANDIDATES: usize = 6;

impl Batch {
    fn next_phase(&self) -> Option<OrderKind> {
        let phases: &[OrderKind] = match self.depth {
            Depth::Standard if self.is_short => {
                &[OrderKind::Extract, OrderKind::Create, OrderKind::Verify, OrderKind::Link]
            }
            Depth::Quick => &[OrderKind::Extract, OrderKind::Create, OrderKind::Verify],
            _ => &[
                OrderKind::Extract,
                OrderKind::Create,
                OrderKind::Reflect,
                OrderKind::Reweave,
                OrderKind::Verify,
                OrderKind::Link,
            ],
        };
        phases.iter().skip_while(|phase| **phase != self.phase).nth(1).copied()
    }

    /// The notes that are most like an item's, pending ones included.
    pub(super) fn candidates(
        &self,
        cx: &Context<'_>,
        staged: &View,
        order: &Order,
    ) -> Result<Vec<Related>, Error> {
        let item = &self.items[order.item];
        let most = if self.depth == Depth::Deep { 2 * CANDIDATES } else { CANDIDATES };
        let mut related = related::related(
            cx,
            staged,
            order,
            &format!("{} {}", item.title, item.summary),
            most + self.items.len(),
        )?;
        // Reweaving edits older notes, and a private batch must not write in those that sync.
        let is_older = |file: &str| {
            self.items.iter().all(|item| item.path != file)
                && staged.vault.is_private(file) == self.private
        };
        related.retain(|one| {
            one.path != item.path
                && !is_map(staged, &one.path)
                && (order.kind != OrderKind::Reweave || is_older(&one.path))
        });
        related.truncate(most);
        Ok(related)
    }

    /// The older notes that are most like any of the batch's.
    pub(super) fn neighbours(
        &self,
        cx: &Context<'_>,
        staged: &View,
        order: &Order,
    ) -> Result<Vec<Related>, Error> {
        let mut all: Vec<Related> = Vec::new();
        for (item, _) in self.written() {
            for one in self.candidates(cx, staged, &Order { item, ..order.clone() })? {
                let mut known =
                    all.iter().map(|it| &it.path).chain(self.items.iter().map(|it| &it.path));
                if known.all(|path| *path != one.path) {
                    all.push(one);
                }
            }
        }
        Ok(all)
    }

    fn orders(&self, cx: &Context<'_>, view: &View) -> Result<Vec<Order>, Error> {
        let order = |kind: OrderKind, (index, item): (usize, &Item)| {
            self.order(cx, kind, index, format!("{kind:?}: {}", item.title))
        };
        if self.phase == OrderKind::Create {
            return Ok(self
                .items
                .iter()
                .enumerate()
                .filter(|(_, item)| item.done.is_empty())
                .map(|item| {
                    order(if item.1.is_new { OrderKind::Create } else { OrderKind::Enrich }, item)
                })
                .collect());
        } else if self.phase == OrderKind::Link {
            let title = format!("Link across {}", count(self.written().count(), "note"));
            let order = self.order(cx, OrderKind::Link, 0, title);
            let is_needed = match self.written().count() {
                0 => false,
                1 => {
                    let staged = self.staged(cx, view)?;
                    self.is_short
                        && !(maps(&staged, self.private).is_empty()
                            && self.neighbours(cx, &staged, &order)?.is_empty())
                }
                _ => true,
            };
            return Ok(Vec::from_iter(is_needed.then_some(order)));
        }
        let (staged, mut orders) = (self.staged(cx, view)?, Vec::new());
        for (index, item) in self.written().filter(|(_, item)| staged.note(&item.path).is_some()) {
            let order = order(self.phase, (index, item));
            let is_needed = match self.phase {
                OrderKind::Verify => {
                    item.is_new
                        && (self.depth == Depth::Deep
                            || !rivals(cx, &staged, &item.path)?.is_empty())
                }
                phase => {
                    !self.candidates(cx, &staged, &order)?.is_empty()
                        || phase == OrderKind::Reflect && !maps(&staged, self.private).is_empty()
                }
            };
            orders.extend(is_needed.then_some(order));
        }
        Ok(orders)
    }

    /// Closes `order`, and in the same plan opens the next phase or proposes the batch.
    pub(super) fn advance(
        mut self,
        gate: &Gate<'_>,
        mut view: View,
        order: &Order,
    ) -> Result<Outcome, Error> {
        let (cx, vault) = (gate.cx, &gate.vault);
        view.remove(&order.file(vault))?;
        let mut open = Order::all(&view).iter().filter(|other| other.batch == order.batch).count();
        while let Some(phase) = self.next_phase().filter(|_| open == 0) {
            self.phase = phase;
            let orders = self.orders(cx, &view)?;
            orders.iter().try_for_each(|order| view.store(&order.file(vault), order))?;
            open = orders.len();
        }
        if open > 0 {
            view.store(&self.file(vault), &self)?;
            let outcome = gate.record(&view, &format!("Answer the work order {}", order.id))?;
            return Ok(outcome.headed(format!(
                "Answered. The batch has {} open, in the phase {:?}:",
                count(open, "order"),
                self.phase
            )));
        }
        if self.spans.is_empty() && self.written().next().is_none() {
            view.remove(&self.file(vault))?;
            return gate.record(&view, "End a batch that has nothing");
        }
        let records = vec![
            (order.file(vault), None),
            (self.file(vault), Some(state::encode_readably(&self))),
        ];
        self.propose(gate, &view, records)
    }

    /// Proposes a finished batch afresh, on the vault as it is now. `None` if there is no such batch.
    pub fn propose_again(
        gate: &Gate<'_>,
        view: &View,
        id: Option<&str>,
    ) -> Option<Result<Outcome, Error>> {
        let batch = Self::all(view).into_iter().find(|batch| Some(batch.id.as_str()) == id)?;
        Some(batch.propose(gate, view, Vec::new()))
    }

    /// The batch's own file stays until its proposal is decided.
    fn propose(
        mut self,
        gate: &Gate<'_>,
        view: &View,
        records: Vec<(String, Option<String>)>,
    ) -> Result<Outcome, Error> {
        let (cx, vault) = (gate.cx, &gate.vault);
        let mut staged = self.staged(cx, view)?;
        let source = self.order(cx, OrderKind::Link, 0, String::new()).source(view)?;
        let question = |(_, item): (usize, &Item)| {
            let question = staged
                .note(&item.path)?
                .note
                .frontmatter
                .text("description")
                .filter(|_| item.is_new)?;
            Some(Question { question, answer: item.title.clone(), page: item.path.clone() })
        };
        let result = SourceResult {
            questions: self.written().filter_map(question).collect(),
            spans: std::mem::take(&mut self.spans),
            ..SourceResult::default()
        };
        staged.store(&source.result_file(vault, &self.id), &result)?;
        self.steps.clear();
        staged.store(
            &format!("{}/archive/{}.json", places::records(vault, BATCHES, self.private), self.id),
            &self,
        )?;
        let notes = count(self.written().count(), "note");
        let intent = Intent {
            // The gist is the batch's own id, so rejecting one batch does not block a later one.
            gist: Some(self.id.clone()),
            project: self.project.clone(),
            order: Some(self.id.clone()),
            records,
            ..Intent::new(ProposalKind::Publication, format!("{notes} from {}", source.title))
        };
        gate.propose(staged, intent)
    }
}

pub(super) fn is_map(view: &View, file: &str) -> bool {
    view.note(file)
        .is_some_and(|parsed| kinds::is_map(&parsed.note) && !kinds::is_generated(&parsed.note))
}

pub(super) fn maps(view: &View, private: bool) -> Vec<&str> {
    view.preload();
    let is_open = |file: &&str| {
        view.vault.is_private(file) == private
            && view.vault.is_curated(file)
            && !rutter_core::path::is_template(file)
    };
    view.note_paths().filter(is_open).filter(|file| is_map(view, file)).collect()
}

/// Searches for the note's description, with that taken out of the note. Empty if the note is among
/// the top hits; otherwise those hits, or the note itself if there are none.
pub(super) fn rivals(cx: &Context<'_>, staged: &View, file: &str) -> Result<Vec<String>, Error> {
    let description = staged
        .note(file)
        .and_then(|parsed| parsed.note.frontmatter.text("description"))
        .unwrap_or_default();
    let mut pending = staged.pending_notes();
    let mut fields = Fields::default();
    let query = slug(&description).replace('-', " ");
    fields.unset("description");
    for (_, text) in pending.iter_mut().filter(|(other, _)| other == file) {
        *text = fields.apply(file, text)?;
    }
    let mut hits = if query.is_empty() {
        Vec::new()
    } else {
        search::notes(cx, &staged.vault, &pending, &query, Mode::Keyword, 3 * TOP)?.0
    };
    hits.retain(|hit| {
        !is_map(staged, hit)
            && !staged.vault.is_in(rutter_vault::settings::Role::Sources, hit)
            && (staged.vault.is_private(file) || !staged.vault.is_private(hit))
    });
    hits.truncate(TOP);
    Ok(match hits.iter().any(|hit| hit == file) {
        true => Vec::new(),
        false if hits.is_empty() => vec![file.into()],
        false => hits,
    })
}
