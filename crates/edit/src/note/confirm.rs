//! `note confirm`: pins the changed evidence that its caller was shown, and no other text.

use rutter_context::{
    Cause, Context, Cx, Depth, Error, Op, ParsedNote, Publish, Screen, View, one_or_many,
    require_unchanged,
};
use rutter_core::citation;
use rutter_core::finding::Drift;
use rutter_core::reference::Reference;
use rutter_evidence::{Evidence, Shown, Verdict};
use rutter_gate::{Outcome, check, diff};
use rutter_records::fields;
use schemars::JsonSchema;
use serde::Deserialize;

use super::edit::on_note;

/// Say that a note still holds, and pin its changed evidence as you were shown it
///
/// `check` and --dry-run show the old text beside the new. If the evidence is not what they last
/// showed you, nothing is pinned, and it is shown again.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Confirm {
    /// A note, or a file of rows
    note: String,
    /// The pin of a new text that you have read, in place of what was last shown; repeatable
    #[arg(long, value_name = "PIN")]
    #[serde(deserialize_with = "one_or_many")]
    seen: Vec<String>,
    /// Only if the note itself still has this hash: the first 16 digits of its text's SHA-256
    #[arg(long, value_name = "HASH")]
    hash: Option<String>,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
}

impl Op for Confirm {
    const NAME: &'static str = "note confirm";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        let mut notices = Vec::new();
        let mut outcome = on_note(cx, &self.note, self.dry_run, |view, file| {
            let now = view.note(file).map(ParsedNote::hash).unwrap_or_default();
            require_unchanged(file, self.hash.as_deref(), &now)?;
            check::repin(cx, view, &[file.into()])?;
            let changes = changed_evidence(cx, view, file)?;
            let shown = Shown::load(cx, &view.vault);
            let is_seen = |(drift, now): &&(Drift, String)| {
                let pin = Reference::parse(now).ok().and_then(|now| now.pin);
                match self.seen.is_empty() {
                    true => shown.pin_for(file, &drift.reference) == pin.as_deref(),
                    false => pin.is_some_and(|pin| self.seen.contains(&pin)),
                }
            };
            let due: Vec<_> = changes.iter().filter(|it| self.dry_run || !is_seen(it)).collect();
            let told = due.iter().map(|(drift, now)| (file, &*drift.reference, &**now));
            Shown::record(cx, &view.vault, told);
            notices.extend(due.iter().map(|(drift, now)| {
                let texts = diff::beside(drift.old.as_deref(), drift.new.as_deref(), &Screen::Pipe);
                format!("{now} reads:\n{}", texts.trim_end())
            }));
            if !self.dry_run && !notices.is_empty() {
                let texts = notices.join("\n");
                return Err(Cause::CitationChanged
                    .error(format!("you have not been shown this evidence as it is now\n{texts}"))
                    .hint("nothing was pinned; if the note still holds, confirm it again"));
            }
            let pin = |text: String, (drift, now): &(Drift, String)| {
                citation::rewrite(&text, &drift.reference, now)
            };
            view.put(file, changes.iter().fold(fields::text_of(view, file)?, pin))?;
            Ok(format!("Confirm {file} against its changed evidence"))
        })?;
        outcome.notices.extend(notices);
        Ok(outcome)
    }
}

/// Each changed citation of `file`, with the citation of what stands in its place.
fn changed_evidence(
    cx: &Context<'_>,
    view: &View,
    file: &str,
) -> Result<Vec<(Drift, String)>, Error> {
    let (evidence, mut changes) = (Evidence::of(cx, view, Depth::Thorough), Vec::new());
    for citation in view.note(file).map(|parsed| parsed.citations()).unwrap_or_default() {
        let Some(reference) = citation.reference() else { continue };
        let verdict = evidence.judge(&reference);
        let is_quotable = view.vault.is_private(file) || !evidence.is_private(&reference);
        let drift = (verdict == Verdict::Changed && is_quotable)
            .then(|| evidence.drift(&reference, &citation.written))
            .filter(|drift| drift.new.as_ref().is_some_and(|new| !new.trim().is_empty()));
        match drift.and_then(|drift| Some((drift.now.clone()?, drift))) {
            Some((now, drift)) => changes.push((drift, now)),
            None if verdict.state().is_stale() => {
                let message = format!("nothing stands in the place of {}", citation.written);
                let command = format!("rutter note set {file} sources-=REF sources+=REF");
                let hint = format!("`{command}` cites something else");
                return Err(Cause::CitationMissing.error(message).hint(hint));
            }
            None => {}
        }
    }
    Ok(changes)
}
