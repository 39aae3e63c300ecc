//! `forget`: removes a session or a note from the vault, the archive and the index.

use rutter_context::{
    Cause, Context, Cx, Error, Op, Publish, Reply, Screen, TIMEOUT, View, project,
};
use rutter_core::plan::{Change, Plan};
use rutter_core::reference::{Part, Reference, Root};
use rutter_core::text::printable;
use rutter_core::{hash, path};
use rutter_corpus::{IndexedFolder, history};
use rutter_evidence::judge::excerpt;
use rutter_gate::{Gate, Proposal, ProposalKind, Purpose, generated, ledger};
use rutter_records::Order;
use rutter_sessions::{Archive, Marker, Record, archive, record, spool};
use rutter_vault::settings::Role;
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::remains::Remains;

/// Remove a session or a note for good: from the vault, the archive and the index
///
/// This cannot be undone, and the session is never captured or imported again on this device.
/// Git's history and the host's own transcript are not touched; the reply says what they hold.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Forget {
    /// A session's id, as `rutter sessions` prints it, or a note's path in the vault
    #[arg(required = true, value_name = "SESSION|NOTE")]
    target: String,
    /// Only list what would be removed
    #[arg(long)]
    dry_run: bool,
}

/// What `forget` removed, and what it could not.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Forgotten {
    dry_run: bool,
    session: Option<String>,
    /// Files of the vault.
    removed: Vec<String>,
    /// Files of the archive.
    archive: Vec<String>,
    #[serde(flatten)]
    remains: Remains,
    /// The host's own transcripts, which are still there.
    transcripts: Vec<String>,
}

impl Op for Forget {
    const NAME: &'static str = "forget";
    type Access = Publish;
    type Reply = Forgotten;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Forgotten, Error> {
        let archive = Archive::of(cx)?;
        let reference = Reference::parse(self.target.trim()).map_err(Error::usage)?;
        if reference.part != Part::Whole {
            let whole = Reference { part: Part::Whole, pin: None, ..reference };
            return Err(Error::usage("`forget` removes a whole session or note")
                .hint(format!("name {whole}")));
        }
        let note = if reference.root == Root::Session { None } else { note(cx, &reference)? };
        let (vault, mut reply) = match note {
            Some((vault, file)) => {
                (Some(vault), Forgotten { removed: vec![file], ..Forgotten::default() })
            }
            None => {
                let vault = cx.home_vault_if_any()?;
                let found = session(cx, &archive, vault.as_ref(), &reference.path)?;
                (vault, found)
            }
        };
        reply.dry_run = self.dry_run;
        if let Some(vault) = &vault {
            reply.remains = Remains::of(cx, vault, &reply.removed);
        }
        if self.dry_run {
            return Ok(reply);
        }
        vault.iter().try_for_each(|vault| rutter_gate::require_writer(cx, vault))?;
        #[expect(clippy::disallowed_methods, reason = "any project may hold a copy")]
        let cx = &cx.for_all_projects();
        let archive = Archive::of(cx)?;
        if let Some(id) = &reply.session {
            remove_from_device(cx, &archive, id)?;
        }
        if let Some(vault) = &vault {
            remove_from_vault(cx, &archive, vault, &reply)?;
        }
        let own = vault
            .filter(|_| !reply.removed.is_empty())
            .map(|vault| IndexedFolder::of_vault(cx, vault, Root::ThisVault));
        let digests = IndexedFolder::of_archive(cx)?.filter(|_| !reply.archive.is_empty());
        own.transpose()?.iter().chain(&digests).try_for_each(|indexed| indexed.purge(cx))?;
        if reply.session.is_some() {
            history::purge_session(cx)?;
        }
        Ok(reply)
    }
}

fn remove_from_device(cx: &Context<'_>, archive: &Archive, session: &str) -> Result<(), Error> {
    let _lock = archive.lock(TIMEOUT)?;
    archive.forget(session)?;
    spool::discard_waiting(cx, session)?;
    let mut markers = Marker::all(cx)?;
    markers.retain(|marker| archive::id_of(&marker.session) == session);
    markers.iter().try_for_each(|marker| marker.remove(cx))
}

