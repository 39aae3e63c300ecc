//! What needs a person's attention, as far as can be told without a full check.

use jiff::SignedDuration;
use rutter_context::{Project, hook_log};
use rutter_core::text::count;
use rutter_records::{RecordKind, last_sync, order};
use rutter_sessions::{record, spool};
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk, foreign};

use super::sections::BriefInputs;

const RECENT: SignedDuration = SignedDuration::from_hours(24);

/// Causes stay with `rutter doctor`: they may name another project.
pub(super) fn lines(inputs: &BriefInputs<'_>) -> Vec<String> {
    let (cx, home) = (inputs.cx, &inputs.sources[0]);
    let mut lines = Vec::new();
    for source in &inputs.sources {
        if let Some(first) = source.survey.conflicts.first() {
            let number = count(source.survey.conflicts.len(), "sync conflict");
            lines.push(format!(
                "{number} to merge by hand, such as {}{first}: `rutter check` lists them",
                source.root
            ));
        }
        let queued = source.survey.records.iter().filter(|record| record.is_queued()).count();
        lines.extend((queued > 0).then(|| {
            format!("{} in the inherited queue: `rutter task list`", count(queued, "item"))
        }));
        if source.survey.inbox > 0 {
            lines.push(format!(
                "{} in the inbox of {}",
                count(source.survey.inbox, "item"),
                source.vault.root().display()
            ));
        }
    }
    lines.extend(cheap_warnings(&home.vault, inputs.project));
    if !home.vault.private_remotes().unreadable.is_empty() {
        lines.push(
            "a privacy pattern cannot be read, so all work is kept private: `rutter privacy` \
             shows it"
                .into(),
        );
    }
    if last_sync::last(cx, &home.vault).is_some_and(|last| last.error.is_some()) {
        lines.push("the last sync failed: `rutter doctor` says why".into());
    }
    let (waiting, failures) = (spool::waiting(cx), hook_log::recent_failures(cx, RECENT).len());
    if waiting > 0 {
        lines.push(format!(
            "{} not yet recorded in the vault: `rutter capture` tries again",
            count(waiting, "session")
        ));
    }
    if failures > 0 {
        lines.push(format!(
            "{} in the last day: `rutter doctor` lists them",
            count(failures, "hook failure")
        ));
    }
    for (place, record) in
        [RecordKind::Directive, RecordKind::Task].into_iter().flat_map(|kind| inputs.records(kind))
    {
        if record.note.frontmatter.error.is_some() {
            lines.push(format!(
                "the frontmatter of {place} is not valid: `rutter check` says where"
            ));
        }
    }
    lines.extend(
        inputs.fault.iter().map(|fault| format!("this repository's vault is left out: {fault}")),
    );
    if inputs.repo.is_some() && cx.project_vault_folder().is_some_and(|folder| !cx.trusts(&folder))
    {
        lines.push(
            "this repository has a vault of its own, which is left out until the user runs \
             `rutter trust`"
                .into(),
        );
    }
    if let Some(page) = inputs
        .repo
        .filter(|_| inputs.project.is_none())
        .and_then(|repo| inputs.projects.relative_of(repo))
    {
        lines.push(format!(
            "{} has this repository's history under another remote; if it is the same project, \
             add this remote to its `remotes`",
            page.path
        ));
    }
    lines.into_iter().map(|line| format!("- {line}")).collect()
}

/// For the brief, which can afford to list a few folders and no more.
pub(crate) fn cheap_warnings(vault: &Vault, project: Option<&Project<'_>>) -> Vec<String> {
    let limits = vault.thresholds();
    let behind = project.map_or(0, |project| record::tally_of_records(vault, project).new);
    let orders =
        vault.locate(&order::queue(vault, false)).map_or(0, |folder| disk::list(&folder).len());
    let fields = |folder: &str| {
        let files = vault
            .locate(&format!("{}/{folder}", vault.folder(Role::Ops)))
            .map(|folder| disk::list(&folder))
            .unwrap_or_default();
        files.into_iter().filter_map(|file| {
            Some(rutter_core::frontmatter::Frontmatter::parse(
                &rutter_index::read_note(&file).ok()?,
            ))
        })
    };
    let is_pending = |fields: &rutter_core::frontmatter::Frontmatter| {
        fields.text("status").is_none_or(|status| status == "pending" || status == "open")
    };
    let observations = fields("observations").chain(fields("tensions")).filter(is_pending).count();
    // Its own hook would have told of them, and is to be removed.
    let observed_limit =
        if foreign::is_ars_contexta(vault.root()) { 1 } else { limits.observations };
    let signals = [
        (
            behind,
            limits.unconsolidated_sessions,
            "session",
            "not yet on this project's page: `rutter consolidate`",
        ),
        (orders, limits.open_orders, "work order", "open: `rutter work`"),
        (observations, observed_limit, "observation", "pending: `rutter rethink`"),
    ];
    signals
        .into_iter()
        .filter(|(number, limit, ..)| *number >= (*limit).max(1))
        .map(|(number, _, noun, rest)| format!("{} {rest}", count(number, noun)))
        .collect()
}
