//! The checker: finds the faults of a view. `check`, the gate and the write hook all use it.

pub mod baseline;
mod checker;
mod citations;
mod health;
pub mod links;
mod records;
mod rows;
mod schema;

use rutter_context::{Context, Depth, Error, View};
use rutter_core::finding::Finding;
use rutter_vault::Vault;

pub use checker::Checker;
pub use citations::{Tally, repin};
pub use health::{advice, is_hub, is_knowledge, mapped};
pub(crate) use links::may_be_about;
pub use schema::schema_breakers;

pub fn is_ignored(vault: &Vault, finding: &Finding) -> bool {
    vault
        .settings()
        .is_some_and(|settings| settings.check.ignore.iter().any(|code| code == finding.code.name))
}

/// What `check` reports when it is given no option.
pub fn faults(cx: &Context<'_>, view: &View) -> Result<Vec<Finding>, Error> {
    view.preload();
    let checker = Checker::new(cx, view, Depth::Thorough);
    let files: Vec<&str> = view.note_paths().collect();
    let mut findings = checker.faults_of_all(&files);
    findings.extend(checker.faults_of_folder());
    unknown(view, findings)
}

/// The faults of one note that the user has not set aside.
pub fn new_faults(checker: &Checker<'_>, note: &str) -> Result<Vec<Finding>, Error> {
    unknown(checker.view, checker.faults(note))
}

/// Those of `findings` that are neither ignored nor in the baseline.
pub fn unknown(view: &View, mut findings: Vec<Finding>) -> Result<Vec<Finding>, Error> {
    findings.retain(|finding| !is_ignored(&view.vault, finding));
    baseline::subtract(view, &mut findings)?;
    Ok(findings)
}

pub fn place_in(cx: &Context<'_>, vault: &Vault, given: &str) -> Result<String, Error> {
    let places = [vault.root().join(given), cx.environment.absolute(given)]
        .map(|place| dunce::canonicalize(place).ok());
    let inside = places.iter().flatten().find_map(|place| place.strip_prefix(vault.root()).ok());
    inside
        .map(|place| place.to_string_lossy().replace('\\', "/"))
        .ok_or_else(|| Error::usage(format!("`{given}` is not in {}", vault.root().display())))
}
