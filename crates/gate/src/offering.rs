//! Proposes what rutter thought of itself, one change or many. Checking a change reads the whole
//! vault, so changes to different files are checked together.

use std::collections::{BTreeMap, HashMap};

use rutter_context::{Cause, Error, Exit, PLACE, Screen, View};
use rutter_core::text::printable;

use crate::filing::Filer;
use crate::flow::Waiting;
use crate::guard::Inspection;
use crate::ledger::Gate;
use crate::outcome::Outcome;
use crate::proposal::Intent;
use crate::rejection;

/// What became of a change that rutter thought of itself.
pub enum Offered {
    New(Offer),
    Waiting,
    /// A charter allows this caller only to read.
    Barred,
    /// With the reason, if the user should hear of it.
    Dropped(Option<String>),
}

/// A proposal that rutter has just made.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Offer {
    pub id: String,
    pub title: String,
}

impl Offer {
    pub fn line(&self, screen: &Screen) -> String {
        format!("{}  {}\n", screen.paint(PLACE, &self.id), printable(&self.title))
    }
}

impl Offered {
    fn of(title: String, result: Result<Outcome, Error>) -> Result<Self, Error> {
        match result {
            Ok(Outcome { is_repeat: true, .. }) => Ok(Self::Waiting),
            Ok(Outcome { id: Some(id), .. }) => Ok(Self::New(Offer { id, title })),
            Ok(_) => Ok(Self::Dropped(None)),
            Err(error) if error.cause == Cause::RejectedBefore => Ok(Self::Dropped(None)),
            Err(error) if error.cause == Cause::Autonomy => Ok(Self::Barred),
            Err(error) if error.exit() == Exit::Objection => {
                Ok(Self::Dropped(Some(format!("{title}: {error}"))))
            }
            Err(error) => Err(error),
        }
    }
}

impl Gate<'_> {
    /// It is no error if the same waits already, was rejected, or does not pass the checks.
    pub fn offer(&self, view: View, intent: Intent) -> Result<Offered, Error> {
        Offered::of(intent.title.clone(), self.propose(view, intent))
    }

    /// Offers each of `changes`, which move no file and were made from `base`, and says in their
    /// order what became of them. Their views need list no files.
    pub fn offer_each(
        &self,
        base: &View,
        mut changes: Vec<(View, Intent)>,
    ) -> Result<Vec<Offered>, Error> {
        let filer = Filer::of(base);
        changes.iter_mut().try_for_each(|(view, _)| filer.file_new_notes(view))?;
        let mut refusals = self.refusals(base, &changes)?;
        let waiting = Waiting::of(base);
        let offer = |(at, (view, intent)): (usize, (View, Intent))| {
            let title = intent.title.clone();
            match refusals.remove(&at) {
                Some(refusal) => Offered::of(title, Err(refusal)),
                None => Offered::of(title, self.put_in_inbox(&view, intent, &waiting)),
            }
        };
        changes.into_iter().enumerate().map(offer).collect()
    }

    /// Why each of `changes` that fails the checks does so, by its place.
    fn refusals(
        &self,
        base: &View,
        changes: &[(View, Intent)],
    ) -> Result<BTreeMap<usize, Error>, Error> {
        let kinds: Vec<_> = changes.iter().map(|(_, intent)| intent.kind).collect();
        let (mut open, mut refusals) = (Vec::from_iter(0..changes.len()), BTreeMap::new());
        while !open.is_empty() {
            let (mut joint, mut owners, mut members) = (base.clone(), HashMap::new(), Vec::new());
            for at in std::mem::take(&mut open) {
                let view = &changes[at].0;
                if view.changes().any(|(file, _)| owners.contains_key(file)) {
                    open.push(at);
                    continue;
                }
                for (file, change) in view.changes() {
                    joint.change(file, change.new.clone())?;
                    owners.insert(file, at);
                }
                members.push(at);
            }
            let inspections = Inspection::of_parts(self.cx, &joint, &kinds, &owners)?;
            let known = refusals.len();
            let refusal = |(at, one): (usize, Inspection)| Some((at, one.passed().err()?));
            refusals.extend(inspections.into_iter().enumerate().filter_map(refusal));
            // Of two changes with the same fault, only one may have been named.
            if refusals.len() > known {
                open.extend(members.into_iter().filter(|at| !refusals.contains_key(at)));
            }
        }
        Ok(refusals)
    }

    /// Whether a change with this gist has been rejected, so that it need not be worked out again.
    pub fn has_rejected(&self, gist: &str) -> bool {
        rejection::is_known(&self.vault, gist)
    }
}
