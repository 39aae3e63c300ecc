//! `page health`: the vault's faults, and how their number has moved. Files do not tell how many
//! there were, so the device notes the count on each day that it is asked.

use std::collections::BTreeMap;

use rutter_context::{Cx, Error, Op, Read, View, state};
use rutter_core::finding::{Finding, Severity};
use rutter_gate::check;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::data::Data;

const DAYS_KEPT: usize = 90;

/// List the vault's faults, and their number on earlier days
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Health {
    /// Only the faults with this code
    code: Option<String>,
    /// How many to list
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Report {
    /// The gravest, with stale evidence first.
    findings: Vec<Finding>,
    /// How many faults have each code, listed or not.
    codes: BTreeMap<&'static str, usize>,
    /// Oldest first; the last is today.
    days: Vec<Day>,
}

#[derive(Default, Serialize, Deserialize)]
struct History {
    days: Vec<Day>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Day {
    date: String,
    errors: usize,
    warnings: usize,
    /// Citations whose evidence has changed or gone.
    stale: usize,
}

impl Op for Health {
    const NAME: &'static str = "page health";
    type Access = Read;
    type Reply = Data<Report>;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Self::Reply, Error> {
        let view = View::open(cx, &cx.vault()?)?;
        let mut findings = check::faults(cx, &view)?;
        let count = |severity| findings.iter().filter(|one| one.severity == severity).count();
        let today = Day {
            date: cx.today().to_string(),
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
            stale: findings.iter().filter(|finding| finding.is_stale_evidence()).count(),
        };
        let file = cx.state_folder(&view.vault)?.join("health.json");
        // A history that is damaged, or cannot be saved, costs only the trend.
        let mut history: History = state::load(&file).ok().flatten().unwrap_or_default();
        history.days.retain(|day| day.date < today.date);
        history.days.push(today);
        history.days.drain(..history.days.len().saturating_sub(DAYS_KEPT));
        let _ = state::write_unflushed(&file, &history);
        findings.sort_by_key(|finding| {
            (!finding.is_stale_evidence(), finding.severity != Severity::Error)
        });
        let mut codes = BTreeMap::new();
        findings.iter().for_each(|finding| *codes.entry(finding.code.name).or_default() += 1);
        findings.retain(|finding| self.code.as_ref().is_none_or(|code| code == finding.code.name));
        findings.truncate(self.limit);
        Ok(Data(Report { findings, codes, days: history.days }))
    }
}
