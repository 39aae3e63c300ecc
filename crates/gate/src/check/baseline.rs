//! The findings that an old vault is known to have. Each is stored as a hash of its code, file and
//! message, so it survives a change of line, and the list names nothing private.

use std::collections::BTreeMap;

use rutter_context::{Error, View};
use rutter_core::finding::Finding;
use rutter_core::hash;
use rutter_vault::Vault;
use rutter_vault::settings::Role;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
struct Baseline {
    /// How often each finding occurs.
    findings: BTreeMap<String, usize>,
}

fn file(vault: &Vault) -> String {
    format!("{}/check-baseline.json", vault.folder(Role::Ops))
}

fn key(finding: &Finding) -> String {
    hash::short([finding.code.name, &finding.path, &finding.message].join("\n").as_bytes(), 16)
}

/// Takes the known ones out of `findings`, and says how many they were.
pub fn subtract(view: &View, findings: &mut Vec<Finding>) -> Result<usize, Error> {
    let Some(mut known) = view.load::<Baseline>(&file(&view.vault))? else { return Ok(0) };
    let all = findings.len();
    findings.retain(|finding| {
        let left = known.findings.get_mut(&key(finding)).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_none()
    });
    Ok(all - findings.len())
}

/// Makes `findings` the known ones.
pub fn store(view: &mut View, findings: &[Finding]) -> Result<(), Error> {
    let mut baseline = Baseline::default();
    findings.iter().for_each(|finding| *baseline.findings.entry(key(finding)).or_default() += 1);
    view.store(&file(&view.vault), &baseline)
}
