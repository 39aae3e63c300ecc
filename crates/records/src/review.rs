//! The stored verdict of a review. It lapses when the text or the criteria change.

use rutter_context::view::places;
use rutter_context::{Error, View};
use rutter_core::finding::{Code, Finding};
use rutter_core::text::{one_line, slice};
use rutter_core::{citation, hash};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::order::{self, Order, OrderKind};

pub(crate) const REVIEWS: &str = "reviews";
pub const CRITERIA: &str = include_str!("review.md");

/// How a page stands after its latest review.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum ReviewState {
    Pass,
    /// The text or the criteria have changed since.
    Lapsed,
    Rework,
}

impl ReviewState {
    pub fn word(self) -> &'static str {
        match self {
            Self::Pass => "passed",
            Self::Lapsed => "lapsed",
            Self::Rework => "needs rework",
        }
    }
}

/// One thing that a review found wrong with a page.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Remark {
    pub page: String,
    pub criterion: String,
    pub quote: Option<String>,
    pub message: String,
}

/// The latest review of one page.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub path: String,
    pub text: String,
    pub criteria: String,
    pub verdict: ReviewState,
    pub findings: Vec<Remark>,
    pub actor: String,
    pub time: String,
}

pub fn record_file(view: &View, page: &str, private: bool) -> String {
    let folder = places::records(&view.vault, REVIEWS, private);
    format!("{folder}/{}.json", hash::short(page.as_bytes(), 16))
}

/// Ignores the path and lines of each citation, so that re-pinning one does not lapse a review.
pub fn hash_of(text: &str) -> String {
    let pin_only = |line: &'_ str| {
        line.rfind(citation::PIN_MARK).filter(|_| line.starts_with([' ', '['])).unwrap_or(0)
    };
    let lines = text.lines().map(|line| slice(line, pin_only(line)..line.len()));
    hash::pin(&lines.collect::<Vec<_>>().join("\n"))
}

pub fn criteria_hash(view: &View) -> String {
    hash::pin(view.text(&order::own_prompt(view, "review")).as_deref().unwrap_or(CRITERIA))
}

impl Record {
    pub fn of(view: &View, page: &str) -> Option<Self> {
        [true, false]
            .into_iter()
            .find_map(|private| view.load(&record_file(view, page, private)).ok()?)
    }

    pub fn state(&self, view: &View, text: &str) -> ReviewState {
        if self.text == hash_of(text) && self.criteria == criteria_hash(view) {
            self.verdict
        } else {
            ReviewState::Lapsed
        }
    }

    pub fn remarks(&self) -> Vec<String> {
        let line = |one: &Remark| one_line(&format!("{}: {}", one.criterion, one.message));
        self.findings.iter().map(line).collect()
    }
}

pub fn review_state(view: &View, page: &str, text: &str) -> Option<ReviewState> {
    Some(Record::of(view, page)?.state(view, text))
}

pub fn review_findings(view: &View) -> Vec<Finding> {
    let finding = |record: Record| {
        let again = format!("`rutter work review {}` asks for a new one", record.path);
        match record.state(view, &view.note(&record.path)?.text) {
            ReviewState::Pass => None,
            ReviewState::Lapsed => {
                let message = "its text or the criteria have changed since its review";
                Some(Code::REVIEW_LAPSED.at(&record.path, 1, message.into(), again))
            }
            ReviewState::Rework => {
                let message =
                    format!("its review asks for rework: {}", record.remarks().join("; "));
                Some(Code::REVIEW_REWORK.at(&record.path, 1, message, format!("mend it; {again}")))
            }
        }
    };
    let records = view.record_files(REVIEWS).filter_map(|file| view.load(&file).ok()?);
    records.filter_map(finding).collect()
}

/// Closes the open orders to review `target`.
pub fn withdraw_reviews(view: &mut View, target: &str) -> Result<(), Error> {
    let open = Order::all(view)
        .into_iter()
        .filter(|order| order.kind == OrderKind::Review && order.source == target);
    open.collect::<Vec<_>>().iter().try_for_each(|order| view.remove(&order.file(&view.vault)))
}
