//! Carries a `forget` out: in the archive, in the vault, and in what else the device keeps.

use std::path::{Path, PathBuf};

use rutter_context::{Context, Error, TIMEOUT, hook_log};
use rutter_core::path;
use rutter_core::reference::Root;
use rutter_corpus::history;
use rutter_corpus::sources::IndexedFolder;
use rutter_gate::{Gate, ledger};
use rutter_sessions::archive::{self, barred_name};
use rutter_sessions::{Archive, Marker, spool};
use rutter_vault::{Vault, disk};
use serde_json::Value;

use super::target::Subject;
use super::traces::Traces;
use crate::logs;
use crate::withdrawal::{Key, Withdrawal};

/// All that one `forget` changes.
pub(super) struct Erasure {
    subject: Subject,
    /// Absent on a device that has no vault.
    pub traces: Option<Traces>,
}

impl Erasure {
    /// `cx` must see every project.
    pub fn plan(cx: &Context<'_>, vault: Option<&Vault>, subject: Subject) -> Result<Self, Error> {
        let known =
            vault.map(|vault| Withdrawal::all(vault, None)).transpose()?.unwrap_or_default();
        Self::beyond(cx, vault, subject, &Withdrawal::joined(&known))
    }

    pub fn beyond(
        cx: &Context<'_>,
        vault: Option<&Vault>,
        subject: Subject,
        known: &Withdrawal,
    ) -> Result<Self, Error> {
        let traces = vault.map(|vault| Traces::of(cx, vault, &subject, known)).transpose()?;
        Ok(Self { subject, traces })
    }

    /// The vault comes first. If the rest is cut short, the next capture or sync finishes it.
    pub fn carry_out(&self, cx: &Context<'_>, gate: Option<&Gate<'_>>) -> Result<(), Error> {
        let (archive, sessions) = (Archive::of(cx)?, &self.subject.sessions);
        let ids = sessions.iter().flat_map(|id| [id.as_str(), history::Source::short_id(id)]);
        let mut marks: Vec<String> = ids.map(|id| format!("session:{id}#")).collect();
        let in_vault = self.traces.as_ref().zip(gate);
        if let Some((traces, gate)) = in_vault {
            traces.texts.iter().try_for_each(|sha256| archive.bar(&barred_name(sha256)))?;
            gate.forget(&traces.view)?;
            // With their quotes, since one path may be the end of another.
            marks.extend(traces.names.iter().flat_map(|file| {
                [format!("\"{file}\""), format!("\"{file}#"), format!("`{file}`")]
            }));
            clear_undo(cx, &gate.vault, &archive, traces, &marks)?;
            traces.sources.iter().try_for_each(|source| source.forget_origin(cx, &gate.vault))?;
            traces.freed.iter().try_for_each(|turn| offer_again(&archive, turn))?;
        }
        sessions.iter().try_for_each(|id| remove_session(cx, &archive, id))?;
        archive.usage_logs().iter().try_for_each(|log| strike_lines(log, &marks))?;
        let names = self.traces.iter().flat_map(|traces| traces.names.clone());
        let (log, words): (_, Vec<String>) =
            (hook_log::log_file(cx.environment)?, names.chain(sessions.clone()).collect());
        [log.with_extension("old.log"), log]
            .iter()
            .try_for_each(|log| strike_lines(log, &words))?;

        if !sessions.is_empty() {
            IndexedFolder::of_archive(cx)?.iter().try_for_each(|indexed| indexed.purge(cx))?;
            history::purge_session(cx)?;
        }
        let Some((traces, gate)) = in_vault else { return Ok(()) };
        purge_vault(cx, &gate.vault)?;
        traces.withdrawal.mark_as_followed(cx, &gate.vault)
    }
}

/// Drops the vault's index, and the findings that are kept for the brief.
pub(super) fn purge_vault(cx: &Context<'_>, vault: &Vault) -> Result<(), Error> {
    disk::remove(&cx.state_folder(vault)?.join("health.json"))?;
    IndexedFolder::of_vault(cx, vault.clone(), Root::ThisVault)?.purge(cx)
}

fn remove_session(cx: &Context<'_>, archive: &Archive, session: &str) -> Result<(), Error> {
    let _lock = archive.lock(TIMEOUT)?;
    archive.forget(session)?;
    spool::discard_waiting(cx, session)?;
    let mut markers = Marker::all(cx)?;
    markers.retain(|marker| archive::id_of(&marker.session) == session);
    markers.iter().try_for_each(|marker| marker.remove(cx))
}

/// A proposal that was rejected or replaced may quote it without any receipt saying so.
fn clear_undo(
    cx: &Context<'_>,
    vault: &Vault,
    archive: &Archive,
    traces: &Traces,
    marks: &[String],
) -> Result<(), Error> {
    let forgotten = Withdrawal::joined(&Withdrawal::all(vault, None)?).forgotten;
    // A merge may have taken the line out of the log already, so that no plan leads to its old texts.
    let is_forgotten = |line: &str| {
        logs::record_of(line).is_some_and(|it| forgotten.contains(&Key::Record(it).hash()))
    };
    for file in ledger::kept_files(cx, vault)? {
        let sha256 = file.file_name().unwrap_or_default().to_string_lossy();
        let text = String::from_utf8_lossy(&disk::read(&file)?.unwrap_or_default()).into_owned();
        let is_page_proposal = marks.iter().any(|mark| mark.starts_with("session:"))
            && text.starts_with("---\ntype: proposal")
            && text.contains("\nkind: \"project\"");
        if traces.texts.contains(&*sha256)
            || is_page_proposal
            || text.lines().any(is_forgotten)
            || marks.iter().any(|mark| text.contains(mark))
        {
            archive.bar(&barred_name(&sha256))?;
            disk::remove(&file)?;
        }
    }
    Ok(())
}

/// Has mining propose again what was found in `turn`, since the proposal that held it has gone.
fn offer_again(archive: &Archive, turn: &str) -> Result<(), Error> {
    let id = turn.trim_start_matches("session:").split('#').next().unwrap_or_default();
    let file: PathBuf = archive.mined_file(path::file_name(id));
    let Some(mut stored) =
        disk::read(&file)?.and_then(|it| serde_json::from_slice::<Value>(&it).ok())
    else {
        return Ok(());
    };
    for find in
        stored["finds"].as_array_mut().into_iter().flatten().filter(|find| find["citation"] == turn)
    {
        find["settled"] = false.into();
    }
    Ok(disk::write(&file, format!("{stored}\n").as_bytes())?)
}

fn strike_lines(log: &Path, marks: &[String]) -> Result<(), Error> {
    let old = String::from_utf8_lossy(&disk::read(log)?.unwrap_or_default()).into_owned();
    let new: String = old
        .split_inclusive('\n')
        .filter(|line| !marks.iter().any(|it| line.contains(it)))
        .collect();
    if new == old { Ok(()) } else { Ok(disk::write(log, new.as_bytes())?) }
}
