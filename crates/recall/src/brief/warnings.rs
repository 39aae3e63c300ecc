//! What needs a person's attention, as far as can be told without a full check.

use jiff::SignedDuration;
use rutter_context::hook_log;
use rutter_core::frontmatter::Frontmatter;
use rutter_records::{RecordFile, RecordKind, last_sync, order};
use rutter_sessions::{record, spool};
use rutter_signals::{Backlog, Facts, OpenTask, Signal, Surface};
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk, foreign};

use super::sections::{BriefInputs, Source};

const RECENT: SignedDuration = SignedDuration::from_hours(24);

/// The signals of the home vault and the device, then those of the project's own vault.
pub(super) fn lines(inputs: &BriefInputs<'_>) -> Vec<String> {
    let all = [of_home(inputs)].into_iter().chain(inputs.sources[1..].iter().map(of_survey));
    let line = |Signal { finding, hint, .. }| match hint {
        Some(hint) => format!("- {}: {hint}", finding.message),
        None => format!("- {}", finding.message),
    };
    all.flat_map(|facts| facts.signals(Surface::Brief)).map(line).collect()
}

fn of_survey(Source { vault, survey, root, .. }: &Source) -> Facts {
    let queued = |record: &RecordFile| {
        let item = record.inherited.as_ref().filter(|_| record.is_queued())?;
        Some(OpenTask {
            queue: Some((item.file.to_string(), String::new())),
            ..OpenTask::default()
        })
    };
    Facts {
        limits: vault.thresholds(),
        conflicts: survey.conflicts.iter().map(|file| format!("{root}{file}")).collect(),
        tasks: survey.records.iter().filter_map(queued).collect(),
        inbox_items: survey.inbox,
        inbox_of: Some(vault.root().display().to_string()),
        ..Facts::default()
    }
}

/// A hook can afford to list a few folders and no more. Failures are only counted, because their
/// causes may name another project.
fn of_home(inputs: &BriefInputs<'_>) -> Facts {
    let (cx, vault, repo) = (inputs.cx, &inputs.sources[0].vault, inputs.repo);
    let mut facts = of_survey(&inputs.sources[0]);
    // Ars Contexta's own hook reports every pending observation, and the brief replaces that hook.
    if foreign::is_ars_contexta(vault.root()) {
        facts.limits.observations = 1;
    }
    let backlog = inputs.project.map(|project| Backlog {
        sessions: record::tally_of_records(vault, project).new,
        has_page: true,
        ..Backlog::default()
    });
    let records = [RecordKind::Directive, RecordKind::Task].map(|kind| inputs.records(kind));
    let invalid =
        records.into_iter().flatten().filter(|(_, record)| record.note.frontmatter.error.is_some());
    let related = repo
        .filter(|_| inputs.project.is_none())
        .and_then(|repo| inputs.projects.relative_of(repo));
    Facts {
        backlogs: backlog.into_iter().collect(),
        open_orders: files_in(vault, &order::queue(vault, false)).len(),
        observations: pending(vault, "observations") + pending(vault, "tensions"),
        has_unreadable_privacy_pattern: !vault.private_remotes().unreadable.is_empty(),
        has_sync_failed: last_sync::last(cx, vault).is_some_and(|last| last.error.is_some()),
        waiting_records: spool::waiting(cx),
        hook_failures: (hook_log::recent_failures(cx, RECENT).len(), "day"),
        invalid_records: invalid.map(|(place, _)| place).collect(),
        project_vault_fault: inputs.fault.clone(),
        has_untrusted_vault: repo.is_some()
            && cx.project_vault_folder().is_some_and(|folder| !cx.trusts(&folder)),
        related_page: related.map(|page| page.path.clone()),
        ..facts
    }
}

fn files_in(vault: &Vault, folder: &str) -> Vec<std::path::PathBuf> {
    vault.locate(folder).map(|folder| disk::list(&folder)).unwrap_or_default()
}

/// How many notes in a folder of `ops/` wait for a decision.
fn pending(vault: &Vault, folder: &str) -> usize {
    let files = files_in(vault, &format!("{}/{folder}", vault.folder(Role::Ops)));
    let texts = files.iter().filter_map(|file| rutter_index::read_note(file).ok());
    let states = texts.map(|text| Frontmatter::parse(&text).word("status"));
    states.filter(|state| matches!(state.as_deref(), None | Some("pending" | "open"))).count()
}