/// The files, then the proposals that quote the session; and of both, what was kept for `undo`.
fn remove_from_vault(
    cx: &Cx<'_, Publish>,
    archive: &Archive,
    vault: &Vault,
    what: &Forgotten,
) -> Result<(), Error> {
    let gate = Gate::open(cx, vault, TIMEOUT)?;
    gate.apply(Purpose::Forget, bar(cx, archive, vault, &what.removed)?)?;
    gate.forget(&traces(cx, vault, &what.removed)?)?;
    ledger::purge(cx, vault, &what.removed)?;

    let mut quoting = View::open(cx, vault)?;
    what.session.iter().try_for_each(|id| withdraw(&mut quoting, id))?;
    gate.forget(&quoting)?;
    let withdrawn: Vec<String> = quoting.changes().map(|(file, _)| file.to_owned()).collect();
    ledger::purge(cx, vault, &withdrawn)
}

/// Only an exact path will do: a near match must not be deleted.
fn note(cx: &Context<'_>, reference: &Reference) -> Result<Option<(Vault, String)>, Error> {
    let vault = match reference.root {
        // The current folder, which other commands fall back to, may hold anything.
        Root::ThisVault => match cx.writable_vault() {
            Err(error) if error.cause == Cause::NoHomeVault => return Ok(None),
            vault => vault?,
        },
        _ => cx.vault_at(&reference.root)?,
    };
    let from_here = dunce::canonicalize(cx.environment.absolute(&reference.path)).ok();
    let from_here = from_here
        .and_then(|file| Some(file.strip_prefix(vault.root()).ok()?.to_str()?.replace('\\', "/")));
    let spellings =
        [Some(reference.path.clone()), Some(format!("{}.md", reference.path)), from_here];
    let mut paths = spellings.into_iter().flatten().filter_map(|spelling| path::inside(&spelling));
    let is_there = |file: &String| {
        *file != rutter_vault::settings::FILE_NAME
            && vault.locate(file).is_ok_and(|file| file.is_file())
            && cx.reader(&vault).may_read_file(file)
    };
    Ok(paths.find(is_there).map(|file| (vault, file)))
}

fn session(
    cx: &Context<'_>,
    archive: &Archive,
    vault: Option<&Vault>,
    given: &str,
) -> Result<Forgotten, Error> {
    let of_record =
        |vault, file: String| Some((archive::id_of(&Record::read(vault, &file)?.0.session), file));
    let records: Vec<(String, String)> = vault
        .iter()
        .flat_map(|vault| {
            record::record_files(vault)
                .into_iter()
                .filter(|file| cx.reader(vault).may_read_file(file))
                .filter_map(|file| of_record(vault, file))
        })
        .collect();
    let mut markers = Marker::all(cx)?;
    markers.retain(|marker| archive.shows(&archive::id_of(&marker.session)));
    let mut ids = archive.ids();
    ids.extend(records.iter().map(|(id, _)| id.clone()));
    ids.extend(markers.iter().map(|marker| archive::id_of(&marker.session)));
    let id = archive::pick(given, ids.iter().map(String::as_str)).map_err(|error| {
        match error.cause {
            Cause::NotFound => Cause::NotFound
                .error(format!("`{given}` is neither a session nor the exact path of a note"))
                .hint("`rutter sessions` lists sessions, and `rutter search` gives paths"),
            _ => error,
        }
    })?;
    markers.retain(|marker| archive::id_of(&marker.session) == id);
    let open = markers.into_iter().filter_map(|marker| marker.transcript);
    let summary = archive.summary(&id).unwrap_or(None);
    let mut transcripts =
        Vec::from_iter(summary.into_iter().flat_map(|one| one.sources.into_keys()));
    transcripts.extend(open.map(|file| file.display().to_string()));
    transcripts.retain(|file| std::path::Path::new(file).exists());
    transcripts.sort();
    transcripts.dedup();
    let own_records = records.into_iter().filter(|(known, _)| *known == id);
    Ok(Forgotten {
        removed: own_records.map(|(_, file)| file).collect(),
        archive: archive.files_of(&id).iter().map(|file| file.display().to_string()).collect(),
        session: Some(id),
        transcripts,
        ..Forgotten::default()
    })
}

