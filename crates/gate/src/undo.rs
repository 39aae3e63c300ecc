//! `undo`: reverses the change that a receipt records.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Instant;

use rutter_context::{Cause, Content, Context, Cx, Error, Op, Publish, TIMEOUT, View, one_or_many};
use rutter_core::{hash, path};
use rutter_evidence::judge::excerpt;
use rutter_records::Damaged;
use rutter_sessions::Archive;
use rutter_vault::git::history::History;
use rutter_vault::settings::Role;
use rutter_vault::write::Receipt;
use rutter_vault::{Vault, disk};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::checked::Checked;
use crate::ledger::Gate;
use crate::outcome::Outcome;
use crate::{generated, ledger, limits, policy};

/// Take back an accepted or rejected proposal, or any change that left a receipt
///
/// The proposal returns to the inbox. Nothing is undone if one of the files has been edited since.
/// Several changes are undone together, or none is.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Undo {
    /// A proposal's id or a receipt's, or the start of one
    #[arg(required = true)]
    #[serde(deserialize_with = "one_or_many")]
    id: Vec<String>,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
}

/// What is to be undone in one vault, whose lock it holds.
struct Reversal<'a> {
    gate: Gate<'a>,
    view: View,
    ids: Vec<String>,
}

impl Op for Undo {
    const NAME: &'static str = "undo";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        // In the order of their folders, so that two such commands never wait for each other.
        let mut parts: BTreeMap<PathBuf, (Vault, Vec<&str>)> = BTreeMap::new();
        for given in &self.id {
            let ids = |receipt: Receipt| receipt.proposal.into_iter().chain([receipt.id]);
            let vault = cx.vault_with_id(given, |vault| {
                Ok(Receipt::all(vault).into_iter().flat_map(ids).collect())
            })?;
            parts.entry(vault.root().into()).or_insert((vault, Vec::new())).1.push(given);
        }
        let plan = |(vault, given): &(Vault, Vec<&str>)| Reversal::of(cx, vault, given);
        let reversals = parts.values().map(plan).collect::<Result<Vec<_>, _>>()?;
        let ids: Vec<&str> = reversals.iter().flat_map(|it| &it.ids).map(String::as_str).collect();
        let outcomes: Vec<Outcome> = if self.dry_run {
            reversals.iter().map(|it| Outcome { dry_run: true, ..Outcome::of(&it.view) }).collect()
        } else {
            let checked = reversals.iter().map(Reversal::check).collect::<Result<Vec<_>, _>>()?;
            let write = |(it, checked): (&Reversal<'_>, Checked)| it.gate.write(checked);
            reversals.iter().zip(checked).map(write).collect::<Result<_, _>>()?
        };
        let outcome = outcomes.into_iter().reduce(|mut all, other| {
            all.files.extend(other.files);
            all.notices
                .extend(other.receipt.map(|id| format!("the other vault's receipt is {id}")));
            all
        });
        let outcome = outcome.ok_or_else(|| Error::usage("name a proposal or a receipt"))?;
        Ok(outcome.headed(format!("Undid {}:", ids.join(", "))))
    }
}

impl<'a> Reversal<'a> {
    fn of(cx: &'a Cx<'a, Publish>, vault: &Vault, given: &[&str]) -> Result<Self, Error> {
        let (gate, mut view) = Gate::begin(cx, vault)?;
        let (receipts, damaged) = (Receipt::all(vault), Damaged::receipts(&view));
        let chosen = given.iter().map(|given| choose(&receipts, &damaged, given));
        let chosen = chosen.collect::<Result<BTreeMap<_, _>, _>>()?;
        for (&at, id) in chosen.iter().rev() {
            #[expect(clippy::disallowed_methods, reason = "an undo restores hidden files too")]
            view.edit_whole(|view| reverse(cx, view, &receipts[at]))?;
            let own = receipts[at].files.iter().map(|file| file.path.as_str());
            let notes: Vec<&str> = own.filter(|file| path::is_note(file)).collect();
            if !view.changes().any(|(file, _)| notes.contains(&file))
                && notes.iter().any(|file| view.hides(file) && !path::is_proposal(file))
            {
                return Err(Cause::NotFound
                    .error(format!("{id} changed only another project's private notes"))
                    .hint("undo it in that project"));
            }
        }
        view.follow_settings()?;
        generated::renew(&mut view)?;
        Ok(Self { gate, view, ids: chosen.into_values().collect() })
    }

    fn check(&self) -> Result<Checked, Error> {
        let Self { gate, view, ids } = self;
        let is_agent = gate.cx.environment.is_agent();
        if let Some(what) = policy::reserved_change(view).filter(|_| is_agent) {
            return Err(limits::only_a_person(&format!("undo a change to {what}")));
        }
        let checked = Checked::of_the_gate(view, gate.cx.actor(), &Receipt::reason_to_undo(ids))?;
        gate.admit(&checked).map(|()| checked)
    }
}

/// The place among `receipts` of the latest that `given` names, and the whole id.
fn choose(
    receipts: &[Receipt],
    damaged: &[Damaged],
    given: &str,
) -> Result<(usize, String), Error> {
    let ids = receipts.iter().flat_map(|receipt| receipt.proposal.iter().chain([&receipt.id]));
    let ids = ids.map(String::as_str).chain(damaged.iter().map(|one| path::stem(&one.file)));
    let hint = "`rutter why NOTE` lists the changes to a note";
    let id = rutter_context::ids::pick(given, ids, "receipt or decided proposal", hint)?;
    if let Some(damaged) = damaged.iter().find(|one| path::stem(&one.file) == id) {
        return Err(Cause::FileInvalid.error(damaged.named()).hint("restore it from git"));
    }
    let at = receipts.iter().rposition(|receipt| receipt.is_called(id));
    Ok((at.ok_or_else(|| Cause::NotFound.error(id))?, id.into()))
}

fn reverse(cx: &Context<'_>, view: &mut View, receipt: &Receipt) -> Result<(), Error> {
    let vault = view.vault.clone();
    let nameless = ledger::nameless(&vault);
    if receipt.files.is_empty() || receipt.files.iter().any(|file| file.path == nameless) {
        return Err(forgotten());
    }
    let (mut edited, mut excerpts, mut is_undone) = (Vec::new(), Vec::new(), true);
    // The rule that hides private/ from git must outlive any one private note.
    let is_shield = |file: &str| {
        path::file_name(file) == ".gitignore"
            && ["", vault.folder(Role::Private)].contains(&path::parent(file))
    };
    let twins = path::twins_among(receipt.files.iter().map(|file| file.path.as_str()));
    // What was made goes first, since a file that comes back may be its twin.
    let mut files: Vec<_> = receipt.files.iter().filter(|file| !is_shield(&file.path)).collect();
    files.sort_by_key(|file| file.before.is_some());
    for file in files {
        // A later change may have been reversed in the view already.
        let now = match view.change_of(&file.path).map(|change| &change.new) {
            Some(Content::Bytes(bytes)) => Some(bytes.clone()),
            Some(Content::Gone) => None,
            _ => disk::read_apart(&vault.locate(&file.path)?, twins.contains(&&*file.path))?,
        };
        let now = now.map(|bytes| hash::sha256(&bytes));
        let is_derived =
            generated::is_at(view, &file.path) || excerpt::pin_at(&vault, &file.path).is_some();
        is_undone &= is_derived || now == file.before;
        match &file.before {
            _ if now != file.after => edited.extend((!is_derived).then_some(file.path.as_str())),
            None if is_derived && !generated::is_at(view, &file.path) => {
                excerpts.push(file.path.as_str())
            }
            None => view.remove(&file.path)?,
            Some(before) => {
                view.change(&file.path, Content::Bytes(old_bytes(cx, &vault, &file.path, before)?))?
            }
        }
    }
    // A file that goes back to where it was keeps its mode, and is shown as a move.
    let gone = receipt.files.iter().filter(|file| file.after.is_none());
    let gone: HashMap<_, _> = gone.map(|file| (&file.before, &file.path)).collect();
    for file in receipt.files.iter().filter(|file| file.before.is_none()) {
        gone.get(&file.after)
            .filter(|origin| {
                path::file_name(origin) == path::file_name(&file.path)
                    || path::are_twins(origin, &file.path)
            })
            .into_iter()
            .for_each(|origin| view.mark_as_moved(&file.path, origin));
    }
    if is_undone && !edited.is_empty() {
        return Err(Cause::Conflict.error("that has been undone already"));
    } else if !edited.is_empty() {
        return Err(Cause::Conflict
            .error(format!("{} changed afterwards", view.names(edited)))
            .hint("nothing was undone; undo the later change first, or edit the file"));
    }
    let is_cited = |file: &&str| {
        let pin = excerpt::pin_at(&vault, file).unwrap_or_default();
        view.notes_where(|file| !path::is_proposal(file))
            .any(|(_, parsed)| parsed.text.contains(pin))
    };
    excerpts.retain(|file| !is_cited(file));
    excerpts.into_iter().try_for_each(|file| view.remove(file))
}

fn forgotten() -> Error {
    Cause::Forgotten.error("one of its files was forgotten, which cannot be undone")
}

fn old_bytes(cx: &Context<'_>, vault: &Vault, path: &str, sha256: &str) -> Result<Vec<u8>, Error> {
    if Archive::of(cx)?.is_forgotten(sha256) {
        return Err(forgotten());
    }
    let history = History { folder: vault.root(), deadline: Instant::now() + TIMEOUT };
    let in_git = || history.versions(path).find(|bytes| hash::sha256(bytes) == sha256);
    ledger::kept(cx, vault, sha256).or_else(in_git).ok_or_else(|| {
        Cause::UndoUnavailable
            .error("neither this device nor git has the earlier text of one of its files")
            .hint("undo it on the machine that made the change")
    })
}