/// Bars the text of `files`, and plans to strike the log's line for any that is a session's record.
fn bar(
    cx: &Context<'_>,
    archive: &Archive,
    vault: &Vault,
    files: &[String],
) -> Result<Plan, Error> {
    let mut plan = Plan::new(cx.actor(), "Forget");
    for file in files {
        let bytes = disk::read(&vault.locate(file)?)?.unwrap_or_default();
        archive.bar(&hash::sha256(&bytes))?;
        if let Some((record, _)) =
            Record::read(vault, file).filter(|_| vault.role_of(file) == Some(Role::Ops))
        {
            let ops = project::folder(vault, Role::Ops, vault.is_private(file));
            let log = format!("{ops}/log/{}.md", record.ended.strftime("%Y-%m"));
            plan.push(log, Change::Strike { marks: vec![record::log_mark(file)] });
        }
    }
    Ok(plan)
}

/// The vault without `files`, the excerpts that were kept of them, and their lines in generated pages.
fn traces(cx: &Context<'_>, vault: &Vault, files: &[String]) -> Result<View, Error> {
    let mut view = View::open(cx, vault)?;
    view.preload();
    let cited = view.notes().flat_map(|(note, parsed)| {
        let citations = parsed.citations().into_iter().filter_map(|citation| citation.reference());
        citations.map(move |one| (files.iter().any(|file| file == note), one))
    });
    let (gone, kept): (Vec<_>, Vec<_>) = cited.partition(|(is_citer_gone, one)| {
        *is_citer_gone || one.root == Root::ThisVault && files.contains(&one.path)
    });
    let pins: Vec<String> = gone
        .into_iter()
        .filter(|(_, one)| kept.iter().all(|(_, other)| other.pin != one.pin))
        .filter_map(|(_, one)| one.pin)
        .collect();
    let excerpts =
        pins.iter().flat_map(|pin| [false, true].map(|private| excerpt::file(vault, pin, private)));
    excerpts.chain(files.iter().cloned()).try_for_each(|file| view.remove(&file))?;
    generated::renew(&mut view)?;
    Ok(view)
}

impl Reply for Forgotten {
    fn render(&self, _: &Screen) -> String {
        let verb = if self.dry_run { "Would forget" } else { "Forgot" };
        let what =
            self.session.as_ref().map_or("the note".into(), |id| format!("the session {id}"));
        let mut text = format!("{verb} {what}:\n");
        text.extend(self.removed.iter().chain(&self.archive).map(|file| format!("  - {file}\n")));
        text += self.remains.warning().as_deref().unwrap_or("Git's history holds none of it.\n");
        for file in &self.transcripts {
            text += &format!("The host still has its own transcript: {file}\n");
        }
        printable(&text).into_owned()
    }
}

/// Withdraws the waiting proposals and open orders that quote a session.
pub(crate) fn withdraw(view: &mut View, session: &str) -> Result<(), Error> {
    let mark = format!("session:{session}#");
    let quotes = |proposal: &Proposal| {
        // A project's page does not say which session each of its lines is from.
        proposal.kind == ProposalKind::Project
            && view.vault.is_private(&proposal.path)
            && proposal.order.is_some()
            || proposal.files.iter().flat_map(|file| &file.text).any(|text| text.contains(&mark))
    };
    let proposals =
        Proposal::waiting(view).into_iter().filter(quotes).map(|proposal| proposal.path);
    let orders = Order::all(view)
        .into_iter()
        .filter(|order| order.source == session)
        .map(|order| order.file(&view.vault));
    proposals.chain(orders).collect::<Vec<_>>().iter().try_for_each(|file| view.remove(file))
}
